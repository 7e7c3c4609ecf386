"""What a fit needs of a block of rows, in a form that adds up."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from eigenatlas.arrays import Floats
from eigenatlas.errors import InputError
from eigenatlas.linalg.moments import Moments
from eigenatlas.linalg.rows import count_cells, subset
from eigenatlas.linalg.solvers import NotFiniteError
from eigenatlas.notes import Setting
from eigenatlas.pca.sample import RowSample
from eigenatlas.pca.tables import Table, refuse_gaps, refuse_infinite


@dataclass(frozen=True, eq=False)
class BlockSums:
    """The moments of the complete rows, a sample, how many rows have gaps, and the bad cells of each column."""

    moments: Moments
    sample: RowSample
    incomplete: int = 0
    gaps: Any = 0
    infinite: Any = 0

    @classmethod
    def of(cls, table: Table, weights: Floats | None, start: int) -> "BlockSums":
        moments, sample = Moments.of(table.matrix, weights), RowSample.of(table.matrix, weights, start)
        if moments.finite:
            return cls(moments, sample)
        by_row, by_column = count_cells(table.matrix, np.isnan)
        keep = by_row == 0
        moments = Moments.of(subset(table.matrix, keep), None if weights is None else weights[keep])
        return cls(moments, sample, int((~keep).sum()), by_column, count_cells(table.matrix, np.isinf)[1])

    def __add__(self, other: "BlockSums") -> "BlockSums":
        counts = self.incomplete + other.incomplete, self.gaps + other.gaps, self.infinite + other.infinite
        return BlockSums(self.moments.merge(other.moments), self.sample + other.sample, *counts)

    def check(self, columns: pd.Index, missing: str) -> None:
        """Refuse the cells that a fit from moments cannot take."""
        refuse_infinite(np.asarray(self.infinite), columns)
        if self.incomplete and missing == "raise":
            refuse_gaps(self.incomplete, self.gaps, columns)
        if self.incomplete and missing == "impute":
            raise InputError(
                "Imputing needs all rows at once. Use fit on a table in memory, or ",
                Setting("missing", "drop"),
                ".",
            )
        if not self.moments.finite:
            raise NotFiniteError
