"""Agreement with scikit-learn, FactoMineR and R on public data, and inputs that break other tools."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.datasets import load_iris

from eigenatlas import pca as ea
from eigenatlas.pca import PCA


def test_italian_banks(ratios, reference):
    expected, pca = reference("italy_banks"), PCA().fit(ratios)
    assert pca.explained_variance_[:3].round(3).tolist() == [2.987, 1.763, 1.263]
    assert_allclose(pca.eigenvalues_, expected["eigenvalues"])
    assert_allclose(pca.loadings_, expected["loadings"], atol=1e-12)
    assert_allclose(pca.project(ratios).var(), pca.explained_variance_)
    assert PCA("kaiser").fit(ratios).n_components_ == 3
    assert PCA(0.95).fit(ratios).n_components_ == 8
    scores = PCA(ddof=0).fit_transform(ratios)
    assert scores[0, :3].round(5).tolist() == [-2.26679, 0.43414, 3.41152]
    assert_allclose(scores, expected["scores_ddof0"], atol=1e-11)


@pytest.mark.parametrize("weighting", ["equal_weights", "weighted_by_ykm"])
def test_factominer(banks, ratios, reference, weighting):
    expected = reference("italy_factominer")[weighting]
    weights = None if weighting == "equal_weights" else ea.survey_weights(banks["YKM"])
    pca = PCA(3, ddof=0).fit(ratios, sample_weight=weights)
    signs = np.sign((pca.correlations_.to_numpy() * expected["correlations"]).sum(axis=0))
    extra = ea.supplementary_variables(pca, banks, banks[["latitud", "longitud"]], weights)
    rows = expected["first_rows"]
    for ours, theirs in [
        (pca.eigenvalues_, expected["eigenvalues"]),
        (pca.correlations_ * signs, expected["correlations"]),
        (pca.contributions_, expected["contributions_percent"]),
        (pca.cos2_, expected["cos2"]),
        (extra * signs, expected["supplementary_correlations"]),
        (pca.project(banks)[:5] * signs, rows["coord"]),
        (ea.row_cos2(pca, banks)[:5], rows["cos2"]),
        (ea.row_contributions(pca, banks, weights)[:5], rows["contrib"]),
    ]:
        assert_allclose(ours, theirs, atol=1e-9)


def test_varimax_matches_r(ratios, reference, turned):
    expected = np.array(reference("italy_factominer")["varimax_correlations"])
    expected = expected[:, np.argsort(-(expected**2).sum(axis=0))]
    ours = PCA(3, rotation="varimax").fit(ratios).correlations_
    assert_allclose(ours, turned(expected, ours), atol=1e-6)


def test_india(data, reference):
    counts = pd.read_csv(data / "india_districts_2011.csv").select_dtypes("number").iloc[:, 1:]
    pca, expected = PCA(0.9).fit(counts), reference("india")
    assert (pca.n_features_in_, pca.n_components_, len(pca.eigenvalues_)) == (115, 12, 92)
    assert_allclose(pca.eigenvalues_, expected["eigenvalues"][:92], atol=1e-11)
    assert_allclose(pca.transform(counts)[0], expected["first_row_scores"], atol=1e-9)


def test_iris(reference):
    pca = PCA().fit(load_iris(as_frame=True).data)
    assert round(pca.correlations_.loc["petal length (cm)", "PC1"], 4) == 0.9916
    assert ea.arrow_lengths(pca).idxmax() == "sepal width (cm)"
    assert_allclose(ea.arrow_lengths(pca), reference("spectra")["iris"]["length"])


@pytest.mark.parametrize(("name", "scale"), [("milk", False), ("milk_standardized", True)])
def test_milk(data, reference, name, scale):
    spectra, expected = pd.read_csv(data / "milk.csv").iloc[:, -601:], reference("spectra")[name]
    pca = PCA(2, scale=scale).fit(spectra)
    assert_allclose(pca.explained_variance_ratio_, expected["variance_ratio"])
    assert_allclose(pca.correlations_, expected["correlations"], atol=1e-10)
    diagnostics = ea.row_diagnostics(pca, spectra)
    assert diagnostics.table["q"].mean() < diagnostics.q_limit < diagnostics.table["q"].max()


@pytest.mark.parametrize(("offset", "kind"), [(1e4, np.float32), (1e9, np.float64)])
def test_large_offset(offset, kind):
    X = (np.tile(np.eye(2), (10, 1)) + offset).astype(kind)
    pca = PCA(scale=False).fit(X)
    assert pca.explained_variance_ == pytest.approx([10 / 19], rel=1e-12)
    assert_allclose(pca.transform(X)[:2, 0], [0.5**0.5, -(0.5**0.5)], rtol=1e-12)


def test_constant_and_tiny_columns(factor_table):
    table = pd.DataFrame(factor_table(1000, 3)).assign(flat=14.62, tiny=1e-20 * np.arange(1, 1001))
    pca = PCA().fit(table)
    assert pca.constant_variables_ == ["flat"]
    assert pca.notes_ == ["flat is constant and has zero loadings."]
    assert not pca.loadings_.loc["flat"].any()
    assert not pca.correlations_.loc["flat"].any()
    ordinary = PCA().fit(table.drop(columns="flat").assign(tiny=np.arange(1000)))
    assert_allclose(pca.loadings_.drop("flat"), ordinary.loadings_, atol=1e-10)


@pytest.mark.parametrize("ddof", [0, 1])
def test_one_divisor(ddof):
    assert PCA(ddof=ddof).fit([(1, 2), (2, 1), (3, 5), (4, 3)]).eigenvalues_.sum() == pytest.approx(2)


def test_short_last_batch(factor_table):
    X = factor_table(11, 4)
    assert_allclose(PCA(3).partial_fit(X[:10]).partial_fit(X[10:]).transform(X), PCA(3).fit_transform(X))


@pytest.mark.parametrize("options", [{}, {"scale": False}, {"rotation": "varimax"}, {"whiten": True}])
def test_supplementary_copy_of_an_active_variable(indicators, options):
    pca = PCA(3, **options).fit(indicators)
    assert_allclose(
        ea.supplementary_variables(pca, indicators, indicators[::-1]), pca.correlations_, atol=1e-12
    )


def test_scoring_new_rows_changes_no_flag(indicators):
    pca = PCA(3).fit(indicators)
    before = ea.row_diagnostics(pca, indicators).table
    assert ea.row_diagnostics(pca, indicators * 50, training=False).table["odd"].all()
    pd.testing.assert_frame_equal(ea.row_diagnostics(pca, indicators).table, before)
