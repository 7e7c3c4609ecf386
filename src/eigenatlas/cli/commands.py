"""The commands and their options. Each imports its work when it runs, so ``--help`` loads no numerical library."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

import typer

from eigenatlas.analysis.registry import COMPONENTS, EIGENMAPS
from eigenatlas.cli.binding import with_options
from eigenatlas.errors import InputError
from eigenatlas.jobs import options as files
from eigenatlas.notes import Setting
from eigenatlas.options import Options, option

DataFile = Annotated[
    str,
    typer.Argument(
        metavar="FILE",
        help="A CSV, workbook, Parquet file or folder, shapefile, GeoPackage or GeoJSON; - reads standard input.",
        show_default=False,
    ),
]
Page = Annotated[
    Path | None,
    typer.Option("--output", "-o", metavar="FILE", help="The report. Default: named after the data."),
]
Title = Annotated[str | None, typer.Option("--title", metavar="TEXT", help="The report's heading.")]

NO_MAPS_SAVED = (
    "Nothing was saved. -o maps.html writes a report that draws the maps, "
    "and --scores FILE writes them as columns."
)


@dataclass(frozen=True, kw_only=True)
class Printing(Options):
    json: bool = option(False, files.WRITING, "Print one JSON object instead of tables.")


def demo(
    kind: Annotated[str, typer.Argument(metavar="[map|spectra]", help="Which example.")] = "map",
    output: Page = None,
) -> None:
    """Write a report on Georgia's counties in the 1990 census, or on simulated spectra."""
    from eigenatlas.cli.demo import run_demo

    run_demo(kind, output)


def report(file: DataFile, options: dict[str, Any], output: Page = None, title: Title = None) -> None:
    """Write the analysis of a file as one HTML page that works offline."""
    from eigenatlas.cli.running import analyze

    name = Path(file).absolute().name.removesuffix(".gz")
    page = output or Path("report.html" if file == "-" else f"{Path(name).stem}.html")
    analyze(COMPONENTS, file, options, page, title, print_tables=False)


def fit(file: DataFile, options: dict[str, Any]) -> None:
    """Print the principal components of a file, and save the scores or the model."""
    from eigenatlas.cli.running import analyze

    analyze(COMPONENTS, file, options)


def apply(
    model: Annotated[
        Path, typer.Argument(metavar="MODEL", help="A file saved by --model.", show_default=False)
    ],
    file: DataFile,
    options: dict[str, Any],
) -> None:
    """Score the rows of a file with a saved model's means, scales and loadings."""
    from eigenatlas.cli import running

    running.apply(model, file, options)


def eigenmaps(
    file: DataFile,
    options: dict[str, Any],
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Write a report with the maps.")
    ] = None,
    title: Title = None,
) -> None:
    """Turn space into variables: eigenvector maps to look at, screen columns with and regress on."""
    from eigenatlas.cli.running import analyze

    if title is not None and output is None:
        raise InputError(Setting("title"), " is the heading of a report. Name one with -o.")
    analyze(EIGENMAPS, file, options | {"stream": False}, output, title, unsaved_hint=NO_MAPS_SAVED)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"eigenatlas {version('eigenatlas')}")
        raise typer.Exit


def _before_any_command(
    _version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version and exit."),
    ] = False,
) -> None:
    """Holds the options that belong to no command."""


def build_app() -> typer.Typer:
    """The command line, with the options of every method and finding in the registry."""
    app = typer.Typer(
        name="eigenatlas",
        help="Principal components that people can read, for tables, spectra and maps.",
        epilog="New here? Run `eigenatlas demo`, then `eigenatlas report YOUR_FILE`.",
        callback=_before_any_command,
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"]},
    )
    shared = (files.ScoresOutput, Printing, files.Reading, files.Joining)
    analysing = (*shared, files.FiguresOutput, files.WeightsFile)
    fitting = (*analysing, files.ModelOutput, files.Scaling, COMPONENTS.settings)
    for command in (
        demo,
        with_options(report, *fitting),
        with_options(fit, *fitting),
        with_options(apply, *shared, files.Scaling, files.TableLayout),
        with_options(eigenmaps, *analysing, EIGENMAPS.settings),
    ):
        app.command()(command)
    return app
