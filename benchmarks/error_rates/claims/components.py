"""The number of components, their intervals, and which are too close."""

from collections.abc import Iterator
from functools import cache, partial

import numpy as np
from scipy import stats

import eigenatlas as ea
from benchmarks.error_rates import data
from benchmarks.error_rates.data import FIELDS, NOISE, Random
from benchmarks.error_rates.simulation import Claim, Simulation
from eigenatlas.linalg import ExchangeableRows

FALSE_COMPONENT = Claim("Unrelated variables get a component", 0.05)
BOTH_FOUND = Claim("Two planted factors are both found", 0.8, at_least=True)
EIGENVALUE = Claim("The interval covers λ₁", 0.95, at_least=True)
LOADING = Claim("The interval covers a loading", 0.95, at_least=True)
RANK = Claim("The interval covers a row's rank", 0.95, at_least=True)
CLOSE = Claim("Equal eigenvalues are called too close", 0.95, at_least=True)
CLOSE_BY_FORMULA = Claim("The same without a bootstrap", 0.95, at_least=True)

RESAMPLES = 400
ROWS = 300
# What is done to the field's tables, beside nothing.
SKEWED, WEIGHTED, GAPPY, ROUGH = "skewed", "weighted", "rows with gaps", "smooth factors alone"


def _table(place: str | None, field: str, kind: str, loadings: np.ndarray, random: Random) -> np.ndarray:
    """Ten variables with these loadings on two factors. Without a place, the rows are independent."""
    values = (
        NOISE[field](random, (ROWS, 12)) if place is None else data.map_of(place).field(field, random, 12)
    )
    if kind == ROUGH:
        values[:, 2:] = random.normal(0, _spread(place, field), (len(values), 10))
    table = values[:, :2] @ loadings.T + values[:, 2:] * np.sqrt(1 - (loadings**2).sum(axis=1))
    if kind == SKEWED:
        return np.exp(0.7 * (table - table.mean(axis=0)) / _spread(place, field))
    return data.with_gaps(table, random, 0.04) if kind == GAPPY else table


@cache
def _spread(place: str, field: str) -> float:
    return np.sqrt(data.map_of(place).field(field, np.random.default_rng(0), 400).var(axis=0).mean())


@cache
def _truth(place: str | None, field: str, kind: str) -> tuple[float, np.ndarray]:
    """The population's first eigenvalue, and its first two axes."""
    within = 0.64
    if kind == SKEWED:
        random = np.random.default_rng(0)
        pooled = sum(
            np.cov(_table(place, field, kind, data.FACTOR_LOADINGS, random)[:, :6].T) for _ in range(300)
        )
        within = (pooled.sum() / pooled.trace() - 1) / 5
    return 1 + 5 * within, data.FACTOR_LOADINGS / np.linalg.norm(data.FACTOR_LOADINGS, axis=0)


@cache
def _null(place: str | None):
    if place is None:
        return ExchangeableRows()
    return ea.SpatialNull(data.map_of(place).weights, data.map_of(place).shapes)


def trial(place: str | None, field: str, kind: str, random: Random) -> dict[Claim, object]:
    draw = partial(_table, place, field, kind, random=random)
    noise, planted = draw(np.zeros((10, 2))), draw(data.FACTOR_LOADINGS)
    tied = draw(np.repeat(0.75 * np.eye(2), 5, axis=0))
    weights = ea.pca.survey_weights(random.lognormal(0, 0.8, len(noise))) if kind == WEIGHTED else None

    def fit(table: np.ndarray, components: int | str) -> ea.PCA:
        pca = ea.PCA(components, min_components=2, missing="drop", seed=random)
        return pca.fit(table, sample_weight=weights, null=_null(place))

    resample = partial(ea.pca.bootstrap, resamples=RESAMPLES, sample_weight=weights, seed=random)
    pca, twins = fit(planted, "parallel"), fit(tied, 2)
    sure, (eigenvalue, axes) = resample(pca, planted), _truth(place, field, kind)
    axes = axes * np.sign((axes * pca.components_[:2].T).sum(axis=0))
    low, high = (ends.to_numpy()[:, :2] for ends in (sure.loadings_low, sure.loadings_high))
    some = planted[~np.isnan(planted).any(axis=1)][:ROWS]
    ranks, true_ranks = (
        ea.pca.ranked_index(pca, some, bootstrap=sure).table,
        stats.rankdata(-some @ axes[:, 0]),
    )
    return {
        FALSE_COMPONENT: fit(noise, "parallel").n_selected_ > 0,
        BOTH_FOUND: pca.n_selected_ >= 2,
        EIGENVALUE: sure.eigenvalues["low"].iloc[0] <= eigenvalue <= sure.eigenvalues["high"].iloc[0],
        LOADING: (low <= axes) & (axes <= high),
        RANK: ((ranks["rank_low"] <= true_ranks) & (true_ranks <= ranks["rank_high"])).to_numpy(bool),
        CLOSE: ("PC1", "PC2") in resample(twins, tied).close,
        CLOSE_BY_FORMULA: ("PC1", "PC2") in ea.pca.close_components(twins, X=tied, sample_weight=weights),
    }


def simulation(place: str | None, field: str, kind: str = "", trials: int = 50) -> Simulation:
    name = ", ".join(filter(None, [field, kind, place or f"{ROWS} rows"]))
    return Simulation(name, partial(trial, place, field, kind), trials)


def simulations() -> Iterator[Simulation]:
    for noise in NOISE:
        yield simulation(None, noise, trials=100)
    for place in data.available("Chicago", "US counties", "20 × 20 grid"):
        for field in FIELDS:
            yield simulation(place, field)
        yield simulation(place, "SAR 0.9", SKEWED)
        yield simulation(place, "exponential 0.1", SKEWED)
    for kind in (WEIGHTED, GAPPY, ROUGH):
        yield simulation("500 cells", "SAR 0.9", kind)
