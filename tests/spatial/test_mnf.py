import zipfile

import numpy as np
import pytest
import xarray as xr
from scipy.linalg import eigh

import eigenatlas as ea
from eigenatlas.spatial.mnf import cubes, pairs


def scene(rows=23, columns=17, bands=5, seed=0):
    random = np.random.default_rng(seed)
    smooth = random.normal(size=(rows, columns, 2)).cumsum(0).cumsum(1) @ random.normal(size=(2, bands))
    return 1000 + smooth + random.normal(size=(rows, columns, bands)) * np.arange(1, bands + 1)


def by_definition(cube):
    def covariance(values):
        flat = values.reshape(-1, cube.shape[2])
        return np.cov(flat[~np.isnan(flat).any(axis=1)].T)

    values, vectors = eigh(covariance(cube), covariance(cube[:-1, :-1] - cube[1:, 1:]) / 2)
    centre = cube[~np.isnan(cube).any(axis=2)].mean(axis=0)
    return values[::-1], (cube - centre) @ vectors[:, ::-1]


@pytest.mark.parametrize("shape", [(23, 17), (24, 9), (17, 30), (2, 60), (41, 2)])
@pytest.mark.parametrize("gaps", [0, 0.03])
@pytest.mark.parametrize("in_strips", [False, True])
def test_it_solves_the_generalised_problem(monkeypatch, shape, gaps, in_strips):
    if in_strips:
        monkeypatch.setattr(cubes, "CELLS_PER_STRIP", 9 * 5 * shape[1])
        monkeypatch.setattr(pairs, "PAIRS_PER_PRODUCT", 20)
        monkeypatch.setattr(pairs, "CELLS_PER_PRODUCT", 1)
    cube = scene(*shape)
    cube[np.random.default_rng(1).random(cube.shape) < gaps] = np.nan
    if gaps and shape[0] > 20:
        cube[:11] = np.nan
    values, scores = by_definition(cube)
    mnf = ea.MNF().fit(cube)
    found = mnf.transform(cube)
    np.testing.assert_allclose(mnf.eigenvalues_, values, rtol=1e-9)
    np.testing.assert_allclose(found * np.sign(np.nansum(found * scores, axis=(0, 1))), scores, atol=1e-7)
    assert mnf.n_samples_ == np.isfinite(scores[..., 0]).sum()


@pytest.mark.parametrize("scale", [False, True])
def test_its_tables_describe_its_scores(scale):
    cube = scene()
    pixels, mnf = cube.reshape(-1, 5), ea.MNF(scale=scale, orient={1: 2}).fit(cube)
    scores = mnf.project(pixels)
    np.testing.assert_allclose(mnf.correlations_, np.corrcoef(pixels.T, scores.T)[:5, 5:], atol=1e-9)
    assert mnf.correlations_.iloc[2, 1] > 0
    np.testing.assert_allclose(scores.var(), mnf.explained_variance_)
    np.testing.assert_allclose(mnf.inverse_transform(scores), pixels)
    first = ea.MNF(1, scale=scale).fit(cube)
    restored = first.inverse_transform(first.transform(pixels)) / first.scale_
    share = restored.var(axis=0).sum() / (pixels / first.scale_).var(axis=0).sum()
    assert mnf.explained_variance_ratio_[0] == pytest.approx(share)
    assert mnf.explained_variance_ratio_.sum() == pytest.approx(1)


def test_jasper_ridge_is_as_in_the_spectral_package(data):
    with zipfile.ZipFile(data / "jasper_ridge.zip") as archive:
        stored = archive.read(max(archive.infolist(), key=lambda each: each.file_size))
    cube = np.frombuffer(stored, "<u2").reshape(100, 198, 100).transpose(0, 2, 1)
    assert ea.MNF(10).fit(cube).eigenvalues_[:3].round(2).tolist() == [59.01, 15.28, 6.62]


@pytest.mark.parametrize("chunks", [None, {"y": 10}])
def test_a_data_array_keeps_its_grid_and_is_matched_by_band(chunks):
    stored = scene().round().astype(np.uint16)
    stored[3:6, 4:9, 1] = 0
    coords = {"band": list("abcde"), "y": -np.arange(23), "x": np.arange(17)}
    image = xr.DataArray(stored.transpose(2, 0, 1), coords, attrs={"_FillValue": 0})
    image = image.chunk(chunks) if chunks else image
    mnf = ea.MNF(2).fit(image)
    scores = mnf.transform(image[::-1])
    assert scores.dims == ("component", "y", "x")
    assert scores.y.equals(image.y)
    assert list(mnf.loadings_.index) == list("abcde")
    plain = ea.MNF(2).fit_transform(np.ma.masked_equal(stored, 0))
    np.testing.assert_allclose(scores.transpose("y", "x", ...), plain, atol=1e-9)
    assert np.isnan(plain).sum() == 2 * 15
    assert mnf.inverse_transform(scores).band.equals(image.band)
    with pytest.raises(ea.InputError, match="lacks the bands a"):
        mnf.transform(image[1:])


def test_constant_and_repeated_bands_add_nothing():
    cube = scene()
    mnf = ea.MNF(7).fit(np.dstack([cube, np.full(cube.shape[:2], 0.1), cube[..., 0] - cube[..., 1]]))
    np.testing.assert_allclose(mnf.eigenvalues_, ea.MNF().fit(cube).eigenvalues_)
    assert "Kept 5 components, not 7" in mnf.notes_[0]
    assert not mnf.loadings_.iloc[5].any()


@pytest.mark.parametrize(
    ("cube", "message"),
    [
        (scene()[0], "rows × columns × bands"),
        (scene()[:1], "pairs of diagonal neighbours"),
        (scene()[:, :1], "pairs of diagonal neighbours"),
        (scene() * np.nan, "pairs of diagonal neighbours"),
        (np.where(scene() > 1010, np.inf, scene()), "infinite"),
        (np.ones((9, 9, 2)), "constant"),
        (np.dstack([scene(), np.indices((23, 17))[0]]), "no noise"),
    ],
)
def test_what_cannot_be_fitted_is_named(cube, message):
    with pytest.raises(ea.InputError, match=message):
        ea.MNF().fit(cube)
