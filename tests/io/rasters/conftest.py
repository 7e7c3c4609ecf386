"""Made-up images, written with rasterio."""

import numpy as np
import pytest
import rasterio

from eigenatlas.analysis import strips
from eigenatlas.io.rasters import geotiff, image

PLACE = {"crs": "EPSG:32632", "transform": rasterio.Affine(30, 0, 500_010.5, 0, -30, 5_300_000)}


@pytest.fixture
def cube():
    """5 bands of 45 × 38 pixels that mix three sources, in which no value is 0."""
    random = np.random.default_rng(0)
    mixed = np.tensordot(random.uniform(-300, 300, (5, 3)), random.normal(size=(3, 45, 38)), 1)
    return (5000 + mixed + random.normal(scale=20, size=mixed.shape)).astype(np.uint16)


@pytest.fixture
def save(tmp_path):
    """Write an array as an image. Keywords that a profile lacks are set on the open file."""

    def save(name, array, driver="GTiff", nodata=None, mask=None, profile=(), **attributes):
        path = tmp_path / name
        path.parent.mkdir(exist_ok=True)
        size = dict(zip(("count", "height", "width"), array.shape, strict=True))
        with rasterio.open(
            path, "w", driver, dtype=array.dtype, nodata=nodata, **size | PLACE | dict(profile)
        ) as file:
            for key, value in attributes.items():
                setattr(file, key, value)
            file.write(array)
            if mask is not None:
                file.write_mask(mask)
        return path

    return save


@pytest.fixture
def small_pieces(monkeypatch):
    """Many pieces, several batches in each, and tiles that neither lines up with."""
    monkeypatch.setattr(image, "PIECE_CELLS", 2_000)
    monkeypatch.setattr(image, "BATCH_CELLS", 600)
    monkeypatch.setattr(strips, "SUMMED_CELLS", 1_100)
    monkeypatch.setattr(geotiff, "TILE", 16)


@pytest.fixture(params=["--no-stream", "--stream"])
def way(request, small_pieces):  # noqa: ARG001
    return request.param


@pytest.fixture
def by_numpy():
    """The eigenvalues of the unscaled complete pixels, and the scores as an image, up to their signs."""

    def by_numpy(values):
        pixels = values.reshape(len(values), -1).astype(float)
        complete = pixels[:, ~np.isnan(pixels).any(axis=0)]
        eigenvalues, vectors = np.linalg.eigh(np.cov(complete))
        scores = vectors[:, ::-1].T @ (pixels - complete.mean(axis=1, keepdims=True))
        return eigenvalues[::-1], np.abs(scores).reshape(values.shape)

    return by_numpy
