"""Outputs are written whole or not at all, and never over an input."""

import os
import shutil
import stat
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from eigenatlas.errors import InputError
from eigenatlas.io.folders import PARQUET_SUFFIXES, parquet_files

PathLike = str | os.PathLike[str]

SHAPEFILE_PARTS = (".shp", ".shx", ".dbf", ".prj", ".cpg", ".qix", ".sbn", ".sbx")


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Give a temporary path, which replaces ``path`` only if the block succeeds.

    The temporary path has the same file name, in a hidden folder beside ``path``, and does not exist yet.
    A symbolic link is written through, and an earlier file's permissions are kept.
    """
    _check_destination(Path(path))
    target = Path(path).expanduser().resolve()
    try:
        with tempfile.TemporaryDirectory(prefix=".eigenatlas-", dir=target.parent) as folder:
            draft = Path(folder) / Path(path).name
            yield draft
            with draft.open("rb+") as written:
                os.fsync(written.fileno())
            if target.exists():
                shutil.copymode(target, draft)
            draft.replace(target)
    except OSError as error:
        raise InputError(f"{path} cannot be written: {error.strerror or error}.") from error


@contextmanager
def shared_folder(parent: Path) -> Iterator[Path]:
    """A temporary folder that is open to just those accounts that ``parent`` is open to."""
    with tempfile.TemporaryDirectory(prefix=".eigenatlas-", dir=parent) as folder:
        state = parent.stat()
        mode = stat.S_IMODE(state.st_mode) | stat.S_IRWXU
        if Path(folder).stat().st_gid != state.st_gid:
            try:
                os.chown(folder, -1, state.st_gid)
            except PermissionError:
                # Our own group is not the parent's, so it gets only what everyone has.
                mode = mode & ~stat.S_IRWXG | (mode & stat.S_IRWXO) << 3
        Path(folder).chmod(mode)
        yield Path(folder)


def check_outputs(outputs: Iterable[PathLike | None], inputs: Iterable[PathLike | None]) -> None:
    """Refuse an output that is an input, is named twice or cannot be written. None stands for no file."""
    named = [Path(source).expanduser() for source in inputs if source is not None]
    sources = [part for source in named for part in _with_sidecars(source)]
    earlier: list[Path] = []
    for output in (Path(name) for name in outputs if name is not None):
        if any(_same_file(output, source) for source in sources):
            raise InputError(f"{output} is an input, and inputs are never overwritten. Choose another name.")
        if folder := next((source for source in named if _would_join(output, source)), None):
            raise InputError(
                f"{output} would become part of the input {folder}. Write it outside that folder."
            )
        if any(_same_file(output, other) for other in earlier):
            raise InputError(f"{output} is named for two outputs. Give each a name of its own.")
        _check_destination(output)
        earlier.append(output)


def _with_sidecars(source: Path) -> list[Path]:
    if source.is_dir():
        return [entry for entry in source.iterdir() if entry.suffix.lower() in SHAPEFILE_PARTS]
    if source.suffix.lower() not in SHAPEFILE_PARTS:
        return [source]
    return [source.with_suffix(suffix) for part in SHAPEFILE_PARTS for suffix in (part, part.upper())]


def _would_join(output: Path, source: Path) -> bool:
    """Whether an output would be taken for one of the Parquet files of a folder."""
    if output.suffix.lower() not in PARQUET_SUFFIXES or not source.is_dir():
        return False
    place = output.expanduser().parent.resolve()
    if place.is_relative_to(source.resolve()) and all(
        "=" in name for name in place.relative_to(source.resolve()).parts
    ):
        return bool(parquet_files(source))
    return output.exists() and any(output.samefile(part) for part in parquet_files(source) if part.exists())


def _same_file(first: Path, second: Path) -> bool:
    first, second = first.expanduser(), second.expanduser()
    if first.exists() and second.exists():
        return first.samefile(second)
    return first.resolve() == second.resolve()


def _check_destination(path: Path) -> None:
    target = path.expanduser().resolve()
    if target.is_dir():
        problem = "it is a folder. Name a file"
    elif target.exists() and not target.is_file():
        problem = "it is a device or a pipe. Name a file"
    elif not target.parent.is_dir():
        problem = f"there is no folder {path.parent}. Create it first"
    elif not os.access(target.parent, os.W_OK | os.X_OK):
        problem = "its folder is read-only. Choose another"
    elif target.exists() and not os.access(target, os.W_OK):
        problem = "it is read-only. Choose another name"
    else:
        return
    raise InputError(f"{path} cannot be written: {problem}.")
