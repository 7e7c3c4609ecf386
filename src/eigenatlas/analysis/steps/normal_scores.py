"""Ranks, as the values of a normal distribution that have those ranks."""

from typing import ClassVar, Self

import numpy as np
import pandas as pd
from scipy.special import ndtri

from eigenatlas.analysis.steps.columnwise import AllValues, Columnwise
from eigenatlas.arrays import Floats


class NormalScores(Columnwise):
    """Van der Waerden's scores Φ⁻¹(r / (n + 1)), where ties share their mean rank r.

    A new value between two fitted ones gets a score between theirs, and one beyond them all that of the last.

    Attributes:
        knots_: For each column, a row of its distinct values in order and a row of their scores.
    """

    stored_attributes: ClassVar[tuple[str, ...]] = ("knots_",)
    action = "taking normal scores of the ranks"

    def summarize(self, values: pd.DataFrame) -> AllValues:
        return AllValues([self._own(values).to_numpy(dtype=float)])

    def fit_summary(self, summary: AllValues, _columns: pd.Index) -> Self:
        self.knots_ = []
        for column in np.concatenate(summary.parts).T:
            distinct, counts = np.unique(column[np.isfinite(column)], return_counts=True)
            ranks = counts.cumsum() - (counts - 1) / 2
            self.knots_.append(np.array([distinct, ndtri(ranks / (counts.sum() + 1))]))
        self.notes_ = [f"Replaced the values{self._of_which()} by the normal scores of their ranks."]
        return self

    def _changed(self, own: Floats) -> Floats:
        scores = np.full(own.shape, np.nan)
        for place, knots in enumerate(self.knots_):
            known = ~np.isnan(own[:, place]) & bool(knots.size)
            if known.any():
                scores[known, place] = np.interp(own[known, place], *knots)
        return scores
