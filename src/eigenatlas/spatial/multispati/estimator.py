"""The MULTISPATI estimator."""

from collections.abc import Sequence
from typing import Any, ClassVar, Self

import numpy as np
import pandas as pd
from sklearn.base import TransformerMixin

from eigenatlas.arrays import Floats, Mask
from eigenatlas.autocorrelation.columns import Columns
from eigenatlas.autocorrelation.sample import linked_sample, read_weights_argument
from eigenatlas.errors import InputError
from eigenatlas.linalg.centred import Centred
from eigenatlas.linalg.null import EXCHANGEABLE_ROWS, Null
from eigenatlas.linalg.rows import subset
from eigenatlas.linalg.solvers import NotFiniteError, Scale
from eigenatlas.notes import Setting
from eigenatlas.pca.orientation import Orient
from eigenatlas.pca.tables import Table
from eigenatlas.spatial.components import Components, fewer_than_asked
from eigenatlas.spatial.inputs import complete_rows, left_out, require_rows, values_of
from eigenatlas.spatial.multispati.significance import STATISTICS, MultispatiTest, permutation_test
from eigenatlas.spatial.multispati.solver import Standardized
from eigenatlas.validation import Seed, one_of, seed_of, whole_number
from eigenatlas.weights import Weights


class Multispati(TransformerMixin, Components):
    """MULTISPATI (Dray, Saïd and Débias 2008): components that have both variance and spatial pattern.

    The axes are the eigenvectors of Z'(W + W')Z / (2(n − ddof)), with Z the standardised table and W the
    weights. Each eigenvalue is its scores' variance times their Moran's I. Positive ones are regional
    patterns, and negative ones are contrasts between neighbours. Rows without neighbours take no part in
    the fit, but can be scored. The table may be wide or sparse, and the fit has the tables of a `PCA`.

    Args:
        n_components: How many positive axes to keep. It may be 0 if negative ones are kept.
        n_negative: How many negative axes to keep. They follow the positive ones, the strongest last.
        style: ``"row"`` scales each row's weights to sum to 1; ``"raw"`` keeps their proportions.
        scale: Whether to divide each variable by its standard deviation.
        ddof: Every variance has the divisor n − ddof. 0 gives the scores of R's ade4.
        orient: A variable that shall count as high on PC1, or a mapping from components to such variables.
        names: Names for the first components, in place of PC1, PC2, ...
        missing: "raise" an error on gaps, or "drop" their rows with their links and score them as NaN.
        seed: Seeds `test`, and the start of the iterative solver.

    Attributes:
        components_: The unit loadings, components by variables.
        eigenvalues_: One for each kept component, falling.
        explained_variance_: The variance of each kept component's scores.
        covariances_: Components by variables: the scores' covariances with the standardised variables.
        other_axes_: The variance and Moran's I of each axis that was not kept; none above 100 variables.
        n_samples_: The number of rows used.
        notes_: What was left out or decided, in sentences.

    Examples:
        >>> import pandas as pd
        >>> from eigenatlas import Multispati
        >>> from eigenatlas.weights import distance_band
        >>> line = distance_band([[x, 0] for x in range(8)])
        >>> table = pd.DataFrame({"trend": range(8), "stripes": [0, 1] * 4})
        >>> Multispati(1, n_negative=1).fit(table, weights=line).moran_.round(2).tolist()
        [0.85, -0.99]
    """

    stored_attributes: ClassVar[tuple[str, ...]] = (*Components.stored_attributes, "other_axes_")
    other_axes_: Floats

    def __init__(
        self,
        n_components: int = 2,
        n_negative: int = 0,
        *,
        style: str = "row",
        scale: Scale = True,
        ddof: int = 1,
        orient: Orient = None,
        names: Sequence[str] | None = None,
        missing: str = "raise",
        seed: Seed = 0,
    ) -> None:
        self.n_components = n_components
        self.n_negative = n_negative
        self.style = style
        self.scale = scale
        self.ddof = ddof
        self.orient = orient
        self.names = names
        self.missing = missing
        self.seed = seed

    def fit(self, X: Any, y: Any = None, *, weights: Any = None) -> Self:  # noqa: ARG002
        """Find the axes of X.

        Args:
            X: Rows by variables. Labelled rows are matched to the weights by label.
            y: Unused; pipelines pass it.
            weights: `Weights`, a libpysal ``Graph`` or ``W``, or a SciPy sparse matrix.

        Returns:
            The estimator itself, fitted.

        Examples:
            >>> import eigenatlas as ea
            >>> line = ea.weights.distance_band([[position, 0] for position in range(8)])
            >>> X = [[position, position % 2] for position in range(8)]
            >>> ea.Multispati(1).fit(X, weights=line).moran_.round(2).tolist()
            [0.85]
        """
        table = values_of(X)
        negative = whole_number(Setting("n_negative"), self.n_negative, 0)
        self._check_options(table.columns, fewest_components=0 if negative else 1)
        seed = seed_of(self.seed)
        Z, links, _, notes = self._linked(table, weights)
        values, axes, kept = Z.axes(links, self.n_components, negative, seed)
        if not kept.any():
            lacking, other = (
                ("positive", Setting("n_negative", 1))
                if self.n_components
                else ("negative", Setting("components", 1, argument="n_components"))
            )
            raise InputError(f"No axis has {lacking} autocorrelation on these weights. Ask for ", other, ".")
        covariances = Z.score_covariances(axes)
        variances = np.einsum("ij,ij->j", axes, covariances)
        for sign, asked, kind in ((1, self.n_components, "positive"), (-1, negative, "negative")):
            found = int(np.count_nonzero(sign * values[kept] > 0))
            notes += fewer_than_asked(found, asked, f"{kind} component", "the table has no more than that")
        self._set_fit(
            {
                "variables_": table.columns,
                "mean_": Z.moments.mean,
                "std_": Z.std,
                "components_": axes[:, kept].T,
                "explained_variance_": variances[kept],
                "eigenvalues_": values[kept],
                "covariances_": covariances[:, kept].T,
                "other_axes_": np.column_stack([variances, values / variances])[~kept],
                "n_samples_": Z.moments.rows,
                "notes_": notes,
                "_drawn_seed": seed,
            }
        )
        return self

    @property
    def moran_(self) -> Floats:
        """The Moran's I of each component's scores."""
        self.require_fit()
        return self.eigenvalues_ / self.explained_variance_

    @property
    def variance_table_(self) -> pd.DataFrame:
        """Each ``eigenvalue``, split into ``variance`` and ``moran``, and the variance's ``share`` of the total."""
        table = super().variance_table_
        table.insert(2, "moran", self.moran_)
        return table

    def transform(self, X: Any) -> Floats:
        """The scores of X's rows, as an array of rows by components. They need no weights.

        Args:
            X: Rows that have the fit's variables.

        Returns:
            An array of rows by components.

        Examples:
            >>> import eigenatlas as ea
            >>> line = ea.weights.distance_band([[position, 0] for position in range(8)])
            >>> X = [[position, position % 2] for position in range(8)]
            >>> fit = ea.Multispati(1).fit(X, weights=line)
            >>> fit.transform([[7, 1]]).round(2).tolist()
            [[1.4]]
        """
        return self._scores(self.table_of(X))

    def project(self, X: Any) -> pd.DataFrame:
        """The scores as a DataFrame with X's index. Columns that the fit does not use are ignored.

        Args:
            X: Rows that have the fit's variables.

        Returns:
            Rows by components, with X's index and the components' names.

        Examples:
            >>> import eigenatlas as ea
            >>> line = ea.weights.distance_band([[position, 0] for position in range(8)])
            >>> X = [[position, position % 2] for position in range(8)]
            >>> fit = ea.Multispati(1).fit(X, weights=line)
            >>> fit.project(X[:2]).round(2)
                PC1
            0 -1.40
            1 -1.05
        """
        table = self.table_of(X)
        return table.frame(self._scores(table), self.component_names_)

    def lagged_scores(self, X: Any, weights: Any) -> pd.DataFrame:
        """The weighted mean of each row's neighbours' scores: a smoother picture of the same pattern.

        Args:
            X: The rows. One with a gap, or without neighbours, gets NaN.
            weights: Their weights, as in `fit`. With ``style="raw"`` a row's weights sum to 1 only on average.

        Returns:
            Rows by components, with X's index.

        Examples:
            >>> import eigenatlas as ea
            >>> line = ea.weights.distance_band([[position, 0] for position in range(8)])
            >>> X = [[position, position % 2] for position in range(8)]
            >>> fit = ea.Multispati(1).fit(X, weights=line)
            >>> fit.lagged_scores(X, line)["PC1"].head(3).round(2).tolist()
            [-1.05, -0.99, -0.64]
        """
        table = self.table_of(X)
        scores = self._scores(table)
        used, links = self._links(table, read_weights_argument(weights)[0], ~np.isnan(scores[:, 0]))
        lags = np.full_like(scores, np.nan)
        lags[used] = links @ scores[used]
        return table.frame(lags, self.component_names_)

    def test(
        self,
        X: Any,
        weights: Any,
        permutations: int = 999,
        *,
        kind: str = "total",
        null: Null = EXCHANGEABLE_ROWS,
    ) -> MultispatiTest:
        """Test for spatial structure by shuffling whole rows over the map, which keeps their correlations.

        Args:
            X: The rows of the fit.
            weights: Their weights, as in `fit`.
            permutations: How many times to shuffle.
            kind: ``"total"`` tests the sum of all eigenvalues, in which positive and negative axes cancel.
                ``"positive"`` and ``"negative"`` test the strongest axis at that end.
            null: Where the random tables come from.

        Returns:
            The ``statistic``, its ``p_value``, and its value in each permutation as ``null``.

        Examples:
            >>> import eigenatlas as ea
            >>> line = ea.weights.distance_band([[position, 0] for position in range(8)])
            >>> X = [[position, position % 2] for position in range(8)]
            >>> fit = ea.Multispati(1).fit(X, weights=line)
            >>> fit.test(X, line, 99, kind="positive").p_value < 0.1
            True
        """
        permutations = whole_number("permutations", permutations)
        one_of("kind", kind, STATISTICS)
        Z, links, used, _ = self._linked(self.table_of(X), weights)
        return permutation_test(Z, links, kind, null.take(np.flatnonzero(used)), permutations, self.seed_)

    def _scores(self, table: Table) -> Floats:
        scores = Centred(table.matrix, self.mean_, self.std_).times(self.components_.T / self.scale_[:, None])
        if not np.isfinite(scores[:, 0]).all():
            scores[~complete_rows(table, self.missing)] = np.nan
        return scores

    def _linked(self, table: Table, weights: Any) -> tuple[Standardized, Any, Mask, list[str]]:
        """The rows that are complete and have neighbours, their weights, which they are, and notes on the others."""
        if weights is None:
            raise InputError("MULTISPATI needs to know the neighbours. Pass weights=, as from weights.queen.")
        w, notes = read_weights_argument(weights)

        def among(complete: Mask) -> tuple[Standardized, Any, Mask, list[str]]:
            used, links = self._links(table, w, complete)
            if not used.all():
                # The fit never reads rows without neighbours, so their gaps have to be looked for here.
                complete = complete_rows(table, self.missing)
            require_rows("MULTISPATI", used, "neighbours")
            reasons = left_out(int((~complete).sum()), "with missing values")
            reasons += left_out(int((complete & ~used).sum()), "without neighbours")
            return (
                Standardized.of(subset(table.matrix, used), links, self.scale, self.ddof),
                links,
                used,
                notes + reasons,
            )

        try:
            return among(np.ones(table.matrix.shape[0], dtype=bool))
        except NotFiniteError:
            # Gaps are looked for only after a fit fails, which saves a pass over every complete table.
            return among(complete_rows(table, self.missing))

    def _links(self, table: Table, w: Weights, complete: Mask) -> tuple[Mask, Any]:
        """Which rows stay, and their weights in the table's order, scaled to sum to their number."""
        marks = Columns(np.where(complete, 0.0, np.nan)[:, None], table.index, pd.Index([None]), False)
        sample, links = linked_sample(marks, w, self.style)
        if (np.diff(sample.rows) < 0).any():
            order = np.argsort(sample.rows)
            links = links[order][:, order]
        if self.style == "raw" and links.nnz:
            if links.data.sum() <= 1e-12 * np.abs(links.data).sum():
                raise InputError(
                    "The weights do not sum to more than zero. Use ", Setting("style", "row"), "."
                )
            links.data *= links.shape[0] / links.data.sum()
        used = np.zeros(len(complete), dtype=bool)
        used[sample.rows] = True
        return used, links
