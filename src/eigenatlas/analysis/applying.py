"""Scoring a source with a saved model."""

from collections import Counter
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
import pandas as pd

from eigenatlas.analysis.model import Model
from eigenatlas.data.dataset import Dataset
from eigenatlas.data.source import BatchKey, Sink, Source, score_batches
from eigenatlas.errors import InputError
from eigenatlas.phrases import counted, listed
from eigenatlas.summaries import Summarized

ROWS_SHOWN = 30


@dataclass(frozen=True, repr=False, eq=False)
class Applied(Summarized):
    """What a model made of a table.

    Attributes:
        total_rows: How many rows the table has.
        rows: How many of them got scores.
        odd_count: How many are odd for the model.
        gaps: How many values each of the model's columns lacks, in the rows without scores.
        first_rows: The results of the first rows.
        notes: What was decided or left out.
    """

    total_rows: int
    rows: int
    odd_count: int
    gaps: Counter[str]
    first_rows: pd.DataFrame
    notes: list[str]

    def __add__(self, other: "Applied") -> "Applied":
        first = self.first_rows
        if len(first) < ROWS_SHOWN:
            first = pd.concat([first, other.first_rows], ignore_index=True).head(ROWS_SHOWN)
        rows = self.total_rows + other.total_rows, self.rows + other.rows
        return Applied(*rows, self.odd_count + other.odd_count, self.gaps + other.gaps, first, [])

    def _summary(self) -> tuple[str, dict[str, str]]:
        heading = f"Scores of {self.rows:,} of {counted(self.total_rows, 'row')}"
        return heading, {"odd rows": f"{self.odd_count:,}", "notes": f"{len(self.notes)}, in .notes"}


def apply_model(model: Model, source: Source, sink: Sink | None) -> Applied:
    """Score every row, into ``sink`` if there is one."""
    if model.method.reads_values and not model.has_bands:
        # A missing column is refused before the pass that settles the types.
        model.columns_in(source.head.table)
    source.settle()
    columns = None
    if not source.is_whole:
        # The first rows know where a file's stray cells are, so a refusal from them is the clearest.
        model.prepare(source.head)
        model, columns = _by_name(model, source.head)
    if sink is not None:
        by_name = model.method.reads_values and not model.has_bands
        sink.expect(columns or (model.columns_in(source.head.table) if by_name else source.head.columns))
    without_rows = replace(source.head, table=pd.DataFrame(), originals=None)
    applied = score_batches(source, partial(_score, model, without_rows, columns), columns, sink)
    return replace(applied, notes=[*source.head.notes, *_notes(applied)])


def _by_name(model: Model, head: Dataset) -> tuple[Model, list[str]]:
    """A model that goes by name, and the table's names for its columns. No batch is then searched for an axis."""
    if not model.has_bands:
        return model, model.columns_in(head.table)
    numeric = [name for name, dtype in head.table.dtypes.items() if dtype.kind in "fiu"]
    places = pd.DataFrame([np.arange(len(numeric))], columns=numeric)
    found = model.steps[0].transform(places, arrangement=head.arrangement).iloc[0]
    return replace(model, columns=list(found.index), steps=model.steps[1:]), [
        numeric[int(place)] for place in found
    ]


def _score(
    model: Model, dataset: Dataset, columns: list[str] | None, batch: pd.DataFrame, _key: BatchKey
) -> tuple[Applied, pd.DataFrame]:
    if columns is not None:
        batch = batch[columns].set_axis(model.columns, axis="columns")
    results = model.apply(replace(dataset, table=batch))
    odd = int(results["odd"].sum()) if "odd" in results else 0
    lost = results.iloc[:, 0].isna().to_numpy()
    gaps: Counter[str] = Counter()
    if lost.any() and model.method.reads_values:
        gaps.update(model.prepare(replace(dataset, table=batch[lost])).isna().sum().to_dict())
    return Applied(len(results), int((~lost).sum()), odd, +gaps, results.head(ROWS_SHOWN).copy(), []), results


def _notes(applied: Applied) -> list[str]:
    """Why rows got no scores, or an error if none got any."""
    where = listed(f"{name} ({count:,})" for name, count in applied.gaps.most_common())
    cause = (
        f"gaps, or values that the model's preparation cannot take, in {where}"
        if where
        else "no place that the model can score"
    )
    if not applied.rows:
        raise InputError(f"No row can be scored: they have {cause}.")
    notes = []
    if lost := applied.total_rows - applied.rows:
        notes.append(f"Gave no scores to {counted(lost, 'row')} with {cause}.")
    if applied.odd_count > max(applied.rows / 2, 2):
        notes.append(
            "Most rows are odd for this model. Check that the columns have the units that it was fitted on."
        )
    return notes
