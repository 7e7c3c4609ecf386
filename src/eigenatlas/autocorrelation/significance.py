"""From tails to p-values, and from many p-values to one cutoff."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from eigenatlas.arrays import Floats, Integers
from eigenatlas.errors import InputError
from eigenatlas.phrases import counted
from eigenatlas.validation import fraction, one_of

ALTERNATIVES = ("two-sided", "directed", "greater", "less")
CORRECTIONS = ("fdr", "bonferroni", None)


def sides(alternative: str) -> int:
    """What the chosen tail is multiplied by."""
    return 2 if alternative == "two-sided" else 1


def chosen_tail(upper: Any, lower: Any, alternative: str) -> Any:
    """The tail that the test looks at. The upper one is that of positive autocorrelation."""
    if alternative == "greater":
        return upper
    return lower if alternative == "less" else np.minimum(upper, lower)


def tail_p_value(upper: Any, lower: Any, alternative: str) -> Floats:
    """The p-value when ``upper`` is the chance of the observed value or more, and ``lower`` of it or less."""
    return np.minimum(1.0, sides(alternative) * chosen_tail(upper, lower, alternative))


def permutation_p_value(upper: Integers, lower: Integers, draws: Integers | int, alternative: str) -> Floats:
    """The p-value when ``upper`` of the draws were at or above the observed value, ``lower`` at or below."""
    return np.minimum(1.0, sides(alternative) * (chosen_tail(upper, lower, alternative) + 1) / (draws + 1))


def normal_p_value(z: ArrayLike, alternative: str = "two-sided") -> Floats:
    """The p-value of a standard normal deviate that is positive for positive autocorrelation.

    Args:
        z: One deviate or several.
        alternative: As in `moran`.

    Returns:
        One p-value for each deviate.

    Examples:
        >>> from eigenatlas.autocorrelation import normal_p_value
        >>> round(float(normal_p_value(1.96)), 3)
        0.05
    """
    from scipy.special import ndtr

    one_of("alternative", alternative, ALTERNATIVES)
    deviate = np.asarray(z, dtype=float)
    return tail_p_value(ndtr(-deviate), ndtr(deviate), alternative)


def checked_correction(correction: str | None) -> str | None:
    """``correction`` as results hold it. The command line spells None as "none"."""
    return one_of("correction", None if correction == "none" else correction, CORRECTIONS)


def significance_cutoff(p_values: ArrayLike, alpha: float = 0.05, correction: str | None = "fdr") -> float:
    """The level at or below which a p-value is significant, given that there are many tests.

    Args:
        p_values: One per test. Missing ones do not count as tests.
        alpha: The error rate to keep.
        correction: ``"fdr"`` is Benjamini and Hochberg's step-up rule: with n tests, the largest
            α·r/n that the r-th smallest p-value does not exceed, or α/n if there is none.
            ``"bonferroni"`` is α/n, and None is α.

    Returns:
        The cutoff, which is at most ``alpha``.

    Examples:
        >>> from eigenatlas.autocorrelation import significance_cutoff
        >>> round(significance_cutoff([0.02, 0.021, 0.03, 0.9]), 4)
        0.0375
    """
    alpha, correction = fraction("alpha", alpha), checked_correction(correction)
    p = np.asarray(p_values, dtype=float).ravel()
    p = p[~np.isnan(p)]
    if invalid := int(np.count_nonzero((p < 0) | (p > 1))):
        raise InputError(f"A p-value lies between 0 and 1, unlike {counted(invalid, 'value')} given.")
    tests = 1 if correction is None else max(len(p), 1)
    # A permutation p-value often equals its bound, and rounding must not decide on which side it falls.
    leeway = 1 + 1e-12
    small = np.sort(p[p <= alpha * leeway])
    ranks = np.arange(1, len(small) + 1) if correction == "fdr" else np.ones(len(small))
    bounds = alpha * ranks / tests
    passed = np.flatnonzero(small <= bounds * leeway)
    return float(max(bounds[passed[-1]], small[passed[-1]])) if len(passed) else alpha / tests
