"""The spatial weights that the settings ask for."""

from pathlib import Path

import pandas as pd

from eigenatlas import weights as builders
from eigenatlas.analysis.settings import SharedSettings
from eigenatlas.data.shapes import require_shapes, shapes_of
from eigenatlas.errors import InputError
from eigenatlas.notes import Note, Setting
from eigenatlas.phrases import counted
from eigenatlas.weights import Weights


def build_weights(table: pd.DataFrame, settings: SharedSettings, notes: list[str]) -> Weights:
    """Links, then attached islands, then a kernel on all of them."""
    weights = _links(table, settings, notes)
    if settings.attach_islands and len(weights.islands):
        weights = builders.attach_islands(weights, require_shapes(table, Setting("attach_islands", True)))
    weights = _weighted(weights, table, settings)
    notes += weights.notes
    shapes = shapes_of(table)
    # Rows without a shape have a note of their own, and no option gives them neighbours.
    shapeless = 0 if shapes is None else int((shapes.isna() | shapes.is_empty).sum())
    if (islands := len(weights.islands) - shapeless) > 0:
        remedy = Note(
            Setting("attach_islands", True), " or ", Setting("weights", "knn:8"), " gives every shape some."
        )
        notes.append(Note(f"{counted(islands, 'row has', 'rows have')} no neighbours. ", remedy))
    return weights


def _weighted(weights: Weights, table: pd.DataFrame, settings: SharedSettings) -> Weights:
    if settings.kernel in (None, "inverse-distance"):
        for name in ("bandwidth", "adaptive"):
            if getattr(settings, name) is not None:
                raise InputError(
                    Setting(name),
                    " sets the width of a kernel. Choose one, as in ",
                    Setting("kernel", "gaussian"),
                    ".",
                )
    if settings.kernel is None:
        return weights
    shapes = require_shapes(table, Setting("kernel"))
    if settings.kernel == "inverse-distance":
        return builders.inverse_distance(weights, shapes)
    return builders.kernel(
        weights, shapes, settings.kernel, settings.bandwidth, adaptive=bool(settings.adaptive)
    )


def _links(table: pd.DataFrame, settings: SharedSettings, notes: list[str]) -> Weights:
    asked = settings.weights
    if asked is None:
        require_shapes(table, "Finding neighbours")
        asked = "queen"
        notes.append(
            Note("Neighbours are by queen contiguity, the default. ", Setting("weights"), " chooses others.")
        )
    if settings.tolerance is not None:
        contiguity = {"queen": builders.queen, "rook": builders.rook}.get(
            asked.lower() if isinstance(asked, str) else ""
        )
        if contiguity is None:
            raise InputError(
                Setting("tolerance"),
                " applies only to ",
                Setting("weights", "queen"),
                " and ",
                Setting("weights", "rook"),
                ".",
            )
        return contiguity(require_shapes(table, Setting("tolerance")), tolerance=settings.tolerance)
    if isinstance(asked, str | Path) and Path(asked).suffix.lower() in (".gal", ".gwt", ".kwt"):
        raise InputError(f"Read the file first: weights=eigenatlas.read_weights({str(asked)!r}, table).")
    if isinstance(asked, str):
        return builders.from_spec(asked, require_shapes(table, Setting("weights", asked)))
    weights = builders.as_weights(asked)
    # Refuses, before any statistic does, weights that belong to other rows.
    weights.align(pd.Series(0, table.index))
    return weights
