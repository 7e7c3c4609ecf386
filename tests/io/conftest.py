import geopandas as gpd
import pandas as pd
import pytest
import shapely

import eigenatlas as ea
from eigenatlas.io.text import blocks


@pytest.fixture
def towns():
    return pd.DataFrame(
        {
            "code": ["01001", "01003", "02005", "13007", "13009", "24011"],
            "name": ["Zürich", "São Paulo", "Köln", "Paris, 5e", "Málaga", "Oslo"],
            "income": [1234.5, 22345.75, 987.25, 45678.1, 5678.9, 3456.25],
            "rate": [12.5, 50.25, 37.5, 25.0, 75.75, 62.5],
            "people": [1234567, 23456, 345678, 4567, 890, 67890],
            "change": [-3.2, 4.1, -0.7, 12.0, 0.4, -15.5],
        }
    )


@pytest.fixture
def districts(towns):
    boxes = [shapely.box(5e5 + 1e3 * i, 5e6, 5e5 + 1e3 * (i + 1), 5e6 + 1e3) for i in range(len(towns))]
    return gpd.GeoDataFrame(towns, geometry=boxes, crs=32632)


@pytest.fixture
def read_text(tmp_path):
    """Save text or bytes under a name, and read that file."""

    def read(content, name="table.csv", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return ea.read(tmp_path / name, **options)

    return read


@pytest.fixture
def small_blocks(monkeypatch):
    """Make a file of a few thousand rows span many blocks, as a large one does."""
    monkeypatch.setattr(blocks, "BLOCK_BYTES", 8192)
    monkeypatch.setattr(blocks, "BLOCK_LINES", 10)
