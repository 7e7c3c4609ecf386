"""Seeded tables of unrelated variables: normal, skewed, gappy, or smooth on a map."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, cached_property, lru_cache

import geopandas as gpd
import numpy as np
import shapely
from scipy import sparse
from scipy.sparse.linalg import splu
from scipy.spatial.distance import cdist

import eigenatlas as ea
from benchmarks.harness import DATA
from benchmarks.inputs import voronoi_cells

Random = np.random.Generator

# Each takes a generator and the shape of the table, and draws independent values.
NOISE: dict[str, Callable[[Random, tuple[int, ...]], np.ndarray]] = {
    "normal": lambda random, shape: random.standard_normal(shape),
    "log-normal": lambda random, shape: random.lognormal(0, 1, shape),
    "Poisson": lambda random, shape: random.poisson(2, shape).astype(float),
    "t₅": lambda random, shape: random.standard_t(5, shape),
}
FACTOR_LOADINGS = np.repeat([[0.8, 0], [0, 0.7]], [6, 4], axis=0)


def with_gaps(table: np.ndarray, random: Random, share: float = 0.2) -> np.ndarray:
    """A copy with this share of the cells missing at random."""
    return np.where(random.random(table.shape) < share, np.nan, table)


def with_factors(values: np.ndarray, loadings: np.ndarray = FACTOR_LOADINGS) -> np.ndarray:
    """Variables with these loadings on the first two columns of noise. Each of the others is one variable's own."""
    return values[:, :2] @ loadings.T + values[:, 2:] * np.sqrt(1 - (loadings**2).sum(axis=1))


@dataclass(frozen=True, eq=False)
class Map:
    """Polygons in a projection. Call `map_of` inside a trial, so that each process builds a map once."""

    shapes: gpd.GeoSeries

    def __len__(self) -> int:
        return len(self.shapes)

    @cached_property
    def weights(self) -> ea.Weights:
        return ea.weights.queen(self.shapes)

    @cached_property
    def sites(self) -> np.ndarray:
        """The centroids, in units of the map's longer side."""
        xy = self.shapes.centroid.get_coordinates().to_numpy()
        return (xy - xy.min(axis=0)) / np.ptp(xy, axis=0).max()

    @cached_property
    def null(self) -> ea.SpatialNull:
        return ea.SpatialNull(self.weights, self.shapes)

    def field(self, name: str, random: Random, columns: int) -> np.ndarray:
        """Unrelated variables, each a draw of ``FIELDS[name]``."""
        return _smoother(self, name)(random.standard_normal((len(self), columns)))

    def layer(self, table: np.ndarray) -> gpd.GeoDataFrame:
        """The table on this map, with the columns v0, v1 and so on."""
        return gpd.GeoDataFrame(table, geometry=self.shapes).rename(
            columns={number: f"v{number}" for number in range(table.shape[1])}
        )


def _along_links(rho: float) -> Callable[[Map], Callable[[np.ndarray], np.ndarray]]:
    """(I − ρW)⁻¹ε, with W row-standardised."""
    return lambda on: splu((sparse.eye_array(len(on)) - rho * on.weights.styled("row")).tocsc()).solve


def _with_covariance(
    share: float, among: Callable[[np.ndarray], np.ndarray]
) -> Callable[[Map], Callable[[np.ndarray], np.ndarray]]:
    """The covariance share·among(sites) + (1 − share)·I."""
    return lambda on: np.linalg.cholesky(share * among(on.sites) + (1 - share) * np.eye(len(on))).dot


def _fading(reach: float, power: int = 1) -> Callable[[np.ndarray], np.ndarray]:
    return lambda sites: np.exp(-((cdist(sites, sites) / reach) ** power))


def _in_one_square(sites: np.ndarray) -> np.ndarray:
    return cdist(*2 * [np.floor(4.99 * sites)]) == 0


def _on_a_slope(sites: np.ndarray) -> np.ndarray:
    centred = sites - sites.mean(axis=0)
    return centred @ centred.T / sites.var(axis=0).sum()


FIELDS = {
    "independent rows": lambda _: np.asarray,
    "SAR 0.7": _along_links(0.7),
    "SAR 0.9": _along_links(0.9),
    "SAR 0.97": _along_links(0.97),
    "exponential 0.1": _with_covariance(0.7, _fading(0.1)),
    "exponential 0.3": _with_covariance(0.8, _fading(0.3)),
    "Gaussian 0.1": _with_covariance(0.9, _fading(0.1, power=2)),
    "steps": _with_covariance(0.5, _in_one_square),
    "slope": _with_covariance(0.2, _on_a_slope),
}
FAINT_FIELDS = {"SAR 0.3": _along_links(0.3)}


@lru_cache(maxsize=2)
def _smoother(on: Map, name: str) -> Callable[[np.ndarray], np.ndarray]:
    return (FIELDS | FAINT_FIELDS)[name](on)


def _grid(side: int) -> gpd.GeoSeries:
    x, y = np.divmod(np.arange(side**2), side)
    return gpd.GeoSeries(shapely.box(x, y, x + 1, y + 1), crs=3035).scale(1e4, 1e4, origin=(0, 0))


def _archipelago() -> gpd.GeoSeries:
    """Straits cut the cells into four parts, and every tenth cell is an island."""
    cells = voronoi_cells(600)
    west, south, east, north = cells.total_bounds
    x, y = (west + east) / 2, (south + north) / 2
    straits = shapely.MultiLineString([[(x, south), (x, north)], [(west, y), (east, y)]])
    cells = cells[~cells.intersects(straits)].reset_index(drop=True)
    return cells.where(cells.index % 10 > 0, cells.scale(0.5, 0.5))


def _counties() -> gpd.GeoSeries:
    shapes = gpd.read_file(DATA / "us_counties.zip").geometry
    return shapes.cx[-125:-66, 24:50].to_crs(5070).reset_index(drop=True)


MAPS = {
    "100 cells": lambda: voronoi_cells(100),
    "20 × 20 grid": lambda: _grid(20),
    "500 cells": lambda: voronoi_cells(500),
    "archipelago": _archipelago,
}
if DATA.is_dir():
    MAPS["Chicago"] = lambda: gpd.read_file(DATA / "chicago_sdoh" / "Chi-SDOH.shp").geometry.to_crs(26916)
    MAPS["US counties"] = _counties


def available(*names: str) -> list[str]:
    """Those of these maps that can be built. The real ones need ``../shared``."""
    return [name for name in names if name in MAPS]


@cache
def map_of(name: str) -> Map:
    return Map(MAPS[name]())
