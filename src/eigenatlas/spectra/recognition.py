"""Finding the bands among a table's columns."""

from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from eigenatlas.errors import InputError
from eigenatlas.notes import Setting
from eigenatlas.phrases import counted, listed
from eigenatlas.spectra import heuristics
from eigenatlas.spectra.arrangement import Arrangement
from eigenatlas.spectra.axis import Axis
from eigenatlas.spectra.headings import Run, names_axis, numbered_runs, unit_in


def find_axis(
    columns: Any,
    force: bool = False,
    *,
    axis: Any = None,
    unit: str | None = None,
    arrangement: Arrangement | None = None,
) -> Axis | None:
    """The spectral axis of a table with one spectrum per row, or None if it holds no spectra.

    The bands are a long run of columns headed by rising or falling numbers. Years, survey items and other
    numbered variables are not taken for bands.

    >>> find_axis(["id", "fat", *(f"{nm} nm" for nm in range(1100, 1200, 2))]).description
    '50 bands from 1100 to 1198 nm'
    >>> find_axis(["country", *range(1960, 2025)]) is None
    True

    Args:
        columns: The table, whose values then help to decide. Column names alone are judged by themselves.
        force: Take the table for spectra in any case. Without numbered columns, every numeric one is a band.
        axis: Positions in place of the header's: the first and the last, as ``"1100:2300"`` or a pair, or
            one for each band. It implies ``force``.
        unit: The unit of the positions, such as ``"nm"`` or ``"cm-1"``. It implies ``force``.
        arrangement: What `arranged` returned with the table. By default, what `arrange` left on it.

    Returns:
        The `Axis`, or None.
    """
    table = columns if isinstance(columns, pd.DataFrame) else None
    names = pd.Index(columns if table is None else table.columns)
    force = force or axis is not None or bool(unit)
    if not force and len(names) < heuristics.FEWEST_NAMED:
        return None
    runs = numbered_runs(names)
    if arrangement is None and table is not None:
        arrangement = Arrangement.of(table)
    found = _recognised(runs, names, table, arrangement is not None and arrangement.rearranged)
    if found is None and force:
        found = _forced(runs, names, table)
    return None if found is None else found.overridden(axis, unit)


def axis_of(variables: pd.Index, axis: Any = None) -> Axis:
    """The axis of columns that are all bands, in their order.

    ``axis`` is an `Axis` that has them, positions as `find_axis` takes them, or None to read their names.
    """
    if isinstance(axis, Axis):
        return _matched(axis, variables)
    if isinstance(variables, pd.RangeIndex) and variables.start == 0 and variables.step == 1:
        return Axis(variables, np.arange(float(len(variables))), counts_bands=True).overridden(axis)
    runs = numbered_runs(variables, lenient=False)
    headed = runs and len(runs[0].values) == len(variables)
    return (_axis(runs[0], variables, "") if headed else _counted(variables)).overridden(axis)


def require_only_bands(variables: pd.Index, in_order: bool) -> None:
    """Refuse sample information among the bands and, if asked, bands out of the order of their axis."""
    runs = [] if isinstance(variables, pd.RangeIndex) else numbered_runs(variables, lenient=False)
    if not runs or len(runs[0].values) == len(variables):
        return
    alike = {int(position) for run in runs if run.words == runs[0].words for position in run.positions}
    if len(alike) < max(0.8 * len(variables), heuristics.FEWEST_NAMED):
        return
    if others := [name for position, name in enumerate(variables) if position not in alike]:
        raise InputError(
            f"Beside the bands, the table has {counted(len(others), 'other column')}: "
            f"{listed(map(repr, others))}. Pick out the bands first, with eigenatlas.spectra.Bands."
        )
    if in_order:
        raise InputError("The bands are not in the order of their axis. Sort the columns by their position.")


def _recognised(
    runs: list[Run], names: pd.Index, table: pd.DataFrame | None, rearranged: bool
) -> Axis | None:
    for run in runs:
        if len(run.values) < heuristics.FEWEST_NAMED:
            break
        corner = _corner(run, names, table)
        sample = None if table is None else partial(heuristics.sampled, table, run.positions)
        # A first cell such as "Sample / wavelength" says what the bare numbers after it are.
        words = corner if corner and not run.words and "/" in corner else run.words
        if (rearranged and run is runs[0]) or heuristics.are_bands(run.values, words, sample):
            return _axis(run, names, corner)
    return None


def _forced(runs: list[Run], names: pd.Index, table: pd.DataFrame | None) -> Axis:
    numeric = names if table is None else names[[kind.kind in "fiu" for kind in table.dtypes]]
    if runs and len(runs[0].values) >= max(3, min(len(numeric) / 2, heuristics.FEWEST_POSITIONS)):
        return _axis(runs[0], names, _corner(runs[0], names, table))
    if len(numeric) < 3:
        raise InputError(
            f"Spectra need at least 3 bands, but the table has {counted(len(numeric), 'numeric column')}. "
            "If each column is a spectrum, use ",
            Setting("transpose", True),
            ".",
        )
    return _counted(numeric)


def _corner(run: Run, names: pd.Index, table: pd.DataFrame | None) -> str:
    """The first cell of the header, if it says what the numbers to its right are."""
    cells = [*names[: min(run.positions.min(), 1)], names.name, None if table is None else table.index.name]
    return next((cell for cell in cells if isinstance(cell, str) and names_axis(cell)), "")


def _axis(run: Run, names: pd.Index, corner: str) -> Axis:
    own = unit_in(run.words)
    counts = not own and heuristics.counts_bands(run.values)
    return Axis(names[run.positions], run.values, "" if counts else own or unit_in(corner), counts)


def _counted(names: pd.Index) -> Axis:
    return Axis(names, np.arange(1.0, len(names) + 1), counts_bands=True)


def _matched(axis: Axis, variables: pd.Index) -> Axis:
    if axis.columns.equals(variables):
        return axis
    wanted = axis.columns.isin(variables)
    if wanted.any() and axis.columns[wanted].equals(variables):
        return axis.keep(wanted)
    if len(axis) == len(variables) and (isinstance(variables, pd.RangeIndex) or not wanted.any()):
        return Axis(variables, axis.values, axis.unit, axis.counts_bands, axis.breaks)
    unknown = variables[~variables.isin(axis.columns)]
    cause = f"lacks {listed(map(repr, unknown))}" if len(unknown) else "has them in another order"
    raise InputError(
        f"There are {counted(len(variables), 'band')}, and the axis of {axis.description} {cause}."
    )
