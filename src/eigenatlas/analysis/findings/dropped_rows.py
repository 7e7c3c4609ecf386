"""Whether leaving out the rows with gaps removes a distinct kind of row."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from eigenatlas.analysis.findings import Finding
from eigenatlas.notes import Note, Setting
from eigenatlas.phrases import listed, set_off

if TYPE_CHECKING:
    from eigenatlas.analysis.component_result import Analysis
    from eigenatlas.analysis.inputs import Inputs
    from eigenatlas.pca.dropped import Difference

Differences = dict[str, "Difference"]


class DroppedRowsFinding(Finding["Analysis", Differences]):
    """A streamed table is judged by its sample."""

    name = "dropped_rows"
    streams = True
    on_demand = True

    def applies(self, inputs: Inputs[Any], /) -> bool:
        return inputs.plan.missing == "drop"

    def compute(self, analysis: Analysis, /) -> Differences | None:
        from eigenatlas.data.frames import is_numeric
        from eigenatlas.pca.dropped import difference

        inputs, values = analysis.inputs, analysis.values
        if not inputs.row_counts.gaps.incomplete:
            return None
        offered, incomplete = (
            inputs.plan.shaping(analysis.dataset.table),
            values.isna().to_numpy().any(axis=1),
        )
        columns = {str(name): column for name, column in values.items() if is_numeric(column.dtype)}
        found = {
            name: each
            for name, column in columns.items()
            if (
                each := difference(
                    column.to_numpy(float), offered & incomplete, offered & ~incomplete, len(columns)
                )
            )
        }
        return dict(sorted(found.items(), key=lambda item: -abs(item[1].dropped - item[1].kept))) or None

    def json(self, _analysis: Analysis, found: Differences, /) -> dict[str, Any]:
        return {"dropped_rows": {name: each._asdict() for name, each in found.items()}}

    def sentences(self, analysis: Analysis, found: Differences, /) -> Iterator[str]:
        count, many = analysis.inputs.row_counts.gaps.incomplete, analysis.row_nouns[1]
        (label, most), *others = zip(set_off(map(analysis.roles.label, found)), found.values(), strict=True)
        also = [
            f"{word} in {listed(names, 2)}"
            for word, lower in (("lower", True), ("higher", False))
            if (names := [name for name, each in others if _is_lower(each) == lower])
        ]
        filling = (" ", Setting("missing", "impute"), " keeps them.") if analysis.method.imputes else ()
        yield Note(
            f"The {count:,} {many} left out for their gaps are not like the rest, so the components may not "
            f"describe them. {'In a sample, of' if analysis.is_sampled else 'Of'} those with a value for {label}, "
            f"{most.dropped:.0%} are {most.side} its median, against {most.kept:.0%} of the complete {many}."
            + (f" They are also {', and '.join(also)}." if also else ""),
            *filling,
        )


def _is_lower(found: Difference) -> bool:
    return (found.side == "below") == (found.dropped > found.kept)
