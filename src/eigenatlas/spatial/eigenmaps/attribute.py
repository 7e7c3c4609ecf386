"""Maps that are the loadings of a PCA: of the terms of an attribute's spatial lag, or of the weights."""

from typing import Any, Self

import numpy as np
from sklearn.utils.validation import check_is_fitted

from eigenatlas.autocorrelation.columns import Standardized
from eigenatlas.autocorrelation.sample import read_weights_argument
from eigenatlas.errors import InputError
from eigenatlas.linalg import numerical_rank
from eigenatlas.linalg.moments import Moments
from eigenatlas.linalg.solvers import column_factors
from eigenatlas.notes import Setting
from eigenatlas.phrases import counted
from eigenatlas.spatial.eigenmaps.fitted import (
    EigenvectorMaps,
    MapsOfWeights,
    NamedEigenvectors,
    checked_columns,
    fewer_note,
    no_attribute,
)
from eigenatlas.spatial.eigenmaps.operators import Covariance
from eigenatlas.spatial.eigenmaps.site_graph import SiteGraph
from eigenatlas.spatial.eigenmaps.spectrum import leading_pairs
from eigenatlas.validation import COMPONENTS, Seed, seed_of, whole_number


class _LoadingMaps(EigenvectorMaps):
    """The loadings of a centred PCA of the weights, once each column is multiplied by a factor."""

    def __init__(self, n_components: int = 4, *, style: str = "raw", seed: Seed = 0) -> None:
        self.n_components = n_components
        self.style = style
        self.seed = seed

    def _fit_scaled(self, graph: SiteGraph, factors: Any, prefix: str, notes: list[str]) -> Self:
        asked = whole_number(COMPONENTS, self.n_components)
        terms = graph.links.copy()
        terms.data *= factors[terms.indices]
        count = min(asked, len(factors) - 1)
        values, vectors = leading_pairs(Covariance(terms), count, seed_of(self.seed))
        rank = numerical_rank(values, terms.shape)
        if not rank:
            raise InputError("The terms of the spatial lag do not vary, so they have no maps.")
        found = NamedEigenvectors.among(
            values[:rank], vectors[:rank], min(count, rank), graph.precedence, prefix
        )
        return self._keep(graph, [found], notes + fewer_note(len(found.names), asked))


class AttributeEigenvectors(_LoadingMaps):
    """The places where one attribute shapes its neighbours' surroundings most, as maps.

    With z the standardised attribute, Aᵢⱼ = wᵢⱼ·zⱼ holds the terms of its spatial lag before they are
    summed. The maps are the loadings of a centred, unscaled PCA of A (Josiah Parry's univariate spatial
    dimensionality reduction), and the eigenvalues are that PCA's. They gather where extreme values lie
    close together, so on a large map each covers few sites: see ``spread_``.

    Maps are named ATT1, ATT2, ... Each has unit length, and its largest value is positive.

    Args:
        n_components: How many maps to find.
        style: ``"raw"`` uses the weights as they are; ``"row"`` scales each row's to sum to 1.
        seed: Seeds the solver's start, which changes the maps by no more than rounding.

    Attributes:
        vectors_: One column of unit length for each map, and one row for each row of the input. Rows that
            were left out hold NaN.
        table_: One row for each map: its ``eigenvalue``, its ``moran`` with the test of that, and its
            ``spread``. ``eigenvalues_``, ``moran_`` and ``spread_`` are those columns.
        n_samples_: The number of sites.
        notes_: What was left out or tied, in sentences.

    Examples:
        >>> from eigenatlas import AttributeEigenvectors
        >>> from eigenatlas.weights import distance_band
        >>> line = distance_band([[position, 0] for position in range(6)])
        >>> AttributeEigenvectors(1).fit([1, 2, 1, 2, 9, 1], weights=line).vectors_["ATT1"].idxmax()
        4
    """

    @property
    def n_features_in_(self) -> int:
        """One, the attribute."""
        check_is_fitted(self)
        return 1

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = True
        return tags

    def fit(self, x: Any, y: Any = None, *, weights: Any, geometry: Any = None) -> Self:  # noqa: ARG002
        """Find the maps. A row with a missing value is left out, with its links.

        Args:
            x: One column. Labelled rows are matched to the weights by label, an array by position.
            y: Unused; pipelines pass it.
            weights: `Weights`, a libpysal ``Graph`` or ``W``, or a SciPy sparse matrix.
            geometry: The rows' shapes. Ties are then broken by place, from the west, and not by label.

        Returns:
            The estimator itself, fitted.

        Examples:
            >>> import eigenatlas as ea
            >>> line = ea.weights.distance_band([[position, 0] for position in range(8)])
            >>> ea.AttributeEigenvectors(2).fit([1, 2, 1, 2, 9, 1, 3, 2], weights=line).vectors_.columns.tolist()
            ['ATT1', 'ATT2']
        """
        column = checked_columns(x).single("AttributeEigenvectors")
        weights, notes = read_weights_argument(weights)
        graph = SiteGraph.of(column, weights, self.style, geometry)
        scaled = Standardized.of(column.values[graph.rows])
        if not scaled.varies.all():
            raise InputError(
                f"There is no variation in {column.subject} over the {counted(len(graph.rows), 'row')} in "
                "use, so it has no maps. Choose an attribute that varies."
            )
        return self._fit_scaled(graph, scaled.z[:, 0], "ATT", notes)


class WeightsEigenvectors(MapsOfWeights, _LoadingMaps):
    """The plain PCA of a weights matrix, as maps: the loadings of its centred and scaled columns.

    The numbers are those of ``PCA(n_components).fit(w.sparse)``, with islands left out and ties settled.
    Maps are named WPC1, WPC2, ...

    Args:
        n_components: How many maps to find.
        style: ``"raw"`` uses the weights as they are; ``"row"`` scales each row's to sum to 1.
        seed: Seeds the solver's start, which changes the maps by no more than rounding.

    Attributes:
        vectors_: One column of unit length for each map, and one row for each row of the input. Rows that
            were left out hold NaN.
        table_: One row for each map: its ``eigenvalue``, its ``moran`` with the test of that, and its
            ``spread``. ``eigenvalues_``, ``moran_`` and ``spread_`` are those columns.
        n_samples_: The number of sites.
        notes_: What was left out or tied, in sentences.

    Examples:
        >>> import eigenatlas as ea
        >>> line = ea.weights.distance_band([[position, 0] for position in range(8)])
        >>> ea.WeightsEigenvectors(2).fit(line).eigenvalues_.round(2).tolist()
        [2.48, 1.81]
    """

    def fit(self, w: Any, y: Any = None, *, geometry: Any = None) -> Self:  # noqa: ARG002
        """Find the maps.

        Args:
            w: `Weights`, a libpysal ``Graph`` or ``W``, or a SciPy sparse matrix.
            y: Unused; pipelines pass it.
            geometry: The rows' shapes. Ties are then broken by place, from the west, and not by label.

        Returns:
            The estimator itself, fitted.

        Examples:
            >>> import eigenatlas as ea
            >>> line = ea.weights.distance_band([[position, 0] for position in range(8)])
            >>> ea.WeightsEigenvectors(2).fit(line).vectors_.shape
            (8, 2)
        """
        weights, notes = read_weights_argument(w)
        graph = SiteGraph.of(no_attribute(weights), weights, self.style, geometry)
        if np.diff(graph.links.indptr).max() < 2:
            raise InputError(
                "No row has more than one neighbour, so the columns of the weights have nothing in common for a "
                "PCA to find. Give rows more neighbours (",
                Setting("weights"),
                "), or use Moran maps (",
                Setting("kind", "moran"),
                ").",
            )
        spread = Moments.of(graph.links, cross=False).std(1)
        if unlinked := int(np.count_nonzero(spread == 0)):
            notes.append(f"Every map is zero at {counted(unlinked, 'row')} that no row has as a neighbour.")
        return self._fit_scaled(graph, column_factors(spread, scale=True), "WPC", notes)
