"""What MULTISPATI, GWPCA or SpatialPCA finds, and the four methods side by side."""

from collections.abc import Iterator
from functools import partial
from typing import Any

import pandas as pd

from eigenatlas import plot
from eigenatlas.analysis.methods import METHOD_NAMES, SpatialFit
from eigenatlas.analysis.result import Analysis
from eigenatlas.notes import cautions
from eigenatlas.numbers import general, p_clause, p_value, percent, three_decimals, two_decimals
from eigenatlas.phrases import counted, listed
from eigenatlas.report.blocks import Block, Figure, Paragraph, Section, Table
from eigenatlas.report.subject import Subject

MOST_MAPS = 4
MOST_LEADERS = 3
# A prediction error of this share of the mean's, or more.
USELESS = 0.99
WHAT_FOLLOWS = {
    "multispati": "The sections below show these components. Their scores may correlate with each other, so "
    "an arrow can pass the correlation circle.",
    "gwpca": "Local components have no single set of loadings. So the biplot, loadings and correlations in the "
    "next section are those of the ordinary PCA of the whole map. Maps of scores and clusters are of the local ones.",
    "spatialpca": "The sections below show these factors. A row's scores are those of the surfaces at its "
    "place, so they follow its surroundings more than its own values.",
}


def section(subject: Subject) -> Section | None:
    analysis, spatial = subject.analysis, subject.analysis.spatial
    if spatial is None:
        return None
    method = analysis.settings.method
    figures = {"multispati": _multispati_figures, "gwpca": _gwpca_figures, "spatialpca": _spatialpca_figures}
    blocks: list[Block] = [Paragraph(" ".join(findings(analysis))), *figures[method](subject, spatial)]
    if len(getattr(spatial.estimator, "cross_validation_", ())):
        caption = "The error on rows left out of the fit, for each bandwidth that was tried."
        blocks.append(Figure("bandwidth", caption, lambda ax: plot.bandwidth_curve(spatial.estimator, ax=ax)))
    return Section(
        "method", METHOD_NAMES[method], [*blocks, *method_tables(analysis), Paragraph(WHAT_FOLLOWS[method])]
    )


def comparison_section(subject: Subject) -> Section | None:
    comparison = subject.analysis.comparison
    if comparison is None:
        return None
    return Section(
        "comparison", "The methods compared", [Paragraph(verdict(comparison)), comparison_table(comparison)]
    )


def findings(analysis: Analysis) -> list[str]:
    """The method's own result, in sentences."""
    if analysis.spatial is None:
        return []
    tell = {"multispati": _tell_multispati, "gwpca": _tell_gwpca, "spatialpca": _tell_spatialpca}
    return list(tell[analysis.settings.method](analysis, analysis.spatial.estimator, analysis.spatial.test))


def _doubts(fit: Any) -> list[str]:
    return list(cautions(fit.notes_))


def _length(fit: Any) -> str:
    return general(fit.bandwidth_) + (" m" if fit.radius_ else "")


def _tell_multispati(analysis: Analysis, fit: Any, test: Any) -> Iterator[str]:
    yield (
        f"MULTISPATI trades variance for spatial pattern. Its first component holds "
        f"{percent(fit.explained_variance_ratio_[0])} of the variance, against "
        f"{percent(analysis.pca.explained_variance_ratio_[0])} for the first ordinary one, and has a Moran's I "
        f"of {two_decimals(fit.moran_[0])}."
    )
    if negative := [name for name, value in zip(fit.component_names_, fit.moran_, strict=True) if value < 0]:
        verb = "is a contrast" if len(negative) == 1 else "are contrasts"
        yield f"{listed(negative)} {verb} between neighbours, with a negative Moran's I."
    if test is not None:
        likeness = "more alike" if test.statistic > test.null.mean() else "less alike"
        if test.p_value > analysis.settings.alpha:
            likeness = "not significantly more or less alike"
        yield (
            f"On average over the variables, neighbours are {likeness} than rows arranged at random "
            f"({p_clause(test.p_value)})."
        )


def _tell_gwpca(analysis: Analysis, fit: Any, test: Any) -> Iterator[str]:
    local, first = fit.local_, fit.component_names_[0]
    width = f"the {fit.bandwidth_:,} nearest rows" if fit.adaptive else f"a bandwidth of {_length(fit)}"
    held = "component holds" if fit.n_components_ == 1 else "components hold"
    yield (
        f"GWPCA fits a PCA around each site, with {width}. Its {held} from "
        f"{percent(local.explained.min())} to {percent(local.explained.max())} of the local variance."
    )
    yield from _doubts(fit)
    leading = local.leading(0)[~local.unclear[first].to_numpy()].value_counts()
    if clear := int(leading.sum()):
        noun = "" if analysis.spectra is None else "band "
        leaders = [f"{noun}{name} at {count:,}" for name, count in leading[leading > 0].items()]
        if len(leaders) > MOST_LEADERS + 1:
            leaders[MOST_LEADERS:] = [f"others at {leading.iloc[MOST_LEADERS:].sum():,}"]
        sites = counted(clear, "site") + (" where it is clear" if clear < fit.n_samples_ else "")
        if len(leaders) == 1:
            yield f"At the {sites}, the local {first} is led by {noun}{leading.index[0]}."
        else:
            yield f"Of the {sites}, the local {first} is led by {listed(leaders)}."
    if test is not None:
        chance = test.p_value["both"]
        yield (
            f"The local {first} varies more than if the rows were arranged at random ({p_clause(chance)}). "
            "Smooth scores alone can cause that, so it does not show that the loadings vary."
            if chance <= analysis.settings.alpha
            else f"The local {first} does not vary significantly more than if the rows were arranged at random "
            f"({p_clause(chance)})."
        )


def _tell_spatialpca(analysis: Analysis, fit: Any, _test: Any) -> Iterator[str]:
    ordinary = analysis.pca.explained_variance_ratio_[: fit.n_components_].sum()
    yield (
        f"SpatialPCA fits {counted(fit.n_components_, 'smooth factor')} at a bandwidth of {_length(fit)}, with "
        f"{percent(fit.explained_variance_ratio_.sum())} of the variance, against {percent(ordinary)} for the "
        "ordinary PCA."
    )
    yield from _doubts(fit)


def verdict(comparison: pd.DataFrame) -> str:
    """Which method is best at what."""
    predictions = comparison["prediction_error"]
    best = {
        "keeps the most variance": comparison["variance_kept"],
        "has the smoothest scores": comparison["moran"],
        "best rebuilds held-out rows": -comparison["reconstruction_error"],
        "best predicts held-out rows from their place alone": -predictions.where(predictions < USELESS),
    }
    merits: dict[str, list[str]] = {}
    for merit, column in best.items():
        if column.notna().any():
            merits.setdefault(column.idxmax(), []).append(merit)
    told = [f"{method} {listed(own)}." for method, own in merits.items()]
    if not (predictions < USELESS).any():
        told.append("From a held-out row's place alone, none predicts it clearly better than the mean does.")
    return " ".join(told)


def comparison_table(comparison: pd.DataFrame) -> Table:
    names = {"moran": "Moran's I"}
    frame = comparison.rename(columns=lambda name: names.get(name, name.replace("_", " ")))
    caption = (
        "Errors are on held-out sites, as a share of the error of using the mean. Reconstruction uses a row's own "
        "values, and prediction only its place. Judge by these two: GWPCA keeps more variance, and SpatialPCA's "
        "scores are smoother, by construction."
    )
    return Table("Methods compared", frame, caption, percent, {"Moran's I": three_decimals})


def method_tables(analysis: Analysis) -> Iterator[Table]:
    if analysis.spatial is None:
        return
    fit, test, name = (
        analysis.spatial.estimator,
        analysis.spatial.test,
        METHOD_NAMES[analysis.settings.method],
    )
    if analysis.settings.method != "gwpca":
        frame = fit.variance_table_.rename(columns={"moran": "Moran's I"}).rename_axis("component")
        caption = "The share is that of the table's total variance."
        if analysis.settings.method == "spatialpca":
            caption += f" τ, the model's variance of a factor over that of the noise, is {general(fit.tau_)}."
        yield Table(
            f"{name} components",
            frame,
            caption,
            three_decimals,
            dict.fromkeys(["share", "cumulative"], percent),
        )
        return
    frame = fit.local_.shares.quantile([0, 0.25, 0.5, 0.75, 1]).T.set_axis(
        ["min", "25%", "median", "75%", "max"], axis=1
    )
    frame["unclear sites"] = fit.local_.unclear.sum()
    yield Table(
        "Local variance", frame.rename_axis("component"), "Each component's share, over the sites.", percent
    )
    if test is not None:
        caption = (
            f"The first component's spread over the sites, against {test.permutations:,} random arrangements. "
            'The findings quote the row "both", which takes its size and its direction together.'
        )
        if len(fit.cross_validation_):
            caption += (
                " The chosen bandwidth would bias the test, so it tries others and shows the strongest."
            )
        frame = test.table.rename(columns={"p_value": "p"}).rename_axis("spread of")
        yield Table("Monte Carlo test", frame, caption, formats={"p": p_value})


def _multispati_figures(subject: Subject, spatial: SpatialFit) -> Iterator[Figure]:
    caption = "Each eigenvalue is the variance of the scores times their Moran's I."
    yield Figure("variance-moran", caption, lambda ax: plot.variance_moran(spatial.estimator, ax=ax))
    names = spatial.estimator.component_names_[:MOST_MAPS] if subject.analysis.shapes is not None else []
    for number, name in enumerate(names, start=1):
        caption = f"The lagged scores of {name}: the mean of each row's neighbours."
        lags = spatial.columns[f"{name}_lag"]
        yield Figure(f"lagged-scores-{number}", caption, partial(_value_map, subject, lags))


def _value_map(subject: Subject, values: pd.Series, ax: Any) -> object:
    return plot.value_map(values, subject.outlines, ax=ax)


def _gwpca_figures(subject: Subject, spatial: SpatialFit) -> Iterator[Figure]:
    fit, first = spatial.estimator, spatial.estimator.component_names_[0]

    def loading_map(variable: str, ax: Any) -> object:
        return plot.local_loading_map(fit, subject.outlines, variable, ax=ax)

    caption = "The share of the local variance that the components hold."
    yield Figure("local-variance", caption, lambda ax: plot.local_variance_map(fit, subject.outlines, ax=ax))
    caption = f"The variable with the largest loading on the local {first}."
    yield Figure(
        "leading-variable", caption, lambda ax: plot.leading_variable_map(fit, subject.outlines, ax=ax)
    )
    for number, variable in enumerate(spatial.mapped_loadings, start=1):
        caption = f"The loading of {variable} on the local {first}."
        yield Figure(f"local-loading-{number}", caption, partial(loading_map, variable))


def _spatialpca_figures(subject: Subject, spatial: SpatialFit) -> Iterator[Figure]:
    def surface(position: int, ax: Any) -> object:
        return plot.score_surface(spatial.estimator, subject.analysis.shapes, position, ax=ax)

    for position, name in enumerate(spatial.estimator.component_names_[:MOST_MAPS]):
        yield Figure(f"surface-{position + 1}", f"{name} as a smooth surface.", partial(surface, position))
