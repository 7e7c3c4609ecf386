"""The eigenvalues and axes of a table's covariance or correlation matrix, by the solver its shape suits."""

from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from scipy import sparse

from eigenatlas.arrays import Floats
from eigenatlas.errors import InputError
from eigenatlas.linalg.centred import Centred
from eigenatlas.linalg.eigen import SMALL_ORDER, DenseEigen, fix_signs, iterative_eigenpairs, numerical_rank
from eigenatlas.linalg.moments import Moments
from eigenatlas.linalg.null_eigenvalues import Dimensions
from eigenatlas.linalg.rows import Matrix
from eigenatlas.notes import Setting
from eigenatlas.parallel import single_threaded_blas
from eigenatlas.phrases import counted
from eigenatlas.validation import COMPONENTS, Seed, seed_of

Solver = Literal["moments", "gram", "iterative"]

# Lengths of a table's shorter side.
ITERATE_ON_SPARSE = 500
ITERATE_ON_PRODUCTS = 1500
ITERATE_ON_DENSE = 4000
LARGEST_DIRECT = 20_000
ONE_THREAD_UP_TO = 800
PROBES = 32


class NotFiniteError(InputError):
    """The table holds a missing or infinite value, or one too large to square."""

    def __init__(self, message: str = "The table holds NaN, infinity or values beyond 1e150.") -> None:
        super().__init__(message)


class NoVariationError(InputError):
    """The rows are too few, too light or too alike to have components."""


@dataclass(frozen=True, eq=False)
class Divisors:
    """A ``scale`` that divides each column by a given number. It is false, since it standardises nothing."""

    values: Floats

    def __bool__(self) -> bool:
        return False


Scale = bool | Divisors


@dataclass(frozen=True, eq=False)
class Decomposition:
    """What a solver finds.

    Attributes:
        moments: The table's moments, with cross-products only if the solver needed them.
        std: Each column's standard deviation; zero for a constant column.
        eigenvalues: All up to the numerical rank, or the leading ones if they were found by iteration.
        unfound_squares: The sum of the squares of the eigenvalues that were not found.
        axes: Gives the leading unit eigenvectors as columns, signed by the sign rule.
        scale: How the columns were scaled.
        dimensions: What parallel analysis has to keep together, if some columns stand for one variable.

    Examples:
        >>> import numpy as np
        >>> from eigenatlas.linalg import decompose
        >>> X = np.array([[1.0, 2], [2, 1], [3, 6], [4, 5]])
        >>> decompose(X).axes(1).round(2).tolist()
        [[0.71], [0.71]]
    """

    moments: Moments
    std: Floats
    eigenvalues: Floats
    unfound_squares: float
    axes: Callable[[int], Floats]
    scale: Scale = True
    dimensions: Dimensions | None = None


def choose_solver(shape: tuple[int, int], count: int | None, is_sparse: bool) -> Solver:
    """The solver for ``count`` components of a table; None means that every eigenvalue is needed.

    Args:
        shape: The table's numbers of rows and columns.
        count: How many components are needed.
        is_sparse: Whether the table is a sparse matrix.

    Returns:
        "moments", "gram" or "iterative".

    Examples:
        >>> from eigenatlas.linalg import choose_solver
        >>> choose_solver((1000, 10), None, False), choose_solver((10, 1000), None, False)
        ('moments', 'gram')
    """
    n, p = shape
    if _few(count, min(n, p), ITERATE_ON_SPARSE if is_sparse else ITERATE_ON_DENSE):
        return "iterative"
    return "moments" if n >= p else "gram"


def _few(count: int | None, order: int, smallest_order: int) -> bool:
    return count is not None and order > smallest_order and count <= order // 10


def decompose(
    X: Matrix,
    weights: Floats | None = None,
    *,
    scale: Scale = True,
    ddof: int = 1,
    count: int | None = None,
    seed: Seed = 0,
) -> Decomposition:
    """Decompose the covariance matrix of X's columns, or with ``scale`` their correlation matrix.

    Args:
        X: An array, memory map or CSR matrix.
        weights: A weight of zero or more for each row.
        scale: Whether to divide each column by its standard deviation.
        ddof: The divisor is Σw − ddof.
        count: The most components that will be asked for, if that is known.
        seed: Seeds the iterative solver.

    Returns:
        The eigenvalues, and a function that gives the leading axes.

    Examples:
        >>> import numpy as np
        >>> from eigenatlas.linalg import decompose
        >>> X = np.array([[1.0, 2], [2, 1], [3, 6], [4, 5]])
        >>> decompose(X).eigenvalues.round(2).tolist()
        [1.76, 0.24]
    """
    solver = choose_solver(X.shape, count, sparse.issparse(X))
    if solver != "iterative" and min(X.shape) > LARGEST_DIRECT:
        raise InputError(
            f"A table of {X.shape[0]:,} rows and {X.shape[1]:,} columns is too large to find every "
            f"eigenvalue. Ask for at most {min(X.shape) // 10:,} with ",
            COMPONENTS,
            ".",
        )
    moments = Moments.of(X, weights, cross=solver == "moments")
    if solver == "moments":
        return decompose_moments(moments, scale=scale, ddof=ddof, count=count, seed=seed)
    std = checked_std(moments, ddof)
    factors = column_factors(std, scale)
    if sparse.issparse(X) and X.shape[0] > X.shape[1]:
        X = X.tocsc()  # longer runs of entries make the many products twice as fast
    centred = Centred(X, moments.mean, std)
    roots = np.sqrt((np.ones(X.shape[0]) if weights is None else weights) / (moments.weight - ddof))[:, None]

    def to_columns(left: Floats) -> Floats:
        return factors[:, None] * centred.transposed_times(roots * left)

    def to_rows(right: Floats) -> Floats:
        return roots * centred.times(factors[:, None] * right)

    if solver == "gram":
        matrix = centred.gram(factors)
        matrix *= roots[0, 0] ** 2 if weights is None else roots * roots.T
        return _solve(matrix, moments, std, scale, count, seed, to_columns)
    n, p = X.shape
    if n < p:
        return _solve(
            _operator(n, lambda u: to_rows(to_columns(u))), moments, std, scale, count, seed, to_columns
        )
    return _solve(_operator(p, lambda v: to_columns(to_rows(v))), moments, std, scale, count, seed)


def decompose_moments(
    moments: Moments, *, scale: Scale = True, ddof: int = 1, count: int | None = None, seed: Seed = 0
) -> Decomposition:
    """`decompose`, from a table's moments alone.

    Args:
        moments: The table's moments, with cross-products.
        scale: Whether to divide each column by its standard deviation.
        ddof: The divisor is Σw − ddof.
        count: The most components that will be asked for, if that is known.
        seed: Seeds the iterative solver.

    Returns:
        The eigenvalues, and a function that gives the leading axes.

    Examples:
        >>> import numpy as np
        >>> from eigenatlas.linalg import Moments, decompose_moments
        >>> X = np.array([[1.0, 2], [2, 1], [3, 6], [4, 5]])
        >>> decompose_moments(Moments.of(X)).eigenvalues.round(2).tolist()
        [1.76, 0.24]
    """
    std = checked_std(moments, ddof)
    factors = column_factors(std, scale)
    matrix = moments.products * factors
    matrix *= factors[:, None] / (moments.weight - ddof)
    return _solve(matrix, moments, std, scale, count, seed)


def column_factors(std: Floats, scale: Scale) -> Floats:
    """What each centred column is multiplied by: 1/sd or 1, and zero for a constant column."""
    return (std > 0) / column_divisors(std, scale)


def column_divisors(std: Floats, scale: Scale) -> Floats:
    """What each centred column is divided by. A constant column's divisor is not zero."""
    if isinstance(scale, Divisors):
        return scale.values
    return np.where(std > 0, std, 1.0) if scale else np.ones_like(std)


def total_variance(std: Floats, scale: Scale) -> float:
    """The sum of all eigenvalues."""
    spread = std / column_divisors(std, scale)
    return float(spread @ spread)


def checked_std(moments: Moments, ddof: int) -> Floats:
    """Each column's standard deviation, if the rows can have components."""
    if not moments.finite:
        raise NotFiniteError
    if moments.rows < 2:
        raise NoVariationError(f"PCA needs at least 2 rows, but got {counted(moments.rows, 'sample')}.")
    if moments.weight <= ddof:
        raise NoVariationError(
            f"The weights count rows and sum to {moments.weight:g}, which must exceed ",
            Setting("ddof", ddof),
            ". Lower it, or rescale shares and survey weights with pca.survey_weights().",
        )
    std = moments.std(ddof)
    if not std.any():
        raise NoVariationError(f"Every variable is constant over the {moments.rows:,} rows.")
    return std


def _operator(order: int, multiply: Callable[[Floats], Floats]) -> Any:
    from scipy.sparse.linalg import LinearOperator

    return LinearOperator((order, order), lambda v: multiply(v.reshape(-1, 1)), matmat=multiply, dtype=float)


def threads_for_table(shape: tuple[int, int]) -> AbstractContextManager[None]:
    """Holds BLAS to one thread for a table so small that waking the others costs more than they save."""
    return _threads_for(min(shape)) if shape[0] * shape[1] <= 2**19 else nullcontext()


def _threads_for(order: int) -> AbstractContextManager[None]:
    # At these sizes LAPACK's threads spend longer waiting on each other than they save.
    return single_threaded_blas() if SMALL_ORDER < order <= ONE_THREAD_UP_TO else nullcontext()


def _solve(
    matrix: Any,
    moments: Moments,
    std: Floats,
    scale: Scale,
    count: int | None,
    seed: Seed,
    to_columns: Callable[[Floats], Floats] | None = None,
) -> Decomposition:
    """``to_columns`` turns the eigenvectors of a matrix between rows into directions among the columns."""
    order, seed = matrix.shape[0], seed_of(seed)
    leading: Callable[[int], Floats]
    if count is not None and (not isinstance(matrix, np.ndarray) or _few(count, order, ITERATE_ON_PRODUCTS)):
        values, found = iterative_eigenpairs(matrix, count, seed)
        unfound, leading = _unfound_squares(matrix, found, seed), lambda k: found[:, :k].copy()
    else:
        with _threads_for(order):
            solved = DenseEigen(matrix, overwrite=True)
        values, unfound, leading = solved.values, 0.0, solved.vectors
    rank = min(numerical_rank(values, (moments.rows, len(std))), moments.rows - 1, int(np.count_nonzero(std)))

    def axes(k: int) -> Floats:
        with _threads_for(order):
            vectors = leading(k)
        if to_columns is not None:
            vectors = to_columns(vectors)
            vectors /= np.sqrt(np.einsum("ij,ij->j", vectors, vectors))
            if values[k - 1] < 1e-5 * values[0]:
                # Mapping to the columns magnifies rounding errors in weak components, so orthogonalise again.
                vectors = vectors @ np.linalg.inv(np.linalg.cholesky(vectors.T @ vectors)).T
        vectors[std == 0] = 0.0
        return fix_signs(vectors)

    return Decomposition(moments, std, values[:rank], unfound if rank == len(values) else 0.0, axes, scale)


def _unfound_squares(matrix: Any, found: Floats, seed: int) -> float:
    """The squared norm of the matrix beyond the found eigenvectors; an operator's is estimated by probes."""
    if isinstance(matrix, np.ndarray):
        rest = (matrix @ found) @ found.T
        rest -= matrix
        return float(np.vdot(rest, rest))
    probes = np.random.default_rng(seed).choice([-1.0, 1.0], (len(found), PROBES))
    rest = matrix @ (probes - found @ (found.T @ probes))
    return float(np.vdot(rest, rest)) / PROBES
