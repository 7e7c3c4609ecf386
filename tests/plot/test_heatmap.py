import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_rgb

import eigenatlas as ea
from eigenatlas.plot import colors


@pytest.mark.parametrize("prepare", [lambda table: table, lambda table: table.corr()])
def test_cells_show_the_correlations(page, indicators, prepare):
    drawn = page(ea.plot.correlation_heatmap(prepare(indicators))).assert_legible()
    r = indicators.corr().to_numpy()
    np.testing.assert_allclose(drawn.ax.images[0].get_array(), r)
    assert drawn.y_names == list(indicators.columns)
    written = {text.get_position(): text.get_text() for text in drawn.ax.texts}
    assert (written[0, 1], written[0, 2]) == (f"{r[0, 1]:.2f}", f"−{-r[0, 2]:.2f}")
    for row, column in np.argwhere(np.abs(np.triu(r)) > 0.2):
        red, _, blue = to_rgb(drawn.color_at(column, row))
        assert (red > blue) == (r[row, column] > 0)


def test_all_115_variables_are_named(page, census):
    drawn = page(ea.plot.correlation_heatmap(census[0])).assert_legible()
    assert len(set(drawn.y_names)) == 115
    assert drawn.y_names[0] == "Population · 1"


def test_gaps_constants_and_text(page, iris):
    X = iris[0].assign(flat=14.62, kind=iris[1])
    for table in (X, X.mask(np.eye(*X.shape, dtype=bool))):
        drawn = page(ea.plot.correlation_heatmap(table)).assert_legible()
        np.testing.assert_allclose(drawn.ax.images[0].get_array()[:4, :4], table.iloc[:, :4].corr())
        assert drawn.color_at(4, 0) == colors.MISSING
        assert "Undefined" in drawn.names


def test_thousands_of_variables_are_thinned(page):
    X = np.random.default_rng(0).normal(size=(20, 5000))
    drawn = page(ea.plot.correlation_heatmap(X)).assert_legible()
    np.testing.assert_allclose(drawn.ax.images[0].get_array(), np.corrcoef(X[:, ::17].T))
    assert "295 of 5,000" in drawn.caption


def test_a_square_table_is_not_taken_for_correlations(page):
    X = np.random.default_rng(0).uniform(size=(4, 4))
    np.testing.assert_allclose(
        page(ea.plot.correlation_heatmap(X)).ax.images[0].get_array(), np.corrcoef(X.T)
    )


@pytest.mark.parametrize("bad", [pd.DataFrame({"a": ["x", "y"]}), [1, 2, 3]])
def test_input_without_a_table_of_numbers(bad):
    with pytest.raises(ea.InputError, match="table"):
        ea.plot.correlation_heatmap(bad)
