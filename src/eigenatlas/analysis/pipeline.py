"""The way from a table to an `Analysis`."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from eigenatlas import spectra as spectral_toolkit
from eigenatlas.analysis import fitting, methods, reading, spectral
from eigenatlas.analysis.counts import size_notes
from eigenatlas.analysis.geography import find_geography
from eigenatlas.analysis.model import Step
from eigenatlas.analysis.neighbours import build_weights
from eigenatlas.analysis.plan import Plan, make_plan
from eigenatlas.analysis.result import Analysis
from eigenatlas.analysis.rows import choose_rows, require_enough_rows, supplementary_notes, supplementary_rows
from eigenatlas.analysis.settings import Settings
from eigenatlas.arrays import Mask
from eigenatlas.data.frames import as_frame
from eigenatlas.pca import PCA


def analyze(table: Any, variables: Sequence[str] | str | None = None, **options: Any) -> Analysis:
    """Run what the command line runs: choose the columns, fit a PCA, and find where its components cluster.

    Args:
        table: A DataFrame, or a GeoDataFrame for maps. Polars and Arrow tables and 2-D arrays work too.
        variables: Names or patterns of the columns to analyse. By default the bands, if the table holds
            spectra, and otherwise every numeric column that is not an identifier, a coordinate, the shapes'
            own area or length, or constant.
        **options: Any option of ``eigenatlas fit`` from "Columns" on, with underscores for hyphens.

    >>> from sklearn.datasets import load_iris
    >>> analysis = analyze(load_iris(as_frame=True).frame, group="target")
    >>> analysis.rows, list(analysis.scores)
    (150, ['PC1', 'PC2'])
    """
    return run_analysis(table, Settings.of({"variables": variables, **options}))


def run_analysis(data: Any, asked: Settings) -> Analysis:
    """`analyze`, for settings that are already checked."""
    table = spectral.arranged(as_frame(data), asked)
    notes = list(table.attrs.get("notes", ()))
    require_enough_rows(len(table))
    table, grouped = spectral.with_groups(table, asked, notes)
    plan = make_plan(table, grouped, notes)
    settings, roles = plan.settings, plan.roles

    offered = ~supplementary_rows(table, settings.supplementary_rows)
    notes += supplementary_notes(int((~offered).sum()))
    measured = plan.measured(table)
    values = _fit_steps(plan.steps, measured, offered, notes)
    rows = choose_rows(table, values, offered, roles, settings, notes)

    pca = fitting.unfitted_pca(settings, list(values.columns)).fit(
        rows.of(values), sample_weight=rows.weights
    )
    notes += fit_notes(pca, plan, asked, table)

    on_map = methods.without_method_kernel(settings)
    weights = (
        build_weights(table, on_map, notes) if settings.method == "multispati" or settings.compare else None
    )
    if settings.method == "pca":
        spatial, fit, scores = None, pca, pca.project(values)
    else:
        spatial, scores = methods.fit_method(pca, table, values, weights, settings, notes)
        fit = pca if settings.method in fitting.SHARING_LOADINGS else spatial.estimator
    plane = fitting.plane_of(fit, settings.plane)
    if settings.index is not None:
        fitting.find_component(pca, settings.index)
    # Spectra are wide by nature, and their report has no maps to spend its time on.
    budget = 1.0 if plan.bands is None else 3.0
    return Analysis(
        table=table,
        settings=asked,
        roles=roles,
        values=values,
        fit_rows=rows,
        model=plan.model(pca if spatial is None else spatial.estimator),
        pca=pca,
        scores=scores,
        plane=plane,
        diagnostics=reading.diagnose_rows(pca, values, rows.used, settings.odd_alpha),
        supplementary=reading.relate_supplementary(
            pca, table, values, rows, roles, with_group=spatial is None
        ),
        bootstrap=None
        if spatial
        else reading.resample(pca, table, values, rows, roles, settings, budget, notes),
        geography=find_geography(table, values, scores, weights, on_map, notes),
        spectra=spectra_of(plan, measured, fit, plane),
        spatial=spatial,
        comparison=methods.compare(pca, table, values, weights, spatial, settings.style, notes)
        if settings.compare
        else None,
        notes=notes,
    )


def fit_notes(pca: PCA, plan: Plan, asked: Settings, table: pd.DataFrame) -> list[str]:
    """What the fit decided and what it shows about the variables. The table's first rows are enough."""
    notes = [*pca.notes_, *fitting.choice_notes(pca, asked)]
    if plan.bands is not None:
        return [*notes, *spectral.noise_notes(pca, asked)]
    return [*notes, *size_notes(pca, table)] if plan.roles.per is None else notes


def spectra_of(
    plan: Plan, measured: pd.DataFrame, fit: Any, plane: tuple[int, ...]
) -> spectral.Spectra | None:
    """The spectral side of the result, if the plan found bands."""
    if plan.bands is None:
        return None
    axis = plan.bands.axis_
    importance = spectral_toolkit.band_importance(fit, axis, plane if len(plane) == 2 else (0, 1))
    return spectral.Spectra(axis, measured, importance)


def _fit_steps(steps: list[Step], values: pd.DataFrame, offered: Mask, notes: list[str]) -> pd.DataFrame:
    """Each step learns from the offered rows alone, so that supplementary rows cannot change the fit."""
    for step in steps:
        step.fit(values if offered.all() else values[offered])
        notes += getattr(step, "notes_", ())
        values = step.transform(values)
    return values
