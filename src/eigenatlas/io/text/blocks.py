"""A text file as UTF-8, cut at line ends into blocks that can be parsed in any order."""

import codecs
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

import cchardet
import numpy as np

from eigenatlas.errors import InputError
from eigenatlas.io import limits
from eigenatlas.io.base import LocalFile
from eigenatlas.notes import Note, Setting

BLOCK_BYTES = 4 * limits.MIB
# Parsing has a cost per column and block, so the blocks of a wide table grow to hold about this many lines.
BLOCK_LINES = 1000
LARGEST_BLOCK = 8 * limits.MIB
SAMPLE_BYTES = 64 * 1024
LONGEST_CELL_LINES = 1000


@dataclass(frozen=True)
class Block:
    """Whole lines of a file, from byte ``start`` up to ``stop``. Lines count from 1."""

    start: int
    stop: int
    first_line: int
    lines: int

    def read(self, path: Path) -> bytes:
        with path.open("rb") as file:
            file.seek(self.start)
            return file.read(self.stop - self.start)


def as_utf8(source: LocalFile, encoding: str | None) -> tuple[Path, list[Block], list[str]]:
    """The file, or a copy of it in UTF-8, with its blocks and a note if its encoding was a guess."""
    undecoded = b""
    if encoding is None:
        try:
            return source.path, cut(source.path, source.name), []
        except UnicodeDecodeError as error:
            undecoded = error.object
        encoding = cchardet.detect(undecoded)["encoding"] or "UTF-8"
    copy = source.scratch / "utf8.txt"
    try:
        with (
            source.path.open(encoding=encoding, newline="") as text,
            copy.open("w", encoding="utf-8", newline="") as target,
        ):
            shutil.copyfileobj(text, target, limits.MIB)
    except (UnicodeError, LookupError) as error:
        raise InputError(
            f"{source.name} is not {encoding} text. If it is text, name its encoding, as in ",
            Setting("encoding", "cp1252"),
            " for Western European Windows. Otherwise save the data as CSV, xlsx or Parquet.",
        ) from error
    is_guess = undecoded and not encoding.startswith("UTF")
    return copy, cut(copy, source.name), [_encoding_note(encoding, undecoded)] if is_guess else []


def _encoding_note(encoding: str, data: bytes) -> Note:
    text = data.decode(encoding, "replace")
    letter = re.search(r"[^\x00-\x7f]", text)
    near = text[max(letter.start() - 15, 0) : letter.end() + 15] if letter else ""
    word = next((word for word in re.split(r'[ \t\r\n,;|"]', near) if not word.isascii()), "")
    advice = Note(" If letters look wrong, ", Setting("encoding"), " names another encoding.")
    return Note(
        f"The text is read as {encoding}, which gives {word!r}.",
        advice,
        shareable=Note(f"The text is read as {encoding}.", advice),
    )


def _refuse_binary(start: bytes, name: str) -> None:
    if len(re.findall(rb"[\x00-\x08\x0e-\x19]", start[:4096])) > 0.02 * len(start[:4096]) + 1:
        raise InputError(
            f"{name} is not text, nor any other kind of table. Save the data as CSV, xlsx or Parquet. "
            "Text in UTF-16 without a byte-order mark needs ",
            Setting("encoding", "utf-16-le"),
            ".",
        )


def cut(path: Path, name: str) -> list[Block]:
    """Divide a file into blocks, in one quick pass. Raises UnicodeDecodeError unless it is UTF-8 text."""
    size = path.stat().st_size
    blocks: list[Block] = []
    with path.open("rb") as file:
        sample = file.read(SAMPLE_BYTES)
        if not sample.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)):
            _refuse_binary(sample, name)
        line_bytes = len(sample) // max(count_lines(sample), 1)
        step = min(max(BLOCK_BYTES, BLOCK_LINES * line_bytes), LARGEST_BLOCK)
        start, line = len(codecs.BOM_UTF8) * sample.startswith(codecs.BOM_UTF8), 1
        while start < size:
            file.seek(start)
            # The last block takes in a short remainder, so that it holds all the footnotes.
            final = size - start < 1.25 * step
            data = file.read(-1 if final else step)
            end = len(data) if final else _last_row_end(data)
            if not end:
                if step >= limits.LONGEST_LINE:
                    raise InputError(f"Line {line:,} of {name} is longer than 64 MiB, so it is not a table.")
                step *= 2
                continue
            if not data.isascii():
                data[:end].decode()
            blocks.append(Block(start, start + end, line, count_lines(memoryview(data)[:end], b"\r" in data)))
            start, line = start + end, line + blocks[-1].lines
    return blocks


def count_lines(data: bytes | memoryview, returns: bool = True) -> int:
    """Lines that end in LF, CRLF, CR or nothing. ``returns`` is False if there is known to be no CR."""
    codes = np.frombuffer(data, np.uint8)
    ends = codes == ord("\n")
    if returns:
        ends[:-1] |= (codes[:-1] == ord("\r")) & ~ends[1:]
    return int(np.count_nonzero(ends[:-1])) + bool(len(codes))


def _last_row_end(data: bytes) -> int:
    """The position after the last line end that is outside quotes, or 0 if there is no line end."""
    mark = b"\n" if b"\n" in data else b"\r"
    last = end = data.rfind(mark, 0, len(data) - 1) + 1
    quotes = data.count(b'"', 0, end) if b'"' in data else 0
    for _ in range(LONGEST_CELL_LINES):
        if quotes % 2 == 0:
            return end or last
        earlier = data.rfind(mark, 0, end - 1) + 1
        quotes, end = quotes - data.count(b'"', earlier, end), earlier
    # No cell is that long, so the odd quote is a mere character, as in 5" pipe.
    return last
