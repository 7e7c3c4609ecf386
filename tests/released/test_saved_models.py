"""Released models score files as they did. tests/io/test_models.py holds `load` and `project` to the same."""

import json
import shutil
import zipfile
from pathlib import Path

import pandas as pd
import pytest
from numpy.testing import assert_allclose

import eigenatlas as ea

MODELS = Path(__file__).parents[1] / "io" / "models"
NEED_SHAPES = ["gwpca", "spatialpca"]
STREAMABLE = ["multispati", "rates", "rotated", "spectra"]
WAYS = [(name, False) for name in NEED_SHAPES + STREAMABLE] + [(name, True) for name in STREAMABLE]


@pytest.fixture
def recorded(name, tmp_path):
    """The recorded scores. The model and the rows without them go into the test's folder."""
    table = pd.read_csv(MODELS / f"v1_{name}.csv")
    shutil.copy(MODELS / f"v1_{name}.model", tmp_path / "fit.model")
    table.iloc[:, :-2].to_csv(tmp_path / "rows.csv", index=False)
    return table.iloc[:, -2:]


@pytest.mark.parametrize(("name", "stream"), WAYS)
def test_the_command_and_apply_file_write_the_recorded_scores(run, recorded, stream):
    way = "--stream" if stream else "--no-stream"
    summary = run(f"apply fit.model rows.csv {way} --scores command.csv --json").json
    applied = ea.apply_file(ea.load("fit.model"), "rows.csv", "library.csv", stream=stream)
    assert summary["rows"] == summary["total_rows"] == applied.rows == len(recorded)
    assert {"variables", "eigenvalues", "n_components", "odd_rows", "notes"} <= set(summary)
    for scores in (pd.read_csv("command.csv"), pd.read_csv("library.csv"), applied.first_rows):
        assert_allclose(scores[recorded.columns], recorded, atol=1e-9)


def unrestored(part, loaded):
    """The options and fitted attributes in a part of ``model.json`` that its loaded object lacks."""
    missing = [name for name in [*part["options"], *part["state"]] if not hasattr(loaded, name)]
    if part["kind"] == "Model":
        inner = [part["options"]["estimator"], *part["options"]["steps"]]
        for each, restored in zip(inner, [loaded.estimator, *loaded.steps], strict=True):
            missing += unrestored(each, restored)
    return missing


@pytest.mark.parametrize("name", NEED_SHAPES + STREAMABLE)
def test_a_model_opens_whole_and_can_be_saved_again(recorded, tmp_path):
    model = ea.load(tmp_path / "fit.model")
    manifest = json.loads(zipfile.Path(tmp_path / "fit.model", "model.json").read_text())
    assert unrestored(manifest["content"], model) == []
    ea.save(model, tmp_path / "again.model")
    scores = ea.load(tmp_path / "again.model").project(ea.read(tmp_path / "rows.csv"))
    assert_allclose(scores[recorded.columns], recorded, atol=1e-9)
