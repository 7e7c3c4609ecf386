"""The number of types."""

from functools import partial

import numpy as np

import eigenatlas as ea
from benchmarks.error_rates.data import FIELDS, NOISE, map_of, with_factors
from benchmarks.error_rates.simulation import Claim, Simulation

FALSE_GROUPS = Claim("Data without groups are given types", 0.05)
RECOVERED = Claim("Four planted types, 6 standard deviations apart, are counted as four", 0.9, at_least=True)
SHAPES = NOISE | {"uniform": lambda random, shape: random.random(shape)}


def has_types(X, components=2, **options):
    scores = ea.PCA(components).fit(X, sample_weight=options.get("sample_weight")).project(X)
    return {FALSE_GROUPS: ea.types(scores, **options).count > 1}


def independent(noise, rows, components, random):
    return has_types(with_factors(SHAPES[noise](random, (rows, 12))), components)


def weighted(noise, random):
    weights = ea.pca.survey_weights(random.lognormal(0, 1, 300))
    return has_types(with_factors(SHAPES[noise](random, (300, 12))), sample_weight=weights)


def repeated(random):
    places = np.repeat(np.arange(60), 8)
    X = with_factors(random.standard_normal((60, 12)))[places] + 0.1 * random.standard_normal((480, 10))
    return has_types(X, groups=places)


def smooth(field, skewed, random):
    on = map_of("500 cells")
    X = with_factors(on.field(field, random, 12))
    return has_types(np.exp(X / X.std()) if skewed else X, null=ea.SpatialNull(on.weights, on.shapes))


def planted(field, random):
    on = map_of("500 cells")
    noise = on.field(field, random, 2)
    scores = 6 * (on.sites > [0.4, 0.55]) + noise / noise.std(axis=0)
    return {RECOVERED: ea.types(scores, null=ea.SpatialNull(on.weights, on.shapes)).count == 4}


def simulations():
    for noise in SHAPES:
        for rows, components in ((40, 8), (300, 2), (3000, 3)):
            trial = partial(independent, noise, rows, components)
            yield Simulation(
                f"{rows:,} {noise} rows, {components} components", trial, 20 if rows > 300 else 50
            )
    for noise in ("normal", "log-normal"):
        yield Simulation(f"300 {noise} rows, log-normal weights", partial(weighted, noise), 50)
    yield Simulation("60 places in 8 periods", repeated, 50)
    for field in list(FIELDS)[1:]:
        yield Simulation(f"500 cells, {field}", partial(smooth, field, False), 50)
    yield Simulation("500 cells, exp of SAR 0.9", partial(smooth, "SAR 0.9", True), 50)
    for field in ("independent rows", "SAR 0.7"):
        yield Simulation(f"quarters of 500 cells, {field}", partial(planted, field), 20)
