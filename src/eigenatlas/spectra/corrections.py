"""Corrections for scatter and for a drifting baseline."""

from typing import Any

import numpy as np
import pandas as pd

from eigenatlas.arrays import Floats
from eigenatlas.errors import InputError
from eigenatlas.labels import require_columns
from eigenatlas.linalg.rows import Matrix, read
from eigenatlas.phrases import counted
from eigenatlas.spectra.recognition import axis_of
from eigenatlas.spectra.rowwise import (
    Kernel,
    RowTransformer,
    SpectraSummary,
    bridged,
    count_flat,
    over_blocks,
    require_bands,
)
from eigenatlas.validation import one_of, whole_number

# A spectrum whose spread is below this share of its mean is constant, apart from rounding.
_FLAT = 1e-13


class SNV(RowTransformer):
    """Standard normal variate: each spectrum minus its own mean, over its own standard deviation.

    It removes the offset and the gain that scatter and path length add. A flat spectrum becomes gaps.

    >>> SNV().fit_transform([[1.0, 3, 1, 3], [10, 50, 10, 50]]).tolist()
    [[-1.0, 1.0, -1.0, 1.0], [-1.0, 1.0, -1.0, 1.0]]

    Args:
        ddof: The standard deviation of p bands has the divisor p − ddof. 0 matches chemotools.

    Attributes:
        variables_: The names of the bands.
        notes_: What the step does, and which spectra it cannot treat.
    """

    def __init__(self, ddof: int = 0) -> None:
        self.ddof = ddof

    def _summarize(self, matrix: Matrix) -> SpectraSummary:
        return SpectraSummary(matrix.shape[0], count_flat(matrix))

    def _learn(self, _summary: SpectraSummary, columns: pd.Index) -> list[str]:
        one_of("ddof", self.ddof, (0, 1))
        require_bands(columns, 2, "SNV")
        return ["Scaled each spectrum to mean 0 and standard deviation 1 (SNV)."]

    def _kernel(self) -> Kernel:
        def standardize(block: Floats, levels: Floats, out: Floats) -> None:
            np.subtract(block, levels[:, None], out=out)
            spreads = np.sqrt(_row_squares(out) / (block.shape[1] - self.ddof))
            out *= np.where(spreads > _FLAT * np.abs(levels), 1 / spreads, np.nan)[:, None]

        return standardize


class MSC(RowTransformer):
    """Multiplicative scatter correction: regress each spectrum on a reference, as x ≈ a + b·r, and keep (x − a)/b.

    New spectra are corrected toward the same reference. A flat spectrum becomes gaps.

    >>> MSC(reference=[1, 2, 4]).fit_transform([[12.0, 14, 18]]).round(9).tolist()
    [[1.0, 2.0, 4.0]]

    Args:
        reference: One value for each band. By default, the mean of the spectra that it is fitted on.

    Attributes:
        reference_: The reference spectrum.
        variables_: The names of the bands.
        notes_: What the step does, and which spectra it cannot treat.
    """

    stored_attributes = ("variables_", "reference_")

    def __init__(self, reference: Any = None) -> None:
        self.reference = reference

    def _summarize(self, matrix: Matrix) -> SpectraSummary:
        total, summed = _sum_of_spectra(matrix) if self.reference is None else (0.0, 0)
        return SpectraSummary(matrix.shape[0], count_flat(matrix), total, summed)

    def _learn(self, summary: SpectraSummary, columns: pd.Index) -> list[str]:
        require_bands(columns, 2, "MSC")
        given = self.reference
        if isinstance(given, pd.Series) and not isinstance(columns, pd.RangeIndex):
            require_columns(columns, given.index, "the reference")
            given = given[columns]
        reference = _mean_spectrum(summary) if given is None else np.array(given, dtype=np.float64)
        if reference.shape != (len(columns),) or not np.isfinite(reference).all():
            raise InputError(f"MSC's reference must be {counted(len(columns), 'number')} without gaps.")
        if np.ptp(reference) <= _FLAT * np.abs(reference).max():
            raise InputError("MSC's reference spectrum is flat, so nothing can be fitted to it. Use SNV.")
        self.reference_ = reference
        toward = "the mean spectrum" if given is None else "the given reference"
        return [f"Corrected each spectrum's offset and gain toward {toward} (MSC)."]

    def _kernel(self) -> Kernel:
        level = self.reference_.mean()
        shape = self.reference_ - level
        to_gain, spread = shape / (shape @ shape), shape.std()

        def correct(block: Floats, levels: Floats, out: Floats) -> None:
            gains = block @ to_gain - levels * to_gain.sum()
            factors = np.where(np.abs(gains) * spread > _FLAT * np.abs(levels), 1 / gains, np.nan)
            np.multiply(block, factors[:, None], out=out)
            out += (level - levels * factors)[:, None]

        return correct


class Detrend(RowTransformer):
    """Subtract from each spectrum the polynomial in the axis that fits it best.

    >>> Detrend(1).fit_transform([[1.0, 5, 3]]).round(9).tolist()
    [[-1.0, 2.0, -1.0]]

    Args:
        order: The polynomial's degree. 2 is usual after SNV; 1 is ``scipy.signal.detrend``.
        axis: The bands' positions, as an `Axis` or as `find_axis` takes them. By default they are read from
            the column names, and bands without such names are evenly spaced.

    Attributes:
        positions_: Each band's position on the axis.
        variables_: The names of the bands.
        notes_: What the step does, and which spectra it cannot treat.
    """

    stored_attributes = ("variables_", "positions_")

    def __init__(self, order: int = 2, *, axis: Any = None) -> None:
        self.order = order
        self.axis = axis

    def _learn(self, _summary: SpectraSummary, columns: pd.Index) -> list[str]:
        order = whole_number("The order of detrending", self.order, 0)
        require_bands(columns, order + 2, f"Detrending of order {order}")
        self.positions_ = axis_of(columns, self.axis).values
        trend = {0: "mean", 1: "straight-line trend", 2: "quadratic trend"}.get(
            order, f"trend of order {order}"
        )
        return [f"Subtracted each spectrum's {trend}."]

    def _kernel(self) -> Kernel:
        scaled = 2 * (self.positions_ - self.positions_.min()) / np.ptp(self.positions_) - 1
        basis = np.linalg.qr(np.polynomial.legendre.legvander(scaled, self.order))[0]

        def subtract(block: Floats, _levels: Floats, out: Floats) -> None:
            np.matmul(block @ basis, basis.T, out=out)
            np.subtract(block, out, out=out)

        return subtract


def _row_squares(rows: Floats) -> Floats:
    # BLAS is quickest along contiguous rows, and slow across them.
    return np.vecdot(rows, rows) if rows.flags.c_contiguous else np.einsum("ij,ij->i", rows, rows)


def _sum_of_spectra(matrix: Matrix) -> tuple[Floats, int]:
    """The sum of the spectra that are complete once short gaps are bridged, and their number."""

    def add(task: list[slice]) -> tuple[Floats, int]:
        total, count = np.zeros(matrix.shape[1]), 0
        for rows in task:
            block = read(matrix, rows)
            sums = np.ones(len(block)) @ block
            if not np.isfinite(sums).all():
                block = bridged(block)
                block = block[np.isfinite(block).all(axis=1)]
                sums = block.sum(axis=0)
            total, count = total + sums, count + len(block)
        return total, count

    totals, counts = zip(*over_blocks(add, matrix), strict=True)
    return np.sum(totals, axis=0), sum(counts)


def _mean_spectrum(summary: SpectraSummary) -> Floats:
    if not summary.summed:
        raise InputError("MSC needs a mean spectrum, but every spectrum has long gaps or infinite values.")
    return np.divide(summary.total, summary.summed)
