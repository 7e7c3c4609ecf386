"""Every choice in an analysis. Each is a keyword of `analyze` and a command-line option of the same name."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from eigenatlas.options import Options, flag, number_or_text, option
from eigenatlas.validation import fraction, whole_number

COLUMNS = "Columns"
PREPARING = "Preparing the values"
SPECTRA = "Spectra"
COMPONENTS = "Components"
METHODS = "Spatial methods"
CERTAINTY = "Intervals and odd rows"
NEIGHBOURS = "Neighbours"
CLUSTERS = "Clusters"

KERNELS = ("gaussian", "exponential", "bisquare", "tricube", "triangular", "epanechnikov", "uniform")
# The settings that say how spectra lie in a file, which reading has to know too.
LAYOUT_OPTIONS = ("spectra", "axis_row", "transpose")
MULTIVARIATE_ROW_LIMIT = 5_000


@dataclass(frozen=True, kw_only=True)
class NeighbourSettings(Options):
    """Which rows are neighbours, and how much each link counts."""

    weights: Any = option(
        None,
        NEIGHBOURS,
        "queen (the default), rook, knn:8, distance:5000 (map units, or metres for degrees), or a GAL or "
        "GWT file. In Python, also any weights object.",
        "KIND|FILE",
    )
    tolerance: float | None = option(
        None, NEIGHBOURS, "Bridge gaps up to this wide between polygons.", "DISTANCE", parse=float
    )
    attach_islands: bool = option(False, NEIGHBOURS, "Link each row without neighbours to its nearest row.")
    kernel: str | None = option(
        None,
        NEIGHBOURS,
        "Weigh each link, or each row around a site in GWPCA, by distance.",
        choices=(None, *KERNELS, "inverse-distance"),
    )
    bandwidth: float | None = option(
        None,
        NEIGHBOURS,
        "The kernel's width: a distance, or if adaptive a number of rows. GWPCA and SpatialPCA find theirs by "
        "cross-validation.",
        "WIDTH",
        parse=number_or_text,
    )
    adaptive: bool | None = option(
        None, NEIGHBOURS, "Let the kernel's width follow the density of rows. On for GWPCA."
    )


@dataclass(frozen=True, kw_only=True)
class Settings(NeighbourSettings):
    """The choices of `analyze`. ``None`` leaves a choice to eigenatlas, which reports it in the notes."""

    variables: Sequence[str] | None = option(
        None,
        COLUMNS,
        "Columns to analyse, by name or pattern: A,B,'EP_*'. By default, every numeric column that is a "
        "measurement.",
        "NAMES",
        many=True,
    )
    exclude: Sequence[str] = option(
        (), COLUMNS, "Columns to leave out, by name or pattern.", "NAMES", many=True
    )
    id: str | None = option(None, COLUMNS, "The column that names rows in tables and figures.", "COLUMN")
    group: str | None = option(None, COLUMNS, "The column that colours rows in figures.", "COLUMN")
    supplementary: Sequence[str] = option(
        (),
        COLUMNS,
        "Numeric or text columns to relate to the components without fitting them.",
        "NAMES",
        many=True,
    )
    supplementary_rows: str | None = option(
        None,
        COLUMNS,
        "Score the rows where this holds, but keep them out of the fit.",
        "COLUMN=VALUE[,VALUE]",
    )
    row_weights: str | None = option(None, COLUMNS, "A column of survey or population weights.", "COLUMN")

    per: str | None = option(None, PREPARING, "Turn counts into rates: divide by this column.", "COLUMN")
    log: bool = option(False, PREPARING, "Take logarithms, after any division.")
    missing: str = option(
        "drop",
        PREPARING,
        "Rows with gaps: leave them out of the fit, fill the gaps from the components, or stop.",
        choices=("drop", "impute", "raise"),
    )
    scale: bool | None = option(
        None, PREPARING, "Give every variable unit variance. On by default, except for spectra."
    )
    ddof: int = option(
        1, PREPARING, "Variances divide by n minus this: 1 as in R, 0 as in FactoMineR.", "N", parse=int
    )

    spectra: bool | None = option(
        None, SPECTRA, "Whether the table holds spectra. By default its header decides."
    )
    axis: Any = option(None, SPECTRA, "The bands' positions, if the header only counts them.", "FIRST:LAST")
    unit: str | None = option(None, SPECTRA, "The unit of the axis, such as nm or cm-1.", "UNIT")
    axis_row: int | None = option(None, SPECTRA, "Which of several header rows is the axis.", "N", parse=int)
    transpose: bool | None = option(
        None, SPECTRA, "Whether each column is a spectrum. By default a column of wavelengths says so."
    )
    range: Sequence[str] | None = option(
        None, SPECTRA, "Bands to keep, as 1100:1800, or to cut, as '!1400:1500'.", "FROM:TO", many=True
    )
    preprocess: Sequence[str] = option(
        (),
        SPECTRA,
        "In order, any of snv, msc, detrend[:DEGREE] and savgol:WINDOW:DEGREE[:DERIVATIVE].",
        "STEPS",
        many=True,
    )
    group_from: str | None = option(
        None, SPECTRA, "Colour rows by the part of their name that matches this.", "REGEX"
    )

    components: int | float | str | None = option(
        None,
        COMPONENTS,
        "How many to keep: a count, a share of the variance, parallel, kaiser, broken-stick or elbow. By "
        "default parallel, or 0.99 for spectra. A share or rule keeps at least two.",
        "N|SHARE|RULE",
        parse=number_or_text,
    )
    rotation: str | None = option(
        None,
        COMPONENTS,
        "Rotate the components so that each has few strong variables.",
        choices=(None, "varimax"),
    )
    whiten: bool = option(False, COMPONENTS, "Give the scores unit variance.")
    names: Sequence[str] = option(
        (), COMPONENTS, "Your own names for the first components.", "NAMES", many=True
    )
    orient: Sequence[str] | Mapping[str, str] = option(
        (),
        COMPONENTS,
        "Point the first component, or the one named, so that this variable counts as high.",
        "[COMPONENT=]VARIABLE",
        many=True,
    )
    index: str | None = option(
        None, COMPONENTS, "Rank the rows on this component, with intervals for the ranks.", "COMPONENT"
    )
    plane: Sequence[str] = option(
        (),
        COMPONENTS,
        "The two components on the axes of biplots. By default the first two.",
        "A,B",
        many=True,
    )

    method: str = option(
        "pca",
        METHODS,
        "multispati finds components with spatial pattern, gwpca a PCA around every site, and spatialpca smooth "
        "factors beneath noise.",
        choices=("pca", "multispati", "gwpca", "spatialpca"),
    )
    compare: bool = option(False, METHODS, "Add a table that sets the four methods side by side.")
    n_negative: int = option(
        0, METHODS, "MULTISPATI: how many local contrasts to keep as well.", "N", parse=int
    )
    shuffles: int | None = option(
        None,
        METHODS,
        "MULTISPATI and GWPCA: rearrangements of the rows in their test, or 0 for none. By default 999 and 99, "
        "and none for a large table.",
        "N",
        parse=int,
    )
    local_loadings: Sequence[str] = option(
        (),
        METHODS,
        "GWPCA: variables whose loadings to map. By default the two that vary most.",
        "NAMES",
        many=True,
    )
    kernel_error: float | None = option(
        None,
        METHODS,
        "SpatialPCA: the share of the kernel that its low-rank form may leave out.",
        "SHARE",
        parse=float,
    )
    max_rank: int = option(5000, METHODS, "SpatialPCA: the highest rank of that form.", "N", parse=int)

    resamples: int | None = option(
        None,
        CERTAINTY,
        "Bootstrap resamples, or 0 for none. By default 1,000, and fewer or none for a large table.",
        "N",
        parse=int,
    )
    resample_by: str | None = option(
        None, CERTAINTY, "Resample whole groups of rows, such as replicates or regions.", "COLUMN"
    )
    level: float = option(
        0.95, CERTAINTY, "The coverage of intervals and ellipses.", "SHARE", parse=number_or_text
    )
    ellipses: str | None = option(
        "data",
        CERTAINTY,
        "What each group's ellipse covers: its rows, or its mean.",
        choices=("data", "mean", None),
    )
    odd_alpha: float = option(
        0.01,
        CERTAINTY,
        "The share of ordinary rows beyond each of the T² and Q limits.",
        "SHARE",
        parse=number_or_text,
    )
    seed: int = option(0, CERTAINTY, "The seed of all resampling and permutation.", "N", parse=int)

    mapped: int = option(
        3, CLUSTERS, "How many leading components to map, or 0 for no geography.", "N", parse=int
    )
    style: str = option(
        "row",
        CLUSTERS,
        "Scale each row's weights to sum to 1, or use them as they are.",
        choices=("row", "raw"),
    )
    permutations: int | None = option(
        None, CLUSTERS, "Draws for each local test. By default, enough for the correction.", "N", parse=int
    )
    alternative: str = option(
        "two-sided",
        CLUSTERS,
        "directed gives the halved p-values of GeoDa and esda; greater looks only for likeness, less for contrast.",
        choices=("two-sided", "directed", "greater", "less"),
    )
    alpha: float = option(0.05, CLUSTERS, "The significance level.", "LEVEL", parse=number_or_text)
    correction: str | None = option(
        "fdr", CLUSTERS, "The correction for testing every row.", choices=("fdr", "bonferroni", None)
    )
    multivariate: bool | None = option(
        None,
        CLUSTERS,
        "Also map the multivariate local Geary and the neighbour match test. On by default up to "
        f"{MULTIVARIATE_ROW_LIMIT:,} rows.",
    )
    match_neighbours: int = option(
        6, CLUSTERS, "Nearest rows that the neighbour match test compares.", "K", parse=int
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        for name in ("level", "odd_alpha", "alpha"):
            fraction(f"{name} ({flag(name)})", getattr(self, name))
        counts = {
            "ddof": 0,
            "seed": 0,
            "mapped": 0,
            "resamples": 0,
            "shuffles": 0,
            "permutations": 1,
            "match_neighbours": 1,
        }
        for name, minimum in counts.items():
            if getattr(self, name) is not None:
                whole_number(f"{name} ({flag(name)})", getattr(self, name), minimum)
