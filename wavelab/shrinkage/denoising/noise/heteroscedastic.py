"""Heteroscedastic noise: yᵢ = fᵢ + √vᵢ εᵢ, with a variance v that changes along the record.

The mean square of the finest details, over a run of samples, is v times a gamma variable. We smooth
these local powers by Haar–Fisz thresholding (Fryzlewicz and Nason 2006).

Arrays here have a row per signal.
"""

from typing import NamedTuple

import numpy as np
from scipy.ndimage import correlate1d, maximum_filter1d, median_filter
from scipy.special import gammaincinv, ndtr

from wavelab._checks import Array
from wavelab.shrinkage.denoising.ends import extend
from wavelab.shrinkage.denoising.noise import coloured, constants
from wavelab.shrinkage.denoising.noise.variances import MIN_LENGTH, TINY, Mask, Record
from wavelab.shrinkage.denoising.plain import LOW_THRESHOLD
from wavelab.wavelets import filters

_MOST_RUNS = 2**15  # a longer record has longer runs, to bound the time


class Profile(NamedTuple):
    """How the variance of each signal's noise seems to change."""

    ratio: Array  # each sample's variance over the least
    significant: Mask  # the test finds the change
    convincing: Mask  # and neither a short burst, as of an aliased chirp, nor a texture explains it
    mean_variance: Array  # of the noise, where it changes


def fit(record: Record) -> Profile:
    """Estimate the profile of the variance, and test it."""
    rows, n = record.y.shape
    ratio = variance_profile(record) if n >= MIN_LENGTH else np.ones((rows, 1))
    typical = np.exp(np.log(ratio).mean(axis=1))  # the geometric mean
    largest = ratio.max(axis=1)
    # The loud samples are those whose variance is well above the typical one. For a small change,
    # the cutoff is halfway to the largest on a log scale, so that some samples are still loud.
    cutoff = np.minimum(constants.TOLERANCE * typical, np.sqrt(typical * largest))
    loud = ratio > cutoff[:, None]
    # The second octave has a degree of freedom for every four samples.
    significant = (largest > constants.TOLERANCE) & (loud.sum(axis=1) >= 4 * constants.MIN_DOF)
    if significant.any():
        tested = record.rows(significant)
        significant[significant] = is_heteroscedastic(tested, ratio[significant], loud[significant])
    convincing = significant & (loud.sum(axis=1) >= MIN_LENGTH)
    mean_variance = np.zeros(rows)
    if convincing.any():
        standard = standardised(record.rows(convincing), ratio[convincing])
        mean_variance[convincing] = standard.white.value * ratio.mean(axis=1)[convincing]
        convincing[convincing] = ~is_texture(standard, loud[convincing])
    return Profile(ratio, significant, convincing, mean_variance)


def variance_profile(record: Record) -> Array:
    """The variance of each sample over the least, or one column of ones if it never changes."""
    rows, n = record.y.shape
    run = max(constants.MIN_SAMPLES, n // _MOST_RUNS)
    # The finest level has one degree of freedom for every two samples.
    power = _haar_fisz_smooth(_local_power(record, run), dof=run / 2)
    power /= power.min(axis=1, keepdims=True)
    if power.max() == 1:
        return np.ones((rows, 1))
    return power.repeat(run, axis=1)[:, :n]


def is_heteroscedastic(record: Record, profile: Array, loud: Mask) -> Mask:
    """Whether the noise, and not the signal, is louder where the profile is high.

    The profile comes from the finest octave, which a signal can raise too. Only noise raises the
    second octave by the same factor, and leaves no gaps between peaks or between tones.
    """
    louder, quieter = record.only(loud).octave(2), record.only(~loud).octave(2)
    passed = louder.exceeds(quieter)
    if passed.any():
        standard = standardised(record, profile)
        high, low = standard.only(loud), standard.only(~loud)
        for level in (1, 2):
            passed &= ~high.octave(level).exceeds(low.octave(level), constants.TOLERANCE)
            passed &= ~low.octave(level).exceeds(high.octave(level), constants.TOLERANCE)
    return passed


def is_texture(standard: Record, loud: Mask) -> Mask:
    """Whether the loud part of a standardised record is a rough signal, and not noise.

    It is, if its spectrum rises towards low frequencies, unless the whole record's spectrum levels
    off as that of coloured noise does.
    """
    rises = coloured.slope_tests(standard.only(loud))[1]
    return rises & ~coloured.fit(standard, rises)[1]


def standardised(record: Record, profile: Array) -> Record:
    """A record whose noise is homoscedastic, if the profile is right.

    Dividing the differences, not the samples, keeps a large smooth signal smooth.
    """
    if profile.shape[1] == 1:
        return record
    differences = np.diff(record.y, prepend=record.y[:, :1])
    differences /= np.sqrt(profile)
    return Record(np.cumsum(differences, axis=1, out=differences), record.step)


def _local_power(record: Record, run: int) -> Array:
    """The mean squared finest detail of each run of samples, with jumps and peaks taken out."""
    starts = np.arange(0, record.y.shape[1], run)
    sizes = np.diff(starts, append=record.y.shape[1])
    powers = []
    for wavelet in constants.WAVELETS[1::2]:  # db2 is spoilt less by jumps, and db10 by waves
        psi = filters(wavelet)[1]
        middle = round(float(np.arange(len(psi)) @ psi**2))
        details = correlate1d(record.y, psi, origin=middle - len(psi) // 2, mode="mirror")
        power = np.add.reduceat(np.square(details, out=details), starts, axis=1) / sizes
        # Rounding to a step adds noise with a standard deviation of up to half the step.
        powers.append(np.maximum(power, record.step[:, None] ** 2 / 4 + TINY))

    # A mirror would take noise that rises towards an end for a peak, so pad with the median there.
    half = MIN_LENGTH // constants.MIN_SAMPLES // 2
    padded = np.pad(powers, [(0, 0), (0, 0), (half, half)], "median", stat_length=half - 1)
    medians = median_filter(padded, (1, 1, 2 * half + 1))[..., half:-half]
    power = np.where(medians[0] < medians[1], *powers)

    # Replace the powers that are far above the running median. Beside a step in the variance,
    # compare with the louder side.
    shape, tail = run / 4, 2 * ndtr(-constants.Z_CRITICAL)
    mean = medians.min(axis=0) * shape / gammaincinv(shape, 0.5)
    limit = maximum_filter1d(mean, half) * gammaincinv(shape, 1 - tail**2) / shape
    return np.where(power < limit, power, mean)


def _haar_fisz_smooth(power: Array, dof: float) -> Array:
    """Denoise the powers as the mix does a signal: threshold them, then apply a Wiener filter."""
    ratios, mean = _haar_fisz(power)
    dofs = dof * 2.0 ** np.arange(len(ratios))[:, None, None]

    def chi2(r: Array) -> Array:
        """The likelihood-ratio statistic for two equal variances."""
        return -dofs * np.log1p(-np.minimum(r * r, 1 - 1e-15))

    least = power.min(axis=1, keepdims=True)
    kept = chi2(ratios) > LOW_THRESHOLD**2
    pilot = np.maximum(_inverse_haar_fisz(ratios * kept, mean), least)
    signal_to_noise = chi2(_haar_fisz(pilot)[0])
    gain = signal_to_noise / (signal_to_noise + 1)
    return np.maximum(_inverse_haar_fisz(ratios * gain, mean), least)


def _haar_fisz(power: Array) -> tuple[Array, Array]:
    """The undecimated Haar–Fisz transform of the mirrored powers.

    Two neighbouring means a and b are stored as their mean and as r = (a − b)/(a + b), whose noise
    does not depend on their size.
    """
    a, ratios = extend(power, reflect=True), []
    for j in range(power.shape[1].bit_length() - 1):
        b = np.roll(a, -(2**j), axis=1)
        ratios.append((a - b) / (a + b))
        a = (a + b) / 2
    return np.array(ratios), a


def _inverse_haar_fisz(ratios: Array, a: Array) -> Array:
    for j, r in reversed(list(enumerate(ratios))):
        a = (a * (1 + r) + np.roll(a * (1 - r), 2**j, axis=1)) / 2
    return a[:, : a.shape[1] // 2]
