"""Find isolated outliers, by a robust local regression.

A parabola is fitted to the six samples nearest to each suspect, by least trimmed squares: the one
that fits worst is left out, in case it is an outlier too. The suspect's distance from the parabola
is compared with the noise, or with the parabola's own misfit if that is larger. So the top of a
peak that is several samples wide is no outlier. Benjamini and Hochberg's (1995) rule then bounds
the share of false discoveries.
"""

from itertools import combinations

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import maximum_filter1d
from scipy.special import ndtr, ndtri

from wavelab._checks import Array
from wavelab.shrinkage.denoising.noise.samples import NEGLIGIBLE
from wavelab.shrinkage.denoising.noise.variances import PIECE

_SIDE = 3  # neighbours on each side: the fewest whose median withstands a second outlier
_SUBSETS = np.array(list(combinations(range(2 * _SIDE), 2 * _SIDE - 1)))
_MOST_OUTLIERS = 0.05  # with a larger share of outliers, two often lie in one window
_MISFIT = 1.5  # tuned: a misfit from two degrees of freedom is often too low


def find_outliers(y: Array, x: Array | None, sd: Array, false_share: float) -> NDArray[np.bool_]:
    """Which samples are outliers.

    Parameters
    ----------
    y
        Signals in units of their range, a row each.
    x
        The sorted positions of the samples, or None if they are evenly spaced.
    sd
        The standard deviation of the noise: a column, or one for each sample.
    false_share
        The false discovery rate, under normal noise.
    """
    n, found = y.shape[1], np.full(y.shape, False)
    if n <= 2 * _SIDE:
        return found
    # A low count has a low variance of its own, so judge each sample by the loudest near it.
    sd = maximum_filter1d(sd, 2 * _SIDE + 1) + NEGLIGIBLE
    # A second difference of white noise has the variance 6σ². A rough signal raises it everywhere,
    # and hides outliers as more noise would.
    curvature = np.diff(np.pad(y, [(0, 0), (1, 1)], "reflect"), 2)
    np.abs(curvature, out=curvature)
    curvature /= np.sqrt(6) * sd
    mad = np.median(curvature[:, :: 1 + n // PIECE], axis=1, keepdims=True) / ndtri(0.75)
    roughness = np.maximum(mad, 1)
    # It doubles an outlier, so one of zσ shows as 2z/√6.
    lowest_z = -ndtri(false_share * _MOST_OUTLIERS / 2)
    rows, places = np.nonzero(curvature > 2 * lowest_z / np.sqrt(6) * roughness)
    scale = np.broadcast_to(sd, y.shape)[rows, places] * roughness[rows, 0]

    p = np.ones(len(rows))
    for start in range(0, len(rows), PIECE):  # a few at a time, to bound the memory
        some = slice(start, start + PIECE)
        p[some] = _p_values(y, x, rows[some], places[some], scale[some])

    # In each signal, find the last k at which the k-th lowest p is at most k × false_share / n.
    for row in np.unique(rows[p < false_share]):
        ordered = np.sort(p[rows == row])
        passed = ordered <= false_share * np.arange(1, len(ordered) + 1) / n
        found[row, places[(rows == row) & (p <= ordered[passed].max(initial=-1))]] = True
    return found


def _p_values(y: Array, x: Array | None, rows: NDArray, places: NDArray, scale: Array) -> Array:
    """For each suspect, the chance that noise of this scale puts a sample so far from the fit."""
    window = np.clip(places - _SIDE, 0, y.shape[1] - 1 - 2 * _SIDE)[:, None] + np.arange(2 * _SIDE)
    window += window >= places[:, None]
    offsets = window - places[:, None] if x is None else x[window] - x[places, None]
    offsets = offsets / np.maximum(abs(offsets).max(axis=1, keepdims=True), NEGLIGIBLE)
    rises = y[rows[:, None], window] - y[rows, places][:, None]
    error, misfit, leverage = _trimmed_parabola(offsets, rises)
    z = abs(error) / (np.maximum(scale, _MISFIT * misfit) * np.sqrt(1 + leverage))

    # The edge of a jump agrees with one side. An outlier is far from both, in one direction.
    steps = np.diff(offsets)
    slopes = np.divide(np.diff(rises), steps, out=np.zeros(steps.shape), where=steps > 0)
    level = np.sign(error)[:, None] * (rises - np.median(slopes, axis=1, keepdims=True) * offsets)
    nearer_side = np.median(level.reshape(-1, 2, _SIDE), axis=2).min(axis=1)
    return np.where(nearer_side > abs(error) / 2, 2 * ndtr(-z), 1)


def _trimmed_parabola(offsets: Array, values: Array) -> tuple[Array, Array, Array]:
    """For each row's parabola: its value at 0, its residual sd, and its variance at 0 over σ²."""
    design = offsets[..., None] ** np.arange(3)
    design[offsets[:, 0] * offsets[:, -1] > 0, :, 2] = 0  # at an end, extrapolate only a line
    design = design[:, _SUBSETS]
    values = values[:, _SUBSETS, None]
    # The slight ridge decides the fit where positions are tied.
    inverse = np.linalg.inv(design.mT @ design + 1e-12 * np.eye(3))
    coefficients = inverse @ (design.mT @ values)
    variance = np.sum((values - design @ coefficients) ** 2, axis=(2, 3)) / (_SUBSETS.shape[1] - 3)
    best = np.arange(len(values)), variance.argmin(axis=1)
    return coefficients[best][:, 0, 0], np.sqrt(variance[best]), inverse[best][:, 0, 0]
