"""Where the components cluster."""

from dataclasses import dataclass
from typing import Any

import pandas as pd

from eigenatlas import autocorrelation
from eigenatlas.analysis.neighbours import build_weights
from eigenatlas.analysis.settings import CLUSTERS, MULTIVARIATE_ROW_LIMIT, NEIGHBOURS, Settings
from eigenatlas.autocorrelation import BoxClasses, LocalMoran, LocalResult
from eigenatlas.data.shapes import HOW_TO_ADD_SHAPES, shapes_of
from eigenatlas.errors import InputError
from eigenatlas.options import flag
from eigenatlas.phrases import listed
from eigenatlas.weights import Weights


@dataclass(frozen=True, eq=False)
class Geography:
    """Spatial statistics of the scores. The mappings go by component name.

    Attributes:
        weights: The neighbours that all of them use.
        moran: Global Moran's I of every component, one row each.
        clusters: Local Moran of the leading components.
        boxes: Their box map classes.
        multivariate: The local tests of all variables together, ``"geary"`` and ``"match"``, where they ran.
    """

    weights: Weights
    moran: pd.DataFrame
    clusters: dict[str, LocalMoran]
    boxes: dict[str, BoxClasses]
    multivariate: dict[str, LocalResult]

    def columns(self) -> pd.DataFrame:
        """Each row's classes, statistics and p-values, for a file of scores."""
        parts = []
        for name, result in (self.clusters | self.multivariate).items():
            if name in self.boxes:
                parts.append(self.boxes[name].classes.rename(f"{name}_box"))
            kept = [
                column for column in ("statistic", "matches", "p_value", "cluster") if column in result.table
            ]
            table = result.table[kept].rename(
                columns={"statistic": "local_moran" if name in self.boxes else "local"}
            )
            parts.append(table.add_prefix(f"{name}_"))
        return pd.concat(parts, axis="columns")


def find_geography(
    table: pd.DataFrame,
    values: pd.DataFrame,
    scores: pd.DataFrame,
    weights: Weights | None,
    settings: Settings,
    notes: list[str],
) -> Geography | None:
    """The spatial statistics, or None, with the reason in a note, if the table cannot have any.

    The weights are built here, unless a method has already needed them.
    """
    asked = settings.chosen(NEIGHBOURS) | settings.chosen(CLUSTERS)
    if settings.mapped == 0:
        # A method that needed the weights has used the options for them.
        used = {"mapped", *(() if weights is None else (*settings.chosen(NEIGHBOURS), "style", "alpha"))}
        if idle := [name for name in asked if name not in used]:
            raise InputError(f"{listed(map(flag, idle))} is for maps, which --mapped 0 turns off.")
        return None
    if shapes_of(table) is None and settings.weights is None:
        if asked:
            raise InputError(
                f"{listed(map(flag, asked))} is for maps, and the table has no shapes. ", HOW_TO_ADD_SHAPES
            )
        return None
    try:
        weights = build_weights(table, settings, notes) if weights is None else weights
        return _statistics(weights, table, values, scores, settings, notes)
    except InputError as error:
        # Shapes that allow no statistic should not cost the user a PCA who never asked for one.
        if asked:
            raise
        notes.append(f"Found no clusters, because the spatial statistics could not run. {error}")
        return None


def _statistics(
    weights: Weights,
    table: pd.DataFrame,
    values: pd.DataFrame,
    scores: pd.DataFrame,
    settings: Settings,
    notes: list[str],
) -> Geography:
    leading = list(scores.columns[: settings.mapped])
    if len(leading) < scores.shape[1]:
        notes.append(
            f"Mapped the first {len(leading)} of {scores.shape[1]} components. --mapped changes that."
        )
    test = {
        name: getattr(settings, name)
        for name in ("permutations", "alternative", "alpha", "correction", "style", "seed")
    }
    moran = autocorrelation.moran(scores, weights, settings.style, alternative=settings.alternative).table
    clusters = {name: autocorrelation.local_moran(scores[name], weights, **test) for name in leading}
    multivariate = _multivariate(values, weights, shapes_of(table), settings, test, notes)
    notes += _test_notes([*clusters.values(), *multivariate.values()], notes)
    boxes = {name: autocorrelation.box_classes(scores[name]) for name in leading}
    return Geography(weights, moran, clusters, boxes, multivariate)


def _test_notes(results: list[LocalResult], earlier: list[str]) -> list[str]:
    """Each new note once, after the names of the tests that it is about."""
    tests: dict[str, dict[str, None]] = {}
    for result in results:
        for note in (note for note in result.notes if note not in earlier):
            tests.setdefault(note, {})[result.method] = None
    return [f"{listed(names)}: {note}" for note, names in tests.items()]


def _multivariate(
    values: pd.DataFrame,
    weights: Weights,
    shapes: Any,
    settings: Settings,
    test: dict[str, Any],
    notes: list[str],
) -> dict[str, LocalResult]:
    if settings.multivariate is False:
        return {}
    if settings.multivariate is None and len(values) > MULTIVARIATE_ROW_LIMIT:
        notes.append(
            f"Skipped the multivariate local Geary and the neighbour match test, which are slow above "
            f"{MULTIVARIATE_ROW_LIMIT:,} rows. --multivariate runs them."
        )
        return {}
    results: dict[str, LocalResult] = {}
    try:
        results["geary"] = autocorrelation.local_geary(values, weights, **test)
        if shapes is not None:
            results["match"] = autocorrelation.neighbor_match(
                values,
                shapes,
                settings.match_neighbours,
                alpha=settings.alpha,
                correction=settings.correction,
            )
    except InputError as error:
        if settings.multivariate:
            raise
        notes.append(
            f"Skipped the {'neighbour match test' if results else 'multivariate local tests'}. {error}"
        )
    return results
