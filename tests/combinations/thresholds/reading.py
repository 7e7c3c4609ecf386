"""Sizes in reading, streaming and writing files."""

from .threshold import CSV, GAPS, MIB, NO_MAPS, POINTS, STREAM, THREE, Threshold, past, rows, variables

READING = [
    Threshold(
        "CELL_CHARACTERS=32767",
        "fit",
        "longest text",
        past(32_767),
        {"--scores": "out.xlsx"},
        quick=True,
        refused=32_768,
    ),
    rows(
        f"LARGE_BYTES={256 * MIB}",
        "fit",
        (115_000, 120_000),
        THREE | {"variables": 280, "--resamples": None, "--scores": None},
    ),
    variables(
        "SHEET_COLUMNS=16384",
        "fit",
        (16_374, 16_375),
        THREE | {"rows": 9, "--scores": "out.xlsx"},
        refused=16_375,
    ),
    Threshold("MOST_WRAPPINGS=3", "fit", "wrappings", past(3), CSV, quick=True, refused=4),
    Threshold(
        "LONGEST_CELL_LINES=1000", "fit", "lines in a cell", (900, 1100), CSV | STREAM | {"rows": 80_000}
    ),
    Threshold(
        "TASKS_PER_THREAD=3",
        "fit",
        "parts",
        past(6),
        STREAM | GAPS | {"format": "folder", "--scheduler": "a cluster"},
    ),
    rows("FEWEST_ROWS=3", "fit", past(2), {"--components": 2}, refused=2, quick=True),
    rows(
        "ROWS_FOR_PATTERNS=10 FEWEST_HEAD_ROWS=12 FEW_EFFECTIVE_ROWS=10",
        "fit",
        (9, 10, 11, 12),
        CSV,
        quick=True,
    ),
    rows(
        "TAIL_ROWS=200 ROWS_TO_JUDGE_TEXT=200 ROWS_CHECKED_FOR_GAPS=256 ROWS_FOR_ORIGIN=128",
        "fit",
        past(200, 255),
        CSV | STREAM | GAPS,
        quick=True,
    ),
    rows(
        "HEAD_ROWS=1000 SAMPLE_LINES=1000 BLOCK_LINES=1000 ROWS_TO_TELL_COUNTS=1000",
        "fit",
        past(999, 1001),
        CSV | GAPS,
        quick=True,
    ),
    rows("CELLS_TO_JUDGE=1000", "fit", past(1000), {"format": "xlsx", "--scores": "out.xlsx"} | GAPS),
    rows(
        "SAMPLE_BYTES=65536 SAMPLE_CHARACTERS=60000",
        "fit",
        (400, 900),
        {"format": "european csv"},
        quick=True,
    ),
    rows(
        "SAMPLE_ROWS=5000 CACHED_BYTES=100000 TAIL_BYTES=500000",
        "fit",
        (900, *past(5000), 7000),
        CSV,
        quick=True,
    ),
    variables("SAMPLE_CELLS=2000000", "fit", (396, 397), {"rows": 5000} | THREE),
    variables("HEAD_CELLS=20000 JUDGED_COLUMNS=200", "fit", (196, 197, 230), CSV | THREE, quick=True),
    variables("LONG_RUN=8", "fit", past(3, 7), CSV, quick=True),
    variables("MOST_RUNS=100", "fit", (60, 400), CSV | THREE | GAPS),
    variables("WIDEST_FOR_ARROW=4000", "fit", (3996, 3997), CSV | THREE | {"rows": 20}),
    rows("BLOCK_BYTES=4194304 LARGEST_BLOCK=8388608", "fit", (30_000, 100_000), CSV | GAPS),
    rows("BLOCKS_PER_PIECE=6", "fit", (100_000, 300_000), CSV | STREAM | GAPS),
    rows(
        "BATCH_CELLS=3145728 PIECE_CELLS=8388608 BUFFER_BYTES=4194304 ALWAYS_FITS=16777216",
        "fit",
        (7000, 45_000),
        STREAM | GAPS | {"variables": 280, "--components": 3},
    ),
    Threshold(
        "MOST_OPEN_PIECES=3", "fit", "parts", past(3), STREAM | GAPS | {"format": "folder"}, quick=True
    ),
    rows("SAMPLE_ROWS=20000", "report", past(20_000), STREAM | GAPS),
    variables("SAMPLE_CELLS=4000000", "report", (190, 210), STREAM | {"rows": 20_000, "--components": 3}),
    rows("CELLS_PER_BLOCK=500000", "fit", (25_000, 40_000), {"--scores": "out.csv"} | GAPS),
    variables(
        "MOST_COLUMNS=1998",
        "fit",
        (1988, 1989),
        POINTS | NO_MAPS | {"rows": 12, "--scores": "out.gpkg"},
        refused=1989,
    ),
    rows(
        "ROWS_SHOWN=30 MOST_ROWS=30",
        "apply",
        past(30),
        STREAM | {"--json": None, "--scores": None},
        quick=True,
    ),
    rows(
        "FEWEST_LINKS_TO_JUDGE=100",
        "fit",
        (19, 20),
        POINTS | {"--weights": "links.gal", "--weights-id": "place code"},
    ),
]
