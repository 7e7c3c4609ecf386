"""Which polygons or lines are contiguous.

Most neighbours share vertices bit for bit, and a sort finds those. A shape whose every edge is also the
edge of one shape on its other side is enclosed by these, so only the rest need a geometric test.
"""

from typing import Any

import numpy as np
import shapely

from eigenatlas.arrays import Floats, Integers, Mask
from eigenatlas.geometry import sphere
from eigenatlas.geometry.borders import Borders, find_shared
from eigenatlas.geometry.contacts import Contacts
from eigenatlas.geometry.limits import ROUNDING
from eigenatlas.geometry.links import both_ways, cliques, row_of_each_link
from eigenatlas.geometry.paths import thinned_paths

# By default a gap counts as contact up to this share of the median shape's diagonal.
GAP_SHARE = 1e-7


def adjacent_shapes(shapes: Any, rook: bool, tolerance: float | None, radius: float | None) -> Any:
    """The links between shapes that share a point or, with ``rook``, a stretch of border.

    No shape may be missing or empty. With the ``radius`` of a globe, the shapes are in degrees and the
    tolerance in metres.
    """
    n = len(shapes)
    bounds = shapely.bounds(shapes)
    west, south, east, north = bounds.T
    magnitude = _median(np.abs(west) + np.abs(south))
    rounding = max(GAP_SHARE * _median(np.hypot(east - west, north - south)), ROUNDING * magnitude)
    if tolerance is None:
        reach = rounding
    else:
        reach = max(tolerance if radius is None else np.degrees(tolerance / radius), ROUNDING * magnitude)
    contacts = Contacts(shapes, bounds, reach, radius is not None and tolerance is not None)
    if radius is None:
        return _links(contacts, rook, min(rounding, reach), test_all=tolerance is not None)
    contacts, source = _with_wrapped_copies(contacts)
    links = _links(contacts, rook, min(rounding, reach), test_all=tolerance is not None)
    if len(source) > n:
        links = both_ways(source[row_of_each_link(links)], source[links.indices], n)
    for at_pole in (np.flatnonzero(north >= sphere.POLE), np.flatnonzero(south <= -sphere.POLE)):
        if not rook and len(at_pole) > 1:
            links = links + cliques(at_pole, np.array([0, len(at_pole)]), n)
    return links


def _median(values: Floats) -> float:
    middle = len(values) // 2
    return float(np.partition(values, middle)[middle])


def _with_wrapped_copies(contacts: Contacts) -> tuple[Contacts, Integers]:
    """Add a copy, one turn west, of each shape that could meet another across the antimeridian."""
    west, _, east, _ = contacts.bounds.T
    shapes, source = [contacts.shapes], [np.arange(len(west))]
    margin = min(1000 * contacts.tolerance, 180)
    for turn in np.arange(360, east.max() - west.min() + margin, 360):
        source.append(np.flatnonzero(east - turn >= west.min() - margin))
        shapes.append(sphere.shifted(contacts.shapes[source[-1]], -turn))
    if len(source) > 1:
        together = np.concatenate(shapes)
        contacts = Contacts(together, shapely.bounds(together), contacts.tolerance, contacts.on_globe)
    return contacts, np.concatenate(source)


def _links(contacts: Contacts, rook: bool, rounding: float, test_all: bool) -> Any:
    n = len(contacts.shapes)
    borders = Borders.of(thinned_paths(contacts.shapes, contacts.bounds), rounding)
    shared = find_shared(borders, n)
    groups = shared.edges if rook else shared.vertices
    links = cliques(borders.owner.take(groups.order), groups.starts, n)
    exposed = shared.exposed | test_all
    while True:
        first, second = _untested_pairs(contacts, links, exposed)
        if not len(first):
            return links
        found = contacts.adjoin(first, second) if rook else contacts.touch(first, second)
        if found.any():
            links = links + both_ways(first[found], second[found], n)
        if (exposed[first] & exposed[second])[found].all():
            return links
        # A new link to an enclosed shape means that shapes overlap, so every shape now has to be tested.
        exposed[:] = True


def _untested_pairs(contacts: Contacts, links: Any, exposed: Mask) -> tuple[Integers, Integers]:
    """The near pairs with an exposed shape that are not linked yet, once each and sorted."""
    first, second = contacts.candidates(np.flatnonzero(exposed))
    once = (first < second) | ~exposed[second]
    first, second = first[once], second[once]
    if len(first):
        unlinked = ~links[first, second]
        first, second = first[unlinked], second[unlinked]
    n = len(exposed)
    return np.divmod(np.sort(np.minimum(first, second) * n + np.maximum(first, second)), n)
