"""MNF: an image's components in order of signal to noise."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING, Any

from eigenatlas import spatial
from eigenatlas.analysis.methods.components import ComponentFit
from eigenatlas.analysis.methods.spatial import SpatialMethod
from eigenatlas.analysis.settings import Settings
from eigenatlas.errors import InputError
from eigenatlas.notes import Note, Setting
from eigenatlas.numbers import percent
from eigenatlas.phrases import counted, listed

if TYPE_CHECKING:
    from eigenatlas.analysis.component_result import Analysis
    from eigenatlas.analysis.inputs import Inputs
    from eigenatlas.analysis.methods import Summarizer

# At this eigenvalue a component holds as much signal as noise.
EVEN = 2.0


class MnfMethod(SpatialMethod[Settings]):
    name = "mnf"
    title = "MNF"
    summary = "an image's components in order of signal to noise."
    stores = "eigenatlas.spatial:MNF"
    needs_all_rows = False
    is_linear = True
    counts_itself = True
    refuses_categories = "it measures noise by differences between numbers"
    untested = "MNF picks its scores for their spatial pattern"
    conventions = (
        "MNF takes half the covariance of the differences between each pixel and its lower right neighbour for that "
        "of the noise, so texture as fine as a pixel counts as noise. The noise of a score has variance 1.",
        "A loading is what a component adds to a band. Shares are of the variance that each component restores.",
    )

    def check_columns(self, inputs: Inputs[Settings], /) -> None:
        if inputs.pixels is None:
            needs = Note(
                Setting("method", self.name),
                " needs an image, or spectra whose columns x and y form a grid. ",
            )
            if not inputs.is_whole:
                raise InputError(needs, "Those must be read whole, with ", Setting("stream", False), ".")
            raise InputError(
                needs, "For rows with shapes, ", Setting("method", "multispati"), " does the like."
            )
        super().check_columns(inputs)

    def summarizer(self, inputs: Inputs[Settings], /) -> Summarizer:
        from eigenatlas.spatial.mnf.pairs import Differences

        assert inputs.pixels is not None
        return partial(Differences.of_lines, width=inputs.pixels.grid.width)

    def fit(self, inputs: Inputs[Settings], /) -> ComponentFit:
        from eigenatlas.analysis.ordinary_pca import FEWEST_IMAGES
        from eigenatlas.spatial.mnf.cubes import Cube

        pca, totals = self.ordinary_pca(inputs), inputs.totals
        assert inputs.pixels is not None
        if totals is None:
            moments = Cube.of(inputs.pixels.image(inputs.values)).moments()
        else:
            moments = totals.moments, totals.method.moments
        shared = self.arguments(inputs, pca)
        fit = spatial.MNF(scale=shared["scale"], ddof=shared["ddof"])
        count = pca.n_components_
        if inputs.settings.components is None:
            fit.fit_moments(*moments, inputs.values.columns)
            count = min(max(_clear(fit), pca.min_components, FEWEST_IMAGES), fit.n_components_)
            chose = "Kept the MNF components that have more signal than noise, and at least three. "
            inputs.notes.append(Note(chose, Setting("components"), " takes a count."))
        fit.set_params(n_components=count, orient=shared["orient"], names=shared["names"])
        inputs.add_notes(fit.fit_moments(*moments, inputs.values.columns).notes_)
        return ComponentFit(fit, pca)

    def json(self, analysis: Analysis, /) -> dict[str, Any]:
        return {"noise": analysis.fit.noise_std_}

    def sentences(self, analysis: Analysis, /) -> Iterator[str]:
        fit = analysis.fit
        clear, leading = _clear(fit), [f"{value:,.2f}" for value in fit.explained_variance_[:3]]
        first = "The first has" if len(leading) == 1 else f"The first {len(leading)} have"
        yield f"MNF orders components by signal to noise. {first} {listed(leading)} times the variance of noise."
        kept = counted(fit.n_components_, "that is kept holds", "that are kept hold")
        yield (
            f"Of its {len(fit.eigenvalues_):,} components, {counted(clear, 'has', 'have') if clear else 'none has'} "
            f"more signal than noise. The {kept} {percent(fit.explained_variance_ratio_.sum())} of the variance."
        )


def _clear(fit: Any) -> int:
    return int((fit.eigenvalues_ > EVEN).sum())
