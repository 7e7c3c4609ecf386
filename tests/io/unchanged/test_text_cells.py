"""Cells and rows of text files and sheets keep their spelling and their places."""

from datetime import datetime

import numpy as np
import openpyxl
import pytest

import eigenatlas as ea

both_ways = pytest.mark.parametrize("stream", [False, True])


@pytest.fixture
def rows(measures):
    return [[f"firm {number}", *row] for number, row in enumerate(zip(*measures.values(), strict=True))]


@pytest.fixture
def saved(tmp_path):
    def save(rows, *more, suffix=".csv", separator=","):
        path, rows = tmp_path / f"table{suffix}", [["name", "a", "b", "c", *more], *rows]
        if suffix == ".xlsx":
            book = openpyxl.Workbook()
            for row in rows:
                book.active.append([None if cell == "" else cell for cell in row])
            book.save(path)
        else:
            path.write_text("".join(separator.join(map(str, row)) + "\n" for row in rows), "utf-8")
        return path

    return save


def total(label, rows):
    return [label, *np.array([row[1:] for row in rows]).sum(axis=0).round(2).tolist()]


@both_ways
def test_codes_that_are_one_number_stay_apart_however_late_they_come(rows, saved, scored, cells_of, stream):
    codes = ["250.00"] * 30 + ["250.0"] * 6 + ["250"] * 4
    path = saved([[*row, code] for row, code in zip(rows, codes, strict=True)], "icd")
    analysis, output = scored(path, ".parquet", stream=stream, group="icd", supplementary_rows="icd=250")
    assert sorted(set(analysis.groups)) == ["250", "250.0", "250.00"]
    assert analysis.rows == 36
    assert cells_of(output)["icd"] == codes
    assert set(ea.read(path)["icd"]) == {250}


@both_ways
def test_measurements_are_spelt_as_typed_in_text_and_are_numbers_elsewhere(
    rows, saved, scored, cells_of, stream
):
    typed = [
        [name, f"{a * 100:,.1f}".replace(",", " ").replace(".", ","), f"{b}%", f"{c}0", f"{c:.4f}"]
        for name, a, b, c in rows
    ]
    typed[20][3], typed[30][3], typed[31][3] = "-999", "n.d.", "19.5"
    path = saved(typed, "unused", separator=";")
    found = cells_of(scored(path, ".csv", stream=stream, gaps=["-999", "n.d."])[1])
    assert [list(row[:5]) for row in zip(*found.values(), strict=True)] == typed
    assert found["PC1"][20] is None
    found = cells_of(scored(path, ".parquet", stream=stream, gaps=["-999", "n.d."])[1])
    assert found["a"] == pytest.approx([100 * row[1] for row in rows])
    assert [found["c"][place] for place in (20, 30, 31)] == [-999, None, 19.5]
    assert found["unused"] == [row[3] for row in rows]


@both_ways
@pytest.mark.parametrize(("others", "groups"), [(["Europe", "Asia"], 3), (["Europe", "North America"], 2)])
def test_na_is_a_continent_unless_that_is_spelt_out(rows, saved, scored, stream, others, groups):
    path = saved([[*row, ["NA", *others][place % 3]] for place, row in enumerate(rows)], "continent")
    assert len(scored(path, ".csv", stream=stream, group="continent")[0].supplementary.categories) == groups


@pytest.mark.parametrize("output", [".csv", ".parquet"])
@pytest.mark.parametrize(("suffix", "stream"), [(".csv", False), (".csv", True), (".xlsx", False)])
def test_empty_rows_and_totals_keep_their_places(rows, saved, scored, cells_of, suffix, stream, output):
    clean, file = scored(saved(rows, suffix=suffix), output, stream=stream)
    expected = dict(zip(*map(cells_of(file).get, ("name", "PC1")), strict=True))
    empty = [[""] * 4]
    messy = [*empty, *rows[:5], *empty * 2, *rows[5:25], total("World", rows), *rows[25:], *empty * 3]
    analysis, file = scored(saved(messy, suffix=suffix), output, stream=stream)
    found = cells_of(file)
    assert found["name"] == [row[0] or None for row in messy[:-3]]
    assert float(found["a"][28]) == messy[28][1]
    np.testing.assert_allclose(
        *(np.array(each, float) for each in (found["PC1"], list(map(expected.get, found["name"]))))
    )
    assert analysis.total_rows == 40
    [note] = set(analysis.notes) - set(clean.notes)
    assert note.startswith("Row 30 is left out, as the sum")


@pytest.mark.parametrize("output", [".csv", ".parquet"])
def test_a_whole_batch_may_be_empty_rows(rows, saved, scored, cells_of, output):
    messy = [*rows[:20], *[[""] * 4] * 400, *rows[20:]]
    analysis, file = scored(saved(messy), output, stream=True, id="name")
    assert analysis.total_rows == 40
    assert [score is None for score in cells_of(file)["PC1"]] == [not row[0] for row in messy]


@both_ways
def test_subtotals_are_left_out_of_the_fit(rows, saved, scored, cells_of, stream):
    messy = [*rows[:15], total("North, total", rows[:15]), *rows[15:], total("Total", rows[15:])]
    analysis, file = scored(saved([*messy, total("Total", rows)], separator=";"), ".csv", stream=stream)
    assert analysis.rows == 40
    assert cells_of(file)["PC1"].index(None) == 15


@both_ways
def test_a_last_row_named_total_is_kept_unless_it_adds_up(rows, saved, scored, cells_of, stream):
    analysis, file = scored(saved([*rows, ["Total", 25.5, 21.25, 23.5]]), ".csv", stream=stream)
    assert (analysis.rows, cells_of(file)["name"][-1]) == (41, "Total")
    assert any("is no sum" in note for note in analysis.notes)
    analysis, file = scored(saved([*rows, [*total("Total", rows)[:2], 20.5, 20.5]]), ".csv", stream=stream)
    assert (analysis.rows, cells_of(file)["name"][-1]) == (40, "firm 39")


@both_ways
def test_a_total_that_recurs_very_often_is_a_category(saved, scored, stream):
    parts = np.random.default_rng(0).integers(1, 99, (201, 3, 3)).tolist()
    groups = [[["part", *row] for row in each] for each in parts]
    for count, fitted in ((200, 600), (201, 804)):
        path = saved([row for each in groups[:count] for row in (total("Total", each), *each)])
        assert scored(path, ".csv", stream=stream)[0].rows == fitted


@both_ways
@pytest.mark.parametrize("cell", ["<5", "9 b", "003.1", "+447946000001", "1E3"])
def test_a_cell_that_says_more_than_its_number_stays_text_outside_the_fit(
    rows, saved, scored, cells_of, stream, cell
):
    cells = ["17", cell, *["250"] * 38]
    path = saved([[*row, each] for row, each in zip(rows, cells, strict=True)], "other")
    assert cells_of(scored(path, ".parquet", stream=stream)[1])["other"] == cells


@both_ways
@pytest.mark.parametrize(("output", "code"), [(".csv", "-999"), (".parquet", -999)])
def test_what_the_codebook_reads_differently_goes_out_as_it_came(
    rows, saved, scored, cells_of, stream, output, code
):
    rows[4][1], answers = -999, ["yes", "no"] * 20
    path = saved([[*row, answer] for row, answer in zip(rows, answers, strict=True)], "open")
    found = cells_of(scored(path, output, stream=stream, variables=[*"abc", "open"])[1])
    assert (found["a"][4], found["PC1"][4], found["open"]) == (code, None, answers)


def test_a_sheets_dates_and_truth_values_keep_their_types(rows, saved, scored, cells_of):
    more = [[datetime(2020, 1, 1 + place % 28, place % 2), place % 3 == 0, "1.50"] for place in range(40)]
    path = saved(
        [row + extra for row, extra in zip(rows, more, strict=True)], "day", "open", "code", suffix=".xlsx"
    )
    found = cells_of(scored(path, ".xlsx")[1])
    assert [list(row) for row in zip(found["day"], found["open"], found["code"], strict=True)] == more


@both_ways
def test_a_saved_model_gives_the_table_back_too(rows, saved, scored, cells_of, stream, tmp_path):

    scored(saved(rows), ".csv", model=tmp_path / "firms.model")
    path = saved([*([*row, "1E3"] for row in rows[:9]), [""] * 5, [*rows[9], "1000"]], "code")
    ea.apply_file(ea.load(tmp_path / "firms.model"), path, tmp_path / "new.parquet", stream=stream)
    found = cells_of(tmp_path / "new.parquet")
    assert found["code"] == [*["1E3"] * 9, None, "1000"]
    assert found["a"][-2:] == [None, rows[9][1]]
