"""Distances between rows: checking a matrix of them, or measuring them in a table."""

from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
import pandas as pd

from eigenatlas.arrays import Floats
from eigenatlas.errors import InputError
from eigenatlas.labels import align
from eigenatlas.notes import Setting
from eigenatlas.parallel import blocks, in_threads
from eigenatlas.phrases import counted
from eigenatlas.spatial.eigenmaps.fitted import checked_columns

Metric: TypeAlias = str | Callable[[Floats, Floats], float]

SPELLINGS = {"manhattan": "cityblock", "bray-curtis": "braycurtis"}
# These compare amounts or presences, which have a true zero that centring would destroy.
ON_AMOUNTS = ("braycurtis", "canberra", "hellinger", "jaccard")
# These learn from the rows that they are given, so a block would be measured unlike the whole.
ADAPTIVE = ("mahalanobis", "seuclidean")
ROWS_PER_BLOCK = 256
ASYMMETRY = 1e-6
FOR_A_TABLE = 'For a table of variables, name a metric, as in metric="euclidean".'


def read_distances(X: Any) -> tuple[Floats, pd.Index | None]:
    """A square or condensed matrix as a new symmetric array, and its labels if it has any."""
    from scipy.spatial.distance import squareform

    if isinstance(X, pd.DataFrame) and X.shape[0] == X.shape[1] and X.columns.isin(X.index).all():
        X = align(X.T, X.index, len(X), ("the columns", "the rows")).T
    columns = checked_columns(X)
    matrix, index = columns.values, columns.index
    if not columns.is_table:
        try:
            matrix, index = squareform(matrix[:, 0]), None
        except ValueError:
            raise InputError(f"{len(matrix):,} distances do not fill a triangle. {FOR_A_TABLE}") from None
    if matrix.shape[0] != matrix.shape[1]:
        raise InputError(
            f"Distances must form a square matrix, not one of shape {matrix.shape}. {FOR_A_TABLE}"
        )
    if not matrix.min(initial=0) >= 0:
        bad = counted(int(np.count_nonzero(~(matrix >= 0))), "missing or negative value")
        raise InputError(
            "Negative values in data are not distances, and nor are gaps. "
            f"The distances hold {bad}. Leave those rows out. {FOR_A_TABLE}"
        )
    slack = ASYMMETRY * matrix.max(initial=0)
    if own := int(np.count_nonzero(matrix.diagonal() > slack)):
        raise InputError(
            f"The diagonal is not zero in {counted(own, 'row')}, so these are not distances. Turn a "
            f"similarity into one first, as 1 − s does. {FOR_A_TABLE}"
        )

    def averaged(rows: slice, others: slice) -> Floats:
        there, back = matrix[rows, others], matrix[others, rows].T
        if (gap := np.abs(there - back).max()) > slack:
            raise InputError(
                f"The distances are not symmetric: the way back differs by as much as {gap:.3g}. "
                "Average the matrix with its transpose, or mirror the triangle that is filled."
            )
        return (there + back) / 2

    return _symmetric(len(matrix), averaged), index


def between(rows: Floats, others: Floats, metric: Metric) -> Floats:
    """The distance from each of ``rows`` to each of ``others``."""
    from scipy.spatial.distance import cdist

    if metric in ADAPTIVE:
        raise InputError(f'For {metric} distances, scale or whiten the table and use metric="euclidean".')
    try:
        distances = cdist(rows, others, metric)
    except (TypeError, ValueError) as error:
        raise InputError(
            f"The metric {metric!r} cannot be used ({error}). Name one of scipy.spatial.distance, such as "
            "euclidean, manhattan or braycurtis."
        ) from error
    if not np.isfinite(distances).all():
        raise InputError(
            f"The {getattr(metric, '__name__', metric)} distance is undefined between some rows, as between "
            "rows of zeros. Leave those rows out, or choose another metric (",
            Setting("metric"),
            ").",
        )
    return distances


def among(table: Floats, metric: Metric) -> Floats:
    """The square matrix of distances between a table's rows."""
    return _symmetric(len(table), lambda rows, others: between(table[rows], table[others], metric))


def _symmetric(order: int, tile: Callable[[slice, slice], Floats]) -> Floats:
    """A matrix with a zero diagonal, from the tiles of its upper triangle."""
    matrix, strips = np.empty((order, order)), blocks(order, ROWS_PER_BLOCK)

    def fill(first: int) -> None:
        for others in strips[first:]:
            matrix[strips[first], others] = values = tile(strips[first], others)
            matrix[others, strips[first]] = values.T

    list(in_threads(fill, range(len(strips)), "Measuring distances"))
    np.fill_diagonal(matrix, 0)
    return matrix
