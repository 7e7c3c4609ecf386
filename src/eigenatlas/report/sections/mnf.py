"""What MNF finds."""

from eigenatlas.analysis.component_result import Analysis
from eigenatlas.numbers import percent, two_decimals
from eigenatlas.report.blocks import Section, Table
from eigenatlas.report.sections.spatial_method import method_section
from eigenatlas.report.subject import Subject

FURTHER_EIGENVALUES = 7
WHAT_FOLLOWS = (
    "The images and the later sections show these components. The first need not hold the most variance."
)


def section(subject: Subject) -> Section:
    return method_section(subject.analysis, tables(subject.analysis), WHAT_FOLLOWS)


def tables(analysis: Analysis) -> list[Table]:
    fit = analysis.fit
    frame = fit.variance_table_.head(fit.n_components_ + FURTHER_EIGENVALUES).rename_axis("component")
    caption = (
        "An eigenvalue is 1 plus the ratio of signal to noise, so pure noise has 1. The components that are kept "
        "have their share of the variance."
    )
    shares = dict.fromkeys(["noise fraction", "share", "cumulative"], percent)
    return [Table("MNF components", frame, caption, two_decimals, shares)]
