"""Writing a table in the format that its file name asks for."""

from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from eigenatlas.data.dataset import Dataset
from eigenatlas.data.names import distinct
from eigenatlas.data.shapes import shapes_of
from eigenatlas.errors import InputError
from eigenatlas.io import layers_out, spreadsheets_out
from eigenatlas.io.atomic import PathLike, check_outputs, replacing
from eigenatlas.io.library_warnings import WARNINGS_LOCK
from eigenatlas.io.typed import labels_as_columns, text_names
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


def _flat(frame: pd.DataFrame) -> pd.DataFrame:
    """The table with unique text names, and its labels as columns."""
    return labels_as_columns(frame.set_axis(distinct(text_names(frame), key=str), axis=1))


def write_dataset(dataset: Dataset, path: PathLike, sheets: Mapping[str, pd.DataFrame]) -> list[str]:
    """`write`, for the rows of a job."""
    return write(dataset.to_frame(), path, sheets=sheets)
