"""How far rows lie beyond the limits of a trial fit, allowing for skewed scores and for coarse values."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from eigenatlas.arrays import Floats
from eigenatlas.pca.diagnostics import row_diagnostics
from eigenatlas.pca.estimator import PCA
from eigenatlas.pca.limits import limits

DECILE = float(special.ndtri(0.9))
# Over √rows, the standard error of g among normal rows.
SKEW_ERROR = 1.6
MOST_SKEW = 2.0


def coarseness(Z: Floats) -> float:
    """The squared distance between rows that are one step apart in every variable. A yes is one step from a no."""
    steps = np.diff(np.sort(Z, axis=0), axis=0)
    least = np.where(steps > 0, steps, np.inf).min(axis=0)
    return float(np.square(least[np.isfinite(least)]).sum())


@dataclass(frozen=True, eq=False)
class Judge:
    """A fit of the rows taken in so far.

    Attributes:
        pca: The fit.
        coarseness: No squared distance up to this is beyond a limit.
        centres: The median of each component's scores.
        skews: Tukey's g of each: that of a shifted log-normal through the median and the outer deciles.
        spreads: The scale of that log-normal.
    """

    pca: PCA
    coarseness: float
    centres: Floats
    skews: Floats
    spreads: Floats

    @classmethod
    def of(cls, pca: PCA, Z: Floats, weights: Floats, coarseness: float) -> "Judge":
        scores = np.asarray(pca.project(Z))
        levels = np.array([0.1, 0.5, 0.9]) - 1e-9
        low, centres, high = np.quantile(scores, levels, axis=0, weights=weights, method="inverted_cdf")
        below, above = np.maximum([centres - low, high - centres], 1e-9 * np.sqrt(pca.explained_variance_))
        seen = np.log(above / below) / DECILE
        size = np.clip(np.abs(seen) - SKEW_ERROR / np.sqrt(pca.effective_samples_), 1e-9, MOST_SKEW)
        spreads = np.maximum(below, above) * size / np.expm1(size * DECILE)
        return cls(pca, coarseness, centres, np.copysign(size, seen), spreads)

    def distances(self, Z: Floats) -> Floats:
        """T² and Q of each row. T² is no more than it would be with the scores' long tails drawn in."""
        t2, q = row_diagnostics(self.pca, Z).table[["t2", "q"]].to_numpy().T
        scores, size = np.asarray(self.pca.project(Z)), np.abs(self.skews)
        along = (scores - self.centres) / self.spreads * np.sign(self.skews)
        squares = scores**2 / self.pca.explained_variance_
        drawn_in = np.where(along > 0, (np.log1p(size * along.clip(min=0)) / size) ** 2, squares)
        return np.column_stack([np.minimum(t2, drawn_in.sum(axis=1)), q])

    def excess(self, distances: Floats, alpha: float, training: bool) -> Floats:
        """Each row's T² or Q as a multiple of its limit, whichever is greater."""
        least = self.coarseness / self.pca.explained_variance_[-1], self.coarseness
        return np.nan_to_num(distances / np.maximum(limits(self.pca, alpha, training), least)).max(axis=1)
