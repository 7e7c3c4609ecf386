"""Every feature through the command line, on points in degrees with text ids and gaps"""

import tempfile
from collections.abc import Iterator

import numpy as np
import pandas as pd

from benchmarks.harness import Job, eigenatlas


def jobs() -> Iterator[Job]:
    with tempfile.TemporaryDirectory() as folder:
        for name in _lines(folder):
            yield _job(folder, name, 100)


def large_jobs() -> Iterator[Job]:
    sizes = {
        "report": 1_000_000,
        "apply": 1_000_000,
        "apply -o": 100_000,
        "fit --index": 100_000,
        "fit --quantiles": 100_000,
        "fit --missing impute": 100_000,
        "fit --method multispati": 200_000,
        "fit --method gwpca": 200_000,
        "fit --method spatialpca": 200_000,
        "fit --compare": 10_000,
        "eigenmaps --filter": 100_000,
    }
    with tempfile.TemporaryDirectory() as folder:
        for name, rows in sizes.items():
            yield _job(folder, name, rows)


def _lines(folder: str) -> dict[str, list[str]]:
    """Each job's arguments. Those about the fit leave out the maps, which the report measures."""
    file, model, scores = (f"{folder}/{name}" for name in ("sites.parquet", "fit.model", "scores.parquet"))
    fit = ["fit", file, "--id", "name", "--mapped", "0"]
    return {
        "report": ["report", file, "--id", "name", "-o", f"{folder}/report.html"],
        "apply": ["apply", model, file, "--scores", scores],
        "apply -o": ["apply", model, file, "--mapped", "0", "-o", f"{folder}/report.html"],
        "fit --quantiles": [*fit, "--index", "all", "--quantiles", "5"],
        "fit --index": [*fit, "--index", "1", "--rotation", "varimax"],
        "fit --missing impute": [*fit, "--missing", "impute"],
        **{
            f"fit --method {name}": [*fit, "--method", name] for name in ("multispati", "gwpca", "spatialpca")
        },
        "fit --compare": [*fit, "--compare"],
        "eigenmaps --filter": [
            "eigenmaps",
            file,
            "--response",
            "v0",
            "--predictors",
            "v1",
            "--filter",
            "--components",
            "50",
        ],
    }


def _job(folder: str, name: str, rows: int) -> Job:
    random = np.random.default_rng(0)
    lon, lat = random.uniform(-10, 30, rows), random.uniform(36, 60, rows)
    factors = np.column_stack([np.sin(lon / 4), np.cos(lat / 3)]) + random.normal(0, 0.5, (rows, 2))
    values = factors @ random.normal(size=(2, 10)) + random.normal(size=(rows, 10))
    values[::50, 3] = np.nan
    table = pd.DataFrame(values.astype(np.float32)).add_prefix("v")
    table.assign(name=[f"site {row}" for row in range(rows)], lon=lon, lat=lat).to_parquet(
        f"{folder}/sites.parquet"
    )
    if name.startswith("apply"):
        eigenatlas("fit", f"{folder}/sites.parquet", "--mapped", 0, "--model", f"{folder}/fit.model")()
    return Job(f"`{name}`, {rows:,} × 10", eigenatlas(*_lines(folder)[name]))
