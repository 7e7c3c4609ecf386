"""The tails of Moran's I and Geary's c over all arrangements of a column, without shuffling it.

Over the arrangements, z'Az − Σ marginsᵢ·zᵢ² is a constant and two uncorrelated sums (Hoeffding's decomposition):
one over the pairs of values, each times the weight that links them, and one over the squared values, each times
the ``pull`` of its site. Most terms are small, and their sum follows a gamma curve. Those of the most extreme
values are not: it matters greatly whether two outliers are neighbours. So these terms are drawn at random, from
the sorted weights and pulls, which keeps the order of the rows out of the result.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import csr_array
from scipy.special import ndtr

from eigenatlas.arrays import Floats, Integers

DRAWS = 1999
# So many values count as extreme that a draw has about this many links among them.
LINKS_PER_DRAW = 16
# No term is drawn unless the column has this kurtosis, and one term can move z by this much.
LONG_TAILS = 4
SMALL_STEP = 0.3
# Counting the triangles takes one product for each path of two links.
MOST_PATHS = 2_000_000


@dataclass(frozen=True, eq=False)
class Tails:
    """The symmetric weights A, without self-links, and for Geary's c their ``margins``."""

    links: csr_array
    margins: Floats | None = None
    seed: int = 0

    def __call__(self, z: Floats, deviates: Floats) -> tuple[Floats, Floats]:
        """For each standardised column, the chances of a deviate at or above its own, and at or below."""
        n, squares = len(z), z * z
        fourth = np.einsum("ij,ij->j", squares, squares)
        of_pairs, of_sites = self._pair_squares(fourth), fourth - (n - 1) ** 2 / n
        spread = np.sqrt(self._variance(of_pairs, of_sites))
        step = squares.max(axis=0) * max(2 * np.abs(self.links.data).max(), np.abs(self._pulls).max())
        lumpy = (n * fourth > LONG_TAILS * (n - 1) ** 2) & (step > SMALL_STEP * spread)
        triples = ((n - 1) ** 3 - 3 * (n - 1) * fourth + 2 * np.einsum("ij,ij,ij->j", *[squares] * 3)) / n**3
        skew = 8 * self._triangles * triples / spread**3
        result = np.empty((2, len(spread)))
        if not lumpy.all():
            third = self._third_moment(z[:, ~lumpy], 0.0)
            normal = _to_normal(deviates[~lumpy], skew[~lumpy] + third / spread[~lumpy] ** 3)
            result[:, ~lumpy] = ndtr(-normal), ndtr(normal)
        for column in np.flatnonzero(lumpy):
            given = (each[column] for each in (deviates, skew, of_pairs, of_sites))
            result[:, column] = self._mixture(np.ascontiguousarray(z[:, column]), *given)
        return result[0], result[1]

    @classmethod
    def with_pulls(cls, links: csr_array, pulls: Floats) -> "Tails":
        """Those of a statistic in which each squared value counts by the pull of its site."""
        return cls(links, -pulls - 2 * (links @ np.ones(len(pulls))) / (len(pulls) - 2))

    def of_residuals(self, residuals: Floats, deviate: float) -> tuple[Floats, Floats]:
        """The two chances for a deviate whose variance is that under normal errors."""
        n, z = len(residuals), residuals / residuals.std(ddof=1)
        fourth = np.array([np.square(z * z).sum(), 3 * (n - 1) ** 3 / (n * (n + 1))])
        own, normal = self._variance(self._pair_squares(fourth), fourth - (n - 1) ** 2 / n)
        if own <= 1e-11 * normal:
            return np.ones(1), np.ones(1)
        return self(z[:, None], np.array([deviate * np.sqrt(normal / own)]))

    def _mixture(
        self, z: Floats, deviate: float, skew: float, of_pairs: float, of_sites: float
    ) -> tuple[float, float]:
        """The tails, averaged over the draws and the real arrangement, which keeps them valid past 1/DRAWS."""
        n, size = len(z), self._extremes
        z, sizes = z * np.copysign(1, z @ (z * z)), np.abs(z)
        rows = np.flatnonzero(sizes > np.partition(sizes, -size - 1)[-size - 1] * (1 + 1e-9))
        rows = rows[np.argsort(z[rows])]
        top, count = z[rows], len(rows)
        own, shifts = top**2 - (n - 1) / n, (top**2 - 0.5) / (n - 2)
        # A pair's term is its product and both values' shifts, so that each value's terms sum to zero.
        draw, first, second, weight = self._links_among(rows)
        terms = top[first] * top[second] + shifts[first] + shifts[second]
        sums = 2 * np.bincount(draw, weight * terms, DRAWS + 1)
        sums = sums + np.append(self._drawn_pulls[:, :count] @ own, self._pulls[rows] @ own)
        sums -= self._mean_link * (top.sum() ** 2 - top @ top + 2 * (count - 1) * shifts.sum())
        factors = np.array([top, shifts, np.ones(count)])
        products = (factors @ factors.T)[[0, 2, 1]]
        in_pairs = np.vdot(products, products.T) - np.square(top**2 + 2 * shifts).sum()
        whole = float(self._variance(of_pairs, of_sites))
        left = max(float(self._variance(of_pairs - in_pairs, of_sites - own @ own)), 1e-4 * whole)
        rest = np.delete(z, rows)
        third = self._third_moment(rest[:, None], ((top - rest.mean()) ** 3).sum())[0]
        skew = skew * min(whole / left, 2) ** 1.5 + third / left**1.5
        normal = _to_normal((deviate * np.sqrt(whole) - sums) / np.sqrt(left), skew)
        # With next to nothing left, as in a column of a few ones, near ties count in both tails.
        slack = max(0.2 * np.sqrt(whole / left) - 1, 0)
        return ndtr(slack - normal).mean(), ndtr(slack + normal).mean()

    def _pair_squares(self, fourth: Floats) -> Floats:
        """The sum of the squares of the pairs' terms, from that of a column's fourth powers."""
        n = self.links.shape[0]
        return (n - 1) ** 2 + (2 * (n - 1) - n * fourth) / (n - 2)

    def _variance(self, of_pairs: Any, of_sites: Any) -> Any:
        """The variance that comes from terms with these sums of squares."""
        by_pair, by_site = self._unit_variances
        return by_pair * np.maximum(of_pairs, 0) + by_site * np.maximum(of_sites, 0)

    def _third_moment(self, z: Floats, extreme_cubes: float) -> Floats:
        """What the skewness of these values adds, in pairs with each other or an extreme one, and alone."""
        centred, squares = z - z.mean(axis=0), z * z
        squares -= squares.mean(axis=0)
        cubes, of_squares = (np.einsum("ij,ij,ij->j", each, each, each) for each in (centred, squares))
        by_pair, by_site = self._unit_thirds
        return by_pair * cubes * (cubes + 2 * extreme_cubes) + by_site * of_squares

    @cached_property
    def _sums(self) -> Floats:
        return self.links @ np.ones(self.links.shape[0])

    @cached_property
    def _mean_link(self) -> float:
        return float(self._sums.mean()) / (len(self._sums) - 1)

    @cached_property
    def _pulls(self) -> Floats:
        pulls = -2 * self._sums / (len(self._sums) - 2) - (0 if self.margins is None else self.margins)
        return pulls - pulls.mean()

    @cached_property
    def _unit_variances(self) -> tuple[float, float]:
        n, weights, sums = len(self._sums), self.links.data, self._sums
        squares = weights @ weights - 2 * sums @ sums / (n - 2) + sums.sum() ** 2 / ((n - 1) * (n - 2))
        return 2 * max(squares, 0) / (n * (n - 3)), float(self._pulls @ self._pulls) / (n - 1)

    @cached_property
    def _unit_thirds(self) -> tuple[float, float]:
        pairs, mean = len(self._sums) * (len(self._sums) - 1), self._mean_link
        weights, pulls = self.links.data - mean, self._pulls
        cubes = weights @ (weights * weights) - (pairs - len(weights)) * mean**3
        return 4 * cubes / pairs, float(pulls @ (pulls * pulls)) / len(pulls)

    @cached_property
    def _triangles(self) -> float:
        """The sum of the cubes of the centred weights' eigenvalues about their mean."""
        links, sums, n = self.links, self._sums, len(self._sums)
        if np.square(np.diff(links.indptr), dtype=float).sum() <= MOST_PATHS:
            closed = (links @ links).multiply(links).sum()
        else:
            # Two thirds of all paths close under a Gaussian kernel on a plane, and fewer under other weights.
            closed = 2 / 3 * sums @ (links.power(2) @ np.ones(n))
        mean, square = sums.mean(), sums @ sums / n
        second = links.data @ links.data - 2 * square + mean**2
        third = closed - 3 * sums @ (links @ sums) / n + 3 * mean * square - mean**3
        return float(third + 3 * mean * second / (n - 1) - 2 * mean**3 / (n - 1) ** 2)

    @cached_property
    def _extremes(self) -> int:
        n, weights = len(self._sums), self.links.data
        # Many faint links count as a few strong ones.
        links = max(np.abs(weights).sum() ** 2 / (weights @ weights), len(weights) / 20)
        return int(min(n * np.sqrt(2 * LINKS_PER_DRAW / links), n / 3))

    @cached_property
    def _drawn_pulls(self) -> Floats:
        random = np.random.default_rng([0, self.seed])
        return random.choice(np.sort(self._pulls), (DRAWS, self._extremes))

    @cached_property
    def _drawn_links(self) -> tuple[Integers, Integers, Integers, Floats]:
        """Each link's draw, its two ends and its weight, in the order of the later end."""
        random, n, size = np.random.default_rng([1, self.seed]), len(self._sums), self._extremes
        cells = DRAWS * size * (size - 1) // 2
        count = round(cells * self.links.nnz / (n * (n - 1)))
        pair, draw = np.divmod(np.sort(random.choice(cells, count, replace=False)), DRAWS)
        later = ((1 + np.sqrt(1 + 8 * pair)) // 2).astype(np.intp)
        return draw, pair - later * (later - 1) // 2, later, random.choice(np.sort(self.links.data), count)

    def _links_among(self, rows: Integers) -> list[np.ndarray]:
        """Those of the draws among so many values, and as one more draw the real ones."""
        real = self.links[rows][:, rows].tocoo()
        stop = np.searchsorted(self._drawn_links[2], len(rows))
        last = np.full(real.nnz, DRAWS), real.row, real.col, real.data / 2
        return [np.append(drawn[:stop], own) for drawn, own in zip(self._drawn_links, last, strict=True)]


def _to_normal(deviates: Floats, skew: Floats | float) -> Floats:
    """Wilson and Hilferty's map from a gamma curve. Its short tail ends too soon, so that one stays normal."""
    sixth = np.copysign(np.clip(np.abs(skew), 1e-6, 3), skew) / 6
    mapped = (np.cbrt(1 + 3 * sixth * deviates) - 1) / sixth + sixth
    return np.where(deviates * np.sign(sixth) > -1, mapped, deviates)
