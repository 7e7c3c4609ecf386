"""What the tests return."""

from collections.abc import Hashable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from eigenatlas.autocorrelation.sample import ISOLATED, UNDEFINED
from eigenatlas.phrases import counted
from eigenatlas.summaries import Summarized

NOT_SIGNIFICANT, NOT_TESTED = "Not significant", "Not tested"
BANDS = (0.05, 0.01, 0.001, 0.0001)
CORRECTION_PHRASES = {"fdr": "false discovery rate", "bonferroni": "Bonferroni", None: "uncorrected"}
MOST_COLUMNS_SHOWN = 12


@dataclass(frozen=True, repr=False, eq=False)
class GlobalResult(Summarized):
    """Moran's I or Geary's c. Each number is a float for one column, and a Series by column for a table.

    Attributes:
        method: The name of the statistic.
        table: One row per column of the input, with the five numbers below.
        is_table: Whether the input was a table.
        permutations: The number of permutations behind `p_value`, or 0 if it is an approximation.
        alternative: The tail or tails tested.
        notes: Sentences on what was left out.
        normal: Whether `p_value` comes from `z` and the normal distribution.

    Examples:
        >>> import eigenatlas as ea
        >>> line = ea.weights.distance_band([[position, 0] for position in range(8)])
        >>> ea.moran([1, 2, 3, 4, 5, 6, 7, 8], line).table.columns.tolist()
        ['statistic', 'expectation', 'variance', 'z', 'p_value']
    """

    method: str
    table: pd.DataFrame
    is_table: bool
    permutations: int
    alternative: str
    notes: list[str]
    normal: bool = False

    @property
    def statistic(self) -> Any:
        """The observed value."""
        return self._column("statistic")

    @property
    def expectation(self) -> Any:
        """Its mean over all arrangements of the values on the map."""
        return self._column("expectation")

    @property
    def variance(self) -> Any:
        """Its variance over those arrangements."""
        return self._column("variance")

    @property
    def z(self) -> Any:
        """Standard deviations from the expectation, positive where neighbours are alike."""
        return self._column("z")

    @property
    def p_value(self) -> Any:
        """The chance of so extreme a value if the values lay on the map at random."""
        return self._column("p_value")

    def _column(self, name: str) -> Any:
        return self.table[name] if self.is_table else float(self.table[name].iloc[0])

    def _summary(self) -> tuple[str, dict[str, str]]:
        approximation = "normal approximation" if self.normal else "approximate permutation test"
        source = counted(self.permutations, "permutation") if self.permutations else approximation
        test = {"test": f"{self.alternative}, {source}", **_note_facts(self.notes)}
        if not self.is_table:
            facts = {name: f"{value:.4g}" for name, value in self.table.iloc[0].items()}
            return _title(self.method, self.table.index[0]), facts | test
        shown = self.table.head(MOST_COLUMNS_SHOWN).itertuples()
        facts = {
            str(row.Index): f"{row.statistic:7.4f}  z = {row.z:.2f}, p = {row.p_value:.3g}" for row in shown
        }
        if len(self.table) > MOST_COLUMNS_SHOWN:
            facts["…"] = f"{len(self.table) - MOST_COLUMNS_SHOWN:,} more in .table"
        return f"{self.method} of {counted(len(self.table), 'column')}", facts | test


@dataclass(frozen=True, repr=False, eq=False)
class LocalResult(Summarized):
    """A test of every row.

    Attributes:
        method: The name of the statistic.
        name: The name of the column, or None if there were several or it had none.
        table: One row per row of the input, in its order: the statistic, ``p_value`` and ``cluster``.
            The p-values are not adjusted; the correction is in `cutoff`.
        labelled: Whether the values or the map had row labels. If not, the rows go by position.
        cutoff: The p-value at or below which a row is significant.
        alpha: The error rate asked for.
        correction: ``"fdr"``, ``"bonferroni"`` or None.
        notes: Sentences on what was left out, and on limits that the test met.

    Examples:
        >>> import numpy as np
        >>> import eigenatlas as ea
        >>> sites = np.random.default_rng(0).random((30, 2))
        >>> ea.neighbor_match(sites, sites).table.columns.tolist()
        ['matches', 'p_value', 'cluster']
    """

    method: str
    name: Hashable
    table: pd.DataFrame
    labelled: bool
    cutoff: float
    alpha: float
    correction: str | None
    notes: list[str]

    @property
    def is_tested(self) -> bool:
        """Whether there are p-values. If not, ``cluster`` describes every row."""
        return not np.isnan(self.cutoff)

    @property
    def counts(self) -> pd.Series:
        """The number of rows in each class of ``cluster``, in the order of a legend."""
        return self.table["cluster"].value_counts(sort=False)

    @property
    def significance(self) -> pd.Series:
        """Each significant row's band of p-value, from the cutoff down; the others keep their ``cluster``."""
        if not self.is_tested:
            rows = self.table["cluster"].where(self.table["cluster"].isin([ISOLATED, UNDEFINED]))
            return (
                rows.cat.set_categories([NOT_TESTED, ISOLATED, UNDEFINED])
                .fillna(NOT_TESTED)
                .rename("significance")
            )
        # Only significant rows get a band, so one above the cutoff would look empty although p-values lie in it.
        shown = float(f"{self.cutoff:.3g}")
        levels = np.array([shown, *(level for level in BANDS if level < shown)])
        clusters = self.table["cluster"].array
        others = [name for name in (NOT_SIGNIFICANT, ISOLATED, UNDEFINED) if name in clusters.categories]
        categories = [*(f"p ≤ {np.format_float_positional(level)}" for level in levels), *others]
        codes = clusters.set_categories(categories).codes
        bands = np.searchsorted(-levels[1:], -self.table["p_value"].to_numpy(), side="right")
        classes = pd.Categorical.from_codes(np.where(codes < 0, bands, codes), categories)
        return pd.Series(classes, self.table.index, name="significance")

    def _test_facts(self) -> dict[str, str]:
        return {
            "cutoff": f"p ≤ {self.cutoff:.3g} ({CORRECTION_PHRASES[self.correction]}, α = {self.alpha:g})"
        }

    def _summary(self) -> tuple[str, dict[str, str]]:
        counts = {
            str(label): f"{count:,}"
            for label, count in self.counts.items()
            if count or label not in (ISOLATED, UNDEFINED)
        }
        test = self._test_facts() if self.is_tested else {}
        return _title(self.method, self.name), counts | test | _note_facts(self.notes)


@dataclass(frozen=True, repr=False, eq=False)
class PermutedResult(LocalResult):
    """A `LocalResult` whose p-values come from random draws of each row's neighbours.

    Attributes:
        permutations: The number of draws. Rows far from significance may have stopped before it.
        smallest_p: The smallest p-value that so many draws can give.
        alternative: The tail or tails tested.

    Examples:
        >>> import eigenatlas as ea
        >>> line = ea.weights.distance_band([[position, 0] for position in range(8)])
        >>> ea.local_geary([1, 2, 3, 4, 5, 6, 7, 8], line, permutations=99).smallest_p
        0.02
    """

    permutations: int
    smallest_p: float
    alternative: str

    def _test_facts(self) -> dict[str, str]:
        test = f"{self.alternative}, {counted(self.permutations, 'permutation')}"
        return super()._test_facts() | {"test": test}


@dataclass(frozen=True, repr=False, eq=False)
class LocalMoran(PermutedResult):
    """A `PermutedResult` with what a Moran scatter plot needs; its table also has the column ``lag``.

    Attributes:
        standardized: The values as z-scores, NaN for the rows that are not tested.
        slope: The least-squares slope of the lag on them, which with ``style="row"`` is Moran's I.

    Examples:
        >>> import eigenatlas as ea
        >>> line = ea.weights.distance_band([[position, 0] for position in range(8)])
        >>> round(ea.local_moran([1, 2, 3, 4, 5, 6, 7, 8], line, permutations=99).slope, 4)
        0.8333
    """

    standardized: pd.Series
    slope: float


def _title(method: str, name: Hashable) -> str:
    return method if name is None else f"{method} of {name}"


def _note_facts(notes: list[str]) -> dict[str, str]:
    return {"notes": " ".join(notes)} if notes else {}
