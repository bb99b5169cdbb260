"""Measure the noise beneath a signal, from the noisy samples alone.

White noise has the same power σ² in every coefficient of every orthonormal transform, and signal
only adds to it. So we look at the data in wavelet details, where jumps and peaks are sparse, and
in short-time spectra, where oscillations are. The *floor* of a transform is the mean power of the
coefficients that hold no signal, and we believe the lowest floor.

Arrays here have a row per signal.
"""

from collections.abc import Iterable, Iterator
from functools import cache
from typing import Any, NamedTuple

import numpy as np
import pywt
from numpy.lib.stride_tricks import sliding_window_view
from scipy.fft import rfft
from scipy.ndimage import maximum_filter1d
from scipy.special import fdtr, gammainc, gammaincinv, ndtri

from wavelab._checks import Array

CLEAR = 3.0  # evidence is clear at this many standard errors
TAIL = 0.003  # the chance that noise alone goes so far
SLACK = 1.5  # tuned: floors within this factor agree, since no model of the noise is exact
TINY = 1e-30  # stands for a variance of 0, in data whose range is 1
PROBES = ("haar", "db2", "db4", "db10")  # from the best at jumps to the best at oscillations
FEWEST = 16  # degrees of freedom that fix a variance to a factor of 2, at two standard errors
PIECE, _PIECES = 4096, 8  # a longer signal is sampled in this many pieces of this length


class Floor(NamedTuple):
    """An estimate of a variance for each signal, and its degrees of freedom."""

    variance: Array
    dof: Array

    @property
    def error(self) -> Array:
        """The standard error of the variance's logarithm, as for χ²."""
        return np.sqrt(2 / self.dof)

    def exceeds(self, other: "Floor", factor: float | Array = 1.0) -> Array:
        """By how many standard errors this is above ``factor`` times another: the F test."""
        ratio = self.variance / (factor * other.variance)
        return ndtri(fdtr(self.dof, other.dof, ratio).clip(1e-15, 1 - 1e-15))


def lowest(floors: Iterable[Floor]) -> Floor:
    """The floor with the least upper confidence bound, so that few values cannot win by luck."""
    every = Floor(*np.swapaxes(list(floors), 0, 1))
    best = np.argmin(np.log(every.variance) + CLEAR * every.error, axis=0)
    return Floor(*(np.take_along_axis(a, best[None], 0)[0] for a in every))


class Record(NamedTuple):
    """Signals x, variances v to measure them against, and the step to which each was rounded.

    Each power is divided by what v predicts for it, so a floor of 1 agrees with v. Samples at which
    v is NaN are left out.
    """

    x: Array
    v: Array
    step: Array

    def rows(self, which: np.ndarray) -> "Record":
        """Some of the signals."""
        return self if which.all() else Record(*(a[which] for a in self))

    def only(self, places: np.ndarray) -> "Record":
        """The same, with all other places left out."""
        return self._replace(v=np.where(places, self.v, np.nan))


class Floors:
    """The floors of a record's transforms."""

    def __init__(self, record: Record) -> None:
        self.x, self.v = _pieces(record.x, record.v)
        self.record, self.n = record, self.x.shape[-1]
        self._known: dict[int, list[Floor]] = {}

    def rows(self, which: np.ndarray) -> "Floors":
        """The floors of some of the signals."""
        return self if which.all() else Floors(self.record.rows(which))

    def wavelets(self, level: int) -> Floor:
        """The lowest floor of one undecimated level, counted from the finest."""
        return lowest(self.probes(level))

    def probes(self, level: int) -> list[Floor]:
        """That level's floor in each of `PROBES` that fits."""
        if level not in self._known:
            hop, self._known[level] = max(1, 2**level // 4), []  # closer ones say nearly the same
            for psi in (_wavelet(name, level) for name in PROBES):
                if 2 * len(psi) <= self.n:
                    x, v = self._windows(len(psi), np.s_[::hop])
                    power = np.einsum("...i,i", x, psi) ** 2 / np.einsum("...i,i", v, psi**2)
                    self._known[level].append(self._floor(power, 0.5, 9, hop / 2**level))
        return self._known[level]

    def spectra(self, low: float = 0.0, high: float = 0.5) -> Iterator[Floor]:
        """The floors of short-time spectra between two frequencies in cycles per sample."""
        for doubling in range(4, (self.n - 1).bit_length() + 1):
            m = min(2**doubling, self.n)
            bins = slice(max(2, int(np.ceil(low * m))), int(high * m))  # bins 0 and 1 hold trends
            if bins.stop - bins.start >= 4:
                yield self._spectrum(m, bins, start=0.1)  # tuned: chirps may nearly fill it

    def band(self, low: float, high: float) -> Floor:
        """The floor of a band 1/16 wide, from the shortest windows that give it four bins."""
        return self._spectrum(64, slice(round(64 * low), round(64 * high)))

    def octave(self, level: int) -> Floor:
        """The floor of a level's wavelets, unless spectra see a clearly lower one in its octave."""
        wavelets = self.wavelets(level)
        spectra = lowest([wavelets, *self.spectra(0.5 ** (level + 1), 0.5**level)])
        return Floor(*np.where(wavelets.exceeds(spectra, SLACK) > CLEAR, spectra, wavelets))

    def oscillates(self, level: int) -> np.ndarray:
        """Whether the spectra see clearly beneath a level's wavelets, as between tones."""
        return self.octave(level).variance < self.wavelets(level).variance

    def _windows(self, m: int, starts: Any) -> list[Array]:
        return [sliding_window_view(a, m, axis=-1)[:, :, starts] for a in (self.x, self.v)]

    def _spectrum(self, m: int, bins: slice, start: float = 0.5) -> Floor:
        hann = np.sin(np.pi * (np.arange(m) + 0.5) / m) ** 2
        starts = np.linspace(0, self.n - m, 1 + int(np.ceil(3 * (self.n - m) / m))).astype(int)
        x, v = self._windows(m, starts)
        spectrum = rfft((x - x.mean(axis=-1, keepdims=True)) * hann)[..., bins]
        power = (spectrum.real**2 + spectrum.imag**2) / np.vecdot(v, hann**2)[..., None]
        worth = (self.n - m / 2) / (len(starts) * m / 2)  # the tapers waste half a window
        return self._floor(power, 1, 3, worth, start)

    def _floor(self, power: Array, shape: float, width: int, worth: float, p: float = 0.5) -> Floor:
        """The mean of the powers that have no large one among their ``width`` neighbours.

        Under noise alone a power is σ² Gamma(shape)/shape: the shape is ½ for real coefficients
        and 1 for complex ones. As they overlap, each has only ``worth`` degrees of freedom.
        The search starts from their quantile p. The widths are tuned.
        """
        rows, missing = len(power), np.isnan(power)
        nearby = maximum_filter1d(np.where(missing, 0, power), width)
        nearby = np.where(missing, np.inf, nearby).reshape(rows, -1)
        power = np.where(missing, np.inf, power).reshape(rows, -1)
        k = (p * np.isfinite(power).sum(axis=1)).astype(int)
        variance = np.sort(power)[np.arange(rows), k] * shape / gammaincinv(shape, p) + TINY
        variance, power = np.minimum(variance, 1 / TINY), np.where(power < np.inf, power, 0)
        cut, count = gammaincinv(shape, 1 - TAIL) / shape, np.zeros(rows)
        for _ in range(30):
            # One step of rounding is no signal.
            limit = np.maximum(cut * variance, (1.5 * self.record.step) ** 2)
            quiet = nearby <= limit[:, None]
            before, count = count, np.count_nonzero(quiet, axis=1)
            if np.array_equal(count, before):
                break
            # Cutting off the tail lowers the mean by a known factor.
            z = shape * limit / variance
            mean = np.vecdot(power, quiet) / np.maximum(count, 1) + TINY
            mean *= gammainc(shape, z) / gammainc(shape + 1, z)
            variance = np.where((count != before) & (count > 0), mean, variance)
        return Floor(variance, np.maximum(worth * count, 1))


@cache
def _wavelet(name: str, level: int) -> Array:
    """The samples of one wavelet of a level, with norm 1."""
    return pywt.upcoef("d", [1.0], name, level)


def _pieces(x: Array, v: Array) -> tuple[Array, Array]:
    """Pieces of each row, spread evenly over the places that are not left out."""
    n = x.shape[-1]
    if n <= PIECE:
        return x[:, None], v[:, None]
    count = min(_PIECES, -(-n // PIECE))
    middles = (np.arange(count) + 0.5) / count
    used = np.cumsum(np.isfinite(v[:, ::16]), axis=1)
    starts = 16 * np.array([np.searchsorted(row, middles * row[-1]) for row in used]) - PIECE // 2
    starts = starts.clip(0, n - PIECE)
    x, v = (sliding_window_view(a, PIECE, -1)[np.arange(len(x))[:, None], starts] for a in (x, v))
    v[:, 1:][np.arange(PIECE) < PIECE - np.diff(starts)[..., None]] = np.nan  # count nothing twice
    return x, v
