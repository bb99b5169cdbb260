"""Coloured noise: stationary, with its own variance in each octave (Johnstone and Silverman 1997).

Octave 1 is the finest: it runs from half the Nyquist frequency up to it. A rough signal also has
more power in each coarser octave: at least twice as much, without end. Filtered noise has a short
memory, so its spectrum levels off. That is the difference which we test.

Arrays here have a row per signal.
"""

from itertools import combinations

import numpy as np

from wavelab._checks import Array
from wavelab.shrinkage.denoising.coefficients import band_means, bank
from wavelab.shrinkage.denoising.noise import constants
from wavelab.shrinkage.denoising.noise.variances import (
    MIN_LENGTH,
    PIECE,
    Mask,
    Record,
    Variance,
    lowest,
)
from wavelab.wavelets.undecimated import shares


def fit(record: Record, which: Mask) -> tuple[Array, Mask, Array]:
    """For the chosen signals: the spectrum over its mean, whether it levels off, and its mean."""
    rows, count = len(which), octave_count(record.pieces.shape[-1])
    spectrum, found = np.ones((rows, count)), np.full(rows, False)
    if which.any() and record.y.shape[1] >= MIN_LENGTH:
        octaves = measure_octaves(record.rows(which))
        spectrum[which], found[which] = smooth_spectrum(octaves), levels_off(octaves)
    variance = np.vecdot(spectrum, shares(count - 1)[::-1])
    return spectrum / variance[:, None], found, variance


def octave_count(n: int) -> int:
    """How many octaves of n samples have enough coefficients to be measured."""
    return max(1, (min(n, PIECE) // constants.MIN_DOF).bit_length() - 1)


def slope_tests(record: Record) -> tuple[Mask, Mask]:
    """Whether the three finest octaves show that the spectrum is flat, and that it rises."""
    if record.y.shape[1] < MIN_LENGTH:
        return np.full(len(record.y), False), np.full(len(record.y), False)

    def rising(first: Variance, *coarser: Variance) -> Mask:
        return np.any([octave.exceeds(first) for octave in coarser], 0)

    # Tones raise some levels of wavelets, and chirps some bands. Coloured noise raises both.
    octaves = [record.octave(level) for level in (1, 2, 3)]  # Fourier bands, if there are tones
    wavelets_only = [lowest(record.by_wavelet(level)) for level in (1, 2, 3)]
    rises = rising(*octaves) & rising(*wavelets_only)
    # Under pink noise the third octave has 4 times the power of the first: test the midpoint, 2.
    flat = octaves[0].exceeds(octaves[2], 1 / 2) & ~rises
    return flat, rises


def measure_octaves(record: Record) -> list[Variance]:
    """The noise's power in each octave, from fine to coarse."""
    levels = range(1, octave_count(record.pieces.shape[-1]) + 1)
    # Tones fill a level of wavelets, but not the short-time spectra. Those are too low where the
    # noise falls steeply within an octave, so they are a bound only together with the next one.
    bounds = np.array([record.octave(level).value for level in levels])
    bounds[:-1] = constants.TOLERANCE * np.maximum(bounds[:-1], bounds[1:])

    filters = bank(constants.WAVELETS, PIECE // 4, len(levels))
    spectrum = np.ones_like(bounds.T)
    for _ in range(2):  # correct for leakage: a short wavelet also passes weaker octaves
        passed = band_means(spectrum, abs(filters.analysis) ** 2, filters.n)
        leak = np.minimum(passed / spectrum[:, None], 1)
        octaves = []
        for j, level in enumerate(levels):
            estimates = enumerate(record.by_wavelet(level))
            least = lowest(Variance(value / leak[:, i, j], dof) for i, (value, dof) in estimates)
            octaves.append(Variance(np.minimum(least.value, bounds[j]), least.dof))
        spectrum = smooth_spectrum(octaves)
    return octaves


def levels_off(octaves: list[Variance]) -> Mask:
    """Whether the power grows from octave to octave, but then significantly more slowly.

    Two rough signals must be ruled out. Under white noise, a rough signal's power grows ever
    faster. Behind a filter it slows, but still doubles with each octave beyond the filter's reach.
    """
    slows, plateau = np.full((2, len(octaves[0].value)), False)
    for j, k in combinations(range(1, len(octaves)), 2):
        growth = (octaves[j].value / octaves[0].value) ** (1 / j)
        has_risen = octaves[j].exceeds(octaves[0])
        below_forecast = octaves[j].exceeds(octaves[k], growth ** (j - k))  # k at the same growth
        slows |= has_risen & below_forecast
        if j + 1 in constants.PLATEAU_OCTAVES:
            plateau |= octaves[j].exceeds(octaves[k], 2.0 ** (j - k))
    return slows & plateau


def smooth_spectrum(octaves: list[Variance]) -> Array:
    """The power in each octave, where the coarse ones are shrunk towards a forecast from the finer.

    A coarse octave has few coefficients and much signal. So the slope of the log spectrum has a
    normal prior, which expects it to flatten. A slope that steepens is put down to the signal.
    """
    logs = [np.log(octave.value) for octave in octaves[:2]]
    for octave in octaves[2:]:
        last = logs[-1] - logs[-2]  # the slope over the last octave
        measured = np.log(octave.value) - logs[-1]
        prior_mean = constants.SLOPE_DECAY * np.clip(last, -np.log(2), np.log(2))
        prior_sd = constants.SLOPE_DECAY * abs(last)
        weight = prior_sd**2 / (prior_sd**2 + octave.log_error**2)
        slope = prior_mean + weight * (measured - prior_mean)
        steepest = np.maximum(last, 0) + np.log(constants.TOLERANCE) / 2
        logs.append(logs[-1] + np.minimum(slope, steepest))
    return np.exp(logs).T
