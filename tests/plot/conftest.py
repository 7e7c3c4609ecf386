"""Ways to read a figure as its reader would: by its pixels, and by where its text really lies."""

from itertools import combinations, product

import geopandas
import numpy as np
import pandas as pd
import pytest
import shapely
from matplotlib import pyplot
from matplotlib.colors import to_hex
from sklearn.datasets import load_iris


@pytest.fixture(autouse=True)
def _close_figures():
    yield
    pyplot.close("all")


class Page:
    """A drawn Axes."""

    def __init__(self, ax, dpi=144):
        self.ax = ax
        ax.figure.set_dpi(dpi)
        ax.figure.canvas.draw()
        self.pixels = np.asarray(ax.figure.canvas.buffer_rgba())

    def color_at(self, x, y):
        across, up = self.ax.transData.transform((x, y))
        return to_hex(self.pixels[int(len(self.pixels) - up), int(across), :3] / 255)

    @property
    def legend(self):
        return [text.get_text() for text in self.ax.get_legend().get_texts()]

    @property
    def caption(self):
        return self.ax.get_title("left").replace("\n", " ")

    @property
    def names(self):
        return [text.get_text() for text in self.ax.texts if text.get_visible()]

    @property
    def y_names(self):
        return [text.get_text() for text in self.ax.get_yticklabels()]

    @property
    def points(self):
        """The points of each colour."""
        dots = [each for each in self.ax.collections if len(getattr(each, "get_sizes", list)())]
        return {to_hex(each.get_facecolor()[0]): np.asarray(each.get_offsets()) for each in dots}

    @property
    def arrows(self):
        quivers = [each for each in self.ax.collections if hasattr(each, "U")]
        return np.vstack([np.column_stack([each.U, each.V]) for each in quivers])

    def line_through(self, x, y):
        """Whether some line has these vertices in a row."""
        wanted = np.column_stack([x, y])
        return any(
            np.allclose(vertices[start : start + len(wanted)], wanted)
            for vertices in (line.get_xydata() for line in self.ax.lines)
            for start in range(len(vertices) - len(wanted) + 1)
        )

    def assert_legible(self):
        """No text touches other text, leaves the figure, or straddles the frame; no legend covers data."""
        ax, legend = self.ax, self.ax.get_legend()
        texts = [child for child in ax.get_children() if hasattr(child, "get_text")]
        for axis in (ax.xaxis, ax.yaxis):
            if ax.axison and axis.get_visible():
                texts += [axis.label, *axis.get_ticklabels()]
        if legend is not None:
            texts += [legend.get_title(), *legend.get_texts()]
            assert not legend.get_window_extent().overlaps(ax.bbox)
        shown = [(text, text.get_window_extent()) for text in texts if text.get_visible() and text.get_text()]
        for text, box in shown:
            assert text.get_fontsize() >= 6, text
            assert all(ax.figure.bbox.contains(*corner) for corner in box.corners()), text
            assert len({bool(ax.bbox.contains(*corner)) for corner in box.corners()}) == 1, text
        for (first, first_box), (second, second_box) in combinations(shown, 2):
            assert not first_box.overlaps(second_box), (first, second)
        return self


@pytest.fixture(scope="session")
def page():
    return Page


@pytest.fixture(scope="session")
def iris():
    loaded = load_iris(as_frame=True)
    return loaded.data, pd.Series(loaded.target_names[loaded.target], name="species")


@pytest.fixture(scope="session")
def census():
    """115 counts under long and similar names, which mostly measure size; and the 640 rows' states and names."""
    random = np.random.default_rng(0)
    topics = ["Households_with", "Rural_households_without", "Condition_of_dwellings_that_have", "Owners_of"]
    things = [
        "Radio",
        "Bicycle",
        "Piped_water",
        "Piped_water_within_the_premises",
        "Two_rooms",
        "Internet",
        "Stove",
    ]
    parts = product(topics, things, ["Total", "Male_head", "Female_head", "Head_aged_60_or_over"])
    names = ["Population", "Male", "Female", *map("_".join, parts)]
    loadings = random.normal(size=(12, 115)) * 0.5 / np.arange(1, 13)[:, None]
    shares = np.exp(random.normal(size=(640, 12)) @ loadings + random.normal(scale=0.2, size=(640, 115)))
    counts = random.gamma(2, 5e5, (640, 1)) * random.uniform(0.01, 0.5, 115) * shares
    sizes = 0.9 ** np.arange(35)
    states = np.r_[:35, random.choice(35, 605, p=sizes / sizes.sum())]
    return (
        pd.DataFrame(counts.astype(int), columns=names),
        pd.Series([f"{chr(65 + state % 26)} State {state}" for state in states], name="State"),
        pd.Series([f"District {row}" for row in range(640)], name="District"),
    )


@pytest.fixture
def grid():
    """Six by six unit squares with text labels, whose values rise from row to row."""
    y, x = np.divmod(np.arange(36), 6)
    labels = [f"cell {number}" for number in range(36)]
    return geopandas.GeoDataFrame(
        {"value": np.arange(36.0)}, labels, geometry=shapely.box(x, y, x + 1, y + 1)
    )
