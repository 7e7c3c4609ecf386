"""Finding the end of a table among the last rows: above totals, sources and footnotes."""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from eigenatlas.io.bounds.rows import CellMasks, Row, numbered
from eigenatlas.io.cells.totals import TOTAL_WORDS
from eigenatlas.notes import Note, Setting

_CERTAIN_NOTE = re.compile(r"((data )?sources?|(foot)?notes?|quellen?|fonte|fuente|n\.?b\.?)\s*:|```|©", re.I)
_LIKELY_NOTE = re.compile(r"[*#†‡¹²³]|[(\[]?\w[)\]] |[^:]+:(\s|$)|(sources?|(foot)?notes?)\b", re.I)
_SUMMARY = re.compile(
    rf"((grand |sub)?({TOTAL_WORDS})|total général|"
    r"mean|average|median|mittelwert|durchschnitt|moyenne|st(d|andard)?\.? ?dev(iation)?\.?)"
    r"\s*(\(.*\))?:?",
    re.I,
)
# Max is also a name, SD a state, Somme a department and Std a sample, so these count only beside the above.
_DOUBTFUL = re.compile(r"(min(imum)?|max(imum)?|count|n|sd|std|sum|somme|ensemble)\.?:?", re.I)
SENTENCE_WORDS = 5


def find_footer(
    rows: Sequence[Row], numeric: NDArray[np.bool_], width: int, gaps: Sequence[str]
) -> tuple[int | None, list[str]]:
    """The number of the first row that is below the table, if any is, and notes on those rows.

    ``rows`` are the last that are not blank, and ``numeric`` tells which of the first columns hold numbers.
    """
    end = _start_of_notes(rows, numeric, width, gaps)
    top = _start_of_summaries(rows[:end])
    if top == end - 1 and _may_be_a_name(rows[top], rows[top - 1], numeric, gaps):
        top = end
    advice = Note(Setting("last_row"), " says where the data end.")
    notes: list[str] = [
        Note(f"{numbered([row.number for row in part])} left out, as {what} below the table. ", advice)
        for part, what in ((rows[top:end], "totals or averages"), (rows[end:], "notes"))
        if part
    ]
    return rows[top].number if top < len(rows) else None, notes


def _may_be_a_name(row: Row, above: Row, numeric: NDArray[np.bool_], gaps: Sequence[str]) -> bool:
    """Whether a row called Total has its labels filled like the one above. Its sums then decide."""
    masks = CellMasks.of([above, row], len(numeric), gaps)
    is_alike = (masks.filled[1] >= masks.filled[0])[~numeric].all() and not masks.words[1, numeric].any()
    return row.filled()[0].casefold() == "total" and row.number == above.number + 1 and bool(is_alike)


def _start_of_notes(rows: Sequence[Row], numeric: NDArray[np.bool_], width: int, gaps: Sequence[str]) -> int:
    masks = CellMasks.of(rows, len(numeric), gaps)
    numbers, words = masks.numbers[:, numeric].sum(axis=1), masks.words[:, numeric].sum(axis=1)
    marks = masks.filled[:, numeric].sum(axis=1) - numbers - words
    steps = np.diff([row.number for row in rows])
    usual_step = np.median(steps[: len(steps) // 2 + 1]) if len(steps) else 1

    def is_data(place: int) -> bool:
        filled = rows[place].filled()
        if numbers[place] == numeric.sum() > 1 and len(rows[place].cells) == width:
            return True
        if filled and _CERTAIN_NOTE.match(filled[0]):
            return False
        if not numeric.any():
            return len(filled) > 1 or width == 1
        if words[place] and len(filled) <= 3 and any(map(_is_sentence, filled)):
            return False
        return bool(2 * (numbers[place] + marks[place]) > numeric.sum())

    last = next((place for place in reversed(range(len(rows))) if is_data(place)), None)
    if last is None:
        return len(rows)
    # Below the last row that is surely data, a row of gaps stays unless it, or one above it, is a note.
    for place in range(last + 1, len(rows)):
        cells, filled = rows[place].cells, rows[place].filled() or [""]
        detached = rows[place].number - rows[place - 1].number > usual_step
        sparse = 2 * len(filled) <= max(width, 2)
        worded = bool(_LIKELY_NOTE.match(filled[0])) or any(map(_is_sentence, filled))
        if numbers[place] or marks[place]:
            is_note = (detached and sparse) or (worded and (words[place] or len(cells) < width))
        else:
            is_note = detached or len(cells) != width or (sparse and (worded or words[place]))
            is_note = is_note or (worded and words[place])
        below = range(place, len(rows))
        if _CERTAIN_NOTE.match(filled[0]) or (is_note and (detached or numbers[below].max() <= 1)):
            return place
    return len(rows)


def _is_sentence(text: str) -> bool:
    return len(text.split()) >= SENTENCE_WORDS


def _start_of_summaries(rows: Sequence[Row]) -> int:
    labels = [next(iter(row.filled()), "") for row in rows]
    top = len(rows)
    while top > 2 and (_SUMMARY.fullmatch(labels[top - 1]) or _DOUBTFUL.fullmatch(labels[top - 1])):
        top -= 1
    if top == len(rows) - 2 and not _SUMMARY.fullmatch(labels[top]):
        top += 1
    # Where "Total" recurs, as one of "Male", "Female" and "Total", it is a category.
    if any(map(_SUMMARY.fullmatch, labels[top:])) and not set(labels[top:]) & set(labels[:top]):
        return top
    return len(rows)
