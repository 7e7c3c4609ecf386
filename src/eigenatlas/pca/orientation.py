"""The option ``orient``: choosing a component's sign so that a named variable counts as high on it."""

from collections.abc import Hashable, Mapping
from typing import Any, TypeAlias

import numpy as np

from eigenatlas.arrays import Floats
from eigenatlas.errors import InputError
from eigenatlas.notes import Note, Setting
from eigenatlas.phrases import listed

Orient: TypeAlias = Hashable | Mapping[Any, Hashable | Mapping[Any, int]] | None

ORIENT = Setting("orient")
# Correlations below these sizes count as zero, and as too weak to give a steady direction.
UNCORRELATED, WEAK = 1e-8, 0.1


def orientations(orient: Any) -> dict[str | int | None, Mapping[Hashable, int]]:
    """``orient`` as a mapping from component to variables with their signs. None stands for all the others."""
    if not isinstance(orient, Mapping | Hashable):
        raise InputError(
            ORIENT, f" must be a variable's name, or map components to variables, not {orient!r}."
        )
    asked = orient if isinstance(orient, Mapping) else {} if orient is None else {0: orient}
    signed = {key: each if isinstance(each, Mapping) else {each: 1} for key, each in asked.items()}
    if any(not signs or set(signs.values()) - {1, -1} for signs in signed.values()):
        raise InputError(ORIENT, f" takes 1 or -1 for each of several variables, not {orient!r}.")
    return signed


def agreement(fit: Any, position: int, signs: Mapping[Hashable, int]) -> float:
    """A component's mean correlation with these variables, each taken with its sign."""
    r = fit.correlations_.to_numpy()[:, position]
    return float(np.mean([sign * r[fit.variables_.get_loc(name)] for name, sign in signs.items()]))


def orientation_signs(fit: Any) -> tuple[Floats, list[str]]:
    """The ±1 for each component that makes it agree with its variables, and notes on weak ones."""
    asked = orientations(fit.orient)
    others = asked.pop(None, None)
    named = {fit.component_position(component): signs for component, signs in asked.items()}
    if len(named) < len(asked):
        raise InputError(ORIENT, f" names one component twice among {listed(map(repr, asked))}.")
    signs = np.ones(fit.n_components_)
    notes: list[str] = []
    for position, name in enumerate(fit.component_names_):
        if (variables := named.get(position, others)) is None:
            continue
        r = agreement(fit, position, variables)
        signs[position] = -1 if r <= -UNCORRELATED else 1
        if position not in named:
            continue
        variable = next(iter(variables)) if len(variables) == 1 else f"the sum of {listed(variables)}"
        if abs(r) < UNCORRELATED:
            raise InputError(f"{variable!r} is uncorrelated with {name}, so ", ORIENT, " cannot use it.")
        if abs(r) < WEAK:
            notes.append(
                Note(
                    f"{name} is oriented by {variable}, which hardly correlates with it (r = {abs(r):.2f}); "
                    "a stronger variable in ",
                    ORIENT,
                    " gives a steadier direction.",
                )
            )
    return signs, notes
