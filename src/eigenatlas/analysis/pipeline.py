"""The one way through: source, codebook, steps, method, findings."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, Unpack

from eigenatlas.analysis.keywords import AnalyzeOptions, EigenmapOptions
from eigenatlas.analysis.preparation import prepare
from eigenatlas.analysis.registry import COMPONENTS, EIGENMAPS
from eigenatlas.analysis.second_pass import second_pass
from eigenatlas.analysis.settings import SharedSettings
from eigenatlas.analysis.workflow import Workflow
from eigenatlas.data.dataset import as_dataset
from eigenatlas.data.source import Sink, Source, TableSource
from eigenatlas.errors import errors_worded
from eigenatlas.notes import Setting, worded

if TYPE_CHECKING:
    from eigenatlas.analysis.component_result import Analysis
    from eigenatlas.analysis.map_result import EigenmapAnalysis


def analyze(
    table: Any, variables: Sequence[str] | str | None = None, **options: Unpack[AnalyzeOptions]
) -> "Analysis":
    """Run what the command line runs: choose the columns, fit a PCA, and find where its components cluster.

    >>> from sklearn.datasets import load_iris
    >>> analysis = analyze(load_iris(as_frame=True).frame, group="target")
    >>> analysis.rows, list(analysis.scores)
    (150, ['PC1', 'PC2'])

    Args:
        table: A DataFrame, or a GeoDataFrame for maps. Polars and Arrow tables and 2-D arrays work too.
        variables: Names or patterns of the columns to analyse. By default the bands, if the table holds
            spectra, and otherwise every numeric column that is not an identifier, a coordinate, the shapes'
            own area or length, or constant.
        **options: Any option of ``eigenatlas fit`` from "Columns" on, with underscores for hyphens.

    Returns:
        The fit, the scores and the findings, with a note on each choice that was made for you.
    """
    return _on_table(COMPONENTS, table, {"variables": variables, **options})


def analyze_eigenmaps(table: Any, **options: Unpack[EigenmapOptions]) -> "EigenmapAnalysis":
    """Run what ``eigenatlas eigenmaps`` runs: find maps, screen the columns, and compare models of a response.

    >>> import pandas as pd
    >>> from eigenatlas.weights import distance_band
    >>> line = distance_band([[position, 0] for position in range(20)])
    >>> table = pd.DataFrame({"rain": [position**0.5 for position in range(20)]})
    >>> analyze_eigenmaps(table, weights=line, components=2).screening.r_squared.round(2)
          MEM1  MEM2
    rain  0.89  0.04

    Args:
        table: A GeoDataFrame; or any table, with ``weights=`` or ``kind="pcoa"``.
        **options: Any option of ``eigenatlas eigenmaps`` from "Maps" on, with underscores for hyphens.

    Returns:
        The maps, the columns that resemble them, and the models of the response.
    """
    return _on_table(EIGENMAPS, table, options)


def _on_table(workflow: Workflow, table: Any, options: Mapping[str, Any]) -> Any:
    with errors_worded(Setting.as_keyword):
        return run(workflow, TableSource(as_dataset(table)), workflow.settings.of(options))


def run(
    workflow: Workflow,
    source: Source,
    settings: SharedSettings,
    sink: Sink | None = None,
    one_pass: bool = False,
) -> Any:
    """Analyse a source.

    Args:
        workflow: The methods and findings to choose from.
        source: The rows.
        settings: The options, as an instance of the workflow's class for them.
        sink: Where every row goes with its results.
        one_pass: Whether to read a streamed table again only if the sink or a finding insists.
    """
    method = workflow.method_for(settings)
    inputs = prepare(source, settings, method)
    findings = [
        each for each in workflow.findings if (source.is_whole or each.streams) and each.applies(inputs)
    ]
    if method.needs_weights or any(each.needs_weights for each in findings):
        _ = inputs.weights
    result = workflow.result_type(workflow, inputs, method.fit(inputs), findings)
    if sink is not None:
        sink.expect(inputs.plan.columns)
    if not source.is_whole:
        result = second_pass(result, source, sink, one_pass)
    for finding in findings:
        if not finding.on_demand:
            result.found(finding.name)
    if source.is_whole and sink is not None:
        sink.collect(sink.saver(result.dataset, result.columns(), (0, 0, 0)))
    result.notes[:] = [worded(note, Setting.as_keyword) for note in result.notes]
    return result
