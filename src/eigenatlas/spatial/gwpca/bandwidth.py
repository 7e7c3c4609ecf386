"""Choosing the bandwidth by leave-one-out cross-validation."""

from dataclasses import dataclass
from functools import partial
from numbers import Real
from typing import Any

import numpy as np

from eigenatlas.arrays import Floats, Integers
from eigenatlas.errors import InputError
from eigenatlas.notes import Note, Setting, caution
from eigenatlas.parallel import in_jobs
from eigenatlas.spatial.gwpca.local import TOGETHER_UP_TO, local_fits
from eigenatlas.spatial.gwpca.windows import KernelWeighting, Window, tiles_of
from eigenatlas.validation import COMPONENTS, positive_number

# The work allowed, in sites judged and in pairs of sites fitted, for 10 variables.
MOST_SITES = 6000
MOST_PAIRS = 5e8
GRID_STEP = 1.6
MOST_GRID_POINTS = 24
EVERY_COUNT_UP_TO = 120
FINEST_STEP = 1.02
PROBES = 512


def checked(bandwidth: Any, adaptive: bool, n: int) -> float:
    """The user's bandwidth for n rows, if it can be used."""
    if not adaptive:
        return positive_number(Setting("bandwidth"), bandwidth)
    if not isinstance(bandwidth, Real) or not 2 <= float(bandwidth) <= n or float(bandwidth) % 1:
        raise InputError(
            f"An adaptive bandwidth is a number of rows from 2 to {n:,}, not {bandwidth!r}. "
            "For a distance, use ",
            Setting("adaptive", False),
            ".",
        )
    return int(float(bandwidth))


def choose(weighting: KernelWeighting, rows: Floats, count: int) -> tuple[float, Floats, list[str]]:
    """The best bandwidth for ``count`` components, each one tried with its error, and notes."""
    n, p = rows.shape
    if count >= np.count_nonzero(rows.any(axis=0)):
        raise InputError(
            f"Cross-validation needs fewer components than variables: with {count}, nothing is left over. "
            "Lower ",
            COMPONENTS,
            ", or give a bandwidth with ",
            Setting("bandwidth"),
            ".",
        )
    span, tiles = BandwidthRange.of(weighting, p, count), sampled_tiles(weighting, p)
    curve = _search(CrossValidator(weighting, rows, count), span, tiles)
    # Of bandwidths whose errors differ only by rounding, the widest is the steadiest.
    best = float(curve[curve[:, 1] <= curve[:, 1].min() + 1e-13 * np.vdot(rows, rows), 0].max())
    judged = sum(map(len, tiles))
    sample = f" at {judged:,} of the {n:,} sites" if judged < n else ""
    notes: list[str] = [
        Note(
            f"Chose a bandwidth of {weighting.phrase(best)} by cross-validation{sample}; ",
            Setting("bandwidth"),
            " sets it.",
        )
    ]
    if best >= 0.9 * span.highest:
        notes.append(
            "That is about the widest that was tried, and a wider one may fit better but takes longer."
            if span.capped
            else caution(
                "The bandwidth spans the whole map, so there is little to gain over an ordinary PCA."
            )
        )
    return int(best) if weighting.adaptive else best, curve, notes


def sampled_tiles(weighting: KernelWeighting, variables: int) -> list[Integers]:
    """The tiles of all sites or, where that would be slow, of a sample spread evenly over the map."""
    most = int(np.clip(MOST_SITES * (10 / variables) ** 2, 1000, MOST_SITES))
    n = weighting.sites.n
    if n <= most:
        return tiles_of(weighting.sites.points, 64)
    tiles = tiles_of(weighting.sites.points, max(most // 200, 16))
    return [tiles[int(place)] for place in np.linspace(0, len(tiles) - 1, most * len(tiles) // n)]


@dataclass(frozen=True)
class BandwidthRange:
    """The bandwidths worth trying. ``capped`` says that wider ones exist, and would take too long."""

    lowest: float
    highest: float
    whole: bool
    capped: bool

    @classmethod
    def of(cls, weighting: KernelWeighting, variables: int, count: int) -> "BandwidthRange":
        sites, n = weighting.sites, weighting.sites.n
        affordable = MOST_PAIRS / n / (0.7 + (variables / 18) ** 2) / weighting.reach**2
        most = min(max(affordable, 50 * count, 200 / weighting.reach**2), n)
        # Beyond the count + 1 rows that a PCA needs, the site itself is left out and the farthest has no weight.
        fewest = min(count + 3 if weighting.kernel.compact else 2, n)
        if weighting.adaptive:
            return cls(fewest, int(most), True, most < n)
        probes = sites.take(np.linspace(0, n - 1, min(n, PROBES)).astype(np.intp))
        apart = probes.distance_matrix(sites.take(slice(None, None, n // 4096 + 1)))
        apart = apart[apart > 1000 * sites.rounding]
        if not len(apart):
            apart = np.ptp(sites.points, axis=0).max(keepdims=True)
        lowest = np.median(sites.nearest(fewest, probes).distances[:, -1])
        lowest = lowest if lowest > 1000 * sites.rounding else apart.min() / 2
        lowest /= 1 if weighting.kernel.compact else 3
        highest = np.quantile(apart, most / n) if most < n else 2 * apart.max()
        return cls(float(lowest), float(max(highest, 2 * lowest)), False, most < n)

    def grid(self, steps: int) -> Floats:
        """Bandwidths in equal ratios from end to end."""
        return self.usable(np.geomspace(self.lowest, self.highest, steps))

    def inner(self, steps: int) -> Floats:
        """Bandwidths in equal ratios that keep clear of both ends."""
        return self.usable(self.lowest * (self.highest / self.lowest) ** np.linspace(0.2, 0.8, steps))

    def usable(self, bandwidths: Floats) -> Floats:
        return np.unique(np.rint(bandwidths) if self.whole else bandwidths)


@dataclass(frozen=True, eq=False)
class CrossValidator:
    """Leave-one-out errors. Where the other rows cannot give a site its components, its whole row is error.

    A smaller penalty would favour bandwidths so narrow that they fit nothing.
    """

    weighting: KernelWeighting
    rows: Floats
    count: int

    def errors(self, bandwidths: Floats, tiles: list[Integers]) -> Floats:
        """For each bandwidth, the sum over all sites of the squared residual, estimated from the tiles'."""
        sums = list(in_jobs(partial(self._of_tile, bandwidths), tiles, "Bandwidth search"))
        return np.sum(sums, axis=0) * len(self.rows) / sum(map(len, tiles))

    def _of_tile(self, bandwidths: Floats, tile: Integers) -> Floats:
        parts = self.weighting.windows(self.weighting.sites.points, tile, bandwidths)
        return np.sum([self._of_window(*part) for part in parts], axis=0)

    def _of_window(self, tile: Integers, window: Window) -> Floats:
        window.distances[np.arange(len(tile)), np.searchsorted(window.rows, tile)] = np.inf
        own, errors = self.rows[tile], np.empty(len(window.widths))
        missed = np.square(own).sum(axis=1)
        for which in range(len(errors)):
            near, weights = window.weights(which)
            fits = local_fits(self.rows.take(window.rows[near], axis=0), weights, self.count)
            centred = (own - fits.means)[:, None, :]
            squares = np.square(centred - centred @ fits.vectors.mT @ fits.vectors).sum(axis=(1, 2))
            errors[which] = np.where(np.isnan(squares), missed, squares).sum()
        return errors


def _search(validator: CrossValidator, span: BandwidthRange, tiles: list[Integers]) -> Floats:
    """Each bandwidth tried and its error, rising by bandwidth: a grid, then closer looks at its minima."""
    if span.whole and span.highest <= EVERY_COUNT_UP_TO and validator.rows.shape[1] <= TOGETHER_UP_TO / 2:
        fresh: Floats = np.arange(span.lowest, span.highest + 1.0)
    else:
        steps = np.log(span.highest / span.lowest) / np.log(GRID_STEP)
        fresh = span.grid(int(np.clip(steps + 2, 8, MOST_GRID_POINTS)))
    curve, minima = np.empty((0, 2)), 3
    while len(fresh):
        curve = np.vstack([curve, np.column_stack([fresh, validator.errors(fresh, tiles)])])
        curve = curve[np.argsort(curve[:, 0])]
        fresh, minima = (
            np.setdiff1d(span.usable(_near_minima(curve, minima)), curve[:, 0]),
            max(minima - 1, 1),
        )
    return curve


def _near_minima(curve: Floats, count: int) -> Floats:
    bandwidths, errors = curve.T
    padded = np.concatenate([[np.inf], errors, [np.inf]])
    minima = np.flatnonzero((errors <= padded[:-2]) & (errors < padded[2:]))
    deepest = minima[np.argsort(errors[minima], kind="stable")[:count]]
    gaps = np.intersect1d(np.concatenate([deepest - 1, deepest]), np.arange(len(curve) - 1))
    gaps = gaps[bandwidths[gaps + 1] > FINEST_STEP * bandwidths[gaps]]
    return np.sqrt(bandwidths[gaps] * bandwidths[gaps + 1])
