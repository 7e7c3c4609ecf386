"""Parquet and layers keep their types, ids and shapes."""

import json
import sqlite3
from contextlib import closing
from datetime import UTC, date, datetime
from decimal import Decimal

import geopandas
import libpysal
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pyogrio
import pytest
import shapely

import eigenatlas as ea

both_ways = pytest.mark.parametrize("stream", [False, True])
POINTS = shapely.points(500_000 + 1000 * np.arange(40), 5_000_000 + 700 * (np.arange(40) % 7))
IDS = [*range(2**62, 2**62 + 39), None]


def typed(measures):
    def column(cell, kind=None):
        return pa.array([cell] * 39 + [None], kind)

    return pa.table(
        measures
        | {
            "key": pa.array(IDS),
            "long": pa.array([Decimal(10**30 + number) for number in range(40)], pa.decimal128(38, 0)),
            "price": column(Decimal("1.50"), pa.decimal128(9, 2)),
            "small": column(7, pa.int32()),
            "single": column(0.1, pa.float32()),
            "open": column(True),
            "day": column(date(2020, 2, 29)),
            "seen": column(datetime(2020, 6, 1, 10, tzinfo=UTC), pa.timestamp("ms", "Asia/Tokyo")),
            "blob": column(b"\x00\xff"),
            "tags": column([("k", 1)], pa.map_(pa.string(), pa.int64())),
            "list": column([2**60 + 1, None]),
            "kind": column("x").dictionary_encode(),
            "text": pa.array([f"{number}.50" for number in range(40)]),
            "code": pa.array([-999] + [1] * 39, pa.int16()),
        }
    )


@both_ways
def test_parquet_keeps_every_type(measures, scored, stream, tmp_path):
    pq.write_table(typed(measures), path := tmp_path / "table.parquet", row_group_size=9)
    analysis, output = scored(path, ".parquet", stream=stream, gaps="-999", id="long")
    table = pq.read_table(path)
    found = pq.read_table(output).select(table.column_names)
    assert (found.schema.types, found.to_pydict()) == (table.schema.types, table.to_pydict())
    assert len(pd.read_parquet(output)) == analysis.table["long"].nunique() == 40
    assert ea.read(path)["key"].nunique() == 39


def test_a_geopackage_keeps_its_types_and_feature_ids(measures, scored, cells_of, tmp_path):
    measures["a"][3] = None
    names = [*"abc", "key", "small", "single", "open", "day", "blob"]
    table = typed(measures).select(names).append_column("fid", pa.array(range(10, 210, 5)))
    table = table.append_column("geom", pa.array(shapely.to_wkb(POINTS)))
    path = tmp_path / "table.gpkg"
    pyogrio.write_arrow(table, path, geometry_name="geom", geometry_type="Point", crs="EPSG:32632")
    output = scored(path, ".gpkg", resamples=20, index="PC1")[1]

    def declared(file):
        with closing(sqlite3.connect(file)) as database:
            return {row[1]: (row[2], row[5]) for row in database.execute(f"PRAGMA table_info([{file.stem}])")}

    assert declared(path).items() <= declared(output).items()
    assert (declared(output)["PC1_rank"][0], declared(output)["odd"][0]) == ("INTEGER", "BOOLEAN")
    assert all(cells_of(output)[name] == cells for name, cells in cells_of(path).items())
    assert ea.read(path)["open"].dtype == "boolean"
    assert cells_of(scored(path, ".csv")[1])["fid"] == list(map(str, range(10, 210, 5)))

    pd.DataFrame(measures | {"fid": range(205, 5, -5)}).to_csv(tmp_path / "rows.csv", index=False)
    joined = scored(tmp_path / "rows.csv", ".parquet", join=path, on="fid")[0]
    assert list(joined.shapes) == list(POINTS[::-1])


def test_a_time_goes_to_a_geopackage_in_utc_and_a_decimal_loses_no_digit(
    measures, scored, cells_of, tmp_path
):
    pq.write_table(typed(measures), tmp_path / "table.parquet")
    found = cells_of(scored(tmp_path / "table.parquet", ".gpkg")[1])
    assert (found["seen"][0], found["long"][1], found["price"][0]) == (
        "2020-06-01T10:00:00Z",
        str(10**30 + 1),
        1.5,
    )


@pytest.mark.parametrize("start", [None, "", "\x1e"], ids=["collection", "lines", "sequence"])
@pytest.mark.parametrize("label", [int, "way/{}".format], ids=["numbers", "text"])
def test_geojson_keeps_its_ids_and_properties(measures, scored, start, label, tmp_path):
    more = {"list": [1, 2], "record": {"x": [None]}, "time": "2020-01-01T10:00:00+02:00", "sum": 0.1 + 0.2}
    features = [
        {
            "type": "Feature",
            "id": label(100 - row),
            "properties": {name: cells[row] for name, cells in measures.items()}
            | more
            | {"mixed": row % 2 or "x"},
            "geometry": {"type": "Point", "coordinates": [row + 0.123456789012, 50.0]},
        }
        for row in range(40)
    ]
    path = tmp_path / "table.geojson"
    lines = "".join(f"{start}{json.dumps(each)}\n" for each in features)
    path.write_text(
        json.dumps({"type": "FeatureCollection", "features": features}) if start is None else lines
    )
    found = json.loads(scored(path, ".geojson")[1].read_text())["features"]
    for each in found:
        each["properties"] = dict(list(each["properties"].items())[:8])
    assert found == features


@pytest.mark.parametrize("crs", ["EPSG:32632", "+proj=utm +zone=32 +ellps=intl +towgs84=-87,-98,-121"])
def test_geojson_is_written_in_wgs_84(crs, tmp_path):
    table = geopandas.GeoDataFrame({"a": range(40)}, geometry=POINTS, crs=crs)
    ea.write(table, tmp_path / "table.geojson")
    written = json.loads((tmp_path / "table.geojson").read_text())
    assert "crs" not in written
    found = [each["geometry"]["coordinates"] for each in written["features"]]
    np.testing.assert_allclose(found, table.to_crs(4326).get_coordinates(), atol=1e-9)


@both_ways
def test_parts_share_one_crs_and_one_bounding_box(measures, scored, stream, tmp_path):
    table = geopandas.GeoDataFrame(measures, geometry=POINTS, crs=32632)
    (folder := tmp_path / "parts").mkdir()
    table[:20].to_parquet(folder / "0.parquet")
    table[20:].to_parquet(folder / "1.parquet")
    geo = json.loads(pq.read_schema(scored(folder, ".parquet", stream=stream)[1]).metadata[b"geo"])
    assert geo["columns"]["geometry"].get("bbox") == (None if stream else table.total_bounds.tolist())
    table[20:].to_crs(4326).to_parquet(folder / "1.parquet")
    with pytest.raises(ea.InputError, match="different CRSs"):
        scored(folder, ".parquet", stream=stream)


def test_delta_lake_is_refused(measures, tmp_path):
    (tmp_path / "_delta_log").mkdir()
    pq.write_table(pa.table(measures), tmp_path / "part-0.parquet")
    with pytest.raises(ea.InputError, match=r"Delta Lake.*deleted"):
        ea.read(tmp_path)


@both_ways
def test_parquets_own_type_for_shapes(measures, scored, stream, tmp_path):
    class Wkb(pa.ExtensionType):
        def __arrow_ext_serialize__(self):
            return b'{"crs": "EPSG:32632"}'

        @classmethod
        def __arrow_ext_deserialize__(cls, storage, _serialized):
            return cls(storage, "geoarrow.wkb")

    shapes = pa.ExtensionArray.from_storage(
        Wkb(pa.binary(), "geoarrow.wkb"), pa.array(shapely.to_wkb(POINTS))
    )
    pq.write_table(
        pa.table(measures | {"shape": shapes}), path := tmp_path / "table.parquet", store_schema=False
    )
    if "Geometry" not in str(pq.ParquetFile(path).schema):
        pytest.skip("This PyArrow does not write the type.")
    found = geopandas.read_parquet(scored(path, ".parquet", stream=stream)[1])
    assert (found.crs, list(found.geometry)) == ("EPSG:32632", list(POINTS))


@pytest.mark.parametrize("encoding", ["utf-8", "latin1"])
def test_a_shapefile_without_its_code_page(encoding, tmp_path):
    table = geopandas.GeoDataFrame({"região": ["São Paulo"] * 40}, geometry=POINTS, crs=32632)
    table.to_file(tmp_path / "towns.shp", encoding=encoding)
    (tmp_path / "towns.cpg").unlink()
    found = ea.read(tmp_path / "towns.shp")
    assert found["região"][0] == "São Paulo"
    assert any("encoding" in note for note in found.attrs["notes"]) == (encoding == "latin1")


@pytest.mark.parametrize("first", [0, 1])
def test_a_gal_file_that_names_the_feature_id_is_in_record_order(first, tmp_path):
    one, two, three = range(first, first + 3)
    (tmp_path / "w.gal").write_text(f"0 3 towns ogc_fid\n{one} 1\n{two}\n{two} 1\n{one}\n{three} 0\n\n")
    w = ea.read_weights(tmp_path / "w.gal", pd.DataFrame({"rate": [1, 2, 3]}))
    assert w.sparse.toarray().tolist() == [[0, 1, 0], [1, 0, 0], [0, 0, 0]]


def test_an_id_column_with_a_space_gives_a_header_that_libpysal_reads(tmp_path):
    table = pd.DataFrame({"area code": ["x", "y"]})
    ea.write_weights(np.array([[0, 1], [1, 0]]), path := tmp_path / "w.gal", table, id="area code")
    assert path.read_text().split("\n")[0].split(" ") == ["0", "2", "w", "area_code"]
    assert libpysal.graph.read_gal(str(path)).neighbors == {"x": ("y",), "y": ("x",)}
    assert ea.read_weights(path, table[::-1]).sparse.nnz == 2


@pytest.mark.parametrize("suffix", [".gpkg", ".parquet"])
def test_a_point_that_is_taken_for_no_position_goes_out_as_it_came(measures, scored, suffix, tmp_path):
    xy = np.random.default_rng(0).uniform([-88, 41], [-87, 42], (40, 2))
    xy[3] = 0
    geopandas.GeoDataFrame(measures, geometry=shapely.points(xy), crs=4326).to_file(tmp_path / "in.gpkg")
    analysis, output = scored(tmp_path / "in.gpkg", suffix)
    assert np.flatnonzero(analysis.shapes.isna()).tolist() == [3]
    read = geopandas.read_file if suffix == ".gpkg" else geopandas.read_parquet
    np.testing.assert_array_equal(read(output).get_coordinates(), xy)
