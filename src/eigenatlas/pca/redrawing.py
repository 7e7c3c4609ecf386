"""The bootstrap after imputation: each batch of resamples gets the gaps drawn anew."""

from dataclasses import dataclass, replace
from itertools import islice

import numpy as np

from eigenatlas.arrays import Floats, Integers
from eigenatlas.linalg.null import Null
from eigenatlas.pca.imputations import IMPUTATIONS, GapModel, imputations
from eigenatlas.pca.resampling import Refits, Refitter, Resampler


@dataclass(frozen=True, eq=False)
class Redrawing:
    """Stands in for the `Resampler` of a filled table.

    Attributes:
        resampler: That resampler.
        Z: The scaled rows, with their gaps.
        weights: Their weights.
        groups: Their groups, if those are drawn whole.
        null: How they depend on each other.
        models: What the gaps are drawn from. Batches take them in turn.
    """

    resampler: Resampler
    Z: Floats
    weights: Floats
    groups: Integers | None
    null: Null
    models: list[GapModel]

    def learn(self, start: Floats, rank: int, seed: int) -> tuple[Floats, Floats]:
        """Find the models. Returns the mean ``variances`` and ``covariances`` of the tables that they complete.

        Resamples scatter about these, and not about the fit's own, which filling inflates.
        """
        fits, chain = [], imputations(self.Z, start, self.weights, rank, seed, self.groups)
        for model, complete in islice(chain, IMPUTATIONS):
            self.models.append(model)
            each = self._of(complete)
            weights = np.ones(len(each.refitter.Z)) if each.weights is None else each.weights
            fits.append(each.aligned(weights[None])[0])
        variances, _, _, covariances = (np.mean(part, axis=(0, 1)) for part in zip(*fits, strict=True))
        return variances, covariances

    def __call__(self, batch: tuple[np.random.SeedSequence, int]) -> tuple[Refits, Floats]:
        model = self.models[batch[0].spawn_key[-1] % len(self.models)]
        return self._of(model.complete(self.Z, np.random.default_rng(batch[0].generate_state(4))))(batch)

    def _of(self, Z: Floats) -> Resampler:
        Z = Z - np.average(Z, axis=0, weights=self.weights)
        if units := self.null.units(Z * np.sqrt(self.weights)[:, None], self.groups):
            Z = units.rows
        old = self.resampler.refitter
        new = Refitter.of(Z, old.scale, old.ddof, old.kept, old.count, old.divisor)
        return replace(self.resampler, refitter=new)
