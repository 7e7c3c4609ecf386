"""Keys to a figure's colours. They stand outside the axes, where they cover no data."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import ceil
from typing import Any, Protocol

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import PolyCollection
from matplotlib.lines import Line2D
from matplotlib.patches import Rectangle
from matplotlib.transforms import ScaledTranslation, Transform

from eigenatlas.plot import colors
from eigenatlas.plot.text import BODY, LINE, SMALL, Ruler, literal, printable

Size = tuple[float, float]


class Key(Protocol):
    def draw(self, ax: Axes, anchor: Transform, area: Size, below: bool) -> Size:
        """Draw right of or below an area of this size in points, and return the size of the key.

        ``anchor`` is the Axes' own coordinates, shifted to leave a gap.
        """


def swatch(color: str, hatch: str | None = None) -> Artist:
    """A legend's sample of a filled shape."""
    edge = colors.ink_on(color) if hatch else colors.BORDER
    sample = Rectangle((0, 0), 1, 1, facecolor=color, edgecolor=edge, linewidth=0.4, hatch=hatch)
    sample.set_hatch_linewidth(0.6)
    return sample


def stroke(color: str, **style: Any) -> Artist:
    """A legend's sample of a line or marker, styled as a ``Line2D``."""
    return Line2D([], [], color=color, **{"linewidth": 1.0, **style})


def with_count(name: object, count: int) -> str:
    """A legend's text for a class of ``count`` rows."""
    return f"{printable(name)} ({count:,})"


@dataclass(frozen=True)
class Legend:
    """Samples with their texts, in as many columns as the height of the figure asks for."""

    entries: Sequence[tuple[Artist, str]]
    title: str = ""

    @property
    def is_long(self) -> bool:
        """Whether it would take several columns beside a figure, and so belongs below."""
        return len(self.entries) > 22

    def draw(self, ax: Axes, anchor: Transform, area: Size, below: bool) -> Size:
        ruler = Ruler()
        size = BODY if len(self.entries) <= 12 else SMALL
        texts = (ruler.fold if size == BODY else ruler.shorten)(
            (text for _, text in self.entries),
            max(area[0] - 20, 150) if below and size == BODY else 180,
            size,
        )
        sample, gap, spacing, between = 1.4, 0.5, 0.45, 1.2
        pitch = size * (1.08 + spacing)
        widths = np.array([ruler.width(text, size) for text in texts])

        def width_in(columns: int) -> float:
            longest = sum(part.max() for part in np.array_split(widths, columns))
            return longest + size * (columns * (sample + gap + between) - between)

        if below:
            options = range(1, min(len(texts), 8) + 1)
            columns = max((each for each in options if width_in(each) <= area[0] + 15), default=1)
        else:
            columns = ceil(len(texts) / max(12, (area[1] + 15) // pitch - 1))
        rows = ceil(len(texts) / columns)
        columns = ceil(len(texts) / rows)
        width = width_in(columns)
        title = ruler.wrap(printable(self.title), area[0] if below else max(width, 110))
        legend = ax.legend(
            [handle for handle, _ in self.entries],
            # A leading underscore would hide an entry, so the texts are set afterwards.
            ["-"] * len(texts),
            title=title or None,
            loc="upper left",
            bbox_to_anchor=(0, 0) if below else (1, 1),
            bbox_transform=anchor,
            ncols=columns,
            alignment="left",
            frameon=False,
            fontsize=size,
            borderpad=0,
            borderaxespad=0,
            handlelength=sample,
            handleheight=0.9,
            handletextpad=gap,
            labelspacing=spacing,
            columnspacing=between,
        )
        for shown, text in zip(legend.get_texts(), texts, strict=True):
            shown.update({"text": text, **literal(size)})
        legend.get_title().update(literal())
        title_height = (title.count("\n") + 1) * BODY * LINE + size * spacing if title else 0
        folds = max(sum(text.count("\n") for text in part) for part in np.array_split(texts, columns))
        return max(width, ruler.width(title)), rows * pitch + folds * size * LINE + title_height


@dataclass(frozen=True)
class ColorBar:
    """A strip of colours from low to high. ``ticks`` maps shares of its length to their text.

    ``missing`` is the text for a sample of the colour of rows without a value, if there are any.
    """

    palette: Sequence[str]
    ticks: dict[float, str]
    title: str = ""
    missing: str = ""

    def draw(self, ax: Axes, anchor: Transform, area: Size, below: bool) -> Size:
        ruler = Ruler()
        inches = ax.figure.dpi_scale_trans
        corner = ScaledTranslation(*((0, 0) if below else (1, 1)), anchor)  # type: ignore[arg-type]
        placed = inches + corner
        thickness, length = 9.0, min(0.7 * area[1], 150.0)
        title = ruler.wrap(printable(self.title), 80)
        top = (title.count("\n") + 1) * BODY * LINE + 9 if title else BODY / 2
        notes = {top + length * (1 - share): text for share, text in self.ticks.items()}
        # Each colour runs on to the end and is covered by the next, so that no seam shows between them.
        starts = top + length * np.arange(len(self.palette)) / len(self.palette)
        strips = [(start, top + length) for start in starts]
        fills = list(self.palette[::-1])
        if self.missing:
            strips.append((top + length + 12, top + length + 12 + thickness))
            fills.append(colors.MISSING)
            notes[sum(strips[-1]) / 2] = self.missing
        boxes = np.array([[(0, -a), (thickness, -a), (thickness, -b), (0, -b)] for a, b in strips]) / 72
        bar = PolyCollection(list(boxes), facecolors=fills, linewidths=0, transform=placed, clip_on=False)
        bar.set_in_layout(False)
        ax.add_collection(bar, autolim=False)
        if title:
            ax.text(0, 0, title, transform=placed, va="top", **literal())
        for depth, text in notes.items():
            ax.text((thickness + 4) / 72, -depth / 72, text, transform=placed, va="center", **literal())
        return max(thickness + 4 + ruler.widest(notes.values()), ruler.width(title)), strips[-1][1] + BODY / 2
