"""Where scores lie among others: weighted percentiles, and groups of equal weight."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from eigenatlas.arrays import Floats, Integers
from eigenatlas.errors import InputError
from eigenatlas.notes import Setting
from eigenatlas.pca.tables import as_table
from eigenatlas.phrases import counted
from eigenatlas.validation import whole_number

QUANTILES = Setting("quantiles")
# Scores that differ by less than this share of the largest are equal but for rounding.
ROUNDING = 1e-13


@dataclass(frozen=True, eq=False)
class Distribution:
    """The percentile as a function of the score.

    Attributes:
        scores: Distinct scores, rising.
        percentiles: For each, the percentage of the weight that lies below it, and half of that tied with it.
    """

    scores: Floats
    percentiles: Floats

    @classmethod
    def of(cls, scores: Floats, weights: Floats | None = None) -> "Distribution":
        """That of the rows with a score and a weight above zero."""
        counts = ~np.isnan(scores) if weights is None else ~np.isnan(scores) & (weights > 0)
        if not counts.any():
            raise InputError("Percentiles need a row with a score and a weight above zero.")
        order = np.flatnonzero(counts)[np.argsort(scores[counts])]
        rising = scores[order]
        starts = np.flatnonzero(np.diff(rising, prepend=-np.inf) > ROUNDING * np.abs(rising).max())
        tied = np.add.reduceat(np.ones(len(order)) if weights is None else weights[order], starts)
        return cls(rising[starts], 100 * (tied.cumsum() - tied / 2) / tied.sum())

    def thinned(self, steps: int) -> "Distribution":
        """With only the scores on either side of each of so many even steps in the percentile."""
        after = np.searchsorted(self.percentiles, np.linspace(0, 100, steps + 1))
        kept = np.unique(np.clip([after - 1, after], 0, len(self.scores) - 1))
        return Distribution(self.scores[kept], self.percentiles[kept])

    def percentiles_of(self, scores: Floats) -> Floats:
        """Between the known scores it interpolates, and beyond them it is 0 or 100."""
        found = np.interp(scores, self.scores, self.percentiles)
        slack = ROUNDING * np.abs(self.scores).max()
        found[scores < self.scores[0] - slack] = 0.0
        found[scores > self.scores[-1] + slack] = 100.0
        found[np.isnan(scores)] = np.nan
        return found

    def cut_points(self, count: int) -> Floats:
        """The highest score of each of ``count`` groups but the last."""
        wanted = 100 * np.arange(1, count) / count
        cuts = np.interp(wanted, self.percentiles, self.scores)
        slack = 100 * ROUNDING * (np.abs(self.scores).max() or 1.0)
        # A score on a cut belongs below it, unless its ties alone outweigh that group.
        return cuts + np.where(wanted < self.percentiles[0] - 1e-9, -slack, slack)


def groups_of(scores: Floats, cut_points: Floats) -> pd.arrays.IntegerArray:
    """Each score's group, from 1 for the lowest."""
    groups: Integers = np.searchsorted(cut_points, scores).astype(np.int64) + 1
    return pd.arrays.IntegerArray(groups, np.isnan(scores))


def require_rows_for(quantiles: int, rows: int) -> int:
    """``quantiles``, if so many rows can be cut into that many groups."""
    if whole_number(QUANTILES, quantiles, 2) > rows:
        raise InputError(
            QUANTILES, f" asks for {quantiles:,} groups of {counted(rows, 'row')}. Ask for fewer."
        )
    return int(quantiles)


def quantile_groups(scores: Any, quantiles: int | None = None, *, sample_weight: Any = None) -> pd.DataFrame:
    """Each score's weighted percentile, and its place among groups of equal weight, such as fifths.

    A percentile is the percentage of the weight that lies below a score, and half of the weight tied with it.
    Of five groups, the first has the percentiles up to 20. Equal scores are never split, so many ties make
    the groups unequal.

    Args:
        scores: One number for each row. A Series keeps its labels, and a missing score stays missing.
        quantiles: How many groups to cut, or None for only the percentiles.
        sample_weight: The rows' weights. A row of weight zero is placed among the others without moving them.

    Returns:
        ``percentile`` from 0 to 100 and, if asked for, ``quantile`` from 1 for the lowest scores.

    Examples:
        >>> import eigenatlas as ea
        >>> ea.pca.quantile_groups([0.3, -1.2, 2.0, 0.9], 2, sample_weight=[1, 5, 2, 2]).to_dict("list")
        {'percentile': [55.0, 25.0, 90.0, 70.0], 'quantile': [2, 1, 2, 2]}
    """
    if np.ndim(scores) != 1:
        raise InputError("scores must be one column, with a number for each row.")
    table = as_table(pd.Series(scores).to_frame("score"))
    table.rows_with_gaps(allowed=True)
    values = np.asarray(table.matrix, dtype=float)[:, 0]
    distribution = Distribution.of(values, table.weights(sample_weight))
    found = table.frame(distribution.percentiles_of(values), ["percentile"])
    if quantiles is not None:
        count = require_rows_for(quantiles, int(np.count_nonzero(~np.isnan(values))))
        found["quantile"] = groups_of(values, distribution.cut_points(count))
    return found
