"""A file's columns as it has them, beside the parsed ones that an analysis uses."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from eigenatlas.arrays import Mask

_MARKED = r"^(\+\d+|\d+[eE]\d+|0\d.*|[<>≤≥].*|.*\d\s?[a-z*†‡+]+|-?\d{16,}(\.0*)?)$"


@dataclass(frozen=True, eq=False)
class FileRows:
    """Rows as their file has them.

    Attributes:
        table: Every column but those of shapes, in its own type or spelling.
        kept: Which of the rows the parsed table has. The others are empty, or totals.
        spelled: The columns of text that were parsed as numbers.
        feature_id: The column of a layer's feature ids, which the parsed table may lack.
        is_numbered: Whether those ids only count the rows.
    """

    table: pd.DataFrame
    kept: Mask
    spelled: frozenset[str] = frozenset()
    feature_id: str | None = None
    is_numbered: bool = False

    @classmethod
    def of(cls, table: pd.DataFrame, feature_id: str | None = None, is_numbered: bool = False) -> "FileRows":
        """Typed rows, all of which the parsed table has."""
        return cls(table, np.ones(len(table), bool), frozenset(), feature_id, is_numbered)

    def text(self, name: str) -> pd.Series:
        """A column's cells in the parsed table's rows, as text."""
        cells = self.table[name][self.kept]
        text = pa.array(cells.astype("string") if cells.dtype == object else cells).cast(pa.large_string())
        return pc.utf8_trim_whitespace(text).to_pandas()


@dataclass(frozen=True, eq=False)
class Originals:
    """The way back to a file's own cells. They are read only on demand, and only while the file is open.

    Attributes:
        read: Gives the rows. A file without types gives the columns passed to it as numbers, and others as text.
        rows: The length of the parsed table that they belong to.
        doubtful: The numeric columns whose spelling may say more than their numbers.
    """

    read: Callable[[Collection[str]], FileRows]
    rows: int
    doubtful: frozenset[str] = frozenset()


@dataclass(frozen=True)
class Spelling:
    """How a column's numbers are written. Those of consecutive rows add up.

    Attributes:
        marked: Whether a cell is like +4479, 1E3, 003.1, <0.5 or 9.8 b, or has more digits than a float holds.
        decimals: The different counts of digits after the decimal mark.
        padded: Those of the fractions that end in 0.
    """

    marked: bool
    decimals: frozenset[int]
    padded: frozenset[int]

    @classmethod
    def of(cls, column: pd.Series) -> "Spelling":
        cells = pa.array(column, pa.large_string())
        marked = pc.any(pc.match_substring_regex(cells, _MARKED)).as_py()
        bare = cells.filter(pc.match_substring_regex(cells, r"^-?\d+([.,]\d+)?$"))
        fractions = pc.ascii_ltrim(pc.ascii_ltrim(bare, "-0123456789"), ".,")

        def lengths(digits: Any) -> frozenset[int]:
            return frozenset(pc.unique(pc.binary_length(digits)).to_pylist())

        return cls(bool(marked), lengths(fractions), lengths(fractions.filter(pc.ends_with(fractions, "0"))))

    def __add__(self, other: "Spelling") -> "Spelling":
        return Spelling(
            self.marked or other.marked, self.decimals | other.decimals, self.padded | other.padded
        )

    @property
    def is_code(self) -> bool:
        """Whether the numbers alone would say less. Programs pad all fractions alike, or none, or only 250.0."""
        is_uniform = (
            len(self.decimals) < 2 or not self.padded or (self.padded == {1} and 0 not in self.decimals)
        )
        return self.marked or not is_uniform


def with_gaps(dtype: Any) -> Any:
    """The type of pandas that holds gaps beside the integers, or true and false, of this NumPy type."""
    return pd.array(np.empty(0, dtype)).dtype


def spread(table: pd.DataFrame, kept: Mask) -> pd.DataFrame:
    """The rows at the places that ``kept`` marks, with empty ones between. Whole numbers stay whole."""
    if kept.all():
        return table.reset_index(drop=True)
    exact = {
        name: with_gaps(dtype)
        for name, dtype in table.dtypes.items()
        if isinstance(dtype, np.dtype) and dtype.kind in "biu"
    }
    return table.astype(exact).set_axis(np.flatnonzero(kept)).reindex(range(len(kept)))
