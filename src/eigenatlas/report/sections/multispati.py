"""What MULTISPATI finds."""

from collections.abc import Iterator
from functools import partial
from typing import Any

from eigenatlas import plot
from eigenatlas.analysis.component_result import Analysis
from eigenatlas.report.blocks import Figure, Section, Table
from eigenatlas.report.sections.spatial_method import MOST_MAPS, method_section, variance_table
from eigenatlas.report.subject import Subject

WHAT_FOLLOWS = (
    "The sections below show these components. Their scores may correlate with each other, so an arrow can pass "
    "the correlation circle."
)


def section(subject: Subject) -> Section:
    return method_section(subject.analysis, [*_figures(subject), *tables(subject.analysis)], WHAT_FOLLOWS)


def tables(analysis: Analysis) -> list[Table]:
    return [variance_table(analysis)]


def _figures(subject: Subject) -> Iterator[Figure]:
    fit, lags = subject.fit, subject.analysis.fitted.columns
    assert lags is not None

    def lag_map(name: str, ax: Any) -> object:
        return plot.value_map(
            subject.analysis.inputs.places.pick(lags[f"{name}_lag"]), subject.outlines, ax=ax
        )

    caption = "Each eigenvalue is the variance of the scores times their Moran's I."
    yield Figure("variance-moran", caption, lambda ax: plot.variance_moran(fit, ax=ax))
    names = fit.component_names_[:MOST_MAPS] if subject.analysis.shapes is not None else []
    for number, name in enumerate(names, start=1):
        caption = f"The lagged scores of {name}: the mean of each row's neighbours."
        yield Figure(f"lagged-scores-{number}", caption, partial(lag_map, name))
