"""How a text file's lines divide into cells."""

import csv
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from eigenatlas.errors import InputError
from eigenatlas.io.bounds.rows import Row
from eigenatlas.io.limits import LONGEST_LINE

SEPARATORS = "\t;|,"
SAMPLE_LINES, SAMPLE_CHARACTERS = 1000, 60_000
# A comma between the digits of a number that has no other comma, as in 1,5 or 1.234,5.
_DECIMAL_COMMA = re.compile(r"(?<![\w,.:/])(\d+(?:\.\d{3})*),(?=\d+(?![\d,.:/]))")
_QUOTED = r'"[^"]*"'


@dataclass(frozen=True)
class Dialect:
    """``separator`` " " stands for any run of spaces and tabs. ``padded`` allows spaces before a quote."""

    separator: str
    padded: bool

    @property
    def delimiter(self) -> str:
        """The one character between cells once a text is `tidy`."""
        return "\t" if self.separator == " " else self.separator

    def tidy(self, text: str) -> str:
        """The text with one delimiter between cells, and the same lines."""
        if self.separator != " ":
            return text
        lines = re.split(r"\r\n|\r|\n", text)
        return "\n".join(
            "\t".join(re.findall(rf"{_QUOTED}(?!\S)|\S+", line) if '"' in line else line.split())
            for line in lines
        )

    def rows(self, lines: Iterable[str], first_line: int, name: str) -> Iterator[Row]:
        """Split tidy lines into rows. A quote that swallows the following rows is an error."""
        csv.field_size_limit(max(csv.field_size_limit(), LONGEST_LINE))
        taken: list[str] = []

        def remembered() -> Iterator[str]:
            for line in lines:
                taken.append(line)
                yield line
            # One line more, to show up a quote that is still open at the end.
            taken.append("")
            yield ""

        number = first_line
        try:
            for cells in self._reader(remembered(), strict=False):
                if len(taken) > 1:
                    self._check_quotes(taken, cells)
                yield Row(number, cells or [""])
                number += len(taken)
                taken.clear()
        except csv.Error as error:
            raise InputError(
                f"A quote opens in row {number:,} of {name} and does not close properly. "
                'The file may be cut short; if not, remove the quote or write it as "" inside quotes.'
            ) from error

    def _reader(self, lines: Iterable[str], strict: bool) -> Iterator[list[str]]:
        return csv.reader(lines, delimiter=self.delimiter, skipinitialspace=self.padded, strict=strict)

    def _check_quotes(self, lines: list[str], cells: list[str]) -> None:
        list(self._reader(lines, strict=True))
        lone = any(cell.startswith((self.delimiter, "\r", "\n")) for cell in cells)
        if lone and len(cells) > 2 and all(line.count(self.delimiter) == len(cells) - 1 for line in lines):
            raise csv.Error("each line is a whole row, so the quotes are ditto marks")


def sniff(path: Path, separator: str | None) -> Dialect:
    """The dialect of a UTF-8 file, with the user's separator if there is one."""
    lines: list[str] = []
    size = 0
    with path.open(encoding="utf-8-sig") as file:
        for line in islice(file, SAMPLE_LINES):
            lines.append(line)
            size += len(line)
            if size > SAMPLE_CHARACTERS and len(lines) > 3:
                break
    sample = "".join(lines)
    if separator is None:
        hint = re.match(r'"?sep=([^\w"\n])"?\n', sample, re.I)
        separator = hint[1] if hint and hint[1].isascii() else _separator(sample)
    bare_quotes = re.sub(rf"(^|{re.escape(separator)})(?:{_QUOTED})+", r"\1", sample, flags=re.M)
    return Dialect(separator, padded=separator != " " and f'{separator} "' in bare_quotes)


def _separator(sample: str) -> str:
    """The mark that most lines have. The sniffer chooses if there are several."""
    first, *others = [line for line in re.sub(_QUOTED, "x", sample).split("\n") if line.strip()] or [""]
    # Decimal commas divide lines as evenly as the real separator does, so they are taken out.
    if "," not in first or any(mark in sample for mark in SEPARATORS if mark != ","):
        others = [_DECIMAL_COMMA.sub(r"\1", line) for line in others]
    lines = [first, *others]
    counts = {mark: sum(mark in line for line in lines) for mark in SEPARATORS}
    spaced = sum(bool(re.search(r"\d\s+[-+]?\d", line)) for line in lines)
    if spaced > 1 and 2 * spaced >= len(others) > 2 * max(counts.values()):
        return " "
    choices = [mark for mark, count in counts.items() if count and 2 * count >= max(counts.values())]
    # A mark inside a column of text, as in genus|species, divides lines evenly too, but sets no number apart.
    choices = [mark for mark in choices if _sets_numbers_apart(mark, lines)] or choices
    if len(choices) < 2:
        return choices[0] if choices else ";"
    import clevercsv

    found = clevercsv.Detector().detect("\n".join(lines), delimiters=choices)
    return found.delimiter if found and found.delimiter else max(choices, key=counts.__getitem__)


def _sets_numbers_apart(mark: str, lines: list[str]) -> bool:
    cell = re.compile(rf"(^|[{mark}]) *[-+]?\d[\d.]* *([{mark}]|$)")
    return 2 * sum(bool(cell.search(line)) for line in lines) >= len(lines)
