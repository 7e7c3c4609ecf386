"""The k nearest points, with ties settled by a rule and not by the order of the rows."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy.spatial import cKDTree

from eigenatlas.arrays import Floats, Integers
from eigenatlas.geometry.limits import ROUNDING
from eigenatlas.parallel import blocks, in_threads

CANDIDATES_PER_BLOCK = 2**16


class Nearest(NamedTuple):
    """For each row, the positions of its k nearest rows and the distances to them, nearest first."""

    rows: Integers
    distances: Floats


class Precedence(NamedTuple):
    """Each point's ``rank`` in ties, lowest first, and its ``depth`` among the points at its place."""

    rank: Integers
    depth: Integers


def tree_of(points: Floats) -> Any:
    # Sliding midpoints build twice as fast as medians, and answer as fast.
    return cKDTree(points, balanced_tree=False, compact_nodes=False)


def rounding_of(points: Floats) -> Floats:
    """The length below which each point's position is only rounding."""
    return ROUNDING * (np.abs(points) @ np.ones(points.shape[1]))


def levels(values: Floats, rounding: Floats) -> Integers:
    """The rank of each value among the distinct ones, where values within rounding are the same."""
    order = np.argsort(values)
    ranks = np.zeros(len(values), dtype=np.int64)
    ranks[order[1:]] = np.cumsum(np.diff(values[order]) > rounding[order[1:]])
    return ranks


def precedence(places: Integers, order: Integers) -> Precedence:
    """Rank points by the number of their place, and at one place as they come in ``order``."""
    order = order[np.argsort(places[order], kind="stable")]
    rank = np.empty(len(order), dtype=np.int64)
    rank[order] = np.arange(len(order))
    return Precedence(rank, rank - np.searchsorted(places[order], places))


def may_coincide(points: Floats, count: int) -> bool:
    """A quick test that is true whenever more than ``count`` points share a place."""
    along = np.sort(points @ np.sqrt([0.3, 0.7, 0.11])[: points.shape[1]])
    return bool((along[count:] - along[:-count] <= 4 * count * ROUNDING * np.abs(points).max()).any())


def k_nearest(tree: Any, k: int, ties: Callable[[], Precedence], queries: Floats | None = None) -> Nearest:
    """The k nearest of a tree's points to each query or, without any, to each point, itself left out.

    ``ties`` is called only if there are any, and should cache its answer.
    """
    points = tree.data
    members = np.arange(len(points))
    if may_coincide(points, k + 1):
        # Of many coincident points, only the first k + 1 can be neighbours. The rest would only slow the tree.
        members = np.flatnonzero(ties().depth <= k)
    whole = len(members) == len(points)
    if not whole:
        tree = tree_of(points[members])
    targets = points if queries is None else queries
    # In the tree's own order, one query after another finds its nodes in the cache.
    visit = tree.indices if whole and queries is None else np.arange(len(targets))
    result = Nearest(np.empty((len(targets), k), dtype=np.int32), np.empty((len(targets), k)))

    def settle(rows: Integers, width: int) -> None:
        width = min(width, tree.n)
        here = targets[rows]
        distances, found = (part.reshape(len(rows), width) for part in tree.query(here, width))
        if not whole:
            found = members[found]
        farthest = distances[:, -1]
        if queries is None:
            distances, found = _without_self(distances, found, rows)
        result.rows[rows], result.distances[rows] = found[:, :k], distances[:, :k]
        if distances.shape[1] == k:
            return
        last = distances[:, k - 1]
        slack = rounding_of(here) + ROUNDING * last
        tied = distances[:, k] - last <= slack
        if not tied.any():
            return
        open_ended = tied & (farthest - last <= slack) & (width < tree.n)
        tied &= ~open_ended
        gap, found, distances = (distances - last[:, None])[tied], found[tied], distances[tied]
        turn = np.where(np.abs(gap) <= slack[tied, None], ties().rank[found], np.copysign(np.inf, gap))
        best = np.argsort(turn, axis=1, kind="stable")[:, :k]
        result.rows[rows[tied]] = np.take_along_axis(found, best, axis=1)
        result.distances[rows[tied]] = np.take_along_axis(distances, best, axis=1)
        if open_ended.any():
            settle(rows[open_ended], width + max(6, width // 4))

    # One candidate more than is wanted shows whether the last place is tied.
    width = k + 1 + (queries is None)
    pieces = blocks(len(targets), max(1, CANDIDATES_PER_BLOCK // width))
    for _ in in_threads(lambda piece: settle(visit[piece], width), pieces):
        pass
    return result


def _without_self(distances: Floats, found: Integers, rows: Integers) -> tuple[Floats, Integers]:
    if (found[:, 0] == rows).all():
        return distances[:, 1:], found[:, 1:]
    # Among coincident points a row need not come first, or at all, so it is moved to the end instead.
    distances = np.where(found == rows[:, None], np.inf, distances)
    order = np.argsort(distances, axis=1, kind="stable")
    return np.take_along_axis(distances, order, axis=1), np.take_along_axis(found, order, axis=1)
