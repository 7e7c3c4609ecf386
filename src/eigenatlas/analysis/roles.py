"""The part that each column of a table plays in an analysis."""

from dataclasses import dataclass, replace

import pandas as pd

from eigenatlas.analysis import measurements
from eigenatlas.analysis.settings import Settings
from eigenatlas.data.names import find_column, match_columns
from eigenatlas.errors import InputError
from eigenatlas.phrases import listed


class UnfitColumnsError(InputError):
    """The columns exist, but their values do not suit. Rows further down may change that."""


@dataclass(frozen=True)
class Roles:
    """Columns by their part, spelt as in the table. The single parts are None unless the user named them."""

    variables: list[str]
    supplementary: list[str]
    id: str | None
    group: str | None
    row_weights: str | None
    per: str | None
    resample_by: str | None

    @property
    def named(self) -> set[str | None]:
        """The columns that have a part other than that of a variable."""
        return {*self.supplementary, self.id, self.group, self.row_weights, self.per, self.resample_by}


def assign_roles(
    table: pd.DataFrame,
    settings: Settings,
    notes: list[str],
    bands: list[str] | None = None,
    extent: measurements.Extent | None = None,
) -> Roles:
    """Resolve the columns that the settings name. The variables are the ``bands``, if the table has any."""
    columns = [name for name, dtype in table.dtypes.items() if dtype.name != "geometry"]
    single = {
        part: None if (name := getattr(settings, part)) is None else find_column(name, columns)
        for part in ("id", "group", "row_weights", "per", "resample_by")
    }
    require_numeric(table, [name for name in (single["row_weights"], single["per"]) if name is not None])
    roles = Roles(bands or [], list(match_columns(settings.supplementary, columns)), **single)
    if bands is None:
        roles = replace(roles, variables=_variables(table, columns, roles, settings, notes, extent))
    if len(roles.variables) < 2:
        found = f"there is only {roles.variables[0]}" if roles.variables else "there are none"
        raise UnfitColumnsError(
            " ".join([f"A PCA needs at least two numeric variables, and {found}.", *notes])
        )
    return roles


def _variables(
    table: pd.DataFrame,
    columns: list[str],
    roles: Roles,
    settings: Settings,
    notes: list[str],
    extent: measurements.Extent | None,
) -> list[str]:
    spoken_for = roles.named
    if settings.supplementary_rows is not None:
        spoken_for.add(find_column(settings.supplementary_rows.partition("=")[0], columns))
    choose = settings.variables is None
    asked = dict.fromkeys(columns, False) if choose else match_columns(settings.variables or (), columns)
    excluded = match_columns(settings.exclude, columns)
    if removed := [name for name in excluded if name in asked]:
        notes.append(f"Left out by --exclude: {listed(removed, measurements.NAMES_IN_A_NOTE)}.")
    candidates = [name for name in asked if not (asked[name] or name in spoken_for or name in excluded)]
    if choose:
        if (key := table.attrs.get("join_key")) in candidates:
            candidates.remove(key)
            notes.append(f"Left out as the key of the join: {key}.")
        return measurements.choose_measurements(table, candidates, notes, extent)

    # A column named outright may play two parts, as a variable that also weighs the rows does.
    outright = [name for name in asked if asked[name] and name not in excluded and name != roles.per]
    require_numeric(table, outright)
    usable = {*outright, *measurements.keep_numeric(table, candidates, notes)}
    if unnamed := len(set(columns) - spoken_for - set(asked)):
        notes.append(measurements.unnamed_note(unnamed))
    return [name for name in asked if name in usable]


def require_numeric(table: pd.DataFrame, names: list[str]) -> None:
    """Refuse a column that does not hold numbers. True and false count as 1 and 0."""
    dtypes = table.dtypes.to_dict()
    for name in names:
        if measurements.is_numeric(dtypes[name]) or dtypes[name].kind == "b":
            continue
        if cells := measurements.stray_cells(table, name):
            raise UnfitColumnsError(
                f"The column {name!r} is numeric except for {cells}. "
                "Correct those cells, or declare them missing with --gaps."
            )
        examples = listed(map(repr, map(str, table[name].dropna().head(2))))
        raise UnfitColumnsError(
            f"The column {name!r} holds text, not numbers{f' (such as {examples})' if examples else ''}. "
            "It can name rows (--id), colour them (--group) or be related to the components (--supplementary)."
        )
