"""Every size at which the source takes another path, and the runs that lie on either side of it.

A constant is written ``NAME=value``, without its module, so that moving it changes nothing here and changing its
value does. A threshold that is a bare number in the source is described in words.
"""

from dataclasses import dataclass

from .case import Case
from .tables import FIRST, GROUP, LABEL, SECOND, THIRD

MIB = 2**20


@dataclass(frozen=True)
class Threshold:
    """Runs that differ only in ``size``, a trait or an option. The side ``refused`` ends in a message.

    ``lowered`` has the constants whose real size is out of reach, with the values that stand in for them.
    """

    name: str
    command: str
    size: str
    sides: tuple
    settings: dict
    quick: bool = False
    refused: int | None = None
    lowered: dict | None = None

    def cases(self):
        usual = {"format": "parquet", "--scores": "out.parquet", "--json": True}
        usual |= {"--output": "out.html"} if self.command == "report" else {}
        for side in self.sides:
            yield Case(
                self.command, 1, usual | self.settings | {self.size: side}, conflict=side == self.refused
            )


def past(*limits):
    """Each limit and the next size."""
    return tuple(size for limit in limits for size in (limit, limit + 1))


def rows(name, command, sides, settings=None, **more):
    return Threshold(name, command, "rows", sides, {"variables": 6} | (settings or {}), **more)


def variables(name, command, sides, settings=None, **more):
    return Threshold(name, command, "variables", sides, settings or {}, **more)


POINTS = {"shapes": "points", "placing": "inside"}
POLYGONS = {"shapes": "polygons", "placing": "inside"}
FEW_DRAWS = {"--permutations": 99, "--mapped": 1, "--components": 2}
NO_MAPS = {"--mapped": 0, "--components": 2}
CSV = {"format": "csv", "--scores": "out.csv"}
STREAM = {"--stream": True}
GAPS = {"gaps": True, "--group": GROUP, "--id": LABEL}
THREE = {"--components": 3, "--resamples": 0}
SPECTRA = {"spectra": "named"}
MULTISPATI = POLYGONS | NO_MAPS | {"--method": "multispati"}
GWPCA = POINTS | NO_MAPS | {"--method": "gwpca"}
SPATIALPCA = POINTS | NO_MAPS | {"--method": "spatialpca"}
MANHATTAN = {"--kind": "pcoa", "--metric": "manhattan"}
PAGE = {"--output": "out.html"}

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
        "TAIL_ROWS=200 ROWS_TO_JUDGE_TEXT=200 ROWS_GLANCED_AT=256 ROWS_FOR_ORIGIN=128",
        "fit",
        past(200, 255),
        CSV | STREAM | GAPS,
        quick=True,
    ),
    rows("HEAD_ROWS=1000 SAMPLE_LINES=1000 BLOCK_LINES=1000", "fit", past(999, 1001), CSV | GAPS, quick=True),
    rows("SAMPLE_CELLS=1000", "fit", past(1000), {"format": "xlsx", "--scores": "out.xlsx"} | GAPS),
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
    variables("HEAD_CELLS=20000 OUTLINE_COLUMNS=200", "fit", (196, 197, 230), CSV | THREE, quick=True),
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
        "GEOPACKAGE_COLUMNS=1998",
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
PCA = [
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
SPACE = [
    rows("MOST_ROWS_TO_LOOK_UP=2000 PROBES=2000", "fit", past(2000), POINTS | FEW_DRAWS, quick=True),
    rows("MULTIVARIATE_ROW_LIMIT=5000", "fit", past(5000), POLYGONS | FEW_DRAWS | GAPS),
    rows(
        "SHAPES_PER_BLOCK=4096 PAIRS_PER_BLOCK=4096 PROBES=100",
        "fit",
        (99, 200, *past(4096)),
        POLYGONS | FEW_DRAWS | {"--tolerance": 5},
    ),
    rows("POINTS_PER_TILE=8192", "fit", past(8192), POINTS | FEW_DRAWS),
    rows(
        "CANDIDATES_PER_BLOCK=65536 TILE=262144",
        "fit",
        (6000, 12_000),
        POINTS | FEW_DRAWS | {"--weights": "knn:6", "degrees": True},
    ),
    rows(
        "USUAL_DRAWS=99999 FAST_PATH_BUDGET=50000000000 BUDGET=4000000000 PLENTY=25000 "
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
        "VERTICES_PER_TILE=262144 LIGHT_VERTICES=200000 MOST_VERTICES=400000 MOST_VECTOR_VERTICES=40000",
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
    rows("the test of MULTISPATI up to 20,000 rows", "fit", past(20_000), MULTISPATI),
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
    rows("the test of GWPCA up to 1,000 rows", "fit", past(1000), GWPCA | {"--bandwidth": 40}),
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
    rows("QUICK_CELLS=40 ONE_THREAD_UP_TO=800", "fit", (30, 400), SPATIALPCA),
    variables("ITERATE_FROM=2500", "fit", past(2500), SPATIALPCA | {"--bandwidth": 3000}),
]
MAPS = [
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
        "SPAN=2048 THREADS_FROM=500000 CELLS_FOR_THREADS=4194304",
        "eigenmaps",
        (*past(2048), 60_000),
        POLYGONS,
    ),
    Threshold(
        "SLICE_FROM_DEGREE=20 FACTORISE_FROM_DEGREE=60 NARROW_REACH=16",
        "eigenmaps",
        "across",
        (2, 8, 45),
        POINTS | {"rows": 1500, "--weights": "knn:6"},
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
SHOWN = [
    variables(
        "MOST_VARIABLES=10 MOST_WRITTEN=12 MOST_ARROWS=16 MOST_BARS=25 MOST_NAMED_TWICE=30 STRONGEST=5",
        "report",
        (4, 10, 11, 13, 17, 26, 31),
        THREE,
    ),
    variables("MOST_NAMED=130 MOST_ARROWS=200 MOST_TABLE_CELLS=20000", "report", (*past(130), 230), THREE),
    variables(
        "MOST_CORRELATED_VARIABLES=300 MOST_CELLS=300 MOST_TABLE_ROWS=300 MOST_VARIABLES=500",
        "report",
        past(300, 500),
        THREE,
    ),
    Threshold(
        "LEADING=5 MOST_COMPONENTS=10 COMPONENTS_WITH_LOADINGS=3",
        "report",
        "--components",
        (1, 3, 6, 10, 11),
        {"variables": 14},
    ),
    Threshold(
        "MOST_DATA_ELLIPSES=12 MOST_GROUPS=40, and keys of over 22 entries",
        "report",
        "groups",
        (*past(12), 23, *past(40)),
        GAPS | {"rows": 300},
    ),
    rows(
        "RANKS_AT_EACH_END=15, and names on up to 25 rows",
        "report",
        (25, *past(35)),
        {"--index": "PC2", "--id": LABEL},
    ),
    rows(
        "MOST_LINES=300 MOST_NAMED=8 ODD_ROWS_EXPLAINED=20 MOST_VECTOR_POINTS=2500",
        "report",
        (300, *past(2500)),
        GAPS | {"--figures": "figures", "--figure-format": "svg"},
    ),
    rows(
        "MOST_SINGLE_POINTS=10000 MOST_BORDERS=10000 RUNS_PER_PATH=4000",
        "report",
        (3999, *past(10_000)),
        POLYGONS | FEW_DRAWS | {"--multivariate": False},
    ),
    rows("MOST_ROWS=50000", "report", past(50_000), POINTS | FEW_DRAWS | GAPS | {"--weights": "knn:6"}),
    rows(
        "MOST_EXACT_VALUES=500000 MOST_VALUES=1000000",
        "report",
        past(12_500, 25_000),
        THREE | {"variables": 40},
    ),
    rows(
        "MOST_LINES=120 COMPARED_ROWS=500 MOST_SPECTRA=1000",
        "report",
        (120, *past(1000)),
        SPECTRA | GAPS | {"variables": 40},
    ),
    variables(
        "MOST_RAYS=400 MOST_HEADS=1000 MOST_VERTICES=120000, and 2,000 bands",
        "report",
        (400, *past(1000), 2100),
        SPECTRA | THREE | {"rows": 130},
    ),
    variables(
        "MOST_SIGNALS=20", "fit", (20, 80), SPECTRA | {"--scale": True, "--preprocess": "savgol:5:3:3"}
    ),
    rows(
        "MOST_CROSSED=400 MOST_SITES_SHOWN=2000 MOST_HATCHED=3000",
        "report",
        (300, *past(3000)),
        GWPCA | POLYGONS | {"--bandwidth": 20, "--shuffles": 0},
    ),
    rows("the sites on a smooth surface", "report", past(2000), SPATIALPCA | {"--bandwidth": 9000}),
    Threshold(
        "MOST_MAPS=4 MOST_LEADERS=3",
        "report",
        "--components",
        past(4),
        GWPCA | {"variables": 9, "--bandwidth": 50, "--shuffles": 0},
    ),
]


def lowered(constants, command, size, sides, settings=None, refused=None):
    return Threshold(
        " ".join(constants),
        command,
        size,
        sides,
        {"variables": 6} | (settings or {}),
        True,
        refused,
        constants,
    )


# The real sizes take gigabytes or minutes.
OUT_OF_REACH = [
    lowered({f"LARGE_BYTES={256 * MIB}": 20_000}, "fit", "rows", (90, 400), CSV | GAPS),
    lowered({f"LARGE_BYTES={256 * MIB}": 1, "WIDE=2000": 20}, "fit", "variables", (16, 17)),
    lowered({"MOST_VARIABLES=5000": 20}, "fit", "variables", past(20), STREAM, refused=21),
    lowered({"ITERATE_ON_DENSE=4000": 60}, "fit", "variables", past(60), THREE),
    lowered({"LARGEST_DIRECT=20000": 60}, "fit", "variables", past(60), refused=61),
    lowered({"MOST_NUMBERS=500000000": 5000}, "fit", "rows", (833, 834), {"--resamples": 200}, refused=834),
    lowered(
        {"MOST_LINKS=100000000": 600}, "fit", "rows", past(100), POINTS | {"--weights": "knn:6"}, refused=101
    ),
    lowered(
        {"MOST_BANDS=200000": 40},
        "fit",
        "variables",
        past(40),
        CSV | {"spectra": "in columns", "--transpose": True},
        refused=41,
    ),
    lowered({"SHEET_ROWS=1048575": 90}, "fit", "rows", past(90), {"--scores": "out.xlsx"}, refused=91),
    lowered({f"MOST_UNPACKED_BYTES={4096 * MIB}": 20_000}, "apply", "variables", (6, 150), refused=150),
    lowered(
        {f"LONGEST_LINE={64 * MIB}": 100_000}, "fit", "longest text", (1000, 9 * MIB), CSV, refused=9 * MIB
    ),
    lowered(
        {f"ALWAYS_UNPACKED={256 * MIB}": 20_000, "MOST_COMPRESSION=200": 1},
        "fit",
        "rows",
        (90, 400),
        {"format": "gz"},
        refused=400,
    ),
    lowered(
        {f"SURELY_FITS={256 * MIB}": 20_000},
        "fit",
        "rows",
        (30, 400),
        GWPCA | {"--bandwidth": 25, "--shuffles": 0},
    ),
    lowered({"MOST_PAIRS=500000000": 20_000}, "fit", "rows", (60, 400), GWPCA | {"--shuffles": 0}),
    lowered(
        {"MOST_ROWS=30000": 2000, "MOST_CELLS=50000000": 1, "MOST_RANK=2000": 60},
        "fit",
        "rows",
        (50, 2700),
        SPATIALPCA | {"--kernel-error": 1e-3},
    ),
    lowered({"MOST_MEASURED_ROWS=15000": 90}, "eigenmaps", "rows", past(90), MANHATTAN, refused=91),
    lowered(
        {"LARGEST_DENSE=10000": 450},
        "eigenmaps",
        "rows",
        past(450),
        POINTS | {"--components": 60},
        refused=451,
    ),
    lowered({"MOST_CELLS=500000000": 800}, "eigenmaps", "rows", past(100), POINTS, refused=101),
    lowered(
        {"MOST_FACTORISED_LINKS=30000000": 7000, f"BASIS_BYTES={2**30}": 300_000},
        "eigenmaps",
        "rows",
        (850, 1200),
        POINTS | {"across": 3, "--weights": "knn:6"},
    ),
    lowered(
        {"CANDIDATE_CELLS=4000000": 14_400},
        "eigenmaps",
        "rows",
        (240, 300),
        POLYGONS | {"--response": FIRST, "--filter": True},
    ),
]

THRESHOLDS = [*READING, *PCA, *SPACE, *MAPS, *SHOWN, *OUT_OF_REACH]
