"""Reading the ``geo`` argument: shapes or coordinates, their labels, and whether they lie on a sphere."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import pandas as pd
import shapely

from eigenatlas.arrays import Floats, Integers
from eigenatlas.errors import InputError
from eigenatlas.geometry.ground import is_projected, mean_radius
from eigenatlas.geometry.sphere import unwrapped
from eigenatlas.labels import row_labels
from eigenatlas.notes import Setting
from eigenatlas.parallel import blocks, in_threads
from eigenatlas.phrases import counted, listed

SHAPES_PER_BLOCK = 4096
EXPECTED = "Pass a GeoDataFrame, a GeoSeries or an n × 2 array of coordinates."


@dataclass(frozen=True, eq=False)
class Layer:
    """One shape or one pair of coordinates for each row.

    Attributes:
        values: Shapely geometries (None where missing), or n × 2 coordinates (NaN where missing).
        index: The row labels, or None for a plain array.
        radius: The globe's radius in metres if the values are degrees, else None.
        projection: The CRS if it is a projected one, else None.
    """

    values: Any
    index: pd.Index | None
    radius: float | None = None
    projection: Any = None

    @classmethod
    def of(cls, geo: Any) -> "Layer":
        """Read a GeoDataFrame, a GeoSeries, a sequence of shapes or n × 2 coordinates."""
        if isinstance(geo, Layer):
            return geo
        if hasattr(type(geo), "active_geometry_name"):
            if geo.active_geometry_name not in geo.columns:
                raise InputError("The GeoDataFrame has no active geometry. Choose one with set_geometry.")
            geo = geo.geometry
        layer = cls(_values(geo), row_labels(geo))
        if not len(layer.values):
            raise InputError("There are no rows to find neighbours for.")
        crs = getattr(getattr(geo, "array", geo), "crs", None)
        if is_projected(crs):
            return replace(layer, projection=crs)
        return layer._on_globe(crs) if getattr(crs, "is_geographic", False) else layer

    def _on_globe(self, crs: Any) -> "Layer":
        shapes = self.values
        degrees_per_unit = np.degrees(crs.axis_info[0].unit_conversion_factor)
        if abs(degrees_per_unit - 1) > 1e-9:
            shapes = shapely.transform(shapes, lambda xy: xy * degrees_per_unit)
        extent = np.abs(shapely.bounds(shapes))
        beyond = np.flatnonzero((np.isfinite(extent) & (extent > [720, 90.001, 720, 90.001])).any(axis=1))
        if len(beyond):
            raise InputError(
                f"The CRS ({crs.name}) is in degrees, but the coordinates of {self.name_rows(beyond)} lie "
                "off the globe. Swap x and y if latitude comes first, or state the right CRS "
                "with set_crs (",
                Setting("crs"),
                ").",
            )
        return replace(self, values=unwrapped(shapes), radius=mean_radius(crs))

    @property
    def has_shapes(self) -> bool:
        return self.values.ndim == 1

    def centres(self) -> Floats:
        """n × 2 coordinates: points as they are, other shapes at their centroids, NaN for no shape."""
        if self.has_shapes:
            # In blocks, the centroids are freed as they come and their memory is used again.
            pieces = [self.values[block] for block in blocks(len(self.values), SHAPES_PER_BLOCK)]
            xy = np.concatenate(list(in_threads(_centres, pieces)))
        else:
            xy = self.values.copy()
        if not np.isfinite(xy).all():
            self.refuse_coordinates(np.flatnonzero(np.isinf(xy).any(axis=1)))
            xy[np.isnan(xy).any(axis=1)] = np.nan
        return xy

    def refuse_coordinates(self, rows: Integers) -> None:
        """Raise if there are any such rows, whose coordinates are not finite."""
        if len(rows):
            raise InputError(
                f"The coordinates of {self.name_rows(rows)} are not finite, as after a failed "
                "reprojection. Mend those shapes or set them to None."
            )

    def name_rows(self, rows: Integers) -> str:
        """A phrase such as "2 rows ('a' and 'b')"."""
        labels = rows if self.index is None else self.index[rows]
        return f"{counted(len(rows), 'row')} ({listed(map(repr, labels.tolist()))})"


def _centres(shapes: Any) -> Floats:
    if shapely.get_type_id(shapes).max() > shapely.GeometryType.POINT:
        shapes = shapely.centroid(shapes)
    return shapely.bounds(shapes)[:, :2]


def _values(geo: Any) -> Any:
    if getattr(getattr(geo, "dtype", None), "name", None) == "geometry":
        return np.asarray(geo)
    if isinstance(geo, pd.DataFrame) and geo.shape[1] != 2:
        raise InputError(f"The table has no shapes. {EXPECTED}")
    try:
        values = np.asarray(geo)
        if values.ndim == 1 and values.dtype == object and shapely.is_valid_input(values).all():
            return values
        if values.ndim == 2 and values.shape[1] == 2:
            return np.where(pd.isna(values), np.nan, values).astype(np.float64)
    except (TypeError, ValueError) as error:
        raise InputError(f"The coordinates are not all numbers. {EXPECTED}") from error
    found = f"an array of shape {values.shape}" if values.ndim else f"a {type(geo).__name__}"
    raise InputError(f"Shapes are needed, not {found}. {EXPECTED}")
