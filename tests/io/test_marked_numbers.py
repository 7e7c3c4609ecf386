"""Numbers with a flag, a limit or an unusual minus."""

import numpy as np
import pandas as pd
import pytest

import eigenatlas as ea


def column(read_text, cells, **options):
    return read_text("name\ta\tb\n" + "".join(f"n{i}\t{c}\t{i}\n" for i, c in enumerate(cells)), **options)


@pytest.mark.parametrize(
    ("cells", "values", "said"),
    [
        (
            ["1.5", "9.8 b", "-2.5 bep", ": c", ": "],
            [1.5, 9.8, -2.5, np.nan, np.nan],
            "Flags are dropped in a",
        ),
        (["1,5", "9,8*", "2,5 (p)", "3 [e]"], [1.5, 9.8, 2.5, 3], "Flags are dropped in a"),
        (["1.5", "<0.5", "< 1e-2", "≤2", "<-3"], [1.5, 0.25, 0.005, 1, -3], "half of it in a"),
        (["12", "<5", "7"], [12, 2.5, 7], "half of it in a"),
        (["12%", "<1%", ">99%"], [12, 0.5, 99], "as the limit in a"),
        (["$1,200.50", "$250,000+", ">= $100"], [1200.5, 250_000, 100], "as the limit in a"),
        (["41,000.5", "250,000+", "2,500-"], [41000.5, 250_000, 2500], "lower limit in a"),
        (["1.5", "3.2-", "1,234.5-"], [1.5, -3.2, -1234.5], "as minus in a"),
        (["1.5", "(3.2)", "(1,234.5)"], [1.5, -3.2, -1234.5], "as negative in a"),
    ],
)
def test_marked_numbers_are_read_with_a_note(cells, values, said, read_text):
    table = column(read_text, cells)
    np.testing.assert_array_equal(table.a, values)
    assert said in " ".join(table.attrs["notes"])


@pytest.mark.parametrize(
    "cells",
    [
        ["12", "12 A", "14", "16"],
        ["12", "12 b", "14", "16"],
        ["3.5", "3 kg", "3 g", "4.5"],
        ["1.5", "2.5 m", "3.5", "4.5"],
        ["1.5 d", "2.5 s", "3.5 d"],
        ["<18", "18-64", "65+", "<18"],
        ["<50", ">50", "<50"],
        ["41000", "2500-", "52000"],
        ["(020)", "161", "121"],
        ["1.5", "(-3.2)", "2.5"],
        ["1.5", "2.5 1+", "2.5"],
    ],
)
def test_codes_classes_and_units_stay_text(cells, read_text):
    assert column(read_text, cells).a.tolist() == cells


def test_full_width_digits(read_text):
    assert column(read_text, ["1.5", "１２．５", "－３", "４.５"]).a.tolist() == [1.5, 12.5, -3, 4.5]


def test_only_a_mark_that_does_not_fit_is_a_stray(read_text):
    assert column(read_text, ["12", "<5", "14 b", "7"]).attrs["stray_cells"] == {"a": ["'14 b' in row 4"]}
    assert column(read_text, ["<18", "18-64", "65+"]).attrs["stray_cells"] == {}


def test_a_dash_is_not_taken_for_minus_in_a_table_with_top_codes(read_text):
    table = read_text("rent,rooms\n10.0-,9.0+\n25.5,4.5\n31.5,5.5\n")
    assert table.attrs["stray_cells"] == {"rent": ["'10.0-' in row 2"]}


def test_flags_in_many_columns_count_on_whole_numbers_and_in_every_row(read_text):
    rows = ["geo\t2020 \t2021 \t2022 \t2023 ", "AT\t1 e\t2 e\t3 b\t4 p", "BE\t5 \t6 \t7 \t8 p"]
    table = read_text("\n".join([*rows, "CZ\t3 \t1 \t2 \t9 p", "DE\t9 e\t8 e\t7 e\t6 p\n"]))
    assert table.iloc[:, 1:].to_numpy().tolist() == [[1, 2, 3, 4], [5, 6, 7, 8], [3, 1, 2, 9], [9, 8, 7, 6]]


def test_marked_numbers_may_be_names(read_text):
    table = read_text("area,<18,65+\nx,1.5,2.5\ny,2.5,3.5\nz,1.0,2.0\n")
    assert list(table.columns) == ["area", "<18", "65+"]


def test_a_limit_can_be_declared_a_gap(read_text):
    assert column(read_text, ["1.5", "<0.5", "2.5"], gaps="<0.5").a.isna().tolist() == [False, True, False]


@pytest.mark.parametrize("suffix", [".xlsx", ".parquet"])
def test_marks_in_other_formats(suffix, tmp_path):
    frame = pd.DataFrame({"a": ["1.5", "<0.5", "2.5 p", "4.5"], "b": [1, 2, 4, 3]})
    ea.write(frame, tmp_path / f"t{suffix}")
    assert ea.read(tmp_path / f"t{suffix}").a.tolist() == [1.5, 0.25, 2.5, 4.5]


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".parquet"])
@pytest.mark.parametrize("stored", [np.float32, float])
def test_a_code_for_gaps_matches_its_rounded_spelling(suffix, stored, tmp_path):
    values = np.float32([1.5, np.finfo(np.float32).min, -999.9, -999.8]).astype(stored)
    ea.write(pd.DataFrame({"a": values, "toilet": ["none", "pit", "flush", "none"]}), tmp_path / f"t{suffix}")
    table = ea.read(tmp_path / f"t{suffix}", gaps=["-3.4028235e38", -999.9, "none"])
    assert table.a.isna().tolist() == [False, True, True, False]
    assert table.toilet.tolist() == ["none", "pit", "flush", "none"]


@pytest.mark.parametrize("mark", ["**", "(X)", "Suppressed", "Unknown"])
def test_withheld_figures_are_gaps_and_their_rows_are_kept(mark, read_text):
    table = read_text(f"area,jobs,pay,kind\nA,{mark},{mark},{mark}\nB,160,4.4,x\nC,180,3.6,y\nD,90,2.5,x\n")
    assert table["jobs"].isna().tolist() == [True, False, False, False]
    assert table["pay"].sum() == 10.5
    assert table["kind"][0] == mark
