"""Writing a table in the format that its file name asks for."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from eigenatlas.data.names import distinct, renamings
from eigenatlas.data.shapes import shapes_of
from eigenatlas.errors import InputError
from eigenatlas.io import layers_out, spreadsheets_out
from eigenatlas.io.atomic import PathLike, check_outputs, replacing
from eigenatlas.io.library_warnings import WARNINGS_LOCK
from eigenatlas.io.typed import labels_as_columns, text_names
from eigenatlas.labels import align
from eigenatlas.phrases import listed

SUFFIXES = (".csv", ".tsv", ".xlsx", ".parquet", ".gpkg", ".geojson")


def write(
    frame: pd.DataFrame,
    path: PathLike,
    *,
    sheets: Mapping[str, pd.DataFrame] | None = None,
    layer: str | None = None,
) -> list[str]:
    """Write a table, whole or not at all, in the format of the path's suffix.

    Args:
        frame: A DataFrame or GeoDataFrame. Its index is written too, unless it only numbers the rows.
        path: A name that ends in .csv, .tsv, .xlsx, .parquet, .gpkg or .geojson.
        sheets: Further tables by name. A workbook gives each a sheet; other formats hold ``frame`` alone.
        layer: The GeoPackage layer to write or replace, or the name of a workbook's first sheet. By
            default a layer is named after the file, and replaces only a layer that eigenatlas wrote.

    Returns:
        Notes on anything that had to change to fit the format.
    """
    path = Path(path).expanduser()
    check_writable(frame, path)
    suffix = path.suffix.lower()
    if layer is not None and suffix not in (".gpkg", ".xlsx"):
        raise InputError(f"{path.name} cannot hold a layer named {layer!r}. Write a .gpkg file instead.")
    table = _flat(frame)
    with WARNINGS_LOCK, replacing(path) as draft:
        if suffix == ".gpkg":
            return layers_out.write_geopackage(table, draft, path, layer)
        if suffix == ".geojson":
            return layers_out.write_geojson(table, draft)
        if suffix == ".xlsx":
            others = [(name, _flat(other)) for name, other in (sheets or {}).items()]
            return spreadsheets_out.write_workbook([(layer or "Scores", table), *others], draft)
        if suffix == ".parquet":
            from eigenatlas.io.parquet.writer import write_parquet

            write_parquet(table, draft)
        else:
            spreadsheets_out.write_delimited(table, draft, "\t" if suffix == ".tsv" else ",")
        return []


def check_writable(frame: pd.DataFrame | None, path: PathLike) -> None:
    """Refuse a job that `write` could not finish. With None for ``frame``, only the path is checked."""
    path = Path(path).expanduser()
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES:
        choices = listed(SUFFIXES, limit=None, conjunction="or")
        raise InputError(f"The suffix of {path.name} names no format that can be written. Use {choices}.")
    check_outputs([path], [])
    if suffix == ".gpkg":
        layers_out.check_geopackage(path, 0 if frame is None else frame.shape[1])
    if frame is None:
        return
    if suffix == ".xlsx":
        spreadsheets_out.check_sheet(frame, path.name)
    if suffix == ".geojson" and shapes_of(frame) is None:
        raise InputError(
            f"{path.name} needs shapes, and the table has none. "
            "Add them with --join or --xy, or write a .csv, .xlsx or .parquet file."
        )


def beside(original: pd.DataFrame, new_columns: pd.DataFrame) -> tuple[pd.DataFrame, list[str]]:
    """``original`` with ``new_columns`` added, matched by row label, and notes on those that were renamed.

    A new column never replaces one of the original's, even one that differs only in letter case.
    """
    added = align(new_columns, original.index, len(original), ("the new columns", "the table"))
    wanted = [str(name) for name in added.columns]
    names = distinct(wanted, taken=map(str, original.columns))
    frame = pd.concat([original, added.set_axis(names, axis=1)], axis=1)
    frame.attrs = dict(original.attrs)
    changes = renamings(wanted, names)
    return frame, [f"The table keeps its own columns, so among the new ones {changes}."] if changes else []


def write_beside(
    original: pd.DataFrame,
    new_columns: pd.DataFrame,
    path: PathLike,
    sheets: Mapping[str, pd.DataFrame] | None = None,
) -> list[str]:
    """`write` the user's rows with their results `beside` them, and return the notes of both."""
    rows, notes = beside(original, new_columns)
    return notes + write(rows, path, sheets=sheets)


def _flat(frame: pd.DataFrame) -> pd.DataFrame:
    """The table with unique text names, and its labels as columns."""
    return labels_as_columns(frame.set_axis(distinct(text_names(frame), key=str), axis=1))
