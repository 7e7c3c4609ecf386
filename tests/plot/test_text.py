from itertools import combinations

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from matplotlib.colors import to_rgb

from eigenatlas.plot import colors
from eigenatlas.plot.placement import place
from eigenatlas.plot.text import Ruler, number


@pytest.mark.parametrize("room", [90, 130, 200])
def test_shortened_names_fit_and_stay_distinct(census, room):
    ruler, names = Ruler(), census[0].columns
    short = ruler.shorten(names, room)
    assert ruler.widest(short) <= room
    assert len(set(short)) == len(names)
    assert ruler.widest(ruler.fold(names, room)) <= 1.15 * room


@given(st.floats(-1e30, 1e30).filter(lambda value: abs(value) > 1e-30), st.integers(3, 10))
def test_numbers_read_back(value, digits):
    assert float(number(value, digits).replace("−", "-").replace(",", "")) == pytest.approx(value, rel=6e-3)


@given(st.integers(0, 10_000), st.integers(1, 40), st.sampled_from([0.0, 0.1, 1.0]))
def test_placed_boxes_are_apart_and_inside(seed, count, spread):
    random, area = np.random.default_rng(seed), np.array([300.0, 250.0])
    anchors = area / 2 + spread * area * random.uniform(-0.5, 0.5, (count, 2))
    sizes = np.column_stack([random.uniform(10, 100, count), np.full(count, 10)])
    boxes = place(anchors, sizes, area, anchors, anchors - area / 2)
    placed = np.isfinite(boxes[:, 0])
    assert placed[:15].all()
    np.testing.assert_allclose((boxes[:, 2:] - boxes[:, :2])[placed], sizes[placed])
    assert (boxes[placed, :2] > 0).all() and (boxes[placed, 2:] < area).all()
    for first, second in combinations(boxes[placed], 2):
        assert (first[2:] <= second[:2]).any() or (second[2:] <= first[:2]).any()


@pytest.mark.parametrize("palette", [colors.GROUPS, colors.BOX, (colors.POSITIVE, colors.NEGATIVE)])
def test_colours_differ_without_red_and_green(palette):
    """What is left to a reader who cannot tell red from green: lightness, and blue against yellow."""
    red, green, blue = np.array([to_rgb(color) for color in palette]).T
    for share_of_red in (0.11, 0.29):
        yellow = (share_of_red * red**2.2 + (1 - share_of_red) * green**2.2) ** (1 / 2.2)
        seen = np.column_stack([yellow, blue])
        assert min(np.hypot(*(first - second)) for first, second in combinations(seen, 2)) > 0.1
