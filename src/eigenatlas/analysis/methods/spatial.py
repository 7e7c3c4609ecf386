"""What the PCAs that use where rows are have in common."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from eigenatlas.analysis.methods.components import ComponentMethod, S
from eigenatlas.analysis.settings import METHODS, Settings
from eigenatlas.notes import Note, Setting
from eigenatlas.numbers import general
from eigenatlas.options import at_least, option

if TYPE_CHECKING:
    from eigenatlas.analysis.component_result import Analysis
    from eigenatlas.analysis.inputs import Inputs
    from eigenatlas.pca import PCA


@dataclass(frozen=True, kw_only=True)
class ShuffleSettings(Settings):
    shuffles: int | None = option(
        None,
        METHODS,
        "MULTISPATI and GWPCA: random tables in their test, or 0 for none. By default 999 and 99, "
        "and none for a large table.",
        "N",
        parse=int,
        check=at_least(0),
    )


class SpatialMethod(ComponentMethod[S]):
    """It is fitted on the values and the number of components of the ordinary PCA."""

    def arguments(self, inputs: Inputs[S], pca: PCA) -> dict[str, Any]:
        """The arguments that its estimator shares with the ordinary PCA."""
        from eigenatlas.analysis.ordinary_pca import naming_options

        shared = {"scale": pca.scaling_, "ddof": pca.ddof, "seed": pca.seed, "missing": "drop"}
        return shared | naming_options(
            inputs.settings, list(inputs.values.columns), inputs.codebook.directions
        )

    def ordinary_pca(self, inputs: Inputs[S]) -> PCA:
        if inputs.places.repeat:
            inputs.notes.append(f"{self.title} is fitted to the means of the {len(inputs.places):,} places.")
        return super().ordinary_pca(inputs)

    def shuffles(self, inputs: Inputs[ShuffleSettings], usual: int, most_rows: int) -> int:
        """How many shuffles the test gets: unasked, the ``usual`` number on up to ``most_rows`` rows."""
        if inputs.settings.shuffles is not None:
            return inputs.settings.shuffles
        if min(inputs.row_counts.used, len(inputs.places)) <= most_rows:
            return usual
        skipped = f"Skipped the test of {self.title}, which is slow above {most_rows:,} rows. "
        inputs.notes.append(Note(skipped, Setting("shuffles", usual), " runs it."))
        return 0

    def json(self, analysis: Analysis, /) -> dict[str, Any]:
        test = analysis.fitted.test
        return {"test_p_value": None if test is None else test.p_value}


def bandwidth_phrase(estimator: Any) -> str:
    """A fixed bandwidth, with its unit."""
    return general(estimator.bandwidth_) + (" m" if estimator.radius_ or estimator.unit_ else " map units")
