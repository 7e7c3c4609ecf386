"""Images as arrays whose last axis is the bands, read a strip of rows at a time."""

from dataclasses import dataclass
from functools import reduce
from typing import Any

import numpy as np
import pandas as pd

from eigenatlas.arrays import Floats
from eigenatlas.errors import InputError
from eigenatlas.linalg.moments import Moments
from eigenatlas.parallel import blocks, in_threads
from eigenatlas.pca.tables import NUMERIC_KINDS, refuse_infinite
from eigenatlas.spatial.mnf.pairs import strip_moments

CELLS_PER_STRIP = 2**22
MAP_AXES = ("x", "y", "lon", "lat", "longitude", "latitude", "row", "column", "line", "sample")


def is_labelled(image: Any) -> bool:
    """Whether it is a DataArray, which can be told without importing xarray."""
    return hasattr(image, "dims") and hasattr(image, "coords")


@dataclass(frozen=True, eq=False)
class Cube:
    """An image.

    Attributes:
        values: Rows by columns by bands. It may be masked, mapped from a file, or Dask's.
        bands: The bands' labels, or their positions.
        nodata: The value that stands for no data, beside NaN.
        labelled: The DataArray that it came from, if any.
        band_axis: The name of that one's dimension of bands.
    """

    values: Any
    bands: pd.Index
    nodata: float | None = None
    labelled: Any = None
    band_axis: Any = None

    @classmethod
    def of(cls, image: Any) -> "Cube":
        """An array as it is, and a DataArray with its bands moved last."""
        if not hasattr(image, "dtype"):
            image = np.asarray(image)
        if len(image.shape) != 3 or np.dtype(image.dtype).kind not in NUMERIC_KINDS or 0 in image.shape:
            raise InputError(
                f"An image must be numbers in rows × columns × bands, not {image.dtype} of shape {image.shape}."
            )
        if not is_labelled(image):
            return cls(image, pd.RangeIndex(image.shape[2]))
        others = [name for name in image.dims if str(name).casefold() not in MAP_AXES]
        axis = "band" if "band" in image.dims else (others or image.dims)[-1]
        bands = image.get_index(axis)
        nodata = next((image.attrs[key] for key in ("_FillValue", "nodata") if key in image.attrs), None)
        return cls(image.transpose(..., axis).data, bands.rename(None), nodata, image, axis)

    @property
    def strips(self) -> list[slice]:
        """Runs of rows. Those of Dask's array are its chunks, so that each is computed about once."""
        rows, columns, bands = self.values.shape
        chunk = getattr(self.values, "chunksize", (1,))[0]
        # A small image is still shared among threads.
        return blocks(rows, max(min(CELLS_PER_STRIP // (columns * bands), -(-rows // 2)), chunk, 8))

    def read(self, rows: slice) -> Floats:
        """Some rows in their own type, or as floats if NaN is needed for gaps. They may be a view."""
        block = np.asanyarray(self.values[rows])
        gaps = np.ma.getmask(block) if self.nodata is None else np.ma.filled(block == self.nodata, True)
        return np.where(gaps, np.nan, np.asarray(block)) if gaps.any() else np.asarray(block)

    def moments(self) -> tuple[Moments, Moments]:
        """Of the pixels that have every band, and of their differences from their lower right neighbours."""
        pixels, differences = zip(*in_threads(self._moments, self.strips), strict=True)
        return reduce(Moments.merge, pixels), reduce(Moments.merge, differences)

    def _moments(self, rows: slice) -> tuple[Moments, Moments]:
        block = self.read(slice(rows.start, rows.stop + 1))
        pixels, differences = strip_moments(block, rows.stop - rows.start)
        if not (pixels.finite and differences.finite):
            refuse_infinite(np.isinf(block).sum(axis=(0, 1)), self.bands)
        return pixels, differences

    def like(self, values: Floats, axis: str, labels: Any) -> Any:
        """Rows by columns by something else, in the form that the image came in."""
        if self.labelled is None:
            return values
        image = self.labelled
        plane = image.isel({self.band_axis: 0}, drop=True)
        made = type(image)(values, {**plane.coords, axis: list(labels)}, (*plane.dims, axis))
        return made.transpose(*(axis if name == self.band_axis else name for name in image.dims))
