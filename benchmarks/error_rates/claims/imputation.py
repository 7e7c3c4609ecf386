"""Components, intervals and limits after imputation."""

from functools import partial

import numpy as np
from scipy.stats import rankdata

import eigenatlas as ea
from benchmarks.error_rates.data import FACTOR_LOADINGS, NOISE, map_of, with_factors, with_gaps
from benchmarks.error_rates.simulation import Claim, Simulation
from eigenatlas.linalg.null import EXCHANGEABLE_ROWS

COMPONENT = Claim("Imputed unrelated variables get a component", 0.05)
BARTLETT = Claim("Bartlett's test on them has p ≤ 0.05", 0.05)
BOTH = Claim("Both planted factors are found after imputation", 0.8, at_least=True)
EIGENVALUE = Claim("The 95% interval after imputation covers λ₁", 0.95, at_least=True)
LOADING = Claim("The 95% interval after imputation covers a loading of PC1", 0.95, at_least=True)
RANK = Claim("The 95% interval after imputation covers a row's rank", 0.95, at_least=True)
ODD = Claim("A new complete row is odd for an imputed fit", 0.02)
FIRST_EIGENVALUE, FIRST_LOADINGS = 1 + 5 * 0.8**2, (FACTOR_LOADINGS[:, 0] > 0) / np.sqrt(6)


def in_a_block(table, random):
    """Half of the rows lack every other variable."""
    return np.where(np.outer(random.random(len(table)) < 0.5, np.arange(table.shape[1]) % 2), np.nan, table)


def independent(noise, random, columns):
    return NOISE[noise](random, (150, columns)), EXCHANGEABLE_ROWS


def smooth(field, random, columns):
    on = map_of("500 cells")
    return on.field(field, random, columns), on.null


def unrelated(draw, gaps, random):
    values, null = draw(random, 10)
    pca = ea.PCA("parallel", missing="impute").fit(gaps(values, random), null=null)
    found = {COMPONENT: pca.n_selected_ > 0}
    return found | {BARTLETT: ea.pca.adequacy(pca).p_value <= 0.05} if null is EXCHANGEABLE_ROWS else found


def planted(draw, gaps, random):
    values, null = draw(random, 12)
    whole = with_factors(values)
    X = gaps(whole, random)
    pca = ea.PCA("parallel", missing="impute").fit(X, null=null)
    sure = ea.pca.bootstrap(pca, X, 200, seed=random)
    ranks = ea.pca.ranked_index(pca, X, bootstrap=sure).table
    true_ranks = rankdata(-whole @ FIRST_LOADINGS)
    found = {
        BOTH: pca.n_selected_ == 2,
        EIGENVALUE: sure.eigenvalues["low"].iloc[0] <= FIRST_EIGENVALUE <= sure.eigenvalues["high"].iloc[0],
        LOADING: (sure.loadings_low["PC1"] <= FIRST_LOADINGS) & (sure.loadings_high["PC1"] >= FIRST_LOADINGS),
        RANK: ((ranks["rank_low"] <= true_ranks) & (true_ranks <= ranks["rank_high"])).dropna(),
    }
    if null is EXCHANGEABLE_ROWS:
        found[ODD] = ea.pca.row_diagnostics(pca, with_factors(draw(random, 12)[0]), training=False).table[
            "odd"
        ]
    return found


def simulations():
    for name, draw, gaps, trials in [
        ("150 normal rows, 20% gaps", partial(independent, "normal"), with_gaps, 100),
        ("150 log-normal rows, 20% gaps", partial(independent, "log-normal"), with_gaps, 60),
        ("150 normal rows, gaps in a block", partial(independent, "normal"), in_a_block, 60),
        ("SAR 0.9 on 500 cells, 20% gaps", partial(smooth, "SAR 0.9"), with_gaps, 60),
        ("exponential 0.1 on 500 cells, 20% gaps", partial(smooth, "exponential 0.1"), with_gaps, 60),
    ]:
        yield Simulation(f"unrelated, {name}", partial(unrelated, draw, gaps), 2 * trials)
        yield Simulation(f"two factors, {name}", partial(planted, draw, gaps), trials)
