"""Whether the rows that gaps keep out of a fit differ from the others, in the values that they do have."""

from typing import NamedTuple

import numpy as np
from scipy import special

from eigenatlas.arrays import Floats, Mask

# The share of tables with gaps at random in which a difference is found.
FALSE_ALARMS = 0.01
# Smaller differences between two shares are not worth telling, however certain.
LEAST_DIFFERENCE = 0.15
ROWS_FOR_A_MEDIAN = 20_000


class Difference(NamedTuple):
    """The shares of ``dropped`` and ``kept`` rows that are "below" or "above" a median, or "in" a category."""

    side: str
    dropped: float
    kept: float


def difference(
    values: Floats, dropped: Mask, kept: Mask, columns: int, is_category: bool
) -> Difference | None:
    """Mood's median test of one of so many columns. It is exact, whatever the skew and the ties."""
    known = ~np.isnan(values)
    dropped, kept = dropped & known, kept & known
    lost, left = int(dropped.sum()), int(kept.sum())
    if not lost or not left:
        return None
    pooled = values[dropped | kept]
    median = np.median(pooled[:: len(pooled) // ROWS_FOR_A_MEDIAN + 1])
    found = []
    sides = {"in": values == 1} if is_category else {"below": values < median, "above": values > median}
    for side, marked in sides.items():
        own, theirs = int((marked & dropped).sum()), int((marked & kept).sum())
        is_large = abs(own / lost - theirs / left) >= LEAST_DIFFERENCE
        if is_large and _tail(own, theirs, lost, left) * 4 * columns <= FALSE_ALARMS:
            found.append(Difference(side, own / lost, theirs / left))
    return max(found, key=lambda each: each.dropped - each.kept, default=None)


def _tail(own: int, theirs: int, lost: int, left: int) -> float:
    """The hypergeometric chance that the marked rows divide at least this unevenly, toward the same side."""
    marked = own + theirs
    counts = np.arange(max(marked - left, 0), min(marked, lost) + 1)
    cells = (counts, lost - counts, marked - counts, left - marked + counts)
    chances = special.softmax(-sum(special.gammaln(cell + 1) for cell in cells))
    return float(min(chances[counts <= own].sum(), chances[counts >= own].sum()))
