"""A component as a ranked index."""

import numpy as np

from eigenatlas import plot
from eigenatlas.analysis.result import Analysis
from eigenatlas.numbers import three_decimals
from eigenatlas.phrases import listed
from eigenatlas.report import sentences, tables
from eigenatlas.report.blocks import Block, Figure, Paragraph, Section, Table
from eigenatlas.report.subject import Subject


def section(subject: Subject) -> Section | None:
    analysis, index = subject.analysis, subject.analysis.index
    if index is None:
        return None
    order = index.table["rank"].to_numpy(float, na_value=np.inf).argsort(kind="stable")
    shares = index.shares.set_axis(analysis.labels).iloc[order]
    caption = "Each variable's part of each row's score. A row's parts sum to its score."
    blocks: list[Block] = [
        Paragraph(*findings(analysis)),
        Figure(
            "ranks",
            "Rows whose intervals overlap cannot be ordered with confidence.",
            lambda ax: plot.ranks(index, labels=analysis.labels, ax=ax),
        ),
        tables.ranking(analysis, index),
        Table("Shares of the scores", shares, caption, three_decimals, folded=True),
    ]
    return Section("index", f"{index.name} as an index", blocks)


def findings(analysis: Analysis) -> list[str]:
    """The rows at either end of the ranking, if there is one."""
    if analysis.index is None:
        return []
    scores = analysis.index.table["score"].set_axis(analysis.labels).dropna()
    highest, lowest = (
        listed(sentences.row_name(analysis, label) for label in end.index)
        for end in (scores.nlargest(3), scores.nsmallest(3))
    )
    return [f"Highest on {analysis.index.name} are {highest}. Lowest are {lowest}."]
