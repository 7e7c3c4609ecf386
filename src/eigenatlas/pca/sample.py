"""A sample of a table's rows, chosen by position, so that its batches give the same one as the whole."""

from dataclasses import dataclass, replace
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from eigenatlas.arrays import Floats, Integers, Mask
from eigenatlas.linalg.rows import Matrix, take

MOST_KEPT_ROWS = 4096
MOST_KEPT_CELLS = 2**22
MOST_PARTS = 16


class Rows(NamedTuple):
    """Some rows with any gaps, their weights, which may be zero, and their positions in the table."""

    values: Floats
    weights: Floats
    positions: Integers

    def only(self, kept: Mask) -> "Rows":
        return self if kept.all() else Rows(self.values[kept], self.weights[kept], self.positions[kept])


@dataclass(frozen=True, eq=False)
class RowSample:
    """One row from each run of 2, 4, 8, ... rows, or every row of a short table. Samples of batches add up.

    Attributes:
        parts: What each batch gave. It may be more than the whole table needs.
        count: How many rows they stand for, which sets the length of the runs.
        span: The positions of all those rows, or None if the batches did not follow each other.

    Examples:
        >>> import numpy as np
        >>> from eigenatlas.pca import RowSample
        >>> X = np.arange(20_000.0).reshape(-1, 2)
        >>> merged = RowSample.of(X[:700]) + RowSample.of(X[700:], start=700)
        >>> np.array_equal(merged.rows.values, RowSample.of(X).rows.values)
        True
    """

    parts: tuple[Rows, ...]
    count: int
    span: range | None

    @classmethod
    def of(
        cls, X: Matrix, weights: Floats | Mask | None = None, start: int = 0, offered: Mask | None = None
    ) -> "RowSample":
        """The sample of a table, or of one of its batches.

        Args:
            X: An array, memory map or CSR matrix.
            weights: A weight of zero or more for each row.
            start: The position of X's first row in the table.
            offered: Which rows to choose from, if not all.

        Returns:
            A copy of at most 4,096 rows.

        Examples:
            >>> import numpy as np
            >>> from eigenatlas.pca import RowSample
            >>> RowSample.of(np.eye(3)).rows.positions.tolist()
            [0, 1, 2]
        """
        n, p = X.shape
        count = n if offered is None else int(offered.sum())
        # The rows before this batch already lengthen the runs, unless they may not have been offered.
        rows = _chosen(start, start + n, _halvings(start + n if offered is None else count, p)) - start
        rows = rows if offered is None else rows[offered[rows]]
        each = np.ones(len(rows)) if weights is None else weights[rows].astype(float)
        return cls((Rows(take(X, rows), each, rows + start),), count, range(start, start + n))

    def __add__(self, other: "RowSample") -> "RowSample":
        span = None
        if self.span is not None and other.span is not None and self.span.stop == other.span.start:
            span = range(self.span.start, other.span.stop)
        both = RowSample(self.parts + other.parts, self.count + other.count, span)
        p = self.parts[0].values.shape[1]
        # Thinning copies the rows, so it waits until the runs lengthen or the parts pile up.
        if _halvings(both.count, p) == _halvings(self.count, p) and len(both.parts) < MOST_PARTS:
            return both
        return replace(both, parts=(both.rows,))

    @property
    def rows(self) -> Rows:
        """The chosen rows."""
        rows = (
            self.parts[0]
            if len(self.parts) == 1
            else Rows(*map(np.concatenate, zip(*self.parts, strict=True)))
        )
        halvings = _halvings(self.count, rows.values.shape[1])
        return rows.only(_pick(rows.positions >> halvings, halvings) == rows.positions)

    @property
    def is_exact(self) -> bool:
        """Whether the whole table gives the same, which takes true positions unless every row is kept."""
        return self.span is not None or len(self.rows.positions) == self.count


def _halvings(rows: int, columns: int) -> int:
    most = max(min(MOST_KEPT_ROWS, MOST_KEPT_CELLS // columns), 1)
    return (max(rows - 1, 0) // most).bit_length()


@lru_cache(maxsize=8)
def _chosen(start: int, stop: int, halvings: int) -> Integers:
    positions = _pick(np.arange(start >> halvings, (stop >> halvings) + 1), halvings)
    return positions[(positions >= start) & (positions < stop)]


def _pick(runs: Integers, halvings: int) -> Integers:
    """A position in each run of 2^halvings rows. A coin picks a half, so long runs pick among short ones' picks."""
    for level in range(halvings, 0, -1):
        # A hash is the coin, since a regular stride could fall in step with years or months.
        mixed = (runs * 64 + level).astype(np.uint64) * np.uint64(0x9E3779B97F4A7C15)
        mixed = (mixed ^ mixed >> np.uint64(32)) * np.uint64(0xD6E8FEB86659FD93)
        runs = 2 * runs + (mixed >> np.uint64(63)).astype(runs.dtype)
    return runs
