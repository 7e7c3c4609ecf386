import numpy as np
import pandas as pd
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import sparse

import eigenatlas as ea
from eigenatlas.spatial import Multispati


def by_definition(X, W, scale=True, style="row"):
    Z = (X - X.mean(axis=0)) / (X.std(axis=0, ddof=1) if scale else 1)
    W = sparse.diags_array(1 / W.sum(axis=1)) @ W if style == "row" else W * (len(X) / W.sum())
    values, vectors = np.linalg.eigh(Z.T @ ((W + W.T) @ Z) / (2 * (len(X) - 1)))
    return values[::-1], vectors[:, ::-1], Z


def test_guerry_matches_ade4(moral, guerry, reference, turned):
    expected = reference("guerry")["multispati_queen_standardized"]
    w = ea.weights.queen(guerry)
    assert_allclose(Multispati(6).fit(moral, weights=w).eigenvalues_, expected["eigenvalues"], rtol=1e-10)
    fit = Multispati(3, ddof=0).fit(moral, weights=w)
    scores = fit.transform(moral)
    assert_allclose(fit.loadings_, turned(expected["loadings"], fit.loadings_), atol=1e-10)
    assert_allclose(scores, turned(expected["scores_ddof0"], scores), atol=1e-10)


@pytest.mark.parametrize(("style", "scale"), [("row", True), ("raw", False)])
@pytest.mark.parametrize(
    ("n", "p", "form"),
    [
        (150, 8, np.asarray),
        (150, 8, np.asfortranarray),
        (150, 8, sparse.csr_array),
        (300, 130, np.asarray),
        (5000, 200, np.asarray),
        (40, 200, np.asarray),
        (40, 200, sparse.csr_array),
        (620, 510, sparse.csr_array),
        (30_000, 40, np.asarray),
        (30_000, 12, pd.DataFrame),
    ],
)
def test_every_shape_matches_the_definition(n, p, form, style, scale, simulate, turned):
    X, xy, _ = simulate(n, p, noise=3.0 if n < 1000 else 1.0)
    X = np.where(X > 1, X, 0) if form is sparse.csr_array else X + 5
    w = ea.weights.inverse_distance(ea.weights.knn(xy, 3), xy)
    values, vectors, Z = by_definition(X, w.sparse, scale, style)
    kept = [0, 1, -2, -1]
    fit = Multispati(2, 2, style=style, scale=scale).fit(form(X), weights=w)
    assert_allclose(fit.eigenvalues_, values[kept], rtol=1e-8)
    assert_allclose(fit.loadings_, turned(vectors[:, kept], fit.loadings_), atol=1e-7)
    scores = fit.transform(form(X))
    assert_allclose(scores, Z @ fit.components_.T, atol=1e-9)
    assert_allclose(fit.explained_variance_, scores.var(axis=0, ddof=1))
    assert_allclose(fit.moran_, ea.moran(scores, w, style).statistic)
    assert_allclose(fit.correlations_, np.corrcoef(X.T, scores.T)[:p, p:], atol=1e-9)
    assert_allclose(fit.test(form(X), w, 1).statistic, values.sum() / Z.var(axis=0, ddof=1).sum())


@given(st.integers(0, 1000), st.sampled_from([0, 1e4, 1e9]))
def test_row_order_and_offsets_change_nothing(simulate, seed, offset):
    X, xy, _ = simulate(40, 4, seed=seed)
    table, w = pd.DataFrame(X.round(3)), ea.weights.knn(pd.DataFrame(xy), 3)
    fit = Multispati(1, 1).fit(table, weights=w)
    moved = Multispati(1, 1).fit(table.sample(frac=1, random_state=seed) + offset, weights=w)
    assert_allclose(moved.eigenvalues_, fit.eigenvalues_, atol=1e-6)
    assert_allclose(moved.project(table + offset), fit.project(table), atol=1e-4)


def test_an_island_is_scored_and_changes_nothing(districts):
    table = districts[["income", "rent", "age"]]
    shapes = districts.geometry.copy()
    shapes[7] = shapely.box(100, 100, 101, 101)
    w = ea.weights.rook(shapes)
    fit = Multispati(1).fit(table, weights=w)
    without = Multispati(1).fit(table.drop(7), weights=ea.weights.rook(shapes.drop(7)))
    assert_allclose(fit.project(table), without.project(table))
    assert fit.notes_ == ["Left 1 row without neighbours out of the fit."]
    assert fit.lagged_scores(table, w).isna()["PC1"].tolist() == (table.index == 7).tolist()
    with pytest.raises(ea.InputError, match="missing values"):
        Multispati(1).fit(table.drop(7).reindex(table.index), weights=w)


def test_a_gap_goes_with_its_links(districts):
    table, w = districts[["income", "rent", "age"]].copy(), ea.weights.rook(districts)
    table.loc[12, "rent"] = np.nan
    fit = Multispati(1, missing="drop").fit(table, weights=w)
    rest = w.subset(table.index != 12)
    without = Multispati(1).fit(table.drop(12), weights=rest)
    assert_allclose(fit.project(table), without.project(table.drop(12)).reindex(table.index))
    assert_allclose(fit.lagged_scores(table, w).drop(12), rest.lag(without.project(table.drop(12))))


def test_lagged_scores_follow_the_labels(towns):
    w = ea.weights.knn(towns, 4)
    fit = Multispati(2).fit(towns, weights=w)
    backwards = towns.iloc[::-1]
    pd.testing.assert_frame_equal(fit.lagged_scores(backwards, w), w.lag(fit.project(backwards)))


def test_directions_without_variance_are_no_axes(towns):
    w = ea.weights.knn(towns, 4)
    fit = Multispati(3, 3).fit(towns[["a", "b"]].assign(sum=towns.a + towns.b), weights=w)
    assert fit.n_components_ == 2
    assert "Kept 2 positive components, not 3" in fit.notes_[0]
    assert "Kept 0 negative components, not 3" in fit.notes_[1]
    with pytest.raises(ea.InputError, match="No axis has negative"):
        Multispati(0, 1).fit(towns[["a", "b"]], weights=w)


def test_each_end_is_found_where_the_total_cancels():
    xy = np.mgrid[:12, :12].reshape(2, -1).T
    X = np.column_stack([xy[:, 0], xy.sum(axis=1) % 2]) + np.random.default_rng(0).normal(size=(144, 2)) * [
        0.4,
        0.05,
    ]
    w = ea.weights.distance_band(xy)
    fit = Multispati(1, 1).fit(X, weights=w)
    assert fit.test(X, w, 99).p_value > 0.2
    for kind, value in zip(("positive", "negative"), fit.eigenvalues_, strict=True):
        result = fit.test(X, w, 99, kind=kind)
        assert (result.p_value, result.statistic) == pytest.approx((0.01, value / 2))


def test_the_null_is_that_of_shuffled_rows(measures, provinces):
    w = ea.weights.queen(provinces)
    result = Multispati(2).fit(measures, weights=w).test(measures, w, 1999)
    random = np.random.default_rng(1)
    plain = [
        by_definition(random.permutation(measures.to_numpy()), w.sparse)[0].sum() / 6 for _ in range(400)
    ]
    assert result.statistic == pytest.approx(ea.moran(measures, w).statistic.mean())
    assert result.p_value == 0.001
    assert result.null.mean() == pytest.approx(-1 / 84, abs=0.003)
    assert result.null.std() == pytest.approx(np.std(plain), rel=0.12)


def test_weights_are_needed(towns):
    with pytest.raises(ea.InputError, match="Pass weights="):
        Multispati().fit(towns)
    with pytest.raises(ea.InputError, match="at least 4 rows with neighbours"):
        Multispati().fit(towns, weights=sparse.csr_array((120, 120)))
