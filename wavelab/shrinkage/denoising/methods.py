"""Hand complete, evenly spaced signals with a known noise to the mix or to a classical method."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from wavelab._checks import Array
from wavelab.shrinkage.denoising import segments
from wavelab.shrinkage.denoising.classical import FIXED, threshold_details, unbiased_risk
from wavelab.shrinkage.denoising.coefficients import Noise
from wavelab.shrinkage.denoising.ends import extend
from wavelab.shrinkage.denoising.mix import mix
from wavelab.shrinkage.denoising.noise.samples import NEGLIGIBLE
from wavelab.shrinkage.rules import Rule
from wavelab.wavelets.transform import max_levels


class Settings(NamedTuple):
    """The options of `denoise`, checked, and with their defaults filled in."""

    method: str
    asked: frozenset[str]  # the models of the noise that the user insists on
    allowed: frozenset[str]  # and those that the data may choose
    robust: bool
    wavelets: tuple[str, ...]
    levels: int
    rule: Rule
    ends: str | None
    many: bool  # whether there are enough samples for speed to matter


class Shrunk(NamedTuple):
    """Estimates, and the choices that led to them. Each field has a row per signal."""

    f: Array
    reflected: NDArray[np.bool_]
    weights: Array  # of the mix, by threshold, wavelet and depth
    spline_weight: Array
    thresholds: Array  # of a classical method, from coarse to fine
    risk: Array  # NaN where SURE would be biased


def shrink(y: Array, noise: Noise, settings: Settings) -> Shrunk:
    """Overwrite each row of y, in units of its range, by its estimate."""
    rows, n = y.shape
    result = Shrunk(
        f=y,
        reflected=np.full(rows, settings.ends == "reflect"),
        weights=np.zeros((rows, 2, len(settings.wavelets), settings.levels)),
        spline_weight=np.zeros(rows),
        thresholds=np.zeros((rows, settings.levels)),
        risk=np.full(rows, np.nan),
    )
    levels = min(settings.levels, max_levels(n))  # missing samples may have shortened the record
    variance = noise.variance.mean(axis=1)
    active = (variance > NEGLIGIBLE**2) & y.any(axis=1) & (levels > 0)
    settings = settings._replace(levels=levels)

    if settings.method != "mix":
        for i in np.flatnonzero(active):
            sd = np.sqrt(variance[i])
            f, t, risk = _classical(y[i] / sd, noise.colour[i], settings)
            y[i], result.thresholds[i, -levels:], result.risk[i] = sd * f, sd * t, sd**2 * risk
        return result
    for group in segments.groups(rows, n):
        if active[group].any():
            these = group if active[group].all() else group.start + np.flatnonzero(active[group])
            f, weights, reflected = _mix(y[these], noise[these], settings)
            y[these], result.weights[these, ..., :levels] = f, weights
            result.reflected[these] = reflected
    return result


def _mix(y: Array, noise: Noise, settings: Settings) -> tuple[Array, Array, NDArray[np.bool_]]:
    """The mix, in units of the noise."""
    mean = noise.variance.mean(axis=1, keepdims=True)
    unit = np.sqrt(mean)
    noise = Noise(np.maximum(noise.variance / mean, NEGLIGIBLE), noise.colour)
    # Single precision is twice as fast, and enough while its rounding stays below σ/1000.
    quietest = unit.min() * np.sqrt(noise.variance.min() * noise.colour.min())
    real = np.float32 if settings.many and quietest > 1e-4 else np.float64
    y /= unit
    f, weights, reflected = mix(y, noise, settings.wavelets, settings.levels, settings.ends, real)
    f *= unit
    return f, weights, reflected


def _classical(y: Array, colour: Array, settings: Settings) -> tuple[Array, Array, float]:
    """The estimate, the thresholds and the risk (or NaN) of one signal, in units of its σ."""
    basis = settings.rule, settings.wavelets[0], settings.levels
    sigmas = np.sqrt(np.pad(colour, (0, settings.levels), "edge")[: settings.levels][::-1])
    reflect = settings.ends == "reflect"
    f, t = threshold_details(extend(y, reflect), len(y), sigmas, settings.method, *basis)
    risk = unbiased_risk(y, t[0], *basis) if settings.method in FIXED and not reflect else None
    return f[: len(y)], t, np.nan if risk is None else risk
