"""One small table, saved as people save it, reads like the clean file."""

import bz2
import gzip
import io
import lzma
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from pandas.testing import assert_frame_equal

import eigenatlas as ea
from eigenatlas.notes import shareable


def csv(table, **options):
    return table.to_csv(index=False, lineterminator="\n", **options)


def written(table, form, **options):
    """The table with its numbers written by ``form``."""
    return csv(table.map(lambda cell: cell if isinstance(cell, str) else form(cell)), **options)


def inserted(text, place, *lines):
    rows = text.splitlines()
    rows[place:place] = lines
    return "\n".join(rows) + "\n"


def grouped(group, mark):
    return lambda number: f"{number:,}".translate(str.maketrans({",": group, ".": mark}))


POLISH_TOWNS = (
    "Łódź Gdańsk Wrocław Poznań Białystok Kraków Częstochowa Toruń Rzeszów Płock Elbląg Wałbrzych Włocławek "
    "Bielsko-Biała Zielona-Góra Ruda-Śląska Dąbrowa-Górnicza"
)
FORMS = {
    "clean": csv,
    "semicolons": lambda t: csv(t, sep=";"),
    "tabs": lambda t: csv(t, sep="\t"),
    "pipes": lambda t: csv(t, sep="|"),
    "spaces": lambda t: csv(t, sep=" "),
    "aligned": lambda t: csv(t, sep="|", quoting=2).replace("|", "    "),
    "decimal commas": lambda t: csv(t, sep=";", decimal=","),
    "decimal commas and tabs": lambda t: csv(t, sep="\t", decimal=","),
    "decimal commas and spaces": lambda t: csv(t, sep=" ", decimal=","),
    "decimal commas in quotes": lambda t: csv(t, decimal=","),
    "thousands commas": lambda t: written(t, grouped(",", ".")),
    "thousands points": lambda t: written(t, grouped(".", ","), sep=";"),
    "thousands spaces": lambda t: written(t, grouped("\xa0", ","), sep=";"),
    "thousands narrow spaces": lambda t: written(t, grouped("\u202f", ","), sep="\t"),
    "thousands apostrophes": lambda t: written(t, grouped("'", "."), sep=";"),
    "percent": lambda t: csv(t.assign(rate=t.rate.map("{}%".format))),
    "spaced percent": lambda t: written(t, lambda n: f"{n} %".replace(".", ","), sep=";"),
    "dollars": lambda t: csv(t.assign(income=t.income.map("${:,.2f}".format))),
    "accounting": lambda t: csv(t.assign(change=[f" $({-n}) " if n < 0 else f" $  {n} " for n in t.change])),
    "currency in brackets": lambda t: csv(
        t.assign(change=[f"(${-n})" if n < 0 else f"${n}" for n in t.change])
    ),
    "header as a comment": lambda t: "# " + csv(t, sep=" "),
    "euros": lambda t: written(t, lambda n: grouped(".", ",")(n) + " €", sep=";"),
    "typographic minus": lambda t: csv(t).replace("-", "−"),
    "plus signs": lambda t: written(t, "{:+}".format),
    "exponents": lambda t: csv(t, float_format="%.8E"),
    "all quoted": lambda t: csv(t, quoting=1),
    "space after separators": lambda t: csv(t, sep="|", quoting=2).replace("|", ", "),
    "padded cells": lambda t: csv(t, sep=";").replace(";", " ; "),
    "BOM": lambda t: csv(t).encode("utf-8-sig"),
    "UTF-16": lambda t: csv(t, sep="\t").encode("utf-16"),
    "UTF-16 big-endian": lambda t: ("\ufeff" + csv(t)).encode("utf-16-be"),
    "CRLF": lambda t: csv(t).replace("\n", "\r\n"),
    "CR": lambda t: csv(t).replace("\n", "\r"),
    "CR CR LF": lambda t: csv(t).replace("\n", "\r\r\n"),
    "no last line end": lambda t: csv(t).rstrip(),
    "DOS end mark": lambda t: csv(t) + "\x1a",
    "title": lambda t: "Towns\n\n" + csv(t),
    "title with commas": lambda t: "Table 1. Towns, by income, 2020\n" + csv(t),
    "title saved by Excel": lambda t: "Towns,,,,,\n,,,,,\n" + csv(t),
    "title over semicolons": lambda t: "Towns, 2020, all\nBy me, you\n" + csv(t, sep=";", decimal=","),
    "export details": lambda t: "Exported,2024-01-02\nRows,6\nVersion,1.5\n\n" + csv(t),
    "long preamble": lambda t: "".join(f"setting {i},{i}\n" for i in range(12)) + csv(t),
    "comments": lambda t: "# made by a, b, c, d, e, f\n# x\n" + inserted(csv(t), 3, "# checked"),
    "separator hint": lambda t: "sep=;\n" + csv(t, sep=";"),
    "code fence": lambda t: f"```csv\n{csv(t)}```\n",
    "group names": lambda t: "Place,,Money,,Size,\n" + csv(t),
    "units": lambda t: inserted(csv(t), 1, ",,EUR,%,persons,%"),
    "one unit for all": lambda t: inserted(csv(t), 1, ",unit,kg,kg,kg,kg"),
    "types and roles": lambda t: inserted(csv(t), 1, "s,d,c,c,c,c\nmeta,class,,,,"),
    "column numbers": lambda t: inserted(csv(t), 1, "(1),(2),(3),(4),(5),(6)"),
    "dashes for units": lambda t: inserted(csv(t), 1, ",,-,-,-,-"),
    "descriptions": lambda t: inserted(csv(t), 1, "Code,Town,Mean income,Rate,Residents,Change"),
    "blank rows": lambda t: inserted(csv(t), 3, "", ",,,,,", "  ") + "\n\n,,,,,\n",
    "blank row below the header": lambda t: inserted(csv(t), 1, ""),
    "margins": lambda t: "".join(f",{line},\n" for line in csv(t).splitlines()),
    "separator after the data only": lambda t: csv(t).replace("\n", ",\n").replace(",\n", "\n", 1),
    "separator after the header only": lambda t: csv(t).replace("\n", ",\n", 1),
    "padded header": lambda t: csv(t.rename(columns=" {}\xa0 ".format)),
    "repeated header": lambda t: inserted(csv(t), 4, ",".join(t.columns)),
    "files joined with BOMs": lambda t: "\ufeff" + inserted(csv(t), 4, "\ufeff" + ",".join(t.columns)),
    "footnote": lambda t: csv(t) + "Source: census, 2020\n",
    "footnotes saved by Excel": lambda t: csv(t) + ",,,,,\nProvisional,,,,,\n1,Rounded,,,,\n",
    "attached footnote": lambda t: csv(t) + "* estimated,,,,,\nrevised,,,,,\n",
    "footnote with many commas": lambda t: csv(t) + "\nSee a, b, c, d, e, f, g, h\n",
    "footnote over two lines": lambda t: csv(t) + '"Note: one\nand two",,,,,\n',
    "labelled total": lambda t: csv(t) + "Total,,79380.75,43.9,1677048,\n\nSource: census\n",
    "summary rows": lambda t: csv(t) + "Mean,,1,2,3,4\nSD,,1,2,3,4\nMax,,1,2,3,4\n",
    "unlabelled total": lambda t: csv(t) + ",,79380.75,,1677048,\n",
    "total first": lambda t: inserted(csv(t), 1, "00000,Country,79380.75,43.9,1677048,0.1"),
    "gzip": lambda t: gzip.compress(csv(t).encode()),
    "gzip of UTF-16": lambda t: gzip.compress(csv(t).encode("utf-16")),
    "bzip2": lambda t: bz2.compress(csv(t).encode()),
    "xz": lambda t: lzma.compress(csv(t).encode()),
}


@pytest.mark.parametrize("form", FORMS)
def test_reads_like_the_clean_file(form, towns, read_text):
    table = read_text(FORMS[form](towns))
    assert_frame_equal(table, towns, check_exact=True)
    assert table.attrs["stray_cells"] == {}


def test_a_clean_file_needs_no_note(towns, read_text):
    assert read_text(csv(towns)).attrs == {
        "notes": [],
        "stray_cells": {},
        "source": "table.csv",
        "options": {},
        "coordinates": [],
    }


def test_rows_left_out_are_noted_by_number(towns, read_text):
    text = "Towns\n\n" + inserted(csv(towns), 4, ",".join(towns.columns)) + "Total,,1,2,3,4\nSource: census\n"
    notes = " ".join(read_text(text).attrs["notes"])
    for phrase in (
        "Row 1 is above",
        "Row 7 is left out, as a repeat",
        "Row 11 is left out",
        "Row 12 is left out",
    ):
        assert phrase in notes
    assert len(read_text(text, last_row=11)) == 7


@pytest.mark.parametrize(
    "mark", ["NA", "n/a", "-", "..", "#N/A", "", " ", " NA", ".", ":", "#DIV/0!", "NULL"]
)
def test_marks_for_a_gap(mark, read_text):
    table = read_text(f"name,a,b\nx,{mark},{mark}\ny,1.5,2\nz,2.5,3\nw,{mark},{mark}\n")
    np.testing.assert_array_equal(table[["a", "b"]], [[np.nan] * 2, [1.5, 2], [2.5, 3], [np.nan] * 2])


def test_the_users_own_marks(read_text):
    table = read_text("a,b,c\n1.5,-999,x\n-999.0,2,n.d.\nn.d.,3,y\n", gaps=["n.d.", -999])
    assert table.isna().to_numpy().tolist() == [
        [False, True, False],
        [True, False, True],
        [True, False, False],
    ]
    assert table.attrs["options"] == {"gaps": ["n.d.", "-999"]}


def test_words_that_only_look_like_gaps_stay(read_text):
    table = read_text("iso,what,v\nNA,None,1\nDE,Na,2\nFR,NA,3\nIT,Fe,1\n")
    assert table.iso.tolist() == ["NA", "DE", "FR", "IT"]
    assert table.what.fillna("gap").tolist() == ["None", "Na", "gap", "Fe"]


def test_a_row_of_gaps_keeps_its_place(read_text):
    assert read_text("a,b\n1.5,2.5\nNA,NA\n3.5,4.5\nNA,NA\n").a.isna().tolist() == [False, True, False, True]


@pytest.mark.parametrize(
    ("text", "decimal", "values"),
    [
        ('a,b\n"1,234","2,345"\n"3,456",7\n', ".", [1234, 3456]),
        ("a;b\n1,234;2,345\n3,456;7\n", ",", [1.234, 3.456]),
        ("a;b\n1.234;2.345\n3.456;7\n", ",", [1234, 3456]),
        ("a\tb\n1.234\t2\n987\t7\n", ".", [1.234, 987]),
    ],
)
def test_ambiguous_numbers_name_the_option_that_settles_them(text, decimal, values, read_text):
    with pytest.raises(ea.InputError, match=r"ambiguous.*'1[.,]234' \(row 2\).*decimal="):
        read_text(text)
    assert read_text(text, decimal=decimal).a.tolist() == values


@pytest.mark.parametrize(
    ("text", "values"),
    [
        ("a,b\n1.234,2\n987,7\n", [1.234, 987]),
        ("a\tb\n1.234\t2.345\n3.456\t7.000\n", [1.234, 3.456]),
        ('a,b\n"1,234",2.5\n987,7\n', [1234, 987]),
        ("a;b\n1,234;2,5\n987;7\n", [1.234, 987]),
        ("a;b\n1.234;2,5\n987;7\n", [1234, 987]),
        ("a;b\n1,234;2\n0,987;7\n", [1.234, 0.987]),
        ("a;b\n47.25;2,5\n48.125;7\n", [47.25, 48.125]),
        ('a,b\n"12,34,567",2\n"1,234",7\n', [1234567, 1234]),
        ("a, m;b, kg\n1,5;2,5\n3,5;4,5\n", [1.5, 3.5]),
        ("a\n1,5\n2,25\n", [1.5, 2.25]),
    ],
)
def test_other_cells_settle_the_decimal_mark(text, values, read_text):
    assert read_text(text).iloc[:, 0].tolist() == values


@pytest.mark.parametrize("cell", ["n.d.", "<LOD", "12 kg", "2,5", "1,234", "5%", "1.2.3", "0x1F"])
def test_a_stray_cell_is_named_and_kept(cell, read_text):
    table = read_text(f'title\n\nname,a,b\nw,0.5,1\nx,"{cell}",2\ny,1.25,3\nz,0.75,4\n')
    assert table.a.tolist() == ["0.5", cell, "1.25", "0.75"]
    assert table.attrs["stray_cells"] == {"a": [f"{cell!r} in row 5"]}


@pytest.mark.parametrize("place", [1, 6])
def test_a_row_of_strays_at_either_end_is_data(place, read_text):
    table = read_text(inserted("name,a,b\n" + "x,1.5,2.5\n" * 5, place, "y,n.d.,<LOD"))
    assert len(table) == 6
    assert list(table.attrs["stray_cells"]) == ["a", "b"]


@pytest.mark.parametrize("units", ["mm\tmm\tmm\tmm", "-\t-\t-\t-", "s\t-\t-\t-", "\t\t%\t", "1/s\t°C\tm2\tK"])
def test_units_in_a_table_of_numbers_alone(units, read_text):
    table = read_text(f"a\tb\tc\td\n{units}\n" + "1.5\t2\t3\t4\n2.5\t1\t5\t3\n" * 3)
    assert table.a.tolist() == [1.5, 2.5] * 3
    assert "Row 2 is left out, as units or descriptions below the header." in table.attrs["notes"]


@pytest.mark.parametrize("word", ["-", "refused"])
def test_a_first_row_of_words_that_come_again_is_data(word, read_text):
    assert len(read_text(f"a,b\n{word},{word}\n1.5,2\n2.5,{word}\n3.5,1\n4.5,7\n")) == 5


def test_many_strays_are_counted(read_text):
    strays = read_text("a,b\n" + "1.5,1\n2.5,1\nlow,2\n" * 12).attrs["stray_cells"]["a"]
    assert strays[0] == "'low' in row 4"
    assert strays[5:] == ["7 more"]


def test_codes_keep_every_digit(read_text):
    table = read_text("dept,id,huge\n01,9007199254740993,1" + "0" * 20 + "1\n2A,9007199254740995,2\n03,7,3\n")
    assert table.dept.tolist() == ["01", "2A", "03"]
    assert table.id.tolist() == [9007199254740993, 9007199254740995, 7]
    assert table.huge[0] == "1" + "0" * 20 + "1"
    assert table.attrs["stray_cells"] == {}


def test_a_lone_leading_zero_among_counts_is_named(read_text):
    table = read_text("a,b\n" + "".join(f"{n},1\n" for n in (3, 120, "05", 17, 4000, 9)))
    assert table.attrs["stray_cells"] == {"a": ["'05' in row 4"]}


def test_names_are_unique(read_text):
    table = read_text('a,a,,"b\n c"\n1,2,3,4\n5,6,7,9\n')
    assert list(table) == ["a", "a (2)", "Column 3", "b c"]
    assert "'a' is now 'a (2)'" in table.attrs["notes"][0]


def test_group_names_tell_repeated_names_apart(read_text):
    table = read_text("Region,2010,,2020,\n,men,women,men,women\nx,1,2,3,4\ny,5,6,7,9\nz,2,4,1,1\n")
    assert list(table) == ["Region", "2010 men", "2010 women", "2020 men", "2020 women"]


@pytest.mark.parametrize(
    "header",
    [
        "name,2019,2020,2021",
        "name,1100,1102.5,1105",
        "name,10,5,20",
        ",0,1,2",
        "name,dose,1,2",
        "name,a,b,2020",
    ],
)
@pytest.mark.parametrize("title", ["", "Yields, by year\n"])
def test_a_header_of_numbers(header, title, read_text):
    body = "".join(
        f"s{i},{a:.2f},{b:.2f},{c:.2f}\n"
        for i, (a, b, c) in enumerate(np.random.default_rng(0).random((9, 3)))
    )
    table = read_text(f"{title}{header}\n{body}")
    assert list(table)[1:] == header.split(",")[1:]
    assert len(table) == 9


@pytest.mark.parametrize("columns", [2, 3, 5, 40])
@pytest.mark.parametrize("labels", [False, True])
def test_a_file_without_a_header_keeps_its_first_row(columns, labels, read_text):
    for seed in range(6):
        random = np.random.default_rng(seed)
        values = pd.DataFrame(
            random.integers(0, 100, (30, columns)) if seed % 2 else random.random((30, columns))
        )
        table = read_text(values.rename(index="s{}".format).to_csv(header=False, index=labels))
        np.testing.assert_array_equal(table.iloc[:, int(labels) :], values)
        assert "header_row=1" in table.attrs["notes"][0]


def test_the_header_row_can_be_named(read_text):
    text = "a,b\n\n1.5,2.5\n3.5,1.5\n0.5,7.5\n"
    assert list(read_text(text, header_row=3)) == ["1.5", "2.5"]
    assert read_text(text, header_row=0).shape == (4, 2)
    with pytest.raises(ea.InputError, match=r"Row 2 .* is empty"):
        read_text(text, header_row=2)


@pytest.mark.parametrize(
    "top", ["Title,Yields\nYear,2020\n\n", "Yields\n", "Instrument,X2\nScans,32\n\n", "Yields, by farm\n"]
)
def test_details_above_a_narrow_table(top, read_text):
    table = read_text(top + "farm,yield\n" + "".join(f"f{i},{i}.5\n" for i in range(6)))
    assert table["yield"].tolist() == [0.5, 1.5, 2.5, 3.5, 4.5, 5.5]


def test_row_names_as_r_writes_them(read_text):
    table = read_text('"a" "b"\n"x" 1.5 2\n"y" 2.5 3\n"z" 0.5 1\n')
    assert table.to_dict("list") == {"Column 1": ["x", "y", "z"], "a": [1.5, 2.5, 0.5], "b": [2, 3, 1]}


@pytest.mark.parametrize(
    "text",
    [
        "sex,n,m\nMale,1,5\nFemale,2,1\nTotal,3,6\nMale,4,2\nFemale,5,2\nTotal,9,4\n",
        "name,a,b\nAnn,1,5\nBob,2,1\nCy,4,4\nDi,3,3\nEd,4,2\nMax,9,4\n",
        "name,a,b\nu,1,5\nv,2,1\nw,3,3\nx,3,3\ny,4,2\nOslo,,\n",
        "name,a,b,remark\nu,1,5\nv,2,1,late\nw,3,3\nx,3,3\ny,4,2,odd\nz,1,1",
        "name,kind\nu,a\nv,b\nw,a\nx,b\ny,a\nz,b\n",
        'name,a,b\n5" pipe,1,5\nO\'Neil,2,1\n"two\nlines",3,3\n"a ""b""",3,3\n#5,4,2\n#6,1,1\n',
        "name,a,b,c,d\nu,,,,1\nv,2,1,1,1\nw,3,3,2,2\nx,3,3,1,1\ny,4,2,0,0\nBolivia: the plurinational state of,1,,,\n",
    ],
)
def test_rows_that_only_look_odd_are_kept(text, read_text):
    table = read_text(text)
    assert len(table) == 6
    assert list(table) == text.split("\n")[0].split(",")


def test_a_row_that_lacks_only_its_last_text_is_noted(read_text):
    table = read_text("a,b,c\n1,2,x\n4,5\n7,8,y\n")
    assert table.c.isna().tolist() == [False, True, False]
    assert "Row 3 is short of cells" in table.attrs["notes"][0]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("name,a,b\nx,1,2\nParis, 5e,3,4\ny,5,6\nz,1,1\n", "Row 3 .* 4 cells"),
        ("name,a,b\nx,1,2\ny,5,6\nz,1,1\nParis, 5e,3,4\n", "Row 5 .* 4 cells"),
        ("name,a\nx,1,5\ny,2,5\nz,3,5\n", "Row 2 .* 3 cells"),
        ('name,a,b\nx,1,2\n"Paris,3,4\ny,5,6\n"z",7,8\n', "quote opens in row 3"),
        ('name,a,b\nx,1,2\n",3,4\n",5,6\nz,7,8\n', "quote opens in row 3"),
        ('a,b,name\n1,2,"x"\n3,4,"Par', "quote opens in row 3"),
        ("name,a,b,c\nx,1,2,3\ny,4,5,6\nz,7", "cut short.* row 4"),
        ("name,a,b,c\nx,1,2,3\ny,4,5,6\nz,7,8", "cut short.* row 4"),
        ("name,a,b,c\nx,1,2,3\ny,4,6\nz,7,8,9\n", "row 3 has 3 cells for 4 columns"),
        ("a,b,c\n", "no rows of data"),
        ("\n \n", "is empty"),
        ("\ufeff", "is empty"),
    ],
)
def test_broken_text_is_refused(text, message, read_text):
    with pytest.raises(ea.InputError, match=message):
        read_text(text)


@pytest.mark.parametrize(
    ("encoding", "words"),
    [
        ("cp1252", ["Coruña", "Málaga"]),
        ("cp1252", ["Forlì", "Cantù"]),
        ("cp1252", ["Tromsø", "Bærum"]),
        (
            "cp1250",
            POLISH_TOWNS.split(),
        ),
        ("cp1250", ["Plzeň", "Havířov", "Kroměříž", "Děčín", "Přerov", "Žďár nad Sázavou"]),
        ("cp1250", ["Győr", "Pécs", "Hódmezővásárhely", "Gödöllő", "Nagykőrös", "Siófok"]),
        ("cp1250", ["Šibenik", "Varaždin", "Čakovec", "Đakovo", "Poreč", "Metković", "Ivanić"]),
        ("cp1254", ["İzmir", "Şanlıurfa", "Diyarbakır", "Eskişehir", "Muğla", "Balıkesir", "Ağrı"]),
        ("cp1251", ["Москва", "Казань", "Новосибирск"]),
        ("cp1253", ["Αθήνα", "Πάτρα", "Θεσσαλονίκη"]),
        ("gb18030", ["北京", "上海", "广州", "深圳"]),
        ("cp932", ["東京", "大阪", "さいたま"]),
    ],
)
def test_code_pages(encoding, words, read_text):
    content = ("name,v\n" + "".join(f"{word},1.5\n" for word in words)).encode(encoding)
    table = read_text(content)
    assert table.name.tolist() == words
    [note] = table.attrs["notes"]
    assert repr(words[0]) in note and "encoding=" in note
    assert words[0] not in shareable(note) and "encoding=" in shareable(note)
    assert read_text(content, encoding=encoding).attrs["notes"] == []


@pytest.mark.parametrize("encoding", ["cp1252", "mac-roman", "utf-16-le"])
@pytest.mark.parametrize("words", [["°C", "µg/m³"], ["in €", "a – b"], ["Zürich", "São Paulo", "Málaga"]])
def test_a_doubtful_encoding_is_asked_for_or_noted(encoding, words, read_text):
    words = [word.encode(encoding, "replace").decode(encoding) for word in words]
    content = ("name,v\n" + "".join(f"{word},1.5\n" for word in words)).encode(encoding)
    try:
        message = read_text(content).attrs["notes"][0]
    except ea.InputError as error:
        message = str(error)
    assert "encoding=" in message
    assert read_text(content, encoding=encoding).name.tolist() == words


@pytest.mark.parametrize("seed", range(40))
def test_a_binary_file_gets_a_message(seed, read_text):
    random = np.random.default_rng(seed)
    numbers = random.normal(size=int(random.integers(100, 5000)))
    start = [b"", b"a,b;c\n1,2;3\n", b"\xff\xfe", b"\x93NUMPY"][seed % 4]
    body = [numbers, numbers.astype("float32"), (100 * numbers).astype("int16")][seed % 3].tobytes()
    with pytest.raises(ea.InputError):
        read_text(start + body, "table.bin")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"encoding": "klingon"}, "not a known encoding"),
        ({"encoding": "ascii"}, "not ascii text"),
        ({"separator": ";;"}, "one character"),
        ({"decimal": ";"}, "decimal="),
        ({"header_row": -1}, "header_row="),
        ({"sheet": "a"}, "sheet=.* does not apply"),
        ({"layer": "a"}, "layer=.* does not apply"),
    ],
)
def test_bad_options(options, message, towns, read_text):
    with pytest.raises(ea.InputError, match=message):
        read_text(csv(towns), **options)


def test_a_named_separator(towns, read_text):
    assert_frame_equal(read_text(csv(towns, sep="^"), separator="^"), towns)


def test_standard_input(towns, monkeypatch):
    piped = io.TextIOWrapper(io.BytesIO(gzip.compress(csv(towns, sep=";").encode())))
    monkeypatch.setattr(sys, "stdin", piped)
    assert_frame_equal(ea.read("-"), towns)


def test_a_plain_file_loads_no_heavy_library(towns, tmp_path):
    towns.to_csv(tmp_path / "towns.csv", index=False)
    heavy = {"geopandas", "pyogrio", "shapely", "clevercsv", "scipy", "sklearn", "python_calamine"}
    script = f"import sys, eigenatlas as ea; ea.read(sys.argv[1]); print(set(sys.modules) & {heavy})"
    run = subprocess.run(
        [sys.executable, "-c", script, tmp_path / "towns.csv"], capture_output=True, text=True
    )
    assert run.stdout.strip() == "set()"


def test_data_that_equal_a_header_of_numbers_are_kept(read_text):
    assert read_text("0,1,2\n5,1,1\n0,1,2\n4,4,0\n7,2,3\n1,9,2\n").shape == (5, 3)


@pytest.mark.parametrize("label", ["SD", "Std", "Somme", "Ensemble", "Note: late"])
def test_a_last_row_with_a_doubtful_label_is_data(label, read_text):
    table = read_text(f"name,a,b\nu,1,5\nv,2,1\nw,3,3\n{label},2,4\n")
    assert table.name.tolist() == ["u", "v", "w", label]


@pytest.mark.parametrize(
    ("header", "label"),
    [("site,5,10,20,50", "Oslo,"), ("Well,1043,877,2210,315", "W{},"), ("0.1,1,1000,10000", "")],
)
def test_a_header_of_numbers_above_rising_rows(header, label, read_text):
    body = "".join(f"{label.format(i)}{30 + i},{40 + i},{52 - i},{90 + i}\n" for i in range(6))
    table = read_text(f"{header}\n{body}")
    assert list(table) == header.split(",")
    assert len(table) == 6


def test_repeated_years_below_group_names(read_text):
    table = read_text(",Men,,Women,\ntown,2019,2020,2019,2020\nx,1,2,3,4\ny,2,5,1,3\nz,4,4,1,2\n")
    assert list(table) == ["town", "Men 2019", "Men 2020", "Women 2019", "Women 2020"]


@pytest.mark.parametrize("header", ["a, b, c\n", ""])
def test_a_first_row_of_one_two_three_is_data(header, read_text):
    assert read_text(header + "1,2,3\n2,5,4\n3,1,1\n5,5,2\n").iloc[:, 0].tolist() == [1, 2, 3, 5]


def test_a_long_run_of_numbers_is_a_header_beyond_doubt(read_text):
    table = pd.DataFrame(np.random.default_rng(0).random((5, 12)), columns=range(2000, 2012))
    assert read_text(csv(table)).attrs["notes"] == []


def test_bars_in_a_column_of_text_are_no_separator(read_text):
    assert read_text("taxon|rank,a,b\nk|p,1,2\nk|q,2,3\nk|r,3,1\n").b.tolist() == [2, 3, 1]


@pytest.mark.parametrize(("separator", "label"), [(",", "k|p|g{}"), (",", "a;b{}"), (";", "Ulm, Kreis {}")])
def test_a_mark_in_every_label_is_no_separator(separator, label, read_text):
    table = pd.DataFrame({"name, full": [label.format(i) for i in range(9)], "v": np.arange(9) + 0.25})
    assert_frame_equal(read_text("Title\n" + csv(table, sep=separator)), table)


def test_a_dash_beside_a_currency_is_zero(read_text):
    table = read_text("a;b\n $-   ;1,5 €\n$2 ; -   € \n$3 ;2,5 €\n")
    assert table.to_dict("list") == {"a": [0, 2, 3], "b": [1.5, 0, 2.5]}


def test_a_first_row_of_zeros_is_data(read_text):
    assert len(read_text("0," * 9 + "0\n" + ("0.5," * 9 + "1.5\n") * 5)) == 6
