"""The weights that a case's options should give, from the manual's definitions."""

from pathlib import Path

import numpy as np
import pandas as pd
import shapely
from scipy import sparse
from scipy.spatial import KDTree

import eigenatlas as ea

from .tables import CODE

JUST_PAST = 1 + 1e-7
KERNELS = {
    "gaussian": lambda u: np.exp(-(u**2) / 2),
    "exponential": lambda u: np.exp(-u),
    "bisquare": lambda u: (1 - u**2) ** 2 * (u < 1),
    "tricube": lambda u: (1 - u**3) ** 3 * (u < 1),
    "triangular": lambda u: (1 - u) * (u < 1),
    "epanechnikov": lambda u: (1 - u**2) * (u < 1),
    "uniform": lambda u: 1.0 * (u < 1),
}


def expected_weights(case, places):
    n, present = len(places.cells), np.flatnonzero(places.present)
    tree = KDTree(places.points[present])
    first, second = present[_links(case, places, present, tree)]
    if case["--attach-islands"]:
        alone = np.setdiff1d(present, first)
        nearest = present[tree.query(places.points[alone], 2)[1][:, 1]]
        first, second = np.unique([np.r_[first, alone, nearest], np.r_[second, nearest, alone]], axis=1)
    values = np.ones(len(first))
    if case["--kernel"] and case["--method"] not in ("gwpca", "spatialpca"):
        values = _kernel_values(case, places, first, second, present, tree)
    elif case["--weights-values"] == "weights":
        values = 1.0 + (first + second) % 3
    weights = sparse.csr_array((values, (first, second)), (n, n))
    weights.eliminate_zeros()
    return weights


def _links(case, places, present, tree):
    """Two rows of positions among the present shapes."""
    kind, _, number = case.get("--weights", "queen").partition(":")
    if kind in ("knn", "links.gal", "links.gwt"):
        nearest = tree.query(tree.data, int(number or 5) + 1)[1][:, 1:]
        return np.array([np.arange(tree.n).repeat(nearest.shape[1]), nearest.ravel()])
    if kind == "distance":
        reach = float(number or tree.query(tree.data, 2)[0].max() * (1 + 1e-12))
        pairs = tree.query_pairs(reach, output_type="ndarray").T
    elif case["shapes"] == "polygons":
        pairs = (
            KDTree(places.cells[present]).query_pairs(1.1 if kind == "rook" else 1.5, output_type="ndarray").T
        )
    elif case["degrees"]:
        # Cells on the sphere have no short independent form. tests/weights checks them.
        return np.array(ea.weights.queen(places.shapes[present]).sparse.nonzero())
    else:
        pairs = _voronoi_pairs(tree.data - tree.data.mean(axis=0))
    return np.hstack([pairs, pairs[::-1]])


def _voronoi_pairs(xy):
    margin = 0.02 * np.ptp(xy, axis=0).max()
    box = shapely.box(*xy.min(axis=0) - margin, *xy.max(axis=0) + margin)
    cells = shapely.get_parts(shapely.voronoi_polygons(shapely.multipoints(xy), extend_to=box, ordered=True))
    cells = shapely.intersection(cells, box)
    pairs = shapely.STRtree(cells).query(cells, "dwithin", distance=1e-7)
    return pairs[:, pairs[0] < pairs[1]]


def _kernel_values(case, places, first, second, present, tree):
    lengths = places.distances(first, second)
    if case["--kernel"] == "inverse-distance":
        return 1 / lengths
    widths = case["--bandwidth"]
    if case["--adaptive"] and widths:
        widths = places.distances(first, present[tree.query(places.points[first], [widths])[1][:, 0]])
    elif case["--adaptive"]:
        widths = pd.Series(lengths).groupby(first).transform("max").to_numpy() * JUST_PAST
    elif widths is None:
        widths = places.distances(present, present[tree.query(tree.data, 2)[1][:, 1]]).max()
        if case["--kernel"] not in ("gaussian", "exponential"):
            widths = max(widths, pd.Series(lengths).groupby(first).min().max() * JUST_PAST)
    return KERNELS[case["--kernel"]](lengths / widths)


def linked(weights, usable, style):
    """The usable rows that have a neighbour among the usable rows, and their weights in this style."""
    rows = np.flatnonzero(usable)
    while not (has_links := np.diff(weights[rows][:, rows].indptr) > 0).all():
        rows = rows[has_links]
    among = weights[rows][:, rows]
    return rows, sparse.diags_array(1 / among.sum(axis=1)) @ among if style == "row" else among


def moran(values, weights, style):
    rows, links = linked(weights, np.isfinite(values), style)
    z = values[rows] - values[rows].mean()
    return len(z) / links.sum() * (z @ (links @ z)) / (z @ z)


def write_weights_file(case, truth):
    """The file that ``--weights`` names: each row's five nearest, under the table's codes."""
    codes, present = truth.table[CODE].to_numpy(), np.flatnonzero(truth.places.present)
    first, second = present[_links(case, truth.places, present, KDTree(truth.places.points[present]))]
    if case["--weights"].endswith("gal"):
        lines = [
            f"{code} {sum(first == row)}\n{' '.join(codes[second[first == row]])}"
            for row, code in enumerate(codes)
        ]
    else:
        lines = [f"{codes[a]} {codes[b]} {1 + (a + b) % 3}" for a, b in zip(first, second, strict=True)]
    Path(case["--weights"]).write_text("\n".join([f"0 {len(codes)} table unknown", *lines, ""]))
