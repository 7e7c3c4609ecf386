"""What all three spatial PCAs do alike."""

import pickle

import joblib
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import Pipeline
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

import eigenatlas as ea
from eigenatlas import progress
from eigenatlas.spatial import GWPCA, Multispati, SpatialPCA

VARIABLES = list("abcde")
every_method = pytest.mark.parametrize("method", [Multispati, GWPCA, SpatialPCA])
on_sites = pytest.mark.parametrize("method", [GWPCA, SpatialPCA])


def space(method, layer):
    return {"weights": ea.weights.knn(layer, 4)} if method is Multispati else {"geometry": layer}


def scores(fit, X):
    return fit.project(X) if isinstance(fit, Multispati) else fit.scores_


@every_method
def test_rows_are_matched_by_label_in_any_order(method, towns):
    towns.iloc[:9, -1] = towns.geometry.iloc[9]
    X, before = towns[VARIABLES], towns.copy()
    shuffled = X.sample(frac=1, random_state=0)
    fit, moved = (method().fit(table, **space(method, towns)) for table in (X, shuffled))
    pd.testing.assert_frame_equal(scores(moved, shuffled), scores(fit, X).loc[shuffled.index], atol=1e-7)
    pd.testing.assert_frame_equal(towns, before)
    with pytest.raises(ea.InputError, match=r"do not match.*'town 0'"):
        method().fit(X.rename({"town 0": "elsewhere"}), **space(method, towns))
    with pytest.raises(ea.InputError, match="119"):
        method().fit(X.to_numpy()[1:], **space(method, towns))


@every_method
@pytest.mark.parametrize("scale", [True, False])
def test_a_constant_column_changes_nothing(method, scale, towns):
    X = towns[VARIABLES]
    plain = method(scale=scale).fit(X, **space(method, towns))
    fit = method(scale=scale).fit(X.assign(flat=14.62), **space(method, towns))
    assert_allclose(scores(fit, X.assign(flat=14.62)), scores(plain, X), atol=1e-6)
    assert not (fit.local_components_ if method is GWPCA else fit.components_)[..., -1].any()
    assert any("flat" in note and "constant" in note for note in fit.notes_)


@every_method
def test_units_change_nothing(method, simulate):
    X, xy, _ = simulate(150, 4)
    plain = method(scale=False).fit(X, **space(method, xy))
    tiny = method(scale=False).fit(1e-20 * X, **space(method, 1e6 * xy + 5e6))
    assert_allclose(1e20 * scores(tiny, 1e-20 * X), scores(plain, X), atol=1e-6)


@on_sites
def test_gaps_and_missing_shapes_keep_their_places(method, towns):
    broken = towns.copy()
    broken.loc["town 3", "b"] = np.nan
    with pytest.raises(ea.InputError, match=r"1 row, in 'b'.*missing=\"drop\""):
        method().fit(broken)
    broken.loc["town 8", "geometry"] = None
    with pytest.raises(ea.InputError, match="no shape for 1 row"):
        method().fit(broken)
    fit, without = method(missing="drop").fit(broken), method().fit(towns.drop(["town 3", "town 8"]))
    pd.testing.assert_frame_equal(fit.scores_, without.scores_.reindex(towns.index), atol=1e-7)
    assert fit.n_samples_ == 118
    assert fit.notes_[:2] == [
        "Left 1 row with missing values out of the fit.",
        "Left 1 row without a shape out of the fit.",
    ]
    assert fit.project(broken).loc["town 8"].isna().all()


@every_method
def test_names_and_orientation(method, towns):
    towns["e"] = -towns["a"] - 0.1 * towns["e"]
    first, second = (
        method(1, names=["wealth"], orient=variable).fit(towns, **space(method, towns)) for variable in "ae"
    )
    assert_allclose(scores(first, towns)["wealth"], -scores(second, towns)["wealth"])
    assert scores(first, towns)["wealth"].corr(towns["a"]) > 0
    assert_allclose(second.project(towns), scores(second, towns), atol=1e-7)


@every_method
def test_scikit_learn_conventions(method, towns):
    X, where = towns[VARIABLES], space(method, towns)
    fit = method().fit(X, **where)
    steps = Pipeline([("scale", StandardScaler()), ("pca", clone(fit))])
    piped = steps.fit_transform(X, **{f"pca__{name}": value for name, value in where.items()})
    assert_allclose(piped, scores(fit, X), atol=1e-6)
    assert_allclose(pickle.loads(pickle.dumps(fit)).project(towns), scores(fit, X), atol=1e-7)
    with pytest.raises(NotFittedError):
        method().project(towns)
    other = towns.iloc[:60]
    assert_allclose(
        scores(fit.fit(other, **space(method, other)), other),
        scores(method().fit(other, **space(method, other)), other),
    )


@every_method
def test_a_saved_fit_scores_new_rows(method, towns, tmp_path):
    old, new = towns.iloc[:100], towns.iloc[100:].to_crs(4326)
    fit = method(names=["first"]).fit(old, **space(method, old))
    ea.save(fit, tmp_path / "fit.model")
    pd.testing.assert_frame_equal(ea.load(tmp_path / "fit.model").project(new), fit.project(new))


@every_method
def test_threads_and_backends_change_nothing(method, simulate):
    X, xy, _ = simulate(300, 4)

    def run():
        where = space(method, xy)
        fit = method().fit(X, **where)
        if method is SpatialPCA:
            return fit.cross_validation_
        return fit.test(19).table if method is GWPCA else fit.test(X, where["weights"], 250).null

    expected = run()
    with threadpool_limits(1):
        assert_allclose(run(), expected, rtol=1e-8)
    with joblib.parallel_config(backend="threading", n_jobs=3):
        assert_allclose(run(), expected, rtol=1e-8)


@on_sites
def test_an_interrupted_fit_changes_nothing_and_long_runs_show_progress(method, towns, monkeypatch, capsys):
    fit = method().fit(towns)
    before = fit.scores_.copy()

    def interrupt(*_):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(progress._Meter, "advance", interrupt)
        with pytest.raises(KeyboardInterrupt):
            fit.fit(towns.iloc[:80])
    pd.testing.assert_frame_equal(fit.scores_, before)
    monkeypatch.setattr(progress, "QUIET_SECONDS", 0)
    token = progress.owns_process.set(True)
    fit.fit(towns)
    progress.owns_process.reset(token)
    assert "Bandwidth search" in capsys.readouterr().err


@on_sites
def test_a_fit_too_large_for_memory_is_refused(method):
    n, p = 4000, 3_000_000
    X = sparse.csr_array((np.arange(n) + 1.0, (np.arange(n), np.arange(n))), shape=(n, p))
    with pytest.raises(ea.InputError, match="GiB of memory"):
        method(bandwidth=5).fit(X, geometry=np.random.default_rng(0).uniform(0, 1000, (n, 2)))


@on_sites
def test_places_are_needed(method, towns):
    with pytest.raises(ea.InputError, match="Pass geometry="):
        method().fit(towns[VARIABLES])
    with pytest.raises(ea.InputError, match="all 120 are at one"):
        method().fit(towns[VARIABLES], geometry=np.ones((120, 2)))
    with pytest.raises(ea.InputError, match="at least 4 rows"):
        method().fit(towns.iloc[:3])


@every_method
@pytest.mark.parametrize("options", [{"n_components": 0.9}, {"n_components": 6}, {"missing": "impute"}])
def test_bad_options(method, options, towns):
    with pytest.raises(ea.InputError, match=next(iter(options))):
        method(**options).fit(towns, **space(method, towns))
