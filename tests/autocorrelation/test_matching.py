import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal
from scipy import stats
from scipy.spatial.distance import cdist

import eigenatlas as ea


def among_nearest(points, k):
    distances = cdist(points, points)
    np.fill_diagonal(distances, np.inf)
    return distances <= np.sort(distances, axis=1)[:, [k - 1]] + 1e-9


@pytest.mark.parametrize("variables", [1, 2, 6, 40])
@pytest.mark.parametrize("step", [1e-12, 0.1, 1, 5])
@pytest.mark.parametrize("k", [1, 6])
def test_matches_and_p_values_equal_brute_force(variables, step, k):
    random = np.random.default_rng(0)
    sites = random.normal(size=(300, 2))
    x = step * np.round(
        (sites @ random.normal(size=(2, variables)) + random.normal(size=(300, variables))) / step
    )
    similar = among_nearest(stats.zscore(x), k)
    matches = (similar & among_nearest(sites, k)).sum(axis=1)
    table = ea.neighbor_match(x, sites, k).table
    np.testing.assert_array_equal(table["matches"], matches)
    np.testing.assert_allclose(table["p_value"], stats.hypergeom.sf(matches - 1, 299, similar.sum(axis=1), k))


def test_ties_in_a_file_sorted_by_place_make_no_false_matches():
    random = np.random.default_rng(0)
    sites = np.column_stack([np.arange(2000), random.random(2000)])
    result = ea.neighbor_match(random.integers(0, 2, (2000, 3)), sites, correction=None)
    assert result.counts["Match"] <= 0.05 * 2000
    assert "tie for the last of the 6 most similar" in result.notes[0]


@given(seed=st.integers(0, 10**6), tied=st.booleans())
def test_row_order_labels_and_units_change_nothing(seed, tied):
    random = np.random.default_rng(seed)
    sites = np.indices((7, 7)).reshape(2, -1).T
    x = random.integers(0, 5, (49, 2)) if tied else random.normal(size=(49, 2))
    names = pd.Index([f"site {number}" for number in range(49)])
    geo = gpd.GeoSeries.from_xy(*sites.T * 0.3048, index=names).iloc[random.permutation(49)]
    table = pd.DataFrame(x * [0.1, -1e7] + 273.15, names).iloc[random.permutation(49)]
    expected = ea.neighbor_match(x, sites).table.set_axis(names).loc[table.index]
    assert_frame_equal(ea.neighbor_match(table, geo).table, expected)


def test_rows_without_a_value_or_shape_are_as_if_absent(provinces):
    layer = provinces[["literacy", "wealth", "geometry"]].copy()
    expected = ea.neighbor_match(layer.drop([3, 8]), layer.drop([3, 8]))
    layer.loc[3, "wealth"], layer.loc[8, "geometry"] = np.nan, None
    result = ea.neighbor_match(layer, layer)
    assert_frame_equal(result.table.drop([3, 8]), expected.table)
    assert result.significance[[3, 8]].tolist() == ["Undefined"] * 2
    assert result.cutoff == expected.cutoff


def test_bad_input_is_named():
    sites = np.random.default_rng(0).random((7, 2))
    with pytest.raises(ea.InputError, match=r"at least 8 rows, and has 7.*A smaller k="):
        ea.neighbor_match(sites, sites)
    with pytest.raises(ea.InputError, match="no variation"):
        ea.neighbor_match(np.ones((7, 2)), sites, 2)
    with pytest.raises(ea.InputError, match="6 rows in the values but 7 in the shapes"):
        ea.neighbor_match(sites[:6], sites, 2)
