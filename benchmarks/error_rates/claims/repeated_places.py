"""Places with several rows: stacked years, and repeated samples."""

from collections.abc import Iterator
from functools import partial

import geopandas as gpd
import numpy as np
import pandas as pd

import eigenatlas as ea
from benchmarks.error_rates import data
from benchmarks.error_rates.claims.components import BOTH_FOUND, EIGENVALUE, FALSE_COMPONENT
from benchmarks.error_rates.data import Random
from benchmarks.error_rates.simulation import Claim, Simulation

PATTERN = Claim("Moran's I of a period: p ≤ 0.05", 0.05)
CLUSTER = Claim("A period has a significant place", 0.05)
V_TEST = Claim("A random group of places has a v-test beyond ±1.96", 0.05)

YEARS = 8
GRID = "20 × 20 grid"
# How a place's years differ from each other.
STEADY, NOISY, DRIFTING = "the same values", "yearly noise", "random walks"
TRENDING, GAPPY, SKEWED = "shared trends", "half the rows missing", "skewed"


def _draw(place: str | int, field: str, random: Random) -> np.ndarray:
    """Twelve unrelated fields of about unit variance: on a map, or for so many places without one."""
    if isinstance(place, int):
        return random.standard_normal((place, 12))
    values = data.map_of(place).field(field, random, 12)
    return values / values.std()


def years(place: str | int, field: str, kind: str, loadings: np.ndarray, random: Random) -> pd.DataFrame:
    """Ten variables with these loadings on two factors, for every place and year."""
    level = _draw(place, field, random)
    steps = np.array([_draw(place, field, random) for _ in range(YEARS)])
    course = {STEADY: 0 * steps, NOISY: steps}.get(kind, 0.4 * steps.cumsum(axis=0))
    if kind == TRENDING:
        course += np.linspace(-0.5, 0.5, YEARS)[:, None, None] * random.choice([-1, 1], 12)
    values = (level + course).reshape(-1, 12)
    values = values[:, :2] @ loadings.T + values[:, 2:] * np.sqrt(1 - (loadings**2).sum(axis=1))
    sites = np.tile(np.arange(len(level)), YEARS)
    table = pd.DataFrame(np.exp(0.6 * values) if kind == SKEWED else values).add_prefix("v")
    table = table.assign(site=[f"s{site}" for site in sites], year=2001 + np.arange(len(table)) // len(level))
    if isinstance(place, str):
        table = gpd.GeoDataFrame(table, geometry=data.map_of(place).shapes.geometry.array[sites])
    return table.sample(frac=0.5, random_state=random) if kind == GAPPY else table


def samples(sites: int, loadings: np.ndarray, random: Random) -> pd.DataFrame:
    """Unequal numbers of samples at a few points, whose own levels hold half the variance."""
    site = random.choice(sites, 1000, p=random.dirichlet(np.full(sites, 3)))
    values = random.standard_normal((sites, 12))[site] + random.standard_normal((1000, 12))
    values = values[:, :2] @ loadings.T + values[:, 2:] * np.sqrt(1 - (loadings**2).sum(axis=1))
    points = gpd.points_from_xy(*random.random((sites, 2))[site].T)
    return gpd.GeoDataFrame(pd.DataFrame(values).add_prefix("v"), geometry=points)


def records(loadings: np.ndarray, random: Random) -> pd.DataFrame:
    """Random walks of 300 days at five stations."""
    values = random.standard_normal((5, 300, 12)).cumsum(axis=1).reshape(-1, 12)
    values = values[:, :2] @ loadings.T + values[:, 2:] * np.sqrt(1 - (loadings**2).sum(axis=1))
    days = np.tile(pd.date_range("2020-01-01", periods=300), 5)
    return pd.DataFrame(values).add_prefix("v").assign(station=np.repeat(list("abcde"), 300), date=days)


def component_trial(draw, is_linear: bool, random: Random) -> dict[Claim, object]:
    seed = int(random.integers(2**31))
    noise = ea.analyze(draw(np.zeros((10, 2)), random), mapped=0, resamples=0, seed=seed)
    planted = ea.analyze(draw(data.FACTOR_LOADINGS, random), mapped=0, resamples=200, seed=seed)
    _, low, high = planted.bootstrap.eigenvalues.iloc[0]
    found = {FALSE_COMPONENT: noise.pca.n_selected_ > 0}
    if len(planted.inputs.places) >= 100:
        found[BOTH_FOUND] = planted.pca.n_selected_ >= 2
    return found | ({EIGENVALUE: low <= 1 + 5 * 0.64 <= high} if is_linear else {})


def pattern_trial(kind: str, random: Random) -> dict[Claim, object]:
    table = years("100 cells", "independent rows", kind, data.FACTOR_LOADINGS, random)
    options = {"mapped": 1, "resamples": 0, "multivariate": False, "permutations": 9999}
    analysis = ea.analyze(table, seed=int(random.integers(2**31)), **options)
    periods = analysis.geography.periods
    return {
        PATTERN: np.array([each.moran["p_value"].iloc[0] <= 0.05 for each in periods]),
        CLUSTER: np.array([each.clusters["PC1"].counts.iloc[:4].any() for each in periods]),
    }


def group_trial(random: Random) -> dict[Claim, object]:
    table = years(120, "", DRIFTING, data.FACTOR_LOADINGS, random)
    kinds = table["site"].map(
        dict(zip(table["site"].unique(), random.choice(list("abcd"), 120), strict=True))
    )
    analysis = ea.analyze(
        table.assign(kind=kinds), group="kind", resamples=0, seed=int(random.integers(2**31))
    )
    return {V_TEST: analysis.supplementary.categories[["PC1 v-test", "PC2 v-test"]].abs().to_numpy() > 1.96}


def of_years(place: str | int, field: str, kind: str, trials: int = 100) -> Simulation:
    where = f"{place} places without shapes" if isinstance(place, int) else f"{field}, {place}"
    trial = partial(component_trial, partial(years, place, field, kind), kind not in (SKEWED, TRENDING))
    return Simulation(f"{YEARS} years, {kind}, {where}", trial, trials)


def of_samples(sites: int, trials: int = 100) -> Simulation:
    return Simulation(
        f"1,000 samples at {sites} sites", partial(component_trial, partial(samples, sites), True), trials
    )


def of_patternless(kind: str, trials: int = 100) -> Simulation:
    return Simulation(f"{YEARS} years, {kind}, 100 patternless cells", partial(pattern_trial, kind), trials)


def simulations() -> Iterator[Simulation]:
    yield from (of_patternless(kind) for kind in (STEADY, DRIFTING))
    yield from (of_years(120, "", kind) for kind in (STEADY, NOISY, DRIFTING, TRENDING, GAPPY, SKEWED))
    yield from (of_years(GRID, "SAR 0.9", kind) for kind in (STEADY, NOISY, DRIFTING, GAPPY))
    yield from (of_samples(sites) for sites in (10, 50))
    yield Simulation("300 days of random walks at 5 stations", partial(component_trial, records, False), 100)
    yield Simulation(f"{YEARS} years, {DRIFTING}, 120 places in groups", group_trial, 60)
