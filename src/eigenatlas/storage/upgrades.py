"""Converting the manifests of earlier format versions as they load."""

from collections.abc import Callable
from typing import Any

from eigenatlas.pca.tails import no_tails

Part = dict[str, Any]


def upgraded(content: Part, version: int) -> Part:
    """The content of a manifest of this version, as the current version would have it."""
    for upgrade in UPGRADES[version - 1 :]:
        content = upgrade(content)
    return content


def _to_version_2(content: Part) -> Part:
    """Version 1 had one total for all variables, no codebook, and the limits of normal rows."""
    if content["kind"] == "PCA":
        content["state"]["tails_"] = no_tails().tolist()
    if content["kind"] == "GWPCA":
        _to_version_2(content["state"]["pca_"])
    if content["kind"] != "Model":
        return content
    options = content["options"]
    _to_version_2(options["estimator"])
    columns = options["columns"]
    columns = columns if isinstance(columns, list) else next(iter(columns.values()))
    for step in options["steps"] if isinstance(options["steps"], list) else options["steps"]["tuple"]:
        if step["kind"] == "Rates":
            total = step["options"]["per"]
            step["options"] = {
                "per": {"mapping": [[name, total] for name in columns if name != total]},
                "dropped": [total],
            }
    return content


# The first converts version 1 to version 2.
UPGRADES: list[Callable[[Part], Part]] = [_to_version_2]
