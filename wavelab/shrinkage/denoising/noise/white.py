"""White noise under a signal that may be rough.

A rough signal, such as a random walk, reaches every coefficient of every transform. The robust
variance then counts signal as noise. The shape of the spectrum can separate the two. At the
frequency u, as a share of the Nyquist frequency, we model the data's power as

    S(u) = σ² (1 + (u₀/u)^α),

which is white noise plus a power law that equals it at the knee u₀. Each coefficient of the cosine
transform is taken to be an independent N(0, S(u)). This is Whittle's (1953) likelihood.

The prior is uniform on log σ, on log u₀, and on a few laws. Beside the powers of 1/u, these are the
spectra of AR(1) processes, which are flat at the Nyquist frequency as noise is.

A short record often fits "all noise" and "a rough signal with little noise" about equally well. To
erase signal is the worse mistake, so each explanation is also weighted by the share of the data's
variance that it leaves to the signal.

Arrays here have a row per signal.
"""

from functools import lru_cache

import numpy as np
from scipy.fft import dct
from scipy.special import ndtri

from wavelab._checks import Array
from wavelab.shrinkage.denoising.ends import extend
from wavelab.shrinkage.denoising.noise import constants
from wavelab.shrinkage.denoising.noise.variances import TINY, Mask, Record
from wavelab.wavelets.undecimated import iudwt, udwt

_KNEES, _BANDS = 24, 64  # the sizes of the grids of u₀ and of u


def fit(record: Record, flat: Mask) -> Array:
    """σ² for each signal. Where the spectrum is known to be flat, it is the robust variance."""
    robust = record.white
    variance = robust.value.copy()
    if not flat.all():
        bound = robust.value * np.exp(robust.log_error)  # one standard error above the estimate
        variance[~flat] = whittle_variance(
            record.pieces[~flat], bound[~flat], record.y.var(axis=1)[~flat]
        )
    return variance


def whittle_variance(pieces: Array, bound: Array, data_variance: Array) -> Array:
    """The weighted posterior median of σ² for each signal, given an upper bound on σ²."""
    pieces = _without_sparse_part(pieces, bound)
    edges, shapes = _spectra(pieces.shape[-1])
    power = np.mean(dct(pieces, norm="ortho") ** 2, axis=1)
    counts = np.diff(edges)

    # For each shape s = S/σ², the likeliest σ² is the mean of power/s. With σ² integrated out,
    # the log posterior of the shape is −½ Σ log(σ² s), up to a constant.
    band_power = np.add.reduceat(power, edges[:-1], axis=1)
    variances = np.vecdot(band_power[:, None], 1 / shapes) / counts.sum() + TINY
    log_posterior = counts.sum() * np.log(variances) + np.log(shapes) @ counts
    log_posterior *= -pieces.shape[1] / 2
    weights = np.exp(log_posterior - log_posterior.max(axis=1, keepdims=True))

    # The signal's share of the variance cannot be measured below its standard error, √(2/n).
    share = 1 - np.minimum(variances, bound[:, None]) / (data_variance[:, None] + TINY)
    weights *= np.maximum(share, np.sqrt(2 / pieces[0].size))

    # The weighted median: sort the shapes by their σ², and stop at half of the weight.
    order = np.argsort(variances, axis=1)
    cumulative = np.take_along_axis(weights, order, 1).cumsum(axis=1)
    middle = np.sum(cumulative < cumulative[:, -1:] / 2, axis=1)
    rows = np.arange(len(order))
    median = variances[rows, order[rows, middle]]
    return np.minimum(constants.CALIBRATION * median, bound)


def _without_sparse_part(y: Array, bound: Array) -> Array:
    """The signals less their jumps and peaks, whose spectrum is that of a rough signal too.

    In each of the levels that hold the frequencies of the fit, the coefficients that are
    significant against the level's own MAD are set to 0.
    """
    levels = int(-np.log2(constants.LOW_FREQUENCIES))
    coefficients = udwt(extend(y, reflect=True), "db2", levels)
    details = coefficients[..., 1:, :]
    size = abs(details)
    mad = np.median(size, axis=-1, keepdims=True) / ndtri(0.75)
    details *= size <= constants.Z_CRITICAL * np.maximum(mad, np.sqrt(bound)[:, None, None, None])
    return iudwt(coefficients, "db2")[..., : y.shape[-1]]


@lru_cache(maxsize=8)
def _spectra(n: int) -> tuple[np.ndarray, Array]:
    """The edges of bands of frequency, and S/σ² in each band for every α and u₀ of the prior."""
    first = max(1, int(constants.LOW_FREQUENCIES * n))
    edges = np.unique(np.linspace(first, n, _BANDS + 1).astype(int))
    u = (edges[:-1] + edges[1:] - 1) / (2 * n)
    # Each law is evaluated in the bands, and then at the two ends of the range of frequencies.
    u = np.append(u, [constants.LOW_FREQUENCIES, 1])
    laws = [u**-alpha for alpha in constants.EXPONENTS]
    laws += [1 / (1 + rho**2 - 2 * rho * np.cos(np.pi * u)) for rho in constants.CORRELATIONS]
    shapes = [
        1 + size * np.array(law)
        for *law, at_lowest, at_nyquist in laws
        for size in np.geomspace(1 / at_lowest, constants.MAX_SIGNAL_TO_NOISE / at_nyquist, _KNEES)
    ]
    return edges, np.array(shapes)
