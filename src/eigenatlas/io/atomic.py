"""Outputs are written whole or not at all."""

import os
import shutil
import stat
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from eigenatlas.errors import InputError

PathLike = str | os.PathLike[str]


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """Give a temporary path, which replaces ``path`` only if the block succeeds.

    The temporary path has the same file name, in a hidden folder beside ``path``, and does not exist yet.
    A symbolic link is written through, and an earlier file's permissions are kept.
    """
    check_destination(Path(path))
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


def check_destination(path: Path) -> None:
    """Refuse a path that cannot be written."""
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
