"""Whether a file is streamed or read whole."""

from pathlib import Path

from eigenatlas.errors import InputError
from eigenatlas.io import limits
from eigenatlas.io.atomic import PathLike
from eigenatlas.io.reading import Request
from eigenatlas.io.streaming.base import FileStream
from eigenatlas.io.streaming.cluster import Cluster

# From this size on streaming is as quick as reading whole, and far leaner.
LARGE_BYTES = 256 * limits.MIB
# With more columns than this, the matrices that batches yield outweigh the batches.
WIDE = 2_000


def choose_stream(
    request: Request,
    stream: bool | None,
    cluster: Cluster | None,
    obstacle: str | None,
    scores: PathLike | None,
    maps: bool,
) -> tuple[FileStream | None, list[str]]:
    """The file as a stream, or None to read it whole, and a note on a choice that was not the user's.

    Args:
        stream: What the user asked for.
        cluster: Where a stream is to run.
        obstacle: Why the job needs all rows at once, if it does.
        scores: The file of scores to write.
        maps: Whether shapes, if the table has any, are to be mapped.
    """
    name, size = request.file.name, _table_bytes(request)
    if stream is False or not (stream or cluster or size >= LARGE_BYTES):
        return None, []
    fits = limits.fits_memory(size)
    obstacle = obstacle or _format_obstacle(request, scores)
    opened = None if obstacle else _open(request)
    if opened is not None:
        obstacle = opened.obstacle or _cluster_obstacle(opened, cluster, scores)
        if not obstacle and not stream and fits:
            if maps and opened.has_shapes:
                return None, [f"Read {name} whole, to map it. --stream takes less memory and draws no maps."]
            if opened.head.shape[1] > WIDE:
                obstacle = f"it has over {WIDE:,} columns"
    if opened is None or obstacle:
        if stream:
            raise InputError(
                f"{name} cannot be streamed, because {obstacle}. Leave out --stream to read it whole."
            )
        if not fits:
            raise InputError(f"{name} is too large for memory, and cannot be streamed because {obstacle}.")
        return None, [f"Read {name} whole{' on this machine' if cluster else ''}, because {obstacle}."]

    notes = []
    if cluster is not None:
        opened.run, opened.is_local = cluster, False
        notes.append(f"The cluster's workers streamed {name} in batches. --no-stream reads it here instead.")
    elif not stream:
        notes.append(
            f"Streamed {name} in batches, because it is larger than {LARGE_BYTES // limits.MIB} MiB. "
            "--no-stream reads it whole."
        )
    if maps and opened.has_shapes:
        notes.append("Drew no maps, which need all rows at once. --no-stream does, given the memory.")
    return opened, notes


def _table_bytes(request: Request) -> int:
    """The size of text, or of a Parquet table at 8 bytes a cell. Other formats are never streamed."""
    file = request.file
    if file.format == "parquet":
        from eigenatlas.io.parquet.table import count_cells

        return 8 * count_cells(file)
    return file.path.stat().st_size if file.format == "text" else 0


def _format_obstacle(request: Request, scores: PathLike | None) -> str | None:
    from eigenatlas.io.streaming.saving import STREAMED_SUFFIXES

    if request.file.format not in ("text", "parquet"):
        return f"it is a {request.file.format} file, and only delimited text and Parquet come in batches"
    if scores is not None and Path(scores).suffix.lower() not in STREAMED_SUFFIXES:
        return f"{Path(scores).name} is written all at once, unlike a .csv, .tsv or .parquet file"
    return None


def _cluster_obstacle(stream: FileStream, cluster: Cluster | None, scores: PathLike | None) -> str | None:
    if cluster is None:
        return None
    if not cluster.sees(stream.path):
        if stream.path.is_relative_to(stream.request.file.scratch):
            return "the workers can read only a plain file in UTF-8, not one that is packed or piped"
        return f"not every worker finds it at {stream.path}"
    if scores is not None and not cluster.sees(folder := Path(scores).expanduser().resolve().parent):
        return f"not every worker finds the folder {folder} to write in"
    return None


def _open(request: Request) -> FileStream:
    if request.file.format == "text":
        from eigenatlas.io.streaming.text import TextStream

        return TextStream(request)
    from eigenatlas.io.streaming.columnar import ParquetStream

    return ParquetStream(request)
