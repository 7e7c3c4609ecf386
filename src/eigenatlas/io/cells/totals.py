"""Finding a first or last row that is the sum of the others."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from eigenatlas.arrays import Floats


@dataclass(frozen=True, eq=False)
class Totals:
    """The two ends of some rows, and a summary of those between. Summaries of consecutive rows add up.

    Attributes:
        count: How many rows there are.
        numbers: The numbers in the file of the first and the last.
        ends: Their values, as columns × rows.
        sums: Each column's sum between them.
        largest: Each column's largest magnitude between them.
    """

    count: int
    numbers: NDArray[np.int64]
    ends: Floats
    sums: Floats
    largest: Floats

    @classmethod
    @np.errstate(invalid="ignore", over="ignore")
    def of(cls, rows: NDArray[np.int64], values: Floats) -> "Totals":
        """``values`` are columns × rows."""
        ends, inner = [0, -1][: len(rows)], values[:, 1:-1]
        sums = inner.sum(axis=1)
        for column in np.flatnonzero(np.isnan(sums)):
            sums[column] = np.nansum(inner[column])
        largest = np.fmax(np.fmax.reduce(inner, axis=1, initial=0), -np.fmin.reduce(inner, axis=1, initial=0))
        return cls(len(rows), rows[ends], values[:, ends], sums, largest)

    @np.errstate(invalid="ignore", over="ignore")
    def __add__(self, other: "Totals") -> "Totals":
        joint = Totals.of(np.hstack([self.numbers, other.numbers]), np.hstack([self.ends, other.ends]))
        sums = joint.sums + self.sums + other.sums
        largest = np.maximum.reduce([joint.largest, self.largest, other.largest])
        return Totals(self.count + other.count, joint.numbers, joint.ends, sums, largest)

    def total_row(self) -> int | None:
        """The number of the row that is the sum of the others in more columns than chance allows, if any."""
        if self.count < 4:
            return None
        return next((int(self.numbers[end]) for end in (1, 0) if self._is_total(end)), None)

    @np.errstate(invalid="ignore", over="ignore")
    def _is_total(self, end: int) -> bool:
        row, opposite = self.ends[:, end], self.ends[:, 1 - end]
        sums = self.sums + np.where(np.isnan(opposite), 0, opposite)
        exceeds_parts = np.abs(row) > np.fmax(self.largest, np.abs(opposite))
        matches = row[exceeds_parts & np.isclose(sums, row, rtol=1e-4, atol=0)]
        # A few small whole numbers may add up by accident.
        convincing = (
            len(matches) > 2
            or self.count > 8
            or ((np.abs(matches) >= 100) | (matches != matches.round())).all()
        )
        return bool(len(matches) >= 2 and convincing and 3 * len(matches) >= np.isfinite(row).sum())


def may_have_total(values: Floats) -> bool:
    """A quick test on a sample of the rows: a total has to be larger than each of its parts."""
    sample = np.abs(values[:, 1 : -1 : max(values.shape[1] // 1000, 1)])
    largest = np.fmax.reduce(sample, axis=1, initial=0)[:, None]
    return bool(((np.abs(values[:, [0, -1]]) > largest).sum(axis=0) >= 2).any())
