"""Reading a file through pyreadstat. The table keeps its codes, and what the file says of them goes beside it."""

from dataclasses import replace
from typing import Any

import pandas as pd

from eigenatlas.data.codebook import Entry
from eigenatlas.data.dataset import Dataset
from eigenatlas.errors import InputError
from eigenatlas.io import limits
from eigenatlas.io.base import LocalFile, damaged, sidecar
from eigenatlas.io.cells.forms import EXACT_DIGITS
from eigenatlas.io.cells.typed_tables import typed_dataset
from eigenatlas.io.labelled.declarations import declared_entry
from eigenatlas.io.options import ReadOptions
from eigenatlas.notes import Note, Setting
from eigenatlas.phrases import listed

# A transport file does not count its rows, but is padded to whole records of this many bytes.
RECORD_BYTES = 80


def read_labelled(function: str, file: LocalFile, options: ReadOptions) -> Dataset:
    """The whole table, as pyreadstat's function of that name reads it."""
    frame, metadata, value_labels = _load(function, file, options)
    is_text = {name: metadata.readstat_variable_types[name] == "string" for name in frame.columns}
    frame = pd.DataFrame({name: _typed(frame[name], text) for name, text in is_text.items()})
    dataset, entries = typed_dataset(frame, options, file.name, []), []
    for name, shown, label in zip(is_text, dataset.table.columns, metadata.column_labels, strict=True):
        # A letter among the codes of numbers is one of .a to .z, which are gaps already.
        labels = {
            c: text
            for c, text in value_labels.get(name, {}).items()
            if is_text[name] or not isinstance(c, str)
        }
        entries.append(
            declared_entry(dataset.table[shown], label, labels, metadata.missing_ranges.get(name, []))
        )
    if coded := listed(f"{entry.name} ({' '.join(entry.gaps)})" for entry in entries if entry.gaps):
        said = (
            f"An analysis takes for gaps the codes that {file.name} declares or labels as missing: {coded}. "
        )
        dataset = dataset.noted(Note(said, Setting("codebook"), " names others."))
    return replace(dataset, declared=tuple(entry for entry in entries if entry != Entry(entry.name)))


def _load(function: str, file: LocalFile, options: ReadOptions) -> tuple[pd.DataFrame, Any, dict[str, Any]]:
    """The rows, pyreadstat's metadata, and each column's value labels."""
    import pyreadstat

    read = getattr(pyreadstat, function)
    encoding: dict[str, Any] = {} if options.encoding is None else {"encoding": options.encoding}
    if function == "read_xport" and file.path.stat().st_size % RECORD_BYTES:
        raise damaged(file.name, "it ends within a record")
    # SPSS's missing codes are numbers, which the table can keep. Stata's and SAS's .a to .z are none.
    arguments = encoding | ({"user_missing": True} if function == "read_sav" else {})
    try:
        metadata = read(file.path, metadataonly=True, **arguments)[1]
        limits.check_memory(8 * (metadata.number_rows or 0) * metadata.number_columns, file.name)
        frame, metadata = read(file.path, dates_as_pandas_datetime=True, **arguments)
        if function == "read_sas7bdat" and (catalogue := sidecar(file.path, ".sas7bcat")):
            sets = pyreadstat.read_sas7bcat(catalogue, **encoding)[1].value_labels
            return (
                frame,
                metadata,
                {name: sets.get(key, {}) for name, key in metadata.variable_to_label.items()},
            )
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError, OverflowError) as error:
        if isinstance(error, UnicodeError) or "encoding" in str(error) or "character set" in str(error):
            said = f"The text in {file.name} cannot be decoded. Name its encoding, as in "
            raise InputError(said, Setting("encoding", "latin1"), ".") from error
        raise damaged(file.name, error) from error
    return frame, metadata, metadata.variable_value_labels


def _typed(column: pd.Series, is_text: bool) -> pd.Series:
    """Empty text as a gap, and whole numbers as integers, for which SPSS and SAS have no type."""
    if is_text:
        return column.mask(column == "")
    if column.dtype == object and pd.api.types.infer_dtype(column) in ("integer", "floating", "empty"):
        column = column.astype(float)
    if column.dtype.kind == "f" and column.abs().max() < 10**EXACT_DIGITS and not (column % 1).any():
        return column.astype("Int64")
    return column
