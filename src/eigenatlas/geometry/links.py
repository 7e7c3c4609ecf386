"""Sets of links between rows, held as boolean CSR arrays."""

from typing import Any

import numpy as np
from scipy import sparse

from eigenatlas.arrays import Integers
from eigenatlas.geometry.limits import KNN, MOST_LINKS, check_link_count
from eigenatlas.notes import Note

COINCIDENT_REMEDY = Note("Keep one row for each place, or use ", KNN, ".")


def pattern(rows: Integers, columns: Integers, shape: tuple[int, int]) -> Any:
    """True at the given entries, which may repeat."""
    entries = rows.astype(np.int32, copy=False), columns.astype(np.int32, copy=False)
    return sparse.csr_array((np.ones(len(rows), dtype=bool), entries), shape=shape)


def both_ways(first: Integers, second: Integers, n: int) -> Any:
    """The links of these pairs in both directions, less any from a row to itself."""
    apart = first != second
    if not apart.all():
        first, second = first[apart], second[apart]
    one_way = pattern(first, second, (n, n))
    return one_way + one_way.T


def row_of_each_link(matrix: Any) -> Integers:
    """The row of each stored value of a CSR array, to go with its ``indices``."""
    return np.repeat(np.arange(matrix.shape[0], dtype=matrix.indices.dtype), np.diff(matrix.indptr))


def drop_diagonal(matrix: Any) -> Any:
    """Remove a CSR array's diagonal in place, and return it."""
    matrix.data[matrix.indices == row_of_each_link(matrix)] = 0
    matrix.eliminate_zeros()
    return matrix


def cliques(members: Integers, starts: Integers, n: int) -> Any:
    """Links between all rows that share a group. Group g holds ``members[starts[g]:starts[g + 1]]``."""
    entries = np.ones(len(members), dtype=bool), members.astype(np.int32), starts.astype(np.int32)
    groups = sparse.csr_array(entries, shape=(len(starts) - 1, n))
    if n * int(np.diff(starts).max(initial=0)) > MOST_LINKS:
        groups.sum_duplicates()
        sizes = np.diff(groups.indptr)
        largest = np.zeros(n, dtype=sizes.dtype)
        np.maximum.at(largest, groups.indices, np.repeat(sizes - 1, sizes))
        cause = f"Up to {sizes.max():,} shapes meet at one point, which"
        check_link_count(int(largest.sum()), cause, COINCIDENT_REMEDY)
    return drop_diagonal(groups.T.tocsr() @ groups)
