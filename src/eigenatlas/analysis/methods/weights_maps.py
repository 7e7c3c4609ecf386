"""A PCA of the weights matrix."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from eigenatlas.analysis.map_settings import MapSettings
from eigenatlas.analysis.methods.maps import MapFit, MapMethod
from eigenatlas.phrases import counted
from eigenatlas.spatial import eigenmaps

if TYPE_CHECKING:
    from eigenatlas.analysis.inputs import Inputs
    from eigenatlas.analysis.map_result import EigenmapAnalysis


class WeightsMaps(MapMethod[MapSettings]):
    name = "weights"
    summary = "a PCA of the weights."
    is_from_weights = True
    introduction = (
        "Each map is a principal component of the weights matrix. No column of the table went into it."
    )

    def fit(self, inputs: Inputs[MapSettings], /) -> MapFit:
        settings = inputs.settings
        maps = eigenmaps.WeightsEigenvectors(
            self.count(inputs), style=self.style(settings), seed=settings.seed
        )
        return self.fit_of(inputs, maps.fit(inputs.weights, geometry=inputs.place_shapes))

    def subject(self, analysis: EigenmapAnalysis, /) -> str:
        return f"{counted(len(analysis.statistics), 'component')} of the weights"

    def definitions(self, _settings: MapSettings, /) -> Iterator[str]:
        yield "The maps are the loadings of a centred and scaled PCA of the weights."
