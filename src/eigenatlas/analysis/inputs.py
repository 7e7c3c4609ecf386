"""What a method is given: some rows, the plan for them, and their neighbours."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, Generic, Self, TypeVar

import pandas as pd

from eigenatlas.analysis.first_pass import Totals
from eigenatlas.analysis.methods import Method
from eigenatlas.analysis.plan import Plan
from eigenatlas.analysis.rows import FitRows, RowCounts
from eigenatlas.analysis.settings import Settings, SharedSettings
from eigenatlas.data.codebook import Codebook
from eigenatlas.data.dataset import Dataset
from eigenatlas.data.parsing import as_read_by
from eigenatlas.linalg.null import Null
from eigenatlas.pca import survey_weights

if TYPE_CHECKING:
    from eigenatlas.weights import Weights

S = TypeVar("S", bound=SharedSettings, covariant=True)


@dataclass(eq=False)
class Inputs(Generic[S]):
    """Everything that follows from the rows is worked out when it is first asked for.

    Attributes:
        dataset: All the rows of a table in memory. Of a streamed one, its first rows, a batch or a sample.
            It is read as the codebook says, so codes for missing values are gaps.
        original: The same rows as they were given.
        settings: The options as they were given.
        method: The method that they name.
        plan: How the rows become values, with its steps fitted.
        notes: The analysis's notes, to which a method or a finding adds its own.
        total_rows: How many rows the whole table has.
        is_whole: Whether ``dataset`` is the whole table.
        totals: The sums of a streamed table's rows.
    """

    dataset: Dataset
    original: pd.DataFrame
    settings: S
    method: Method[Any]
    plan: Plan
    notes: list[str]
    total_rows: int
    is_whole: bool
    totals: Totals | None = None

    def of_rows(self, table: pd.DataFrame) -> Self:
        """The same for other rows of a streamed table."""
        return replace(
            self, dataset=replace(self.dataset, table=as_read_by(self.codebook, table)), original=table
        )

    @property
    def codebook(self) -> Codebook:
        return self.plan.codebook

    @cached_property
    def measured(self) -> pd.DataFrame:
        """The variables before any step."""
        return self.plan.measured(self.dataset)

    @cached_property
    def values(self) -> pd.DataFrame:
        """The variables after the steps."""
        return self.prepared(self.measured)

    def prepared(self, values: pd.DataFrame) -> pd.DataFrame:
        """Measured values after the steps."""
        for step in self.plan.steps:
            values = step.transform(values)
        return values

    @cached_property
    def _selection(self) -> tuple[FitRows, RowCounts]:
        return self.plan.select_rows(self.dataset.table, self.values, self.plan.offered(self.dataset.table))

    @property
    def row_counts(self) -> RowCounts:
        """Why rows of the whole table are outside the fit."""
        return self._selection[1] if self.totals is None else self.totals.counts

    @cached_property
    def fit_rows(self) -> FitRows:
        """Which of these rows are in the fit. A method may narrow them."""
        return self.eligible_rows

    @cached_property
    def eligible_rows(self) -> FitRows:
        """Which of these rows are offered to the method, with weights whose mean over the whole table is 1."""
        rows = self._selection[0]
        if rows.weights is None:
            return rows
        if self.totals is None:
            return FitRows(rows.used, survey_weights(rows.weights))
        return FitRows(rows.used, rows.weights * (self.totals.moments.rows / self.totals.moments.weight))

    @property
    def neighbour_settings(self) -> S:
        """The settings less a kernel that the method takes for itself."""
        if self.method.has_own_kernel:
            return replace(self.settings, kernel=None, bandwidth=None, adaptive=None)
        return self.settings

    @cached_property
    def weights(self) -> "Weights":
        """The rows' neighbours."""
        from eigenatlas.analysis.neighbours import build_weights

        return build_weights(self.dataset.table, self.neighbour_settings, self.notes)

    @cached_property
    def null(self: "Inputs[Settings]") -> Null:
        """What chance looks like among all these rows. The PCA's ``null_`` is that of the rows of the fit."""
        from eigenatlas.analysis.nulls import choose_null

        return choose_null(self)

    @property
    def has_weights(self) -> bool:
        """Whether anything has needed the neighbours so far."""
        return "weights" in vars(self)

    def add_notes(self, notes: list[str]) -> None:
        """Add those that are new. Several estimators may say the same of the same rows."""
        self.notes += [note for note in notes if note not in self.notes]
