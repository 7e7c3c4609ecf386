"""Orthonormal patterns on a map, from smooth to rough. Only the smoothest are found; the rest are counted."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse import csgraph
from scipy.spatial.distance import cdist

from eigenatlas.arrays import Floats, Integers
from eigenatlas.parallel import blocks, in_threads
from eigenatlas.spatial.null import chebyshev
from eigenatlas.spatial.null.columns import UnitColumns

SMOOTH_VECTORS = 48
# The smooth vectors are first found on a coarse map of this many places.
LANDMARKS = 400
# Each band ends this many times as far into the basis as the one before.
BAND_GROWTH = 1.6
# Columns are filtered this many at a time, which bounds the memory.
STRIP = 16


@dataclass(frozen=True, eq=False)
class Basis:
    """The smoothest vectors of a basis of centred columns, and bands of roughness for all the others.

    Attributes:
        smooth: Rows by vectors, in single precision.
        walk: The identity less the Laplacian, which measures roughness.
    """

    smooth: Floats
    walk: Any

    @property
    def levels(self) -> int:
        """Enough to tell the first band from the next on a plane, within a bound that keeps the time linear."""
        return 2 * int(np.clip(3 * np.sqrt(len(self.smooth) / SMOOTH_VECTORS), 16, 64))

    def split(self, Z: Floats) -> tuple[Floats, Floats]:
        """The coefficients of centred columns on the smooth vectors, and what those leave of them."""
        # In blocks, or a table in double precision would have the whole basis converted.
        pieces = blocks(len(Z), 2**15)
        coefficients, rest = np.sum([self.smooth[rows].T @ Z[rows] for rows in pieces], axis=0), Z.copy()
        for rows in pieces:
            rest[rows] -= self.smooth[rows] @ coefficients
        return coefficients, rest

    @cached_property
    def bands(self) -> tuple[Floats, Floats]:
        """Which levels each band holds, as bands by levels, and how many vectors."""
        n, kept = self.smooth.shape
        # Noise has the same energy along every vector, so its energy at a level counts the vectors there.
        noise = np.random.default_rng(0).standard_normal((n, max(2, min(64, 200_000 // n))), np.float32)
        counts = chebyshev.energies(self.walk, self.split(noise - noise.mean(axis=0))[1], self.levels)
        counts = counts.sum(axis=1).clip(1e-30)
        counts *= (n - 1 - kept) / counts.sum()
        depth = np.log1p((counts.cumsum() - counts / 2) / SMOOTH_VECTORS) // np.log(BAND_GROWTH)
        members = 1.0 * (np.unique(depth)[:, None] == depth)
        members = members[members @ counts > 0]
        return members, members @ counts

    def energies(self, Z: UnitColumns) -> tuple[Floats, Floats]:
        """The smooth coefficients of centred columns, and their sums of squares in each band."""
        members = self.bands[0]

        def measure(columns: slice) -> tuple[Floats, Floats]:
            coefficients, rest = self.split(np.ascontiguousarray(Z[:, columns], dtype=np.float32))
            return coefficients, (members @ chebyshev.energies(self.walk, rest, self.levels)).clip(0)

        parts = list(in_threads(measure, blocks(Z.shape[1], max(STRIP, 2**16 // len(Z)))))
        coefficients, energies = (np.hstack(part, dtype=np.float64) for part in zip(*parts, strict=True))
        return coefficients, energies


@dataclass(frozen=True, eq=False)
class Layout:
    """Where some rows lie.

    Attributes:
        links: Which rows are neighbours, as a symmetric sparse array of booleans.
        points: Their Cartesian coordinates, NaN where unknown; or None if only the links are known.
    """

    links: Any
    points: Floats | None

    def take(self, rows: Integers) -> "Layout":
        """That of some rows. Rows that shared a neighbour which is now gone become neighbours."""
        gone = np.ones(self.links.shape[0], dtype=bool)
        gone[rows] = False
        outward = self.links[rows]
        bridges = outward[:, gone]
        links = sparse.triu(outward[:, rows] + bridges @ bridges.T, 1, format="csr")
        return Layout(links + links.T, None if self.points is None else self.points[rows])

    @cached_property
    def bases(self) -> list[Basis]:
        """The Laplacian's, for fields that spread along links, and one for fields that fade with distance."""
        walk = _walk(self.links)
        found = [self._along_links(walk)]
        if self.points is not None and np.isfinite(self.points).any():
            found += self._by_distance(self.points)
        return [Basis(smooth, walk) for smooth in found]

    def slopes(self) -> Floats | None:
        """The vectors by distance, turned so that the first are straight slopes along and across the map."""
        if self.points is None or len(self.bases) < 2:
            return None
        smooth = self.bases[1].smooth
        centred = np.nan_to_num(self.points - np.nanmean(self.points, axis=0))
        along = centred @ np.linalg.eigh(centred.T @ centred)[1][:, :-3:-1]
        inside = (smooth.T @ along.astype(np.float32)).astype(np.float64)
        # The vectors come smoothest last, and keep that precedence after the slopes.
        return smooth @ np.linalg.qr(np.c_[inside, np.eye(len(inside))[::-1]])[0].astype(np.float32)

    def patches(self, count: int, groups: Integers | None = None) -> Integers:
        """Each row's patch from 0: the nearest of ``count`` rows along the links, or its own part of the map.

        A group stays whole, in the patch of one of its rows. A few groups are the patches themselves.
        """
        if groups is not None:
            delegates = self._shuffled[np.unique(groups[self._shuffled], return_index=True)[1]]
            return groups if len(delegates) <= count else self.patches(count)[delegates][groups]
        nearest = csgraph.dijkstra(
            self.links, indices=self._shuffled[:count], return_predecessors=True, min_only=True
        )[2]
        if (nearest < 0).any():
            nearest = np.where(nearest < 0, -1 - csgraph.connected_components(self.links)[1], nearest)
        return np.unique(nearest, return_inverse=True)[1]

    @cached_property
    def _shuffled(self) -> Integers:
        return np.random.default_rng(0).permutation(self.links.shape[0])

    def _along_links(self, walk: Any) -> Floats:
        n, patch = walk.shape[0], self.patches(LANDMARKS)
        sizes = np.bincount(patch)
        coarse = sparse.csr_array((sizes[patch] ** -0.5, (np.arange(n), patch)))
        coarse = coarse[:, np.argsort(-sizes, kind="stable")[:LANDMARKS]]
        axes = np.linalg.eigh((coarse.T @ walk @ coarse).toarray())[1][:, : -SMOOTH_VECTORS - 2 : -1]
        vectors = coarse.astype(np.float32) @ axes.astype(np.float32)
        if n > LANDMARKS:
            levels = int(min(3 + np.sqrt(n / SMOOTH_VECTORS), 32))

            def smooth(columns: slice) -> None:
                vectors[:, columns] = chebyshev.smoothed(walk, vectors[:, columns].copy(), levels)

            list(in_threads(smooth, blocks(vectors.shape[1], STRIP)))
        vectors = _orthonormal(vectors)
        return vectors @ np.linalg.eigh(vectors.T @ (walk @ vectors))[1][:, : -SMOOTH_VECTORS - 1 : -1]

    def _by_distance(self, points: Floats) -> list[Floats]:
        """Nyström's eigenvectors of exp(−d/h), with h a fifth of the map's side; none if it has no extent."""
        placed = np.isfinite(points[:, 0])
        landmarks = points[self._shuffled[placed[self._shuffled]][:LANDMARKS]]
        # Percentiles, so that a few distant rows do not set the scale.
        reach = np.ptp(np.percentile(landmarks, [1, 99], axis=0), axis=0).max() / 5
        if not reach:
            return []
        among = np.exp(cdist(landmarks, landmarks) / -reach)
        among -= among.mean(axis=0)
        values, axes = np.linalg.eigh(among - among.mean(axis=1, keepdims=True))
        best = np.flatnonzero(values > 1e-6 * values[-1])[-SMOOTH_VECTORS:]
        axes = (axes[:, best] / np.sqrt(values[best])).astype(np.float32)
        vectors = np.empty((len(points), len(best)), np.float32)

        def extend(rows: slice) -> None:
            vectors[rows] = np.exp(cdist(points[rows], landmarks).astype(np.float32) / float(-reach)) @ axes

        list(in_threads(extend, blocks(len(points), 512)))
        vectors[~placed] = np.nanmean(vectors[self._shuffled[placed[self._shuffled]][:LANDMARKS]], axis=0)
        return [_orthonormal(vectors)]


def _walk(links: Any) -> Any:
    """Metropolis's walk: it is symmetric, keeps a constant, and has eigenvalues within ±1 whatever the hubs.

    An island gets the eigenvalue 0, so that it does not pass for a smooth pattern.
    """
    counts = np.diff(links.indptr)
    walk = links.astype(np.float32)
    walk.data /= np.maximum(np.repeat(counts, counts), counts[links.indices])
    return walk + sparse.diags_array(((counts > 0) - walk.sum(axis=1)).astype(np.float32))


def _orthonormal(vectors: Floats) -> Floats:
    """The left singular vectors of these columns, which are centred and overwritten on the way."""
    vectors -= vectors.mean(axis=0, dtype=np.float64).astype(np.float32)
    pieces = blocks(len(vectors), 4096)
    doubles = (vectors[rows].astype(np.float64) for rows in pieces)
    values, axes = np.linalg.eigh(sum((piece.T @ piece for piece in doubles), np.zeros(())))
    kept = values > 1e-7 * values[-1]
    return vectors @ (axes[:, kept] / np.sqrt(values[kept])).astype(np.float32)
