import libpysal
import numpy as np
import pandas as pd
import pytest

from eigenatlas import InputError, Weights, read, read_weights, write_weights
from eigenatlas.weights import kernel, knn, queen

TABLE = pd.DataFrame({"CODE": [30, 10, 20]}, list("cab"))


@pytest.fixture
def file(tmp_path):
    def write(text, suffix="gwt"):
        path = tmp_path / f"w.{suffix}"
        path.write_bytes(text.encode())
        return path

    return write


def by_label(w):
    return {label: w.neighbors(label).to_dict() for label in w.index}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", ["Chi-SDOH_com.gal", "Chi-SDOH_k6.gwt"])
def test_chicagos_files_load_with_the_tracts_in_any_order(data, chicago, name):
    path = data / "chicago_sdoh" / name
    peer = libpysal.io.open(str(path)).read().neighbors
    tracts = chicago.sample(frac=1, random_state=0).set_index("geoid10")
    w = read_weights(path, tracts)
    assert w.index.equals(tracts.index)
    ids = tracts["OBJECTID"].astype(int)
    found = {ids[label]: set(ids[list(row)]) for label, row in by_label(w).items()}
    assert found == {int(key): set(map(int, others)) for key, others in peer.items()}
    assert set(w.sparse.data) == {1}


def test_a_row_that_a_gwt_file_leaves_out_is_an_island(file):
    path = file("0 3 layer CODE\n10 20 2.5\n20 10 0\n")
    w = read_weights(path, TABLE)
    assert by_label(w) == {"c": {}, "a": {"b": 1}, "b": {"a": 1}}
    assert "taken for a distance" in w.notes[0]
    assert by_label(read_weights(path, TABLE, values="weights")) == {"c": {}, "a": {"b": 2.5}, "b": {}}
    assert read_weights(file("0 3 layer ID\n1 2 5\n2 1 5\n")).islands.tolist() == [3]


@pytest.mark.parametrize(
    "text",
    [
        "0 3 layer CODE\n10 1\n20\n30 0\n\n20 1\n10\n",
        "0 3 layer CODE\n10 1\n20\n30 0\n20 1\n10",
        '\ufeff0 3 "my layer" code\r\n10\t1\r\n20 \r\n30 0\r\n\r\n20 1\r\n10\r\n\r\n',
        "0 3 my layer.shp CODE\n010 1\n20.0\n3e+01 0\n\n20.0 1\n010\n",
        "3\n1 0\n\n2 1\n3\n3 1\n2\n",
        "0 3 Unknown Unknown\n0 0\n\n1 1\n2\n2 1\n1\n",
    ],
)
def test_gal_files_as_other_tools_save_them(file, text):
    w = read_weights(file(text, "GAL"), TABLE.reset_index(drop=True))
    assert by_label(w) == {0: {}, 1: {2: 1}, 2: {1: 1}}


@pytest.mark.parametrize("codes", [[30.0, 10.0, 20.0], ["030", "010", "020"], pd.array([30, 10, 20])])
def test_ids_match_whatever_their_type(file, codes):
    table = TABLE.assign(KEY=codes).drop(columns="CODE")
    path = file("0 3 layer CODE\n10 20 1\n")
    assert read_weights(path, table, id="KEY").neighbors("a").index.tolist() == ["b"]
    assert read_weights(path, table.set_index(table["KEY"].rename("CODE"))).sparse[1, 2] == 1


def test_row_numbers_are_not_taken_for_the_labels_of_a_shuffled_table(file):
    table = pd.DataFrame({"x": [1, 2, 3]}, [2, 0, 1])
    w = read_weights(file("3\n0 1\n1\n1 1\n0\n2 0\n", "gal"), table)
    assert w.islands.tolist() == [2]
    assert "matched to the table's index" in w.notes[0]


def test_a_kernel_files_diagonal_is_left_out_with_a_note(file):
    w = read_weights(file("0 2 layer ID\n1 1 1\n1 2 .5\n2 2 1\n2 1 .5\n", "kwt"), values="weights")
    assert by_label(w) == {1: {2: 0.5}, 2: {1: 0.5}}
    assert "2 rows to themselves" in w.notes[0]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize(("suffix", "values"), [("gal", "links"), ("gwt", "weights")])
def test_round_trip_and_libpysal_reads_it(provinces, tmp_path, suffix, values):
    w = queen(provinces) if suffix == "gal" else kernel(knn(provinces, 3), provinces)
    path = tmp_path / f"my weights.{suffix}"
    write_weights(w, path, provinces.iloc[::-1], id="code")
    assert by_label(read_weights(path, provinces.sample(frac=1, random_state=0), values=values)) == by_label(
        w
    )
    peer = libpysal.io.open(str(path)).read()
    ids = provinces["code"].astype(int).astype(str)
    for label, row in by_label(w).items():
        assert peer[ids[label]] == {ids[other]: value for other, value in row.items()}


@pytest.mark.parametrize("suffix", ["gal", "gwt"])
@pytest.mark.parametrize("index", [None, [2, 0, 1, 3], pd.Index(list("éxyz"), name="area code")])
def test_labels_serve_as_ids(tmp_path, suffix, index):
    w = Weights(np.diag([0, 1, 0], 1), index)
    write_weights(w, tmp_path / f"w.{suffix}")
    assert by_label(read_weights(tmp_path / f"w.{suffix}", pd.DataFrame(index=w.index))) == by_label(w)
    if suffix == "gal" or index is None:
        assert by_label(read_weights(tmp_path / f"w.{suffix}")) == by_label(w)


@pytest.mark.parametrize(
    ("text", "suffix", "message"),
    [
        ("0 3 layer CODE\n10 77 1\n88 10 1\n", "gwt", "2 ids that the column 'CODE' lacks: 88 and 77"),
        ("0 2 layer CODE\n10 20 1\n", "gwt", "for 2 rows, but the table has 3.*30"),
        ("0 1 layer CODE\n10 20 1\n", "gwt", "declares 1 row, but links 2"),
        ("0 3 layer POLY_ID\n10 20 1\n", "gwt", "column 'POLY_ID', which the table lacks"),
        ("0 3 layer CODE\n10 20\n", "gwt", "'10 20' where two ids and a number belong"),
        ("0 3 layer CODE\n10 20 far\n", "gwt", "must hold numbers"),
        ("0 3 layer CODE\n10 010 1\n", "gwt", "one id in two ways"),
        ("0 3 layer CODE\n10 2\n20\n", "gal", "gives 10 2 neighbours, but lists 1"),
        ("0 3 layer CODE\n10 1\n20\n", "gal", "declares 3 rows, but holds 1"),
        ("0 3 layer CODE\n10 0\n10 0\n20 0\n", "gal", "more than one entry for 10"),
        ("0 3 layer CODE\n10 1\n5\n20 0\n30 0\n", "gal", "no entry of their own: 5"),
        ("0 3 layer CODE\n10 20 1\n", "gal", "where an id and its number of neighbours belong"),
        ("from,to\n1,2\n", "gal", "must start with the number of rows"),
        ("", "gal", "must start with the number of rows"),
        ("3\n", "csv", "'.gal', '.gwt' or '.kwt'"),
    ],
)
def test_bad_files(file, text, suffix, message):
    with pytest.raises(InputError, match=message):
        read_weights(file(text, suffix), TABLE)


def test_other_refusals_on_reading(file, tmp_path):
    path = file("0 3 layer CODE\n10 20 1\n10 20 2\n")
    for arguments, message in [
        ({"table": TABLE, "values": "weights"}, "repeats 1 link"),
        ({"table": TABLE.assign(CODE=[10, 20, 20])}, "must be unique.*20"),
        ({"table": TABLE.assign(CODE=[10, 20, None])}, "lack 1 value"),
        ({"table": TABLE, "id": "COD"}, "Did you mean 'CODE'"),
        ({"id": "CODE"}, "needs the table"),
        ({}, "ids of its islands are unknown"),
    ]:
        with pytest.raises(InputError, match=message):
            read_weights(path, **arguments)
    with pytest.raises(InputError, match="from 0 or from 1"):
        read_weights(file("3\n1 2 1\n"), TABLE.reset_index())
    with pytest.raises(InputError, match="cannot be read"):
        read_weights(tmp_path / "absent.gal")


@pytest.mark.parametrize(
    ("w", "message"),
    [
        (Weights([[0, 2], [1, 0]]), "would be lost"),
        (Weights([[0, 1], [1, 0]], ["New York", "Ohio"]), "'New York'"),
        (Weights([[0, 1], [1, 0]], [1, 1]), "must be unique"),
    ],
)
def test_a_refused_write_leaves_the_old_file(file, w, message):
    path = file("old", "gal")
    with pytest.raises(InputError, match=message):
        write_weights(w, path)
    assert path.read_text() == "old"


def test_a_header_may_start_with_one():
    assert read_weights(libpysal.examples.get_path("juvenile.gwt")).n == 168


def test_row_numbers_in_another_order_than_the_shapes_are_refused(provinces, tmp_path):
    states, path = read(libpysal.examples.get_path("us48.shp")), libpysal.examples.get_path("states48.gal")
    with pytest.raises(InputError, match=r"another order.*id="):
        read_weights(path, states)
    by_name = states.sort_values("STATE_NAME", ignore_index=True)
    assert read_weights(path, by_name).sparse.multiply(queen(by_name).sparse).nnz > 200

    write_weights(knn(provinces, 20), tmp_path / "w.gal")
    assert read_weights(tmp_path / "w.gal", provinces).sparse.nnz == 85 * 20
    with pytest.raises(InputError, match="another order"):
        read_weights(tmp_path / "w.gal", provinces.sort_values("wealth", ignore_index=True))
