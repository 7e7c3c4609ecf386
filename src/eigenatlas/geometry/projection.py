"""An equal-area projection that suits where on the globe some shapes lie."""

from typing import Any

import numpy as np
import pyproj
import shapely

from eigenatlas.arrays import Floats

# Beyond this many degrees from its centre, an azimuthal map bends shapes more than a world map does.
_WIDEST_REGION = 65.0


def project(parts: Any, crs: pyproj.CRS) -> Any:
    """Single-part shapes in longitude and latitude, projected to metres.

    A region, polar ones included, gets Lambert's azimuthal projection about its own centre, which has no
    seam at the antimeridian. Anything wider gets Equal Earth.
    """
    to_degrees = np.degrees(crs.axis_info[0].unit_conversion_factor)
    degrees, owners = shapely.get_coordinates(parts, return_index=True)
    degrees *= to_degrees
    if np.abs(degrees[:, 1]).max() > 90.001:
        # These values cannot be latitudes, so the file's CRS is wrong. It is usually GeoJSON written in metres.
        return parts
    degrees[:, 1] = degrees[:, 1].clip(-90, 90)
    center = _region_center(degrees)
    if center is not None:
        projection = pyproj.Proj(proj="laea", lon_0=center[0], lat_0=center[1], ellps="WGS84")
        return shapely.set_coordinates(parts.copy(), np.column_stack(projection(*degrees.T)))
    degrees[:, 0] = _about_central_meridian(degrees[:, 0], owners)
    # Long edges get more vertices, so that they curve as they should on a world map.
    curved = shapely.segmentize(shapely.set_coordinates(parts.copy(), degrees), 5.0)
    projection = pyproj.Proj("+proj=eqearth +ellps=WGS84 +over")
    return shapely.transform(curved, projection, interleaved=False)


def _region_center(degrees: Floats) -> tuple[float, float] | None:
    longitude, latitude = np.radians(degrees.T)
    ring = np.cos(latitude)
    directions = np.array([ring * np.cos(longitude), ring * np.sin(longitude), np.sin(latitude)])
    middle = directions.min(axis=1) + directions.max(axis=1)
    if (middle @ directions).min() <= np.cos(np.radians(_WIDEST_REGION)) * np.linalg.norm(middle):
        return None
    x, y, z = middle
    return float(np.degrees(np.arctan2(y, x))), float(np.degrees(np.arctan2(z, np.hypot(x, y))))


def _about_central_meridian(longitude: Floats, owners: Any) -> Floats:
    """Longitudes from the middle of the map, whose edge is an empty stretch of the globe if there is one."""
    steps = np.abs(np.diff(longitude)) * (owners[1:] == owners[:-1])
    # A step of a full turn closes a shape around a pole. Other long steps take the short way round.
    crossing = np.isin(owners, owners[1:][(steps > 180) & (steps < 359.99)])
    longitude = np.where(crossing & (longitude < longitude.min() + 180), longitude + 360, longitude)
    starts = np.flatnonzero(np.diff(owners, prepend=-1))
    west, east = np.minimum.reduceat(longitude, starts), np.maximum.reduceat(longitude, starts)
    order = np.argsort(west)
    reached = np.maximum.accumulate(east[order])
    gaps = np.append(west[order][1:], west.min() + 360) - np.maximum(reached, east.max() - 360)
    widest = gaps.argmax()
    if gaps[widest] < 60:
        return longitude - (180 if west.min() >= 0 else 0)
    center = reached[widest] + gaps[widest] / 2 - 180
    return (longitude - center + 180) % 360 - 180
