"""A group is a set of categories, or a quantity if it holds many different numbers."""

import geopandas
import numpy as np
import pandas as pd
import pytest
import shapely
from numpy.testing import assert_allclose
from scipy.ndimage import gaussian_filter

import eigenatlas as ea


@pytest.fixture
def table():
    random = np.random.default_rng(0)
    return pd.DataFrame(random.normal(size=(300, 4)) + random.normal(size=(300, 1)), columns=list("abcd"))


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize(
    ("values", "step", "is_quantity"),
    [(20, 1, False), (21, 1, True), (8, 0.1, False), (9, 0.1, True), (300, 0.1, True)],
)
def test_many_numbers_get_r_and_few_get_categories(table, tmp_path, stream, values, step, is_quantity):
    table["sugar"] = np.arange(300) % values * step
    table.to_parquet(tmp_path / "fruit.parquet", row_group_size=7)
    analysis = ea.analyze_file(tmp_path / "fruit.parquet", group="sugar", stream=stream)
    found = analysis.supplementary
    assert len(found.categories) == (0 if is_quantity else values)
    assert list(found.correlations.index) == ["sugar"] * is_quantity
    if is_quantity:
        assert_allclose(found.correlations.loc["sugar"], analysis.scores.corrwith(table["sugar"]))


def test_adjusted_eta2_is_the_adjusted_r2_of_the_categories(table):
    pca, groups = ea.PCA(1).fit(table), (table["a"] * 9).round().astype(str)
    found = ea.pca.supplementary_categories(pca, table, groups).iloc[0]
    assert found["PC1 adjusted eta2"] == pytest.approx(
        1 - (1 - found["PC1 eta2"]) * 299 / (300 - groups.nunique())
    )
    assert ea.pca.supplementary_categories(pca, table, np.arange(300))["PC1 adjusted eta2"].isna().all()


def test_many_unrelated_categories_explain_next_to_nothing(table):
    random = np.random.default_rng(1)
    weights = ea.pca.survey_weights(random.lognormal(0, 0.7, 300))
    pca, groups = ea.PCA(1).fit(table, sample_weight=weights), random.integers(60, size=(300, 40))
    found = ea.pca.supplementary_categories(pca, table, groups, weights).groupby(level=0).first()
    assert found["PC1 eta2"].mean() > 0.2
    assert found["PC1 adjusted eta2"].median() < 0.03


def test_v_tests_of_regions_allow_for_smooth_scores():
    random, (x, y) = np.random.default_rng(0), np.divmod(np.arange(400), 20)
    beyond = {"rows": [], "spatial": []}
    for _ in range(8):
        smooth = gaussian_filter(random.normal(size=(20, 20, 3)), (2, 2, 0)).reshape(400, 3)
        kind = random.integers(2, size=400)
        layer = geopandas.GeoDataFrame(
            pd.DataFrame(smooth / smooth.std() + kind[:, None], columns=list("abc")),
            geometry=shapely.box(x, y, x + 1, y + 1),
        ).assign(region=x // 7 * 3 + y // 7, kind=kind.astype(str))
        for null, shares in beyond.items():
            options = {"components": 2, "resamples": 0, "mapped": 0, "null": null}
            analysis = ea.analyze(layer, group="region", supplementary="kind", **options)
            found = analysis.supplementary.categories
            shares.append(found.loc["region", ["PC1 v-test", "PC2 v-test"]].abs() > 2)
            assert (found.loc["kind", ["PC1 v-test", "PC2 v-test"]].abs().max(axis=1) > 5).all()
    assert np.mean(beyond["spatial"]) < 0.08 < 0.5 < np.mean(beyond["rows"])

    shuffled, null = layer.sample(frac=1, random_state=0), ea.SpatialNull(geometry=layer)
    direct = ea.pca.supplementary_categories(analysis.pca, shuffled, layer["region"], null=null)
    np.testing.assert_allclose(direct["PC1 v-test"], found.loc["region", "PC1 v-test"], rtol=0.01)
