"""The way from a table to its eigenvector maps, the columns that resemble them, and models that use them."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from eigenatlas.analysis.eigenmaps_columns import EigenmapRoles, assign_roles, choose_maps
from eigenatlas.analysis.eigenmaps_settings import (
    DEFAULT_COUNTS,
    METRICS_ON_AMOUNTS,
    MOST_CANDIDATES,
    EigenmapSettings,
)
from eigenatlas.analysis.neighbours import build_weights
from eigenatlas.analysis.notes import Caution
from eigenatlas.analysis.settings import NEIGHBOURS
from eigenatlas.autocorrelation import moran
from eigenatlas.autocorrelation.columns import Columns
from eigenatlas.autocorrelation.sample import linked_sample
from eigenatlas.data.frames import as_frame
from eigenatlas.data.shapes import require_shapes, shapes_of
from eigenatlas.errors import InputError
from eigenatlas.labels import align
from eigenatlas.phrases import counted, listed
from eigenatlas.spatial import eigenmaps
from eigenatlas.spatial.eigenmaps import Regression, Screening
from eigenatlas.spatial.eigenmaps.fitted import map_table, maps_in, spread_of
from eigenatlas.spatial.eigenmaps.screening import check_floor
from eigenatlas.summaries import Summarized
from eigenatlas.weights import Weights

# A long table gets fewer candidates for filtering by default, down to a quarter of the most.
CANDIDATE_CELLS = 4_000_000


@dataclass(frozen=True, repr=False, eq=False)
class EigenmapAnalysis(Summarized):
    """Everything that `analyze_eigenmaps` found.

    Attributes:
        table: The input.
        settings: The options as they were given.
        roles: The part that each column played.
        weights: The neighbours; None only for principal coordinates of a table without shapes.
        estimator: The fitted maps or `PCoA`.
        maps: One column for each map, with the input's rows and index.
        statistics: One row for each map: its eigenvalue, Moran's I with the test, and spread.
        screening: The variables regressed on the maps, or None if there are no variables.
        regression: The models of the response, or None if none was named.
        notes: Each column or row left out and each choice made, with the option that overrides it.
    """

    table: pd.DataFrame
    settings: EigenmapSettings
    roles: EigenmapRoles
    weights: Weights | None
    estimator: Any
    maps: pd.DataFrame
    statistics: pd.DataFrame
    screening: Screening | None
    regression: Regression | None
    notes: list[str]

    @property
    def rows(self) -> int:
        """How many rows have values on the maps."""
        return int(self.estimator.n_samples_)

    @property
    def shapes(self) -> Any:
        """The rows' shapes as a GeoSeries, or None."""
        return shapes_of(self.table)

    def columns(self) -> pd.DataFrame:
        """Everything found for each row: the maps, the attribute's spatial lag, and each model's residuals."""
        more = {}
        if self.roles.attribute is not None and self.weights is not None:
            more[f"{self.roles.attribute}_lag"] = self._attribute_lag(self.weights)
        for name, model in self.regression.models.items() if self.regression else ():
            more[f"residual_{name}"] = model.residuals.to_numpy()
        return pd.concat([self.maps, pd.DataFrame(more, self.maps.index)], axis="columns")

    def _attribute_lag(self, weights: Weights) -> Any:
        column = Columns.of(self.table[self.roles.attribute])
        sample, links = linked_sample(column, weights, self.settings.test_style)
        return sample.spread(links @ column.values[sample.rows, 0])

    def _summary(self) -> tuple[str, dict[str, str]]:
        facts = {"maps": listed(self.maps.columns)}
        if "moran" in self.statistics:
            facts["Moran's I"] = listed(f"{value:.3f}" for value in self.statistics["moran"])
        if self.screening is not None:
            pairs = self.screening.table.itertuples()
            facts["screening"] = listed((f"{pair.variable} on {pair.map}" for pair in pairs), 3) or "no pair"
        if self.regression is not None:
            models = self.regression.models.items()
            facts["R²"] = listed(f"{model.r_squared:.4f} ({name})" for name, model in models)
        return f"Eigenvector maps of {counted(self.rows, 'row')}", facts | {
            "notes": f"{len(self.notes)}, in .notes"
        }


def analyze_eigenmaps(table: Any, **options: Any) -> EigenmapAnalysis:
    """Run what ``eigenatlas eigenmaps`` runs: find maps, screen the columns, and compare models of a response.

    Args:
        table: A GeoDataFrame; or any table, with ``weights=`` or ``kind="pcoa"``.
        **options: Any option of ``eigenatlas eigenmaps`` from "Maps" on, with underscores for hyphens.

    >>> from eigenatlas.weights import distance_band
    >>> line = distance_band([[position, 0] for position in range(20)])
    >>> table = pd.DataFrame({"rain": [position**0.5 for position in range(20)]})
    >>> analyze_eigenmaps(table, weights=line, components=2).screening.r_squared.round(2)
          MEM1  MEM2
    rain  0.89  0.04
    """
    return run_eigenmap_analysis(as_frame(table), EigenmapSettings.of(options))


def run_eigenmap_analysis(table: pd.DataFrame, settings: EigenmapSettings) -> EigenmapAnalysis:
    """`analyze_eigenmaps`, for settings that are already checked."""
    check_floor(settings.floor)
    notes = list(table.attrs.get("notes", ()))
    roles = assign_roles(table, settings, notes)
    weights = _weights(table, settings, notes)
    count = _count(settings, len(table), notes)
    if weights is None or settings.map_kind == "pcoa":
        estimator = _coordinates(table, roles, settings, count, notes)
        maps = estimator.embedding_
        statistics = _coordinate_statistics(estimator, weights, settings.test_style)
    else:
        estimator = _maps(table, roles, settings, count, weights)
        maps, statistics = estimator.vectors_, estimator.table_
        if settings.map_kind != "attribute" and weights.labelled:
            maps = align(maps, table.index, len(table), ("the weights", "the table"))
        maps = maps.set_axis(table.index)
    notes += estimator.notes_
    regression = _regression(table, roles, settings, weights, maps, notes)
    if regression is not None and settings.filter and settings.components is None:
        kept = _worth_keeping(list(maps.columns), regression, settings)
        maps, statistics = maps[kept], statistics.loc[kept]
    screening = None
    if roles.variables:
        screening = eigenmaps.screen(table[roles.variables], maps, settings.floor)
        notes += screening.notes
    return EigenmapAnalysis(
        table, settings, roles, weights, estimator, maps, statistics, screening, regression, notes
    )


def _weights(table: pd.DataFrame, settings: EigenmapSettings, notes: list[str]) -> Weights | None:
    if settings.weights is None:
        spatial = settings.chosen(NEIGHBOURS) or settings.response is not None or settings.style is not None
        if settings.map_kind == "pcoa" and shapes_of(table) is None and not spatial:
            return None
        require_shapes(table, "Finding neighbours")
    return build_weights(table, settings, notes)


def _count(settings: EigenmapSettings, rows: int, notes: list[str]) -> int:
    if settings.components is not None:
        return settings.components
    # A handful of rows must leave a regression on all the maps something to test.
    count = min(DEFAULT_COUNTS[settings.map_kind], max(1, rows // 3))
    if not settings.filter:
        notes.append(f"Looked for {counted(count, 'map')}, the default. --components changes that.")
        return count
    count = max(count, min(rows // 4, MOST_CANDIDATES, max(MOST_CANDIDATES // 4, CANDIDATE_CELLS // rows)))
    notes.append(
        f"Looked for {counted(count, 'map')} to filter with, and kept the first few and those in a model. "
        "--components sets their number, and keeps them all."
    )
    return count


def _worth_keeping(names: list[str], regression: Regression, settings: EigenmapSettings) -> list[str]:
    """The maps that there would be without filtering, and the candidates that a model uses."""
    usual, used = names[: DEFAULT_COUNTS[settings.map_kind]], regression.coefficients.index
    return [name for name in names if name in usual or name in used or name.startswith("NEG")]


def _maps(
    table: pd.DataFrame, roles: EigenmapRoles, settings: EigenmapSettings, count: int, weights: Weights
) -> Any:
    options: dict[str, Any] = {"style": settings.map_style, "seed": settings.seed}
    shapes = shapes_of(table)
    if settings.map_kind == "attribute":
        maps = eigenmaps.AttributeEigenvectors(count, **options)
        return maps.fit(table[roles.attribute], weights=weights, geometry=shapes)
    if settings.map_kind == "weights":
        return eigenmaps.WeightsEigenvectors(count, **options).fit(weights, geometry=shapes)
    return eigenmaps.MoranEigenvectors(count, n_negative=settings.negative, **options).fit(
        weights, geometry=shapes
    )


def _measured(roles: EigenmapRoles, settings: EigenmapSettings) -> list[str]:
    """The columns of principal coordinates. The response is among them only if the user chose them."""
    return [name for name in roles.variables if name != roles.response or settings.variables is not None]


def _coordinates(
    table: pd.DataFrame, roles: EigenmapRoles, settings: EigenmapSettings, count: int, notes: list[str]
) -> Any:
    measured = _measured(roles, settings)
    if not measured:
        raise InputError(
            "Principal coordinates need numeric columns, and there are none. Name some with --variables."
        )
    if len(measured) < len(roles.variables):
        notes.append(f"Left the response, {roles.response}, out of the distances. --variables can name it.")
    if settings.scale is None and settings.metric not in METRICS_ON_AMOUNTS:
        notes.append("Standardised the variables before measuring distances. --no-scale keeps their units.")
    return eigenmaps.PCoA(
        count,
        metric=settings.metric,
        scale=settings.metric not in METRICS_ON_AMOUNTS if settings.scale is None else settings.scale,
        correction=settings.correction,
        landmarks=settings.landmarks,
        seed=settings.seed,
    ).fit(table[measured])


def _coordinate_statistics(pcoa: Any, weights: Weights | None, style: str) -> pd.DataFrame:
    axes = maps_in(pcoa)
    tests = pd.DataFrame(index=axes.columns) if weights is None else moran(axes, weights, style).table
    table = map_table(pcoa.eigenvalues_, tests, spread_of(axes.dropna().to_numpy().T), axes.columns)
    table.insert(1, "share", pcoa.explained_variance_ratio_)
    return table


def _regression(
    table: pd.DataFrame,
    roles: EigenmapRoles,
    settings: EigenmapSettings,
    weights: Weights | None,
    maps: pd.DataFrame,
    notes: list[str],
) -> Regression | None:
    if roles.response is None:
        return None
    chosen = choose_maps(settings.maps or ["none" if settings.filter else "all"], list(maps.columns))
    sources = {"attribute": [str(roles.attribute)], "pcoa": _measured(roles, settings)}
    if roles.response in sources.get(settings.map_kind, ()) and (chosen or settings.filter):
        notes.append(
            Caution(
                f"The maps are built from the response, {roles.response}, so the models that use them fit too well "
                "and their p-values are too small. --kind moran gives maps that never saw it."
            )
        )
    regression = eigenmaps.regress(
        table[roles.response],
        table[roles.predictors],
        weights=weights,
        maps=maps[chosen] if chosen else None,
        slx=settings.slx,
        candidates=maps if settings.filter else None,
        style=settings.test_style,
        alpha=settings.alpha,
        alternative=settings.alternative,
    )
    notes += regression.notes
    return regression
