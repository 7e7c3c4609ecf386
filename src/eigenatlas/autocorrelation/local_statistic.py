"""A local statistic as the permutation engine sees it, and what all ways of counting its draws share."""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from scipy.sparse import csr_array

from eigenatlas.arrays import Floats, Integers
from eigenatlas.autocorrelation.draws import SelfDrawIndex


@dataclass(frozen=True)
class LocalStatistic:
    """A local statistic in the form Σⱼ wᵢⱼ · (queryᵢ · valueⱼ), larger where neighbours are more alike.

    Attributes:
        links: The weights, with no self-links and no empty row.
        queries: Rows × terms: what each row multiplies its neighbours' values by.
        pool: Places × terms: the values to draw from.
        places: Each row's own place in the pool.
        observed: The statistic with the real neighbours.
        slack: How near to ``observed`` a draw has to be to count as a tie.
    """

    links: csr_array
    queries: Floats
    pool: Floats
    places: Integers
    observed: Floats
    slack: Floats

    @cached_property
    def sizes(self) -> Integers:
        """Each row's number of neighbours."""
        return np.diff(self.links.indptr).astype(np.intp)

    @cached_property
    def first_weights(self) -> Floats:
        """The weight of each row's first link."""
        return self.links.data[self.links.indptr[:-1]]

    @cached_property
    def equal_weights(self) -> bool:
        """Whether, in each row, all neighbours weigh the same."""
        return bool((np.repeat(self.first_weights, self.sizes) == self.links.data).all())


class TailCounter:
    """Counts draws for some rows of a `LocalStatistic`. ``rows`` holds them by number of neighbours."""

    def __init__(self, statistic: LocalStatistic, rows: Integers) -> None:
        sizes = statistic.sizes[rows]
        self.rows = rows[np.argsort(sizes.astype(np.min_scalar_type(int(sizes.max()))), kind="stable")]
        self._sizes = statistic.sizes[self.rows]
        edges = [0, *(np.flatnonzero(np.diff(self._sizes)) + 1).tolist(), len(rows)]
        self._groups = {int(self._sizes[start]): slice(start, stop) for start, stop in pairwise(edges)}
        self._self_draw_index = SelfDrawIndex(statistic.places[self.rows], self._sizes, len(statistic.pool))
        self._pool = statistic.pool
        self._low = (statistic.observed - statistic.slack)[self.rows]
        self._high = (statistic.observed + statistic.slack)[self.rows]
        self.slots = max(self._groups) + 1

    @property
    def block_size(self) -> int:
        """How many draws a table should hold. It must not depend on the machine."""
        raise NotImplementedError

    def count(self, table: Integers) -> Integers:
        """2 × rows: the number of draws at or above each observed value, and the number at or below it."""
        raise NotImplementedError
