"""Islands and separate parts of a map."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from eigenatlas.arrays import Floats, Integers, Mask

# A part under this share of an average region's rows would be a waste of one of the regions.
SMALL_SHARE = 0.25


def standing_alone(parts: Integers, amounts: Floats, minimum: float, count: int, strict: bool) -> Mask:
    """Which parts get regions of their own. If ``strict``, small ones do not even where there are enough."""
    sizes = np.bincount(parts)
    alone = np.bincount(parts, amounts) >= minimum
    if strict or alone.sum() > count:
        alone &= sizes >= min(SMALL_SHARE * len(parts) / count, sizes[alone].max(initial=0))
    largest = np.argsort(-sizes * alone, kind="stable")
    alone[largest[count:]] = False
    return alone


def bridged(links: Any, sites: Floats, amounts: Floats, minimum: float, count: int) -> tuple[Any, int]:
    """The links with one more from each part that cannot stand alone to the nearest row outside it.

    Returns them with the number of new ones. Islands that are nearest to each other may then stand together.
    """
    placed, added = np.isfinite(sites[:, 0]), 0
    while True:
        parts = connected_components(links, directed=False)[1]
        alone = standing_alone(parts, amounts, minimum, count, strict=True)
        movable = ~alone & (np.bincount(parts, placed) > 0)
        if not movable.any() or len(np.unique(parts[placed])) == 1:
            return links, added
        first, second = _shortest_crossings(sites, parts, placed, placed & movable[parts])
        new = sparse.csr_array((np.ones(len(first), dtype=bool), (first, second)), shape=links.shape)
        links, added = links + new + new.T, added + (new + new.T).nnz // 2


def _shortest_crossings(
    sites: Floats, parts: Integers, placed: Mask, asking: Mask
) -> tuple[Integers, Integers]:
    """For each part with ``asking`` rows, the closest pair of a row in it and one outside."""
    distances, others = np.full(len(parts), np.inf), np.zeros(len(parts), np.intp)
    # Two parts differ in some bit of their numbers, so a search for each bit covers all other parts.
    for bit in range(int(parts.max()).bit_length()):
        for side in (0, 1):
            is_here = (parts >> bit) & 1 == side
            rows, targets = np.flatnonzero(asking & is_here), np.flatnonzero(placed & ~is_here)
            if len(rows) and len(targets):
                found, which = KDTree(sites[targets]).query(sites[rows])
                closer = found < distances[rows]
                distances[rows[closer]], others[rows[closer]] = found[closer], targets[which[closer]]
    rows = np.flatnonzero(asking)
    rows = rows[np.argsort(distances[rows], kind="stable")]
    rows = rows[np.unique(parts[rows], return_index=True)[1]]
    return rows, others[rows]
