"""The null hypothesis: what a table would look like by chance.

Parallel analysis and the permutation tests ask a `Null` for their random tables and draw none themselves.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial
from typing import Any, NamedTuple, Protocol

import numpy as np

from eigenatlas.arrays import Floats, Integers
from eigenatlas.linalg.null_eigenvalues import Dimensions, grouped_percentiles, null_percentiles
from eigenatlas.linalg.rows import Matrix
from eigenatlas.parallel import blocks, in_jobs


class Units(NamedTuple):
    """Independent parts of a table.

    Attributes:
        rows: They have the table's cross-products.
        codes: The unit of each, from 0.
        spread: The variance of the random weight, of mean 1, that a resample gives each unit.
    """

    rows: Floats
    codes: Integers
    spread: float


class Null(Protocol):
    """Random tables that lack the structure under test, and are otherwise like the real one.

    A null must pickle, and take all its randomness from the seed or generator that it is given.

    Examples:
        >>> import numpy as np
        >>> from eigenatlas.linalg import ExchangeableRows
        >>> import eigenatlas as ea
        >>> class Lenient(ExchangeableRows):
        ...     def eigenvalue_thresholds(self, rows, columns, seed):
        ...         return np.full(columns, 0.5)
        >>> X = [[1, 2, 9], [2, 1, 4], [3, 5, 6], [4, 3, 1], [5, 6, 2]]
        >>> ea.PCA("parallel").fit(X, null=Lenient()).n_components_
        2
    """

    def take(self, rows: Integers) -> "Null":
        """The null of the rows at these positions, in this order. A test calls it before it draws."""

    def given(self, X: Any, sample_weight: Any = None, missing: str = "drop") -> "Null":
        """The null once it has seen a table. A fit calls it before any of the next three."""

    def effective_rows(self, rows: float) -> float:
        """How many independent rows the table is worth, if it would be worth ``rows`` without the null."""

    def units(self, Z: Floats, groups: Integers | None) -> Units | None:
        """What the bootstrap reweighs in place of the centred rows Z or their groups; None for those."""

    def eigenvalue_thresholds(
        self, rows: int, columns: int, seed: int, dimensions: Dimensions | None = None
    ) -> Floats:
        """The 95th percentile of each falling eigenvalue of the correlation matrix of unrelated variables.

        ``rows`` is the fit's effective number of rows, and ``columns`` the number of variables that vary.
        ``dimensions`` is passed only for a table with categories, and says which columns stay together.
        """

    def table(self, values: Matrix, random: np.random.Generator) -> Matrix:
        """One random table with the shape, means and covariances of ``values``, which it leaves unchanged.

        It is an array, or `PermutedRows` of ``values`` if the null only reorders them.
        """

    def columns(self, values: Floats, count: int, random: np.random.Generator) -> Floats:
        """Rows × ``count``: that many random versions of one column, each with its mean and variance."""


@dataclass(frozen=True, eq=False)
class PermutedRows:
    """``values[order]`` without the copy. A statistic may use ``order`` to move something smaller instead."""

    values: Matrix
    order: Integers

    @property
    def shape(self) -> tuple[int, int]:
        return self.values.shape

    def __getitem__(self, rows: Integers) -> Floats:
        """Some of the rows, if ``values`` is an array."""
        return self.values.take(self.order[rows], axis=0)


class ExchangeableRows:
    """The usual null: the rows are independent, so every order of them is as likely as any other.

    Examples:
        >>> import numpy as np
        >>> from eigenatlas.linalg import ExchangeableRows
        >>> ExchangeableRows().columns(np.arange(4.0), 3, np.random.default_rng(0)).sum(axis=0).tolist()
        [6.0, 6.0, 6.0]
    """

    def take(self, rows: Integers) -> "ExchangeableRows":  # noqa: ARG002
        """Any subset of exchangeable rows is exchangeable."""
        return self

    def given(self, X: Any, sample_weight: Any = None, missing: str = "drop") -> "ExchangeableRows":  # noqa: ARG002
        """It is the same for every table."""
        return self

    def effective_rows(self, rows: float) -> float:
        """Every row counts."""
        return rows

    def units(self, Z: Floats, groups: Integers | None) -> None:  # noqa: ARG002
        """The rows themselves are resampled."""
        return

    def eigenvalue_thresholds(
        self, rows: int, columns: int, seed: int, dimensions: Dimensions | None = None
    ) -> Floats:
        """Those of independent normal columns, which depend on the table's shape alone."""
        return (
            null_percentiles(rows, columns, seed)
            if dimensions is None
            else grouped_percentiles(rows, dimensions, seed)
        )

    def table(self, values: Matrix, random: np.random.Generator) -> PermutedRows:
        """Whole rows in a random order."""
        return PermutedRows(values, random.permutation(values.shape[0]))

    def columns(self, values: Floats, count: int, random: np.random.Generator) -> Floats:
        """The column in ``count`` random orders."""
        # Sorting random keys that carry their position in the low bits is faster than shuffling.
        n = len(values)
        positions = np.uint64(2 ** n.bit_length() - 1)
        keys = random.bit_generator.random_raw((count, n))
        keys &= ~positions
        keys |= np.arange(n, dtype=np.uint64)
        keys.sort(axis=1)
        keys &= positions
        return values.take(keys.view(np.int64).T)


EXCHANGEABLE_ROWS = ExchangeableRows()
# Gives one result for each of some tables, along the first axis.
Statistic = Callable[[Iterable[Matrix]], Floats]


def simulate(
    statistic: Statistic, values: Matrix, null: Null, draws: int, seed: int, *, per_job: int, label: str
) -> Floats:
    """The statistic of ``values`` itself, followed by that of each of ``draws`` random tables.

    Each table has a seed of its own, so neither ``per_job`` nor the number of workers changes the result.
    """
    seeds = [None, *np.random.SeedSequence(seed).spawn(draws)]
    jobs = [seeds[batch] for batch in blocks(len(seeds), per_job)]
    return np.concatenate(list(in_jobs(partial(_simulate_job, statistic, values, null), jobs, label)))


def _simulate_job(
    statistic: Statistic, values: Matrix, null: Null, seeds: list[np.random.SeedSequence | None]
) -> Floats:
    return statistic(
        values if seed is None else null.table(values, np.random.default_rng(seed)) for seed in seeds
    )
