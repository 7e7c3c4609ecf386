"""The report of an eigenvector analysis: answers first, then the maps and tables, then how it was done."""

from collections.abc import Callable, Iterator
from functools import cache
from typing import Any

import pandas as pd

from eigenatlas import plot
from eigenatlas.analysis.eigenmaps import EigenmapAnalysis
from eigenatlas.numbers import three_decimals
from eigenatlas.phrases import counted
from eigenatlas.report import eigenmaps_sentences as sentences
from eigenatlas.report import eigenmaps_tables as tables
from eigenatlas.report import reproduce
from eigenatlas.report.blocks import Block, Bullets, Document, Figure, Paragraph, Section
from eigenatlas.report.sections.method import notes_section
from eigenatlas.spatial.eigenmaps import Regression, Screening

MOST_PANELS = 12
PANEL_PIXELS = 220
MOST_PAIRS_DRAWN = 3

INTRODUCTIONS = {
    "moran": "Each map is a pattern that the neighbours alone make possible: no column of the table went into "
    "it. The MEM maps run from the broadest to finer ones, and are uncorrelated with each other.",
    "attribute": "Each map is a principal component of the terms of the attribute's spatial lag. It is strong "
    "where extreme values of the attribute, high or low, lie close together.",
    "weights": "Each map is a principal component of the weights matrix. No column of the table went into it.",
    "pcoa": "The coordinates place the rows so that the distances between them match those in the variables as "
    "well as a few dimensions can.",
}
DEFINITIONS = {
    "smooth": "Smooth maps solve (D − S)v = λDv for the smallest λ, where S = (W + W')/2 and D holds its row "
    "sums. They are then centred and made orthonormal in order.",
    "moran": "{which} are eigenvectors of J·S·J, where S = (W + W')/2 and J centres.",
    "attribute": "The maps are the loadings of a centred, unscaled PCA of the terms wᵢⱼ·zⱼ, where z is the "
    "standardised attribute.",
    "weights": "The maps are the loadings of a centred and scaled PCA of the weights.",
    "pcoa": "The coordinates are eigenvectors of −J·D²·J/2, times the roots of their eigenvalues, where D "
    "holds the distances and J centres. Shares are of the sum of all eigenvalues.",
}


def document_of(analysis: EigenmapAnalysis) -> Document:
    """The report, before it is laid out or any figure is drawn."""
    source = analysis.table.attrs.get("source", "-")
    what = "Principal coordinates" if analysis.settings.map_kind == "pcoa" else "Eigenvector maps"
    grid = _Grids(analysis.shapes)
    sections = [
        Section("in-short", "In short", [Bullets(sentences.findings(analysis))]),
        Section("maps", f"The {sentences.noun_of(analysis)}s", list(_maps(analysis, grid))),
    ]
    if analysis.screening is not None:
        blocks = list(_screening(analysis, analysis.screening, grid))
        sections.append(Section("screening", "Which columns resemble them", blocks))
    if analysis.regression is not None:
        blocks = list(_regression(analysis, analysis.regression, grid))
        sections.append(Section("regression", f"Models of {analysis.regression.response}", blocks))
    sections += [
        notes_section(analysis.notes),
        Section("conventions", "Conventions", [Bullets(list(_conventions(analysis)))]),
        reproduce.section(analysis.table, analysis.settings, "eigenmaps", "analyze_eigenmaps"),
    ]
    return Document(what if source == "-" else f"{what} of {source}", facts_of(analysis), sections)


def facts_of(analysis: EigenmapAnalysis) -> list[str]:
    """The size of the analysis in a few words."""
    rows = counted(len(analysis.table), "row")
    links = [] if analysis.weights is None else [counted(analysis.weights.sparse.nnz, "link")]
    used = rows if analysis.rows == len(analysis.table) else f"{analysis.rows:,} of {rows}"
    return [used, *links, sentences.subject_of(analysis)]


class _Grids:
    """Makes grids of maps that share one preparation of the shapes, and none for a table without shapes."""

    def __init__(self, shapes: Any) -> None:
        self._drawable = shapes is not None
        self._outlines: Callable[[], Any] = cache(lambda: plot.Outlines.of(shapes, PANEL_PIXELS))

    def __call__(self, name: str, caption: str, panels: pd.DataFrame, **options: Any) -> Iterator[Figure]:
        def draw(ax: Any) -> object:
            from eigenatlas.plot.eigenmaps import map_grid

            return map_grid(panels, self._outlines(), ax=ax, **options)

        if self._drawable:
            yield Figure(name, caption, draw, wide=True)


def _maps(analysis: EigenmapAnalysis, grid: _Grids) -> Iterator[Block]:
    yield Paragraph(INTRODUCTIONS[analysis.settings.map_kind])
    own = [] if analysis.roles.attribute is None else [analysis.roles.attribute]
    shown = _shown(analysis, MOST_PANELS - len(own))
    caption = f"The {sentences.subject_of(analysis)}"
    if len(shown) < len(analysis.statistics):
        caption = f"{len(shown)} of the {sentences.subject_of(analysis)}"
    caption += f", after {own[0]} itself." if own else "."
    panels = pd.concat([analysis.table[own], analysis.maps[shown]], axis="columns")
    notes = [*(None for _ in own), *(_map_note(analysis, name) for name in shown)]
    yield from grid("maps", f"{caption} A map's sign is arbitrary.", panels, notes=notes)
    if analysis.settings.map_kind == "pcoa" and len(analysis.statistics) > 1:
        yield Figure("coordinates", "The rows on the first two coordinates.", _ordination(analysis))
    yield tables.maps(analysis)


def _shown(analysis: EigenmapAnalysis, room: int) -> list[str]:
    """The maps to draw: the first of each sign, then those that a model uses, then the next in order."""
    names = list(analysis.maps.columns)
    models = analysis.regression.models.values() if analysis.regression else ()
    used = {term for model in models for term in model.coefficients.index}
    leading = {*names[:3], *[name for name in names if name.startswith("NEG")][:3]}
    chosen = sorted(names, key=lambda name: (name not in leading, name not in used))[:room]
    return [name for name in names if name in chosen]


def _map_note(analysis: EigenmapAnalysis, name: str) -> str:
    found = analysis.statistics.loc[name]
    moran = f"Moran's I {three_decimals(found['moran'])}, " if "moran" in found else ""
    return f"{moran}spread {tables.share(found['spread'])}"


def _ordination(analysis: EigenmapAnalysis) -> Callable[[Any], object]:
    def draw(ax: Any) -> object:
        from eigenatlas.plot.eigenmaps import ordination

        return ordination(analysis.estimator, ax=ax)

    return draw


def _screening(analysis: EigenmapAnalysis, screening: Screening, grid: _Grids) -> Iterator[Block]:
    yield Paragraph(
        "Every column is regressed on every map. This describes, and does not test: two unrelated patterns "
        "that are both smooth often correlate strongly, so ordinary p-values would be far too small."
    )
    best = screening.table.drop_duplicates("variable").head(MOST_PAIRS_DRAWN)
    if len(best):
        turned = analysis.maps[best["map"]] * [1 if r > 0 else -1 for r in best["correlation"]]
        names = [
            name if r > 0 else f"{name}, reversed"
            for name, r in zip(best["map"], best["correlation"], strict=True)
        ]
        panels = pd.concat(
            [analysis.table[best["variable"]], turned.set_axis(names, axis="columns")], axis="columns"
        )
        notes = [*(None for _ in names), *(f"R² {three_decimals(value)}" for value in best["r_squared"])]
        caption = "The columns that most resemble a map, and then those maps."
        yield from grid("resemblances", caption, panels, notes=notes, columns=max(2, len(best)))
        yield tables.pairs(screening)
    yield tables.all_pairs(screening)


def _regression(analysis: EigenmapAnalysis, regression: Regression, grid: _Grids) -> Iterator[Block]:
    yield Paragraph(
        "Clustered residuals mean that a model misses something spatial, and that its p-values are too small. "
        "So are they if its maps were built from the response, or picked by looking at it, whether by "
        "filtering or from the screening above."
    )
    yield tables.models(regression)
    yield from tables.filtering(regression)
    residuals = {
        f"Residuals, {tables.MODEL_NAMES[name]}": model.residuals for name, model in regression.models.items()
    }
    notes = [f"Moran's I {three_decimals(model.moran.statistic)}" for model in regression.models.values()]
    panels = pd.concat([analysis.table[[analysis.roles.response]], pd.DataFrame(residuals)], axis="columns")
    caption = f"{regression.response} about its mean, and what each model leaves of it, all on one scale."
    yield from grid("residuals", caption, panels, notes=[None, *notes], shared=True)
    yield tables.coefficients(regression)


def _conventions(analysis: EigenmapAnalysis) -> Iterator[str]:
    settings = analysis.settings
    if settings.map_style == "smooth":
        yield DEFINITIONS["smooth"]
    if settings.map_style != "smooth" or settings.negative:
        yield DEFINITIONS[settings.map_kind].format(
            which="Negative maps" if settings.map_style == "smooth" else "The maps"
        )
    length = "" if settings.map_kind == "pcoa" else " has unit length, and"
    yield f"Each map{length} points the way that makes its largest value positive. Its spread is (Σv²)² / (n·Σv⁴)."
    if analysis.weights is not None:
        style = "scaled so that each row's sum to 1" if settings.test_style == "row" else "used as they are"
        yield (
            f"Neighbours are by {analysis.weights.description}. In Moran's I and in lags, their weights are "
            f"{style}. The test of a map is two-sided, under randomisation."
        )
    if analysis.regression is not None:
        sides = "two-sided" if settings.alternative == "two-sided" else f"one-sided ({settings.alternative})"
        yield (
            f"All models are fitted by least squares to the same {counted(analysis.regression.rows, 'row')}. The "
            f"test of their residuals is {sides}, at {settings.alpha:g}, with Cliff and Ord's moments."
        )
        yield "The AIC is −2·log-likelihood + 2·coefficients. R counts the variance too, and prints 2 more."
