"""Weighted percentiles and groups of equal weight."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import percentileofscore

import eigenatlas as ea


@pytest.mark.parametrize("seed", range(20))
def test_whole_weights_count_as_repeated_rows(seed):
    random = np.random.default_rng(seed)
    scores = random.normal(size=40).round(seed % 3)
    scores[: seed % 4 * 8] = scores.min() if seed % 2 else scores.max()
    weights, count = random.integers(1, 5, 40), 2 + seed % 9
    found = ea.pca.quantile_groups(scores, count, sample_weight=weights)
    expected = percentileofscore(np.repeat(scores, weights), scores, kind="mean")
    assert_allclose(found["percentile"], expected)
    assert_array_equal(found["quantile"], np.ceil(expected * count / 100 - 1e-9))


def test_rows_without_weight_or_score_move_no_others():
    scores = pd.Series([1, 2, 3, 4, np.nan, -9, 2.2, 9], list("abcdefgh"))
    weights = pd.Series([1, 1, 1, 1, 1, 0, 0, 0], list("abcdefgh"))[::-1]
    found = ea.pca.quantile_groups(scores, 2, sample_weight=weights)
    assert_allclose(found["percentile"], [12.5, 37.5, 62.5, 87.5, np.nan, 0, 42.5, 100])
    assert found["quantile"].tolist() == [1, 1, 2, 2, pd.NA, 1, 1, 2]
    assert found.index.equals(scores.index)


@pytest.mark.parametrize(
    ("scores", "count", "message"),
    [
        ([1, 2, 3], 1, "at least 2"),
        ([1, 2, 3], 4, "4 groups of 3 rows"),
        ([[1, 2], [3, 4]], 2, "one column"),
        ([1, np.inf, 3], 2, "infinite"),
        ([np.nan, np.nan], None, "a row with a score"),
    ],
)
def test_refusals(scores, count, message):
    with pytest.raises(ea.InputError, match=message):
        ea.pca.quantile_groups(scores, count)


def test_an_analysis_cuts_the_weight_of_its_fit_into_equal_groups():
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.normal(size=(400, 1)) + random.normal(size=(400, 4)), columns=list("abcd"))
    table["people"] = np.exp(table["a"] / 2)
    table.loc[0, "b"] = np.nan
    columns = ea.analyze(table, row_weights="people", quantiles=5, resamples=0).columns()
    shares = table["people"].groupby(columns["PC1_quantile"]).sum() / table["people"][1:].sum()
    assert_allclose(shares, 0.2, atol=0.01)
    assert columns.loc[0, ["PC1_percentile", "PC1_quantile"]].isna().all()
