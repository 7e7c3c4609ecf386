"""RobustPCA against planted outliers, the PCA of the clean rows, and rrcov."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.linalg import subspace_angles

import eigenatlas as ea
from eigenatlas.pca.robust.core import medians

SPOILERS = {
    "scattered": lambda X, _, random: 12 * random.normal(size=X.shape),
    "shifted": lambda X, off, _: X + 6 * len(off) ** 0.5 * off,
    "in one point": lambda X, off, random: 6 * len(off) ** 0.5 * off + 0.01 * random.normal(size=X.shape),
    "on every scale": lambda X, _, random: (
        random.normal(size=X.shape) * np.geomspace(12, 1e9, len(X))[:, None]
    ),
}


def planted(n, p, kind="shifted", share=0.2):
    """Rows about a plane, of which the first are wild; the plane; and which rows those are."""
    random = np.random.default_rng(n + p)
    axes = np.linalg.qr(random.normal(size=(p, 3)))[0]
    X = random.normal(size=(n, 2)) * np.sqrt([2.5 * p, p]) @ axes[:, :2].T + random.normal(size=(n, p))
    wild = np.arange(n) < share * n
    X[wild] = SPOILERS[kind](X[wild], axes[:, 2], random)
    return X, axes[:, :2], wild


def degrees(pca, plane):
    return np.degrees(subspace_angles(pca.components_.T, plane)[0])


@pytest.mark.parametrize("kind", SPOILERS)
@pytest.mark.parametrize("shape", [(300, 10), (60, 200), (6000, 8)])
def test_planted_components_survive_a_fifth_of_wild_rows(shape, kind):
    X, plane, wild = planted(*shape, kind)
    robust = ea.RobustPCA(2, scale=False).fit(X)
    assert robust.outliers_[wild].mean() > 0.99
    assert robust.outliers_[~wild].mean() < 0.002
    assert degrees(robust, plane) < 12


@pytest.mark.parametrize("components", [2, "parallel", 0.8, None])
def test_it_is_the_pca_of_the_clean_rows_with_a_quarter_wild(components):
    X, plane, wild = planted(200, 8, share=0.25)
    robust, clean = ea.RobustPCA(components).fit(X), ea.PCA(components).fit(X[~wild])
    assert degrees(ea.PCA(2, scale=False).fit(X), plane) > 60
    assert_array_equal(robust.outliers_, wild)
    assert_allclose(robust.mean_, X[~wild].mean(axis=0))
    assert_allclose(robust.std_, X[~wild].std(axis=0, ddof=1))
    assert_allclose(robust.transform(X), clean.transform(X), atol=1e-9)


@pytest.mark.parametrize("scale", [False, True])
@pytest.mark.parametrize("components", [2, "parallel"])
def test_the_six_adulterated_petrols_are_found(data, reference, scale, components):
    X, rrcov = pd.read_csv(data / "octane.csv").drop(columns="y"), reference("octane")
    robust = ea.RobustPCA(components, scale=scale).fit(X)
    assert np.flatnonzero(robust.outliers_).tolist() == rrcov["flagged"]
    assert np.flatnonzero(ea.pca.row_diagnostics(robust, X).table["odd"]).tolist() == rrcov["flagged"]
    if not scale and components == 2:
        assert degrees(robust, np.array(rrcov["loadings"])) < 5
        assert ea.pca.row_diagnostics(ea.PCA(2, scale=False).fit(X), X).table["odd"].sum() == 1


@pytest.mark.parametrize("rows", [150, 9000])
def test_neither_the_order_of_rows_nor_their_layout_matters(rows):
    random = np.random.default_rng(1)
    X, weights = random.standard_t(1.5, (rows, 5)).cumsum(axis=1).round(1), random.uniform(0.5, 1.5, rows)
    order = random.permutation(rows)
    first = ea.RobustPCA(2).fit(X, sample_weight=weights)
    second = ea.RobustPCA(2).fit(np.asfortranarray(X[order]), sample_weight=weights[order])
    assert first.outliers_.any()
    assert_array_equal(first.outliers_[order], second.outliers_)
    assert_allclose(first.components_, second.components_, atol=1e-9)
    assert_allclose(first.tails_, second.tails_, rtol=1e-6)


def test_units_do_not_matter_to_a_scaled_fit():
    X, _, wild = planted(100, 6)
    assert_array_equal(ea.RobustPCA(2).fit(X * np.geomspace(1e-9, 1e9, 6) + 1e-6).outliers_, wild)


def test_a_whole_weight_is_so_many_repeats():
    X, _, wild = planted(80, 6, share=0.1)
    counts = np.random.default_rng(0).integers(4, size=80)
    weighted, repeated = (
        ea.RobustPCA(2).fit(X, sample_weight=counts),
        ea.RobustPCA(2).fit(X.repeat(counts, 0)),
    )
    assert_array_equal(weighted.outliers_, wild & (counts > 0))
    assert_allclose(weighted.transform(X), repeated.transform(X), atol=1e-9)


def test_weighted_medians_are_those_of_repeated_rows():
    random = np.random.default_rng(0)
    X, counts = random.integers(9, size=(12, 200)).astype(float), random.integers(1, 4, 12)
    X[random.random(X.shape) < 0.2] = np.nan
    assert_allclose(medians(X, counts / 7), np.nanmedian(X.repeat(counts, 0), axis=0))
    assert_allclose(medians(X, np.ones(12)), np.nanmedian(X, axis=0))


@pytest.mark.parametrize("missing", ["drop", "impute"])
def test_gaps_neither_make_an_outlier_nor_hide_one(missing):
    X, plane, wild = planted(200, 10)
    X[np.random.default_rng(0).random(X.shape) < 0.04] = np.nan
    X[-1] = np.nan
    robust = ea.RobustPCA(2, scale=False, missing=missing).fit(X)
    assert_array_equal(robust.outliers_, wild & (missing == "impute" or ~np.isnan(X).any(axis=1)))
    assert degrees(robust, plane) < 10


def test_rare_answers_are_no_outliers():
    random = np.random.default_rng(0)
    owned = random.normal(size=(2000, 1)) + random.normal(size=(2000, 10)) > np.linspace(-1, 3.2, 10)
    assert not ea.RobustPCA(2).fit(1000.0 * owned).outliers_.any()


def test_households_that_own_rare_things_are_no_outliers(data):
    owned = pd.read_csv(data / "households.csv").loc[:, "landline":"bank"] == 1
    assert not ea.RobustPCA("parallel").fit(owned).outliers_.any()


@pytest.mark.parametrize("skewed", [np.exp, lambda x: -np.exp(x), lambda x: (x - 1).clip(min=0) ** 2])
def test_the_long_tail_of_a_skewed_component_stays_in(skewed):
    random = np.random.default_rng(0)
    X = skewed(random.normal(size=(2000, 1)) + random.normal(size=(2000, 8)))
    assert ea.RobustPCA(1).fit(X).outliers_.mean() < 0.005


@pytest.mark.parametrize(
    "rows", [[[1, 2], [2, 1], [3, 500]], [[0, 0]] * 90 + [[x, x % 3] for x in range(10)]]
)
def test_too_few_different_rows_give_the_ordinary_fit(rows):
    assert_allclose(ea.RobustPCA().fit(rows).components_, ea.PCA().fit(rows).components_)


def test_rows_off_an_exact_plane_are_outliers():
    X = np.random.default_rng(0).normal(size=(100, 2)) @ [[1, 0, 1, 2], [0, 1, 1, -1]]
    X[:10, 3] += 3
    assert np.flatnonzero(ea.RobustPCA(2).fit(X).outliers_).tolist() == list(range(10))


def test_a_sparse_matrix_gives_the_same():
    X, _, wild = planted(100, 6)
    assert_array_equal(ea.RobustPCA(2).fit(sparse.csr_array(X)).outliers_, wild)


def test_the_readers_of_a_fit_leave_its_outliers_out(tmp_path):
    X, _, wild = planted(100, 6)
    ea.save(ea.RobustPCA(2).fit(X), tmp_path / "fit.model")
    robust, clean = ea.load(tmp_path / "fit.model"), ea.PCA(2).fit(X[~wild])
    assert_allclose(
        ea.pca.bootstrap(robust, X, 50).eigenvalues, ea.pca.bootstrap(clean, X[~wild], 50).eigenvalues
    )
    assert_allclose(ea.pca.row_contributions(robust, X).sum(), 100)
    assert ea.pca.row_diagnostics(robust, X).table["odd"][wild].all()


def test_it_takes_no_batches():
    with pytest.raises(AttributeError, match="all rows at once"):
        ea.RobustPCA().partial_fit([[1, 2], [2, 1]])
