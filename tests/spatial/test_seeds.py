"""Every seed takes a whole number, a NumPy generator or None."""

import numpy as np
import pytest
from numpy.testing import assert_array_equal

import eigenatlas as ea
from eigenatlas.validation import seed_of

RANDOM = np.random.default_rng(0)
XY = RANDOM.uniform(size=(40, 2))
X = 0.3 * XY[:, :1] + RANDOM.normal(size=(40, 4))
W = ea.weights.knn(XY, 4)

# How to fit each estimator that can be saved, and something random that is computed from the fit later.
FITS = {
    "PCA": (lambda seed: ea.PCA("parallel", seed=seed).fit(X), ea.pca.parallel_thresholds),
    "batches": (
        lambda seed: ea.PCA(seed=seed).partial_fit(X[:1]).partial_fit(X[1:9]).partial_fit(X[9:]),
        ea.pca.parallel_thresholds,
    ),
    "Multispati": (
        lambda seed: ea.Multispati(1, seed=seed).fit(X, weights=W),
        lambda f: f.test(X, W, 9).null,
    ),
    "GWPCA": (lambda seed: ea.GWPCA(1, 20, seed=seed).fit(X, geometry=XY), lambda f: f.test(5).table),
    "SpatialPCA": (lambda seed: ea.SpatialPCA(1, seed=seed).fit(X, geometry=XY), lambda f: f.search_),
}
CALLS = {
    "bootstrap": lambda seed: ea.pca.bootstrap(ea.PCA(2).fit(X), X, 20, seed=seed).eigenvalues,
    "moran": lambda seed: ea.moran(X, W, permutations=99, seed=seed).p_value,
    "geary": lambda seed: ea.geary(X, W, permutations=99, seed=seed).p_value,
    "local_moran": lambda seed: ea.local_moran(X[:, 0], W, 99, seed=seed).table["p_value"],
    "local_geary": lambda seed: ea.local_geary(X, W, 99, seed=seed).table["p_value"],
    "compare_methods": lambda seed: ea.compare_methods(X, XY, W, 1, seed=seed),
    "MoranEigenvectors": lambda seed: ea.MoranEigenvectors(2, seed=seed).fit(W).vectors_,
    "WeightsEigenvectors": lambda seed: ea.WeightsEigenvectors(2, seed=seed).fit(W).vectors_,
    "AttributeEigenvectors": lambda seed: (
        ea.AttributeEigenvectors(2, seed=seed).fit(X[:, 0], weights=W).vectors_
    ),
    "PCoA": lambda seed: ea.PCoA(metric="manhattan", landmarks=10, seed=seed).fit_transform(X),
} | {name: lambda seed, fit=fit, read=read: read(fit(seed)) for name, (fit, read) in FITS.items()}


@pytest.mark.parametrize("name", CALLS)
def test_a_generator_gives_the_result_of_one_draw_from_it(name):
    call = CALLS[name]
    expected = call(seed_of(np.random.default_rng(5)))
    assert_array_equal(call(np.random.default_rng(5)), expected)
    assert np.ndim(call(None)) == np.ndim(expected)
    with pytest.raises(ea.InputError, match="seed= must be"):
        call(-1)


@pytest.mark.parametrize("seed", [None, np.random.default_rng(1)], ids=["none", "generator"])
@pytest.mark.parametrize("name", FITS)
def test_a_fit_keeps_the_seed_that_it_drew(name, seed, tmp_path):
    fit, read = FITS[name]
    fitted = fit(seed)
    assert fitted.seed is seed
    ea.save(fitted, tmp_path / "fit.model")
    loaded = ea.load(tmp_path / "fit.model")
    assert loaded.seed == fitted.seed_ != fit(seed).seed_
    first = read(fitted)
    for same in (fitted, loaded, fit(fitted.seed_)):
        assert_array_equal(read(same), first)
