"""Keeping and cutting ranges of an axis."""

import re
from collections.abc import Sequence

import numpy as np

from eigenatlas.errors import InputError
from eigenatlas.notes import Setting
from eigenatlas.spectra.axis import Axis
from eigenatlas.spectra.spacing import typical_step

_NUMBER = r"[-+]?\d+(?:\.\d*)?(?:[eE][-+]?\d+)?"
_RANGE = re.compile(rf"(!?)\s*({_NUMBER})?\s*(?::|(?<=\d)\s*[-–](?=\s*\d))\s*({_NUMBER})?")


def select_range(axis: Axis, ranges: str | Sequence[str]) -> Axis:
    """The bands within some ranges of the axis. Filters never reach across what was cut out.

    >>> from eigenatlas.spectra import find_axis
    >>> axis = find_axis([f"{nm} nm" for nm in range(1100, 2301, 2)])
    >>> select_range(axis, "1200:,!1400:1500").description
    '500 bands from 1200 to 2300 nm'

    Args:
        axis: The whole axis.
        ranges: Ranges such as ``"1100:1400,1500:2300"``, with both ends included. One that starts with ``!``
            is cut out instead. An end that is left out is the end of the axis.

    Returns:
        The `Axis` of the bands that are kept.
    """
    text = ranges if isinstance(ranges, str) else ",".join(map(str, ranges))
    kept, cut = [], np.zeros(len(axis), dtype=bool)
    slack = 1e-6 * typical_step(axis.values)
    for part in map(str.strip, text.split(",")):
        match = _RANGE.fullmatch(part)
        if match is None:
            raise InputError(
                Setting("range"),
                f" takes ranges such as 1100:1400,1500:2300, or !1400:1500 to cut one out, not {part!r}.",
            )
        low, high = sorted([float(match[2] or "-inf"), float(match[3] or "inf")])
        inside = (axis.values >= low - slack) & (axis.values <= high + slack)
        if not inside.any():
            hint = (" Give their positions with ", Setting("axis"), ".") if axis.counts_bands else ()
            raise InputError(
                f"The range {part} (", Setting("range"), f") holds none of the {axis.description}.", *hint
            )
        if match[1]:
            cut |= inside
        else:
            kept.append(inside)
    wanted = (np.any(kept, axis=0) if kept else True) & ~cut
    if wanted.sum() < 2:
        raise InputError(
            f"The range {text} (", Setting("range"), f") leaves {wanted.sum()} of the {axis.description}."
        )
    return axis.keep(wanted)
