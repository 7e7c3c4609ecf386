import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.decomposition import PCA

import eigenatlas as ea
from eigenatlas.spatial import GWPCA, SpatialPCA, compare_methods
from eigenatlas.spatial.folds import folds_of


def test_the_row_for_pca_matches_a_plain_loop(simulate, standardized):
    X, xy, _ = simulate(100, 5)
    order = np.argsort(xy[:, 0])
    Z, xy = standardized(X[order]), xy[order]
    w = ea.weights.knn(xy, 8)
    errors, folds = np.zeros(3), folds_of(np.arange(100), 0)[0]
    for held in (folds == fold for fold in range(5)):
        pca, links = PCA(2).fit(Z[~held]), w.sparse.toarray()[held][:, ~held]
        lags = links @ pca.transform(Z[~held]) / links.sum(axis=1, keepdims=True)
        guesses = pca.inverse_transform(pca.transform(Z[held])), pca.inverse_transform(lags), pca.mean_
        errors += [np.square(Z[held] - guess).sum() for guess in guesses]
    pca = PCA(2).fit(Z)
    moran = np.average(ea.moran(pca.transform(Z), w).statistic, weights=pca.explained_variance_)
    expected = [pca.explained_variance_ratio_.sum(), moran, *(errors[:2] / errors[2])]
    assert_allclose(compare_methods(Z, xy, w).loc["PCA"], expected)


def test_each_method_wins_on_its_own_ground(simulate):
    X, xy, _ = simulate(400, 8, noise=2)
    smooth = compare_methods(X, xy)
    assert smooth.index.tolist() == ["PCA", "MULTISPATI", "GWPCA", "SpatialPCA"]
    assert smooth["prediction_error"].idxmin() == smooth["moran"].idxmax() == "SpatialPCA"
    assert smooth.loc["MULTISPATI", "moran"] > smooth.loc["PCA", "moran"]
    assert smooth.loc["MULTISPATI", "variance_kept"] < smooth.loc["PCA", "variance_kept"]
    random = np.random.default_rng(0)
    turning = random.normal(size=(400, 1)) * np.cos(3 * xy[:, :1] + np.arange(4)) + 0.2 * random.normal(
        size=(400, 4)
    )
    errors = compare_methods(turning, xy, n_components=1)["reconstruction_error"]
    assert errors["GWPCA"] < errors.drop("GWPCA").min() / 2


def test_order_gaps_and_given_bandwidths(towns):
    options = {"gwpca": GWPCA(bandwidth=50).fit(towns), "spatialpca": SpatialPCA(bandwidth=2e4)}
    w = ea.weights.knn(towns, 6)
    rest = towns.index != "town 4"
    expected = compare_methods(towns[rest], weights=w.subset(rest), **options)
    towns.loc["town 4", "a"] = np.nan
    found = compare_methods(towns.iloc[::-1], weights=w, missing="drop", **options)
    pd.testing.assert_frame_equal(found, expected)
    assert found.attrs["notes"] == [
        "Left 1 row with missing values out of the fit.",
        "In the comparison, GWPCA has a bandwidth of 50 rows.",
        "In the comparison, SpatialPCA has a bandwidth of 20,000 m.",
    ]


def test_a_method_that_cannot_be_fitted_is_explained(towns):
    table = compare_methods(towns, gwpca=GWPCA(bandwidth=1e-3, adaptive=False))
    assert table.isna().any(axis=1).tolist() == [False, False, True, False]
    assert "GWPCA is left out of the comparison. No site has enough" in table.attrs["notes"][0]
    with pytest.raises(ea.InputError, match="Lower n_components"):
        compare_methods(towns, n_components=5)
