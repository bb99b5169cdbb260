"""The discrete wavelet transform d = Wy, square and orthogonal at every length.

Each step filters periodically and halves the signal. A step that meets an odd length transforms
all but the last sample, and carries that one into the next step unchanged. The carried sample
lacks the scale of its neighbours, so a constant leaks into a few details: where that matters,
remove the mean first.
"""

from itertools import pairwise

import numpy as np
import pywt
from numpy.typing import ArrayLike

from wavelab._checks import Array, real_array, signal_array, whole_number
from wavelab.wavelets.banks import orthogonal_wavelet

MAX_MATRIX = 16_384  # W then takes 2 GB


def max_levels(n: int) -> int:
    """The largest depth for n samples: the one that leaves a single scaling coefficient."""
    return (whole_number(n, "n", 1) - 1).bit_length()


def level_slices(n: int, wavelet: str = "db4", levels: int | None = None) -> list[slice]:
    """Where each level sits in `dwt`'s output: the scaling block, then details, coarse to fine.

    The default depth is the last at which the filter still fits the signal, and at least one.

    >>> [(s.start, s.stop) for s in level_slices(8, "haar")]
    [(0, 1), (1, 2), (2, 4), (4, 8)]
    """
    most, length = max_levels(n), orthogonal_wavelet(wavelet).dec_len
    if levels is None:
        levels = min(most, max(1, pywt.dwt_max_level(n, length)))
    elif whole_number(levels, "levels") > most:
        raise ValueError(
            f"levels={levels} is too deep: the largest depth for {n} samples is {most}"
        )
    details = []
    for _ in range(levels):
        details.append(slice(n - n // 2, n))
        n -= n // 2
    return [slice(0, n), *reversed(details)]


def dwt(y: ArrayLike, wavelet: str = "db4", levels: int | None = None) -> Array:
    """Transform along the last axis. The result is as long as y and runs from coarse to fine.

    Each step splits c, which starts as y, into coarser averages and details. With the `filters`
    h and g of length L, and the index m = 2k + l + 1 − L/2 wrapping round:

        c_k ← Σ_l h_l c_m        d_k = Σ_l g_l c_m

    >>> dwt([1, 3, 5, 7], "haar").round(3)
    array([ 8.   , -4.   , -1.414, -1.414])
    """
    c = np.require(signal_array(y, "y"), requirements="W")  # PyWavelets refuses read-only arrays
    scaling, *details = level_slices(c.shape[-1], wavelet, levels)
    bank, d = orthogonal_wavelet(wavelet), np.empty(c.shape)
    for level in reversed(details):
        even = 2 * (level.stop - level.start)
        carried = c[..., even:]
        # c_k ← Σ h_l c_m and d_k = Σ g_l c_m
        c, d[..., level] = pywt.dwt(c[..., :even], bank, "periodization")
        if carried.size:
            c = np.concatenate([c, carried], axis=-1)
    d[..., scaling] = c
    return d


def idwt(d: ArrayLike, wavelet: str = "db4", levels: int | None = None) -> Array:
    """Invert `dwt`: y = W′d.

    Parameters
    ----------
    d : array_like
        Coefficients along the last axis, ordered as `dwt` returns them.
    wavelet : str
        The wavelet that `dwt` was given.
    levels : int, optional
        The depth that `dwt` was given.

    Returns
    -------
    ndarray
        The signal, in the shape of ``d``.

    Warnings
    --------
    The array ``d`` does not record its wavelet or its depth. If either differs from the one given
    to `dwt`, the result is a wrong signal, and no error is raised.

    Examples
    --------
    >>> d = dwt([1, 3, 5, 7], "haar", levels=1)
    >>> idwt(d, "haar", levels=1).round(9)
    array([1., 3., 5., 7.])
    >>> idwt(d, "haar").round(2)  # wrong: the default depth is 2 here
    array([ 4.66,  6.66, -3.83, -1.83])
    """
    d = np.require(signal_array(d, "d"), requirements="W")
    scaling, *details = level_slices(d.shape[-1], wavelet, levels)
    bank, c = orthogonal_wavelet(wavelet), d[..., scaling].copy()
    for level in details:
        half = level.stop - level.start
        carried = c[..., half:]
        # c_m ← Σ_k h_l c_k + g_l d_k, where m = 2k + l + 1 − L/2 as in dwt
        c = pywt.idwt(c[..., :half], d[..., level], bank, "periodization")
        if carried.size:
            c = np.concatenate([c, carried], axis=-1)
    return c


def dwt_matrix(n: int, wavelet: str = "db4", levels: int | None = None) -> Array:
    """The n × n matrix W with ``W @ y == dwt(y)``, for n up to 16,384. Its rows are the basis."""
    n = whole_number(n, "n", 1, MAX_MATRIX)
    W = np.eye(n)
    for i in range(0, n, 256):  # row i is W′e_i; a few rows at a time need no second matrix
        W[i : i + 256] = idwt(W[i : i + 256], wavelet, levels)
    return W


def dwt_covariance(Sigma: ArrayLike, wavelet: str = "db4", levels: int | None = None) -> Array:
    """WΣW′, the covariance of the coefficients of a signal whose covariance is Σ.

    Transforming the rows and then the columns costs O(n²), where matrix products cost O(n³).
    """
    Sigma = real_array(Sigma, "Sigma", ndim=2)
    if Sigma.shape[0] != Sigma.shape[1]:
        raise ValueError(f"Sigma must be square, but its shape is {Sigma.shape}")
    # dwt(A) = AW′, so this is (Σ′W′)′W′ = WΣW′.
    return dwt(dwt(Sigma.T, wavelet, levels).T, wavelet, levels)


def parents(n: int, wavelet: str = "db4", levels: int | None = None) -> np.ndarray:
    """For each coefficient, the index of the one that covers its place one level coarser.

    Scaling coefficients and the coarsest details have no parent, shown as −1.

    >>> parents(8, "haar")
    array([-1, -1,  1,  1,  2,  2,  3,  3])
    """
    details = level_slices(n, wavelet, levels)[1:]
    parent = np.full(n, -1)
    for coarse, fine in pairwise(details):
        k = np.arange(fine.stop - fine.start)
        parent[fine] = np.minimum(coarse.start + k // 2, coarse.stop - 1)
    return parent
