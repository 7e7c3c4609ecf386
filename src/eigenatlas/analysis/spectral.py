"""What an analysis does differently when the table holds spectra."""

from dataclasses import dataclass, replace

import pandas as pd

from eigenatlas import spectra as toolkit
from eigenatlas.analysis.measurements import NAMES_IN_A_NOTE
from eigenatlas.analysis.notes import Caution
from eigenatlas.analysis.settings import LAYOUT_OPTIONS, SPECTRA, Settings
from eigenatlas.data.names import find_column, match_columns
from eigenatlas.errors import InputError
from eigenatlas.options import flag
from eigenatlas.pca import PCA
from eigenatlas.phrases import listed
from eigenatlas.spectra import Axis, BandImportance, Bands

# Real mixtures seldom vary in more ways than this.
MOST_SIGNALS = 20


@dataclass(frozen=True, eq=False)
class Spectra:
    """The spectral side of an analysis.

    Attributes:
        axis: Where each analysed band lies.
        measured: The spectra before any preprocessing.
        importance: How well the two plotted components describe each band.
    """

    axis: Axis
    measured: pd.DataFrame
    importance: BandImportance


def arranged(table: pd.DataFrame, settings: Settings) -> pd.DataFrame:
    """One spectrum per row under one header. What `read` was told about the layout still holds."""
    told = table.attrs.get("options", {})
    layout = {
        name: told.get(name) if getattr(settings, name) is None else getattr(settings, name)
        for name in LAYOUT_OPTIONS
    }
    return toolkit.arrange(table, **layout)


def find_bands(table: pd.DataFrame, settings: Settings) -> Bands | None:
    """The fitted step that picks the bands, or None if the table is to be analysed as ordinary columns."""
    asked = [name for name, value in settings.chosen(SPECTRA).items() if value is not False]
    asked = [name for name in asked if name != "group_from"]
    if settings.spectra is False and asked:
        raise InputError(f"{listed(map(flag, asked))} is for spectra, which --no-spectra rules out.")
    if settings.spectra is False or (not asked and table.attrs.get("options", {}).get("spectra") is False):
        return None
    axis = toolkit.find_axis(table, force=bool(asked))
    if axis is None:
        return None
    columns, bands = list(table.columns), set(axis.columns)
    named = bands if settings.variables is None else set(match_columns(settings.variables, columns))
    kept = named.difference(match_columns(settings.exclude, columns))
    if not kept <= bands:
        if asked:
            raise InputError(f"--variables names columns that are not bands: {listed(sorted(kept - bands))}.")
        return None
    if settings.per is not None:
        raise InputError("--per is for counts. To even out the size of spectra, use --preprocess snv.")
    chosen = None if kept == bands else [name for name in axis.columns if name in kept]
    return Bands(settings.axis, settings.unit, settings.range, chosen).fit(table)


def band_notes(table: pd.DataFrame, bands: Bands, named: set[str | None], settings: Settings) -> list[str]:
    """What was taken for the axis, and which columns stay out of the fit."""
    notes = list(bands.notes_)
    if not settings.chosen(SPECTRA):
        notes[0] += " --no-spectra reads it as an ordinary table."
    spoken_for = named.union(bands.header_)
    others = [
        name for name, kind in table.dtypes.items() if name not in spoken_for and kind.name != "geometry"
    ]
    if others:
        notes.append(
            f"Left out as sample information: {listed(others, NAMES_IN_A_NOTE)}. "
            "--id, --group and --supplementary take such columns."
        )
    return notes


def noise_notes(pca: PCA, asked: Settings) -> list[str]:
    """A warning if the default share of the variance took so many components that most must be noise."""
    if asked.components is not None or pca.n_components_ <= MOST_SIGNALS:
        return []
    return [
        Caution(
            f"It takes {pca.n_components_:,} components to reach {pca.n_components:.0%} of the variance, so most of "
            "them are probably noise, and they can hide odd spectra. --components parallel keeps those that stand "
            "out from the noise, and --preprocess savgol:15:2:0 smooths it."
        )
    ]


def with_groups(table: pd.DataFrame, settings: Settings, notes: list[str]) -> tuple[pd.DataFrame, Settings]:
    """The table with a column of the groups that ``group_from`` finds, and settings that colour by it."""
    if settings.group_from is None:
        return table, settings
    if settings.group is not None:
        raise InputError("--group and --group-from both say how to colour the rows. Give one of them.")
    text = [name for name, kind in table.dtypes.items() if kind.kind == "O" and kind.name != "geometry"]
    if settings.id is None and not text and table.index.dtype.kind != "O":
        raise InputError("--group-from needs the samples' names. Name their column with --id.")
    source = find_column(settings.id, list(table.columns)) if settings.id else next(iter(text), None)
    groups = toolkit.groups_from(
        table.index.to_series() if source is None else table[source], settings.group_from
    )
    taken = {name.casefold() for name in table.columns}
    name = next(name for count in range(len(taken) + 1) if (name := "group" + "_" * count) not in taken)
    unmatched = int(groups.isna().sum())
    notes.append(
        f"Took the column {name!r} from {source or 'the index'}: {groups.nunique():,} groups"
        + (f", and none for {unmatched:,} of the rows." if unmatched else ".")
    )
    extended = table.copy(deep=False)
    extended[name] = groups
    return extended, replace(settings, group=name)
