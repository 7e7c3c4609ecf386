"""Options about files. In Python these are arguments of `read`, `join`, `read_weights` and the writers."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from eigenatlas.analysis.settings import NEIGHBOURS
from eigenatlas.options import Options, option

WRITING = "Results"
READING = "Reading the file"
PLACING = "Giving a table shapes"
SCALING = "Large tables"


@dataclass(frozen=True, kw_only=True)
class Reading(Options):
    sheet: str | None = option(None, READING, "The sheet of a workbook.", "NAME")
    layer: str | None = option(None, READING, "The layer of a file or archive that has several.", "NAME")
    separator: str | None = option(None, READING, "What stands between cells, such as ; or tab.", "MARK")
    decimal: str | None = option(None, READING, "The decimal mark: . or ,", "MARK")
    encoding: str | None = option(None, READING, "The text encoding, such as utf-8 or cp1252.", "NAME")
    header_row: int | None = option(None, READING, "The row of column names, or 0 for none.", "N", parse=int)
    last_row: int | None = option(None, READING, "The last row of data, above any footnotes.", "N", parse=int)
    gaps: Sequence[str] = option(
        (), READING, "Further marks for a missing value, such as -999.", "MARK", many=True
    )

    xy: str | None = option(None, PLACING, "The two columns of coordinates.", "X,Y")
    crs: str | None = option(None, PLACING, "Their coordinate system, such as EPSG:27700.", "CRS")
    join: str | None = option(None, PLACING, "A file of boundaries to join to the table.", "FILE")
    on: str | None = option(
        None, PLACING, "The table's code column, and the boundaries' if it differs.", "CODE[=OTHER]"
    )
    join_layer: str | None = option(None, PLACING, "The layer of the boundaries' file.", "NAME")


@dataclass(frozen=True, kw_only=True)
class Layout(Options):
    """A model knows its axis, but not which way a new file lies."""

    transpose: bool | None = option(None, READING, "Whether each column is a spectrum.")


@dataclass(frozen=True, kw_only=True)
class Scaling(Options):
    stream: bool | None = option(
        None, SCALING, "Read text or Parquet in batches, in little memory. By default, from 256 MiB on."
    )
    scheduler: str | None = option(
        None, SCALING, "Run on the Dask cluster at this address, such as tcp://HOST:8786.", "ADDRESS"
    )


@dataclass(frozen=True, kw_only=True)
class WeightsFile(Options):
    weights_id: str | None = option(
        None, NEIGHBOURS, "The column of ids in a GAL or GWT file. Default: the one that it names.", "COLUMN"
    )
    weights_values: str = option(
        "links",
        NEIGHBOURS,
        "Whether a GWT file's third column is only a distance, as GeoDa writes it, or the weight itself.",
        choices=("links", "weights"),
    )
    save_weights: str | None = option(None, NEIGHBOURS, "Write the neighbours as a GAL or GWT file.", "FILE")


@dataclass(frozen=True, kw_only=True)
class AppliedOutputs(Options):
    scores: str | None = option(
        None, WRITING, "Write the rows with their results: .csv, .xlsx, .parquet, .gpkg or .geojson.", "FILE"
    )
    json: bool = option(False, WRITING, "Print one JSON object instead of tables.")


@dataclass(frozen=True, kw_only=True)
class FigureOutputs(AppliedOutputs):
    figures: str | None = option(None, WRITING, "Write every figure into this folder.", "FOLDER")
    figure_format: str = option("png", WRITING, "The format of those figures.", choices=("png", "svg", "pdf"))


@dataclass(frozen=True, kw_only=True)
class Outputs(FigureOutputs):
    model: str | None = option(None, WRITING, "Save the fit, for `eigenatlas apply`.", "FILE")


def default_page(file: str) -> Path:
    """A report in the current folder, named after the data."""
    name = Path(file).absolute().name.removesuffix(".gz")
    return Path("report.html" if file == "-" else f"{Path(name).stem}.html")
