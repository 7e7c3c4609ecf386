"""A streamed text file gives the result, the notes and the messages that it gives in memory."""

import gzip

import numpy as np
import pandas as pd
import pytest

import eigenatlas as ea
from eigenatlas.io.text.parser import DelimitedText

FAR = 2_700


@pytest.fixture
def saved(tmp_path):
    def save(frame, above="", below="", encoding="utf-8", **options):
        text = above + frame.to_csv(index=False, lineterminator="\n", **options) + below
        (tmp_path / "table.csv").write_bytes(text.encode(encoding))
        return tmp_path / "table.csv"

    return save


def with_cell(frame, column, cell, row=FAR):
    frame = frame.astype({column: object})
    frame.loc[row, column] = cell
    return frame


def test_the_fit_matches_an_independent_decomposition(table, saved, agree):
    analysis = agree(saved(table), exclude="people", id="name")
    expected = np.linalg.eigvalsh(np.corrcoef(table[list("abcde")].T))[::-1]
    np.testing.assert_allclose(analysis.pca.eigenvalues_, expected, 1e-10)
    assert analysis.is_sampled and 200 < len(analysis.table) < 400


def test_titles_decimal_commas_gap_marks_and_footnotes(table, saved, agree):
    table.loc[[5, 1_900], "b"] = np.nan
    table.loc[FAR, "c"] = -999
    table.loc[FAR, "name"] = "Zürich; =old"
    below = "\nSource: the statistical office of somewhere\n"
    file = saved(table, "Survey of sites\n\n", below, "cp1252", sep=";", decimal=",", na_rep="n.a.")
    assert agree(file, gaps=-999).rows == len(table) - 3


@pytest.mark.parametrize("place", ["first", "last"])
def test_a_total_row_is_left_out(table, saved, agree, place):
    total = table.sum(numeric_only=True).to_frame().T.assign(name="All sites", region="Everywhere")
    frame = pd.concat([total, table] if place == "first" else [table, total])[table.columns]
    analysis = agree(saved(frame))
    assert analysis.total_rows == len(table) and "sum of the other rows" in " ".join(analysis.notes)


@pytest.mark.parametrize("suffix", [".csv", ".parquet"])
@pytest.mark.parametrize("cell", [2.5, "", "007", "n.d.", 12345678901234567])
def test_a_whole_column_that_changes_far_down(table, saved, agree, cell, suffix):
    agree(saved(with_cell(table, "people", cell)), suffix)


def test_stray_cells_are_named_alike(table, saved, agree, both_refuse):
    for row in range(1_500, 3_000, 200):
        table = with_cell(table, "c", "below limit", row)
    assert "c" not in agree(saved(table)).variables
    assert "'below limit' in row 1,502" in both_refuse(saved(table), variables="a,b,c")


def test_columns_that_are_constant_or_empty_only_at_first(table, saved, agree):
    table.loc[:1_200, "b"], table.loc[:1_200, "c"] = 7.0, np.nan
    analysis = agree(saved(table.assign(same=1.5, nothing=np.nan)))
    assert analysis.variables == [*"abcde", "people"]


def test_all_columns_constant_at_first(table, saved, agree):
    table.loc[:1_200, ["a", "b"]] = 1.0
    assert agree(saved(table[["a", "b"]])).variables == ["a", "b"]


def test_codes_that_turn_out_to_be_numbers(table, saved, agree):
    table["people"] = table["people"].map("{:05d}".format)
    agree(saved(table))
    assert "people" in agree(saved(with_cell(table, "people", "2.5")), variables="a,b,people").variables


def test_a_decimal_mark_that_shows_only_far_down(table, saved, agree, both_refuse):
    frame = pd.DataFrame(
        {name: (table[name] - 10).map("{:.3f}".format).str.replace(".", ",") for name in "bcd"}
    )
    assert "ambiguous" in both_refuse(saved(frame, sep=";"))
    assert agree(saved(with_cell(frame, "b", "12,5"), sep=";")).pca.mean_.max() < 20


def test_na_is_a_code_or_a_gap_as_the_whole_column_says(table, saved, agree):
    table["region"] = np.repeat(["NA", "DE", "FR"], 1_000)
    assert len(agree(saved(table), group="region").supplementary.categories) == 3
    assert "NA" not in set(agree(saved(with_cell(table, "region", "Other")), group="region").groups)


def test_repeated_headers_blank_lines_and_gzip(table, tmp_path, agree):
    halves = [part.to_csv(index=False) for part in (table[:2_000], table[2_000:])]
    (tmp_path / "table.csv.gz").write_bytes(gzip.compress("\n\n".join(halves).encode()))
    assert agree(tmp_path / "table.csv.gz").total_rows == len(table)


def test_a_row_with_too_many_cells(table, saved, both_refuse):
    file = saved(table)
    file.write_text(file.read_text().replace("site 2000,", "site,2000,"))
    assert "Row 2,002" in both_refuse(file)


def test_the_first_rows_are_parsed_once_beside_the_pass(table, saved, monkeypatch):
    starts, original = [], DelimitedText.batch

    def counting(self, block, formats):
        if formats.numeric.any():
            starts.append(block.first_line)
        return original(self, block, formats)

    monkeypatch.setattr(DelimitedText, "batch", counting)
    ea.analyze_file(saved(table), stream=True, one_pass=True)
    assert max(map(starts.count, starts)) == 2


def test_a_clean_file_is_fitted_in_one_pass(table, saved, passes):
    table.loc[FAR, "people"] = np.nan
    analysis = ea.analyze_file(saved(table.assign(same=1)), stream=True, one_pass=True, log=True)
    assert (len(passes), analysis.rows, analysis.rows_judged) == (1, len(table) - 1, False)
    with pytest.raises(ea.InputError, match="second pass"):
        _ = analysis.oddest_rows
