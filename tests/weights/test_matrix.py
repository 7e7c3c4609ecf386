import pickle

import numpy as np
import pandas as pd
import pytest
from libpysal.graph import Graph
from libpysal.weights import W, lat2W
from scipy import sparse

from eigenatlas import InputError, Weights
from eigenatlas.weights import as_weights, kernel, knn, queen, rook

VALUES = np.array([[0, 1, 3, 0], [2, 0, 0, 0], [0, 4, 0, 0], [0, 0, 0, 0.0]])


@pytest.fixture
def w():
    return Weights(VALUES, list("dbca"))


def test_a_lag_matches_by_label_and_keeps_the_inputs_order(w):
    x = pd.Series({"a": 1, "b": 10, "c": 30, "d": 100}, name="x")
    pd.testing.assert_series_equal(w.lag(x), pd.Series({"a": 0.0, "b": 100, "c": 10, "d": 25}, name="x"))
    assert w.lag(x.to_frame().assign(y=1), "raw").to_dict("list") == {
        "x": [0, 200, 40, 100],
        "y": [0, 2, 4, 4],
    }
    assert w.lag([100, 10, 30, 1]).tolist() == [25, 100, 10, 0]
    assert w.lag(x.astype("Int64").mask(x == 30)).isna().tolist() == [False, False, False, True]


def test_lag_terms_sum_to_the_lag(w):
    x = pd.Series({"a": 1, "b": 10, "c": 30, "d": 100})
    assert np.array_equal(w.lag_terms(x, "raw").toarray(), VALUES * [100, 10, 30, 1])
    assert np.allclose(w.lag_terms(x).sum(axis=1), w.lag(x)[w.index])
    assert np.array_equal(w.sparse.toarray(), VALUES)


def test_weights_without_labels_go_by_position():
    w = as_weights(sparse.coo_matrix(VALUES))
    assert w.lag(pd.Series([100, 10, 30, 1], [3, 2, 1, 0])).tolist() == [25, 100, 10, 0]
    assert w.subset([True, True, False, True]).lag(pd.Series([1, 2, 3], list("xyz"))).tolist() == [2, 1, 0]


def test_a_row_that_sums_to_zero_is_not_scaled():
    w = Weights([[0, 0.1, 0.2, -0.3], [2, 0, -1, 0], [0] * 4, [0] * 4])
    assert w.styled("row").toarray()[:2].tolist() == [[0, 0, 0, 0], [2, 0, -1, 0]]


def test_the_matrix_is_copied_and_cleaned():
    given = sparse.csr_array(([5.0, 0, 1, 1], [0, 1, 0, 0], [0, 2, 4]), shape=(2, 2))
    w = Weights(given)
    assert (w.sparse.toarray().tolist(), w.sparse.nnz) == ([[0, 0], [2, 0]], 1)
    assert "1 row to themselves" in w.notes[0]
    assert given.data.tolist() == [5, 0, 1, 1]


def test_a_labelled_square_table_is_matched_by_label(w):
    table = pd.DataFrame(VALUES, w.index, w.index)[list("abcd")]
    assert np.array_equal(Weights(table).sparse.toarray(), VALUES)
    assert Weights(table).index.equals(w.index)


def test_subset(w):
    part = w.subset(pd.Series({"a": True, "b": False, "c": True, "d": True}))
    assert part.cardinalities.to_dict() == {"d": 1, "c": 0, "a": 0}
    assert part.neighbors("d").to_dict() == {"c": 3}


def test_summary(w):
    summary = w.summary()
    assert (summary.n, summary.links, summary.parts, summary.symmetric) == (4, 4, 2, False)
    assert summary.islands.tolist() == ["a"]
    assert summary.part.to_dict() == {"d": 0, "b": 0, "c": 0, "a": 1}
    assert "1 (a)" in repr(summary)
    assert "0 to 2, mean 1.00" in pickle.loads(pickle.dumps(w))._repr_html_()


@pytest.mark.parametrize(("style", "transform"), [("raw", "O"), ("row", "R")])
@pytest.mark.parametrize("build", [queen, lambda geo: kernel(knn(geo, 4), geo)])
def test_constants_match_libpysal(provinces, build, style, transform):
    w = build(provinces)
    peer = w.to_libpysal().to_W()
    peer.transform = transform
    summary = w.summary(style)
    assert (summary.s0, summary.s1, summary.s2) == pytest.approx((peer.s0, peer.s1, peer.s2))


def test_libpysal_round_trip_with_unsorted_labels_and_an_island(w):
    graph = w.to_libpysal()
    assert graph.isolates.tolist() == ["a"]
    assert graph["d"].to_dict() == {"b": 1, "c": 3}
    assert np.array_equal(graph.sparse.toarray(), VALUES)
    for back in (as_weights(graph), as_weights(graph.to_W())):
        assert back.notes == []
        assert np.array_equal(Weights(back).lag(pd.DataFrame(np.eye(4), w.index), "raw"), VALUES)


def test_libpysal_weights_come_in(provinces, squares, links):
    named = provinces.set_index("name").sample(frac=1, random_state=0)
    assert links(as_weights(Graph.build_contiguity(named, rook=False))) == links(queen(named))
    assert links(as_weights(lat2W(4, 4))) == links(rook(squares(4)))
    ordered = W({"a": ["b"], "b": ["a", "c"], "c": ["b"]}, id_order=["c", "a", "b"])
    assert as_weights(ordered).cardinalities.to_dict() == {"c": 1, "a": 1, "b": 2}


@pytest.mark.parametrize(
    ("job", "message"),
    [
        (lambda _: Weights(np.ones((2, 3))), r"shape \(2, 3\)"),
        (lambda _: Weights([[0, np.nan], [1, 0]]), "1 missing or infinite value"),
        (lambda _: Weights(VALUES, ["a"]), "1 label but the matrix 4 rows"),
        (lambda _: as_weights("queen"), r"queen\(geo\)"),
        (lambda _: as_weights(None), r"queen\(geo\)"),
        (lambda _: Weights(VALUES, list("aabc")).to_libpysal(), "unique labels"),
        (lambda w: w.lag(pd.Series(1, list("abcx"))), "'x'"),
        (lambda w: w.lag([1, 2]), "2 rows in the values but 4"),
        (lambda w: w.lag(list("wxyz")), "needs numbers"),
        (lambda w: w.lag(np.ones(4), "R"), "'row' or 'raw'"),
        (lambda w: w.lag_terms(np.ones((4, 2))), "one column, not 2"),
        (lambda w: w.subset([0, 1, 2, 3]), "True or False"),
        (lambda w: w.neighbors("x"), "label 'x'"),
    ],
)
def test_refusals(w, job, message):
    with pytest.raises(InputError, match=message):
        job(w)
