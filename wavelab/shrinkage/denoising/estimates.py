"""Find the noise of some signals of one length, hand them to a method, and say what was found."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from wavelab._checks import Array
from wavelab.shrinkage.denoising import segments
from wavelab.shrinkage.denoising.classical import FIXED, threshold_details, unbiased_risk
from wavelab.shrinkage.denoising.coefficients import Noise
from wavelab.shrinkage.denoising.ends import extend
from wavelab.shrinkage.denoising.mix import mix
from wavelab.shrinkage.denoising.noise import (
    NEGLIGIBLE,
    SHORTEST,
    Findings,
    find_noise,
    standardise,
    whole_counts,
)
from wavelab.shrinkage.rules import Rule

_TOO_SHORT = "There are too few samples to estimate the noise, so nothing was removed. Give sigma."
_NO_NOISE = "No noise was found, so nothing was removed."
_ALIKE = (
    "Noise and signal cannot be told apart here, so only what is surely noise was removed. "
    "If you know sigma, give it."
)
_ROUGH = (
    "Either the signal is rough or the noise is coloured, so only white noise was removed, if any. "
    "If it is the noise, use noise='coloured'."
)
_UNSTEADY = "The level of the noise changes, but one sigma was used. The default would follow it."
_ALL_NOISE = "Nothing stands out from the noise. If the signal itself looks like noise, give sigma."


@dataclass(frozen=True)
class Settings:
    """The options of `denoise`, checked, and with their defaults filled in."""

    method: str
    noise: str
    wavelets: tuple[str, ...]
    levels: int
    rule: Rule
    ends: str | None
    many: bool  # whether there are enough samples for speed to matter


class Estimates(NamedTuple):
    """The outcome for some signals of a batch. All but the last three have a row for each."""

    f: Array
    sd: Array
    sigma: Array
    sure: Array
    colour: Array
    reflected: np.ndarray
    thresholds: Array
    risk: Array
    weights: Array
    kinds: list[str]
    notes: list[str]


def estimate(y: Array, given: Array | None, settings: Settings) -> Estimates:
    """Work about the mean and in units of the range, so that the answer scales with the data."""
    rows, n = y.shape
    x, scale = standardise(y)
    unit, is_mix = scale[:, None], settings.method == "mix"
    if given is None:
        found = find_noise(y, x, scale, settings.noise, not is_mix or settings.noise == "white")
    else:  # noise far above the range removes no more
        found = Findings.told(np.square(np.minimum(given, unit / NEGLIGIBLE) / unit))
    noise, variance = found.noise, found.noise.variance.mean(axis=1, keepdims=True)
    sure = found.sure[:, None] if is_mix else np.ones((rows, 1))
    active = ((sure * variance)[:, 0] > NEGLIGIBLE**2) & x.any(axis=1) & (settings.levels > 0)

    reflected = np.full((rows, 1), settings.ends == "reflect")
    t, risk = np.zeros((rows, settings.levels)), np.full((rows, 1), np.nan)
    weights = np.zeros((2, len(settings.wavelets), settings.levels))
    f = x  # each row is overwritten by its estimate
    if is_mix:
        for group in segments.groups(rows, n):
            these = group if active[group].all() else group.start + np.flatnonzero(active[group])
            if active[group].any():
                f[these], w, reflected[these, 0] = _mix(
                    x[these], noise[these], found.sure[these], settings
                )
                weights += w.sum(axis=0)
    else:
        for i in np.flatnonzero(active):
            sd = np.sqrt(variance[i, 0])
            g, t_i, r = _classical(x[i] / sd, noise.colour[i], given is not None, settings)
            f[i], t[i], risk[i] = sd * g, t_i * sd * scale[i], r * sd * scale[i] * sd * scale[i]

    flat = active & (f.var(axis=1) < 0.05**2 * variance[:, 0])
    notes = _notes(found, flat, n, is_mix) if given is None else []
    f *= unit
    f += y.mean(axis=1, keepdims=True)
    f[~active] = y[~active]
    counts = whole_counts(y) & is_mix  # even if their noise is not Poisson's
    np.maximum(f, 0, out=f, where=counts[:, None])
    sd = unit * np.sqrt(noise.variance) if given is None else given.copy()
    if found.counts.any():
        np.sqrt(f, out=sd, where=found.counts[:, None])
    sigma = np.hypot.reduce(sd, axis=1, keepdims=True) / np.sqrt(sd.shape[1])
    kinds = _kinds(found)
    return Estimates(f, sd, sigma, sure, noise.colour, reflected, t, risk, weights, kinds, notes)


def _mix(
    x: Array, noise: Noise, sure: Array, settings: Settings
) -> tuple[Array, Array, np.ndarray]:
    """The mix, in units of the noise that is surely there."""
    mean = noise.variance.mean(axis=1, keepdims=True)
    unit = np.sqrt(mean * sure[:, None])
    noise = Noise(np.maximum(noise.variance / mean, NEGLIGIBLE), noise.colour)
    # Single precision is twice as fast, and enough while its rounding stays below σ/1000.
    quietest = unit.min() * np.sqrt(noise.variance.min() * noise.colour.min())
    real = np.float32 if settings.many and quietest > 1e-4 else np.float64
    x /= unit
    f, w, reflected = mix(x, noise, settings.wavelets, settings.levels, settings.ends, real)
    f *= unit
    return f, w, reflected


def _classical(
    x: Array, colour: Array, told: bool, settings: Settings
) -> tuple[Array, Array, float]:
    """The estimate, the thresholds and the risk (or NaN) of one signal, in units of its σ."""
    basis = settings.rule, settings.wavelets[0], settings.levels
    sigmas = np.sqrt(np.pad(colour, (0, settings.levels), "edge")[: settings.levels][::-1])
    reflect = settings.ends == "reflect"
    f, t = threshold_details(extend(x, reflect), sigmas, settings.method, *basis)
    honest = told and settings.method in FIXED and not reflect
    risk = unbiased_risk(x, t[0], *basis) if honest else None
    return f[: len(x)], t, np.nan if risk is None else risk


def _kinds(found: Findings) -> list[str]:
    """Each signal's noise, in words."""
    v, colour = found.noise.variance, found.noise.colour
    spectrum = np.where(np.any(colour != 1, axis=1), "coloured", "white")
    level = np.where(np.ptp(v, axis=1) > 0, ", with a level that changes", " and steady")
    kinds = np.where(v.any(axis=1), np.char.add(spectrum, level), "none")
    return np.where(found.counts, "counts, whose variance is their mean", kinds).tolist()


def _notes(found: Findings, flat: np.ndarray, n: int, is_mix: bool) -> list[str]:
    silent = ~found.noise.variance.any(axis=1)
    cases = {
        _TOO_SHORT if n < SHORTEST else _NO_NOISE: silent,
        _ROUGH: found.rough & ~silent,
        _ALIKE: ((found.sure < 0.8) | found.loud) & ~found.rough & ~silent & is_mix,
        _UNSTEADY: found.unsteady & ~silent,
        _ALL_NOISE: flat & is_mix,
    }
    return [note for note, applies in cases.items() for _ in range(applies.sum())]
