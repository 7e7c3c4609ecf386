"""The maps of one attribute."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

from eigenatlas.analysis.map_settings import MapSettings
from eigenatlas.analysis.methods.maps import MapFit, MapMethod
from eigenatlas.errors import InputError
from eigenatlas.notes import Setting
from eigenatlas.phrases import counted
from eigenatlas.spatial import eigenmaps

if TYPE_CHECKING:
    from eigenatlas.analysis.inputs import Inputs
    from eigenatlas.analysis.map_result import EigenmapAnalysis


class AttributeMaps(MapMethod[MapSettings]):
    name = "attribute"
    summary = "patterns of --attribute (the default with it)."
    introduction = (
        "Each map is a principal component of the terms of the attribute's spatial lag. It is strong where extreme "
        "values of the attribute, high or low, lie close together."
    )

    def check(self, settings: MapSettings, /) -> None:
        super().check(settings)
        if settings.attribute is None:
            raise InputError(
                Setting("kind", self.name), " needs a column. Name one with ", Setting("attribute"), "."
            )

    def fit(self, inputs: Inputs[MapSettings], /) -> MapFit:
        settings, dataset = inputs.settings, inputs.dataset
        maps = eigenmaps.AttributeEigenvectors(
            self.count(inputs), style=self.style(settings), seed=settings.seed
        )
        attribute = inputs.places.mean(dataset.table[inputs.codebook.attribute])
        return self.fit_of(inputs, maps.fit(attribute, weights=inputs.weights, geometry=inputs.place_shapes))

    def source_columns(self, inputs: Inputs[MapSettings], /) -> list[str]:
        return [str(inputs.codebook.attribute)]

    def subject(self, analysis: EigenmapAnalysis, /) -> str:
        return f"{counted(len(analysis.statistics), 'map')} of {analysis.roles.label(str(analysis.roles.attribute))}"

    def definitions(self, _settings: MapSettings, /) -> Iterator[str]:
        yield (
            "The maps are the loadings of a centred, unscaled PCA of the terms wᵢⱼ·zⱼ, where z is the "
            "standardised attribute."
        )
