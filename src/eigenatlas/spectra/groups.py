"""Groups that are part of the samples' names."""

import re
from typing import Any

import pandas as pd

from eigenatlas.errors import InputError
from eigenatlas.notes import Setting
from eigenatlas.phrases import listed

_PATTERN = Setting("group_from", argument="regex")


def groups_from(names: Any, regex: str) -> pd.Series:
    """The part of each name that a regular expression finds. A name without it has no group.

    >>> groups_from(["2% RS (G) a", "5% GLU (M) b"], r"% (\\w+)").tolist()
    ['RS', 'GLU']

    Args:
        names: A name for each sample. A Series keeps its labels.
        regex: Searched for anywhere in the name. If it has brackets, the group is what they capture, with
            a space between several captures; otherwise it is the whole match.

    Returns:
        A Series named ``group``, with the labels of ``names``.
    """
    try:
        pattern = re.compile(regex)
    except (re.error, TypeError) as error:
        raise InputError(_PATTERN, f" is no regular expression: {regex!r}, {error}.") from None
    names = names if isinstance(names, pd.Series) else pd.Series(names)

    def group_of(name: object) -> str | None:
        match = pattern.search(str(name))
        parts = () if match is None else match.groups() or (match[0],)
        return " ".join(filter(None, parts)).strip() or None

    distinct = names.dropna().unique().tolist()
    found = {name: group_of(name) for name in distinct}
    if not any(found.values()):
        raise InputError(
            f"The pattern {regex} (",
            _PATTERN,
            ") finds nothing in names such as "
            f"{listed(map(repr, distinct[:3]))}. Change it, or name another column with ",
            Setting("id", argument="names"),
            ".",
        )
    return names.astype(object).map(found).rename("group")
