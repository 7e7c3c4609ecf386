import csv
import sqlite3
from contextlib import closing

import geopandas as gpd
import numpy as np
import openpyxl
import pandas as pd
import pyogrio
import pytest
from geopandas.testing import assert_geodataframe_equal
from pandas.testing import assert_frame_equal

import eigenatlas as ea
from eigenatlas.data.dataset import Dataset
from eigenatlas.data.source import TableSource
from eigenatlas.io.atomic import replacing
from eigenatlas.io.outputs import check_outputs
from eigenatlas.io.writing import check_writable

PEERS = {
    "csv": lambda path: pd.read_csv(path, dtype={"code": str}),
    "tsv": lambda path: pd.read_csv(path, dtype={"code": str}, sep="\t"),
    "xlsx": lambda path: pd.read_excel(path, engine="openpyxl", dtype={"code": str}),
    "parquet": gpd.read_parquet,
    "gpkg": gpd.read_file,
    "geojson": gpd.read_file,
}
FORMULAS = [
    "=1+1",
    "+SUM(A1)",
    "-2+3*A1",
    "@A1",
    "\t=1",
    "{=A1}",
    "<r>x</r>",
    "http://a.invalid",
    "-5",
    "$x$",
]


@pytest.fixture
def scored(districts):
    new = pd.DataFrame(
        {
            "PC1": [-1 / 3, 2e-17, np.nan, 1e15 / 7, 0.1, -2.5],
            "cluster": pd.Categorical(["High-High", "Low-Low", None, "Low-Low", "High-High", "Low-Low"]),
            "odd": pd.array([True, False, None, False, False, True], "boolean"),
        }
    )
    return districts.join(new)


@pytest.mark.parametrize("suffix", PEERS)
def test_every_format_reads_back(suffix, scored, towns, tmp_path):
    before = scored.copy()
    ea.write(scored, path := tmp_path / f"out.{suffix}")
    assert_geodataframe_equal(scored, before)
    assert list(tmp_path.iterdir()) == [path]
    for back in (PEERS[suffix](path), ea.read(path)):
        assert_frame_equal(pd.DataFrame(back[list(towns)]), towns, check_dtype=False)
        np.testing.assert_allclose(back.PC1, scored.PC1, rtol=1e-15)
        assert back.cluster.dropna().tolist() == scored.cluster.dropna().tolist()
        assert back.odd.isna().tolist() == scored.odd.isna().tolist()
    if suffix == "geojson":
        scored = scored.to_crs(4326)
    if suffix != "xlsx":
        assert back.geometry.tolist() == scored.geometry.tolist()
        assert back.crs == (None if suffix in ("csv", "tsv") else scored.crs)


def test_formulas_stay_text_in_a_workbook(tmp_path):
    ea.write(pd.DataFrame({"=name": FORMULAS, "v": -1.5}), tmp_path / "out.xlsx")
    names, values = openpyxl.load_workbook(tmp_path / "out.xlsx").active.columns
    assert [(cell.value, cell.data_type) for cell in names] == [(text, "s") for text in ["=name", *FORMULAS]]
    assert values[1].value == -1.5


@pytest.mark.parametrize("dtype", ["str", "object", "category"])
def test_formulas_stay_text_in_csv(dtype, tmp_path):
    ea.write(pd.DataFrame({"=name": pd.Series(FORMULAS, dtype=dtype), "v": -1.5}), tmp_path / "out.csv")
    header, *rows = csv.reader((tmp_path / "out.csv").read_text().splitlines())
    assert header == ["'=name", "v"]
    assert rows == [["'" * (place < 5) + text, "-1.5"] for place, text in enumerate(FORMULAS)]
    assert ea.read(tmp_path / "out.csv")["=name"].tolist() == FORMULAS


def test_a_workbook_has_a_sheet_for_each_table(towns, tmp_path):
    loadings = pd.DataFrame({"PC1": [0.5, np.inf]}, index=["income", "rate"])
    sheets = {"Loadings": loadings, "scores": towns, "a/b " * 10: towns, "a/b " * 11: towns}
    ea.write(towns, tmp_path / "out.xlsx", sheets=sheets)
    book = pd.read_excel(tmp_path / "out.xlsx", sheet_name=None, engine="openpyxl")
    assert len(book) == 5
    assert book["Loadings"].to_dict("list") == {"name": ["income", "rate"], "PC1": [0.5, np.inf]}


@pytest.mark.parametrize("suffix", PEERS)
def test_unusual_columns_can_be_written(suffix, districts, tmp_path):
    table = districts.assign(
        day=pd.date_range("2024-01-01", periods=6, tz="UTC"),
        mixed=[1, "a", 2.5, None, "b", 3],
        lists=[["a", "b"]] * 6,
        blob=b"\xff\x00",
        nothing=None,
        big=2**53 + 1,
        centre=districts.centroid,
    )
    table.loc[2, "geometry"] = None
    (tmp_path / "new! a;b").mkdir()
    ea.write(table, path := tmp_path / "new! a;b" / f"out.{suffix}")
    back = ea.read(path)
    assert back.big.tolist() == table.big.tolist()
    assert set(table) - {"geometry"} <= set(back)


def test_points_made_from_columns_add_no_column(read_text, tmp_path):
    ea.write(read_text("lon,lat\n8.5,47.4\n6.1,46.2\n"), tmp_path / "out.csv")
    assert list(pd.read_csv(tmp_path / "out.csv")) == ["lon", "lat"]


def test_a_geopackage_keeps_its_other_layers(districts, scored, tmp_path):
    path = tmp_path / "map.gpkg"
    districts.to_file(path, layer="map")
    districts.head(2).to_file(path, layer="roads")
    ea.write(scored, path)
    assert "'map_2'" in ea.write(scored.head(3), path)[0]
    layers = {name: len(gpd.read_file(path, layer=name)) for name, _ in pyogrio.list_layers(path)}
    assert layers == {"map": 6, "roads": 2, "map_2": 3}
    ea.write(scored, path, layer="roads")
    assert len(gpd.read_file(path, layer="roads")) == 6


def test_names_that_a_geopackage_reserves(districts, tmp_path):
    table = districts.assign(fid=[5, 5, 3, 2, 1, 0], geom="x", Rate=1.5)
    notes = ea.write(table, tmp_path / "gpkg_out.gpkg")
    back = gpd.read_file(tmp_path / "gpkg_out.gpkg")
    assert_geodataframe_equal(back, table.rename(columns={"Rate": "Rate_2"}), check_like=True)
    assert "'Rate' is now 'Rate_2'" in notes[0]


def test_a_geopackage_in_use_or_unsound_is_left_alone(districts, tmp_path):
    districts.to_file(path := tmp_path / "map.gpkg")
    with closing(sqlite3.connect(path)) as database:
        database.executescript("PRAGMA journal_mode=WAL; CREATE TABLE edits (a)")
        with pytest.raises(ea.InputError, match="open in another program"):
            ea.write(districts, path)
    path.write_text("precious")
    with pytest.raises(ea.InputError, match="not a sound GeoPackage"):
        ea.write(districts, path)
    assert path.read_text() == "precious"


def test_geojson_in_a_crs_without_a_code_goes_to_degrees(districts, tmp_path):
    custom = districts.to_crs("+proj=laea +lat_0=45 +lon_0=9.1 +ellps=WGS84")
    assert "WGS 84" in ea.write(custom, tmp_path / "out.geojson")[0]
    back = gpd.read_file(tmp_path / "out.geojson").to_crs(districts.crs)
    np.testing.assert_allclose(back.bounds, districts.bounds, atol=0.01)


@pytest.mark.parametrize(
    ("name", "shape", "message"),
    [
        ("out.shp", (2, 2), "Use .csv"),
        ("out.geojson", (2, 2), "needs shapes"),
        ("out.xlsx", (1_048_576, 1), "a sheet ends at"),
        ("out.gpkg", (1, 2500), "a GeoPackage ends at"),
        ("absent/out.csv", (2, 2), "no folder"),
    ],
)
def test_impossible_jobs_are_refused_first(name, shape, message, tmp_path):
    with pytest.raises(ea.InputError, match=message):
        check_writable(pd.DataFrame(np.zeros(shape)), tmp_path / name)


def test_new_columns_never_replace_the_users():
    original = pd.DataFrame({"pc1": [1, 2], "PC1_2": [3, 4]}, index=["a", "b"])
    rows = TableSource.restore(
        Dataset(original), pd.DataFrame({"PC1": [6, 5], "PC2": [8, 7]}, index=["b", "a"])
    )
    assert rows.table.to_dict("list") == {"pc1": [1, 2], "PC1_2": [3, 4], "PC1_3": [5, 6], "PC2": [7, 8]}
    assert "'PC1' is now 'PC1_3'" in rows.notes[0]


def test_a_failed_write_leaves_the_earlier_file(towns, tmp_path):
    ea.write(towns, path := tmp_path / "out.xlsx")
    earlier = path.read_bytes()
    with pytest.raises(ea.InputError, match="40,000 characters"):
        ea.write(towns.assign(name="x" * 40_000), path)
    with pytest.raises(KeyboardInterrupt), replacing(path) as draft:
        draft.write_text("half")
        raise KeyboardInterrupt
    assert path.read_bytes() == earlier
    assert list(tmp_path.iterdir()) == [path]


def test_links_and_permissions_survive(towns, tmp_path):
    (real := tmp_path / "real.csv").touch(0o600)
    (link := tmp_path / "link.csv").symlink_to(real)
    ea.write(towns, link)
    assert link.is_symlink()
    assert (real.stat().st_mode & 0o777, len(pd.read_csv(real))) == (0o600, 6)


def test_outputs_are_checked_against_inputs(tmp_path):
    (source := tmp_path / "map.shp").touch()
    (tmp_path / "soft.csv").symlink_to(source)
    (tmp_path / "hard.csv").hardlink_to(source)
    for name in ("map.shp", "map.dbf", "soft.csv", "hard.csv"):
        with pytest.raises(ea.InputError, match="is an input"):
            check_outputs([tmp_path / name], [None, source])
    with pytest.raises(ea.InputError, match="is an input"):
        check_outputs([source], [tmp_path])
    with pytest.raises(ea.InputError, match="two outputs"):
        check_outputs([tmp_path / "a.csv", None, tmp_path / "." / "a.csv"], [])
    with pytest.raises(ea.InputError, match="is a folder"):
        check_outputs([tmp_path], [])


@pytest.mark.parametrize("shapes", [False, True])
def test_parquet_holds_nothing_of_attrs(shapes, towns, districts, tmp_path):
    table = districts if shapes else towns
    table.attrs["private"] = "a secret"
    ea.write(table, tmp_path / "out.parquet")
    assert b"a secret" not in (tmp_path / "out.parquet").read_bytes()
