"""The spectrum of coloured noise, octave by octave.

Octave 1 is the finest: it runs from half the Nyquist frequency up to it.
"""

import numpy as np

from wavelab._checks import Array
from wavelab.shrinkage.denoising.coefficients import band_means, bank
from wavelab.shrinkage.denoising.floors import FEWEST, PIECE, PROBES, SLACK, Floor, Floors, lowest

SHORTEST_COLOURED = 8 * FEWEST  # three octaves can be measured


def octaves(n: int) -> int:
    """How many octaves of n samples have enough coefficients to be measured."""
    return max(1, (min(n, PIECE) // FEWEST).bit_length() - 1)


def spectrum(floors: Floors) -> Array:
    """The noise's power in each octave, from fine to coarse."""
    levels = range(1, octaves(floors.n) + 1)
    probes = [floors.probes(j) for j in levels]
    # Tones fill a wavelet level, but not an octave's floor. That floor is too low where the noise
    # falls steeply within the octave, so it is a bound only together with the next one.
    bounds = np.array([floors.octave(j).variance for j in levels])
    bounds[:-1] = SLACK * np.maximum(bounds[:-1], bounds[1:])
    filters = bank(PROBES, PIECE // 4, len(probes))
    S = np.ones_like(bounds.T)
    for _ in range(2):  # a short wavelet also hears quieter octaves than its own: allow for that
        leak = np.minimum(band_means(S, abs(filters.analysis) ** 2, filters.n) / S[:, None], 1)
        measured = [
            lowest(Floor(p.variance / leak[:, w, j], p.dof) for w, p in enumerate(level))
            for j, level in enumerate(probes)
        ]
        variances = np.minimum([floor.variance for floor in measured], bounds)
        S = np.exp(_steadied(np.log(variances), [floor.error for floor in measured])).T
    return S


def _steadied(measured: Array, errors: list[Array]) -> list[Array]:
    """Coarse octaves have few coefficients and much signal, so their log powers lean on the finer.

    The growth from octave to octave is expected to halve, give or take as much again. That is the
    prior mean, to be weighed with the growth measured. Growth that quickens is mostly signal.
    The prior is tuned.
    """
    logs = list(measured[:2])
    for value, error in zip(measured[2:], errors[2:], strict=True):
        last = logs[-1] - logs[-2]
        expected, doubt = np.clip(last, -1, 1) / 2, abs(last) / 2 + 0.1
        growth = expected + (value - logs[-1] - expected) * doubt**2 / (doubt**2 + error**2)
        logs.append(logs[-1] + np.minimum(growth, np.maximum(last, 0) + np.log(SLACK)))
    return logs
