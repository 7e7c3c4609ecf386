"""Finding the cells that keep a column from being numeric, so that a message can name them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow.compute as pc
from numpy.typing import NDArray

from eigenatlas.io.cells.forms import Form, parse_cells
from eigenatlas.io.cells.number_formats import FormCounts, NumberFormats

CELLS_SHOWN = 5
CHARACTERS_SHOWN = 40


@dataclass(frozen=True)
class UnparsedCells:
    """The cells that keep a column from being numeric. Those of consecutive rows add up.

    In a column of codes, ``padded`` and ``unpadded`` count those with and without a leading zero, and
    ``lengths`` are those of the latter.
    """

    count: int
    first: list[str]
    among_codes: bool = False
    padded: int = 0
    unpadded: int = 0
    lengths: frozenset[int] = frozenset()

    def __add__(self, other: "UnparsedCells") -> "UnparsedCells":
        first = [*self.first, *other.first][:CELLS_SHOWN]
        codes = self.padded + other.padded, self.unpadded + other.unpadded, self.lengths | other.lengths
        return UnparsedCells(self.count + other.count, first, self.among_codes, *codes)

    @property
    def phrases(self) -> list[str]:
        # Codes have one length. Among numbers of all lengths, a few like 05 are more likely typing errors.
        if self.among_codes and (len(self.lengths) < 2 or 5 * self.padded > self.unpadded):
            return []
        more = self.count - len(self.first)
        return [*self.first, f"{more:,} more"] if more else self.first


@dataclass(frozen=True)
class UnparsedRule:
    """Which cells do not fit a column: those of some ``forms`` or ``marks``, or without its usual ``unit``."""

    forms: tuple[int, ...]
    marks: tuple[int, ...]
    among_codes: bool
    unit: int | None
    gaps: tuple[str, ...]

    def find(self, text: Any, rows: NDArray[np.int64]) -> UnparsedCells:
        """Those cells in a chunked Arrow array of the cells in these rows."""
        cells = text.combine_chunks()
        parsed = parse_cells(cells, self.gaps)
        odd = np.isin(parsed.forms, self.forms) | np.isin(parsed.marks, self.marks)
        if self.unit is not None:
            odd |= (parsed.forms >= Form.WHOLE) & (parsed.units != self.unit)
        places = np.flatnonzero(odd)
        first = [
            f"{_shortened(cells[place].as_py())!r} in row {rows[place]:,}"
            for place in places[:CELLS_SHOWN].tolist()
        ]
        if not self.among_codes:
            return UnparsedCells(len(places), first)
        lengths = pc.binary_length(parsed.bare).to_numpy()[parsed.forms == Form.WHOLE]
        padded = int((parsed.forms == Form.PADDED).sum())
        return UnparsedCells(
            len(places), first, True, padded, len(lengths), frozenset(np.unique(lengths).tolist())
        )


def unparsed_rules(formats: NumberFormats, counts: FormCounts) -> dict[int, UnparsedRule]:
    """A rule for each column that is numeric but for some cells."""
    rules = {}
    mixed_units, codes, numbers = counts.mixed_units, counts.codes, counts.numbers
    for column in np.flatnonzero(counts.mostly_numbers & ~formats.numeric).tolist():
        forms = [Form.WORDS, Form.PADDED] if codes[column] else np.flatnonzero(formats.misfits[column])
        units = counts.units[column, 1:]
        usual = int(np.argmax([numbers[column] - units.sum(), *units])) if mixed_units[column] else None
        among_codes = bool(codes[column]) and usual is None
        marks = tuple(np.flatnonzero(formats.misfit_marks[column]).tolist())
        rules[column] = UnparsedRule(tuple(map(int, forms)), marks, among_codes, usual, formats.gaps)
    return rules


def _shortened(cell: str) -> str:
    cell = cell.strip()
    return cell if len(cell) <= CHARACTERS_SHOWN else cell[: CHARACTERS_SHOWN - 1] + "…"
