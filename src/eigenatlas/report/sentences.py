"""The findings in plain sentences. Each is computed from the results, and says so when there is nothing."""

import pandas as pd

from eigenatlas import spectra
from eigenatlas.analysis.result import Analysis
from eigenatlas.numbers import p_clause, percent, three_decimals, two_decimals
from eigenatlas.pca import PCA
from eigenatlas.phrases import counted, listed
from eigenatlas.report.places import whereabouts
from eigenatlas.report.subject import Subject

LEADING = 5
STRONGEST = 5
FAR_BEYOND = 3
RULE_NAMES = {
    "share": "Share of variance",
    "kaiser": "Kaiser's rule",
    "parallel": "Parallel analysis",
    "broken-stick": "The broken stick",
    "elbow": "The scree plot's elbow",
}


def how_many(subject: Subject) -> str:
    """How many ordinary components matter, and by whose word."""
    analysis = subject.analysis
    pca, kept, found = analysis.pca, analysis.pca.n_components_, analysis.pca.n_selected_
    held = f"{percent(pca.explained_variance_ratio_.sum())} of the variance"
    held += f" in {counted(len(analysis.variables), subject.variable_noun)}"
    if analysis.spatial is not None:
        held += " under an ordinary PCA"
    if pca.rotation is not None:
        held += ", and are rotated by varimax" if kept > 1 else ""
    if isinstance(pca.n_components, float):
        choice = f"It takes {counted(found, 'component')} to reach {pca.n_components * 100:g}%."
    elif isinstance(pca.n_components, str):
        choice = f"{_rule_name(pca)} finds {_mattering(found, only=found < kept)}."
    else:
        return (
            f"The first component holds {held}."
            if kept == 1
            else f"The {kept} components asked for hold {held}."
        )
    if found < kept:
        return f"{choice} The first {kept} are shown all the same, and together hold {held}."
    return f"{choice} {'It holds' if kept == 1 else 'Together they hold'} {held}."


def _rule_name(pca: PCA) -> str:
    standardizes = pca.n_components == "parallel" and not pca.scale
    return RULE_NAMES[str(pca.n_components)] + (
        ", which looks at standardised variables," if standardizes else ""
    )


def _mattering(count: int, only: bool) -> str:
    if not count:
        return "no component that stands out from noise"
    return f"{'only ' if only else ''}{counted(count, 'component that matters', 'components that matter')}"


def meaning(correlations: pd.Series) -> str:
    """One component, told by its strongest variables.

    >>> meaning(pd.Series({"rain": 0.9, "sun": -0.8, "cloud": 0.7, "wind": 0.1}, name="PC1"))
    'PC1 contrasts rain and cloud with sun'
    """
    strength = correlations.abs().fillna(0).sort_values(ascending=False, kind="stable")
    strong = correlations[strength.index[strength >= strength.iloc[0] / 2]]
    named = strong.head(STRONGEST)
    # A contrast keeps both its sides, even when one side has all the strongest variables.
    if (opposed := strong[strong * strong.iloc[0] < 0]).size and opposed.index[0] not in named.index:
        named = pd.concat([named.head(STRONGEST - 2), opposed.head(2)])
    high, low = (listed(side, limit=None) for side in (named.index[named > 0], named.index[named < 0]))
    if high and low:
        return f"{correlations.name} contrasts {high} with {low}"
    alike = int((strong.abs() >= 0.9 * strength.iloc[0]).sum()) - len(named)
    more = (
        f"; {counted(alike, 'more variable follows', 'more variables follow')} it nearly as closely"
        if alike > 0
        else ""
    )
    if len(named) == 1:
        return f"{correlations.name} is mostly {high}" if high else f"{correlations.name} is mostly low {low}"
    return f"{correlations.name} {'rises' if high else 'falls'} with {high or low}{more}"


def spectral_meaning(loadings: pd.Series, axis: spectra.Axis) -> str:
    """One component, told by the stretches of the axis where its loadings are largest.

    Correlations would not do: a band that barely varies can follow a component perfectly.
    """
    found = spectra.stretches(loadings, axis, count=4).sort_values("start")
    high, low = (listed(found["range"][side]) for side in (found["value"] > 0, found["value"] < 0))
    if high and low:
        return f"{loadings.name} contrasts {high} with {low}"
    return f"{loadings.name} {'rises' if high else 'falls'} most with {high or low}"


def meanings(subject: Subject) -> list[str]:
    """A sentence for each leading component."""
    fit, found = subject.fit, subject.analysis.spectra
    scope = "Over the whole map, " if subject.analysis.settings.method == "gwpca" else ""
    told = []
    for name, share in zip(fit.component_names_[:LEADING], fit.explained_variance_ratio_, strict=False):
        sentence = (
            meaning(fit.correlations_[name])
            if found is None
            else spectral_meaning(fit.loadings_[name], found.axis)
        )
        told.append(f"{scope}{sentence} ({percent(share)} of the variance).")
    if len(rest := fit.explained_variance_ratio_[LEADING:]):
        others = "The last component holds" if len(rest) == 1 else f"The other {len(rest):,} components hold"
        told.append(f"{others} {percent(rest.sum())}.")
    return told


def bands(importance: spectra.BandImportance) -> str:
    """Which stretches of the axis the two plotted components describe best and worst."""
    names, lengths = list(importance.shares.index), importance.table["length"]
    describe = f"{listed(names)} {'describes' if len(names) == 1 else 'describe'}"
    if importance.strongest.empty or importance.weakest.empty or lengths.max() - lengths.min() < 0.005:
        return f"{describe} all bands about equally well, with correlations near {two_decimals(lengths.median())}."
    weakest = [
        f"{row.range} (correlation {three_decimals(row.value)} at {importance.axis.label(row.peak)})"
        for row in importance.weakest.head(2).itertuples()
    ]
    return f"{describe} {listed(importance.strongest['range'].head(3))} best, and {listed(weakest)} worst."


def closeness(analysis: Analysis) -> list[str]:
    """A warning for components that could swap or mix in another sample."""
    chains: list[list[str]] = []
    for first, second in analysis.close_components:
        if chains and chains[-1][-1] == first:
            chains[-1].append(second)
        else:
            chains.append([first, second])
    if not chains or analysis.spatial is not None:
        return []
    named = [listed(chain) if len(chain) == 2 else f"{chain[0]} to {chain[-1]}" for chain in chains]
    also = f" The same holds for {listed(named[1:], limit=2, conjunction='and for')}." if named[1:] else ""
    return [
        f"{named[0]} are too close in variance to tell apart: another sample could swap or mix them.{also}"
    ]


def clustering(subject: Subject) -> list[str]:
    """For each mapped component, whether neighbours are alike and where the clusters lie."""
    geography = subject.analysis.geography
    if geography is None:
        return []
    sentences = []
    for name, local in geography.clusters.items():
        overall = geography.moran.loc[name]
        pattern = "shows no overall spatial pattern"
        if overall["p_value"] <= subject.analysis.settings.alpha:
            pattern = "is alike among neighbours" if overall["z"] > 0 else "differs between neighbours"
        evidence = f"Moran's I {two_decimals(overall['statistic'])}, {p_clause(overall['p_value'])}"
        sentences.append(f"{name} {pattern} ({evidence}). {_clusters(subject, local.table['cluster'])}")
    return sentences


def _clusters(subject: Subject, cluster: pd.Series) -> str:
    parts = []
    for label, level in (("High-High", "high"), ("Low-Low", "low")):
        members = (cluster == label).to_numpy()
        if members.any():
            place = f", {whereabouts(subject.outlines.centers, members)}" if subject.has_map else ""
            parts.append(
                f"{counted(int(members.sum()), 'row is', 'rows are')} in clusters of {level} scores{place}"
            )
    if outliers := int(cluster.isin(["Low-High", "High-Low"]).sum()):
        parts.append(
            f"{counted(outliers, 'row stands out from its', 'rows stand out from their')} neighbours"
        )
    sentence = "; ".join(parts) or "no local cluster is significant"
    return f"{sentence[0].upper()}{sentence[1:]}."


def oddness(analysis: Analysis) -> str:
    """How many rows are odd beside how many chance would flag, and the oddest."""
    if not analysis.rows_judged:
        return "Odd rows were not looked for."
    one, many = ("row", "rows") if analysis.spectra is None else ("spectrum", "spectra")
    if not analysis.odd_count:
        return f"No {one} is odd: all lie within the limits for T² and Q."
    limits = pd.Series({"t2": analysis.diagnostics.t2_limit, "q": analysis.diagnostics.q_limit}).dropna()
    expected = analysis.pca.n_samples_ * (1 - (1 - analysis.diagnostics.alpha) ** len(limits))
    chance = f"about {expected:,.0f}" if expected >= 1 else "fewer than 1"
    oddest = analysis.oddest_rows.head(3)
    names = [row_name(analysis, label) for label in oddest["label"]]
    named = listed(f"{name} (in {causes})" for name, causes in zip(names, odd_causes(analysis), strict=False))
    sentence = f"{counted(analysis.odd_count, f'{one} is', f'{many} are')} odd, where chance alone would flag {chance}"
    sentence += f": {named}." if analysis.odd_count == len(names) else f". The oddest are {named}."
    # A count near that of chance would otherwise make a gross error sound harmless.
    furthest = (oddest[limits.index].iloc[0] / limits).max()
    if furthest >= FAR_BEYOND:
        sentence += f" At {furthest:,.1f} times the limit, {names[0]} is far out."
    return sentence


def sampling(analysis: Analysis) -> str:
    """What to add to the caption of a figure of rows, if it shows only some."""
    if not analysis.is_sampled:
        return ""
    return f" Drawn from a sample of {len(analysis.table):,} of the {analysis.total_rows:,} rows."


def odd_causes(analysis: Analysis) -> list[str]:
    """For each of the oddest rows, what makes it so."""
    return [listed(variables) for variables in analysis.oddest_rows["variables"]]


def row_name(analysis: Analysis, label: object) -> str:
    """A bare number needs a word before it to read as a row."""
    return f"{analysis.labels.name} {label}" if str(label).isdigit() else str(label)
