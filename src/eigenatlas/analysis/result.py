"""The result of an analysis. It holds numbers; the terminal, the figures and the report only show them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from eigenatlas import pca as toolkit
from eigenatlas import spectra
from eigenatlas.analysis.fitting import SHARING_LOADINGS, find_component
from eigenatlas.analysis.geography import Geography
from eigenatlas.analysis.methods import SpatialFit
from eigenatlas.analysis.model import Model, diagnostic_columns
from eigenatlas.analysis.reading import Supplementary
from eigenatlas.analysis.roles import Roles
from eigenatlas.analysis.rows import FitRows
from eigenatlas.analysis.settings import Settings
from eigenatlas.analysis.spectral import Spectra
from eigenatlas.arrays import Floats, Integers
from eigenatlas.data.shapes import shapes_of
from eigenatlas.linalg import Moments
from eigenatlas.pca import PCA, Bootstrap, RankedIndex, RowDiagnostics
from eigenatlas.phrases import counted, listed
from eigenatlas.summaries import Summarized

ODD_ROWS_EXPLAINED = 20
MOST_CORRELATED_VARIABLES = 300


def oddest_positions(diagnostics: RowDiagnostics) -> tuple[Integers, Floats]:
    """The rows furthest beyond a limit, worst first, and their T² and Q as multiples of the limits."""
    table, limits = diagnostics.table, (diagnostics.t2_limit, diagnostics.q_limit)
    odd = np.flatnonzero(table["odd"].to_numpy(dtype=bool, na_value=False))
    excess = np.nan_to_num(table[["t2", "q"]].iloc[odd].to_numpy() / limits)
    worst = np.argsort(-excess.max(axis=1, initial=0), kind="stable")[:ODD_ROWS_EXPLAINED]
    return odd[worst], excess[worst]


@dataclass(frozen=True, repr=False, eq=False)
class Analysis(Summarized):
    """Everything that `analyze` found. Tables of rows have the input's rows, in its order and with its index.

    Attributes:
        table: The input.
        settings: The options as they were given.
        roles: The part that each column played.
        values: The variables after preparation, as the estimator saw them.
        fit_rows: Which rows the fit used, and their weights.
        model: The fit, ready to score other tables or to be saved.
        pca: The ordinary `PCA`. Under a spatial method, it still sets the number of components and the odd rows.
        scores: One column for each component. Rows with gaps have none.
        plane: The positions of the components on the axes of biplots.
        diagnostics: T² and Q of each row, with their limits.
        supplementary: How the columns outside the fit relate to the components.
        bootstrap: Intervals for eigenvalues and loadings, or None for a large table.
        geography: Where the components cluster, or None without shapes or weights.
        spectra: The axis and the bands' importance, or None for an ordinary table.
        spatial: The fit of the spatial ``method``, or None for an ordinary PCA.
        comparison: The four methods side by side, if ``compare`` asked for that.
        notes: Each column or row left out and each choice made, with the option that overrides it.
    """

    table: pd.DataFrame
    settings: Settings
    roles: Roles
    values: pd.DataFrame
    fit_rows: FitRows
    model: Model
    pca: PCA
    scores: pd.DataFrame
    plane: tuple[int, ...]
    diagnostics: RowDiagnostics
    supplementary: Supplementary
    bootstrap: Bootstrap | None
    geography: Geography | None
    spectra: Spectra | None
    spatial: SpatialFit | None
    comparison: pd.DataFrame | None
    notes: list[str]

    @property
    def fit(self) -> Any:
        """The estimator whose loadings describe the components. For a GWPCA, that is its map-wide PCA."""
        return self.pca if self.settings.method in SHARING_LOADINGS else self.model.estimator

    @property
    def rows(self) -> int:
        """How many rows the fit used."""
        return int(self.model.estimator.n_samples_)

    @property
    def total_rows(self) -> int:
        """How many rows the input has."""
        return len(self.table)

    @property
    def is_sampled(self) -> bool:
        """Whether the tables of rows hold only some of the input's rows, as after streaming."""
        return len(self.table) < self.total_rows

    @property
    def rows_judged(self) -> bool:
        """Whether every row was checked against the limits for T² and Q."""
        return True

    @cached_property
    def variables(self) -> list[str]:
        """The names of the analysed variables."""
        return [str(name) for name in self.values.columns]

    @property
    def shapes(self) -> Any:
        """The rows' shapes as a GeoSeries, or None."""
        return shapes_of(self.table)

    @property
    def groups(self) -> pd.Series | None:
        """The column that colours rows, if one was named."""
        return None if self.roles.group is None else self.table[self.roles.group]

    @cached_property
    def labels(self) -> pd.Series:
        """What each row is called: its ``id``, or else a text index, or else its number counting from 1."""
        index = self.table.index
        if self.roles.id is not None:
            column = self.table[self.roles.id].convert_dtypes()
            return column.astype(str).where(column.notna(), "(no name)")
        if pd.api.types.is_integer_dtype(index.dtype):
            numbers = index + 1 if index.name is None else index
            return pd.Series(numbers, index, name=index.name or "row")
        return pd.Series(index.to_flat_index().map(str), index, name=index.name or "row")

    @cached_property
    def rules(self) -> pd.DataFrame:
        """How many components each rule would keep."""
        return toolkit.component_rules(
            self.pca, self.fit_rows.of(self.values), sample_weight=self.fit_rows.weights
        )

    @cached_property
    def close_components(self) -> list[tuple[str, str]]:
        """Pairs of components too close in variance to tell apart."""
        return list(toolkit.close_components(self.pca) if self.bootstrap is None else self.bootstrap.close)

    @cached_property
    def index(self) -> RankedIndex | None:
        """The rows ranked on the component that ``index=`` names, if it names one."""
        if self.settings.index is None:
            return None
        component = find_component(self.pca, self.settings.index)
        return toolkit.ranked_index(self.pca, self.values, component, bootstrap=self.bootstrap)

    @cached_property
    def odd_count(self) -> int:
        """How many rows lie beyond the limit for T² or for Q."""
        return int(self.diagnostics.table["odd"].sum())

    @cached_property
    def oddest_rows(self) -> pd.DataFrame:
        """The rows furthest beyond a limit, by position, with the variables that put them there."""
        table = self.diagnostics.table
        positions, excess = oddest_positions(self.diagnostics)
        result = table[["t2", "q"]].iloc[positions].set_axis(positions)
        if not len(positions):
            return result.assign(label=[], variables=[])
        t2_parts, q_parts = toolkit.odd_variables(self.pca, self.values.iloc[positions])
        parts = np.where(excess[:, :1] >= excess[:, 1:], t2_parts, q_parts)
        causes = [self._largest_parts(row) for row in parts]
        return result.assign(label=self.labels.iloc[positions].to_numpy(), variables=causes)

    def _largest_parts(self, parts: Floats) -> list[str]:
        """Up to three variables whose parts are at least a third of the largest; for spectra, ranges of bands."""
        if self.spectra is not None:
            return list(spectra.stretches(parts, self.spectra.axis, count=2)["range"])
        order = np.argsort(-parts, kind="stable")[:3]
        return list(self.values.columns[order[parts[order] >= parts[order[0]] / 3]])

    @cached_property
    def statistics(self) -> pd.DataFrame:
        """Each variable in the rows of the fit. The mean and standard deviation follow the row weights."""
        values = self.fit_rows.of(self.values)
        low, median, high = values.quantile([0, 0.5, 1]).to_numpy()
        described = {"mean": self.pca.mean_, "sd": self.pca.std_, "min": low, "median": median, "max": high}
        return pd.DataFrame({"gaps": self.values.isna().sum(), **described})

    @cached_property
    def correlations(self) -> pd.DataFrame | None:
        """The correlations among the variables, or None if there are too many to read."""
        if len(self.variables) > MOST_CORRELATED_VARIABLES:
            return None
        moments = self.pca.moments_ or self._moments()
        spread = np.where(moments.constant, np.nan, np.sqrt(moments.squares))
        matrix = (moments.products / np.outer(spread, spread)).clip(-1, 1)
        return pd.DataFrame(matrix, self.values.columns, self.values.columns)

    def _moments(self) -> Moments:
        """A fit with more variables than rows has no cross-products of its own."""
        values = self.fit_rows.of(self.values)
        if self.settings.missing == "impute":
            values = toolkit.fill_gaps(self.pca, values)
        return Moments.of(values.to_numpy(), self.fit_rows.weights)

    def columns(self) -> pd.DataFrame:
        """Everything found for each row: scores, diagnostics, ranks, clusters and p-values."""
        parts = [self.scores, diagnostic_columns(self.diagnostics)]
        if self.index is not None:
            name = self.scores.columns[find_component(self.pca, str(self.settings.index))]
            parts.append(self.index.table.drop(columns="score").add_prefix(f"{name}_"))
        if self.spatial is not None:
            parts.append(self.spatial.columns)
        if self.geography is not None:
            parts.append(self.geography.columns())
        return pd.concat(parts, axis="columns")

    def _summary(self) -> tuple[str, dict[str, str]]:
        shares = zip(self.scores.columns, self.fit.explained_variance_ratio_, strict=True)
        facts = {
            "variables": f"{len(self.variables):,}: {listed(self.variables)}",
            "components": listed(f"{name} ({share:.1%})" for name, share in shares),
            "odd rows": f"{self.odd_count:,}" if self.rows_judged else "not looked for",
        }
        if self.geography is not None:
            moran = self.geography.moran["statistic"]
            facts["Moran's I"] = listed(f"{name} {value:.2f}" for name, value in moran.items())
        return f"Analysis of {counted(self.rows, 'row')}", facts | {"notes": f"{len(self.notes)}, in .notes"}
