"""Limits on size, checked before the work starts."""

import shutil
import tempfile

from eigenatlas.errors import InputError
from eigenatlas.memory import available_memory
from eigenatlas.notes import Setting

MIB = 2**20
# An analysis holds the table and one working copy of its numbers.
COPIES_IN_MEMORY = 2
ALWAYS_FITS = 16 * MIB
ALWAYS_UNPACKED = 256 * MIB
MOST_COMPRESSION = 200
LONGEST_LINE = 64 * MIB


def fits_memory(table_bytes: int) -> bool:
    """Whether a table of this size would leave room for its analysis."""
    needed = COPIES_IN_MEMORY * table_bytes
    return needed <= ALWAYS_FITS or needed <= available_memory()


def check_memory(table_bytes: int, name: str) -> None:
    """Refuse a table of this size if it would not leave room for its analysis."""
    if not fits_memory(table_bytes):
        raise InputError(
            f"{name} needs about {_size(COPIES_IN_MEMORY * table_bytes)} of memory, and "
            f"{_size(available_memory())} is free. Text and Parquet can be analysed in batches, with "
            "eigenatlas.analyze_file and ",
            Setting("stream", True),
            ". Otherwise save fewer columns or rows, or use a larger machine.",
        )


def check_unpacking(unpacked: int, packed: int, name: str) -> None:
    """Refuse an archive that unpacks beyond reason, or beyond the space for temporary files."""
    if unpacked <= ALWAYS_UNPACKED:
        return
    if unpacked > MOST_COMPRESSION * packed:
        raise InputError(
            f"{name} unpacks to more than {_size(ALWAYS_UNPACKED)} and over {MOST_COMPRESSION} times its own "
            "size, which no ordinary table does. If you trust it, unpack it yourself and name the result."
        )
    if shutil.disk_usage(tempfile.gettempdir()).free < ALWAYS_UNPACKED:
        raise InputError(
            f"There is no room to unpack {name} among the temporary files. "
            "Set TMPDIR to a folder on a larger disk."
        )


def _size(count: int) -> str:
    return f"{count / 2**30:,.1f} GiB" if count >= 2**30 else f"{count / MIB:,.0f} MiB"
