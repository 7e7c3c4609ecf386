"""Writing Parquet and GeoParquet."""

import json
from contextlib import ExitStack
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
        pyarrow.parquet.write_table(_to_arrow(table, is_whole=True), file)
    return []


def _is_storable(column: pd.Series) -> bool:
    try:
        pyarrow.parquet.write_table(pa.table({"first": pa.array(column)[:1]}), pa.MockOutputStream())
    except _UNSTORABLE:
        return False
    return True


class ParquetBatchWriter:
    """Each part is an Arrow stream, and becomes a row group."""

    def __init__(self, path: Path) -> None:
        self.save_part = _save_part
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


def _save_part(batch: Dataset, path: Path) -> None:
    table = _to_arrow(batch.table, is_whole=False)
    with pa.OSFile(str(path), "wb") as file, pa.ipc.new_stream(file, table.schema) as writer:
        writer.write_table(table)


def _to_arrow(rows: pd.DataFrame, is_whole: bool) -> Any:
    """Rows as an Arrow table, with GeoParquet's metadata if they have shapes."""
    plain, described = pd.DataFrame(rows).copy(deep=False), dict[str, Any]()
    for name in [name for name, dtype in rows.dtypes.items() if dtype.name == "geometry"]:
        import shapely

        cells = rows[name].array
        plain[name] = pd.array(shapely.to_wkb(cells, flavor="iso"), pd.ArrowDtype(pa.binary()))
        crs = None if cells.crs is None else cells.crs.to_json_dict()
        described[name] = {"encoding": "WKB", "geometry_types": [], "crs": crs}
        if is_whole and len(filled := cells[~(cells.isna() | cells.is_empty)]):
            kinds = {kind + " Z" * bool(z) for kind, z in zip(filled.geom_type, filled.has_z, strict=True)}
            described[name] |= {"geometry_types": sorted(kinds), "bbox": filled.total_bounds.tolist()}
    table = pa.Table.from_pandas(plain, preserve_index=False, nthreads=1)
    # pandas cannot read back its own description of some Arrow types, and needs none.
    bare = {
        name
        for name, dtype in plain.dtypes.items()
        if isinstance(dtype, pd.ArrowDtype) and dtype.kind not in "biu"
    }
    pandas = table.schema.pandas_metadata
    pandas["columns"] = [each for each in pandas["columns"] if each["name"] not in bare]
    metadata = {"pandas": json.dumps(pandas)}
    if (shapes := shapes_of(rows)) is not None:
        metadata["geo"] = json.dumps(
            {"version": "1.0.0", "primary_column": shapes.name, "columns": described}
        )
    return table.replace_schema_metadata(metadata)
