"""Which columns of a table resemble which maps."""

from dataclasses import dataclass
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from eigenatlas.arrays import Floats
from eigenatlas.autocorrelation.columns import Columns
from eigenatlas.autocorrelation.sample import matched_rows
from eigenatlas.errors import InputError
from eigenatlas.notes import Setting
from eigenatlas.parallel import blocks
from eigenatlas.phrases import counted, listed
from eigenatlas.spatial.eigenmaps.fitted import maps_in
from eigenatlas.summaries import Summarized

FEWEST_ROWS = 4
MOST_SHOWN = 10


@dataclass(frozen=True, repr=False, eq=False)
class Screening(Summarized):
    """Every column regressed on every map. There are no p-values: the usual ones are far too small here.

    Attributes:
        table: The pairs that reach the floor, the strongest first: ``variable``, ``map``, ``r_squared``,
            ``correlation``, ``slope`` and the number of ``rows``.
        r_squared: Columns × maps, whether or not they reach the floor.
        together: Each column's R² on all the maps at once.
        floor: The least R² in `table`.
        notes: What was left out.

    Examples:
        >>> import pandas as pd
        >>> from eigenatlas import screen
        >>> maps = pd.DataFrame({"trend": [-2, -1, 0, 1, 2]})
        >>> screen(pd.DataFrame({"rain": [1, 2, 4, 4, 5]}), maps).together.round(2).to_dict()
        {'rain': 0.93}
    """

    table: pd.DataFrame
    r_squared: pd.DataFrame
    together: pd.Series
    floor: float
    notes: list[str]

    def _summary(self) -> tuple[str, dict[str, str]]:
        pairs = self.table.head(MOST_SHOWN).itertuples()
        title = f"Screening: {len(self.table):,} of {counted(self.r_squared.size, 'pair')} reach R² {self.floor:g}"
        return title, {f"{pair.variable} on {pair.map}": f"{pair.r_squared:.3f}" for pair in pairs}


def screen(table: Any, maps: Any, floor: float = 0.1) -> Screening:
    """Regress every numeric column on every map, one pair at a time, and list the pairs that fit best.

    This describes, and does not test. Two unrelated patterns that are both smooth often correlate strongly,
    so ordinary p-values would be far too small. Each column uses the rows where it and the maps have values.

    Args:
        table: A DataFrame, Series or array. Labelled rows are matched to the maps by label.
        maps: Fitted eigenvector maps or `PCoA`, or a table of maps.
        floor: The least R² of a pair that is listed.

    Returns:
        The pairs that reach the floor, and the R² of every pair.

    Examples:
        >>> import pandas as pd
        >>> from eigenatlas import screen
        >>> maps = pd.DataFrame({"trend": [-2, -1, 0, 1, 2], "bump": [-1, 0, 2, 0, -1]})
        >>> screen(pd.DataFrame({"rain": [1, 2, 4, 4, 5]}), maps)
        Screening: 1 of 2 pairs reach R² 0.1
          rain on trend  0.926
    """
    check_floor(floor)
    notes = []
    if isinstance(table, pd.DataFrame):
        numeric = np.array([dtype.kind in "biuf" for dtype in table.dtypes], dtype=bool)
        if text := [name for name, dtype in table.dtypes[~numeric].items() if dtype.name != "geometry"]:
            notes.append(f"Not screened, as not numeric: {listed(text, 20)}.")
        table = table.loc[:, numeric]
    columns, patterns = Columns.of(table), Columns.of(maps_in(maps))
    order = matched_rows(columns, patterns.index, len(patterns.values), "the maps")
    mapped = patterns.complete()
    basis = _Basis.of(patterns.values[mapped])
    parts = blocks(len(columns.names), max(4, 2**22 // len(order)))
    fits = [basis.fit(columns.values[:, part].T.take(order[mapped], axis=1)) for part in parts]
    correlations, slopes, together, rows = map(np.concatenate, zip(*fits, strict=True))
    if len(unusable := columns.names[np.isnan(together)]):
        notes.append(
            f"Not screened, as constant or nearly empty where there are maps: {listed(unusable, 20)}."
        )
    squares = correlations**2
    column, pattern = np.nonzero(squares >= floor)
    pairs = {
        "variable": columns.names[column],
        "map": patterns.names[pattern],
        "r_squared": squares[column, pattern],
        "correlation": correlations[column, pattern],
        "slope": slopes[column, pattern],
        "rows": rows[column],
    }
    return Screening(
        pd.DataFrame(pairs).sort_values("r_squared", ascending=False, kind="stable", ignore_index=True),
        pd.DataFrame(squares, columns.names, patterns.names),
        pd.Series(together, columns.names, name="together"),
        float(floor),
        notes,
    )


def check_floor(floor: Any) -> None:
    if isinstance(floor, bool) or not isinstance(floor, Real) or not 0 <= float(floor) <= 1:
        raise InputError(Setting("floor"), f" is an R², so it must be from 0 to 1, not {floor!r}.")


@dataclass(frozen=True, eq=False)
class _Basis:
    """Centred maps as columns, and their cross-products."""

    maps: Floats
    products: Floats

    @classmethod
    def of(cls, maps: Floats) -> "_Basis":
        if len(maps) < FEWEST_ROWS:
            raise InputError(f"Screening needs maps with values in {FEWEST_ROWS} rows, not {len(maps)}.")
        centred = maps - maps.mean(axis=0)
        return cls(centred, centred.T @ centred)

    def fit(self, values: Floats) -> tuple[Floats, Floats, Floats, Any]:
        """For each row of ``values``, which is overwritten: correlations, slopes, joint R² and count."""
        gaps = np.isnan(values)
        rows = values.shape[1] - gaps.sum(axis=1)
        varies = (np.fmax.reduce(values, axis=1) > np.fmin.reduce(values, axis=1)) & (rows >= FEWEST_ROWS)
        values[gaps] = 0
        # A power of two scales without error, and keeps the squares of any units within range.
        exponents = np.frexp(np.abs(values).max(axis=1, keepdims=True))[1]
        np.ldexp(values, -exponents, out=values)
        values -= (values.sum(axis=1) / np.maximum(rows, 1))[:, None]
        values[gaps] = 0
        cross, squares = values @ self.maps, np.einsum("ij,ij->i", values, values)
        lengths, together = np.full(cross.shape, np.nan), np.full(len(values), np.nan)
        whole = varies & (rows == values.shape[1])
        for chosen in (whole, *np.flatnonzero(varies & ~whole)[:, None]):
            products = self.products if chosen is whole else self._without(gaps[chosen[0]])
            # A map that is constant where a column has values, but for rounding, says nothing about it.
            flat = products.diagonal() <= 1e-12 * self.products.diagonal()
            lengths[chosen] = length = np.sqrt(np.where(flat, np.inf, products.diagonal()))
            inverse = np.linalg.pinv(products / np.outer(length, length), 1e-10, hermitian=True)
            scaled = cross[chosen] / length
            together[chosen] = np.einsum("ij,ij->i", scaled @ inverse, scaled) / squares[chosen]
        correlations = cross / (lengths * np.sqrt(squares)[:, None])
        with np.errstate(over="ignore"):
            slopes = np.ldexp(cross / lengths**2, exponents)
        return correlations.clip(-1, 1), slopes, together.clip(0, 1), rows

    def _without(self, gaps: Any) -> Floats:
        """The centred cross-products over the other rows, from the few that are taken out."""
        removed = self.maps[gaps]
        sums = removed.sum(axis=0)
        return self.products - removed.T @ removed - np.outer(sums, sums) / (len(gaps) - len(removed))
