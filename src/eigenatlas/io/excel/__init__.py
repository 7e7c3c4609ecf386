"""Workbooks: xlsx, xls and ods."""

from eigenatlas.io.base import Format
from eigenatlas.io.excel.reader import read_workbook
from eigenatlas.io.excel.writer import check_sheet, write_workbook

WORKBOOK = Format(
    name="workbook",
    suffixes=(".xlsx", ".xlsm", ".xlsb", ".xls", ".ods"),
    signature=rb"\xd0\xcf\x11\xe0",
    zip_members=r"content\.xml|xl/.*",
    options=("sheet", "header_row", "last_row"),
    read=read_workbook,
    written_suffixes=(".xlsx",),
    write_options=("layer", "sheets"),
    check_output=check_sheet,
    write=write_workbook,
)
