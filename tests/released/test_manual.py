"""The code of release 0.1.0's manual and README still runs. The copies in ``manual/`` are never edited."""

from pathlib import Path

import matplotlib.pyplot as plt
import pytest

import eigenatlas as ea
from tools.pages import DOCS, code_blocks, run_page

FROZEN = Path(__file__).with_name("manual")


def is_run_by_test_docs(page):
    """Whether today's manual has a page of this name with the very same code."""
    living = DOCS / page.relative_to(FROZEN)
    languages = ("python", "sh") if page.parent.name == "tutorials" else ("python",)
    return living.exists() and code_blocks(page) == [
        block for block in code_blocks(living) if block[0] in languages
    ]


@pytest.mark.parametrize(
    "page",
    [page for page in sorted(FROZEN.rglob("*.md")) if not is_run_by_test_docs(page)],
    ids=lambda page: page.relative_to(FROZEN).as_posix(),
)
def test_a_released_page_runs(page, tmp_path, districts):
    # The reader's own files, as the examples call them.
    coded = districts.assign(DISTRICT=range(80))
    layer = districts if page.name == "README.md" else coded[["DISTRICT", "geometry"]]
    layer.to_file(tmp_path / "districts.gpkg")
    table = coded.drop(columns="geometry").rename(columns={"DISTRICT": "code"})
    table.to_excel(tmp_path / "indicators.xlsx", sheet_name="2021", index=False)
    try:
        assert run_page(page, tmp_path)[0]["ea"] is ea
    finally:
        plt.close("all")
