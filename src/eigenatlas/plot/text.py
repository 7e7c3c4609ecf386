"""Text in figures: its sizes, its width before it is drawn, and names made to fit. Lengths are in points."""

import os
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import cache
from os.path import commonprefix
from typing import Any

from matplotlib import font_manager, ft2font

from eigenatlas.plot import colors

LABEL = 9.5
BODY = 8.5
SMALL = 7.5
# The height of a line of text, as a multiple of its size.
LINE = 1.2

_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]+")


def literal(size: float = BODY, color: str = colors.INK) -> dict[str, Any]:
    """Properties for a matplotlib Text that shows its characters as they are, dollar signs included."""
    return {"fontsize": size, "color": color, "parse_math": False, "usetex": False}


def printable(name: object) -> str:
    """A name on one line, without the control characters that fonts lack and XML forbids."""
    return _UNPRINTABLE.sub(" ", str(name)).strip()


def number(value: float, digits: int = 10) -> str:
    """A number with a true minus sign and at most ``digits`` significant digits after the point.

    >>> number(-0.25), number(12345.678, 3), number(2e-7), number(3e9)
    ('−0.25', '12,346', '2e−7', '3e9')
    """
    if 1000 <= abs(value) < 1e7:
        digits = max(digits, len(str(round(abs(value)))))
    written = f"{value + 0.0:,.{digits}g}"
    if abs(value) >= 1e7:
        written = re.sub(r"\.?0*e", "e", f"{value:.{digits - 1}e}")
    return re.sub(r"e\+?(-?)0*", r"e\1", written).replace("-", "−")


def distinct_numbers(values: Iterable[float]) -> list[str]:
    """Numbers with three significant digits, or as many more as it takes to tell them apart.

    >>> distinct_numbers([1.2341, 1.2349, 7])
    ['1.234', '1.235', '7']
    """
    exact = list(values)
    different = len({number(value) for value in exact})
    attempts = ([number(value, digits) for value in exact] for digits in range(3, 11))
    return next(texts for texts in attempts if len(set(texts)) >= different)


class _Advances(dict[str, float]):
    """The width of each character of a font at size 1, looked up on first use."""

    def __init__(self, path: str) -> None:
        self.font = ft2font.FT2Font(path)
        self.font.set_size(100, 72)

    def __missing__(self, character: str) -> float:
        if self.font.get_char_index(ord(character)):
            glyph = self.font.load_char(ord(character), ft2font.LoadFlags.NO_HINTING)
            self[character] = glyph.linearHoriAdvance / 65536 / 100
        else:
            self[character] = 0.0 if unicodedata.combining(character) else 1.15
        return self[character]


_advances = cache(_Advances)
# A fork shares the position in an open font file, so two processes that read glyphs would garble each other's.
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_advances.cache_clear)


class Ruler:
    """Measures text in the current default font. It adds up characters, far faster than laying them out."""

    def __init__(self) -> None:
        self._advances = _advances(font_manager.findfont(font_manager.FontProperties()))

    def width(self, text: str, size: float = BODY) -> float:
        """The width of the longest line, with an allowance for glyphs snapped to whole pixels."""
        return 1.05 * size * max(sum(map(self._advances.__getitem__, line)) for line in text.split("\n"))

    def widest(self, texts: Iterable[str], size: float = BODY) -> float:
        """The width of the widest text, or 0 if there is none."""
        return max((self.width(text, size) for text in texts), default=0.0)

    def wrap(self, text: str, room: float, size: float = BODY) -> str:
        """``text`` in lines no wider than ``room``, broken between sentences or else between words."""
        lines: list[str] = []
        for sentence in re.split(r"(?<=\.) ", text):
            fits = self.width(sentence, size) <= room
            for piece in [sentence] if fits else self.shorten(sentence.split(" "), room, size):
                if lines and self.width(f"{lines[-1]} {piece}", size) <= room:
                    lines[-1] += f" {piece}"
                else:
                    lines.append(piece)
        return "\n".join(lines)

    def shorten(self, names: Iterable[object], room: float, size: float = BODY) -> list[str]:
        """Printable names no wider than ``room``.

        Cuts fall in the middle, late in a sentence, or on words that like names share.
        """
        full = [printable(name) for name in names]
        short = {name: self._cut(name, room, size) for name in full}
        if any(cut != name for name, cut in short.items()):
            short |= self._by_own_words(list(short), room, size)
        for clash, count in Counter(short.values()).items():
            if count > 1:
                alike = [name for name, cut in short.items() if cut == clash]
                shared = len(commonprefix(alike))  # noqa: RUF071 (these are no paths)
                for name in alike:
                    short[name] = self._cut("…" + name[max(shared - 4, 0) :], room, size)
        # Whatever is still alike gets a number.
        clashes = Counter(short.values())
        for place, name in enumerate([name for name, cut in short.items() if clashes[cut] > 1], 1):
            short[name] = f"{self._cut(name, room - self.width(f' #{place}', size), size)} #{place}"
        return [short[name] for name in full]

    def without_units(self, names: Iterable[object], room: float) -> list[str]:
        """Names less the brackets at their end, where they are too wide and still differ without them."""
        full = list(map(str, names))
        bare = [re.sub(r" [(\[][^()]*[)\]]$", "", name) if self.width(name) > room else name for name in full]
        return [short if bare.count(short) == 1 else name for name, short in zip(full, bare, strict=True)]

    def fold(self, names: Iterable[object], room: float, size: float = BODY) -> list[str]:
        """Names about as wide as ``room`` at most, on two lines if need be, broken between words where they can be."""
        folded = []
        for name in self.shorten(names, 1.8 * room, size):
            if self.width(name, size) > room:
                halves = [(name[:cut].rstrip(), name[cut:]) for cut in range(1, len(name))]
                widths = [self.widest(half, size) for half in halves]
                mid_word = [
                    name[cut] not in " _-…/." or width > 1.15 * room for cut, width in enumerate(widths)
                ]
                name = "\n".join(min(zip(mid_word, widths, halves, strict=True))[2])
            folded.append(name)
        return folded

    def _by_own_words(self, names: list[str], room: float, size: float) -> dict[str, str]:
        """Those that are too wide and have most of their words in common with another, cut down to the rest."""
        words = {name: set(name.split(" ")) for name in names}
        result: dict[str, str] = {}
        for name in (name for name in names if self.width(name, size) > room):
            alike = [own for own in words.values() if len(own & words[name]) > 0.7 * len(words[name])]
            shared, kept = set.intersection(*alike), name.split(" ")
            # The first words say what it is, so they go last.
            for place in reversed(range(len(kept)) if len(alike) > 1 else ()):
                kept[place] = "…" if kept[place] in shared else kept[place]
                if self.width(cut := re.sub("( ?… ?)+", "…", " ".join(kept)), size) <= room:
                    result |= {name: cut} if cut != "…" else {}
                    break
        return result

    def _cut(self, name: str, room: float, size: float) -> str:
        width = self.width(name, size)
        if width <= room:
            return name
        if name.count(" ") >= 7:
            # A sentence says what it is about at its start. Only a number or a unit at its end stays too.
            start, end = re.split(r"(?= \([^()]{1,10}\)$| · \d+$)|$", name, maxsplit=1)
            heads = (start[: space.start()].rstrip(",;:") for space in re.finditer(" ", start))
            if cuts := [cut for head in heads if self.width(cut := f"{head}…{end}", size) <= room]:
                return cuts[-1]
        for kept in range(int(len(name) * room / width), 1, -1):
            head, tail = name[: kept - kept // 2], name[-(kept // 2) :]
            if kept >= 24:
                # A long name is cut between words, which reads better and loses only a few more letters.
                head, tail = re.sub("[ _][^ _]{0,6}$", "", head), re.sub("^[^ _]{0,6}[ _]", "", tail)
            cut = f"{head}…{tail}"
            if self.width(cut, size) <= room:
                return cut
        return name[:1] + "…"
