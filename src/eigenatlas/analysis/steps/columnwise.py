"""What the steps that change some columns, each by itself, have in common."""

from collections.abc import Sequence
from dataclasses import dataclass

import pandas as pd
from sklearn.base import BaseEstimator

from eigenatlas.arrays import Floats
from eigenatlas.phrases import listed


@dataclass(frozen=True, eq=False)
class AllValues:
    """The summary of a step that needs every value, such as one that takes quantiles."""

    parts: list[Floats]

    def __add__(self, other: "AllValues") -> "AllValues":
        return AllValues(self.parts + other.parts)


class Columnwise(BaseEstimator):
    """A transform of these ``columns``, or of all for None."""

    action = ""

    def __init__(self, columns: Sequence[str] | None = None) -> None:
        self.columns = columns

    @property
    def phrase(self) -> str:
        return self.action + self._of_which(" for ")

    def _of_which(self, preposition: str = " of ") -> str:
        return "" if self.columns is None else preposition + listed(self.columns)

    def _own(self, values: pd.DataFrame) -> pd.DataFrame:
        return values if self.columns is None else values[list(self.columns)]

    def transform(self, values: pd.DataFrame) -> pd.DataFrame:
        changed = self._changed(self._own(values).to_numpy(dtype=float))
        if self.columns is None:
            return pd.DataFrame(changed, values.index, values.columns, copy=False)
        result = values.to_numpy(dtype=float, copy=True)
        result[:, values.columns.get_indexer(self.columns)] = changed
        return pd.DataFrame(result, values.index, values.columns, copy=False)

    def _changed(self, own: Floats) -> Floats:
        """A new array in place of the step's own columns."""
        raise NotImplementedError
