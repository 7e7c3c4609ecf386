"""Which rows take part in the fit, and with what weight."""

from dataclasses import dataclass
from functools import reduce
from operator import add

import numpy as np
import pandas as pd

from eigenatlas.analysis.roles import Roles
from eigenatlas.analysis.settings import Settings
from eigenatlas.arrays import Floats, Mask
from eigenatlas.data.names import find_column, split_names
from eigenatlas.errors import InputError
from eigenatlas.pca import survey_weights
from eigenatlas.phrases import counted, listed, suggestion

FEWEST_ROWS = 3


@dataclass(frozen=True)
class FitRows:
    """``used`` marks the rows of the fit. ``weights`` has one value for each of those, if rows are weighted."""

    used: Mask
    weights: Floats | None

    @property
    def weights_of_all(self) -> Floats | None:
        """The weights with a zero for each row outside the fit."""
        if self.weights is None:
            return None
        weights = np.zeros(len(self.used))
        weights[self.used] = self.weights
        return weights

    def of(self, data: pd.DataFrame | pd.Series) -> pd.DataFrame | pd.Series:
        """The used rows of a table or column, uncopied if all are used."""
        return data if self.used.all() else data[self.used]


@dataclass(frozen=True)
class Gaps:
    """Counts of missing values among the rows offered to the fit. Those of separate batches add up."""

    offered: int
    incomplete: int
    by_column: pd.Series

    def __add__(self, other: "Gaps") -> "Gaps":
        counts = [gaps.by_column for gaps in (self, other) if gaps.incomplete] or [self.by_column]
        return Gaps(self.offered + other.offered, self.incomplete + other.incomplete, reduce(add, counts))

    def notes(self, missing: str) -> list[str]:
        """What happens to the gaps under this policy, or an error if too little would be left."""
        if not self.incomplete:
            return []
        worst = self.by_column[self.by_column > 0].sort_values(ascending=False, kind="stable")
        columns = listed(f"{name} ({count:,})" for name, count in worst.items())
        rows = f"{self.incomplete:,} of {counted(self.offered, 'row')}"
        if missing == "raise":
            raise InputError(
                f"There are gaps in {rows}, in {columns}. Use --missing drop or --missing impute."
            )
        if missing == "impute":
            return [f"The gaps to fill are in {columns}."]
        if self.incomplete > self.offered / 2:
            raise InputError(
                f"Leaving out the rows with gaps would lose {rows}, more than half. The gaps are in {columns}. "
                "Leave such columns out with --exclude, or fill the gaps with --missing impute."
            )
        return [
            f"Left {counted(self.incomplete, 'row')} with gaps out of the fit, of {self.offered:,}; the scores keep "
            f"their place, empty. The gaps are in {columns}. --missing impute fills them instead."
        ]


@dataclass(frozen=True)
class RowCounts:
    """Why rows are outside the fit. The counts of separate batches add up."""

    used: int
    bad_weights: int
    weightless: int
    gaps: Gaps

    def __add__(self, other: "RowCounts") -> "RowCounts":
        return RowCounts(
            *(mine + theirs for mine, theirs in zip(vars(self).values(), vars(other).values(), strict=True))
        )

    def notes(self, roles: Roles, missing: str) -> list[str]:
        """A note for each reason, or an error if the rows cannot be fitted."""
        if self.bad_weights:
            raise InputError(
                f"Row weights must be zero or more, but {roles.row_weights} is not in "
                f"{counted(self.bad_weights, 'row')}."
            )
        notes = self.gaps.notes(missing)
        if self.weightless:
            rows = counted(self.weightless, "row")
            notes.insert(0, f"Left {rows} out of the fit: {roles.row_weights} is zero or missing.")
        require_enough_rows(self.used)
        return notes


@dataclass(frozen=True)
class Condition:
    """``COLUMN=VALUE[,VALUE]``, which compares as numbers in a numeric column."""

    column: str
    values: tuple[str, ...]

    @classmethod
    def of(cls, text: str, table: pd.DataFrame) -> "Condition":
        """A comma separates values, unless a cell of the table has it too."""
        name, equals, wanted = text.partition("=")
        if not equals:
            raise InputError(f"--supplementary-rows takes COLUMN=VALUE, such as region=North, not {text!r}.")
        column = find_column(name, list(table.columns))
        return cls(column, tuple(split_names([wanted], folded(table[column].dropna().drop_duplicates()))))

    def holds(self, table: pd.DataFrame, required: bool = True) -> Mask:
        """The rows with any of the values. If ``required``, a value that no row has is an error."""
        column = table[self.column]
        texts, chosen = folded(column), np.zeros(len(table), dtype=bool)
        for value in self.values:
            same = texts == value.casefold()
            if column.dtype.kind in "iuf":
                same |= column == pd.to_numeric(value, errors="coerce")
            if required and not same.any():
                raise InputError(
                    f"No row has {value!r} in {column.name}. {suggestion(value, column.dropna().unique())}"
                )
            chosen |= same.to_numpy(dtype=bool, na_value=False)
        return chosen


def folded(column: pd.Series) -> pd.Series:
    """The cells as text in which letter case and padding play no part."""
    return column.astype(str).str.strip().str.casefold()


def supplementary_rows(table: pd.DataFrame, condition: str | None) -> Mask:
    """The rows where the condition holds, if there is one."""
    return np.zeros(len(table), bool) if condition is None else Condition.of(condition, table).holds(table)


def supplementary_notes(count: int) -> list[str]:
    return [f"Scored {counted(count, 'supplementary row')} without fitting them."] if count else []


def find_gaps(values: pd.DataFrame, offered: Mask, missing: str) -> tuple[Mask, Gaps]:
    """The offered rows that the policy can use, and the count of gaps among all that were offered."""
    absent = values.isna().to_numpy()
    incomplete = absent.any(axis=1) & offered
    gaps = Gaps(
        int(offered.sum()), int(incomplete.sum()), pd.Series(absent[incomplete].sum(axis=0), values.columns)
    )
    return offered & ~(absent.all(axis=1) if missing == "impute" else incomplete), gaps


def require_enough_rows(count: int) -> None:
    if count < FEWEST_ROWS:
        raise InputError(f"Too few rows: a PCA needs at least {FEWEST_ROWS}, and {count} can be used.")


def sort_rows(
    table: pd.DataFrame, values: pd.DataFrame | None, offered: Mask, roles: Roles, missing: str
) -> tuple[FitRows, RowCounts]:
    """Of the ``offered`` rows, those with a weight and without gaps, and their weights as given.

    None for ``values`` says that they have no gaps.
    """
    weights, bad, weightless = None, 0, 0
    if roles.row_weights is not None:
        weights = table[roles.row_weights].to_numpy(dtype=float, na_value=np.nan)
        bad = int(((weights < 0) | np.isinf(weights)).sum())
        weightless = int((offered & ~(weights > 0)).sum())
        offered = offered & (weights > 0)
    if values is None:
        used, gaps = offered, Gaps(int(offered.sum()), 0, pd.Series(dtype=int))
    else:
        used, gaps = find_gaps(values, offered, missing)
    counts = RowCounts(int(used.sum()), bad, weightless, gaps)
    return FitRows(used, None if weights is None else weights[used]), counts


def choose_rows(
    table: pd.DataFrame,
    values: pd.DataFrame,
    offered: Mask,
    roles: Roles,
    settings: Settings,
    notes: list[str],
) -> FitRows:
    """The rows of the fit, with weights of mean 1. Each reason for leaving out the rest gets a note."""
    rows, counts = sort_rows(table, values, offered, roles, settings.missing)
    notes += counts.notes(roles, settings.missing)
    return rows if rows.weights is None else FitRows(rows.used, survey_weights(rows.weights))
