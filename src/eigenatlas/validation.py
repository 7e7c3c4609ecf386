"""Checks on option values, with one wording for each kind of mistake."""

from collections.abc import Collection
from math import isfinite
from numbers import Integral, Real
from typing import Any, TypeVar

from eigenatlas.errors import InputError
from eigenatlas.notes import Part
from eigenatlas.phrases import listed

Choice = TypeVar("Choice")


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
