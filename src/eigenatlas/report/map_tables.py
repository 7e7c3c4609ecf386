"""The tables of an eigenvector analysis, each described once for the page, the terminal and the workbook."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import TYPE_CHECKING

import pandas as pd

from eigenatlas.analysis.findings.regression import term_label
from eigenatlas.numbers import general, p_value, percent, small_percent, three_decimals, two_decimals
from eigenatlas.report.blocks import Table

if TYPE_CHECKING:
    from eigenatlas.analysis.map_result import EigenmapAnalysis
    from eigenatlas.data.codebook import Codebook
    from eigenatlas.spatial.eigenmaps import Regression, Screening

MODEL_NAMES = {"plain": "plain", "maps": "with maps", "slx": "with lags", "filtered": "filtered"}
HEADINGS = {
    "moran": "Moran's I",
    "expectation": "expected",
    "p_value": "p",
    "r_squared": "R²",
    "correlation": "r",
    "standard_error": "standard error",
}
FIT_ROWS = {
    "r_squared": "R²",
    "adjusted_r_squared": "adjusted R²",
    "aic": "AIC",
    "moran": "residuals' Moran's I",
    "moran_expectation": "its expected value",
    "moran_z": "its z",
    "moran_p_value": "its p",
}
TEST_FORMATS = {"Moran's I": three_decimals, "expected": three_decimals, "z": two_decimals, "p": p_value}
MOST_OPEN_ROWS = 25


def maps(analysis: EigenmapAnalysis) -> Table:
    frame = analysis.statistics.drop(columns=["variance"], errors="ignore").rename(columns=HEADINGS)
    caption = (
        "Spread is the share of the sites that a map effectively covers; a plain wave covers about half."
    )
    if not analysis.method.is_ordination:
        frame = frame.drop(columns=["z", "p"])
    if analysis.method.style(analysis.settings) == "smooth":
        caption += " A smooth map's eigenvalue is its roughness: the smaller, the broader."
    formats = TEST_FORMATS | {"spread": small_percent, "share": percent}
    return Table("Maps", frame, caption, formats=formats, folded=len(frame) > MOST_OPEN_ROWS)


def pairs(screening: Screening) -> Table:
    frame = screening.table.set_index("variable").rename(columns=HEADINGS)
    if frame["rows"].nunique() == 1:
        frame = frame.drop(columns="rows")
    caption = f"Each column on one map at a time, where R² is at least {screening.floor:g}."
    formats = dict.fromkeys(["R²", "r"], three_decimals)
    return Table("Screening", frame, caption, formats=formats, folded=len(frame) > 2 * MOST_OPEN_ROWS)


def all_pairs(screening: Screening) -> Table:
    frame = pd.concat([screening.together.rename("all maps"), screening.r_squared], axis="columns")
    frame = frame.sort_values("all maps", ascending=False, kind="stable").rename_axis("variable")
    caption = "The R² of every column on all the maps together, and on each."
    return Table("Every R²", frame, caption, two_decimals, folded=frame.size > 300, shaded=True)


def _by_size(value: float) -> str:
    """One column holds an R², an AIC and coefficients, so the size of a number sets its decimals.

    >>> _by_size(0.089348), _by_size(8.981118), _by_size(1300.6575), _by_size(2e-7)
    ('0.0893', '8.981', '1,300.7', '2e-07')
    """
    if 0 < abs(value) < 1e-3 or abs(value) >= 1e9:
        return general(value)
    return f"{value:z,.{4 if abs(value) < 1 else 3 if abs(value) < 100 else 1}f}"


def models(regression: Regression, codebook: Codebook) -> Table:
    fits = regression.fits.loc[list(FIT_ROWS)].rename(index=FIT_ROWS)
    frame = (
        pd.concat([fits, regression.coefficients.rename(partial(term_label, codebook))])
        .rename(columns=MODEL_NAMES)
        .rename_axis(None)
    )
    response = codebook.label(regression.response)
    caption = f"How well each model of {response} fits, and then its coefficients. A lower AIC is better."
    return Table("Models", frame, caption, _by_size)


def coefficients(regression: Regression, codebook: Codebook) -> Table:
    parts = {
        MODEL_NAMES[name]: model.coefficients.rename(partial(term_label, codebook))
        for name, model in regression.models.items()
    }
    frame = pd.concat(parts, names=["model"]).rename(columns=HEADINGS)
    frame.loc[frame["p"].isna(), ["standard error", "t"]] = float("nan")
    frame = frame.dropna(axis="columns", how="all")
    caption = (
        "A term is tested only where the residuals show no autocorrelation, and no map was built from the "
        "response or picked by filtering. Maps themselves are not tested."
    )
    return Table("Coefficients", frame, caption, formats={"t": two_decimals, "p": p_value}, folded=True)


def filtering(regression: Regression) -> Iterator[Table]:
    if len(regression.steps):
        frame = regression.steps.drop(columns="variance").rename(columns=HEADINGS).rename_axis("map added")
        caption = "The residuals' test after each map that filtering picked."
        yield Table("Filtering", frame, caption, formats=TEST_FORMATS, folded=len(frame) > MOST_OPEN_ROWS)
