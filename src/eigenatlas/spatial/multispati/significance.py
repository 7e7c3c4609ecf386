"""The permutation test of MULTISPATI."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse

from eigenatlas.arrays import Floats, Integers
from eigenatlas.autocorrelation.significance import permutation_p_value
from eigenatlas.linalg.null import Null, PermutedRows, simulate
from eigenatlas.linalg.rows import Matrix
from eigenatlas.spatial.multispati.solver import Standardized
from eigenatlas.summaries import Summarized

STATISTICS = {
    "total": "the sum of all eigenvalues",
    "positive": "the largest eigenvalue",
    "negative": "the most negative eigenvalue",
}


@dataclass(frozen=True, repr=False, eq=False)
class MultispatiTest(Summarized):
    """Whether neighbouring rows are more alike, or less, than rows shuffled over the map.

    Attributes:
        kind: "total", "positive" or "negative".
        statistic: That eigenvalue, or the sum of all, over the total variance. The sum is the variables'
            mean Moran's I, weighted by their variances if they are not scaled.
        p_value: Two-sided for the total, and one-sided for an end.
        null: The statistic in each permutation.
    """

    kind: str
    statistic: float
    p_value: float
    null: Floats

    @property
    def permutations(self) -> int:
        """How many times the rows were shuffled."""
        return len(self.null)

    def _summary(self) -> tuple[str, dict[str, str]]:
        return f"MULTISPATI test of {STATISTICS[self.kind]}", {
            "statistic": f"{self.statistic:.4g}",
            "when shuffled": f"{self.null.mean():.4g} on average",
            "p-value": f"{self.p_value:.3g} from {self.permutations:,} permutations",
        }


@dataclass(frozen=True, eq=False)
class _Statistic:
    Z: Standardized
    links: Any
    kind: str

    def __call__(self, tables: Iterable[Matrix]) -> Floats:
        return np.array([self._of(table) for table in tables])

    def _of(self, table: Matrix) -> float:
        Z, links = self.Z, self.links
        if isinstance(table, PermutedRows):
            links = _moved(links, table.order.astype(np.int32))
        elif table is not Z.matrix:
            Z = Standardized.of(table, links, Z.scale, Z.ddof)
        if self.kind == "total":
            return Z.moran_trace(links) / Z.total
        positive = int(self.kind == "positive")
        values, _, asked = Z.axes(links, positive, 1 - positive, seed=0)
        return float(values[asked].sum()) / Z.total


def _moved(links: Any, order: Integers) -> Any:
    """Moving the links among the rows is the same as moving the rows, and copies less."""
    moved = links[np.argsort(order)]
    return sparse.csr_array((moved.data, order[moved.indices], moved.indptr), shape=moved.shape)


def permutation_test(
    Z: Standardized, links: Any, kind: str, null: Null, permutations: int, seed: int
) -> MultispatiTest:
    """Compare one statistic with its values in random tables."""
    statistic = _Statistic(Z, links, kind)
    # Computing it once here fills Z's caches, which the jobs then share.
    statistic([Z.matrix])
    per_job = int(np.clip(2**24 // (Z.matrix.shape[0] * Z.matrix.shape[1]), 1, 100))
    values = simulate(
        statistic, Z.matrix, null, permutations, seed, per_job=per_job, label="Permutation test"
    )
    observed, simulated = float(values[0]), values[1:]
    upper, lower = np.sum([side * (simulated - observed) >= -1e-12 for side in (1, -1)], axis=1)
    alternative = {"total": "two-sided", "positive": "greater", "negative": "less"}[kind]
    p_value = permutation_p_value(upper, lower, permutations, alternative)
    return MultispatiTest(kind, observed, float(p_value), simulated)
