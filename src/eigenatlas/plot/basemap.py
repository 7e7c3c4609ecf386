"""What every map shares: its frame, its shapes coloured by class, and a legend."""

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from eigenatlas.phrases import counted
from eigenatlas.plot.classes import Classes, ClassStyle
from eigenatlas.plot.frame import Frame, widened
from eigenatlas.plot.keys import Legend, stroke, swatch
from eigenatlas.plot.marks import dot_sample, dots, shapes
from eigenatlas.plot.outlines import Outlines


def map_frame(outlines: Outlines, ax: Axes | None) -> Frame:
    """A frame without axes that holds the shapes, undistorted."""
    west, south, east, north = outlines.bounds
    margin = max(east - west, north - south) * (0.025 if len(outlines.points.rows) else 0.008) or 1.0
    frame = Frame(ax, 420 if east - west > 1.5 * (north - south) else 310, 330)
    frame.ax.set_axis_off()
    frame.equal(*widened((west - margin, east + margin), (south - margin, north + margin), least=0.2))
    return frame


def paint(frame: Frame, outlines: Outlines, classes: Classes) -> None:
    """Draw each row's shape in the look of its class."""
    shapes(frame, outlines.rings, classes, filled=True)
    shapes(frame, outlines.lines, classes, filled=False)
    dots(frame, outlines.points.xy, classes.take(outlines.points.rows), solid=True)


def shown_in_legend(classes: Classes, outlines: Outlines, ax: Axes | None, caption: str = "") -> Axes:
    """A whole map of classes, with a legend that counts the rows in each."""

    def sample(look: ClassStyle) -> Artist:
        if len(outlines.rings.rows):
            return swatch(look.color, look.hatch)
        return stroke(look.color, linewidth=2.5) if len(outlines.lines.rows) else dot_sample(look)

    frame = map_frame(outlines, ax)
    paint(frame, outlines, classes)
    legend = Legend(classes.entries(sample), classes.title)
    return frame.finish(f"{caption} {without_shapes(outlines)}".strip(), legend, key_below=is_wide(frame))


def is_wide(frame: Frame) -> bool:
    """Whether a map's legend belongs below it."""
    return frame.fitted and frame.width > 1.45 * frame.height


def without_shapes(outlines: Outlines) -> str:
    """A sentence on the rows that a map cannot show, or nothing."""
    count = int(np.count_nonzero(~outlines.has_shape))
    return f"Not drawn: {counted(count, 'row')} without a shape." if count else ""
