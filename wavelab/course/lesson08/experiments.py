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
    for m in range(levels):  # equation {eq}`08-undecimated-step`, at the depth m + 1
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
    y: Array, wavelet: str, t: float, depth: int, sigma2: Array | float = 1.0
) -> tuple[Array, float]:
    """H(y) and σ² div H(y), for shrinking down to `depth`. sigma2 is each coefficient's σ²."""
    z = udwt(y, wavelet, levels=8)
    v = (z**2 / (t**2 * sigma2)) ** 2
    H, dH = -z * np.exp(-v), (4 * v - 1) * np.exp(-v)  # equation {eq}`08-smooth-rule`
    H[:-depth] = dH[:-depth] = 0
    return iudwt(H, wavelet), share @ np.sum(sigma2 * dH, axis=1)  # {eq}`08-divergence-sum`


# %% blend
def blend(y: Array, eta: Array) -> tuple[Array, Array]:
    """For each weight η, the mix of two candidates and its SURE per sample."""
    H1, b1 = candidate(y, "haar", 3.5, 6)
    H2, b2 = candidate(y, "sym14", 3.5, 6)
    H = np.outer(eta, H1) + np.outer(1 - eta, H2)  # equation {eq}`08-mix-of-two`
    b = eta * b1 + (1 - eta) * b2
    return y + H, (len(y) + 2 * b + np.sum(H**2, axis=1)) / len(y)  # {eq}`08-sure`


# %% pilot
WAVELETS = ["haar", "db2", "sym5", "sym14"]
WHITE = dict.fromkeys(WAVELETS, 1.0)  # the variance of each wavelet's coefficients


def candidates(y: Array, sigma2: dict) -> tuple[Array, Array]:
    """Steps 1 and 2 of {ref}`08-pilot`, for 512 samples."""
    settings = product(WAVELETS, [3.5, 4.8], range(1, 9))
    pairs = [candidate(y, name, t, depth, sigma2[name]) for name, t, depth in settings]
    H, b = zip(*pairs, strict=True)
    return np.array([*H, 0 * y]), np.array([*b, 0])


def pilot(y: Array, sigma2: dict = WHITE) -> tuple[Array, Array]:
    """The pilot estimate, and the total weight of each wavelet in it."""
    H, b = candidates(y, sigma2)
    eta = shrinkage.sure_weights(H @ H.T, b)  # step 3
    return y + eta @ H, eta[:-1].reshape(len(WAVELETS), -1).sum(axis=1)  # step 4


# %% descend
def descend(G: Array, b: Array) -> Array:
    """The weights η ≥ 0 with sum 1 that minimise ηᵀGη + 2bᵀη."""
    eta = np.full(len(b), 1 / len(b))
    for _ in range(5000):
        slope = G @ eta + b  # half the gradient
        i, j = slope.argmin(), np.where(eta > 0, slope, -np.inf).argmax()
        step = (slope[j] - slope[i]) / (G[i, i] - 2 * G[i, j] + G[j, j] + 1e-12)
        eta[[i, j]] += min(step, eta[j]) * np.array([1, -1])
    return eta


# %% wiener
def wiener(
    y: Array, first: Array, wavelet: str, sigma2: Array | float = 1.0
) -> tuple[Array, Array]:
    """The filtered data, and at each place the share of the details that are kept."""
    c2 = udwt(first, wavelet, levels=8) ** 2  # the pilot's squared coefficients
    kappa = c2**2 / (c2**2 + (1.6**2 * sigma2) ** 2)  # equation {eq}`08-gain`
    kappa[0] = 1  # keep the scaling coefficients
    return iudwt(kappa * udwt(y, wavelet, levels=8), wavelet), share[1:] @ kappa[1:]


# %% by_vote
def by_vote(y: Array, sigma2: dict = WHITE) -> Array:
    """The pilot estimate, and then {ref}`08-refinement`."""
    first, weight = pilot(y, sigma2)
    pairs = [wiener(y, first, name, sigma2[name]) for name in WAVELETS]  # step 1
    filtered, kept = zip(*pairs, strict=True)
    kept = uniform_filter1d(kept, 33, mode="wrap") + 1e-6  # step 2
    least = kept.min(axis=0)
    votes = (weight[:, None] + 0.005) * (least / kept) ** 6  # step 3
    average = np.average(filtered, axis=0, weights=votes)
    return first + (1 - least) ** 2 * (average - first)  # step 4


# %% ends
def large(y: Array) -> float:
    """The share of the details that exceed 3σ."""
    return share[1:] @ np.mean(abs(udwt(y, "sym5", levels=8)[1:]) > 3, axis=1)


def periodic_or_reflected(y: Array) -> Array:
    mirrored = np.append(y, y[::-1])
    return by_vote(min(y, mirrored, key=large))[: len(y)]


# %% quietest
def clipped_sd(z: Array, step: float) -> float:
    """The root mean square of the coefficients that sigma clipping keeps."""
    for _ in range(30):
        z = z[abs(z) <= max(3 * np.sqrt(np.mean(z**2)), 1.5 * step)]
    return np.sqrt(np.mean(z**2)) / 0.985  # clipping lowers the sd of normal noise by 1.5%


def quietest(y: Array) -> float:
    """The lowest clipped estimate of σ, from four wavelets and the Fourier basis."""
    step = np.diff(np.unique(y)).min()  # tiny, unless the data were rounded
    taper = np.hanning(len(y))  # fading the ends keeps an oscillation in a few frequencies
    waves = np.fft.rfft(taper * y) / np.sqrt(taper @ taper / 2)
    details = [udwt(y, name, levels=1)[1] for name in WAVELETS]
    return min(clipped_sd(z, step) for z in [*details, np.append(waves.real, waves.imag)])


# %% variances
def variances(Sigma: Array, wavelet: str) -> Array:
    psi = udwt(np.eye(len(Sigma)), wavelet, levels=8)  # psi[:, row, k] is one wavelet
    return np.sum(psi * np.tensordot(Sigma, psi, 1), axis=0)  # {ref}`08-coefficient-variance`


# %% error_sd
def lost_power(z2: Array, c2: Array) -> Array:
    """For each row: the data's power beyond the noise's, where the estimate is small."""
    small = c2 < 2**2
    power = np.sum(small * z2, axis=1) / np.maximum(small.sum(axis=1), 1)
    return small * np.maximum(power - 1.15, 0)[:, None]


def error_sd(y: Array, estimate: Array) -> Array:
    """The standard error at each sample when σ = 1, by {ref}`08-band`."""
    spread = []
    for name in WAVELETS:
        z2, c2 = udwt([y, estimate], name, levels=8) ** 2
        kappa = c2 / (c2 + 1)  # step 1
        if name == "haar":
            kappa *= 0.6 + 0.4 * (share[1:] @ kappa[1:])  # step 2
        error = kappa + lost_power(z2, c2)  # step 3
        error[0] = 1  # the scaling coefficients are kept
        psi = udwt(np.eye(len(estimate)), name, levels=8)
        spread.append(np.sum(error * psi**2, axis=2) @ share)  # step 4
    return np.sqrt(np.min(spread, axis=0))  # step 5
