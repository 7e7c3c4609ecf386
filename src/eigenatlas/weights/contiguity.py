"""Neighbours by shared borders."""

from typing import Any

import numpy as np
import shapely
from scipy import sparse

from eigenatlas.arrays import Mask
from eigenatlas.errors import InputError
from eigenatlas.geometry.adjacency import adjacent_shapes
from eigenatlas.geometry.ground import map_scale
from eigenatlas.geometry.layer import Layer
from eigenatlas.geometry.limits import KNN
from eigenatlas.notes import Setting
from eigenatlas.phrases import counted
from eigenatlas.weights.arguments import length, shape_notes
from eigenatlas.weights.matrix import Weights


def queen(geo: Any, tolerance: float | None = None) -> Weights:
    """Link the shapes that share a point, with weight 1.

    Polygons need not share a vertex, and overlaps count. Points stand for their Voronoi cells, cut to the
    bounding box widened by 2% of its longer side; coincident points neighbour each other and share their
    neighbours. A row without a shape is an island. In a geographic CRS, links cross the antimeridian.

    >>> from shapely import box
    >>> queen([box(0, 0, 1, 1), box(1, 1, 2, 2), box(1, 0, 2, 1)]).cardinalities.tolist()
    [2, 2, 2]

    Args:
        geo: A GeoDataFrame or GeoSeries of polygons, lines or points, or an n × 2 array of points.
        tolerance: The widest gap between polygons or lines that counts as contact, in metres, or in
            map units without a CRS. The default bridges only rounding: a ten-millionth of the
            median shape's diagonal.

    Returns:
        `Weights` with the labels of ``geo``.
    """
    return _contiguity(geo, tolerance, "queen")


def rook(geo: Any, tolerance: float | None = None) -> Weights:
    """Link the shapes that share a stretch of border or overlap, with weight 1.

    This is `queen` without the pairs that meet only at corners.

    >>> from shapely import box
    >>> rook([box(0, 0, 1, 1), box(1, 1, 2, 2), box(1, 0, 2, 1)]).cardinalities.tolist()
    [1, 1, 2]

    Args:
        geo: A GeoDataFrame or GeoSeries of polygons, lines or points, or an n × 2 array of points.
        tolerance: As for `queen`. A stretch that is not shared exactly must be longer than twice the
            tolerance, or a quarter of the smaller shape's diagonal, to be more than a misplaced corner.

    Returns:
        `Weights` with the labels of ``geo``.
    """
    return _contiguity(geo, tolerance, "rook")


def _contiguity(geo: Any, tolerance: float | None, rule: str) -> Weights:
    if tolerance is not None:
        tolerance = length("tolerance", tolerance)
    layer = Layer.of(geo)
    present = _outlined_rows(layer)
    if present.any():
        notes = shape_notes(present)
        if tolerance and layer.projection is not None:
            tolerance /= map_scale(layer.centres(), layer.projection)[0]
        links = adjacent_shapes(layer.values[present], rule == "rook", tolerance, layer.radius)
    else:
        # Polygons need neither trees nor triangulations, so they do not wait for that import.
        from eigenatlas.geometry.sites import Sites
        from eigenatlas.geometry.voronoi import adjacent_points

        sites = Sites.as_drawn(layer)
        present, notes = sites.present, shape_notes(sites.present)
        if tolerance is not None:
            raise InputError(
                "A tolerance bridges gaps between polygons or lines, but these are points. "
                "Leave it out, or link points by distance with distance_band (",
                Setting("weights", "distance:LENGTH"),
                ").",
            )
        links = adjacent_points(sites.take(present), rule == "rook")
    return Weights.adopt(_among_all_rows(links, present), layer.index, f"{rule} contiguity", notes)


def _outlined_rows(layer: Layer) -> Mask:
    """Which rows are polygons or lines. There may be no points beside them."""
    if not layer.has_shapes:
        return np.zeros(len(layer.values), dtype=bool)
    dimensions = shapely.get_dimensions(layer.values)
    if dimensions.max() < 1:
        return dimensions > 0
    dimensions[shapely.is_empty(layer.values)] = -1
    outlined, points = dimensions > 0, np.flatnonzero(dimensions == 0)
    if len(points) and outlined.any():
        others = counted(int(outlined.sum()), "polygon or line", "polygons or lines")
        raise InputError(
            f"Contiguity cannot mix kinds of shape: there are points in {layer.name_rows(points)} "
            f"beside {others}. "
            "Pass geo.centroid, or use ",
            KNN,
            ".",
        )
    with np.errstate(invalid="ignore"):
        layer.refuse_coordinates(np.flatnonzero(outlined & ~np.isfinite(shapely.length(layer.values))))
    return outlined


def _among_all_rows(links: Any, present: Mask) -> Any:
    indices, starts = links.indices, links.indptr
    if not present.all():
        indices = np.flatnonzero(present).astype(indices.dtype)[indices]
        starts = starts[np.concatenate([[0], np.cumsum(present)])]
    return sparse.csr_array((np.ones(len(indices)), indices, starts), shape=(len(present),) * 2)
