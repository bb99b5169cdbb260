"""The steps of `denoise`: fit the noise, find outliers, shrink, and fill the gaps.

Arrays here have a row per signal, with the samples in the order of their positions. The work is
done about each signal's mean and in units of its range, so that the answer scales with the data.
"""

from typing import NamedTuple

import numpy as np

from wavelab._checks import Array
from wavelab.shrinkage.denoising.batches import join, standardise
from wavelab.shrinkage.denoising.coefficients import Noise
from wavelab.shrinkage.denoising.methods import Settings, Shrunk, shrink
from wavelab.shrinkage.denoising.noise.choice import NoiseFit
from wavelab.shrinkage.denoising.noise.estimation import fit_noise, spread
from wavelab.shrinkage.denoising.noise.poisson import are_counts
from wavelab.shrinkage.denoising.noise.samples import NEGLIGIBLE
from wavelab.shrinkage.denoising.noise.variances import Mask
from wavelab.shrinkage.denoising.outliers import find_outliers, has_clear_outliers
from wavelab.shrinkage.denoising.positions import average_ties
from wavelab.shrinkage.denoising.uneven import mix_with_spline

_REFILLS = 2  # more rounds of filling the gaps gain nothing at the observed samples


class Estimates(NamedTuple):
    """The outcome for some signals, in the units of the data."""

    shrunk: Shrunk
    sd: Array  # of the noise: one column, or one for each sample
    fit: NoiseFit
    outliers: Mask  # the samples that ``robust`` removed
    outliers_kept: Mask  # whether each signal has clear outliers that were not removed


def estimate(y: Array, x: Array | None, sigma: Array | None, settings: Settings) -> Estimates:
    """Denoise the signals y. The positions x are None if even, and ``sigma`` if unknown."""
    used = ~np.isnan(y)
    if len(y) > 1 and (settings.robust or x is not None or not used.all()):
        sigmas = [None] * len(y) if sigma is None else sigma[:, None]
        return join([estimate(row[None], x, s, settings) for row, s in zip(y, sigmas, strict=True)])

    # From here on, all the rows use the same samples.
    used = used[0]
    outliers = np.full(y.shape, False)
    if settings.robust:
        outliers[0] = _removed_outliers(y, used, sigma, settings)
        used = used & ~outliers[0]
    observed = _columns(y, used)
    scaled, scale, fit = _fit(observed, None if sigma is None else _columns(sigma, used), settings)
    kept = np.full(1, False) if settings.robust else has_clear_outliers(scaled, _sd_bound(fit))

    if settings.method != "mix":  # the classical methods take the robust variance, as published
        bound = fit.variance * fit.bound_ratio[:, None]
        fit = fit._replace(variance=bound, bound_ratio=np.ones(len(y)))
    noise = Noise(fit.variance, fit.colour)
    noiseless = fit.variance.max(axis=1) <= NEGLIGIBLE**2
    if x is not None:
        shrunk = _at_uneven_positions(scaled, x, used, noise, settings)
    elif not used.all():
        shrunk = _with_gaps(scaled, used, noise, settings)
    else:
        shrunk = shrink(scaled, noise, settings)

    # Back to the units of the data.
    f = shrunk.f
    f *= scale
    f += observed.mean(axis=1, keepdims=True)
    if x is None:  # exactly, without the rounding of the change of units
        np.copyto(f, y, where=(noiseless | (settings.levels == 0))[:, None] & used)
    if settings.method == "mix":  # whole counts stay non-negative, even if they are not Poisson's
        np.maximum(f, 0, out=f, where=(are_counts(observed) | fit.poisson)[:, None])
    sd = scale * np.sqrt(spread(fit.variance, used)) if sigma is None else sigma.copy()
    if fit.poisson.any():
        sd = np.sqrt(f, out=np.broadcast_to(sd, f.shape).copy(), where=fit.poisson[:, None])
    unbiased = sigma is not None and used.all() and x is None and not settings.robust
    risk = shrunk.risk * scale[:, 0] * scale[:, 0] if unbiased else np.full(len(y), np.nan)
    shrunk = shrunk._replace(thresholds=shrunk.thresholds * scale, risk=risk)
    return Estimates(shrunk, sd, fit._replace(variance=_extremes(fit.variance)), outliers, kept)


def _fit(y: Array, sigma: Array | None, settings: Settings) -> tuple[Array, Array, NoiseFit]:
    """Complete signals in units of their range, those units, and the noise in the same units."""
    scaled, scale = standardise(y)
    if sigma is None:
        return scaled, scale, fit_noise(y, scaled, scale, settings.asked, settings.allowed)
    sigma = np.minimum(sigma, scale / NEGLIGIBLE)  # noise far above the range removes no more
    return scaled, scale, NoiseFit.known(np.square(sigma / scale))


def _sd_bound(fit: NoiseFit) -> Array:
    """The most noise that there may be. Outliers are judged against it."""
    return np.sqrt(fit.variance * fit.bound_ratio[:, None])


def _removed_outliers(y: Array, observed: Mask, sigma: Array | None, settings: Settings) -> Mask:
    """The outliers of one signal. They can hide each other and raise σ, so we look twice."""
    used = observed.copy()
    for _round in range(2):
        given = None if sigma is None else _columns(sigma, used)
        scaled, _, fit = _fit(_columns(y, used), given, settings)
        found = find_outliers(scaled[0], _sd_bound(fit)[0])
        used[used] = ~found
        if not found.any():
            break
    return observed & ~used


def _with_gaps(y: Array, used: Mask, noise: Noise, settings: Settings) -> Shrunk:
    """Denoise the observed samples y of one signal, and fill in the others.

    The first estimate closes up the gaps. Each later one sees them filled by the one before, as in
    the EM algorithm.
    """
    places = np.arange(len(used))
    shrunk = shrink(y.copy(), noise, settings)
    filled = np.interp(places, places[used], shrunk.f[0])[None]
    for _ in range(_REFILLS):
        filled[:, used] = y
        shrunk = shrink(filled, Noise(spread(noise.variance, used), noise.colour), settings)
        filled = shrunk.f
    return shrunk


def _at_uneven_positions(
    y: Array, x: Array, used: Mask, noise: Noise, settings: Settings
) -> Shrunk:
    """Denoise the observed samples y of one signal, and interpolate at the other positions."""
    shrunk = shrink(y.copy(), noise, settings)
    f = shrunk.f[0]
    if settings.method == "mix" and shrunk.weights.any():
        f, w = mix_with_spline(
            y[0], x[used], f, noise, lambda z: shrink(z[None], noise, settings).f[0]
        )
        shrunk = shrunk._replace(spline_weight=np.array([w]))
    return shrunk._replace(f=np.interp(x, x[used], average_ties(f[None], x[used])[0])[None])


def _columns(values: Array, used: Mask) -> Array:
    return values if used.all() or values.shape[1] == 1 else values.compress(used, axis=1)


def _extremes(variance: Array) -> Array:
    """The least and the largest variance, which are all that the result's words need."""
    return np.c_[variance.min(axis=1), variance.max(axis=1)]
