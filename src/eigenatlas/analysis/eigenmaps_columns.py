"""From what a user types to the columns and maps of an eigenvector analysis."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import pandas as pd

from eigenatlas.analysis import measurements
from eigenatlas.analysis.eigenmaps_settings import EigenmapSettings
from eigenatlas.analysis.roles import require_numeric
from eigenatlas.data.names import find_column, match_columns, split_names
from eigenatlas.errors import InputError
from eigenatlas.phrases import counted, listed


@dataclass(frozen=True)
class EigenmapRoles:
    """Columns by their part, spelt as in the table."""

    variables: list[str]
    attribute: str | None
    response: str | None
    predictors: list[str]


def assign_roles(table: pd.DataFrame, settings: EigenmapSettings, notes: list[str]) -> EigenmapRoles:
    """Resolve the columns that the settings name, and choose those to screen if they name none."""
    columns = [name for name, dtype in table.dtypes.items() if dtype.name != "geometry"]
    attribute, response = (
        None if name is None else find_column(name, columns)
        for name in (settings.attribute, settings.response)
    )
    _require_numbers(table, [name for name in (attribute, response) if name is not None])
    asked = match_columns(settings.predictors, columns)
    if response is not None and asked.get(response):
        raise InputError(f"{response!r} is the response, so it cannot be one of the --predictors.")
    predictors = [name for name in asked if name != response]
    # A predictor may hold categories, but numbers with a few stray cells must not pass for those.
    require_numeric(table, [name for name in predictors if not _is_text(table, name)])
    if settings.variables is None and not settings.exclude:
        # A predictor of categories is in use, and so must not be reported as left out.
        columns = [name for name in columns if name not in predictors or not _is_text(table, name)]
    return EigenmapRoles(_variables(table, columns, settings, notes), attribute, response, predictors)


def _is_text(table: pd.DataFrame, name: str) -> bool:
    return table[name].dtype.kind not in "biuf" and not measurements.stray_cells(table, name)


def _require_numbers(table: pd.DataFrame, names: list[str]) -> None:
    if text := [name for name in names if _is_text(table, name)]:
        raise InputError(f"The column {text[0]!r} does not hold numbers. Only --predictors takes categories.")
    require_numeric(table, names)


def _variables(
    table: pd.DataFrame, columns: list[str], settings: EigenmapSettings, notes: list[str]
) -> list[str]:
    excluded = match_columns(settings.exclude, columns)
    if excluded:
        notes.append(f"Left out by --exclude: {listed(excluded, measurements.NAMES_IN_A_NOTE)}.")
    named = settings.variables is not None
    asked = match_columns(settings.variables or (), columns) if named else dict.fromkeys(columns, False)
    if named and (unnamed := len(set(columns) - set(excluded) - set(asked))):
        notes.append(measurements.unnamed_note(unnamed))
    outright = [name for name in asked if asked[name] and name not in excluded]
    _require_numbers(table, outright)
    others = [name for name in asked if not asked[name] and name not in excluded]
    if text := [name for name in others if _is_text(table, name) or table[name].dtype.kind == "b"]:
        notes.append(f"Left out as not numeric: {listed(text, measurements.NAMES_IN_A_NOTE)}.")
    choose = measurements.keep_numeric if named else measurements.choose_measurements
    usable = {*outright, *choose(table, [name for name in others if name not in text], notes)}
    return [name for name in asked if name in usable]


def choose_maps(requests: Sequence[str], names: list[str]) -> list[str]:
    """The maps that numbers from 1, ranges, names, "all" or "none" mean.

    >>> choose_maps(["3,1-2", "neg1"], ["MEM1", "MEM2", "MEM3", "NEG1"])
    ['MEM3', 'MEM1', 'MEM2', 'NEG1']
    """
    return list(dict.fromkeys(name for request in split_names(requests) for name in _meant(request, names)))


def _meant(request: str, names: list[str]) -> Iterator[str]:
    spellings = {"none": [], "all": names} | {name.casefold(): [name] for name in names}
    span = re.fullmatch(r"(\d{1,9})(?:\s*[-:]\s*(\d{1,9}))?", request)
    if span and 1 <= int(span[1]) <= int(span[2] or span[1]) <= len(names):
        return iter(names[int(span[1]) - 1 : int(span[2] or span[1])])
    if request.casefold() in spellings:
        return iter(spellings[request.casefold()])
    raise InputError(
        f"--maps has {request!r}, which is not among the {counted(len(names), 'map')}: {listed(names)}. "
        "Give their names or numbers from 1, or find more maps with --components."
    )
