"""Lesson 18: the mathematics that the page shows."""

from collections.abc import Callable, Iterator
from itertools import product

import numpy as np
import pywt
from scipy.fft import dctn, idctn
from scipy.ndimage import gaussian_filter, uniform_filter
from scipy.signal import wiener

import wavelab as wl
from wavelab import shrinkage
from wavelab._checks import Array


# %% dwt2
def dwt2(u: Array, wavelet: str, levels: int) -> Array:
    if levels == 0:
        return u
    c = wl.dwt(wl.dwt(u, wavelet, 1).T, wavelet, 1).T  # one step along the rows, one down
    half = len(c) // 2
    c[:half, :half] = dwt2(c[:half, :half], wavelet, levels - 1)
    return c


def idwt2(c: Array, wavelet: str, levels: int) -> Array:
    if levels == 0:
        return c
    c, half = c.copy(), len(c) // 2
    c[:half, :half] = idwt2(c[:half, :half], wavelet, levels - 1)
    return wl.idwt(wl.idwt(c, wavelet, 1).T, wavelet, 1).T


# %% compress
def in_blocks(transform: Callable, u: Array, side: int) -> Array:
    blocks = u.reshape(len(u) // side, side, -1, side)
    return transform(blocks, axes=(1, 3), norm="ortho").reshape(u.shape)


def compress(u: Array, basis: str, N: int) -> tuple[Array, Array, Array]:
    """All the coefficients, the places of the N largest, and the picture that those rebuild."""
    side = {"cosines": len(u), "block cosines": 8}.get(basis)
    c = in_blocks(dctn, u, side) if side else dwt2(u, basis, 6)
    kept = np.zeros(c.shape, bool)
    kept.flat[np.argpartition(abs(c), -N, axis=None)[-N:]] = True
    return c, kept, in_blocks(idctn, c * kept, side) if side else idwt2(c * kept, basis, 6)


# %% edge
def left_out(c: Array, N: np.ndarray) -> Array:
    """The mean squared error when only the N largest coefficients are kept."""
    return np.cumsum(np.sort(c**2, axis=None))[c.size - 1 - N] / c.size


def edge_errors(N: np.ndarray) -> dict[str, Array]:
    down, across = np.ogrid[:1024, :1024]
    disc = 1.0 * (np.hypot(down - 490, across - 530) < 333)
    c = {name: dwt2(disc, name, 10) for name in ("haar", "sym4")}
    c["cosines"] = dctn(disc, norm="ortho")
    return {name: left_out(c[name], N) for name in c}


# %% by_subband
def subbands(z: Array, levels: int) -> Iterator[Array]:
    """Views of the three subbands of each level, from fine to coarse."""
    for half in len(z) // 2 ** np.arange(1, levels + 1):
        low, high = slice(half), slice(half, 2 * half)
        yield from (z[low, high], z[high, low], z[high, high])


def stein(z: Array, sigma: float) -> float:
    """The soft threshold that minimises SURE, as in lesson 7."""
    z2, j = np.sort(z**2, axis=None), np.arange(1, z.size + 1)
    return np.sqrt(z2[np.argmin(np.cumsum(z2) + (z.size - j) * z2 - 2 * sigma**2 * j)])


def by_subband(y: Array, threshold: Callable) -> Array:
    z = dwt2(y, "sym4", 4)
    for band in subbands(z, 4):
        band[:] = wl.soft(band, threshold(band))
    return idwt2(z, "sym4", 4)


# %% probe
def probe(f: Callable, y: Array, rng: np.random.Generator, eps: float = 0.1) -> tuple[Array, float]:
    """f(y), and an estimate of the divergence of f at y."""
    v, estimate = rng.choice([-1.0, 1.0], y.shape), f(y)
    return estimate, np.sum(v * (f(y + eps * v) - estimate)) / eps


def monte_carlo_sure(y: Array, estimate: Array, df: float, sigma: float) -> float:
    """SURE per pixel."""
    return np.mean((estimate - y) ** 2) - sigma**2 + 2 * sigma**2 * df / y.size


# %% on_trial
def on_trial(y: Array, rule: Callable, eps: float, probes: int) -> tuple[Array, int]:
    """The answers of several probes, and the number of coefficients that pass the threshold."""

    def f(y: Array) -> Array:
        return idwt2(rule(dwt2(y, "sym4", 4), 50), "sym4", 4)

    rng = np.random.default_rng(1)
    answers = [probe(f, y, rng, eps)[1] for _ in range(probes)]
    return np.array(answers), int(np.sum(abs(dwt2(y, "sym4", 4)) > 50))


# %% spun
def spun(y: Array, t: float) -> Array:
    estimates = []
    for k in range(8):
        z = dwt2(np.roll(y, (k, 3 * k), (0, 1)), "haar", 4)
        for band in subbands(z, 4):
            band[:] = shrinkage.garrote(band, t)
        estimates.append(np.roll(idwt2(z, "haar", 4), (-k, -3 * k), (0, 1)))
    return np.mean(estimates, axis=0)


# %% nonlocal_means
def nonlocal_means(y: Array, h: float, sigma: float) -> Array:
    y = y.astype(np.float32)  # for speed
    total, weight = y.copy(), np.ones_like(y)
    for i, j in product(range(-5, 6), repeat=2):
        if (i, j) > (0, 0):  # a pair of pixels shares one weight, so half the offsets will do
            other = np.roll(y, (i, j), (0, 1))
            d2 = uniform_filter((y - other) ** 2, 5, mode="wrap")
            w = np.exp(-np.maximum(d2 - 2 * sigma**2, 0) / h**2)
            total += w * other + np.roll(w * y, (-i, -j), (0, 1))
            weight += w + np.roll(w, (-i, -j), (0, 1))
    return total / weight


# %% tune
BOXES = {  # each has one dial, s; the 25s are σ
    "blur": lambda y, s: gaussian_filter(y, s),
    "sealed": lambda y, s: wiener(y, 5, (25 * s) ** 2),
    "wavelets": lambda y, s: spun(y, 25 * s),
    "non-local means": lambda y, s: nonlocal_means(y, 25 * s, 25),
}
DIAL = [0.25, 0.32, 0.4, 0.5, 0.63, 0.8, 1.0, 1.25, 1.6, 2.0, 2.5, 3.2, 4.0]


def tune(y: Array, box: str) -> Iterator[tuple[Array, float]]:
    """The estimate and its divergence at each setting, all with the same probe."""
    for s in DIAL:
        yield probe(lambda y, s=s: BOXES[box](y, s), y, np.random.default_rng(1))


# %% two_stages
def every_shift(u: Array, wavelet: str) -> tuple[Array, Array]:
    """The undecimated transform: the smooth, and the details by level, direction and place."""
    smooth, *details = pywt.swt2(u, wavelet, 4, trim_approx=True)
    return smooth, np.array(details)


def two_stages(y: Array, sigma: float) -> Array:
    mirrored = np.pad(y, 16, "symmetric")
    smooth, z = every_shift(mirrored, "sym4")
    S = uniform_filter(z**2, (1, 1, 5, 5), mode="wrap")
    pilot = pywt.iswt2([smooth, *z * np.maximum(1 - 1.7 * sigma**2 / S, 0)], "sym4")
    (smooth, z), (_, p) = every_shift(mirrored, "haar"), every_shift(pilot, "haar")
    return pywt.iswt2([smooth, *z * p**2 / (p**2 + sigma**2)], "haar")[16:-16, 16:-16]
