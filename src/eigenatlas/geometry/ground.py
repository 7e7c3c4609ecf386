"""How lengths on a projected map compare with lengths on the ground."""

from functools import lru_cache
from typing import Any

import numpy as np

from eigenatlas.arrays import Floats

# National grids and continental equal-area maps are truer than this where they are meant to be used.
MOST_DISTORTION = 0.02


def is_projected(crs: Any) -> bool:
    return bool(getattr(crs, "is_projected", False))


def mean_radius(crs: Any) -> float:
    """The radius in metres of the sphere that stands for the CRS's ellipsoid."""
    return (2 * crs.ellipsoid.semi_major_metre + crs.ellipsoid.semi_minor_metre) / 3


def to_degrees(xy: Floats, crs: Any) -> Floats:
    """Projected coordinates as longitudes and latitudes, with NaN for those off the globe."""
    transformer, degrees_per_unit = _unprojection(crs)
    degrees = np.column_stack(transformer.transform(*xy.T)) * degrees_per_unit
    degrees[~np.isfinite(degrees).all(axis=1)] = np.nan
    return degrees


def map_scale(xy: Floats, crs: Any) -> tuple[float, bool]:
    """The metres in one unit of a projected map around these points, and whether that holds throughout.

    It is the CRS's own unit unless the projection stretches some direction by more than `MOST_DISTORTION`.
    The outermost tenth of the points on each side is not asked, so that a remote island does not decide.
    """
    import pyproj

    unit, xy = crs.axis_info[0].unit_conversion_factor, xy[~np.isnan(xy[:, 0])]
    if not len(xy):
        return unit, True
    angles = np.radians([0, 45, 90, 135])
    steps = 100 / unit * np.column_stack([np.cos(angles), np.sin(angles)])
    probes = np.dstack(np.meshgrid(*np.quantile(xy, [0.1, 0.5, 0.9], axis=0).T)).reshape(-1, 1, 2)
    try:
        ends = [to_degrees((probes + side * steps).reshape(-1, 2), crs) for side in (-0.5, 0.5)]
    except pyproj.exceptions.ProjError:
        # A few projections have no inverse.
        return unit, True
    ratios = crs.get_geod().inv(*ends[0].T, *ends[1].T)[2] / 100
    if not (np.abs(ratios - 1) > MOST_DISTORTION).any():
        return unit, True
    return unit * float(np.nanmedian(ratios)), False


@lru_cache
def _unprojection(crs: Any) -> tuple[Any, float]:
    import pyproj

    globe = crs.geodetic_crs
    transformer = pyproj.Transformer.from_crs(crs, globe, always_xy=True)
    return transformer, float(np.degrees(globe.axis_info[0].unit_conversion_factor))
