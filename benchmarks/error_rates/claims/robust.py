"""Robust PCA, rows that steer a fit, and rows dropped for their gaps."""

from functools import partial

import numpy as np
import pandas as pd

import eigenatlas as ea
from benchmarks.error_rates.data import FACTOR_LOADINGS, NOISE, map_of, with_factors, with_gaps
from benchmarks.error_rates.simulation import Claim, Simulation

SET_ASIDE = Claim("A robust fit sets an ordinary row aside", 0.01)
FITTED = Claim("A row of a robust fit is odd", 0.02)
NEW = Claim("A new row is odd for a robust fit", 0.02)
STEERED = Claim("Rows are said to steer a table without outliers", 0.05)
COVERED = Claim("With 20% of wild rows, the 95% interval covers λ₁", 0.95, at_least=True)
DISTINCT = Claim("Rows with gaps at random are called distinct", 0.01)
FIRST_EIGENVALUE = np.linalg.eigvalsh(FACTOR_LOADINGS[:6] @ FACTOR_LOADINGS[:6].T)[-1] + 1 - 0.8**2


def drawn(kind, rows, columns, random):
    if kind in NOISE:
        z = random.normal(size=(rows, 2)) @ random.normal(size=(2, columns))
        return z + NOISE[kind](random, z.shape)
    if kind == "log-normal values":
        return np.exp(with_factors(random.normal(size=(rows, 12))))
    return with_factors(map_of("500 cells").field(kind, random, 12))


def analysed(X):
    return ea.analyze(pd.DataFrame(X).add_prefix("v"), resamples=0, spectra=False, variables="v*")


def flags(kind, rows, columns, trait, random):
    X = drawn(kind, rows + 500, columns, random)
    weights = ea.pca.survey_weights(random.lognormal(0, 0.5, rows)) if trait == "weighted" else None
    if trait == "imputed":
        X = with_gaps(X, random, 0.1)
    fit = ea.RobustPCA(2, missing="impute" if trait == "imputed" else "raise").fit(
        X[:rows], sample_weight=weights
    )
    odd = ea.pca.row_diagnostics(fit, X).table["odd"]
    return {SET_ASIDE: fit.outliers_, FITTED: odd[:rows]} | ({NEW: odd[rows:]} if len(X) > rows else {})


def findings(kind, rows, columns, random):
    X = drawn(kind, rows, columns, random)
    return {
        STEERED: analysed(X).found("steering") is not None,
        DISTINCT: analysed(with_gaps(X, random, 0.3 / columns)).found("dropped_rows") is not None,
    }


def interval(rows, random):
    X = with_factors(random.normal(size=(rows, 12)))
    X[::5] = 3 + 4 * random.normal(size=X[::5].shape)
    _, low, high = ea.pca.bootstrap(ea.RobustPCA(2).fit(X), X, 200).eigenvalues.iloc[0]
    return {COVERED: low <= FIRST_EIGENVALUE <= high}


def simulations():
    shapes = [(80, 10, 100), (1000, 10, 25), (100, 300, 20)]
    cases = [(noise, f"{noise} noise", *shape) for noise in NOISE for shape in shapes]
    cases += [("log-normal values", "log-normal values", *shape) for shape in shapes[:2]]
    cases += [("SAR 0.9", "SAR 0.9 on 500 cells", 500, 10, 25)]
    for kind, words, rows, columns, trials in cases:
        name = f"{rows:,} × {columns}, {words}"
        yield Simulation(name, partial(flags, kind, rows, columns, ""), trials)
        if rows == 1000 and kind in ("normal", "log-normal"):
            for trait in ("weighted", "imputed"):
                yield Simulation(f"{name}, {trait}", partial(flags, kind, rows, columns, trait), trials)
        yield Simulation(
            f"{name}, analysed", partial(findings, kind, rows, columns), 100 if columns < rows else 20
        )
    for rows in (100, 500):
        yield Simulation(f"{rows} × 10, normal", partial(interval, rows), 200)
