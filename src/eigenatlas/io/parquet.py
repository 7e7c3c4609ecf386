"""A Parquet file, or a folder of them, as one table that can be read a piece at a time."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.parquet

from eigenatlas.data.names import distinct
from eigenatlas.errors import InputError
from eigenatlas.io.folders import parquet_files, partition_of
from eigenatlas.io.sources import Source, damaged
from eigenatlas.phrases import listed

PIECE_CELLS = 2**23
BATCH_CELLS = 3 * 2**20
# What all columns together may read ahead, so that a huge row group takes no more memory than a small one.
BUFFER_BYTES = 2**22
_NO_LABEL = re.compile(r"__index_level_\d+__|__null_dask_index__")


@dataclass(frozen=True)
class Piece:
    """Consecutive row groups of one file.

    Attributes:
        name: What messages call the file.
        constants: The values that its subfolders give all its rows.
        counters: The start and step of row labels that pandas stored as a range.
        start: The position of its first row in the whole table.
    """

    path: Path
    name: str
    groups: range
    constants: dict[str, str | None]
    counters: dict[str, tuple[int, int]]
    start: int


@dataclass(frozen=True)
class ParquetTable:
    """The ``schema`` has stored row labels first, under the ``names`` that a DataFrame shows."""

    schema: Any
    names: list[str]
    pieces: list[Piece]
    rows: int

    @classmethod
    def open(cls, source: Source) -> "ParquetTable":
        """Read every file's footer, so that a damaged or foreign one shows before the work."""
        is_folder = source.path.is_dir()
        pieces: list[Piece] = []
        schemas, rows = {}, 0
        for path, name in _files(source):
            with _reading(name):
                footer = _footer(path)
                schema = footer.schema.to_arrow_schema()
                counters = _counters(schema)
            constants = partition_of(path, source.path) if is_folder else {}
            constants = {key: value for key, value in constants.items() if key not in schema.names}
            pieces += _pieces(footer, Piece(path, name, range(0), constants, counters, rows))
            # An empty file may have been written before its columns were known.
            if footer.num_rows:
                schemas[name] = _with_fields(schema, constants, counters)
            rows += footer.num_rows
        if not rows:
            raise InputError(f"{source.name} has no rows.")
        schema, names = _labels_first(_typed_constants(_unified(schemas), pieces))
        return cls(schema, names, pieces, rows)

    @property
    def has_shapes(self) -> bool:
        return b"geo" in (self.schema.metadata or {})

    def batches(
        self, piece: Piece, places: Sequence[int], threads: bool = False, height: int | None = None
    ) -> Iterator[Any]:
        """Arrow tables of the piece's rows, with the columns at these places."""
        fields = [self.schema.field(place) for place in places]
        stored = [field.name for field in fields if field.name not in piece.constants | piece.counters]
        types = [field.type for field in fields]
        width, done = max(len(fields), 1), 0
        names, unstored = [self.names[place] for place in places], piece.constants | piece.counters
        with _reading(piece.name), pa.OSFile(str(piece.path)) as file:
            parquet = pyarrow.parquet.ParquetFile(
                file,
                metadata=_footer(piece.path),
                buffer_size=max(BUFFER_BYTES // width, 2**14),
                pre_buffer=False,
                page_checksum_verification=True,
            )
            height = height or max(BATCH_CELLS // max(width, 16), 1_000)
            for batch in parquet.iter_batches(height, list(piece.groups), stored, use_threads=threads):
                if not unstored and batch.schema.names == names and batch.schema.types == types:
                    yield pa.Table.from_batches([batch]).replace_schema_metadata()
                else:
                    columns = [_column(batch, field, piece, done) for field in fields]
                    yield pa.table(columns, names=names) if columns else batch
                done += len(batch)


def count_cells(source: Source) -> int:
    """The size of a Parquet file or folder, from the footers alone."""
    cells = 0
    for path, name in _files(source):
        with _reading(name):
            cells += _footer(path).num_rows * _footer(path).num_columns
    return cells


def _files(source: Source) -> list[tuple[Path, str]]:
    """Each file with the name that messages give it."""
    if not source.path.is_dir():
        return [(source.path, source.name)]
    files = parquet_files(source.path)
    return [(path, f"{source.name}/{path.relative_to(source.path).as_posix()}") for path in files]


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except (FileNotFoundError, PermissionError) as error:
        raise InputError(f"{name} cannot be read: it is gone, or not open to this user.") from error
    except (pa.ArrowException, OSError, json.JSONDecodeError) as error:
        if isinstance(error, MemoryError):
            raise
        raise damaged(name, error) from error


def _footer(path: Path) -> Any:
    state = path.stat()
    return _parsed_footer(path, state.st_mtime_ns, state.st_size)


@lru_cache(maxsize=2)
def _parsed_footer(path: Path, _changed: int, _size: int) -> Any:
    """A long file's footer takes longer to parse than a piece takes to read."""
    with pa.OSFile(str(path)) as file:
        return pyarrow.parquet.read_metadata(file)


def _pieces(footer: Any, whole: Piece) -> Iterator[Piece]:
    first = before = rows = 0
    for group in range(footer.num_row_groups):
        rows += footer.row_group(group).num_rows
        if rows * footer.num_columns >= PIECE_CELLS or (rows and group == footer.num_row_groups - 1):
            counters = {key: (start + before * step, step) for key, (start, step) in whole.counters.items()}
            yield replace(
                whole, groups=range(first, group + 1), counters=counters, start=whole.start + before
            )
            first, before, rows = group + 1, before + rows, 0


def _column(batch: Any, field: Any, piece: Piece, done: int) -> Any:
    if field.name in piece.counters:
        start, step = piece.counters[field.name]
        column = pa.array(start + step * np.arange(done, done + len(batch)))
    elif field.name in piece.constants:
        column = pa.repeat(pa.scalar(piece.constants[field.name], pa.string()).cast(field.type), len(batch))
    else:
        column = batch[field.name]
    return column if column.type == field.type else column.cast(field.type, safe=False)


def _stored_labels(schema: Any) -> list[Any]:
    return (schema.pandas_metadata or {}).get("index_columns", [])


def _counters(schema: Any) -> dict[str, tuple[int, int]]:
    ranges = [each for each in _stored_labels(schema) if isinstance(each, dict) and each["name"] is not None]
    return {
        str(each["name"]): (each["start"], each["step"])
        for each in ranges
        if each["name"] not in schema.names
    }


def _with_fields(schema: Any, constants: dict[str, Any], counters: dict[str, Any]) -> Any:
    """The file's schema with the columns that it implies, and with one type where writers have a choice."""

    def plain(kind: Any) -> Any:
        if pa.types.is_dictionary(kind):
            return pa.dictionary(pa.int32(), plain(kind.value_type), kind.ordered)
        if pa.types.is_string(kind) or pa.types.is_string_view(kind):
            return pa.large_string()
        return pa.float64() if pa.types.is_decimal(kind) else kind

    fields = [(field.name, plain(field.type)) for field in schema]
    fields += [*((name, pa.int64()) for name in counters), *((name, pa.null()) for name in constants)]
    return pa.schema(fields, schema.metadata)


def _unified(schemas: dict[str, Any]) -> Any:
    """One schema for files that have the same columns in any order."""
    (first, unified), *others = schemas.items()
    for name, schema in others:
        if differing := sorted(set(schema.names) ^ set(unified.names)):
            raise InputError(
                f"{name} and {first} are not parts of one table: only one of them has "
                f"{listed(map(repr, differing))}. Move the other tables out of the folder, or name one file."
            )
        try:
            unified = pa.unify_schemas([unified, schema], promote_options="permissive")
        except pa.ArrowException as error:
            raise InputError(
                f"{name} stores a column as another type than the files before it ({error}). "
                "Write the files again with one type for each column."
            ) from error
    return unified


def _typed_constants(schema: Any, pieces: list[Piece]) -> Any:
    """Subfolders such as year=2024 give numbers, unless that would lose a leading zero."""
    for name in {name for piece in pieces for name in piece.constants}:
        values = {piece.constants.get(name) for piece in pieces} - {None}
        whole = all(re.fullmatch(r"0|-?[1-9]\d{0,17}", str(value)) for value in values)
        if pa.types.is_null(schema.field(name).type):
            field = pa.field(name, pa.int64() if whole else pa.large_string())
            schema = schema.set(schema.get_field_index(name), field)
    return schema


def _labels_first(schema: Any) -> tuple[Any, list[str]]:
    """Row labels that pandas stored become the first columns, unless they only number the rows."""
    stored = [each for each in _stored_labels(schema) if isinstance(each, str) and each in schema.names]
    labels = [schema.field(name) for name in [*stored, *_counters_in(schema)]]
    data = [field for field in schema if field not in labels]
    if len(labels) == 1 and _NO_LABEL.fullmatch(labels[0].name) and pa.types.is_integer(labels[0].type):
        labels = []
    names = [field.name for field in data]
    shown = distinct(["name" if _NO_LABEL.fullmatch(field.name) else field.name for field in labels], names)
    return pa.schema([*labels, *data], schema.metadata), [*shown, *names]


def _counters_in(schema: Any) -> list[str]:
    ranges = [each["name"] for each in _stored_labels(schema) if isinstance(each, dict)]
    columns = {each["field_name"] for each in (schema.pandas_metadata or {}).get("columns", [])}
    return [str(name) for name in ranges if name is not None and name not in columns]
