"""Rows as the pixels of an image: those of a raster, or those of a table whose x and y form a grid."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from eigenatlas.arrays import Floats, Integers
from eigenatlas.data.draft.coordinates import AXIS_PATTERNS
from eigenatlas.data.frames import is_numeric
from eigenatlas.data.grid import Grid
from eigenatlas.data.names import words

# As shares of a step and of the grid: how far a stage may miss its mark, and how much of it must be measured.
JITTER, FILLED = 0.1, 0.4
UNITS = ("µm", "μm", "um", "µ", "mm", "nm", "px", "pixel")


@dataclass(frozen=True, eq=False)
class Pixels:
    """``positions`` has each row's place in the grid, and ``names`` its x and y. A raster needs neither."""

    grid: Grid
    positions: Integers | None = None
    names: tuple[str, ...] = ()

    @classmethod
    def of_table(cls, table: pd.DataFrame) -> "Pixels | None":
        """The rows' places, if no two share one and they fill much of an even grid. The highest y is on top.

        >>> table = pd.DataFrame([(x, y) for y in (0, 5, 10) for x in (1, 2, 3)], columns=["X (µm)", "Y (µm)"])
        >>> Pixels.of_table(table).image(table["Y (µm)"])[:, 0].tolist()
        [10.0, 5.0, 0.0]
        """
        names = [_axis_column(table, axis) for axis in "xy"]
        if None in names:
            return None
        x, y = (table[name].to_numpy(float, na_value=np.nan) for name in names)
        if (across := _steps(x)) is None or (down := _steps(-y)) is None:
            return None
        (columns, dx), (lines, dy) = across, down
        height, width = int(lines.max()) + 1, int(columns.max()) + 1
        positions = lines * width + columns
        if len(table) < FILLED * height * width or not pd.Index(positions).is_unique:
            return None
        transform = (dx, 0, x.min() - dx / 2, 0, -dy, y.max() + dy / 2)
        return cls(Grid(height, width, transform), positions, tuple(map(str, names)))

    def image(self, values: Any) -> Floats:
        """The rows' numbers as lines × columns, and × variables if they are a table. NaN is where no row lies."""
        values = np.asarray(values, dtype=float)
        if self.positions is not None:
            rows, values = values, np.full((self.grid.size, *values.shape[1:]), np.nan)
            values[self.positions] = rows
        return self.grid.image(values)


def _axis_column(table: pd.DataFrame, axis: str) -> Any:
    for name, dtype in table.dtypes.items():
        if axis in str(name).casefold() and is_numeric(dtype):
            spelling = "".join(word for word in words(str(name)) if word not in UNITS)
            if AXIS_PATTERNS[axis].fullmatch(spelling) and not any(map(str.isdigit, str(name))):
                return name
    return None


def _steps(values: Floats) -> tuple[Integers, float] | None:
    """How many even steps each value lies above the lowest, and the length of one."""
    gaps = np.diff(np.unique(values))
    if not np.isfinite(values).all() or len(gaps) < 2:
        return None
    wide = gaps[gaps > JITTER * gaps.max()]
    # Counting gap by gap keeps a step that was rounded in the file from adding up.
    count = np.rint(wide / np.quantile(wide, 0.25, method="lower")).sum()
    step = float(np.ptp(values) / count)
    exact = (values - values.min()) / step
    is_even = count >= 2 and np.abs(exact - np.rint(exact)).max() <= 2 * JITTER
    return (np.rint(exact).astype(np.intp), step) if is_even else None
