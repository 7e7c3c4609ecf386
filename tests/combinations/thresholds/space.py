"""Sizes in neighbours, local statistics and the spatial methods."""

from .threshold import (
    FEW_DRAWS,
    GAPS,
    GWPCA,
    MULTISPATI,
    POINTS,
    POLYGONS,
    SPATIALPCA,
    Threshold,
    past,
    rows,
    variables,
)

SPACE = [
    rows("MOST_ROWS_TO_LOOK_UP=2000 PROBES=2000", "fit", past(2000), POINTS | FEW_DRAWS, quick=True),
    variables("MULTIVARIATE_VARIABLE_LIMIT=500", "fit", past(500), POLYGONS | FEW_DRAWS),
    rows("MULTIVARIATE_ROW_LIMIT=5000", "fit", past(5000), POLYGONS | FEW_DRAWS | GAPS),
    rows(
        "SHAPES_PER_BLOCK=4096 PAIRS_PER_BLOCK=4096 PROBES=100",
        "fit",
        (99, 200, *past(4096)),
        POLYGONS | FEW_DRAWS | {"--tolerance": 5},
    ),
    rows("MOST_PATHS=2000000 LONG_TAILS=4", "fit", (300, 600), POINTS | FEW_DRAWS | {"--weights": "knn:64"}),
    rows("POINTS_PER_TILE=8192", "fit", past(8192), POINTS | FEW_DRAWS),
    rows(
        "CANDIDATES_PER_BLOCK=65536 TILE=262144",
        "fit",
        (6000, 12_000),
        POINTS | FEW_DRAWS | {"--weights": "knn:6", "degrees": True},
    ),
    rows(
        "USUAL_DRAWS=99999 FAST_PATH_BUDGET=50000000000 BUDGET=4000000000 "
        "MOST_BLOCKS_AT_ONCE=8 FEWEST_DEFAULT_DRAWS=9999",
        "fit",
        (90, 3000),
        POLYGONS | {"--mapped": 1},
    ),
    Threshold(
        "HUB_SIZE=64 MOST_SLOTS_TO_STEP=256",
        "fit",
        "--weights",
        tuple(f"knn:{k}" for k in past(64, 256)),
        POINTS | FEW_DRAWS | {"rows": 300},
        quick=True,
    ),
    rows(
        "a tree for the neighbour match above 2 ** (variables + 5) rows",
        "fit",
        past(256),
        POINTS | FEW_DRAWS | {"variables": 3},
        quick=True,
    ),
    Threshold(
        "WORTH_THINNING=30 WORTH_PREPARING=100000",
        "fit",
        "vertices per side",
        (7, 8, 78, 80),
        POLYGONS | FEW_DRAWS | {"--tolerance": 5},
    ),
    Threshold(
        "VERTICES_PER_TILE=262144 LIGHT_VERTICES=200000  MOST_VECTOR_VERTICES=40000",
        "report",
        "vertices per side",
        (4, 6, 60),
        POLYGONS | FEW_DRAWS | {"rows": 2000, "--multivariate": False},
    ),
    rows("FEWEST_ROWS=4", "fit", past(3), MULTISPATI, refused=3, quick=True),
    rows(
        "FEWEST_PLACES=10",
        "fit",
        past(9),
        POLYGONS | {"--compare": True, "--components": 2, "variables": 3},
        refused=9,
    ),
    rows("ENOUGH_HELD_OUT=1000", "fit", (1249, 1250), GWPCA | {"--compare": True, "--bandwidth": 60}),
    rows("MOST_ROWS_TO_TEST=20000", "fit", past(20_000), MULTISPATI),
    variables(
        "CROSS_UP_TO=100 STRIP=128",
        "fit",
        past(100, 128),
        MULTISPATI | {"rows": 200, "--shuffles": 9},
        quick=True,
    ),
    variables(
        "ONE_THREAD_UP_TO=800 WIDE_ROWS=512", "fit", past(800), MULTISPATI | {"rows": 820, "--shuffles": 0}
    ),
    rows("CACHED_CELLS=524288 TASKS=16", "fit", past(8192), MULTISPATI | {"variables": 64, "--shuffles": 9}),
    rows("EVERY_COUNT_UP_TO=120 PROBES=512", "fit", past(120, 512), GWPCA | {"--shuffles": 0}),
    rows("MOST_ROWS_TO_TEST=1000", "fit", past(1000), GWPCA | {"--bandwidth": 40}),
    variables(
        "TOGETHER_UP_TO=64", "fit", past(32, 64), GWPCA | {"--bandwidth": 80, "--shuffles": 0}, quick=True
    ),
    rows("MOST_SITES=6000", "fit", past(1000), GWPCA | {"variables": 25, "--shuffles": 0}),
    rows(
        "MOST_DISTANCES=1048576 FEWEST_TARGETS=16",
        "fit",
        (2000, 9000),
        GWPCA | {"--bandwidth": 300, "--kernel": "gaussian", "variables": 3},
    ),
    rows(
        "EXACT_UP_TO=2000 PROBES=2048 FEWEST_CANDIDATES=600",
        "fit",
        (*past(2000), 2049),
        SPATIALPCA | {"--bandwidth": 6000},
    ),
    rows("QUICK_CELLS=40", "fit", (30, 400), SPATIALPCA),
    rows("ONE_THREAD_UP_TO=800, for the rank", "fit", past(800), SPATIALPCA | {"--bandwidth": 900}),
    Threshold(
        "PLENTY=25000", "fit", "--permutations", (999_999, 1_099_999), POLYGONS | FEW_DRAWS | {"rows": 30}
    ),
]
