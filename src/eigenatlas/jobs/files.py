"""The commands as Python functions."""

from collections.abc import Sequence
from typing import Any, Unpack

from eigenatlas.analysis.applying import Applied
from eigenatlas.analysis.component_result import Analysis
from eigenatlas.analysis.keywords import AnalyzeOptions, LayoutOptions, RowOptions
from eigenatlas.analysis.model import Model
from eigenatlas.analysis.registry import COMPONENTS
from eigenatlas.errors import errors_worded
from eigenatlas.jobs.options import FileName, Job
from eigenatlas.jobs.runner import run_analysis, run_model
from eigenatlas.notes import Setting
from eigenatlas.options import require_known


class TableOptions(LayoutOptions, total=False):
    """How a file is read and given shapes: the keywords of `read`, and those of a join."""

    sheet: str | int | None
    layer: str | int | None
    separator: str | None
    decimal: str | None
    encoding: str | None
    header_row: int | None
    last_row: int | None
    xy: str | Sequence[str] | None
    crs: Any
    join: FileName | None
    on: str | None
    join_layer: str | None


class FileOptions(TableOptions, total=False):
    """The same, with the files of neighbours and of figures."""

    weights_id: str | None
    weights_values: str
    save_weights: FileName | None
    figures: FileName | None
    figure_format: str
    diagnostics: bool


class AnalyzeFileOptions(FileOptions, AnalyzeOptions, total=False):
    """The further keywords of `analyze_file`."""

    model: FileName | None


class ApplyFileOptions(FileOptions, RowOptions, total=False):
    """The further keywords of `apply_file`."""


def analyze_file(
    source: FileName,
    variables: Sequence[str] | str | None = None,
    *,
    scores: FileName | None = None,
    stream: bool | None = None,
    scheduler: Any = None,
    one_pass: bool = False,
    **options: Unpack[AnalyzeFileOptions],
) -> Analysis:
    """Run ``eigenatlas fit``: `read` and `analyze` in one step, in batches if the file is large.

    A streamed fit equals the one in memory.

    >>> from libpysal.examples import get_path
    >>> analyze_file(get_path("G_utm.shp"), "Pct*", mapped=0, resamples=0).rows
    159

    Args:
        source: A file, or a folder of Parquet files or of an image's bands.
        variables: As in `analyze`.
        scores: A file to write every row to, with its results beside it.
        stream: Whether to read in batches. By default, if the table has 256 MiB or more and nothing that
            is asked for needs all rows at once.
        scheduler: The address of a Dask scheduler, a ``distributed.Client``, or a cluster such as
            ``LocalCluster``. Its workers stream the file, or run the resampling if the file is read whole.
        one_pass: Whether to stop after the fit if nothing else needs a second pass. A streamed result then
            has no sample and no odd rows, and gives no report.
        **options: Any other option of ``eigenatlas fit``, with underscores for hyphens.

    Returns:
        The analysis. If it was streamed, its ``table``, ``values``, ``scores`` and ``diagnostics`` hold a sample
        of the rows (see ``is_sampled``), and everything else is of them all.
    """
    given = {"variables": variables, "scores": scores, "stream": stream, "scheduler": scheduler, **options}
    with errors_worded(Setting.as_keyword):
        require_known(options, [*AnalyzeFileOptions.__optional_keys__, *COMPONENTS.settings.setting_names()])
        job = Job.of(source, given)
        return run_analysis(job, COMPONENTS, COMPONENTS.settings.of(given), one_pass)[0]


def apply_file(
    model: Any,
    source: FileName,
    scores: FileName | None = None,
    *,
    stream: bool | None = None,
    scheduler: Any = None,
    **options: Unpack[ApplyFileOptions],
) -> Applied:
    """Run ``eigenatlas apply``: score a file's rows with a model, in batches if the file is large.

    >>> from libpysal.examples import get_path
    >>> analysis = analyze_file(get_path("G_utm.shp"), "Pct*", mapped=0, resamples=0)
    >>> apply_file(analysis, get_path("G_utm.shp")).rows
    159

    Args:
        model: A `Model`, an `Analysis` or a fitted estimator.
        source: A file, or a folder of Parquet files or of an image's bands.
        scores: A file to write every row to, with its results beside it.
        stream: As in `analyze_file`.
        scheduler: As in `analyze_file`.
        **options: Any other option of ``eigenatlas apply``, with underscores for hyphens.

    Returns:
        How many rows were scored and how many are odd, the results of the first rows, notes, and the findings.
        `write_report` makes a report of it.
    """
    given = {"scores": scores, "stream": stream, "scheduler": scheduler, **options}
    with errors_worded(Setting.as_keyword):
        require_known(options, list(ApplyFileOptions.__optional_keys__))
        job = Job.of(source, given)
        return Applied.of(run_model(job, Model.of(model), given)[0])
