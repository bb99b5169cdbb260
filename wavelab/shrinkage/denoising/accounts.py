"""Which account of the floors is best: white noise, filtered noise, or a rough signal?

Each account is a family of spectra. It is fitted to the floors of a dozen bands of frequency by
maximum likelihood, and two accounts are compared by their deviance, −2 log likelihood. A gap of
CLEAR² is clear evidence.

Filtered noise levels off towards frequency 0. A rough signal does not: its power grows as f^(−α),
from α = 1 for pink noise, through 2 for a random walk, to 4 for a walk's integral.

Frequencies are in cycles per sample. Arrays of floors have a row per signal and a column per band.
"""

from functools import cache
from itertools import product
from typing import NamedTuple

import numpy as np

from wavelab._checks import Array
from wavelab.shrinkage.denoising.colour import SHORTEST_COLOURED, octaves
from wavelab.shrinkage.denoising.floors import CLEAR, Floor, Floors

_EXPONENTS = (1, 1.5, 2, 3, 4)
_WHITE_SHARES = np.linspace(0, 1, 11)  # of the power at the Nyquist frequency
_MISFIT = 0.05  # tuned: however long the record, no account is expected to fit more closely
_STOPPED = 1 / 30  # tuned: filters differ in their stop bands, so all floors this low count alike


class Judgement(NamedTuple):
    """What the floors of each signal say."""

    white: Array  # the most white noise that they bear out; infinite if they are flat
    rough: np.ndarray  # they clearly grow towards frequency 0
    filtered: np.ndarray  # filtered noise explains them clearly better than any rough signal


def judge(floors: Floors) -> Judgement:
    """Compare the accounts, and give the signal the benefit of any doubt."""
    bands = _bands(floors.n)
    each = [
        floors.octave(round(-np.log2(high))) if high == 2 * low else floors.band(low, high)
        for low, high in bands
    ]
    measured = Floor(*np.transpose(each, (1, 2, 0)))
    mixed, signal, noise = _spectra(bands)

    # White noise under a rough signal. A share of 1 has no signal, and a share of 0 no noise.
    deviance, level = _fit(measured, mixed)
    shares = np.repeat(_WHITE_SHARES, len(mixed) // len(_WHITE_SHARES))
    refuted = deviance > deviance.min(axis=1, keepdims=True) + CLEAR**2
    rough, some_noise = refuted[:, -1], refuted[:, shares == 0].all(axis=1)
    best = np.take_along_axis(level * shares, deviance.argmin(axis=1, keepdims=True), 1)[:, 0]
    white = np.where(rough, best * some_noise, np.inf)
    if floors.n < SHORTEST_COLOURED:
        return Judgement(white, *np.full((2, len(white)), False))

    # Filtered noise, against a rough signal that may have been through the same filter.
    def stopped(power: Array) -> Array:
        return np.maximum(power, _STOPPED * power[:, [bands.index((1 / 16, 1 / 8))]])

    measured = Floor(stopped(measured.variance), measured.dof)
    as_signal, as_noise = (_fit(measured, stopped(S))[0].min(axis=1) for S in (signal, noise))
    # Chirps raise some bands and not others, as a filter does, but they fill every wavelet level.
    low_pass = floors.wavelets(3).exceeds(floors.wavelets(1)) > CLEAR - 1
    return Judgement(white, rough, low_pass & (as_signal > as_noise + CLEAR**2))


def _fit(measured: Floor, spectra: Array) -> tuple[Array, Array]:
    """The deviance of each spectrum for each signal, and the factor on it that fits best.

    A floor is its expectation times χ²/dof. Signal can only raise it, so a floor that is clearly
    too high is put down to signal: it is left out of the fit, at the price of CLEAR².
    """
    ratio = measured.variance[:, None] / spectra
    dof = 2 / (measured.error[:, None] ** 2 + _MISFIT**2)
    lowest = np.argmin(np.log(ratio) + CLEAR * np.sqrt(2 / dof), axis=-1, keepdims=True)
    level = np.take_along_axis(ratio, lowest, -1)
    for _ in range(3):
        r = ratio / level
        deviance = dof * (r - 1 - np.log(r))
        filled = (r > 1) & (deviance > CLEAR**2)
        level = np.average(ratio, -1, dof * ~filled, keepdims=True)
    return np.where(filled, CLEAR**2, deviance).sum(axis=-1), level[..., 0]


def _bands(n: int) -> tuple[tuple[float, float], ...]:
    """The octaves. If there are samples enough, the finest two are cut into six equal bands."""
    whole = [(0.5 ** (j + 2), 0.5 ** (j + 1)) for j in range(max(3, octaves(n)))]
    cut = [(k / 16, (k + 1) / 16) for k in range(2, 8)]
    return tuple(whole if n < SHORTEST_COLOURED else cut + whole[2:])


@cache
def _spectra(bands: tuple[tuple[float, float], ...]) -> tuple[Array, Array, Array]:
    """Each band's power under: white noise and a rough signal; any such signal; filtered noise."""
    f = np.array([np.linspace(low, high, 17)[1::2] for low, high in bands])
    # A sampled signal's power is aliased, and its law then runs in sin πf.
    laws = [u**-alpha for alpha in _EXPONENTS for u in (2 * f, np.sin(np.pi * f))]
    mixed = np.mean([w + (1 - w) * law for w, law in product(_WHITE_SHARES, laws)], axis=-1)
    butterworth = [
        1 / (1 + (np.tan(np.pi * f) / np.tan(np.pi * cutoff)) ** (2 * order))
        for cutoff, order in product(np.arange(3, 20) / 40, (2, 4, 8))
    ]
    filters = butterworth + [(np.sinc(m * f) / np.sinc(f)) ** 2 for m in range(2, 9)]  # means of m
    ar1 = [1 / (1 + rho**2 - 2 * rho * np.cos(2 * np.pi * f)) for rho in np.arange(2, 19) / 20]
    # Where a filter falls steeply, a floor keeps nearer the geometric mean than the arithmetic.
    signal, noise = (
        np.exp(np.log(S).mean(axis=-1))
        for S in ([F * f**-alpha for F, alpha in product(filters, _EXPONENTS)], filters + ar1)
    )
    return mixed, np.vstack([mixed, signal]), noise
