"""Error bars: the variance of the estimate at each sample.

If a coefficient has the prior N(0, τ²) and noise of variance σ², its posterior variance is
σ²τ²/(τ² + σ²). With τ read from the estimate's own coefficient, that is σ² where the data were
kept, and 0 where they were removed. Each coefficient spreads its variance over the samples as ψ²,
and the wavelet that needs the least is believed, as it is in the estimate. The record is wrapped
round, so the band flares at ends that differ, where the estimate has data on one side only.
"""

import numpy as np
from scipy.fft import irfft, rfft

from wavelab._checks import Array
from wavelab.shrinkage.denoising import segments
from wavelab.shrinkage.denoising.coefficients import Noise, bank
from wavelab.shrinkage.denoising.plain import WAVELETS

# Both tuned. Shrinkage leaves the estimate's coefficients too small to serve as τ. And averaging
# over shifts removes some of Haar's variance, unless every coefficient is kept.
_PRIOR, _HAAR = 3.5, 0.6


def error_variance(f: Array, noise: Noise, levels: int) -> Array:
    """For estimates f, a row each, of which the finest ``levels`` levels were shrunk."""
    n = f.shape[1]
    if n <= segments.LONG:
        return _period(f, noise, levels, True)
    variance, whole = np.empty_like(f), levels <= segments.LEVELS
    for block, local, keep, place in segments.blocks(f, noise, reflect=False):
        fine = _period(block, local, levels if whole else segments.COARSE, whole)
        variance[:, place] = fine[:, keep]
    if not whole:
        coarse = error_variance(
            segments.coarse(f), segments.coarse_noise(noise), levels - segments.COARSE
        )
        variance += segments.from_coarse_variance(coarse, n)
    return variance


def _period(f: Array, noise: Noise, levels: int, with_scaling: bool) -> Array:
    filters = bank(WAVELETS, f.shape[1], levels)
    s2, steady = (
        filters.variances(Noise(v, noise.colour)) for v in (noise.variance, np.ones((len(f), 1)))
    )
    tau2 = _PRIOR * filters.details(f) ** 2
    kept = tau2 / (tau2 + s2)
    kept[:, 0] *= _HAAR + (1 - _HAAR) * (filters.share @ kept[:, 0])[:, None]
    # The scaling coefficients are kept. They are as many as the last details, and about as noisy.
    kept[:, :, -1] += with_scaling

    def spread(variances: Array) -> Array:
        return irfft(filters.share @ (rfft(variances) * filters.squares.conj()), filters.n).clip(0)

    # A wide wavelet carries a loud place's error into a quiet one, but finer wavelets take some
    # back. So meet halfway the variance that the local noise alone would give.
    variance = spread(kept * steady) * noise.variance[:, None]
    if noise.variance.shape[1] > 1:
        variance = np.sqrt(variance * spread(kept * s2))
    return variance.min(axis=1)
