"""Writing what spreadsheets open: delimited text and workbooks. Text never becomes a formula."""

import codecs
import io
import math
import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import date
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from eigenatlas import progress
from eigenatlas.data.names import distinct
from eigenatlas.data.shapes import shapes_of
from eigenatlas.errors import InputError
from eigenatlas.io.simple_types import simple_table
from eigenatlas.parallel import blocks, in_threads
from eigenatlas.phrases import counted

SHEET_ROWS, SHEET_COLUMNS, CELL_CHARACTERS, SHEET_NAME_CHARACTERS = 1_048_575, 16_384, 32_767, 31
SHEET_DIGITS = 15
CELLS_PER_BLOCK = 500_000

_FORMULA = r"^\s*[=+\-@]"
_HARMLESS = r"^\s*[+\-][\d.,\s\-]*([eE][+\-]?\d+)?%?$"


def write_delimited(table: pd.DataFrame, path: Path, separator: str) -> None:
    """Write UTF-8 text, with shapes as WKT."""
    plain = pa.Table.from_pandas(_shapes_as_text(table), preserve_index=False)
    names = _inert(pa.array(plain.column_names, pa.string())).to_pylist()
    plain = pa.table([_inert(column) for column in plain.columns], names=names)
    texts = [column for column in plain.columns if pa.types.is_large_string(column.type)]
    accented = any(pc.all(pc.string_is_ascii(text)).as_py() is False for text in [pa.array(names), *texts])

    def render(rows: slice) -> pa.Buffer:
        sink = pa.BufferOutputStream()
        options = pyarrow.csv.WriteOptions(include_header=rows.start == 0, delimiter=separator)
        pyarrow.csv.write_csv(plain[rows], sink, options)
        return sink.getvalue()

    parts = blocks(max(len(plain), 1), max(CELLS_PER_BLOCK // max(len(names), 1), 1000))
    with path.open("wb") as file:
        if accented:
            # Without the mark, Excel reads the file in the machine's own code page.
            file.write(codecs.BOM_UTF8)
        file.writelines(in_threads(render, parts, f"Writing {path.name}"))


def _inert(column: Any) -> Any:
    """The column with an apostrophe before any text that a spreadsheet would run."""
    if not (pa.types.is_string(column.type) or pa.types.is_large_string(column.type)):
        return column
    column = column.cast(pa.large_string())
    risky = pc.and_not(
        pc.match_substring_regex(column, _FORMULA), pc.match_substring_regex(column, _HARMLESS)
    )
    return pc.if_else(risky, pc.utf8_replace_slice(column, 0, 0, "'"), column)


def _shapes_as_text(table: pd.DataFrame) -> pd.DataFrame:
    """A plain table with shapes as WKT, unless the columns that they were made from are there."""
    plain = pd.DataFrame(table)
    shapes, sources = shapes_of(table), table.attrs.get("coordinates")
    if shapes is not None and sources and set(sources) <= set(table) and "boundaries" not in table.attrs:
        plain = plain.drop(columns=shapes.name)
    return simple_table(plain)


def check_sheet(table: pd.DataFrame, name: str) -> None:
    """Refuse a table that is larger than a sheet."""
    rows, columns = table.shape
    if rows > SHEET_ROWS or columns > SHEET_COLUMNS:
        raise InputError(
            f"{name} cannot hold {counted(rows, 'row')} of {counted(columns, 'column')}: a sheet ends at "
            f"{SHEET_ROWS:,} rows and {SHEET_COLUMNS:,} columns. Write a .csv or .parquet file instead."
        )


def write_workbook(tables: Sequence[tuple[str, pd.DataFrame]], path: Path) -> list[str]:
    """Write each table to a sheet of its name, and return notes."""
    import xlsxwriter

    notes = []
    titles = [re.sub(r"[\[\]:*?/\\']", " ", name).strip() or "Sheet" for name, _ in tables]
    titles = distinct([title[:SHEET_NAME_CHARACTERS] for title in titles], pattern="{:.27} {}")
    options = {
        "constant_memory": True,
        "tmpdir": str(path.parent),
        "remove_timezone": True,
        "default_date_format": "yyyy-mm-dd hh:mm:ss",
        "use_zip64": True,
    }
    # The archive is built in memory, because one that fails on disk fails again when it is collected.
    archive = io.BytesIO()
    book = xlsxwriter.Workbook(archive, options)
    bold = book.add_format({"bold": True})
    try:
        for title, (_, table) in zip(titles, tables, strict=True):
            check_sheet(table, path.name)
            shapes = shapes_of(table)
            if shapes is not None and (shapes.count_coordinates() > 1).any():
                notes.append(f"The shapes do not fit in the cells of {path.name}. A .gpkg file keeps them.")
                table = table.drop(columns=shapes.name)
            _fill(book.add_worksheet(title), _shapes_as_text(table), bold)
        book.close()
    except xlsxwriter.exceptions.FileCreateError as error:
        raise error.args[0] from None
    finally:
        for sheet in book.worksheets():
            with suppress(OSError):
                sheet.row_data_fh.close()
    path.write_bytes(archive.getbuffer())
    return notes


def _fill(sheet: Any, table: pd.DataFrame, heading: Any) -> None:
    sheet.freeze_panes(1, 0)
    sheet.set_row(0, None, heading)
    for place, (name, dtype) in enumerate(table.dtypes.items()):
        sheet.set_column(place, place, min(max(len(name) + 2, 12 if dtype.kind in "fiub" else 20), 40))
        _put(sheet, 0, place, name)
    rows = progress.track(table.itertuples(index=False, name=None), f"Writing {sheet.name}", len(table))
    for row, cells in enumerate(rows, 1):
        for place, cell in enumerate(cells):
            _put(sheet, row, place, cell)


def _put(sheet: Any, row: int, place: int, cell: Any) -> None:
    if isinstance(cell, float | np.floating) and math.isfinite(cell):
        sheet.write_number(row, place, cell)
    elif isinstance(cell, bool | np.bool_):
        sheet.write_boolean(row, place, cell)
    elif isinstance(cell, int | np.integer) and abs(cell) < 10**SHEET_DIGITS:
        sheet.write_number(row, place, cell)
    elif pd.isna(cell):
        return
    elif isinstance(cell, date) and cell.year > 1900:
        sheet.write_datetime(row, place, cell)
    elif len(text := str(cell)) > CELL_CHARACTERS:
        raise InputError(
            f"Row {row:,} has a text of {len(text):,} characters, and a workbook's cell holds "
            f"{CELL_CHARACTERS:,}. Write a .csv or .parquet file instead."
        )
    elif text.startswith("<r>") and text.endswith("</r>"):
        # XlsxWriter would copy such a text into the file as XML.
        sheet.write_rich_string(row, place, text[0], text[1], text[2:])
    else:
        sheet.write_string(row, place, text)
