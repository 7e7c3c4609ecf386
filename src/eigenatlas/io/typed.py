"""Parquet files, and the tidying of any table whose file already gives each column a type."""

import sys
from collections.abc import Mapping
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from eigenatlas.data.names import distinct
from eigenatlas.errors import InputError
from eigenatlas.io import limits
from eigenatlas.io.batches import numeric_gaps
from eigenatlas.io.cells import Form, read_cells
from eigenatlas.io.layout import Layout, Oddities
from eigenatlas.io.names import column_names
from eigenatlas.io.options import Options
from eigenatlas.io.sources import Source
from eigenatlas.io.tables import Grid, assemble
from eigenatlas.parallel import in_threads
from eigenatlas.phrases import listed

SAMPLE_CELLS = 1000


def labels_as_columns(frame: pd.DataFrame) -> pd.DataFrame:
    """The table with its index among its columns, unless the index only numbers the rows."""
    index = frame.index
    if all(name is None for name in index.names) and pd.api.types.is_integer_dtype(index.dtype):
        return frame
    labels = ["name" if name is None else str(name) for name in index.names]
    return frame.reset_index(names=distinct(labels, taken=map(str, frame.columns)))


def text_names(frame: pd.DataFrame) -> list[str]:
    """The column names as text."""
    return [" ".join(map(str, name)) if isinstance(name, tuple) else str(name) for name in frame.columns]


def tidied(frame: pd.DataFrame, options: Options, name: str) -> pd.DataFrame:
    """The table with unique names, plain NumPy numbers, and numbers that were stored as text converted."""
    if not len(frame):
        raise InputError(f"{name} has no rows.")
    frame.columns, notes = column_names(text_names(frame))
    for column, dtype in frame.dtypes.items():
        if dtype.kind in "fiu" and not isinstance(dtype, np.dtype):
            frame[column] = frame[column].astype(float if frame[column].hasnans else dtype.numpy_dtype)
        elif dtype == "object" and isinstance(next(iter(frame[column].dropna()), None), Decimal):
            frame[column] = frame[column].astype(float)
    texts = [column for column, dtype in frame.dtypes.items() if pd.api.types.is_string_dtype(dtype)]
    as_text = [column for column in texts if holds_numbers(frame[column].dropna())]
    blank_gap_marks(frame, options)
    frame.attrs = {"notes": notes, "stray_cells": {}}
    if as_text:
        converted = assemble(grid_of(frame, as_text, options, name), options, totals=False)
        put_numbers(frame, converted)
        note_conversion(frame, as_text, converted.attrs)
    return frame


def blank_gap_marks(frame: pd.DataFrame, options: Options) -> None:
    """Make gaps of the cells that hold one of the user's marks for them."""
    marks = numeric_gaps(options.gaps)
    for column, dtype in frame.dtypes.items() if options.gaps else ():
        is_text = pd.api.types.is_string_dtype(dtype) and _is_text(frame[column].dropna())
        wanted = marks if dtype.kind in "fiu" else options.gaps if is_text else ()
        if wanted and (absent := frame[column].isin(wanted)).any():
            frame[column] = frame[column].mask(absent)


def holds_numbers(cells: pd.Series) -> bool:
    """Whether a column, given without its gaps, stores measurements as text. Its first cells decide."""
    return _is_text(cells) and _are_measurements(cells.iloc[:SAMPLE_CELLS])


def _is_text(cells: pd.Series) -> bool:
    return pd.api.types.infer_dtype(cells.iloc[:SAMPLE_CELLS]) == "string"


def _are_measurements(sample: pd.Series) -> bool:
    """Whether text is mostly numbers, and not codes: digits of one length, or with leading zeros."""
    reading = read_cells(pa.array(sample.tolist(), pa.large_string()))
    forms = reading.forms[reading.forms >= Form.WHOLE]
    if not len(forms) or len(forms) < (reading.forms == Form.WORDS).sum():
        return False
    lengths = pc.binary_length(reading.bare.filter(reading.forms >= Form.WHOLE))
    digits_only = (forms <= Form.LONG).all()
    return not digits_only or bool((forms == Form.WHOLE).all() and len(lengths.unique()) > 1)


def grid_of(frame: pd.DataFrame, columns: list[str], options: Options, name: str, first_row: int = 1) -> Grid:
    """Those columns of text, ready to be read as cells."""
    cells = pa.chunked_array(
        [pa.array(frame[column], pa.large_string(), from_pandas=True) for column in columns]
    )
    places = np.arange(len(cells)).reshape(len(columns), -1).T
    layout = Layout(name, columns, [], 1, sys.maxsize, [])
    rows = np.arange(first_row, first_row + len(frame))
    return Grid(layout, cells.combine_chunks().fill_null(""), None, places, rows, Oddities(), options)


def put_numbers(frame: pd.DataFrame, converted: pd.DataFrame) -> None:
    """Replace the text of each column that came out as numbers."""
    for column, values in converted.items():
        if values.dtype.kind in "fi":
            frame[column] = values.to_numpy()


def note_conversion(frame: pd.DataFrame, columns: list[str], attrs: Mapping[str, Any]) -> None:
    """Add to the table's ``attrs`` those from reading its ``columns`` of text."""
    if numeric := [column for column in columns if frame[column].dtype.kind in "fi"]:
        frame.attrs["notes"].append(f"Numbers stored as text are read as numbers in {listed(numeric)}.")
    frame.attrs["notes"] += attrs["notes"]
    frame.attrs["stray_cells"] = attrs["stray_cells"]


def read_parquet(file: Source) -> tuple[pd.DataFrame, list[str]]:
    """All rows of a Parquet file or folder, and notes."""
    from eigenatlas.io.parquet.table import ParquetTable

    table = ParquetTable.open(file)
    places, alone = range(len(table.names)), len(table.pieces) == 1
    limits.check_memory(8 * table.rows * len(places), file.name)
    pieces = in_threads(
        lambda piece: list(table.batches(piece, places, alone)), table.pieces, f"Reading {file.name}"
    )
    return table.to_frame(
        pa.concat_tables(batch for piece in pieces for batch in piece), places, True
    ), table.notes
