"""Every choice of `analyze_eigenmaps`. Each is a keyword and an option of ``eigenatlas eigenmaps``."""

from collections.abc import Sequence
from dataclasses import dataclass

from eigenatlas.analysis.settings import NeighbourSettings
from eigenatlas.errors import InputError
from eigenatlas.options import flag, number_or_text, option
from eigenatlas.validation import fraction, one_of, whole_number

MAPS = "Maps"
COORDINATES = "Principal coordinates (--kind pcoa)"
SCREENING = "Screening"
REGRESSION = "Regression"

METRICS = ("euclidean", "manhattan", "chebyshev", "cosine", "correlation")
METRICS_ON_AMOUNTS = ("braycurtis", "hellinger", "canberra", "jaccard")
DEFAULT_STYLES = {"moran": "smooth", "attribute": "raw", "weights": "raw", "pcoa": "row"}
DEFAULT_COUNTS = {"moran": 8, "attribute": 4, "weights": 4, "pcoa": 4}
MOST_CANDIDATES = 200


@dataclass(frozen=True, kw_only=True)
class EigenmapSettings(NeighbourSettings):
    """The choices of `analyze_eigenmaps`. ``None`` leaves a choice to eigenatlas, which says so in the notes."""

    kind: str | None = option(
        None,
        MAPS,
        "moran: patterns of the neighbours alone (the default). attribute: patterns of --attribute (the "
        "default with it). weights: a PCA of the weights. pcoa: principal coordinates of the variables.",
        "KIND",
        parse=str.lower,
    )
    attribute: str | None = option(
        None, MAPS, "The column whose maps to find. The report draws it beside any kind.", "COLUMN"
    )
    components: int | None = option(
        None,
        MAPS,
        f"How many maps. By default {DEFAULT_COUNTS['moran']} of kind moran and {DEFAULT_COUNTS['attribute']} "
        f"of the others, or up to {MOST_CANDIDATES} for --filter to pick from.",
        "N",
        parse=int,
    )
    negative: int = option(
        0, MAPS, "How many negative Moran maps to add, in which neighbours differ.", "N", parse=int
    )
    style: str | None = option(
        None,
        MAPS,
        "smooth: broad Moran maps (their default). row: each row's weights sum to 1 (the default for pcoa). "
        "raw: the weights as they are (the default for the rest). Tests and lags follow it, and take smooth as row.",
        "smooth|row|raw",
        parse=str.lower,
    )
    seed: int = option(0, MAPS, "The seed of the solver's start and of landmarks.", "N", parse=int)

    metric: str = option(
        "euclidean", COORDINATES, "The distance between rows.", choices=(*METRICS, *METRICS_ON_AMOUNTS)
    )
    scale: bool | None = option(
        None, COORDINATES, "Standardise the variables. On by default, except for metrics of amounts."
    )
    correction: str | None = option(
        None, COORDINATES, "How to remove negative eigenvalues.", choices=(None, "lingoes", "cailliez")
    )
    landmarks: int | None = option(
        None, COORDINATES, "Approximate a long table from this many of its rows.", "N", parse=int
    )

    variables: Sequence[str] | None = option(
        None,
        SCREENING,
        "Columns to screen, and to measure distances in for pcoa, by name or pattern: A,B,'EP_*'. By "
        "default, every numeric column that is a measurement.",
        "NAMES",
        many=True,
    )
    exclude: Sequence[str] = option(
        (), SCREENING, "Columns to leave out, by name or pattern.", "NAMES", many=True
    )
    floor: float = option(
        0.1, SCREENING, "The least R² of a column on a map that is listed.", "SHARE", parse=number_or_text
    )

    response: str | None = option(None, REGRESSION, "The column to explain.", "COLUMN")
    predictors: Sequence[str] = option(
        (), REGRESSION, "The columns that explain it, by name or pattern.", "NAMES", many=True
    )
    maps: Sequence[str] = option(
        (),
        REGRESSION,
        "The maps to add, by number or name: 4, or 1-3,NEG1, or all, or none. By default all, or none "
        "with --filter.",
        "MAPS",
        many=True,
    )
    slx: bool = option(False, REGRESSION, "Also fit a model with the predictors' spatial lags.")
    filter: bool = option(
        False, REGRESSION, "Also fit a model that adds maps until its residuals are not autocorrelated."
    )
    alpha: float = option(
        0.05, REGRESSION, "The significance level of the residuals' test.", "LEVEL", parse=number_or_text
    )
    alternative: str = option(
        "two-sided",
        REGRESSION,
        "The residuals' test; greater gives the p-values of spdep.",
        choices=("two-sided", "greater", "less"),
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        one_of("kind (--kind)", self.map_kind, DEFAULT_STYLES)
        one_of("style (--style)", self.map_style, ("smooth", "row", "raw"))
        fraction("alpha", self.alpha)
        whole_number("negative", self.negative, minimum=0)
        if self.components is not None:
            whole_number("components", self.components, minimum=0 if self.negative else 1)
        self._refuse_idle_options()

    @property
    def map_kind(self) -> str:
        """The kind of maps, whether or not it was named."""
        return self.kind or ("moran" if self.attribute is None else "attribute")

    @property
    def map_style(self) -> str:
        """The style of the maps, whether or not it was named."""
        return self.style or DEFAULT_STYLES[self.map_kind]

    @property
    def test_style(self) -> str:
        """The style of the weights in tests and lags."""
        return "row" if self.map_style == "smooth" else self.map_style

    def _refuse_idle_options(self) -> None:
        kind = self.map_kind
        if kind == "attribute" and self.attribute is None:
            raise InputError("--kind attribute needs a column. Name one with --attribute.")
        if kind != "moran" and (self.negative or self.style == "smooth"):
            idle = "--negative" if self.negative else "--style smooth"
            raise InputError(f"{idle} applies to Moran maps, not to those of kind {kind}. Add --kind moran.")
        if kind != "pcoa" and (names := list(self.chosen(COORDINATES))):
            raise InputError(f"{flag(names[0])} applies to principal coordinates. Add --kind pcoa.")
        if self.response is None and (names := list(self.chosen(REGRESSION))):
            raise InputError(
                f"{flag(names[0])} belongs to a regression. Name the column to explain with --response."
            )
        if self.slx and not self.predictors:
            raise InputError("--slx adds the predictors' spatial lags. Name some with --predictors.")
