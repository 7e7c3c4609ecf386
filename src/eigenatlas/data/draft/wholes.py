"""Columns that are shares of one whole."""

import numpy as np
import pandas as pd

from eigenatlas.notes import Note, Setting, caution
from eigenatlas.phrases import listed

FEWEST_PARTS = 3
MOST_COLUMNS = 500
ROWS_TO_FIND_SUMS = 500
# Shares that are rounded to whole percentages miss 100 by about this much of it.
ROUNDING = 0.015


def find_wholes(sample: pd.DataFrame) -> list[tuple[list[str], float]]:
    """The runs of neighbouring columns that add up to the same amount in every row, each with that amount."""
    if not FEWEST_PARTS <= sample.shape[1] <= MOST_COLUMNS:
        return []
    values = sample.head(ROWS_TO_FIND_SUMS).to_numpy(dtype=float, na_value=np.nan)
    values = values[np.isfinite(values).all(axis=1)]
    if len(values) < 10:
        return []
    # Ones and zeros that add up to 1 are one variable's categories.
    usable = (
        (values >= 0).all(axis=0) & ~np.isin(values, (0, 1)).all(axis=0) & (np.abs(values) < 1e9).all(axis=0)
    )
    values = np.pad(values * usable, ((0, 0), (1, 0)))
    # Entry (i, j) of each matrix is that of the columns from i up to j.
    mean, own, unusable, count = (
        np.subtract.outer(sums, sums).T
        for sums in np.cumsum(
            [values.mean(axis=0), values.var(axis=0), [0, *~usable], np.ones(len(usable) + 1)], axis=1
        )
    )
    products = np.cov(values.cumsum(axis=1).T)
    variance = np.add.outer(products.diagonal(), products.diagonal()) - 2 * products
    steady = (count >= FEWEST_PARTS) & (unusable == 0) & (variance < (ROUNDING * mean) ** 2)
    steady &= (variance < 0.01 * own) & (own > 1e-12 * products.max())
    starts, stops = np.nonzero(steady)
    found: list[tuple[list[str], float]] = []
    # The steadiest run is the whole. One with a small part too few or too many is less steady.
    for run in np.lexsort([stops - starts, (variance[steady] / own[steady]).round(9)]):
        names = list(sample.columns[starts[run] : stops[run]])
        if not any(set(names) & set(taken) for taken, _ in found):
            found.append((names, float(mean[starts[run], stops[run]])))
    return found


def whole_notes(sample: pd.DataFrame) -> list[str]:
    """A note on each whole among these variables. It is a caution if wholes make up most of them."""
    wholes = find_wholes(sample)
    kind = caution if 2 * sum(len(names) for names, _ in wholes) > sample.shape[1] else Note
    return [
        kind(
            f"{listed(names)} add up to {float(f'{total:.2g}'):,.12g} in every row. One can rise only if others "
            "fall, and the components take that for a finding. ",
            Setting("parts"),
            " analyses such columns as parts of a whole.",
        )
        for names, total in wholes
    ]
