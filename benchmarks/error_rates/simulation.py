"""A claim, the trials that put it to the test, and the rate that they find."""

import warnings
import zlib
from collections import defaultdict
from collections.abc import Callable, Mapping
from dataclasses import dataclass

import joblib
import numpy as np
from numpy.typing import ArrayLike
from threadpoolctl import threadpool_limits


@dataclass(frozen=True)
class Claim:
    """Something that happens in at most the ``stated`` share of cases, or with ``at_least`` in no fewer."""

    name: str
    stated: float
    at_least: bool = False


@dataclass(frozen=True)
class Rate:
    """The mean over the trials, and its standard error if the claim is exact."""

    claim: Claim
    actual: float
    error: float
    trials: int

    @classmethod
    def of(cls, claim: Claim, outcomes: list[np.ndarray]) -> "Rate":
        shares = np.array([outcome.mean() for outcome in outcomes])
        binomial = np.sqrt(claim.stated * (1 - claim.stated) / sum(outcome.size for outcome in outcomes))
        # The cases of one trial may depend on each other, which the spread between trials shows.
        between = shares.std() / np.sqrt(len(shares)) if outcomes[0].size > 1 else 0.0
        return cls(claim, float(shares.mean()), float(max(binomial, between)), len(shares))

    @property
    def holds(self) -> bool:
        """Whether the actual rate is on the claim's side of the stated one, to within three standard errors."""
        excess = self.actual - self.claim.stated
        return (-excess if self.claim.at_least else excess) <= 3 * self.error


@dataclass(frozen=True)
class Simulation:
    """Repeated trials on one kind of data.

    Attributes:
        data: What the trials draw, in a few words. It also seeds them.
        trial: Draws one data set, and says for each claim whether its event happened: one truth value or
            share, or an array of them, as for the rows of a table. A claim that does not apply is left out.
        trials: How many a full run makes.
    """

    data: str
    trial: Callable[[np.random.Generator], Mapping[Claim, ArrayLike]]
    trials: int

    def run(self, scale: float = 1.0, processes: int = 1) -> list[Rate]:
        """The rate of each claim. It does not depend on the number of processes."""
        numbers = range(max(2, round(scale * self.trials)))
        parts = joblib.Parallel(processes)(
            joblib.delayed(self._outcomes)(numbers[first::processes]) for first in range(processes)
        )
        outcomes = defaultdict(list)
        for found in (found for part in parts for found in part):
            for claim, outcome in found.items():
                outcomes[claim].append(np.asarray(outcome, dtype=float))
        return [Rate.of(claim, values) for claim, values in outcomes.items()]

    def _outcomes(self, numbers: range) -> list[Mapping[Claim, ArrayLike]]:
        seed = zlib.crc32(self.data.encode())
        with warnings.catch_warnings(action="ignore"), threadpool_limits(1):
            return [self.trial(np.random.default_rng([seed, number])) for number in numbers]
