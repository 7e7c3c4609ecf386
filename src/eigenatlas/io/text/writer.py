"""Writing delimited text in UTF-8. Text never becomes a formula when a spreadsheet opens it."""

import codecs
import shutil
from functools import partial
from pathlib import Path
from typing import Any
from uuid import uuid4

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from eigenatlas.data.dataset import Dataset
from eigenatlas.io.base import Output
from eigenatlas.io.cells.forms import guarded
from eigenatlas.io.limits import MIB
from eigenatlas.io.simple_types import simple_table, without_derived_shapes
from eigenatlas.parallel import blocks, in_threads

SEPARATORS = {".csv": ",", ".tsv": "\t"}
CELLS_PER_BLOCK = 500_000


def write_text(dataset: Dataset, output: Output) -> list[str]:
    """Write a whole table, with its shapes as WKT."""
    _write(without_derived_shapes(dataset), output.draft, SEPARATORS[output.draft.suffix.lower()])
    return []


def _write(table: pd.DataFrame, path: Path, separator: str) -> None:
    plain = pa.Table.from_pandas(simple_table(pd.DataFrame(table)), preserve_index=False)
    names = guarded(pa.array(plain.column_names, pa.string()))
    plain = pa.table([guarded(each) if _is_text(each) else each for each in plain.columns], names.to_pylist())
    texts = [names, *filter(_is_text, plain.columns)]

    def render(rows: slice) -> pa.Buffer:
        sink = pa.BufferOutputStream()
        options = pyarrow.csv.WriteOptions(include_header=rows.start == 0, delimiter=separator)
        pyarrow.csv.write_csv(plain[rows], sink, options)
        return sink.getvalue()

    parts = blocks(max(len(plain), 1), max(CELLS_PER_BLOCK // max(len(names), 1), 1000))
    with path.open("wb") as file:
        if any(pc.all(pc.string_is_ascii(text)).as_py() is False for text in texts):
            # Without the byte-order mark, Excel reads the file in the machine's own code page.
            file.write(codecs.BOM_UTF8)
        file.writelines(in_threads(render, parts, f"Writing {path.name}"))


def _is_text(column: Any) -> bool:
    return column.type in (pa.string(), pa.large_string())


class TextBatchWriter:
    """Each part is a file of its own, with a header, and with a byte-order mark if it needs one."""

    def __init__(self, path: Path) -> None:
        self.save_part = partial(_write, separator=SEPARATORS[path.suffix.lower()])
        self._path, self._has_mark = path, False

    def append(self, part: Path) -> None:
        with part.open("rb") as text:
            has_mark = text.peek().startswith(codecs.BOM_UTF8)
            if self._path.exists():
                # The header ends at the first line end outside quotes.
                header = text.readline()
                while header.count(b'"') % 2 and (line := text.readline()):
                    header += line
                if has_mark and not self._has_mark:
                    self._insert_mark()
            self._has_mark |= has_mark
            with self._path.open("ab") as output:
                shutil.copyfileobj(text, output, MIB)

    def _insert_mark(self) -> None:
        earlier = self._path.rename(self._path.with_name(uuid4().hex))
        with earlier.open("rb") as text, self._path.open("wb") as output:
            output.write(codecs.BOM_UTF8)
            shutil.copyfileobj(text, output, MIB)
        earlier.unlink()

    def close(self) -> None:
        """The file is closed after each part."""
