"""From a column's labels and declared missing values to its entry in the codebook."""

import re
from collections.abc import Mapping, Sequence
from math import ceil, floor
from typing import Any

import pandas as pd

from eigenatlas.data.codebook import Entry, code_text
from eigenatlas.data.gaps import HUGE

# With labels on this share of its different values, a column holds categories. A scale labels only its ends.
LABELLED_SHARE = 0.8
SHORT_RANGE = 10

_NO_ANSWER = (
    r"(do(es)? ?n[o'’]?t|can ?n?[o'’]?t) (know|say|choose|remember)|refus(ed|al)?( to answer)?|missing|unknown|"
    r"no (answer|response|data)|non-?response|not (applicable|answered|asked|ascertained|available|known|reported|"
    r"stated|in universe)|prefer not to (say|answer)|inapplicable|does not apply|skipped|dk|na|n/a|niu|iap|"
    r"wei(ß|ss) nicht|keine angabe|verweigert|trifft nicht zu|ne sait pas|sans réponse|no (sabe|contesta|responde)"
)
# As in "8. Don't know / Not sure (volunteered)".
_MEANS_MISSING = re.compile(rf"[\W\d]*({_NO_ANSWER})(\W+(or )?({_NO_ANSWER}|not sure))*\W*(\(.*\))?", re.I)


def declared_entry(
    column: pd.Series, label: str | None, value_labels: Mapping[Any, str], ranges: Sequence[Mapping[str, Any]]
) -> Entry:
    """What a file says of a column. ``ranges`` run from ``lo`` to ``hi``, which are equal for a single code."""
    values = column.dropna().unique().tolist() if value_labels or ranges else []
    labels = {code_text(code): text.strip() for code, text in value_labels.items() if text.strip()}
    # Among DE and FR, DK is Denmark.
    abbreviated = sum(len(text) == 2 and text.isupper() for text in labels.values()) > 2
    gaps = [
        code
        for code, text in labels.items()
        if _MEANS_MISSING.fullmatch(text) and not (abbreviated and len(text) == 2)
    ]
    for low, high in ((each["lo"], each["hi"]) for each in ranges):
        if low == high:
            gaps.append(code_text(low))
        elif not isinstance(low, str):
            # A codebook has no ranges, so it gets the codes that occur or that another file is likely to hold.
            between = range(ceil(low), floor(high) + 1) if high - low < SHORT_RANGE else ()
            codes = {low, high, *between, *value_labels, *values}
            gaps += map(
                code_text, sorted(c for c in codes if low <= c <= high and (abs(c) < HUGE or c in values))
            )
    others = set(map(code_text, values)) - set(gaps)
    named = sum(labels.get(code, code) != code for code in others)
    is_labelled = named >= LABELLED_SHARE * len(others)
    return Entry(
        str(column.name),
        label=(label or "").strip(),
        kind="category" if is_labelled and len(others) > 2 else "",
        gaps=tuple(dict.fromkeys(gaps)),
        value_labels=tuple(labels.items()) if is_labelled else (),
    )
