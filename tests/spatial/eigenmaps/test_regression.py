from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest
import statsmodels.formula.api as smf

import eigenatlas as ea
from eigenatlas.spatial.eigenmaps import AttributeEigenvectors, MoranEigenvectors, least_squares, regress


def test_guerry_matches_r(guerry, gaussian, expected):
    fourth = AttributeEigenvectors(4).fit(guerry["literacy"], weights=gaussian).vectors_["ATT4"]
    fourth *= np.sign(fourth @ np.array(expected["literacy_eigenvectors_gaussian"]["vectors"])[:, 3])
    found = regress(
        guerry["prostitutes"], guerry["literacy"], weights=gaussian, maps=fourth, slx=True, style="raw"
    )
    names = {"plain": "literacy", "maps": "literacy_and_fourth_eigenvector", "slx": "literacy_and_its_lag"}
    for name, model in found.models.items():
        theirs = expected["prostitutes_on"][names[name]]
        np.testing.assert_allclose(model.coefficients["estimate"], theirs["coefficients"], rtol=1e-9)
        np.testing.assert_allclose(model.coefficients["standard_error"], theirs["standard_errors"], rtol=1e-9)
        test = theirs["residual_moran_regression_test"]
        assert {key: asdict(model.moran)[key] for key in test} == pytest.approx(test, rel=1e-9)
    assert found.table.loc["r_squared"].round(4).tolist() == [0.0893, 0.3619, 0.0966]
    assert found.table.loc["moran"].round(4).tolist() == [0.1424, 0.1008, 0.1676]


def test_categories_gaps_and_shuffled_rows_match_statsmodels(provinces):
    w = ea.weights.queen(provinces)
    table = provinces.assign(
        wealth=provinces["wealth"].mask(provinces.index == 3),
        region=provinces["region"].mask(provinces.index == 9),
    )
    predictors = table[["region", "wealth"]].sample(frac=1, random_state=1)
    found = regress(table["crime"].sample(frac=1, random_state=0), predictors, weights=w)
    ours, theirs = found.models["plain"], smf.ols("crime ~ region + wealth", pd.DataFrame(table)).fit()
    np.testing.assert_allclose(
        ours.coefficients.drop(columns="p_value"),
        np.column_stack([theirs.params, theirs.bse, theirs.tvalues]),
    )
    assert (ours.aic, ours.adjusted_r_squared, found.rows) == pytest.approx(
        (theirs.aic, theirs.rsquared_adj, 83)
    )
    np.testing.assert_allclose(ours.residuals.sort_index(), theirs.resid.reindex(table.index))
    assert ours.moran.statistic == pytest.approx(ea.moran(ours.residuals, w).statistic)
    assert found.notes[0].startswith("Left 2 rows with a gap")


def test_the_residual_moments_are_those_of_a_simulation():
    random = np.random.default_rng(0)
    points = random.random((30, 2))
    w, design = ea.weights.knn(points, 3), np.column_stack([np.ones(30), points])
    errors = random.normal(size=(30, 40_000))
    errors -= design @ np.linalg.lstsq(design, errors)[0]
    draws = (errors * w.lag(errors)).sum(axis=0) / np.square(errors).sum(axis=0)
    test = regress(errors[:, 0], points, weights=w).models["plain"].moran
    assert (test.statistic, test.expectation, test.variance) == pytest.approx(
        (draws[0], draws.mean(), draws.var()), rel=0.03
    )


def test_a_large_offset_changes_no_slope(provinces, kernel_weights):
    fits = [
        regress(provinces["wealth"] + shift, provinces["literacy"] + shift, weights=kernel_weights)
        for shift in (0, 1e11)
    ]
    np.testing.assert_allclose(*(fit.table.drop("intercept") for fit in fits), rtol=1e-6)


def test_filtering_picks_what_refitting_would_and_does_not_refit(provinces, monkeypatch):
    w = ea.weights.queen(provinces)
    y, x = provinces["crime"].mask(provinces.index == 5), provinces[["wealth"]]
    maps = MoranEigenvectors(14).fit(w).vectors_

    def refit(names):
        return regress(y, x.join(maps[names]), weights=w).models["plain"].moran

    picked, tests = [], [refit([])]
    while tests[-1].p_value <= 0.05:
        picked.append(min(maps.columns.drop(picked), key=lambda name: refit([*picked, name]).statistic))
        tests.append(refit(picked))
    designs, make = [], least_squares.Design.of
    monkeypatch.setattr(least_squares.Design, "of", lambda *terms: designs.append(terms) or make(*terms))
    found = regress(y, x, weights=w, candidates=maps)
    assert len(picked) > 2
    assert list(found.steps.index) == picked
    np.testing.assert_allclose(found.steps, [list(asdict(test).values()) for test in tests[1:]], rtol=1e-8)
    assert found.models["filtered"].moran.z == pytest.approx(tests[-1].z)
    assert len(designs) == 2
    assert found.models["filtered"].coefficients["p_value"].isna().all()


def test_coefficients_are_tested_only_where_the_test_holds(scattered):
    w, table = (
        scattered(200),
        pd.DataFrame(np.random.default_rng(1).normal(size=(200, 2)), columns=["y", "x"]),
    )
    maps = MoranEigenvectors(2).fit(w).vectors_

    def model(y, name, **options):
        return regress(y, table["x"], weights=w, maps=maps, **options).models[name]

    np.testing.assert_allclose(
        model(table["y"], "plain").coefficients["p_value"], smf.ols("y ~ x", table).fit().pvalues
    )
    smooth = table["y"] + 20 * maps["MEM1"]
    for alternative in ("two-sided", "less"):
        assert model(smooth, "plain", alternative=alternative).coefficients["p_value"].isna().all()
    assert list(model(smooth, "maps").coefficients.dropna().index) == ["intercept", "x"]
    circular = model(smooth, "maps", maps_of_response=True)
    assert np.isnan([circular.moran.p_value, *circular.coefficients["p_value"]]).all()


def test_filtering_leaves_noise_alone_and_says_when_it_runs_out(scattered):
    w, noise = scattered(200), np.random.default_rng(1).normal(size=200)
    maps = MoranEigenvectors(12).fit(w).vectors_
    calm = regress(noise, weights=w, candidates=maps)
    assert calm.steps.empty
    assert calm.table["filtered"].equals(calm.table["plain"])
    offered = maps.iloc[:, :2].assign(copy=maps["MEM1"], flat=1.0)
    short = regress(noise + 20 * maps.sum(axis=1), weights=w, candidates=offered)
    assert sorted(short.steps.index) == ["MEM1", "MEM2"]
    assert "still autocorrelated" in short.notes[0]


def test_negative_autocorrelation_takes_negative_maps(scattered):
    w = scattered(200)
    maps = MoranEigenvectors(5, n_negative=5).fit(w)
    y = np.random.default_rng(1).normal(size=200) + 25 * maps.vectors_["NEG2"]
    assert list(regress(y, weights=w, candidates=maps).steps.index) == ["NEG2"]
    assert regress(y, weights=w, candidates=maps, alternative="greater").steps.empty


def test_bad_input(provinces, kernel_weights):
    y, x = provinces["wealth"], provinces[["literacy"]]
    cases = {
        "'twice' is constant, or follows": {"predictors": x.assign(twice=2 * x["literacy"] + 1)},
        "'flat' is constant": {"predictors": x.assign(flat=14.62)},
        "reproduce the response": {"predictors": y / 3},
        "85 categories": {"predictors": provinces["name"]},
        "there are none": {"slx": True},
        "needs at least 87": {"maps": np.eye(85, 84)},
        "do not match": {"predictors": x.iloc[1:]},
        "name of another term": {"predictors": x, "maps": x},
        "cannot square": {"predictors": x.mask(x == x.min(), -1.7e308)},
        "infinite": {"predictors": x * np.inf},
    }
    for message, options in cases.items():
        with pytest.raises(ea.InputError, match=message):
            regress(y, weights=kernel_weights, **options)
    with pytest.raises(ea.InputError, match="does not vary"):
        regress(np.ones(85), x, weights=kernel_weights)
