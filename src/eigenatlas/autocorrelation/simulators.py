"""Counting draws where no fast path applies: every row's statistic is computed under every draw."""

from collections.abc import Iterator
from functools import cached_property, reduce
from itertools import pairwise
from operator import iadd
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from eigenatlas.arrays import Floats, Integers, Mask
from eigenatlas.autocorrelation.local_statistic import LocalStatistic, TailCounter
from eigenatlas.parallel import blocks, single_threaded_blas

# Values simulated at a time: few enough to stay in the cache, and enough that threads seldom wait for the GIL.
TILE = 2**18


class Tile(NamedTuple):
    """Consecutive rows of a counter that have ``size`` neighbours, with their weights unless those are equal."""

    rows: slice
    size: int
    weights: Floats | None


class Simulator(TailCounter):
    """Any terms and weights: computes each row's statistic under each draw, a tile of rows at a time."""

    def __init__(self, statistic: LocalStatistic, rows: Integers) -> None:
        super().__init__(statistic, rows)
        self._equal_weights = statistic.equal_weights
        self._queries = statistic.queries[self.rows]
        if self._equal_weights:
            self._queries *= statistic.first_weights[self.rows, None]
        self._own = np.einsum("ij,ij->i", self._queries, self._pool[statistic.places[self.rows]])
        self._tiles = list(self._cut(statistic.links))

    def _cut(self, links: csr_array) -> Iterator[Tile]:
        for size, group in self._groups.items():
            weights = None
            if not self._equal_weights:
                # Sorted, because the order in which a row's links are stored follows the order of the rows.
                weights = np.sort(links.data[links.indptr[self.rows[group], None] + np.arange(size)], axis=1)
            for part in blocks(group.stop - group.start, max(1, TILE // self.block_size)):
                rows = slice(group.start + part.start, group.start + part.stop)
                yield Tile(rows, size, None if weights is None else weights[part])

    def count(self, table: Integers) -> Integers:
        draws = table.shape[1]
        rows, cells = _sorted_pairs(*self._self_draw_index.self_draws(table), table.size)
        slots = cells // draws
        columns = cells - slots * draws
        spares = table.take(self._sizes.take(rows) * draws + columns)
        corrections = self._scores(rows, spares) - self._own.take(rows)
        edges = rows.searchsorted([0, *(tile.rows.stop for tile in self._tiles)]).tolist()
        counts = np.empty((2, len(self.rows)), np.int64)
        for tile, values, (start, stop) in zip(
            self._tiles, self._simulate(table), pairwise(edges), strict=True
        ):
            within, correction = rows[start:stop] - tile.rows.start, corrections[start:stop]
            if tile.weights is not None:
                correction = correction * tile.weights[within, slots[start:stop]]
            values[within, columns[start:stop]] += correction
            marks = np.empty((2, *values.shape), bool)
            np.greater_equal(values, self._low[tile.rows, None], out=marks[0])
            np.less_equal(values, self._high[tile.rows, None], out=marks[1])
            counts[:, tile.rows] = _true_per_row(marks)
        return counts

    def _simulate(self, table: Integers) -> Iterator[Floats]:
        """For each tile, rows × draws: the statistics before self-draws are corrected."""
        raise NotImplementedError

    def _scores(self, rows: Integers, places: Integers) -> Floats:
        """What the value at each place adds to the statistic of the matching row, before weighting."""
        raise NotImplementedError


class Products(Simulator):
    """Simulates by matrix products."""

    @cached_property
    def block_size(self) -> int:
        terms = self._pool.shape[1]
        wanted = min(max(512, 2**23 // len(self.rows)), max(1024, min(2**14, 2**17 // terms)))
        affordable = 2**21 // (self.slots * (1 if self._equal_weights else terms))
        return max(8, min(wanted, affordable) // 8 * 8)

    def _simulate(self, table: Integers) -> Iterator[Floats]:
        return self._from_sums(table) if self._equal_weights else self._from_values(table)

    def _from_sums(self, table: Integers) -> Iterator[Floats]:
        sums = np.zeros((table.shape[1], self._pool.shape[1]))
        summed = 0
        for rows, size, _ in self._tiles:
            for part in blocks(size - summed, max(1, TILE // sums.size)):
                values = self._pool.take(table[summed:size][part], axis=0)
                sums += values[0] if len(values) == 1 else values.sum(axis=0)
            summed = size
            yield self._queries[rows] @ sums.T

    def _from_values(self, table: Integers) -> Iterator[Floats]:
        values = self._pool.take(table[:-1].T, axis=0).reshape(table.shape[1], -1)
        for rows, _, weights in self._tiles:
            assert weights is not None
            factors = (weights[:, :, None] * self._queries[rows, None, :]).reshape(len(weights), -1)
            yield factors @ values[:, : factors.shape[1]].T

    def _scores(self, rows: Integers, places: Integers) -> Floats:
        scores = np.empty(len(rows))
        for part in blocks(len(rows), max(1, TILE // self._pool.shape[1])):
            queries, values = self._queries.take(rows[part], axis=0), self._pool.take(places[part], axis=0)
            np.einsum("ij,ij->i", queries, values, out=scores[part])
        return scores


class Lookups(Simulator):
    """Few rows and many terms: what each value would add to each row is computed once, and then looked up."""

    def __init__(self, statistic: LocalStatistic, rows: Integers) -> None:
        super().__init__(statistic, rows)
        # Threads that BLAS woke for this would spin for a while, on the cores that the draws need.
        with single_threaded_blas():
            self._all_scores = self._queries @ self._pool.T
        self._tile_scores = [self._all_scores[tile.rows].T.copy() for tile in self._tiles]

    @cached_property
    def block_size(self) -> int:
        return max(8, min(8192, 2**21 // self.slots) // 8 * 8)

    def _simulate(self, table: Integers) -> Iterator[Floats]:
        for (_, size, weights), scores in zip(self._tiles, self._tile_scores, strict=True):
            terms = (
                (scores if weights is None else scores * weights[:, slot]).take(table[slot], axis=0)
                for slot in range(size)
            )
            yield reduce(iadd, terms).T

    def _scores(self, rows: Integers, places: Integers) -> Floats:
        return self._all_scores.take(rows * len(self._pool) + places)


def _true_per_row(marks: Mask) -> Integers:
    # Eight marks at a time where possible, as the bits of one word.
    parts = marks if marks.shape[-1] % 8 else np.bitwise_count(marks.view(np.uint64))
    return parts.sum(axis=-1, dtype=np.uint32)


def _sorted_pairs(first: Integers, second: Integers, bound: int) -> tuple[Integers, Integers]:
    """Pairs in order of their first member. Packed into one number, they sort much faster than by argsort."""
    bits = bound.bit_length()
    packed = first << bits | second
    packed.sort()
    return packed >> bits, packed & (1 << bits) - 1
