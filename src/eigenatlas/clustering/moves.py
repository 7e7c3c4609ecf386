"""Moves of border rows that lower the sum of squares within regions, and keep every region connected."""

from collections import deque
from itertools import pairwise
from math import dist
from typing import Any

import numpy as np

from eigenatlas.arrays import Floats, Integers
from eigenatlas.clustering.rows import group_means

MOST_ROUNDS = 500
# A row stays if its neighbours find no other way to each other among this many rows.
LONGEST_DETOUR = 400


class Borders:
    """A map's rows and links, on which any regions can be improved."""

    def __init__(self, points: Floats, weights: Floats, links: Any, amounts: Floats, minimum: float) -> None:
        self.points, self.weights, self.amounts, self.minimum = points, weights, amounts, minimum
        self.first, self.second = links.nonzero()
        others = links.indices.tolist()
        self.neighbours = [others[start:stop] for start, stop in pairwise(links.indptr.tolist())]

    def improved(self, codes: Integers) -> Integers:
        """The regions once no row gains by moving."""
        # Rows that hold their region together are slow to check, so they wait until the others have settled.
        needed: set[int] = set()
        for _ in range(MOST_ROUNDS):
            all_tried, moved = not needed, self._round(codes, needed)
            if np.array_equal(moved, codes):
                if all_tried:
                    break
                needed.clear()
            codes = moved
        return codes

    def _round(self, codes: Integers, needed: set[int]) -> Integers:
        """Try the moves that look good at the start, the best first, each against the regions as they then are."""
        sizes = np.bincount(codes, self.weights).astype(float)
        means = group_means(self.points, self.weights, codes, len(sizes))
        promising = self._promising(codes, sizes, means)
        held, size = np.bincount(codes, self.amounts).tolist(), sizes.tolist()
        centre, region = means.tolist(), codes.tolist()
        for row, new in promising:
            if row in needed:
                continue
            old, weight, amount = region[row], float(self.weights[row]), float(self.amounts[row])
            around = self.neighbours[row]
            own = [other for other in around if region[other] == old]
            if old == new or not own or held[old] - amount < self.minimum or size[old] <= weight:
                continue
            point = self.points[row].tolist()
            saved = dist(point, centre[old]) ** 2 * size[old] / (size[old] - weight)
            added = dist(point, centre[new]) ** 2 * size[new] / (size[new] + weight)
            if added >= saved * (1 - 1e-9) or all(region[other] != new for other in around):
                continue
            region[row] = new
            if not self._connected(own, region):
                region[row] = old
                needed.add(row)
                continue
            needed.difference_update(around)
            for code, sign in ((old, -1), (new, 1)):
                size[code] += sign * weight
                held[code] += sign * amount
                step = sign * weight / size[code]
                centre[code] = [mean + step * (x - mean) for mean, x in zip(centre[code], point, strict=True)]
        return np.array(region)

    def _promising(self, codes: Integers, sizes: Floats, means: Floats) -> list[tuple[int, int]]:
        """Pairs of a row and a region beside it."""
        crossing = np.flatnonzero(codes[self.first] != codes[self.second])
        pairs = np.unique(self.first[crossing].astype(np.int64) * len(sizes) + codes[self.second[crossing]])
        rows, new = np.divmod(pairs, len(sizes))
        points, weights, old = self.points[rows], self.weights[rows], codes[rows]
        with np.errstate(divide="ignore", invalid="ignore"):
            saved = ((points - means[old]) ** 2).sum(axis=1) * sizes[old] / (sizes[old] - weights)
        gains = weights * (
            saved - ((points - means[new]) ** 2).sum(axis=1) * sizes[new] / (sizes[new] + weights)
        )
        best = np.argsort(-gains, kind="stable")[: np.count_nonzero(gains > 0)]
        return list(zip(rows[best].tolist(), new[best].tolist(), strict=True))

    def _connected(self, rows: list[int], region: list[int]) -> bool:
        """Whether these rows of one region reach each other inside it.

        A search spreads from each of them, and searches that meet become one. So a small piece that is cut off
        is soon found, however large the rest is.
        """
        code, searches = region[rows[0]], len(rows)
        owner = {row: search for search, row in enumerate(rows)}
        merged, waiting, queue = list(range(searches)), [1] * searches, deque(rows)
        while searches > 1 and len(owner) < LONGEST_DETOUR + len(rows):
            row = queue.popleft()
            search = merged[owner[row]]
            for other in self.neighbours[row]:
                if region[other] != code:
                    continue
                if other not in owner:
                    owner[other] = search
                    waiting[search] += 1
                    queue.append(other)
                elif (met := merged[owner[other]]) != search:
                    merged = [search if each == met else each for each in merged]
                    waiting[search] += waiting[met]
                    searches -= 1
            waiting[search] -= 1
            if not waiting[search]:
                break
        return searches == 1
