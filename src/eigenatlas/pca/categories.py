"""Where the categories that took part in a fit lie on its components."""

from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np
import pandas as pd

from eigenatlas.arrays import Floats

Places = Mapping[Hashable, list[int]]


def category_means(fit: Any, places: Places) -> pd.DataFrame:
    """Each category's mean scores, less those of all rows that have one. ``places`` are the indicators' positions."""
    own = [place for each in places.values() for place in each]
    spreads = 1.0 if getattr(fit, "whiten", False) else np.sqrt(fit.explained_variance_)
    return fit.correlations_.iloc[own] * spreads * _per_correlation(fit)[own, None]


def squared_links(fit: Any, places: Places) -> pd.DataFrame:
    """The share of each component's variance that each variable explains: r² for a number, η² for categories."""
    owners = np.array(fit.variables_, dtype=object)
    factors = np.ones(len(owners))
    for name, own in places.items():
        owners[own], factors[own] = name, 1 - fit.mean_[own]
    return (fit.correlations_**2 * factors[:, None]).groupby(owners, sort=False).sum()


def _per_correlation(fit: Any) -> Floats:
    """An indicator's regression on a score leads from its mean to 1."""
    return (1 - fit.mean_) / np.where(fit.std_ > 0, fit.std_, np.inf)
