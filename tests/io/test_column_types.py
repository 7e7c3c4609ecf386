"""A column of any type is read alike whole and streamed, and is written to every format."""

import datetime
import uuid
from decimal import Decimal

import geopandas as gpd
import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest
import shapely
from pandas.testing import assert_frame_equal

import eigenatlas as ea

pytestmark = pytest.mark.filterwarnings("error")

ROWS = 30
KEY = uuid.UUID(int=7)
# Each column has a value and a gap, and is followed by the value's text in a format that lacks the type.
COLUMNS = {
    "duration": (pd.Series(pd.to_timedelta(["90min", None])), "0 days 01:30:00"),
    "half": (pd.Series([1.5, np.nan], dtype="float16"), "1.5"),
    "unsigned": (pd.Series([2**64 - 1, None], dtype="UInt64"), "18446744073709551615"),
    "huge": (pd.Series([10**30, None]), str(10**30)),
    "period": (pd.Series(pd.PeriodIndex(["2024Q1", None], freq="Q")), "2024Q1"),
    "interval": (pd.Series([pd.Interval(0.5, 1), None], dtype="interval"), "(0.5, 1.0]"),
    "bins": (pd.cut(pd.Series([1, np.nan]), [0, 2]), "(0, 2]"),
    "list": (pd.Series([[1, 2], None]), "[1, 2]"),
    "ragged": (pd.Series([[1, "é"], None]), '[1, "é"]'),
    "record": (pd.Series([{"a": np.array([1.5])}, None]), '{"a": [1.5]}'),
    "no fields": (pd.Series([{}, None]), "{}"),
    "decimal": (pd.Series([Decimal("1.25"), None]), "1.25"),
    "time": (pd.Series([datetime.time(9, 30), None]), "09:30:00"),
    "binary": (pd.Series([b"\xff\x00", None]), "ff00"),
    "uuid": (pd.Series([KEY, None]), str(KEY)),
    "complex": (pd.Series([1 + 2j, np.nan]), "(1+2j)"),
    "sparse": (pd.Series([2.5, np.nan], dtype="Sparse[float]"), "2.5"),
    "arrow list": (pd.Series([[1], None], dtype=pd.ArrowDtype(pa.list_(pa.int8()))), "[1]"),
    "arrow float": (pd.Series([2.5, None], dtype="float[pyarrow]"), "2.5"),
    "arrow text": (pd.Series(["x", None], dtype=pd.ArrowDtype(pa.string())), "x"),
}
READERS = {
    "csv": lambda path: pd.read_csv(path, dtype=str),
    "tsv": lambda path: pd.read_csv(path, dtype=str, sep="\t"),
    "xlsx": lambda path: pd.read_excel(path, dtype=str, engine="openpyxl"),
    "gpkg": gpd.read_file,
}


@pytest.mark.parametrize("suffix", [*READERS, "geojson", "parquet"])
def test_any_type_is_written(suffix, tmp_path):
    columns = {name: column for name, (column, _) in COLUMNS.items()}
    table = gpd.GeoDataFrame(columns, geometry=shapely.points([[1, 2], [3, 4]]), crs=4326)
    ea.write(table.assign(a=[1, 2], b=[3, 4]), path := tmp_path / f"out.{suffix}")
    back = READERS.get(suffix, ea.read)(path)[list(COLUMNS)]
    assert back.isna().to_numpy().tolist() == [[False] * len(COLUMNS), [True] * len(COLUMNS)]
    if suffix in READERS:
        assert {name: str(back[name][0]) for name in back} == {n: text for n, (_, text) in COLUMNS.items()}


@pytest.fixture
def numbers():
    return pd.DataFrame(np.random.default_rng(0).normal(size=(ROWS, 3)), columns=list("abc"))


def scores_both_ways(path, suffix):
    outputs = [path.with_name(f"{stream}{suffix}") for stream in (False, True)]
    analyses = [
        ea.analyze_file(path, scores=output, stream=stream, mapped=0, resamples=0)
        for stream, output in zip((False, True), outputs, strict=True)
    ]
    assert analyses[0].variables == analyses[1].variables
    whole, streamed = map(pd.read_csv if suffix == ".csv" else ea.read, outputs)
    assert_frame_equal(streamed.isna(), whole.isna())
    # A DataFrame does not know a map from a list of pairs, so only the stream writes it to Parquet as a map.
    same = [name for name in whole if (name, suffix) != ("map", ".parquet")]
    assert_frame_equal(streamed[same], whole[same], check_dtype=False)
    return streamed


@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
def test_nested_and_repeated_columns_stream(suffix, numbers, tmp_path):
    def late(value, kind):
        return pa.array([None] * (ROWS - 1) + [value], kind)

    table = pa.Table.from_pandas(numbers.assign(quarter=pd.period_range("2020", periods=ROWS, freq="Q")))
    for name, column in [
        ("a", pa.array(numbers.b**2)),
        ("list", late([1, 2], pa.list_(pa.int64()))),
        ("struct", late({"x": 1.5}, pa.struct({"x": pa.float64()}))),
        ("map", late([("k", 1.5)], pa.map_(pa.string(), pa.float64()))),
        ("uuid", late(KEY.bytes, pa.uuid())),
        ("json", late('{"k": 1}', pa.json_())),
    ]:
        table = table.append_column(name, column)
    pyarrow.parquet.write_table(table, tmp_path / "in.parquet", row_group_size=10)
    scores = scores_both_ways(tmp_path / "in.parquet", suffix)
    np.testing.assert_allclose(scores[["a", "a (2)"]], np.c_[numbers.a, numbers.b**2])
    assert str(scores.quarter[0]) == "2020Q1"
    assert scores[["list", "struct", "map", "uuid", "json"]].count().tolist() == [1] * 5


@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
@pytest.mark.parametrize("options", [{"geometry_encoding": "geoarrow"}, {"write_covering_bbox": True}])
def test_shapes_stream(options, suffix, numbers, tmp_path):
    boxes = [shapely.box(1e5 + x, 0, 1e5 + x + 1, 1) for x in range(ROWS)]
    gpd.GeoDataFrame(numbers, geometry=boxes, crs=3035).to_parquet(tmp_path / "in.parquet", **options)
    scores = scores_both_ways(tmp_path / "in.parquet", suffix)
    assert "bbox" not in scores
    assert [str(shape) for shape in scores["geometry"]] == [box.wkt for box in boxes]
    assert suffix == ".csv" or scores.crs == 3035


def test_names_of_several_levels(numbers, tmp_path):
    numbers.set_axis(pd.MultiIndex.from_product([["men"], [1, 2, 3]]), axis=1).to_parquet(
        tmp_path / "in.parquet"
    )
    assert list(ea.read(tmp_path / "in.parquet")) == ["men 1", "men 2", "men 3"]


@pytest.mark.parametrize("suffix", ["csv", "parquet"])
def test_dates_among_times_are_written(suffix, tmp_path):
    days = pd.Series([datetime.datetime(2020, 1, 1, 9), datetime.date(2020, 1, 2)], dtype=object)
    ea.write(pd.DataFrame({"day": days, "v": [1.5, 2.5]}), path := tmp_path / f"out.{suffix}")
    assert ea.read(path).day.tolist() == ["2020-01-01 09:00:00", "2020-01-02"]


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize(
    ("column", "geo"),
    [
        (pa.array([10**7], pa.date32()), "{}"),
        (pa.array([b"no shape"]), '{"primary_column": "x", "columns": {"x": {"encoding": "WKB"}}}'),
        (pa.array([b""]), '{"primary_column": "x", "columns": {"x": {}}}'),
        (pa.array([1]), "[1"),
    ],
)
def test_unreadable_values_get_a_message(column, geo, stream, tmp_path):
    pyarrow.parquet.write_table(pa.table({"x": column}, metadata={"geo": geo}), tmp_path / "in.parquet")
    with pytest.raises(ea.InputError, match=r"in\.parquet has a value or metadata that cannot be read"):
        ea.analyze_file(tmp_path / "in.parquet", stream=stream)
