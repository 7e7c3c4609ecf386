"""Multiple imputation: gaps drawn at random, so that intervals and limits allow for not knowing them."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from eigenatlas.arrays import Floats, Integers
from eigenatlas.linalg.solvers import decompose
from eigenatlas.pca.gaps import filled

IMPUTATIONS = 20
MOST_STEPS = 30
DONOR_CELLS = 2**15
# The model has more factors than filled the gaps, so that it does not make the table simpler than it is.
SPARE_FACTORS = 5


@dataclass(frozen=True, eq=False)
class GapModel:
    """Predicts gaps by a factor model, and adds the error of that prediction in another row.

    Attributes:
        mean: Each variable's mean.
        noise: The standard deviation that the factors leave to it.
        axes: The shrunk axes, in units of that noise.
        donors: Some complete rows, centred. Unlike normal draws, they have the table's skew.
    """

    mean: Floats
    noise: Floats
    axes: Floats
    donors: Floats

    @classmethod
    def of(cls, Z: Floats, weights: Floats, rank: int, random: np.random.Generator) -> "GapModel":
        found = decompose(Z, weights, ddof=0, count=rank)
        values, columns = found.eigenvalues[:rank], int(np.count_nonzero(found.std))
        rest = (columns - values.sum()) / max(columns - len(values), 1)
        factors = (found.axes(len(values)) * np.sqrt((values - rest).clip(min=0))).T
        noise = np.sqrt((1 - (factors**2).sum(axis=0)).clip(min=1e-8))
        _, strengths, axes = np.linalg.svd(factors / noise, full_matrices=False)
        axes *= (strengths / np.hypot(strengths, 1))[:, None]
        mean, count = found.moments.mean, DONOR_CELLS // Z.shape[1] + 16
        donors = Z[random.choice(len(Z), count, p=weights / weights.sum())] - mean
        return cls(mean, np.where(found.std > 0, noise * found.std, 1.0), axes, donors)

    def complete(self, Z: Floats, random: np.random.Generator) -> Floats:
        """A copy of Z with each gap drawn from what the row's other values leave possible."""
        result, incomplete = Z.copy(), np.isnan(Z).any(axis=1)
        rows = Z[incomplete]
        donors = self.donors[random.integers(len(self.donors), size=len(rows))]
        drawn = donors + filled(rows - donors, self.mean, self.noise, self.axes)
        result[incomplete] = np.where(np.isnan(rows), drawn, rows)
        return result


def imputations(
    Z: Floats, start: Floats, weights: Floats, rank: int, seed: int, units: Integers | None = None
) -> Iterator[tuple[GapModel, Floats]]:
    """An endless chain of models, each with the table that it completes.

    Args:
        Z: The table with its gaps.
        start: The same, filled.
        weights: The rows' weights.
        rank: How many components filled it.
        seed: Seeds the draws.
        units: Each row's group from 0, if only groups are independent.
    """
    rank = max(min(rank + SPARE_FACTORS, Z.shape[1] - 1, max(len(Z) // 4, rank)), 1)
    units = np.arange(len(Z)) if units is None else units
    # Filled values have no error to hand on, and each step restores only the measured share of what is lacking.
    share = np.isnan(Z).mean(axis=0).max()
    random, steps = (
        np.random.default_rng(seed),
        int(min(2 + np.log(0.01) / np.log(min(share, 0.9)), MOST_STEPS)),
    )
    while True:
        for _ in range(steps):
            # Random weights make the model as uncertain as the rows leave it.
            model = GapModel.of(
                start, weights * random.exponential(size=units.max() + 1)[units], rank, random
            )
            start = model.complete(Z, random)
        yield model, start
        steps = 2


def score_errors(models: list[GapModel], Z: Floats, coefficients: Floats) -> Floats:
    """The standard error that its gaps give to each row's score."""
    random = np.random.default_rng(0)
    return np.std([model.complete(Z, random) @ coefficients for model in 2 * models], axis=0, ddof=1)
