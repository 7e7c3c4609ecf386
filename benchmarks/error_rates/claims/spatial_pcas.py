"""MULTISPATI, GWPCA and SpatialPCA."""

from functools import partial

import numpy as np

import eigenatlas as ea
from benchmarks.error_rates.claims.global_autocorrelation import COLUMNS
from benchmarks.error_rates.data import FIELDS, available, map_of, with_factors
from benchmarks.error_rates.simulation import Claim, Simulation

LOADINGS = np.repeat([[0.8, 0], [0, 0.7]], [3, 2], axis=0)
two_factors = partial(with_factors, loadings=LOADINGS)
GRID = "20 × 20 grid"


def draw(data, place, random, columns):
    on = map_of(place)
    return on.field(data, random, columns) if data in FIELDS else COLUMNS[data](random, (len(on), columns))


def without_pattern(data, random):
    on, seed = map_of("100 cells"), int(random.integers(2**31))
    table = two_factors(draw(data, "100 cells", random, 7))
    fit = ea.Multispati(1, missing="drop", seed=seed).fit(table, weights=on.weights)
    tests = [fit.test(table, on.weights, 39, kind=kind) for kind in ("total", "positive", "negative")]
    return {Claim("A test of MULTISPATI has p ≤ 0.05", 0.05): [test.p_value <= 0.05 for test in tests]}


def gwpca(table, place, random, bandwidth=0.25):
    on = map_of(place)
    fit = ea.GWPCA(
        1, bandwidth and int(bandwidth * len(on)), missing="drop", seed=int(random.integers(2**31))
    )
    return fit.fit(table, geometry=on.sites)


def rejected(table, place, random, bandwidth=0.25):
    return gwpca(table, place, random, bandwidth).test(19, null=map_of(place).null).p_value <= 0.05


def constant_loadings(data, place, random, change=np.asarray, bandwidth=0.25):
    found = rejected(change(two_factors(draw(data, place, random, 7))), place, random, bandwidth)
    claims = {Claim("GWPCA finds that constant loadings vary", 0.05): found["direction"]}
    if change is not wider_in_the_east:
        claims[Claim("GWPCA finds that a constant eigenvalue varies", 0.05)] = found[["eigenvalue", "both"]]
    return claims


def skewed(table):
    return np.exp(table / table.std(axis=0))


def wider_in_the_east(table):
    return table * (1 + 2 * map_of(GRID).sites[:, :1])


def changing_loadings(data, random):
    values = draw(data, GRID, random, 7)
    table, west = two_factors(values), map_of(GRID).sites[:, 0] < 0.5
    table[west, 1:3] = 0.8 * values[west, 1:2] + 0.6 * values[west, 3:5]
    claim = Claim("GWPCA finds two variables that change factor in half of the map", 0.8, at_least=True)
    return {claim: rejected(table, GRID, random)["direction"]}


def equal_eigenvalues(data, random):
    unclear = gwpca(draw(data, GRID, random, 2), GRID, random).local_.unclear["PC1"]
    return {Claim("GWPCA calls PC1 of unrelated variables clear at a site", 0.05): ~unclear}


def simulations():
    for data in ("normal", "log-normal (σ = 2.5)", "gappy log-normal"):
        yield Simulation(f"{data}, 100 cells", partial(without_pattern, data), 150)
    for data in ("normal", "log-normal", "Poisson", "t₅", "gappy log-normal", "SAR 0.9", "exponential 0.3"):
        yield Simulation(f"{data}, {GRID}", partial(constant_loadings, data, GRID), 50)
    for name, change in {"exp of SAR 0.7": skewed, "SAR 0.7, wider in the east": wider_in_the_east}.items():
        yield Simulation(f"{name}, {GRID}", partial(constant_loadings, "SAR 0.7", GRID, change=change), 50)
    yield Simulation(
        "SAR 0.9, 100 cells, chosen bandwidth",
        partial(constant_loadings, "SAR 0.9", "100 cells", bandwidth=None),
        50,
    )
    for place in available("Chicago"):
        yield Simulation(f"SAR 0.97, {place}", partial(constant_loadings, "SAR 0.97", place), 40)
    for data in ("normal", "SAR 0.7"):
        yield Simulation(f"{data} with a change, {GRID}", partial(changing_loadings, data), 30)
    for data in ("normal", "log-normal", "SAR 0.9", "exponential 0.3"):
        yield Simulation(f"two {data} variables, {GRID}", partial(equal_eigenvalues, data), 40)
