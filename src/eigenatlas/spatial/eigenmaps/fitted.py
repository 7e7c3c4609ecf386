"""What every kind of eigenvector map has in common."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from scipy import sparse
from sklearn.base import BaseEstimator
from sklearn.utils import check_array

from eigenatlas.arrays import Floats
from eigenatlas.autocorrelation import moran
from eigenatlas.autocorrelation.columns import Columns
from eigenatlas.errors import InputError
from eigenatlas.phrases import counted, listed
from eigenatlas.spatial.eigenmaps.operators import Operator
from eigenatlas.spatial.eigenmaps.site_graph import SiteGraph
from eigenatlas.spatial.eigenmaps.spectrum import leading_pairs
from eigenatlas.spatial.eigenmaps.ties import canonical_vectors, tie_groups
from eigenatlas.weights import Weights


@dataclass(frozen=True, eq=False)
class NamedEigenvectors:
    """Maps as rows over the sites, with their names, eigenvalues and notes."""

    names: list[str]
    values: Floats
    vectors: Floats
    notes: list[str]

    @classmethod
    def among(
        cls, values: Floats, vectors: Floats, count: int, precedence: Any, prefix: str
    ) -> "NamedEigenvectors":
        """The first ``count`` of these pairs, which go on to the end of any tie."""
        names = [f"{prefix}{number}" for number in range(1, count + 1)]
        chosen = canonical_vectors(values, vectors, count, precedence)
        return cls(names, values[:count], chosen, _tie_notes(values, names))

    @classmethod
    def of(
        cls, operator: Operator, count: int, graph: SiteGraph, prefix: str, seed: int
    ) -> "NamedEigenvectors":
        """The leading ``count`` eigenvectors, or as many as there are."""
        count = min(count, operator.dimension)
        return cls.among(*leading_pairs(operator, count, seed), count, graph.precedence, prefix)


def _tie_notes(values: Floats, names: list[str]) -> list[str]:
    ties = [
        group for group in tie_groups(values) if group.stop - group.start > 1 and group.start < len(names)
    ]
    whole = [names[group] for group in ties if group.stop <= len(names)]
    notes = []
    if whole:
        sets = listed(" = ".join(tie) if len(tie) < 4 else f"{tie[0]} to {tie[-1]}" for tie in whole)
        notes.append(
            f"Some eigenvalues are tied ({sets}). Any rotation of tied maps would serve as well, so read "
            "them together."
        )
    if len(whole) < len(ties):
        notes.append(
            f"{names[-1]} is tied with a map that was not kept, so it is one choice among equals. "
            "Ask for more maps to have them all."
        )
    return notes


def fewer_note(found: int, asked: int, what: str = "map") -> list[str]:
    """A note if fewer exist than were asked for."""
    verb = "exists" if found == 1 else "exist"
    return [f"Only {counted(found, what)} {verb}, of the {asked:,} asked for."] if found < asked else []


def checked_columns(X: Any) -> Columns:
    """X as columns. An empty, complex or sparse array is refused in the words that scikit-learn's users know."""
    if type(X) is np.ndarray or sparse.issparse(X):
        try:
            check_array(X, ensure_2d=False, allow_nd=True, ensure_all_finite=False)
        except (TypeError, ValueError) as error:
            raise InputError(str(error)) from error
    return Columns.of(X)


def no_attribute(weights: Weights) -> Columns:
    """A stand-in for maps of the weights alone: a column without gaps that goes by position."""
    return Columns.of(np.zeros(weights.n))


def spread_of(vectors: Floats) -> Floats:
    """For each row, the share of the sites that it effectively covers: (Σv²)² / (n·Σv⁴).

    >>> spread_of(np.array([[1.0, -1, 1, -1], [1, 0, 0, 0]])).tolist()
    [1.0, 0.25]
    """
    squares = map(np.square, vectors)
    return np.array([row.sum() ** 2 / (len(row) * np.einsum("i,i", row, row)) for row in squares])


def map_table(eigenvalues: Any, tests: pd.DataFrame, spread: Any, names: Any) -> pd.DataFrame:
    """One row for each map: its eigenvalue, its Moran's I with the test, and its spread."""
    table = tests.rename(columns={"statistic": "moran"}).set_axis(pd.Index(names, name="map"))
    table.insert(0, "eigenvalue", eigenvalues)
    return table.assign(spread=spread)


def maps_in(maps: Any) -> Any:
    """The columns of a fitted estimator, or ``maps`` itself."""
    if not isinstance(maps, BaseEstimator):
        return maps
    for name in ("vectors_", "embedding_"):
        if hasattr(maps, name):
            return getattr(maps, name)
    raise InputError(
        f"This {type(maps).__name__} holds no maps. Call its fit first, or pass a table of maps."
    )


class EigenvectorMaps(BaseEstimator):
    """The fitted attributes of eigenvector maps. They belong to their sites, so there is no ``transform``.

    Attributes:
        vectors_: One column of unit length for each map, and one row for each row of the input. Islands
            and rows with a gap hold NaN.
        table_: One row for each map: ``eigenvalue``; ``moran`` with its ``expectation``, ``variance``
            and ``z`` under randomisation; and ``spread``. The maps are built to be autocorrelated, so there is
            nothing to test, and ``p_value`` is NaN.
        n_samples_: The number of sites.
        notes_: What was left out or tied, in sentences.
    """

    vectors_: pd.DataFrame
    table_: pd.DataFrame
    n_samples_: int
    notes_: list[str]

    @property
    def eigenvalues_(self) -> Floats:
        """Each map's eigenvalue."""
        return self.table_["eigenvalue"].to_numpy()

    @property
    def moran_(self) -> pd.Series:
        """Each map's Moran's I."""
        return self.table_["moran"]

    @property
    def spread_(self) -> pd.Series:
        """The share of the sites over which each map is spread: 1 / (n·Σv⁴)."""
        return self.table_["spread"]

    @property
    def n_components_(self) -> int:
        """The number of maps."""
        return self.vectors_.shape[1]

    def _keep(self, graph: SiteGraph, sets: list[NamedEigenvectors], notes: list[str]) -> Self:
        names = [name for found in sets for name in found.names]
        vectors = sets[0].vectors if len(sets) == 1 else np.vstack([found.vectors for found in sets])
        tests = moran(vectors.T, Weights.adopt(graph.links, None, ""), "raw", normal=True).table
        values = np.concatenate([found.values for found in sets])
        self.table_ = map_table(values, tests.assign(p_value=np.nan), spread_of(vectors), names)
        self.vectors_ = graph.frame(vectors, names)
        self.n_samples_ = len(graph.rows)
        self.notes_ = [*graph.notes, *notes, *(note for found in sets for note in found.notes)]
        return self


class MapsOfWeights(EigenvectorMaps):
    """Maps whose `fit` takes a square matrix of weights where other estimators take a table."""

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.pairwise = tags.input_tags.sparse = True
        return tags

    @property
    def n_features_in_(self) -> int:
        """The number of columns of the weights."""
        return len(self.vectors_)
