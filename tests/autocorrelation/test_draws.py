import numpy as np
import pytest
from scipy import stats

from eigenatlas.autocorrelation.draws import SelfDrawIndex, draw_table, value_order


@pytest.mark.parametrize(("n", "slots"), [(3, 3), (255, 255), (256, 40), (300, 299), (70_000, 9)])
def test_each_draw_holds_distinct_places(n, slots):
    table = np.sort(draw_table(np.random.default_rng(0), n, slots, 200), axis=0)
    assert table.shape == (slots, 200)
    assert (np.diff(table, axis=0) > 0).all()
    assert 0 <= table.min() <= 0.01 * n
    assert 0.99 * (n - 1) <= table.max() < n


def test_every_ordered_sample_is_equally_likely():
    _, counts = np.unique(draw_table(np.random.default_rng(0), 5, 4, 60_000), axis=1, return_counts=True)
    assert len(counts) == 120
    assert stats.chisquare(counts).pvalue > 0.01


def test_equal_rows_share_their_first_place():
    z = np.array([[1.0, 5], [0, 0], [1, 2], [1, 5], [3, 0]])
    order, places = value_order(z)
    np.testing.assert_array_equal(z[order], [[0, 0], [1, 2], [1, 5], [1, 5], [3, 0]])
    assert places.tolist() == [2, 0, 1, 2, 4]


@pytest.mark.parametrize("places", [[4, 0, 2, 5], [0, 0, 3, 0]])
def test_self_draws_are_those_a_search_finds(places):
    sizes = np.array([1, 2, 2, 4])
    table = draw_table(np.random.default_rng(0), 6, 5, 50)
    found = SelfDrawIndex(np.array(places), sizes, 6).self_draws(table)
    expected = [
        (row, cell) for row in range(4) for cell in np.flatnonzero(table[: sizes[row]] == places[row])
    ]
    assert sorted(zip(*found, strict=True)) == expected
