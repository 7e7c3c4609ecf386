"""A satellite scene, from file to file"""

import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import rasterio

from benchmarks.harness import Job, command, eigenatlas

BANDS, TILE = 10, 256
PEER = Path(__file__).parents[1] / "peers" / "scene_pca.py"
FIT = ("--no-scale", "--components", 3, "--scores")


def jobs() -> Iterator[Job]:
    with tempfile.TemporaryDirectory() as scratch:
        scene, scores = write_scene(Path(scratch, "scene.tif"), 5_000), Path(scratch, "scores.tif")
        yield Job(
            "`fit --scores`, 5,000 × 5,000 × 10",
            eigenatlas("fit", scene, *FIT, scores),
            "rasterio and scikit-learn",
            command(PEER, scene, scores),
            target=2,
        )


def large_jobs() -> Iterator[Job]:
    for name, options in (("", {}), (", compressed", {"compress": "deflate", "predictor": 2, "zlevel": 1})):
        with tempfile.TemporaryDirectory() as scratch:
            scene = write_scene(Path(scratch, "scene.tif"), 10_980, **options)
            fit = eigenatlas("fit", scene, *FIT, Path(scratch, "scores.tif"))
            yield Job(f"`fit --scores`, 10,980 × 10,980 × 10{name}", fit)


def write_scene(path: Path, side: int, **options: object) -> Path:
    """Three smooth patterns and noise as uint16, with no data in a corner that holds an eighth of the pixels."""
    random, x = np.random.default_rng(0), np.arange(side, dtype=np.float32)
    mixing = random.uniform(100, 500, (BANDS, 3)).astype(np.float32)
    noise = random.integers(0, 60, (BANDS, TILE, side), dtype=np.uint16)
    place = ("EPSG:32632", rasterio.Affine(10, 0, 300_000, 0, -10, 5_000_000))
    with rasterio.open(
        path, "w", "GTiff", side, side, BANDS, *place, "uint16", 0, tiled=True, **options
    ) as file:
        for top in range(0, side, TILE):
            y = x[top : top + TILE, None]
            patterns = [
                np.sin(x / 97) * np.cos(y / 61),
                np.sin(x / 31 + y / 200),
                np.cos(x / 400) * np.sin(y / 13),
            ]
            strip = (np.tensordot(mixing, patterns, 1) + 3_000).astype(np.uint16)
            strip += np.roll(noise, top, axis=2)[:, : len(y)]
            strip[:, x + y < side / 2] = 0
            file.write(strip, window=((top, top + len(y)), (0, side)))
    return path
