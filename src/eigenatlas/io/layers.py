"""Layers of shapefiles, GeoPackages, GeoJSON and FlatGeobuf files."""

import mmap
import os
import re
import shutil
import sqlite3
import struct
import warnings
from contextlib import closing
from pathlib import Path, PurePath
from typing import Any
from urllib.parse import quote

import pandas as pd

from eigenatlas.errors import InputError
from eigenatlas.io import limits
from eigenatlas.io.atomic import SHAPEFILE_PARTS
from eigenatlas.io.library_warnings import caught_warnings
from eigenatlas.io.names import choose
from eigenatlas.io.sources import Source, damaged, sidecar
from eigenatlas.phrases import listed

_SUFFIXES = {"geopackage": ".gpkg", "flatgeobuf": ".fgb", "shapefile": ".shp"}
# QGIS keeps its own tables among a GeoPackage's layers.
_NOT_DATA = ("layer_styles", "qgis_projects")


def confuses_gdal(path: Path) -> bool:
    """Whether pyogrio would take part of this path for the syntax of an address or an archive."""
    return bool(re.search(r"[!;?]|^//", str(path)))


def read_layer(source: Source, encoding: str | None) -> tuple[pd.DataFrame, list[str]]:
    """The layer that the user names, or else the only one, and notes."""
    import pyogrio

    if source.format == "shapefile":
        _check_shapefile(source)
    elif source.format == "geopackage":
        _check_geopackage(source)
    location = _location(source)
    try:
        with caught_warnings(RuntimeWarning, "pyogrio") as complaints:
            # A field of mixed numbers and words is read as text, which is what we want.
            warnings.filterwarnings("ignore", "Could not parse column")
            layer, notes = _choose_layer(source, location)
            key = ""
            if source.format != "geojson":
                info = pyogrio.read_info(location, layer=layer, encoding=encoding)
                limits.check_memory(info["features"] * (8 * len(info["fields"]) + 200), source.name)
                # A feature id with a name of its own, such as OBJECTID, is a column that a join may need.
                key = re.sub(r"^(ogc_)?fid(_\d+)?$", "", info["fid_column"] or "", flags=re.I)
            frame = pyogrio.read_dataframe(
                location, layer=layer, encoding=encoding, on_invalid="fix", fid_as_index=bool(key)
            )
    except UnicodeError as error:
        raise InputError(
            f"The text in {source.name} is not in the encoding that it states. "
            "Name the real one, as in encoding='cp1252' (--encoding cp1252)."
        ) from error
    except (pyogrio.errors.DataSourceError, pyogrio.errors.DataLayerError, IndexError) as error:
        raise damaged(source.name, str(error).replace(location, source.name)) from error
    if key:
        frame = frame.reset_index(names=key)
    if source.format == "flatgeobuf" and len(frame) < info["features"]:
        raise damaged(source.name, f"{len(frame):,} of its {info['features']:,} rows are there")
    remarks = dict.fromkeys(text.rstrip(".") for text in complaints)
    return frame, notes + [
        f"GDAL remarks: {text.replace(location, source.name)}." for text in list(remarks)[:3]
    ]


def _location(source: Source) -> str:
    """A name under which GDAL opens the file as the format that it has, and nothing but the file."""
    if source.format == "geojson":
        limits.check_memory(source.path.stat().st_size, source.name)
        _check_geojson(source)
        return f"GeoJSON:{source.path}"
    path = source.path
    suffix = ".dbf" if path.suffix.lower() == ".dbf" else _SUFFIXES[source.format]
    if not confuses_gdal(path) and path.suffix.lower() == suffix:
        return str(path)
    copy = source.scratch / "layer"
    parts = {part: sidecar(path, part) for part in SHAPEFILE_PARTS} if source.format == "shapefile" else {}
    for ending, part in {**parts, suffix: path}.items():
        if part is not None:
            shutil.copyfile(part, copy.with_suffix(ending))
    return str(copy.with_suffix(suffix))


def _choose_layer(source: Source, location: str) -> tuple[str | None, list[str]]:
    import pyogrio

    if source.format != "geopackage" and source.layer is None:
        return None, []
    shapes: dict[str, Any] = {
        name: kind for name, kind in pyogrio.list_layers(location) if name not in _NOT_DATA
    }
    if source.layer is not None:
        return choose(source.layer, list(shapes), "layer", source.name), []
    names = [name for name, kind in shapes.items() if kind is not None] or list(shapes)
    if not names:
        raise InputError(f"{source.name} holds no layer of shapes and no table.")
    if len(names) > 1:
        raise InputError(
            f"{source.name} has {len(shapes)} layers: {listed(map(repr, shapes), limit=12)}. "
            "Choose one with layer=NAME (--layer NAME)."
        )
    others = listed((repr(name) for name in shapes if name != names[0]), conjunction="or")
    return names[0], [f"The layer {names[0]!r} is read. --layer chooses {others}."] if others else []


def _check_shapefile(source: Source) -> None:
    """GDAL would read on past a missing or short part, and leave out rows or shapes."""
    needed = [".dbf"] if source.path.suffix.lower() == ".dbf" else [".shp", ".shx", ".dbf"]
    counts = set()
    for suffix in needed:
        part = sidecar(source.path, suffix)
        if part is None:
            raise InputError(
                f"{source.name} lacks its {suffix} file. Keep a shapefile's .shp, .shx, .dbf and .prj together."
            )
        with part.open("rb") as file:
            header = file.read(28).ljust(28, b"\xff")
        if suffix == ".dbf":
            rows, start, row_bytes = struct.unpack_from("<IHH", header, 4)
            size = start + rows * row_bytes
            counts.add(rows)
        else:
            size = 2 * int.from_bytes(header[24:], "big")
            if suffix == ".shx":
                counts.add((size - 100) // 8)
        if part.stat().st_size < size:
            raise damaged(source.name, f"its {suffix} file is shorter than it says")
    if len(counts) > 1:
        raise damaged(source.name, "its .dbf and .shp files have different numbers of rows")


def _check_geopackage(source: Source) -> None:
    try:
        with open_database(source.path) as database:
            tables = {name for (name,) in database.execute("SELECT name FROM sqlite_master")}
    except sqlite3.Error as error:
        raise damaged(source.name, error) from error
    if "gpkg_contents" not in tables:
        raise InputError(f"{source.name} is a database but not a GeoPackage. Export the table as CSV.")


def _check_geojson(source: Source) -> None:
    with source.path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as text:
        if not re.search(rb'"type"\s*:\s*"Feature', text):
            raise InputError(f"{source.name} is JSON but not GeoJSON features. Save it as GeoJSON or CSV.")
        # GDAL would download such a CRS.
        if re.search(rb'(?i)"crs"\s*:\s*\{(?:[^{}]|\{[^{}]*\})*?"type"\s*:\s*"(link|url)', text):
            raise InputError(
                f"{source.name} gives its CRS as a link, and only local files are read. "
                'Remove its "crs" member, and name the CRS with crs=CODE (--crs CODE).'
            )


def open_database(path: PurePath) -> closing[sqlite3.Connection]:
    """A GeoPackage's database, opened so that nothing on disk changes."""
    # SQLite refuses a host in the address, so a Windows share has to be file:////server/share.
    address = "file:///" + quote(os.fsencode(path.as_posix().removeprefix("/")), safe="/:")
    return closing(sqlite3.connect(f"{address}?immutable=1", uri=True))
