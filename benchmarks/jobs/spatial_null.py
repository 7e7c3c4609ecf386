"""The spatial null: a default `fit` beside one with `--null rows`"""

import tempfile
from collections.abc import Iterator

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely
from scipy.ndimage import gaussian_filter

from benchmarks.error_rates.data import with_factors
from benchmarks.harness import DATA, Job, eigenatlas


def jobs() -> Iterator[Job]:
    with tempfile.TemporaryDirectory() as folder:
        shapes = gpd.read_file(DATA / "us_counties.zip").geometry.to_crs(5070)
        yield _fit("3,221 counties", _write(shapes, folder), 1.3)
        yield _fit("100,000 cells", _write(_cells(400, 250), folder), 2)


def large_jobs() -> Iterator[Job]:
    with tempfile.TemporaryDirectory() as folder:
        yield _fit("1,000,000 cells", _write(_cells(1000, 1000), folder), None)


def _fit(name: str, file: str, slowest: float | None) -> Job:
    ours, peer = eigenatlas("fit", file), eigenatlas("fit", file, "--null", "rows")
    return Job(f"`fit`, {name} × 10", ours, "`--null rows`", peer, slowest and round(1 / slowest, 2))


def _cells(columns: int, rows: int) -> gpd.GeoSeries:
    x, y = 1000 * np.array(np.divmod(np.arange(columns * rows), rows))
    return gpd.GeoSeries(shapely.box(x, y, x + 1000, y + 1000), crs=3035)


def _write(shapes: gpd.GeoSeries, folder: str) -> str:
    """Two factors and noise, all smooth on the map, since rough variables would spare the null most of its work."""
    random, xy = np.random.default_rng(0), shapes.centroid.get_coordinates().to_numpy()
    x, y = (499 * (xy - xy.min(axis=0)) / np.ptp(xy, axis=0).max()).astype(int).T
    fields = gaussian_filter(random.standard_normal((500, 500, 12)), (5, 5, 0))[x, y]
    table = with_factors(fields / fields.std() + 0.7 * random.standard_normal(fields.shape))
    gpd.GeoDataFrame(pd.DataFrame(table).add_prefix("v"), geometry=shapes).to_parquet(f"{folder}/map.parquet")
    return f"{folder}/map.parquet"
