"""Delaunay triangulations, seen as edges with a triangle on each side."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import numpy as np
import shapely
from scipy.sparse.csgraph import connected_components
from scipy.spatial import Delaunay, QhullError

from eigenatlas.arrays import Floats, Integers, Mask
from eigenatlas.errors import InputError
from eigenatlas.geometry.grouping import equal_records
from eigenatlas.geometry.limits import KNN, ROUNDING
from eigenatlas.geometry.links import cliques, pattern

FRAME = np.array([[-2.1, -2.0], [2.0, -2.2], [2.3, 2.0], [-2.0, 2.4]])
MOST_ANGLE_ERROR = 1e-3
MOST_FLIP_ROUNDS = 1000


@dataclass(frozen=True, eq=False)
class Mesh:
    """Triangles, and each inner edge once.

    An edge runs from ``start`` to ``end``. Triangle ``left`` lies to its left, with the third corner
    ``left_corner``; the same goes for the right.
    """

    triangles: Integers
    start: Integers
    end: Integers
    left: Integers
    right: Integers
    left_corner: Integers
    right_corner: Integers

    @classmethod
    def of(cls, triangles: Integers, across: Integers) -> "Mesh":
        """From anticlockwise triangles, and the triangle that faces each corner (-1 for none)."""
        left, corner = np.divmod(np.flatnonzero(across > np.arange(len(triangles))[:, None]), 3)
        right = across.take(3 * left + corner)
        start, end, apex = (triangles.take(3 * left + (corner + turn) % 3) for turn in (1, 2, 0))
        corner_sums = triangles[:, 0] + triangles[:, 1] + triangles[:, 2]
        return cls(triangles, start, end, left, right, apex, corner_sums.take(right) - start - end)

    @classmethod
    def joining(cls, triangles: Integers) -> "Mesh":
        """From anticlockwise triangles alone."""
        start, end = np.roll(triangles, -1, axis=1).ravel(), np.roll(triangles, 1, axis=1).ravel()
        order, starts = equal_records(np.minimum(start, end), np.maximum(start, end)).repeated()
        one, other = order[starts[:-1]], order[starts[:-1] + 1]
        across = np.full(len(start), -1)
        across[one], across[other] = other // 3, one // 3
        return cls.of(triangles, across.reshape(-1, 3))

    def flipped(self, edges: Integers) -> "Mesh":
        """The mesh with the other diagonal in place of these edges, or as many as share no triangle."""
        claim = np.full(len(self.triangles), len(self.start))
        for side in (self.left, self.right):
            np.minimum.at(claim, side[edges], edges)
        edges = edges[(claim[self.left[edges]] == edges) & (claim[self.right[edges]] == edges)]
        a, b, c, d = (corner[edges] for corner in (self.start, self.end, self.left_corner, self.right_corner))
        triangles = self.triangles.copy()
        triangles[self.left[edges]] = np.column_stack([a, d, c])
        triangles[self.right[edges]] = np.column_stack([d, b, c])
        return Mesh.joining(triangles)

    def around_circles(self, tied: Mask, n: int) -> Any:
        """Links among all the corners of the triangles that ``tied`` edges join into one circle."""
        count = len(self.triangles)
        _, circle = connected_components(pattern(self.left[tied], self.right[tied], (count, count)), False)
        joined = np.concatenate([self.left[tied], self.right[tied]])
        corners = pattern(np.repeat(circle[joined], 3), self.triangles[joined].ravel(), (count, n))
        return cliques(corners.indices, corners.indptr, n)


@dataclass(frozen=True, eq=False)
class Bisectors:
    """The Voronoi edge across each edge of a mesh: the points middle + t · normal for t from low to high.

    Points are complex numbers. A ``tied`` edge has no length, because four sites lie on one circle.
    ``wrong`` lists the edges that are not Delaunay, and ``upright`` says that no triangle is turned over.
    """

    mesh: Mesh
    middle: Any
    normal: Any
    low: Floats
    high: Floats
    tied: Mask
    wrong: Integers
    upright: bool

    @classmethod
    def of(cls, mesh: Mesh, points: Floats, rounding: Floats) -> "Bisectors":
        z = points.view(np.complex128).ravel()
        a, b, c, d = (z.take(at) for at in (mesh.start, mesh.end, mesh.left_corner, mesh.right_corner))
        # The phases of these complex numbers are the angles at the two corners that face the edge.
        left, right = (b - c) * np.conj(a - c), (a - d) * np.conj(b - d)
        spare = np.pi - np.abs(np.angle(left)) - np.abs(np.angle(right))
        close = np.flatnonzero(spare <= MOST_ANGLE_ERROR)
        error = sum(1 / np.abs(end[close] - apex[close]) for end in (a, b) for apex in (c, d))
        error = np.minimum(error * rounding[mesh.start[close]] + 8 * ROUNDING, MOST_ANGLE_ERROR)
        tied = np.zeros(len(a), dtype=bool)
        tied[close] = spare[close] <= error
        wrong = close[spare[close] < -error]
        upright = bool(left.imag.min() > 0 and right.imag.min() > 0)
        with np.errstate(divide="ignore", invalid="ignore"):
            low, high = -right.real / right.imag, left.real / left.imag
        return cls(mesh, (a + b) / 2, (b - a) * 0.5j, low, high, tied, wrong, upright)

    def reach(self, box: Floats) -> Mask:
        """Which Voronoi edges have a point in the box, given as its lower and upper corner."""
        low, high = np.where(self.tied, self.high, self.low), self.high
        with np.errstate(divide="ignore", invalid="ignore"):
            for part, (lower, upper) in zip((np.real, np.imag), box.T, strict=True):
                middle, normal = part(self.middle), part(self.normal)
                enter, leave = (lower - middle) / normal, (upper - middle) / normal
                low = np.maximum(low, np.minimum(enter, leave))
                high = np.minimum(high, np.maximum(enter, leave))
        return low <= high

    def circles_within(self, box: Floats) -> Mask:
        """Which edges have the circles of both their triangles strictly inside the box."""
        inside = np.ones(len(self.low), dtype=bool)
        (west, south), (east, north) = box
        for t in (self.low, self.high):
            centre = self.middle + t * self.normal
            radius = np.abs(self.normal) * np.sqrt(1 + t * t) * (1 + 2 * MOST_ANGLE_ERROR)
            x, y = centre.real, centre.imag
            inside &= np.minimum(np.minimum(x - west, east - x), np.minimum(y - south, north - y)) > radius
        return inside


def bisectors(points: Floats, rounding: Floats, box: Floats) -> Bisectors:
    """Triangulate distinct points in a box, with four more added after them, too far off to matter in it.

    These close every cell, so that points on a line or on the hull are no special case.
    """
    centre, side = box.mean(axis=0), np.ptp(box, axis=0).max()
    points = np.vstack([points, centre + side * FRAME])
    rounding = np.append(rounding, np.full(len(FRAME), rounding.max()))
    with suppress(QhullError):
        quick = Delaunay((points - centre) / side)
        if not len(quick.coplanar):
            result = Bisectors.of(Mesh.of(quick.simplices, quick.neighbors), points, rounding)
            if result.upright and not len(result.wrong):
                return result
    # Qhull works on squared coordinates, and so blurs detail below 1e-7 of the extent. GEOS does not.
    result = Bisectors.of(_careful_mesh(points), points, rounding)
    # GEOS can still leave flat triangles among points that are nearly in line. Edge flips remove them.
    for _ in range(MOST_FLIP_ROUNDS):
        if not len(result.wrong):
            return result
        result = Bisectors.of(result.mesh.flipped(result.wrong), points, rounding)
    raise InputError("The Voronoi cells of these points cannot be told apart from rounding. Use ", KNN, ".")


def _careful_mesh(points: Floats) -> Mesh:
    # The third coordinate carries each point's position through the triangulation.
    sites = shapely.linestrings(np.column_stack([points, np.arange(len(points))]))
    corners = shapely.get_coordinates(shapely.delaunay_triangles(sites), include_z=True).reshape(-1, 4, 3)
    return Mesh.joining(corners[:, :3, 2].astype(np.int64))
