"""A component as a ranked index."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from eigenatlas.arrays import Floats, Integers
from eigenatlas.errors import InputError
from eigenatlas.linalg.rows import read, subset
from eigenatlas.parallel import blocks, in_threads
from eigenatlas.pca.estimator import PCA
from eigenatlas.pca.imputations import score_errors
from eigenatlas.pca.quantiles import quantile_groups
from eigenatlas.pca.rows import by_rows
from eigenatlas.pca.uncertainty import Bootstrap
from eigenatlas.phrases import counted, listed
from eigenatlas.summaries import Summarized


@dataclass(frozen=True, repr=False, eq=False)
class RankedIndex(Summarized):
    """Rows ranked by one component.

    Attributes:
        name: The component's name.
        table: In the input's order: ``score``, ``rank`` with 1 the highest and ties sharing the better
            rank, and the interval ``rank_low`` to ``rank_high``, which is missing without a bootstrap.
            Then ``percentile`` and, if asked for, ``quantile``, as from `quantile_groups`.
        shares: Rows by variables: each variable's part of the score. A row's parts sum to its score.

    Examples:
        >>> import eigenatlas as ea
        >>> X = [[1, 2, 9], [2, 1, 4], [3, 5, 6], [4, 3, 1], [5, 6, 2]]
        >>> pca = ea.PCA(2).fit(X)
        >>> ea.pca.ranked_index(pca, X).table.columns.tolist()
        ['score', 'rank', 'rank_low', 'rank_high', 'percentile']
    """

    name: str
    table: pd.DataFrame
    shares: pd.DataFrame

    def _summary(self) -> tuple[str, dict[str, str]]:
        scores = self.table["score"].dropna()
        facts = {"highest": listed(scores.nlargest(3).index), "lowest": listed(scores.nsmallest(3).index)}
        if self.table["rank_low"].notna().any():
            width = (self.table["rank_high"] - self.table["rank_low"]).median()
            facts["median interval"] = counted(round(width) + 1, "rank")
        return f"{counted(len(scores), 'row')} ranked by {self.name}", facts


def ranked_index(
    pca: PCA,
    X: Any,
    component: str | int = 0,
    *,
    bootstrap: Bootstrap | None = None,
    quantiles: int | None = None,
    sample_weight: Any = None,
) -> RankedIndex:
    """Rank rows by a component, and split each row's score among the variables.

    Fit with ``orient=`` to decide which end is high. The rank intervals show how far a row moves when the
    index's weights are estimated from other rows; they take the row's measured values as exact, and draw
    its imputed ones anew.

    Args:
        pca: A fitted PCA.
        X: The rows to rank: the fit's own or new ones.
        component: Its name, or its position from 0.
        bootstrap: The result of `bootstrap` on this fit, for rank intervals at its level.
        quantiles: How many groups of equal weight to cut the rows into.
        sample_weight: The rows' weights, for the percentiles and the groups.

    Returns:
        Each row's score and rank, and each variable's part of the score.

    Examples:
        >>> import eigenatlas as ea
        >>> X = [[1, 2, 9], [2, 1, 4], [3, 5, 6], [4, 3, 1], [5, 6, 2]]
        >>> pca = ea.PCA(2).fit(X)
        >>> ea.pca.ranked_index(pca, X, "PC1").table["rank"].tolist()
        [5, 4, 3, 2, 1]
    """
    position, table = pca.component_position(component), pca.table_of(X)
    if bootstrap is not None and not _belongs_to(bootstrap, pca):
        raise InputError("bootstrap= must be the result of bootstrap() on this same fit.")
    Z = by_rows(pca, table, lambda z: z, pca.n_features_in_)
    unit = np.sqrt(pca.explained_variance_[position]) if pca.whiten else 1.0
    coefficients = pca.coefficients_[:, position] / unit
    scores = Z @ coefficients
    scored = ~np.isnan(scores)
    ranks = np.zeros((3, len(scores)), dtype=np.int64)
    ranks[0, scored] = _ranks(scores[scored])
    if bootstrap is not None and scored.any():
        rows = Z if scored.all() else Z[scored]
        errors = None
        if bootstrap.gap_models:
            gappy = np.where(np.isnan(read(subset(table.matrix, scored))), np.nan, rows)
            errors = score_errors(bootstrap.gap_models, gappy, pca.coefficients_[:, position])
        low, high = _rank_intervals(rows, bootstrap.coefficients[:, :, position], bootstrap.level, errors)
        ranks[1:, scored] = np.minimum(low, ranks[0, scored]), np.maximum(high, ranks[0, scored])
    result = table.frame(scores, ["score"])
    for name, values in zip(("rank", "rank_low", "rank_high"), ranks, strict=True):
        result[name] = pd.arrays.IntegerArray(values, values == 0)
    groups = quantile_groups(scores, quantiles, sample_weight=table.weights(sample_weight))
    result[groups.columns] = groups.set_axis(result.index)
    shares = np.multiply(Z, coefficients, out=Z)
    return RankedIndex(pca.component_names_[position], result, table.frame(shares, pca.variables_))


def _belongs_to(bootstrap: Any, pca: PCA) -> bool:
    if not isinstance(bootstrap, Bootstrap) or bootstrap.loadings_low.shape != pca.components_.T.shape:
        return False
    loadings = pca.components_.T
    inside = (bootstrap.loadings_low <= loadings + 1e-9) & (loadings - 1e-9 <= bootstrap.loadings_high)
    return bool(inside.all(axis=None)) and np.allclose(
        bootstrap.eigenvalues["estimate"], pca.explained_variance_
    )


def _ranks(scores: Floats) -> Integers:
    """1 for the highest. Scores equal to within rounding share the best of their ranks."""
    order = np.argsort(-scores)
    falling = scores[order]
    is_new = np.diff(falling, prepend=np.inf) < -1e-13 * np.abs(falling).max(initial=0.0)
    ranks = np.empty(len(scores), dtype=np.int32)
    ranks[order] = np.maximum.accumulate(np.where(is_new, np.arange(1, len(scores) + 1), 0))
    return ranks


def _rank_intervals(
    Z: Floats, coefficients: Floats, level: float, errors: Floats | None
) -> tuple[Integers, Integers]:
    """Only each row's best and worst few ranks are kept, so memory does not grow with the resamples."""
    tail = max(int((len(coefficients) + 1) * (1 - level) / 2 + 1e-9), 1)

    def rank(batch: slice) -> Integers:
        scores = coefficients[batch] @ Z.T
        if errors is not None:
            scores += errors * np.random.default_rng(batch.start).standard_normal(scores.shape)
        return np.column_stack([_ranks(each) for each in scores])

    extremes = np.empty((len(Z), 0), dtype=np.int32)
    for ranks in in_threads(rank, blocks(len(coefficients), 50), "Rank intervals"):
        extremes = np.sort(np.hstack([extremes, ranks]), axis=1)
        if extremes.shape[1] > 2 * tail:
            extremes = np.hstack([extremes[:, :tail], extremes[:, -tail:]])
    return extremes[:, tail - 1], extremes[:, -tail]
