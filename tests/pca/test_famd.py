"""FAMD against FactoMineR, and against its definition."""

import json
import pickle

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
from numpy.testing import assert_allclose
from sklearn.base import clone
from sklearn.pipeline import make_pipeline

import eigenatlas as ea
from eigenatlas.linalg import Moments


def mixed(rows=300, levels=(2, 3, 5), seed=0):
    random = np.random.default_rng(seed)
    factor = random.normal(size=rows)
    table = pd.DataFrame({"size": factor + random.normal(size=rows)})
    for number, count in enumerate(levels):
        table[f"q{number}"] = pd.qcut(factor + random.normal(size=rows), count, labels=False)
        table[f"q{number}"] = "kind " + table[f"q{number}"].astype(str)
    return table.assign(age=random.normal(size=rows))


def by_definition(table, weights=None, rare=0.0):
    """The eigenvalues and the scores."""
    weights = np.ones(len(table)) / len(table) if weights is None else weights / weights.sum()
    columns = []
    for _, column in table.items():
        if column.dtype.kind == "f":
            centred = column - weights @ column
            columns.append(centred / np.sqrt(weights @ centred**2))
            continue
        for level in column.dropna().unique():
            share = weights @ (column == level) / (weights @ column.notna())
            columns.append(((column == level) - share) * column.notna() / np.sqrt(max(share, rare)))
    Z = np.column_stack(columns)
    _, singular, axes = np.linalg.svd(Z * np.sqrt(weights)[:, None], full_matrices=False)
    return singular[singular > 1e-7] ** 2, Z @ axes.T


@pytest.fixture(scope="module")
def households(data):
    return pd.read_csv(data / "households.csv"), json.loads(
        (data.parent / "reference/households.json").read_text()
    )


@pytest.mark.parametrize("kind", ["famd", "weighted_famd"])
def test_it_matches_factominer(households, kind):
    table, reference = households
    expected, X = reference[kind], table[reference["numbers"] + reference["categories"]]
    weights = table["hhweight"] if kind == "weighted_famd" else None
    famd = ea.FAMD(3, categorical=reference["categories"]).fit(X, sample_weight=weights)
    scores = famd.transform(table)[:20]
    signs = np.sign((scores * expected["first_scores"]).sum(axis=0))
    assert_allclose(famd.eigenvalues_[:3], expected["eigenvalues"], atol=1e-9)
    assert_allclose(scores * signs, expected["first_scores"], atol=1e-9)
    assert_allclose(famd.squared_links_.loc[expected["variables"]], expected["squared_links"], atol=1e-9)
    assert_allclose(
        famd.category_means_.loc[expected["categories"]] * signs, expected["category_means"], atol=1e-9
    )

    named = {"categorical": reference["categories"], "row_weights": None if weights is None else "hhweight"}
    analysis = ea.analyze(
        table, reference["numbers"], **named, gaps="none", rare=0, components=3, resamples=0
    )
    assert_allclose(analysis.pca.eigenvalues_, famd.eigenvalues_, atol=1e-9)


def test_categories_alone_give_factominers_mca(households):
    table, reference = households
    X, expected = table[reference["categories"]].astype("category"), reference["mca"]
    famd = ea.FAMD(3).fit(X)
    assert_allclose(famd.eigenvalues_[:3] / X.shape[1], expected["eigenvalues"], atol=1e-9)
    assert_allclose(
        abs(famd.transform(X)[:20]) / X.shape[1] ** 0.5, np.abs(expected["first_scores"]), atol=1e-9
    )


@pytest.mark.parametrize(("rows", "levels"), [(300, (2, 3, 5)), (200, (15, 15, 20, 2)), (14, (5, 5, 5, 4))])
@pytest.mark.parametrize("rare", [0, 0.25])
def test_it_follows_its_definition_with_weights_and_gaps(rows, levels, rare):
    table, random = mixed(rows, levels), np.random.default_rng(1)
    table.loc[random.random(rows) < 0.1, "q1"] = None
    weights = random.uniform(0.5, 3, rows)
    values, scores = by_definition(table, weights, rare)
    famd = ea.FAMD(2, rare=rare).fit(table, sample_weight=weights)
    assert_allclose(famd.eigenvalues_, values, atol=1e-9)
    assert_allclose(abs(famd.transform(table)), abs(scores[:, :2]), atol=1e-8)
    assert_allclose(famd.explained_variance_ratio_, values[:2] / values.sum())


def test_contingency_tables_give_the_moments_of_the_spelt_out_rows():
    table, weights = mixed(levels=(15, 15, 4, 3, 40)), np.arange(300.0) % 4
    matrix = ea.FAMD(2).fit(table).table_of(table).matrix
    counted, plain = matrix.moments(weights), Moments.of(matrix[:], weights)
    assert_allclose(counted.products, plain.products, atol=1e-9)
    assert_allclose([counted.rows, counted.weight, *counted.mean], [plain.rows, plain.weight, *plain.mean])


def test_the_means_of_categories_are_those_of_their_rows():
    table = mixed()
    table.loc[::3, "q2"] = None
    famd = ea.FAMD(2, whiten=True, rotation="varimax").fit(table)
    scores = famd.project(table)[table["q2"].notna()]
    means = scores.groupby("q2=" + table["q2"]).mean() - scores.mean()
    assert_allclose(famd.category_means_.loc[means.index], means)


def test_an_unseen_category_is_the_average_and_an_unknown_row_has_no_scores():
    table = mixed()
    famd = ea.FAMD(2, missing="drop").fit(table)
    rows = pd.concat([table.head(1)] * 5, ignore_index=True).assign(
        q0=["kind 0", "kind 1", "new", None, " KIND 1"]
    )
    scores = famd.transform(rows)
    assert_allclose(scores[2:], [scores[:2].mean(axis=0), scores[:2].mean(axis=0), scores[1]])
    only = ea.FAMD(2, missing="drop").fit(table[["q0", "q1"]])
    assert np.isnan(only.transform(pd.DataFrame({"q0": ["new", "kind 0"], "q1": None}))[:, 0]).tolist() == [
        True,
        False,
    ]


def test_gaps_among_the_numbers_follow_the_option():
    table = mixed()
    table.loc[:9, ["size", "q0"]] = np.nan, "only here"
    with pytest.raises(ea.InputError, match="missing values"):
        ea.FAMD().fit(table)
    assert_allclose(ea.FAMD(missing="drop").fit(table).eigenvalues_, by_definition(table[10:])[0])
    filled = ea.FAMD(1, missing="impute").fit(table)
    assert (filled.n_samples_, np.isfinite(filled.transform(table)).all()) == (300, True)


@pytest.mark.parametrize(
    "convert", [pa.table, lambda table: table.astype({"q0": "category"}), pd.DataFrame.to_numpy]
)
def test_every_kind_of_table_gives_the_same(convert):
    table = mixed()
    assert_allclose(
        ea.FAMD(2).fit_transform(convert(table)), ea.FAMD(2).fit(table).transform(table.iloc[:, ::-1])
    )


def test_it_works_in_pipelines_files_and_the_functions_that_read_a_fit(tmp_path):
    table = mixed()
    famd = ea.FAMD(2, orient="q0=kind 1").fit(table)
    scores = famd.project(table)
    ea.save(famd, tmp_path / "f.model")
    pipeline = make_pipeline(clone(famd)).set_output(transform="pandas").fit(table)
    for twin in (ea.load(tmp_path / "f.model"), pickle.loads(pickle.dumps(famd)), ea.Model.of(famd)):
        assert_allclose(twin.project(table), scores)
    assert_allclose(pipeline.transform(table), scores)
    assert list(pipeline.get_feature_names_out()) == ["PC1", "PC2"]
    assert_allclose(ea.pca.ranked_index(famd, table).table["score"], scores["PC1"])
    assert_allclose(ea.pca.row_diagnostics(famd, table).table["t2"].mean(), 2)
    estimate, low, high = ea.pca.bootstrap(famd, table, 50).eigenvalues.iloc[0]
    assert estimate - 0.4 < low < estimate < high < estimate + 0.4


@pytest.mark.parametrize("rows", [300, 301])
def test_the_thresholds_are_those_of_shuffling_each_variable_whole(rows):
    table, random = mixed(rows, (2, 3, 8)), np.random.default_rng(0)
    indicators = [pd.get_dummies(table[name], dtype=float).to_numpy() for name in ("q0", "q1", "q2")]
    blocks = [(each - each.mean(axis=0)) / each.mean(axis=0) ** 0.5 for each in indicators]
    blocks += [
        ((table[[name]] - table[name].mean()) / table[name].std(ddof=0)).to_numpy()
        for name in ("size", "age")
    ]
    draws = [
        np.linalg.svdvals(np.hstack([random.permutation(each) for each in blocks])) ** 2 for _ in range(500)
    ]
    thresholds = ea.pca.parallel_thresholds(ea.FAMD().fit(table))
    assert_allclose(thresholds, np.quantile(draws, 0.95, axis=0)[:12] / rows, atol=0.02)


@pytest.mark.parametrize(
    ("rows", "levels", "fits"), [(900, 199, True), (900, 200, False), (20, 10, True), (21, 11, False)]
)
def test_a_column_with_many_values_is_taken_for_an_identifier(rows, levels, fits):
    table = mixed(rows, (2, levels))
    if fits:
        assert ea.FAMD(2).fit(table).n_features_in_ == levels + 4
    else:
        with pytest.raises(
            ea.InputError, match=f"'q1' has {levels} different values, so it is probably an identifier"
        ):
            ea.FAMD(2).fit(table)


@pytest.mark.parametrize(
    ("options", "change", "message"),
    [
        ({"categorical": ["sise"]}, {}, "Did you mean 'size'"),
        ({"rare": 2}, {}, "between 0 and 1"),
        ({}, {"tags": [[1]] * 300}, "lists or records"),
        ({}, {"q0=kind 0": 1.0}, "name of a category"),
        ({}, {"age": np.inf}, "infinite"),
    ],
)
def test_bad_input_is_named(options, change, message):
    with pytest.raises(ea.InputError, match=message):
        ea.FAMD(**options).fit(mixed().assign(**change))
