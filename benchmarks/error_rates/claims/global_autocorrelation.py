"""Moran's I and Geary's c, on columns without a pattern."""

from functools import partial

import numpy as np

import eigenatlas as ea
from benchmarks.error_rates.data import NOISE, available, map_of, with_gaps
from benchmarks.error_rates.simulation import Claim, Simulation

COLUMNS = NOISE | {
    "log-normal (σ = 2.5)": lambda random, shape: random.lognormal(0, 2.5, shape),
    "3% ones": lambda random, shape: (random.random(shape).argsort(axis=0) < 0.03 * shape[0]).astype(float),
    "gappy log-normal": lambda random, shape: (
        random.lognormal(0, 1, shape) * with_gaps(np.ones((shape[0], 1)), random)
    ),
}


def trial(noise, place, random, nearest=None):
    on = map_of(place)
    columns, found = COLUMNS[noise](random, (len(on), 500)), {}
    weights = ea.weights.knn(on.shapes, nearest) if nearest else on.weights
    for test in (ea.moran, ea.geary):
        result = test(columns, weights)
        found |= {
            Claim(f"{result.method}: p ≤ {level}", level): result.p_value <= level for level in (0.05, 0.001)
        }
    return found


def simulations():
    skewed = "log-normal (σ = 2.5)"
    for noise in COLUMNS:
        work = partial(trial, noise, "20 × 20 grid")
        yield Simulation(f"500 {noise} columns, 20 × 20 grid", work, 20 if noise == skewed else 6)
    for place in available("100 cells", "US counties"):
        yield Simulation(f"500 {skewed} columns, {place}", partial(trial, skewed, place), 4)
    for noise in ("normal", skewed):
        yield Simulation(
            f"500 {noise} columns, 30 nearest of 100 cells",
            partial(trial, noise, "100 cells", nearest=30),
            4,
        )
