"""Checks on the estimator's parameters, made before any work."""

import re
from collections.abc import Collection, Hashable, Mapping
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd

from eigenatlas.errors import InputError
from eigenatlas.labels import require_columns
from eigenatlas.pca.fitted import numbered
from eigenatlas.pca.selection import RULES
from eigenatlas.phrases import counted, listed
from eigenatlas.validation import one_of, whole_number


def check_options(pca: Any, variables: pd.Index) -> None:
    """Refuse parameters that cannot be used with these variables."""
    _check_components(pca.n_components, len(variables))
    one_of("scale", pca.scale, (True, False))
    one_of("whiten", pca.whiten, (True, False))
    one_of("rotation", pca.rotation, (None, "varimax"))
    one_of("missing", pca.missing, ("raise", "drop", "impute"))
    whole_number("ddof", pca.ddof, 0)
    whole_number("min_components", pca.min_components)
    if pca.names is not None:
        _check_names(pca.names, len(variables))
    if pca.orient is not None:
        require_columns(orientations(pca.orient).values(), variables, "the fit, to orient a component by")


def fixed_count(n_components: object) -> int | None:
    """``n_components`` if it is a count, and None if the eigenvalues decide."""
    return int(n_components) if isinstance(n_components, Integral) else None


def orientations(orient: Any) -> Mapping[str | int, Hashable]:
    """``orient`` as a mapping from component to variable."""
    if isinstance(orient, Mapping):
        return orient
    if not isinstance(orient, Hashable):
        raise InputError(f"orient must be a variable's name, or map components to variables, not {orient!r}.")
    return {} if orient is None else {0: orient}


def oriented_positions(fit: Any) -> dict[int, Hashable]:
    """The variable that orients each component of a fit, by the component's position."""
    asked = orientations(fit.orient)
    positions = {fit.component_position(component): variable for component, variable in asked.items()}
    if len(positions) < len(asked):
        raise InputError(f"orient (--orient) names one component twice among {listed(map(repr, asked))}.")
    return positions


def _check_components(value: Any, columns: int) -> None:
    count = fixed_count(value)
    if count is not None and count > columns:
        raise InputError(
            f"n_components={count} (--components) is more than the table's {counted(columns, 'variable')}."
        )
    is_count = count is not None and count >= 1 and not isinstance(value, bool | np.bool_)
    is_share = count is None and isinstance(value, Real) and 0 < float(value) <= 1
    if not (value is None or is_count or is_share or (isinstance(value, str) and value in RULES)):
        raise InputError(
            "n_components (--components) must be a count of at least 1, a share between 0 and 1, "
            f"{listed(map(repr, RULES), conjunction='or')}, not {value!r}."
        )


def _check_names(names: Any, columns: int) -> None:
    is_list = isinstance(names, Collection) and not isinstance(names, str | Mapping | set)
    if not is_list or not all(isinstance(name, str) and name.strip() for name in names):
        raise InputError(f"names (--names) must be a list of names that are not empty, not {names!r}.")
    everything = pd.Index([*names, *numbered(columns)[len(names) :]])
    for number, name in enumerate(names, start=1):
        if re.fullmatch(r"PC\d+", name) and name != f"PC{number}":
            raise InputError(
                f"names (--names) cannot call component {number} {name!r}, which means another one."
            )
    if not everything.is_unique:
        repeated = everything[everything.duplicated()].unique()
        raise InputError(f"names (--names) would give two components the name {listed(map(repr, repeated))}.")
