"""What a file says of its bands, and how their stored numbers become a table's columns."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from eigenatlas.arrays import Mask
from eigenatlas.spectra.headings import heading_of, standard_unit, unique_names

# No multispectral sensor has this many.
MANY_BANDS = 40
FEWEST_WAVELENGTHS = 3


@dataclass(frozen=True)
class Band:
    """One band. Its value is the stored number times ``scale``, plus ``offset``.

    Attributes:
        number: Its place in its file or array, from 1.
        name: What it is called, or "".
        nodata: The stored number of an empty pixel.
        wavelength: Its place on the spectral axis, in ``unit``.
        file: Which of an image's files has it.
    """

    number: int
    name: str = ""
    nodata: float | None = None
    scale: float = 1.0
    offset: float = 0.0
    wavelength: float | None = None
    unit: str = ""
    file: int = 0

    def empty(self, stored: Any) -> Mask | None:
        """Where the stored numbers are the one for no data, or None if nothing but NaN can mark that."""
        if self.nodata is None or np.isnan(self.nodata):
            return None
        if stored.dtype.kind != "f":
            return stored == int(self.nodata) if float(self.nodata).is_integer() else None
        if abs(self.nodata) > 1e30:
            # Headers round the limit of a number type to any number of digits.
            return np.abs(stored / np.float64(self.nodata) - 1) < 1e-3
        return stored == stored.dtype.type(self.nodata)


def as_columns(bands: Sequence[Band], may_be_spectra: bool = True) -> tuple[list[Band], bool]:
    """The bands under distinct names, and whether they are spectra. Wavelengths name them, and put them in order."""
    wavelengths = [band.wavelength for band in bands if band.wavelength is not None]
    if len(wavelengths) == len(bands) and len(set(wavelengths)) >= FEWEST_WAVELENGTHS:
        if wavelengths != sorted(wavelengths, reverse=True):
            # The detectors of one instrument overlap.
            bands = sorted(bands, key=lambda band: band.wavelength or 0)
        names, are_spectra = _headings(bands), True
    else:
        names = unique_names(band.name.strip() or f"band_{band.number}" for band in bands)
        are_spectra = may_be_spectra and len(bands) >= MANY_BANDS
    return [replace(band, name=name) for band, name in zip(bands, names, strict=True)], are_spectra


def _headings(bands: Sequence[Band]) -> list[str]:
    positions = np.array([band.wavelength for band in bands], dtype=float)
    direction, unit = np.sign(positions[-1] - positions[0]), standard_unit(bands[0].unit)
    for place in range(1, len(positions)):
        if (positions[place] - positions[place - 1]) * direction <= 0:
            # Two detectors measure at the same place, and an axis has each place once.
            positions[place] = positions[place - 1] * (1 + direction * 1e-6)
    return [heading_of(position, unit) for position in positions]
