"""Clipping the most extreme values."""

from typing import ClassVar, Self

import numpy as np
import pandas as pd

from eigenatlas.analysis.steps.columnwise import AllValues, Columnwise
from eigenatlas.arrays import Floats


class Winsorizing(Columnwise):
    """Clip each column at its 1st and 99th percentiles.

    Attributes:
        bounds_: A row of the lower bounds and one of the upper.
    """

    stored_attributes: ClassVar[tuple[str, ...]] = ("bounds_",)
    action = "winsorizing"

    def summarize(self, values: pd.DataFrame) -> AllValues:
        return AllValues([self._own(values).to_numpy(dtype=float)])

    def fit_summary(self, summary: AllValues, _columns: pd.Index) -> Self:
        self.bounds_ = pd.DataFrame(np.concatenate(summary.parts)).quantile([0.01, 0.99]).to_numpy()
        self.notes_ = [f"Clipped the values{self._of_which()} at their 1st and 99th percentiles."]
        return self

    def _changed(self, own: Floats) -> Floats:
        return own.clip(*self.bounds_)
