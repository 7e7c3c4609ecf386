"""An image's pixels as they are stored, which is often a quarter of their size as a table."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import reduce
from typing import Any, Protocol, runtime_checkable

import numpy as np
import pandas as pd

from eigenatlas.arrays import Floats, Mask
from eigenatlas.data.gaps import HUGE, numbers_among
from eigenatlas.data.source import BatchKey, Summary


@dataclass(frozen=True)
class Band:
    """One band. Its value is the stored number times ``scale``, plus ``offset``.

    Attributes:
        number: Its place in its file or array, from 1.
        name: What it is called, or "".
        nodata: The stored number of an empty pixel.
        wavelength: Its place on the spectral axis, in ``unit``.
        file: Which of an image's files has it.
        gaps: Further codes for no data, as values.
    """

    number: int
    name: str = ""
    nodata: float | None = None
    scale: float = 1.0
    offset: float = 0.0
    wavelength: float | None = None
    unit: str = ""
    file: int = 0
    gaps: tuple[float, ...] = ()

    def with_gaps(self, marks: Iterable[str]) -> "Band":
        """The same, with those of the marks that are numbers as further codes."""
        return replace(self, gaps=tuple({*self.gaps, *numbers_among(marks)}))

    def empty(self, stored: Any) -> Mask:
        """Where the stored numbers are NaN, or a code for no data."""
        codes = {self.nodata, *((code - self.offset) / (self.scale or 1) for code in self.gaps)}
        masks = [_equal(stored, code) for code in codes if code is not None and not np.isnan(code)]
        masks += [np.isnan(stored)] if stored.dtype.kind == "f" else []
        return reduce(np.logical_or, masks) if masks else np.zeros(len(stored), bool)


def _equal(stored: Any, code: float) -> Mask:
    if stored.dtype.kind != "f":
        is_whole = np.isfinite(code) and abs(code - round(code)) < 1e-6
        return stored == round(code) if is_whole else np.zeros(len(stored), bool)
    if HUGE < abs(code) < np.inf:
        # Headers round the limit of a number type to any number of digits.
        return stored <= np.float64(0.999 * code) if code < 0 else stored >= np.float64(0.999 * code)
    return stored == stored.dtype.type(code)


@dataclass(frozen=True, eq=False)
class Strip:
    """Some pixels. As a `Matrix` it is pixels × bands in the bands' own units, with NaN for no data.

    Attributes:
        bands: What the rows of ``stored`` are.
        stored: Bands × pixels.
        hidden: For each band, the pixels that a mask hides, or None.
    """

    bands: Sequence[Band]
    stored: Any
    hidden: Sequence[Mask | None]

    @property
    def shape(self) -> tuple[int, int]:
        return self.stored.shape[::-1]

    def part(self, pixels: slice) -> "Strip":
        """Some of the pixels, uncopied."""
        return Strip(
            self.bands,
            self.stored[:, pixels],
            [None if mask is None else mask[pixels] for mask in self.hidden],
        )

    def with_gaps(self, marks: Mapping[str, Sequence[str]]) -> "Strip":
        """The same, with further codes for no data in the bands of these names."""
        return replace(self, bands=[band.with_gaps(marks.get(band.name, ())) for band in self.bands])

    def empty(self, place: int, pixels: Any = slice(None)) -> Mask:
        """Which of the pixels have no data in one band."""
        empty, hidden = self.bands[place].empty(self.stored[place, pixels]), self.hidden[place]
        return empty if hidden is None else empty | hidden[pixels]

    def __getitem__(self, pixels: Any) -> Floats:
        values = self.stored[:, pixels].astype(float)
        for place, (band, row) in enumerate(zip(self.bands, values, strict=True)):
            np.copyto(row, np.nan, where=self.empty(place, pixels))
            if (band.scale, band.offset) != (1, 0):
                row *= band.scale
                row += band.offset
        return values.T

    def table(self, pixels: slice = slice(None)) -> pd.DataFrame:
        return pd.DataFrame(self[pixels], columns=[band.name for band in self.bands], copy=False)


@runtime_checkable
class StripSource(Protocol):
    """A `Source` that can also give its batches as they are stored."""

    def map_strips(
        self, work: Callable[[Strip, BatchKey], Summary], label: str, columns: Sequence[str], /
    ) -> Iterator[Summary]:
        """Like `Source.map`. A strip is some whole lines, with these bands in this order."""
        ...
