"""The option ``orient``: choosing a component's sign so that a named variable counts as high on it."""

from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np

from eigenatlas.arrays import Floats
from eigenatlas.errors import InputError
from eigenatlas.notes import Note, Setting
from eigenatlas.phrases import listed

ORIENT = Setting("orient")
# Correlations below these sizes count as zero, and as too weak to give a steady direction.
UNCORRELATED, WEAK = 1e-8, 0.1


def orientations(orient: Any) -> Mapping[str | int, Hashable]:
    """``orient`` as a mapping from component to variable."""
    if isinstance(orient, Mapping):
        return orient
    if not isinstance(orient, Hashable):
        raise InputError(
            ORIENT, f" must be a variable's name, or map components to variables, not {orient!r}."
        )
    return {} if orient is None else {0: orient}


def orientation_signs(fit: Any) -> tuple[Floats, list[str]]:
    """The ±1 for each component that makes it correlate positively with its variable, and notes on weak ones."""
    asked = orientations(fit.orient)
    variables = {fit.component_position(component): variable for component, variable in asked.items()}
    if len(variables) < len(asked):
        raise InputError(ORIENT, f" names one component twice among {listed(map(repr, asked))}.")
    signs = np.ones(fit.n_components_)
    notes: list[str] = []
    for position, variable in variables.items():
        r = fit.correlations_.iloc[fit.variables_.get_loc(variable), position]
        name = fit.component_names_[position]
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
        signs[position] = np.sign(r)
    return signs, notes
