import html
import re
import shlex
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
import shapely

import eigenatlas as ea

GAUSSIAN = "--weights queen --kernel gaussian --style raw"


@pytest.fixture
def on_guerry(run, data):
    return lambda options: run(f"eigenmaps {shlex.quote(str(data / 'guerry.gpkg'))} {options}")


@pytest.fixture
def on_provinces(run, provinces_file):
    return lambda options: run(f"eigenmaps {shlex.quote(str(provinces_file))} {options}")


def assert_same_up_to_sign(ours, theirs):
    ours = np.asarray(ours)
    np.testing.assert_allclose(ours * np.sign((ours * theirs).sum(axis=0)), theirs, atol=1e-8)


def page_text(path):
    return html.unescape(re.sub(r"<[^>]*>", "", Path(path).read_text(encoding="utf-8")))


def test_the_maps_of_literacy_and_the_models_of_prostitutes(on_guerry, reference):
    models = "--response prostitutes --predictors literacy --maps 4 --slx"
    found = on_guerry(f"--attribute literacy {models} {GAUSSIAN} --scores maps.gpkg --json").json
    assert (found["rows"], found["links"], found["n_components"], len(found["eigenvalues"])) == (
        85,
        420,
        4,
        4,
    )
    assert np.round(found["moran"], 3).tolist() == [0.689, 0.611, 0.409, 0.594]
    pairs = {(pair["variable"], pair["map"], round(pair["r_squared"], 3)) for pair in found["screening"]}
    assert {
        ("prostitutes", "ATT4", 0.319),
        ("wealth", "ATT4", 0.189),
        ("donation_clergy", "ATT2", 0.276),
    } <= pairs
    fits = found["regression"]["models"].values()
    assert [round(fit["r_squared"], 4) for fit in fits] == [0.0893, 0.3619, 0.0966]
    assert [round(fit["moran"]["statistic"], 4) for fit in fits] == [0.1424, 0.1008, 0.1676]
    assert "dept" not in found["variables"]
    written = ea.read("maps.gpkg")
    assert_same_up_to_sign(
        written[found["components"]], reference("guerry")["literacy_eigenvectors_gaussian"]["vectors"]
    )
    assert (written["literacy_lag"][:3] * np.sqrt(2 * np.pi)).round(4).tolist() == [
        327.1065,
        517.6696,
        208.9709,
    ]
    assert 1 - written["residual_maps"].var() / written["prostitutes"].var() == pytest.approx(
        0.3619, abs=5e-5
    )
    assert written.geometry.area.min() > 0


@pytest.mark.parametrize(
    ("options", "name"),
    [
        (f"--kind weights {GAUSSIAN}", "pca_of_scaled_gaussian_weights"),
        (GAUSSIAN, "moran_eigenvectors_gaussian"),
        ("--style row", "moran_eigenvectors_queen_standardized"),
    ],
)
def test_the_other_maps_match_r(on_guerry, reference, options, name):
    found, theirs = (
        on_guerry(f"{options} --components 4 --scores maps.parquet --json").json,
        reference("guerry")[name],
    )
    np.testing.assert_allclose(found["moran"], theirs["moran"])
    assert_same_up_to_sign(ea.read("maps.parquet")[found["components"]], theirs["vectors"])


def test_principal_coordinates_match_r(on_guerry, reference):
    theirs = reference("guerry")["pcoa_manhattan_of_zscores"]
    options = f"--kind pcoa --metric manhattan --components 3 --variables {','.join(theirs['variables'])}"
    found = on_guerry(f"{options} --scores maps.csv --json").json
    np.testing.assert_allclose(found["eigenvalues"], theirs["eigenvalues"])
    assert_same_up_to_sign(pd.read_csv("maps.csv")[found["components"]], theirs["points"])
    assert found["negative_eigenvalues"][0] < 0


def test_tables_are_printed_and_nothing_is_written(on_provinces, tmp_path):
    options = f"--attribute literacy --response crime --predictors literacy --maps att4 {GAUSSIAN}"
    result, found = on_provinces(options), on_provinces(f"{options} --json").json
    (plain, mapped), pair = found["regression"]["models"].values(), found["screening"][0]
    printed = " ".join(result.out.split())
    assert f"R² {plain['r_squared']:.4f} {mapped['r_squared']:.4f}" in printed
    assert f"Moran's I {plain['moran']['statistic']:.4f} {mapped['moran']['statistic']:.4f}" in printed
    assert f"{pair['variable']} {pair['map']} {pair['r_squared']:.3f}" in printed
    assert "Note:" in result.err
    assert "Note:" not in result.out
    assert not list(tmp_path.iterdir())


@pytest.mark.usefixtures("districts_file")
def test_the_report_holds_the_maps_and_commands_that_repeat_it(run):
    options = (
        "--attribute rent --kind moran --negative 1 --response income --predictors age,region --slx --filter"
    )
    assert (
        run(f"eigenmaps districts.gpkg {options} -o first.html --figures figures --scores all.xlsx").status
        == 0
    )
    text = page_text("first.html")
    assert all(
        phrase in text for phrase in ("after rent itself", "Filtering adds", "region = south", "too small")
    )
    assert {path.name for path in Path("figures").iterdir()} == {
        "maps.png",
        "resemblances.png",
        "residuals.png",
    }
    assert {"Maps", "Models", "Screening"} <= set(
        pd.read_excel("all.xlsx", sheet_name=None, engine="openpyxl")
    )
    assert run(re.search(r"^eigenatlas (eigenmaps .*)", text, re.MULTILINE)[1]).status == 0
    assert page_text("report.html") == text
    Path("report.html").unlink()
    exec(re.search(r"import eigenatlas as ea.*?report\.html\"\)", text, re.DOTALL)[0], {})
    assert page_text("report.html") == text


def test_a_sorted_file_gives_the_same_maps_on_a_square_grid(run, districts):
    square = districts[districts.bounds["maxx"] <= 8]
    for name, table in {"a": square, "b": square.sample(frac=1, random_state=0)}.items():
        table.to_file(f"{name}.gpkg", index=False)
        assert "tied" in run(f"eigenmaps {name}.gpkg --weights rook --scores {name}.csv").err
    first, second = (pd.read_csv(f"{name}.csv", index_col="town").filter(like="MEM") for name in "ab")
    pd.testing.assert_frame_equal(second.loc[first.index], first, atol=1e-10)


def test_islands_gaps_and_rows_without_shapes_keep_their_place(run, districts):
    districts.loc[0, "geometry"], districts.loc[1, "geometry"] = shapely.box(50, 50, 51, 51), None
    districts.loc[30, "rent"] = districts.loc[40, "income"] = np.nan
    districts.to_file("holes.gpkg")
    found = run(
        "eigenmaps holes.gpkg --attribute rent --response income --scores out.csv -o out.html --json"
    ).json
    written = pd.read_csv("out.csv")
    assert (found["rows"], found["total_rows"], found["regression"]["rows"]) == (77, 80, 76)
    assert written.index[written["ATT1"].isna()].tolist() == [0, 1, 30]
    assert written.index[written["residual_plain"].isna()].tolist() == [0, 1, 30, 40]
    assert "Left 2 rows without neighbours out of the maps." in found["notes"]


@pytest.mark.usefixtures("survey_file", "districts_file")
def test_a_table_without_shapes(run):
    assert run("eigenmaps survey.csv").refused("needs shapes")
    assert "moran" not in run("eigenmaps survey.csv --kind pcoa --metric braycurtis -o pcoa.html --json").json
    assert "first two coordinates" in page_text("pcoa.html")
    drawn = run("eigenmaps districts.gpkg --save-weights w.gal --json").json
    read = run("eigenmaps survey.csv --weights w.gal --response income -o plain.html --json").json
    np.testing.assert_allclose(read["moran"], drawn["moran"])
    assert "<img" not in Path("plain.html").read_text(encoding="utf-8")


@pytest.mark.usefixtures("districts_file")
def test_maps_of_the_response_are_not_tested(run):
    def p_values(found):
        model = found["regression"]["models"]["maps"]
        return {model["moran"]["p_value"], *(term["p_value"] for term in model["coefficients"].values())}

    found = run("eigenmaps districts.gpkg --attribute rent --response rent --json").json
    assert p_values(found) == {each["p_value"] for each in found["maps"].values()} == {None}
    found = run("eigenmaps districts.gpkg --kind pcoa --response rent --json").json
    assert any("out of the distances" in note for note in found["notes"])
    assert p_values(found) != {None}


def test_weights_in_another_order_are_matched_by_label(districts):
    table = districts.set_index("town")
    shuffled = ea.weights.queen(table.sample(frac=1, random_state=0))
    ours, plain = (
        ea.analyze_eigenmaps(table, weights=w, response="rent", maps=[1, 3]) for w in (shuffled, "queen")
    )
    pd.testing.assert_frame_equal(ours.columns(), plain.columns(), atol=1e-10)
    assert list(ours.regression.coefficients.index) == ["intercept", "MEM1", "MEM3"]


def test_a_report_reveals_only_the_columns_asked_for(districts, tmp_path):
    table = districts.rename(columns={"rent": "<b>$x$", "age": "secret"})
    page = ea.write_report(
        ea.analyze_eigenmaps(table, attribute="<b>$x$", variables="income"), tmp_path / "a.html"
    )
    source = page.read_text(encoding="utf-8")
    assert "secret" not in source
    assert "<b>$x$" not in source
    assert "maps of <b>$x$" in page_text(page)


@pytest.mark.usefixtures("districts_file")
@pytest.mark.parametrize(
    ("options", "phrase"),
    [
        ("--attribute rnt", "Did you mean 'rent'"),
        ("--attribute town", "holds text, not numbers"),
        ("--kind attribute", "--attribute"),
        ("--kind mem", "--kind"),
        ("--attribute rent --style smooth", "must be 'raw' or 'row' with --kind attribute"),
        ("--kind weights --negative 2", "--negative"),
        ("--metric manhattan", "--kind pcoa"),
        ("--predictors rent", "--response"),
        ("--response rent --slx", "--predictors"),
        ("--response rent --predictors rent", "is the response"),
        ("--response rent --maps 9", "not among the 8 maps"),
        ("--response rent --maps 0", "numbers from 1"),
        ("--components 0", "at least 1"),
        ("--floor 2", "from 0 to 1"),
        ("--title Maps", "-o"),
        ("--scores districts.gpkg", "districts.gpkg"),
    ],
)
def test_bad_options_get_one_message(run, options, phrase):
    assert run(f"eigenmaps districts.gpkg {options}").refused(phrase)


def test_filtering_has_enough_candidates_by_default_and_keeps_those_it_picks(provinces):
    analysis = ea.analyze_eigenmaps(provinces, response="crime", predictors="wealth", filter=True)
    assert max(int(name.removeprefix("MEM")) for name in analysis.regression.steps.index) > 8
    assert analysis.regression.models["filtered"].moran.p_value > 0.05
    assert set(analysis.maps) == {*analysis.regression.steps.index, *(f"MEM{n}" for n in range(1, 9))}


def test_a_run_that_saves_nothing_says_how_to(on_provinces):
    assert "-o maps.html" in on_provinces("").err.splitlines()[-1]
    assert "Nothing was saved" not in on_provinces("--scores maps.csv").err


def test_findings_do_not_overstate(on_provinces):
    found = on_provinces(
        "--attribute literacy --response literacy --predictors region --alternative less --json"
    ).json
    told = " ".join(found["findings"])
    assert "not tested because the maps come from the response" in told
    assert "no significant alternation" in told
    assert "region" not in next(note for note in found["notes"] if "not numeric" in note)
    assert "about 10% of pure noise" in " ".join(on_provinces("--json").json["findings"])


def test_the_pca_of_weights_with_one_neighbour_each_is_refused(on_provinces):
    assert on_provinces("--kind weights --weights knn:1").refused("more than one neighbour")


@pytest.mark.usefixtures("districts_file")
def test_saved_kernel_weights_say_how_to_read_them_back(run):
    result = run("eigenmaps districts.gpkg --kernel gaussian --save-weights w.gwt --json").json
    assert any("--weights-values weights" in note for note in result["notes"])
