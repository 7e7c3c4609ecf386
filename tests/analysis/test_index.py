"""The index: directions, the sum of components, margins of error, groups, and what a model keeps of them."""

import geopandas
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.stats import norm, rankdata

import eigenatlas as ea
from eigenatlas.analysis.margins import index_errors
from eigenatlas.report.blocks import Figure, blocks_of
from eigenatlas.report.outline import document_of
from eigenatlas.report.panel.contents import contents_of
from eigenatlas.report.panel.shown import Shown
from eigenatlas.report.subject import Subject

VARIABLES = ["poverty", "jobless", "income", "rent", "noise"]


@pytest.fixture
def areas():
    random = np.random.default_rng(0)
    x, y = np.divmod(np.arange(144), 12)
    factors = np.column_stack([x / 4, np.sin(y / 2)]) + random.normal(0, 0.5, (144, 2))
    loadings = [[1, 0.9, -1.4, -0.3, 0], [0.2, 0.1, 0.1, 1, 1]]
    table = pd.DataFrame(10 + factors @ loadings + random.normal(0, 0.4, (144, 5)), columns=VARIABLES)
    table = table.assign(poverty_moe=random.uniform(0.2, 1.5, 144), people=random.integers(50, 900, 144))
    return geopandas.GeoDataFrame(table, geometry=geopandas.points_from_xy(x, y))


def analyzed(table, cells=None, **options):
    codebook = None if cells is None else pd.DataFrame(cells).T.rename_axis("name").reset_index()
    return ea.analyze(
        table, VARIABLES, codebook=codebook, **{"mapped": 0, "null": "rows", "components": 2} | options
    )


def directed(**signs):
    return {name: {"direction": sign} for name, sign in signs.items()}


@pytest.mark.parametrize("method", ["pca", "multispati", "spatialpca"])
@pytest.mark.parametrize(("up", "down"), [("+", "−"), ("-1", "plus")])
def test_directions_orient_the_index_of_every_method(areas, method, up, down):
    own = {"multispati": {"shuffles": 0}, "spatialpca": {"bandwidth": 3}}.get(method, {"resamples": 0})
    analysis = analyzed(areas, directed(poverty=up, income=down), method=method, quantiles=4, **own)
    columns = analysis.columns()
    assert columns["PC1"].corr(areas["poverty"]) * (1 if up == "+" else -1) > 0.7
    assert_array_equal(columns["PC1_rank"], rankdata(-columns["PC1"]))
    assert columns["PC1_quantile"].value_counts().tolist() == [36] * 4
    assert "Every variable with a direction counts that way in PC1." in analysis.sentences()
    assert not any("Rank 1 means" in sentence for sentence in analysis.sentences())
    assert_array_equal(analysis.model.apply(areas)["PC1_quantile"], columns["PC1_quantile"])


def test_a_variable_against_its_direction_is_a_finding_and_orient_wins(areas):
    cells = directed(poverty="+", jobless="+", income="+")
    analysis = analyzed(areas, cells, resamples=0)
    assert analysis.json()["against_direction"] == ["income"]
    assert analysis.sentences("directions") == [
        "income loads against its direction: more of it should raise PC1, but lowers it."
    ]
    assert set(analyzed(areas, cells, orient="income", resamples=0).found("directions")) == {
        "poverty",
        "jobless",
    }


def test_directions_that_cancel_give_a_caution(areas):
    analysis = analyzed(areas, directed(poverty="+", income="+"), resamples=0)
    assert any("hardly say which way PC1" in sentence for sentence in analysis.sentences())


def test_without_a_direction_the_ranking_says_what_its_top_means(areas):
    analysis = analyzed(areas, index="1", resamples=0)
    (told,) = (sentence for sentence in analysis.sentences() if sentence.startswith("Rank 1 means"))
    top = areas.loc[analysis.index.table["rank"] <= 10]
    assert ("high income" in told) == (top["income"].mean() > areas["income"].mean())
    assert "high income" in told or "low income" in told
    assert "Rank 1 means" not in " ".join(
        analyzed(areas, index="1", orient="income", resamples=0).sentences()
    )


@pytest.mark.parametrize("options", [{}, {"whiten": True}, {"rotation": "varimax"}, {"missing": "impute"}])
def test_all_sums_the_components_by_their_variance(areas, options):
    areas.loc[3, "rent"] = np.nan
    analysis = analyzed(areas, directed(poverty="+", noise="+"), index="all", resamples=40, **options)
    columns, variances = analysis.columns(), analysis.pca.explained_variance_
    assert_allclose(columns["index"], analysis.scores @ variances / variances.sum())
    assert (analysis.pca.correlations_.loc[["poverty", "noise"]].sum() > 0).all()
    assert_allclose(analysis.index.shares.sum(axis=1, skipna=False), columns["index"])
    assert 1 < analysis.index.median_interval < 100
    assert_allclose(analysis.model.apply(areas)["index"], columns["index"])
    assert ea.analyze(areas[VARIABLES].join(columns), resamples=0).variables == VARIABLES


@pytest.mark.parametrize("cells", [{}, {"per": "people"}, {"transform": "log"}, {"transform": "rank"}])
def test_margins_give_the_scores_the_spread_of_noise_in_the_values(areas, cells):
    analysis = analyzed(areas, {"poverty": cells | {"label": "Poverty"}}, index="1", resamples=0)
    found = index_errors(analysis, analysis.composite, analysis.roles.margins)
    copies = pd.concat([pd.DataFrame(areas)] * 300, ignore_index=True)
    copies["poverty"] += np.random.default_rng(1).normal(0, copies["poverty_moe"] / 1.645)
    spread = analysis.model.project(copies)["PC1"].to_numpy().reshape(300, -1).std(axis=0)
    assert np.median(np.abs(found / spread - 1)) < 0.07


def test_margins_widen_the_intervals_unless_the_codebook_says_none(areas):
    areas.loc[:1, "poverty_moe"] = np.nan, -555555555
    wide = analyzed(areas, index="1", resamples=100)
    narrow = analyzed(areas, {"poverty": {"error": "none"}}, index="1", resamples=100)
    assert wide.index.median_interval > 1.5 * narrow.index.median_interval
    assert any(note.endswith("missing or negative: poverty_moe (2).") for note in wide.notes)
    assert analyzed(areas, index="1", resamples=0).index.median_interval is None
    with pytest.raises(ea.InputError, match="Margins of error must be numbers"):
        analyzed(areas.assign(remark="wide"), {"poverty": {"error": "remark"}}, index="1", resamples=20)


def test_the_chance_of_the_top_group_is_that_of_passing_its_cut():
    X = np.random.default_rng(0).normal(size=(2000, 1)) * [1, 1]
    weights, pca = np.exp(X[:, 0] / 2), ea.PCA(1).fit(X)
    table = ea.pca.ranked_index(pca, X, quantiles=5, sample_weight=weights, errors=np.full(2000, 0.1)).table
    cut = table["score"][table["quantile"] == 5].min()
    assert_allclose(table["top_chance"], norm.cdf(table["score"], cut, 0.1), atol=0.12)
    assert np.average(table["top_chance"], weights=weights) == pytest.approx(0.2, abs=0.002)


def test_the_margins_of_the_vulnerability_index(data):
    analysis = ea.analyze_file(data / "svi_2018.csv", "EP_*", index="PC1", resamples=200)
    assert 280 < analysis.index.median_interval < 345


@pytest.mark.parametrize("rows", [144, 5000])
def test_a_saved_model_places_rows_as_its_fit_did(areas, tmp_path, rows):
    table = (
        pd.DataFrame(areas)
        .drop(columns="geometry")
        .sample(rows, replace=True, random_state=0, ignore_index=True)
    )
    table["rent"] += np.random.default_rng(0).normal(size=rows) * (table["people"] > 200)
    table.loc[0, "rent"] = np.nan
    analysis = analyzed(table, quantiles=10, row_weights="people", resamples=0)
    ea.save(analysis, tmp_path / "index.model")
    fitted, applied = analysis.columns(), ea.load(tmp_path / "index.model").apply(table)
    pd.testing.assert_series_equal(applied["PC1_quantile"], fitted["PC1_quantile"])
    assert_allclose(applied["PC1_percentile"], fitted["PC1_percentile"], atol=0.1)


@pytest.mark.parametrize("count", [3, 20])
def test_the_groups_are_mapped_and_colour_the_views(areas, count):
    analysis = analyzed(areas, index="all", quantiles=count, mapped=1, multivariate=False, resamples=40)
    figures = {each.name: each for each in blocks_of(document_of(analysis).sections, Figure)}
    for name in ("quantile-map", "top-chance-map"):
        assert ea.plot.render(figures[name].draw, "svg")
    expected = ea.local_moran(analysis.columns()["index"], analysis.weights).table["cluster"]
    assert_array_equal(analysis.columns()["index_cluster"], expected)
    assert analysis.sentences("geography")[0].startswith("The index is alike")
    contents = contents_of(Subject(analysis), Shown(analysis))
    layers = {layer["name"]: layer for layer in contents["map"]["layers"] if layer["kind"] == "Index"}
    assert list(layers) == ["index scores", "index groups", "index chance of the top group"]
    shown = contents["colorings"][0]["codes"] + 1 if count == 3 else contents["colorings"][0]["values"]
    assert_array_equal(shown, analysis.index.table["quantile"])
