"""Which rows are sites of a map, in which order a solver sees them, and the way back to the input's rows."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from eigenatlas.arrays import Floats, Integers, Mask
from eigenatlas.autocorrelation.columns import Columns
from eigenatlas.autocorrelation.sample import Sample, linked_sample, matched_rows
from eigenatlas.errors import InputError
from eigenatlas.phrases import counted
from eigenatlas.spatial.eigenmaps.spectrum import ALWAYS_DENSE
from eigenatlas.weights import Weights

FEWEST_SITES = 4
ROWS_PER_RUN = 512


@dataclass(frozen=True, eq=False)
class SiteGraph:
    """The sites: complete rows that have neighbours among each other.

    Attributes:
        index: The labels of all the input's rows.
        rows: Each site's position in the input.
        links: The weights among the sites, in their style.
        precedence: Each site's place in an order that does not depend on the order of the rows.
        notes: What was left out.
    """

    index: pd.Index
    rows: Integers
    links: Any
    precedence: Integers
    notes: list[str]

    @classmethod
    def of(cls, columns: Columns, weights: Weights, style: str, geometry: Any = None) -> "SiteGraph":
        sample, links = linked_sample(columns, weights, style)
        notes = left_out(sample, "the maps", f"a gap in {columns.subject}")
        if len(sample.rows) < FEWEST_SITES:
            raise InputError(
                f"Eigenvector maps need at least {FEWEST_SITES} rows with neighbours, and there are "
                f"{len(sample.rows)} among {counted(len(sample.index), 'sample')}. {' '.join(notes)}".strip()
            )
        keys = _places(columns, sample, geometry)
        order = label_order(sample.index[sample.rows]) if keys is None else np.lexsort(keys.T[::-1])
        links = _reordered(links, order)
        precedence: Integers = np.arange(len(order))
        if len(order) > ALWAYS_DENSE:
            precedence = _cache_friendly_order(links)
            links = _reordered(links, precedence)
        return cls(sample.index, sample.rows[order][precedence], links, precedence, notes)

    def frame(self, vectors: Floats, names: list[str]) -> pd.DataFrame:
        """Vectors over the sites as columns over all the input's rows, NaN where a row is no site."""
        return spread_rows(vectors, self.rows, self.index, names)


def spread_rows(vectors: Floats, rows: Integers | Mask, index: pd.Index, names: list[str]) -> pd.DataFrame:
    """Each of ``vectors`` as a column that has its values at ``rows``, and NaN elsewhere."""
    columns = np.full((len(vectors), len(index)), np.nan)
    for column, vector in zip(columns, vectors, strict=True):
        column[rows] = vector
    return pd.DataFrame(columns.T, index, names, copy=False)


def left_out(sample: Sample, purpose: str, lack: str) -> list[str]:
    """Notes on the rows that are incomplete or have no neighbours."""
    incomplete = int(np.count_nonzero(~sample.defined))
    reasons = {f"with {lack}": incomplete, "without neighbours": sample.defined.sum() - len(sample.rows)}
    return [
        f"Left {counted(int(count), 'row')} {reason} out of {purpose}."
        for reason, count in reasons.items()
        if count
    ]


def label_order(labels: pd.Index) -> Integers:
    """The positions that sort these labels; as text, if they are of several kinds."""
    if labels.is_monotonic_increasing:
        return np.arange(len(labels))
    try:
        return labels.argsort(kind="stable")
    except TypeError:
        return labels.map(str).argsort(kind="stable")


def _places(columns: Columns, sample: Sample, geometry: Any) -> Floats | None:
    if geometry is None:
        return None
    from eigenatlas.geometry import Sites

    sites = Sites.of(geometry)
    labelled = Columns(columns.values, sample.index if sample.labelled else None, columns.names, False)
    coordinates = np.empty_like(sites.coordinates)
    coordinates[matched_rows(labelled, sites.index, sites.n, "the shapes")] = sites.coordinates
    return coordinates[sample.rows]


def _cache_friendly_order(links: Any) -> Integers:
    """An order of the sites in which a sparse product takes a third of the time.

    Neighbours lie close together, for the cache, and rows of one length in runs, for the branch predictor.
    """
    from scipy.sparse.csgraph import reverse_cuthill_mckee

    # Where as many links enter each row as leave it, following them one way reaches the whole part.
    balanced = np.array_equal(np.bincount(links.indices, minlength=links.shape[0]), np.diff(links.indptr))
    banded = reverse_cuthill_mckee(links, symmetric_mode=balanced)
    lengths = np.diff(links.indptr)[banded]
    runs = np.arange(len(banded)) // ROWS_PER_RUN
    return banded[np.argsort(runs * (int(lengths.max()) + 1) + lengths, kind="stable")]


def _reordered(links: Any, order: Integers) -> Any:
    if (np.diff(order) > 0).all():
        return links
    places = np.empty(len(order), links.indices.dtype)
    places[order] = np.arange(len(order))
    moved = links[order]
    moved = type(links)((moved.data, places[moved.indices], moved.indptr), links.shape)
    moved.sort_indices()
    return moved
