"""The coefficients of a denoised signal, level by level, as a picture needs them."""

from typing import NamedTuple

import numpy as np

from wavelab._checks import Array
from wavelab.wavelets import dwt, idwt, level_slices


class Level(NamedTuple):
    """The detail coefficients of one level. Each array has an entry per coefficient."""

    level: int  # 1 is the finest
    wavelet: str
    positions: Array  # the middle of each wavelet, in samples of the sorted record
    data: Array
    estimate: Array
    threshold: Array  # in the units of the data; NaN if none was applied


def levels_of(y: Array, f: Array, wavelet: str, thresholds: Array, factor: Array) -> list[Level]:
    """The levels of the data y and the estimate f, from coarse to fine.

    A coefficient's threshold is that of its level, times the samples' ``factor`` at its position.
    """
    n, depth = len(y), min(len(thresholds), len(y).bit_length() - 1)
    z, c = dwt(np.array([y, f]), wavelet, depth)
    turn, levels = np.exp(2j * np.pi * np.arange(n) / n), []
    for j, details in zip(range(depth, 0, -1), level_slices(n, wavelet, depth)[1:], strict=True):
        count = details.stop - details.start
        # The record is periodic, so the middle of the first wavelet is a mean of angles.
        psi = idwt(np.arange(n) == details.start, wavelet, depth)
        first = np.angle(psi**2 @ turn) * n / (2 * np.pi)
        positions = np.minimum((first + np.arange(count) * n / count) % n, n - 1)
        order = np.argsort(positions)
        threshold = thresholds[-j] * np.interp(positions[order], np.arange(n), factor)
        levels.append(
            Level(j, wavelet, positions[order], z[details][order], c[details][order], threshold)
        )
    return levels
