import numpy as np
import pytest

from eigenatlas.linalg.null_eigenvalues import null_percentiles
from eigenatlas.pca import PCA, component_rules, parallel_thresholds, survey_weights


def with_variances(values):
    columns = np.random.default_rng(0).normal(size=(50, len(values)))
    return np.linalg.qr(columns - columns.mean(axis=0)).Q * np.sqrt(49 * np.array(values))


@pytest.mark.parametrize(
    ("rule", "expected"),
    [(0.5, 1), (0.8, 2), (0.81, 3), (1.0, 5), ("kaiser", 2), ("broken-stick", 2), ("elbow", 2)],
)
def test_rules_on_known_eigenvalues(rule, expected):
    # The broken stick's pieces are 45.7%, 25.7%, 15.7%, 9% and 4%.
    assert PCA(rule, scale=False).fit(with_variances([50, 30, 9, 7, 4])).n_selected_ == expected


@pytest.mark.parametrize("rule", ["kaiser", "parallel", "broken-stick", "elbow"])
def test_equal_eigenvalues_select_nothing(rule):
    pca = PCA(rule).fit(with_variances([1] * 5))
    assert (pca.n_selected_, pca.n_components_) == (0, 1)


@pytest.mark.parametrize("scale", [True, False])
def test_the_table_says_what_each_rule_would_keep(indicators, scale):
    rules = component_rules(PCA(1, scale=scale).fit(indicators))["components"]
    assert rules.index.tolist() == ["share", "kaiser", "parallel", "broken-stick", "elbow"]
    assert rules["parallel"] == 3
    for rule, count in rules.items():
        assert PCA(0.95 if rule == "share" else rule, scale=scale).fit(indicators).n_selected_ == count
    assert "70%" in component_rules(PCA(0.7).fit(indicators)).loc["share", "criterion"]


def test_an_unscaled_wide_fit_needs_its_table_for_parallel_analysis(factor_table):
    X = factor_table(40, 90)
    pca = PCA(2, scale=False).fit(X)
    assert "parallel" not in component_rules(pca).index
    assert component_rules(pca, X).loc["parallel", "components"] == 3


@pytest.mark.parametrize("shape", [(100, 6), (6, 12), (10, 300), (150, 30), (40, 40), (30, 150)])
def test_thresholds_are_95th_percentiles_of_noise(shape):
    noise = np.random.default_rng(0).normal(size=(1000, *shape))
    noise -= noise.mean(axis=1, keepdims=True)
    noise /= np.linalg.norm(noise, axis=1, keepdims=True)
    values = np.linalg.eigvalsh(noise.mT @ noise if shape[0] > shape[1] else noise @ noise.mT)[:, :-4:-1]
    assert (values > null_percentiles(*shape, 0)[:3]).mean(axis=0) == pytest.approx([0.05] * 3, abs=0.025)


@pytest.mark.parametrize("shape", [(200, 12), (300, 60), (50, 400)])
@pytest.mark.parametrize("factors", [0, 1, 4])
def test_parallel_analysis_finds_planted_factors(shape, factors):
    random, found = np.random.default_rng(0), []
    for _ in range(30):
        X = random.normal(size=shape)
        if factors:
            X += random.normal(size=(shape[0], factors))[:, np.arange(shape[1]) % factors]
        found.append(PCA("parallel").fit(X).n_selected_)
    assert np.mean(np.array(found) == factors) >= (0.95 if factors else 0.85)


def test_thresholds_use_the_effective_number_of_rows(factor_table):
    X = factor_table(400, 8)
    weights = survey_weights(np.tile([1, 1, 1, 9], 100))
    weighted = parallel_thresholds(PCA().fit(X, sample_weight=weights))
    kish, half = (parallel_thresholds(PCA().fit(X[: round(1200**2 / 8400 * part)])) for part in (1, 0.5))
    assert kish["PC1"] < weighted["PC1"] < half["PC1"]
    shuffled = np.random.default_rng(0).normal(size=(300, 400, 8))
    firsts = [PCA(1).fit(each, sample_weight=weights).eigenvalues_[0] for each in shuffled]
    assert np.mean(firsts > weighted["PC1"]) < 0.05
    assert not weighted.equals(parallel_thresholds(PCA(seed=1).fit(X, sample_weight=weights)))
