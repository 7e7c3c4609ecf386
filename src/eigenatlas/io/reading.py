"""Reading a table, with its shapes if it has any."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, fields
from functools import cached_property
from typing import TYPE_CHECKING, Any

import pandas as pd

from eigenatlas.data.dataset import Dataset
from eigenatlas.errors import InputError
from eigenatlas.io.atomic import PathLike
from eigenatlas.io.delimited import DelimitedText
from eigenatlas.io.geography import locate
from eigenatlas.io.layers import read_layer
from eigenatlas.io.library_warnings import WARNINGS_LOCK
from eigenatlas.io.options import Options
from eigenatlas.io.sources import Source, opened
from eigenatlas.io.tables import assemble
from eigenatlas.io.typed import read_parquet, tidied
from eigenatlas.io.workbooks import read_workbook
from eigenatlas.phrases import suggestion
from eigenatlas.spectra.layout import arrange

if TYPE_CHECKING:
    from eigenatlas.io.streaming.base import FileStream

_APPLIES_TO = {
    "sheet": ("workbook",),
    "layer": ("geopackage", "shapefile", "geojson", "flatgeobuf"),
    "separator": ("text",),
    "encoding": ("text", "shapefile"),
    "header_row": ("text", "workbook"),
    "last_row": ("text", "workbook"),
}


def read(
    source: PathLike,
    *,
    sheet: str | int | None = None,
    layer: str | int | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    encoding: str | None = None,
    header_row: int | None = None,
    last_row: int | None = None,
    gaps: Sequence[str | float] | str | float | None = None,
    xy: str | Sequence[str] | None = None,
    crs: Any = None,
    spectra: bool | None = None,
    axis_row: int | None = None,
    transpose: bool | None = None,
) -> pd.DataFrame:
    """Read a table as people save it, below any title and above any footnotes.

    The format is told from the contents: delimited text, xlsx, xls, ods, Parquet, GeoParquet, shapefile,
    GeoPackage, GeoJSON or FlatGeobuf, also inside zip, gzip, bzip2 or xz. Every argument but the first is
    worked out from the file unless it is given.

    Args:
        source: The path of a local file or of a folder of Parquet files, or ``"-"`` for standard input.
        sheet: A workbook's sheet, by name or by position from 1. By default the first that holds a table.
        layer: A GeoPackage's layer or an archive's file, by name or by position from 1.
        separator: The character between cells, or ``"tab"``, or ``"space"`` for any run of spaces.
        decimal: ``"."`` or ``","``: the decimal mark in numbers such as 1,234 that could go either way.
        encoding: The encoding of a text file or a shapefile, such as ``"cp1250"``.
        header_row: The row of column names, counted from 1 as an editor shows it, or 0 if there is none.
        last_row: The last row of data. No row up to it is taken for a footnote or a total.
        gaps: Further marks for a missing value, such as ``["n.d.", -999]``.
        xy: The two columns of coordinates, as ``"X,Y"`` or a pair. Longitude and latitude need no naming.
        crs: The coordinate reference system that the coordinates are in, such as ``"EPSG:32632"``.
        spectra: True if the table holds spectra, or False to leave its rows and columns as they are.
        axis_row: Which of several header rows gives the spectral axis, counted from 1.
        transpose: Whether each column is a spectrum, so that the table has to be turned.

    Returns:
        A DataFrame, or a GeoDataFrame if the rows have shapes. Its ``attrs`` hold ``notes`` on what was
        decided, the file's name as ``source``, the ``options`` given, the columns that the shapes were made
        from as ``coordinates``, and ``stray_cells``: for each column that stays text only because of some
        cells, where those are.

    Raises:
        InputError: The file is missing, damaged, too large or no table, or its numbers are ambiguous.
    """
    text = {"separator": separator, "decimal": decimal, "encoding": encoding, "gaps": gaps}
    place = {"sheet": sheet, "layer": layer, "header_row": header_row, "last_row": last_row}
    layout = {"spectra": spectra, "axis_row": axis_row, "transpose": transpose}
    with open_file(source, **text, **place, **layout, xy=xy, crs=crs) as request, WARNINGS_LOCK:
        return request.read().to_frame()


READ_OPTIONS = tuple(read.__kwdefaults__ or ())


@dataclass(frozen=True)
class DataFile:
    """An opened file with what the user said about it. ``given`` has the arguments of `read` that were."""

    file: Source
    options: Options
    given: dict[str, Any]
    xy: str | Sequence[str] | None
    crs: Any

    @property
    def layout(self) -> dict[str, Any]:
        """The arguments that say how spectra lie in the file."""
        return {name: self.given.get(name) for name in ("spectra", "axis_row", "transpose")}

    @property
    def name(self) -> str:
        return self.file.name

    @property
    def obstacle(self) -> str | None:
        """Why the format cannot be streamed, as a clause, or None if it can."""
        if self.file.format in ("text", "parquet"):
            return None
        return f"it is a {self.file.format} file, and only delimited text and Parquet come in batches"

    @cached_property
    def table_bytes(self) -> int:
        """The size of text, or of a Parquet table at 8 bytes a cell. Other formats are never streamed."""
        if self.file.format == "parquet":
            from eigenatlas.io.parquet.table import count_cells

            return 8 * count_cells(self.file)
        return self.file.path.stat().st_size if self.file.format == "text" else 0

    def read(self) -> Dataset:
        """The whole table."""
        frame = self.described(_table(self.file, self.options))
        return Dataset.of(locate(arrange(frame, **self.layout), self.xy, self.crs))

    def stream(self) -> "FileStream":
        """The table in batches."""
        from eigenatlas.io.streaming.columnar import ParquetStream
        from eigenatlas.io.streaming.text import TextStream

        return TextStream(self) if self.file.format == "text" else ParquetStream(self)

    def described(self, frame: pd.DataFrame) -> pd.DataFrame:
        """Add to the ``attrs`` of the file's rows where they came from."""
        notes = [*self.file.notes, *frame.attrs["notes"]]
        frame.attrs.update(notes=notes, source=self.file.name, options=dict(self.given), coordinates=[])
        return frame


@contextmanager
def open_file(source: PathLike, **arguments: Any) -> Iterator[DataFile]:
    """Check the arguments of `read`, and open the file."""
    for name in arguments.keys() - set(READ_OPTIONS):
        raise InputError(f"There is no option {name!r}. {suggestion(name, READ_OPTIONS)}")
    given: dict[str, Any] = dict.fromkeys(READ_OPTIONS) | arguments
    gaps, xy, crs = given["gaps"], given["xy"], given["crs"]
    marks = [gaps] if isinstance(gaps, str | int | float) else () if gaps is None else gaps
    plain = {field.name: given[field.name] for field in fields(Options)}
    plain["gaps"] = tuple(map(str, marks))
    options = Options(**plain)
    given["gaps"] = list(options.gaps) or None
    given["xy"] = xy if xy is None or isinstance(xy, str) else list(xy)
    given["crs"] = None if crs is None else str(crs)
    with opened(source, given["layer"]) as file:
        _check_options(file, {**given, "layer": file.layer})
        yield DataFile(
            file, options, {name: value for name, value in given.items() if value is not None}, xy, crs
        )


def _check_options(file: Source, given: dict[str, Any]) -> None:
    for name, formats in _APPLIES_TO.items():
        if given[name] is not None and file.format not in formats:
            raise InputError(
                f"{name} (--{name.replace('_', '-')}) does not apply to {file.name}, "
                f"which is a {file.format} file. Leave it out."
            )


def _table(file: Source, options: Options) -> pd.DataFrame:
    if file.format == "text":
        return assemble(DelimitedText.open(file, options), options)
    if file.format == "workbook":
        return read_workbook(file, options)
    layer, notes = read_parquet(file) if file.format == "parquet" else read_layer(file, options.encoding)
    frame = tidied(layer, options, file.name)
    frame.attrs["notes"][:0] = notes
    return frame
