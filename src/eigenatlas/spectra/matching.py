"""Whether new spectra have the axis of a model."""

import numpy as np
import pandas as pd

from eigenatlas.spectra import spacing
from eigenatlas.spectra.axis import Axis
from eigenatlas.spectra.headings import numbered_runs


def has_plain_names(header: Axis) -> bool:
    """Whether the bands were counted because their names hold no axis. Then only names can match them."""
    if not header.counts_bands:
        return False
    runs = numbered_runs(header.columns)
    return not runs or len(runs[0].values) < len(header)


def same_bands(ours: Axis, found: Axis) -> pd.Index | None:
    """The names in ``found`` of our bands, if it is our axis."""
    if len(found) != len(ours) or (ours.unit and found.unit and ours.unit != found.unit):
        return None
    if found.counts_bands and has_plain_names(found):
        return None
    step = spacing.typical_step(ours.values)
    for order in (slice(None), slice(None, None, -1)):
        theirs = found.values[order]
        slack = np.maximum(spacing.rounding(ours.values), spacing.rounding(theirs)) + 1e-3 * step
        errors = theirs - ours.values
        # Rounding errors cancel out over the axis, and a shift of the same size does not.
        if (np.abs(errors) <= slack).all() and abs(errors.mean()) <= 0.02 * step + 2 * errors.std() / len(
            ours
        ) ** 0.5:
            return found.columns[order]
    return None


def mismatch(ours: Axis, found: Axis) -> str:
    """A message on how ``found`` differs from our axis."""
    if ours.unit and found.unit and ours.unit != found.unit:
        cause = "is in another unit"
    elif len(found) != len(ours):
        cause = "is shorter" if len(found) < len(ours) else "is longer"
    elif found.counts_bands and not ours.counts_bands:
        cause = "only counts the bands"
    else:
        errors = np.sort(found.values) - np.sort(ours.values)
        cause = f"is shifted by up to {np.abs(errors).max():.4g} {ours.unit or found.unit}".strip()
    return (
        f"The axis does not match the model's: it {cause}. The model was fitted on {ours.description}, and "
        f"the table has {found.description}. Export the spectra on the model's axis, or fit a new model."
    )
