"""Fits and tables with the codebook's labels in place of the columns' names. Results themselves keep the names."""

import re
from collections.abc import Mapping
from copy import copy
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import pandas as pd

from eigenatlas.report.blocks import Table

if TYPE_CHECKING:
    from eigenatlas.analysis.component_result import Analysis

# The heading of a table's rows, or the name of its columns, where those are columns of the data.
VARIABLE = "variable"


def labelled_fit(fit: Any, labels: Mapping[str, str]) -> Any:
    """An estimator that shares this one's numbers, and knows its variables by their labels."""
    if not labels:
        return fit
    labelled = copy(fit)
    labelled.variables_ = fit.variables_.map(lambda name: labels.get(name, name))
    return labelled


def labelled_table(table: Table, labels: Mapping[str, str]) -> Table:
    """The table with labels along every axis that is called `VARIABLE`."""
    frame: pd.DataFrame = table.frame
    for axis, names in (("index", frame.index.names), ("columns", frame.columns.names)):
        if labels and VARIABLE in names:
            frame = frame.rename(labels, axis=axis, level=VARIABLE)
    return replace(table, frame=frame)


def step_phrases(analysis: "Analysis") -> list[str]:
    """What was done to the values, in order, each as a phrase that can follow "after"."""
    labels, preprocess = analysis.roles.labels, analysis.settings.preprocess
    # The steps for spectra are told together, as they were typed.
    phrases = [step.phrase for step in analysis.inputs.plan.steps if hasattr(step, "phrase")]
    if labels:
        names = "|".join(map(re.escape, sorted(analysis.roles.entries, key=len, reverse=True)))
        name = re.compile(f"(?<= )({names})(?=,| and |$)")
        phrases = [name.sub(lambda found: labels.get(found[0], found[0]), each) for each in phrases]
    return [*phrases, *[f"preprocessing ({', '.join(preprocess)})"] * bool(preprocess)]
