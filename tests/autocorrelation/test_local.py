import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

import eigenatlas as ea

both = pytest.mark.parametrize("function", [ea.local_moran, ea.local_geary])
GRID = np.arange(25.0)


@pytest.fixture(scope="module")
def italy(reference, from_lists):
    values = reference("italy_banks")
    return (
        values,
        pd.Series(np.array(values["scores_ddof0"])[:, 0], name="PC1"),
        from_lists(values["neighbours"]),
    )


@pytest.fixture
def patchy(lattice):
    """Two noisy columns with broad patches on a grid of 16 × 16, and its weights."""
    y, x = np.divmod(np.arange(256), 16)
    patches = np.column_stack([np.sin(x / 2.5) * np.cos(y / 3), np.cos(x / 4)])
    return pd.DataFrame(
        1.5 * patches + np.random.default_rng(0).normal(size=(256, 2)), columns=["a", "b"]
    ), lattice(16)


def test_statistics_match_geoda(italy, banks):
    values, pc1, w = italy
    for result, key in (
        (ea.local_moran(pc1, w, 9), "pc1_local_moran"),
        (ea.local_geary(pc1, w, 9), "pc1_local_geary"),
        (ea.local_geary(banks[values["multivariate_variables"]], w, 9), "multivariate_local_geary"),
    ):
        np.testing.assert_allclose(result.table["statistic"], values[key], atol=1e-10)


def test_directed_p_values_match_independent_draws(italy):
    values, pc1, w = italy
    expected = np.array(values["pc1_directed_p"])
    found = ea.local_moran(pc1, w, alternative="directed").table["p_value"]
    assert (np.abs(found - expected) < 4 * np.sqrt(expected * (1 - expected) / 95_000) + 2e-5).all()


def test_cluster_counts_of_the_banks(italy):
    _, pc1, w = italy
    assert 261 - ea.local_moran(pc1, w).counts["Not significant"] in (28, 29)
    like_geoda = ea.local_moran(pc1, w, 9_999, "directed", 0.01, None)
    assert 261 - like_geoda.counts["Not significant"] == pytest.approx(52, abs=3)
    assert ea.local_moran(pc1, w, correction="bonferroni").cutoff == pytest.approx(0.000192, abs=5e-7)


@pytest.mark.parametrize("style", ["row", "raw"])
def test_moran_by_its_formula(style, random_links):
    matrix, x = random_links(30, 0, equal=False), np.random.default_rng(0).gamma(2, size=30)
    result = ea.local_moran(x, matrix, 999, alpha=0.5, correction=None, style=style)
    z = (x - x.mean()) / x.std(ddof=1)
    lag = matrix @ z / (matrix.sum(axis=1) if style == "row" else 1)
    np.testing.assert_allclose(result.table[["statistic", "lag"]], np.column_stack([z * lag, lag]))
    np.testing.assert_allclose(result.standardized, z)
    assert result.slope == pytest.approx(np.polyfit(z, lag, 1)[0])
    quadrants = np.where(z > 0, "High-", "Low-") + np.where(lag > 0, "High", "Low")
    expected = np.where(result.table["p_value"] <= 0.5, quadrants, "Not significant")
    assert result.table["cluster"].tolist() == expected.tolist()
    assert result.counts[:4].all()


def test_geary_clusters(patchy):
    table, w = patchy
    x = table["a"]
    options = {"permutations": 999, "alpha": 0.3, "correction": None}
    result = ea.local_geary(x, w, **options)
    z = (x - x.mean()) / x.std()
    lag = w.lag(z)
    expected_statistic = (255 * z**2 + 255 + z**2) / 255
    kinds = [
        result.table["p_value"] > 0.3,
        result.table["statistic"] > expected_statistic,
        z * lag < 0,
        z > 0,
    ]
    expected = np.select(kinds, ["Not significant", "Negative", "Other positive", "High-High"], "Low-Low")
    assert result.table["cluster"].tolist() == expected.tolist()
    assert result.counts[:4].all()
    several = ea.local_geary(table, w, alternative="less", **options)
    assert several.counts.index.tolist() == [
        "Positive",
        "Negative",
        "Not significant",
        "Isolated",
        "Undefined",
    ]
    assert several.counts["Positive"] == 0 < several.counts["Negative"]


@both
def test_a_missing_value_is_as_if_its_row_were_absent(function, lattice):
    x, kept = np.where(GRID == 7, np.nan, GRID), GRID != 7
    result = function(x, lattice(5), 999, correction=None)
    without = function(GRID[kept], lattice(5).subset(kept), 999, correction=None)
    assert_frame_equal(result.table[kept].reset_index(drop=True), without.table)
    assert result.table.loc[7, "cluster"] == "Undefined"
    assert result.table.loc[7].drop("cluster").isna().all()
    assert result.notes == ["The test leaves out 1 row with a missing value, as Undefined."]


@both
def test_an_island_changes_no_other_row(function):
    squares = [shapely.box(i % 5, i // 5, i % 5 + 1, i // 5 + 1) for i in range(25)]
    grid = function(GRID, ea.weights.rook(gpd.GeoSeries(squares)))
    result = function([*GRID, 1e6], ea.weights.rook(gpd.GeoSeries([*squares, shapely.box(50, 50, 51, 51)])))
    assert_frame_equal(result.table[:25], grid.table)
    assert result.cutoff == grid.cutoff
    assert result.table.loc[25, "cluster"] == "Isolated"
    assert result.table.loc[25].drop("cluster").isna().all()


def test_removal_repeats_until_every_row_has_neighbours():
    matrix = np.zeros((9, 9))
    matrix[:4, :4] = 1 - np.eye(4)
    matrix[[0, 4, 5], [4, 5, 6]] = 1
    matrix[7, :3] = 0.1, 0.2, -0.3
    matrix[8, 7] = 1
    result = ea.local_moran([1, 2, 4, 8, 3, 5, np.nan, 6, 7], matrix, 99)
    assert result.table["cluster"][4:].tolist() == [
        "Isolated",
        "Isolated",
        "Undefined",
        "Isolated",
        "Isolated",
    ]
    assert_frame_equal(result.table[:4], ea.local_moran([1, 2, 4, 8], 1 - np.eye(4), 99).table)


@pytest.mark.parametrize("x", [GRID, GRID * 0.1 + 273.15, GRID * 1e-200, GRID * 1e200, GRID + 1e15])
def test_a_row_at_the_mean_has_p_one(x, lattice):
    result = ea.local_moran(x, lattice(5), 999, "directed", correction=None)
    assert result.table.loc[12, "p_value"] == 1
    assert result.table.loc[12, "cluster"] == "Not significant"
    assert result.table.loc[0, "cluster"] == "Low-Low"


@both
@pytest.mark.parametrize("x", [np.full(25, 14.62), np.zeros(25), np.resize([0.3, 0.1 + 0.2], 25)])
def test_a_constant_column_is_refused(function, x, lattice):
    with pytest.raises(ea.InputError, match="no variation in column 'rate' over the 25 rows"):
        function(pd.Series(x, name="rate"), lattice(5))


def test_geary_leaves_out_a_constant_among_several(lattice):
    table = pd.DataFrame({"a": GRID, "flat": 3.0, "b": GRID % 4})
    result = ea.local_geary(table, lattice(5), 999)
    assert_frame_equal(result.table, ea.local_geary(table[["a", "b"]], lattice(5), 999).table)
    assert "column 'flat'" in result.notes[0]


@pytest.mark.parametrize(
    ("function", "variables"), [(ea.local_moran, 1), (ea.local_geary, 1), (ea.local_geary, 3)]
)
@given(
    seed=st.integers(0, 10**6),
    tied=st.booleans(),
    equal=st.booleans(),
    scale=st.sampled_from([1e-9, 0.1, 7e12]),
)
def test_row_order_labels_and_units_change_nothing(
    function, variables, random_links, seed, tied, equal, scale
):
    random = np.random.default_rng(seed)
    x = random.integers(0, 4, (30, variables)) if tied else random.normal(size=(30, variables))
    x = np.where(random.random((30, 1)) < 0.05, np.nan, x)
    matrix = random_links(30, seed, equal=equal, most=6)
    options = {"permutations": 199, "alpha": 0.3, "correction": None}
    plain = function(x, matrix, **options).table

    names = pd.Index([f"site {number}" for number in random.permutation(30)])
    rows, links = random.permutation(30), random.permutation(30)
    table = pd.DataFrame((x + 273.15) * scale, names).iloc[rows]
    before = table.copy()
    result = function(table, ea.Weights(matrix[links][:, links] * scale, names[links]), **options).table
    expected = plain.set_axis(names).iloc[rows]
    assert_frame_equal(result, expected, atol=1e-9)
    assert_frame_equal(table, before)


def test_turning_a_component_round_mirrors_its_clusters(patchy):
    table, w = patchy
    x = table["a"]
    up, down = (
        ea.local_moran(x, w, 999, alpha=0.3, correction=None),
        ea.local_moran(-x, w, 999, alpha=0.3, correction=None),
    )
    assert up.table["p_value"].equals(down.table["p_value"])
    assert up.counts[:4].all()
    assert up.counts[:4].tolist() == down.counts[["Low-Low", "High-High", "High-Low", "Low-High"]].tolist()


@pytest.mark.parametrize("dtype", ["Int64", "Float32", "int64[pyarrow]", object])
def test_every_numeric_type_reads_the_same(dtype, lattice):
    x = pd.Series([*range(24), pd.NA], dtype=dtype)
    expected = ea.local_moran([*range(24), np.nan], lattice(5), 99).table
    assert_frame_equal(ea.local_moran(x, lattice(5), 99).table, expected)
    masked = np.ma.masked_equal(GRID, 24)
    assert_frame_equal(ea.local_moran(masked, lattice(5), 99).table, expected)


def test_self_links_are_left_out_with_a_note(lattice):
    result = ea.local_moran(GRID, lattice(5).sparse.toarray() + np.eye(25), 999)
    assert_frame_equal(result.table, ea.local_moran(GRID, lattice(5), 999).table)
    assert "to themselves" in result.notes[0]


def test_an_array_takes_the_labels_of_libpysal_weights(lattice):
    names = list("abcdefghijklmnopqrstuvwxy")
    result = ea.local_moran(GRID, ea.Weights(lattice(5), names).to_libpysal(), 999)
    assert_frame_equal(result.table, ea.local_moran(GRID, lattice(5), 999).table.set_axis(names))


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"x": GRID[:24]}, "24 rows in the values but 25 in the weights"),
        ({"x": np.ones((25, 2))}, "takes one column, not 2"),
        ({"x": np.ones((25, 1, 1))}, "not an array of shape"),
        ({"x": "PC1"}, "a column or a table of numbers"),
        ({"x": pd.Series(["1"] * 25, name="code")}, "column 'code' are .*, not numbers"),
        ({"x": pd.Series(pd.date_range("2020", periods=25))}, "not numbers"),
        ({"x": pd.Series(GRID).astype("category")}, "not numbers"),
        ({"x": np.where(GRID < 2, np.inf, GRID)}, "2 infinite values"),
        ({"x": np.where(GRID % 2, np.nan, GRID)}, "12 are incomplete and 13 have no neighbours"),
        ({"x": np.full(25, np.nan)}, "at least 3 rows, and has 0"),
        ({"permutations": 0}, "permutations must be a whole number"),
        ({"alternative": "both"}, "alternative must be"),
        ({"alpha": 5}, "alpha must lie between"),
        ({"correction": "holm"}, "correction must be"),
        ({"style": "smooth"}, "style must be"),
        ({"seed": -1}, "seed= must be"),
    ],
)
def test_bad_input_is_named(arguments, message, lattice):
    with pytest.raises(ea.InputError, match=message):
        ea.local_moran(**{"x": GRID, "w": lattice(5), **arguments})


def test_labels_that_do_not_match_are_refused(lattice):
    with pytest.raises(ea.InputError, match="do not match"):
        ea.local_moran(pd.Series(GRID, range(1, 26)), ea.Weights(lattice(5), range(25)))


def test_significance_bands_follow_the_cutoff(patchy):
    table, w = patchy
    x = table["a"]
    result = ea.local_moran(x.where(x.index > 0), w, 9_999, alpha=0.1, correction=None)
    names = ["p ≤ 0.0001", "p ≤ 0.001", "p ≤ 0.01", "p ≤ 0.05", "p ≤ 0.1", "Not significant"]
    expected = pd.cut(result.table["p_value"], [0, 0.0001, 0.001, 0.01, 0.05, 0.1, 1], labels=names)
    assert result.significance.tolist() == ["Undefined", *expected[1:]]
    corrected = ea.local_moran(x, w)
    assert (
        (corrected.significance == "Not significant") == (corrected.table["p_value"] > corrected.cutoff)
    ).all()


def test_summary_shows_counts_and_keeps_names_as_text(lattice):
    result = ea.local_moran(pd.Series(GRID, name="<b>"), lattice(5), 999)
    assert repr(result).startswith("Local Moran of <b>\n  High-High")
    assert "two-sided, 999 permutations" in repr(result)
    assert "of &lt;b&gt;" in result._repr_html_()


def test_a_result_knows_whether_its_rows_have_labels(lattice):
    assert not ea.local_moran(GRID, lattice(5), 9).labelled
    assert ea.local_moran(pd.Series(GRID), lattice(5), 9).labelled
    assert ea.local_geary(GRID, ea.Weights(lattice(5), range(25)), 9).labelled
    assert not ea.neighbor_match(GRID, np.column_stack([GRID, GRID])).labelled
    assert not ea.box_classes(GRID).labelled
    assert ea.box_classes(pd.Series(GRID)).labelled


def test_many_seeds_give_the_banks_nearly_the_same_map(italy):
    _, pc1, w = italy
    counts = {261 - ea.local_moran(pc1, w, seed=seed).counts["Not significant"] for seed in range(10)}
    assert counts <= {27, 28, 29, 30, 31}


def test_no_band_of_significance_lies_above_the_cutoff(provinces):
    result = ea.local_moran(provinces["literacy"], ea.weights.queen(provinces), correction="bonferroni")
    counts, p = result.significance.value_counts(sort=False), result.table["p_value"]
    assert list(counts.index[:2]) == ["p ≤ 0.000588", "p ≤ 0.0001"]
    assert counts.iloc[:2].tolist() == [p.between(0.0001, 0.05 / 85, "right").sum(), (p <= 0.0001).sum()]
