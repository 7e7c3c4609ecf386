"""Parallel analysis and the permutation tests take their random tables from the null that they are given."""

from dataclasses import dataclass

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import eigenatlas as ea
from eigenatlas.linalg import ExchangeableRows
from eigenatlas.linalg.rows import read


@dataclass
class Replay:
    """A toy null that gives one fixed table every time, and one threshold for every eigenvalue."""

    fixed: np.ndarray
    threshold: float = 0.0

    def take(self, rows):
        return Replay(self.fixed[rows], self.threshold)

    def given(self, *_table):
        return self

    def effective_rows(self, rows):
        return rows

    def eigenvalue_thresholds(self, _rows, columns, _seed):
        return np.full(columns, self.threshold)

    def table(self, _values, _random):
        return self.fixed

    def columns(self, _values, count, _random):
        return np.tile(self.fixed[:, :1], count)


class CopiedRows(ExchangeableRows):
    """The usual shuffles as plain arrays, which bypass the fast paths."""

    def table(self, values, random):
        return read(values)[super().table(values, random).order]


@pytest.fixture
def survey(simulate, standardized):
    X, xy, _ = simulate(80, 5)
    return standardized(X), xy, ea.weights.knn(xy, 5)


def test_parallel_analysis_uses_the_null_s_thresholds(survey):
    X = survey[0]
    usual = ea.PCA("parallel").fit(X)
    null = Replay(X, usual.eigenvalues_[3:5].mean())
    fit = ea.PCA("parallel").fit(X, null=null)
    assert usual.n_components_ < fit.n_components_ == 4
    assert ea.PCA("parallel").fit_transform(X, null=null).shape[1] == 4
    assert ea.PCA("parallel").fit_moments(usual.moments_, null=null).n_components_ == 4
    for pca, given in ((fit, None), (usual, null)):
        assert (ea.pca.parallel_thresholds(pca, null=given) == null.threshold).all()
        assert ea.pca.component_rules(pca, null=given).loc["parallel", "components"] == 4
    assert fit.fit(X).n_components_ == usual.n_components_


@pytest.mark.parametrize("statistic", [ea.moran, ea.geary])
def test_a_global_test_ranks_among_the_null_s_columns(survey, standardized, statistic):
    X, xy, w = survey
    options = {"permutations": 19, "alternative": "greater"}
    assert statistic(X[:, 0], w, **options).p_value < 0.2
    # A plain trend is smoother than the column, but only if each value reaches its own row.
    assert statistic(X[:, 0], w, null=Replay(standardized(xy)), **options).p_value == 1
    with pytest.raises(ea.InputError, match="needs permutations="):
        statistic(X[:, 0], w, null=Replay(X))


@pytest.mark.parametrize("kind", ["total", "positive", "negative"])
def test_multispati_measures_the_null_s_tables(survey, kind):
    X, _, w = survey
    other = np.random.default_rng(1).normal(size=X.shape)
    X[3, 0] = other[3, 0] = np.nan
    fit = ea.Multispati(missing="drop").fit(X, weights=w)
    expected = fit.test(other, w, 1, kind=kind).statistic
    assert_allclose(fit.test(X, w, 3, kind=kind, null=Replay(other)).null, expected)
    assert_allclose(fit.test(X, w, 9, kind=kind, null=CopiedRows()).null, fit.test(X, w, 9, kind=kind).null)


def test_gwpca_measures_the_null_s_tables(survey, standardized):
    X, xy, _ = survey
    other = standardized(np.random.default_rng(1).normal(size=X.shape))
    fit = ea.GWPCA(1, 30).fit(X, geometry=xy)
    expected = ea.GWPCA(1, 30).fit(other, geometry=xy).test(1).table["spread"]
    assert_allclose(fit.test(3, null=Replay(other)).table["shuffled"], expected)
    assert_array_equal(fit.test(9, null=CopiedRows()).table, fit.test(9).table)
