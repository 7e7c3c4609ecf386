"""Writing what a GIS opens: GeoPackage and GeoJSON."""

import shutil
import sqlite3
import tempfile
import warnings
from pathlib import Path
from typing import Any

import pandas as pd

from eigenatlas.data.names import distinct, renamings
from eigenatlas.data.shapes import shapes_of
from eigenatlas.errors import InputError
from eigenatlas.io.layers import confuses_gdal, open_database
from eigenatlas.io.library_warnings import caught_warnings
from eigenatlas.io.simple_types import simple_table

# SQLite's 2,000, less the feature id and the shape.
GEOPACKAGE_COLUMNS = 1998
DISK_FULL = "the disk is full, or the file is too large for it"
SIGNATURE = "Written by eigenatlas"


def check_geopackage(path: Path, columns: int) -> None:
    """Refuse too wide a table, or an existing file to which a layer cannot safely be added."""
    if columns > GEOPACKAGE_COLUMNS:
        raise InputError(
            f"{path.name} cannot hold {columns:,} columns: a GeoPackage ends at {GEOPACKAGE_COLUMNS:,}. "
            "Write a .parquet file instead."
        )
    _contents(path)


def _contents(path: Path) -> dict[str, str]:
    """The description of every layer in an existing GeoPackage, rasters included."""
    if not path.exists() or not path.stat().st_size:
        return {}
    path = path.resolve()
    if any(Path(f"{path}{ending}").exists() for ending in ("-wal", "-journal")):
        raise InputError(
            f"{path.name} is open in another program, whose changes would be lost. "
            "Close it there, or choose another name."
        )
    try:
        with open_database(path) as database:
            tables = {name: "" for (name,) in database.execute("SELECT name FROM sqlite_master")}
            return tables | dict(database.execute("SELECT table_name, description FROM gpkg_contents"))
    except sqlite3.Error as error:
        raise InputError(
            f"{path.name} exists and is not a sound GeoPackage, so no layer can be added. Choose another name."
        ) from error


def write_geopackage(table: pd.DataFrame, draft: Path, path: Path, layer: str | None) -> list[str]:
    """Write to ``draft`` the GeoPackage at ``path``, if there is one, with ``table`` as a layer."""
    notes = []
    contents = _contents(path)
    if layer is None:
        theirs = [name for name, description in contents.items() if description != SIGNATURE]
        # GeoPackage reserves names that start with its own prefix.
        wanted = f"scores_{path.stem}" if path.stem.lower().startswith("gpkg") else path.stem
        [layer] = distinct([wanted], taken=theirs)
    if contents:
        shutil.copyfile(path, draft)
        notes.append(f"The table is the layer {layer!r} of {path.name}, whose other layers are kept.")
    names = distinct(list(table.columns))
    if changes := renamings(list(table.columns), names):
        notes.append(f"A GeoPackage's column names must differ by more than letter case, so {changes}.")
        shapes = shapes_of(table)
        if shapes is not None:
            table = table.rename_geometry(shapes_name := distinct(["shape"], taken=names)[0])
            names[table.columns.get_loc(shapes_name)] = shapes_name
        table = table.set_axis(names, axis=1)
    # Otherwise a column named fid would become the feature id, and reorder the rows.
    feature_id, shape = distinct(["fid", "geom"], taken=names)
    options = {"FID": feature_id, "GEOMETRY_NAME": shape, "DESCRIPTION": SIGNATURE}
    _write_layer(table, draft, driver="GPKG", layer=layer, layer_options=options)
    # GDAL does not report a failure to write the spatial index, which comes last.
    if shapes_of(table) is not None and f"rtree_{layer}_{shape}" not in _contents(draft):
        raise OSError(DISK_FULL)
    return notes


def write_geojson(table: Any, draft: Path) -> list[str]:
    """Write GeoJSON, which can name a CRS only by its EPSG code and otherwise means WGS 84."""
    notes = []
    if table.crs is None or table.crs.geodetic_crs is None:
        table = table.set_crs(None, allow_override=True)
        notes.append(
            f"The shapes have no CRS, and a GIS will take {draft.name} to be in degrees. "
            "Name the CRS with --crs, or write a .gpkg file."
        )
    elif code := table.crs.to_epsg():
        table = table.set_crs(code, allow_override=True)
    else:
        table = table.to_crs(4326)
        notes.append(f"GeoJSON cannot name this CRS, so {draft.name} is in longitude and latitude (WGS 84).")
    _write_layer(table, draft, driver="GeoJSON", layer=draft.stem)
    # GDAL does not report a failure to write the last buffer.
    with draft.open("rb") as file:
        file.seek(max(draft.stat().st_size - 8, 0))
        if not file.read().replace(b"\r", b"").endswith(b"\n]\n}\n"):
            raise OSError(DISK_FULL)
    return notes


def _write_layer(table: Any, draft: Path, **options: Any) -> None:
    import pyogrio

    shapes = shapes_of(table)
    table = simple_table(table, keep=None if shapes is None else shapes.name)
    try:
        with caught_warnings(RuntimeWarning, "pyogrio"), tempfile.TemporaryDirectory() as folder:
            warnings.filterwarnings("ignore", "'crs' was not provided")
            target = Path(folder, f"layer{draft.suffix}") if confuses_gdal(draft) else draft
            if target != draft and draft.exists():
                shutil.move(draft, target)
            pyogrio.write_dataframe(table, target, **options)
            shutil.move(target, draft)
    except (pyogrio.errors.DataSourceError, pyogrio.errors.DataLayerError) as error:
        raise InputError(f"{draft.name} cannot be written: {error}") from error
