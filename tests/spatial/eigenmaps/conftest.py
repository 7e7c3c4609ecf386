import geopandas as gpd
import numpy as np
import pytest
import shapely

import eigenatlas as ea


@pytest.fixture
def expected(reference):
    return reference("guerry")


@pytest.fixture
def gaussian(guerry):
    return ea.weights.kernel(ea.weights.queen(guerry), guerry, "gaussian")


@pytest.fixture
def kernel_weights(provinces):
    return ea.weights.kernel(ea.weights.queen(provinces), provinces, "gaussian")


@pytest.fixture(scope="session")
def squares():
    """Makes a grid of unit squares."""

    def grid(width, height=None, west=0):
        x, y = np.mgrid[west : west + width, : height or width].reshape(2, -1)
        return gpd.GeoSeries(shapely.box(x, y, x + 1, y + 1))

    return grid


@pytest.fixture(scope="session")
def scattered():
    """Makes the queen weights of random points."""
    return lambda n, seed=0: ea.weights.queen(np.random.default_rng(seed).random((n, 2)))


@pytest.fixture(scope="session")
def same_up_to_sign():
    """Aligns one sign for each column, and then compares signed values."""

    def check(ours, theirs, atol=1e-8):
        ours, theirs = np.asarray(ours), np.asarray(theirs)
        np.testing.assert_allclose(ours, theirs * np.sign((ours * theirs).sum(axis=0)), rtol=0, atol=atol)

    return check
