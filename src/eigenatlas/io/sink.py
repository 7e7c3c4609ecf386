"""Writing rows with their results a batch at a time, and yet whole or not at all."""

from collections.abc import Callable, Collection, Iterator
from contextlib import ExitStack, closing, contextmanager
from functools import partial
from pathlib import Path
from uuid import uuid4

import pandas as pd

from eigenatlas.data.dataset import Dataset
from eigenatlas.data.frames import is_numeric
from eigenatlas.data.source import BatchKey, Saver, Source, placed
from eigenatlas.errors import InputError
from eigenatlas.io.atomic import PathLike, replacing, shared_folder
from eigenatlas.io.base import BatchWriter
from eigenatlas.io.formats import written_as
from eigenatlas.io.source import FileSource


def number_columns(source: Source, measured: Collection[str], path: PathLike) -> frozenset[str]:
    """The columns that go to this file as numbers: the measured ones, and others that are not spelt like codes."""
    if not written_as(Path(path)).has_types:
        return frozenset()
    source.settle()
    numeric = frozenset(name for name, dtype in source.head.table.dtypes.items() if is_numeric(dtype))
    return numeric.difference(source.codes(numeric.difference(measured)))


class FileSink:
    """A `Sink` that saves each batch as a part where it was scored, and joins the parts in order.

    Attributes:
        notes: On new columns that had to be renamed.
    """

    takes_diagnostics = True

    def __init__(self, source: FileSource, writer: BatchWriter, folder: Path, path: PathLike) -> None:
        self._source, self._writer, self._folder, self._path = source, writer, folder, path
        self._numbers: Collection[str] = ()
        self.notes: tuple[str, ...] = ()

    def expect(self, measured: Collection[str], /) -> None:
        self._numbers = number_columns(self._source, measured, self._path)

    @property
    def saver(self) -> Saver:
        restore = partial(self._source.restore, numbers=self._numbers)
        return partial(_save_part, restore, self._writer.save_part, self._folder)

    def collect(self, receipt: tuple[Path, tuple[str, ...]]) -> None:
        part, self.notes = receipt
        self._writer.append(part)
        part.unlink()


def _save_part(
    restore: Callable[[Dataset, pd.DataFrame], Dataset],
    save: Callable[[Dataset, Path], None],
    folder: Path,
    batch: Dataset,
    results: pd.DataFrame,
    key: BatchKey,
) -> tuple[Path, tuple[str, ...]]:
    rows = restore(batch, placed(batch, results, key))
    # The name is new each time, because a worker that was given up for dead may still be writing its copy.
    part = folder / f"{key[0]}-{key[1]}-{uuid4().hex}"
    save(rows, part)
    return part, rows.notes


@contextmanager
def file_sink(source: FileSource, path: PathLike) -> Iterator[FileSink]:
    """A sink for the source's rows, whose file replaces ``path`` if the block succeeds."""
    start = written_as(Path(path)).batch_writer
    if start is None:
        raise InputError(f"{Path(path).name} cannot be written in batches.")
    with replacing(path) as draft, ExitStack() as cleanup:
        # The draft's folder is private, and a cluster's workers may run under other accounts.
        folder = draft.parent
        if source.cluster is not None:
            folder = cleanup.enter_context(shared_folder(folder.parent))
        yield FileSink(source, cleanup.enter_context(closing(start(draft))), folder, path)
