"""Categories outside the fit."""

from functools import partial

import numpy as np

import eigenatlas as ea
from benchmarks.error_rates.data import NOISE, map_of, with_factors
from benchmarks.error_rates.simulation import Claim, Simulation

V_TEST = Claim("An unrelated category has a v-test beyond ±2", 0.05)


def beyond(found):
    return {V_TEST: found[["PC1 v-test", "PC2 v-test"]].abs() > 2}


def independent(noise, weighted, random):
    X = with_factors(NOISE[noise](random, (200, 12)))
    weights = ea.pca.survey_weights(random.lognormal(0, 1, len(X))) if weighted else None
    groups = random.choice(8, len(X), p=np.arange(1, 9) ** 2 / 204)
    return beyond(
        ea.pca.supplementary_categories(ea.PCA(2).fit(X, sample_weight=weights), X, groups, weights)
    )


def regions(field, random):
    on = map_of("500 cells")
    X = with_factors(on.field(field, random, 12))
    pca = ea.PCA(2).fit(X, null=ea.SpatialNull(on.weights, on.shapes))
    return beyond(ea.pca.supplementary_categories(pca, X, np.floor(2.99 * on.sites) @ [1, 3]))


def simulations():
    for noise in NOISE:
        yield Simulation(f"200 {noise} rows", partial(independent, noise, False), 200)
        yield Simulation(f"200 {noise} rows, log-normal weights", partial(independent, noise, True), 200)
    for field in ("SAR 0.7", "SAR 0.97", "exponential 0.1", "exponential 0.3"):
        yield Simulation(f"9 regions of 500 cells, {field}", partial(regions, field), 40)
