"""With a CRS, distances are metres on the ground."""

import json
import zipfile

import geopandas as gpd
import numpy as np
import pandas as pd
import pyproj
import pytest
import shapely

import eigenatlas as ea
from eigenatlas.geometry import Sites
from eigenatlas.plot.spatial_surface import Surface

# Web Mercator, plate carrée, a UTM zone far away, a grid whose globe is in grads, and one in feet.
PLACES = [(3857, 9, 60), (4087, 9, 60), (32632, 40, 10), (27572, 2, 25), (2263, -74, 40.7), (32632, 9, 60)]


def lattice(longitude, latitude, crs):
    """Points 1 km apart."""
    x, y = 1000.0 * np.indices((6, 6)).reshape(2, -1)
    local = f"+proj=aeqd +lon_0={longitude} +lat_0={latitude} +ellps=WGS84"
    return gpd.GeoSeries(shapely.points(x, y), crs=local).to_crs(crs)


def smooth_table():
    x, y = np.indices((6, 6)).reshape(2, -1)
    noise = np.random.default_rng(0).normal(0, 0.3, (36, 3))
    return pd.DataFrame(np.column_stack([x, y, x + y]) + noise, columns=list("abc"))


@pytest.mark.parametrize(("crs", "longitude", "latitude"), PLACES)
def test_distances_are_those_on_the_ellipsoid(crs, longitude, latitude):
    points = lattice(longitude, latitude, crs)
    x, y = points.to_crs(4326).get_coordinates().to_numpy().T
    expected = pyproj.Geod(ellps="WGS84").inv(x[:-1], y[:-1], x[1:], y[1:])[2]
    np.testing.assert_allclose(Sites.of(points).distances(range(35), range(1, 36)), expected, rtol=0.006)
    w = ea.weights.from_spec("distance:1500", points)
    assert (w.sparse.nnz, w.description) == (220, "neighbours within 1,500 m")
    assert any("on the ground" in note for note in w.notes) == ((crs, longitude) != (32632, 9))


def test_a_true_map_keeps_its_ties_and_one_without_a_crs_its_units():
    points = gpd.GeoSeries(shapely.points(*(100.0 * np.indices((5, 5)).reshape(2, -1) + 2e5)), crs=2263)
    w = ea.weights.distance_band(points)
    assert (w.sparse.nnz, w.description) == (80, "neighbours within 30.4801 m")
    bare = points.set_crs(None, allow_override=True)
    assert ea.weights.distance_band(bare).description == "neighbours within 100 map units"


def test_coordinates_off_the_globe_stay_in_map_units():
    points = gpd.GeoSeries(shapely.points([*range(20), 1e9], 8e6), crs="ESRI:54009")
    assert ea.weights.distance_band(points, 1).description == "neighbours within 1 map unit"


@pytest.mark.parametrize(("crs", "longitude", "latitude"), [PLACES[0], PLACES[4]])
def test_a_tolerance_is_in_metres(crs, longitude, latitude):
    squares = lattice(longitude, latitude, f"+proj=aeqd +lon_0={longitude} +lat_0={latitude}")
    squares = squares.buffer(450, cap_style="square").to_crs(crs)
    assert [ea.weights.queen(squares, gap).sparse.nnz for gap in (90, 110)] == [0, 120]


@pytest.mark.parametrize("method", ["gwpca", "spatialpca"])
@pytest.mark.parametrize(("crs", "longitude", "latitude"), [PLACES[0], PLACES[4]])
def test_a_bandwidth_is_in_metres_also_for_new_places(method, crs, longitude, latitude, tmp_path):
    def fitted(points):
        if method == "gwpca":
            return ea.GWPCA(2, bandwidth=4000, adaptive=False).fit(table, geometry=points)
        return ea.SpatialPCA(2, bandwidth=2000).fit(table, geometry=points)

    def scores(fit, places):
        return fit.project(table, geometry=places) if method == "gwpca" else fit.project(places)

    table, points = smooth_table(), lattice(longitude, latitude, crs)
    degrees = points.to_crs(4326)
    ea.save(fitted(points), tmp_path / "a.model")
    fit = ea.load(tmp_path / "a.model")
    np.testing.assert_allclose(scores(fit, points), scores(fitted(degrees), degrees), atol=0.02)
    for same in (degrees, shapely.get_coordinates(points)):
        np.testing.assert_allclose(scores(fit, same), scores(fit, points), atol=1e-6)


def test_a_surface_on_a_distorted_map():
    points = lattice(9, 60, 3857)
    fit = ea.SpatialPCA(2, bandwidth=2000).fit(smooth_table(), geometry=points)
    surface = Surface.of(fit, points, 0)
    drawn, scores = surface.scores[surface.cover > 0], fit.project(points).iloc[:, 0]
    assert drawn.min() <= scores.min() < scores.max() <= drawn.max() < 2 * scores.max()


@pytest.mark.parametrize(("crs", "longitude", "latitude"), [PLACES[0], PLACES[4]])
def test_a_model_that_was_saved_in_map_units_keeps_them(crs, longitude, latitude, tmp_path):
    points = lattice(longitude, latitude, crs)
    bare = points.set_crs(None, allow_override=True)
    fit = ea.SpatialPCA(2, bandwidth=5000).fit(smooth_table(), geometry=bare)
    ea.save(fit, tmp_path / "new.model")
    with zipfile.ZipFile(tmp_path / "new.model") as new, zipfile.ZipFile(tmp_path / "old.model", "w") as old:
        for name in new.namelist():
            content = new.read(name)
            if name.endswith(".json"):
                manifest = json.loads(content) | {"version": 1}
                del manifest["content"]["state"]["unit_"]
                manifest["content"]["state"]["crs_"] = points.crs.to_wkt()
                content = json.dumps(manifest)
            old.writestr(name, content)
    np.testing.assert_allclose(ea.load(tmp_path / "old.model").project(points), fit.project(bare))
