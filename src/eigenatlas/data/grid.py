"""Where the rows of a table lie, if they are the pixels of an image."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from eigenatlas.arrays import Floats, Integers


@dataclass(frozen=True)
class Grid:
    """Every pixel is a row, line after line from the top left. An empty pixel is a row of gaps.

    A row's position is its number in that order, from 0. It is the row's label in the tables of an analysis, also
    in the sample of a streamed one. A batch is always some whole lines, and its key ends in its first position.

    >>> grid = Grid(2, 3, (10, 0, 500, 0, -10, 80))
    >>> [each.tolist() for each in grid.pixels([1, 5])], [each.tolist() for each in grid.centres([5])]
    ([[0, 1], [1, 2]], [[525.0], [65.0]])
    >>> grid.image(np.arange(6)).tolist(), grid.lines(3, 3)
    ([[0, 1, 2], [3, 4, 5]], slice(1, 2, None))

    Attributes:
        height: The number of lines.
        width: The number of pixels in each.
        transform: ``(a, b, c, d, e, f)``, by which the corner of a pixel lies at x = a·column + b·line + c and
            y = d·column + e·line + f. None if the image is not placed in that way.
        crs: The coordinate reference system of x and y as WKT, or None.
    """

    height: int
    width: int
    transform: tuple[float, ...] | None = None
    crs: str | None = None

    @property
    def shape(self) -> tuple[int, int]:
        return self.height, self.width

    @property
    def size(self) -> int:
        """The number of pixels."""
        return self.height * self.width

    def pixels(self, positions: Any) -> tuple[Integers, Integers]:
        """The line and the column of the rows at these positions, from 0."""
        return np.divmod(np.asarray(positions, dtype=np.intp), self.width)

    def centres(self, positions: Any) -> tuple[Floats, Floats]:
        """The x and y of the middle of those pixels. Without a transform, they count columns and lines."""
        lines, columns = (each + 0.5 for each in self.pixels(positions))
        a, b, c, d, e, f = self.transform or (1, 0, 0, 0, 1, 0)
        return a * columns + b * lines + c, d * columns + e * lines + f

    def lines(self, start: int, rows: int) -> slice:
        """The lines of a batch that has so many rows from the position ``start`` on."""
        return slice(start // self.width, (start + rows) // self.width)

    def image(self, values: Any) -> Any:
        """The values of a batch or of all pixels, as lines × columns, and × variables if they are a table."""
        values = np.asarray(values)
        return values.reshape(-1, self.width, *values.shape[1:])
