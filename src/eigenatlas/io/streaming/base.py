"""What the streams of all formats share: passes over the pieces of a file, and its first rows."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Generator, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial, reduce
from operator import add
from typing import Any, Protocol, TypeAlias

import pandas as pd

from eigenatlas.data.dataset import Dataset
from eigenatlas.data.draft.measurements import SAMPLE_CELLS, SAMPLE_ROWS
from eigenatlas.data.source import BatchKey, Source, Summary
from eigenatlas.io.geography import locate
from eigenatlas.io.reading import DataFile
from eigenatlas.io.streaming.learning import Evidence, Learner
from eigenatlas.parallel import in_threads
from eigenatlas.spectra import arrange
from eigenatlas.spectra.arrangement import Arrangement
from eigenatlas.spectra.transposed import MOST_BANDS

# Gives the batches of one piece, each with its evidence. It pickles.
Reader: TypeAlias = Callable[[Any], Iterator[tuple[pd.DataFrame, Evidence | None]]]


class Runner(Protocol):
    """Yields ``work(item)`` in order, computed wherever it likes."""

    def __call__(self, work: Callable[[Any], Any], items: Sequence[Any], label: str, /) -> Iterator[Any]: ...


def head_rows(width: int) -> int:
    """Enough rows for every choice that looks only at the start of a table."""
    return max(1_000, min(SAMPLE_ROWS, SAMPLE_CELLS // width))


class FileStream(Source, ABC):
    """A file as a `Source`.

    Attributes:
        path: The file or folder that the pieces are read from.
        run: Where the pieces are worked on.
        obstacle: Why the file cannot be streamed after all, as a clause.
    """

    is_whole = False

    def __init__(self, request: DataFile, rows: int, pieces: Sequence[Any], learner: Learner | None) -> None:
        self.request, self.rows, self.pieces, self._learner = request, rows, pieces, learner
        self.path = request.file.path
        self.run: Runner = in_threads
        self.misread, self.is_local = False, True
        self.obstacle: str | None = None
        self._renamed: dict[str, str] = {}
        self._arranged: dict[str, Any] = {"notes": []}

    @abstractmethod
    def _reader(self, columns: Sequence[str] | None) -> Reader: ...

    @abstractmethod
    def _first_rows(self) -> pd.DataFrame:
        """The head, with its ``notes`` and ``stray_cells``."""

    def _skip(self, count: int) -> None:
        """Start so many rows later."""
        self.obstacle = f"its first {count + 1} rows are a header"

    @property
    def fields(self) -> dict[str, Any]:
        """The Arrow type of each column whose first rows may not show it."""
        return {}

    @property
    def has_shapes(self) -> bool:
        return self.head.shapes is not None

    def _begin(self) -> None:
        """Look at the first rows as `read` looks at a table: for spectra, and for coordinates."""
        first, layout = self._first_rows(), self.request.layout
        if self.rows > MOST_BANDS and layout["transpose"] is None:
            layout = layout | {"transpose": False}
        arranged = arrange(first, **layout)
        arrangement = Arrangement.of(arranged)
        if arrangement and arrangement.transposed:
            self.obstacle = "it has one spectrum per column"
        else:
            self._renamed = {a: b for a, b in zip(first.columns, arranged.columns, strict=True) if a != b}
            marks = arrangement.mark(pd.DataFrame()).attrs if arrangement else {}
            self._arranged = {"notes": arranged.attrs["notes"][len(first.attrs["notes"]) :], **marks}
            if len(arranged) < len(first):
                self._skip(len(first) - len(arranged))
                first = self._first_rows()
        self._show(first)

    def _show(self, first: pd.DataFrame) -> None:
        head = self.request.described(first.rename(columns=self._renamed) if self._renamed else first)
        notes = [*head.attrs["notes"], *self._arranged["notes"]]
        head.attrs |= self._arranged | {"notes": []}
        # The shapes only tell which columns are coordinates, so what was said about them is dropped.
        self.head = replace(Dataset.of(locate(head, self.request.xy, self.request.crs)), notes=tuple(notes))

    def map(
        self,
        work: Callable[[pd.DataFrame, BatchKey], Summary],
        label: str,
        columns: Sequence[str] | None = None,
        /,
    ) -> Generator[Summary, None, None]:
        """What ``work`` finds in each piece that has rows, in order."""
        stored = {shown: name for name, shown in self._renamed.items()}
        reader = self._reader(None if columns is None else [stored.get(name, name) for name in columns])
        task = partial(_work_on, reader, self._renamed, work)
        rows, evidence = 0, None
        for outcome in self.run(task, list(enumerate(self.pieces)), f"{label} {self.request.file.name}"):
            if outcome is not None:
                rows += outcome.rows
                evidence = outcome.evidence if evidence is None else evidence + outcome.evidence
                yield outcome.found
        self.rows, self.misread = rows, False
        if self._learner is not None and evidence is not None:
            self.misread = self._learner.learn(evidence)
            self._show(self._first_rows())

    def settle(self) -> None:
        """Read the file until it is known how to."""
        while self._learner is not None and not self._learner.rules.settled:
            sum(self.map(_count, "Checking", []))


@dataclass(frozen=True, eq=False)
class _Outcome:
    rows: int
    found: Any
    evidence: Any

    def __add__(self, other: "_Outcome") -> "_Outcome":
        evidence = None if self.evidence is None else self.evidence + other.evidence
        return _Outcome(self.rows + other.rows, self.found + other.found, evidence)


def _work_on(reader: Reader, renamed: dict[str, str], work: Any, item: tuple[int, Any]) -> _Outcome | None:
    number, piece = item
    outcomes = (
        _Outcome(
            len(batch), work(batch.rename(columns=renamed) if renamed else batch, (number, place)), evidence
        )
        for place, (batch, evidence) in enumerate(reader(piece))
    )
    first = next(outcomes, None)
    return None if first is None else reduce(add, outcomes, first)


def _count(batch: pd.DataFrame, _key: BatchKey) -> int:
    return len(batch)
