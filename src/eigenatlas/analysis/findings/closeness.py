"""Components that could swap or mix in another sample."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from eigenatlas import pca as toolkit
from eigenatlas.analysis.findings import Finding
from eigenatlas.phrases import listed

if TYPE_CHECKING:
    from eigenatlas.analysis.component_result import Analysis

Pairs = list[tuple[str, str]]


class ClosenessFinding(Finding["Analysis", Pairs]):
    name = "closeness"
    streams = True
    on_demand = True

    def compute(self, analysis: Analysis, /) -> Pairs:
        bootstrap = analysis.bootstrap
        return list(toolkit.close_components(analysis.pca) if bootstrap is None else bootstrap.close)

    def json(self, _analysis: Analysis, pairs: Pairs, /) -> dict[str, Any]:
        return {"close_components": pairs}

    def sentences(self, analysis: Analysis, pairs: Pairs, /) -> Iterator[str]:
        # The pairs are the ordinary PCA's, and would be mistaken for those of a method that runs beside it.
        if not pairs or analysis.spatial is not None:
            return
        chains: list[list[str]] = []
        for first, second in pairs:
            if chains and chains[-1][-1] == first:
                chains[-1].append(second)
            else:
                chains.append([first, second])
        named = [listed(chain) if len(chain) == 2 else f"{chain[0]} to {chain[-1]}" for chain in chains]
        also = (
            f" The same holds for {listed(named[1:], limit=2, conjunction='and for')}." if named[1:] else ""
        )
        yield f"{named[0]} are too close in variance to tell apart: another sample could swap or mix them.{also}"
