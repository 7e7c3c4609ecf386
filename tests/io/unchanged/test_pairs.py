"""Whatever the two formats are, the user's cells arrive as they were, each beside its own row's scores."""

import csv
import json

import geopandas
import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet
import pytest

STREAMED = (".csv", ".tsv", ".parquet")
OUTPUTS = (*STREAMED, ".xlsx", ".gpkg", ".geojson")
INPUTS = (*OUTPUTS, ".fgb", ".shp")
PAIRS = [
    (first, second, stream)
    for first in INPUTS
    for second in OUTPUTS
    for stream in (False, True)[: 1 + (first in STREAMED and second in STREAMED)]
]
POOLS = {
    "code": ["250.00", "250.0", "250", "1E3", "1000"],
    "phone": ["+447946000001", "+12025550100"],
    "zip": ["01001", "99501"],
    "continent": ["NA", "Europe", "Asia", "Africa"],
    "remark": ["São Paulo", 'a "b", c', "n/a", "two\nlines", "x\ty"],
    "key": [2**59 + 1, 2**59 + 2, -(2**55) - 1],
    "count": [0, 7, 1200],
    "rate": [0.5, -1.25, 3.125],
}


def drawn(measures, seed):
    random = np.random.default_rng(seed)
    columns = {"lon": np.arange(40) / 8 + 0.0625, "lat": random.integers(1, 400, 40) / 8 + 0.0625}
    columns = {name: values.tolist() for name, values in columns.items()} | measures
    for name, pool in POOLS.items():
        columns[name] = [*pool, *(pool[place] for place in random.integers(len(pool), size=40 - len(pool)))]
        columns[name][random.integers(10, 40)] = None
    columns["b"] = [None if place == seed % 30 + 3 else cell for place, cell in enumerate(columns["b"])]
    return {str(name): columns[name] for name in random.permutation(list(columns))}


def save(columns, path):
    rows = [list(columns), *zip(*columns.values(), strict=True)]
    if path.suffix in (".csv", ".tsv"):
        with path.open("w", encoding="utf-8", newline="") as file:
            csv.writer(file, delimiter="," if path.suffix == ".csv" else "\t").writerows(rows)
    elif path.suffix == ".xlsx":
        book = openpyxl.Workbook()
        for row in rows:
            book.active.append([str(cell) if cell in POOLS["key"] else cell for cell in row])
        book.save(path)
    elif path.suffix == ".parquet":
        pyarrow.parquet.write_table(pa.table(columns), path, row_group_size=9)
    elif path.suffix == ".geojson":
        properties = [dict(zip(columns, row, strict=True)) for row in rows[1:]]
        features = [
            {
                "type": "Feature",
                "properties": each,
                "geometry": {"type": "Point", "coordinates": [each["lon"], 1]},
            }
            for each in properties
        ]
        path.write_text(json.dumps({"type": "FeatureCollection", "features": features}))
    else:
        table = pd.DataFrame({name: pd.array(cells) for name, cells in columns.items()})
        points = geopandas.points_from_xy(columns["lon"], columns["lat"], crs=4326)
        options = {"SPATIAL_INDEX": "NO"} if path.suffix == ".fgb" else {}
        geopandas.GeoDataFrame(table, geometry=points).to_file(path, **options)


@pytest.mark.parametrize(("first", "second", "stream"), PAIRS)
def test_every_pair_of_formats(first, second, stream, measures, scored, cells_of, tmp_path):
    columns = drawn(measures, PAIRS.index((first, second, stream)))
    save(columns, path := tmp_path / f"table{first}")
    found = cells_of(scored(path, second, stream=stream)[1])
    assert [name for name in found if name in columns] == list(columns)
    for name, cells in columns.items():
        # Text has no numbers, and long keys are numbers only where both formats can hold them.
        if second in (".csv", ".tsv"):
            cells = [None if cell is None else str(cell) for cell in cells]
            if name in "abc" and first not in (".csv", ".tsv"):
                cells = [cell and cell.removesuffix(".0") for cell in cells]
        elif name == "key" and {first, second} & {".csv", ".tsv", ".xlsx"}:
            cells = [cell and str(cell) for cell in cells]
        assert found[name] == cells, name
    values = np.array([columns[name] for name in "abc"], float).T
    complete = values[~np.isnan(values).any(axis=1)]
    axis = np.linalg.eigh(np.corrcoef(complete.T))[1][:, -1]
    expected = (values - complete.mean(axis=0)) / complete.std(axis=0, ddof=1) @ np.abs(axis)
    np.testing.assert_allclose(np.array(found["PC1"], float), expected, atol=1e-9)
