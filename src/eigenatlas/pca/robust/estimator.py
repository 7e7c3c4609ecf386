"""The robust PCA estimator."""

from typing import Any, NoReturn, Self

from eigenatlas.linalg.null import EXCHANGEABLE_ROWS, Null
from eigenatlas.pca.estimator import PCA
from eigenatlas.pca.options import check_options
from eigenatlas.pca.robust.screening import Screening, screen
from eigenatlas.pca.rows import without_outliers
from eigenatlas.pca.tables import as_table
from eigenatlas.phrases import counted


class RobustPCA(PCA):
    """A PCA that up to a quarter of wild rows cannot steer, for tall and wide tables and spectra.

    It finds the outliers, and is then the `PCA` of the other rows: its centres, scales, rules and limits are
    theirs. Every row gets scores. The order of the rows plays no part. It needs all rows at once, so it takes
    no Dask collection and has no ``partial_fit``.

    Args:
        n_components: How many components to keep, as in `PCA`. A count also says how many to judge rows by.
        scale: Whether to divide each variable by its standard deviation among the rows that are kept.
        ddof: Every variance has the divisor n − ddof.
        min_components: The fewest components that a share or a rule may keep, if the rank allows.
        whiten: Whether to rescale the scores, so that those of the kept rows have unit variance.
        rotation: None, or "varimax".
        orient: A variable that shall count as high on PC1, or a mapping as in `PCA`.
        names: Names for the first components, in place of PC1, PC2, ...
        missing: What to do with gaps: "raise", "drop" or "impute".
        seed: Seeds parallel analysis. The search for outliers draws nothing.

    Attributes:
        outliers_: For each row given to `fit`, whether it was set aside. The other attributes are `PCA`'s.

    Examples:
        >>> import numpy as np
        >>> import eigenatlas as ea
        >>> random = np.random.default_rng(0)
        >>> X = random.normal(size=(100, 1)) + 0.3 * random.normal(size=(100, 3))
        >>> X[:4] = [20, -20, 0] + random.normal(size=(4, 3))
        >>> ea.PCA(1).fit(X).loadings_.abs().round(1)["PC1"].tolist()
        [0.7, 0.7, 0.0]
        >>> robust = ea.RobustPCA(1).fit(X)
        >>> robust.components_.round(1).tolist(), np.flatnonzero(robust.outliers_).tolist()
        ([[0.6, 0.6, 0.6]], [0, 1, 2, 3])
    """

    stored_attributes = (*PCA.stored_attributes, "outliers_")
    chooses_rows = True

    def fit(
        self, X: Any, y: Any = None, sample_weight: Any = None, *, null: Null = EXCHANGEABLE_ROWS
    ) -> Self:
        """Find the outliers of X, and the components of its other rows.

        Args:
            X: Rows by variables.
            y: Unused; pipelines pass it.
            sample_weight: How many times each row counts. Outliers may hold up to a quarter of the weight.
            null: What parallel analysis compares the eigenvalues with.

        Returns:
            The estimator itself, fitted.

        Examples:
            >>> import eigenatlas as ea
            >>> X = [[x, x + x % 3] for x in range(20)] + [[0, 500]]
            >>> ea.RobustPCA(1).fit(X).n_samples_
            20
        """
        table = as_table(X)
        check_options(self, table.columns)
        weights = table.weights(sample_weight)
        found = screen(self, table, weights)
        super().fit(table, y, without_outliers(found.outliers, weights), null=null)
        if count := int(found.outliers.sum()):
            self.notes_.append(f"Set aside {counted(count, 'outlier')}, which outliers_ marks.")
        return self._after(found)

    def _after(self, found: Screening) -> Self:
        self.outliers_ = found.outliers
        return self.calibrate(found.sample)

    @property
    def partial_fit(self) -> NoReturn:
        """Absent, since outliers can only be told among all the rows."""
        raise AttributeError("A RobustPCA needs all rows at once, so it has no partial_fit. Use fit.")

    @property
    def fit_moments(self) -> NoReturn:
        """Absent, since moments do not show which rows are outliers."""
        raise AttributeError("A RobustPCA needs the rows themselves, so it has no fit_moments. Use fit.")


def as_robust(pca: PCA, found: Screening) -> RobustPCA:
    """The robust fit, from the ordinary fit of the rows that a screening kept."""
    robust = RobustPCA()
    robust.__dict__.update(vars(pca))
    return robust._after(found)
