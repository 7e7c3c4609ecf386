"""The steps that prepare the variables. A new one is a file here, and an entry in `registry`."""

from collections.abc import Sequence
from typing import Any, ClassVar, Protocol, Self

import pandas as pd

from eigenatlas.data.source import Mergeable


class Step(Protocol):
    """One stage of preparation, from a table of numbers to another with the same rows.

    It learns from a summary of its input. Summaries of batches merge, so a streamed table gives the same step as
    one in memory.

    Attributes:
        stored_attributes: What it learns. A saved model holds these and the arguments of its class.

    A step that sets ``weighs_rows`` is also given the rows' weights to summarise, or None if they have none.
    """

    stored_attributes: ClassVar[tuple[str, ...]]

    @property
    def notes_(self) -> Sequence[str]:
        """What the fitted step does."""
        ...

    def summarize(self, values: pd.DataFrame, /) -> Mergeable:
        """What it needs to know of these rows."""
        ...

    def fit_summary(self, summary: Any, columns: pd.Index, /) -> Self:
        """Learn from the summary of all rows."""
        ...

    def transform(self, values: pd.DataFrame, /) -> pd.DataFrame: ...
