"""What the method itself found."""

from __future__ import annotations

from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

from eigenatlas.analysis.findings import Finding
from eigenatlas.analysis.methods import Method

if TYPE_CHECKING:
    import pandas as pd

    from eigenatlas.analysis.result import Result


class MethodFinding(Finding["Result[Any]", Method[Any]]):
    """Gives the method its place among the findings."""

    name = "method"
    streams = True

    def compute(self, analysis: Result[Any], /) -> Method[Any]:
        return analysis.inputs.method

    def columns(self, analysis: Result[Any], method: Method[Any], /) -> pd.DataFrame | None:
        return method.columns(analysis)

    def json(self, analysis: Result[Any], method: Method[Any], /) -> dict[str, Any]:
        return {analysis.workflow.selector: method.name} | method.json(analysis)

    def sentences(self, analysis: Result[Any], method: Method[Any], /) -> Iterable[str]:
        return method.sentences(analysis)
