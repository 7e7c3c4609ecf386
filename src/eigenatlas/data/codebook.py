"""What each column of a table is."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property


class Role(StrEnum):
    """The part that a column plays."""

    VARIABLE = "variable"
    IGNORE = "ignore"
    ID = "id"
    GROUP = "group"
    WEIGHT = "weight"
    SUPPLEMENTARY = "supplementary"
    # The total that counts are divided by.
    DENOMINATOR = "denominator"
    # Rows with the same value are resampled together.
    CLUSTER = "cluster"
    # Its value says which rows are supplementary.
    ROW_FILTER = "row filter"
    ATTRIBUTE = "attribute"
    RESPONSE = "response"
    PREDICTOR = "predictor"


@dataclass(frozen=True)
class ColumnChoices:
    """What the user said about the columns, by name or by pattern.

    Attributes:
        variables: The variables, or None to have them chosen.
        exclude: Columns that are no variables.
        named: The columns for each role that the analysis has to offer.
    """

    variables: Sequence[str] | None
    exclude: Sequence[str]
    named: Mapping[Role, Sequence[str]]


@dataclass(frozen=True)
class Entry:
    """One column in one role. ``why`` gives the reason for a role that the user did not name."""

    name: str
    role: Role
    why: str = ""


def _only(role: Role) -> "cached_property[str | None]":
    return cached_property(lambda codebook: next(iter(codebook.columns(role)), None))


def _all(role: Role) -> "cached_property[list[str]]":
    return cached_property(lambda codebook: codebook.columns(role))


@dataclass(frozen=True)
class Codebook:
    """The columns by their role, spelt as in the table. A column with two roles has two entries.

    ``variables``, ``supplementary`` and ``predictors`` list their columns in order. The other roles have one
    column, or None unless the user named one.
    """

    entries: tuple[Entry, ...]

    variables = _all(Role.VARIABLE)
    supplementary = _all(Role.SUPPLEMENTARY)
    predictors = _all(Role.PREDICTOR)
    id = _only(Role.ID)
    group = _only(Role.GROUP)
    row_weights = _only(Role.WEIGHT)
    per = _only(Role.DENOMINATOR)
    resample_by = _only(Role.CLUSTER)
    attribute = _only(Role.ATTRIBUTE)
    response = _only(Role.RESPONSE)

    def columns(self, role: Role) -> list[str]:
        """The columns that have this role."""
        return [entry.name for entry in self.entries if entry.role is role]

    @property
    def named(self) -> set[str]:
        """The columns that have a part other than that of a variable."""
        return {entry.name for entry in self.entries if entry.role not in (Role.VARIABLE, Role.IGNORE)}
