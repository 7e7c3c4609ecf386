"""The four methods side by side."""

from eigenatlas.analysis.component_result import Analysis
from eigenatlas.numbers import percent, three_decimals
from eigenatlas.report.blocks import Paragraph, Section, Table
from eigenatlas.report.subject import Subject


def section(subject: Subject) -> Section:
    analysis = subject.analysis
    return Section(
        "comparison",
        "The methods compared",
        [Paragraph(*analysis.sentences("comparison")), *tables(analysis)],
    )


def tables(analysis: Analysis) -> list[Table]:
    names = {"moran": "Moran's I"}
    frame = analysis.found("comparison").rename(columns=lambda name: names.get(name, name.replace("_", " ")))
    caption = (
        "Errors are on held-out sites, as a share of the error of using the mean. Reconstruction uses a row's own "
        "values, and prediction only its place. Judge by these two: GWPCA keeps more variance, and SpatialPCA's "
        "scores are smoother, by construction."
    )
    return [Table("Methods compared", frame, caption, percent, {"Moran's I": three_decimals})]
