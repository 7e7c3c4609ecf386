import html
import re
import subprocess
import sys
from pathlib import Path

import geopandas
import numpy as np
import openpyxl
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import eigenatlas as ea

BANKS = "italy_banks.zip --variables '*13' --exclude 'TE_*'"


def significant(counts):
    return sum(counts[label] for label in ("High-High", "Low-Low", "Low-High", "High-Low"))


def test_the_italian_banks(run, data):
    result = run(f"fit {data}/{BANKS} --ddof 0 --components kaiser --scores out.csv --json").json
    assert (result["rows"], len(result["variables"]), result["n_components"]) == (261, 10, 3)
    assert_allclose(result["eigenvalues"][:3], [2.987, 1.763, 1.263], atol=5e-4)
    assert significant(result["clusters"]["PC1"]) in range(26, 31)
    scores = pd.read_csv("out.csv")
    assert_allclose(
        scores.loc[0, ["PC1", "PC2", "PC3"]].astype(float), [-2.26679, 0.43414, 3.41152], atol=1e-5
    )
    assert_allclose(scores["PC1_local_moran"][:3], [0.005297, -0.318460, 0.362980], atol=1e-6)
    assert run(f"fit {data}/{BANKS} --components 0.95 --mapped 0 --json").json["n_components"] == 8


def test_geodas_settings_give_geodas_map(run, data):
    options = "--permutations 9999 --alternative directed --alpha 0.01 --correction none"
    assert significant(run(f"fit {data}/{BANKS} {options} --json").json["clusters"]["PC1"]) in range(48, 57)


def test_india(run, data):
    result = run(f"fit {data}/india_districts_2011.csv --components 0.9 --scores out.csv --json").json
    assert (len(result["variables"]), result["n_components"]) == (115, 12)
    first = pd.read_csv("out.csv").loc[0, ["PC1", "PC2", "PC3"]].astype(float)
    assert_allclose(first.abs(), [6.10359, 0.80441, 0.43623], atol=1e-5)


@pytest.mark.parametrize("file", ["w.gal", "w.gwt"])
def test_a_weights_file_serves_a_shuffled_table_without_shapes(run, provinces, file):
    weights = ea.weights.distance_band(provinces, 1e5) if file == "w.gal" else ea.weights.knn(provinces, 6)
    assert (len(weights.islands) > 0) == (file == "w.gal")
    ea.write_weights(weights, file, provinces, id="code")
    provinces.to_file("t.shp")
    provinces.drop(columns="geometry").sample(frac=1, random_state=0).to_csv("t.csv", index=False)
    options = f"--weights {file} --no-multivariate --permutations 99 --json"
    shuffled = run(f"report t.csv {options}").json
    ordered = run(f"fit t.shp {options}").json
    assert shuffled["moran"]["PC1"] == pytest.approx(ordered["moran"]["PC1"])


def test_tables_go_to_standard_output_and_notes_to_standard_error(run, survey):
    survey.rename(columns={"income": "[bold]in$come\x1b[31m"}).to_csv("survey.csv", index=False)
    result = run("fit survey.csv")
    assert "[bold]in$come" in result.out
    assert "\x1b" not in result.out
    assert f"{np.linalg.eigvalsh(survey.iloc[:, :6].corr())[-1]:.3f}" in result.out
    assert "Note:" not in result.out
    assert "Left out as not numeric: town and region" in result.err


def test_scores_keep_the_users_rows_and_columns(run, survey):
    survey.loc[5, "rent"] = np.nan
    survey.assign(PC1="mine").to_csv("survey.csv", index=False)
    result = run("fit survey.csv --scores out.csv --json").json
    written = pd.read_csv("out.csv")
    assert result["rows"] == 79
    assert list(written["town"]) == list(survey["town"])
    assert set(written["PC1"]) == {"mine"}
    assert list(np.flatnonzero(written["PC2"].isna())) == [5]


@pytest.mark.usefixtures("districts_file")
def test_every_output_at_once(run, districts):
    line = "fit districts.gpkg --scores out.gpkg --model fit.model --save-weights w.gal --figures figs"
    assert run(f"{line} --figure-format svg --mapped 1").status == 0
    written = geopandas.read_file("out.gpkg")
    assert written.crs == districts.crs
    assert {"PC1", "T2", "Q", "odd", "PC1_cluster", "PC1_p_value"} <= set(written)
    assert_allclose(ea.load("fit.model").project(districts), written[["PC1", "PC2"]], atol=1e-12)
    assert (ea.read_weights("w.gal").sparse != ea.weights.queen(districts).sparse).nnz == 0
    assert {"scree.svg", "biplot.svg", "cluster-map-1.svg"} <= {path.name for path in Path("figs").iterdir()}


@pytest.mark.usefixtures("districts_file")
def test_a_workbook_has_a_sheet_for_each_table(run):
    result = run("fit districts.gpkg --scores out.xlsx --index 1 --group region --json").json
    sheets = openpyxl.load_workbook("out.xlsx").sheetnames
    assert {"Variance", "Loadings", "Ranking", "Categories", "Clusters", "Descriptive statistics"} <= set(
        sheets
    )
    assert_allclose(
        pd.read_excel("out.xlsx", "Variance", engine="openpyxl")["eigenvalue"], result["eigenvalues"]
    )


def test_a_table_joined_to_boundaries_equals_the_layer(run, districts, districts_file):
    districts[["town", "geometry"]].rename(columns={"town": "name"})[::-1].to_file("bounds.gpkg")
    districts.drop(columns="geometry").to_csv("table.csv", index=False, sep=";", decimal=",")
    joined = run("fit table.csv --join bounds.gpkg --on town=name --json").json
    assert joined["moran"]["PC1"] == pytest.approx(run(f"fit {districts_file} --json").json["moran"]["PC1"])


@pytest.mark.usefixtures("survey_file")
def test_apply_scores_with_the_saved_fit(run, survey):
    run("fit survey.csv --log --names Means --model fit.model --scores then.csv")
    survey.iloc[:5, ::-1].assign(rent=[*survey["rent"][:4], None]).to_csv("later.csv", index=False)
    assert run("apply fit.model later.csv --scores now.csv --json").json["rows"] == 4
    assert_allclose(pd.read_csv("now.csv")["Means"], [*pd.read_csv("then.csv")["Means"][:4], np.nan])
    assert "Means" in run("apply fit.model later.csv").out


@pytest.mark.parametrize(
    ("line", "phrase"),
    [
        ("fit absent.csv", "absent.csv"),
        ("fit survey.csv --variables town,rent", "probably an identifier"),
        ("fit survey.csv --variables incme,rent", "Did you mean 'income'"),
        ("fit short.csv", "Too few rows"),
        ("fit survey.csv --components 40", "40"),
        ("fit survey.csv --components many", "many"),
        ("fit survey.csv --ddof one", "whole number"),
        ("fit survey.csv --correction holm", "fdr, bonferroni or none"),
        ("fit survey.csv --weights rook", "--join"),
        ("fit survey.csv --weights hexagon", "no file hexagon"),
        ("fit survey.csv --on town", "--join"),
        ("fit survey.csv --scores survey.csv", "never overwritten"),
        ("fit survey.csv --scores out.doc", ".doc"),
        ("report survey.csv -o nowhere/out.html", "no folder"),
        ("apply survey.csv survey.csv", "not an eigenatlas model"),
    ],
)
def test_bad_input_gets_one_message_and_writes_nothing(run, survey, survey_file, tmp_path, line, phrase):
    survey.head(2).to_csv("short.csv", index=False)
    before = survey_file.read_bytes()
    assert run(line).refused(phrase)
    assert survey_file.read_bytes() == before
    assert {path.name for path in tmp_path.iterdir()} == {"survey.csv", "short.csv"}


def test_the_reports_own_command_and_python_reproduce_it(run, districts, tmp_path):
    districts[["town", "geometry"]].to_file("bounds.gpkg")
    districts.drop(columns="geometry").to_csv("my table.csv", index=False)
    options = (
        "--variables 'p*,age,rent' --no-scale --correction none --mapped 1 --names \"It's,B\" --weights knn:4"
    )
    assert run(f"report 'my table.csv' --join bounds.gpkg --on town {options} -o first.html").status == 0
    first = (tmp_path / "first.html").read_text(encoding="utf-8")
    command, python = map(html.unescape, re.findall(r"<pre><code>(.*?)</code>", first, re.DOTALL))
    assert run(command.removeprefix("eigenatlas ")).status == 0
    assert (tmp_path / "report.html").read_text(encoding="utf-8") == first
    namespace = {}
    exec(python.rpartition("\n")[0], namespace)
    assert f"{namespace['analysis'].geography.moran['statistic'].iloc[0]:.3f}" in first


def test_the_demo_uses_the_seven_census_columns(run, tmp_path):
    assert "159 rows, 7 variables" in run("demo").out
    assert "PctBach" in (tmp_path / "eigenatlas-demo.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("arguments", [["--help"], ["report", "--help"]])
def test_help_loads_no_numerical_library(arguments):
    line = [sys.executable, "-X", "importtime", "-m", "eigenatlas", *arguments]
    result = subprocess.run(line, capture_output=True, text=True, check=True)
    assert "Usage" in result.stdout
    assert not re.search(r"\| +(numpy|pandas|scipy)$", result.stderr, re.MULTILINE)


@pytest.mark.usefixtures("survey_file")
@pytest.mark.parametrize("how", ["--stream", "--no-stream"])
def test_apply_names_the_column_that_leaves_rows_unscored(run, survey, how):
    run("fit survey.csv --model fit.model")
    survey.assign(rent=survey["rent"].where(survey.index > 2)).to_csv("some.csv", index=False)
    assert "rent (3)" in run(f"apply fit.model some.csv {how}").err
    survey.assign(rent=np.nan).to_csv("none.csv", index=False)
    assert run(f"apply fit.model none.csv --scores out.csv {how}").refused(
        "No row can be scored", "rent (80)"
    )
    assert not Path("out.csv").exists()
