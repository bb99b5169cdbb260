"""The model of the noise, and the variance that it gives to each undecimated coefficient.

The noise is a stationary process with spectrum S(ω) and variance 1, times √v(i) at sample i.
If v changes slowly, or S is flat, the coefficient of a wavelet ψ has the variance

    (mean of S, weighted by |ψ̂|²) × Σ ψ(i)² v(i).

Arrays here have a row per signal. Coefficients are indexed by signal, wavelet, level (from fine to
coarse) and place.
"""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.fft import irfft, rfft

from wavelab._checks import Array
from wavelab.wavelets.undecimated import responses, shares


@dataclass(frozen=True)
class Noise:
    """The variance v of each sample, and the mean of the spectrum S over each octave.

    Homoscedastic noise needs one column of ``variance``. ``colour`` runs from fine to coarse, and
    its last column serves all coarser octaves too, so white noise needs one column of ones.
    """

    variance: Array
    colour: Array

    def __getitem__(self, rows: Any) -> "Noise":
        return Noise(self.variance[rows], self.colour[rows])


def spectrum_of(colour: Array, n: int) -> Array:
    """The spectrum S at each frequency of a real Fourier transform of n samples."""
    octave = np.log2(n / np.maximum(np.arange(n // 2 + 1), 0.5)).astype(int) - 1
    return colour[:, np.minimum(octave, colour.shape[1] - 1)]


def band_means(colour: Array, power: Array, n: int) -> Array:
    """The mean of the spectrum through each filter, given the filters' squared responses."""
    power = power + 1e-30  # a band may be empty
    return np.tensordot(spectrum_of(colour, n), power / power.sum(axis=-1, keepdims=True), (1, -1))


@dataclass(frozen=True)
class Bank:
    """The detail filters of `udwt` for several wavelets, as frequency responses."""

    n: int
    analysis: NDArray
    synthesis: NDArray
    squares: NDArray  # the responses of the squared wavelets ψ²
    share: NDArray  # 2^(−j): the fraction of level j that one orthogonal transform holds

    def details(self, y: Array) -> Array:
        """The coefficients of each row of y."""
        return irfft(rfft(y.astype(self.share.dtype))[:, None, None] * self.analysis, self.n)

    def variances(self, noise: Noise) -> Array:
        """The variance of each coefficient. If v is constant, one stands for all places."""
        v = noise.variance.astype(self.share.dtype)[:, None, None]
        least = 1e-6 * v.min(axis=-1, keepdims=True)  # for a filter that wraps and cancels itself
        if v.shape[-1] == 1:
            v = v * self.squares[..., :1].real
        else:  # the Fourier transform's rounding must not make a variance negative
            v = np.maximum(irfft(rfft(v) * self.squares, self.n), v.min(axis=-1, keepdims=True) / 2)
        if np.any(noise.colour != 1):
            v *= band_means(noise.colour, abs(self.analysis) ** 2, self.n)[..., None]
        return np.maximum(v, least, out=v)


@lru_cache(maxsize=8)
def bank(wavelets: tuple[str, ...], n: int, levels: int, real: type = np.float64) -> Bank:
    """The filters for a period of n samples, in the precision ``real``."""
    analysis = np.array([responses(n, wavelet, levels)[:0:-1] for wavelet in wavelets])
    share = shares(levels)[:0:-1]
    filters = analysis, analysis.conj() * share[:, None], rfft(irfft(analysis, n) ** 2)
    complex_ = np.result_type(real, np.complex64)
    # Rounding removes values so tiny that they would underflow, which is slow.
    analysis, synthesis, squares = (f.round(15).astype(complex_) for f in filters)
    return Bank(n, analysis, synthesis, squares, share.astype(real))
