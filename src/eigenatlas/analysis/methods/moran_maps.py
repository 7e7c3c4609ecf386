"""Moran eigenvector maps: the patterns that the neighbours alone make possible."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING

from eigenatlas.analysis.map_settings import MAPS, MapSettings
from eigenatlas.analysis.methods.maps import MapFit, MapMethod
from eigenatlas.options import at_least, option
from eigenatlas.phrases import counted
from eigenatlas.spatial import eigenmaps

if TYPE_CHECKING:
    from eigenatlas.analysis.inputs import Inputs
    from eigenatlas.analysis.map_result import EigenmapAnalysis


@dataclass(frozen=True, kw_only=True)
class MoranSettings(MapSettings):
    negative: int = option(
        0,
        MAPS,
        "How many negative Moran maps to add, in which neighbours differ.",
        "N",
        parse=int,
        check=at_least(0),
    )


class MoranMaps(MapMethod[MoranSettings]):
    name = "moran"
    summary = "patterns of the neighbours alone (the default)."
    settings = MoranSettings
    styles = ("smooth", "row", "raw")
    default_count = 8
    is_from_weights = True
    introduction = (
        "Each map is a pattern that the neighbours alone make possible: no column of the table went into it. The "
        "MEM maps run from the broadest to finer ones, and are uncorrelated with each other."
    )

    def fewest_maps(self, settings: MoranSettings, /) -> int:
        return 0 if settings.negative else 1

    def fit(self, inputs: Inputs[MoranSettings], /) -> MapFit:
        settings = inputs.settings
        maps = eigenmaps.MoranEigenvectors(
            self.count(inputs), n_negative=settings.negative, style=self.style(settings), seed=settings.seed
        )
        return self.fit_of(inputs, maps.fit(inputs.weights, geometry=inputs.place_shapes))

    def subject(self, analysis: EigenmapAnalysis, /) -> str:
        return counted(len(analysis.statistics), "Moran eigenvector map")

    def definitions(self, settings: MoranSettings, /) -> Iterator[str]:
        is_smooth = self.style(settings) == "smooth"
        if is_smooth:
            yield (
                "Smooth maps solve (D − S)v = λDv for the smallest λ, where S = (W + W')/2 and D holds its row "
                "sums. They are then centred and made orthonormal in order."
            )
        if settings.negative or not is_smooth:
            which = "Negative maps" if is_smooth else "The maps"
            yield f"{which} are eigenvectors of J·S·J, where S = (W + W')/2 and J centres."
