"""Which points are contiguous: those whose Voronoi cells meet."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import sparse
from scipy.spatial import ConvexHull

from eigenatlas.arrays import Floats, Integers, Mask
from eigenatlas.geometry import sphere
from eigenatlas.geometry.delaunay import FRAME, Bisectors, Mesh, bisectors
from eigenatlas.geometry.limits import ROUNDING, check_link_count
from eigenatlas.geometry.links import COINCIDENT_REMEDY, both_ways, drop_diagonal, pattern
from eigenatlas.geometry.search import rounding_of, tree_of
from eigenatlas.geometry.sites import Sites
from eigenatlas.parallel import in_threads

MARGIN = 0.02
# Qhull is three times as fast per point on a set that fits in the processor's cache.
POINTS_PER_TILE = 8192
# Points within 120° of their centre are a region with an outside. Others cover the globe.
REGION_COSINE = -0.5


def adjacent_points(sites: Sites, rook: bool) -> Any:
    """The links between sites whose cells share a point or, with ``rook``, an edge. None may be absent."""
    _, chosen, place = np.unique(sites.places(), return_index=True, return_inverse=True)
    xy = sites.coordinates[chosen]
    first: Integers
    second: Integers
    if len(chosen) < 3:
        first, second = np.triu_indices(len(chosen), 1)
    elif sites.spherical:
        first, second = _on_globe(xy, rook)
    else:
        first, second = _on_plane(xy, rounding_of(xy), rook)
    if len(chosen) == sites.n:
        return both_ways(chosen[first], chosen[second], sites.n)
    return _sharing_cells(both_ways(first, second, len(chosen)), place)


def _sharing_cells(links: Any, cell: Integers) -> Any:
    """Links between points, from those between cells: points in one cell meet, and share neighbours."""
    n, cells = len(cell), links.shape[0]
    near = links + sparse.eye_array(cells, dtype=bool, format="csr")
    counts = np.bincount(cell, minlength=cells)
    cause = f"Up to {counts.max():,} points lie at one place, which"
    check_link_count(int(counts @ (near @ counts)) - n, cause, COINCIDENT_REMEDY)
    members = pattern(np.arange(n), cell, (n, cells))
    return drop_diagonal(members @ (near @ members.T))


def _on_plane(xy: Floats, rounding: Floats, rook: bool) -> tuple[Integers, Integers]:
    """The pairs whose cells meet in the widened bounding box.

    A large set is cut into tiles. A cell whose circles stay inside its tile is final, since no other
    point can lie in them. The rest are triangulated together, with their neighbours from the tiles.
    """
    extent = np.array([[xy[:, 0].min(), xy[:, 1].min()], [xy[:, 0].max(), xy[:, 1].max()]])
    margin = MARGIN * np.ptp(extent, axis=0).max()
    # Cells that meet right on the box's edge share a point, and no stretch, however they are rounded.
    margin += (-1 if rook else 1) * min(10 * rounding.max(), margin / 2)
    box = extent + np.array([[-margin], [margin]])
    pairs = []
    unsettled = np.ones(len(xy), dtype=bool)
    rows = np.arange(len(xy))

    def settle(tile: tuple[Integers, Floats]) -> tuple[Integers, Integers, Integers]:
        members, bounds = tile
        cells = bisectors(xy[members], rounding[members], bounds)
        start, end = cells.mesh.start, cells.mesh.end
        leaking = ~cells.circles_within(bounds)
        is_open = np.zeros(len(members) + len(FRAME), dtype=bool)
        is_open[start[leaking]] = is_open[end[leaking]] = True
        needed = is_open.copy()
        needed[start[is_open[end]]] = needed[end[is_open[start]]] = True
        found = _meeting(cells, True, rook, len(members))
        found = members[found[:, ~is_open[found].all(axis=0)]]
        return found, members[is_open[: len(members)]], members[needed[: len(members)]]

    if len(xy) > POINTS_PER_TILE:
        tiles = list(_tiles(xy, rows, box))
        pairs, left_open, needed = map(list, zip(*in_threads(settle, tiles, "Voronoi cells"), strict=True))
        unsettled[:] = False
        unsettled[np.concatenate(left_open)] = True
        rows = np.concatenate(needed)
    cells = bisectors(xy[rows], rounding[rows], box)
    found = rows[_meeting(cells, cells.reach(box), rook, len(rows))]
    first, second = np.hstack([*pairs, found[:, unsettled[found].all(axis=0)]])
    return first, second


def _tiles(xy: Floats, rows: Integers, bounds: Floats) -> Iterator[tuple[Integers, Floats]]:
    if len(rows) <= POINTS_PER_TILE:
        yield rows, bounds
        return
    columns = xy[rows, 0], xy[rows, 1]
    axis = int(np.ptp(columns[1]) > np.ptp(columns[0]))
    half = len(rows) // 2
    order = np.argpartition(columns[axis], half)
    lower, upper = bounds.copy(), bounds.copy()
    lower[1, axis] = upper[0, axis] = columns[axis][order[half]]
    yield from _tiles(xy, rows[order[:half]], lower)
    yield from _tiles(xy, rows[order[half:]], upper)


def _meeting(cells: Bisectors, counts: Mask | bool, rook: bool, n: int) -> Integers:
    """The pairs among the first n points whose cells meet along edges that count, as two rows."""
    pairs = _pairs(cells.mesh, cells.tied, counts, rook, n + len(FRAME))
    return pairs[:, (pairs[0] < n) & (pairs[1] < n)]


def _pairs(mesh: Mesh, tied: Mask, counts: Mask | bool, rook: bool, n: int) -> Integers:
    sides = counts & ~tied
    pairs = np.array([mesh.start[sides], mesh.end[sides]])
    if rook or not (counts & tied).any():
        return pairs
    return np.hstack([pairs, sparse.triu(mesh.around_circles(counts & tied, n)).coords])


def _on_globe(degrees: Floats, rook: bool) -> tuple[Integers, Integers]:
    points = sphere.unit_vectors(degrees)
    mean = points.mean(axis=0)
    size = np.linalg.norm(mean)
    if size > 1e-6 and (points @ mean).min() > REGION_COSINE * size:
        # This projection maps circles to circles, and so keeps the triangulation.
        return _on_plane(sphere.stereographic(points, mean / size), np.full(len(points), ROUNDING), rook)
    _, spread, axes = np.linalg.svd(points - mean, full_matrices=False)
    if spread[2] <= 1e-9 * spread[0]:
        # Points on one circle, such as the equator, have no hull. Each borders the next.
        order = np.argsort(np.arctan2((points - mean) @ axes[0], (points - mean) @ axes[1]))
        return order, np.roll(order, 1)
    return _on_hull(points, degrees[:, 1], rook)


def _on_hull(points: Floats, latitudes: Floats, rook: bool) -> tuple[Integers, Integers]:
    """On a sphere the Delaunay triangles are the convex hull, and their normals the corners of the cells."""
    hull = ConvexHull(points)
    mesh = Mesh.of(hull.simplices, hull.neighbors)
    planes = hull.equations
    beyond = points[mesh.right_corner] - points[mesh.start]
    depth = np.abs(np.einsum("ij,ij->i", planes[mesh.left, :3], beyond))
    tied = depth <= ROUNDING * np.linalg.norm(beyond, axis=1) + 1e-15
    corners = np.degrees(np.arcsin(np.clip(planes[:, 2], -1, 1)))
    left, right = corners[mesh.left], corners[mesh.right]
    north, south = max(latitudes.max() + MARGIN * 360, 0), min(latitudes.min() - MARGIN * 360, 0)
    counts = (np.minimum(left, right) <= north) & (np.maximum(left, right) >= south)
    first, second = _pairs(mesh, tied, counts, rook, len(points))
    if len(hull.vertices) == len(points):
        return first, second
    # Points too close for the hull to tell apart, about a metre on Earth, share one cell.
    cell = hull.vertices[tree_of(points[hull.vertices]).query(points)[1]]
    return sparse.triu(_sharing_cells(both_ways(first, second, len(points)), cell)).coords
