"""The linked views."""

from eigenatlas.report.blocks import Panel, Section
from eigenatlas.report.subject import Subject


def section(subject: Subject) -> Section | None:
    # Those of a table need T² and Q, which not every saved model gives.
    if subject.analysis.grid is None and subject.analysis.found("odd_rows") is None:
        return None

    def build() -> str:
        from eigenatlas.report.panel.markup import panel_html

        return panel_html(subject)

    return Section("explore", "Explore", [Panel(build)])
