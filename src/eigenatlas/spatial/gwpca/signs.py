"""Turning local components so that neighbouring sites agree, and marking those that have no direction."""

import numpy as np
from scipy import sparse, special
from scipy.sparse.csgraph import connected_components, minimum_spanning_tree

from eigenatlas.arrays import Floats, Integers, Mask
from eigenatlas.geometry.sites import Sites
from eigenatlas.linalg.eigen import signs
from eigenatlas.parallel import in_threads

NEIGHBOURS = 8
LEVEL = 0.95


def unclear(values: Floats, sizes: Floats, count: int) -> Mask:
    """Sites by components: where an eigenvalue is zero, or within sampling error of the one before or after.

    This is Mauchly's test with each site's effective number of rows, which is exact for two normal variables.
    """
    leading = np.column_stack([values[:, : count + 1], np.zeros(len(values))])[:, : count + 1]
    upper, lower = leading[:, :-1], leading[:, 1:]
    with np.errstate(divide="ignore", invalid="ignore"):
        evidence = (sizes[:, None] - 2) * np.log((upper + lower) ** 2 / (4 * upper * lower))
    close = ~(evidence > special.chdtri(2, 1 - LEVEL))
    close[:, 1:] |= close[:, :-1].copy()
    return close


def align(places: Sites, vectors: Floats, ambiguous: Mask, reference: Floats) -> None:
    """Turn ``vectors``, places by components by variables, in place.

    Signs spread along a tree that joins the neighbours whose components are most nearly parallel, and
    passes through ambiguous places last. Each connected region then agrees, on the whole, with ``reference``.
    """
    near = places.nearest(min(NEIGHBOURS, places.n - 1)).rows

    def turn(component: int) -> None:
        own = np.nan_to_num(vectors[:, component])
        vectors[:, component] *= _flips(own, near, ambiguous[:, component], reference[component])[:, None]

    list(in_threads(turn, range(vectors.shape[1])))


def _flips(vectors: Floats, near: Integers, ambiguous: Mask, reference: Floats) -> Floats:
    n, width = near.shape
    cosines = np.column_stack(
        [np.einsum("ij,ij->i", vectors, vectors.take(other, axis=0)) for other in near.T]
    )
    # Rounded, so that rounding errors do not choose between equal edges.
    costs = 2 - np.abs(cosines).round(7) + (ambiguous[:, None] | ambiguous[near]) + 2 * (cosines == 0)
    starts = np.arange(0, n * width + 1, width, dtype=np.int32)
    graph = sparse.csr_array((costs.ravel(), near.ravel().astype(np.int32), starts), shape=(n, n))
    first, second = minimum_spanning_tree(graph, overwrite=True).nonzero()
    # Each place is there twice, once with either sign, and an edge joins the copies that agree.
    opposed = n * (np.einsum("ij,ij->i", vectors[first], vectors[second]) < 0)
    ends = np.concatenate([first, first + n]), np.concatenate([second + opposed, second + n - opposed])
    sides = connected_components(sparse.coo_array((np.ones(len(ends[0])), ends), (2 * n, 2 * n)), False)[1]
    flips, regions = np.where(sides[:n] < sides[n:], 1.0, -1.0), np.minimum(sides[:n], sides[n:])
    sums = sparse.coo_array((flips, (regions, np.arange(n)))) @ vectors
    agreement = sums @ reference
    undecided = np.abs(agreement) <= 1e-8 * np.abs(sums).max(axis=1)
    return flips * np.where(undecided, signs(sums.T), np.sign(agreement))[regions]
