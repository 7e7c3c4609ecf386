"""A streamed table gets the limits for odd rows that it gets in memory, although both come from a sample."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import eigenatlas as ea
from eigenatlas.pca import sample


@pytest.fixture
def skewed(monkeypatch):
    monkeypatch.setattr(sample, "MOST_KEPT_ROWS", 200)
    random = np.random.default_rng(0)
    table = pd.DataFrame(random.lognormal(size=(1500, 5)).round(4), columns=list("abcde"))
    table.loc[::17, "b"] = np.nan
    return table.assign(
        pull=random.integers(4, size=1500) / 3, wave=np.where(table.index > 900, "late", "early")
    )


def assert_same_tails(path, **options):
    streamed, whole = (
        ea.analyze_file(path, variables="a,b,c,d,e", components=2, stream=way, one_pass=way, **options).pca
        for way in (True, False)
    )
    assert 70 < whole.tails_[0, 0, 0] <= 200
    assert_allclose(streamed.tails_, whole.tails_, rtol=1e-8)


@pytest.mark.parametrize("options", [{}, {"row_weights": "pull"}, {"supplementary_rows": "wave=early"}])
def test_one_pass_gives_the_same_limits(skewed, tmp_path, passes, options):
    (tmp_path / "a.csv").write_text("Readings\n\n" + skewed.to_csv(index=False))
    skewed.to_parquet(tmp_path / "a.parquet", row_group_size=130)
    assert_same_tails(tmp_path / "a.csv", **options)
    assert_same_tails(tmp_path / "a.parquet", **options)
    assert len(passes) == 1


def test_rows_that_are_not_lines_take_one_more_pass(skewed, tmp_path, passes):
    skewed.assign(remark=["two\nlines", "one", "one"] * 500).to_csv(tmp_path / "a.csv", index=False)
    assert_same_tails(tmp_path / "a.csv")
    assert len(passes) == 2
