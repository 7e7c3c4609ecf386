"""Robust PCA, with a tenth of the rows wild"""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np
from sklearn.covariance import MinCovDet

import eigenatlas as ea
from benchmarks.harness import Job
from benchmarks.inputs import factor_table


@lru_cache(maxsize=1)
def table(shape):
    X = factor_table(*shape).copy()
    X[::10] += 10 * X.std(axis=0) * np.random.default_rng(0).standard_normal(X[::10].shape)
    return X


def job(shape, target=None):
    def ours():
        return ea.RobustPCA(3).fit_transform(table(shape))

    def peer():
        fit = MinCovDet(support_fraction=0.75, random_state=0).fit(table(shape))
        return (table(shape) - fit.location_) @ np.linalg.eigh(fit.covariance_)[1][:, -3:]

    name = f"Robust scores, {shape[0]:,} × {shape[1]:,}"
    return Job(name, ours, "scikit-learn's MinCovDet", peer, target) if target else Job(name, ours)


def jobs() -> Iterator[Job]:
    yield job((261, 10), 2)
    yield job((20_000, 20), 5)
    yield job((450, 601))
    yield job((1_000_000, 20))


def large_jobs() -> Iterator[Job]:
    yield job((10_000_000, 20))
    yield job((500, 50_000))
