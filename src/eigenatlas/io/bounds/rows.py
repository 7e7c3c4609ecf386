"""Rows of text as they stand in a file or a sheet, before anything is known about them."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from eigenatlas.io.cells.forms import Form, parse_cells
from eigenatlas.phrases import listed

# The first columns are enough to find a table's header and footer.
JUDGED_COLUMNS = 200


@dataclass(frozen=True)
class Row:
    """The cells of one row, and its number as an editor or a spreadsheet shows it."""

    number: int
    cells: list[str]

    def is_blank(self) -> bool:
        return not any(cell.strip(" \t\xa0\x00\x1a") for cell in self.cells)

    def filled(self) -> list[str]:
        return [text for cell in self.cells[:JUDGED_COLUMNS] if (text := cell.strip())]


@dataclass(frozen=True)
class CellMasks:
    """Which cells of some rows are filled, and which of those hold a number or words."""

    filled: NDArray[np.bool_]
    numbers: NDArray[np.bool_]
    words: NDArray[np.bool_]
    values: NDArray[np.float64]

    @classmethod
    def of(cls, rows: Sequence[Row], width: int, gaps: Sequence[str]) -> "CellMasks":
        width = min(width, JUDGED_COLUMNS)
        cells = pa.array([cell for row in rows for cell in padded(row.cells, width)], pa.large_string())
        parsed = parse_cells(cells, gaps)
        # A marked number, such as 65+ or (1), is as likely in a header as among the data.
        forms = np.where(parsed.marks, Form.GAP, parsed.forms).reshape(len(rows), width)
        values = parsed.numbers(parsed.forms == Form.COMMA_OR_GROUP).reshape(forms.shape)
        values[np.isinf(values)] = np.nan
        return cls(forms != Form.EMPTY, forms >= Form.WHOLE, forms == Form.WORDS, values)


def padded(cells: list[str], width: int) -> list[str]:
    """Exactly ``width`` cells."""
    return cells if len(cells) == width else cells[:width] + [""] * (width - len(cells))


def numbered(numbers: Sequence[int]) -> str:
    """Row numbers as the subject of a sentence, with its verb.

    >>> numbered([4]), numbered([1, 2, 3]), numbered([1, 1200])
    ('Row 4 is', 'Rows 1 to 3 are', 'Rows 1 and 1,200 are')
    """
    if len(numbers) == 1:
        return f"Row {numbers[0]:,} is"
    if len(numbers) > 2 and numbers[-1] - numbers[0] == len(numbers) - 1:
        return f"Rows {numbers[0]:,} to {numbers[-1]:,} are"
    return f"Rows {listed(f'{number:,}' for number in numbers)} are"
