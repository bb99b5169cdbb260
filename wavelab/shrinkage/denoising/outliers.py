"""Find isolated outliers, by a robust local regression.

A parabola is fitted to the eight samples nearest to each suspect, by least trimmed squares: the two
that fit worst are left out, in case they are outliers too. The suspect is an outlier if it is far
from the parabola, compared both with the noise and with the misfit of its neighbours. So the edge
of a jump, or the top of a peak that is a few samples wide, is no outlier.
"""

from itertools import combinations

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

from wavelab._checks import Array
from wavelab.shrinkage.denoising.noise.samples import NEGLIGIBLE
from wavelab.shrinkage.denoising.noise.variances import PIECE

_NEIGHBOURS, _TRIMMED, _DEGREE = 8, 2, 2
_SUBSETS = np.array(list(combinations(range(_NEIGHBOURS), _NEIGHBOURS - _TRIMMED)))


def find_outliers(y: Array, x: Array | None, sd: Array, alarm: float) -> NDArray[np.bool_]:
    """Which samples are outliers.

    Parameters
    ----------
    y
        Signals in units of their range, a row each.
    x
        The sorted positions of the samples, or None if they are evenly spaced.
    sd
        The standard deviation of the noise: a column, or one for each sample.
    alarm
        The probability that normal noise alone gives a record an outlier (Bonferroni's bound).
    """
    n, found = y.shape[1], np.full(y.shape, False)
    if n <= _NEIGHBOURS:
        return found
    z = -ndtri(alarm / (2 * n))

    # A second difference of white noise has the variance 6σ², and doubles an outlier. A rough
    # signal raises it everywhere, and then hides outliers as more noise would.
    curvature = np.diff(np.pad(y, [(0, 0), (1, 1)], "reflect"), 2)
    np.abs(curvature, out=curvature)
    ratio = curvature[:, :: 1 + n // PIECE] / (sd[:, :: 1 + n // PIECE] + NEGLIGIBLE)
    roughness = np.median(ratio, axis=1, keepdims=True) / ndtri(0.75) / np.sqrt(6)
    scale = np.broadcast_to((sd + NEGLIGIBLE) * np.maximum(roughness, 1), y.shape)
    suspects = np.argwhere(curvature > 1.5 * z * scale)

    for start in range(0, len(suspects), PIECE):  # a few at a time, to bound the memory
        rows, places = suspects[start : start + PIECE].T
        window = np.clip(places - _NEIGHBOURS // 2, 0, n - 1 - _NEIGHBOURS)[:, None]
        window = window + np.arange(_NEIGHBOURS)
        window += window >= places[:, None]
        offsets = window - places[:, None] if x is None else x[window] - x[places, None]
        rises = y[rows[:, None], window] - y[rows, places][:, None]
        error, misfit, leverage = _trimmed_fit(offsets, rises)
        spread = np.maximum(scale[rows, places], misfit) * np.sqrt(1 + leverage)
        found[rows, places] = abs(error) > z * spread
    return found


def _trimmed_fit(offsets: Array, values: Array) -> tuple[Array, Array, Array]:
    """For each row's parabola: its value at 0, its residual sd, and its variance at 0 over σ²."""
    offsets = offsets / np.maximum(abs(offsets).max(axis=1, keepdims=True), np.finfo(float).tiny)
    design = (offsets[..., None] ** np.arange(_DEGREE + 1))[:, _SUBSETS]
    values = values[:, _SUBSETS, None]
    # The slight ridge decides the fit where positions are tied.
    inverse = np.linalg.inv(design.mT @ design + 1e-12 * np.eye(_DEGREE + 1))
    coefficients = inverse @ (design.mT @ values)
    squares = np.sum((values - design @ coefficients) ** 2, axis=(2, 3))
    variance = squares / (_NEIGHBOURS - _TRIMMED - _DEGREE - 1)
    best = np.arange(len(values)), variance.argmin(axis=1)
    return coefficients[best][:, 0, 0], np.sqrt(variance[best]), inverse[best][:, 0, 0]
