"""Error bars: the standard error of the mix's estimate at each sample. It has four parts.

1. The noise that was kept. If a coefficient has the prior N(0, τ²) and noise of variance σ², its
   posterior variance is σ²τ²/(τ² + σ²). With τ read from the estimate's own coefficient, that is σ²
   where the data were kept, and 0 where they were removed.
2. The signal that was lost. Where the estimate's coefficients on a level are small, the data's
   power beyond that of the noise belonged to the signal.
3. The noise that was left in, because a rough signal could have explained it.
4. Over a gap, the error of interpolation.

Each coefficient spreads its variance over the samples as ψ². The wavelet with the least sum is
used, since the estimate favours the sparsest. The record is wrapped round, so the band flares at
ends that differ, where the estimate has data on one side only.

Arrays here have a row per signal, with the samples in the order of their positions.
"""

import numpy as np
from scipy.fft import irfft, rfft

from wavelab._checks import Array
from wavelab.shrinkage.denoising import segments
from wavelab.shrinkage.denoising.coefficients import Noise, bank
from wavelab.shrinkage.denoising.noise.samples import NEGLIGIBLE
from wavelab.shrinkage.denoising.plain import WAVELETS
from wavelab.shrinkage.denoising.positions import average_ties

# These three are tuned.
_HAAR = 0.6  # averaging over shifts leaves this share of Haar's variance, unless all is kept
_SMALL = 2.0  # in σ: a coefficient of the estimate below this has been shrunk
_MARGIN = 0.15  # in σ²: less excess power than this may be an error in σ


def error_sd(
    y: Array, f: Array, sd: Array, colour: Array, share: Array, x: Array | None, levels: int
) -> Array:
    """The standard error of the estimates f of y, in which NaN is a sample that was not used.

    ``sd`` and ``colour`` describe the noise that was removed, which has ``share`` of the variance
    that the noise may have. x holds uneven positions, or is None.
    """
    result, complete = np.empty(f.shape), ~np.isnan(y).any(axis=1)
    for group in segments.groups(complete.sum(), f.shape[1]):
        rows = np.flatnonzero(complete)[group] if not complete.all() else group
        result[rows] = _observed_sd(y[rows], f[rows], sd[rows], colour[rows], share[rows], levels)
    places = np.linspace(0, 1, f.shape[1]) if x is None and not complete.all() else x
    for i in np.flatnonzero(~complete):
        assert places is not None
        used = ~np.isnan(y[i])
        y_i, f_i, sd_i = (a[i, used][None] for a in (y, f, sd))
        observed = _observed_sd(y_i, f_i, sd_i, colour[[i]], share[[i]], levels)[0]
        result[i] = np.interp(places, places[used], observed)
        result[i, ~used] = np.hypot(result[i, ~used], _interpolation_sd(f[i], places, used))
    return result if x is None else average_ties(result, x)


def _interpolation_sd(f: Array, x: Array, used: np.ndarray) -> Array:
    """The error at each unused sample, judged by how well f itself can be bridged so far."""
    n, unit = len(f), np.ptp(f) or 1
    grid = np.interp(np.linspace(0, 1, n), x, f / unit)
    lags = 2 ** np.arange(max(1, (n - 1).bit_length() - 1))
    # The error of carrying a value forward by a lag, and of the mean of two values a lag away.
    carried = [np.mean((grid[lag:] - grid[:-lag]) ** 2) for lag in lags]
    bridged = [
        np.sum((grid[lag:-lag] - (grid[: -2 * lag] + grid[2 * lag :]) / 2) ** 2)
        / max(1, n - 2 * int(lag))
        for lag in lags
    ]

    def at(distance: Array, errors: list) -> Array:
        return np.interp(distance * (n - 1), [0, *lags], np.maximum.accumulate([0, *errors]))

    known, wanted = x[used], x[~used]
    after = np.searchsorted(known, wanted)
    left = abs(wanted - known[np.maximum(after - 1, 0)])
    right = abs(known[np.minimum(after, len(known) - 1)] - wanted)
    # Inside a gap, the variance has the shape of a Brownian bridge's.
    width = left + right + np.finfo(float).tiny
    inside = at(width / 2, bridged) * 4 * (left / width) * (right / width)
    beyond = (after == 0) | (after == len(known))
    return unit * np.sqrt(np.where(beyond, at(left, carried), inside))


def _observed_sd(y: Array, f: Array, sd: Array, colour: Array, share: Array, levels: int) -> Array:
    """For complete records. The work is done in units of each one's largest σ."""
    sd = (sd if np.ptp(sd, axis=1).any() else sd[:, :1]) / np.sqrt(share)
    levels = min(levels, y.shape[1].bit_length() - 1)
    if levels == 0:
        return np.broadcast_to(sd, y.shape)
    sigma = sd.max(axis=1, keepdims=True)
    unit = np.maximum(sigma, NEGLIGIBLE * np.ptp(f, axis=1, keepdims=True)) + np.finfo(float).tiny
    noise = Noise(np.maximum(np.square(sd / unit), NEGLIGIBLE), np.maximum(colour, NEGLIGIBLE))
    variance = _error_variance((y - f[:, :1]) / unit, (f - f[:, :1]) / unit, noise, levels)
    # A Wiener filter that assumes only a share of the noise's variance leaves 1 − share of it in.
    left = (1 - share) ** 2
    variance *= 1 - left
    variance += left * noise.variance
    return sigma * np.sqrt(variance, out=variance)


def _error_variance(y: Array, f: Array, noise: Noise, levels: int) -> Array:
    """For estimates f of y, of which the finest ``levels`` levels were shrunk."""
    n = f.shape[1]
    if n <= segments.LONG:
        return _period(y, f, noise, levels, True)
    variance, whole = np.empty_like(f), levels <= segments.LEVELS
    pairs = zip(*(segments.blocks(a, noise, reflect=False) for a in (y, f)), strict=True)
    for (data, local, keep, place), (estimate, *_) in pairs:
        fine = _period(data, estimate, local, levels if whole else segments.COARSE, whole)
        variance[:, place] = fine[:, keep]
    if not whole:
        coarse = segments.coarse(y), segments.coarse(f), segments.coarse_noise(noise)
        variance += segments.from_coarse_variance(
            _error_variance(*coarse, levels - segments.COARSE), n
        )
    return variance


def _period(y: Array, f: Array, noise: Noise, levels: int, with_scaling: bool) -> Array:
    filters = bank(WAVELETS, f.shape[1], levels)
    s2, unit_s2 = (
        filters.variances(Noise(v, noise.colour)) for v in (noise.variance, np.ones((len(f), 1)))
    )
    data, estimate = filters.details(y) ** 2 / s2, filters.details(f) ** 2 / s2
    kept = estimate / (estimate + 1)
    lost = _lost_power(data, estimate)
    kept[:, 0] *= _HAAR + (1 - _HAAR) * (filters.share @ kept[:, 0])[:, None]
    kept += lost
    # The scaling coefficients are kept. They are as many as the last details, and about as noisy.
    kept[:, :, -1] += with_scaling

    def spread(variances: Array) -> Array:
        return irfft(filters.share @ (rfft(variances) * filters.squares.conj()), filters.n).clip(0)

    # A wide wavelet carries a loud place's error into a quiet one, but finer wavelets take some
    # back. So meet halfway the variance that the local noise alone would give.
    variance = spread(kept * unit_s2) * noise.variance[:, None]
    if noise.variance.shape[1] > 1:
        variance = np.sqrt(variance * spread(kept * s2))
    return variance.min(axis=1)


def _lost_power(data: Array, estimate: Array) -> Array:
    """The signal's power in each coefficient that the estimate left small, over the noise's.

    Both arguments are squared coefficients over their variances. The mean is taken level by level.
    """
    small = estimate < _SMALL**2
    count = np.maximum(small.sum(axis=-1, keepdims=True), 1)
    power = np.sum(data, axis=-1, keepdims=True, where=small) / count
    return small * np.maximum(power - 1 - _MARGIN, 0)
