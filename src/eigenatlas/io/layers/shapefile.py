"""Shapefiles, and their dBase tables alone."""

import struct
from dataclasses import replace
from functools import partial

from eigenatlas.data.dataset import Dataset
from eigenatlas.errors import InputError
from eigenatlas.io.base import Format, LocalFile, damaged, sidecar
from eigenatlas.io.layers.gdal import location_of, read_layer
from eigenatlas.io.options import ReadOptions
from eigenatlas.notes import Note, Setting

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
    notes = []
    if (
        options.encoding is None
        and sidecar(file.path, ".cpg") is None
        and (table := sidecar(file.path, ".dbf"))
    ):
        data = table.read_bytes()
        records = data[int.from_bytes(data[8:10], "little") :]
        try:
            options = options if records.decode().isascii() else replace(options, encoding="utf-8")
        except UnicodeDecodeError:
            # This byte of the header names a code page, unless it is 0, or 87 for that of the writer's machine.
            if data[29] in (0, 87):
                said = (
                    f"{file.name} has no .cpg file, so its text is read as Latin-1. If letters look wrong, "
                )
                notes.append(Note(said, Setting("encoding"), " names another encoding."))
    return read_layer(file, options, location_of(file, needed[0], _SIDECARS)).noted(*notes)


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
