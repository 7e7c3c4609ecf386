"""Every figure stays legible on awkward tables, and on other people's Axes."""

from functools import partial

import matplotlib
import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot

import eigenatlas as ea


def figures(X, groups=None, **options):
    pca = ea.PCA(**options).fit(X)
    return [
        partial(ea.plot.correlation_heatmap, X),
        partial(ea.plot.scree, pca, ea.pca.component_rules(pca)),
        partial(ea.plot.cumulative_variance, pca),
        partial(ea.plot.biplot, pca, X, groups=groups, labels=X.index.to_series()),
        partial(ea.plot.correlation_circle, pca),
        partial(ea.plot.loadings, pca),
        partial(ea.plot.contributions, pca),
        partial(ea.plot.parallel_coordinates, pca, X),
        partial(ea.plot.t2_q, ea.pca.row_diagnostics(pca, X), groups=groups),
        partial(ea.plot.ranks, ea.pca.ranked_index(pca, X)),
    ]


def table(rows, columns, prefix="v"):
    random = np.random.default_rng(0)
    values = random.normal(size=(rows, 2)) @ random.normal(size=(2, columns)) + random.normal(
        size=(rows, columns)
    )
    return pd.DataFrame(values).add_prefix(prefix)


CASES = {
    "three rows of two variables": lambda: figures(table(3, 2)),
    "one variable": lambda: figures(table(30, 1)),
    "5,000 variables": lambda: figures(table(40, 5000), n_components=3),
    "40 groups": lambda: figures(
        table(400, 5), [f"Group number {row % 40}" for row in range(400)], n_components=2
    ),
    "long names": lambda: figures(
        table(50, 14, "W" * 90).add_prefix("Row " * 30, axis=0), n_components=2, names=["Size of it " * 12]
    ),
    "huge units and a constant": lambda: figures(
        (table(50, 4) * 1e9).assign(flat=1), n_components=2, scale=False
    ),
    "tiny units": lambda: figures(table(50, 4) * 1e-9, n_components=2, scale=False),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("case", CASES)
def test_awkward_tables(page, case):
    for draw in CASES[case]():
        page(draw(), dpi=100).assert_legible()


def test_many_rows_make_small_files():
    X = table(200_000, 3)
    for draw in figures(X, np.arange(len(X)) % 3, n_components=2):
        assert len(ea.plot.render(lambda ax, draw=draw: draw(ax=ax))) < 300_000


@pytest.mark.parametrize("layout", [None, "constrained"])
def test_a_users_figure_and_settings_are_left_alone(page, census, layout):
    settings = dict(matplotlib.rcParams)
    for draw in figures(census[0].iloc[:, 50:78], census[1].str[0] < "M", n_components=3):
        figure, (ax, other) = pyplot.subplots(1, 2, figsize=(13, 5), layout=layout)
        place = other.get_position().bounds
        assert draw(ax=ax) is ax
        assert (tuple(figure.get_size_inches()), other.get_position().bounds) == ((13, 5), place)
        assert figure.axes == [ax, other]
        page(ax, dpi=100).assert_legible()
        assert not ax.get_tightbbox().overlaps(other.bbox)
    assert dict(matplotlib.rcParams) == settings


def test_names_move_apart_again_after_resizing_and_hide_when_zoomed_away(page, indicators):
    ax = ea.plot.correlation_circle(
        ea.PCA(2).fit(indicators), ax=pyplot.figure(figsize=(12, 12)).add_subplot()
    )
    ax.figure.set_size_inches(5, 5)
    assert len(page(ax).assert_legible().names) == 10
    ax.set_xlim(0.4, 1.1)
    assert sorted(page(ax).names) == ["capital", "equity", "fees"]


def test_thirty_arrows_in_one_direction_are_all_named(page):
    random = np.random.default_rng(0)
    X = pd.DataFrame(random.normal(size=(99, 1)) + 0.1 * random.normal(size=(99, 30))).add_prefix("name ")
    assert len(page(ea.plot.correlation_circle(ea.PCA(2).fit(X))).assert_legible().names) == 30
