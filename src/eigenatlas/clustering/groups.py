"""What types and regions have in common."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, ClassVar

import numpy as np
import pandas as pd

from eigenatlas.arrays import Floats, Integers
from eigenatlas.clustering.rows import Rows, explained_share, group_means, table_of
from eigenatlas.numbers import percent
from eigenatlas.phrases import counted, listed
from eigenatlas.summaries import Summarized
from eigenatlas.validation import whole_number

MOST_REPEATS, FEWEST_REPEATS = 20, 4
REPEATED_ROWS = 100_000


@dataclass(frozen=True, repr=False, eq=False)
class Groups(Summarized):
    """Rows in groups, which are numbered from 1, starting at the lowest mean of the first column.

    >>> import eigenatlas as ea
    >>> found = ea.types([9, 1, 2, 8, 7], 2)
    >>> found.labels.tolist(), found.sizes.tolist(), round(found.explained, 2)
    ([2, 1, 1, 2, 2], [2, 3], 0.95)

    Attributes:
        notes: What was left out or chosen on the way.
    """

    noun: ClassVar[str] = "group"

    _rows: Rows
    # Each row's group from 0, or -1.
    _codes: Integers
    # Groups disturbed data again, and gives these groups and the new ones of the same rows.
    _repeat: Callable[[int], tuple[Integers, Integers]]
    notes: list[str]

    @property
    def count(self) -> int:
        """How many groups there are."""
        return int(self._codes.max()) + 1

    @cached_property
    def labels(self) -> pd.Series:
        """Each row's group, in the order and with the index of the scores. A row with a gap has none."""
        return labels_of(self._codes, self._rows.table.row_labels, self.noun)

    @cached_property
    def explained(self) -> float:
        """The share of the scores' sum of squares that lies between the groups."""
        rows = np.flatnonzero((self._codes >= 0) & (self._rows.weights > 0))
        return explained_share(self._rows.values[rows], self._rows.weights[rows], self._codes[rows])

    @cached_property
    def profiles(self) -> pd.DataFrame:
        """Groups by columns: the mean scores."""
        means = group_means(self._rows.values, self._rows.weights, self._codes, self.count)
        return pd.DataFrame(means, self._numbers, self._rows.table.columns)

    @property
    def sizes(self) -> pd.Series:
        """The number of rows in each group."""
        return pd.Series(np.bincount(self._codes[self._codes >= 0]), self._numbers, name="rows")

    @property
    def shares(self) -> pd.Series:
        """Each group's share of the rows' weight."""
        weights = np.bincount(self._codes + 1, self._rows.weights)[1:]
        return pd.Series(weights / weights.sum(), self._numbers, name="share")

    @cached_property
    def distances(self) -> pd.Series:
        """How far each row lies from the mean of its group."""
        offsets = self._rows.values - self.profiles.to_numpy()[self._codes]
        lengths = np.where(self._codes < 0, np.nan, np.linalg.norm(offsets, axis=1))
        return pd.Series(lengths, self.labels.index, name="distance")

    @cached_property
    def stability(self) -> pd.Series:
        """How well each group comes back when the data are disturbed and grouped again, from 0 to 1.

        It is the mean Jaccard overlap with the most similar new group (Hennig 2007), and is worked out when it
        is first read. A slice of a cloud without groups can be stable too.
        """
        repeats = int(np.clip(REPEATED_ROWS // len(self._rows.order), FEWEST_REPEATS, MOST_REPEATS))
        overlaps = [_overlaps(*self._repeat(number), self.count) for number in range(repeats)]
        return pd.Series(np.mean(overlaps, axis=0), self._numbers, name="stability")

    def typical(self, count: int = 3) -> pd.DataFrame:
        """The rows that lie nearest to the mean of their group.

        >>> import eigenatlas as ea
        >>> ea.types([1, 2, 4, 20, 21, 23], 2).typical(1)["position"].tolist()
        [1, 4]

        Args:
            count: How many of each group. Rows without weight are not among them.

        Returns:
            Their group, ``position`` and ``distance``, under their own labels and with the nearest first.
        """
        rows = self._rows.order[self._codes[self._rows.order] >= 0]
        points = self._rows.points[self._codes[self._rows.order] >= 0]
        # The rounded points keep rows that are equally near in an order of their own.
        means = group_means(points, self._rows.weights[rows], self._codes[rows], self.count)
        near = ((points - means[self._codes[rows]]) ** 2).sum(axis=1).astype(np.float32)
        rows = rows[np.lexsort([near, self._codes[rows]])]
        table = self.labels.iloc[rows].to_frame().assign(position=rows)
        table["distance"] = self.distances.to_numpy()[rows]
        return table.groupby(self._codes[rows]).head(whole_number("count", count))

    def means(self, table: Any, standardize: bool = False) -> pd.DataFrame:
        """Describe the groups by other columns, such as the variables behind the scores.

        >>> import eigenatlas as ea
        >>> ea.types([1, 2, 8, 9], 2).means([10, 20, 50, 70])[0].tolist()
        [15.0, 60.0]

        Args:
            table: Numbers for the same rows, matched by label. Gaps are passed over.
            standardize: Whether to give each mean in standard deviations from that of all grouped rows.

        Returns:
            Groups by columns.
        """
        other = table_of(self._rows.table.aligned(table, "the columns"))
        known = ~np.isnan(other.matrix)
        values, weights = np.where(known, other.matrix, 0.0), self._rows.weights

        def averaged(cells: Floats, codes: Integers) -> Floats:
            count = int(codes.max()) + 1
            with np.errstate(invalid="ignore"):
                return group_means(cells, weights, codes, count) / group_means(known, weights, codes, count)

        if standardize:
            as_one = np.minimum(self._codes, 0)
            centre = averaged(values, as_one)
            values = np.where(known, values - centre, 0.0)
            spread = np.sqrt(averaged(values**2, as_one))
            values /= np.where(spread > 1e-12 * np.abs(centre), spread, np.inf)
        return pd.DataFrame(averaged(values, self._codes), self._numbers, other.columns)

    @property
    def _numbers(self) -> pd.Index:
        return pd.RangeIndex(1, self.count + 1, name=self.noun)

    def _summary(self) -> tuple[str, dict[str, str]]:
        facts = {"rows": listed(map("{:,}".format, self.sizes), 12), "explained": percent(self.explained)}
        return counted(self.count, self.noun), facts | ({"notes": " ".join(self.notes)} if self.notes else {})


def labels_of(codes: Integers, index: pd.Index, name: str) -> pd.Series:
    """Codes from 0 as numbers from 1, which are missing for a negative code."""
    return pd.Series(pd.arrays.IntegerArray(codes.astype(np.int64) + 1, codes < 0), index, name=name)


def numbered(points: Floats, weights: Floats, codes: Integers) -> Integers:
    """The same groups, counted from 0 by their mean in the first column."""
    count = int(codes.max()) + 1
    order = np.lexsort(group_means(points, weights, codes, count).T[::-1])
    return np.where(codes < 0, -1, np.argsort(order)[codes])


def _overlaps(old: Integers, new: Integers, count: int) -> Floats:
    shared = np.zeros((count, int(new.max()) + 1))
    np.add.at(shared, (old, new), 1)
    either = shared.sum(axis=1, keepdims=True) + shared.sum(axis=0) - shared
    return (shared / np.maximum(either, 1)).max(axis=1)
