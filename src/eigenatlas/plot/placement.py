"""Names beside points, placed so that they touch neither each other nor the frame."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.backend_bases import RendererBase
from matplotlib.collections import PolyCollection
from matplotlib.transforms import Affine2D

from eigenatlas.arrays import Floats, Mask
from eigenatlas.plot import colors
from eigenatlas.plot.frame import Frame, axes_size
from eigenatlas.plot.marks import line
from eigenatlas.plot.text import BODY, LINE, literal

_ANGLES, _REACHES = (
    grid.ravel()
    for grid in np.meshgrid(np.arange(24) * np.pi / 12, [4.5, 8, 13, 19, 26, 34, 44, 56, 70, 88, 110])
)
_DIRECTIONS = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])
# A name further than this from its point is joined to it by a line.
_NEAR = 6.5
_CELL = 3.0
WIDEST_NAME = 115.0


class PointLabels(Artist):
    """Names for points of a finished frame. They are placed again whenever the Axes is resized or zoomed.

    Earlier names choose first, and one for which there is no room is hidden.

    Args:
        frame: Where to write.
        anchors: The points to name, in data coordinates.
        names: Their names, which are folded and then shortened if they are long.
        inks: The colour of each name.
        avoid: Other marks, as points in data coordinates, which names cover as little as they can.
        heading: The direction from their points in which names look best. By default, away from the origin.
        size: The size of the type, for all names or for each.
    """

    def __init__(
        self,
        frame: Frame,
        anchors: Floats,
        names: Sequence[object],
        inks: Sequence[str],
        avoid: Floats,
        heading: tuple[float, float] | None = None,
        size: float | Sequence[float] = BODY,
    ) -> None:
        super().__init__()
        ax = self._ax = frame.ax
        sizes = np.broadcast_to(size, len(names)).tolist()
        room = min(WIDEST_NAME, 0.45 * axes_size(ax)[0])
        folded = {each: frame.ruler.fold(names, room, each) for each in set(sizes)}
        texts = [folded[each][position] for position, each in enumerate(sizes)]
        self._anchors = np.reshape(anchors, (-1, 2))
        self._avoid = avoid[:: len(avoid) // 20_000 + 1]
        self._heading = heading
        self._sizes = np.array(
            [
                (frame.ruler.width(text, each) + 2, (text.count("\n") + 1) * each * LINE + 0.5)
                for text, each in zip(texts, sizes, strict=True)
            ]
        )
        self._texts = [
            ax.text(0, 0, text, va="center", linespacing=1.1, zorder=6, in_layout=False, **literal(each, ink))
            for text, each, ink in zip(texts, sizes, inks, strict=True)
        ]
        self._leaders = line(frame, [], [], colors.MUTED, 0.4, zorder=4)
        self._backings = PolyCollection([], facecolors="white", linewidths=0, alpha=0.8, zorder=5)
        ax.add_collection(self._backings, autolim=False)
        self._view: Any = None
        self.set_zorder(-1)
        self.set_in_layout(False)
        ax.add_artist(self)
        self._arrange()

    def draw(self, renderer: RendererBase) -> None:  # noqa: ARG002
        self._arrange()

    def _arrange(self) -> None:
        ax, area = self._ax, axes_size(self._ax)
        view = (*area.round(1), *ax.viewLim.bounds, ax.get_xscale(), ax.get_yscale())
        if view == self._view or not self._texts:
            return
        self._view = view
        to_points = ax.transScale + ax.transLimits + Affine2D().scale(*area)
        to_data = to_points.inverted().transform
        anchors = to_points.transform(self._anchors)
        outward = anchors - to_points.transform((0, 0))
        headings = outward if self._heading is None else np.broadcast_to(self._heading, anchors.shape)
        boxes = place(anchors, self._sizes, area, to_points.transform(self._avoid), headings)
        for text, box, anchor in zip(self._texts, boxes, anchors, strict=True):
            text.set_visible(bool(np.isfinite(box[0])))
            if text.get_visible():
                # Text is anchored at the end nearest its point, so it stays beside the point in a narrower font.
                side = 0 if box[0] >= anchor[0] - 1 else 2 if box[2] <= anchor[0] + 1 else 1
                x = (box[0] + 1, (box[0] + box[2]) / 2, box[2] - 1)[side]
                text.set_position(tuple(to_data((x, (box[1] + box[3]) / 2))))
                text.set_horizontalalignment(("left", "center", "right")[side])
        shown = np.isfinite(boxes[:, 0])
        boxes, anchors = boxes[shown], anchors[shown]
        ends = anchors.clip(boxes[:, :2], boxes[:, 2:])
        far = np.hypot(*(ends - anchors).T) > _NEAR
        leaders = np.stack([anchors, ends, ends * np.nan], axis=1)[far].reshape(-1, 2)
        self._leaders.set_data(*to_data(leaders).T)
        corners = (boxes + np.array([0.5, 0, -0.5, 0]))[:, [[0, 1], [2, 1], [2, 3], [0, 3]]]
        self._backings.set_verts(list(to_data(corners.reshape(-1, 2)).reshape(-1, 4, 2)))


def name_widths(frame: Frame, names: Iterable[object], size: float) -> Floats:
    """How far each name will reach from its point, so that limits can leave room for it."""
    return np.array(
        [frame.ruler.width(text, size) + 10 for text in frame.ruler.fold(names, WIDEST_NAME, size)]
    )


def place(anchors: Floats, sizes: Floats, area: Floats, avoid: Floats, headings: Floats) -> Floats:
    """A box (left, bottom, right, top) for each name, or NaN. All lengths are in points from the corner.

    Each name in turn takes the cheapest free place on rings around its point. A place costs more the
    further it is, the more marks it covers, the more it turns from its heading, and if its line would
    cross a name or another line.
    """
    crowding = _summed_crowding(avoid, area)
    boxes = np.full((len(anchors), 4), np.nan)
    leaders = np.empty((0, 2, 2))
    spots = np.hstack([anchors - 2.5, anchors + 2.5])
    for position in np.flatnonzero(((anchors >= 0) & (anchors <= area)).all(axis=1)):
        anchor, half = anchors[position], sizes[position] / 2
        centers = anchor + _DIRECTIONS * _REACHES[:, None] + (_DIRECTIONS * 2.5).clip(-1, 1) * half
        centers = centers.clip(half + 1.5, area - half - 1.5)
        options = np.hstack([centers - half, centers + half])
        taken = boxes[np.isfinite(boxes[:, 0])]
        options = options[~_overlap(options, np.vstack([taken, spots])).any(axis=1)]
        if not len(options) or (2 * half + 3 > area).any():
            continue
        ends = anchor.clip(options[:, :2], options[:, 2:])
        reach = np.hypot(*(ends - anchor).T)
        covered = _covered(crowding, options)
        costs = reach + 4 * (reach > _NEAR) + 2.2 * np.sqrt(covered) + 0.3 * covered
        away = (options[:, :2] + options[:, 2:]) / 2 + 3 * ends - 4 * anchor
        heading = headings[position] / (np.hypot(*headings[position]) or 1)
        costs -= 7 * (away @ heading) / np.hypot(*away.T)
        # A label close to another point would be taken for that point's label.
        near_others = _overlap(options, np.delete(spots, position, axis=0) + np.array([-5, -5, 5, 5]))
        costs += 10 * (near_others.any(axis=1) & (reach <= _NEAR))
        costs += 60 * _pierced(anchor[None], ends, taken).sum(axis=1)
        costs += 60 * _pierced(leaders[:, 0], leaders[:, 1], options).sum(axis=0)
        costs += 12 * _crossed(anchor, ends, leaders).sum(axis=1)
        best = costs.argmin()
        boxes[position] = options[best]
        if reach[best] > _NEAR:
            leaders = np.vstack([leaders, [[anchor, ends[best]]]])
    return boxes


def _overlap(boxes: Floats, others: Floats) -> Mask:
    left, bottom, right, top = boxes.T[:, :, None]
    return (left < others[:, 2]) & (right > others[:, 0]) & (bottom < others[:, 3]) & (top > others[:, 1])


def _pierced(starts: Floats, ends: Floats, boxes: Floats) -> Mask:
    """For each line and box, whether the line runs through the box."""
    spans = np.hstack([np.minimum(starts, ends), np.maximum(starts, ends)])
    dx, dy = (ends - starts).T[:, :, None]
    x, y = starts.T[:, :, None]
    middles, halves = (boxes[:, :2] + boxes[:, 2:]).T / 2, (boxes[:, 2:] - boxes[:, :2]).T / 2
    aside = np.abs(dx * (middles[1] - y) - dy * (middles[0] - x))
    return _overlap(spans, boxes) & (aside < np.abs(dx) * halves[1] + np.abs(dy) * halves[0])


def _crossed(start: Floats, ends: Floats, lines: Floats) -> Mask:
    """For each line from ``start`` and each of ``lines``, whether the two cross."""

    def turn(a: Floats, b: Floats) -> Floats:
        return a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0]

    ours, first, last = (ends - start)[:, None], lines[:, 0] - start, lines[:, 1] - start
    theirs = last - first
    return (turn(ours, first) * turn(ours, last) < 0) & (
        turn(theirs, -first) * turn(theirs, ours - first) < 0
    )


def _summed_crowding(points: Floats, area: Floats) -> Floats:
    """A summed-area table of the small cells that hold a mark."""
    shape = (area // _CELL).astype(int) + 2
    cells = (points[((points >= 0) & (points < area)).all(axis=1)] // _CELL).astype(int) + 1
    occupied = np.zeros(shape)
    occupied[cells[:, 0], cells[:, 1]] = 1
    return occupied.cumsum(axis=0).cumsum(axis=1)


def _covered(table: Floats, boxes: Floats) -> Floats:
    left, bottom, right, top = (boxes // _CELL).astype(int).T
    return table[right + 1, top + 1] - table[left, top + 1] - table[right + 1, bottom] + table[left, bottom]
