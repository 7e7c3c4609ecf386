"""The fast path: counting draws by binary search."""

import numpy as np

from eigenatlas.arrays import Floats, Integers
from eigenatlas.autocorrelation.local_statistic import LocalStatistic, TailCounter


class SortedSums(TailCounter):
    """One term and equal weights: rows with equally many neighbours look themselves up in the same sums."""

    def __init__(self, statistic: LocalStatistic, rows: Integers) -> None:
        factors = statistic.queries[:, 0] * statistic.first_weights
        # A binary search is several times faster when its keys come in order.
        super().__init__(statistic, rows[np.argsort(statistic.observed[rows] / factors[rows])])
        factors = factors[self.rows]
        self._own = self._pool.take(statistic.places[self.rows])
        self._reversed = factors < 0
        ends = self._low / factors, self._high / factors
        self._low, self._high = np.minimum(*ends), np.maximum(*ends)

    @property
    def block_size(self) -> int:
        return max(1, min(max(2**14, len(self.rows) // 4), 2**21 // self.slots))

    def count(self, table: Integers) -> Integers:
        sums = self._pool.take(table)
        for slot in range(1, len(sums)):
            sums[slot] += sums[slot - 1]
        counts = self._self_draw_corrections(table, sums)
        for size, group in self._groups.items():
            ordered = sums[size - 1]
            ordered.sort()
            high = self._high[group]
            under = ordered.searchsorted(self._low[group])
            counts[0, group] += len(ordered) - under
            tied = np.flatnonzero(ordered.take(under, mode="clip") <= high)
            under[tied] = ordered.searchsorted(high[tied], side="right")
            counts[1, group] += under
        return np.where(self._reversed, counts[::-1], counts)

    def _self_draw_corrections(self, table: Integers, sums: Floats) -> Integers:
        """What the counts gain or lose when the spare slot stands in for each self-draw."""
        draws = table.shape[1]
        rows, cells = self._self_draw_index.self_draws(table)
        last = (self._sizes.take(rows) - 1 - cells // draws) * draws + cells
        wrong = sums.take(last)
        right = sums[1:].take(last) - self._own.take(rows)
        low, high = self._low.take(rows), self._high.take(rows)
        changes = np.zeros((2, len(self.rows)), np.int64)
        for change, was, now in (
            (changes[0], wrong >= low, right >= low),
            (changes[1], wrong <= high, right <= high),
        ):
            moved = np.flatnonzero(was != now)
            np.add.at(change, rows.take(moved), 2 * now.take(moved) - 1)
        return changes
