"""Checks on the estimator's parameters, made before any work."""

import re
from collections.abc import Collection, Mapping
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd

from eigenatlas.errors import InputError
from eigenatlas.labels import require_columns
from eigenatlas.linalg.solvers import Divisors
from eigenatlas.notes import Setting
from eigenatlas.pca.balance import Balance
from eigenatlas.pca.fitted import numbered
from eigenatlas.pca.orientation import orientations
from eigenatlas.pca.selection import RULES
from eigenatlas.phrases import counted, listed
from eigenatlas.validation import COMPONENTS, one_of, whole_number


def check_options(pca: Any, variables: pd.Index) -> None:
    """Refuse parameters that cannot be used with these variables."""
    _check_components(pca.n_components, len(variables))
    if not isinstance(pca.scale, Balance | Divisors):
        one_of(Setting("scale"), pca.scale, (True, False))
    one_of(Setting("whiten"), pca.whiten, (True, False))
    one_of(Setting("rotation"), pca.rotation, (None, "varimax"))
    one_of(Setting("missing"), pca.missing, ("raise", "drop", "impute"))
    whole_number(Setting("ddof"), pca.ddof, 0)
    whole_number("min_components", pca.min_components)
    if pca.names is not None:
        _check_names(pca.names, len(variables))
    if pca.orient is not None:
        named = [name for signs in orientations(pca.orient).values() for name in signs]
        require_columns(named, variables, "the fit, to orient a component by")


def fixed_count(n_components: object) -> int | None:
    """``n_components`` if it is a count, and None if the eigenvalues decide."""
    return int(n_components) if isinstance(n_components, Integral) else None


def _check_components(value: Any, columns: int) -> None:
    count = fixed_count(value)
    if count is not None and count > columns:
        raise InputError(
            Setting("components", count, argument="n_components"),
            f" is more than the table's {counted(columns, 'variable')}.",
        )
    is_count = count is not None and count >= 1 and not isinstance(value, bool | np.bool_)
    is_share = count is None and isinstance(value, Real) and 0 < float(value) <= 1
    if not (value is None or is_count or is_share or (isinstance(value, str) and value in RULES)):
        raise InputError(
            COMPONENTS,
            " must be a count of at least 1, a share between 0 and 1, "
            f"{listed(map(repr, RULES), conjunction='or')}, not {value!r}.",
        )


def _check_names(names: Any, columns: int) -> None:
    is_list = isinstance(names, Collection) and not isinstance(names, str | Mapping | set)
    if not is_list or not all(isinstance(name, str) and name.strip() for name in names):
        raise InputError(Setting("names"), f" must be a list of names that are not empty, not {names!r}.")
    everything = pd.Index([*names, *numbered(columns)[len(names) :]])
    for number, name in enumerate(names, start=1):
        if re.fullmatch(r"PC\d+", name) and name != f"PC{number}":
            raise InputError(
                Setting("names"), f" cannot call component {number} {name!r}, which means another one."
            )
    if not everything.is_unique:
        repeated = everything[everything.duplicated()].unique()
        raise InputError(
            Setting("names"), f" would give two components the name {listed(map(repr, repeated))}."
        )
