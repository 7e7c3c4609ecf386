"""Weights named by a short text, as on the command line."""

import re
from typing import Any

from eigenatlas.errors import InputError
from eigenatlas.notes import Setting
from eigenatlas.weights.contiguity import queen, rook
from eigenatlas.weights.matrix import Weights
from eigenatlas.weights.proximity import distance_band, knn

SPEC = re.compile(r"\s*(queen|rook|knn|distance)\s*(?::(.*))?", re.IGNORECASE)
FORMS = "queen, rook, knn:K, distance or distance:LENGTH, as in knn:8 or distance:5000"


def is_spec(text: object) -> bool:
    """Whether ``text`` names a builder, rightly or not, and so is not the path of a file.

    >>> is_spec("knn:8"), is_spec("knn:eight"), is_spec("queen.gal")
    (True, True, False)

    Args:
        text: What the user gave for the weights.

    Returns:
        True if it is for `from_spec` to build or to refuse.
    """
    return isinstance(text, str) and SPEC.fullmatch(text) is not None


def from_spec(spec: str, geo: Any) -> Weights:
    """Build the weights that a text names.

    >>> from_spec("knn:2", [[0, 0], [1, 0], [5, 0]]).description
    '2 nearest neighbours'

    Args:
        spec: ``"queen"``, ``"rook"``, ``"knn:8"``, ``"distance"`` or ``"distance:5000"``. A length after
            the first two, as in ``"queen:0.5"``, is their tolerance.
        geo: A GeoDataFrame, a GeoSeries or an n × 2 array.

    Returns:
        `Weights` with the labels of ``geo``.
    """
    refusal = InputError(
        "The weights (", Setting("weights", argument="spec"), f") must be {FORMS}, not {spec!r}."
    )
    match = SPEC.fullmatch(spec)
    if match is None:
        raise refusal
    name, argument = match[1].lower(), match[2]
    try:
        number: Any = int(argument or "") if name == "knn" else None if argument is None else float(argument)
    except ValueError:
        raise refusal from None
    if name == "knn":
        return knn(geo, number)
    return {"queen": queen, "rook": rook, "distance": distance_band}[name](geo, number)
