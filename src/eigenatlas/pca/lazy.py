"""Dask arrays and DataFrames: fitted by a tree of merged moments, and transformed lazily."""

from copy import copy
from dataclasses import dataclass
from functools import reduce
from operator import add
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from eigenatlas.arrays import Floats, is_lazy
from eigenatlas.errors import InputError
from eigenatlas.parallel import single_threaded_blas
from eigenatlas.pca.sums import BlockSums
from eigenatlas.pca.tables import as_table, checked_weights

if TYPE_CHECKING:
    from eigenatlas.pca.estimator import PCA

BRANCHES = 8


def columns_of(X: Any, variables: pd.Index | None = None) -> pd.Index:
    """The names of the columns that a fit takes from X, which is checked without computing anything."""
    if X.ndim != 2:
        raise InputError(f"PCA needs a table of rows by variables, not a Dask collection with ndim={X.ndim}.")
    if _is_frame(X):
        return as_table(X._meta_nonempty, variables).columns
    if np.isnan(X.shape[1]):
        raise InputError(
            "The Dask array's number of columns is unknown. Call its compute_chunk_sizes() first."
        )
    return as_table(np.zeros((1, X.shape[1]), X.dtype), variables).columns


def lazy_sums(X: Any, columns: pd.Index, sample_weight: Any, start: int = 0) -> BlockSums:
    """Compute X's sums wherever Dask runs. Only cross-products and a sample of rows pass between workers."""
    from dask.delayed import delayed

    blocks = _blocks(X)
    weights = [None] * len(blocks) if sample_weight is None else _weight_blocks(X, sample_weight, len(blocks))
    names = delayed(_ColumnNames(columns), traverse=False)
    # A DataFrame does not know where its partitions start, so each is sampled as if it came first.
    heights = np.zeros(len(blocks)) if _is_frame(X) else np.nan_to_num(X.chunks[0])
    starts = (start + np.cumsum(heights) - heights).astype(int).tolist()
    level = [delayed(_block_sums)(*each, names) for each in zip(blocks, weights, starts, strict=True)]
    while len(level) > 1:
        level = [delayed(_merged)(*level[at : at + BRANCHES]) for at in range(0, len(level), BRANCHES)]
    return level[0].compute()


def lazy_scores(pca: "PCA", X: Any, labelled: bool) -> Any:
    """The scores as a Dask array, or if ``labelled`` as a Dask DataFrame. Nothing is computed yet."""
    # The scores are computed later, so they use a copy that refitting the PCA cannot change.
    names, scorer = pca.component_names_, _Scorer(copy(pca))
    columns_of(X, pca.variables_)
    if _is_frame(X):
        meta = pd.DataFrame(np.empty((0, len(names))), X._meta.index, names)
        scores = X.map_partitions(scorer.frame, meta=meta)
        return scores if labelled else scores.to_dask_array()
    rows = _whole_rows(X)
    scores = rows.map_blocks(scorer.array, chunks=(rows.chunks[0], (len(names),)), meta=np.empty((0, 0)))
    return scores.to_dask_dataframe(columns=names) if labelled else scores


@dataclass(frozen=True, eq=False)
class _Scorer:
    pca: "PCA"

    def array(self, block: Any) -> Floats:
        with single_threaded_blas():
            return self.pca.project(block).to_numpy()

    def frame(self, block: Any) -> pd.DataFrame:
        with single_threaded_blas():
            return self.pca.project(block)


class _ColumnNames:
    """Wraps the column names, which Dask would otherwise mistake for the keys of its tasks."""

    def __init__(self, columns: pd.Index) -> None:
        self.columns = columns


def _is_frame(X: Any) -> bool:
    return hasattr(X, "map_partitions")


def _whole_rows(X: Any) -> Any:
    return X if X.numblocks[1] == 1 else X.rechunk({1: -1})


def _blocks(X: Any) -> list[Any]:
    if _is_frame(X):
        return list(X.to_delayed())
    return list((X if X.ndim == 1 else _whole_rows(X)).to_delayed().ravel())


def _weight_blocks(X: Any, weights: Any, count: int) -> list[Any]:
    """The weights, cut as X is cut."""
    import dask.array

    if not _is_frame(X) and not np.isnan(X.shape[0]) and not _is_frame(weights):
        weights = weights if is_lazy(weights) else dask.array.from_array(checked_weights(weights))
        if weights.shape != X.shape[:1]:
            raise InputError(
                f"There must be one weight for each of {X.shape[0]:,} rows, not {weights.shape}."
            )
        weights = weights.rechunk((X.chunks[0],))
    if not is_lazy(weights) or len(blocks := _blocks(weights)) != count:
        raise InputError("The weights must be a Dask column with the table's partitions, such as table['w'].")
    return blocks


def _block_sums(block: Any, weights: Any, start: int, names: _ColumnNames) -> BlockSums:
    with single_threaded_blas():
        table = as_table(block, names.columns)
        return BlockSums.of(table, table.weights(weights), start)


def _merged(*parts: BlockSums) -> BlockSums:
    return reduce(add, parts)
