"""Local Moran, local Geary and neighbour match, on variables without a pattern."""

from functools import partial

import eigenatlas as ea
from benchmarks.error_rates.claims.global_autocorrelation import COLUMNS
from benchmarks.error_rates.data import map_of
from benchmarks.error_rates.simulation import Claim, Simulation

# Enough for one of 100 rows to pass either correction with room to spare.
DRAWS = 9_999


def trial(noise, random):
    on = map_of("100 cells")
    table, seed = COLUMNS[noise](random, (len(on), 3)), int(random.integers(2**31))
    found = {}
    for result in (
        ea.local_moran(table[:, 0], on.weights, DRAWS, seed=seed),
        ea.local_geary(table, on.weights, DRAWS, seed=seed),
        ea.neighbor_match(table, on.sites),
    ):
        p_values = result.table["p_value"].dropna()
        found[Claim(f"{result.method}: a row has p ≤ 0.05", 0.05)] = p_values <= 0.05
        # Whatever passes Bonferroni's cutoff passes this one, so the rate holds for that too.
        found[Claim(f"{result.method}: any row is significant after correction", 0.05)] = (
            p_values.min() <= result.cutoff
        )
    return found


def simulations():
    for noise in COLUMNS:
        yield Simulation(f"{noise}, 100 cells", partial(trial, noise), 100)
