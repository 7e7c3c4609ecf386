"""How many types there are: the most between which the rows thin out by more than chance.

Rules that compare sums of squares find groups in any skewed cloud. A valley is not there unless there are groups.
"""

from typing import Any

import numpy as np
import pandas as pd
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial.distance import cdist
from scipy.special import ndtri

from eigenatlas.arrays import Floats, Integers
from eigenatlas.clustering.kmeans import closeness, kmeans, nearest
from eigenatlas.clustering.rows import explained_share
from eigenatlas.linalg.null import Null

MOST_TYPES = 10
ROWS_PER_TYPE = 5
REFERENCES = 39
JUDGED_ROWS = 5_000
# In standard errors. One valley has to be clear by itself. Several shallow ones together are rare enough.
CLEAR, SHALLOW = 2.0, 1.0
# Along the line from one centre at -0.5 to the other at 0.5: where a valley is looked for, and in what width.
VALLEYS, HALF_WIDTH = (-0.15, 0.0, 0.15), 0.3
# A valley has to be lower than this share of the peaks, however many rows there are.
DEPTH = 0.9


def choose(
    points: Floats, weights: Floats, units: Integers, null: Null, most: int, seed: int
) -> pd.DataFrame:
    """For each number of types up to ``most``: what it explains, its separation, and what that has to exceed."""
    random = np.random.default_rng(seed)
    judged = np.sort(random.permutation(len(points))[:JUDGED_ROWS])
    counts = range(2, min(most, MOST_TYPES, len(points) // ROWS_PER_TYPE) + 1)
    table = pd.DataFrame(0.0, pd.Index(counts, name="types"), ["explained", "smallest", "separation"])
    for count in counts:
        centres = kmeans(points, weights, count, seed)
        codes = nearest(points, centres)
        table.loc[count] = (
            explained_share(points, weights, codes),
            np.bincount(codes, minlength=count).min(),
            separation(points[judged], weights[judged], units[judged], centres),
        )
    # With about as many coordinates to fit as rows, k-means digs shallow valleys of its own.
    least = np.minimum(SHALLOW + np.array(counts) * points.shape[1] / len(points), CLEAR)
    needed = pd.Series(np.where(table.index == 2, CLEAR, least), table.index)
    # A number that fails already is spared its references.
    if len(candidates := table.index[table["separation"] > needed]):
        for reference in _references(points, judged, null, random):
            for count in candidates:
                centres = kmeans(reference, weights[judged], count, seed)
                reached = separation(reference, weights[judged], units[judged], centres)
                needed[count] = max(needed[count], reached)
    return table.astype({"smallest": int}).assign(needed=needed)


def chosen(choice: pd.DataFrame) -> int:
    """Of the numbers that beat chance, the highest with clear valleys, or else the best separated, or else 1."""
    passing = choice["separation"][choice["separation"] > choice["needed"]]
    return int(max(passing.index[passing >= min(CLEAR, passing.max())], default=1))


def separation(points: Floats, weights: Floats, units: Integers, centres: Floats) -> float:
    """The depth of the shallowest valley between neighbouring types, in standard errors."""
    near, distances = closeness(points, centres), cdist(centres, centres)
    if np.count_nonzero(distances == 0) > len(centres):
        return 0.0
    depths = []
    for first, second in zip(*minimum_spanning_tree(distances / distances.max()).nonzero(), strict=True):
        line = centres[second] - centres[first]
        along = (points - (centres[first] + centres[second]) / 2) @ line / (line @ line)
        # Rows count if they lie in the prism over the border of the two types. It is equally wide all along,
        # so a cloud with one peak has no valley in it.
        on_border = near - np.outer(along, (centres - centres.mean(axis=0)) @ line)
        inside = np.isin(on_border.argmax(axis=1), (first, second))
        depths.append(_depth(along[inside], weights[inside], units[inside]))
    return min(depths)


def _depth(along: Floats, weights: Floats, units: Integers) -> float:
    def around(place: float) -> Any:
        return np.bincount(units, weights * np.maximum(1 - np.abs(along - place) / HALF_WIDTH, 0))

    def z(excess: Floats) -> float:
        return float(excess.sum() / (np.linalg.norm(excess) or 1.0))

    peaks = DEPTH * around(-0.5), DEPTH * around(0.5)
    return max(min(z(peak - valley) for peak in peaks) for valley in map(around, VALLEYS))


def _references(points: Floats, judged: Integers, null: Null, random: np.random.Generator) -> Floats:
    """Tables of one normal cloud. Each principal axis is as long as the data's, and as smooth on the map."""
    directions, lengths, _ = np.linalg.svd(points, full_matrices=False)
    quantiles = ndtri((np.arange(len(points)) + 0.5) / len(points))
    ties, columns = random.random(len(points)), []
    for axis in (directions * lengths).T[lengths > 1e-9 * lengths[0]]:
        normal = np.empty(len(points))
        normal[np.lexsort([ties, axis.astype(np.float32)])] = quantiles
        columns.append(axis.std() * null.columns(normal, REFERENCES, random)[judged])
    return np.stack(columns).T
