"""Categories, parts of a whole and domains."""

from collections.abc import Iterator
from functools import cache, partial

import numpy as np
import pandas as pd
from scipy import stats

import eigenatlas as ea
from benchmarks.error_rates import data
from benchmarks.error_rates.claims.components import BOTH_FOUND, EIGENVALUE, FALSE_COMPONENT
from benchmarks.error_rates.data import Random
from benchmarks.error_rates.simulation import Claim, Simulation

ODD = Claim("An ordinary row is odd", 0.02)

# The shares of each variable's categories. The other variables are numbers.
EVEN = [[0.5, 0.5], [0.2, 0.8], [0.3, 0.4, 0.3], [0.2] * 5, [0.125] * 8, [0.7, 0.3], [0.25] * 4]
RARE = [[0.97, 0.03], [0.01, 0.99], [0.6, 0.3, 0.05, 0.03, 0.01, 0.01]] * 2 + [[0.4, 0.4] + [0.02] * 10]
KINDS = ("categories", "rare categories", "categories with weights and gaps", "parts", "domains")
PART_SPREADS = np.array([0.3, 0.5, 1, 0.4, 0.8, 1.5, 0.5, 0.3, 1, 0.6])
CELLS = "500 cells"


def _analysis(kind: str, values: np.ndarray, random: Random, place: str | None = None, **options):
    """That of ten standard normal variables, once they are turned into this kind."""
    table = pd.DataFrame(values).add_prefix("v")
    if kind == "parts":
        table, options["parts"] = np.exp(table * PART_SPREADS), "v*"
    elif kind == "domains":
        options["codebook"] = pd.DataFrame({"name": table.columns, "domain": list("aaaabbaaab")})
    else:
        names = options["categorical"] = ["v0", "v1", "v2", "v3", "v4", "v6", "v7"]
        for name, shares in zip(names, RARE if kind == "rare categories" else EVEN, strict=True):
            table[name] = np.digitize(table[name], stats.norm.ppf(np.cumsum(shares)[:-1]))
        if "gaps" in kind:
            table[names] = data.with_gaps(table[names].to_numpy(), random, 0.1)
            table["w"], options["row_weights"] = random.lognormal(0, 0.6, len(table)), "w"
    if place is not None:
        table = table.set_geometry(data.map_of(place).shapes.to_numpy(), crs=data.map_of(place).shapes.crs)
    options = {"resamples": 0, "mapped": 0, "seed": int(random.integers(2**31))} | options
    return ea.analyze(table, [name for name in table if name[0] == "v"], gaps="none", **options)


def unrelated(kind: str, rows: int, random: Random) -> dict[Claim, object]:
    return {FALSE_COMPONENT: _analysis(kind, random.standard_normal((rows, 10)), random).pca.n_selected_ > 0}


def smooth(kind: str, field: str, random: Random) -> dict[Claim, object]:
    values = stats.zscore(data.map_of(CELLS).field(field, random, 10))
    return {FALSE_COMPONENT: _analysis(kind, values, random, CELLS).pca.n_selected_ > 0}


@cache
def _first_eigenvalue(kind: str) -> float:
    random = np.random.default_rng(0)
    return _analysis(kind, data.with_factors(random.standard_normal((200_000, 12))), random).pca.eigenvalues_[
        0
    ]


def planted(kind: str, random: Random) -> dict[Claim, object]:
    analysis = _analysis(kind, data.with_factors(random.standard_normal((500, 12))), random, resamples=200)
    _, low, high = analysis.bootstrap.eigenvalues.iloc[0]
    return {
        BOTH_FOUND: analysis.pca.n_selected_ >= 2,
        EIGENVALUE: low <= _first_eigenvalue(kind) <= high,
        ODD: analysis.diagnostics.table["odd"].to_numpy(bool),
    }


def simulations() -> Iterator[Simulation]:
    for kind in KINDS:
        for rows in (60, 500):
            yield Simulation(f"unrelated {kind}, {rows} rows", partial(unrelated, kind, rows), 200)
        yield Simulation(f"two factors, {kind}, 500 rows", partial(planted, kind), 100)
    for kind in ("categories", "rare categories", "parts"):
        for field in ("SAR 0.9", "exponential 0.1"):
            yield Simulation(f"unrelated {kind}, {field}, {CELLS}", partial(smooth, kind, field), 60)
