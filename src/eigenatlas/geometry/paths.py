"""The rings and lines of many shapes, as flat arrays."""

from math import isqrt
from typing import Any, NamedTuple

import numpy as np
import shapely
from shapely import GeometryType

from eigenatlas.arrays import Floats, Integers, Mask
from eigenatlas.geometry.grouping import sorted_hashes
from eigenatlas.parallel import in_threads

# Outlines with fewer vertices than this, on average, have too little between their junctions to thin.
WORTH_THINNING = 30
VERTICES_PER_TILE = 2**18


class Paths(NamedTuple):
    """Rings and lines end to end.

    Attributes:
        vertices: All vertices, as complex numbers.
        sizes: Each path's number of vertices.
        owners: The shape that each path belongs to.
        fills: 1 for a shell, -1 for a hole and 0 for a line or a point.
    """

    vertices: Any
    sizes: Integers
    owners: Integers
    fills: Integers


def paths_of(shapes: Any, rows: Integers) -> Paths:
    """The paths of these rows of ``shapes``, which are neither missing nor empty."""
    shapes = shapes[rows]
    vertices = shapely.get_coordinates(shapes).view(np.complex128).ravel()
    sizes = shapely.get_num_coordinates(shapes)
    ends = np.cumsum(sizes)
    kinds = shapely.get_type_id(shapes)
    # Splitting a shape into parts copies it. One that ends where it starts is a single ring, and is not split.
    plain = (kinds == GeometryType.POLYGON) | (kinds == GeometryType.MULTIPOLYGON)
    plain &= vertices.take(ends - sizes) == vertices.take(ends - 1)
    fills: Integers = np.ones(len(rows), dtype=np.int8)
    if plain.all():
        return Paths(vertices, sizes, rows, fills)
    whole = sizes[plain], np.flatnonzero(plain), fills[plain]
    apart = _take_apart(shapes[~plain], np.flatnonzero(~plain))
    sizes, owners, fills = map(np.concatenate, zip(whole, apart, strict=True))
    order = np.argsort(owners, kind="stable")
    order = order[sizes[order] > 0]
    return Paths(vertices, sizes[order], rows[owners[order]], fills[order])


def thinned_paths(shapes: Any, bounds: Floats) -> Paths:
    """The paths, less most vertices inside runs that two of them share.

    Both lose the same vertices and keep every junction, so what the shapes share stays the same.
    Nearby shapes are thinned together, in tiles that fit in the processor's cache.
    """
    rows = np.arange(len(shapes))
    vertices = int(shapely.get_num_coordinates(shapes).sum())
    if vertices < WORTH_THINNING * len(shapes):
        return paths_of(shapes, rows)
    across = min(isqrt(vertices // VERTICES_PER_TILE) + 1, isqrt(len(shapes)))
    tiles = [
        np.sort(tile)
        for strip in np.array_split(np.argsort(bounds[:, 0]), across)
        for tile in np.array_split(strip[np.argsort(bounds[strip, 1])], across)
    ]
    pieces = in_threads(lambda tile: _thinned(paths_of(shapes, tile)), tiles)
    return Paths(*map(np.concatenate, zip(*pieces, strict=True)))


def _thinned(paths: Paths) -> Paths:
    inside = _inside_shared_runs(paths.vertices)
    ends = np.cumsum(paths.sizes)
    inside[ends - 1] = inside[ends - paths.sizes] = False
    # One more vertex stays at each end of a run, to tell apart two runs between the same junctions.
    keep = np.ones(len(inside), dtype=bool)
    keep[1:-1] = ~(inside[:-2] & inside[1:-1] & inside[2:])
    kept = np.flatnonzero(keep)
    sizes = np.diff(np.searchsorted(kept, ends), prepend=0)
    return paths._replace(vertices=paths.vertices.take(kept), sizes=sizes)


def _inside_shared_runs(vertices: Any) -> Mask:
    """Which vertices occur exactly twice, both times between the same two such vertices.

    Hashes stand in for coordinates: a chance match would have to happen several times in a row.
    """
    order, hashes = sorted_hashes((vertices.real * np.sqrt(0.5) + vertices.imag).view(np.uint64))
    same = np.zeros(len(order) + 1, dtype=bool)
    np.equal(hashes[1:], hashes[:-1], out=same[1:-1])
    pairs = np.flatnonzero(same[1:-1] & ~(same[:-2] | same[2:]))
    first, second = order.take(pairs), order[1:].take(pairs)
    twin = np.full(len(order), -2, dtype=np.int32)
    twin[first], twin[second] = second, first
    follows = np.abs(np.diff(twin)) == 1
    inside = np.zeros(len(order), dtype=bool)
    inside[1:-1] = follows[1:] & follows[:-1]
    return inside


def _take_apart(parts: Any, owners: Integers) -> tuple[Integers, Integers, Integers]:
    while (shapely.get_type_id(parts) >= GeometryType.MULTIPOINT).any():
        parts, source = shapely.get_parts(parts, return_index=True)
        owners = owners[source]
    rings, polygons = shapely.get_rings(parts, return_index=True)
    others = np.flatnonzero(shapely.get_type_id(parts) != GeometryType.POLYGON)
    fills = np.concatenate([np.where(np.diff(polygons, prepend=-1), 1, -1), np.zeros_like(others)])
    source = np.concatenate([polygons, others])
    sizes = shapely.get_num_coordinates(np.concatenate([rings, parts[others]]))
    order = np.argsort(source, kind="stable")
    return sizes[order], owners[source[order]], fills[order]
