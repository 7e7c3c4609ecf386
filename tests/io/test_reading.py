"""Layers, Parquet files and archives, and files that are no table at all."""

import gzip
import json
import zipfile
from decimal import Decimal

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
from geopandas.testing import assert_geodataframe_equal
from pandas.testing import assert_frame_equal

import eigenatlas as ea
from eigenatlas.io import limits


def save(layer, path):
    if path.suffix == ".parquet":
        layer.to_parquet(path)
    else:
        layer.to_file(path, **({"SPATIAL_INDEX": "NO"} if path.suffix == ".fgb" else {}))
    return path


def zipped(path, **members):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


LAYERS = ["shp", "gpkg", "geojson", "fgb", "parquet"]


@pytest.mark.parametrize(
    ("name", "shape", "names"),
    [
        ("italy_banks.zip", (261, 102), ["idd"]),
        ("chicago_sdoh", (791, 56), ["OBJECTID"]),
        ("chicago_sdoh/Chi-SDOH.dbf", (791, 56), ["OBJECTID"]),
        ("guerry.gpkg", (85, 27), []),
        ("milk.csv", (450, 603), ["Column 1", "labels", "2"]),
        ("Honey2021.csv", (166, 451), ["Sample ID/Wavenumber (nm)", "14730.82"]),
        ("ABS_plastic.csv", (228, 502), ["Column 1", "Wavelength (nm)", "0"]),
    ],
)
def test_public_data_opens(name, shape, names, data):
    table = ea.read(data / name, spectra=False)
    assert table.shape == shape
    assert list(table)[: len(names)] == names
    assert table.attrs["stray_cells"] == {}


@pytest.mark.parametrize("name", ["india_districts_2011.csv", "spatialpca_input.csv"])
def test_clean_public_tables_equal_pandas(name, data):
    assert_frame_equal(ea.read(data / name), pd.read_csv(data / name))


@pytest.mark.parametrize("suffix", LAYERS)
def test_layers_in_any_folder(suffix, districts, tmp_path):
    (tmp_path / "plain").mkdir()
    save(districts, tmp_path / "plain" / f"map.{suffix}")
    folder = tmp_path / "plain"
    for name in ("plain", "new! (2); #1? 地图"):
        folder = folder.rename(tmp_path / name)
        assert_geodataframe_equal(ea.read(folder / f"map.{suffix}"), districts, check_dtype=False)


@pytest.mark.parametrize("suffix", LAYERS)
def test_layers_cut_short(suffix, districts, tmp_path):
    path = save(districts, tmp_path / f"map.{suffix}")
    content = path.read_bytes()
    for size in (30, len(content) // 2, len(content) - 50):
        path.write_bytes(content[:size])
        with pytest.raises(ea.InputError, match="damaged or cut short"):
            ea.read(path)


@pytest.mark.parametrize("part", [".dbf", ".shx"])
def test_a_shapefile_needs_all_its_parts(part, districts, tmp_path):
    path = save(districts, tmp_path / "map.shp")
    path.with_suffix(part).write_bytes(path.with_suffix(part).read_bytes()[:-20])
    with pytest.raises(ea.InputError, match=f"its {part} file is shorter"):
        ea.read(path)
    path.with_suffix(part).unlink()
    with pytest.raises(ea.InputError, match=f"lacks its {part}"):
        ea.read(path)


def test_a_zipped_shapefile_in_a_folder(districts, tmp_path):
    save(districts, tmp_path / "map.shp")
    parts = {f"../maps/{part.name.upper()}": part.read_bytes() for part in tmp_path.iterdir()}
    path = zipped(tmp_path / "maps.zip", **parts, **{"__MACOSX/._map.shp": "x", "readme.txt": "Hello"})
    assert_geodataframe_equal(ea.read(path), districts, check_dtype=False)
    assert not (tmp_path.parent / "maps").exists()


def test_an_archive_of_several_tables(tmp_path):
    path = zipped(tmp_path / "all.zip", **{"x/one.csv": "a,b\n1,2\n", "two.csv": "c,d\n3,4\n"})
    with pytest.raises(ea.InputError, match=r"2 tables.*layer="):
        ea.read(path)
    assert list(ea.read(path, layer="one")) == ["a", "b"]
    with pytest.raises(ea.InputError, match="holds no table"):
        ea.read(zipped(tmp_path / "none.zip", **{"a.docx": "x"}))


def test_a_choice_of_layers(districts, tmp_path):
    path = tmp_path / "map.gpkg"
    districts.to_file(path, layer="all")
    gpd.GeoDataFrame({"style": ["red"]}).to_file(path, layer="layer_styles")
    assert len(ea.read(path)) == 6
    districts.head(2).to_file(path, layer="some")
    with pytest.raises(ea.InputError, match=r"2 layers: 'all' and 'some'.*layer="):
        ea.read(path)
    assert len(ea.read(path, layer="some")) == 2
    with pytest.raises(ea.InputError, match="Did you mean 'some'"):
        ea.read(path, layer="same")


def test_parquet_types_become_plain(tmp_path):
    table = pd.DataFrame(
        {
            "a": pd.array([1, None, 3], "Int64"),
            "b": pd.array([1, 2, 3], "Int32"),
            "c": [Decimal("1.5"), None, Decimal("2.5")],
            "d": [1.0, -999.0, 2.0],
        },
        index=pd.Index(["x", "y", "z"], name="site"),
    )
    table.to_parquet(tmp_path / "t.parquet")
    back = ea.read(tmp_path / "t.parquet", gaps=-999)
    assert list(back) == ["site", "a", "b", "c", "d"]
    assert back.dtypes.tolist()[1:] == [np.float64, np.int32, np.float64, np.float64]
    assert back.iloc[1].isna().tolist() == [False, True, False, True, True]


def test_numbers_that_a_layer_stores_as_text(districts, tmp_path):
    layer = districts.assign(
        tract=[f"1703101010{i}" for i in range(6)],
        people=districts.people.astype(str),
        rate=["1,5", "2,5", "n/a", None, "3", "4"],
        change=["1.5", "2.5", "n.d.", "1", "2", "3"],
    )
    back = ea.read(save(layer, tmp_path / "map.gpkg"))
    assert back.people.tolist() == districts.people.tolist()
    assert back.rate.sum() == 11
    assert back.tract.tolist() == layer.tract.tolist()
    assert back.attrs["stray_cells"] == {"change": ["'n.d.' in row 3"]}


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "zip", "csv.gz", *LAYERS])
def test_missing_empty_and_wrong_files(suffix, tmp_path, read_text):
    with pytest.raises(ea.InputError, match="There is no file"):
        ea.read(tmp_path / f"table.{suffix}")
    for content, message in (
        (b"", "is empty"),
        (b"%PDF-1.7\n", "a PDF document"),
        (b"\x89PNG\r\n\x1a\n", "a picture"),
        (b"<!DOCTYPE html><html>404</html>", "a web page"),
        (np.random.default_rng(0).bytes(5000), "is not "),
        (bytes(5000), "is not "),
        (b'{"error": "not found"}', "not GeoJSON"),
    ):
        with pytest.raises(ea.InputError, match=message):
            read_text(content, f"table.{suffix}")


def test_a_misspelt_name_gets_a_suggestion(tmp_path):
    (tmp_path / "towns.csv").touch()
    with pytest.raises(ea.InputError, match=r"Did you mean 'towns\.csv'"):
        ea.read(tmp_path / "town.csv")


def test_archives_cut_short(towns, tmp_path, read_text):
    text = towns.to_csv().encode()
    for content in (gzip.compress(text), zipped(tmp_path / "a.zip", **{"a.csv": text}).read_bytes()):
        with pytest.raises(ea.InputError, match="damaged or cut short"):
            read_text(content[:-30])


@pytest.mark.parametrize(
    "address", ["https://example.invalid/a.csv", "s3://bucket/a.parquet", "/vsimem/a.gpkg"]
)
def test_addresses_are_not_fetched(address):
    with pytest.raises(ea.InputError, match="Only local files"):
        ea.read(address)


def test_files_that_point_elsewhere_are_not_followed(districts, tmp_path, read_text):
    features = json.loads(districts.to_json())
    features["crs"] = {"type": "link", "properties": {"href": str(tmp_path / "crs.wkt")}}
    with pytest.raises(ea.InputError, match="CRS as a link"):
        read_text(json.dumps(features), "map.geojson")
    other = save(districts, tmp_path / "other.gpkg")
    pointer = (
        f"<OGRVRTDataSource><OGRVRTLayer name='other'><SrcDataSource>{other}</SrcDataSource></OGRVRTLayer>"
    )
    with pytest.raises(ea.InputError, match="XML"):
        read_text(pointer + "</OGRVRTDataSource>", "map.geojson")


def test_archives_that_unpack_beyond_reason(tmp_path, read_text, monkeypatch):
    monkeypatch.setattr(limits, "ALWAYS_UNPACKED", 10_000)
    content = b"a,b\n" + b"0,0\n" * 500_000
    sheet = zipped(tmp_path / "b.xlsx", **{"xl/worksheets/sheet1.xml": content})
    for packed in (
        gzip.compress(content),
        zipped(tmp_path / "a.zip", **{"a.csv": content}).read_bytes(),
        sheet.read_bytes(),
    ):
        with pytest.raises(ea.InputError, match="unpack it yourself"):
            read_text(packed)
    for _ in range(5):
        content = gzip.compress(content[:1000])
    with pytest.raises(ea.InputError, match="archive within archives"):
        read_text(content)


@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet", "gpkg", "geojson"])
def test_a_table_beyond_memory_is_refused(suffix, districts, tmp_path, monkeypatch):
    ea.write(districts, tmp_path / f"table.{suffix}")
    monkeypatch.setattr(limits, "ALWAYS_FITS", 0)
    monkeypatch.setattr(limits, "available_memory", lambda: 100)
    with pytest.raises(ea.InputError, match=r"memory.*fewer columns"):
        ea.read(tmp_path / f"table.{suffix}")


def test_a_named_feature_id_is_a_column(districts, tmp_path):
    districts.assign(OBJECTID=range(10, 16)).to_file(tmp_path / "map.gpkg", FID="OBJECTID")
    assert ea.read(tmp_path / "map.gpkg").OBJECTID.tolist() == list(range(10, 16))


def test_geojson_that_mixes_numbers_and_words(districts, read_text):
    features = json.loads(districts.to_json())
    features["features"][1]["properties"].update(rate="n/a", change="n.d.")
    table = read_text(json.dumps(features), "map.geojson")
    assert table.rate.dropna().tolist() == districts.rate.drop(1).tolist()
    assert table.attrs["stray_cells"] == {"change": ["'n.d.' in row 2"]}


@pytest.mark.parametrize(("name", "rows"), [("Honey2021.csv", 165), ("ABS_plastic.csv", 500)])
def test_spectra_come_one_to_a_row(name, rows, data):
    assert len(ea.read(data / name)) == rows
