"""Counts as rates. Otherwise their first component only says which rows are large."""

import re
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from typing import ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from eigenatlas.notes import Note, Setting, caution
from eigenatlas.pca import PCA
from eigenatlas.phrases import counted, listed

ROWS_TO_TELL_COUNTS = 1_000
RATE_NAME = re.compile(
    r"(?i)%|(?<![a-z])(per|pct|percent\w*|rate|ratio|share|mean|median|avg|average|pci?)(?![a-z])"
)


class Rates(BaseEstimator):
    """Divide columns by their totals. A total that is not above zero leaves a gap.

    Args:
        per: The total of each column that has one.
        dropped: The totals that are no variables themselves.
    """

    stored_attributes: ClassVar[tuple[str, ...]] = ()

    def __init__(self, per: Mapping[str, str], dropped: Sequence[str]) -> None:
        self.per = per
        self.dropped = dropped

    @property
    def phrase(self) -> str:
        return f"division by {listed(self._by_total())}"

    def _by_total(self) -> dict[str, list[str]]:
        columns: dict[str, list[str]] = {}
        for name, total in self.per.items():
            columns.setdefault(total, []).append(name)
        return columns

    def summarize(self, values: pd.DataFrame) -> Counter[str]:
        """How many rows get no rates from each total."""
        return Counter({total: int((~(values[total] > 0)).sum()) for total in self._by_total()})

    def fit_summary(self, unusable: Counter[str], columns: pd.Index) -> Self:
        self.notes_ = []
        for total, names in self._by_total().items():
            which = "every variable" if len(names) == len(columns) - len(self.dropped) else listed(names)
            self.notes_.append(f"Divided {which} by {total}.")
            if unusable[total]:
                rows = counted(unusable[total], "row")
                self.notes_.append(f"{total} is missing or not above zero in {rows}: no rates there.")
        return self

    def transform(self, values: pd.DataFrame) -> pd.DataFrame:
        kept = values.drop(columns=list(self.dropped))
        rates = kept.to_numpy(dtype=float, copy=True)
        for total, names in self._by_total().items():
            totals = values[total].to_numpy(dtype=float)[:, None]
            np.divide(rates, np.where(totals > 0, totals, np.nan), out=rates, where=kept.columns.isin(names))
        return pd.DataFrame(rates, kept.index, kept.columns, copy=False)


def size_notes(pca: PCA, measured: pd.DataFrame, label: Callable[[str], str]) -> list[str]:
    """A caution if the first component is little more than the total of some counts among these columns."""
    first = pca.correlations_.iloc[:, 0].drop(pca.constant_variables_)
    first = first[first.index.isin(measured.columns)]
    strong = first[first.abs() >= 0.7]
    if len(strong) < 3 or max((strong > 0).mean(), (strong < 0).mean()) < 0.9:
        return []
    sample = measured[first.index].astype(float)
    is_whole = ((sample % 1 == 0) & (sample >= 0) | sample.isna()).all()
    is_whole &= np.array([not RATE_NAME.search(name) for name in sample.columns])
    # Answers on a rating scale are whole and positive too, but they are not amounts of anything.
    is_amount = is_whole & (sample.max() > np.maximum(10, 3 * sample.median()))
    totals = sample.mean()[is_amount & (first.abs() >= 0.9)]
    if is_amount[strong.index].mean() < 2 / 3 or totals.empty:
        return []
    total = totals.idxmax()
    # A count grows with its total, or at least is a part of it. Income per head is whole, but does neither.
    grows = sample.rank().corrwith(sample[total].rank()) > 0.5
    is_part = ~sample.gt(sample[total], axis="index").any() & (sample.max() > 100) | (sample == 0).any()
    rates = list(sample.columns[~(is_whole & (grows | is_part))])
    advice = Note(Setting("per", total), ", or another total.")
    if rates:
        advice = Note(
            f"a codebook that has {total} under per for the counts only, and not for {listed(map(label, rates))}."
        )
    return [
        caution(
            f"{first.name} mostly measures size: its variables are counts that rise together, and it correlates "
            f"{abs(first[total]):.2f} with {label(total)}. To compare rows of different sizes, turn the counts "
            "into rates with ",
            advice,
        )
    ]
