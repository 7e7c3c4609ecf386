"""The shapes of a table's rows."""

from typing import Any

import pandas as pd

from eigenatlas.errors import InputError
from eigenatlas.notes import Note, Part, Setting

HOW_TO_ADD_SHAPES = Note(
    "Give it some with ",
    Setting("join"),
    " and ",
    Setting("on"),
    ", or name its coordinates with ",
    Setting("xy"),
    ".",
)


def shapes_of(table: pd.DataFrame) -> Any:
    """The table's active geometry column, or None. A plain table does not import GeoPandas for this."""
    name = getattr(table, "active_geometry_name", None) if type(table) is not pd.DataFrame else None
    return table[name] if isinstance(name, str) and name in table else None


def require_shapes(table: pd.DataFrame, purpose: Part) -> Any:
    """The table's shapes, which ``purpose`` cannot do without."""
    shapes = shapes_of(table)
    if shapes is None:
        raise InputError(purpose, " needs shapes or points, and the table has none. ", HOW_TO_ADD_SHAPES)
    return shapes
