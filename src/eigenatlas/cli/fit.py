"""``eigenatlas fit`` and ``eigenatlas report``."""

from collections.abc import Iterator
from functools import cache
from pathlib import Path
from typing import Any

import eigenatlas as ea
from eigenatlas.analysis.pipeline import run_analysis
from eigenatlas.analysis.result import Analysis
from eigenatlas.analysis.settings import Settings
from eigenatlas.analysis.streaming.obstacles import obstacle
from eigenatlas.analysis.streaming.result import StreamedAnalysis
from eigenatlas.cli import inputs, terminal
from eigenatlas.cli import outputs as files
from eigenatlas.cli.file_options import Outputs, Reading, Scaling, WeightsFile
from eigenatlas.io.atomic import check_outputs
from eigenatlas.io.streaming.choice import choose_stream
from eigenatlas.io.streaming.cluster import connected
from eigenatlas.io.streaming.jobs import analyze_batches
from eigenatlas.io.writing import check_writable
from eigenatlas.options import flag
from eigenatlas.report import outline, tables
from eigenatlas.report.blocks import Table, blocks_of
from eigenatlas.report.sections import spatial_method, spectra
from eigenatlas.report.subject import Subject


def run_fit(
    file: str,
    reading: Reading,
    scaling: Scaling,
    weights_file: WeightsFile,
    settings: Settings,
    outputs: Outputs,
    page: Path | None = None,
    title: str | None = None,
) -> None:
    """Refuse impossible outputs before the work, analyse, write, and only then print."""
    files.check_figure_options(outputs)
    check_outputs(
        [page, outputs.scores, outputs.model, weights_file.save_weights],
        [file, reading.join, inputs.weights_path(settings)],
    )
    if outputs.scores is not None:
        check_writable(None, outputs.scores)
    needs_all = obstacle(settings) or inputs.join_obstacle(reading)
    if needs_all is None and weights_file.chosen():
        needs_all = f"{flag(next(iter(weights_file.chosen())))} needs all rows at once"
    with inputs.open_file(file, reading, settings) as request, connected(scaling.scheduler) as cluster:
        stream, notes = choose_stream(
            request, scaling.stream, cluster, needs_all, outputs.scores, settings.mapped > 0
        )
        if stream is not None:
            one_pass = page is None and outputs.figures is None
            analysis = analyze_batches(stream, settings, outputs.scores, one_pass, notes)
        else:
            table = inputs.whole_table(request, reading, notes)
            if outputs.scores is not None:
                check_writable(table, outputs.scores)
            analysis = run_analysis(table, inputs.with_weights_file(table, settings, weights_file))
            weights = analysis.geography.weights if analysis.geography else None
            analysis.notes.extend(files.save_weights(weights, table, weights_file))
    deliver(analysis, outputs, page, title)
    terminal.print_written(filter(None, [weights_file.save_weights]))


def deliver(analysis: Analysis, outputs: Outputs, page: Path | None, title: str | None) -> None:
    """Write the files that were asked for, and then print. A report stands in for the terminal's tables."""
    subject = Subject(analysis)
    document = cache(lambda: outline.document_of(subject))
    notes = list(analysis.notes)
    # Streamed rows were written as they went by.
    if outputs.scores is not None and not isinstance(analysis, StreamedAnalysis):
        notes += files.write_rows(
            analysis.table, analysis.columns(), outputs.scores, lambda: blocks_of(document().sections, Table)
        )
    if outputs.model is not None:
        ea.save(analysis, outputs.model)
        if analysis.settings.method == "gwpca":
            notes.append(
                "A GWPCA model holds every row's values and place. Share it only as you would the data."
            )
    written: list[object] = list(filter(None, [outputs.scores, outputs.model]))
    if page is not None or outputs.figures is not None:
        written += files.write_document(document(), outputs, page, title)

    if outputs.json:
        terminal.print_json(_summary(analysis) | {"findings": outline.findings(subject), "notes": notes})
    else:
        terminal.print_findings(", ".join(outline.facts_of(subject)), outline.findings(subject))
        for each in _tables(analysis) if page is None else ():
            terminal.print_table(each)
    terminal.print_notes(notes)
    terminal.print_written(written)


def _tables(analysis: Analysis) -> Iterator[Table]:
    yield next(tables.variance(analysis))
    yield tables.rules(analysis)
    yield from spatial_method.method_tables(analysis)
    if analysis.spectra is None:
        yield tables.correlations(analysis.fit)
        yield tables.loadings(analysis.fit)
    else:
        yield from spectra.stretch_tables(analysis.spectra)
    yield from tables.supplementary(analysis)
    if analysis.index is not None:
        yield tables.ranking(analysis, analysis.index)
    if analysis.geography is not None:
        yield tables.global_moran(analysis.geography, analysis.settings.alternative)
        yield tables.cluster_counts(analysis.geography)
    if analysis.comparison is not None:
        yield spatial_method.comparison_table(analysis.comparison)


def _summary(analysis: Analysis) -> dict[str, Any]:
    fit, geography, bootstrap = analysis.fit, analysis.geography, analysis.bootstrap
    summary = {
        "method": analysis.settings.method,
        "rows": analysis.rows,
        "total_rows": analysis.total_rows,
        "variables": analysis.variables,
        "eigenvalues": fit.eigenvalues_,
        "n_components": analysis.scores.shape[1],
        "components": list(analysis.scores),
        "explained_variance_ratio": fit.explained_variance_ratio_,
        "loadings": fit.loadings_,
        "correlations": fit.correlations_,
        "rules": analysis.rules["components"],
        "close_components": analysis.close_components,
        "odd_rows": analysis.odd_count if analysis.rows_judged else None,
        "limits": {"T2": analysis.diagnostics.t2_limit, "Q": analysis.diagnostics.q_limit},
    }
    if bootstrap is not None:
        summary["eigenvalue_intervals"] = bootstrap.eigenvalues.T
    if not analysis.supplementary.correlations.empty:
        summary["supplementary_correlations"] = analysis.supplementary.correlations
    if geography is not None:
        summary["moran"] = geography.moran.T
        summary["clusters"] = {name: local.counts for name, local in geography.clusters.items()}
        summary["multivariate"] = {name: local.counts for name, local in geography.multivariate.items()}
    if analysis.spectra is not None:
        importance = analysis.spectra.importance
        summary["axis"] = {"values": importance.axis.values, "unit": importance.axis.unit}
        summary["bands"] = {
            name: getattr(importance, name).to_dict("records") for name in ("strongest", "weakest")
        }
    if analysis.spatial is not None:
        estimator, test = analysis.spatial.estimator, analysis.spatial.test
        names = [name for name in ("bandwidth", "tau", "noise_variance") if hasattr(estimator, f"{name}_")]
        summary |= {name: getattr(estimator, f"{name}_") for name in names}
        summary["test_p_value"] = None if test is None else test.p_value
    if analysis.comparison is not None:
        summary["comparison"] = analysis.comparison.T
    return summary
