"""Whether a table's variables have enough in common for PCA: the KMO measure and Bartlett's test."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from eigenatlas.errors import InputError
from eigenatlas.linalg.eigen import numerical_rank
from eigenatlas.linalg.moments import Moments
from eigenatlas.linalg.solvers import NotFiniteError, decompose_moments
from eigenatlas.pca.estimator import PCA
from eigenatlas.pca.tables import as_table
from eigenatlas.phrases import counted
from eigenatlas.summaries import Summarized


@dataclass(frozen=True, repr=False, eq=False)
class Adequacy(Summarized):
    """The Kaiser-Meyer-Olkin measure, and Bartlett's test that the variables are uncorrelated.

    The test is there for comparison with other programs, and is never printed. It assumes independent normal rows.
    Parallel analysis answers the same question.

    Attributes:
        kmo: Σr² / (Σr² + Σpartial r²) over all pairs. Below 0.5 the variables share little.
        kmo_by_variable: The same over each variable's own pairs.
        chi2: Bartlett's statistic, −(n − 1 − (2p + 5)/6)·log det R.
        df: Its degrees of freedom, p(p − 1)/2.
        p_value: The chance of so large a statistic among independent normal variables.

    Examples:
        >>> import eigenatlas as ea
        >>> X = [[1, 2, 9], [2, 1, 4], [3, 5, 6], [4, 3, 1], [5, 6, 2]]
        >>> pca = ea.PCA(2).fit(X)
        >>> ea.pca.adequacy(pca)
        Sampling adequacy
          KMO  0.319
    """

    kmo: float
    kmo_by_variable: pd.Series
    chi2: float
    df: int
    p_value: float

    def _summary(self) -> tuple[str, dict[str, str]]:
        return "Sampling adequacy", {"KMO": f"{self.kmo:.3f}"}


def adequacy(source: Any, sample_weight: Any = None) -> Adequacy:
    """The KMO measure and Bartlett's test of sphericity. Constant variables are left out.

    Args:
        source: A fitted PCA, or a table without gaps.
        sample_weight: How much each of a table's rows counts. A PCA brings its own.

    Returns:
        The KMO measure, overall and by variable, and Bartlett's statistic with its p-value.

    Raises:
        InputError: Where they are undefined, as when the correlation matrix is singular.

    Examples:
        >>> import eigenatlas as ea
        >>> X = [[1, 2, 9], [2, 1, 4], [3, 5, 6], [4, 3, 1], [5, 6, 2]]
        >>> round(ea.pca.adequacy(X).kmo, 2)
        0.32
    """
    moments, variables = _moments(source, sample_weight)
    varies = ~moments.constant
    n, p = moments.effective_rows, int(varies.sum())
    _require_shape(min(n, moments.rows), p)
    roots = np.sqrt(moments.squares[varies])
    correlations = moments.products[np.ix_(varies, varies)] / roots / roots[:, None]
    values, vectors = np.linalg.eigh(correlations)
    rank = numerical_rank(values[::-1], (moments.rows, p))
    if rank < p:
        raise InputError(
            f"KMO is undefined, because some variables are exact combinations of "
            f"others: {p:,} variables have rank {rank:,}."
        )
    inverse = (vectors / values) @ vectors.T
    plain, partial = correlations**2, inverse**2 / np.outer(inverse.diagonal(), inverse.diagonal())
    for squares in (plain, partial):
        np.fill_diagonal(squares, 0.0)
    # For an uncorrelated variable both sums vanish together, and their ratio tends to a half.
    shared, unshared = plain.sum(axis=0) + 1e-24, partial.sum(axis=0) + 1e-24
    if isinstance(source, PCA) and source._accumulated and (measured := source._accumulated.measured):
        # Imputed values would pass for evidence of the relations that filled them.
        values = decompose_moments(measured).eigenvalues
    chi2, df = max(-(n - 1 - (2 * p + 5) / 6) * float(np.log(values).sum()), 0.0), p * (p - 1) // 2
    return Adequacy(
        kmo=float(shared.sum() / (shared + unshared).sum()),
        kmo_by_variable=pd.Series(shared / (shared + unshared), variables[varies], name="kmo"),
        chi2=chi2,
        df=df,
        p_value=float(special.chdtrc(df, chi2)),
    )


def _require_shape(rows: float, columns: int) -> None:
    if columns < 2:
        raise InputError("KMO is undefined for fewer than 2 variables that vary.")
    if rows <= columns:
        raise InputError(
            f"KMO is undefined, because it needs more rows than variables: "
            f"there are {counted(round(rows), 'row')} and {counted(columns, 'variable')}."
        )


def _moments(source: Any, sample_weight: Any) -> tuple[Moments, pd.Index]:
    if isinstance(source, PCA):
        if sample_weight is not None:
            raise InputError("A fitted PCA brings its own weights. Pass sample_weight= only with a table.")
        if source.moments_ is not None:
            return source.moments_, source.variables_
        _require_shape(source.n_samples_, int(np.count_nonzero(source.std_)))
        raise InputError("KMO needs correlations that this fit did not keep. Pass the table.")
    table = as_table(source)
    weights = table.weights(sample_weight)
    spread = Moments.of(table.matrix, weights, cross=False)
    if not spread.finite:
        if table.rows_with_gaps(allowed=True).any():
            raise InputError(
                'The table has missing values. Pass a PCA fitted with missing="drop" or "impute".'
            )
        raise NotFiniteError
    _require_shape(spread.rows, int(np.count_nonzero(~spread.constant)))
    return Moments.of(table.matrix, weights), table.columns
