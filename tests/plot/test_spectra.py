import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.collections import PolyCollection
from matplotlib.colors import to_hex, to_rgb
from numpy.testing import assert_allclose

import eigenatlas as ea
from eigenatlas.plot.export import render
from eigenatlas.plot.spectra_bands import band_circle, importance_spectrum
from eigenatlas.plot.spectra_curves import residual_spectrum, spectra, spectral_loadings
from eigenatlas.spectra import SNV, Bands, band_importance, simulate_mixtures


class Fit:
    def __init__(self, table, groups, snv=False, **options):
        self.table, self.groups = table, table[groups]
        self.X = Bands(**options).fit_transform(table)
        if snv:
            self.X = SNV().fit_transform(self.X)
        self.pca = ea.PCA(2, scale=False).fit(self.X)
        self.importance = band_importance(self.pca)
        self.x = self.importance.axis.values


@pytest.fixture(scope="module")
def plain(scans):
    return Fit(scans, "labels", axis="1100:2300", unit="nm")


@pytest.fixture(scope="module")
def wide():
    return Fit(simulate_mixtures(bands=5000, samples=30).table, "recipe", snv=True)


@pytest.fixture(scope="module")
def cut():
    return Fit(simulate_mixtures().table, "recipe", snv=True, range="!1900:2000")


FIGURES = {
    "circle": lambda fit, ax: band_circle(fit.importance, ax=ax),
    "circle by wavelength": lambda fit, ax: band_circle(fit.importance, "wavelength", ax=ax),
    "coloured spectrum": lambda fit, ax: importance_spectrum(fit.importance, fit.X, ax=ax),
    "spectra": lambda fit, ax: spectra(fit.X, groups=fit.groups, ax=ax),
    "loadings": lambda fit, ax: spectral_loadings(fit.pca, ax=ax),
    "residual": lambda fit, ax: residual_spectrum(fit.pca, fit.X, 3, ax=ax),
}


def drawn(ax, curve):
    return any(
        len(y) == len(curve) + 1 and np.allclose(y[:-1], curve)
        for y in (each.get_ydata() for each in ax.lines)
    )


@pytest.mark.parametrize("draw", FIGURES.values(), ids=FIGURES)
def test_legible_and_small(page, plain, wide, draw):
    page(draw(plain, None)).assert_legible()
    page(draw(wide, None)).assert_legible()
    assert len(render(lambda ax: draw(wide, ax))) < 300_000
    figure, ax = pyplot.subplots()
    assert draw(plain, ax) is ax
    assert len(figure.axes) == 1


def test_a_band_has_one_colour_in_both_figures(page, plain):
    circle, spectrum = (
        page(band_circle(plain.importance)),
        page(importance_spectrum(plain.importance, plain.table)),
    )
    table = plain.importance.table
    order = np.argsort(-table["length"].to_numpy(), kind="stable")
    assert_allclose(circle.arrows, table.iloc[order, 1:3])
    inks = dict(zip(table.index[order], map(to_hex, circle.ax.collections[0].get_facecolor()), strict=True))
    weakest = [
        table["length"][table["position"].between(*ends)].idxmin() for ends in ((1400, 1500), (1850, 2000))
    ]
    assert len({inks[name] for name in (*weakest, "1750 nm")}) == 3
    for name in (*weakest, "1750 nm"):
        seen = spectrum.color_at(table["position"][name], plain.X[name].mean())
        assert_allclose(to_rgb(seen), to_rgb(inks[name]), atol=0.03)
    assert set(weakest) <= set(circle.names)
    assert {f"{name}: {table['length'][name]:.3f}" for name in weakest} <= set(spectrum.names)


def test_every_tip_of_a_dense_circle_is_drawn(wide):
    dots = max(band_circle(wide.importance).collections, key=lambda each: len(each.get_offsets()))
    assert_allclose(np.sort(dots.get_offsets(), axis=0), np.sort(wide.importance.table.iloc[:, 1:3], axis=0))


def test_group_means_use_every_row_and_match_by_label(page, plain):
    shown = page(spectra(plain.table, groups=plain.groups[::-1]))
    centred = spectra(plain.X, groups=plain.groups, center=True)
    for _, mean in plain.X.groupby(plain.groups).mean().iterrows():
        assert drawn(shown.ax, mean)
        assert drawn(centred, mean - plain.X.mean())
    assert shown.legend == [f"{label} (50)" for label in range(1, 10)]
    assert "120 of 450" in shown.caption


@pytest.mark.parametrize("name", ["coloured spectrum", "spectra", "loadings", "residual"])
def test_nothing_is_drawn_across_a_cut(cut, name):
    ax = FIGURES[name](cut, None)
    lines = [each.get_xydata() for each in ax.lines if len(each.get_xdata()) > 100]
    lines += [
        part
        for each in ax.collections
        if type(each) is not PolyCollection
        for path in each.get_paths()
        for part in path.to_polygons(closed_only=False)
    ]
    assert lines
    for x in (line[:, 0] for line in lines):
        assert not (np.abs(np.diff(x)) > 50).any()


def test_loadings_with_their_intervals(page, cut):
    X = cut.X.iloc[:, :380]
    pca = ea.PCA(2, scale=False).fit(X)
    bootstrap = ea.pca.bootstrap(pca, X, 50)
    shown = page(spectral_loadings(pca, component="PC2", bootstrap=bootstrap))
    assert drawn(shown.ax, pca.components_[1])
    heights = shown.ax.collections[0].get_paths()[0].vertices[:, 1]
    assert set(heights) == {*bootstrap.loadings_low["PC2"], *bootstrap.loadings_high["PC2"]}
    assert "95% interval" in shown.caption


def test_the_residual_names_the_impurity(page):
    mixtures = simulate_mixtures()
    fit = Fit(mixtures.table.set_index("sample"), "recipe", snv=True)
    name = mixtures.contaminated[0]
    shown = page(residual_spectrum(fit.pca, fit.X, name, label="$a$ <b>"))
    rebuilt = fit.pca.inverse_transform(fit.pca.transform(fit.X.loc[[name]]))[0]
    assert drawn(shown.ax, fit.X.loc[name] - rebuilt)
    assert [float(text.split()[0]) for text in shown.names] == [pytest.approx(2270, abs=4)]
    assert shown.legend[0] == "$a$ <b>"
    with pytest.raises(ea.InputError, match="no row 'x'"):
        residual_spectrum(fit.pca, fit.X, "x")


def test_arrays_single_spectra_gaps_and_falling_wavenumbers(plain):
    X = plain.X.to_numpy(copy=True)
    assert drawn(spectra(X[0], "1100:2300"), X[0])
    assert drawn(spectra(plain.X.iloc[0]), X[0])
    X[0, 5] = X[1] = np.nan
    assert drawn(spectra(X), np.nanmean(X, axis=0))
    assert spectra(Bands("4000:400", "cm-1").fit_transform(plain.table)).xaxis_inverted()
    assert importance_spectrum(plain.importance, X[0]).get_ylabel() == "Signal"
    with pytest.raises(ea.InputError, match="600 bands"):
        importance_spectrum(plain.importance, X[:, 1:])
