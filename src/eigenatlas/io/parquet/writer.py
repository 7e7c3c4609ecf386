"""Writing Parquet and GeoParquet."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet

from eigenatlas.data.shapes import shapes_of
from eigenatlas.io.simple_types import simple_column

_UNSTORABLE = (pa.ArrowException, TypeError, ValueError, OverflowError)


def write_parquet(table: pd.DataFrame, path: Path) -> None:
    """Write a whole table. A column of a type that Parquet lacks is written as text."""
    table = table.copy(deep=False)
    for name, dtype in table.dtypes.items():
        is_plain = isinstance(dtype, np.dtype) and dtype.kind in "biufmM"
        if not (is_plain or dtype.name in ("geometry", "str") or _is_storable(table[name])):
            table[name] = simple_column(table[name])
    table.attrs = {}
    with pa.OSFile(str(path), "wb") as file:
        table.to_parquet(file, index=False)


def _is_storable(column: pd.Series) -> bool:
    try:
        pyarrow.parquet.write_table(pa.table({"first": pa.array(column)[:1]}), pa.MockOutputStream())
    except _UNSTORABLE:
        return False
    return True


def to_arrow(batch: pd.DataFrame, types: Mapping[str, Any]) -> Any:
    """A batch as an Arrow table, with GeoParquet's metadata if it has shapes.

    Args:
        batch: Some rows.
        types: The Arrow types of columns whose own rows may not show them.
    """
    columns: dict[str, Any] = {}
    described: dict[str, Any] = {}
    for name, cells in batch.items():
        if cells.dtype.name == "geometry":
            import shapely

            columns[name] = pa.array(shapely.to_wkb(cells.to_numpy(), flavor="iso"), pa.binary())
            crs = None if cells.array.crs is None else cells.array.crs.to_json_dict()
            described[name] = {"encoding": "WKB", "geometry_types": [], "crs": crs}
        else:
            is_own_type = isinstance(cells.dtype, pd.PeriodDtype | pd.IntervalDtype)
            columns[name] = pa.array(cells, None if is_own_type else types.get(name), from_pandas=True)
    if (shapes := shapes_of(batch)) is None:
        return pa.table(columns)
    geo = {"version": "1.0.0", "primary_column": shapes.name, "columns": described}
    return pa.table(columns, metadata={"geo": json.dumps(geo)})
