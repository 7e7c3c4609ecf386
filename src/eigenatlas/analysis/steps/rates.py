"""Counts as rates. Otherwise their first component only says which rows are large."""

from typing import ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from eigenatlas.notes import Part, Setting, caution
from eigenatlas.pca import PCA
from eigenatlas.phrases import counted

ROWS_TO_TELL_COUNTS = 1_000


class Rates(BaseEstimator):
    """Divide every other column by the column ``per``. A total that is not above zero leaves a gap."""

    stored_attributes: ClassVar[tuple[str, ...]] = ()

    def __init__(self, per: str) -> None:
        self.per = per

    def summarize(self, values: pd.DataFrame) -> int:
        """How many rows get no rates."""
        return int((~(values[self.per] > 0)).sum())

    def fit_summary(self, unusable: int, _columns: pd.Index) -> Self:
        self.notes_ = [f"Divided every variable by {self.per}."]
        if unusable:
            self.notes_.append(
                f"{self.per} is missing or not above zero in {counted(unusable, 'row')}: no rates there."
            )
        return self

    def transform(self, values: pd.DataFrame) -> pd.DataFrame:
        totals = values[self.per].to_numpy(dtype=float)
        return values.drop(columns=self.per).div(np.where(totals > 0, totals, np.nan), axis="index")


def size_notes(pca: PCA, raw: pd.DataFrame) -> list[str]:
    """A caution if the first component is little more than the total of some counts."""
    first = pca.correlations_.iloc[:, 0].drop(pca.constant_variables_)
    strong = first[first.abs() >= 0.7]
    if len(strong) < 3 or max((strong > 0).mean(), (strong < 0).mean()) < 0.9:
        return []
    sample = raw.head(ROWS_TO_TELL_COUNTS)[first.index].astype(float)
    is_count = ((sample % 1 == 0) & (sample >= 0) | sample.isna()).all()
    # Answers on a rating scale are whole and positive too, but they are not amounts of anything.
    is_count &= sample.max() > np.maximum(10, 3 * sample.median())
    totals = sample.mean()[is_count & (first.abs() >= 0.9)]
    if is_count[strong.index].mean() < 2 / 3 or totals.empty:
        return []
    total = totals.idxmax()
    has_rates = (sample % 1 > 0).any(axis=None)
    warning: list[Part] = [
        " That divides every variable, so use ",
        Setting("exclude"),
        " for those that are rates already.",
    ]
    return [
        caution(
            f"{first.name} mostly measures size: its variables are counts that rise together, and it correlates "
            f"{abs(first[total]):.2f} with {total}. To compare rows of different sizes, turn the counts into "
            "rates with ",
            Setting("per", total),
            ", or another total.",
            *(warning if has_rates else []),
        )
    ]
