"""A Parquet file or folder as a stream."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from typing import Any

import pandas as pd
import pyarrow as pa
from threadpoolctl import threadpool_limits

from eigenatlas.io import typed
from eigenatlas.io.batches import Batch
from eigenatlas.io.options import Options
from eigenatlas.io.parquet.table import ParquetTable, Piece
from eigenatlas.io.reading import DataFile
from eigenatlas.io.streaming.base import FileStream, head_rows
from eigenatlas.io.streaming.learning import Evidence, Learner, Rules
from eigenatlas.io.survey import Plan
from eigenatlas.io.tables import Gathered, Grid
from eigenatlas.parallel import in_threads, thread_count

# An open piece holds some megabytes of pages for each column, so more cores must not mean more of them.
MOST_OPEN_PIECES = 3


@dataclass(frozen=True, eq=False)
class _Reader:
    """Reads the columns at ``places``. ``rules`` are for the columns ``as_text``, which store numbers so."""

    table: ParquetTable
    places: Sequence[int]
    options: Options
    name: str
    as_text: list[str]
    rules: Rules | None
    threads: bool = False

    def frames(self, piece: Piece, height: int | None = None) -> Iterator[tuple[pd.DataFrame, int]]:
        """Each batch as it is stored, with the number of its first row."""
        first_row = piece.start + 1
        for batch in self.table.batches(piece, self.places, self.threads, height):
            frame = self.table.to_frame(batch, self.places)
            typed.blank_gap_marks(frame, self.options)
            yield frame, first_row
            first_row += len(frame)

    def grid(self, frame: pd.DataFrame, first_row: int) -> Grid:
        return typed.grid_of(frame, self.as_text, self.options, self.name, first_row)

    def converted(self, frame: pd.DataFrame, first_row: int) -> tuple[pd.DataFrame, Evidence | None]:
        if self.rules is None:
            return frame, None
        numbers, evidence = self.rules.convert(_gathered(self.grid(frame, first_row), self.rules.plan))
        typed.put_numbers(frame, numbers)
        return frame, evidence

    def __call__(self, piece: Piece) -> Iterator[tuple[pd.DataFrame, Evidence | None]]:
        return (self.converted(*batch) for batch in self.frames(piece))


class ParquetStream(FileStream):
    """Each piece is one or more row groups. Only the columns that a pass needs are read."""

    def __init__(self, request: DataFile) -> None:
        table = ParquetTable.open(request.file)
        names, self._notes = table.names, table.notes
        super().__init__(request, table.rows, table.pieces, None)
        self.run = _few_at_a_time
        table = replace(table, names=names, pieces=[])
        self._all = _Reader(table, range(len(names)), request.options, request.file.name, [], None)
        self._stored = self._start(self._all, head_rows(len(names)))
        texts = [place for place, field in enumerate(table.schema) if pa.types.is_large_string(field.type)]
        as_text = [names[place] for place in texts if typed.holds_numbers(self._first_cells(place))]
        if as_text:
            self._all = replace(self._all, as_text=as_text)
            grid = self._all.grid(self._stored, 1)
            self._learner = Learner(
                grid, request.options, lambda plan: _gathered(grid, plan), self._text_batches, totals=False
            )
        self._begin()

    def _start(self, reader: _Reader, rows: int, filled: bool = False) -> pd.DataFrame:
        """The first rows; with ``filled``, the first without gaps."""
        parts: list[pd.DataFrame] = []
        height = None if filled else rows
        with closing(frame for piece in self.pieces for frame, _ in reader.frames(piece, height)) as frames:
            while rows > 0 and (frame := next(frames, None)) is not None:
                parts.append((frame.dropna() if filled else frame).head(rows).copy())
                rows -= len(parts[-1])
        return pd.concat(parts, ignore_index=True)

    def _first_cells(self, place: int) -> pd.Series:
        cells = self._stored.iloc[:, place].dropna()
        if len(cells) >= typed.SAMPLE_CELLS or len(self._stored) == self.rows:
            return cells
        return self._start(replace(self._all, places=[place]), typed.SAMPLE_CELLS, filled=True).iloc[:, 0]

    def _text_batches(self, plan: Plan) -> Iterator[Batch]:
        for piece in self.pieces:
            for batch in self._all.frames(piece):
                yield from self._all.grid(*batch).batches(plan)

    def _first_rows(self) -> pd.DataFrame:
        frame = self._reader(None).converted(self._stored.copy(), 1)[0]
        frame.attrs = {"notes": list(self._notes), "stray_cells": {}}
        if self._learner is not None:
            typed.note_conversion(frame, self._all.as_text, self._learner.attrs)
        return frame

    def _reader(self, columns: Sequence[str] | None) -> Any:
        names, rules = self._all.table.names, self._learner.rules if self._learner else None
        wanted = set(names if columns is None else [*columns, *self._all.as_text])
        places = [place for place, name in enumerate(names) if name in wanted]
        is_local, at_once = self.run is _few_at_a_time, min(len(self.pieces), MOST_OPEN_PIECES)
        # Too few pieces to keep the cores busy leave them free to read columns side by side.
        return replace(self._all, places=places, rules=rules, threads=is_local and at_once < thread_count())

    @property
    def fields(self) -> dict[str, Any]:
        table = self._all.table
        stored = zip(table.names, table.schema.types, strict=True)
        return {name: kind for name, kind in stored if name not in self._all.as_text}


def _few_at_a_time(work: Callable[[Any], Any], items: Sequence[Any], label: str) -> Iterator[Any]:
    # in_threads sizes its pool when it is called, by the limit on BLAS.
    with threadpool_limits(min(thread_count(), MOST_OPEN_PIECES), "blas"):
        return in_threads(work, items, label)


def _gathered(grid: Grid, plan: Plan) -> Gathered:
    return Gathered.of(grid.batches(plan), plan, grid.most_rows)
