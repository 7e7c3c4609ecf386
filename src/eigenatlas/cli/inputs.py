"""Opening the files that a command names."""

from collections.abc import Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

import pandas as pd

import eigenatlas as ea
from eigenatlas.analysis.settings import LAYOUT_OPTIONS, NeighbourSettings
from eigenatlas.cli.file_options import Reading, WeightsFile
from eigenatlas.data.names import split_names
from eigenatlas.errors import InputError
from eigenatlas.io.reading import Request, requested
from eigenatlas.options import Options, flag
from eigenatlas.report.reproduce import JOIN_OPTIONS

AnySettings = TypeVar("AnySettings", bound=NeighbourSettings)


def read_options(reading: Reading) -> dict[str, Any]:
    """The options that `read` takes, after checking that those of a join belong together."""
    chosen = reading.chosen()
    if reading.join is None and (stray := next((name for name in JOIN_OPTIONS if name in chosen), None)):
        raise InputError(f"{flag(stray)} belongs to a join. Name the file of boundaries with --join.")
    if reading.join is not None and reading.on is None:
        raise InputError("--join needs --on, the column of codes that both files share, as in --on CODE.")
    if reading.gaps:
        chosen["gaps"] = list(split_names(reading.gaps))
    return {name: value for name, value in chosen.items() if name not in JOIN_OPTIONS}


def open_table(file: str, reading: Reading, layout: Options | None = None) -> pd.DataFrame:
    """The table with its shapes. Its ``attrs`` record how it was read, for the report's last section."""
    with open_file(file, reading, layout) as request:
        return whole_table(request, reading)


def open_file(file: str, reading: Reading, layout: Options | None) -> AbstractContextManager[Request]:
    """The file, ready to be read whole or streamed."""
    return requested(file, **read_options(reading), **_layout(layout))


def join_obstacle(reading: Reading) -> str | None:
    """Why the table has to be read whole, as a clause, if that is for the way it is read."""
    return None if reading.join is None else "--join needs all rows at once"


def whole_table(request: Request, reading: Reading, notes: Sequence[str] = ()) -> pd.DataFrame:
    """`open_table`, for a file that is open. ``notes`` come before the table's own."""
    table = request.table(notes)
    if reading.join is None or reading.on is None:
        return table
    table = ea.join(table, ea.read(reading.join, layer=reading.join_layer), on=reading.on)
    joined = {name: value for name, value in reading.chosen().items() if name in JOIN_OPTIONS}
    _record(table, joined | {"join": Path(reading.join).name})
    return table


def _layout(settings: Options | None) -> dict[str, Any]:
    """The settings that say how spectra lie in a file, which reading has to know."""
    chosen = {} if settings is None else settings.chosen()
    return {name: chosen[name] for name in LAYOUT_OPTIONS if name in chosen}


def weights_path(settings: NeighbourSettings) -> str | None:
    """The file that ``--weights`` names, if it names one."""
    return None if settings.weights is None or ea.weights.is_spec(settings.weights) else settings.weights


def with_weights_file(table: pd.DataFrame, settings: AnySettings, options: WeightsFile) -> AnySettings:
    """The settings with the weights themselves in place of their file's name."""
    path = weights_path(settings)
    if path is None:
        if options.weights_values != "links" or (options.weights_id and not options.save_weights):
            raise InputError("--weights-id and --weights-values describe a file. Name one with --weights.")
        return settings
    if not Path(path).expanduser().exists():
        raise InputError(
            f"--weights takes queen, rook, knn:8, distance:5000 or a file, and there is no file {path}."
        )
    weights = ea.read_weights(path, table, id=options.weights_id, values=options.weights_values)
    described = {name: value for name, value in options.chosen().items() if name != "save_weights"}
    _record(table, {"weights": Path(path).name, **described})
    return replace(settings, weights=weights)


def _record(table: pd.DataFrame, options: dict[str, object]) -> None:
    table.attrs["options"] = table.attrs.get("options", {}) | options
