"""Sizes in eigenvector maps and principal coordinates."""

from ..tables import FIRST, GROUP, SECOND, THIRD
from .threshold import MANHATTAN, PAGE, POINTS, POLYGONS, Threshold, past, rows

MAPS = [
    rows("THREADS_FROM=500000", "eigenmaps", (3000, 60_000), POLYGONS | {"--style": "raw"}),
    rows(
        "FACTORISE_FROM_DEGREE=60",
        "eigenmaps",
        (20_000, 60_000),
        POLYGONS | {"--style": "raw", "across": 50},
    ),
    rows("FEWEST_SITES=4", "eigenmaps", past(3), POLYGONS, refused=3, quick=True),
    rows("ALWAYS_DENSE=400 ROWS_PER_RUN=512", "eigenmaps", past(400, 512, 800), POINTS, quick=True),
    rows(
        "the same for classical maps",
        "eigenmaps",
        past(400, 800),
        POINTS | {"--style": "row", "--negative": 2},
    ),
    rows(
        "the same for an attribute",
        "eigenmaps",
        past(400, 800),
        POLYGONS | {"--attribute": THIRD, "gaps": True},
    ),
    rows("the same for the weights", "eigenmaps", past(400, 800), POINTS | {"--kind": "weights"}),
    Threshold(
        "dense above a fifth as many maps as rows; MOST_OPEN_ROWS=25",
        "eigenmaps",
        "--components",
        (25, 26, 59, 61),
        POINTS | {"rows": 500},
    ),
    rows(
        "SPAN=2048 CELLS_FOR_THREADS=4194304",
        "eigenmaps",
        (*past(2048), 60_000),
        POLYGONS,
    ),
    Threshold(
        "SLICE_FROM_DEGREE=20 NARROW_REACH=16",
        "eigenmaps",
        "across",
        (2, 8, 45),
        POLYGONS | {"rows": 1500, "--style": "raw"},
    ),
    rows("MOST_CANDIDATES=200", "eigenmaps", (799, 804), POLYGONS | {"--response": FIRST, "--filter": True}),
    rows(
        "ROWS_PER_BLOCK=256 FIRST_LOOK=300",
        "eigenmaps",
        past(256, 300),
        MANHATTAN | {"--correction": "cailliez"},
    ),
    rows("EVERY_EIGENVALUE_UP_TO=1000", "eigenmaps", past(1000), MANHATTAN | {"--correction": "lingoes"}),
    Threshold(
        "MOST_CATEGORIES=50",
        "eigenmaps",
        "groups",
        past(50),
        POLYGONS | {"rows": 300, "--response": FIRST, "--predictors": f"{SECOND},{THIRD},{GROUP}"},
        refused=51,
        quick=True,
    ),
    Threshold(
        "MOST_PANELS=12 MOST_PAIRS_DRAWN=3 MOST_PAIRS=3",
        "eigenmaps",
        "--components",
        (2, *past(12), 40),
        POLYGONS | PAGE,
    ),
]
