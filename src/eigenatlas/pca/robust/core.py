"""The three quarters of the rows that are least outlying, found by projection pursuit as in ROBPCA."""

import numpy as np

from eigenatlas.arrays import Floats, Mask
from eigenatlas.linalg.solvers import decompose

CORE_SHARE = 0.75
DIRECTIONS = 100
MOST_SCREENING_AXES = 10
ROWS_PER_AXIS = 10
# Outliers that steer a fit add axes of their own, behind the true ones or among them.
SPARE_AXES = 2
# Rounding must not decide between equal rows or weights.
SLACK = 1e-9


def medians(columns: Floats, weights: Floats) -> Floats:
    """Each column's weighted median. Gaps do not count, and a column of nothing else gives zero."""
    if (weights == weights[0]).all():
        ordered, counts = np.sort(columns.T), (~np.isnan(columns)).sum(axis=0)
        lower, upper = (counts - 1) // 2, counts // 2
    else:
        order = np.argsort(np.ascontiguousarray(columns.T))
        ordered = np.take_along_axis(columns.T, order, axis=1)
        sums = np.cumsum(weights[order] * ~np.isnan(ordered), axis=1)
        lower, upper = ((sums >= sums[:, -1:] * (0.5 + side)).argmax(axis=1) for side in (-SLACK, SLACK))
    each = np.arange(len(ordered))
    return np.nan_to_num((ordered[each, lower] + ordered[each, upper]) / 2)


def centres_and_spreads(columns: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """Each column's median, and the median distance from it among the rows that differ from it.

    Unlike the usual MAD, that is not zero for a yes/no answer or a count that is mostly zero.
    """
    centres = medians(columns, weights)
    distances = np.abs(columns - centres)
    distances[distances <= 1e-12 * np.abs(centres)] = np.nan
    spreads = medians(distances, weights)
    return centres, np.where(spreads > 0, spreads, 1.0)


def core_of(Z: Floats, weights: Floats, count: int | None) -> tuple[Mask, int]:
    """The core of rows that are centred on their medians, and the number of components to judge rows by."""
    lengths = np.linalg.norm(Z, axis=1)
    # With the far rows drawn in to a sphere, none can hide the others by taking the axes for itself.
    radius = medians(np.where(lengths > 0, lengths, np.nan)[:, None], weights)
    found = decompose(Z * (radius / np.maximum(lengths, radius))[:, None], weights, scale=False, ddof=0)
    values = found.eigenvalues
    count = min(count or _standing_out(values, len(Z), Z.shape[1]), len(Z) // ROWS_PER_AXIS, len(values))
    count = max(count, 1)
    axes = found.axes(min(count + SPARE_AXES, len(values)))
    scores = Z @ axes
    outlyingness = _outlyingness(scores / np.sqrt(values[: axes.shape[1]]), weights)
    if axes.shape[1] < len(values):
        residuals = np.linalg.norm(Z - scores @ axes.T, axis=1, keepdims=True)
        centre, spread = centres_and_spreads(residuals, weights)
        outlyingness = np.maximum(outlyingness, ((residuals - centre) / spread)[:, 0])
    bar = np.quantile(outlyingness, CORE_SHARE - SLACK, weights=weights, method="inverted_cdf")
    return outlyingness <= bar * (1 + SLACK), count


def _standing_out(values: Floats, rows: int, columns: int) -> int:
    """How many eigenvalues pass the Marchenko–Pastur edge of noise with the variance that is left."""
    left = np.cumsum(values[::-1])[::-1] / (columns - np.arange(len(values)))
    passes = values > left * (1 + np.sqrt(columns / rows)) ** 2
    return int(np.append(passes[:MOST_SCREENING_AXES], False).argmin())


def _outlyingness(scores: Floats, weights: Floats) -> Floats:
    """Stahel and Donoho's: each row's greatest robust z-score, along the axes and the lines through some rows."""
    furthest = np.argsort(-np.linalg.norm(scores, axis=1))[: len(scores) // 2]
    through = scores[furthest[:: len(furthest) // DIRECTIONS + 1]]
    projections = (np.vstack([np.eye(scores.shape[1]), through]) @ scores.T).T
    centres, spreads = centres_and_spreads(projections, weights)
    return (np.abs(projections - centres) / spreads).max(axis=1)
