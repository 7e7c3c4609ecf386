import geopandas as gpd
import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import cdist
from shapely import Point, box

from eigenatlas import InputError, Weights
from eigenatlas.geometry import KERNELS
from eigenatlas.weights import (
    attach_islands,
    distance_band,
    from_spec,
    inverse_distance,
    is_spec,
    kernel,
    knn,
    queen,
    rook,
)

XY = np.random.default_rng(0).random((40, 2))
APART = cdist(XY, XY) + np.diag(np.full(40, np.inf))


def test_degrees_are_not_read_as_metres():
    points = gpd.GeoSeries(shapely.points([(0, 60), (1.5, 60), (0, 61)]), crs=4326)
    assert knn(points, 1).neighbors(0).index.tolist() == [1]
    band = distance_band(points, 100_000)
    assert (band.description, band.islands.tolist()) == ("neighbours within 100,000 m", [2])


def test_distance_crosses_the_antimeridian(lists):
    points = gpd.GeoSeries(shapely.points([(179.5, 0), (177, 0), (-179.5, 0)]), crs=4326)
    assert lists(knn(points, 1)) == [[2], [0], [0]]


def test_chicagos_nearest_tracts_are_geodas(chicago, data):
    first, second, _ = np.loadtxt(data / "chicago_sdoh" / "Chi-SDOH_k6.gwt", skiprows=1).T
    found = chicago["OBJECTID"].to_numpy()[np.transpose(knn(chicago, 6).sparse.nonzero())]
    assert set(map(tuple, found)) == set(zip(first, second, strict=True))


def test_the_default_band_is_the_shortest_without_islands():
    w = distance_band(XY)
    assert np.array_equal(w.sparse.toarray(), APART.min(axis=1).max() >= APART)
    assert "distance:LENGTH" in w.notes[0]


def test_a_band_includes_its_edge_however_it_is_rounded(squares, lists):
    grid = squares(6, 0.1, (500_000.3, 4_000_000.7))
    assert lists(distance_band(grid, 0.1)) == lists(distance_band(grid)) == lists(rook(squares(6)))


def test_rows_without_shapes_are_islands(lists):
    points = gpd.GeoSeries([Point(0, 0), None, Point(1, 0), Point(), Point(3, 0)])
    assert lists(knn(points, 1)) == [[2], [], [0], [], [2]]
    assert lists(kernel(distance_band(points), points)) == [[2], [], [0, 4], [], [2]]
    assert attach_islands(knn(points, 1), points).islands.tolist() == [1, 3]
    with pytest.raises(InputError, match=r"link 2 rows without a shape \(1 and 3\)"):
        kernel(np.ones((5, 5)), points)


def test_gaussian_weights_on_guerry_match_spdep(guerry, reference):
    expected = reference("guerry")["gaussian"]
    w = kernel(queen(guerry), guerry.sample(frac=1, random_state=0), "gaussian")
    assert w.description == "queen contiguity, gaussian kernel of bandwidth 96,726.1 map units"
    assert w.neighbors(0).to_numpy() == pytest.approx(expected["first_row"], rel=1e-9)
    assert w.summary().s0 == pytest.approx(expected["sum"], rel=1e-9)
    lag = w.lag(guerry["literacy"], style="raw").to_numpy()
    assert lag == pytest.approx(expected["literacy_lag"], rel=1e-9)
    assert lag[:3] * np.sqrt(2 * np.pi) == pytest.approx([327.1065, 517.6696, 208.9709], abs=1e-4)


@pytest.mark.parametrize("name", KERNELS)
def test_fixed_and_adaptive_kernels(name):
    everyone = np.ones((40, 40))
    assert np.allclose(kernel(everyone, XY, name, 0.3).sparse.toarray(), KERNELS[name](APART / 0.3))
    # The sixth smallest distance, when the row itself counts.
    widths = np.sort(APART)[:, [4]]
    w = kernel(everyone, XY, name, 6, adaptive=True)
    assert np.allclose(w.sparse.toarray(), KERNELS[name](APART / widths))
    assert set(w.cardinalities) == {4 if KERNELS[name].compact else 39}


@pytest.mark.parametrize("name", KERNELS)
def test_default_bandwidths_leave_no_row_without_links(name, squares, lists):
    assert not len(kernel(knn(XY, 3), XY, name).islands)
    assert lists(kernel(knn(XY, 3), XY, name, adaptive=True)) == lists(knn(XY, 3))
    grid = squares(5, 0.1, (500_000, 4_000_000))
    assert lists(kernel(rook(grid), grid, name)) == lists(rook(grid))
    far_links = np.eye(4)[::-1]
    assert not len(kernel(far_links, [[0, 0], [1, 0], [5000, 0], [5001, 0]], name).islands)


def test_links_that_a_kernel_drops_are_noted():
    xy = [[0, 0], [1, 0], [3, 0]]
    w = kernel(knn(xy, 1), xy, "uniform", 2)
    assert w.islands.tolist() == [2]
    assert "zero on 1 link, which leaves 1 more row without neighbours" in w.notes[0]


@pytest.mark.parametrize("power", [0.5, 1, 2])
def test_inverse_distances(power):
    w = inverse_distance(distance_band(XY, 0.3), XY, power)
    assert np.allclose(w.sparse.toarray(), (APART <= 0.3) / APART**power)


def test_coincident_points_keep_their_links_and_finite_weights():
    xy = [[0, 0], [0, 0], [0, 0], [4, 0], [0, 8]]
    w = inverse_distance(queen(xy), xy)
    assert w.neighbors(0).tolist() == [0.25, 0.25, 0.25, 0.125]
    assert "6 links" in w.notes[0]
    assert kernel(knn(xy, 2), xy, "bisquare", adaptive=True).neighbors(0).tolist() == [1, 1]
    assert kernel(knn(xy[:3], 1), xy[:3]).sparse.data.tolist() == [1, 1, 1]


@given(seed=st.integers(0, 10_000), unit=st.sampled_from([1e-4, 0.3048, 1e5]), adaptive=st.booleans())
def test_row_order_and_units_change_no_kernel_weight(seed, unit, adaptive):
    points = gpd.GeoSeries(shapely.points(np.random.default_rng(seed).integers(0, 9, (25, 2))))
    other = points.scale(unit, unit, origin=(0, 0)).sample(frac=1, random_state=seed)
    ours, theirs = (kernel(knn(geo, 4), geo, "bisquare", adaptive=adaptive) for geo in (points, other))
    expected = ours.sparse.toarray()[np.ix_(other.index, other.index)]
    np.testing.assert_allclose(theirs.sparse.toarray(), expected, rtol=1e-3)


def test_an_island_is_attached_to_its_nearest_row(squares, links):
    shapes = gpd.GeoSeries([*squares(5), box(20, 4, 21, 5)])
    w = rook(shapes)
    attached = attach_islands(w, shapes.iloc[::-1])
    assert w.islands.tolist() == [25]
    assert links(attached) == links(w) | {(24, 25), (25, 24)}
    assert attached.notes == ["Attached 1 island to the nearest row."]


def test_attaching_keeps_the_weight_of_a_link_that_is_there():
    w = attach_islands(Weights([[0, 0.5], [0, 0]]), [[0, 0], [1, 0]])
    assert w.sparse.toarray().tolist() == [[0, 0.5], [1, 0]]


@pytest.mark.parametrize(
    ("spec", "description"),
    [
        ("queen", "queen contiguity"),
        ("Rook", "rook contiguity"),
        ("rook:0.01", "rook contiguity"),
        ("knn:8", "8 nearest neighbours"),
        ("distance", "neighbours within 1 map unit"),
        ("distance:5e3", "neighbours within 5,000 map units"),
    ],
)
def test_specs(spec, description, squares):
    assert is_spec(spec)
    assert from_spec(spec, squares(4)).description == description


@pytest.mark.parametrize("spec", ["knn", "knn:2.5", "distance:5km", "distance:", "bishop"])
def test_a_wrong_spec_shows_the_right_forms(spec):
    with pytest.raises(InputError, match="knn:8 or distance:5000"):
        from_spec(spec, XY)


@pytest.mark.parametrize(
    ("job", "message"),
    [
        (lambda: knn(XY, 40), "At least 41 are needed"),
        (lambda: knn(XY, 0), "k must be a whole number"),
        (lambda: knn(np.zeros((20_000, 2)), 10_000), "200,000,000 links"),
        (lambda: distance_band(np.random.default_rng(0).random((50_000, 2)), 0.5), "Choose a shorter one"),
        (lambda: distance_band(XY, float("nan")), "threshold must be"),
        (lambda: distance_band(XY[:1]), "at least 2 rows"),
        (lambda: kernel(knn(XY, 2), XY, "gauss"), "'gaussian'"),
        (lambda: kernel(knn(XY, 2), XY, bandwidth=0), "bandwidth= must be"),
        (lambda: kernel(knn(XY, 2), XY, bandwidth=0.5, adaptive=True), "counts rows"),
        (lambda: kernel(knn(XY, 2), XY, bandwidth=41, adaptive=True), "more than the 40 rows"),
        (lambda: kernel(knn(XY, 2), XY[:5]), "5 rows in the shapes but 40"),
        (lambda: inverse_distance(knn(XY, 2), XY, 900), "Lower it"),
    ],
)
def test_refusals(job, message):
    with pytest.raises(InputError, match=message):
        job()


def test_replacing_given_weights_is_noted():
    points = [[0, 0], [1, 0], [5, 0]]
    once = inverse_distance(knn(points, 1), points)
    assert not once.notes
    assert "weights of their own" in kernel(once, points, bandwidth=3).notes[0]
