"""Shapefiles, and their dBase tables alone."""

import struct
from functools import partial

from eigenatlas.data.dataset import Dataset
from eigenatlas.errors import InputError
from eigenatlas.io.base import Format, LocalFile, damaged, sidecar
from eigenatlas.io.layers.gdal import location_of, read_layer
from eigenatlas.io.options import ReadOptions

_SIDECARS = (".shx", ".dbf", ".prj", ".cpg", ".qix", ".sbn", ".sbx")


def _read(needed: list[str], file: LocalFile, options: ReadOptions) -> Dataset:
    # GDAL would read on past a missing or short part, and leave out rows or shapes.
    counts = set()
    for suffix in needed:
        part = sidecar(file.path, suffix)
        if part is None:
            raise InputError(
                f"{file.name} lacks its {suffix} file. Keep a shapefile's .shp, .shx, .dbf and .prj together."
            )
        with part.open("rb") as stream:
            header = stream.read(28).ljust(28, b"\xff")
        if suffix == ".dbf":
            rows, start, row_bytes = struct.unpack_from("<IHH", header, 4)
            size = start + rows * row_bytes
            counts.add(rows)
        else:
            size = 2 * int.from_bytes(header[24:], "big")
            if suffix == ".shx":
                counts.add((size - 100) // 8)
        if part.stat().st_size < size:
            raise damaged(file.name, f"its {suffix} file is shorter than it says")
    if len(counts) > 1:
        raise damaged(file.name, "its .dbf and .shp files have different numbers of rows")
    return read_layer(file, options, location_of(file, needed[0], _SIDECARS))


SHAPEFILE = Format(
    name="Shapefile",
    suffixes=(".shp",),
    signature=rb"\x00\x00\x27\x0a",
    sidecars=_SIDECARS,
    is_map=True,
    options=("layer", "encoding"),
    read=partial(_read, [".shp", ".shx", ".dbf"]),
)
DBASE = Format(
    name="dBase",
    suffixes=(),
    vague_suffixes=(".dbf",),
    options=SHAPEFILE.options,
    read=partial(_read, [".dbf"]),
)
