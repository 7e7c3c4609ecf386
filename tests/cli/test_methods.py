import geopandas
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

import eigenatlas as ea

MORAL = ["crime_pers", "crime_prop", "literacy", "donations", "infants", "suicides"]
GUERRY = f"guerry.gpkg --variables {','.join(MORAL)}"


def test_multispati_matches_ade4(run, data, reference):
    result = run(f"fit {data}/{GUERRY} --method multispati --components 2 --json").json
    expected = reference("guerry")["multispati_queen_standardized"]["eigenvalues"]
    assert_allclose(result["eigenvalues"], expected[:2], rtol=1e-9)
    assert result["test_p_value"] < 0.01


def test_gwpca_matches_pygwrx(run, data, reference):
    run(f"fit {data}/{GUERRY} --method gwpca --components 2 --bandwidth 40 --shuffles 0 --scores out.csv")
    eigenvalues = pd.DataFrame(reference("gwpca")["eigenvalues"])
    assert_allclose(
        pd.read_csv("out.csv")["local_variance"], eigenvalues[[0, 1]].sum(axis=1) / eigenvalues.sum(axis=1)
    )


def test_spatialpca_matches_its_authors(run, data, reference):
    options = "--xy x,y --method spatialpca --components 3 --bandwidth 0.5 --mapped 0 --json"
    result = run(f"fit {data}/spatialpca_input.csv {options}").json
    assert result["tau"] == pytest.approx(reference("spatialpca")["tau"], rel=1e-4)


@pytest.mark.parametrize(
    ("method", "figure"),
    [("multispati", "variance-moran"), ("gwpca", "leading-variable"), ("spatialpca", "surface-1")],
)
def test_each_method_reports_saves_and_scores_again(run, districts, tmp_path, method, figure):
    districts.loc[7, "rent"] = None
    districts.to_file("districts.gpkg")
    line = f"report districts.gpkg --method {method} --names Means --orient income --mapped 1"
    assert run(f"{line} --model fit.model --scores then.gpkg").status == 0
    assert f'id="figure-{figure}"' in (tmp_path / "districts.html").read_text(encoding="utf-8")
    assert run("apply fit.model districts.gpkg --scores now.gpkg").status == 0
    then, now = (geopandas.read_file(name)["Means"] for name in ("then.gpkg", "now.gpkg"))
    assert pd.isna(then[7])
    assert_allclose(now.drop(7), then.drop(7), atol=1e-6)


def test_the_comparison_is_the_librarys(run, districts, districts_file):
    result = run(f"fit {districts_file} --compare --json").json
    expected = ea.compare_methods(districts.iloc[:, :6], districts.geometry, n_components=2)
    assert_allclose(pd.DataFrame(result["comparison"]).T, expected)


@pytest.mark.usefixtures("districts_file", "survey_file")
@pytest.mark.parametrize(
    ("line", "phrase"),
    [
        ("survey.csv --method gwpca", "needs shapes"),
        ("districts.gpkg --method gwpca --row-weights age", "--method pca"),
        ("districts.gpkg --n-negative 1", "--method multispati"),
        ("districts.gpkg --method spatialpca --kernel bisquare", "Gaussian"),
        ("districts.gpkg --bandwidth 3", "--kernel"),
    ],
)
def test_options_that_a_method_cannot_honour_are_refused(run, line, phrase):
    assert run(f"fit {line}").refused(phrase)


def test_a_gwpca_that_is_unclear_everywhere_says_so_and_names_no_leader(run, provinces_file):
    found = run(f"fit {provinces_file} --method gwpca --components 2 --bandwidth 7 --mapped 0 --json").json
    told = " ".join(found["findings"])
    assert "At all 85 sites" in told
    assert "--bandwidth" in told
    assert "is led by" not in told
    assert f"(p = {found['test_p_value']['direction']:.3f})" in told


def test_spatialpca_of_a_plain_trend_has_scores_on_both_sides_of_zero(run):
    random = np.random.default_rng(0)
    x, y = random.random((2, 100))
    values = pd.DataFrame((x + y**2)[:, None] + random.normal(scale=0.1, size=(100, 3)), columns=list("abc"))
    values.assign(x=x, y=y).to_csv("trend.csv", index=False)
    options = "--method spatialpca --bandwidth 3 --mapped 0 --model fit.model --scores then.csv --json"
    assert "Centred SpatialPCA's scores" in " ".join(run(f"fit trend.csv --xy x,y {options}").json["notes"])
    run("apply fit.model trend.csv --xy x,y --scores now.csv")
    then, now = (pd.read_csv(name)["PC1"] for name in ("then.csv", "now.csv"))
    assert abs(then.mean()) < 1e-6 * then.std()
    assert_allclose(now, then, atol=1e-6 * then.std())


def test_findings_on_noise_claim_no_smooth_pattern(run):
    random = np.random.default_rng(0)
    pd.DataFrame(random.normal(size=(120, 6)), columns=list("abcdxy")).to_csv("noise.csv", index=False)
    found = run("fit noise.csv --xy x,y --method spatialpca --compare --mapped 0 --json").json
    told = " ".join(found["findings"])
    assert "little smooth pattern" in told
    assert "best predicts" not in told


def test_the_comparison_follows_the_style_of_multispati(run, provinces_file):
    options = "--method multispati --style raw --kernel gaussian --components 1 --compare --json"
    found = run(f"fit {provinces_file} {options}").json
    assert found["comparison"]["MULTISPATI"]["moran"] == pytest.approx(found["moran"]["PC1"]["statistic"])


@pytest.mark.parametrize("method", ["multispati", "gwpca --bandwidth 40", "spatialpca --bandwidth 3"])
def test_scores_that_were_fitted_to_the_map_are_mapped_without_a_test(run, districts_file, method):
    found = run(f"fit {districts_file} --method {method} --scores scores.csv --json").json
    scores = pd.read_csv("scores.csv")
    assert found["moran"]["PC1"]["p_value"] is None
    assert scores["PC1_p_value"].isna().all()
    assert scores["geary_p_value"].notna().all()
    high, alike = scores["PC1"] > scores["PC1"].mean(), scores["PC1_local_moran"] > 0
    sides = high.map({True: "High", False: "Low"}), (high == alike).map({True: "High", False: "Low"})
    assert scores["PC1_cluster"].equals(sides[0] + "-" + sides[1])
    assert "mapped without a test" in " ".join(found["findings"])


def test_gwpca_is_tested_against_the_null_that_was_chosen(run, districts_file):
    line = f"fit {districts_file} --method gwpca --bandwidth 40 --mapped 0 --shuffles 19 --json"
    assert "The loadings of the local PC1 do" in " ".join(run(line).json["findings"])
    found = run(f"{line} --null rows").json
    assert f"arranged at random (p = {found['test_p_value']['both']:.3f})" in " ".join(found["findings"])


def test_gwpca_leaves_a_row_without_a_shape_out_of_its_eigenvalues(run, districts):
    districts.loc[79, "geometry"] = None
    districts.to_file("holes.gpkg")
    found = run("fit holes.gpkg --method gwpca --bandwidth 40 --shuffles 0 --model m.model --json").json
    expected = np.linalg.eigvalsh(districts[:79].select_dtypes("number").corr())[::-1]
    assert found["rows"] == 79
    assert_allclose(found["eigenvalues"], expected)
    assert_allclose(run("apply m.model holes.gpkg --json").json["eigenvalues"], expected)


def test_spatialpca_keeps_only_the_factors_that_are_smooth(run):
    random = np.random.default_rng(0)
    x, y = random.random((2, 200))
    factors = np.column_stack(
        [np.sin(9 * x), np.sin(9 * y), np.cos(7 * (x + y)), random.normal(0, 0.4, (200, 8))]
    )
    values = factors @ random.normal(size=(11, 80)) + random.normal(size=(200, 80))
    pd.DataFrame(values).add_prefix("gene ").assign(x=x, y=y).to_csv("tissue.csv", index=False)
    line = "fit tissue.csv --xy x,y --method spatialpca --mapped 0 --json"
    chosen, asked = run(line).json, run(f"{line} --components 11").json
    assert chosen["rules"]["parallel"] > 5
    assert (chosen["n_components"], asked["n_components"]) == (3, 11)
    assert chosen["bandwidth"] == asked["bandwidth"] < 0.5
    assert run(f"{line} --bandwidth 0.2").json["n_components"] == 3


def test_spatialpca_finds_the_layers_of_the_olfactory_bulb(data):
    table = ea.read(data / "olfactory_bulb.csv.gz", xy=("x", "y"))
    scores = ea.analyze(table, method="spatialpca", mapped=0).scores
    assert scores.shape[1] <= 4
    assert (scores.groupby(table["layer"]).transform("mean").var() / scores.var())[:2].min() > 0.75
