"""Intervals of rotated, unscaled, replicated and close components."""

from functools import partial

import numpy as np

import eigenatlas as ea
from benchmarks.error_rates.claims.components import EIGENVALUE, LOADING, RESAMPLES
from benchmarks.error_rates.claims.odd_rows import PEAKS
from benchmarks.error_rates.data import FACTOR_LOADINGS, NOISE, map_of, with_factors
from benchmarks.error_rates.simulation import Simulation
from eigenatlas.linalg.null import EXCHANGEABLE_ROWS


def near_tie(ratio):
    """Loadings of two factors on five variables each, whose eigenvalues are 3.5 and 3.5/ratio."""
    return np.repeat(np.diag(np.sqrt((3.5 / np.array([1, ratio]) - 1) / 4)), 5, axis=0)


def correlations(loadings):
    return loadings @ loadings.T + np.diag(1 - (loadings**2).sum(axis=1))


def covered(pca, X, covariance, random, groups=None):
    """Each fitted component stands for the true one that it is nearer to, as in a resample."""
    sure = ea.pca.bootstrap(pca, X, RESAMPLES, groups=groups, seed=random)
    values, axes = np.linalg.eigh(covariance)
    axes = axes[:, -2:]
    axes = axes[:, np.abs(pca.components_ @ axes).argmax(axis=1)]
    axes *= np.sign((axes * pca.components_.T).sum(axis=0))
    return {
        EIGENVALUE: sure.eigenvalues["low"].iloc[0] <= values[-1] <= sure.eigenvalues["high"].iloc[0],
        LOADING: (sure.loadings_low <= axes) & (axes <= sure.loadings_high),
    }


def factors(field, loadings, random, **options):
    on = map_of("500 cells")
    values = NOISE[field](random, (300, 12)) if field in NOISE else on.field(field, random, 12)
    X = with_factors(values, loadings)
    pca = ea.PCA(2, **options).fit(X, null=EXCHANGEABLE_ROWS if field in NOISE else on.null)
    return covered(pca, X, correlations(loadings), random)


def replicates(random):
    samples = np.repeat(np.arange(60), 5)
    X = with_factors(random.normal(size=(60, 12))[samples] + 0.3 * random.normal(size=(300, 12)))
    return covered(ea.PCA(2).fit(X), X, correlations(FACTOR_LOADINGS), random, samples)


def spectra(random):
    peaks = PEAKS * [[1], [0.5], [0.2]]
    X = random.normal(size=(50, 3)) @ peaks + 0.02 * random.normal(size=(50, 200))
    return covered(ea.PCA(2, scale=False).fit(X), X, peaks.T @ peaks + 0.02**2 * np.eye(200), random)


def simulations():
    for field in ("normal", "t₅", "SAR 0.9"):
        yield Simulation(
            f"varimax, {field}", partial(factors, field, FACTOR_LOADINGS, rotation="varimax"), 100
        )
        for ratio in (1.05, 1.2, 1.5):
            yield Simulation(f"λ₁ = {ratio} λ₂, {field}", partial(factors, field, near_tie(ratio)), 100)
    yield Simulation("5 replicates of 60 samples, resampled by sample", replicates, 100)
    yield Simulation("50 spectra of 200 bands, unscaled", spectra, 100)
