"""One location for each row, and the distances between them."""

from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from eigenatlas.arrays import Floats, Integers, Mask
from eigenatlas.errors import InputError
from eigenatlas.geometry import ground, search, sphere
from eigenatlas.geometry.layer import Layer
from eigenatlas.geometry.limits import KNN, MOST_LINKS, ROUNDING, check_link_count
from eigenatlas.geometry.search import Nearest
from eigenatlas.phrases import counted
from eigenatlas.validation import whole_number

PROBES = 2000


@dataclass(frozen=True, eq=False)
class Sites:
    """Points, or the centroids of other shapes. Distances are metres, or map units without a CRS.

    Rows are named by position. A row without a shape keeps its position and is near nothing.

    Attributes:
        coordinates: n × 2 map coordinates, or longitudes and latitudes; NaN for a row without a shape.
        index: The row labels, or None for a plain array.
        radius: The globe's radius in metres, or None on a plane.
        unit: The metres in one unit of the plane, if that is known.
        notes: A sentence if distances differ from those between the shapes' projected coordinates.

    >>> Sites.of([[0, 0], [3, 4], [3, 5]]).nearest(1).distances.ravel()
    array([5., 1., 1.])
    """

    coordinates: Floats
    index: pd.Index | None = None
    radius: float | None = None
    unit: float | None = None
    notes: tuple[str, ...] = ()

    @classmethod
    def of(cls, geo: Any) -> "Sites":
        """The sites of a GeoDataFrame, a GeoSeries or an n × 2 array. A distorted map's go on the globe."""
        if isinstance(geo, Sites):
            return geo
        layer = Layer.of(geo)
        sites, crs = cls.as_drawn(layer), layer.projection
        if crs is None:
            return sites
        unit, is_true = ground.map_scale(sites.coordinates, crs)
        notes = (f"Distances are metres on the ground, and not units of the map ({crs.name}).",)
        if is_true:
            return replace(sites, unit=unit, notes=() if unit == 1 else notes)
        globe = cls(
            ground.to_degrees(sites.coordinates, crs), sites.index, ground.mean_radius(crs), notes=notes
        )
        # Coordinates beyond the edge of the world show that the CRS is not theirs.
        return globe if (globe.present == sites.present).all() else sites

    @classmethod
    def as_drawn(cls, geo: Any) -> "Sites":
        """The sites in the shapes' own coordinates, however those are projected."""
        if isinstance(geo, Sites):
            return geo
        layer = Layer.of(geo)
        return cls(layer.centres(), layer.index, layer.radius)

    @property
    def n(self) -> int:
        """The number of rows, with or without a shape."""
        return len(self.coordinates)

    @property
    def spherical(self) -> bool:
        """Whether the coordinates are degrees."""
        return self.radius is not None

    @cached_property
    def present(self) -> Mask:
        """Which rows have a shape."""
        return ~np.isnan(self.coordinates[:, 0])

    @cached_property
    def points(self) -> Floats:
        """Cartesian coordinates: n × 2 on a plane, and n × 3 in metres on a globe."""
        if self.radius is None:
            return self.coordinates if self.unit in (None, 1) else self.coordinates * self.unit
        return self.radius * sphere.unit_vectors(self.coordinates)

    def take(self, rows: Integers | Mask | slice) -> "Sites":
        """The sites of some rows."""
        index = None if self.index is None else self.index[rows]
        return replace(self, coordinates=self.coordinates[rows], index=index)

    def distances(self, rows: Any, others: Any, to: "Sites | None" = None) -> Floats:
        """The distances from ``rows`` to ``others``, which broadcast. ``others`` may be rows of ``to``."""
        targets = self._comparable(to).points
        squares = sum(
            np.square(ours[rows] - theirs[others])
            for ours, theirs in zip(self.points.T, targets.T, strict=True)
        )
        return self._along_surface(np.sqrt(squares))

    def distance_matrix(self, to: "Sites | None" = None) -> Floats:
        """All distances from these sites (rows) to themselves or to others (columns), as a dense array."""
        from scipy.spatial.distance import cdist

        return self._along_surface(cdist(self.points, self._comparable(to).points))

    def nearest(self, k: int, queries: "Sites | None" = None) -> Nearest:
        """Each row's k nearest other rows, or the k nearest rows to each of ``queries``.

        Of rows that tie for the last place, to within rounding, the one with the lower x wins, then the
        lower y, then the label that sorts first, then the earlier row. A row without a shape gets -1 and
        NaN. To bound memory with a large k, pass the queries in blocks: ``sites.take(block)``, in which
        each site also finds itself.
        """
        k = whole_number("k", k)
        asking = self._comparable(queries)
        located = self._located
        if k > located.n - (queries is None):
            raise InputError(
                f"{counted(k, 'nearest neighbour')} cannot be found among {counted(located.n, 'row')} "
                f"with a shape. At least {k + (queries is None):,} are needed; choose a smaller k."
            )
        check_link_count(
            asking.n * k, f"{k:,} nearest neighbours of {counted(asking.n, 'row')}", "Choose a smaller k."
        )
        targets = None if queries is None else queries._located.points
        rows, chords = search.k_nearest(located._tree, k, lambda: located._precedence, targets)
        if located is not self:
            rows = np.flatnonzero(self.present).astype(rows.dtype)[rows]
        found = Nearest(rows, self._along_surface(chords))
        if asking.present.all():
            return found
        padded = Nearest(np.full((asking.n, k), -1, dtype=rows.dtype), np.full((asking.n, k), np.nan))
        padded.rows[asking.present], padded.distances[asking.present] = found
        return padded

    def largest_nearest_distance(self) -> float:
        """The smallest distance within which every row with a shape has another."""
        if self._located.n < 2:
            raise InputError(f"Distances need at least 2 rows with a shape, not {self._located.n}.")
        return float(np.nanmax(self.nearest(1).distances))

    def pairs_within(self, distance: float) -> tuple[Integers, Integers]:
        """Each pair of rows at most ``distance`` apart, to within rounding, once and lower row first."""
        located = self._located
        reach = distance if self.radius is None else sphere.chord_of_arc(distance, self.radius)
        reach += ROUNDING * reach + self.rounding
        tree = located._tree
        if located.n**2 > MOST_LINKS:
            # Rows at even steps through the tree are spread as the sites are, so they predict the total.
            probes = search.tree_of(located.points[tree.indices[:: max(1, located.n // PROBES)]])
            check_link_count(
                (probes.count_neighbors(tree, reach) / probes.n - 1) * located.n,
                f"A distance of {self.length_phrase(distance)} among {counted(located.n, 'row')}",
                "Choose a shorter one, or ",
                KNN,
                ".",
            )
        pairs = tree.query_pairs(reach, output_type="ndarray")
        first, second = np.flatnonzero(self.present).astype(np.int32)[pairs.T]
        return first, second

    def length_phrase(self, length: float) -> str:
        """A length for a message, with its unit."""
        number = f"{float(f'{length:.6g}'):,.12g}"
        return f"{number} m" if self.radius or self.unit else f"{number} map unit{'s' * (number != '1')}"

    @cached_property
    def rounding(self) -> float:
        """The length below which a difference between distances is only rounding."""
        sizes = search.rounding_of(self._located.points)
        # The median is used, so that one distant site does not raise the threshold for all the others.
        return 2 * float(np.median(sizes)) if len(sizes) else 0.0

    def places(self) -> Integers:
        """A number for each site, rising with x and then y, that coincident sites share."""
        x, y = self.coordinates.T
        if self.spherical:
            x = np.where(np.abs(y) >= sphere.POLE, 0.0, (x + 180) % 360 - 180)
            rounding = np.full(self.n, 180 * ROUNDING)
        else:
            rounding = np.maximum(search.rounding_of(self.coordinates), self.rounding / (self.unit or 1))
        return search.levels(x, rounding) * self.n + search.levels(y, rounding)

    @property
    def _located(self) -> "Sites":
        return self if self.present.all() else self._with_shapes

    @cached_property
    def _with_shapes(self) -> "Sites":
        return self.take(self.present)

    @cached_property
    def _tree(self) -> Any:
        return search.tree_of(self.points)

    @cached_property
    def _precedence(self) -> search.Precedence:
        order = np.arange(self.n)
        if self.index is not None and not self.index.is_monotonic_increasing:
            order = np.argsort(_label_ranks(self.index), kind="stable")
        return search.precedence(self.places(), order)

    def _along_surface(self, chords: Floats) -> Floats:
        return chords if self.radius is None else sphere.arc_of_chord(chords, self.radius)

    def _comparable(self, other: "Sites | None") -> "Sites":
        if other is not None and (other.radius, other.unit or 1) != (self.radius, self.unit or 1):
            raise InputError("The two sets of sites have different CRSs. Convert one with to_crs.")
        return self if other is None else other


def _label_ranks(index: pd.Index) -> Integers:
    with suppress(TypeError):
        return index.factorize(sort=True, use_na_sentinel=False)[0]
    # Labels of several types cannot be compared, but their text can.
    return index.map(repr).factorize(sort=True)[0]
