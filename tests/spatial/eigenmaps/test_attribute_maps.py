import numpy as np
import pandas as pd
import pytest

import eigenatlas as ea
from eigenatlas.spatial.eigenmaps import AttributeEigenvectors, WeightsEigenvectors


def test_guerry_matches_r(guerry, gaussian, expected, same_up_to_sign):
    assert gaussian.sparse.nnz == 420
    lags = gaussian.lag(guerry["literacy"], "raw")[:3] * np.sqrt(2 * np.pi)
    assert lags.round(4).tolist() == [327.1065, 517.6696, 208.9709]
    attribute = AttributeEigenvectors(4).fit(guerry["literacy"], weights=gaussian)
    same_up_to_sign(attribute.vectors_, expected["literacy_eigenvectors_gaussian"]["vectors"])
    assert attribute.moran_.round(3).tolist() == [0.689, 0.611, 0.409, 0.594]
    plain = WeightsEigenvectors(4).fit(gaussian)
    same_up_to_sign(plain.vectors_, expected["pca_of_scaled_gaussian_weights"]["vectors"])
    assert plain.moran_.round(3).tolist() == [1.044, 0.981, 0.934, 0.889]


@pytest.mark.parametrize("n", [50, 600])
@pytest.mark.parametrize("style", ["raw", "row"])
def test_the_maps_are_the_loadings_of_a_dense_svd(same_up_to_sign, n, style):
    random = np.random.default_rng(n)
    w, x = ea.weights.knn(random.random((n, 2)), 4), random.normal(1e6, 1, n)
    terms = w.styled(style).toarray() * (x - x.mean()) / x.std(ddof=1)
    _, singular, loadings = np.linalg.svd(terms - terms.mean(axis=0))
    maps = AttributeEigenvectors(5, style=style).fit(x, weights=w)
    same_up_to_sign(maps.vectors_, loadings[:5].T)
    np.testing.assert_allclose(maps.eigenvalues_, singular[:5] ** 2 / (n - 1), rtol=1e-8)


def test_maps_of_the_weights_are_a_pca_of_them():
    w = ea.weights.knn(np.random.default_rng(0).random((600, 2)), 4)
    maps, pca = WeightsEigenvectors(4).fit(w), ea.PCA(4).fit(w.sparse.toarray())
    np.testing.assert_allclose(maps.vectors_, pca.loadings_, atol=1e-8)
    np.testing.assert_allclose(maps.eigenvalues_, pca.explained_variance_)
    assert f"zero at {len(pca.constant_variables_)} rows" in maps.notes_[0]


def test_a_gap_is_as_if_its_row_were_absent(provinces, kernel_weights):
    literacy = provinces["literacy"].mask(provinces.index == 7)
    maps = AttributeEigenvectors(3).fit(literacy, weights=kernel_weights)
    without = AttributeEigenvectors(3).fit(literacy.dropna(), weights=kernel_weights.subset(literacy.notna()))
    assert maps.vectors_.loc[7].isna().all()
    pd.testing.assert_frame_equal(maps.vectors_.drop(7), without.vectors_)
    assert maps.notes_ == ["Left 1 row with a gap in column 'literacy' out of the maps."]


def test_rows_are_matched_by_label(provinces, kernel_weights):
    shuffled = provinces.sample(frac=1, random_state=0)
    maps = AttributeEigenvectors(3).fit(shuffled["literacy"], weights=kernel_weights, geometry=provinces)
    plain = AttributeEigenvectors(3).fit(provinces["literacy"].to_numpy(), weights=kernel_weights)
    pd.testing.assert_frame_equal(maps.vectors_, plain.vectors_.loc[shuffled.index], atol=1e-10)


def test_a_symmetric_attribute_gives_the_same_maps_with_any_seed(squares):
    cells = squares(23)
    bowl = np.square(cells.centroid.x - 11.5) + np.square(cells.centroid.y - 11.5)
    first, second = (
        AttributeEigenvectors(5, seed=s).fit(bowl, weights=ea.weights.rook(cells)) for s in (0, 1)
    )
    np.testing.assert_allclose(first.vectors_, second.vectors_, atol=1e-7)
    assert "tied" in first.notes_[0]


def test_there_are_no_maps_beyond_the_rank(scattered):
    spikes = np.zeros(500)
    spikes[[3, 77]] = 1, -1
    maps = AttributeEigenvectors(6).fit(spikes, weights=scattered(500))
    assert maps.n_components_ == 2
    assert maps.notes_[0] == "Only 2 maps exist, of the 6 asked for."


def test_bad_attributes(provinces, kernel_weights):
    cases = {
        "no variation": np.ones(85),
        "one column": provinces[["literacy", "wealth"]],
        "not numbers": provinces["region"],
        "do not match": provinces["literacy"].iloc[1:],
        "at least 4 rows": np.full(85, np.nan),
    }
    for message, x in cases.items():
        with pytest.raises(ea.InputError, match=message):
            AttributeEigenvectors().fit(x, weights=kernel_weights)


def test_broad_maps_are_found_behind_a_spike():
    points = np.random.default_rng(0).random((700, 2))
    w, x = ea.weights.distance_band(points, 0.15), np.sign(points[:, 0] - 0.5)
    x[0] = 8
    terms = w.sparse.toarray() * (x - x.mean()) / x.std(ddof=1)
    singular = np.linalg.svd(terms - terms.mean(axis=0), compute_uv=False)
    maps = AttributeEigenvectors(6).fit(x, weights=w)
    np.testing.assert_allclose(maps.eigenvalues_, singular[:6] ** 2 / 699, rtol=1e-10)
