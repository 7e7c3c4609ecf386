"""An image's results, whole and streamed, against NumPy."""

import numpy as np
import pytest
import rasterio
from numpy.testing import assert_allclose, assert_array_equal

import eigenatlas as ea


def layers(path):
    with rasterio.open(path) as file:
        return dict(zip(file.descriptions, file.read(), strict=True))


@pytest.fixture
def scene(cube, save):
    """Mostly empty, from the top down, and with a few pixels that lack one band. Returns its values."""
    cube[:, :26], cube[1, 30, :5] = 0, 0
    save(
        "scene.tif",
        cube,
        nodata=0,
        scales=[1, 1, -0.5, 1, 1],
        offsets=[0, 4, 0, 0, 0],
        profile={"blockysize": 5},
    )
    return np.where(cube, cube, np.nan) * np.reshape([1, 1, -0.5, 1, 1], (5, 1, 1))


@pytest.mark.parametrize("more", ["", "--diagnostics"])
def test_the_scores_lie_on_the_input_grid(scene, run, way, by_numpy, more):
    found = run(f"fit scene.tif --no-scale --components 3 --scores out.tif --json {way} {more}").json
    eigenvalues, scores = by_numpy(scene)
    assert_allclose(found["eigenvalues"], eigenvalues, rtol=1e-9)
    assert "988 of 1,710 pixels have no data, and stay empty." in found["notes"]
    assert any("5 pixels with gaps" in note and "band_2 (5)." in note for note in found["notes"])
    with rasterio.open("out.tif") as out, rasterio.open("scene.tif") as given:
        assert (out.shape, out.transform, out.crs) == (given.shape, given.transform, given.crs)
        assert out.descriptions == ("PC1", "PC2", "PC3", *(("T2", "Q", "odd") if more else ()))
        assert (set(out.dtypes), out.block_shapes[0], np.isnan(out.nodata)) == ({"float32"}, (16, 16), True)
        written = out.read()
    assert_allclose(np.abs(written[:3]), scores[:3], atol=1e-3)
    if more:
        assert_allclose(written[3], np.tensordot(1 / eigenvalues[:3], scores[:3] ** 2, 1), rtol=1e-5)
        assert_allclose(written[4], (scores[3:] ** 2).sum(axis=0), rtol=1e-5)
        assert np.nansum(written[5]) == found["odd_rows"]
        assert_array_equal(np.isnan(written[5]), np.isnan(scores[0]))


@pytest.mark.parametrize("dtype", ["int16", "float32", "float64"])
@pytest.mark.parametrize(
    "options", ["", "--rotation varimax --whiten", "--variables band_4,band_1,band_2", "--log", "--gaps 5000"]
)
def test_streaming_changes_nothing(cube, save, run, small_pieces, dtype, options):  # noqa: ARG001
    array = cube.astype(dtype)
    # Neither the code nor the variation of the last band shows in a first look.
    array[2, 44, :3], array[4], array[4, 44, 5:30] = -9999, 100, 110
    save("a.tif", array, profile={"blockysize": 5})
    whole, streamed = (
        run(f"fit a.tif {options} --scores {way}.tif --{way} --json").json for way in ("no-stream", "stream")
    )
    assert whole["rows"] == streamed["rows"]
    assert_allclose(whole["eigenvalues"], streamed["eigenvalues"], rtol=1e-9)
    assert_allclose(whole["limits"]["T2"], streamed["limits"]["T2"], rtol=1e-6)
    assert_allclose(*(list(layers(f"{way}.tif").values()) for way in ("no-stream", "stream")), atol=1e-4)


def test_an_undeclared_code_is_no_value(cube, save, run, way, by_numpy):
    array = cube.astype(np.float32)
    array[:, 40:] = -3.4028235e38
    save("a.tif", array)
    assert_allclose(run(f"fit a.tif --no-scale --json {way}").json["eigenvalues"], by_numpy(cube[:, :40])[0])
    array[0, 0, 0] = np.inf
    save("a.tif", array)
    assert run(f"fit a.tif {way}").refused("infinite")


@pytest.mark.filterwarnings("ignore::rasterio.errors.NotGeoreferencedWarning")
@pytest.mark.parametrize("transform", [None, rasterio.Affine(20, 5, 100, 4, -20, 900)])
def test_a_turned_grid_stays_turned_and_none_stays_none(cube, save, run, transform):
    save("a.tif", cube, profile={"transform": transform, "crs": None})
    assert run("fit a.tif --scores out.tif").status == 0
    with rasterio.open("out.tif") as out:
        assert (out.transform, out.crs) == (transform or rasterio.Affine.identity(), None)


@pytest.mark.usefixtures("scene")
def test_types_are_a_band_that_a_model_gives_another_scene(cube, save, run, way):
    found = run(f"fit scene.tif --types 3 --scores own.tif --model fit.model --json {way}").json["types"]
    own = layers("own.tif")
    assert [each["rows"] for each in found["groups"].values()] == [
        (own["type"] == n).sum() for n in (1, 2, 3)
    ]
    assert_array_equal(np.isnan(own["type"]), np.isnan(own["PC1"]))
    assert found["groups"]["1"]["stability"] is None
    place = {"transform": rasterio.Affine(30, 0, 0, 0, -30, 0)}
    save(
        "other.tif",
        cube[:, 20:, :30],
        nodata=0,
        scales=[1, 1, -0.5, 1, 1],
        offsets=[0, 4, 0, 0, 0],
        profile=place,
    )
    assert run(f"apply fit.model other.tif --scores new.tif {way}").status == 0
    assert list(layers("new.tif")) == list(own)
    assert_allclose(list(layers("new.tif").values()), [each[20:, :30] for each in own.values()], atol=1e-5)
    with rasterio.open("new.tif") as out:
        assert out.transform == place["transform"]


def test_a_cube_takes_preprocessing_and_so_does_its_model(save, run, way, by_numpy):
    array = np.random.default_rng(0).normal(size=(42, 12, 10)).cumsum(axis=0)
    save("a.tif", array)
    found = run(f"fit a.tif --preprocess snv --components 2 --model a.model --json {way}").json
    eigenvalues, scores = by_numpy((array - array.mean(axis=0)) / array.std(axis=0))
    assert_allclose(found["eigenvalues"][:2], eigenvalues[:2])
    assert run(f"apply a.model a.tif --scores out.tif {way}").status == 0
    assert_allclose(np.abs(layers("out.tif")["PC2"]), scores[1], atol=1e-5)


@pytest.mark.usefixtures("scene")
def test_the_pixels_can_be_written_as_a_table(run, way):
    assert (
        run(f"fit scene.tif --scores out.csv {way}").status
        == run("fit scene.tif --scores out.tif").status
        == 0
    )
    table = ea.read("out.csv")
    assert (table["x"][39], table["y"][39]) == (500_055.5, 5_299_955)
    assert_allclose(table["PC1"], layers("out.tif")["PC1"].ravel(), atol=1e-5)


def test_a_table_has_no_image(survey, run, tmp_path):
    survey.to_csv(tmp_path / "a.csv")
    assert run("fit a.csv --scores out.tif").refused("no pixels")
    assert run("fit a.csv --scores out.csv --diagnostics").refused("--diagnostics")
    assert [path.name for path in tmp_path.iterdir()] == ["a.csv"]


@pytest.mark.usefixtures("scene")
def test_nothing_takes_pixels_for_independent_unless_told(run):
    found = run("fit scene.tif --json").json
    assert ("parallel" in found["rules"], "eigenvalue_intervals" in found) == (False, False)
    assert (found["effective_rows"], found["close_components"]) == (None, [])
    for option in (
        "--components parallel",
        "--resamples 50",
        "--types auto",
        "--index 1",
        "--supplementary band_1",
    ):
        assert run(f"fit scene.tif {option}").refused(option.split()[0], "--null rows")
    assert (
        "eigenvalue_intervals"
        in run("fit scene.tif --null rows --components parallel --resamples 50 --json").json
    )


@pytest.mark.usefixtures("small_pieces")
@pytest.mark.parametrize("diagnostics", [False, True])
def test_a_cluster_gives_the_same_image(scene, tmp_path, by_numpy, diagnostics):
    from distributed import Client

    with Client(processes=False, n_workers=1, protocol="inproc", dashboard_address=None) as client:
        options = {"scores": tmp_path / "out.tif", "diagnostics": diagnostics, "one_pass": True}
        analysis = ea.analyze_file(tmp_path / "scene.tif", scale=False, scheduler=client, **options)
    assert "workers streamed" in analysis.notes[0]
    assert_allclose(np.abs(layers(tmp_path / "out.tif")["PC2"]), by_numpy(scene)[1][1], atol=1e-3)
