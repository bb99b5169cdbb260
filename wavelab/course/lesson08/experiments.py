"""Lesson 8: the mathematics that the page shows."""

from itertools import product

import numpy as np
from scipy.ndimage import uniform_filter1d

import wavelab as wl
from wavelab import shrinkage
from wavelab._checks import Array
from wavelab.wavelets import filters, iudwt, udwt


# %% spin
def spin(y: Array, wavelet: str) -> tuple[Array, Array]:
    """The estimate from each of 32 shifts, and the average of the first 1, 2, 3, … of them."""
    t = np.sqrt(2 * np.log(len(y)))  # the universal threshold
    z = wl.dwt([np.roll(y, k) for k in range(32)], wavelet, levels=5)
    details = slice(len(y) // 32, None)
    z[:, details] = wl.hard(z[:, details], t)
    each = np.array([np.roll(row, -k) for k, row in enumerate(wl.idwt(z, wavelet, levels=5))])
    return each, np.cumsum(each, axis=0) / np.arange(1, 33)[:, None]


# %% undecimated
def undecimated(y: Array, wavelet: str, levels: int) -> Array:
    h, g = filters(wavelet)
    rows = [y]
    for m in range(levels):  # split the first row into a smoother one and its details
        moved = np.array([np.roll(rows[0], -k * 2**m) for k in range(len(h))])
        rows = [h @ moved, g @ moved, *rows[1:]]
    return np.array(rows)


# %% invariant
def invariant(y: Array, wavelet: str, levels: int) -> Array:
    z = udwt(y, wavelet, levels)
    z[1:] = wl.hard(z[1:], np.sqrt(2 * np.log(len(y))))  # row 0 holds the scaling coefficients
    return iudwt(z, wavelet)


# %% candidate
share = 0.5 ** np.array([8, 8, 7, 6, 5, 4, 3, 2, 1])  # 2⁻ᵐ for each row of 8 levels


def candidate(
    y: Array, wavelet: str, t: float, depth: int, s2: Array | float = 1.0
) -> tuple[Array, float]:
    """H(y) and σ²b, if the finest `depth` levels are shrunk. s2 is the coefficients' variance."""
    z = udwt(y, wavelet, levels=8)
    x = (z**2 / (t**2 * s2)) ** 2
    H, dH = -z * np.exp(-x), (4 * x - 1) * np.exp(-x)
    H[:-depth] = dH[:-depth] = 0
    return iudwt(H, wavelet), share @ np.sum(s2 * dH, axis=1)


# %% blend
def blend(y: Array, w: Array) -> tuple[Array, Array]:
    """For each weight w, the mix of two candidates and its SURE per sample."""
    H1, b1 = candidate(y, "haar", 3.5, 6)
    H2, b2 = candidate(y, "sym14", 3.5, 6)
    H, b = np.outer(w, H1) + np.outer(1 - w, H2), w * b1 + (1 - w) * b2
    return y + H, (len(y) + 2 * b + np.sum(H**2, axis=1)) / len(y)


# %% pilot
WAVELETS = ["haar", "db2", "sym5", "sym14"]
WHITE = dict.fromkeys(WAVELETS, 1.0)  # the variance of each wavelet's coefficients


def candidates(y: Array, s2: dict) -> tuple[Array, Array]:
    settings = product(WAVELETS, [3.5, 4.8], range(1, 9))
    H, b = zip(*(candidate(y, name, t, d, s2[name]) for name, t, d in settings), strict=True)
    return np.array([*H, 0 * y]), np.array([*b, 0])


def pilot(y: Array, s2: dict = WHITE) -> tuple[Array, Array]:
    """The mix, and the total weight of each wavelet in it."""
    H, b = candidates(y, s2)
    w = shrinkage.sure_weights(H @ H.T, b)
    return y + w @ H, w[:-1].reshape(len(WAVELETS), -1).sum(axis=1)


# %% descend
def descend(G: Array, b: Array) -> Array:
    """The w ≥ 0 with sum 1 that minimises w′Gw + 2b′w."""
    w = np.full(len(b), 1 / len(b))
    for _ in range(5000):
        slope = G @ w + b
        i, j = slope.argmin(), np.where(w > 0, slope, -np.inf).argmax()
        step = (slope[j] - slope[i]) / (G[i, i] - 2 * G[i, j] + G[j, j] + 1e-12)
        w[[i, j]] += min(step, w[j]) * np.array([1, -1])
    return w


# %% wiener
def wiener(y: Array, guide: Array, wavelet: str, s2: Array | float = 1.0) -> tuple[Array, Array]:
    """The filtered data, and at each place the fraction of the details that were kept."""
    p2 = udwt(guide, wavelet, levels=8) ** 2
    a = p2**2 / (p2**2 + (1.6**2 * s2) ** 2)
    a[0] = 1  # keep the scaling coefficients
    return iudwt(a * udwt(y, wavelet, levels=8), wavelet), share[1:] @ a[1:]


# %% by_vote
def by_vote(y: Array, s2: dict = WHITE) -> Array:
    guide, weight = pilot(y, s2)
    filtered, kept = zip(*(wiener(y, guide, name, s2[name]) for name in WAVELETS), strict=True)
    kept = uniform_filter1d(kept, 33, mode="wrap") + 1e-6  # the mean over 33 neighbours
    least = kept.min(axis=0)
    votes = (weight[:, None] + 0.005) * (least / kept) ** 6
    return guide + (1 - least) ** 2 * (np.average(filtered, axis=0, weights=votes) - guide)


# %% ends
def large(y: Array) -> float:
    """The fraction of the details that exceed 3σ."""
    return share[1:] @ np.mean(abs(udwt(y, "sym5", levels=8)[1:]) > 3, axis=1)


def mind_the_ends(y: Array) -> Array:
    mirrored = np.append(y, y[::-1])
    return by_vote(min(y, mirrored, key=large))[: len(y)]


# %% quietest
def floor(z: Array, step: float) -> float:
    """The root mean square of the coefficients that hold only noise."""
    for _ in range(30):
        z = z[abs(z) <= max(3 * np.sqrt(np.mean(z**2)), 1.5 * step)]
    return np.sqrt(np.mean(z**2)) / 0.985  # this cut lowers normal noise by 1.5%


def quietest(y: Array) -> float:
    step = np.diff(np.unique(y)).min()  # tiny, unless the data were rounded
    taper = np.hanning(len(y))  # fading the ends keeps a tone in a few frequencies
    waves = np.fft.rfft(taper * y) / np.sqrt(taper @ taper / 2)
    details = [udwt(y, name, levels=1)[1] for name in WAVELETS]
    return min(floor(z, step) for z in [*details, np.append(waves.real, waves.imag)])


# %% variances
def variances(Sigma: Array, wavelet: str) -> Array:
    psi = udwt(np.eye(len(Sigma)), wavelet, levels=8)  # psi[:, row, k] is one wavelet
    return np.sum(psi * np.tensordot(Sigma, psi, 1), axis=0)


# %% error_sd
def lost_power(z2: Array, c2: Array) -> Array:
    """For each row: the data's power beyond the noise's, where the estimate is small."""
    small = c2 < 2**2
    power = np.sum(small * z2, axis=1) / np.maximum(small.sum(axis=1), 1)
    return small * np.maximum(power - 1.15, 0)[:, None]


def error_sd(y: Array, estimate: Array) -> Array:
    """The standard error at each sample, when σ = 1."""
    spread = []
    for name in WAVELETS:
        z2, c2 = udwt([y, estimate], name, levels=8) ** 2
        a = 2 * c2 / (2 * c2 + 1)
        if name == "haar":
            a *= 0.6 + 0.4 * (share[1:] @ a[1:])
        error = a + lost_power(z2, c2)
        error[0] = 1  # the scaling coefficients are kept
        psi = udwt(np.eye(len(estimate)), name, levels=8)
        spread.append(np.sum(error * psi**2, axis=2) @ share)
    return np.sqrt(np.min(spread, axis=0))
