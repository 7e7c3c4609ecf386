import pickle

import numpy as np
import pandas as pd
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from scipy import linalg, sparse
from sklearn.base import clone

import eigenatlas as ea
from eigenatlas.spatial.eigenmaps import MoranEigenvectors

STYLES = ["smooth", "row", "raw"]


def classical(w, style):
    """Every eigenpair of J·S·J but the constant, largest first."""
    dense, basis = w.styled(style).toarray(), linalg.null_space(np.ones((1, w.n)))
    values, vectors = np.linalg.eigh(basis.T @ (dense + dense.T) @ basis / 2)
    return values[::-1], basis @ vectors[:, ::-1]


def smooth(w, count, parts=1):
    links = (w.sparse + w.sparse.T).toarray() / 2
    degrees = np.diag(links.sum(axis=1))
    values, vectors = linalg.eigh(degrees - links, degrees, subset_by_index=[parts, parts + count - 1])
    return values, np.linalg.qr(vectors - vectors.mean(axis=0))[0]


def test_guerry_matches_r(guerry, gaussian, expected, same_up_to_sign):
    cases = {"gaussian": (gaussian, "raw"), "queen_standardized": (ea.weights.queen(guerry), "row")}
    for name, (w, style) in cases.items():
        maps, theirs = MoranEigenvectors(4, style=style).fit(w), expected[f"moran_eigenvectors_{name}"]
        same_up_to_sign(maps.vectors_, theirs["vectors"])
        np.testing.assert_allclose(maps.moran_, theirs["moran"], rtol=1e-9)


@pytest.mark.parametrize("n", [60, 700])
@pytest.mark.parametrize("style", STYLES)
def test_every_style_matches_a_dense_solution(scattered, same_up_to_sign, n, style):
    w = scattered(n)
    maps = MoranEigenvectors(6, style=style, n_negative=3).fit(w)
    test_style = "row" if style == "smooth" else style
    values, vectors = classical(w, test_style)
    positive = smooth(w, 6) if style == "smooth" else (values[:6], vectors[:, :6])
    same_up_to_sign(maps.vectors_, np.hstack([positive[1], vectors[:, :-4:-1]]))
    np.testing.assert_allclose(maps.eigenvalues_, [*positive[0], *values[:-4:-1]], rtol=1e-9)
    tests = ea.moran(maps.vectors_, w, test_style)
    np.testing.assert_allclose(maps.table_[["moran", "z"]], tests.table[["statistic", "z"]], rtol=1e-9)
    np.testing.assert_allclose(maps.spread_, 1 / (n * (maps.vectors_**4).sum()))
    assert (maps.vectors_.max() >= -maps.vectors_.min()).all()
    assert list(maps.vectors_)[5:7] == ["MEM6", "NEG1"]


@given(st.integers(0, 10_000), st.integers(8, 60), st.sampled_from(STYLES))
def test_maps_of_one_way_weights_are_centred_and_orthonormal(seed, n, style):
    w = ea.weights.knn(np.random.default_rng(seed).random((n, 2)), 3)
    vectors = MoranEigenvectors(4, style=style).fit(w).vectors_.to_numpy()
    np.testing.assert_allclose(vectors.T @ vectors, np.eye(4), atol=1e-10)
    np.testing.assert_allclose(vectors.sum(axis=0), 0, atol=1e-10)


def test_smooth_maps_hold_a_trend_that_row_maps_miss():
    points = np.random.default_rng(0).random((20_000, 2))
    w, trend = ea.weights.queen(points), points[:, 0] - points[:, 0].mean()
    held = {
        style: np.square(trend @ MoranEigenvectors(10, style=style).fit(w).vectors_).sum() / (trend @ trend)
        for style in ("smooth", "row")
    }
    assert held["smooth"] > 0.99 > 0.9 > held["row"]


@pytest.mark.parametrize("style", STYLES)
def test_an_island_has_no_value_and_changes_nothing(squares, style):
    cells = squares(5, 7)
    with_island = cells.copy()
    with_island[35] = shapely.box(50, 50, 51, 51)
    alone, beside = (MoranEigenvectors(4, style=style).fit(ea.weights.rook(g)) for g in (cells, with_island))
    assert beside.vectors_.loc[35].isna().all()
    pd.testing.assert_frame_equal(
        beside.vectors_.iloc[:35], alone.vectors_, atol=1e-12, check_index_type=False
    )
    pd.testing.assert_frame_equal(beside.table_, alone.table_)
    assert beside.notes_ == ["Left 1 row without neighbours out of the maps."]


@pytest.mark.parametrize("sizes", [(30, 50, 9), (500, 300, 9)])
def test_the_constant_of_a_part_is_not_a_smooth_map(scattered, same_up_to_sign, sizes):
    w = ea.Weights(sparse.block_diag([scattered(n).sparse for n in sizes]))
    maps, (values, vectors) = MoranEigenvectors(6).fit(w), smooth(w, 6, parts=3)
    same_up_to_sign(maps.vectors_, vectors)
    np.testing.assert_allclose(maps.eigenvalues_, values, rtol=1e-9)
    assert "3 unconnected parts" in maps.notes_[0]


@pytest.mark.parametrize("side", [6, 25])
@pytest.mark.parametrize("style", STYLES)
def test_tied_maps_depend_on_neither_seed_count_nor_row_order(squares, side, style):
    cells = squares(side)
    shuffled = cells.sample(frac=1, random_state=1)

    def fit(shapes, count=7, seed=0, **options):
        return MoranEigenvectors(count, style=style, n_negative=2, seed=seed).fit(
            ea.weights.rook(shapes), **options
        )

    first = fit(cells)
    assert any("MEM1 = MEM2" in note for note in first.notes_)
    pd.testing.assert_frame_equal(fit(cells).vectors_, first.vectors_, check_exact=True)
    np.testing.assert_allclose(fit(cells, seed=5).vectors_, first.vectors_, atol=1e-8)
    np.testing.assert_allclose(fit(shuffled).vectors_.sort_index(), first.vectors_, atol=1e-12)
    cut = fit(cells, count=1)
    np.testing.assert_allclose(cut.vectors_["MEM1"], first.vectors_["MEM1"], atol=1e-8)
    assert any("MEM1 is tied with a map that was not kept" in note for note in cut.notes_)
    # A file that was sorted anew has no labels to go by, but it has its places.
    renumbered = shuffled.reset_index(drop=True)
    by_place = fit(renumbered, geometry=renumbered).vectors_.set_axis(shuffled.index).sort_index()
    np.testing.assert_allclose(by_place, fit(cells, geometry=cells).vectors_, atol=1e-12)


def test_labels_travel_and_the_input_is_untouched(provinces):
    named = provinces.set_index("name").sample(frac=1, random_state=0)
    w = ea.weights.queen(named)
    before = w.sparse.copy()
    maps = MoranEigenvectors(3).fit(w)
    plain = MoranEigenvectors(3).fit(ea.weights.queen(provinces)).vectors_.set_axis(provinces["name"])
    pd.testing.assert_frame_equal(maps.vectors_, plain.loc[named.index], atol=1e-10)
    assert (w.sparse != before).nnz == 0
    for other in (w.to_libpysal(), w.sparse):
        np.testing.assert_allclose(clone(maps).fit(other).vectors_, maps.vectors_, atol=1e-10)
    pd.testing.assert_frame_equal(pickle.loads(pickle.dumps(maps)).table_, maps.table_)


@pytest.mark.parametrize("style", STYLES)
def test_asking_for_too_many_gives_all_there_are(scattered, style):
    maps = MoranEigenvectors(50, style=style, n_negative=5).fit(scattered(12))
    np.testing.assert_allclose(maps.vectors_.T @ maps.vectors_, np.eye(11), atol=1e-10)
    assert maps.notes_ == ["Only 11 maps exist, of the 55 asked for."]


def test_negative_maps_alone(squares):
    maps = MoranEigenvectors(0, n_negative=1).fit(ea.weights.rook(squares(6)))
    assert maps.moran_.to_dict() == {"NEG1": pytest.approx(-1, abs=0.02)}


def test_a_site_that_a_kernel_cuts_off_is_an_island():
    points = np.vstack([np.random.default_rng(0).random((600, 2)), [[3, 3]]])
    maps = MoranEigenvectors(3).fit(ea.weights.kernel(ea.weights.knn(points, 6), points, bandwidth=0.15))
    assert maps.vectors_.iloc[-1].isna().all()
    assert maps.spread_.min() > 0.3
    assert any("6 links to be absent" in note for note in maps.notes_)


@pytest.mark.parametrize(
    ("options", "matrix", "message"),
    [
        ({"n_components": 0}, 1 - np.eye(5), "n_components= must be"),
        ({"style": "binary"}, 1 - np.eye(5), "style must be"),
        ({}, np.zeros((5, 5)), "at least 4 rows with neighbours"),
        ({}, np.eye(5) - 1, "20 links"),
        (
            {"n_components": 9_000},
            sparse.diags_array([1.0, 1], offsets=[1, -1], shape=(20_000,) * 2),
            "at most",
        ),
    ],
)
def test_bad_input(options, matrix, message):
    with pytest.raises(ea.InputError, match=message):
        MoranEigenvectors(**options).fit(matrix)
