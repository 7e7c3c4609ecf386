"""The notes that change how the results should be read."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from eigenatlas.analysis.findings import Finding
from eigenatlas.notes import Note, cautions

if TYPE_CHECKING:
    from eigenatlas.analysis.result import Result


class CautionsFinding(Finding["Result[Any]", list[Note]]):
    name = "cautions"
    streams = True
    # The other findings have to add their notes first.
    on_demand = True

    def compute(self, analysis: Result[Any], /) -> list[Note]:
        return cautions(analysis.notes)

    def sentences(self, _analysis: Result[Any], notes: list[Note], /) -> Iterable[str]:
        return notes
