"""Reading and writing layers through pyogrio."""

import re
import shutil
import tempfile
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import pandas as pd

from eigenatlas.data.dataset import Dataset
from eigenatlas.data.shapes import shapes_of
from eigenatlas.errors import InputError
from eigenatlas.io import limits
from eigenatlas.io.base import LocalFile, damaged, sidecar
from eigenatlas.io.cells.typed_tables import typed_dataset
from eigenatlas.io.library_warnings import caught_warnings
from eigenatlas.io.names import choose
from eigenatlas.io.options import ReadOptions
from eigenatlas.io.simple_types import simple_table
from eigenatlas.notes import Note, Setting
from eigenatlas.phrases import listed

# GDAL does not report a failure to write the end of a file, so the writers check for it.
DISK_FULL = "the disk is full, or the file is too large for it"
# QGIS keeps its own tables among a GeoPackage's layers.
_NOT_DATA = ("layer_styles", "qgis_projects")


def _confuses_gdal(path: Path) -> bool:
    """Whether pyogrio would take part of this path for the syntax of an address or an archive."""
    return bool(re.search(r"[!;?]|^//", str(path)))


def location_of(file: LocalFile, suffix: str, sidecars: Sequence[str] = ()) -> str:
    """A name under which GDAL opens the file as the format of this suffix, and nothing but the file."""
    if not _confuses_gdal(file.path) and file.path.suffix.lower() == suffix:
        return str(file.path)
    copy = file.scratch / "layer"
    for ending, part in {**{each: sidecar(file.path, each) for each in sidecars}, suffix: file.path}.items():
        if part is not None:
            shutil.copyfile(part, copy.with_suffix(ending))
    return str(copy.with_suffix(suffix))


def read_layer(
    file: LocalFile,
    options: ReadOptions,
    location: str,
    *,
    has_layers: bool = False,
    has_header: bool = True,
    counts_rows: bool = False,
) -> Dataset:
    """The layer that the user names, or else the only one.

    Args:
        file: The file.
        options: What the user said about it.
        location: Its name for GDAL.
        has_layers: Whether it may hold several layers.
        has_header: Whether it tells its size and fields without being read.
        counts_rows: Whether fewer rows than its header tells mean damage, and not rows that were deleted.
    """
    import pyogrio

    with _reading(file.name, location) as remarks:
        layer, notes = _choose_layer(file, location) if has_layers or file.layer is not None else (None, [])
        key, rows = "", 0
        if has_header:
            info = pyogrio.read_info(location, layer=layer, encoding=options.encoding)
            limits.check_memory((rows := info["features"]) * (8 * len(info["fields"]) + 200), file.name)
            # A feature id with a name of its own, such as OBJECTID, is a column that a join may need.
            key = re.sub(r"^(ogc_)?fid(_\d+)?$", "", info["fid_column"] or "", flags=re.I)
        frame = pyogrio.read_dataframe(
            location, layer=layer, encoding=options.encoding, on_invalid="fix", fid_as_index=bool(key)
        )
    if counts_rows and len(frame) < rows:
        raise damaged(file.name, f"{len(frame):,} of its {rows:,} rows are there")
    for text in list(dict.fromkeys(remarks))[:3]:
        notes.append(Note(f"GDAL remarks: {text.replace(location, file.name).rstrip('.')}."))
    return typed_dataset(frame.reset_index(names=key) if key else frame, options, file.name, notes)


@contextmanager
def _reading(name: str, location: str) -> Iterator[list[str]]:
    """Turn GDAL's errors into messages, and collect its warnings."""
    import pyogrio

    try:
        with caught_warnings(RuntimeWarning, "pyogrio") as remarks:
            # A field of mixed numbers and words is read as text, which is what we want.
            warnings.filterwarnings("ignore", "Could not parse column")
            yield remarks
    except UnicodeError as error:
        said = f"The text in {name} is not in the encoding that it states. Name the real one, as in "
        raise InputError(said, Setting("encoding", "cp1252"), ".") from error
    except (pyogrio.errors.DataSourceError, pyogrio.errors.DataLayerError, IndexError) as error:
        raise damaged(name, str(error).replace(location, name)) from error


def _choose_layer(file: LocalFile, location: str) -> tuple[str | None, list[str]]:
    import pyogrio

    shapes = {name: kind for name, kind in pyogrio.list_layers(location) if name not in _NOT_DATA}
    if file.layer is not None:
        return choose(file.layer, list(shapes), "layer", file.name), []
    names = [name for name, kind in shapes.items() if kind is not None] or list(shapes)
    if not names:
        raise InputError(f"{file.name} holds no layer of shapes and no table.")
    if len(names) > 1:
        shown = listed(map(repr, shapes), limit=12)
        raise InputError(
            f"{file.name} has {len(shapes)} layers: {shown}. ", Setting("layer"), " chooses one."
        )
    others = listed((repr(name) for name in shapes if name != names[0]), conjunction="or")
    note = Note(f"The layer {names[0]!r} is read. ", Setting("layer"), f" chooses {others}.")
    return names[0], [note] if others else []


def write_layer(table: pd.DataFrame, draft: Path, **options: Any) -> None:
    """Write a table with these arguments of ``pyogrio.write_dataframe``."""
    import pyogrio

    shapes = shapes_of(table)
    table = simple_table(table, keep=None if shapes is None else shapes.name)
    try:
        with caught_warnings(RuntimeWarning, "pyogrio"), tempfile.TemporaryDirectory() as folder:
            warnings.filterwarnings("ignore", "'crs' was not provided")
            target = Path(folder, f"layer{draft.suffix}") if _confuses_gdal(draft) else draft
            if target != draft and draft.exists():
                shutil.move(draft, target)
            pyogrio.write_dataframe(table, target, **options)
            shutil.move(target, draft)
    except (pyogrio.errors.DataSourceError, pyogrio.errors.DataLayerError) as error:
        raise InputError(f"{draft.name} cannot be written: {error}") from error
