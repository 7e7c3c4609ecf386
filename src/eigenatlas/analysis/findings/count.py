"""How many components matter, and by whose word."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from eigenatlas import pca as toolkit
from eigenatlas.analysis.findings import Finding
from eigenatlas.numbers import percent
from eigenatlas.phrases import counted

if TYPE_CHECKING:
    import pandas as pd

    from eigenatlas.analysis.component_result import Analysis
    from eigenatlas.analysis.inputs import Inputs

RULE_NAMES = {
    "share": "Share of variance",
    "kaiser": "Kaiser's rule",
    "parallel": "Parallel analysis",
    "broken-stick": "The broken stick",
    "elbow": "The scree plot's elbow",
}


@dataclass(frozen=True, eq=False)
class Count:
    """The ordinary PCA, which decided the number of components, and its rows."""

    pca: toolkit.PCA
    inputs: Inputs[Any]

    @cached_property
    def rules(self) -> pd.DataFrame:
        """How many components each rule would keep. For wide spectra this takes a second fit."""
        rows = self.inputs.fit_rows
        return toolkit.component_rules(self.pca, rows.of(self.inputs.values), sample_weight=rows.weights)


class CountFinding(Finding["Analysis", Count]):
    name = "count"
    streams = True

    def compute(self, analysis: Analysis, /) -> Count:
        return Count(analysis.pca, analysis.inputs)

    def json(self, analysis: Analysis, count: Count, /) -> dict[str, Any]:
        return {
            "variables": analysis.variables,
            "eigenvalues": analysis.fit.eigenvalues_,
            "n_components": analysis.scores.shape[1],
            "components": list(analysis.scores),
            "rules": count.rules["components"],
        }

    def sentences(self, analysis: Analysis, count: Count, /) -> Iterator[str]:
        pca, kept, found = count.pca, count.pca.n_components_, count.pca.n_selected_
        held = f"{percent(pca.explained_variance_ratio_.sum())} of the variance"
        held += f" in {counted(len(analysis.variables), analysis.variable_noun)}"
        if analysis.spatial is not None:
            held += " under an ordinary PCA"
        if pca.rotation is not None and kept > 1:
            held += ", and are rotated by varimax"
        if not isinstance(pca.n_components, float | str):
            yield (
                f"The first component holds {held}."
                if kept == 1
                else f"The {kept} components asked for hold {held}."
            )
        elif found < kept:
            yield f"{_choice(pca)} The first {kept} are shown all the same, and together hold {held}."
        else:
            yield f"{_choice(pca)} {'It holds' if kept == 1 else 'Together they hold'} {held}."


def _choice(pca: toolkit.PCA) -> str:
    """What the share or the rule chose."""
    found = pca.n_selected_
    if isinstance(pca.n_components, float):
        return f"It takes {counted(found, 'component')} to reach {pca.n_components * 100:g}%."
    rule = RULE_NAMES[str(pca.n_components)]
    if pca.n_components == "parallel" and not pca.scale:
        rule += ", which looks at standardised variables,"
    if not found:
        return f"{rule} finds no component that stands out from noise."
    only = "only " if found < pca.n_components_ else ""
    return f"{rule} finds {only}{counted(found, 'component that matters', 'components that matter')}."
