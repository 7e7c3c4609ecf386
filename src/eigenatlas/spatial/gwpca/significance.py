"""The Monte Carlo test of GWPCA."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import chain

import numpy as np
import pandas as pd
from scipy.special import ndtri

from eigenatlas.arrays import Floats, Integers
from eigenatlas.linalg.null import Null, simulate
from eigenatlas.linalg.rows import Matrix
from eigenatlas.spatial.gwpca.local import local_fits
from eigenatlas.spatial.gwpca.windows import KernelWeighting
from eigenatlas.spatial.null.model import SpatialNull
from eigenatlas.summaries import Summarized

MEASURES = ("eigenvalue", "direction", "both")


@dataclass(frozen=True, repr=False, eq=False)
class GWPCATest(Summarized):
    """Whether the first local component differs between sites by more than it does in random tables.

    Against the spatial null, those tables are as smooth as the real one and have the same loadings everywhere.
    The variables are then replaced by their normal scores, and in ``direction`` each site counts by the lead of
    its first eigenvalue over the second. So neither skewness nor a variance that differs from place to place
    passes for loadings that vary.

    Attributes:
        table: For the first ``eigenvalue`` (λ₁), its ``direction`` (the projector v₁v₁') and ``both``
            (λ₁v₁v₁'): the ``spread``, which is a standard deviation over the sites, its mean when
            ``shuffled``, the ``bandwidth`` at which those two were measured, and the ``p_value``.
        permutations: The number of random tables.
        is_spatial: Whether they kept the smoothness, and were not just the rows shuffled.
    """

    table: pd.DataFrame
    permutations: int
    is_spatial: bool = False

    @property
    def p_value(self) -> pd.Series:
        """The p-values for ``eigenvalue``, ``direction`` and ``both``."""
        return self.table["p_value"]

    @property
    def against(self) -> str:
        """What the random tables are, in words."""
        kind = (
            "random tables as smooth as the real one"
            if self.is_spatial
            else "random arrangements of the rows"
        )
        return f"{self.permutations:,} {kind}"

    def _summary(self) -> tuple[str, dict[str, str]]:
        return f"GWPCA against {self.against}", {
            str(row.Index): f"spread {row.spread:.3g}, shuffled {row.shuffled:.3g}, p = {row.p_value:.3g}"
            for row in self.table.itertuples()
        }


@dataclass(frozen=True, eq=False)
class _Spreads:
    weighting: KernelWeighting
    bandwidths: Floats
    tiles: list[Integers]
    is_spatial: bool

    def __call__(self, tables: Iterable[Matrix]) -> Floats:
        """Tables by bandwidths by spreads. The tables share each window's weights, which are costly to find."""
        tables = list(tables)
        p = tables[0].shape[1]
        shape = (len(tables), len(self.bandwidths), sum(map(len, self.tiles)))
        values, leads, vectors, done = np.empty(shape), np.empty(shape), np.empty((*shape, p)), 0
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
                    lead = fits.values[:, 0] - fits.values[:, 1:2].sum(axis=1)
                    leads[draw, which, sites] = lead / fits.values.sum(axis=1).clip(1e-300)
        known = np.maximum((~np.isnan(vectors[..., 0])).sum(axis=-1), 1)
        np.nan_to_num(vectors, copy=False)
        scaled = vectors * np.sqrt(values)[..., None]
        direction = _turning(vectors, np.nan_to_num(leads)) if self.is_spatial else _spread(vectors, known)
        return np.stack([values.std(axis=-1), direction, _spread(scaled, known)], axis=-1)


def _turning(vectors: Floats, leads: Floats) -> Floats:
    """The root of the mean of lead·sin², for each vector's angle with the axis that suits them all best."""
    weighted = vectors * np.sqrt(leads.clip(min=0))[..., None]
    common = np.linalg.eigvalsh(_products(weighted))[..., -1]
    return np.sqrt((np.square(weighted).sum(axis=(-2, -1)) - common).clip(min=0) / leads.shape[-1])


def _products(vectors: Floats) -> Floats:
    """The smaller of V'V and VV', which have the same eigenvalues."""
    return vectors.mT @ vectors if vectors.shape[-1] <= vectors.shape[-2] else vectors @ vectors.mT


def _normal_scores(rows: Floats, seed: int) -> Floats:
    """Each column's normal scores, with its own standard deviation. Ties, as among counts, fall at random."""
    order = np.lexsort((np.random.default_rng(seed).random(rows.shape), rows), axis=0)
    scores = ndtri((order.argsort(axis=0) + 0.5) / len(rows))
    return scores * rows.std(axis=0) / scores.std(axis=0)


def _spread(vectors: Floats, count: Integers) -> Floats:
    """The root of the summed variances of the entries of vv', over ``count`` vectors among rows of zeros."""
    squares = np.square(np.square(vectors).sum(axis=-1)).sum(axis=-1) / count
    return np.sqrt((squares - np.square(_products(vectors)).sum(axis=(-2, -1)) / count**2).clip(min=0))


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
    is_spatial = isinstance(null, SpatialNull)
    rows = _normal_scores(rows, seed) if is_spatial else rows
    work = sum(map(len, tiles)) * len(bandwidths) * rows.shape[1] ** 2
    statistic, per_job = _Spreads(weighting, bandwidths, tiles, is_spatial), int(np.clip(1e7 // work, 1, 10))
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
    return GWPCATest(pd.DataFrame(columns, MEASURES), permutations, is_spatial)
