"""Fits and tables with the codebook's labels in place of the columns' names. Results themselves keep the names."""

from collections.abc import Mapping
from copy import copy
from dataclasses import replace
from typing import Any

import pandas as pd

from eigenatlas.report.blocks import Table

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
