"""Rank intervals with margins of error, and the chance of the top group."""

from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd
from scipy import stats

import eigenatlas as ea
from benchmarks.error_rates import data
from benchmarks.error_rates.data import FACTOR_LOADINGS, Random
from benchmarks.error_rates.simulation import Claim, Simulation
from eigenatlas.analysis.applying import apply_model
from eigenatlas.data.dataset import as_dataset
from eigenatlas.data.source import TableSource

RANK = Claim("The interval covers the rank of a row's true values", 0.95, at_least=True)
NOISIEST = Claim("The same in the tenth of rows with the widest margins", 0.95, at_least=True)
LIKELY = Claim("A row with a chance of 90% or more is in the top fifth", 0.9, at_least=True)
UNLIKELY = Claim("A row with a chance of 10% or less is in it", 0.1)
APPLIED = Claim("Under `apply`, one with 90% or more is above the last cut point", 0.9, at_least=True)

ROWS = 400
NAMES = [f"v{number}" for number in range(len(FACTOR_LOADINGS))]
SKEWED, LOGGED, WEIGHTED, ALL, GAPPY = "skewed", "logarithms", "weighted", "all components", "filled gaps"


def trial(size: float, kind: str, place: str | None, random: Random) -> dict[Claim, object]:
    """Standard errors are about ``size`` standard deviations, and differ threefold between rows as in a survey."""
    values = (
        random.normal(size=(ROWS, 12)) if place is None else data.map_of(place).field("SAR 0.9", random, 12)
    )
    true = data.with_factors(values / values.std())
    spread = size * random.lognormal(0, 0.5, (len(true), 1))
    errors = spread * np.ones(true.shape)
    if kind in (SKEWED, LOGGED):
        true = np.exp(0.5 * true)
        errors = 0.5 * errors * true
    exact, measured = pd.DataFrame(true, columns=NAMES), true + random.normal(0, errors)
    if kind == LOGGED:
        measured = true * np.exp(random.normal(0, errors / true))
        errors, true = errors * measured / true, np.log(true)
    table = pd.DataFrame(data.with_gaps(measured, random, 0.04) if kind == GAPPY else measured, columns=NAMES)
    table[[f"{name}_moe" for name in NAMES]] = 1.645 * errors
    table["people"] = 1 / spread[:, 0] ** 2 if kind == WEIGHTED else 1.0
    options = {} if place is None else {"weights": data.map_of(place).weights}
    analysis = ea.analyze(
        table,
        NAMES,
        codebook=pd.DataFrame({"name": NAMES, "direction": "+"}),
        row_weights="people" if kind == WEIGHTED else None,
        log=kind == LOGGED,
        missing="impute" if kind == GAPPY else "drop",
        components=2,
        index="all" if kind == ALL else "1",
        quantiles=5,
        resamples=400,
        mapped=0,
        seed=random,
        **options,
    )
    found = analysis.index.table
    applied = apply_model(analysis.model, TableSource(as_dataset(table)), None, {}).index.table
    above_cut = analysis.model.apply(exact)[f"{analysis.index.name}_quantile"].to_numpy(int) == 5
    # The population's eigenvalues, with the errors' variance among the variables' own.
    squares = (FACTOR_LOADINGS**2).sum(axis=0)
    eigenvalues = 1 + (squares - FACTOR_LOADINGS.max(axis=0) ** 2) / (1 + size**2 * np.exp(0.5))
    score = true @ (FACTOR_LOADINGS / np.sqrt(squares)) @ (eigenvalues if kind == ALL else [1, 0])
    rank = stats.rankdata(-score)
    covered = ((found["rank_low"] <= rank) & (rank <= found["rank_high"])).to_numpy(bool)
    in_top = (score[:, None] > score) @ table["people"] + table["people"] / 2 > 0.8 * table["people"].sum()
    return {
        RANK: covered,
        NOISIEST: covered[spread[:, 0] > np.quantile(spread, 0.9)],
        LIKELY: in_top[found["top_chance"] >= 0.9],
        UNLIKELY: in_top[found["top_chance"] <= 0.1],
        APPLIED: above_cut[applied["top_chance"] >= 0.9],
    }


def simulation(size: float, kind: str = "", place: str | None = None, trials: int = 30) -> Simulation:
    name = ", ".join(filter(None, [f"errors of {size:g}", kind, place or f"{ROWS} rows"]))
    return Simulation(name, partial(trial, size, kind, place), trials)


def simulations() -> Iterator[Simulation]:
    for size in (0.1, 0.3, 0.6, 1):
        yield simulation(size)
    for kind in (SKEWED, LOGGED, WEIGHTED, ALL, GAPPY):
        yield simulation(0.3, kind)
    for kind in ("", SKEWED, ALL):
        yield simulation(0.3, kind, "20 × 20 grid")
