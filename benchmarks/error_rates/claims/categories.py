"""Categories outside the fit, and their ellipses."""

from functools import partial

import numpy as np

import eigenatlas as ea
from benchmarks.error_rates.data import NOISE, map_of, with_factors, with_gaps
from benchmarks.error_rates.simulation import Claim, Simulation
from eigenatlas.linalg.null import EXCHANGEABLE_ROWS

V_TEST = Claim("An unrelated category has a v-test beyond ±2", 0.05)
DATA_ELLIPSE = Claim("A group's 95% data ellipse holds one of its rows", 0.95, at_least=True)
MEAN_ELLIPSE = Claim("A group's 95% confidence ellipse covers its mean", 0.95, at_least=True)


def inside(points, ellipses):
    along = ((points - ellipses[["x", "y"]]) @ [1, 1j]) * np.exp(-1j * np.radians(ellipses["angle"]))
    return np.hypot(np.real(along) / ellipses["major"], np.imag(along) / ellipses["minor"]) <= 1


def judged(X, groups, weights=None, null=EXCHANGEABLE_ROWS):
    pca = ea.PCA(2, missing="drop").fit(X, sample_weight=weights, null=null)
    scores = pca.transform(X)
    data, mean = (
        ea.pca.group_ellipses(scores, groups, kind, sample_weight=weights, null=null)
        for kind in ("data", "mean")
    )
    drawn = np.isin(groups, data.index) & ~np.isnan(scores[:, 0])
    held = inside(scores[drawn], data.loc[groups[drawn]])
    found = ea.pca.supplementary_categories(pca, X, groups, weights)
    return {
        V_TEST: found[["PC1 v-test", "PC2 v-test"]].abs() > 2,
        DATA_ELLIPSE: np.repeat(held, 1 if weights is None else np.rint(10 * weights[drawn]).astype(int)),
        MEAN_ELLIPSE: inside(np.zeros(2), mean),
    }


def independent(noise, random, weighted=False, gaps=0.0):
    X = with_gaps(with_factors(NOISE[noise](random, (200, 12))), random, gaps)
    weights = ea.pca.survey_weights(random.lognormal(0, 1, len(X))) if weighted else None
    return judged(X, random.choice(8, len(X), p=np.arange(1, 9) ** 2 / 204), weights)


def regions(field, random):
    on = map_of("500 cells")
    return judged(with_factors(on.field(field, random, 12)), np.floor(2.99 * on.sites) @ [1, 3], null=on.null)


def simulations():
    for noise in NOISE:
        yield Simulation(f"200 {noise} rows", partial(independent, noise), 200)
        yield Simulation(f"200 {noise} rows, weighted", partial(independent, noise, weighted=True), 200)
    yield Simulation("200 normal rows, some with gaps", partial(independent, "normal", gaps=0.03), 200)
    for field in ("SAR 0.7", "SAR 0.97", "exponential 0.1", "exponential 0.3"):
        yield Simulation(f"9 regions of 500 cells, {field}", partial(regions, field), 40)
