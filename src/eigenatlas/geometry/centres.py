"""Where each row lies on its map, for the figures and for the sentences that describe them."""

from typing import Any

import numpy as np
import shapely

from eigenatlas.arrays import Floats, Integers
from eigenatlas.errors import InputError
from eigenatlas.geometry.projection import project

_Type = shapely.GeometryType


def map_centres(shapes: Any) -> Floats:
    """The centroid of each row's largest part, in the projection that its map is drawn in.

    >>> from geopandas import GeoSeries
    >>> map_centres(GeoSeries([shapely.box(0, 0, 2, 4), None])).tolist()
    [[1.0, 2.0], [nan, nan]]

    Args:
        shapes: A GeoDataFrame, a GeoSeries or an n × 2 array.

    Returns:
        n × 2 coordinates, with NaN for a row without a shape. Degrees become metres.
    """
    series = geoseries_of(shapes)
    return _coordinates(shapes) if series is None else part_centres(*projected_parts(series), len(series))


def geoseries_of(geo: Any) -> Any:
    """The shapes of a GeoDataFrame or a GeoSeries, or None for anything else."""
    shapes = getattr(geo, "geometry", None)
    return shapes if hasattr(shapes, "crs") else None


def projected_parts(shapes: Any) -> tuple[Any, Integers]:
    """The single parts of a GeoSeries on a plane, and the row that each belongs to."""
    parts, rows = _single_parts(np.asarray(shapes.array))
    if len(parts) and shapes.crs is not None and shapes.crs.is_geographic:
        parts = project(parts, shapes.crs)
    return parts, rows


def part_centres(parts: Any, rows: Integers, n: int) -> Floats:
    """The centroid of the largest part of each of n rows, or NaN for a row that has none."""
    if (np.diff(rows) == 0).any():
        order = np.lexsort((-shapely.length(parts), -shapely.area(parts), rows))
        largest = order[np.diff(rows[order], prepend=-1) > 0]
        parts, rows = parts[largest], rows[largest]
    point = shapely.get_type_id(parts) == _Type.POINT
    centres = np.full((n, 2), np.nan)
    centres[rows[point]] = shapely.get_coordinates(parts[point])
    middles = shapely.centroid(parts[~point])
    centres[rows[~point]] = np.column_stack([shapely.get_x(middles), shapely.get_y(middles)])
    return centres


def _single_parts(shapes: Any) -> tuple[Any, Integers]:
    """Every point, line and polygon that has finite coordinates, and the row that each belongs to."""
    parts, rows = shapes, np.arange(len(shapes))
    while (several := shapely.get_type_id(parts) >= _Type.MULTIPOINT).any():
        pieces, owners = shapely.get_parts(parts[several], return_index=True)
        parts = np.concatenate([parts[~several], pieces])
        rows = np.concatenate([rows[~several], rows[several][owners]])
    drawable = np.flatnonzero(np.isfinite(shapely.bounds(parts)).all(axis=1))
    drawable = drawable[np.argsort(rows[drawable], kind="stable")]
    return parts[drawable], rows[drawable]


def _coordinates(geo: Any) -> Floats:
    try:
        xy = np.array(geo, dtype=float)
    except (TypeError, ValueError):
        xy = np.empty(0)
    if xy.ndim != 2 or xy.shape[1] != 2:
        raise InputError(
            "A map needs shapes: a GeoDataFrame, a GeoSeries or an n × 2 array of coordinates, "
            f"which this {type(geo).__name__} is not."
        )
    xy[~np.isfinite(xy).all(axis=1)] = np.nan
    return xy
