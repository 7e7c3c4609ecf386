"""A small table can be read without any parsing."""

import openpyxl
import pytest

from eigenatlas.io.reading import open_file

ROWS = [
    ["My codebook", None, None],
    ["name", "gaps", "label"],
    ["2018", "999 998", "NA"],
    [None, None, None],
    ["rate", "none", "1.50"],
    ["Total", None, None],
]


@pytest.mark.parametrize("suffix", [".csv", ".xlsx"])
def test_cells_stay_text_under_the_row_numbers_of_an_editor(tmp_path, suffix):
    path = tmp_path / f"codebook{suffix}"
    if suffix == ".csv":
        path.write_text("".join(";".join(cell or "" for cell in row) + "\n" for row in ROWS))
    else:
        book = openpyxl.Workbook()
        for row in ROWS:
            book.active.append([2018 if cell == "2018" else cell for cell in row])
        book.save(path)
    with open_file(path) as file:
        table = file.read_as_typed()
    assert list(table.columns) == ROWS[1]
    assert dict(zip(table.index, table.to_numpy().tolist(), strict=True)) == {
        number: ROWS[number - 1] for number in (3, 5, 6)
    }
