"""The level of the noise along the record: steady, changing, or that of counts."""

import numpy as np
from scipy.ndimage import correlate1d, maximum_filter1d, median_filter
from scipy.special import gammaincinv

from wavelab._checks import Array
from wavelab.shrinkage.denoising.ends import extend
from wavelab.shrinkage.denoising.floors import CLEAR, FEWEST, SLACK, TAIL, TINY, Floors, Record
from wavelab.wavelets import filters

_RUN = 8  # tuned: samples whose finest details are pooled into one local power
_MOST_RUNS = 2**15  # a longer record has longer runs, to bound the time
_MEDIAN = 13  # tuned: runs in the running median. What is loud for under half of them is signal
_KEEP = 3.5  # deviations at which a change of level is kept: the mix's lower threshold


def looks_counted(y: Array) -> np.ndarray:
    """Whether the variance equals the mean, as Poisson's does, in both high and low counts.

    For two Poisson counts with one mean, (a − b)²/(a + b) has expectation 1. That is the power of
    a Haar detail, measured against v = y.
    """
    record = Record(y, y, np.zeros(len(y)))
    local = correlate1d(y, np.ones(_RUN + 1))
    high = local > np.mean(local, axis=1, keepdims=True)
    agree, dof = np.full(len(y), True), np.zeros(len(y))
    for part in (high, ~high):
        with np.errstate(invalid="ignore"):  # 0/0 says nothing, and is left out as NaN
            dispersion = Floors(record.only(part)).wavelets(1)
        dof += dispersion.dof
        agree &= abs(np.log(dispersion.variance)) < np.log(SLACK) / 2 + CLEAR * dispersion.error
    return agree & (dof >= FEWEST)


def changing_level(record: Record) -> tuple[Array | None, np.ndarray]:
    """Each sample's variance over the least, or None if every signal's noise is steady.

    Also which signals have a loud stretch that looks like noise, but is too short to be sure of.
    """
    rows, n = record.x.shape
    dof = np.zeros(rows)
    if n < _RUN * _MEDIAN:
        return None, dof > 0
    run = max(_RUN, n // _MOST_RUNS)
    power = _smooth(_local_power(record, run), run / 2)
    power /= power.min(axis=1, keepdims=True)
    usual, most = np.exp(np.log(power).mean(axis=1)), power.max(axis=1)
    loud = power > np.minimum(SLACK * usual, np.sqrt(usual * most))[:, None]
    # The second octave has a coefficient for every four samples.
    these = (most > SLACK) & (run * loud.sum(axis=1) >= 4 * FEWEST)
    if these.any():
        v, loud = (a[these].repeat(run, axis=1)[:, :n] for a in (power, loud))
        dof[these] = _support(record.rows(these), v, loud)
    changes = dof >= 2 * FEWEST  # tuned: an aliased chirp can mimic noise for a hundred samples
    power[~changes] = 1
    v = power.repeat(run, axis=1)[:, :n] if changes.any() else None
    return v, ~changes & (dof >= FEWEST)


def _support(record: Record, v: Array, loud: np.ndarray) -> Array:
    """The degrees of freedom with which the loud places bear out the level v, or 0 if they do not.

    v was read from the finest octave, which signal can raise too. Only noise raises the next
    octave by the same factor, so that one is the test.
    """
    high, low = (Floors(record.only(part)).octave(2) for part in (loud, ~loud))
    holds = high.exceeds(low) > CLEAR
    if not holds.any():
        return np.zeros(len(v))
    record = record._replace(v=record.v * v)
    louder, quieter = (Floors(record.only(part)) for part in (loud, ~loud))
    high, low = louder.octave(2), quieter.octave(2)
    holds &= np.maximum(high.exceeds(low, SLACK), low.exceeds(high, SLACK)) < CLEAR
    # Noise fills the loud places, with no quiet between peaks and no gaps between tones.
    holds &= quieter.wavelets(1).exceeds(louder.wavelets(1), SLACK) < CLEAR
    holds &= quieter.oscillates(1) | ~louder.oscillates(1)
    return np.where(holds, (high.dof + louder.wavelets(1).dof) / 3, 0)  # octave 1 has twice as many


def _local_power(record: Record, run: int) -> Array:
    """The mean squared finest detail of each run of samples, with jumps and peaks taken out."""
    x, starts = record.x, np.arange(0, record.x.shape[1], run)
    sizes = np.diff(starts, append=x.shape[1])
    used = np.isfinite(np.add.reduceat(record.v, starts, axis=1))
    used |= ~used.any(axis=1, keepdims=True)
    powers = []
    for wavelet in ("db2", "db10"):  # the first is spoilt least by jumps, the second by waves
        g = filters(wavelet)[1]
        middle = round(float(np.arange(len(g)) @ g**2))
        d = correlate1d(x, g, origin=middle - len(g) // 2, mode="mirror")
        power = np.add.reduceat(np.square(d, out=d), starts, axis=1) / sizes
        power = np.maximum(power, record.step[:, None] ** 2 / 4 + TINY)
        powers.append(np.where(used, power, np.mean(power, axis=1, where=used, keepdims=True)))
    half = _MEDIAN // 2
    # A mirror would take noise that rises towards an end for a peak, so pad with the level there.
    padded = np.pad(powers, [(0, 0), (0, 0), (half, half)], "median", stat_length=half - 1)
    medians = median_filter(padded, (1, 1, _MEDIAN))[..., half:-half]
    power, median = np.where(medians[0] < medians[1], *powers), medians.min(axis=0)
    # A power is about Gamma(run/4). Noise taken for signal stays in the estimate, so drop only
    # what is far out, and beside a step in the level go by the louder side.
    shape = run / 4
    mean = median * shape / gammaincinv(shape, 0.5)
    limit = maximum_filter1d(mean, half) * gammaincinv(shape, 1 - TAIL**2) / shape
    return np.where(power < limit, power, mean)


def _smooth(power: Array, dof: float) -> Array:
    """Denoise the powers as the mix does a signal: threshold them, then look again with Wiener."""
    ratios, mean = _fisz(power)
    dofs = dof * 2.0 ** np.arange(len(ratios))[:, None, None]

    def chi2(r: Array) -> Array:
        """The likelihood-ratio statistic of two equal variances."""
        return -dofs * np.log1p(-np.minimum(r * r, 1 - 1e-15))

    least = power.min(axis=1, keepdims=True)
    pilot = np.maximum(_unfisz(ratios * (chi2(ratios) > _KEEP**2), mean), least)
    guide = 4 * chi2(_fisz(pilot)[0])  # tuned: the pilot shows about half of a ratio that it lost
    return np.maximum(_unfisz(ratios * guide / (guide + 1), mean), least)


def _fisz(power: Array) -> tuple[Array, Array]:
    """The undecimated Haar transform of the mirrored powers, in ratios (Haar–Fisz).

    Two neighbouring means a and b are stored as their mean and r = (a − b)/(a + b), whose noise
    does not depend on their size.
    """
    a, ratios = extend(power, reflect=True), []
    for j in range(power.shape[1].bit_length() - 1):
        b = np.roll(a, -(2**j), axis=1)
        ratios.append((a - b) / (a + b))
        a = (a + b) / 2
    return np.array(ratios), a


def _unfisz(ratios: Array, a: Array) -> Array:
    for j, r in reversed(list(enumerate(ratios))):
        a = (a * (1 + r) + np.roll(a * (1 - r), 2**j, axis=1)) / 2
    return a[:, : a.shape[1] // 2]
