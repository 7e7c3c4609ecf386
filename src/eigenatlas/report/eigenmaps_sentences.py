"""What an eigenvector analysis found, in sentences."""

from collections.abc import Iterator

from eigenatlas.analysis.eigenmaps import EigenmapAnalysis
from eigenatlas.analysis.eigenmaps_settings import EigenmapSettings
from eigenatlas.analysis.notes import Caution
from eigenatlas.numbers import p_clause, percent, three_decimals
from eigenatlas.phrases import counted, listed
from eigenatlas.report.eigenmaps_tables import share
from eigenatlas.spatial.eigenmaps import Regression, Screening
from eigenatlas.spatial.eigenmaps.least_squares import LinearModel

# Maps that typically cover less than this share of the sites describe spots, not the whole map.
LOCAL = 0.05
MOST_PAIRS = 3
NOISE_WORTH_TELLING = 0.05
TESTED = {"two-sided": "autocorrelation", "greater": "clustering", "less": "alternation between neighbours"}


def findings(analysis: EigenmapAnalysis) -> list[str]:
    """The answers, most general first."""
    found = list(about_maps(analysis))
    if analysis.screening is not None:
        found += about_screening(analysis, analysis.screening)
    if analysis.regression is not None:
        found += about_models(analysis.regression, analysis.settings)
    return found + [note for note in analysis.notes if isinstance(note, Caution)]


def noun_of(analysis: EigenmapAnalysis) -> str:
    return "coordinate" if analysis.settings.map_kind == "pcoa" else "map"


def subject_of(analysis: EigenmapAnalysis) -> str:
    """What the maps are, as in "4 maps of literacy"."""
    settings, count = analysis.settings, len(analysis.statistics)
    return {
        "moran": counted(count, "Moran eigenvector map"),
        "attribute": f"{counted(count, 'map')} of {analysis.roles.attribute}",
        "weights": f"{counted(count, 'component')} of the weights",
        "pcoa": f"{counted(count, 'principal coordinate')} of {settings.metric} distances",
    }[settings.map_kind]


def about_maps(analysis: EigenmapAnalysis) -> Iterator[str]:
    table, kind = analysis.statistics, analysis.settings.map_kind
    several, subject = len(table) > 1, subject_of(analysis)
    if kind == "pcoa":
        first = f", and the first alone {percent(table['share'].iloc[0])}" if several else ""
        flat = analysis.settings.correction or not len(analysis.estimator.negative_eigenvalues_)
        whole = "the variation" if flat else "the variation (net of the negative eigenvalues)"
        yield f"The {subject} {'hold' if several else 'holds'} {percent(table['share'].sum())} of {whole}{first}."
        if table["share"].sum() > 1.0005:
            yield "That passes 100% because negative eigenvalues lower the total. --correction removes them."
    if "moran" not in table:
        return
    # Rounded, so that the first of tied maps is named.
    moran, spread = table["moran"].round(9), table["spread"]
    if several:
        yield (
            f"The {'coordinates' if kind == 'pcoa' else subject} have Moran's I from "
            f"{three_decimals(moran.max())} ({moran.idxmax()}) to "
            f"{three_decimals(moran.min())} ({moran.idxmin()}), and are each spread over "
            f"{' to '.join(dict.fromkeys(map(share, (spread.min(), spread.max()))))} of the sites."
        )
    else:
        yield (
            f"{table.index[0]} has Moran's I {three_decimals(moran.iloc[0])} ({p_clause(table['p_value'].iloc[0])}), "
            f"and is spread over {share(spread.iloc[0])} of the sites."
        )
    broad = spread[moran > 0]
    if kind != "pcoa" and analysis.settings.map_style != "smooth" and len(broad) and broad.median() < LOCAL:
        yield (
            "These maps are local spots, which say little about the rest of the map. "
            "For broad patterns, use --kind moran --style smooth."
        )


def about_screening(analysis: EigenmapAnalysis, screening: Screening) -> Iterator[str]:
    noun = noun_of(analysis)
    best, together = screening.table.drop_duplicates("variable"), screening.together.dropna()
    if together.empty:
        return
    if best.empty:
        yield f"No column resembles a {noun}: none reaches an R² of {screening.floor:g} on one."
    else:
        closest = listed(
            f"{pair.variable} on {pair.map} (R² {three_decimals(pair.r_squared)})"
            for pair in best.head(MOST_PAIRS).itertuples()
        )
        yield (
            f"Of {counted(len(together), 'column')}, {len(best):,} {'reaches' if len(best) == 1 else 'reach'} an "
            f"R² of {screening.floor:g} on some {noun}. "
            f"The closest {'is' if len(best) == 1 else 'are'} {closest}."
        )
    if (maps := screening.r_squared.shape[1]) > 1:
        most = ", the most of any column" if len(together) > 1 else ""
        # Coordinates are made from the columns, so noise is no yardstick for them.
        noise = maps / (analysis.rows - 1) if noun == "map" else 0
        chance = (
            f" They would explain about {noise:.0%} of pure noise." if noise >= NOISE_WORTH_TELLING else ""
        )
        yield f"Together the {noun}s explain {percent(together.max())} of {together.idxmax()}{most}.{chance}"


def about_models(regression: Regression, settings: EigenmapSettings) -> Iterator[str]:
    plain = regression.models["plain"]
    terms = list(plain.coefficients.index[1:])
    if terms:
        yield (
            f"{regression.response} on {listed(terms, 4)} has R² {plain.r_squared:.4f}. "
            f"The residuals {_verdict(plain, settings)}."
        )
    else:
        yield f"The values of {regression.response} {_verdict(plain, settings)}."
    for name, model in regression.models.items():
        added = list(model.coefficients.index[len(terms) + 1 :])
        if name == "filtered" and not added:
            needed = plain.moran.p_value <= settings.alpha
            yield "Filtering found no map that helps." if needed else "Filtering had nothing to remove."
        elif added:
            what = listed(added) if len(added) <= 4 else counted(len(added), "map")
            start = {
                "maps": f"With {what}",
                "slx": "With spatial lags",
                "filtered": f"Filtering adds {what}; then",
            }
            change = model.aic - plain.aic
            yield (
                f"{start[name]}{'' if name == 'filtered' else ','} R² is {model.r_squared:.4f} and the AIC "
                f"{'falls' if change < 0 else 'rises'} by {abs(change):,.1f}. "
                f"The residuals {_verdict(model, settings)}."
            )


def _verdict(model: LinearModel, settings: EigenmapSettings) -> str:
    test = model.moran
    state = f"show no significant {TESTED[settings.alternative]}"
    if test.p_value <= settings.alpha:
        state = "are spatially clustered" if test.z > 0 else "alternate between neighbours"
    return f"{state} (Moran's I {test.statistic:z.4f}, {p_clause(test.p_value)})"
