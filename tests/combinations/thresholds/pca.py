"""Sizes in the ordinary PCA and in the steps for spectra."""

from ..tables import LABEL
from .threshold import CSV, GAPS, MULTISPATI, SPECTRA, STREAM, THREE, Threshold, past, rows, variables

PCA = [
    rows("MOST_KEPT_ROWS=4096 MOST_KEPT_CELLS=4194304 MOST_PARTS=16", "fit", past(4096), STREAM | GAPS),
    rows("ROWS_PER_PAIRED_COLUMN=10", "fit", (59, 60), GAPS | {"variables": 6, "--missing": "impute"}),
    Threshold(
        "MOST_CATEGORIES=100, streamed", "fit", "groups", past(100), STREAM | GAPS | {"rows": 400}, quick=True
    ),
    Threshold(
        "MILD_OFFSET=256",
        "fit",
        "offset",
        (1000, 10**6),
        THREE | {"rows": 9000, "variables": 64} | MULTISPATI | {"--shuffles": 0},
    ),
    Threshold(
        "MILD_OFFSET=256, in a wide table",
        "fit",
        "offset",
        (1000, 10**6),
        THREE | {"variables": 120},
        quick=True,
    ),
    rows("TALL=20000", "fit", (19_999, 20_000), GAPS | CSV, quick=True),
    rows("a tall table, held by column", "report", (19_999, 20_000), {"--id": LABEL}, quick=True),
    rows("a tall table, applied", "apply", (19_999, 20_000), {"gaps": True, "--log": True}),
    rows("a tall table, imputed", "fit", (19_999, 20_000), GAPS | {"--missing": "impute", "--index": "PC2"}),
    rows(
        "CELLS_PER_BLOCK=65536 BLOCKS_PER_TASK=16",
        "fit",
        (*past(1024), *past(16_384)),
        {"variables": 64} | GAPS,
    ),
    variables("more variables than rows", "fit", (29, 30, 31), {"rows": 30}, quick=True),
    variables(
        "LARGE_ORDER=25 SMALL_ORDER=48 NAMES_IN_A_NOTE=40", "fit", (24, 25, *past(48)), GAPS, quick=True
    ),
    variables("LARGEST_EXACT_DRAW=1500", "fit", past(150), {"rows": 11}, quick=True),
    variables("moments of over 180 columns", "fit", past(180), {"rows": 20_000} | THREE),
    variables(
        "ONE_THREAD_UP_TO=800, and 1,000 for the eigensolver",
        "fit",
        (*past(800), 999, 1000),
        {"rows": 1010} | THREE,
    ),
    variables("COLUMNS_PER_BLOCK=512", "fit", (2047, 2048, 2049), {"rows": 256} | THREE),
    variables("ITERATE_ON_PRODUCTS=1500", "fit", past(1500), {"rows": 1510} | THREE),
    rows(
        "USUAL_WORK=1000000000 FEWEST_RESAMPLES=200",
        "fit",
        (100, 3000, 10_000, 40_000),
        {"--index": "PC2", "variables": 20},
    ),
    Threshold("MOST_CATEGORIES=100", "fit", "groups", past(100), GAPS | {"rows": 400}, quick=True),
    variables(
        "FEWEST_NAMED=10 FEWEST_POSITIONS=20 SHORTEST_PIECE=8",
        "fit",
        (9, 10, 19, 20),
        SPECTRA | {"--spectra": True},
        quick=True,
    ),
    variables(
        "TILE=32 FEWEST_CERTAIN=80",
        "fit",
        (*past(32), 79, 80),
        SPECTRA | {"--preprocess": "savgol:7:2:1"},
        quick=True,
    ),
    variables("FEWEST_COUNTED=128", "fit", (127, 128), {"spectra": "counted", "--spectra": True}),
    rows("SAMPLED_ROWS=64", "fit", past(64), SPECTRA | {"variables": 40}, quick=True),
    rows(
        "FEWEST_THREADED_CELLS=1048576",
        "fit",
        (4095, 4096),
        SPECTRA | THREE | {"variables": 256, "--preprocess": "snv,savgol:7:2:0"},
    ),
]
