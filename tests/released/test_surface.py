"""Every name, parameter and option of release 0.1.0 is still there.

``surface.json`` was written from that release and is never edited. In it, a name is followed by its parameters
if it can be called, and ``=...`` stands for a default that cannot be written down.
"""

import functools
import inspect
import json
from inspect import Parameter
from pathlib import Path

import pandas as pd
import pytest

import eigenatlas as ea

SURFACE = json.loads(Path(__file__).with_name("surface.json").read_text(encoding="utf-8"))
BY_POSITION = (Parameter.POSITIONAL_ONLY, Parameter.POSITIONAL_OR_KEYWORD)
VARIADIC = (Parameter.VAR_POSITIONAL, Parameter.VAR_KEYWORD)


def broken_calls(function, released):
    """The parameters that a call written for the ``released`` signature would now trip over."""
    then = inspect.signature(eval(f"lambda {released}: None")).parameters
    now = inspect.signature(function).parameters
    broken = [
        name
        for name, new in now.items()
        if name not in then and new.default is Parameter.empty and new.kind not in VARIADIC
    ]
    for position, (name, old) in enumerate(then.items()):
        if old.kind in VARIADIC:
            kept = any(new.kind == old.kind for new in now.values())
        else:
            kept = (
                (new := now.get(name)) is not None
                and new.kind in (old.kind, Parameter.POSITIONAL_OR_KEYWORD)
                and (old.kind not in BY_POSITION or list(now).index(name) == position)
                and (
                    old.default in (Parameter.empty, new.default)
                    or (old.default is ... and new.default is not Parameter.empty)
                )
            )
        if not kept:
            broken.append(name)
    return broken


def broken_members(owner, members):
    broken = []
    for member in members:
        name, callable_, parameters = member.removesuffix(")").partition("(")
        if not hasattr(owner, name):
            broken.append(name)
        elif callable_:
            broken += [f"{name}({each})" for each in broken_calls(getattr(owner, name), parameters)]
    return broken


@pytest.mark.parametrize(
    ("function", "broken"),
    [
        (lambda a, b=1, more=0, *, c=2, extra=0: (a, b, c, more, extra), []),
        (lambda a, more=0, b=1, *, c=2: (a, b, c, more), ["b"]),
        (lambda a, *, b=1, c=2: (a, b, c), ["b"]),
        (lambda a, b=1, *, c=3: (a, b, c), ["c"]),
        (lambda x, b=1, *, c=2: (x, b, c), ["x", "a"]),
    ],
)
def test_only_new_optional_parameters_pass_as_compatible(function, broken):
    assert broken_calls(function, "a, b=1, *, c=2") == broken


@pytest.mark.parametrize("path", SURFACE["packages"])
def test_a_package_exports_its_names_with_their_parameters(path):
    package = functools.reduce(getattr, path.split(".")[1:], ea)
    members = SURFACE["packages"][path]
    assert {member.partition("(")[0] for member in members} - set(package.__all__) == set()
    assert broken_members(package, members) == []


def results_of(districts, folder):
    """A real instance of every estimator and result, under its name in ``surface.json``."""
    values, weights = districts.select_dtypes("number"), ea.weights.queen(districts)
    income, sites = values["income"], districts.centroid
    mixtures = ea.spectra.simulate_mixtures()
    values.to_csv(folder / "values.csv", index=False)
    quick = {"resamples": 0, "mapped": 0, "components": 2}
    analysis = ea.analyze(districts, id="town", supplementary="region", index="PC1", resamples=50, mapped=1)
    spectral = ea.analyze(mixtures.table, **quick)
    spatial = ea.analyze(districts, method="multispati", shuffles=19, **quick)
    maps = ea.analyze_eigenmaps(districts, response="income", predictors="rent")
    pca, bands = analysis.pca, spectral.values
    parts = ("roles", "fit_rows", "geography", "supplementary", "diagnostics", "bootstrap", "index")
    return {
        "Analysis": analysis,
        **{f"Analysis.{part}": getattr(analysis, part) for part in parts},
        "Analysis.spectra": spectral.spectra,
        "Analysis.spatial": spatial.spatial,
        "Analysis.spatial.test": spatial.spatial.test,
        "EigenmapAnalysis": maps,
        "EigenmapAnalysis.roles": maps.roles,
        "Model": analysis.model,
        "analyze_file": ea.analyze_file(folder / "values.csv", stream=True),
        "apply_file": ea.apply_file(analysis, folder / "values.csv"),
        "apply_file, streamed": ea.apply_file(analysis, folder / "values.csv", stream=True),
        "PCA": pca,
        "Multispati": spatial.spatial.estimator,
        "GWPCA": ea.GWPCA(2, 40).fit(values, geometry=sites),
        "SpatialPCA": ea.SpatialPCA(2, 3.0).fit(values, geometry=sites),
        "PCoA": ea.PCoA(2, metric="euclidean").fit(values),
        "MoranEigenvectors": maps.estimator,
        "WeightsEigenvectors": ea.WeightsEigenvectors().fit(weights),
        "AttributeEigenvectors": ea.AttributeEigenvectors().fit(income, weights=weights),
        "screen": maps.screening,
        "regress": maps.regression,
        "regress.models": maps.regression.models["plain"],
        "moran": ea.moran(income, weights),
        "geary": ea.geary(income, weights),
        "local_moran": analysis.geography.clusters["PC1"],
        "local_geary": analysis.geography.multivariate["geary"],
        "neighbor_match": analysis.geography.multivariate["match"],
        "box_classes": ea.box_classes(income),
        "Weights": weights,
        "WeightsSummary": weights.summary(),
        "Adequacy": ea.pca.adequacy(pca),
        "OddVariables": ea.pca.odd_variables(pca, values),
        "Reconstruction": ea.pca.reconstruct(pca, values),
        "Axis": spectral.spectra.axis,
        "BandImportance": spectral.spectra.importance,
        "Mixtures": mixtures,
        **{
            name: getattr(ea.spectra, name)().fit(bands)
            for name in ("Bands", "SNV", "MSC", "Detrend", "SavitzkyGolay")
        },
        "Outlines": ea.plot.Outlines.of(districts),
    }


def test_estimators_and_results_have_their_attributes_and_methods(districts, tmp_path):
    results = results_of(districts, tmp_path)
    broken = {name: broken_members(results[name], members) for name, members in SURFACE["results"].items()}
    assert {name: members for name, members in broken.items() if members} == {}
    for name in ("Analysis", "analyze_file"):
        assert isinstance(results[name], ea.Analysis)
    assert isinstance(results["EigenmapAnalysis"], ea.EigenmapAnalysis)
    assert isinstance(results["Model"], ea.Model)


@pytest.mark.parametrize("name", SURFACE["keywords"])
def test_every_keyword_is_taken_and_has_its_default(name, districts):
    analyze, defaults = getattr(ea, name), SURFACE["keywords"][name]
    unasked, asked = analyze(districts), analyze(districts, **defaults)
    found = {keyword: getattr(unasked.settings, keyword) for keyword in defaults}
    assert json.loads(json.dumps(found)) == defaults
    pd.testing.assert_frame_equal(asked.columns(), unasked.columns())


@pytest.mark.parametrize("command", SURFACE["commands"])
def test_a_command_takes_its_options(command, run):
    # The whole line is parsed before --help ends the run. An option that takes a value is listed with one.
    assert run(f"{command} --no-such-option --help").status == 2
    done = run(f"{command} {SURFACE['commands'][command]} --help")
    assert done.status == 0, done.err
