"""How much less a window's rows are worth than as many independent normal ones."""

import numpy as np

from eigenatlas.arrays import Floats
from eigenatlas.spatial.gwpca.local import fits_around
from eigenatlas.spatial.gwpca.windows import KernelWeighting

PROBES = 256
MOST_NEIGHBOURS = 400


def design_effect(weighting: KernelWeighting, rows: Floats, bandwidth: float) -> float:
    """The factor by which long tails and smoothness raise the variance of a local covariance.

    Both are measured on the first two local components, among the rows around an even sample of sites. The
    factor for tails is their kurtosis over that of normal rows, and that for smoothness is Bartlett's sum of the
    squared autocorrelations.
    """
    sites = weighting.sites
    probes = sites.take(slice(None, None, sites.n // PROBES + 1))
    fits = fits_around(probes.points, weighting, rows, bandwidth, min(2, rows.shape[1]))
    known = np.flatnonzero(~np.isnan(fits.vectors).any(axis=(1, 2)))
    if not len(known):
        return 1.0
    size = float(np.median(fits.sizes[known]))
    count = int(np.clip(size, 2, min(MOST_NEIGHBOURS, sites.n)))
    near = sites.nearest(count, probes.take(known)).rows
    scores = np.array(
        [
            (rows[around] - fits.means[site]) @ fits.vectors[site].T
            for site, around in zip(known, near, strict=True)
        ]
    )
    squares = np.square(scores)
    lengths = squares.sum(axis=2)
    tails = np.mean(np.square(lengths).mean(axis=1) / np.square(lengths.mean(axis=1)).clip(1e-300)) / 2
    scores /= np.sqrt(squares.mean(axis=1, keepdims=True)).clip(1e-150)
    # From differences, because the local mean has taken up most of what the middle of a window shares.
    lagged = 1 - np.square(scores[:, :1] - scores[:, 1:]) / 2
    correlated = (np.square(lagged.mean(axis=0)) - lagged.var(axis=0) / len(lagged)).max(axis=1)
    smoothness = 1 + correlated @ (1 - np.arange(1, count) / size)
    return float(max(tails, 1) * max(smoothness, 1))
