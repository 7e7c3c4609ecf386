"""Where on a map some rows lie, in words."""

import numpy as np

from eigenatlas.arrays import Floats, Mask
from eigenatlas.phrases import listed

# Thirds of the map, row by row from the bottom left.
PARTS = ("south-west", "south", "south-east", "west", "centre", "east", "north-west", "north", "north-east")
SIDES = {"south": [0, 1, 2], "north": [6, 7, 8], "west": [0, 3, 6], "east": [2, 5, 8]}
ANYWHERE = "in several parts of the map"
NEARLY_ALL, MOST = 0.85, 0.7


def whereabouts(centres: Floats, members: Mask) -> str:
    """The fewest parts of the map that hold most of the ``members``, taking up to be north.

    >>> grid = np.array([(x, y) for x in range(9) for y in range(9)], dtype=float)
    >>> whereabouts(grid, grid[:, 1] > 6), whereabouts(grid, grid.sum(axis=1) < 2)
    ('in the north', 'in the south-west')
    """
    placed = np.isfinite(centres).all(axis=1)
    if not (members & placed).any():
        return "off the map"
    # Percentiles, so that one distant island does not move everything else into a corner.
    low, high = np.percentile(centres[placed], [1, 99], axis=0)
    offsets = 0.5 + (centres[members & placed] - (low + high) / 2) / np.where(high > low, high - low, np.inf)
    column, row = np.clip(offsets * 3, 0, 2).astype(int).T
    counts = np.bincount(3 * row + column, minlength=9)
    first, second = np.argsort(-counts, kind="stable")[:2]
    side = max(SIDES, key=lambda name: counts[SIDES[name]].sum())
    one_part, one_side = ([PARTS[first]], [first]), ([side], SIDES[side])
    two_parts = [PARTS[first], PARTS[second]], [first, second]
    # A second part is named before a sizeable cluster goes unmentioned.
    for enough in (NEARLY_ALL, MOST):
        for names, cells in (one_part, one_side, two_parts):
            share = counts[cells].sum() / counts.sum()
            if share >= enough:
                return f"{'' if share == 1 else 'mostly '}in the {listed(names, conjunction='and the')}"
    return ANYWHERE
