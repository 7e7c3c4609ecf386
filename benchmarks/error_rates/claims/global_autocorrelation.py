"""Moran's I and Geary's c."""

from functools import partial

import eigenatlas as ea
from benchmarks.error_rates.data import NOISE, map_of
from benchmarks.error_rates.simulation import Claim, Simulation


def trial(noise, place, random):
    on = map_of(place)
    columns = NOISE[noise](random, (len(on), 1000))
    return {Claim("Moran's I has p ≤ 0.05", 0.05): ea.moran(columns, on.weights).p_value <= 0.05}


def simulations():
    for noise in NOISE:
        yield Simulation(f"1,000 {noise} columns, 20 × 20 grid", partial(trial, noise, "20 × 20 grid"), 20)
