"""The classical denoisers: one orthogonal transform, one rule, and a threshold for each level."""

import numpy as np

from wavelab._checks import Array
from wavelab.shrinkage.risks import sure
from wavelab.shrinkage.rules import Rule
from wavelab.shrinkage.thresholds import (
    hybrid_threshold,
    minimax_threshold,
    stein_threshold,
    universal_threshold,
)
from wavelab.wavelets import dwt, idwt, level_slices

FIXED = {"universal": universal_threshold, "minimax": minimax_threshold}  # these ignore the data
CLASSICAL = ("sureshrink", "stein", *FIXED)


def threshold_details(
    y: Array, sigma: Array, method: str, rule: Rule, wavelet: str, levels: int
) -> tuple[Array, Array]:
    """The estimate, and the threshold of each level. ``sigma`` is per level, coarse to fine."""
    z = dwt(y, wavelet, levels)
    details = level_slices(len(y), wavelet, levels)[1:]
    if method in FIXED:
        t = FIXED[method](len(y), sigma)
    elif method == "stein":  # one multiple of σ for all levels
        x = np.concatenate([z[j] / s for j, s in zip(details, sigma, strict=True)])
        t = sigma * stein_threshold(x, 1)
    else:
        t = np.array([hybrid_threshold(z[j], s) for j, s in zip(details, sigma, strict=True)])
    # f̂ = W′ĉ, where ĉ = z + H(z, t_j) on level j, and ĉ = z on the scaling coefficients
    for j, t_j in zip(details, t, strict=True):
        z[j] = rule(z[j], t_j)
    return idwt(z, wavelet, levels), t


def unbiased_risk(y: Array, t: float, rule: Rule, wavelet: str, levels: int) -> float | None:
    """SURE per sample, for y with its mean removed, σ = 1 and a t fixed in advance."""
    n = len(y)
    kept = level_slices(n, wavelet, levels)[0].stop
    # At an odd length the details hold a little of the mean, whose noise was removed with it.
    lost = dwt(np.full(n, n**-0.5), wavelet, levels)[kept:] ** 2
    try:
        shrunk = sure(dwt(y, wavelet, levels)[kept:], t, np.sqrt(1 - lost), rule)
    except ValueError:  # the rule jumps
        return None
    # Each coefficient that is kept as it is has H = 0, and so adds σ² = 1.
    return float(shrunk + kept + lost.sum()) / n
