import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.ndimage import gaussian_filter
from scipy.stats import rankdata

from eigenatlas import InputError, SpatialNull
from eigenatlas.linalg import ExchangeableRows
from eigenatlas.pca import PCA, adequacy, bootstrap, component_rules, fill_gaps, ranked_index, row_diagnostics


@pytest.fixture
def holed(factor_table):
    X = factor_table(120, 12, factors=2)
    return np.where(np.random.default_rng(1).random(X.shape) < 0.15, np.nan, X)


def plain_regularised_iteration(X, rank, scale):
    gaps = np.isnan(X)
    X = np.where(gaps, np.nanmean(X, axis=0), X)
    for _ in range(400):
        mean, std = X.mean(axis=0), X.std(axis=0) if scale else 1
        left, singular, right = np.linalg.svd((X - mean) / std, full_matrices=False)
        shrunk = singular[:rank] - np.mean(singular[rank:] ** 2) / singular[:rank]
        X = np.where(gaps, left[:, :rank] * shrunk @ right[:rank] * std + mean, X)
    return X


@pytest.mark.parametrize("scale", [True, False])
def test_imputation_reaches_the_plain_algorithms_fixed_point(holed, scale):
    expected = plain_regularised_iteration(holed, 2, scale)
    pca = PCA(2, scale=scale, missing="impute")
    assert_allclose(pca.fit_transform(holed), PCA(2, scale=scale).fit_transform(expected), atol=1e-5)
    assert_allclose(fill_gaps(pca, holed), expected, atol=1e-5)
    assert len(pca.notes_) == 1
    assert f"Imputed {np.isnan(holed).sum()} missing values" in pca.notes_[0]


@pytest.mark.parametrize("rule", [None, 12, 0.95, "parallel"])
def test_imputing_beats_the_mean_under_any_rule(holed, factor_table, rule):
    truth, gaps = factor_table(120, 12, factors=2), np.isnan(holed)
    pca = PCA(rule, missing="impute").fit(holed)
    ours, means = fill_gaps(pca, holed).to_numpy() - truth, np.nanmean(holed, axis=0) - truth
    assert len(pca.imputation_axes_) == 2
    assert np.mean(ours[gaps] ** 2) < 0.6 * np.mean(means[gaps] ** 2)


def test_weights_count_rows_when_imputing(holed):
    counts = np.arange(120) % 3
    weighted = PCA(2, missing="impute").fit(holed, sample_weight=counts)
    repeated = PCA(2, missing="impute").fit(holed.repeat(counts, axis=0))
    assert_allclose(weighted.transform(holed), repeated.transform(holed), atol=1e-6)


def test_a_constant_column_with_gaps_stays_constant(holed):
    holed[:, 0] = np.where(np.isnan(holed[:, 0]), np.nan, 14.62)
    assert PCA(2, missing="impute").fit(holed).constant_variables_ == [0]


def test_an_empty_row_is_left_out_and_an_empty_column_refused(holed):
    holed[0] = np.nan
    pca = PCA(2, missing="impute").fit(holed)
    assert pca.n_samples_ == 119
    assert np.isnan(pca.transform(holed)).any(axis=1).tolist() == [True] + [False] * 119
    holed[:, 4] = np.nan
    with pytest.raises(InputError, match="no value to impute from in 4"):
        pca.fit(holed)
    with pytest.raises(InputError, match=r"120 of 120 have gaps, in 4 \(120\)"):
        PCA(missing="drop").fit(holed)


@pytest.mark.parametrize("form", [pd.DataFrame, sparse.csr_array])
def test_dropped_rows_keep_their_place(holed, form):
    incomplete = np.isnan(holed).any(axis=1)
    pca = PCA(2, missing="drop").fit(form(holed))
    assert pca.notes_[0].startswith(f"Left {incomplete.sum()} rows")
    assert_allclose(pca.components_, PCA(2).fit(holed[~incomplete]).components_)
    assert pca.project(form(holed))["PC2"].isna().tolist() == incomplete.tolist()
    assert row_diagnostics(pca, form(holed)).table["odd"].isna().tolist() == incomplete.tolist()


def test_gaps_that_cannot_be_handled_are_refused(holed):
    complete = PCA(2).fit(np.nan_to_num(holed))
    for attempt, message in [
        (lambda: complete.transform(holed), "missing values"),
        (lambda: row_diagnostics(complete, holed), "missing values"),
        (lambda: PCA(missing="impute").partial_fit(holed), "all rows at once"),
        (lambda: PCA(missing="impute").fit(sparse.csr_array(holed)), "sparse"),
    ]:
        with pytest.raises(InputError, match=message):
            attempt()


def with_gaps(random, X, block=False):
    if block:
        return np.where(np.outer(random.random(len(X)) < 0.5, np.arange(X.shape[1]) % 2), np.nan, X)
    return np.where(random.random(X.shape) < 0.2, np.nan, X)


def two_factors(random, rows):
    loadings = np.repeat([[0.8, 0], [0, 0.7]], [6, 4], axis=0)
    noise = random.normal(size=(rows, 10)) * np.sqrt(1 - loadings.sum(axis=1) ** 2)
    return random.normal(size=(rows, 2)) @ loadings.T + noise


@pytest.mark.parametrize(
    ("shape", "block", "options"),
    [
        ((150, 10), False, {"n_components": "parallel"}),
        ((150, 10), True, {"n_components": "parallel", "scale": False}),
        ((150, 10), False, {"n_components": 1}),
        ((30, 300), True, {"n_components": "parallel"}),
    ],
)
def test_imputing_finds_no_component_in_noise(shape, block, options):
    random = np.random.default_rng(0)
    tables = (with_gaps(random, random.normal(size=shape), block) for _ in range(40))
    fits = [PCA(missing="impute", **options).fit(X) for X in tables]
    assert sum(component_rules(pca)["components"]["parallel"] > 0 for pca in fits) <= 5
    if shape[1] < shape[0]:
        assert sum(adequacy(pca).p_value < 0.05 for pca in fits) <= 5


def test_imputing_on_a_map_finds_planted_factors_and_no_others():
    random, null = np.random.default_rng(0), SpatialNull(geometry=np.argwhere(np.ones((20, 20))))
    spurious = 0
    for _ in range(12):
        smooth = gaussian_filter(random.normal(size=(20, 20, 11)), (1.5, 1.5, 0)).reshape(400, 11)
        pca = PCA("parallel", missing="impute")
        spurious += pca.fit(with_gaps(random, smooth[:, 1:]), null=null).n_selected_ > 0
        planted = with_gaps(random, smooth[:, 1:] + 1.5 * smooth[:, :1])
        assert pca.fit(planted, null=null).n_selected_ == 1
    assert spurious <= 2
    on_map, apart = (bootstrap(pca, planted, 100, null=each) for each in (null, ExchangeableRows()))
    assert np.ptp(on_map.eigenvalues.to_numpy()) > 1.5 * np.ptp(apart.eigenvalues.to_numpy())


def test_intervals_and_limits_after_imputation_keep_their_coverage():
    random, first, outcomes = np.random.default_rng(0), np.repeat([6**-0.5, 0], [6, 4]), []
    for _ in range(25):
        whole = two_factors(random, 150)
        X = with_gaps(random, whole)
        pca = PCA("parallel", missing="impute").fit(X)
        assert pca.n_selected_ == 2
        sure = bootstrap(pca, X, 200)
        ranks, true = ranked_index(pca, X, bootstrap=sure).table, rankdata(-whole @ first)
        outcomes.append(
            [
                sure.eigenvalues["low"].iloc[0] < 4.2 < sure.eigenvalues["high"].iloc[0],
                ((sure.loadings_low["PC1"] <= first) & (sure.loadings_high["PC1"] >= first)).mean(),
                ((ranks["rank_low"] <= true) & (ranks["rank_high"] >= true)).mean(),
                1 - row_diagnostics(pca, two_factors(random, 200), training=False).table["odd"].mean(),
            ]
        )
    assert (np.mean(outcomes, axis=0) > [0.85, 0.9, 0.92, 0.97]).all()


@pytest.mark.parametrize("shape", [(4, 2), (8, 3), (12, 80)])
@pytest.mark.parametrize("options", [{"scale": False}, {"rotation": "varimax"}])
def test_gaps_are_drawn_anew_in_awkward_tables(factor_table, shape, options):
    X = np.column_stack([factor_table(*shape), np.ones(shape[0])])
    X[0, 0] = X[1, 1] = X[2, -1] = np.nan
    weights, groups = np.arange(len(X)) % 2 + 0.5, np.arange(len(X)) % 4
    pca = PCA(2, missing="impute", **options).fit(X, sample_weight=weights)
    first, again = (bootstrap(pca, X, 40, groups=groups, sample_weight=weights) for _ in range(2))
    assert np.isfinite(first.eigenvalues).all(axis=None)
    assert np.isfinite(pca.tails_).all()
    assert_allclose(first.loadings_low, again.loadings_low)
