import datetime

import openpyxl
import pandas as pd
import pytest
import xlwt
from pandas.testing import assert_frame_equal

import eigenatlas as ea
from eigenatlas.io import limits


@pytest.fixture(params=["xlsx", "xls", "ods"])
def workbook(request, tmp_path):
    """Save lists of rows as the sheets of a workbook."""
    path = tmp_path / f"book.{request.param}"

    def save(**sheets):
        if request.param == "xls":
            book = xlwt.Workbook()
            for name, rows in sheets.items():
                sheet = book.add_sheet(name)
                for row, cells in enumerate(rows):
                    for column, cell in enumerate(cells):
                        sheet.write(row, column, cell)
            book.save(path)
        else:
            with pd.ExcelWriter(path) as book:
                for name, rows in sheets.items():
                    pd.DataFrame([dict(enumerate(row)) for row in rows], dtype=object).to_excel(
                        book, sheet_name=name, header=False, index=False
                    )
        return path

    return save


def rows_of(table):
    return [list(table.columns), *table.to_numpy().tolist()]


def test_title_margin_repeats_and_footnotes(workbook, towns):
    header, *body = rows_of(towns)
    rows = [
        [],
        ["Towns", None, 2020],
        [],
        header,
        *body[:3],
        [],
        header,
        *body[3:],
        ["Total", None, 1, 2, 3, 4],
    ]
    table = ea.read(workbook(data=[[None, *row] for row in [*rows, [], ["Source: census"]]]))
    assert_frame_equal(table, towns, check_exact=True)
    assert table.attrs["notes"][0].startswith("Row 2 is above")


def test_numbers_stored_as_text(workbook):
    rows = [["a", "b", "c"], [1.234, "1.234,5", "7"], ["2,5", 2.125, 8], [3.456, "n/a", " 9 "]]
    table = ea.read(workbook(data=rows))
    assert table.fillna(0).to_dict("list") == {
        "a": [1.234, 2.5, 3.456],
        "b": [1234.5, 2.125, 0],
        "c": [7, 8, 9],
    }


def test_stray_cells_have_the_sheets_row_numbers(workbook):
    rows = [[], ["a", "b"], [0.125, 1], ["25%", 2], [0.5, "n.d."], [0.75, 4]]
    strays = ea.read(workbook(data=rows)).attrs["stray_cells"]
    assert strays == {"a": ["'25%' in row 4"], "b": ["'n.d.' in row 5"]}


def test_the_first_sheet_with_a_table_is_read(workbook, towns):
    about = [["About these data"], ["Year", 2020], ["Version", 2], ["Rows", 6], ["Contact", "the office"]]
    path = workbook(empty=[], about=about, Towns=rows_of(towns), more=rows_of(towns.head(3)))
    table = ea.read(path)
    assert_frame_equal(table, towns)
    assert "'Towns' is read" in table.attrs["notes"][0]
    assert [len(ea.read(path, sheet=sheet)) for sheet in ("more", "MORE", 4, "4")] == [3] * 4
    with pytest.raises(ea.InputError, match="Did you mean 'Towns'"):
        ea.read(path, sheet="Town")
    with pytest.raises(ea.InputError, match="is empty"):
        ea.read(path, sheet="empty")


def test_a_workbook_cut_short(workbook, towns):
    path = workbook(data=rows_of(towns))
    content = path.read_bytes()
    for size in (20, 600, len(content) // 2):
        path.write_bytes(content[:size])
        with pytest.raises(ea.InputError, match="damaged or cut short"):
            ea.read(path)


def test_contents_count_for_more_than_the_suffix(workbook, towns, read_text):
    assert_frame_equal(read_text(workbook(data=rows_of(towns)).read_bytes(), "table.csv"), towns)
    assert_frame_equal(read_text(towns.to_csv(sep="\t", index=False), "export.xls"), towns)


def test_years_dates_errors_and_long_codes(tmp_path):
    book = openpyxl.Workbook()
    for row in (
        ["tract", "day", "ok", 2019, 2020],
        [17031010100, datetime.datetime(2024, 1, 31), True, 1.5, "#DIV/0!"],
        [17031010201, datetime.datetime(2024, 2, 1), False, 1e-7, 3.5],
    ):
        book.active.append(row)
    book.save(tmp_path / "book.xlsx")
    assert ea.read(tmp_path / "book.xlsx").fillna(0).to_dict("list") == {
        "tract": [17031010100, 17031010201],
        "day": ["2024-01-31", "2024-02-01"],
        "ok": ["TRUE", "FALSE"],
        "2019": [1.5, 1e-7],
        "2020": [0, 3.5],
    }


def test_a_cell_in_the_far_corner_is_refused_before_loading(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "available_memory", lambda: 2**30)
    book = openpyxl.Workbook()
    for row in (["a", "b"], [1, 2], [4, 3]):
        book.active.append(row)
    book.active["Z1000000"].font = openpyxl.styles.Font(bold=True)
    book.save(tmp_path / "book.xlsx")
    assert ea.read(tmp_path / "book.xlsx").shape == (2, 2)
    book.active["Z1000000"] = 1
    book.save(tmp_path / "book.xlsx")
    with pytest.raises(ea.InputError, match=r"range of cells .* memory"):
        ea.read(tmp_path / "book.xlsx")


@pytest.mark.parametrize("engine", ["xlsxwriter", "openpyxl", "odf"])
def test_hidden_rows_are_used_with_a_note(engine, towns, tmp_path):
    path = tmp_path / ("t.ods" if engine == "odf" else "t.xlsx")
    with pd.ExcelWriter(path, engine=engine) as book:
        towns.to_excel(book, sheet_name="All", index=False)
        towns.to_excel(book, sheet_name="R & D", index=False, startrow=1)
        sheet = book.sheets["R & D"]
        # The first is above the table.
        for row in (0, 3, 7):
            if engine == "xlsxwriter":
                sheet.set_row(row, options={"hidden": True})
            elif engine == "openpyxl":
                sheet.row_dimensions[row + 1].hidden = True
            else:
                sheet.childNodes[row].setAttribute("visibility", "filter")
    table = ea.read(path, sheet="R & D")
    assert table.rate.tolist() == towns.rate.tolist()
    assert "includes 2 rows that" in table.attrs["notes"][-1]
    assert "hides" not in " ".join(ea.read(path, sheet="All").attrs["notes"])
