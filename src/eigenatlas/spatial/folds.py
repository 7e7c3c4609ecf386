"""Which sites to hold out."""

import numpy as np

from eigenatlas.arrays import Integers

FOLDS = 5
ENOUGH_HELD_OUT = 1000


def folds_of(places: Integers, seed: int) -> tuple[Integers, int]:
    """A random fold for each row, and how many of the folds are worth holding out in turn.

    ``places`` numbers the rows' places from 0. Rows at one place share a fold, so that none is
    predicted from its own place.
    """
    distinct = int(places.max()) + 1
    folds = (np.random.default_rng(seed).permutation(distinct) % FOLDS)[places]
    return folds, min(-(-FOLDS * ENOUGH_HELD_OUT // distinct), FOLDS, distinct)
