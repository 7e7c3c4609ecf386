"""Principal coordinates analysis."""

from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
import pandas as pd
from sklearn.base import BaseEstimator

from eigenatlas.arrays import Floats
from eigenatlas.autocorrelation.columns import Standardized
from eigenatlas.errors import InputError
from eigenatlas.linalg import decompose
from eigenatlas.notes import Note, Setting
from eigenatlas.parallel import blocks, in_threads
from eigenatlas.phrases import counted
from eigenatlas.spatial.eigenmaps import distances, gower
from eigenatlas.spatial.eigenmaps.distances import Metric
from eigenatlas.spatial.eigenmaps.fitted import NamedEigenvectors, checked_columns, fewer_note
from eigenatlas.spatial.eigenmaps.site_graph import label_order, spread_rows
from eigenatlas.spatial.eigenmaps.ties import end_of_tie
from eigenatlas.validation import COMPONENTS, Seed, one_of, seed_of, whole_number

CORRECTIONS = {"lingoes": gower.lingoes, "cailliez": gower.cailliez}
MOST_MEASURED_ROWS = 15_000
SPARE_LANDMARK_AXES = 10


@dataclass(frozen=True, eq=False)
class _Axes:
    """Eigenvalues and unit eigenvectors as rows, with the sum of all eigenvalues and the negative ones."""

    values: Floats
    vectors: Floats
    trace: float
    negative: Floats = field(default_factory=lambda: np.empty(0))
    constant: float = 0.0


class PCoA(BaseEstimator):
    """Principal coordinates: points in a few dimensions whose distances match the given ones best.

    The axes PCo1, PCo2, ... are the eigenvectors of −J·D²·J/2, times the roots of their eigenvalues. For
    Euclidean distances they are a PCA's scores, and no matrix of distances is formed. Other distances may
    not fit in any flat space, which shows as negative eigenvalues. Each axis's largest value is positive.

    Args:
        n_components: How many axes to find.
        metric: ``"precomputed"`` for a matrix of distances. For a table: ``"euclidean"``, ``"manhattan"``,
            ``"braycurtis"``, ``"hellinger"``, ``"jaccard"``, any other name in ``scipy.spatial.distance``,
            or a function of two rows.
        scale: Whether to standardise a table's columns first.
        correction: How to remove negative eigenvalues: ``"lingoes"`` adds a constant to the squared
            distances, and ``"cailliez"`` to the distances. With None they are only reported.
        landmarks: Approximate a long table: find the axes of this many random rows, and place all rows by
            their distances to those. Metrics other than Euclidean ones need it above 15,000 rows.
        seed: Seeds the choice of landmarks and the solver's start.

    Attributes:
        embedding_: One column for each axis, and one row for each row of the input; NaN for a row with gaps.
        eigenvalues_: Each axis's sum of squares.
        explained_variance_ratio_: Those as shares of the sum of all eigenvalues, negative ones included.
        negative_eigenvalues_: Those below zero before any correction, the lowest first. Above 1,000 rows,
            only the lowest.
        constant_: The correction's constant, or 0.
        n_components_: The number of axes, which is at most the number of positive eigenvalues.
        n_samples_: The number of rows used.
        notes_: What was left out or found, in sentences.

    Examples:
        >>> from eigenatlas import PCoA
        >>> PCoA(1).fit([[0, 1, 3], [1, 0, 2], [3, 2, 0]]).embedding_["PCo1"].round(2).tolist()
        [-1.33, -0.33, 1.67]
    """

    def __init__(
        self,
        n_components: int = 2,
        *,
        metric: Metric = "precomputed",
        scale: bool = False,
        correction: str | None = None,
        landmarks: int | None = None,
        seed: Seed = 0,
    ) -> None:
        self.n_components = n_components
        self.metric = metric
        self.scale = scale
        self.correction = correction
        self.landmarks = landmarks
        self.seed = seed

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        distances_given = self.metric == "precomputed"
        tags.input_tags.pairwise = tags.input_tags.positive_only = distances_given
        tags.input_tags.allow_nan = not distances_given
        return tags

    def fit(self, X: Any, y: Any = None) -> Self:  # noqa: ARG002
        """Find the axes.

        Args:
            X: A square matrix of distances, or a condensed one as from ``pdist``; with a metric, a table.
            y: Unused; pipelines pass it.

        Returns:
            The estimator itself, fitted.

        Examples:
            >>> import eigenatlas as ea
            >>> ea.PCoA(metric="euclidean").fit([[0, 0], [4, 0], [0, 2], [4, 2]]).eigenvalues_.round(2).tolist()
            [16.0, 4.0]
        """
        self._check_options()
        seed = seed_of(self.seed)
        notes: list[str] = []
        if self.metric == "precomputed":
            matrix, index = distances.read_distances(X)
            index, used = _rows(index, np.ones(len(matrix), bool))
            axes, width = self._of_distances(matrix, self.n_components, seed), len(matrix)
        else:
            columns = checked_columns(X)
            index, used = _rows(columns.index, columns.complete())
            if not used.all():
                notes.append(f"Left {counted(int((~used).sum()), 'row')} with gaps out of the coordinates.")
            table = columns.values if used.all() else columns.values[used]
            axes, width = self._of_table(table, index[used], seed, notes), table.shape[1]
        positive = int(np.count_nonzero(axes.values > gower.NEGLIGIBLE * axes.trace))
        precedence = np.argsort(label_order(index[used]))
        count = min(self.n_components, positive)
        found = NamedEigenvectors.among(
            axes.values[:positive], axes.vectors[:positive], count, precedence, "PCo"
        )
        self.embedding_ = spread_rows(
            found.vectors * np.sqrt(found.values)[:, None], used, index, found.names
        )
        self.eigenvalues_, self.explained_variance_ratio_ = found.values, found.values / axes.trace
        self.negative_eigenvalues_, self.constant_ = axes.negative, axes.constant
        self.n_components_, self.n_samples_, self.n_features_in_ = count, int(used.sum()), width
        fewer = fewer_note(count, self.n_components, "principal coordinate")
        self.notes_ = [*notes, *fewer, *found.notes, *self._negative_notes()]
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Floats:
        """`fit`, and return the coordinates as an array.

        Args:
            X: Distances, or with a metric a table, as in `fit`.
            y: Unused; pipelines pass it.

        Returns:
            An array of rows by axes.

        Examples:
            >>> import eigenatlas as ea
            >>> ea.PCoA(1).fit_transform([[0, 1, 3], [1, 0, 2], [3, 2, 0]]).round(2).tolist()
            [[-1.33], [-0.33], [1.67]]
        """
        return self.fit(X, y).embedding_.to_numpy(copy=True)

    def _check_options(self) -> None:
        count = whole_number(COMPONENTS, self.n_components)
        one_of("correction", self.correction, (*CORRECTIONS, None))
        if self.metric == "precomputed" and (self.scale or self.landmarks is not None):
            raise InputError(
                f"scale= and landmarks= apply to a table, not to distances. {distances.FOR_A_TABLE}"
            )
        if self.landmarks is not None:
            whole_number(Setting("landmarks"), self.landmarks, minimum=max(count + 1, 3))
            if self.correction is not None:
                raise InputError(
                    "A correction needs every distance. Leave it out, or ", Setting("landmarks"), "."
                )

    def _of_table(self, table: Floats, index: pd.Index, seed: int, notes: list[str]) -> _Axes:
        metric = distances.SPELLINGS.get(self.metric, self.metric)  # type: ignore[arg-type]
        table = _prepared(table, metric, self.scale)
        if metric in ("euclidean", "hellinger"):
            return _principal_axes(table, self.n_components)
        if min(len(table), self.landmarks or len(table)) > MOST_MEASURED_ROWS:
            raise InputError(
                f"The distances between {min(len(table), self.landmarks or len(table)):,} rows are too many "
                f"to hold; the limit is {MOST_MEASURED_ROWS:,} rows. Approximate with ",
                Setting("landmarks", 2000),
                ', or use the metric "euclidean" or "hellinger", which have no limit.',
            )
        if self.landmarks is None or self.landmarks >= len(table):
            return self._of_distances(distances.among(table, metric), self.n_components, seed)
        notes.append(f"The coordinates are approximate: they rest on {self.landmarks:,} landmark rows.")
        drawn = np.random.default_rng(seed).choice(len(table), self.landmarks, replace=False)
        return self._of_landmarks(table, table[label_order(index)[drawn]], metric, seed)

    def _of_distances(self, matrix: Floats, count: int, seed: int) -> _Axes:
        """The axes of distances that may be overwritten."""
        centred = gower.Gower(np.square(matrix, out=matrix), seed)
        if not centred.trace > 0:
            raise InputError("Every distance is zero, so the rows have no principal coordinates.")
        negative, constant = centred.negative, 0.0
        if self.correction is not None and len(negative):
            centred, constant = CORRECTIONS[self.correction](centred)
        return _Axes(*centred.leading(min(count, len(matrix) - 1)), centred.trace, negative, constant)

    def _of_landmarks(self, table: Floats, landmarks: Floats, metric: Metric, seed: int) -> _Axes:
        """Place every row by Gower's formula for a new point, on spare axes too, and then take their PCA."""
        squares = distances.among(landmarks, metric)
        own = self._of_distances(squares, self.n_components + SPARE_LANDMARK_AXES, seed)
        real = own.values > gower.NEGLIGIBLE * own.trace
        placing = own.vectors[real].T / (-2 * np.sqrt(own.values[real]))

        def place(rows: slice) -> Floats:
            return np.square(distances.between(table[rows], landmarks, metric)) @ placing

        strips = blocks(len(table), distances.ROWS_PER_BLOCK)
        axes = _principal_axes(np.vstack(list(in_threads(place, strips, "Placing rows"))), self.n_components)
        growth = len(table) / len(landmarks)
        return _Axes(axes.values, axes.vectors, own.trace * growth, own.negative * growth)

    def _negative_notes(self) -> list[str]:
        if not len(self.negative_eigenvalues_):
            return []
        lowest = self.negative_eigenvalues_[0]
        start = f"No flat space holds these distances exactly: the lowest eigenvalue is {lowest:.4g}"
        if self.correction is None:
            return [
                Note(
                    f"{start}, which is {-lowest / self.eigenvalues_[0]:.1%} the size of the first. ",
                    Setting("correction", "lingoes"),
                    " or ",
                    Setting("correction", "cailliez"),
                    " removes the negative ones.",
                )
            ]
        added = {
            "lingoes": f"{2 * self.constant_:.4g} to every squared distance",
            "cailliez": f"{self.constant_:.4g} to every distance",
        }
        return [f"{start}. The {self.correction.title()} correction added {added[self.correction]}."]


def _rows(index: pd.Index | None, used: Any) -> tuple[pd.Index, Any]:
    if used.sum() < 2:
        raise InputError(
            f"Principal coordinates need at least 2 rows without gaps, not {counted(int(used.sum()), 'sample')}."
        )
    return pd.RangeIndex(len(used)) if index is None else index, used


def _prepared(table: Floats, metric: Metric, scale: bool) -> Floats:
    """The table as the metric needs it."""
    if metric not in distances.ON_AMOUNTS:
        table = Standardized.of(table).z if scale else table
        if not table.shape[1]:
            raise InputError(f"Every variable is constant over the {len(table):,} rows.")
        return np.ascontiguousarray(table)
    if scale:
        raise InputError(
            f"The {metric} distance compares amounts, which must keep their zero: use ",
            Setting("scale", False),
            ".",
        )
    if below_zero := int(np.count_nonzero(table < 0)):
        raise InputError(
            f"The {metric} distance compares amounts, but the table has {counted(below_zero, 'negative value')}. "
            "Choose another metric (",
            Setting("metric"),
            "), or other columns.",
        )
    if metric != "hellinger":
        return np.ascontiguousarray(table > 0 if metric == "jaccard" else table)
    totals = table.sum(axis=1, keepdims=True)
    if empty := int(np.count_nonzero(totals == 0)):
        raise InputError(
            f"The hellinger distance is undefined for {counted(empty, 'row')} of zeros. Leave them out."
        )
    return np.sqrt(table / totals)


def _principal_axes(table: Floats, count: int) -> _Axes:
    found = decompose(table, scale=False, ddof=0)
    values = found.eigenvalues * len(table)
    end = end_of_tie(values, count)
    scores = found.axes(end).T @ (table - found.moments.mean).T
    return _Axes(values[:end], scores / np.sqrt(values[:end, None]), float(values.sum()))
