"""Parts of a whole as centred log-ratios."""

from collections.abc import Sequence
from typing import ClassVar, Self

import numpy as np
import pandas as pd

from eigenatlas.analysis.steps.columnwise import Columnwise
from eigenatlas.analysis.steps.logarithms import Minima
from eigenatlas.arrays import Floats
from eigenatlas.errors import InputError
from eigenatlas.notes import Setting
from eigenatlas.phrases import listed

# A zero is taken for a share below the smallest that could be measured (Martín-Fernández and others 2003).
OF_SMALLEST_SHARE = 0.65


class LogRatios(Columnwise):
    """The logarithm of each part's share, less the row's mean logarithm. The row's total plays no part.

    A row with a gap, a negative part or no positive one gets gaps in all its parts.

    Attributes:
        zeros_: The share that replaces a zero in each part. The row's other shares make room for it.
    """

    stored_attributes: ClassVar[tuple[str, ...]] = ("zeros_",)
    action = "taking centred log-ratios"
    columns: Sequence[str]

    def summarize(self, values: pd.DataFrame) -> Minima:
        own = self._own(values).to_numpy(dtype=float)
        shares = _shares(own)
        return Minima(
            *(np.fmin.reduce(each, initial=np.nan) for each in (own, np.where(shares > 0, shares, np.nan)))
        )

    def fit_summary(self, minima: Minima, _columns: pd.Index) -> Self:
        columns = pd.Index(self.columns)
        if negative := list(columns[minima.lowest < 0]):
            raise InputError(
                f"A part of a whole is zero or more, but {listed(negative)} can be negative. If that is a code "
                "for a missing value, declare it with ",
                Setting("gaps"),
                ".",
            )
        # A streamed table's first rows may lack a part, so only the fit refuses one that never occurs.
        self.absent_ = list(columns[np.isnan(minima.positive)])
        self.zeros_ = OF_SMALLEST_SHARE * np.nan_to_num(minima.positive, nan=np.finfo(float).eps)
        self.notes_ = [
            f"Took {listed(columns)} as parts of a whole. Their values are centred log-ratios, so a high one "
            "means much of that part relative to the others."
        ]
        if with_zeros := list(columns[minima.lowest == 0]):
            self.notes_.append(
                f"Zero has no logarithm, so in {listed(with_zeros)} it counts as {OF_SMALLEST_SHARE:.0%} of the "
                "part's smallest positive share."
            )
        return self

    def _changed(self, own: Floats) -> Floats:
        shares = _shares(own)
        is_zero = shares == 0
        # In a sparse row the replacements could outweigh the whole, and the measured parts must stay the larger.
        rest = (1 - is_zero @ self.zeros_).clip(min=OF_SMALLEST_SHARE)
        logs = np.log(np.where(is_zero, self.zeros_, shares * rest[:, None]))
        return logs - logs.mean(axis=1, keepdims=True)


def _shares(amounts: Floats) -> Floats:
    totals = amounts.sum(axis=1, keepdims=True)
    is_usable = (totals > 0) & np.isfinite(totals) & (amounts >= 0).all(axis=1, keepdims=True)
    return amounts / np.where(is_usable, totals, np.nan)
