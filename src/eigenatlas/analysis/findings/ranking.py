"""A component as a ranked index."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from eigenatlas import pca as toolkit
from eigenatlas.analysis.findings import Finding
from eigenatlas.analysis.settings import Settings
from eigenatlas.phrases import listed

if TYPE_CHECKING:
    import pandas as pd

    from eigenatlas.analysis.component_result import Analysis
    from eigenatlas.analysis.inputs import Inputs


class RankingFinding(Finding["Analysis", "toolkit.RankedIndex"]):
    name = "ranking"

    def applies(self, inputs: Inputs[Settings], /) -> bool:
        return inputs.settings.ranked is not None

    def compute(self, analysis: Analysis, /) -> toolkit.RankedIndex:
        from eigenatlas.analysis.ordinary_pca import find_component

        component = find_component(analysis.pca, str(analysis.settings.ranked))
        rows = analysis.fit_rows
        weights = 1.0 * rows.used if rows.weights is None else rows.weights_of_all
        return toolkit.ranked_index(
            analysis.pca,
            analysis.values,
            component,
            bootstrap=analysis.bootstrap,
            quantiles=analysis.settings.quantiles,
            sample_weight=weights,
        )

    def columns(self, _analysis: Analysis, index: toolkit.RankedIndex, /) -> pd.DataFrame:
        return rank_columns(index)

    def sentences(self, analysis: Analysis, index: toolkit.RankedIndex, /) -> Iterator[str]:
        scores = index.table["score"].set_axis(analysis.labels).dropna()
        highest, lowest = (
            listed(map(analysis.row_name, end.index)) for end in (scores.nlargest(3), scores.nsmallest(3))
        )
        yield f"Highest on {index.name} are {highest}. Lowest are {lowest}."


def rank_columns(index: toolkit.RankedIndex) -> pd.DataFrame:
    """The ranks and their intervals, under the names they have in a file of scores."""
    return index.table.drop(columns="score").add_prefix(f"{index.name}_")
