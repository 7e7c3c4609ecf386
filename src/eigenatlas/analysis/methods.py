"""The PCAs that use where rows are, fitted on the values and the number of components of the ordinary one."""

from dataclasses import dataclass, replace
from typing import Any

import pandas as pd

from eigenatlas import spatial
from eigenatlas.analysis.fitting import naming_options
from eigenatlas.analysis.notes import Caution
from eigenatlas.analysis.settings import Settings
from eigenatlas.data.names import match_columns
from eigenatlas.data.shapes import require_shapes
from eigenatlas.errors import InputError
from eigenatlas.options import flag
from eigenatlas.pca import PCA
from eigenatlas.weights import Weights

METHOD_NAMES = {"pca": "PCA", "multispati": "MULTISPATI", "gwpca": "GWPCA", "spatialpca": "SpatialPCA"}
ONLY_FOR = {
    **dict.fromkeys(
        ["row_weights", "supplementary", "supplementary_rows", "rotation", "whiten", "index", "resample_by"],
        ("pca",),
    ),
    "n_negative": ("multispati",),
    "shuffles": ("multispati", "gwpca"),
    "local_loadings": ("gwpca",),
    "max_rank": ("spatialpca",),
    "kernel_error": ("spatialpca",),
}
CLUSTER_CAUTIONS = {
    "multispati": "MULTISPATI looks for spatial pattern, so the p-values of its scores' clusters are too small.",
    "gwpca": "GWPCA's scores are differences from the local mean, so they show contrasts and not regional clusters.",
    "spatialpca": "SpatialPCA's scores are smooth by construction, so their clusters describe them and test nothing.",
}
CENTERED = "Centred SpatialPCA's scores, which lay mostly to one side of zero. Their level has no meaning in the model."
# Unasked, a test runs with this many shuffles on up to this many rows.
USUAL_TESTS = {"multispati": (999, 20_000), "gwpca": (99, 1_000)}


@dataclass(frozen=True, eq=False)
class SpatialFit:
    """A fitted `Multispati`, `GWPCA` or `SpatialPCA`.

    Attributes:
        estimator: The fit.
        columns: What it finds for each row beside the scores: lagged scores, or the local fit's summary.
        test: Its test against rows arranged at random, or None if there is none or it did not run.
        mapped_loadings: For a GWPCA, the variables whose local loadings the report maps.
    """

    estimator: Any
    columns: pd.DataFrame
    test: Any
    mapped_loadings: list[str]


def check_method_options(settings: Settings) -> None:
    """Refuse what the method would otherwise have to ignore."""
    chosen, method = settings.chosen(), settings.method
    for name, methods in ONLY_FOR.items():
        if name in chosen and method not in methods:
            raise InputError(f"{flag(name)} works with --method {' or '.join(methods)}, not with {method}.")
    if (method != "pca" or settings.compare) and settings.missing == "impute":
        raise InputError("Only the ordinary PCA fills gaps. Use --missing drop with --method and --compare.")
    if method != "pca" and settings.resamples:
        raise InputError(f"--resamples works with --method pca, not with {method}.")
    if settings.compare and settings.row_weights is not None:
        raise InputError(
            "--compare counts every row once, because the spatial methods take no --row-weights."
        )
    if method == "spatialpca" and (settings.kernel not in (None, "gaussian") or settings.adaptive):
        raise InputError(
            "SpatialPCA has a Gaussian kernel of fixed width. Leave out --kernel and --adaptive."
        )


def without_method_kernel(settings: Settings) -> Settings:
    """The settings for the neighbours. GWPCA and SpatialPCA take the kernel options for themselves."""
    if settings.method in ("gwpca", "spatialpca"):
        return replace(settings, kernel=None, bandwidth=None, adaptive=None)
    return settings


def fit_method(
    pca: PCA,
    table: pd.DataFrame,
    values: pd.DataFrame,
    weights: Weights | None,
    settings: Settings,
    notes: list[str],
) -> tuple[SpatialFit, pd.DataFrame]:
    """The chosen method's fit and scores."""
    shared: dict[str, Any] = {"scale": pca.scale, "ddof": pca.ddof, "seed": pca.seed, "missing": "drop"}
    shared |= naming_options(settings, list(values.columns))
    count, shuffles = pca.n_components_, _shuffles(settings, pca.n_samples_, notes)
    fit: Any
    mapped: list[str] = []
    if settings.method == "multispati":
        fit = spatial.Multispati(count, settings.n_negative, style=settings.style, **shared).fit(
            values, weights=weights
        )
        scores, columns = fit.project(values), fit.lagged_scores(values, weights).add_suffix("_lag")
        test = fit.test(values, weights, shuffles) if shuffles else None
    else:
        shapes = require_shapes(table, f"--method {settings.method}")
        if settings.method == "gwpca":
            kernel: dict[str, Any] = {
                "kernel": settings.kernel or "bisquare",
                "adaptive": settings.adaptive is not False,
            }
            mapped = list(match_columns(settings.local_loadings, list(values.columns)))
            fit = spatial.GWPCA(count, settings.bandwidth, **kernel, **shared).fit(values, geometry=shapes)
            columns, test = _local_columns(fit.local_), fit.test(shuffles) if shuffles else None
            mapped = mapped or list(fit.local_.loadings().std().nlargest(2).index)
        else:
            limits: dict[str, Any] = {"tolerance": settings.kernel_error, "max_rank": settings.max_rank}
            fit = spatial.SpatialPCA(count, settings.bandwidth, **limits, **shared).fit(
                values, geometry=shapes
            )
            columns, test = values.iloc[:, :0], None
            if (fit.score_means_**2 > fit.explained_variance_).any():
                fit = fit.centered()
                notes.append(CENTERED)
        scores = fit.scores_
    notes += [note for note in fit.notes_ if note not in notes]
    if settings.mapped:
        notes.append(Caution(CLUSTER_CAUTIONS[settings.method]))
    return SpatialFit(fit, columns, test, mapped), scores


def _local_columns(local: Any) -> pd.DataFrame:
    names = local.pca.component_names_
    leading = [local.leading(name).rename(f"{name}_leading") for name in names]
    return pd.concat(
        [local.explained.rename("local_variance"), *leading, local.unclear.add_suffix("_unclear")],
        axis="columns",
    )


def _shuffles(settings: Settings, rows: int, notes: list[str]) -> int:
    if settings.shuffles is not None or settings.method not in USUAL_TESTS:
        return settings.shuffles or 0
    shuffles, most_rows = USUAL_TESTS[settings.method]
    if rows <= most_rows:
        return shuffles
    notes.append(
        f"Skipped the test of {METHOD_NAMES[settings.method]}, which is slow above {most_rows:,} rows. "
        f"--shuffles {shuffles} runs it."
    )
    return 0


def compare(
    pca: PCA,
    table: pd.DataFrame,
    values: pd.DataFrame,
    weights: Weights | None,
    fit: SpatialFit | None,
    style: str,
    notes: list[str],
) -> pd.DataFrame:
    """All four methods on the same rows. A fitted one lends its bandwidth, which spares a second search."""
    fitted = {} if fit is None else {type(fit.estimator).__name__.lower(): fit.estimator}
    comparison = spatial.compare_methods(
        values,
        require_shapes(table, "--compare"),
        weights,
        pca.n_components_,
        gwpca=fitted.get("gwpca"),
        spatialpca=fitted.get("spatialpca"),
        style=style,
        scale=pca.scale,
        missing="drop",
        seed=pca.seed,
    )
    notes += [note for note in comparison.attrs["notes"] if note not in notes]
    return comparison
