"""Kernel weights for a tile of nearby sites at a time, so that all the work is small dense products."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.spatial.distance import cdist

from eigenatlas.arrays import Floats, Integers
from eigenatlas.geometry import search, sphere
from eigenatlas.geometry.kernels import Kernel
from eigenatlas.geometry.sites import Sites
from eigenatlas.phrases import counted

# In bandwidths. The two kernels that never reach zero are cut where they fall below 1e-12.
REACH = {"gaussian": 7.5, "exponential": 28.0}
MOST_DISTANCES = 2**20
FEWEST_TARGETS = 16


def tiles_of(points: Floats, size: int) -> list[Integers]:
    """Groups of at most ``size`` nearby points. Groups close in the list are close on the map."""
    tiles, waiting = [], [(np.arange(len(points)), np.ascontiguousarray(points.T))]
    while waiting:
        rows, here = waiting.pop()
        if len(rows) <= size:
            tiles.append(rows)
            continue
        # The cut leaves a whole number of tiles on one side, so that nearly all tiles come out full.
        cut = (-(-len(rows) // size) // 2) * size
        order = np.argpartition(here[np.ptp(here, axis=1).argmax()], cut)
        waiting += [(rows[part], here.take(part, axis=1)) for part in (order[cut:], order[:cut])]
    return [tile for tile in tiles if len(tile)]


@dataclass(frozen=True, eq=False)
class Window:
    """The rows around a tile of targets.

    Attributes:
        rows: The rows that may have weight, rising.
        distances: Targets by those rows.
        widths: Bandwidths by targets: the distance h.
    """

    rows: Integers
    distances: Floats
    widths: Floats
    kernel: Kernel

    def weights(self, which: int) -> tuple[Integers, Floats]:
        """For one of the bandwidths: positions in `rows` of those with weight, and targets by their weights."""
        widths, reach = self.widths[which, :, None], REACH.get(self.kernel.name, 1.0)
        near = np.flatnonzero((self.distances < reach * widths).any(axis=0))
        u = (self.distances if len(near) == len(self.rows) else self.distances.take(near, axis=1)) / widths
        if self.kernel.compact:
            return near, self.kernel(u)
        return near, self.kernel(np.minimum(u, reach)) * (u < reach)


@dataclass(frozen=True, eq=False)
class KernelWeighting:
    """The sites of a fit, and the rule that weights them around any place."""

    sites: Sites
    kernel: Kernel
    adaptive: bool

    @cached_property
    def _tree(self) -> Any:
        return search.tree_of(self.sites.points)

    @property
    def reach(self) -> float:
        """How many bandwidths away a row still has weight."""
        return REACH.get(self.kernel.name, 1.0)

    def phrase(self, bandwidth: float) -> str:
        """A bandwidth with its unit."""
        return counted(int(bandwidth), "row") if self.adaptive else self.sites.length_phrase(bandwidth)

    def windows(self, points: Floats, tile: Integers, bandwidths: Any) -> Iterator[tuple[Integers, Window]]:
        """The window of a tile of Cartesian ``points``, or of each of its parts if that would be large."""
        window = self._window(points[tile], bandwidths)
        if window is not None:
            yield tile, window
            return
        for half in tiles_of(points[tile], (len(tile) + 1) // 2):
            yield from self.windows(points, tile[half], bandwidths)

    def _window(self, targets: Floats, bandwidths: Any) -> Window | None:
        centre = (targets.min(axis=0) + targets.max(axis=0)) / 2
        spread = float(np.linalg.norm(targets - centre, axis=1).max())
        if not self.adaptive:
            widths = np.repeat(np.asarray(bandwidths, dtype=float)[:, None], len(targets), axis=1)
            return self._finished(self._within(targets, centre, spread + self.reach * widths.max()), widths)
        counts = np.asarray(bandwidths, dtype=np.intp)
        radius = np.inf
        if 2 * counts.max() < self.sites.n:
            # Every target has that many rows within this distance of the centre.
            radius = self._tree.query(centre, [counts.max()])[0][0] + 2 * spread
        if (near := self._within(targets, centre, radius)) is None:
            return None
        rows, distances = near
        ordered = np.partition(distances, counts[0] - 1) if len(counts) == 1 else np.sort(distances)
        widths = ordered[:, counts - 1].T
        if not self.kernel.compact and len(rows) < self.sites.n:
            near = self._within(targets, centre, spread + self.reach * widths.max())
        return self._finished(near, widths)

    def _finished(self, near: tuple[Integers, Floats] | None, widths: Floats) -> Window | None:
        if near is None:
            return None
        # Rounding must not give weight to a row at the very edge, as on a lattice. Where many rows at one
        # place make the bandwidth zero, the lower bound gives them all full weight.
        rounding = self.sites.rounding
        edge = 8 * rounding if self.kernel.name == "uniform" else 0.0
        return Window(*near, np.maximum(widths - edge, 1000 * rounding + 1e-150), self.kernel)

    def _within(self, targets: Floats, centre: Floats, radius: float) -> tuple[Integers, Floats] | None:
        """At least the rows within a straight-line ``radius``, and their distances, unless those are too many."""
        sites = self.sites
        radius += 2000 * sites.rounding
        corners = np.maximum(np.abs(self._tree.mins - centre), np.abs(self._tree.maxes - centre))
        if 2 * radius > np.linalg.norm(corners):
            rows = np.flatnonzero(cdist(centre[None], sites.points)[0] <= radius)
        else:
            rows = np.sort(np.array(self._tree.query_ball_point(centre, radius), dtype=np.intp))
        if len(targets) * len(rows) > MOST_DISTANCES and len(targets) > FEWEST_TARGETS:
            return None
        chords = cdist(targets, sites.points[rows])
        return rows, chords if sites.radius is None else sphere.arc_of_chord(chords, sites.radius)
