"""Which columns are measurements, when the user has not said."""

from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd

from eigenatlas.analysis.notes import PrivateNote
from eigenatlas.data.draft.coordinates import find_coordinates, find_gis_fields
from eigenatlas.data.draft.identifiers import find_identifiers
from eigenatlas.data.shapes import shapes_of
from eigenatlas.phrases import counted, listed

# Names and this many rows settle a role, so that choosing costs nothing on a long table.
SAMPLE_ROWS = 5_000
SAMPLE_CELLS = 2_000_000
NAMES_IN_A_NOTE = 40
OVERRIDE = " Name a column in --variables to use it."


class Extent(NamedTuple):
    """What roles need to know of a whole table when only its first rows are at hand.

    ``extremes`` holds each numeric column's lowest and highest value, in any number of rows.
    """

    rows: int
    extremes: pd.DataFrame


def is_numeric(dtype: object) -> bool:
    return getattr(dtype, "kind", "O") in "iuf"


def choose_measurements(
    table: pd.DataFrame, candidates: list[str], notes: list[str], extent: Extent | None = None
) -> list[str]:
    """The ``candidates`` that are measurements. Each one left out, or kept in doubt, gets a note."""
    n_rows, extremes = extent or (len(table), table)
    sample = table.head(max(200, min(SAMPLE_ROWS, SAMPLE_CELLS // table.shape[1])))
    all_numeric = [name for name, dtype in table.dtypes.items() if is_numeric(dtype)]
    # A column of WKT has become the shapes, and reading has said so.
    outlines = set(table.attrs.get("coordinates", ())).difference(all_numeric)
    remaining = dict.fromkeys(
        keep_numeric(table, [name for name in candidates if name not in outlines], notes)
    )

    def leave_out(reasons: dict[str, str], role: str, advice: str = OVERRIDE) -> None:
        names = [name for name in remaining if name in reasons]
        if names:
            notes.append(f"Left out as {role}: {_with_reasons(names, reasons)}.{advice}")
        for name in names:
            del remaining[name]

    leave_out(dict(_without_variation(extremes, sample, list(remaining))), "having no variation", advice="")
    coordinates, place_doubts = find_coordinates(sample, all_numeric)
    unused = (
        " --xy X,Y and --crs put the rows on a map."
        if shapes_of(table) is None and not table.attrs.get("coordinates")
        else ""
    )
    reasons = dict.fromkeys([*table.attrs.get("coordinates", ()), *coordinates], "")
    leave_out(reasons, "coordinates", OVERRIDE + unused)
    fields, size_doubts = find_gis_fields(sample, remaining)
    leave_out(dict.fromkeys(fields, ""), "the shapes' own area or length")
    identifiers, code_doubts = find_identifiers(sample, all_numeric, n_rows)
    leave_out(identifiers, "identifiers")

    doubts = code_doubts | size_doubts | place_doubts
    if doubtful := [name for name in remaining if name in doubts]:
        notes.append(
            f"Kept, though unsure: {_with_reasons(doubtful, doubts)}. --exclude leaves a column out."
        )
    return list(remaining)


def keep_numeric(table: pd.DataFrame, candidates: list[str], notes: list[str]) -> list[str]:
    """The numeric ``candidates``, with notes on the rest."""
    dtypes = table.dtypes.to_dict()
    text, flags = [], []
    for name in (name for name in candidates if not is_numeric(dtypes[name])):
        if dtypes[name].kind == "b":
            flags.append(name)
        elif cells := stray_cells(table, name):
            start = f"Left out {name}, which is numeric except for"
            advice = "Correct them, or declare them missing with --gaps, to use the column."
            notes.append(PrivateNote(f"{start} {cells}. {advice}", f"{start} a few cells. {advice}"))
        else:
            text.append(name)
    if text:
        notes.append(
            f"Left out as not numeric: {listed(text, NAMES_IN_A_NOTE)}. "
            "--id names the rows by such a column, --group colours them, and --supplementary describes them."
        )
    if flags:
        notes.append(
            f"Left out as true or false: {listed(flags, NAMES_IN_A_NOTE)}. "
            "Name a column in --variables to use it as 1 and 0."
        )
    return [name for name in candidates if is_numeric(dtypes[name])]


def stray_cells(table: pd.DataFrame, name: str) -> str:
    """The few cells that keep a column from being numeric, as a phrase; empty for ordinary text."""
    if "source" in table.attrs:
        return listed(table.attrs.get("stray_cells", {}).get(name, ()), limit=None)
    column = table[name].reset_index(drop=True).dropna()
    if column.dtype.kind != "O" or not _as_numbers(column.head(200)).notna().mean() > 0.5:
        return ""
    strays = column[_as_numbers(column).isna()]
    return listed(f"{cell!r} in row {row + 1}" for row, cell in strays.items())


def _as_numbers(column: pd.Series) -> pd.Series:
    return pd.to_numeric(column.astype(str), errors="coerce")


def _without_variation(
    table: pd.DataFrame, sample: pd.DataFrame, names: list[str]
) -> Iterator[tuple[str, str]]:
    """Only columns that are constant in the sample need a look at every row."""
    values = sample[names]
    for name in values.columns[~(values.max() > values.min()).fillna(False).astype(bool)]:
        if table[name].isna().all():
            yield name, "empty"
        elif table[name].min() == table[name].max():
            yield name, "constant"


def _with_reasons(names: list[str], reasons: dict[str, str]) -> str:
    """Names that share a reason are listed before it once."""
    groups: dict[str, list[str]] = {}
    for name in names:
        groups.setdefault(reasons[name], []).append(name)
    return "; ".join(
        listed(group, NAMES_IN_A_NOTE) + (f" ({reason})" if reason else "")
        for reason, group in groups.items()
    )


def unnamed_note(count: int) -> str:
    """Columns that were not asked for are counted and not named, so that a report reveals nothing of them."""
    return f"Left out {counted(count, 'column')} that --variables does not name."
