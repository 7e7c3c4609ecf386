"""Natural logarithms."""

from dataclasses import dataclass
from typing import ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from eigenatlas.arrays import Floats
from eigenatlas.errors import InputError
from eigenatlas.notes import Setting
from eigenatlas.phrases import listed


@dataclass(frozen=True, eq=False)
class Minima:
    """Each column's lowest value, and its lowest above zero. Either is NaN where there is none."""

    lowest: Floats
    positive: Floats

    def __add__(self, other: "Minima") -> "Minima":
        return Minima(np.fmin(self.lowest, other.lowest), np.fmin(self.positive, other.positive))


class Logarithms(BaseEstimator):
    """A column with zeros is first raised by half its smallest positive value.

    That offset scales with the column's unit. Adding 1 would not, and would flatten rates.
    """

    stored_attributes: ClassVar[tuple[str, ...]] = ("offsets_",)

    def summarize(self, values: pd.DataFrame) -> Minima:
        lowest = values.min().to_numpy(dtype=float)
        positive, with_zeros = lowest.copy(), lowest <= 0
        positive[with_zeros] = values.loc[:, with_zeros].where(lambda cells: cells > 0).min()
        return Minima(lowest, positive)

    def fit_summary(self, minima: Minima, columns: pd.Index) -> Self:
        if negative := list(columns[minima.lowest < 0]):
            raise InputError(
                Setting("log", True),
                f" needs values of zero or more, but {listed(negative)} can be negative. Leave such columns "
                "out with ",
                Setting("exclude"),
                ", or take no logarithms.",
            )
        with_zeros = minima.lowest == 0
        self.offsets_ = np.where(
            with_zeros, np.where(np.isnan(minima.positive), 1.0, minima.positive) / 2, 0.0
        )
        self.notes_ = ["Took natural logarithms."]
        if with_zeros.any():
            self.notes_.append(
                f"Zero has no logarithm, so half the column's smallest positive value was added to "
                f"{listed(columns[with_zeros])}."
            )
        return self

    def transform(self, values: pd.DataFrame) -> pd.DataFrame:
        raised = values.to_numpy(dtype=float) + self.offsets_
        raised[~(raised > 0)] = np.nan
        return pd.DataFrame(np.log(raised, out=raised), values.index, values.columns, copy=False)
