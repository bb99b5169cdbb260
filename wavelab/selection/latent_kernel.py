"""The two inner loops of `wavelab.selection.moves`, compiled."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.interpolate import CubicHermiteSpline
from scipy.special import log_ndtr

from wavelab._checks import Array
from wavelab.selection._checks import Indices, Mask
from wavelab.selection._compiler import ARITHMETIC, borrowed, cached, inlined
from wavelab.selection.latent import utilities

CERTAIN = 6.5  # beyond this, Φ is within 1e-10 of 1
HOPELESS = -20.0  # below this, Φ is under 1e-88
KNOTS = 32  # to a unit, in the spline for log Φ, which is then right to 1e-9
BLOCK = 32  # samples that `jump` scores before it asks whether a proposal is already lost


def _spline() -> Array:
    """The cubic pieces of log Φ, one in each row, from the highest power down."""
    m = np.arange(HOPELESS * KNOTS, CERTAIN * KNOTS + 2) / KNOTS
    slope = np.exp(-(m**2) / 2 - log_ndtr(m)) / np.sqrt(2 * np.pi)
    return CubicHermiteSpline(np.arange(len(m)), log_ndtr(m), slope / KNOTS).c.T.copy()


SPLINE = _spline()


@inlined
def _log_Phi(m: float) -> tuple[float, float]:
    """log Φ(m) and its derivative, several times faster than by erfc. NaN counts as hopeless."""
    x = (min(m if m > HOPELESS else HOPELESS, CERTAIN) - HOPELESS) * KNOTS
    piece = np.uint32(x)
    a, b, c, d = SPLINE[piece, 0], SPLINE[piece, 1], SPLINE[piece, 2], SPLINE[piece, 3]
    t = x - piece
    return ((a * t + b) * t + c) * t + d, KNOTS * ((3 * a * t + 2 * b) * t + c)


@cached(nogil=True, **ARITHMETIC)
def log_likelihood(Y: Array, z: Indices, sd: Array, slope: Array) -> float:
    """ℓ = Σ log Φ(lead / sd), where a sample's lead is that of its class over the best rival.

    The gradient in Y fills ``slope``, unless that is empty.
    """
    total = 0.0
    for i, own in enumerate(z):
        best, rival = -np.inf if own == 0 else 0.0, 0
        for j in range(1, Y.shape[1] + 1):
            if j != own and Y[i, j - 1] > best:
                best, rival = Y[i, j - 1], j
        value, mills = _log_Phi(((Y[i, own - 1] if own else 0.0) - best) / sd[i])
        total += value
        if len(slope):
            for j in range(1, Y.shape[1] + 1):
                slope[i, j - 1] = mills / sd[i] * ((j == own) - (j == rival))
    return total


class Samples(NamedTuple):
    """The samples as `jump` reads them: in the order of ``row``, and each in units of its sd."""

    row: NDArray[np.uintp]  # each sample's row of the design
    z: NDArray[np.uintp]  # its class
    unit: Array  # 1 / sd
    own: Array  # the utility of its class
    rivals: Array  # classes × samples: the utilities, with −∞ in place of its own

    @classmethod
    def of(cls, Y: Array, z: Indices, sd: Array) -> "Samples":
        """The least leads come first, so that a poor proposal is soon rejected."""
        rivals, rows = np.ascontiguousarray(utilities(Y).T) / sd, np.arange(len(z))
        own, rivals[z, rows] = rivals[z, rows], -np.inf
        row = np.argsort(own - rivals.max(axis=0))
        indices = row.astype(np.uintp), z[row].astype(np.uintp)
        return cls(*indices, 1 / sd[row], own[row], rivals.take(row, axis=1))


@inlined
def _moved_fit(
    samples: Samples, column: Array, change: Array, least: float, d: Array, best: Array
) -> float:
    """ℓ if each utility u_ij gains column_i · change_j. The sum stops once it is below ``least``.

    ``d`` receives the column in the samples' order and units. ``best`` is scratch space.
    """
    row, z, unit, own, rivals = samples
    total = 0.0
    for start in range(0, len(z), BLOCK):
        first, last = np.uintp(start), np.uintp(min(start + BLOCK, len(z)))
        for i in range(first, last):
            d[i], best[i] = column[row[i]] * unit[i], rivals[0, i]
        for j in range(1, len(rivals)):
            for i in range(first, last):
                best[i] = max(best[i], rivals[j, i] + change[j] * d[i])
        for i in range(first, last):
            total += _log_Phi(own[i] + change[z[i]] * d[i] - best[i])[0]
        if total < least:
            break  # no term is positive
    return total


@cached(nogil=True, **ARITHMETIC)
def jump(
    gamma: Mask,
    B: Array,
    samples: Samples,
    D: Array,
    by_size: Array,
    by_column: Array,
    parent: Indices,
    bond: float,
    columns: Indices,
    births: Array,
    log_u: Array,
) -> None:
    """Try to flip each of ``columns`` in turn, and update γ, B and the samples in place.

    Row j of D holds column j of the design. If ``columns[t]`` is out, it is proposed with the
    coefficients ``births[t]``. The four arguments from ``by_size`` on are the prior's `Terms`.
    """
    D, (J, n) = borrowed(D), samples.rivals.shape
    k, change, d, scratch = gamma.sum(), np.zeros(J), np.empty(n), np.empty(n)
    fit = _moved_fit(samples, D[0], change, -np.inf, d, scratch)
    for t, j in enumerate(columns):
        growth, odds = -1 if gamma[j] else 1, by_column[j]
        for other in range(len(gamma) if bond else 0):
            odds += bond * (gamma[other] and (parent[other] == j or parent[j] == other))
        # Accept if log u < Δℓ + Δ log π.
        least = fit + log_u[t] - (by_size[k + growth] - by_size[k] + growth * odds)
        for c in range(1, J):
            change[c] = -B[j, c - 1] if gamma[j] else births[t, c - 1]
        new_fit = _moved_fit(samples, D[j], change, least, d, scratch)
        if new_fit > least:
            for c in range(1, J):
                B[j, c - 1] += change[c]
                for i in range(n):
                    samples.rivals[c, i] += change[c] * d[i]
            for i in range(n):
                samples.own[i] += change[samples.z[i]] * d[i]
            gamma[j], k, fit = not gamma[j], k + growth, new_fit
