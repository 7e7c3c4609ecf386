"""Mixed tables: FAMD of numbers and categories"""

from collections.abc import Iterator
from functools import cache

import numpy as np
import pandas as pd

import eigenatlas as ea
from benchmarks.harness import Job
from benchmarks.inputs import factor_table

COMPONENTS = 5


@cache
def table(rows, dtype):
    """10 numbers, and 20 variables of 2 to 11 categories."""
    values = factor_table(rows, 30)
    frame = pd.DataFrame(values[:, :10]).add_prefix("v")
    for number, column in enumerate(values[:, 10:].T):
        names = [f"answer {level}" for level in np.arange(2 + number % 10)]
        frame[f"q{number}"] = pd.Series(pd.qcut(column, len(names), names)).astype(dtype)
    return frame


def fit_job(rows, dtype, target):
    def peer():
        import prince

        return prince.FAMD(n_components=COMPONENTS, random_state=0).fit(table(rows, dtype))

    def ours():
        return ea.FAMD(COMPONENTS).fit(table(rows, dtype))

    held = "text" if dtype == "str" else "pandas categories"
    return Job(f"FAMD, {rows:,} rows, 10 numbers and 20 variables of {held}", ours, "prince", peer, target)


def jobs() -> Iterator[Job]:
    yield fit_job(5_000, "str", 2)
    yield fit_job(200_000, "str", 20)
    yield fit_job(200_000, "category", 20)


def large_jobs() -> Iterator[Job]:
    yield Job("FAMD, 2,000,000 rows", lambda: ea.FAMD(COMPONENTS).fit(table(2_000_000, "str")))
