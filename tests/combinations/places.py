"""Shapes whose neighbours are known: a ragged grid of uneven cells about 1 km wide, or a point in each."""

from dataclasses import dataclass

import geopandas
import numpy as np
import shapely

RADIUS = 6_371_008.8


@dataclass
class Places:
    """``cells`` has each row's column and row in the grid. A row without a shape has None in ``shapes``."""

    shapes: geopandas.GeoSeries
    cells: np.ndarray

    @property
    def present(self):
        return self.shapes.notna().to_numpy()

    @property
    def xy(self):
        centres = shapely.centroid(self.shapes.to_numpy())
        return np.column_stack([shapely.get_x(centres), shapely.get_y(centres)])

    @property
    def points(self):
        """Positions in metres, between which straight lines are in the order of the distances."""
        if not self.shapes.crs.is_geographic:
            return self.xy
        lon, lat = np.radians(self.xy).T
        return RADIUS * np.column_stack([np.cos(lat) * np.cos(lon), np.cos(lat) * np.sin(lon), np.sin(lat)])

    def distances(self, first, second):
        points = self.points
        chords = np.linalg.norm(points[first] - points[second], axis=-1)
        return 2 * RADIUS * np.arcsin(chords / (2 * RADIUS)) if self.shapes.crs.is_geographic else chords


def grid_cells(case):
    rows = case.get("rows", 90)
    across = case.get("across", int(np.sqrt(rows * 1.4)) + 1)
    return np.column_stack([np.arange(rows) % across, np.arange(rows) // across])


def make_places(case, cells, random):
    cells = cells.copy()
    if case["island"]:
        cells[-1] = cells.max(axis=0) + np.array([2, 1])
    if case["shapes"] == "points":
        shapes = shapely.points(cells + random.uniform(0.15, 0.85, cells.shape))
    else:
        shapes = _polygons(cells, case.get("vertices per side", 1), random)
    if case["degrees"]:
        shapes = shapely.transform(shapes, lambda xy: (xy * [0.0127, 0.009] + [9, 45]).round(7))
    else:
        shapes = shapely.transform(shapes, lambda xy: (xy * 1000 + [480_000, 5_000_000]).round(2))
    if case["shapeless row"]:
        shapes[len(shapes) // 3] = None
    return Places(geopandas.GeoSeries(shapes, crs=4326 if case["degrees"] else 32632), cells)


def _polygons(cells, steps, random):
    """Each side has so many steps. Neighbours share every vertex, because they take it from one lattice."""
    corners = random.uniform(-0.2, 0.2, (*cells.max(axis=0) + 3, 2))
    along = np.arange(steps)
    sides = [
        (along, 0 * along),
        (0 * along + steps, along),
        (steps - along, 0 * along + steps),
        (0 * along, steps - along),
    ]
    lattice = cells[:, None] * steps + np.concatenate([np.column_stack(side) for side in sides])
    (i, j), (u, v) = (
        np.moveaxis(lattice // steps, -1, 0),
        np.moveaxis(lattice % steps / steps, -1, 0)[..., None],
    )
    shift = corners[i, j] * (1 - u - v) + corners[i + 1, j] * u + corners[i, j + 1] * v
    # Borders wind, so that simplifying cannot remove their vertices.
    winding = 0.3 * np.sin(2.0 * lattice) * (u * (1 - u) * [0, 1] + v * (1 - v) * [1, 0])
    winding += 0.3 * np.sin(2.0 * lattice[..., ::-1]) * (u * (1 - u) * [0, 1] + v * (1 - v) * [1, 0])
    return shapely.polygons(lattice / steps + shift + 0.3 * winding)
