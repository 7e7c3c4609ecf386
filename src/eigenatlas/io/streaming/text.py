"""Delimited text as a stream."""

from collections.abc import Iterator, Sequence
from dataclasses import astuple, replace
from functools import partial

import numpy as np
import pandas as pd

from eigenatlas.errors import InputError
from eigenatlas.io.batches import Batch, blank_plan
from eigenatlas.io.delimited import DelimitedText
from eigenatlas.io.reading import DataFile
from eigenatlas.io.streaming.base import FileStream, Reader, head_rows
from eigenatlas.io.streaming.learning import Evidence, Learner, Rules
from eigenatlas.io.survey import Plan
from eigenatlas.io.tables import Gathered, no_rows
from eigenatlas.io.text_files import Block
from eigenatlas.parallel import blocks

# A block parses fastest when it fits the cache, and a batch has fixed costs that several blocks should share.
BLOCKS_PER_PIECE = 6


class TextStream(FileStream):
    """Each piece is a few consecutive blocks."""

    _learner: Learner
    _parsed: tuple[list[object], list[Batch]] | None = None

    def __init__(self, request: DataFile) -> None:
        self.request, self._text = request, DelimitedText.open(request.file, request.options)
        pieces = [self._text.blocks[part] for part in blocks(len(self._text.blocks), BLOCKS_PER_PIECE)]
        super().__init__(request, self._text.most_rows, pieces, self._new_learner())
        self.path = self._text.path
        self._begin()

    def _new_learner(self) -> Learner:
        return Learner(self._text, self.request.options, self._start, self._text.batches, totals=True)

    def _first_batches(self, plan: Plan, rows: int) -> list[Batch]:
        """The blocks that hold so many rows, which are parsed again only under another plan."""
        key = [np.asarray(field).tolist() for field in astuple(plan)]
        if self._parsed is None or self._parsed[0] != key:
            batches = []
            for block in self._text.blocks:
                batches.append(self._text.batch(block, plan))
                if sum(len(batch.rows) for batch in batches) >= rows:
                    break
            self._parsed = key, batches
        return self._parsed[1]

    def _start(self, plan: Plan) -> Gathered:
        wanted = head_rows(len(plan.numeric)) + 1
        batches = self._first_batches(plan, wanted)
        table = Gathered.of(batches, plan, sum(len(batch.rows) for batch in batches))
        if not len(table.rows):
            raise no_rows(self._text.layout)
        table.keep(slice(wanted))
        return table

    def _first_rows(self) -> pd.DataFrame:
        rules = self._learner.rules
        frame = rules.convert(self._start(rules.plan))[0].copy()
        frame.attrs = self._learner.attrs
        return frame

    def _skip(self, count: int) -> None:
        first_row = int(self._start(self._learner.rules.plan).rows[count])
        self._text = replace(self._text, layout=replace(self._text.layout, first_row=first_row))
        self._parsed = None
        blank = blank_plan(len(self._text.layout.headings), self.request.options)
        self._text = replace(self._text, head=self._start(blank).survey)
        self._learner = self._new_learner()

    def _reader(self, _columns: Sequence[str] | None) -> Reader:
        return partial(_batches, replace(self._text, blocks=[]), self._learner.rules)


def _batches(
    text: DelimitedText, rules: Rules, piece: list[Block]
) -> Iterator[tuple[pd.DataFrame, Evidence | None]]:
    batches = (text.batch(block, rules.plan) for block in piece)
    try:
        table = Gathered.of(batches, rules.plan, sum(block.lines for block in piece))
    except OSError as error:
        raise InputError(f"{text.layout.name} cannot be read: {error.strerror or error}.") from error
    yield rules.convert(table)
