"""Random neighbours: one table of draws that serves every row.

A table has one column per draw, holding distinct places in the pool of values. A row with k neighbours
takes the first k slots of each draw. Where one of them is the row's own place, the next slot stands in for
it, which makes the k places a uniform sample of the other rows.
"""

from typing import NamedTuple

import numpy as np

from eigenatlas.arrays import Floats, Integers

# Stepping over the earlier slots takes quadratic time, and beyond this many loses to NumPy's sampler.
MOST_SLOTS_TO_STEP = 256


def draw_table(random: np.random.Generator, n: int, slots: int, draws: int) -> Integers:
    """A slots × draws table, each column an ordered sample of ``range(n)`` without replacement."""
    if slots > MOST_SLOTS_TO_STEP:
        return np.stack([random.choice(n, slots, replace=False) for _ in range(draws)], axis=1)
    table = np.empty((slots, draws), np.min_scalar_type(n))
    # Slot m picks among the n − m places that the earlier slots leave, and then steps over those slots.
    for slot in reversed(range(slots)):
        table[slot] = random.integers(n - slot, size=draws, dtype=np.uint32)
        later = table[slot + 1 :]
        later += (later >= table[slot]).view(np.uint8)
    return table.astype(np.intp)


def value_order(z: Floats) -> tuple[Integers, Integers]:
    """The rows of ``z`` in order of value, and for each row the first place in that order that has its value.

    Drawing from this order makes p-values the same however the rows were sorted. Each column is turned
    so that its long tail is up, which makes them the same for a column and its negative too.
    """
    skew = np.einsum("ij,ij,ij->j", z, z, z) / len(z)
    keys = z * np.where(skew < -1e-6, -1.0, 1.0)
    order = np.argsort(keys[:, 0])
    leading = keys[order, 0]
    repeats = np.append(False, leading[1:] == leading[:-1])
    if z.shape[1] > 1 and repeats.any():
        tied = np.flatnonzero(repeats | np.append(repeats[1:], False))
        order[tied] = order[tied][np.lexsort(keys[order[tied]].T[::-1])]
        later = np.flatnonzero(repeats)
        repeats[later] = (keys[order[later]] == keys[order[later - 1]]).all(axis=1)
    places = np.empty_like(order)
    places[order] = np.maximum.accumulate(np.where(repeats, 0, np.arange(len(z))))
    return order, places


class SelfDraws(NamedTuple):
    """Each time a row drew its own place: the row, and the cell of the flattened table where it did."""

    rows: Integers
    cells: Integers


class SelfDrawIndex:
    """Which rows have to skip each place of the pool. Rows of equal value all skip the same one."""

    def __init__(self, places: Integers, sizes: Integers, pool_size: int) -> None:
        self._sizes = sizes
        self._counts = np.bincount(places, minlength=pool_size)
        self._shared = self._counts.max() > 1
        # The narrowest type keeps this look-up, made for every cell of every table, in the cache.
        self._reach = np.zeros(pool_size, np.min_scalar_type(int(sizes.max())))
        np.maximum.at(self._reach, places, sizes.astype(self._reach.dtype))
        if self._shared:
            self._members = np.argsort(places)
            self._first = np.cumsum(self._counts) - self._counts
        else:
            self._first = np.zeros(pool_size, np.intp)
            self._first[places] = np.arange(len(places))

    def self_draws(self, table: Integers) -> SelfDraws:
        """Every row that finds its own place among the slots it uses."""
        slots = np.arange(len(table), dtype=self._reach.dtype)[:, None]
        cells = np.flatnonzero(self._reach.take(table) > slots)
        places = table.take(cells)
        first = self._first.take(places)
        if not self._shared:
            return SelfDraws(first, cells)
        counts = self._counts.take(places)
        cells = np.repeat(cells, counts)
        rows = self._members.take(np.arange(len(cells)) + np.repeat(first - counts.cumsum() + counts, counts))
        used = cells < self._sizes.take(rows) * table.shape[1]
        return SelfDraws(rows[used], cells[used])
