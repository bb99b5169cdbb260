"""A mixture model of a short window of samples, some of which may be outliers.

Take nine consecutive samples, in units of σ, and remove their least-squares line. What remains is
modelled as normal, with mean 0 and the covariance

    I + K + τ² diag(s).

I is the noise. K is the signal: nothing, a random walk, a jump, an oscillation or a sharp peak. The
vector s is 1 at each outlier and 0 elsewhere, so an outlier adds an independent N(0, τ²) term. This
is the contaminated normal model of Box and Tiao (1968). The mixture has one component for each K
and each s with at most three outliers.

References
----------
Box, G. E. P. and Tiao, G. C. (1968). A Bayesian approach to some outlier problems. Biometrika 55,
119–129.
"""

from functools import cache
from itertools import combinations, product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import null_space

from wavelab._checks import Array

# These were chosen on the tuning kinds of benchmarks/ordinary.py. Sizes are in units of σ.
WIDTH = 9  # of a window
MOST_OUTLIERS = 3  # in a window
OUTLIER_SD = 10.0  # τ
SIZES = (1, 3, 9)  # the root mean square of a random walk, a jump or an oscillation
BANDS = 8  # an oscillation has a flat spectrum in one of this many equal bands of frequency
PEAK_DECAYS = (0.2, 0.4)  # the factor by which a peak falls with each sample
PEAK_SD = 100.0  # of a peak's height
PEAK_SCATTER = 0.05  # of each sample of a peak about that shape, as a share of its own size
LARGEST_NORM = 40.0  # a larger window is scaled down to this norm, so that the sizes above suffice

_T = np.arange(WIDTH)
_BASIS = null_space([_T**0, _T])  # orthonormal columns, which are orthogonal to every line
_AT_ONCE = 32  # windows, so that their densities fit in the processor's cache


def signal_classes() -> list[list[Array]]:
    """The covariances K, in classes. The members of a class are equally likely."""
    lag = abs(_T[:, None] - _T)
    # A random walk's covariance is min(i, j) = (i + j − |i − j|)/2. The line removes i + j.
    walk = [-lag / 2]
    # A jump beside an end of the window would be the same as an outlier there.
    jumps = [np.outer(after, after) for after in 1.0 * (_T[1:-2, None] < _T)]
    centres = np.pi * (np.arange(BANDS) + 0.5) / BANDS
    oscillations = [[np.sinc(lag / (2 * BANDS)) * np.cos(centre * lag)] for centre in centres]

    classes = [[np.zeros((WIDTH, WIDTH))]]
    for shapes, size in product([walk, jumps, *oscillations], SIZES):
        mean_square = np.mean([np.diag(_BASIS.T @ K @ _BASIS) for K in shapes])
        classes.append([size**2 / mean_square * K for K in shapes])

    # A peak has a sloping side on each hand, which sets it apart from an outlier.
    tops = _T[1:-1]
    peaks = [PEAK_SD * decay ** abs(_T - top) for decay, top in product(PEAK_DECAYS, tops)]
    return [*classes, [np.outer(peak, peak) + np.diag(PEAK_SCATTER * peak) ** 2 for peak in peaks]]


def likelihoods(windows: Array, places: NDArray) -> Array:
    """Compute the likelihood of each window under each kind of component.

    Parameters
    ----------
    windows : ndarray of shape (m, WIDTH)
        The samples, in units of σ.
    places : ndarray of int, of shape (m,)
        The index, within each window, of the sample in question.

    Returns
    -------
    ndarray of shape (m, classes, MOST_OUTLIERS + 1, 2)
        By window, class of K, number of outliers, and whether the sample in question is one. Each
        entry is a mean over the class, and a sum over the sets s of that kind. All the entries of a
        window share an arbitrary factor.
    """
    z = windows @ _BASIS
    z /= np.maximum(np.linalg.norm(z, axis=1, keepdims=True) / LARGEST_NORM, 1)
    i, j = np.triu_indices(z.shape[1])
    products = np.c_[z[:, i] * z[:, j], np.ones(len(z))].astype(np.float32)

    log_density, class_means, kinds = _components()
    classes, covariances = class_means.shape
    result = np.empty((len(z), classes, kinds.shape[-1]))
    for start in range(0, len(z), _AT_ONCE):
        some = slice(start, start + _AT_ONCE)
        density = products[some] @ log_density
        density -= density.max(axis=1, keepdims=True)
        np.exp(np.maximum(density, -60, out=density), out=density)  # underflow would be slow
        by_covariance = density.reshape(len(density), covariances, -1)
        result[some] = class_means @ (by_covariance @ kinds[places[some]])
    return result.reshape(len(z), classes, MOST_OUTLIERS + 1, 2)


class _Components(NamedTuple):
    """Matrices that do not depend on the data."""

    log_density: NDArray  # each component's coefficients of the products zᵢzⱼ, and of 1
    class_means: NDArray  # averages the covariances K within each class
    kinds: NDArray  # for each place, sums the sets s by their number of outliers and their s there


@cache
def _components() -> _Components:
    classes, numbers = signal_classes(), range(MOST_OUTLIERS + 1)
    K, counts = np.concatenate(classes), np.array([len(members) for members in classes])
    s = np.array([np.isin(_T, hit) for number in numbers for hit in combinations(_T, number)])
    noise = np.eye(WIDTH) * (1 + OUTLIER_SD**2 * s[:, None])
    C = _BASIS.T @ (K[:, None] + noise) @ _BASIS  # by K and s

    # The log density of z is −(zᵀC⁻¹z + log det C)/2, up to a constant.
    i, j = np.triu_indices(C.shape[-1])
    quadratic = np.linalg.inv(C)[..., i, j] * np.where(i == j, 1, 2)
    log_density = -np.dstack([quadratic, np.linalg.slogdet(C)[1]]).reshape(-1, len(i) + 1).T / 2

    class_means = np.repeat(np.diag(1 / counts), counts, axis=1)
    has_number = s.sum(axis=1)[:, None] == np.array(numbers)  # by set and number
    is_outlier = np.stack([~s.T, s.T], axis=-1)  # by place and set: no, and yes
    kinds = (has_number[:, :, None] & is_outlier[:, :, None]).reshape(WIDTH, len(s), -1)
    matrices = log_density, class_means, kinds
    return _Components(*(np.ascontiguousarray(matrix, np.float32) for matrix in matrices))
