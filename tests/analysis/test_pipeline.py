import re

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from sklearn.decomposition import PCA as ScikitPCA

import eigenatlas as ea

MEASURES = ["income", "rent", "poverty", "age", "pension", "tenure"]


def peer_scores(table, components=2):
    return ScikitPCA(components).fit_transform((table - table.mean()) / table.std())


def test_defaults_find_the_planted_factors_and_match_scikit_learn(survey):
    before = survey.copy()
    analysis = ea.analyze(survey)
    assert analysis.variables == MEASURES
    assert_allclose(analysis.scores, peer_scores(survey[MEASURES]), atol=1e-10)
    pd.testing.assert_frame_equal(survey, before)


def test_noise_shows_two_components_and_says_that_none_matters():
    analysis = ea.analyze(np.random.default_rng(3).normal(size=(200, 6)))
    assert analysis.scores.shape[1] == 2
    assert any("keeps 0 components" in note for note in analysis.notes)


def test_rows_with_gaps_keep_their_place(survey):
    survey.index = ["same label"] * 80
    survey.iloc[[3, 40], 1] = np.nan
    analysis = ea.analyze(survey)
    assert analysis.rows == 78
    assert list(np.flatnonzero(analysis.scores["PC1"].isna())) == [3, 40]
    assert_allclose(analysis.scores.dropna(), peer_scores(survey[MEASURES].dropna()), atol=1e-10)
    assert any("2 rows with gaps" in note and "rent (2)" in note for note in analysis.notes)
    assert len(analysis.columns()) == 80


def test_losing_more_than_half_the_rows_names_the_columns(survey):
    survey.loc[:40, "age"] = np.nan
    with pytest.raises(ea.InputError, match=r"41 of 80 rows.*age \(41\)"):
        ea.analyze(survey)
    assert ea.analyze(survey, missing="impute").scores.notna().all(axis=None)


def test_row_weights_are_rescaled_and_reach_the_fit(banks, ratios, reference):
    expected = reference("italy_factominer")["weighted_by_ykm"]
    analysis = ea.analyze(
        banks, ratios, row_weights="YKM", supplementary="latitud,longitud", ddof=0, components=3, mapped=0
    )
    assert_allclose(analysis.pca.eigenvalues_, expected["eigenvalues"], rtol=1e-9)
    signs = np.sign((analysis.pca.correlations_.to_numpy() * expected["correlations"]).sum(axis=0))
    assert_allclose(
        analysis.supplementary.correlations * signs, expected["supplementary_correlations"], atol=1e-9
    )


def test_supplementary_rows_are_scored_but_change_nothing(survey):
    analysis = ea.analyze(survey, supplementary_rows="region=South", log=True)
    alone = ea.analyze(survey[survey["region"] == "north"], log=True)
    assert analysis.rows == 40
    assert_allclose(analysis.pca.loadings_, alone.pca.loadings_, atol=1e-12)
    assert_allclose(analysis.scores, alone.model.project(survey), atol=1e-12)


def test_india_is_told_that_its_first_component_is_size(data):
    india = ea.read(data / "india_districts_2011.csv")
    notes = " ".join(ea.analyze(india, resamples=0).notes)
    assert "0.98 with Population" in notes
    assert 'per="Population"' in notes
    rates = ea.analyze(india, per="Population", resamples=0)
    assert "measures size" not in " ".join(rates.notes)
    assert_allclose(rates.values["Literate"], india["Literate"] / india["Population"])
    assert "Population" not in rates.variables


def test_counts_are_told_that_their_first_component_is_size():
    random = np.random.default_rng(0)
    people = random.lognormal(9, 1, 200).astype(int)
    counts = pd.DataFrame(
        random.binomial(people[:, None], random.uniform(0.1, 0.3, (200, 6))), columns=list("abcdef")
    )
    counts = counts.assign(people=people)
    note = next(note for note in ea.analyze(counts, resamples=0).notes if "measures size" in note)
    assert re.search(r"per[ =]\W?people", note)
    rates = ea.analyze(counts, per="people", resamples=0)
    assert "measures size" not in " ".join(rates.notes)
    assert_allclose(rates.values, counts[list("abcdef")].div(people, axis="index"))


def test_ratings_that_rise_together_are_not_called_size():
    random = np.random.default_rng(0)
    ratings = np.clip(np.rint(3 + random.normal(size=(300, 1)) + 0.3 * random.normal(size=(300, 6))), 1, 5)
    assert "measures size" not in " ".join(ea.analyze(ratings).notes)


def test_logarithms_keep_zeros_refuse_negatives_and_ignore_units(survey):
    survey.loc[:4, "rent"] = 0
    analysis = ea.analyze(survey, log=True)
    assert_allclose(analysis.values["age"], np.log(survey["age"]))
    assert_allclose(analysis.values["rent"], np.log(survey["rent"] + survey["rent"][5:].min() / 2))
    assert_allclose(
        ea.analyze(survey.assign(rent=survey["rent"] / 1000), log=True).scores, analysis.scores, atol=1e-9
    )
    with pytest.raises(ea.InputError, match="age can be negative"):
        ea.analyze(survey.assign(age=survey["age"] - 10), log=True)


def test_a_named_and_oriented_index(survey):
    analysis = ea.analyze(survey, names="Hardship,Age", orient="poverty", index="Hardship", id="town")
    columns = analysis.columns()
    assert np.corrcoef(columns["Hardship"], survey["poverty"])[0, 1] > 0.8
    assert_allclose(columns["Hardship_rank"].astype(float), columns["Hardship"].rank(ascending=False))
    assert (columns["Hardship_rank_low"] <= columns["Hardship_rank_high"]).all()


def test_the_planted_odd_row_comes_first_with_its_cause(survey):
    survey.loc[17, "pension"] += 8
    oddest = ea.analyze(survey, id="town").oddest_rows.iloc[0]
    assert oddest["label"] == "town 17"
    assert oddest["variables"][0] == "pension"


def test_clusters_are_those_of_the_library_calls(districts):
    analysis = ea.analyze(districts, weights="rook", correction=None, permutations=999, seed=4)
    weights = ea.weights.rook(districts)
    expected = ea.local_moran(analysis.scores["PC1"], weights, permutations=999, correction=None, seed=4)
    assert list(analysis.columns()["PC1_cluster"]) == list(expected.table["cluster"])
    assert analysis.geography.moran.loc["PC1", "z"] == pytest.approx(
        ea.moran(analysis.scores["PC1"], weights).z
    )
    assert set(analysis.geography.multivariate) == {"geary", "match"}


def test_labelled_weights_are_matched_to_a_shuffled_table(districts):
    weights = ea.weights.queen(districts)
    shuffled = pd.DataFrame(districts.drop(columns="geometry")).sample(frac=1, random_state=1)
    ours, expected = (ea.analyze(table, weights=weights).columns() for table in (shuffled, districts))
    assert_allclose(ours["PC1_local_moran"].sort_index(), expected["PC1_local_moran"], atol=1e-10)


def test_shapes_that_never_touch_still_get_their_components(districts):
    analysis = ea.analyze(districts.set_geometry(districts.buffer(-0.2)))
    assert analysis.geography is None
    assert 'weights="knn:8"' in " ".join(analysis.notes)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"compnents": 2}, "Did you mean 'components'"),
        ({"weights": "rook"}, "has none"),
        ({"alpha": 0.01}, "no shapes"),
        ({"level": 95}, "between 0 and 1"),
        ({"plane": "1,1"}, "two different"),
        ({"index": "PC9"}, "PC9"),
        ({"supplementary_rows": "region=nort"}, "Did you mean 'north'"),
    ],
)
def test_options_that_cannot_apply_are_refused(survey, options, message):
    with pytest.raises(ea.InputError, match=message):
        ea.analyze(survey, **options)


@given(st.integers(0, 2**32 - 1))
def test_row_order_and_units_change_no_score(seed):
    random = np.random.default_rng(seed)
    table = pd.DataFrame(random.normal(size=(30, 4)) @ random.normal(size=(4, 4)), columns=list("abcd"))
    changed = (table * random.uniform(0.01, 100, 4) + 50).sample(frac=1, random_state=seed)
    original, other = (ea.analyze(each, resamples=0).scores for each in (table, changed))
    assert_allclose(other.sort_index(), original, atol=1e-7)


def test_the_alternative_reaches_the_global_test(districts):
    both, less = (
        ea.analyze(districts, alternative=side, mapped=1).geography.moran for side in ("two-sided", "less")
    )
    assert less["p_value"]["PC1"] == pytest.approx(1 - both["p_value"]["PC1"] / 2)


def test_no_maps_leave_nothing_for_the_options_of_maps(districts):
    with pytest.raises(ea.InputError, match="weights= is for maps"):
        ea.analyze(districts, mapped=0, weights="rook", null="rows")
    assert ea.analyze(districts, mapped=0, weights="rook", method="multispati").geography is None


def test_a_bare_variable_orients_the_first_component_that_is_not_named(survey):
    correlations = ea.analyze(survey, names="A,B", orient=["B=age", "poverty"]).pca.correlations_
    assert correlations["A"]["poverty"] > 0
    assert correlations["B"]["age"] > 0
    for twice in (["B=age", "PC2=rent"], ["B=age", "B=rent"]):
        with pytest.raises(ea.InputError, match="twice"):
            ea.analyze(survey, names="A,B", orient=twice)
    with pytest.raises(ea.InputError, match="means another one"):
        ea.analyze(survey, names="PC2,B")


def test_one_heavy_row_is_said_to_decide(survey):
    notes = ea.analyze(survey.assign(w=[1e4] + [1] * 79), row_weights="w", resamples=0).notes
    assert any("as 1.0 equal ones. A few heavy rows" in note for note in notes)


def test_size_is_noticed_among_rates():
    random = np.random.default_rng(0)
    people = random.lognormal(9, 1, (200, 1))
    counts = pd.DataFrame(np.rint(people * random.uniform(0.8, 1, (200, 4)) * [1, 0.5, 0.2, 0.1])).add_prefix(
        "n"
    )
    rates = pd.DataFrame(random.normal(size=(200, 4))).add_prefix("rate")
    notes = " ".join(ea.analyze(counts.join(rates)).notes)
    assert "n0 under per for the counts only, and not for rate0" in notes


def test_a_model_scores_an_array_by_position(survey):
    values = survey[MEASURES].to_numpy()
    pca = ea.PCA(2).fit(values)
    assert_allclose(ea.Model.of(pca).project(values), pca.transform(values))
