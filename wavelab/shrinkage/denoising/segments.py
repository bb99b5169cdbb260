"""Work through many samples a few at a time, so that time and memory grow only as n does.

A long signal's fine levels are treated in overlapping blocks, and its coarse levels on a copy that
is 2^COARSE times shorter: its scaling coefficients.
"""

from collections.abc import Iterator

import numpy as np
import pywt
from numpy.lib.stride_tricks import sliding_window_view

from wavelab._checks import Array
from wavelab.shrinkage.denoising.coefficients import Noise

LONG = 2**14  # a longer signal is cut into blocks
BLOCK, MARGIN, LEVELS, COARSE = 2**12, 2**7, 6, 4
_HOP = BLOCK - 2 * MARGIN
_LEAD = 2 * (2**COARSE - 1)  # each step of db2 adds two samples at the front
_DB2 = pywt.Wavelet("db2")
_SQUARED = pywt.Wavelet(filter_bank=np.square(_DB2.filter_bank))  # carries variances


def groups(rows: int, n: int, samples: int = BLOCK) -> list[slice]:
    """Runs of rows that hold about so many samples. A block's worth stays in the CPU's cache."""
    size = max(1, samples // n)
    return [slice(start, start + size) for start in range(0, rows, size)]


def blocks(y: Array, noise: Noise, reflect: bool) -> Iterator[tuple[Array, Noise, slice, slice]]:
    """Each block of one signal and its noise; the part of it to keep, and where that belongs."""
    n = y.shape[1]

    def cut(a: Array) -> Array:
        padding = (MARGIN, MARGIN + -n % _HOP)
        padded = np.pad(a[0], padding, "symmetric") if reflect else np.pad(a[0], padding, "wrap")
        return sliding_window_view(padded, BLOCK)[::_HOP, None]

    variances = cut(noise.variance) if noise.variance.shape[1] > 1 else None
    for i, block in enumerate(cut(y)):
        local = noise if variances is None else Noise(variances[i], noise.colour)
        size = min(_HOP, n - i * _HOP)
        yield block, local, slice(MARGIN, MARGIN + size), slice(i * _HOP, i * _HOP + size)


def coarse(y: Array) -> Array:
    """The scaling coefficients of one signal."""
    return pywt.downcoef("a", y[0], _DB2, level=COARSE)[None]


def coarse_noise(noise: Noise) -> Noise:
    """The noise of the scaling coefficients: the local mean of v, and the coarser octaves of S."""
    v, colour = noise.variance, noise.colour[:, min(COARSE, noise.colour.shape[1] - 1) :]
    if v.shape[1] > 1:
        v = pywt.downcoef("a", v[0], _SQUARED, level=COARSE)[None]
    return Noise(v, colour)


def from_coarse(c: Array, n: int) -> Array:
    """The n samples that these scaling coefficients stand for."""
    return pywt.upcoef("a", c[0], _DB2, level=COARSE)[None, _LEAD : _LEAD + n]


def from_coarse_variance(v: Array, n: int) -> Array:
    """The variances of those samples, if the coefficients have the variances v."""
    step, middle = 2**COARSE, np.argmax(pywt.upcoef("a", [1.0], _DB2, level=COARSE)) - _LEAD
    return np.interp(np.arange(n), middle + step * np.arange(v.shape[1]), v[0] / step)[None]
