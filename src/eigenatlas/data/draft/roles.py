"""From what the user said about the columns, and the rules for the rest, to a codebook."""

from collections.abc import Iterator

from pandas.api.types import is_list_like

from eigenatlas.data.codebook import Codebook, ColumnChoices, Entry, Role
from eigenatlas.data.dataset import Dataset
from eigenatlas.data.draft.measurements import (
    NAMES_IN_A_NOTE,
    SAMPLE_ROWS,
    Candidates,
    Extent,
    keep_measurements,
    keep_numeric,
)
from eigenatlas.data.frames import is_numeric
from eigenatlas.data.names import find_columns, match_columns
from eigenatlas.errors import InputError
from eigenatlas.notes import Note, Setting
from eigenatlas.phrases import counted, listed

TAKE_PATTERNS = (Role.SUPPLEMENTARY, Role.PREDICTOR)
NUMERIC = (Role.WEIGHT, Role.DENOMINATOR, Role.ATTRIBUTE, Role.RESPONSE)
SORT_ROWS = (Role.GROUP, Role.SUPPLEMENTARY, Role.CLUSTER, Role.ROW_FILTER, Role.PREDICTOR)
# A column of numbers in one of these roles is a variable as well, so that it is screened like the others.
ALSO_VARIABLES = (Role.ATTRIBUTE, Role.RESPONSE, Role.PREDICTOR)


def draft_codebook(
    dataset: Dataset,
    choices: ColumnChoices,
    notes: list[str],
    bands: list[str] | None = None,
    extent: Extent | None = None,
) -> Codebook:
    """Decide each column's role, with a note on every column that is left out or kept in doubt.

    Args:
        dataset: The table, or its first rows.
        choices: What the user said.
        notes: Where the notes go.
        bands: The variables, if the table holds spectra.
        extent: What the other rows show, if there are any.
    """
    named = list(_named(dataset, choices))
    if bands is not None:
        return Codebook((*(Entry(name, Role.VARIABLE, "a band") for name in bands), *named))
    return Codebook((*_variables(dataset, choices, named, notes, extent), *named))


def _named(dataset: Dataset, choices: ColumnChoices) -> Iterator[Entry]:
    columns = dataset.columns
    response = find_columns(choices.named.get(Role.RESPONSE, ()), columns)
    for role, requests in choices.named.items():
        if role is Role.ID and not requests:
            requests = dataset.row_keys
        if role in TAKE_PATTERNS:
            found = match_columns(requests, columns)
        else:
            found = dict.fromkeys(find_columns(requests, columns), True)
        if role in SORT_ROWS:
            _require_single_values(dataset, list(found))
        if role in NUMERIC:
            dataset.require_numeric(list(found))
        if role is Role.PREDICTOR:
            if any(found.pop(name, False) for name in response):
                raise InputError(
                    f"{response[0]!r} is the response, so it cannot be one of the ",
                    Setting("predictors"),
                    ".",
                )
            # A predictor may hold categories, but numbers with a few stray cells must not pass for those.
            dataset.require_numeric([name for name in found if dataset.stray_cells_in(name)])
        yield from (Entry(name, role) for name in found)


def _require_single_values(dataset: Dataset, columns: list[str]) -> None:
    """Refuse lists and records, as Parquet and GeoJSON can hold, where rows are to be sorted into categories."""
    for name in columns:
        column = dataset.table[name]
        if not is_numeric(column.dtype) and any(map(is_list_like, column.dropna().head(SAMPLE_ROWS))):
            raise InputError(
                f"The column {name!r} holds a list or a record in each cell, so it cannot sort rows into "
                "categories. Name a column of single values."
            )


def _variables(
    dataset: Dataset, choices: ColumnChoices, named: list[Entry], notes: list[str], extent: Extent | None
) -> list[Entry]:
    columns, dtypes = dataset.columns, dataset.table.dtypes
    taken = {
        each.name for each in named if each.role not in ALSO_VARIABLES or not is_numeric(dtypes[each.name])
    }
    if choices.variables is None:
        # A column of WKT has become the shapes, and reading has said so.
        outlines = {name for name in dataset.coordinates if name in dtypes and not is_numeric(dtypes[name])}
        asked = {name: False for name in columns if name not in outlines}
    else:
        asked = match_columns(choices.variables, columns)
    excluded = [name for name in match_columns(choices.exclude, columns) if name in asked]
    if excluded:
        notes.append(Note("Left out by ", Setting("exclude"), f": {listed(excluded, NAMES_IN_A_NOTE)}."))

    # A column named outright may play two parts, as a variable that also weighs the rows does.
    barred = {*excluded, *(each.name for each in named if each.role is Role.DENOMINATOR)}
    outright = [name for name in asked if asked[name] and name not in barred]
    dataset.require_numeric(outright)
    candidates = Candidates(
        dataset, [name for name in asked if not (asked[name] or name in barred or name in taken)], notes
    )
    if choices.variables is None and dataset.join_key is not None:
        candidates.leave_out([dataset.join_key], "the key of the join")
    candidates.leave_out(dataset.row_keys, "naming the rows")
    keep_numeric(candidates, text_has_uses=Role.ID in choices.named)
    if choices.variables is None:
        keep_measurements(candidates, extent)
    elif unnamed := len(set(columns) - taken - set(asked)):
        # They are counted and not named, so that a report reveals nothing of them.
        notes.append(
            Note(f"Left out {counted(unnamed, 'column')} that ", Setting("variables"), " does not name.")
        )

    usable = {*outright, *candidates.remaining}
    ignored = [*(Entry(name, Role.IGNORE, "excluded") for name in excluded), *candidates.ignored]
    return [*(Entry(name, Role.VARIABLE) for name in asked if name in usable), *ignored]
