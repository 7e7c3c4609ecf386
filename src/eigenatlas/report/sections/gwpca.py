"""What GWPCA finds."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

from eigenatlas import plot
from eigenatlas.analysis.component_result import Analysis
from eigenatlas.analysis.methods.gwpca import quoted_measure
from eigenatlas.numbers import p_value, percent
from eigenatlas.report.blocks import Figure, Section, Table
from eigenatlas.report.labels import labelled_fit
from eigenatlas.report.sections.spatial_method import bandwidth_figures, method_section
from eigenatlas.report.subject import Subject

WHAT_FOLLOWS = (
    "Local components have no single set of loadings. So the biplot, loadings and correlations in the next section "
    "are those of the ordinary PCA of the whole map. Maps of scores and clusters are of the local ones."
)


def section(subject: Subject) -> Section:
    return method_section(subject.analysis, [*_figures(subject), *tables(subject.analysis)], WHAT_FOLLOWS)


def tables(analysis: Analysis) -> Iterator[Table]:
    fit, test = analysis.fitted.estimator, analysis.fitted.test
    frame = fit.local_.shares.quantile([0, 0.25, 0.5, 0.75, 1]).T
    frame = frame.set_axis(["min", "25%", "median", "75%", "max"], axis="columns").rename_axis("component")
    frame["unclear sites"] = fit.local_.unclear.sum()
    yield Table("Local variance", frame, "Each component's share, over the sites.", percent)
    if test is not None:
        caption = (
            f"The spread over the sites of the first component's size, its direction and both, against {test.against}. "
            f'The findings quote the row "{quoted_measure(test)}".'
        )
        if len(fit.cross_validation_):
            caption += (
                " The chosen bandwidth would bias the test, so it tries others and shows the strongest."
            )
        frame = test.table.rename(columns={"p_value": "p"}).rename_axis("spread of")
        yield Table("Monte Carlo test", frame, caption, formats={"p": p_value})


def _figures(subject: Subject) -> Iterator[Figure]:
    fit = subject.analysis.fitted.estimator
    first, local = (
        fit.component_names_[0],
        replace(fit.local_, pca=labelled_fit(fit.local_.pca, subject.labels)),
    )

    def loading_map(variable: str, ax: Any) -> object:
        return plot.local_loading_map(local, subject.outlines, variable, ax=ax)

    caption = "The share of the local variance that the components hold."
    yield Figure("local-variance", caption, lambda ax: plot.local_variance_map(fit, subject.outlines, ax=ax))
    caption = f"The variable with the largest loading on the local {first}."
    yield Figure(
        "leading-variable",
        caption,
        lambda ax: plot.leading_variable_map(local, subject.outlines, ax=ax),
        wide=subject.has_long_names,
    )
    for number, name in enumerate(subject.analysis.fitted.mapped_loadings, start=1):
        variable = subject.labels.get(name, name)
        caption = f"The loading of {variable} on the local {first}."
        yield Figure(f"local-loading-{number}", caption, partial(loading_map, variable))
    yield from bandwidth_figures(fit)
