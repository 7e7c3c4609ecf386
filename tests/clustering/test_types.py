import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

import eigenatlas as ea
from benchmarks.error_rates.claims import types as claims
from eigenatlas.clustering import choice, groups, kmeans


def planted(sizes, apart=10.0, seed=0):
    truth = np.repeat(np.arange(len(sizes)), sizes)
    centres = apart / 2**0.5 * np.eye(len(sizes))
    return pd.DataFrame(
        centres[truth] + np.random.default_rng(seed).normal(size=(len(truth), len(sizes)))
    ), truth


def test_planted_types_are_counted_recovered_and_stable(monkeypatch):
    monkeypatch.setattr(choice, "REFERENCES", 5)
    scores, truth = planted([120, 40, 20, 15])
    found = ea.types(scores)
    assert adjusted_rand_score(truth, found.labels) == 1
    assert found.profiles[0].is_monotonic_increasing
    assert found.stability.min() > 0.95
    assert list(found.choice.index) == list(range(2, 11))
    assert found.choice.loc[4, "explained"] == pytest.approx(found.explained)
    assert found.choice.loc[4, "smallest"] == 15


def test_a_round_cloud_has_no_groups_and_its_slices_are_unstable():
    cloud = np.random.default_rng(1).normal(size=(200, 4))
    found = ea.types(cloud)
    assert (found.count, found.explained, set(found.labels)) == (1, 0, {1})
    assert "no distinct groups" in repr(found)
    assert ea.types(cloud, 5).stability.mean() < 0.7


@pytest.mark.parametrize("data", ["300 log-normal rows, 2 components", "500 cells, SAR 0.97"])
def test_the_stated_rate_holds(data):
    (simulation,) = (each for each in claims.simulations() if each.data == data)
    assert [rate.holds for rate in simulation.run(0.08)] == [True]


def test_the_numbers_are_those_of_weighted_means():
    random = np.random.default_rng(2)
    scores, weights = pd.DataFrame(random.normal(size=(150, 3)) * [3, 2, 1] + 50), random.integers(1, 5, 150)
    found = ea.types(scores, 4, sample_weight=weights)
    repeated, labels = scores.loc[scores.index.repeat(weights)], found.labels.repeat(weights).to_numpy(int)
    assert_allclose(found.profiles, repeated.groupby(labels).mean())
    within = ((repeated - repeated.groupby(labels).transform("mean").to_numpy()) ** 2).sum().sum()
    assert found.explained == pytest.approx(1 - within / (repeated.var(ddof=0).sum() * len(repeated)))
    assert within <= 1.02 * KMeans(4, n_init=10, random_state=0).fit(repeated).inertia_
    standard = (repeated - repeated.mean()) / repeated.std(ddof=0)
    assert_allclose(found.means(scores[::-1], standardize=True), standard.groupby(labels).mean())
    assert_allclose(found.shares, np.bincount(labels)[1:] / len(labels))
    assert list(found.typical(1).index) == list(found.distances.groupby(found.labels).idxmin())
    assert found.predict(scores[[2, 0, 1]]).equals(found.labels)


@pytest.mark.parametrize("sampled", [False, True])
def test_the_order_of_the_rows_changes_nothing(sampled, monkeypatch):
    monkeypatch.setattr(groups, "REPEATED_ROWS", 1)
    if sampled:
        monkeypatch.setattr(kmeans, "STARTING_ROWS", 60)
    random = np.random.default_rng(3)
    scores = pd.DataFrame(random.poisson(3, (200, 3)) / 7)
    other = (scores + 1e-15 * random.normal(size=scores.shape)).sample(frac=1, random_state=0)
    first, second = ea.types(scores, 6), ea.types(other, 6)
    assert first.labels.equals(second.labels.sort_index())
    assert first.stability.equals(second.stability)


def test_samples_find_a_small_far_type(monkeypatch):
    monkeypatch.setattr(kmeans, "STARTING_ROWS", 900)
    monkeypatch.setattr(choice, "JUDGED_ROWS", 300)
    monkeypatch.setattr(choice, "REFERENCES", 3)
    scores, truth = planted([1000, 1000, 3], apart=40)
    assert adjusted_rand_score(truth, ea.types(scores, 3).labels) == 1
    assert ea.types(scores[:2000]).count == 2


def test_gaps_get_no_type_and_weightless_rows_shape_none():
    found = ea.types([0, 1, np.nan, 10, 11, 1000], 2, sample_weight=[1, 1, 1, 1, 1, 0])
    assert found.labels.tolist() == [1, 1, pd.NA, 2, 2, 2]
    assert found.profiles[0].tolist() == [0.5, 10.5]


def test_repeats_of_a_place_are_no_evidence_of_groups():
    places = np.repeat(np.arange(8), 25)
    random = np.random.default_rng(0)
    scores = random.normal(size=(8, 2))[places] + 0.01 * random.normal(size=(200, 2))
    assert ea.types(scores, groups=places).count == 1


@pytest.mark.parametrize(
    ("scores", "count", "message"),
    [
        ([1, 1, 2, 2], 3, "3 groups of only 2 different rows"),
        ([1, 2, 3], 0, "count= must be a whole number"),
        ([1, 2, np.inf], 2, "infinite"),
        ([np.nan, np.nan], 1, "no rows to group"),
    ],
)
def test_bad_input_is_refused(scores, count, message):
    with pytest.raises(ea.InputError, match=message):
        ea.types(scores, count)


@pytest.mark.parametrize("scores", [[1, 2, 9], [4.0] * 30])
def test_too_little_to_divide_is_one_type(scores):
    assert ea.types(scores).count == 1
