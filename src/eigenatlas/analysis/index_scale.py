"""What a saved model keeps of an index, to place new rows among those of its fit."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from eigenatlas.arrays import Floats
from eigenatlas.pca.quantiles import Distribution, groups_of
from eigenatlas.pca.ranking import Composite

PERCENTILE_STEPS = 1_000


@dataclass(frozen=True, eq=False)
class IndexScale:
    """The percentiles and the cut points of an index.

    Attributes:
        name: The index's name.
        position: That of its component, or None for the sum of all.
        parts: How much each component's score counts.
        scores: Some of the fit's scores, rising.
        percentiles: Their percentiles.
        cut_points: The highest score of each group but the last. Empty if there are no groups.
        period: The period whose rows these describe, if the fit had several.
    """

    name: str
    position: int | None
    parts: Floats
    scores: Floats
    percentiles: Floats
    cut_points: Floats
    period: str | None = None

    def __post_init__(self) -> None:
        if len(self.scores) != len(self.percentiles) or not len(self.scores):
            raise ValueError("its index has no percentiles for its scores")

    @classmethod
    def of(
        cls, composite: Composite, scores: Floats, weights: Floats | None, quantiles: int | None
    ) -> "IndexScale":
        """That of rows with these scores on the index."""
        whole = Distribution.of(scores, weights)
        kept, cuts = whole.thinned(PERCENTILE_STEPS), whole.cut_points(quantiles or 1)
        return cls(composite.name, composite.position, composite.parts, kept.scores, kept.percentiles, cuts)

    def placed(self, index: pd.Series) -> pd.DataFrame:
        """The percentile and the group that each of these scores would have had in the fit."""
        values = index.to_numpy()
        found: dict[str, Any] = {
            "percentile": Distribution(self.scores, self.percentiles).percentiles_of(values)
        }
        if len(self.cut_points):
            found["quantile"] = groups_of(values, self.cut_points)
        return pd.DataFrame(found, index.index)

    def columns(self, scores: pd.DataFrame, _table: Any, /) -> pd.DataFrame:
        index = pd.Series(np.dot(scores.to_numpy(), self.parts), scores.index, name=self.name)
        placed = self.placed(index).add_prefix(f"{self.name}_")
        return placed if self.position is not None else pd.concat([index, placed], axis="columns")
