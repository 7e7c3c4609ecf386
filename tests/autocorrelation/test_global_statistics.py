from itertools import permutations

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal
from scipy.stats import norm

import eigenatlas as ea

both = pytest.mark.parametrize("function", [ea.moran, ea.geary])


@both
def test_guerry_matches_spdep(function, guerry, reference, from_lists):
    values = reference("guerry")
    result = function(guerry["literacy"], from_lists(values["neighbours"]))
    for name, expected in values["literacy_queen_standardized"][function.__name__].items():
        assert getattr(result, name) == pytest.approx(expected, rel=1e-10)


def test_raw_gaussian_weights_match_spdep(guerry, reference):
    values = reference("guerry")
    w = ea.weights.kernel(ea.weights.queen(guerry), guerry)
    maps = values["literacy_eigenvectors_gaussian"]
    np.testing.assert_allclose(ea.moran(maps["vectors"], w, "raw").statistic, maps["moran"], rtol=1e-8)
    fit = values["prostitutes_on"]["literacy"]
    result = ea.moran(guerry["prostitutes"] - fit["coefficients"][1] * guerry["literacy"], w, "raw")
    for name, expected in fit["residual_moran_randomisation_test"].items():
        assert getattr(result, name) == pytest.approx(expected, rel=1e-8)


@both
@pytest.mark.parametrize("x", [[3.1, -2, 0.4, 9, 1, 1.5, -7], [0.1, 0.1, 0.2, 0.3, 0.3, 0.1, 0.1]])
@pytest.mark.parametrize("equal", [True, False])
def test_moments_and_p_values_agree_with_full_enumeration(function, x, equal, random_links):
    matrix = random_links(7, 0, equal=equal)
    z = np.array(list(permutations(x))) - np.mean(x)
    scale = matrix.sum() * np.square(z[0]).sum()
    if function is ea.moran:
        values = 7 * np.einsum("pi,ij,pj->p", z, matrix, z) / scale
    else:
        values = 3 * (np.square(z[:, :, None] - z[:, None]) * matrix).sum(axis=(1, 2)) / scale
    result = function(x, matrix, "raw")
    assert (result.statistic, result.expectation, result.variance) == pytest.approx(
        (values[0], values.mean(), values.var())
    )
    excess = (values - values[0]) * (1 if function is ea.moran else -1)
    upper, lower = (excess >= -1e-9).mean(), (excess <= 1e-9).mean()
    for alternative, expected in {"greater": upper, "less": lower, "directed": min(upper, lower)}.items():
        found = function(x, matrix, "raw", permutations=39_999, alternative=alternative).p_value
        assert found == pytest.approx(expected, abs=0.01)


@both
def test_noise_is_flagged_at_the_stated_rate(function, lattice):
    noise = np.random.default_rng(0).normal(size=(100, 4000))
    assert (function(noise, lattice(10)).p_value <= 0.05).mean() == pytest.approx(0.05, abs=0.01)
    permuted = function(noise[:, :400], lattice(10), permutations=199)
    assert (permuted.p_value <= 0.1).mean() == pytest.approx(0.1, abs=0.04)


@both
def test_outliers_keep_the_rate_in_the_far_tail(function, lattice):
    noise, w = np.random.default_rng(0).lognormal(0, 2.5, (400, 2000)), lattice(20)
    assert (function(noise, w, normal=True).p_value <= 0.001).mean() > 0.002
    p_values = function(noise, w).p_value
    assert (p_values <= 0.001).mean() <= 0.002
    assert 0.02 < (p_values <= 0.05).mean() < 0.06


@both
def test_the_default_p_value_is_near_that_of_permutations(function, lattice):
    noise, w = np.random.default_rng(1).lognormal(0, 2.5, (400, 300)), lattice(20)
    extreme = noise[:, function(noise, w).z.nlargest(4).index]
    ratios = function(extreme, w).p_value / function(extreme, w, permutations=19_999).p_value
    assert ratios.between(1 / 3, 3).all()


@both
def test_a_pattern_in_skewed_values_is_found(function, lattice):
    trend = np.exp(np.arange(400) // 20 / 4 + np.random.default_rng(0).normal(0, 0.5, 400))
    assert function(trend, lattice(20)).p_value < 1e-6


def test_the_normal_p_value_is_that_of_z(lattice):
    result = ea.moran(np.arange(25) ** 3 % 7, lattice(5), normal=True, alternative="greater")
    assert result.p_value == pytest.approx(norm.sf(result.z))
    with pytest.raises(ea.InputError, match="not both"):
        ea.moran(range(25), lattice(5), normal=True, permutations=9)


@both
def test_each_column_of_a_table_is_tested_as_if_alone(function, lattice):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(25, 4)), columns=list("abcd"))
    table.loc[[1, 5], ["b", "d"]] = np.nan
    result = function(table, lattice(5), permutations=99)
    alone = [function(table[name], lattice(5), permutations=99).table for name in table]
    assert_frame_equal(result.table, pd.concat(alone), check_index_type=False)
    assert result.z.index.tolist() == list("abcd")
    kept = ~table.index.isin([0, 1, 5])
    assert result.z["b"] == pytest.approx(function(table["b"][kept], lattice(5).subset(kept)).z)
    assert result.notes == [
        "The test leaves out 2 rows with a missing value in columns 'b' and 'd', as Undefined.",
        "The test leaves out 1 row without neighbours, as Isolated.",
    ]
    assert "of 4 columns" in repr(result)


@both
@pytest.mark.parametrize("permutations", [0, 199])
@given(seed=st.integers(0, 10**6), tied=st.booleans(), scale=st.sampled_from([1e-150, 0.1, 7e150]))
def test_row_order_labels_and_units_change_nothing(function, random_links, seed, tied, scale, permutations):
    random = np.random.default_rng(seed)
    x = random.geometric(0.6, 30) if tied else random.lognormal(size=30)
    matrix = random_links(30, seed, equal=False, most=6)
    plain = function(x, matrix, "raw", permutations=permutations)
    names, order = pd.Index([f"site {number}" for number in range(30)]), random.permutation(30)
    w = ea.Weights(matrix[order][:, order] * scale, names[order])
    other = function(pd.Series((x + 273.15) * scale, names)[::-1], w, "raw", permutations=permutations)
    assert_frame_equal(other.table, plain.table, atol=1e-9)


@both
@pytest.mark.parametrize("permutations", [0, 99])
def test_nothing_is_tested_where_all_rows_are_neighbours(function, permutations):
    result = function(np.arange(40) ** 2, 1 - np.eye(40), permutations=permutations)
    assert (result.variance, result.z, result.p_value) == (0, 0, 1)


@both
def test_bad_input_is_named(function, lattice):
    with pytest.raises(ea.InputError, match="no variation in column 'flat'"):
        function(pd.DataFrame({"a": range(25), "flat": 1}), lattice(5))
    with pytest.raises(ea.InputError, match="at least 4 rows, and has 3"):
        function([1, 2, 3], 1 - np.eye(3))
    with pytest.raises(ea.InputError, match="weights sum to zero"):
        function([1, 2, 3, 4], np.roll(np.diag([1, 1, -1, -1]), 1, axis=1), "raw")
    with pytest.raises(ea.InputError, match="permutations must be"):
        function(range(25), lattice(5), permutations=-1)


def test_the_weights_are_left_as_they_were(lattice):
    w = lattice(5)
    ea.geary(range(25), w, "raw", permutations=9)
    assert (w.sparse != lattice(5).sparse).nnz == 0


def test_an_arrow_table_keeps_its_names_and_goes_by_position(provinces):
    shuffled = provinces.sample(frac=1, random_state=0)
    values, w = pd.DataFrame(shuffled[["wealth", "lottery"]]), ea.weights.queen(shuffled)
    arrow = pa.Table.from_pandas(values, preserve_index=False)
    assert_frame_equal(ea.moran(arrow, w).table, ea.moran(values, w).table)
