"""Weights that fall with distance, on a given set of links."""

from typing import Any

import numpy as np

from eigenatlas.arrays import Floats
from eigenatlas.errors import InputError
from eigenatlas.geometry.kernels import kernel_named
from eigenatlas.geometry.links import row_of_each_link
from eigenatlas.geometry.sites import Sites
from eigenatlas.notes import Note, Setting
from eigenatlas.phrases import counted, listed
from eigenatlas.validation import positive_number, whole_number
from eigenatlas.weights.matrix import Weights
from eigenatlas.weights.proximity import sites_of

# A default bandwidth is this much longer than the link that it has to keep.
WIDENING = 1 + 1e-7
# Farther out than this many bandwidths, the square of a Gaussian weight underflows.
FARTHEST = 25.0


def inverse_distance(w: Any, geo: Any, power: float = 1) -> Weights:
    """Give each link of ``w`` the weight 1 / distance ** power.

    Coincident rows would get an infinite weight. They count as being as far apart as the two closest
    linked rows that do not coincide, with a note.

    >>> from eigenatlas.weights import knn
    >>> points = [[0, 0], [1, 0], [5, 0]]
    >>> inverse_distance(knn(points, 1), points).sparse.data.tolist()
    [1.0, 1.0, 0.25]

    Args:
        w: The links. Their values are not used.
        geo: The rows' shapes, matched by label. Distances are metres, or map units without a
            CRS. Polygons stand at their centroids.
        power: 1 for inverse distances, 2 for their squares, and so on.

    Returns:
        New `Weights`, in the order of ``w``.
    """
    power = positive_number("power", power)
    w, sites = sites_of(w, geo)
    distances = _link_lengths(w, sites)
    coincident = distances <= sites.rounding
    notes = []
    if coincident.any():
        shortest = 1.0 if coincident.all() else distances[~coincident].min()
        distances[coincident] = shortest
        notes.append(
            f"Rows at the same place ({counted(int(coincident.sum()), 'link')}) are weighted as if they "
            f"were {sites.length_phrase(shortest)} apart, so that no weight is infinite."
        )
    with np.errstate(over="ignore"):
        values = distances**-power
    if not (np.isfinite(values).all() and values.all()):
        raise InputError(f"With power={power:g} some weights are too large or small to hold. Lower it.")
    phrase = "inverse distance" + ("" if power == 1 else f" to the power {power:g}")
    return _revalued(w, values, phrase, notes)


def kernel(
    w: Any, geo: Any, function: str = "gaussian", bandwidth: float | None = None, adaptive: bool = False
) -> Weights:
    """Give each link of ``w`` the weight K(distance / bandwidth). Links whose weight is zero are dropped.

    >>> from eigenatlas.weights import knn
    >>> points = [[0, 0], [1, 0], [4, 0]]
    >>> kernel(knn(points, 1), points, "triangular", bandwidth=4).sparse.data.tolist()
    [0.75, 0.75, 0.25]

    Args:
        w: The links. Their values are not used.
        geo: The rows' shapes, matched by label. Polygons stand at their centroids.
        function: ``"gaussian"``, ``"exponential"``, or one that is zero from the bandwidth on:
            ``"bisquare"``, ``"tricube"``, ``"triangular"``, ``"epanechnikov"`` or ``"uniform"``.
        bandwidth: A fixed one is a length in metres, or in map units without a CRS. Its
            default is the largest nearest-neighbour distance, widened just enough that no row loses all
            its links. An adaptive one is a count N: each row's bandwidth is its N-th smallest distance,
            the row itself counted. By default it reaches just past the row's longest link.
        adaptive: Whether each row has a bandwidth of its own.

    Returns:
        New `Weights`, in the order of ``w``.
    """
    profile = kernel_named(function)
    w, sites = sites_of(w, geo)
    distances = _link_lengths(w, sites)
    widths: Floats | float
    notes: list[str] = []
    if adaptive:
        widths = np.repeat(_adaptive_widths(w, sites, distances, bandwidth), np.diff(w.sparse.indptr))
        phrase = f"adaptive {profile.name} kernel" + ("" if bandwidth is None else f" over {bandwidth} rows")
    else:
        notes += [note for note in sites.notes if note not in w.notes]
        if bandwidth is None:
            widths = _default_width(w, sites, distances, profile.compact)
            notes.append(
                Note(
                    f"The bandwidth is {sites.length_phrase(widths)}, which reaches a neighbour of every row; ",
                    Setting("bandwidth"),
                    " sets another.",
                )
            )
        else:
            widths = positive_number(Setting("bandwidth"), bandwidth)
        phrase = f"{profile.name} kernel of bandwidth {sites.length_phrase(widths)}"
    coincident = distances <= sites.rounding
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        values = profile(distances / widths)
    if profile.compact:
        # A link as long as the bandwidth is dropped whichever way its length was rounded.
        values[distances >= widths - sites.rounding] = 0
    values[coincident] = 1
    return _revalued(w, values, phrase, notes)


def _default_width(w: Weights, sites: Sites, distances: Floats, compact: bool) -> float:
    must_keep = _per_row(np.minimum, w, distances).max() + 2 * sites.rounding
    return max(sites.largest_nearest_distance(), must_keep * WIDENING if compact else must_keep / FARTHEST)


def _adaptive_widths(w: Weights, sites: Sites, distances: Floats, count: Any) -> Floats:
    if count is None:
        return (_per_row(np.maximum, w, distances) + 2 * sites.rounding) * WIDENING
    count = whole_number("An adaptive bandwidth counts rows, so it", count, minimum=2)
    if count > (located := np.count_nonzero(sites.present)):
        raise InputError(
            f"An adaptive bandwidth of {count:,} is more than the {located:,} rows with a shape."
        )
    return sites.nearest(count - 1).distances.max(axis=1)


def _per_row(reduction: np.ufunc, w: Weights, values: Floats) -> Floats:
    """One number from the values of each row's links, and 0 for an island."""
    linked = np.diff(w.sparse.indptr) > 0
    result = np.zeros(w.n)
    result[linked] = reduction.reduceat(values, w.sparse.indptr[:-1][linked])
    return result


def _link_lengths(w: Weights, sites: Sites) -> Floats:
    ends = row_of_each_link(w.sparse), w.sparse.indices
    distances = sites.distances(*ends)
    if np.isnan(distances).any():
        absent = w.index[np.intersect1d(np.concatenate(ends), np.flatnonzero(~sites.present))]
        raise InputError(
            f"The weights link {counted(len(absent), 'row')} without a shape "
            f"({listed(map(repr, absent.tolist()))}), to which there is no distance. "
            "Leave such rows out with w.subset."
        )
    return distances


def _revalued(w: Weights, values: Floats, phrase: str, notes: list[str]) -> Weights:
    matrix = w.sparse.copy()
    matrix.data = values
    matrix.eliminate_zeros()
    if (w.sparse.data != 1).any():
        notes.append("The links had weights of their own, which those by distance replace.")
    if dropped := w.sparse.nnz - matrix.nnz:
        stranded = int((np.diff(matrix.indptr) == 0).sum()) - len(w.islands)
        effect = f", which leaves {counted(stranded, 'more row')} without neighbours" if stranded else ""
        notes.append(
            Note(
                f"The kernel is zero on {counted(dropped, 'link')}{effect}; a larger ",
                Setting("bandwidth"),
                " keeps more.",
            )
        )
    return Weights.adopt(matrix, w.labels, f"{w.description}, {phrase}", [*w.notes, *notes])
