import csv
import json
import sqlite3
from contextlib import closing

import numpy as np
import openpyxl
import pyarrow.parquet
import pytest

import eigenatlas as ea
from eigenatlas.io import source
from eigenatlas.io.parquet import table as parquet
from eigenatlas.io.text import blocks, reader


@pytest.fixture(autouse=True)
def small_batches(monkeypatch):
    """Make a few dozen rows come in several batches, of which the head holds only the first."""
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 600)
    monkeypatch.setattr(blocks, "BLOCK_LINES", 1)
    monkeypatch.setattr(reader, "BLOCKS_PER_PIECE", 1)
    monkeypatch.setattr(parquet, "PIECE_CELLS", 1)
    monkeypatch.setattr(reader, "head_rows", lambda _width: 12)
    monkeypatch.setattr(source, "head_rows", lambda _width: 12)


@pytest.fixture
def measures():
    """Three related columns of 40 positive numbers."""
    random = np.random.default_rng(0)
    values = (20 + random.normal(size=(40, 1)) + random.normal(size=(40, 3)) / 2).round(2)
    return dict(zip("abc", values.T.tolist(), strict=True))


@pytest.fixture
def scored(tmp_path):
    def run(path, suffix, **options):
        """The analysis of a, b and c, and the file of its scores."""
        output = tmp_path / f"scores{suffix}"
        options = {"variables": list("abc"), "components": 1, "resamples": 0, "mapped": 0} | options
        return ea.analyze_file(path, scores=output, **options), output

    return run


def _columns(rows):
    names, *body = rows
    return {name: [row[place] for row in body] for place, name in enumerate(names)}


@pytest.fixture
def cells_of():
    def read(path):
        """A file's columns as lists, by readers that eigenatlas does not use for that format."""
        if path.suffix in (".csv", ".tsv"):
            with path.open(encoding="utf-8-sig", newline="") as file:
                rows = csv.reader(file, delimiter="," if path.suffix == ".csv" else "\t")
                return _columns([[cell or None for cell in row] for row in rows])
        if path.suffix == ".xlsx":
            return _columns(list(openpyxl.load_workbook(path).worksheets[0].values))
        if path.suffix == ".parquet":
            return pyarrow.parquet.read_table(path).to_pydict()
        if path.suffix == ".geojson":
            rows = [each["properties"] for each in json.loads(path.read_text("utf-8"))["features"]]
            return {name: [row[name] for row in rows] for name in rows[0]}
        with closing(sqlite3.connect(path)) as database:
            rows = database.execute(f'SELECT * FROM "{path.stem}"')
            return _columns([[each[0] for each in rows.description], *rows])

    return read
