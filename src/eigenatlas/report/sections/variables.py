"""The variables themselves."""

from eigenatlas import pca as toolkit
from eigenatlas import plot
from eigenatlas.analysis.component_result import Analysis
from eigenatlas.analysis.findings.variables import MOST_CORRELATED_VARIABLES
from eigenatlas.errors import InputError
from eigenatlas.numbers import two_decimals
from eigenatlas.report import tables
from eigenatlas.report.blocks import Block, Figure, Paragraph, Section
from eigenatlas.report.subject import Subject


def section(subject: Subject) -> Section | None:
    """Bands have a section of their own: they are too many for tables, and correlate by nature."""
    if subject.analysis.spectra is not None:
        return None
    analysis, matrix = subject.analysis, subject.analysis.correlations
    blocks: list[Block] = [Paragraph(adequacy(analysis)), tables.statistics(analysis)]
    if matrix is None:
        blocks.append(Paragraph(f"Correlations are shown for up to {MOST_CORRELATED_VARIABLES} variables."))
    else:
        blocks.append(
            Figure(
                "correlation-heatmap",
                "Red pairs of variables rise together, and blue pairs move apart.",
                lambda ax: plot.correlation_heatmap(matrix.rename(columns=subject.labels), ax=ax),
                wide=len(matrix) > 20 or subject.has_long_names,
            )
        )
        blocks.append(tables.variable_correlations(matrix))
    return Section("variables", "The variables", blocks)


def adequacy(analysis: Analysis) -> str:
    """Whether the variables have enough in common to be summarised."""
    if analysis.roles.indicators:
        return "A category is a column of ones and zeros, so its mean is its share of the rows."
    if analysis.roles.wholes:
        return "A part's values are centred log-ratios. Those of one whole add up to zero in every row."
    try:
        found = toolkit.adequacy(analysis.pca)
    except InputError as reason:
        return str(reason)
    common = "much" if found.kmo >= 0.8 else "something" if found.kmo >= 0.5 else "little"
    return (
        f"The variables have {common} in common: their Kaiser-Meyer-Olkin measure is {two_decimals(found.kmo)}, on a "
        "scale from 0 to 1."
    )
