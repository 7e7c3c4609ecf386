"""What the codebook's kinds and domains mean for the columns that a PCA is given."""

from dataclasses import replace

import pandas as pd

from eigenatlas.analysis.plan import Plan
from eigenatlas.analysis.settings import Settings
from eigenatlas.analysis.steps.log_ratios import LogRatios
from eigenatlas.data.codebook import CATEGORY, NUMBER, Codebook, Entry
from eigenatlas.errors import InputError
from eigenatlas.notes import Setting
from eigenatlas.pca.balance import Balance
from eigenatlas.pca.indicators import Indicators, category_key
from eigenatlas.phrases import listed

RARE = 0.05
NO_DOMAIN = "no domain"


def scale_for(plan: Plan, settings: Settings, columns: pd.Index) -> bool | Balance:
    """The ``scale`` of the PCA of these prepared columns."""
    codebook, categories = plan.codebook, plan.codebook.of_kind(CATEGORY)
    if settings.rare is not None and not categories:
        raise InputError(Setting("rare"), " is for categories, and no variable holds any.")
    if categories and settings.scale is False:
        raise InputError(
            "Categories are always scaled, so ", Setting("scale", False), " cannot be used with them."
        )
    if absent := [name for step in plan.steps if isinstance(step, LogRatios) for name in step.absent_]:
        raise InputError(f"No row with all its parts has more than zero of {listed(absent)}. Leave that out.")
    # Log-ratios share one unit, as bands do.
    has_units = plan.bands is None and bool(categories or codebook.of_kind(NUMBER))
    scale, domains = (
        has_units if settings.scale is None else bool(settings.scale),
        codebook.of_variables("domain"),
    )
    if not (categories or codebook.wholes or domains):
        return scale
    expanded = plan.indicators.expanded(codebook.variables) if plan.indicators else {}

    def places(names: list[str]) -> list[int]:
        return [columns.get_loc(each) for name in names for each in expanded.get(name, [name])]

    members: dict[str, list[str]] = {}
    for name in codebook.variables if domains else ():
        members.setdefault(domains.get(name, NO_DOMAIN), []).append(name)
    return Balance(
        {name: places([name]) for name in categories},
        [places(whole) for whole in codebook.wholes],
        {domain: places(names) for domain, names in members.items()},
        (RARE if settings.rare is None else settings.rare) * bool(categories),
        scale,
    )


def balance_phrases(balance: Balance) -> list[str]:
    """How the columns are weighted, in sentences."""
    told = []
    if balance.categories:
        told.append(
            "Each category is a column of ones and zeros, divided by the root of its share, and any numbers are "
            "scaled to unit variance (factor analysis of mixed data)."
        )
    elif balance.scale:
        told.append("Plain numbers are scaled to unit variance.")
    if not balance.scale:
        told.append("The variables are centred and not scaled.")
    elif balance.parts:
        told.append("A whole's log-ratios are scaled together, to the variance of as many numbers less one.")
    if balance.domains:
        told.append(
            "Each domain is divided by the root of its own first eigenvalue, so that none can dominate (multiple "
            "factor analysis)."
        )
    return told


def with_indicators(codebook: Codebook, indicators: Indicators, notes: list[str]) -> Codebook:
    """The codebook with an entry for each category's column."""
    written = {
        (name, category_key(each.name)): each
        for name in indicators.columns
        for each in codebook.entries[name].categories
    }
    declared = {
        (name, category_key(code)): label
        for name in indicators.columns
        for code, label in codebook.entries[name].value_labels
    }
    entries = {}
    for name, owner, level in zip(indicators.names, indicators.owners_, indicators.levels_, strict=True):
        key = owner, category_key(level)
        label = f"{codebook.label(owner)} = {declared.get(key, level)}"
        entries[name] = Entry(name, label).overridden(written.pop(key, Entry(name)))
    if written:
        unused = listed(f"{name}={each.name}" for (name, _), each in written.items())
        notes.append(f"The codebook describes categories that no row of the fit has: {unused}.")
    return replace(codebook, indicators=entries)
