"""Simulated maps, and slow but plain versions of distances and sign matching."""

import geopandas
import numpy as np
import pandas as pd
import pyproj
import pytest


@pytest.fixture(scope="session")
def simulate():
    """Sites in the unit square, and a table of smooth factors plus noise. Also gives the factors."""

    def make(n, p, factors=2, noise=1.0, seed=0, frequency=4.0):
        random = np.random.default_rng(seed)
        xy = random.uniform(size=(n, 2))
        waves = np.cos(xy @ random.normal(scale=frequency, size=(2, 40)) + random.uniform(0, 7, 40))
        truth = waves @ random.normal(scale=20**-0.5, size=(40, factors))
        table = truth @ random.normal(size=(factors, p)) + noise * random.normal(size=(n, p))
        return table, xy, truth

    return make


@pytest.fixture
def towns(simulate):
    """120 labelled points in metres, with five named variables."""
    table, xy, _ = simulate(120, 5)
    frame = pd.DataFrame(table * [1, 10, 100, 1, 1] + 50, [f"town {i}" for i in range(120)], list("abcde"))
    return geopandas.GeoDataFrame(frame, geometry=geopandas.points_from_xy(*(4e6 + 1e5 * xy).T), crs=3035)


@pytest.fixture
def arctic(towns):
    """The towns in degrees, astride the antimeridian in the far north, and their great-circle distances."""
    longitude = ((towns.geometry.x - 4e6) / 2500 + 160 + 180) % 360 - 180
    latitude = 60 + (towns.geometry.y - 4e6) / 5000
    ends = [
        np.broadcast_to(part, (120, 120)).ravel()
        for v in (longitude.values, latitude.values)
        for part in (v, v[:, None])
    ]
    metres = pyproj.Geod(a=6371008.7714150598, f=0).inv(ends[0], ends[2], ends[1], ends[3])[2]
    return towns.set_geometry(geopandas.points_from_xy(longitude, latitude, crs=4326)), metres.reshape(
        120, 120
    )


@pytest.fixture
def measures(provinces):
    return pd.DataFrame(provinces.loc[:, "literacy":"births"])


@pytest.fixture
def moral(guerry, reference):
    return pd.DataFrame(guerry[reference("gwpca")["variables"]])


@pytest.fixture(scope="session")
def turned():
    """``theirs`` with one sign per vector along ``axis``, chosen to agree with ``ours``."""

    def turn(theirs, ours, axis=0):
        theirs = np.asarray(theirs)
        return theirs * np.sign((theirs * np.asarray(ours)).sum(axis=axis, keepdims=True))

    return turn


@pytest.fixture(scope="session")
def standardized():
    return lambda X: (np.asarray(X) - np.mean(np.asarray(X), axis=0)) / np.std(np.asarray(X), axis=0, ddof=1)
