"""A cell far down a file counts as much as one at the top."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from pandas.testing import assert_frame_equal

import eigenatlas as ea
from eigenatlas.io.reading import open_file

pytestmark = pytest.mark.usefixtures("small_blocks")

ROWS, FAR = 3000, 2700


@pytest.fixture
def long():
    random = np.random.default_rng(0)
    return pd.DataFrame(
        {
            "name": [f"site {i}" for i in range(ROWS)],
            "a": random.normal(size=ROWS).round(4),
            "count": random.integers(10_000, 99_999, ROWS),
            "b": random.normal(size=ROWS).round(2),
        }
    )


def with_cell(table, column, cell, **options):
    table = table.astype(str)
    table.loc[FAR, column] = cell
    return table.to_csv(index=False, lineterminator="\n", **options)


def with_line(table, line):
    lines = table.to_csv(index=False).splitlines()
    lines.insert(FAR, line)
    return "\n".join(lines) + "\n"


@pytest.mark.parametrize("ending", ["\n", "\r\n", "\r", "\r\r\n"])
def test_line_ends_and_footnotes(ending, long, read_text):
    text = "Title\n\n" + long.to_csv(index=False, lineterminator="\n") + "\nSource: census, 2020\n"
    assert_frame_equal(read_text(text.replace("\n", ending)), long, check_exact=True)


@pytest.mark.parametrize("line", ["", ",,,", " ", "name,a,count,b", "# checked", "Northern sites"])
def test_a_far_line_that_is_not_data(line, long, read_text):
    assert_frame_equal(read_text(with_line(long, line)), long)


@pytest.mark.parametrize(("column", "cell"), [("a", "n.d."), ("a", "1,5"), ("a", "1,234"), ("count", "0x1F")])
def test_a_far_stray_cell(column, cell, long, read_text):
    table = read_text(with_cell(long, column, cell).replace("site 9,", "\nsite 9,"))
    assert table.attrs["stray_cells"] == {column: [f"{cell!r} in row {FAR + 3:,}"]}
    assert table[column][0] == str(long[column][0])
    assert_frame_equal(table.drop(columns=column), long.drop(columns=column))


@pytest.mark.parametrize(
    ("cell", "value"), [("01001", "01001"), ("2.5", 2.5), ("12,345", 12345), ("9007199254740993", 2**53 + 1)]
)
def test_a_far_cell_among_whole_numbers(cell, value, long, read_text):
    assert read_text(with_cell(long, "count", cell))["count"].tolist()[FAR] == value


def test_a_far_fraction_settles_the_decimal_mark(read_text):
    text = "a;b\n" + "1,234;7\n" * ROWS
    assert read_text(text + "0,5;7\n").a[0] == 1.234
    assert read_text(text + "1,234,567;7\n").a[0] == 1234


def test_a_far_letter_in_a_code_page(long, read_text):
    assert read_text(with_cell(long, "name", "Besançon").encode("cp1252")).name[FAR] == "Besançon"


@pytest.mark.parametrize(
    ("line", "message"), [("x,1,5,2,3", "Row 2,701 .* 5 cells"), ('"x,1.5,2,3', "quote opens in row 2,701")]
)
def test_a_far_broken_row(line, message, long, read_text):
    with pytest.raises(ea.InputError, match=message):
        read_text(with_line(long, line))


def test_numbers_below_a_head_of_words(read_text):
    table = read_text("a,b\n" + "low,1.5\n" * 1200 + "2.5,1.5\n" * ROWS)
    assert table.attrs["stray_cells"]["a"][-1] == "1,195 more"


def test_a_header_of_numbers_that_recurs(read_text):
    part = pd.DataFrame(np.random.default_rng(0).random((300, 12)), columns=range(400, 412)).to_csv(
        index=False
    )
    assert read_text(part * 3).shape == (900, 12)


@pytest.mark.parametrize("width", [1000, 5000])
def test_a_wide_table(width, read_text):
    random = np.random.default_rng(0)
    wide = pd.DataFrame(random.random((20, width)).round(4), columns=[f"{900 + i / 2}" for i in range(width)])
    wide = wide.astype(dict.fromkeys(wide.columns[:400:2], "int64"))
    assert_frame_equal(read_text(wide.to_csv(index=False, sep=";", decimal=",")), wide)


def test_pieces_are_read_alone_and_in_any_order(long, tmp_path):
    def backwards(work, pieces, _label):
        assert len(pieces) > 1
        return reversed([work(piece) for piece in reversed(pieces)])

    long.to_csv(tmp_path / "long.csv", index=False)
    with open_file(tmp_path / "long.csv") as file:
        source = file.stream()
        source.cluster = backwards
        numbers = [
            row
            for piece in source.map(lambda batch, _: batch.iloc[:, 1:].to_numpy(), "Reading")
            for row in piece
        ]
    np.testing.assert_array_equal(numbers, long.iloc[:, 1:])


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    words=st.lists(st.text('ab,;\t|" \né', max_size=8).map("x{}y".format), min_size=1, max_size=5),
    numbers=st.lists(st.floats(allow_nan=False), min_size=1, max_size=5),
    separator=st.sampled_from(",;\t|"),
    decimal=st.sampled_from(".,"),
)
def test_what_pandas_writes_comes_back(words, numbers, separator, decimal, read_text):
    table = pd.DataFrame(
        {"n": range(1500), "word": np.resize(words, 1500), "x": np.resize([0.5, *numbers], 1500)}
    )
    text = table.to_csv(index=False, sep=separator, decimal=decimal)
    assert_frame_equal(read_text(text), table, check_exact=True)
