"""The default denoiser, written plainly: translation-invariant estimates, mixed by SURE.

1. Each wavelet, threshold and depth gives a candidate y + H_k(y).
2. SURE of a weighted mean of the candidates is quadratic in the weights. Its minimum over weights
   that are non-negative and sum to 1 gives the *pilot*.
3. The pilot's coefficients, being far less noisy, decide afresh which of the data's to keep: an
   empirical Wiener filter.
4. At each place, the wavelet that needs the fewest coefficients has the largest vote.

`mix.py` computes the same thing faster, and the tests hold the two together. The constants here
have no derivation: they were tuned by simulation.
"""

import numpy as np
from numpy.typing import ArrayLike
from scipy.ndimage import uniform_filter1d
from scipy.optimize import nnls

from wavelab._checks import Array, positive, real_array
from wavelab.shrinkage.rules import smooth_hard
from wavelab.wavelets.undecimated import iudwt, shares, udwt

WAVELETS = ("haar", "db2", "sym5", "sym14")  # from the best at jumps to the best at oscillations
LOW_THRESHOLD = 3.5  # in standard deviations
NEARBY = 33  # the samples over which a wavelet's sparsity is judged


def plain_mix(y: ArrayLike, sigma: ArrayLike, levels: int) -> Array:
    """`denoise` with periodic ends, for independent noise with one σ, or one for each sample.

    >>> f = np.repeat([0.0, 8.0], 64)
    >>> y = f + np.random.default_rng(0).normal(size=128)
    >>> print(np.mean((plain_mix(y, sigma=1, levels=5) - f) ** 2) < 0.1)
    True
    """
    y = real_array(y, "y", ndim=1)
    n, share = len(y), shares(levels)
    v = np.broadcast_to(positive(sigma, "sigma", y.shape) ** 2, n)
    d = {wavelet: udwt(y, wavelet, levels) for wavelet in WAVELETS}
    variance = {wavelet: coefficient_variances(v, wavelet, levels) for wavelet in WAVELETS}

    # 1. The candidates, with b = Σ Var(d) H′(d). The last is y itself.
    H, b = [], []
    for wavelet in WAVELETS:
        for t in thresholds(n):
            each_t = t * np.sqrt(variance[wavelet])
            change, slope = smooth_hard.H(d[wavelet], each_t), smooth_hard.dH(d[wavelet], each_t)
            for depth in range(1, levels + 1):
                shrunk = np.arange(levels + 1)[:, None] > levels - depth  # the finest rows
                H.append(iudwt(shrunk * change, wavelet))
                b.append(share @ np.sum(shrunk * variance[wavelet] * slope, axis=1))
    candidates = np.array([*H, np.zeros(n)])

    # 2. The pilot.
    w = sure_weights(candidates @ candidates.T, [*b, 0])
    pilot = y + w @ candidates

    # 3. The Wiener filter in each wavelet, and the density of the coefficients that it keeps.
    refined, density = [], []
    for wavelet in WAVELETS:
        kept = gain(udwt(pilot, wavelet, levels), variance[wavelet])
        kept[0] = 1  # the scaling coefficients
        refined.append(iudwt(kept * d[wavelet], wavelet))
        density.append(uniform_filter1d(share[1:] @ kept[1:], NEARBY, mode="wrap"))

    # 4. The vote.
    trust = w[:-1].reshape(len(WAVELETS), -1).sum(axis=1)
    return vote(pilot, np.array(refined), np.array(density), trust)


def coefficient_variances(v: Array, wavelet: str, levels: int) -> Array:
    """Σ ψ(i)² v(i) for each wavelet ψ of `udwt`: a circular convolution of v with ψ²."""
    psi = udwt(np.arange(len(v)) == 0, wavelet, levels)
    return np.fft.irfft(np.fft.rfft(psi**2) * np.fft.rfft(v), len(v))


def thresholds(n: int) -> tuple[float, float]:
    """In deviations: one for busy signals, and one that none of n noise terms is likely to pass."""
    return LOW_THRESHOLD, round(max(4.0, 1.35 * float(np.sqrt(2 * np.log(n)))), 1)


def gain(p: Array, variance: Array) -> Array:
    """p⁴/(p⁴ + (1.6σ)⁴): a steeper form of Wiener's p²/(p² + σ²), as p still holds some noise."""
    x4 = np.square(p * p / variance)
    return x4 / (x4 + 1.6**4)


def vote(pilot: Array, refined: Array, density: Array, trust: Array) -> Array:
    """Average the wavelets' estimates, in favour of those that are sparse here and trusted by SURE.

    Where none is sparse there is little to gain, and the pilot is safer.
    """
    density = density + 1e-6
    least = density.min(axis=-2)
    votes = (trust[..., None] + 0.005) * np.square(least[..., None, :] / density) ** 3
    mean = (votes * refined).sum(axis=-2) / votes.sum(axis=-2)
    return pilot + (1 - least) ** 2 * (mean - pilot)


def sure_weights(G: ArrayLike, b: ArrayLike) -> Array:
    """The w ≥ 0 with Σw = 1 that minimises SURE = n + w′Gw + 2b′w.

    For candidates y + H_k(y) and σ = 1, G holds the inner products of the H_k, and b their
    divergences.

    >>> sure_weights(np.eye(2), [0, -0.5]).round(3)
    array([0.25, 0.75])
    """
    G, b = real_array(G, "G", ndim=2), real_array(b, "b", ndim=1)
    if G.shape != (len(b), len(b)):
        raise ValueError(f"G must be {len(b)} × {len(b)} to match b, but its shape is {G.shape}")
    return simplex_minimum(G[None], b[None])[0]


def simplex_minimum(G: Array, b: Array) -> Array:
    """`sure_weights` for a stack of problems."""
    # With LL′ = G, w′Gw + 2b′w is ‖L′w + L⁻¹b‖² plus a constant: least squares. A heavy extra
    # term (Σw − 1)² holds the sum, and a slight ridge parts candidates that are the same.
    count = b.shape[1]
    size = G.max(axis=(1, 2)) + abs(b).max(axis=1) + 1e-300
    L = np.linalg.cholesky(G / size[:, None, None] + 1e-5 * np.eye(count) + 1e3)
    targets = np.linalg.solve(L, (1e3 - b / size[:, None])[..., None])[..., 0]
    w = np.array([nnls(A, t, maxiter=100 * count)[0] for A, t in zip(L.mT, targets, strict=True)])
    return w / w.sum(axis=1, keepdims=True)
