"""Where a table lies among the rows of a file or a sheet, worked out from its first and last rows alone."""

import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from operator import add

import numpy as np
from numpy.typing import NDArray

from eigenatlas.errors import InputError
from eigenatlas.io.bounds.footer import find_footer
from eigenatlas.io.bounds.header import find_header
from eigenatlas.io.bounds.rows import JUDGED_COLUMNS, Row, numbered, padded
from eigenatlas.io.options import ReadOptions
from eigenatlas.notes import Note, Setting
from eigenatlas.phrases import counted

HEAD_ROWS, HEAD_CELLS, FEWEST_HEAD_ROWS = 1000, 20_000, 12
TAIL_ROWS = 200


@dataclass
class IrregularRows:
    """The numbers of the rows inside a table that are not ordinary data."""

    headers: list[int] = field(default_factory=list)
    remarks: list[int] = field(default_factory=list)
    short: list[int] = field(default_factory=list)
    empty: list[int] = field(default_factory=list)

    def __add__(self, other: "IrregularRows") -> "IrregularRows":
        return IrregularRows(*map(add, vars(self).values(), vars(other).values()))

    def notes(self) -> list[str]:
        """What was done with them."""
        kinds = (
            (self.headers, "left out, as a repeat of the header"),
            (self.remarks, "left out, as a remark or heading inside the table"),
            (self.short, "short of cells, which are taken to be gaps in the last columns"),
        )
        return [Note(f"{numbered(rows)} {what}.") for rows, what in kinds if rows]


@dataclass(frozen=True)
class TableBounds:
    """A table's place in its file.

    Attributes:
        name: What messages call the file.
        headings: The header's cell for each column, "" where there is none.
        header_lines: The rows of the header as they are written.
        first_row: The number of the first row that may hold data.
        last_row: The number of the last.
        measured: The places from the first column of numbers to the last.
        final_row: The number of the last row of the table that is not blank.
    """

    name: str
    headings: list[str]
    header_lines: list[list[str]]
    first_row: int
    last_row: int
    notes: list[str]
    measured: range = range(0)
    final_row: int = sys.maxsize

    def data_rows(self, rows: Iterable[Row], irregular: IrregularRows) -> list[Row]:
        """Those of ``rows`` that are data, each with one cell for each column."""
        width = len(self.headings)
        named = max((place for place, heading in enumerate(self.headings, 1) if heading), default=width)
        kept = []
        for row in rows:
            if not self.first_row <= row.number <= self.last_row:
                continue
            if row.is_blank():
                # A line without a separator is no row at all.
                if len(row.cells) > 1 and row.number < self.final_row:
                    irregular.empty.append(row.number)
            elif self._repeats_header(row):
                irregular.headers.append(row.number)
            elif len(row.cells) == width:
                kept.append(row)
            elif row.cells[0].startswith("#") or (len(row.cells) == 1 and named > 2):
                irregular.remarks.append(row.number)
            elif not Row(row.number, row.cells[width:]).is_blank():
                raise InputError(
                    f"Row {row.number:,} of {self.name} has {counted(len(row.cells), 'cell')}, but the table "
                    f"has {counted(width, 'column')}. Put quotes around any cell that holds the separator, or "
                    "check ",
                    Setting("separator"),
                    " and ",
                    Setting("header_row"),
                    ".",
                )
            elif len(row.cells) < min(named, self.measured.stop) and self._has_measurements(row):
                raise InputError(
                    f"{self.name} has a row that is cut short: row {row.number:,} has "
                    f"{counted(len(row.cells), 'cell')} for {counted(named, 'column')}, so its numbers could "
                    "land in the wrong ones. Give each empty cell its separator, or save the file again."
                )
            else:
                if len(row.cells) < named:
                    irregular.short.append(row.number)
                kept.append(Row(row.number, padded(row.cells, width)))
        return kept

    def require_rows(self, count: int) -> None:
        """Refuse a table that turned out to have no data."""
        if not count:
            raise InputError(f"{self.name} has a header but no rows of data.")

    def _has_measurements(self, row: Row) -> bool:
        return not Row(row.number, row.cells[self.measured.start :]).is_blank()

    def _repeats_header(self, row: Row) -> bool:
        # Files that were joined end to end keep their byte-order marks.
        first = row.cells[0].strip('\ufeff" ')
        return any(
            first == line[0] and [cell.strip() for cell in row.cells[1:]] == line[1:]
            for line in self.header_lines
        )


def head_of(rows: Iterable[Row], header_row: int | None) -> list[Row]:
    """Enough of the first rows, less the blank ones, to find the header and see what the columns hold."""
    head: list[Row] = []
    wide = cells = 0
    for row in rows:
        if row.is_blank():
            continue
        head.append(row)
        if row.number > (header_row or 0):
            wide += len(row.cells) > JUDGED_COLUMNS
            cells += len(row.cells)
            enough = (
                cells > HEAD_CELLS
                and len(head) >= FEWEST_HEAD_ROWS
                and wide not in range(1, FEWEST_HEAD_ROWS)
            )
            if enough or len(head) > HEAD_ROWS + (header_row or 0):
                break
    return head


def find_bounds(
    head: Sequence[Row], tail: Sequence[Row], options: ReadOptions, name: str, row_names: bool = False
) -> TableBounds:
    """The bounds of a table, from `head_of` its file's rows and the last few.

    ``row_names`` allows for a first column that has no cell in the header.
    """
    if not head:
        raise InputError(f"{name} is empty.")
    if options.as_typed:
        top = next((row for row in head if len(row.filled()) > 1), head[0])
        return TableBounds(name, [cell.strip() for cell in top.cells], [], top.number + 1, sys.maxsize, [])
    header = find_header(head, options.header_row, options.gaps, name)
    headings, notes = header.cells, list(header.notes)
    lengths = [len(row.cells) for row in head if row.number >= header.first_row]
    if not lengths:
        raise InputError(f"{name} has a header but no rows of data.")
    usual = max(set(lengths), key=lengths.count)
    body = [row.cells for row in head if row.number >= header.first_row and len(row.cells) == usual]
    if usual < len(headings) and not any(headings[usual:]) and max(lengths) == usual:
        headings = headings[:usual]
    elif headings[0] == "#" and max(lengths) == len(headings) - 1:
        # NumPy and gnuplot write the header as a comment.
        headings = headings[1:]
    elif usual > len(headings) and not any(any(cells[len(headings) :]) for cells in body):
        headings = padded(headings, usual)
    elif usual == len(headings) + 1 and row_names and len({cells[0] for cells in body}) == len(body):
        headings = ["", *headings]
        notes.append(
            Note("The header is one cell short, so the first column is read as row names, as R writes them.")
        )
    last_row = options.last_row or sys.maxsize
    if options.last_row is None:
        rows = [row for row in tail if row.number >= header.first_row and not row.is_blank()]
        below, footer_notes = find_footer(rows, header.numeric, min(usual, len(headings)), options.gaps)
        last_row, notes = below - 1 if below else last_row, notes + footer_notes
    measured = _measured(header.numeric, len(headings))
    filled = (row.number for row in tail if row.number <= last_row and not row.is_blank())
    final_row = max(filled, default=last_row)
    return TableBounds(name, headings, header.lines, header.first_row, last_row, notes, measured, final_row)


def _measured(numeric: NDArray[np.bool_], width: int) -> range:
    """Only the first columns have been looked at, so any further ones may hold numbers."""
    places = [*np.flatnonzero(numeric).tolist(), *range(JUDGED_COLUMNS, width)]
    return range(places[0], places[-1] + 1) if places else range(0)
