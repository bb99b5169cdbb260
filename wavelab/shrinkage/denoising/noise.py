"""Find the model of the noise from the noisy signal itself.

The noise is taken to be white and steady, unless there is clear evidence of counts, of a level
that changes (`level.py`), or of a spectrum that is not flat (`accounts.py`). Where the record
cannot tell noise from signal, only a share of the noise is *sure*, and only that is removed.

Arrays here have a row per signal.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from scipy.ndimage import grey_opening

from wavelab._checks import Array, signal_array
from wavelab.shrinkage.denoising.accounts import judge
from wavelab.shrinkage.denoising.coefficients import Noise
from wavelab.shrinkage.denoising.colour import octaves, spectrum
from wavelab.shrinkage.denoising.floors import CLEAR, TINY, Floor, Floors, Record, lowest
from wavelab.shrinkage.denoising.level import changing_level, looks_counted
from wavelab.wavelets.undecimated import shares

NEGLIGIBLE = 1e-12  # noise this far below the signal is rounding error
SHORTEST = 8  # fewer samples say too little about the noise


@dataclass
class Findings:
    """The model of each signal's noise, in units of its range, and what the evidence showed."""

    noise: Noise
    sure: Array  # the share of the variance that is surely noise
    counts: np.ndarray
    rough: np.ndarray  # the floors grow from octave to octave, and the model does not follow
    unsteady: np.ndarray  # the level changes, and the model does not follow
    loud: np.ndarray  # a short loud stretch may be noise, but is taken for signal

    @classmethod
    def told(cls, variance: Array) -> "Findings":
        """For independent noise of known variance."""
        rows = len(variance)
        return cls(Noise(variance, np.ones((rows, 1))), np.ones(rows), *np.full((4, rows), False))


def estimate_sigma(y: ArrayLike) -> Array:
    """The standard deviation of the white noise in y, or one for each signal of a batch.

    It suits oscillating and quantised signals, on which the usual median of the finest details
    fails. Fewer than 8 samples give 0.

    >>> y = 10 * np.sin(2 * np.arange(4096)) + np.random.default_rng(0).normal(size=4096)
    >>> print(estimate_sigma(y).round(1))
    1.0
    """

    def one(row: Array) -> float:
        if len(row) < SHORTEST:
            return 0.0
        x, scale = standardise(row[None])
        sigma = np.sqrt(_white(Floors(_record(x))).variance[0])
        return scale[0] * sigma * (sigma > NEGLIGIBLE)

    return np.apply_along_axis(one, -1, signal_array(y, "y"))[()]


def standardise(y: Array) -> tuple[Array, Array]:
    """Each signal about its mean and in units of its range, and those units."""
    scale = np.ptp(y, axis=1)
    scale[scale == 0] = 1
    x = y - y.mean(axis=1, keepdims=True)
    x /= scale[:, None]
    return x, scale


def find_noise(y: Array, x: Array, scale: Array, kind: str, steady: bool) -> Findings:
    """The noise of signals y, which `standardise` made into x and ``scale``.

    ``kind`` is "auto", "white" or "coloured". With ``steady``, the model keeps to one level.
    """
    rows, n = x.shape
    found = Findings.told(np.zeros((rows, 1)))
    if n < SHORTEST:
        return found
    record = _record(x)

    # 1. The level along the record. From here on, floors are measured against it.
    counts = whole_counts(y) & (kind != "coloured" and not steady)
    if counts.any():
        counts[counts] = looks_counted(y[counts])
    v = np.ones((rows, 1))
    if not counts.all():
        level, found.loud = changing_level(record)
        if level is not None and steady:
            found.unsteady = level.max(axis=1) > 1
        elif level is not None:
            v, record = level, record._replace(v=record.v * level)
    total = x.var(axis=1) / v.mean(axis=1) + TINY

    # 2. White noise, and how much of it is sure.
    floors = Floors(record)
    white, finest = _white(floors), floors.wavelets(1)
    variance, colour = white.variance, np.ones((rows, octaves(n)))
    oscillating = 1 - variance / finest.variance * np.exp((CLEAR - 1) * white.error)
    found.sure = _trust(np.maximum(finest.variance / total, oscillating), white.dof)
    coloured = np.full(rows, kind == "coloured")
    if n >= 2 * SHORTEST and kind != "coloured":  # the wavelets quickly clear most signals
        these = np.any([abs(floors.wavelets(j).exceeds(white)) > CLEAR for j in (1, 2, 3)], axis=0)
        if these.any():
            most, found.rough[these], coloured[these] = judge(floors.rows(these))
            found.sure[these] *= np.minimum(most / variance[these], 1)

    # 3. A spectrum that is not flat.
    if kind != "white" and coloured.any():
        S = spectrum(floors.rows(coloured))
        power = S @ shares(octaves(n) - 1)[::-1]
        colour[coloured], variance[coloured] = S / power[:, None], power
        sure = _trust(power / total[coloured], finest.dof[coloured])
        found.sure[coloured], found.rough[coloured] = sure if kind == "auto" else 1, False

    v *= np.where(variance > NEGLIGIBLE**2, variance, 0)[:, None]
    if counts.any():
        # A count is an unbiased estimate of its own variance. The 0.1 only keeps that above 0.
        v = np.where(counts[:, None], (y + 0.1) / scale[:, None] / scale[:, None], v)
        colour[counts], found.sure[counts], found.counts = 1, 1, counts
        found.rough[counts] = found.loud[counts] = False
    found.noise = Noise(v, colour)
    return found


def whole_counts(y: Array) -> np.ndarray:
    """Which signals hold only whole numbers that are not negative."""
    return (y.min(axis=1) >= 0) & (y.max(axis=1) < 2**53) & np.all(y == np.rint(y), axis=1)


def _white(floors: Floors) -> Floor:
    """The lowest floor of any transform."""
    white = lowest([floors.wavelets(1), *floors.spectra()])
    # The lower of two independent estimates is low by 1/√π standard errors.
    return Floor(white.variance * np.exp(white.error / np.sqrt(np.pi)), white.dof)


def _trust(dense: Array, dof: Array) -> Array:
    """How far to believe that a floor is noise, from 0 to 1.

    A few chirps can fill every transform of a short record, and pass for noise. ``dense`` is near 1
    when no wavelet finds the signal sparse, and then the floor needs many degrees of freedom.
    The form and the numbers are tuned.
    """
    return 1 / (1 + (300 * np.minimum(dense, 1) ** 2 / dof) ** 4)


def _record(x: Array) -> Record:
    """Leave out padding and clipped stretches, and find the step of coarsely rounded data.

    Both repeat values exactly, which noise never does. Rounded noise also flickers between two
    values. The counts and lengths that tell the two apart are tuned.
    """
    v, steps = np.broadcast_to(1.0, x.shape), np.zeros(len(x))
    still = np.c_[x[:, 1:] == x[:, :-1], np.full(len(x), True)]
    for i in np.flatnonzero(still[:, :-1].mean(axis=1) >= 0.05):
        change = np.diff(x[i], append=x[i, -1])
        step = np.min(abs(change), where=~still[i], initial=1)
        single = (np.sign(change) * (abs(change) < 1.5 * step)).astype(np.int8)
        flickers = np.sum(single[1:] * single[:-1] < 0)  # a step up and straight down, or reverse
        if flickers >= max(3, 0.005 * len(change)):
            steps[i] = step
            continue
        live = grey_opening(~grey_opening(still[i], 8), 32)
        if live.sum() >= max(64, len(live) / 4):
            v = np.require(v, requirements="W")
            v[i, ~live] = np.nan
    return Record(x, v, steps)
