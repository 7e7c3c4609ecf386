import json
import zipfile
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import eigenatlas as ea
from eigenatlas.storage.models import FORMAT_VERSION, kinds

FIXTURES = Path(__file__).with_name("models")


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"scale": False, "whiten": True},
        {"rotation": "varimax", "names": ["Means"], "orient": {"PC2": "age"}},
    ],
)
def test_a_loaded_pca_is_the_saved_one(survey, tmp_path, options):
    pca = ea.PCA(2, **options).fit(survey.select_dtypes("number"))
    ea.save(pca, tmp_path / "fit.model")
    loaded = ea.load(tmp_path / "fit.model")
    assert loaded.get_params() == pca.get_params()
    pd.testing.assert_frame_equal(loaded.project(survey.iloc[:, ::-1]), pca.project(survey))
    pd.testing.assert_frame_equal(loaded.correlations_, pca.correlations_)
    pd.testing.assert_frame_equal(ea.Model.of(loaded).apply(survey), ea.Model.of(pca).apply(survey))


def test_next_year_is_scored_with_this_years_preparation(survey, tmp_path):
    analysis = ea.analyze(survey, per="tenure", log=True)
    ea.save(analysis, tmp_path / "fit.model")
    later = survey.assign(income=survey["income"] * 1.5).rename(columns=str.upper).iloc[:, ::-1]
    then, now = (
        np.log(table.div(table["tenure"], axis=0).iloc[:, :5])
        for table in (survey.iloc[:, :6], survey.iloc[:, :6].assign(income=later["INCOME"]))
    )
    expected = ((now - then.mean()) / then.std()) @ analysis.pca.loadings_
    assert_allclose(ea.load(tmp_path / "fit.model").project(later), expected, atol=1e-10)


def test_a_missing_column_is_named(survey):
    with pytest.raises(ea.InputError, match="'rent'"):
        ea.analyze(survey).model.project(survey.drop(columns="rent"))


def test_every_format_has_a_saved_model():
    kept = {path.name.partition("_")[0] for path in FIXTURES.glob("*.model")}
    assert kept == {f"v{number}" for number in range(1, FORMAT_VERSION + 1)}


def test_every_kind_of_part_is_in_a_saved_model():
    manifests = "".join(zipfile.Path(path, "model.json").read_text() for path in FIXTURES.glob("*.model"))
    assert [kind for kind in kinds() if f'"kind": "{kind}"' not in manifests] == []


@pytest.mark.parametrize("file", sorted(FIXTURES.glob("*.model")), ids=lambda path: path.name)
def test_models_of_every_released_format_give_their_recorded_scores(file):
    recorded = ea.read(file.with_suffix(".csv"))
    scores = ea.load(file).project(recorded)
    assert_allclose(scores, recorded[scores.columns], atol=1e-9)


@pytest.mark.parametrize(
    ("name", "limits"), [("rotated", (10.32326948, 0.883780139)), ("spectra", (12.45620303, 8.36486764e-09))]
)
def test_a_model_of_version_1_keeps_the_limits_that_its_release_gave(name, limits):
    model = ea.load(FIXTURES / f"v1_{name}.model")
    pca = getattr(model, "estimator", model)
    found = ea.pca.row_diagnostics(pca, [pca.mean_], training=False)
    assert_allclose((found.t2_limit, found.q_limit), limits, rtol=1e-8)


def test_no_damage_goes_unnoticed(survey, tmp_path):
    path = tmp_path / "fit.model"
    analysis = ea.analyze(survey)
    ea.save(analysis, path)
    whole = path.read_bytes()
    damaged = [whole[:cut] for cut in (0, 10, len(whole) // 2, len(whole) - 5)] + [b"a,b\n1,2\n"]
    damaged += [whole[:at] + bytes([whole[at] ^ 4]) + whole[at + 1 :] for at in range(0, len(whole), 29)]
    refusals = 0
    for content in damaged:
        path.write_bytes(content)
        try:
            assert_allclose(ea.load(path).project(survey), analysis.scores)
        except ea.InputError as error:
            refusals += "damaged" in str(error)
    assert refusals > len(damaged) / 2


@pytest.mark.parametrize(
    "change", [{"version": 99}, {"content": {"kind": "Popen", "options": {}, "state": {}}}]
)
def test_a_newer_file_asks_for_an_upgrade(tmp_path, change):
    with zipfile.ZipFile(tmp_path / "new.model", "w") as archive:
        archive.writestr("model.json", json.dumps({"format": "eigenatlas-model", "version": 1} | change))
    with pytest.raises(ea.InputError, match="newer eigenatlas"):
        ea.load(tmp_path / "new.model")


def test_an_unfitted_estimator_leaves_the_earlier_file(tmp_path):
    (tmp_path / "fit.model").write_text("earlier")
    with pytest.raises(ea.InputError, match="not fitted"):
        ea.save(ea.PCA(), tmp_path / "fit.model")
    assert (tmp_path / "fit.model").read_text() == "earlier"


@pytest.mark.parametrize(
    "columns",
    [
        pd.date_range("2020", periods=3),
        pd.date_range("2020-03-01", periods=3, freq="MS", tz="Europe/Rome"),
        pd.date_range("2020", periods=3).date,
        pd.period_range("2020", periods=3, freq="Q"),
    ],
)
def test_columns_may_be_dates(tmp_path, columns):
    table = pd.DataFrame(np.random.default_rng(0).normal(size=(20, 3)), columns=columns)
    pca = ea.PCA(2, names=pd.Series(["Level", "Trend"])).fit(table)
    ea.save(pca, tmp_path / "fit.model")
    pd.testing.assert_frame_equal(
        ea.load(tmp_path / "fit.model").project(table.iloc[:, ::-1]), pca.project(table)
    )


def test_a_saved_index_gives_its_recorded_percentiles_and_groups():
    recorded, columns = ea.read(FIXTURES / "v2_index.csv"), ["index", "index_percentile", "index_quantile"]
    found = ea.load(FIXTURES / "v2_index.model").apply(recorded)
    assert_allclose(found[columns].astype(float), recorded[columns])


def test_a_model_of_version_1_without_a_residual_gains_a_limit_for_q():
    pca = ea.load(FIXTURES / "v1_no_residual.model")
    rows = ea.read(FIXTURES / "v1_no_residual.csv")[pca.variables_]
    assert not ea.pca.row_diagnostics(pca, rows, training=False).table["odd"].any()
    rows.iloc[:, 0] += 0.01
    assert ea.pca.row_diagnostics(pca, rows, training=False).table["odd"].all()
