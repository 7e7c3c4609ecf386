"""Flags, limits and rows below the header give the same streamed as in memory."""

import numpy as np
import pytest

import eigenatlas as ea


def eigenvalues(frame):
    return np.linalg.eigvalsh(frame.corr())[::-1]


@pytest.mark.parametrize("row", [3, 2_900])
def test_marked_numbers(row, table, agree, tmp_path):
    table = table[list("abcde")]
    written = table.astype(str)
    written.iloc[row] = ["9.8 b", "<0.5", "(3.2)", "10-", "3.2 p"]
    written.iloc[2_950, 3] = "30+"
    table.iloc[row], table.iloc[2_950, 3] = [9.8, 0.25, -3.2, 10, 3.2], 30
    written.to_csv(tmp_path / "t.tsv", sep="\t", index=False)
    found = agree(tmp_path / "t.tsv", components=5).pca.eigenvalues_
    np.testing.assert_allclose(found, eigenvalues(table))


@pytest.mark.parametrize("rows", ["c,c,c,c,c\nclass", "-,-,-,-,-"])
def test_rows_that_describe_the_columns(rows, table, agree, tmp_path):
    table = table[list("abcde")]
    (tmp_path / "t.csv").write_text(table.to_csv(index=False).replace("\n", f"\n{rows}\n", 1))
    analysis = agree(tmp_path / "t.csv", components=5)
    assert analysis.total_rows == len(table)
    np.testing.assert_allclose(analysis.pca.eigenvalues_, eigenvalues(table))


@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
def test_a_rounded_code_for_gaps(suffix, table, agree, tmp_path):
    table = table[list("abcde")]
    table.iloc[2_900, 1], table.iloc[5, 2] = np.float32([np.finfo(np.float32).min, -123.4]).tolist()
    ea.write(table, tmp_path / f"t{suffix}")
    analysis = agree(tmp_path / f"t{suffix}", components=5, gaps=["-3.4028235e38", "-123.4"])
    np.testing.assert_allclose(analysis.pca.eigenvalues_, eigenvalues(table.drop([5, 2_900])))
