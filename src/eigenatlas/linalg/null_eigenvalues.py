"""The eigenvalues that independent columns reach by chance, from a table's shape alone."""

from functools import lru_cache

import numpy as np

from eigenatlas.arrays import Floats

PERCENTILE = 0.95
NORMAL_PERCENTILE = 1.6449
DRAWS = 1000
# From this many eigenvalues on, their limiting law is as close as a simulation, and costs nothing.
LARGE_ORDER = 25
LARGEST_EXACT_DRAW = 1500


@lru_cache(maxsize=16)
def null_percentiles(rows: int, columns: int, seed: int) -> Floats:
    """The 95th percentile of each eigenvalue of the correlation matrix of independent normal columns."""
    freedom = max(rows - 1, 1)
    if min(freedom, columns) >= LARGE_ORDER:
        percentiles = _from_limiting_law(freedom, columns)
    else:
        percentiles = np.quantile(
            _simulated(freedom, columns, np.random.default_rng(seed)), PERCENTILE, axis=0
        )
    percentiles.flags.writeable = False
    return percentiles


def _triangles(rows: int, columns: int, random: np.random.Generator) -> Floats:
    """The R of the QR factorisation of normal tables, drawn directly, at a cost that ignores ``rows``."""
    steps = np.arange(min(rows, columns))
    factors = np.triu(random.standard_normal((DRAWS, len(steps), columns)))
    factors[:, steps, steps] = np.sqrt(random.chisquare(rows - steps, (DRAWS, len(steps))))
    return factors


def _simulated(freedom: int, columns: int, random: np.random.Generator) -> Floats:
    exact = freedom >= columns or freedom * columns <= LARGEST_EXACT_DRAW
    if exact:
        factors = _triangles(freedom, columns, random)
        factors /= np.linalg.norm(factors, axis=1, keepdims=True)
    else:
        factors = _triangles(columns, freedom, random)
    values = np.linalg.eigvalsh(factors @ factors.mT)[:, ::-1]
    if exact:
        return values
    # A very wide table is drawn transposed. Standardising would fix the sum and narrow the spread.
    relative = values / values.mean(axis=1, keepdims=True)
    return columns / freedom * (1 + (relative - 1) * np.sqrt(freedom / (freedom + 2)))


def _from_limiting_law(freedom: int, columns: int) -> Floats:
    """Each eigenvalue's place under the Marchenko-Pastur law, plus its normal scatter about that place.

    The halves and quarters are the finite-size terms for real matrices. With them, and the constant in
    the scatter, the first percentile meets the Tracy-Widom law's.
    """
    order, longer = sorted((freedom, columns))
    centre, radius = longer + order - 1, 2 * np.sqrt((longer - 0.5) * (order - 0.5))
    # Along x = centre + radius·cos(angle) the density is smooth, even at the edges.
    edges = np.linspace(0, np.pi, 4097)
    middles = (edges[1:] + edges[:-1]) / 2
    per_angle = (radius * np.sin(middles)) ** 2 / (2 * np.pi * (centre + radius * np.cos(middles)))
    above = np.concatenate([[0], np.cumsum(per_angle) * edges[1]])
    ranks = np.arange(order) + 0.25
    angles = np.interp(ranks, above, edges)
    places = centre + radius * np.cos(angles)
    spacing = 2 * np.pi * places / (radius * np.sin(angles))
    # Standardising narrows both the scatter and the spread. The terms in 0.18, 2.55 and 2.83 say by how
    # much; they are fitted to simulations, and fade as the order grows.
    scatter = spacing * np.sqrt(
        0.33 - 0.18 / order ** (2 / 3) + np.log(ranks * ranks[::-1] / order) / np.pi**2
    )
    narrowing = np.sqrt(order / (order + 2.55 + 2.83 * np.sqrt(order / longer)))
    relative = (places + NORMAL_PERCENTILE * scatter) / longer
    return longer / freedom * np.minimum.accumulate(1 + (relative - 1) * narrowing)
