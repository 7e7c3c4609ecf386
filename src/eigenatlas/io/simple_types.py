"""Columns in the types that every format can hold: numbers, true and false, dates and text."""

import json
from collections.abc import Collection
from datetime import datetime
from decimal import Decimal
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from eigenatlas.data.dataset import Dataset
from eigenatlas.data.originals import with_gaps


def without_derived_shapes(dataset: Dataset) -> pd.DataFrame:
    """The table without its shapes, if they only repeat its columns of coordinates."""
    table, shapes = dataset.table, dataset.shapes
    is_derived = (
        dataset.coordinates and set(dataset.coordinates) <= set(table) and not dataset.origin.boundaries
    )
    return table.drop(columns=shapes.name) if shapes is not None and is_derived else table


def simple_table(table: pd.DataFrame, keep: Collection[str] = ()) -> pd.DataFrame:
    """The table with each column as a `simple_column`, except for those in ``keep``."""
    table = table.copy(deep=False)
    for name, dtype in table.dtypes.items():
        if name not in keep and dtype not in (np.float64, np.int64):
            table[name] = simple_column(table[name])
    return table


def masked(cells: Any) -> Any:
    """Arrow's integers, or true and false, as pandas's. Its ``convert_dtypes`` would round long ones beside gaps."""
    return with_gaps(cells.type.to_pandas_dtype()).__from_arrow__(cells)


def simple_column(column: pd.Series) -> pd.Series:
    """The column in a simple type. Shapes become WKT, bytes hexadecimal, and lists and records JSON."""
    dtype = column.dtype
    if dtype.name == "geometry":
        import shapely

        return pd.Series(shapely.to_wkt(column.to_numpy(), rounding_precision=-1), column.index, "string")
    if isinstance(dtype, pd.SparseDtype):
        return simple_column(column.sparse.to_dense())
    if isinstance(dtype, pd.CategoricalDtype):
        labels = simple_column(pd.Series(dtype.categories)).convert_dtypes().array
        return pd.Series(labels.take(column.cat.codes.to_numpy(), allow_fill=True), column.index)
    if isinstance(dtype, pd.ArrowDtype):
        cells = pa.array(column)
        if cells.type in (pa.string(), pa.large_string()):
            return column.astype(pd.StringDtype("pyarrow"))
        if dtype.kind in "biu":
            return simple_column(pd.Series(masked(cells), column.index))
        if dtype.kind in "fm" or pa.types.is_timestamp(cells.type):
            return simple_column(cells.to_pandas().set_axis(column.index))
        return simple_column(pd.Series(cells.to_pylist(), column.index, object))
    if dtype.kind == "f":
        return column.astype(float) if dtype.itemsize not in (4, 8) else column
    if dtype.kind == "u" and not (column >= 2**63).any():
        return column.astype("int64" if isinstance(dtype, np.dtype) else "Int64")
    if dtype.kind in "biM" or isinstance(dtype, pd.StringDtype):
        return column
    cells = column.astype(object).mask(column.isna(), None)
    held = pd.api.types.infer_dtype(cells)
    if held in ("string", "empty") or (
        held == "date" and not any(isinstance(cell, datetime) for cell in cells)
    ):
        return cells
    if held == "decimal":
        # They become numbers only if no digit is lost.
        filled = cells.dropna()
        if all(cell.as_tuple().exponent == 0 for cell in filled):
            return simple_column(
                pd.Series([None if cell is None else int(cell) for cell in cells], column.index, object)
            )
        if all(Decimal(repr(float(cell))) == cell for cell in filled):
            return cells.astype(float)
    if held == "integer" and all(abs(cell) < 2**63 for cell in cells.dropna()):
        return pd.Series(masked(pa.array(cells, pa.int64())), column.index)
    if held in ("boolean", "floating", "mixed-integer-float", "datetime") and dtype.kind == "O":
        typed = cells.convert_dtypes()
        if typed.dtype.kind != "O":
            return simple_column(typed)
    return pd.Series([None if cell is None else _as_text(cell) for cell in cells], column.index, "string")


def _as_text(cell: Any) -> str:
    if isinstance(cell, list | tuple | dict | np.ndarray):
        try:
            return json.dumps(cell, ensure_ascii=False, default=_for_json)
        except TypeError:
            return str(cell)
    return cell.hex() if isinstance(cell, bytes | bytearray) else str(cell)


def _for_json(cell: Any) -> Any:
    return cell.tolist() if isinstance(cell, np.ndarray | np.number | np.bool_) else _as_text(cell)
