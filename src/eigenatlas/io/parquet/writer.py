"""Writing Parquet and GeoParquet."""

import json
from collections.abc import Mapping
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet

from eigenatlas.data.dataset import Dataset
from eigenatlas.data.shapes import shapes_of
from eigenatlas.io.base import Output
from eigenatlas.io.simple_types import simple_column

_UNSTORABLE = (pa.ArrowException, TypeError, ValueError, OverflowError)


def write_parquet(dataset: Dataset, output: Output) -> list[str]:
    """Write a whole table. A column of a type that Parquet lacks is written as text."""
    table = dataset.table.copy(deep=False)
    for name, dtype in table.dtypes.items():
        is_plain = isinstance(dtype, np.dtype) and dtype.kind in "biufmM"
        if not (is_plain or dtype.name in ("geometry", "str") or _is_storable(table[name])):
            table[name] = simple_column(table[name])
    with pa.OSFile(str(output.draft), "wb") as file:
        table.to_parquet(file, index=False)
    return []


def _is_storable(column: pd.Series) -> bool:
    try:
        pyarrow.parquet.write_table(pa.table({"first": pa.array(column)[:1]}), pa.MockOutputStream())
    except _UNSTORABLE:
        return False
    return True


class ParquetBatchWriter:
    """Each part is an Arrow stream, and becomes a row group. ``types`` are those that a batch may not show."""

    def __init__(self, path: Path, types: Mapping[str, Any]) -> None:
        self.save_part = partial(_save_part, types)
        self._path, self._cleanup = path, ExitStack()
        self._writer: Any = None

    def append(self, part: Path) -> None:
        with pa.OSFile(str(part)) as file:
            table = pa.ipc.open_stream(file).read_all()
        if self._writer is None:
            # Measurements rarely repeat, and trying a dictionary on them doubles the time.
            repeating = [field.name for field in table.schema if not pa.types.is_floating(field.type)]
            file = self._cleanup.enter_context(pa.OSFile(str(self._path), "wb"))
            writer = pyarrow.parquet.ParquetWriter(file, table.schema, use_dictionary=repeating)
            self._writer = self._cleanup.enter_context(writer)
        self._writer.write_table(table)

    def close(self) -> None:
        self._cleanup.close()


def _save_part(types: Mapping[str, Any], batch: pd.DataFrame, path: Path) -> None:
    table = _to_arrow(batch, types)
    with pa.OSFile(str(path), "wb") as file, pa.ipc.new_stream(file, table.schema) as writer:
        writer.write_table(table)


def _to_arrow(batch: pd.DataFrame, types: Mapping[str, Any]) -> Any:
    """A batch as an Arrow table, with GeoParquet's metadata if it has shapes."""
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
