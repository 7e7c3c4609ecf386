"""Moran eigenvector maps: the patterns that a set of neighbours makes possible, from broad to fine."""

from dataclasses import replace
from typing import Any, Self

import numpy as np
from scipy.linalg import cholesky, qr, solve_triangular

from eigenatlas.arrays import Floats
from eigenatlas.autocorrelation.sample import read_weights_argument
from eigenatlas.errors import InputError
from eigenatlas.notes import Note, Setting
from eigenatlas.phrases import counted
from eigenatlas.spatial.eigenmaps.fitted import (
    MapsOfWeights,
    NamedEigenvectors,
    fewer_note,
    no_attribute,
)
from eigenatlas.spatial.eigenmaps.operators import CentredLinks, Roughness
from eigenatlas.spatial.eigenmaps.site_graph import SiteGraph
from eigenatlas.spatial.eigenmaps.ties import peak
from eigenatlas.validation import COMPONENTS, Seed, one_of, seed_of, whole_number
from eigenatlas.weights import Weights

STYLES = ("smooth", "row", "raw")
# A smooth map's value at a site is divided by the root of the site's weights, and so is its error.
FAINTEST_SITE = 1e-12


class MoranEigenvectors(MapsOfWeights):
    """Uncorrelated spatial patterns, from the broadest to the finest, made from the neighbours alone.

    With S = (W + W')/2 and J the centring matrix, the classical maps are the eigenvectors of J·S·J: each
    has the highest Moran's I of all patterns uncorrelated with those before it. On a large irregular map
    they shrink to blobs around well-connected sites. The default, smooth maps cover the whole map instead:
    with D the row sums of S, they solve (D − S)v = λDv for the smallest λ, and are then centred and made
    orthonormal in order. The constant on each connected part is not a map.

    Maps are named MEM1, MEM2, ... and negative ones NEG1, NEG2, ... Each has unit length, and its largest
    value is positive.

    Args:
        n_components: How many maps to find, counting from the broadest.
        style: ``"smooth"``; ``"row"``, the classical maps of weights whose rows sum to 1; or ``"raw"``,
            those of the weights as they are. With ``"smooth"``, negative maps and Moran's I use ``"row"``.
        n_negative: How many negative maps to add: those in which neighbours differ most.
        seed: Seeds the solver's start, which changes the maps by no more than rounding.

    Attributes:
        vectors_: One column of unit length for each map, and one row for each row of the input. Rows that
            were left out hold NaN.
        table_: One row for each map: its ``eigenvalue``, its ``moran`` with the test of that, and its
            ``spread``. ``eigenvalues_``, ``moran_`` and ``spread_`` are those columns.
        n_samples_: The number of sites.
        notes_: What was left out or tied, in sentences.

    Examples:
        >>> from eigenatlas import MoranEigenvectors
        >>> from eigenatlas.weights import distance_band
        >>> line = distance_band([[position, 0] for position in range(5)])
        >>> MoranEigenvectors(2).fit(line).vectors_["MEM1"].round(2).abs().tolist()
        [0.58, 0.41, 0.0, 0.41, 0.58]
    """

    def __init__(
        self, n_components: int = 10, *, style: str = "smooth", n_negative: int = 0, seed: Seed = 0
    ) -> None:
        self.n_components = n_components
        self.style = style
        self.n_negative = n_negative
        self.seed = seed

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = self.style == "smooth"
        return tags

    def fit(self, w: Any, y: Any = None, *, geometry: Any = None) -> Self:  # noqa: ARG002
        """Find the maps.

        Args:
            w: `Weights`, a libpysal ``Graph`` or ``W``, or a SciPy sparse matrix.
            y: Unused; pipelines pass it.
            geometry: The rows' shapes. Ties are then broken by place, from the west, and not by label.

        Returns:
            The estimator itself, fitted.

        Examples:
            >>> import eigenatlas as ea
            >>> line = ea.weights.distance_band([[position, 0] for position in range(8)])
            >>> ea.MoranEigenvectors(2, n_negative=1).fit(line).moran_.round(2).to_dict()
            {'MEM1': 0.9, 'MEM2': 0.62, 'NEG1': -1.02}
        """
        negative = whole_number(Setting("negative", argument="n_negative"), self.n_negative, minimum=0)
        positive = whole_number(COMPONENTS, self.n_components, minimum=0 if negative else 1)
        seed = seed_of(self.seed)
        smooth = one_of("style", self.style, STYLES) == "smooth"
        weights, notes = read_weights_argument(w)
        if smooth:
            weights = _without_faint_links(weights, notes)
        graph = SiteGraph.of(no_attribute(weights), weights, "raw" if smooth else self.style, geometry)
        sets = []
        if smooth:
            sets += [_smooth_maps(graph, positive, seed)] if positive else []
            graph = replace(graph, links=Weights.adopt(graph.links, None, "").styled("row"))
        elif positive:
            sets.append(
                NamedEigenvectors.of(CentredLinks(_symmetric(graph.links)), positive, graph, "MEM", seed)
            )
        if negative := min(negative, len(graph.rows) - 1 - sum(len(found.names) for found in sets)):
            found = NamedEigenvectors.of(CentredLinks(-_symmetric(graph.links)), negative, graph, "NEG", seed)
            sets.append(replace(found, values=-found.values))
        notes += fewer_note(sum(len(found.names) for found in sets), positive + self.n_negative)
        return self._keep(graph, sets, notes)


def _symmetric(links: Any) -> Any:
    both_ways = (links + links.T).tocsr()
    both_ways.data /= 2
    return both_ways


def _without_faint_links(weights: Weights, notes: list[str]) -> Weights:
    """The weights with those rows made islands whose links a narrow kernel has all but erased."""
    links = weights.sparse
    if below_zero := int(np.count_nonzero(links.data < 0)):
        raise InputError(
            f"Negative values in data: smooth maps need weights of zero or more, "
            f"unlike {counted(below_zero, 'link')} here. "
            "Use ",
            Setting("style", "raw"),
            ".",
        )
    if links.data.min(initial=np.inf) > FAINTEST_SITE * links.data.max(initial=0):
        return weights
    strong = links.copy()
    strong.data[strong.data <= FAINTEST_SITE * strong.data.max()] = 0
    strong.eliminate_zeros()
    notes.append(
        Note(
            f"Took {counted(links.nnz - strong.nnz, 'link')} to be absent, at under {FAINTEST_SITE:g} of the "
            "largest weight. Weights with a larger ",
            Setting("bandwidth"),
            " keep more.",
        )
    )
    return Weights.adopt(strong, weights.labels, weights.description)


def _smooth_maps(graph: SiteGraph, count: int, seed: int) -> NamedEigenvectors:
    from scipy.sparse.csgraph import connected_components

    links = _symmetric(graph.links)
    # In a symmetric matrix the strong components are the connected parts, and need no transpose to find.
    parts, part = connected_components(links, connection="strong")
    roughness = Roughness(links, part)
    found = NamedEigenvectors.of(roughness, count, graph, "MEM", seed)
    vectors = found.vectors
    vectors /= roughness.roots
    vectors -= vectors.mean(axis=1, keepdims=True)
    vectors = _orthonormal(vectors)
    for vector in vectors:
        vector *= np.sign(vector[peak(np.abs(vector), graph.precedence)])
    notes: list[str] = []
    if parts > 1:
        notes.append(
            Note(
                f"The neighbours fall into {parts:,} unconnected parts. Each smooth map varies within one of "
                "them, and no map holds the differences between them. ",
                Setting("weights", "distance"),
                " may join them.",
            )
        )
    return NamedEigenvectors(found.names, np.abs(found.values), vectors, notes + found.notes)


def _orthonormal(vectors: Floats) -> Floats:
    """Gram and Schmidt's result for these rows, but for signs."""
    products = vectors @ vectors.T
    # Cholesky's way is many times quicker, and as exact for rows as near to orthogonal as these usually are.
    if np.linalg.cond(products) < 1e3:
        return solve_triangular(cholesky(products, lower=True), np.eye(len(products)), lower=True) @ vectors
    return np.ascontiguousarray(qr(vectors.T, mode="economic")[0].T)
