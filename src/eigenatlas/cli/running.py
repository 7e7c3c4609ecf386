"""Running a command's job, and printing what it found once every file is written."""

from pathlib import Path
from typing import Any

import eigenatlas as ea
from eigenatlas.analysis.result import Result
from eigenatlas.analysis.settings import Settings
from eigenatlas.analysis.workflow import Workflow
from eigenatlas.cli import terminal
from eigenatlas.data.names import split_names
from eigenatlas.jobs.drafting import write_draft
from eigenatlas.jobs.options import Job
from eigenatlas.jobs.runner import run_analysis, run_model
from eigenatlas.phrases import counted
from eigenatlas.report import outline
from eigenatlas.report.blocks import Table


def analyze(
    workflow: Workflow,
    file: str,
    options: dict[str, Any],
    page: Path | None = None,
    title: str | None = None,
    print_tables: bool = True,
    unsaved_hint: str | None = None,
) -> None:
    """``fit``, ``report`` and ``eigenmaps``. ``unsaved_hint`` is for a run that writes nothing."""
    as_json, job = options.pop("json", False), _job(file, options, page=page, title=title)
    result, written = run_analysis(job, workflow, workflow.settings.of(options), one_pass=True)
    if unsaved_hint and not written and not as_json:
        result.notes.append(unsaved_hint)
    show(result, written, as_json, print_tables)


def show(
    result: Result[Any], written: list[object], as_json: bool = False, print_tables: bool = False
) -> None:
    """Print the findings, the notes, and the names of the files that were written."""
    if as_json:
        terminal.print_json(result.json() | {"findings": result.sentences(), "notes": result.notes})
    else:
        terminal.print_findings(", ".join(result.facts), result.sentences())
        for table in outline.terminal_tables(result) if print_tables else ():
            terminal.print_table(table)
    terminal.print_notes(result.notes)
    terminal.print_written(written)


def draft(file: str, options: dict[str, Any], output: Path) -> None:
    job = _job(file, options)
    inputs = write_draft(job, Settings.of(options), output)
    codebook = inputs.codebook
    found = f"{counted(len(codebook.variables), 'variable')} among {counted(len(codebook.entries), 'column')}"
    terminal.print_findings(found, ["Edit the codebook in a spreadsheet, and pass it with --codebook."])
    terminal.print_notes(inputs.notes)
    terminal.print_written([output])


def apply(model_file: Path, file: str, options: dict[str, Any]) -> None:
    as_json, job = options.pop("json", False), _job(file, options)
    model = ea.Model.of(ea.load(model_file))
    applied = run_model(job, model, options, model_file)
    if as_json:
        fit = model.method.described(model.estimator)
        terminal.print_json(
            {
                "rows": applied.rows,
                "total_rows": applied.total_rows,
                "variables": fit.variables_,
                "eigenvalues": fit.eigenvalues_,
                "n_components": len(fit.component_names_),
                "odd_rows": applied.odd_count,
                "notes": applied.notes,
            }
        )
    else:
        results, odd = applied.first_rows, counted(applied.odd_count, "row is", "rows are")
        findings = [f"{odd} odd for this model."] if "odd" in results else []
        terminal.print_findings(f"Scored {applied.rows:,} of {counted(applied.total_rows, 'row')}", findings)
        if job.scores.scores is None:
            numbered = results.set_axis(range(1, len(results) + 1)).rename_axis("row")
            is_whole = len(results) == applied.total_rows
            title = "Scores" if is_whole else f"Scores of the first {len(results)} rows; --scores writes all"
            terminal.print_table(Table(title, numbered))
    terminal.print_notes(applied.notes)
    terminal.print_written(filter(None, [job.scores.scores]))


def _job(file: str, options: dict[str, Any], **others: Any) -> Job:
    if "gaps" in options:
        options["gaps"] = list(split_names(options["gaps"]))
    return Job.of(file, options, **others)
