"""The rows that are to be grouped, in an order that does not depend on the one they came in."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from eigenatlas.arrays import Floats, Integers, Mask
from eigenatlas.errors import InputError
from eigenatlas.linalg.rows import read
from eigenatlas.notes import Setting
from eigenatlas.pca.tables import Table, as_table
from eigenatlas.phrases import counted

# Rounding to this share of the range removes the last digits, in which scores do depend on the rows' order.
RESOLUTION = 2.0**-28
TIE_ROUNDS = 32


@dataclass(frozen=True, eq=False)
class Rows:
    """A table, and those of its rows that shape the groups: the ones with a weight and without a gap.

    Attributes:
        table: All rows, as they were given.
        weights: The weight of each, and 0 for one with a gap.
        order: The positions of the rows that shape the groups, sorted by their values.
        points: Their values in that order, centred, and rounded so that near ties are ties.
    """

    table: Table
    weights: Floats
    order: Integers
    points: Floats

    @classmethod
    def of(
        cls, table: Table, sample_weight: Any, links: Any = None, further: Iterable[Floats] = ()
    ) -> "Rows":
        """Rows with the same values are put in order by ``further`` columns, and then by their ``links``."""
        given = table.weights(sample_weight)
        weights = np.where(table.rows_with_gaps(allowed=True), 0.0, 1.0 if given is None else given)
        if not len(used := np.flatnonzero(weights)):
            raise InputError("There are no rows to group: each has a missing value or no weight.")
        weights /= weights.max()
        points = _rounded(table.matrix[used])
        keys = [
            *(np.nan_to_num(column[used]) for column in further),
            _rounded(weights[used]),
            *points.T[::-1],
        ]
        order: Integers = np.lexsort(keys)
        if links is not None:
            order = _by_surroundings(order, np.column_stack(keys), links[used][:, used])
        return cls(table, weights, used[order], points[order] - points[order].mean(axis=0))

    @property
    def values(self) -> Any:
        return self.table.matrix

    @property
    def complete(self) -> Mask:
        """Which rows have no gap."""
        return ~np.isnan(self.values).any(axis=1)

    @property
    def distinct(self) -> int:
        """How many different points there are."""
        return 1 + int(np.diff(self.points, axis=0).any(axis=1).sum())

    def require(self, setting: Setting, count: int, available: int, kind: str) -> None:
        if count > available:
            raise InputError(setting, f" asks for {count:,} groups of only {counted(available, kind)}.")


def table_of(scores: Any, columns: pd.Index | None = None) -> Table:
    """The scores as a dense table. One column will do."""
    if isinstance(scores, pd.Series):
        scores = scores.to_frame()
    elif isinstance(scores, list | tuple | np.ndarray) and np.ndim(scores) == 1:
        scores = np.asarray(scores)[:, None]
    table = as_table(scores, columns)
    return Table(np.asarray(read(table.matrix), dtype=float), table.columns, table.index)


def group_means(values: Floats, weights: Floats, codes: Integers, count: int) -> Floats:
    """Groups by columns. A row whose code is negative is in none, and an empty group has NaN."""
    rows = np.flatnonzero((codes >= 0) & (weights > 0))
    members = sparse.csr_array((weights[rows], (codes[rows], rows)), shape=(count, len(codes)))
    with np.errstate(invalid="ignore"):
        return (members @ values) / members.sum(axis=1)[:, None]


def explained_share(points: Floats, weights: Floats, codes: Integers) -> float:
    """The share of the sum of squares that lies between the groups."""
    centred = points - np.average(points, axis=0, weights=weights)
    sizes = np.bincount(codes, weights)
    between = sizes @ np.nan_to_num(group_means(centred, weights, codes, len(sizes)) ** 2).sum(axis=1)
    total = weights @ (centred**2).sum(axis=1)
    return min(float(between / total), 1.0) if total and len(sizes) > 1 else 0.0


def _rounded(values: Floats) -> Floats:
    # The factor keeps a range such as 1 away from the point at which the step doubles.
    step = np.ldexp(RESOLUTION, np.frexp(1.3 * (np.ptp(values, axis=0).max() or np.abs(values).max()))[1])
    return np.rint(values / step) * step


def _by_surroundings(order: Integers, keys: Floats, links: Any) -> Integers:
    """Break the ties of an order by colour refinement: each round mixes a row's mark with its neighbours'."""
    ranks = np.empty(len(order), np.intp)
    ranks[order] = np.r_[0, np.diff(keys[order], axis=0).any(axis=1).cumsum()]
    if ranks.max() == len(order) - 1:
        return order
    marks, links = ranks.astype(np.uint64) + np.uint64(1), links.astype(np.uint64)
    for _ in range(TIE_ROUNDS):
        marks *= np.uint64(0x9E3779B97F4A7C15)
        marks ^= marks >> np.uint64(29)
        marks = marks * np.uint64(0xBF58476D1CE4E5B9) + links @ marks
    return np.lexsort([marks, ranks])
