"""Writing rows with their results, a batch at a time and yet whole or not at all.

Each batch is saved as a part where it was scored, and the parts are joined in order as they arrive.
"""

import codecs
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple
from uuid import uuid4

import pandas as pd
import pyarrow as pa
import pyarrow.parquet

from eigenatlas.data.dataset import Dataset
from eigenatlas.data.source import BatchKey
from eigenatlas.io import spreadsheets_out
from eigenatlas.io.atomic import PathLike, replacing, shared_folder
from eigenatlas.io.parquet.writer import to_arrow
from eigenatlas.io.streaming.base import FileStream

SEPARATORS = {".csv": ",", ".tsv": "\t"}
STREAMED_SUFFIXES = (*SEPARATORS, ".parquet")


class _Part(NamedTuple):
    """A saved batch. One of text starts with a header of so many lines."""

    path: Path
    notes: list[str]
    header_lines: int


@dataclass(frozen=True)
class _Saver:
    folder: Path
    separator: str | None
    fields: dict[str, Any]

    def __call__(self, batch: pd.DataFrame, results: pd.DataFrame, key: BatchKey) -> _Part:
        restored = FileStream.restore(Dataset(batch), results)
        rows, notes = restored.table, list(restored.notes)
        # A worker that was given up for dead may still be writing its own copy.
        path = self.folder / f"{key[0]}-{key[1]}-{uuid4().hex}"
        if self.separator is None:
            table = to_arrow(rows, self.fields)
            with pa.OSFile(str(path), "wb") as file, pa.ipc.new_stream(file, table.schema) as writer:
                writer.write_table(table)
        else:
            spreadsheets_out.write_delimited(rows, path, self.separator)
        return _Part(path, notes, 1 + "".join(rows.columns).count("\n"))


class ScoresFile:
    """A `Sink` that fills ``draft``. ``notes`` tell of renamed columns."""

    def __init__(self, stream: FileStream, draft: Path, cleanup: ExitStack) -> None:
        self._stream, self._draft, self._cleanup = stream, draft, cleanup
        self._separator = SEPARATORS.get(draft.suffix.lower())
        self._parts = (
            draft.parent if stream.is_local else cleanup.enter_context(shared_folder(draft.parent.parent))
        )
        self._output: Any = None
        self._lacks_mark = False
        self.notes: list[str] = []

    @property
    def saver(self) -> _Saver:
        return _Saver(self._parts, self._separator, self._stream.fields)

    def collect(self, part: _Part) -> None:
        self.notes = part.notes
        if self._separator is None:
            self._append_columns(part)
        else:
            self._append_text(part)
        part.path.unlink()

    def _append_columns(self, part: _Part) -> None:
        with pa.OSFile(str(part.path)) as file:
            table = pa.ipc.open_stream(file).read_all()
        if self._output is None:
            # Measurements rarely repeat, and trying a dictionary on them doubles the time.
            repeating = [field.name for field in table.schema if not pa.types.is_floating(field.type)]
            file = self._cleanup.enter_context(pa.OSFile(str(self._draft), "wb"))
            writer = pyarrow.parquet.ParquetWriter(file, table.schema, use_dictionary=repeating)
            self._output = self._cleanup.enter_context(writer)
        self._output.write_table(table)

    def _append_text(self, part: _Part) -> None:
        with part.path.open("rb") as text:
            is_marked = text.peek().startswith(codecs.BOM_UTF8)
            if self._output is None:
                self._output = self._cleanup.enter_context(self._draft.open("wb"))
                self._lacks_mark = not is_marked
            else:
                for _ in range(part.header_lines):
                    text.readline()
                if is_marked and self._lacks_mark:
                    self._insert_mark()
            shutil.copyfileobj(text, self._output, 2**20)

    def _insert_mark(self) -> None:
        """Start again with the byte-order mark, which Excel needs for accents."""
        self._output.close()
        earlier = self._draft.rename(self._draft.with_name(uuid4().hex))
        self._output = self._cleanup.enter_context(self._draft.open("wb"))
        self._output.write(codecs.BOM_UTF8)
        with earlier.open("rb") as text:
            shutil.copyfileobj(text, self._output, 2**20)
        earlier.unlink()
        self._lacks_mark = False


@contextmanager
def scores_file(stream: FileStream, path: PathLike) -> Iterator[ScoresFile]:
    """A sink whose file replaces ``path`` if the block succeeds."""
    with replacing(path) as draft, ExitStack() as cleanup:
        yield ScoresFile(stream, draft, cleanup)
