"""The Monte Carlo test of GWPCA."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain

import numpy as np
import pandas as pd

from eigenatlas.arrays import Floats, Integers
from eigenatlas.linalg.null import Null, simulate
from eigenatlas.linalg.rows import Matrix
from eigenatlas.spatial.gwpca.local import local_fits
from eigenatlas.spatial.gwpca.windows import KernelWeighting
from eigenatlas.summaries import Summarized

MEASURES = ("eigenvalue", "direction", "both")


@dataclass(frozen=True, repr=False, eq=False)
class GWPCATest(Summarized):
    """Whether the first local component differs between sites by more than it does for shuffled rows.

    A small p-value says that the rows are not arranged at random. It does not show that the loadings vary:
    smooth scores with the same loadings everywhere also give one.

    Attributes:
        table: For the first ``eigenvalue`` (λ₁), its ``direction`` (the projector v₁v₁') and ``both``
            (λ₁v₁v₁'): the ``spread``, which is a standard deviation over the sites, its mean when
            ``shuffled``, the ``bandwidth`` at which those two were measured, and the ``p_value``. Where the
            whole map's first two eigenvalues are equal, shuffled directions scatter too, and only ``both``
            has power.
        permutations: How many times the rows were shuffled.
    """

    table: pd.DataFrame
    permutations: int

    @property
    def p_value(self) -> pd.Series:
        """The p-values for ``eigenvalue``, ``direction`` and ``both``."""
        return self.table["p_value"]

    def _summary(self) -> tuple[str, dict[str, str]]:
        return f"GWPCA against {self.permutations:,} random arrangements of the rows", {
            str(row.Index): f"spread {row.spread:.3g}, shuffled {row.shuffled:.3g}, p = {row.p_value:.3g}"
            for row in self.table.itertuples()
        }


@dataclass(frozen=True, eq=False)
class _Spreads:
    weighting: KernelWeighting
    bandwidths: Floats
    tiles: list[Integers]

    def __call__(self, tables: Iterable[Matrix]) -> Floats:
        """Tables by bandwidths by spreads. The tables share each window's weights, which are costly to find."""
        tables = list(tables)
        p = tables[0].shape[1]
        shape = (len(tables), len(self.bandwidths), sum(map(len, self.tiles)))
        values, vectors, done = np.empty(shape), np.empty((*shape, p)), 0
        points = self.weighting.sites.points
        for tile, window in chain.from_iterable(
            self.weighting.windows(points, each, self.bandwidths) for each in self.tiles
        ):
            sites, done = slice(done, done + len(tile)), done + len(tile)
            for which in range(len(self.bandwidths)):
                near, weights = window.weights(which)
                for draw, table in enumerate(tables):
                    fits = local_fits(table[window.rows[near]], weights, 1)
                    values[draw, which, sites], vectors[draw, which, sites] = (
                        fits.values[:, 0],
                        fits.vectors[:, 0],
                    )
        known = np.maximum((~np.isnan(vectors[..., 0])).sum(axis=-1), 1)
        np.nan_to_num(vectors, copy=False)
        scaled = vectors * np.sqrt(values)[..., None]
        return np.stack([values.std(axis=-1), _spread(vectors, known), _spread(scaled, known)], axis=-1)


def _spread(vectors: Floats, count: Integers) -> Floats:
    """The root of the summed variances of the entries of vv', over ``count`` vectors among rows of zeros."""
    products = vectors.mT @ vectors if vectors.shape[-1] <= vectors.shape[-2] else vectors @ vectors.mT
    squares = np.square(np.square(vectors).sum(axis=-1)).sum(axis=-1) / count
    return np.sqrt((squares - np.square(products).sum(axis=(-2, -1)) / count**2).clip(min=0))


def permutation_test(
    weighting: KernelWeighting,
    rows: Floats,
    bandwidths: Floats,
    tiles: list[Integers],
    null: Null,
    permutations: int,
    seed: int,
) -> GWPCATest:
    """Rank each spread among those of random tables. Of several bandwidths, the most extreme one counts."""
    work = sum(map(len, tiles)) * len(bandwidths) * rows.shape[1] ** 2
    statistic, per_job = _Spreads(weighting, bandwidths, tiles), int(np.clip(1e7 // work, 1, 10))
    spreads = simulate(statistic, rows, null, permutations, seed, per_job=per_job, label="Monte Carlo test")
    # All arrangements are standardised together, the observed one included, which keeps the test exact.
    noise = 1e-6 * rows.var(axis=0).sum() ** np.array([1, 0, 1])
    excess = (spreads - spreads.mean(axis=0)) / np.maximum(spreads.std(axis=0), noise)
    excess[:, spreads.std(axis=0) <= noise] = -1e9
    most, where, measures = excess.max(axis=1), excess[0].argmax(axis=0), np.arange(len(MEASURES))
    columns = {
        "spread": spreads[0, where, measures],
        "shuffled": spreads[1:, where, measures].mean(axis=0),
        "bandwidth": bandwidths[where],
        "p_value": (most >= most[0] - 1e-9).mean(axis=0),
    }
    return GWPCATest(pd.DataFrame(columns, MEASURES), permutations)
