"""Which eigenvector maps are kept, and how broad they are."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from eigenatlas.analysis.findings import Finding
from eigenatlas.notes import Note, Setting
from eigenatlas.numbers import p_clause, small_percent, three_decimals

if TYPE_CHECKING:
    import pandas as pd

    from eigenatlas.analysis.map_result import EigenmapAnalysis

# Maps that typically cover less than this share of the sites describe spots, not the whole map.
LOCAL = 0.05


class MapsFinding(Finding["EigenmapAnalysis", list[str]]):
    name = "maps"

    def compute(self, analysis: EigenmapAnalysis, /) -> list[str]:
        """Of candidates for filtering, only the usual maps and those that a model uses are kept."""
        names, settings, regression = list(analysis.fitted.maps), analysis.settings, analysis.regression
        if regression is None or not settings.filter or settings.components is not None:
            return names
        usual, used = names[: analysis.method.default_count], regression.coefficients.index
        return [name for name in names if name in usual or name in used or name.startswith("NEG")]

    def columns(self, analysis: EigenmapAnalysis, _names: list[str], /) -> pd.DataFrame | None:
        """The attribute's spatial lag."""
        from eigenatlas.autocorrelation.columns import Columns
        from eigenatlas.autocorrelation.sample import linked_sample

        if (name := analysis.roles.attribute) is None or analysis.weights is None:
            return None
        places = analysis.inputs.places
        column = Columns.of(places.mean(analysis.dataset.table[name]))
        sample, links = linked_sample(column, analysis.weights, analysis.method.test_style(analysis.settings))
        return analysis.maps[[]].assign(
            **{f"{name}_lag": sample.spread(links @ column.values[sample.rows, 0])[places.codes]}
        )

    def json(self, analysis: EigenmapAnalysis, names: list[str], /) -> dict[str, Any]:
        statistics, weights = analysis.statistics, analysis.weights
        found = {
            "variables": analysis.roles.variables,
            "eigenvalues": statistics["eigenvalue"].to_numpy(),
            "n_components": len(names),
            "components": names,
            "maps": statistics.T,
        }
        if weights is None:
            return found
        style = analysis.method.style(analysis.settings)
        return found | {"style": style, "links": weights.sparse.nnz, "moran": statistics["moran"].to_numpy()}

    def sentences(self, analysis: EigenmapAnalysis, names: list[str], /) -> Iterator[str]:
        table, method = analysis.statistics, analysis.method
        if "moran" not in table:
            return
        # Rounded, so that the first of tied maps is named.
        moran, spread = table["moran"].round(9), table["spread"]
        extent = " to ".join(dict.fromkeys(map(small_percent, (spread.min(), spread.max()))))
        if len(names) > 1:
            yield (
                f"The {f'{method.noun}s' if method.is_ordination else method.subject(analysis)} have Moran's I from "
                f"{three_decimals(moran.max())} ({moran.idxmax()}) to {three_decimals(moran.min())} "
                f"({moran.idxmin()}), and are each spread over {extent} of the sites."
            )
        else:
            test = f" ({p_clause(table['p_value'].iloc[0])})" if method.is_ordination else ""
            yield (
                f"{names[0]} has Moran's I {three_decimals(moran.iloc[0])}{test}, "
                f"and is spread over {extent} of the sites."
            )
        broad = spread[moran > 0]
        is_smooth = method.style(analysis.settings) == "smooth"
        if not method.is_ordination and not is_smooth and len(broad) and broad.median() < LOCAL:
            spots = "These maps are local spots, which say little about the rest of the map. For broad patterns, use "
            yield Note(spots, Setting("kind", "moran"), " with ", Setting("style", "smooth"), ".")
