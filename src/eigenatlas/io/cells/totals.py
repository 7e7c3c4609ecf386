"""Finding the rows that are sums of others."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from eigenatlas.arrays import Floats, Integers

TOTAL_WORDS = "totals?|totale|totaal|totalt|summe|(ins)?gesamt|razem|итого|всего|合计|总计|合計"
# A name that recurs more often than this is a category.
MOST_SUBTOTALS = 200


@dataclass(frozen=True, eq=False)
class Run:
    """Consecutive rows, or one that may be a total.

    Attributes:
        count: How many rows there are.
        number: The number in the file of the first.
        sums: Each column's sum. That of a single row has its gaps.
        largest: Each column's largest magnitude.
        is_named: Whether it is a single row that calls itself a total.
    """

    count: int
    number: int
    sums: Floats
    largest: Floats
    is_named: bool

    @classmethod
    @np.errstate(invalid="ignore", over="ignore")
    def of(cls, number: int, values: Floats, is_named: bool) -> "Run":
        sums = values.sum(axis=1)
        for column in np.flatnonzero(np.isnan(sums)) if values.shape[1] > 1 else ():
            sums[column] = np.nansum(values[column])
        largest = np.fmax(
            np.fmax.reduce(values, axis=1, initial=0), -np.fmin.reduce(values, axis=1, initial=0)
        )
        return cls(values.shape[1], number, sums, largest, is_named)

    @np.errstate(invalid="ignore", over="ignore")
    def is_sum_of(self, parts: list["Run"]) -> bool:
        """Whether this row is their sum in more columns than chance allows."""
        row, count = self.sums, sum(part.count for part in parts)
        if count < 3:
            return False
        exceeds_parts = np.abs(row) > np.max([part.largest for part in parts], axis=0)
        sums = np.nansum([part.sums for part in parts], axis=0)
        if self.is_named:
            # A published total is rounded, may include suppressed cells, and is an average in a column of rates.
            shares = sums[exceeds_parts] / row[exceeds_parts]
            return len(shares) > 0 and bool(((shares > 0.9) & (shares < 1.01)).mean() >= 0.5)
        matches = row[exceeds_parts & np.isclose(sums, row, rtol=1e-4, atol=0)]
        # A few small whole numbers may add up by accident.
        convincing = len(matches) > 2 or count > 7 or ((np.abs(matches) >= 100) | (matches % 1 != 0)).all()
        return bool(len(matches) >= 2 and convincing and 3 * len(matches) >= np.isfinite(row).sum())


@dataclass(frozen=True, eq=False)
class Totals:
    """Some rows as runs, in which each row that may be a total stands alone. Those of consecutive rows add up."""

    runs: list[Run]

    @classmethod
    def of(cls, rows: NDArray[np.int64], values: Floats, labels: Iterable[Any]) -> "Totals":
        """``values`` are columns × rows, and ``labels`` some columns of text."""
        named = {place for cells in labels for place in _named(cells).tolist()}
        named = named if len(named) <= MOST_SUBTOTALS else set()

        def runs(single: set[int]) -> list[Run]:
            edges = sorted({0, len(rows), *single, *(place + 1 for place in single)})
            return [Run.of(int(rows[a]), values[:, a:b], a in named) for a, b in pairwise(edges)]

        if not (found := runs(named)):
            return cls([])
        # A total makes half of its column's sum, and so at least half of that of any batch.
        largest = np.max([run.largest for run in found], axis=0)
        with np.errstate(invalid="ignore", over="ignore"):
            sums = np.abs(np.nansum([run.sums for run in found], axis=0))
        columns = np.flatnonzero((largest > 0) & (largest >= 0.49 * sums))
        peaks = np.array([np.nanargmax(np.abs(values[column])) for column in columns], np.intp)
        votes = np.bincount(peaks, minlength=1)
        suspects = {int(place) for place in np.argsort(-votes)[:3] if votes[place] > 1}
        return cls(runs(named | suspects) if suspects - named else found)

    def __add__(self, other: "Totals") -> "Totals":
        return Totals(self.runs + other.runs)

    def total_rows(self) -> tuple[int, ...]:
        """The numbers of the rows that sum all others, or if they are named so, those next to them."""
        runs = self.runs
        named = [place for place, run in enumerate(runs) if run.is_named]
        plain, found = [run for run in runs if not run.is_named], []
        edges = [-1, *named, len(runs)] if len(named) <= MOST_SUBTOTALS else []
        for before, place, after in zip(edges, edges[1:], edges[2:], strict=False):
            if any(map(runs[place].is_sum_of, (runs[before + 1 : place], runs[place + 1 : after], plain))):
                found.append(runs[place])
        rest = [run for run in runs if run not in found]
        # Only the row with the largest values can be the sum of all.
        ranks = np.bincount(np.argmax([run.largest for run in rest], axis=0), minlength=1) if rest else [0]
        for place in np.flatnonzero(np.asarray(ranks) > 1).tolist():
            if rest[place].count == 1 and rest[place].is_sum_of(rest[:place] + rest[place + 1 :]):
                found.append(rest[place])
        return tuple(sorted(run.number for run in found))

    def named_last(self) -> int | None:
        """The number of the last row, if it calls itself a total."""
        return self.runs[-1].number if self.runs and self.runs[-1].is_named else None


def _named(cells: Any) -> Integers:
    pattern = rf"(?i)(^|\PL)(sub)?({TOTAL_WORDS})($|\PL)"
    return np.flatnonzero(pc.match_substring_regex(cells, pattern).to_numpy(zero_copy_only=False))
