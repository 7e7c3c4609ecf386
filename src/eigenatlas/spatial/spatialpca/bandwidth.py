"""Choosing the bandwidth, and the number of factors, that best predict held-out sites.

The two go together. A factor without a smooth pattern fits noise, and the more so the narrower the kernel, so a
bandwidth that was judged with such factors would be far too wide for the others.
"""

from dataclasses import dataclass
from functools import reduce
from operator import add

import numpy as np

from eigenatlas.arrays import Floats, Integers
from eigenatlas.errors import InputError
from eigenatlas.geometry.sites import Sites
from eigenatlas.notes import Note, Setting, caution
from eigenatlas.parallel import blocks, in_jobs, in_threads
from eigenatlas.spatial.folds import folds_of
from eigenatlas.spatial.inputs import FEWEST_ROWS, LocatedTable, gathered
from eigenatlas.spatial.spatialpca.basis import Basis, one_per_cell
from eigenatlas.spatial.spatialpca.likelihood import Likelihood, Sums
from eigenatlas.spatial.spatialpca.limits import require_room

MOST_ROWS = 30_000
MOST_CELLS = 50_000_000
MOST_RANK = 2000
# The rank that a kernel needs for each square of one bandwidth's side that holds a site.
RANK_PER_CELL = 3
TOLERANCE = 1e-6
STEP = np.sqrt(2)
MOST_STEPS = 60
LEAST_GAIN = 0.005
# A faint second factor needs a bandwidth that suits it too, so the search never drops it.
FEWEST_FACTORS = 2
# Kernels of fewer cells than this are quick, and are all tried at once.
QUICK_CELLS = 40


def choose(validator: "CrossValidator", n: int) -> tuple[float, Floats, list[str]]:
    """The best bandwidth for a table of n rows, each one tried with its error, and notes."""
    if validator.places.n < FEWEST_ROWS:
        raise InputError(
            f"Choosing a bandwidth needs at least {FEWEST_ROWS} different places, and there are "
            f"{validator.places.n}. Give one with ",
            Setting("bandwidth"),
            ".",
        )
    sites, (curve, capped) = validator.sites, _search(validator)
    best, error = curve[curve[:, 1].argmin()]
    sample = f" among {sites.n:,} of the {n:,} rows" if n > sites.n else ""
    notes: list[str] = [
        Note(
            f"Chose a bandwidth of {sites.length_phrase(best)}, which best predicts held-out sites{sample}; ",
            Setting("bandwidth"),
            " sets it.",
        )
    ]
    # Even on pure noise, the best of many bandwidths lowers the error by a few rows' share of it.
    if 1 - error < max(LEAST_GAIN, 4 / sites.n):
        notes.append(
            caution(
                "Held-out sites are predicted hardly better than by the mean: the table has little smooth pattern."
            )
        )
    elif capped:
        notes.append("That is the narrowest that was tried; a narrower one may fit better but takes longer.")
    return float(best), curve, notes


def narrow_bandwidth_notes(bandwidth: float, places: Sites) -> list[str]:
    """A note on a bandwidth that reaches no other site, as when degrees are given for metres."""
    gap = float(
        np.median(places.nearest(2, places.take(slice(None, None, places.n // 500 + 1))).distances[:, 1])
    )
    if 4 * bandwidth > gap:
        return []
    return [
        caution(
            f"The bandwidth of {places.length_phrase(bandwidth)} is far below the usual gap between sites, "
            f"{places.length_phrase(gap)}, so it smooths almost nothing; ",
            Setting("bandwidth"),
            " sets it.",
        )
    ]


@dataclass(frozen=True, eq=False)
class CrossValidator:
    """The error in predicting held-out rows, as a share of the error of predicting the mean."""

    rows: Floats
    sites: Sites
    places: Sites
    folds: Integers
    held_out: int
    count: int
    max_rank: int
    seed: int

    @classmethod
    def of(
        cls, located: LocatedTable, mean: Floats, factors: Floats, count: int, max_rank: int, seed: int
    ) -> "CrossValidator":
        """That of a table's rows, or of a sample if they are many, with up to ``count`` factors."""
        order, places = located.in_map_order()
        n, most = len(order), int(np.clip(MOST_CELLS // len(mean), 2000, MOST_ROWS))
        if n > most:
            chosen = np.sort(np.random.default_rng(seed).permutation(n)[:most])
            order, places = order[chosen], places[chosen]
        _, first, places = np.unique(places, return_index=True, return_inverse=True)
        max_rank = min(max_rank, MOST_RANK)
        require_room(len(mean), min(max_rank, len(first)), len(order))
        rows, sites = gathered(located.table.matrix, order, mean, factors), located.sites.take(order)
        return cls(rows, sites, sites.take(first), *folds_of(places, seed), count, max_rank, seed)

    def __call__(self, bandwidth: float) -> float:
        return self.best(bandwidth)[0]

    def best(self, bandwidth: float) -> tuple[float, int]:
        """The least error at this bandwidth, and the number of factors that gives it."""
        basis = Basis.of(self.places, bandwidth, TOLERANCE, self.max_rank)
        # The folds that are never held out are summed as one.
        groups = np.minimum(self.folds, self.held_out)
        sums = [self._sums(basis, np.flatnonzero(groups == group)) for group in np.unique(groups)]
        whole, variables = reduce(add, sums), int(self.rows.any(axis=0).sum())
        trials = [
            (Likelihood(training, variables, self.seed), *fold.about(training))
            for fold in sums[: self.held_out]
            if (training := whole - fold).n >= 2
        ]
        of_mean, count = sum(trial[1] for trial in trials), self.count
        if of_mean <= 0:
            return 1.0, count
        tried: list[tuple[float, int]] = []
        # The factors share τ, so a smaller number that looks better is fitted afresh.
        while not tried or count < tried[-1][1]:
            gains = np.zeros(count)
            for likelihood, _, products, gram in trials:
                own = likelihood.factors(count, precision=1e-2).gains(products, gram)
                gains[: len(own)] += own
            tried.append((float(1 - gains.sum() / of_mean), count))
            count = max(int(gains.cumsum().argmax()) + 1, FEWEST_FACTORS)
        return min(tried)

    def _sums(self, basis: Basis, members: Integers) -> Sums:
        def of_block(block: slice) -> Sums:
            return Sums.of(self.rows[members[block]], basis.features(self.sites.points[members[block]]))

        return reduce(add, in_threads(of_block, blocks(len(members), 2048)))


def _search(validator: CrossValidator) -> tuple[Floats, bool]:
    """Each bandwidth tried and its error, rising by bandwidth, and whether cost cut the search short.

    Narrow kernels are the slow ones, so the search goes from wide to narrow and stops past a clear minimum.
    """
    places = validator.places
    widest = 4 * float(np.sqrt(places.points.var(axis=0).sum()))
    narrowest = min(float(np.median(places.nearest(1).distances)), widest)
    tried: dict[float, float] = {}

    def attempt(bandwidths: list[float]) -> None:
        tried.update(zip(bandwidths, list(in_jobs(validator, bandwidths, "Bandwidth search")), strict=True))

    waiting: list[float] = []
    capped = False
    for bandwidth in widest / STEP ** np.arange(MOST_STEPS):
        cells = len(one_per_cell(places.points, bandwidth))
        capped = places.n > validator.max_rank and RANK_PER_CELL * cells > validator.max_rank
        if bandwidth < narrowest or (capped and (tried or waiting)):
            break
        waiting.append(float(bandwidth))
        if cells > QUICK_CELLS:
            attempt(waiting)
            waiting = []
            # If even a kernel that covers only a few sites predicts nothing, no narrower one will.
            no_pattern = min(tried.values()) > 1 - LEAST_GAIN and 3 * cells > places.n
            if no_pattern or _past_minimum(np.array(list(tried.values()))):
                break
    attempt(waiting)
    best = min(tried, key=tried.__getitem__)
    attempt([near for near in best * STEP ** np.array([0.5, -0.5]) if min(tried) < near < max(tried)])
    return np.array(sorted(tried.items())), capped and min(tried, key=tried.__getitem__) == min(tried)


def _past_minimum(errors: Floats) -> bool:
    """Whether the errors, from wide to narrow, showed a real gain and have clearly risen since."""
    best = int(errors.argmin())
    gain, rises = 1 - errors[best], errors[best + 1 :] - errors[best]
    if gain < LEAST_GAIN or not len(rises):
        return False
    return bool(rises[-1] > 0.05 * gain or (len(rises) > 1 and rises[-1] > rises[-2] > 1e-4 * gain))
