"""GeoJSON files."""

import mmap
import re
from pathlib import Path

import pandas as pd

from eigenatlas.data.dataset import Dataset
from eigenatlas.data.shapes import require_shapes
from eigenatlas.errors import InputError
from eigenatlas.io import limits
from eigenatlas.io.base import Format, LocalFile, Output
from eigenatlas.io.layers.gdal import DISK_FULL, read_layer, write_layer
from eigenatlas.io.options import ReadOptions
from eigenatlas.notes import Note, Setting


def _read(file: LocalFile, options: ReadOptions) -> Dataset:
    limits.check_memory(file.path.stat().st_size, file.name)
    with file.path.open("rb") as stream, mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ) as text:
        if not re.search(rb'"type"\s*:\s*"Feature', text):
            raise InputError(f"{file.name} is JSON but not GeoJSON features. Save it as GeoJSON or CSV.")
        # GDAL would download such a CRS.
        if re.search(rb'(?i)"crs"\s*:\s*\{(?:[^{}]|\{[^{}]*\})*?"type"\s*:\s*"(link|url)', text):
            said = (
                f'{file.name} gives its CRS as a link, and only local files are read. Remove its "crs" member'
            )
            raise InputError(said, ", and name the CRS with ", Setting("crs"), ".")
    return read_layer(file, options, f"GeoJSON:{file.path}", has_header=False)


def _check_output(path: Path, table: pd.DataFrame | None) -> None:
    if table is not None:
        require_shapes(table, path.name)


def _write(dataset: Dataset, output: Output) -> list[str]:
    """GeoJSON can name a CRS only by its EPSG code, and otherwise means WGS 84."""
    table, draft = dataset.table, output.draft
    notes: list[str] = []
    if table.crs is None or table.crs.geodetic_crs is None:
        table = table.set_crs(None, allow_override=True)
        said = (
            f"The shapes have no CRS, and a GIS will take {draft.name} to be in degrees. Name the CRS with "
        )
        notes.append(Note(said, Setting("crs"), ", or write a .gpkg file."))
    elif code := table.crs.to_epsg():
        table = table.set_crs(code, allow_override=True)
    else:
        table = table.to_crs(4326)
        notes.append(
            Note(f"GeoJSON cannot name this CRS, so {draft.name} is in longitude and latitude (WGS 84).")
        )
    write_layer(table, draft, driver="GeoJSON", layer=draft.stem)
    with draft.open("rb") as written:
        written.seek(max(draft.stat().st_size - 8, 0))
        if not written.read().replace(b"\r", b"").endswith(b"\n]\n}\n"):
            raise OSError(DISK_FULL)
    return notes


GEOJSON = Format(
    name="GeoJSON",
    suffixes=(".geojson",),
    vague_suffixes=(".json",),
    signature=rb'(\xef\xbb\xbf)?\s*\{\s*"',
    is_map=True,
    options=("layer",),
    read=_read,
    written_suffixes=(".geojson",),
    check_output=_check_output,
    write=_write,
)
