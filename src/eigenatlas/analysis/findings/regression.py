"""Models of a response, with and without eigenvector maps."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from math import isnan
from typing import TYPE_CHECKING, Any

from eigenatlas.analysis.findings import Finding
from eigenatlas.analysis.map_settings import REGRESSION, MapSettings
from eigenatlas.errors import InputError
from eigenatlas.notes import Note, Setting
from eigenatlas.numbers import p_clause
from eigenatlas.options import number_or_text, option
from eigenatlas.phrases import counted, listed, set_off
from eigenatlas.spatial import eigenmaps
from eigenatlas.validation import fraction

if TYPE_CHECKING:
    import pandas as pd

    from eigenatlas.analysis.inputs import Inputs
    from eigenatlas.analysis.map_result import EigenmapAnalysis
    from eigenatlas.data.codebook import Codebook
    from eigenatlas.spatial.eigenmaps.least_squares import LinearModel

TESTED = {"two-sided": "autocorrelation", "greater": "clustering", "less": "alternation between neighbours"}


@dataclass(frozen=True, kw_only=True)
class RegressionSettings(MapSettings):
    maps: Sequence[str] = option(
        (),
        REGRESSION,
        "The maps to add, by number or name: 4, or 1-3,NEG1, or all, or none. By default all, or none "
        "with --filter.",
        "MAPS",
        many=True,
    )
    slx: bool = option(False, REGRESSION, "Also fit a model with the predictors' spatial lags.")
    alpha: float = option(
        0.05,
        REGRESSION,
        "The significance level of the residuals' test.",
        "LEVEL",
        parse=number_or_text,
        check=fraction,
    )
    alternative: str = option(
        "two-sided",
        REGRESSION,
        "The residuals' test; greater gives the p-values of spdep.",
        choices=tuple(TESTED),
    )


class RegressionFinding(Finding["EigenmapAnalysis", "eigenmaps.Regression"]):
    name = "regression"
    settings = RegressionSettings
    needs_weights = True

    def check(self, settings: RegressionSettings, /) -> None:
        if settings.response is None and (idle := next(iter(settings.chosen(REGRESSION)), None)):
            belongs = " belongs to a regression. Name the column to explain with "
            raise InputError(Setting(idle), belongs, Setting("response"), ".")
        if settings.slx and not settings.predictors:
            adds = " adds the predictors' spatial lags. Name some with "
            raise InputError(Setting("slx", True), adds, Setting("predictors"), ".")

    def applies(self, inputs: Inputs[Any], /) -> bool:
        return inputs.codebook.response is not None

    def compute(self, analysis: EigenmapAnalysis, /) -> eigenmaps.Regression:
        settings, roles, maps, table = (
            regression_settings(analysis),
            analysis.roles,
            analysis.inputs.places.mean(analysis.fitted.maps),
            _by_place(analysis),
        )
        chosen = choose_maps(settings.maps or ["none" if settings.filter else "all"], list(maps.columns))
        regression = eigenmaps.regress(
            table[roles.response],
            table[roles.predictors],
            weights=analysis.weights,
            maps=maps[chosen] if chosen else None,
            slx=settings.slx,
            candidates=maps if settings.filter else None,
            style=analysis.method.test_style(settings),
            alpha=settings.alpha,
            alternative=settings.alternative,
            maps_of_response=roles.response in analysis.method.source_columns(analysis.inputs),
        )
        analysis.notes.extend(regression.notes)
        return regression

    def columns(self, analysis: EigenmapAnalysis, regression: eigenmaps.Regression, /) -> pd.DataFrame:
        residuals = {
            f"residual_{name}": model.residuals.to_numpy()[analysis.inputs.places.codes]
            for name, model in regression.models.items()
        }
        return analysis.maps[[]].assign(**residuals)

    def json(self, _analysis: EigenmapAnalysis, regression: eigenmaps.Regression, /) -> dict[str, Any]:
        models = {
            name: {
                "coefficients": model.coefficients.T,
                "r_squared": model.r_squared,
                "adjusted_r_squared": model.adjusted_r_squared,
                "aic": model.aic,
                "moran": asdict(model.moran),
            }
            for name, model in regression.models.items()
        }
        picked = list(regression.steps.index)
        return {
            "regression": {
                "response": regression.response,
                "rows": regression.rows,
                "models": models,
                "picked": picked,
            }
        }

    def sentences(self, analysis: EigenmapAnalysis, regression: eigenmaps.Regression, /) -> Iterator[str]:
        settings, plain = regression_settings(analysis), regression.models["plain"]
        [response] = set_off([analysis.roles.label(regression.response)])
        terms = set_off(term_label(analysis.roles, term) for term in plain.coefficients.index[1:])
        if terms:
            yield (
                f"{response} on {listed(terms, 4)} has R² {plain.r_squared:.4f}. "
                f"The residuals {_verdict(plain, settings)}."
            )
        else:
            yield f"The values of {response} {_verdict(plain, settings)}."
        for name, model in regression.models.items():
            added = list(model.coefficients.index[len(terms) + 1 :])
            if name == "filtered" and not added:
                needed = plain.moran.p_value <= settings.alpha
                yield "Filtering found no map that helps." if needed else "Filtering had nothing to remove."
            elif added:
                what = listed(added) if len(added) <= 4 else counted(len(added), "map")
                start = {
                    "maps": f"With {what},",
                    "slx": "With spatial lags,",
                    "filtered": f"Filtering adds {what}; then",
                }
                change = model.aic - plain.aic
                yield (
                    f"{start[name]} R² is {model.r_squared:.4f} and the AIC {'falls' if change < 0 else 'rises'} by "
                    f"{abs(change):,.1f}. The residuals {_verdict(model, settings)}."
                )


def _by_place(analysis: EigenmapAnalysis) -> pd.DataFrame:
    """The response and the predictors. If places repeat, each has its means over the rows that have them all."""
    from eigenatlas.data.frames import is_numeric

    places, roles = analysis.inputs.places, analysis.roles
    table = analysis.dataset.table[[roles.response, *roles.predictors]]
    if not places.repeat:
        return table
    complete, merged = table.notna().all(axis="columns").to_numpy(), places.pick(table).copy()
    for name, column in table.items():
        if is_numeric(column.dtype):
            merged[name] = places.mean(column, complete).to_numpy()
        elif column.groupby(places.codes).nunique().max() > 1:
            raise InputError(
                f"The regression takes each place once, and the category in {name} differs between the rows of "
                "some. Leave it out of ",
                Setting("predictors"),
                ", or analyse one of its categories at a time.",
            )
        else:
            merged[name] = column.groupby(places.codes).first().array
    return merged


def term_label(codebook: Codebook, term: str) -> str:
    """A model's term, which may be a predictor, its lag or one of its categories, with that predictor's label."""
    for name in sorted(codebook.predictors, key=len, reverse=True):
        if found := re.fullmatch(f"(lag of )?{re.escape(name)}( = .*)?", term, re.DOTALL):
            return f"{found[1] or ''}{codebook.label(name)}{found[2] or ''}"
    return term


def regression_settings(analysis: EigenmapAnalysis) -> RegressionSettings:
    assert isinstance(analysis.settings, RegressionSettings)
    return analysis.settings


def _verdict(model: LinearModel, settings: RegressionSettings) -> str:
    test = model.moran
    if isnan(test.p_value):
        return f"have a Moran's I of {test.statistic:z.4f}, which is not tested because the maps come from the response"
    state = f"show no significant {TESTED[settings.alternative]}"
    if test.p_value <= settings.alpha:
        state = "are spatially clustered" if test.z > 0 else "alternate between neighbours"
    return f"{state} (Moran's I {test.statistic:z.4f}, {p_clause(test.p_value)})"


def choose_maps(requests: Sequence[str], names: list[str]) -> list[str]:
    """The maps that numbers from 1, ranges, names, "all" or "none" mean.

    >>> choose_maps(["3,1-2", "neg1"], ["MEM1", "MEM2", "MEM3", "NEG1"])
    ['MEM3', 'MEM1', 'MEM2', 'NEG1']
    """
    from eigenatlas.data.names import split_names

    return list(dict.fromkeys(name for request in split_names(requests) for name in _meant(request, names)))


def _meant(request: str, names: list[str]) -> list[str]:
    spellings = {"none": [], "all": names} | {name.casefold(): [name] for name in names}
    span = re.fullmatch(r"(\d{1,9})(?:\s*[-:]\s*(\d{1,9}))?", request)
    if span and 1 <= int(span[1]) <= int(span[2] or span[1]) <= len(names):
        return names[int(span[1]) - 1 : int(span[2] or span[1])]
    if request.casefold() in spellings:
        return spellings[request.casefold()]
    raise InputError(
        Setting("maps"),
        f" has {request!r}, which is not among the {counted(len(names), 'map')}: {listed(names)}. ",
        Note("Give their names or numbers from 1, or find more maps with ", Setting("components"), "."),
    )
