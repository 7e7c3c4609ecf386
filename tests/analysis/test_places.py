"""Rows that share a shape are one place."""

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import shapely

import eigenatlas as ea
from eigenatlas.data.places import shape_codes

VARIABLES = list("abcdef")
QUICK = {"mapped": 1, "permutations": 999, "resamples": 0, "multivariate": False}


def grid(seed=0, smooth=0.0):
    """120 cells whose variables share one factor."""
    random, (x, y) = np.random.default_rng(seed), np.divmod(np.arange(120), 10)
    values = random.normal(size=(120, 6)) + random.normal(size=(120, 1)) + smooth * x[:, None]
    return gpd.GeoDataFrame(pd.DataFrame(values, columns=VARIABLES), geometry=shapely.box(x, y, x + 1, y + 1))


def sampled(seed=0):
    """Unequal numbers of samples in each cell, shuffled; and the cells' means."""
    random, cells = np.random.default_rng(seed), grid(seed, 0.3)
    table = cells.iloc[random.permutation(np.repeat(np.arange(120), random.integers(1, 5, 120)))].copy()
    table[VARIABLES] += random.normal(size=(len(table), 6))
    cell = table.index.to_numpy()
    return table.reset_index(drop=True), cells.assign(**table[VARIABLES].groupby(level=0).mean()), cell


@pytest.mark.parametrize("dated", [True, False])
def test_eight_stacked_years_of_a_patternless_grid_show_no_pattern(dated):
    one = ea.analyze(grid(), **QUICK)
    stacked = pd.concat([grid().assign(year=2010 + year) for year in range(8)])
    eight = ea.analyze(stacked if dated else stacked.drop(columns="year"), **QUICK)
    np.testing.assert_allclose(eight.geography.moran, one.geography.moran)
    assert eight.geography.moran["p_value"]["PC1"] > 0.05
    assert set(eight.columns()["PC1_cluster"]) == {"Not significant"}
    assert (eight.weights.n, eight.weights.sparse.nnz) == (120, one.weights.sparse.nnz)
    assert eight.pca.n_selected_ == one.pca.n_selected_ == 1
    assert eight.json()["effective_rows"] == pytest.approx(120, rel=0.15)
    assert (eight.periods is not None) == dated


def test_the_earlier_result_can_be_had():
    stacked = pd.concat([grid()] * 8, ignore_index=True)
    earlier = ea.analyze(stacked, merge_places=False, null="rows", **QUICK)
    assert earlier.weights.n == 960
    assert earlier.geography.moran["p_value"]["PC1"] < 1e-3


@pytest.mark.parametrize("weights", ["queen", "knn:4", "rows", "cells"])
def test_repeated_samples_count_once_with_their_mean(weights):
    table, means, cell = sampled()
    first = table[~pd.Series(cell).duplicated()]
    given = {"rows": ea.weights.queen(table), "cells": ea.weights.queen(first)}.get(weights, weights)
    analysis = ea.analyze(table, weights=given, **QUICK)
    scores = analysis.scores["PC1"].groupby(cell).mean()
    w = ea.weights.from_spec(weights if isinstance(given, str) else "queen", means)
    local, columns = ea.local_moran(scores, w, 999), analysis.columns()
    assert analysis.geography.moran["statistic"]["PC1"] == pytest.approx(ea.moran(scores, w).statistic)
    np.testing.assert_allclose(columns["PC1_local_moran"], local.table["statistic"][cell])
    assert list(columns["PC1_cluster"]) == list(local.table["cluster"][cell])
    assert analysis.geography.clusters["PC1"].counts.sum() == 120
    assert " row" not in analysis.sentences("geography")[0]


@pytest.mark.parametrize(
    "options",
    [
        {"method": "multispati", "shuffles": 19},
        {"method": "gwpca", "bandwidth": 60, "shuffles": 3},
        {"method": "spatialpca", "bandwidth": 3},
    ],
)
def test_spatial_methods_are_fitted_to_the_places(options):
    table, means, cell = sampled()
    ours, theirs = (ea.analyze(each, components=2, **QUICK | options) for each in (table, means))
    by_place = ours.scores.groupby(cell).mean()
    np.testing.assert_allclose(by_place.abs(), theirs.scores.abs(), atol=1e-4)
    assert ours.rows == len(ours.columns()) == len(table)


def test_eigenvector_maps_and_their_regression_take_each_place_once():
    table, means, cell = sampled()
    options = {"response": "a", "predictors": ["b"], "attribute": "c", "components": 2}
    ours, theirs = (ea.analyze_eigenmaps(each, **options) for each in (table, means))
    np.testing.assert_allclose(ours.columns(), theirs.columns().iloc[cell], atol=1e-7)
    np.testing.assert_allclose(ours.regression.coefficients, theirs.regression.coefficients, atol=1e-7)
    np.testing.assert_allclose(ours.screening.r_squared, theirs.screening.r_squared, atol=1e-7)
    with pytest.raises(ea.InputError, match="category in kind differs"):
        ea.analyze_eigenmaps(
            table.assign(kind=np.where(table["d"] > 0, "p", "q")), response="a", predictors="kind"
        )


def test_principal_coordinates_stay_with_the_rows_and_are_tested_by_place():
    table, means, cell = sampled()
    analysis = ea.analyze_eigenmaps(table, kind="pcoa", components=2)
    expected = ea.moran(analysis.maps.groupby(cell).mean(), ea.weights.queen(means)).statistic
    np.testing.assert_allclose(analysis.statistics["moran"], expected)
    assert analysis.maps.iloc[:, 0].nunique() == len(table)


def test_without_shapes_repeats_neither_add_components_nor_narrow_intervals():
    noise = pd.DataFrame(np.random.default_rng(1).normal(size=(80, 6)), columns=VARIABLES)
    stacked = pd.concat(
        [noise.assign(town=[f"t{row}" for row in range(80)], year=2001 + year) for year in range(8)]
    )
    one, eight, naive = (
        ea.analyze(table, resamples=200, **options)
        for table, options in ((noise, {}), (stacked, {}), (stacked, {"null": "rows"}))
    )
    assert (one.pca.n_selected_, eight.pca.n_selected_, eight.json()["null"]) == (0, 0, "places")
    assert naive.pca.n_selected_ > 0
    widths = [np.ptp(each.bootstrap.eigenvalues.iloc[0]) for each in (one, eight, naive)]
    assert widths[1] == pytest.approx(widths[0], rel=0.3)
    assert widths[2] < 0.7 * widths[1]


def test_shapes_are_the_same_however_their_rings_run_but_not_for_sharing_a_box():
    lower, upper = shapely.Polygon([(0, 0), (1, 0), (1, 1)]), shapely.Polygon([(0, 0), (1, 1), (0, 1)])
    codes = shape_codes(gpd.GeoSeries([lower, upper, lower.reverse(), None, shapely.Polygon()]))
    assert codes[0] == codes[2] != codes[1]
    assert list(codes[3:]) == [-1, -1]
    assert shape_codes(gpd.GeoSeries(shapely.points([0, 1], [0, 0]))) is None


def test_many_rows_at_few_sites_make_few_links():
    random = np.random.default_rng(0)
    site = random.integers(10, size=13_000)
    values = pd.DataFrame(
        random.normal(size=(10, 6))[site] + random.normal(size=(13_000, 6)), columns=VARIABLES
    )
    analysis = ea.analyze(
        gpd.GeoDataFrame(values, geometry=shapely.points(random.random((10, 2))[site])), **QUICK
    )
    assert analysis.weights.sparse.nnz <= 90
    assert analysis.json()["effective_rows"] < 100
    assert len(analysis.columns()) == 13_000
