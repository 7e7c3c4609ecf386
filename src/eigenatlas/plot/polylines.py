"""Many lines or rings in flat arrays."""

from dataclasses import dataclass

import numpy as np

from eigenatlas.arrays import Floats, Integers


@dataclass(frozen=True, eq=False)
class Polylines:
    """Runs of vertices, end to end: run ``i`` is ``xy[offsets[i]:offsets[i + 1]]``, of row ``rows[i]``."""

    xy: Floats
    offsets: Integers
    rows: Integers

    @classmethod
    def of(cls, xy: Floats, sizes: Integers, rows: Integers) -> "Polylines":
        return cls(xy, np.concatenate([[0], np.cumsum(sizes)]).astype(np.intp), rows)

    def take(self, runs: Integers) -> "Polylines":
        """These runs, in this order."""
        starts = self.offsets[runs]
        sizes = self.offsets[runs + 1] - starts
        vertices = np.arange(sizes.sum()) + np.repeat(starts - (np.cumsum(sizes) - sizes), sizes)
        return Polylines.of(self.xy.take(vertices, axis=0), sizes, self.rows[runs])
