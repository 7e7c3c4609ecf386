"""Whether a table follows the same places through time, and by which columns."""

from collections.abc import Iterator, Mapping
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from eigenatlas.arrays import Integers
from eigenatlas.data.codebook import ColumnChoices, Entry, Role
from eigenatlas.data.dataset import Dataset
from eigenatlas.data.draft.identifiers import CODE_WORDS, ID_WORDS, PLACE_WORDS
from eigenatlas.data.draft.measurements import SAMPLE_ROWS
from eigenatlas.data.draft.roles import Roles
from eigenatlas.data.draft.surveys import find_times, is_named_as_time
from eigenatlas.data.frames import is_numeric
from eigenatlas.data.names import words
from eigenatlas.data.periods import MOST_PERIODS, Periods
from eigenatlas.data.places import key_codes, shape_codes
from eigenatlas.errors import InputError
from eigenatlas.notes import Setting
from eigenatlas.phrases import listed

# A report shows the cells of a column that nobody named only if they are the names of places.
PUBLIC_WORDS = PLACE_WORDS | {
    "city",
    "town",
    "village",
    "site",
    "station",
    "nation",
    "economy",
    "area",
    "geo",
}
# An area in numbers is a size.
KEY_WORDS = (PUBLIC_WORDS - {"area"}) | ID_WORDS | CODE_WORDS | {"firm", "unit", "plot", "school", "subject"}
# With less than these, a key and a time could tell the rows apart by chance.
PLACES_PER_PERIOD, PERIODS_PER_PLACE, LEAST_SHARE_SEEN = 3, 1.2, 0.2
MOST_PAIRED_KEYS = 6


def find_panel(dataset: Dataset, choices: ColumnChoices, said: Mapping[str, Entry], roles: Roles) -> None:
    """Fill in the columns of the period and of the place. Rows get their names from both."""
    if Role.PERIOD not in choices.named:
        return
    table, asked = dataset.table, roles[Role.PERIOD]
    for columns in [asked] if asked else _times(dataset, said, roles):
        if not asked and table[columns[0]].nunique() * PLACES_PER_PERIOD > len(table):
            continue
        periods = Periods.of(table[columns])
        if asked:
            _require_periods(periods, columns)
        if periods is None or len(periods) < 2:
            continue
        key = _find_key(dataset, roles, columns, periods)
        if not asked and not _is_panel(dataset, key, periods):
            continue
        roles[Role.PERIOD], roles[Role.PLACE] = columns, key
        roles[Role.TIME] = list(dict.fromkeys([*roles[Role.TIME], *columns]))
        names = roles[Role.ID] or (key if _are_public(dataset, key) else [])
        if names and table[names].duplicated().any():
            roles[Role.ID] = list(dict.fromkeys([*names, *columns]))
        return


def _require_periods(periods: Periods | None, columns: list[str]) -> None:
    if periods is None:
        raise InputError(
            Setting("time"),
            f" cannot tell the order of the periods in {listed(columns)}. Number or date them.",
        )
    if not 2 <= len(periods) <= MOST_PERIODS:
        raise InputError(
            Setting("time"),
            f" takes from 2 to {MOST_PERIODS} periods, and there are {len(periods):,} in {listed(columns)}.",
            " Name a coarser column, such as the year." * (len(periods) > MOST_PERIODS),
        )


def _times(dataset: Dataset, said: Mapping[str, Entry], roles: Roles) -> Iterator[list[str]]:
    """Each column that may be the time, and then a year together with its quarter or month."""
    table = dataset.table
    free = {
        name: dtype
        for name, dtype in table.dtypes.items()
        if (dtype.kind == "M" or is_named_as_time(name))
        and Role.IGNORE not in said.get(name, Entry(name)).roles
    }
    numeric = find_times(table, [name for name, dtype in free.items() if is_numeric(dtype)])
    names = list(
        dict.fromkeys([*roles[Role.TIME], *numeric, *(name for name in free if not is_numeric(free[name]))])
    )
    names = [name for name in names if _can_be_key(table[name])]
    for year, part in combinations(sorted(numeric, key=lambda name: -table[name].max()), 2):
        yield [year, part]
    yield from ([name] for name in names)


def _can_be_key(column: pd.Series) -> bool:
    first = column.head(1_000).dropna()
    return column.dtype.name != "geometry" and len(first) > 0 and pd.api.types.is_scalar(first.iloc[0])


def _is_code(column: pd.Series) -> bool:
    return not KEY_WORDS.isdisjoint(words(str(column.name))[-1:]) and bool((column.dropna() % 1 == 0).all())


def _find_key(dataset: Dataset, roles: Roles, times: list[str], periods: Periods) -> list[str]:
    """The columns that say which place a row is, if any do."""
    table = dataset.table
    named = [name for name in roles[Role.ID] if name not in times]
    joined = [] if dataset.join_key is None else [dataset.join_key]
    others = [
        name
        for name, dtype in table.dtypes.items()
        if name not in (*times, *roles[Role.TIME], *dataset.coordinates)
        and (not is_numeric(dtype) or _is_code(table[name]))
        and _can_be_key(table[name])
    ]
    others.sort(
        key=lambda name: (
            is_numeric(table[name].dtype),
            not _are_public(dataset, [name]),
            "code" in words(name),
        )
    )
    pairs, too_fine = map(list, combinations(others[:MOST_PAIRED_KEYS], 2)), set[str]()
    for key in filter(None, [named, joined, *([name] for name in others), *pairs]):
        # The first rows rule most candidates out, and a pair is finer than either of its columns.
        if too_fine.intersection(key) or not _tells_apart(key_codes(table[key].head(SAMPLE_ROWS)), periods):
            continue
        codes = key_codes(table[key], sort=False)
        if _tells_apart(codes, periods):
            if _are_crossed(codes, periods):
                return key
            too_fine.update(key if len(key) == 1 else ())
    # Several samples of a place in one period: only the user's word, or the shapes, can say so.
    by_shape = None if dataset.shapes is None else shape_codes(dataset.shapes)
    public = [] if by_shape is None else [[name] for name in others if _are_public(dataset, [name])]
    for key in filter(None, [named, joined, *public]):
        codes = key_codes(table[key])
        if _are_crossed(codes, periods) and (dataset.shapes is None or _go_together(codes, by_shape)):
            return key
    return []


def _go_together(codes: Integers, by_shape: Integers | None) -> bool:
    """Whether each key has one shape, and each shape one key."""
    if by_shape is None:
        return False
    pairs = pd.DataFrame({"key": codes, "shape": by_shape})[(codes >= 0) & (by_shape >= 0)].drop_duplicates()
    return pairs["key"].is_unique and pairs["shape"].is_unique


def _is_panel(dataset: Dataset, key: list[str], periods: Periods) -> bool:
    shapes = dataset.shapes
    if key:
        return shapes is None or _stay_put(key_codes(dataset.table[key]), shapes)
    codes = None if shapes is None else shape_codes(shapes)
    return codes is not None and _are_crossed(codes, periods)


def _stay_put(codes: Integers, shapes: Any) -> bool:
    """Whether the keys are of places, whose shapes may be redrawn, and not of things that travel."""
    corners = shapes.bounds.iloc[:, :2].set_axis(codes)
    own = corners.groupby(level=0).std().median().sum()
    return not own > 0.5 * corners.std().sum() / np.sqrt(codes.max() + 1)


def _tells_apart(codes: Integers, periods: Periods) -> bool:
    """Whether no key has two rows in one period, among as many of the first rows as there are codes."""
    times = periods.codes[: len(codes)]
    return bool(pd.Index((codes * len(periods) + times)[(codes >= 0) & (times >= 0)]).is_unique)


def _cells(codes: Integers, periods: Periods) -> int:
    """How many combinations of place and period occur."""
    known = (codes >= 0) & (periods.codes >= 0)
    return len(pd.unique(codes[known] * len(periods) + periods.codes[known]))


def _are_crossed(codes: Integers, periods: Periods) -> bool:
    """Whether most rows have a place, and places recur while periods hold several of them."""
    cells, places = _cells(codes, periods), len(pd.unique(codes[codes >= 0]))
    least = max(
        PLACES_PER_PERIOD * len(periods), PERIODS_PER_PLACE * places, LEAST_SHARE_SEEN * places * len(periods)
    )
    return bool((codes >= 0).mean() > 0.5 and cells >= least)


def _are_public(dataset: Dataset, key: list[str]) -> bool:
    return all(name == dataset.join_key or not PUBLIC_WORDS.isdisjoint(words(name)) for name in key)
