"""Ward's merges along the links of a connected map. Each is given as the link between its most similar rows."""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from sklearn.cluster import ward_tree

from eigenatlas.arrays import Floats, Integers
from eigenatlas.clustering.rows import group_means

# On noisy, skewed data one cluster swallows the rows one by one, and exact merges take quadratic time and memory.
EXACT_ROWS = 1_000
# On a larger map, each round makes this share of the remaining merges.
ROUND_SHARE = 1 / 32


def merges(points: Floats, links: Any) -> tuple[Integers, Integers, Floats]:
    """In the order of the merges: the rows at both ends of each, and what it adds to the sum of squares."""
    first, second = sparse.triu(links).nonzero()
    shortest = np.argsort(((points[first] - points[second]) ** 2).sum(axis=1), kind="stable")
    first, second = first[shortest].astype(np.intp), second[shortest].astype(np.intp)
    if len(points) > EXACT_ROWS:
        chosen, costs = _in_rounds(points, first, second)
    else:
        *_, merged_into, distances = ward_tree(points, connectivity=links, return_distance=True)
        chosen = np.unique(_first_shared(merged_into, first, second), return_index=True)[1]
        costs = distances**2 / 2
    return first[chosen], second[chosen], costs


def _first_shared(merged_into: Integers, first: Integers, second: Integers) -> Integers:
    """For pairs of rows, the first cluster that holds both. A cluster has a higher number than its parts."""
    low, high, apart = first.copy(), second.copy(), np.arange(len(first))
    while len(apart):
        up, other = merged_into[low[apart]], high[apart]
        low[apart], high[apart] = np.minimum(up, other), np.maximum(up, other)
        apart = apart[up != other]
    return high


def _in_rounds(means: Floats, first: Integers, second: Integers) -> tuple[Integers, Floats]:
    """Clusters merge with their cheapest neighbour, the cheapest pairs first and many at a time."""
    sizes, links, chosen, paid = np.ones(len(means)), np.arange(len(first)), [], []
    while (count := len(sizes)) > 1:
        offsets = means.take(first, axis=0) - means.take(second, axis=0)
        costs = np.einsum("ij,ij->i", offsets, offsets) / (1 / sizes[first] + 1 / sizes[second])
        wanted = max(int(count * ROUND_SHARE), 1)
        cheap = np.flatnonzero(costs <= np.partition(costs, wanted - 1)[wanted - 1])
        cheap = cheap[np.argsort(costs[cheap], kind="stable")][:wanted]
        # Links that are some cluster's cheapest close no loop.
        ends = np.column_stack([first[cheap], second[cheap]]).ravel()
        taken = cheap[np.unique(np.unique(ends, return_index=True)[1] // 2)]
        chosen.append(links[taken])
        paid.append(costs[taken])
        pairs = sparse.csr_array((np.ones(len(taken)), (first[taken], second[taken])), shape=(count, count))
        count, cluster = connected_components(pairs, directed=False)
        means, sizes = group_means(means, sizes, cluster, count), np.bincount(cluster, sizes).astype(float)
        first, second = cluster[first].astype(np.intp), cluster[second].astype(np.intp)
        kept = first != second
        # Of the links between two clusters, the first is between the most similar rows. Only merges add repeats.
        grown = np.zeros(count, dtype=bool)
        grown[first[taken]] = True
        near = np.flatnonzero(kept & (grown[first] | grown[second]))
        keys = np.minimum(first[near], second[near]) * count + np.maximum(first[near], second[near])
        kept[np.delete(near, np.unique(keys, return_index=True)[1])] = False
        first, second, links = first[kept], second[kept], links[kept]
    return np.concatenate(chosen), np.concatenate(paid)
