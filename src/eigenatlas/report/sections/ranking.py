"""A component as a ranked index."""

import numpy as np

from eigenatlas import plot
from eigenatlas.analysis.component_result import Analysis
from eigenatlas.numbers import three_decimals
from eigenatlas.report import tables
from eigenatlas.report.blocks import Block, Figure, Paragraph, Section, Table
from eigenatlas.report.subject import Subject


def section(subject: Subject) -> Section:
    analysis, index = subject.analysis, subject.analysis.found("ranking")
    order = index.table["rank"].to_numpy(float, na_value=np.inf).argsort(kind="stable")
    shares = index.shares.set_axis(tables.row_names(analysis)).rename_axis(columns="variable").iloc[order]
    caption = "Each variable's part of each row's score. A row's parts sum to its score."
    blocks: list[Block] = [
        Paragraph(*analysis.sentences("ranking")),
        Figure(
            "ranks",
            "Rows whose intervals overlap cannot be ordered with confidence.",
            lambda ax: plot.ranks(index, labels=analysis.labels, ax=ax),
        ),
        tables.ranking(analysis, index),
        Table("Shares of the scores", shares, caption, three_decimals, folded=True),
    ]
    return Section("index", f"{index.name} as an index", blocks)


def terminal(analysis: Analysis) -> list[Table]:
    return [tables.ranking(analysis, analysis.found("ranking"))]
