"""Regressions of a response on an unrelated predictor, with and without eigenvector maps."""

from functools import cache, partial

import eigenatlas as ea
from benchmarks.error_rates.claims.global_autocorrelation import COLUMNS
from benchmarks.error_rates.data import available, map_of
from benchmarks.error_rates.simulation import Claim, Simulation

SMOOTH = ("SAR 0.3", "SAR 0.7", "exponential 0.3")


@cache
def maps_of(place):
    return ea.MoranEigenvectors(30).fit(map_of(place).weights).vectors_


def trial(data, place, random):
    on, maps = map_of(place), maps_of(place)
    y, x = (on.field(data, random, 2) if data in SMOOTH else COLUMNS[data](random, (len(on), 2))).T
    models = ea.regress(y, x, weights=on.weights, maps=maps.iloc[:, :12], slx=True, candidates=maps).models
    slopes = [model.coefficients["p_value"]["x"] <= 0.05 for model in models.values()]
    found = {Claim("The slope has p ≤ 0.05, in each of the four models", 0.05): slopes}
    if data not in SMOOTH:
        found[Claim("The residuals' Moran's I has p ≤ 0.05, without maps", 0.05)] = (
            models["plain"].moran.p_value <= 0.05
        )
        found[Claim("The residuals' Moran's I has p ≤ 0.05, with 12 maps", 0.05)] = (
            models["maps"].moran.p_value <= 0.05
        )
    return found


def simulations():
    for data in COLUMNS:
        yield Simulation(f"{data}, 100 cells", partial(trial, data, "100 cells"), 300)
    for place in available("100 cells", "Chicago"):
        for data in SMOOTH:
            yield Simulation(f"{data}, {place}", partial(trial, data, place), 100)
