"""What each column was taken to be."""

import re
from typing import Any

import pandas as pd

from eigenatlas.analysis.result import Result
from eigenatlas.data.codebook import Role
from eigenatlas.data.names import match_columns
from eigenatlas.notes import Note, Setting, shareable
from eigenatlas.report.blocks import Paragraph, Section, Table
from eigenatlas.report.subject import MapSubject, Subject

MOST_OPEN_ROWS = 25
HOW_TO_CHANGE = Note(
    "To change a choice, write this table with the command eigenatlas codebook, edit it in a spreadsheet, "
    "and pass it with ",
    Setting("codebook"),
    ".",
)


def section(subject: Subject | MapSubject) -> Section:
    frame = _rows(subject.analysis)
    frame = frame.loc[:, (frame != "").any()]
    caption = "The columns that played a part, or that a note names."
    table = Table("Columns", frame, caption, folded=len(frame) > MOST_OPEN_ROWS)
    return Section("codebook", "Codebook", [table, Paragraph(HOW_TO_CHANGE)])


def _rows(result: Result[Any]) -> pd.DataFrame:
    codebook = result.roles
    playing = codebook.columns(*(set(Role) - {Role.IGNORE}))
    frame = codebook.to_frame().set_index("name")
    frame = frame[frame.index.isin([*playing, *_mentioned(result, frame.index.difference(playing))])]
    # Neither a cell of a column that was left out, nor the name of one that is not shown, may reach the page.
    frame.loc[~frame.index.isin(playing), "gaps"] = ""
    frame.loc[~frame["error"].isin(frame.index), "error"] = ""
    if result.inputs.plan.bands is None:
        return frame
    is_band = frame.index.isin(codebook.variables)
    bands, names = frame[is_band], frame.index[is_band]
    line = pd.DataFrame(
        {cell: column.iloc[0] if column.nunique() == 1 else "varies" for cell, column in bands.items()},
        pd.Index([f"{names[0]} to {names[-1]} ({len(names):,} bands)"], name="name"),
    )
    return pd.concat([frame[~is_band], line])


def _mentioned(result: Result[Any], others: pd.Index) -> list[str]:
    """Those of these columns that the report's notes name. A name may also be a word that a note happens to use."""
    if (asked := result.settings.column_choices.variables) is not None:
        others = others.intersection(list(match_columns(asked, result.dataset.columns)))
    notes = "\n".join(map(shareable, result.notes))
    return [
        name for name in others if name in notes and re.search(rf"(?<![\w-]){re.escape(name)}(?!\w)", notes)
    ]
