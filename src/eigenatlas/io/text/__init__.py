"""Delimited text."""

from eigenatlas.io.base import Format
from eigenatlas.io.text.reader import TextSource, read_text
from eigenatlas.io.text.writer import SEPARATORS, TextBatchWriter, write_text

TEXT = Format(
    name="text",
    # Many programs export text under the name .xls. A true workbook is known by its first bytes.
    suffixes=(".csv", ".tsv", ".xls"),
    vague_suffixes=(".txt", ".dat"),
    options=("separator", "encoding", "header_row", "last_row"),
    read=read_text,
    stream=TextSource,
    written_suffixes=tuple(SEPARATORS),
    write=write_text,
    batch_writer=TextBatchWriter,
    has_types=False,
)
