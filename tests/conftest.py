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


def pytest_addoption(parser):
    parser.addoption("--long", action="store_true", help="Run all of tests/combinations, not a quick share.")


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


@pytest.fixture(scope="session")
def mosaic():
    """Makes irregular polygons that fill a square of about 900 km, and share finely winding borders."""
    import geopandas
    import shapely

    def make(count, step=500):
        random, side = np.random.default_rng(0), int(np.ceil(count**0.5))
        places = np.column_stack(np.divmod(random.permutation(side**2)[:count], side))
        seats = shapely.points((places + random.uniform(0.15, 0.85, (count, 2))) * 9e5 / side)
        frame = shapely.box(0, 0, 9e5, 9e5)
        cells = shapely.get_parts(shapely.voronoi_polygons(shapely.multipoints(seats), extend_to=frame))
        borders = shapely.union_all(shapely.boundary(shapely.intersection(cells, frame)), grid_size=1)
        cells = shapely.get_parts(shapely.polygonize(shapely.get_parts(shapely.segmentize(borders, step))))
        cells = cells[shapely.STRtree(cells).query(seats, "within")[1]]
        wound = shapely.transform(cells, lambda xy: 3e6 + xy + 2e3 * np.sin(xy[:, ::-1] / 7e3))
        return geopandas.GeoSeries(wound, crs=3035)

    return make


@pytest.fixture(scope="session")
def _provinces(mosaic):
    import geopandas

    random, shapes = np.random.default_rng(0), mosaic(85)
    xy = (shapes.centroid.get_coordinates().to_numpy() - 3e6) / 9e5
    waves = np.cos(xy @ random.normal(scale=6, size=(2, 30)) + random.uniform(0, 7, 30))
    values = waves @ random.normal(scale=15**-0.5, size=(30, 6)) + random.normal(scale=0.5, size=(85, 6))
    values[:, 0] += 3 * xy[:, 1]
    table = pd.DataFrame(values, columns=["literacy", "wealth", "crime", "lottery", "donations", "births"])
    table = (table * [9, 1, 3_000, 20, 500, 4] + [35, 0, 20_000, 90, 4_000, 30]).round(1)
    table = table.assign(wealth=values[:, 1].argsort().argsort() + 1, crime=table["crime"].astype(int))
    table.insert(0, "code", np.sort(random.choice(np.arange(1, 100), 85, replace=False)))
    table.insert(1, "name", [f"province {number}" for number in range(85)])
    table.insert(2, "region", np.array(list("ABCDE"))[(5 * xy[:, 0]).astype(int)])
    return geopandas.GeoDataFrame(table, geometry=shapes)


@pytest.fixture
def provinces(_provinces):
    """85 polygons with a code, a name, a region and six measurements that cluster. Wealth is a rank."""
    return _provinces.copy()


@pytest.fixture
def provinces_file(provinces, tmp_path_factory):
    """Outside the test's own folder, which stays empty."""
    path = tmp_path_factory.mktemp("input") / "provinces.gpkg"
    provinces.to_file(path)
    return path


@pytest.fixture
def indicators():
    """261 firms' ten ratios in unlike units, with long tails and three factors of falling strength."""
    random = np.random.default_rng(0)
    loadings = np.zeros((3, 10))
    loadings[[0, 0, 0, 0, 0, 1, 1, 1, 2, 2], range(10)] = [2, 1.6, -1.2, -1, 0.8, 1.3, -1.1, 1, 1.2, 1.1]
    loadings += random.normal(scale=0.2, size=(3, 10))
    values = random.standard_t(8, (261, 3)) @ loadings + random.standard_t(8, (261, 10))
    names = [
        "capital",
        "equity",
        "arrears",
        "losses",
        "fees",
        "loans",
        "deposits",
        "margin",
        "costs",
        "staff",
    ]
    return pd.DataFrame((values + 20) * random.uniform(0.5, 1.5, 10), columns=names)


@pytest.fixture(scope="session")
def scans():
    """450 spectra under a header that only counts their 601 bands, after a date and a numeric class.

    On an axis from 1100 to 2300, two components describe all but the bands near 1464 and 1920.
    """
    random, x = np.random.default_rng(0), np.arange(1100, 2301, 2)
    labels = np.repeat(np.arange(1, 10), 50)
    centres, widths = np.array([[1250, 1700, 2150, 1464, 1920], [90, 90, 90, 30, 30]])[:, :, None]
    peaks = np.exp(-0.5 * ((x - centres) / widths) ** 2)
    shapes = np.vstack([0.6 + peaks[:3].sum(axis=0), (x - 1700) / 600, peaks[3:]])
    amounts = random.normal([1, 0, 0.5, 0.8], [0.04, 0.05, 0.045, 0.04], (450, 4))
    amounts[:, 0] += labels / 60
    table = pd.DataFrame(
        amounts @ shapes + random.normal(0, 2e-4, (450, 601)), columns=map(str, range(2, 603))
    )
    return pd.concat([pd.DataFrame({"date": "2021-03-01", "labels": labels}), table], axis="columns")
