"""The result of `analyze_eigenmaps`."""

from functools import cached_property
from typing import Any

import pandas as pd

from eigenatlas.analysis.map_settings import MapSettings
from eigenatlas.analysis.methods.maps import MapFit, MapMethod
from eigenatlas.analysis.result import Result
from eigenatlas.phrases import counted, listed
from eigenatlas.spatial.eigenmaps import Regression, Screening


class EigenmapAnalysis(Result[MapSettings]):
    """Everything that `analyze_eigenmaps` found.

    >>> from sklearn.datasets import load_iris
    >>> from eigenatlas import analyze_eigenmaps
    >>> analyze_eigenmaps(load_iris(as_frame=True).data, kind="pcoa", components=2).maps.shape
    (150, 2)

    Attributes:
        table: The input.
        settings: The options as they were given.
        roles: The part that each column played.
        weights: The neighbours; None only for principal coordinates of a table without shapes.
        notes: Each column or row left out and each choice made, with the option that overrides it.
        rows: How many rows have values on the maps.
        shapes: The rows' shapes as a GeoSeries, or None.
    """

    fitted: MapFit

    @property
    def method(self) -> MapMethod[Any]:
        """The kind of maps."""
        assert isinstance(self.inputs.method, MapMethod)
        return self.inputs.method

    @property
    def estimator(self) -> Any:
        """The fitted maps or `PCoA`."""
        return self.fitted.estimator

    @cached_property
    def maps(self) -> pd.DataFrame:
        """One column for each map, with the input's rows and index."""
        return self.fitted.maps[self.found("maps")]

    @cached_property
    def statistics(self) -> pd.DataFrame:
        """One row for each map: its eigenvalue, Moran's I with the test, and spread."""
        return self.fitted.statistics.loc[self.found("maps")]

    @property
    def screening(self) -> Screening | None:
        """The variables regressed on the maps, or None if there are no variables."""
        return self.found("screening")

    @property
    def regression(self) -> Regression | None:
        """The models of the response, or None if none was named."""
        return self.found("regression")

    def score_columns(self) -> pd.DataFrame:
        """The maps."""
        return self.maps

    @property
    def heading(self) -> str:
        return self.method.title

    @property
    def facts(self) -> list[str]:
        links = [] if self.weights is None else [counted(self.weights.sparse.nnz, "link")]
        return [self.rows_phrase("row"), *links, self.method.subject(self)]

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
        facts["notes"] = f"{len(self.notes)}, in .notes"
        return f"Eigenvector maps of {counted(self.rows, 'row')}", facts
