"""Intervals that an eigenvalue can reach, and only the pairs of components that are close."""

import numpy as np
import pytest

import eigenatlas as ea


@pytest.mark.parametrize("scale", [True, False])
def test_a_component_made_by_one_row_has_no_interval_above_the_larger_ones(scale):
    random = np.random.default_rng(0)
    X = np.repeat(random.normal(size=(400, 3)), [6, 4, 2], axis=1) + 0.6 * random.normal(size=(400, 12))
    X[:, 10:] = 0.01 * random.normal(size=(400, 2))
    X[0, 10:] = -25
    pca = ea.PCA(3, scale=scale).fit(X)
    estimate, low, high = ea.pca.bootstrap(pca, X, 300).eigenvalues.to_numpy().T
    assert ((low <= estimate) & (estimate <= high)).all()
    assert (np.diff([low, high]) <= 0).all()
    assert not scale or high[2] <= 12 / 3


def test_the_ends_of_a_chain_of_close_components_are_not_called_close():
    axes = np.linalg.qr(np.c_[np.ones(40), np.random.default_rng(0).normal(size=(40, 4))])[0][:, 1:]
    analysis = ea.analyze(axes * np.sqrt([8, 4, 2, 0.1]), scale=False, components=3, resamples=0)
    assert analysis.sentences("closeness") == [
        "PC1 and PC2 are too close in variance to tell apart: another sample could swap or mix them. "
        "The same holds for PC2 and PC3."
    ]


def test_long_tails_make_a_pair_close_without_a_bootstrap():
    random = np.random.default_rng(0)
    for noise, expected in ((random.normal, []), (random.lognormal, [("PC1", "PC2")])):
        centred = (values := noise(size=(500, 2))) - values.mean(axis=0)
        pca = ea.PCA(2, scale=False).fit(np.linalg.qr(centred).Q * np.sqrt([1.5, 1]))
        assert ea.pca.close_components(pca) == expected
