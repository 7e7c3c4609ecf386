"""What the components mean."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from eigenatlas import plot
from eigenatlas.analysis.component_result import Analysis
from eigenatlas.report import tables
from eigenatlas.report.blocks import Block, Bullets, Figure, Section, Table
from eigenatlas.report.subject import Subject

COMPONENTS_WITH_LOADINGS = 3


def section(subject: Subject) -> Section:
    scope = subject.analysis.method.scope_caption
    blocks = [
        replace(each, caption=each.caption + scope) if isinstance(each, Figure | Table) else each
        for each in _blocks(subject)
    ]
    if subject.has_long_names:
        blocks = [replace(each, wide=True) if isinstance(each, Figure) else each for each in blocks]
    return Section("meaning", "What they mean", blocks)


def terminal(analysis: Analysis) -> Iterator[Table]:
    if analysis.spectra is None:
        yield tables.correlations(analysis.fit)
        yield tables.loadings(analysis.fit)
    yield from tables.supplementary(analysis)


def _blocks(subject: Subject) -> Iterator[Block]:
    analysis, fit = subject.analysis, subject.fit
    yield Bullets(analysis.sentences("meaning"))
    yield biplot(subject)
    if analysis.spectra is None and len(analysis.plane) == 2:
        yield _circle(subject)
    intervals = (
        "" if analysis.bootstrap is None else f", with {analysis.bootstrap.level:.0%} bootstrap intervals"
    )
    for position, name in enumerate(fit.component_names_[:COMPONENTS_WITH_LOADINGS]):
        draw = partial(_loadings, subject, position)
        yield Figure(f"loadings-{position + 1}", f"The loadings of {name}{intervals}.", draw)
    if analysis.spectra is None:
        yield from _first_component(subject)
        yield tables.correlations(fit)
    yield from tables.supplementary(analysis)
    yield tables.loadings(fit)
    if analysis.spectra is None:
        yield from tables.variable_details(analysis)


def _loadings(subject: Subject, position: int, ax: Any) -> object:
    bootstrap, spectra = subject.analysis.bootstrap, subject.analysis.spectra
    if bootstrap is not None:
        low, high = (end.rename(subject.labels) for end in (bootstrap.loadings_low, bootstrap.loadings_high))
        bootstrap = replace(bootstrap, loadings_low=low, loadings_high=high)
    if spectra is None:
        return plot.loadings(subject.fit, position, bootstrap, ax=ax)
    return plot.spectral_loadings(subject.fit, spectra.axis, position, bootstrap, ax=ax)


def biplot(subject: Subject) -> Figure:
    analysis = subject.analysis
    with_arrows = analysis.spectra is None

    def draw(ax: Any) -> object:
        return plot.biplot(
            subject.fit,
            subject.rows,
            components=analysis.plane if len(analysis.plane) == 2 else (0, 1),
            groups=subject.groups,
            labels=analysis.labels,
            ellipses=None if analysis.groups is None else analysis.settings.ellipses,
            level=analysis.settings.level,
            sample_weight=analysis.fit_rows.weights_of_all,
            arrows=with_arrows,
            ax=ax,
            null=analysis.inputs.null,
        )

    sample = subject.sampling
    if not with_arrows:
        return Figure(
            "scores",
            "Each point is a spectrum. Similar spectra lie close together." + sample,
            draw,
            wide=True,
        )
    caption = "Points are rows and arrows are variables. A row far along an arrow is high in that variable."
    return Figure("biplot", caption + sample, draw)


def _circle(subject: Subject) -> Figure:
    extra = subject.analysis.supplementary.correlations.rename(subject.labels)
    return Figure(
        "correlation-circle",
        "A variable that reaches the circle is fully described by these two components. Long arrows that "
        "point the same way are correlated.",
        lambda ax: plot.correlation_circle(
            subject.fit, subject.analysis.plane, supplementary=None if extra.empty else extra, ax=ax
        ),
    )


def _first_component(subject: Subject) -> Iterator[Figure]:
    fit, first = subject.fit, subject.fit.component_names_[0]
    caption = f"How much of {first} each variable makes up."
    yield Figure("contributions-1", caption, lambda ax: plot.contributions(fit, ax=ax))
    caption = f"Each line is a row: its score on {first}, then its values of the variables that matter most."
    caption += subject.sampling
    yield Figure(
        "parallel-coordinates-1", caption, lambda ax: plot.parallel_coordinates(fit, subject.rows, ax=ax)
    )
