"""Made-up tables, a runner of commands, and the public data and other tools' results in ../shared."""

import contextvars
import gc
import json
import os
import shlex
import sys
from dataclasses import dataclass
from pathlib import Path

import hypothesis
import matplotlib
import numpy as np
import pandas as pd
import pytest

from eigenatlas.cli.main import main

matplotlib.use("Agg")
hypothesis.settings.register_profile(
    "seeded", derandomize=True, max_examples=25, deadline=None, database=None
)
hypothesis.settings.load_profile("seeded")

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(scope="session")
def unavailable():
    """Skip a test whose data or program is absent; in CI, where nothing may be absent, fail it."""
    return pytest.fail if os.environ.get("CI") else pytest.skip


@pytest.fixture(scope="session")
def data(unavailable):
    if not (SHARED / "data").is_dir():
        unavailable("the public data sets are not in ../shared/data")
    return SHARED / "data"


@pytest.fixture(scope="session")
def reference(data):
    return lambda name: json.loads((data.parent / "reference" / f"{name}.json").read_text())


def _layer(path):
    import geopandas

    return geopandas.read_file(path)


@pytest.fixture
def banks(data):
    return _layer(f"zip://{data}/italy_banks.zip!italy_banks/italy_banks.shp")


@pytest.fixture
def guerry(data):
    return _layer(data / "guerry.gpkg")


@pytest.fixture
def chicago(data):
    return _layer(data / "chicago_sdoh" / "Chi-SDOH.shp")


@pytest.fixture
def ratios(reference):
    """The names of the Italian banks' ten ratios for 2013."""
    return reference("italy_banks")["variables"]


@pytest.fixture
def survey():
    """80 rows of six measurements, in two correlated threes, with a name and a region."""
    random = np.random.default_rng(0)
    factors = random.normal(size=(80, 2)).repeat(3, axis=1) * [1.3, 1.3, -1.3, 1, 1, 1]
    values = 10 + factors + random.normal(scale=0.5, size=(80, 6))
    table = pd.DataFrame(values, columns=["income", "rent", "poverty", "age", "pension", "tenure"])
    return table.assign(town=[f"town {number}" for number in range(80)], region=["north", "south"] * 40)


@pytest.fixture
def districts(survey):
    """The survey on a grid of 10 × 8 squares, richest in the north."""
    import geopandas
    import shapely

    x, y = np.arange(80) % 10, np.arange(80) // 10
    ordered = survey.sort_values("income", ignore_index=True)
    return geopandas.GeoDataFrame(ordered, geometry=shapely.box(x, y, x + 1, y + 1), crs=3035)


@dataclass
class Run:
    status: int
    out: str
    err: str

    @property
    def json(self):
        assert self.status == 0, self.err
        return json.loads(self.out)

    def refused(self, *phrases):
        """Status 2, nothing on standard output, and one message that has these phrases."""
        assert (self.status, self.out, self.err.count("\n")) == (2, "", 1), self.err
        return all(phrase in self.err for phrase in phrases)


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Run a command line in this process, in an empty folder. An uncaught error fails the test."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(gc, "freeze", lambda: None)

    def run_command(line):
        monkeypatch.setattr(sys, "argv", ["eigenatlas", *shlex.split(line)])
        with pytest.raises(SystemExit) as stop:
            contextvars.copy_context().run(main)
        return Run(stop.value.code, *capsys.readouterr())

    return run_command


@pytest.fixture
def survey_file(survey, tmp_path):
    survey.to_csv(tmp_path / "survey.csv", index=False)
    return tmp_path / "survey.csv"


@pytest.fixture
def districts_file(districts, tmp_path):
    districts.to_file(tmp_path / "districts.gpkg")
    return tmp_path / "districts.gpkg"
