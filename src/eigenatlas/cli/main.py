"""The commands. Each imports its work when it runs, so that ``--help`` loads no numerical library."""

import gc
import signal
import sys
from pathlib import Path
from typing import Annotated, NoReturn

import typer

from eigenatlas import progress
from eigenatlas.analysis import settings as steps
from eigenatlas.analysis.settings import Settings
from eigenatlas.cli import file_options
from eigenatlas.cli.binding import with_options
from eigenatlas.cli.eigenmaps_command import eigenmaps
from eigenatlas.cli.file_options import Outputs, Reading, Scaling, WeightsFile
from eigenatlas.cli.parameters import DataFile, Page, Title
from eigenatlas.cli.startup import hasten_imports
from eigenatlas.errors import InputError

BAD_INPUT = 2

app = typer.Typer(
    name="eigenatlas",
    help="Principal components that people can read, for tables, spectra and maps.",
    epilog="New here? Run `eigenatlas demo`, then `eigenatlas report YOUR_FILE`.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)
grouped = with_options(
    file_options.WRITING,
    file_options.READING,
    file_options.PLACING,
    file_options.SCALING,
    steps.COLUMNS,
    steps.PREPARING,
    steps.SPECTRA,
    steps.COMPONENTS,
    steps.CERTAINTY,
    steps.NEIGHBOURS,
    steps.CLUSTERS,
    steps.METHODS,
)


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"eigenatlas {version('eigenatlas')}")
        raise typer.Exit


@app.callback()
def _before_any_command(
    _version: Annotated[
        bool,
        typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version and exit."),
    ] = False,
) -> None:
    progress.log_lines.set(True)


@app.command()
def demo(
    kind: Annotated[str, typer.Argument(metavar="[map|spectra]", help="Which example.")] = "map",
    output: Page = None,
) -> None:
    """Write a report on Georgia's counties in the 1990 census, or on simulated spectra."""
    from eigenatlas.cli.demo import run_demo

    run_demo(kind, output)


@app.command()
@grouped
def report(
    file: DataFile,
    reading: Reading,
    scaling: Scaling,
    weights_file: WeightsFile,
    settings: Settings,
    outputs: Outputs,
    output: Page = None,
    title: Title = None,
) -> None:
    """Write the analysis of a file as one HTML page that works offline."""
    from eigenatlas.cli.fit import run_fit

    page = output or file_options.default_page(file)
    run_fit(file, reading, scaling, weights_file, settings, outputs, page, title)


@app.command()
@grouped
def fit(
    file: DataFile,
    reading: Reading,
    scaling: Scaling,
    weights_file: WeightsFile,
    settings: Settings,
    outputs: Outputs,
) -> None:
    """Print the principal components of a file, and save the scores or the model."""
    from eigenatlas.cli.fit import run_fit

    run_fit(file, reading, scaling, weights_file, settings, outputs)


@app.command()
@grouped
def apply(
    model: Annotated[
        Path, typer.Argument(metavar="MODEL", help="A file saved by --model.", show_default=False)
    ],
    file: DataFile,
    reading: Reading,
    scaling: Scaling,
    layout: file_options.Layout,
    outputs: file_options.AppliedOutputs,
) -> None:
    """Score the rows of a file with a saved model's means, scales and loadings."""
    from eigenatlas.cli.apply import run_apply

    run_apply(model, file, reading, scaling, layout, outputs)


app.command()(eigenmaps)


def main() -> None:
    """Run the command line. Bad input ends in one message and status 2."""
    hasten_imports()
    # Exiting by an exception lets a run that is told to stop remove its unfinished files.
    signal.signal(signal.SIGTERM, lambda number, _frame: sys.exit(128 + number))
    try:
        app(prog_name="eigenatlas")
    except InputError as error:
        _fail(error.note)
    except MemoryError:
        _fail("There is not enough memory for this. Choose fewer columns with --variables.")
    finally:
        gc.freeze()


def _fail(message: str) -> NoReturn:
    from eigenatlas.cli.terminal import print_error

    print_error(message)
    sys.exit(BAD_INPUT)
