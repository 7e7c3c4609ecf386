"""How each row sits in a fit: its cos², its contribution, and what the components leave of it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from eigenatlas.arrays import Floats, Mask
from eigenatlas.errors import InputError
from eigenatlas.linalg.rows import read, tasks
from eigenatlas.notes import Setting
from eigenatlas.parallel import in_threads
from eigenatlas.pca.estimator import PCA
from eigenatlas.pca.tables import Table
from eigenatlas.phrases import counted
from eigenatlas.summaries import Summarized
from eigenatlas.validation import whole_number


def by_rows(pca: PCA, table: Table, work: Callable[[Floats], Floats], width: int) -> Floats:
    """``work`` applied to blocks of the centred and scaled rows, with gaps treated as the fit treats them."""
    result = np.empty((table.matrix.shape[0], width))
    scale = pca.scale_

    def fill(task: list[slice]) -> bool:
        complete = True
        for rows in task:
            block = read(table.matrix, rows)
            if not np.isfinite(block).all():
                complete = False
                block = np.where(np.isinf(block), np.nan, block)
                if pca.missing == "impute":
                    block = pca.filled(block)
                block[np.isnan(block).any(axis=1)] = np.nan
            standardized = block - pca.mean_
            standardized /= scale
            result[rows] = work(standardized)
        return complete

    if not all(list(in_threads(fill, tasks(table.matrix, fewest_rows=1 if len(scale) < 2048 else 32)))):
        table.rows_with_gaps(allowed=pca.missing != "raise")
    return result


def row_cos2(pca: PCA, X: Any) -> pd.DataFrame:
    """How well each component shows each row: the squared cosine of the angle between the two.

    Over all unrotated components a row's values sum to 1. A row exactly at the mean gets zeros.

    Args:
        pca: A fitted PCA.
        X: The fit's own rows, or supplementary ones.

    Returns:
        Rows by components, from 0 to 1.

    Examples:
        >>> import eigenatlas as ea
        >>> X = [[1, 2, 9], [2, 1, 4], [3, 5, 6], [4, 3, 1], [5, 6, 2]]
        >>> pca = ea.PCA(2).fit(X)
        >>> ea.pca.row_cos2(pca, X)["PC1"].round(2).tolist()
        [0.94, 0.51, 0.02, 0.52, 0.96]
    """
    table = pca.table_of(X)

    def cos2(z: Floats) -> Floats:
        lengths = np.einsum("ij,ij->i", z, z)[:, None]
        return (z @ pca.components_.T) ** 2 / np.where(lengths == 0, 1.0, lengths)

    return table.frame(by_rows(pca, table, cos2, pca.n_components_), pca.component_names_)


def row_contributions(pca: PCA, X: Any, sample_weight: Any = None) -> pd.DataFrame:
    """The percentage of each component's variance that each row supplies: 100·w·score² / Σw·score².

    Args:
        pca: A fitted PCA.
        X: The rows it was fitted on.
        sample_weight: The weights it was fitted with.

    Returns:
        Rows by components. Each column sums to 100.

    Examples:
        >>> import eigenatlas as ea
        >>> X = [[1, 2, 9], [2, 1, 4], [3, 5, 6], [4, 3, 1], [5, 6, 2]]
        >>> pca = ea.PCA(2).fit(X)
        >>> ea.pca.row_contributions(pca, X)["PC1"].round().tolist()
        [42.0, 10.0, 0.0, 9.0, 39.0]
    """
    table = pca.table_of(X)
    weights = weights_in_fit(pca, table, sample_weight)
    squares = pca.project(table) ** 2
    squares *= 100 / (pca.total_weight_ - pca.ddof) / (1.0 if pca.whiten else pca.explained_variance_)
    return squares if weights is None else squares.mul(weights, axis=0)


def weights_in_fit(pca: PCA, table: Table, sample_weight: Any) -> Floats | None:
    """What the fit's own rows counted in it. This refuses to read a weighted fit as if its rows were equal."""
    weights = table.weights(sample_weight)
    sizes = (pca.total_weight_, pca.effective_samples_)
    if weights is None and not np.allclose(sizes, pca.n_samples_, rtol=1e-12, atol=0):
        raise InputError("The PCA was fitted with row weights. Pass the same ones as sample_weight=.")
    # A shorter table is without the outliers already.
    has_outliers = pca.chooses_rows and len(pca.outliers_) == table.matrix.shape[0]
    return without_outliers(pca.outliers_, weights) if has_outliers else weights


def without_outliers(outliers: Mask, weights: Floats | None) -> Floats | None:
    """The weights, with zero for each outlier."""
    return np.where(outliers, 0.0, 1.0 if weights is None else weights) if outliers.any() else weights


def fill_gaps(pca: PCA, X: Any) -> pd.DataFrame:
    """The fit's variables from X, with each gap filled as ``missing="impute"`` fills it.

    Args:
        pca: A PCA fitted with ``missing="impute"``.
        X: Its own rows or new ones. A row without any value stays empty.

    Returns:
        Rows by variables, with the known values unchanged.

    Examples:
        >>> import eigenatlas as ea
        >>> X = [[1, 2], [2, 4], [3, 6], [4, 8], [5, float("nan")]]
        >>> pca = ea.PCA(1, missing="impute").fit(X)
        >>> ea.pca.fill_gaps(pca, X).iloc[-1].round(1).tolist()
        [5.0, 10.0]
    """
    table = pca.table_of(X)
    if pca.missing != "impute":
        raise InputError("Filling gaps needs a PCA fitted with ", Setting("missing", "impute"), ".")
    values = np.array(read(table.matrix), dtype=np.float64)
    incomplete = table.rows_with_gaps(allowed=True)
    values[incomplete] = pca.filled(values[incomplete])
    return table.frame(values, pca.variables_)


def residual_of(pca: PCA, n_components: int | None = None) -> Callable[[Floats], Floats]:
    """A function from centred and scaled rows to what the leading components leave of them."""
    count = pca.n_components_ if n_components is None else whole_number("n_components", n_components, 0)
    if count > pca.n_components_:
        raise InputError(f"n_components={count} is more than the {pca.n_components_:,} that the fit kept.")
    coefficients, components = pca.coefficients_[:, :count], pca.components_[:count]
    return lambda z: z - (z @ coefficients) @ components


def residuals(pca: PCA, X: Any, n_components: int | None = None) -> pd.DataFrame:
    """X minus its reconstruction, in the variables' own units.

    Args:
        pca: A fitted PCA.
        X: Its own rows or new ones.
        n_components: How many leading components to take out; by default all that were kept.

    Returns:
        Rows by variables.

    Examples:
        >>> import eigenatlas as ea
        >>> X = [[1, 2, 9], [2, 1, 4], [3, 5, 6], [4, 3, 1], [5, 6, 2]]
        >>> pca = ea.PCA(1).fit(X)
        >>> ea.pca.residuals(pca, X).iloc[0].round(2).tolist()
        [0.05, 0.7, 1.15]
    """
    table = pca.table_of(X)
    left = by_rows(pca, table, residual_of(pca, n_components), pca.n_features_in_)
    left *= pca.scale_
    return table.frame(left, pca.variables_)


@dataclass(frozen=True, repr=False, eq=False)
class Reconstruction(Summarized):
    """A table rebuilt from a few components.

    Attributes:
        table: The rebuilt rows, in the variables' own units.
        n_components: How many components built them.
        rmse: The root mean squared error over all cells, in the variables' own units.
        rmse_by_variable: The same for each variable.
        relative_error: ‖residual‖ / ‖centred table‖ in the fit's scaled units. For the fit's own rows its
            square is the share of variance left out.

    Examples:
        >>> import eigenatlas as ea
        >>> X = [[1, 2, 9], [2, 1, 4], [3, 5, 6], [4, 3, 1], [5, 6, 2]]
        >>> pca = ea.PCA(2).fit(X)
        >>> ea.pca.reconstruct(pca, X, 1)
        5 rows from 1 component
          RMSE            1.15
          relative error  48.7%
    """

    table: pd.DataFrame
    n_components: int
    rmse: float
    rmse_by_variable: pd.Series
    relative_error: float

    def _summary(self) -> tuple[str, dict[str, str]]:
        facts = {"RMSE": f"{self.rmse:.4g}", "relative error": f"{self.relative_error:.1%}"}
        return f"{counted(len(self.table), 'row')} from {counted(self.n_components, 'component')}", facts


def reconstruct(
    pca: PCA, X: Any, n_components: int | None = None, *, sample_weight: Any = None
) -> Reconstruction:
    """Rebuild X from the leading components, and measure the error.

    Args:
        pca: A fitted PCA.
        X: Its own rows or new ones.
        n_components: How many leading components to use; by default all that were kept.
        sample_weight: How much each row counts in the errors.

    Returns:
        The rebuilt table and its errors.

    Examples:
        >>> import eigenatlas as ea
        >>> X = [[1, 2, 9], [2, 1, 4], [3, 5, 6], [4, 3, 1], [5, 6, 2]]
        >>> pca = ea.PCA(2).fit(X)
        >>> [round(ea.pca.reconstruct(pca, X, count).rmse, 2) for count in (1, 2)]
        [1.15, 0.07]
    """
    table = pca.table_of(X)
    residual, weights = residual_of(pca, n_components), table.weights(sample_weight)
    left = by_rows(pca, table, residual, pca.n_features_in_)
    rebuilt = by_rows(pca, table, lambda z: z, pca.n_features_in_)
    used = ~np.isnan(left[:, 0])
    each = used * (1.0 if weights is None else weights)
    if not each.any():
        raise InputError("There is no complete row with a weight above zero to reconstruct.")
    left[~used] = rebuilt[~used] = 0.0
    lost, whole = (np.einsum("i,ij,ij->j", each, part, part) / each.sum() for part in (left, rebuilt))
    rebuilt -= left
    rebuilt *= pca.scale_
    rebuilt += pca.mean_
    rebuilt[~used] = np.nan
    by_variable = np.sqrt(lost) * pca.scale_
    return Reconstruction(
        table=table.frame(rebuilt, pca.variables_),
        n_components=pca.n_components_ if n_components is None else n_components,
        rmse=float(np.sqrt(np.mean(by_variable**2))),
        rmse_by_variable=pd.Series(by_variable, pca.variables_, name="rmse"),
        relative_error=float(np.sqrt(lost.sum() / whole.sum())) if whole.any() else 0.0,
    )
