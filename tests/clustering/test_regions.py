import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from scipy.sparse.csgraph import connected_components
from sklearn.cluster import AgglomerativeClustering
from sklearn.metrics import adjusted_rand_score

import eigenatlas as ea
from eigenatlas.clustering import groups, moves, ward
from eigenatlas.clustering.tree import Forest


def grid(columns, rows, left=0):
    return np.array([(left + x, y) for x in range(columns) for y in range(rows)], dtype=float)


def rook(xy):
    return ea.weights.distance_band(xy, 1.01)


def all_connected(labels, w):
    labels = np.asarray(labels.fillna(0) if isinstance(labels, pd.Series) else labels, dtype=int)
    return all(connected_components(w.sparse[labels == k][:, labels == k])[0] == 1 for k in set(labels) - {0})


def within(X, labels, weights):
    parts = (labels == k for k in set(labels))
    return sum(weights[p] @ ((X[p] - np.average(X[p], 0, weights[p])) ** 2).sum(axis=1) for p in parts)


@pytest.fixture(params=["exact", "in rounds"])
def _either_way(request, monkeypatch):
    if request.param == "in rounds":
        monkeypatch.setattr(ward, "EXACT_ROWS", 10)


@pytest.mark.usefixtures("_either_way")
def test_planted_regions_are_recovered_even_where_two_are_alike(monkeypatch):
    monkeypatch.setattr(groups, "MOST_REPEATS", 4)
    xy = grid(20, 20)
    truth = np.where(np.hypot(*(xy - 9.5).T) < 4, 3, np.digitize(xy[:, 0], [4, 16]))
    scores = np.array([[0, 0], [6, 0], [0, 0], [6, 7]])[truth] + np.random.default_rng(0).normal(
        size=(400, 2)
    )
    found = ea.regions(scores, rook(xy), 4)
    assert adjusted_rand_score(truth, found.labels) > 0.99
    assert found.profiles[0].is_monotonic_increasing
    assert found.stability.min() > 0.9


@pytest.mark.parametrize("seed", range(4))
def test_the_tree_holds_wards_regions_and_the_result_is_no_worse(seed):
    X, w, ones = np.random.default_rng(seed).normal(size=(120, 3)), rook(grid(12, 10)), np.ones(120)
    peer = AgglomerativeClustering(7, connectivity=w.sparse).fit_predict(X)
    forest = Forest.of(X, w.sparse, np.zeros(120, int))
    assert adjusted_rand_score(peer, forest.cut(X, ones, ones, 0, 7, forest.last_merges(7))) == 1
    assert ea.regions(X, w, 7).explained >= 1 - within(X, peer, ones) / within(X, 0 * peer, ones)


def test_rounds_of_one_merge_are_wards_merges(monkeypatch):
    X, w = np.random.default_rng(0).normal(size=(120, 3)), rook(grid(12, 10))
    exact = ward.merges(X, w.sparse)
    monkeypatch.setattr(ward, "EXACT_ROWS", 10)
    monkeypatch.setattr(ward, "ROUND_SHARE", 0)
    np.testing.assert_allclose(ward.merges(X, w.sparse), exact)


@pytest.mark.parametrize("seed", range(3))
def test_no_single_move_is_left_that_would_help(seed):
    random, w = np.random.default_rng(seed), rook(grid(8, 8))
    X, weights = random.normal(size=(64, 2)), random.lognormal(size=64)
    found = ea.regions(X, w, 4, sample_weight=weights, minimum=5)
    labels = found.labels.to_numpy(int)
    best = within(X, labels, weights)
    assert found.explained == pytest.approx(1 - best / within(X, 0 * labels, weights))
    assert all_connected(labels, w) and found.sizes.min() >= 5
    for row, other in zip(*w.sparse.nonzero(), strict=True):
        moved = np.where(np.arange(64) == row, labels[other], labels)
        if within(X, moved, weights) < best - 1e-6:
            assert np.bincount(moved)[1:].min() < 5 or not all_connected(moved, w)


def test_regions_stay_connected_when_detours_are_cut_short(monkeypatch):
    monkeypatch.setattr(moves, "LONGEST_DETOUR", 3)
    w = rook(grid(15, 15))
    assert all_connected(ea.regions(np.random.default_rng(0).normal(size=225), w, 5).labels, w)


@pytest.mark.parametrize("share", [0.2, 0.6, 0.8, 0.9])
def test_every_region_reaches_its_population(share):
    random, w = np.random.default_rng(1), rook(grid(20, 20))
    people = pd.Series(random.lognormal(size=400))
    least = share * people.sum() / 6
    found = ea.regions(random.lognormal(size=(400, 2)), w, 6, minimum=least, population=people)
    assert found.count == 6 and all_connected(found.labels, w)
    assert people.groupby(found.labels).sum().min() >= least


@pytest.mark.usefixtures("_either_way")
@pytest.mark.parametrize("tied", [False, True])
def test_the_order_of_the_rows_changes_nothing(tied):
    random, xy = np.random.default_rng(2), grid(12, 9)
    scores = pd.DataFrame(random.integers(2, size=(108, 2)) if tied else random.normal(size=(108, 2)))
    order, w = random.permutation(108), ea.Weights(rook(xy), index=scores.index)
    first = ea.regions(scores, w, 6)
    assert first.labels.equals(ea.regions(scores.iloc[order], w, 6).labels.sort_index())
    second = ea.regions(scores.to_numpy()[order], rook(xy[order]), 6)
    assert first.labels.iloc[order].tolist() == second.labels.tolist()


ARCHIPELAGO = np.vstack([grid(8, 8), grid(6, 6, left=12), [[-3, 0], [21, 0], [22.5, 0]]])


def test_separate_parts_have_their_own_regions_while_there_are_enough():
    w, X = rook(ARCHIPELAGO), np.random.default_rng(0).normal(size=(103, 2))
    found = ea.regions(X, w, 7)
    assert found.count == 7 and found.labels.notna().all() and all_connected(found.labels, w)
    few = ea.regions(X, w, 3)
    assert few.labels.isna().tolist() == [False] * 100 + [True] * 3 and all_connected(few.labels, w)
    assert "no region to 3 rows" in few.notes[-1]


def test_with_shapes_islands_join_the_nearest_row():
    X = ARCHIPELAGO[:, :1] // 4
    found = ea.regions(X.clip(0, 4), rook(ARCHIPELAGO), 4, geometry=ARCHIPELAGO)
    assert found.labels.tolist()[-3:] == [1, 4, 4]
    assert "linked 3 islands" in found.notes[0]
    assert set(ea.regions(X, rook(ARCHIPELAGO), 1, geometry=ARCHIPELAGO).labels) == {1}


def test_gaps_get_no_region_and_weightless_rows_join_one_beside_them():
    scores, weights = [0, 1, 50, 60, 9, 10, np.nan], [1, 1, 0, 0, 1, 1, 1]
    found = ea.regions(scores, rook(grid(7, 1)), 2, sample_weight=weights)
    assert found.labels.tolist() == [1, 1, 1, 2, 2, 2, pd.NA]
    assert found.profiles[0].tolist() == [0.5, 9.5]


def test_a_link_in_one_direction_connects():
    assert ea.regions([1, 2, 8, 9], sparse.eye_array(4, k=1), 2).labels.tolist() == [1, 1, 2, 2]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"count": 10}, "10 groups of only 9 connected rows"),
        ({"count": 2, "minimum": 5}, "would take 10, and the map has 9"),
        ({"count": 2, "minimum": 50, "population": [100] + [1] * 8}, "Found only 1 connected region"),
        ({"count": 2, "population": [1] * 9}, "minimum="),
        ({"count": 2, "minimum": 1, "population": [-1] * 9}, "none below zero"),
    ],
)
def test_what_cannot_be_done_is_refused(options, message):
    with pytest.raises(ea.InputError, match=message):
        ea.regions(np.arange(9.0), rook(grid(3, 3)), **options)
