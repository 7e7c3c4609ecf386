"""A fit that can score other tables: its columns, its preparation steps and its estimator."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Protocol, Self

import numpy as np
import pandas as pd

from eigenatlas import spectra
from eigenatlas.analysis.roles import require_numeric
from eigenatlas.data.frames import as_frame
from eigenatlas.data.names import find_columns
from eigenatlas.data.shapes import require_shapes
from eigenatlas.errors import InputError
from eigenatlas.pca import PCA, RowDiagnostics, row_diagnostics
from eigenatlas.phrases import counted, listed
from eigenatlas.summaries import Summarized


class Step(Protocol):
    """One stage of preparation, from a table of numbers to another with the same rows."""

    def fit(self, table: pd.DataFrame, /) -> Self: ...

    def transform(self, table: pd.DataFrame, /) -> pd.DataFrame: ...


@dataclass(frozen=True, repr=False, eq=False)
class Model(Summarized):
    """What `save` stores and ``eigenatlas apply`` runs. Only a `GWPCA` in it holds rows of the data.

    Attributes:
        columns: The columns that a table must have.
        steps: The fitted preparation steps, in order.
        estimator: The fitted estimator that the prepared values go to.
        odd_alpha: The share of ordinary rows beyond each of the T² and Q limits.
    """

    columns: Sequence[str]
    steps: Sequence[Step]
    estimator: Any
    odd_alpha: float = 0.01

    @classmethod
    def of(cls, fitted: Any) -> "Model":
        """``fitted`` if it is a model, or else the model that only runs that estimator."""
        return (
            fitted
            if isinstance(fitted, Model)
            else cls([str(name) for name in fitted.variables_], [], fitted)
        )

    @property
    def has_bands(self) -> bool:
        """Whether the first step picks the columns, by their place on a spectral axis and not by name."""
        return bool(self.steps) and isinstance(self.steps[0], spectra.Bands)

    def columns_in(self, table: pd.DataFrame) -> list[str]:
        """The model's columns as ``table`` spells them."""
        return find_columns(self.columns, list(table.columns), "the table that the model is to score")

    def prepare(self, table: Any) -> pd.DataFrame:
        """The model's columns of ``table``, found by name and put through the stored steps.

        An array goes by position.
        """
        if isinstance(table, np.ndarray) and table.shape[1:] == (len(self.columns),):
            table = pd.DataFrame(table, columns=list(self.columns), copy=False)
        values = table = as_frame(table)
        if not self.has_bands:
            values = numbers_of(table, self.columns_in(table)).set_axis(list(self.columns), axis="columns")
        for step in self.steps:
            values = step.transform(values)
        return values.set_axis(self.estimator.variables_, axis="columns")

    def project(self, table: Any) -> pd.DataFrame:
        """The scores of ``table``'s rows, with its index. A row with a gap has none, unless the model imputes.

        A `GWPCA` also needs the rows' shapes, and a `SpatialPCA` needs nothing else.
        """
        method = type(self.estimator).__name__
        if method == "SpatialPCA":
            return self.estimator.project(require_shapes(as_frame(table), "A SpatialPCA model"))
        if method == "GWPCA":
            shapes = require_shapes(as_frame(table), "A GWPCA model")
            return self.estimator.project(self.prepare(table), geometry=shapes)
        return self.estimator.project(self.prepare(table))

    def apply(self, table: Any) -> pd.DataFrame:
        """The scores of new rows. For an ordinary PCA, also T², Q and whether the row is odd for this model."""
        if not isinstance(self.estimator, PCA):
            return self.project(table)
        values = self.prepare(table)
        diagnostics = row_diagnostics(self.estimator, values, alpha=self.odd_alpha, training=False)
        return pd.concat([self.estimator.project(values), diagnostic_columns(diagnostics)], axis="columns")

    def _summary(self) -> tuple[str, dict[str, str]]:
        return "Model", {
            "columns": f"{len(self.columns):,}: {listed(self.columns)}",
            "steps": listed((type(step).__name__ for step in self.steps), limit=None) or "none",
            "estimator": f"{type(self.estimator).__name__}, {counted(self.estimator.n_components_, 'component')}",
        }


def numbers_of(table: pd.DataFrame, columns: list[str]) -> pd.DataFrame:
    """Those columns as a plain DataFrame of NumPy numbers, copied only where they are stored otherwise."""
    require_numeric(table, columns)
    values = pd.DataFrame(table[columns], copy=False)
    # pandas copies the attributes at every operation, and they describe the file, not these values.
    values.attrs = {}
    others = {name: float for name, dtype in values.dtypes.items() if not _is_plain_number(dtype)}
    return values.astype(others) if others else values


def _is_plain_number(dtype: object) -> bool:
    return isinstance(dtype, np.dtype) and dtype.kind in "iuf"


def diagnostic_columns(diagnostics: RowDiagnostics) -> pd.DataFrame:
    """Row diagnostics under the names they have in a file of scores."""
    return diagnostics.table.rename(columns={"t2": "T2", "q": "Q"})


def require_names_apart(names: Sequence[str]) -> None:
    """Refuse component names that would be mistaken for the diagnostics beside them."""
    if taken := [name for name in names if name.casefold() in ("t2", "q", "odd")]:
        raise InputError(
            f"A component cannot be named {listed(taken)}: the scores have such a column already."
        )
