from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure as Canvas
from numpy.testing import assert_allclose

import eigenatlas as ea
from eigenatlas.clustering import choice, groups
from eigenatlas.report.blocks import Bullets, Figure, blocks_of
from eigenatlas.report.outline import document_of

QUICK = {"resamples": 0, "mapped": 0, "null": "rows", "components": 2}


@pytest.fixture(autouse=True)
def few_repeats(monkeypatch):
    monkeypatch.setattr(groups, "MOST_REPEATS", 2)
    monkeypatch.setattr(choice, "REFERENCES", 3)


@pytest.fixture
def towns(districts):
    """Three bands from south to north: poor, old and rich."""
    band = np.digitize(np.arange(80) // 10, [3, 5])
    means = np.array([[0, 0, 9, 0, 0], [0, 0, 0, 9, 9], [9, 9, 0, 0, 0]])
    values = means[band] + np.random.default_rng(0).normal(size=(80, 5))
    names = ["income", "rent", "poverty", "age", "pension"]
    return districts[["town", "geometry"]].assign(**dict(zip(names, values.T, strict=True)))


def test_the_command_describes_saves_and_applies_types(towns, run):
    towns.assign(region="own").to_file("towns.gpkg")
    line = (
        "fit towns.gpkg --id town --types auto --regions 3 --mapped 0 --scores out.csv --model m.model --json"
    )
    found, rows = run(line).json, pd.read_csv("out.csv")
    assert rows["type"].equals(rows["region_2"]) and set(rows["region"]) == {"own"}
    assert found["types"]["count"] == 3 and found["types"]["choice"]["3"]["separation"] > 2
    old = found["regions"]["groups"][str(rows["type"][35])]
    assert old["rows"] == 20 and old["stability"] > 0.7
    assert old["means"]["age"] == pytest.approx(towns["age"][30:50].mean())
    assert sorted(old["description"].split("is high in ")[1].split(",")[0].split(" and ")) == [
        "age",
        "pension",
    ]
    assert set(old["typical"]) < set(towns["town"][30:50])
    towns.drop(columns="geometry").to_csv("new.csv", index=False)
    assert run("apply m.model new.csv --stream --scores new_out.csv").status == 0
    assert pd.read_csv("new_out.csv")["type"].equals(rows["type"])
    again = run("fit out.csv --mapped 0 --resamples 0 --json").json
    assert again["variables"] == found["variables"]


@pytest.mark.parametrize(
    "options",
    [
        {"whiten": True, "rotation": "varimax"},
        {"method": "robust"},
        {"categorical": "region"},
        {"method": "multispati", "shuffles": 0},
        {"method": "gwpca", "bandwidth": 40, "shuffles": 0},
        {"method": "spatialpca", "bandwidth": 3},
    ],
)
def test_every_method_groups_and_its_model_agrees(districts, options, tmp_path):
    districts.loc[5, "rent"] = np.nan
    analysis = ea.analyze(districts, types=4, regions=3, **QUICK, **options)
    ea.save(analysis, tmp_path / "m.model")
    new = ea.load(tmp_path / "m.model").apply(districts)["type"]
    assert new.drop(5).equals(analysis.columns()["type"].drop(5))
    assert analysis.regions.count == 3
    if "whiten" in options or options.get("method") == "gwpca":
        assert analysis.types.explained == pytest.approx(
            ea.analyze(districts, types=4, **QUICK).types.explained, abs=0.01
        )


def test_row_order_changes_no_group_and_no_sentence(provinces):
    provinces["weight"] = np.random.default_rng(0).lognormal(size=85)
    options = {
        "id": "name",
        "row_weights": "weight",
        "types": 4,
        "regions": 5,
        "min_region": "Weight=10",
    } | QUICK
    first, second = (
        ea.analyze(each, **options) for each in (provinces, provinces.sample(frac=1, random_state=0))
    )
    assert first.columns()[["type", "region"]].equals(second.columns()[["type", "region"]].sort_index())
    assert first.sentences("types", "regions") == second.sentences("types", "regions")
    weights = provinces["weight"].groupby(first.regions.labels).sum()
    assert weights.min() >= 10
    assert_allclose(first.regions.shares, weights / weights.sum())


def test_data_without_groups_are_said_to_have_none(survey_file, run):
    told = run(f"fit {survey_file} --types auto --resamples 0").out
    assert "form no distinct groups" in told and "separation" in told and "Type 1" not in told


def test_the_report_tells_every_group_and_draws_its_profile(towns):
    analysis = ea.analyze(towns, types=3, regions=13, **QUICK)
    sections = [each for each in document_of(analysis).sections if each.anchor in ("types", "regions")]
    assert [len(each.items) for each in blocks_of(sections, Bullets)] == [3, 13]
    assert len(analysis.sentences("regions")) == 1
    figures = {each.name: each for each in blocks_of(sections, Figure)}
    assert list(figures) == ["type-map", "type-profiles", "type-scores", "region-map", "region-profiles"]
    ax = figures["type-profiles"].draw(Canvas().add_subplot())
    names = [each.get_text() for each in ax.get_yticklabels()]
    standard = (towns[names] - towns[names].mean()) / towns[names].std(ddof=0)
    assert_allclose(ax.images[0].get_array(), standard.groupby(analysis.types.labels).mean().T)


def test_spectra_are_told_by_ranges():
    table = ea.spectra.simulate_mixtures(samples=30, bands=60).table
    assert "spectra) is " in (told := ea.analyze(table, types=2, **QUICK).sentences("types")[1])
    assert "high at 1" in told or "low at 1" in told


def test_a_saved_model_gives_its_recorded_types():
    folder = Path(__file__).parents[1] / "io" / "models"
    recorded = pd.read_csv(folder / "v2_types.csv")
    assert ea.load(folder / "v2_types.model").apply(recorded)["type"].tolist() == recorded["type"].tolist()


@pytest.mark.parametrize(
    ("options", "phrase"),
    [
        ("--types many", "or auto"),
        ("--types 500", "--types asks for 500 groups"),
        ("--types 3 --stream", "--types"),
        ("--regions 3", "--regions"),
        ("--min-region 5", "needs --regions"),
        ("--regions 3 --min-region people", "population=50000"),
    ],
)
def test_what_cannot_apply_is_refused(survey_file, run, options, phrase):
    assert run(f"fit {survey_file} {options}").refused(phrase)


def test_a_place_has_one_region_and_a_type_for_each_period(towns):
    later = towns.assign(year=2020)
    later.loc[:9, ["income", "rent", "poverty"]] += [9, 9, -9]
    wild = towns.assign(year=2030, age=towns["age"][::-1].to_numpy() * 50)
    panel = pd.concat([towns.assign(year=2010), later, wild], ignore_index=True).drop(index=20)
    options = {"id": "town", "time": "year", "types": 3, "regions": 4} | QUICK
    analysis = ea.analyze(panel, supplementary_rows="year=2030", **options)
    found = panel.join(analysis.columns()[["type", "region"]])
    assert (found.groupby("town")["region"].nunique() == 1).all()
    assert found.loc[80, "type"] == found.loc[79, "type"] != found.loc[0, "type"]
    shares = analysis.json()["types"]["periods"]
    assert_allclose(shares, pd.crosstab(found["year"], found["type"], normalize="index"))
    alone = ea.analyze(panel[panel["year"] < 2030], **options)
    assert alone.sentences("regions") == analysis.sentences("regions")
