"""`analyze_file` and `apply_file` are what the commands run, and the commands agree with each other."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import eigenatlas as ea


@pytest.fixture
def coded(districts, tmp_path):
    """A table whose code nothing but the join marks as one, and its boundaries."""
    districts = districts.assign(place=np.random.default_rng(0).choice(900, 80, replace=False))
    districts[["place", "geometry"]].to_file(tmp_path / "shapes.gpkg")
    districts.drop(columns="geometry").to_csv(tmp_path / "table.csv", index=False)
    return districts


@pytest.mark.usefixtures("coded")
def test_a_function_takes_the_options_of_its_command_and_writes_the_same_files(run, tmp_path):
    join = {"join": "shapes.gpkg", "on": "place"}
    line = "table.csv --join shapes.gpkg --on place"
    assert run(f"fit {line} --weights rook --save-weights w.gal").status == 0
    assert run(f"fit {line} --weights w.gal --scores a.csv --model a.model").status == 0
    analysis = ea.analyze_file("table.csv", weights="w.gal", scores="b.csv", model="b.model", **join)
    assert analysis.geography.weights.description == "links from w.gal"
    assert run(f"apply a.model {line} --scores a.geojson").status == 0
    (tmp_path / "b").mkdir()
    ea.apply_file(analysis, "table.csv", "b/a.geojson", **join)
    for first, second in (("a.csv", "b.csv"), ("a.model", "b.model"), ("a.geojson", "b/a.geojson")):
        assert (tmp_path / first).read_bytes() == (tmp_path / second).read_bytes()


@pytest.mark.usefixtures("coded")
@pytest.mark.parametrize("command", ["fit", "eigenmaps --kind pcoa", "eigenmaps"])
def test_no_command_takes_the_key_of_a_join_for_a_variable(run, command):
    assert "place" in run(f"{command} table.csv --xy age,rent --json").json["variables"]
    assert "place" not in run(f"{command} table.csv --join shapes.gpkg --on place --json").json["variables"]


@pytest.mark.parametrize("stream", [False, True])
def test_rows_without_weight_shape_no_step(survey, tmp_path, stream):
    survey.loc[3, "rent"], survey.loc[5, "rent"] = 0, 1e-6
    survey.assign(w=np.arange(80) != 5).astype({"w": int}).to_csv(tmp_path / "t.csv", index=False)
    analysis = ea.analyze_file(tmp_path / "t.csv", row_weights="w", log=True, stream=stream)
    assert_allclose(analysis.pca.eigenvalues_, ea.analyze(survey.drop(5), log=True).pca.eigenvalues_)


@pytest.mark.parametrize("option", ["--group", "--supplementary", "--resample-by"])
@pytest.mark.parametrize("cell", [[1, 2], {"a": 1}])
def test_a_column_of_lists_cannot_sort_rows(run, survey, option, cell):
    survey.assign(tags=[cell] * 80).to_parquet("t.parquet")
    assert run(f"fit t.parquet {option} tags").refused("'tags' holds a list or a record")


def test_a_subclass_of_an_estimator_scores_rows_as_its_base_does(districts, tmp_path):
    class Smoother(ea.SpatialPCA):
        pass

    fit = Smoother(2, 3.0).fit(districts.iloc[:, :6], geometry=districts.geometry)
    pd.testing.assert_frame_equal(
        ea.Model.of(fit).apply(districts[["geometry"]]), fit.project(districts.geometry)
    )
    # It would come back as its base class.
    with pytest.raises(ea.InputError, match="A Smoother cannot be saved"):
        ea.save(ea.Model.of(fit), tmp_path / "fit.model")


def test_a_cluster_object_stands_for_its_scheduler(survey_file):
    import distributed

    options = {"n_workers": 1, "threads_per_worker": 1, "processes": False, "dashboard_address": None}
    with distributed.LocalCluster(host="127.0.0.1", protocol="tcp://", **options) as cluster:
        analysis = ea.analyze_file(survey_file, scheduler=cluster)
    assert "workers streamed" in analysis.notes[0]
    assert_allclose(analysis.pca.eigenvalues_, ea.analyze_file(survey_file).pca.eigenvalues_)
