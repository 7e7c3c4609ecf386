"""Checks on option values, with one wording for each kind of mistake."""

from collections.abc import Collection
from math import isfinite
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

from eigenatlas.errors import InputError
from eigenatlas.notes import Part, Setting
from eigenatlas.phrases import listed

if TYPE_CHECKING:
    from numpy.random import Generator

Choice = TypeVar("Choice")
Seed: TypeAlias = "int | Generator | None"
# The setting that the estimators' messages name most.
COMPONENTS = Setting("components", argument="n_components")


def one_of(name: Part, value: Choice, choices: Collection[object]) -> Choice:
    """``value``, if it is among ``choices``."""
    if value not in list(choices):
        allowed = listed(map(repr, choices), limit=None, conjunction="or")
        raise InputError(name, f" must be {allowed}, not {value!r}.")
    return value


def whole_number(name: Part, value: Any, minimum: int = 1) -> int:
    """``value``, if it is an integer of at least ``minimum``."""
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < minimum:
        raise InputError(name, f" must be a whole number of at least {minimum}, not {value!r}.")
    return int(value)


def positive_number(name: Part, value: Any) -> float:
    """``value``, if it is finite and above zero."""
    if isinstance(value, bool) or not isinstance(value, Real) or not isfinite(value) or value <= 0:
        raise InputError(name, f" must be a number above zero, not {value!r}.")
    return float(value)


def fraction(name: Part, value: Any) -> float:
    """``value``, if it lies strictly between 0 and 1."""
    if not isinstance(value, Real) or not 0 < float(value) < 1:
        raise InputError(name, f" must lie between 0 and 1, not {value!r}.")
    return float(value)


def seed_of(seed: Seed) -> int:
    """The whole number from which every block of work derives its own random numbers.

    A whole number stays as it is. A NumPy generator gives one draw, and None gives a fresh number each time.
    So call this once for each fit or test, and keep the result.

    >>> seed_of(7)
    7
    """
    if isinstance(seed, Integral) and not isinstance(seed, bool) and int(seed) >= 0:
        return int(seed)
    # The command line imports this module for its help, which must not wait for NumPy.
    import numpy as np

    if seed is None or isinstance(seed, np.random.Generator):
        return int(np.random.default_rng(seed).integers(2**32))
    raise InputError(
        Setting("seed"), f" must be a whole number of at least 0, a NumPy Generator or None, not {seed!r}."
    )
