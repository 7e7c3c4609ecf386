"""A result, with what several parts of its report need and should work out only once."""

from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from eigenatlas import plot

if TYPE_CHECKING:
    from eigenatlas.analysis.component_result import Analysis
    from eigenatlas.analysis.map_result import EigenmapAnalysis

PANEL_PIXELS = 220


@dataclass(frozen=True, eq=False)
class Subject:
    analysis: "Analysis"

    @property
    def fit(self) -> Any:
        return self.analysis.fit

    @cached_property
    def rows(self) -> Any:
        """The rows as figures need them to work out their scores."""
        return self.analysis.method.rows_to_project(self.analysis)

    @cached_property
    def groups(self) -> pd.Series | None:
        """What colours the rows in figures: the user's groups, or else whether a row is supplementary."""
        analysis = self.analysis
        if analysis.groups is not None or analysis.settings.supplementary_rows is None:
            return analysis.groups
        parts = np.where(analysis.fit_rows.used, "In the fit", "Outside the fit")
        return pd.Series(parts, analysis.dataset.table.index, name="Rows")

    @property
    def sampling(self) -> str:
        """What to add to the caption of a figure of rows, if it shows only some."""
        analysis = self.analysis
        if not analysis.is_sampled:
            return ""
        return f" Drawn from a sample of {len(analysis.dataset.table):,} of the {analysis.total_rows:,} rows."

    @property
    def has_map(self) -> bool:
        return self.analysis.geography is not None and self.analysis.shapes is not None

    @cached_property
    def outlines(self) -> "plot.Outlines":
        return plot.Outlines.of(self.analysis.shapes)


@dataclass(frozen=True, eq=False)
class MapSubject:
    analysis: "EigenmapAnalysis"

    @cached_property
    def outlines(self) -> "plot.Outlines":
        """The shapes, with as much detail as one map in a grid can show."""
        return plot.Outlines.of(self.analysis.shapes, PANEL_PIXELS)
