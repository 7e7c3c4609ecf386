"""One choice among the many that tied eigenvalues allow."""

from itertools import pairwise

import numpy as np

from eigenatlas.arrays import Floats, Integers

TIED_VALUES = 1e-9
# Well above the error of an eigenvector, so that neither the seed nor rounding picks a site.
TIED_ENTRIES = 1e-6


def tie_groups(values: Floats) -> list[slice]:
    """The runs of equal values among sorted eigenvalues.

    >>> [(group.start, group.stop) for group in tie_groups(np.array([3.0, 3.0, 2.0]))]
    [(0, 2), (2, 3)]
    """
    sizes = np.abs(values)
    apart = np.abs(np.diff(values)) > TIED_VALUES * sizes[1:] + 1e-13 * sizes.max(initial=0)
    return [slice(*ends) for ends in pairwise([0, *(np.flatnonzero(apart) + 1).tolist(), len(values)])]


def end_of_tie(values: Floats, count: int) -> int:
    """How many sorted eigenvalues to take, so as to have ``count`` if there are as many, and split no tie."""
    return next((group.stop for group in tie_groups(values) if group.stop >= count), len(values))


def peak(sizes: Floats, precedence: Integers) -> int:
    """Where ``sizes`` is largest; among equals, at the site that comes first."""
    equals = np.flatnonzero(sizes >= sizes.max() * (1 - TIED_ENTRIES))
    return int(equals[precedence[equals].argmin()])


def canonical_vectors(values: Floats, vectors: Floats, count: int, precedence: Integers) -> Floats:
    """The first ``count`` rows, with tied ones replaced in place by a basis that depends on their span alone.

    The first is the unit vector of the span that reaches the highest value at any one site, the next does
    so within what is left, and so on. For an eigenvalue without a tie, that is the usual sign rule.
    """
    for group in tie_groups(values):
        span = vectors[group].copy()
        reach = np.einsum("ij,ij->j", span, span)
        for row in range(group.start, min(group.stop, count)):
            site, earlier = peak(reach, precedence), vectors[group.start : row]
            vector = span[:, site] @ span - earlier[:, site] @ earlier
            vectors[row] = vector / np.linalg.norm(vector)
            reach -= vectors[row] ** 2
    return vectors[:count]
