"""What release 0.1.0 says that its commands, `read` and `join` give."""

import numpy as np
import pandas as pd
import pytest

import eigenatlas as ea

KEYS = (
    "rows total_rows variables components n_components eigenvalues explained_variance_ratio loadings "
    "correlations rules close_components odd_rows limits method findings notes"
)
MAP_KEYS = "moran clusters multivariate"
COLUMNS = "PC1 PC2 T2 Q odd"
MAP_COLUMNS = (
    "PC1_box PC1_local_moran PC1_p_value PC1_cluster geary_local geary_p_value geary_cluster "
    "match_matches match_p_value match_cluster"
)


def lacking(names, found):
    return [name for name in names.split() if name not in found]


@pytest.mark.parametrize(
    ("options", "keys", "columns"),
    [
        ("--index PC1 --compare", "eigenvalue_intervals comparison", "PC1_rank PC1_rank_low PC1_rank_high"),
        ("--method multispati --shuffles 19", "test_p_value", "PC1_lag"),
        (
            "--method gwpca --bandwidth 40 --shuffles 9",
            "bandwidth test_p_value",
            "local_variance PC1_leading PC1_unclear",
        ),
        ("--method spatialpca --bandwidth 3", "bandwidth tau", ""),
    ],
)
def test_each_method_gives_its_keys_and_columns(run, districts, districts_file, options, keys, columns):
    summary = run(f"fit {districts_file.name} {options} --json --scores scores.gpkg").json
    assert lacking(f"{KEYS} {MAP_KEYS} {keys}", summary) == []
    assert all(isinstance(text, str) for text in [*summary["findings"], *summary["notes"]])
    scores = ea.read("scores.gpkg")
    assert lacking(f"{COLUMNS} {MAP_COLUMNS} {columns}", scores) == []
    given = districts.columns.drop("geometry")
    assert list(scores.columns[: len(given)]) == list(given)
    assert list(scores["town"]) == list(districts["town"])


def test_a_streamed_fit_gives_its_keys_and_columns(run, survey, survey_file):
    assert run(f"fit {survey_file.name} --stream --json").json["odd_rows"] is None
    summary = run(f"fit {survey_file.name} --stream --json --scores scores.csv").json
    assert lacking(KEYS, summary) == []
    assert list(pd.read_csv("scores.csv")) == [*survey, *COLUMNS.split()]


def test_spectra_give_their_keys(run):
    ea.spectra.simulate_mixtures().table.to_csv("spectra.csv", index=False)
    assert lacking(f"{KEYS} axis bands", run("fit spectra.csv --resamples 0 --json").json) == []


@pytest.mark.parametrize(
    ("kind", "first"), [("moran", "MEM1"), ("attribute", "ATT1"), ("weights", "WPC1"), ("pcoa", "PCo1")]
)
def test_eigenmaps_give_their_keys_and_columns(run, districts_file, kind, first):
    options = f"--kind {kind} --attribute age --response income --predictors rent --slx --filter"
    summary = run(f"eigenmaps {districts_file.name} {options} --json --scores maps.gpkg").json
    keys = "rows variables eigenvalues n_components moran maps screening regression findings notes"
    assert lacking(keys, summary) == []
    columns = f"town {first} age_lag residual_plain residual_slx residual_filtered"
    assert lacking(columns, ea.read("maps.gpkg")) == []


@pytest.fixture
def places(survey, tmp_path):
    """A file whose coordinates and codes look like measurements, with a title to skip and one stray cell."""
    random = np.random.default_rng(0)
    table = survey.assign(
        across=random.uniform(0, 10, 80),
        along=random.uniform(0, 8, 80),
        parcel=random.permutation(80) * 7 + 3,
        depth=["deep", *random.integers(1, 99, 79)],
    )
    (tmp_path / "places.csv").write_text("Survey of 2021\n\n" + table.to_csv(index=False))
    return tmp_path / "places.csv"


@pytest.fixture
def joined(places, districts):
    table = ea.read(places, xy=("across", "along"), crs=3035)
    return ea.join(table, districts[["geometry"]].assign(code=table["parcel"])[1:], on="parcel=code")


def test_read_fills_its_attrs(places):
    attrs = ea.read(places, separator=",", xy=("across", "along"), crs=3035).attrs
    assert attrs["source"] == "places.csv"
    assert attrs["options"]["separator"] == ","
    assert list(attrs["coordinates"]) == ["across", "along"]
    assert list(attrs["stray_cells"]) == ["depth"]
    assert list(attrs["stray_cells"]["depth"]) == ["'deep' in row 4"]
    assert attrs["notes"]


def test_join_fills_its_attrs(places, joined):
    assert joined.attrs["join_key"] == "parcel"
    assert set(ea.read(places).attrs["notes"]) <= set(joined.attrs["notes"])
    assert any("no shape" in note and "1 row" in note for note in joined.attrs["notes"])


def test_an_analysis_knows_how_its_table_was_read(places, joined, survey):
    measured = list(survey.select_dtypes("number"))
    assert ea.analyze(ea.read(places)).variables == [*measured, "across", "along", "parcel"]
    analysis = ea.analyze(joined)
    assert analysis.variables == measured
    assert set(joined.attrs["notes"]) <= set(analysis.notes)


def test_notes_are_lists_of_strings(places, joined, survey):
    gappy = survey.select_dtypes("number").mask(np.eye(80, 6, dtype=bool))
    gappy.to_csv(places.with_name("gappy.csv"), index=False)
    analysis = ea.analyze(joined)
    for notes in (
        ea.read(places).attrs["notes"],
        joined.attrs["notes"],
        analysis.notes,
        ea.analyze_file(places, stream=True).notes,
        ea.apply_file(analysis, places.with_name("gappy.csv")).notes,
        ea.analyze_eigenmaps(joined.dropna(subset="geometry")).notes,
        ea.PCA(missing="drop").fit(gappy).notes_,
    ):
        assert isinstance(notes, list)
        assert notes
        assert all(isinstance(note, str) for note in notes)
