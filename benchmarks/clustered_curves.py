"""Simulated curves in K clusters, for benchmarks/clustering.py.

Each kind takes a generator and the true labels, and returns one curve for each label. The kinds in
UNSEEN were fixed before WaveletClustering had met them, with noise that leaves the other methods
between chance and perfection. Never use them to choose a default: that is what TUNING is for.
"""

import numpy as np
from scipy.signal import lfilter


def labels(rng, K):
    """Clusters of 12 to 30 curves each, in random order."""
    return rng.permutation(np.repeat(np.arange(K), rng.integers(12, 31, K)))


def spectra(rng, z):
    """Twelve Lorentzian bands. Each cluster has three weak bands of its own besides.

    Each spectrum has its own band heights, gain, offset and slope, and white noise.
    """
    n, K, t = len(z), z.max() + 1, np.arange(200)

    def bands(shape, narrowest, widest):
        centre, width = rng.uniform(10, 190, shape), rng.uniform(narrowest, widest, shape)
        return 1 / (1 + ((t - centre[..., None]) / width[..., None]) ** 2)

    heights = rng.uniform(0.3, 1, 12) * rng.normal(1, 0.03, (n, 12))
    own = 0.07 * bands((K, 3), 1.5, 4).sum(axis=1)[z] * rng.normal(1, 0.15, (n, 1))
    X = (heights @ bands(12, 4, 15) + own) * rng.normal(1, 0.02, (n, 1))
    baseline = rng.normal(0, 0.02, (n, 1)) + rng.normal(0, 0.02, (n, 1)) * (t / 100 - 1)
    return X + baseline + rng.normal(0, 0.02, X.shape)


def steps(rng, z):
    """Each cluster is raised or lowered on three intervals, as a copy-number profile is.

    The noise is AR(1), with Student's t innovations on five degrees of freedom.
    """
    K, t = z.max() + 1, np.arange(500)
    start, length = rng.integers(0, 460, (K, 3, 1)), rng.integers(8, 40, (K, 3, 1))
    means = np.sum(rng.choice([-1, 1], (K, 3, 1)) * ((t >= start) & (t < start + length)), axis=1)
    return means[z] + 0.8 * lfilter([1], [1, -0.5], rng.standard_t(5, (len(z), 500)))


def transients(rng, z):
    """Each cluster has a burst of its own time and frequency, as an evoked potential does.

    The latency and the amplitude vary from curve to curve. The noise has a 1/f spectrum.
    """
    n, K, t = len(z), z.max() + 1, np.arange(128)
    time, period = rng.uniform(25, 100, K)[z, None], rng.uniform(8, 24, K)[z, None]
    lag = t - time - rng.normal(0, 0.7, (n, 1))
    bursts = np.exp(-0.5 * (lag / (0.6 * period)) ** 2) * np.sin(2 * np.pi * lag / period)
    spectrum = np.fft.rfft(rng.standard_normal((n, 512))) / np.sqrt(np.arange(257).clip(1))
    noise = np.fft.irfft(spectrum)[:, :128]
    return 1.8 * rng.normal(1, 0.2, (n, 1)) * bursts + noise / noise.std()


def loads(rng, z):
    """Each cluster has three broad peaks in a day, as a household's use of electricity does.

    Each curve has its own scale, and the noise is multiplicative, log-normal and AR(1).
    """
    n, K, t = len(z), z.max() + 1, np.arange(96)
    time, width = rng.uniform(20, 90, (K, 3, 1)), rng.uniform(2, 8, (K, 3, 1))
    means = 1 + np.sum(rng.uniform(0.3, 1, (K, 3, 1)) * np.exp(-0.5 * ((t - time) / width) ** 2), 1)
    noise = lfilter([1], [1, -0.3], rng.normal(0, 0.35, (n, 96)))
    return means[z] * np.exp(rng.normal(0, 0.1, (n, 1)) + noise)


UNSEEN = {"spectra": spectra, "loads": loads, "transients": transients}


def _drift(rng, n, p=256):
    """A random walk, and white noise."""
    return rng.normal(0, 0.5, (n, p)).cumsum(axis=1) + rng.normal(0, 0.5, (n, p))


def _peak(centre):
    return np.exp(-0.5 * ((np.arange(256) - centre) / 1.5) ** 2)


def peaks(rng, z):
    """As in lesson 19: a narrow peak for each cluster, on a large drift."""
    return _drift(rng, len(z)) + 3 * _peak(rng.uniform(10, 246, (z.max() + 1, 1)))[z]


def spread(rng, z):
    """As in lesson 19: a faint pattern along the whole curve, on a large drift."""
    return _drift(rng, len(z)) + rng.normal(0, 0.25, (z.max() + 1, 256))[z]


def impurity(rng, z):
    """As in lesson 19: the peaks, and another whose height has nothing to do with the cluster."""
    return peaks(rng, z) + rng.normal(0, 2, (len(z), 1)) * _peak(30)


def smooth(rng, z):
    """Smooth means in white noise, which is the model of k-means."""
    cosines = np.cos(np.pi * np.arange(6)[:, None] * np.linspace(0, 1, 100))
    return rng.normal(0, 0.2, (z.max() + 1, 6))[z] @ cosines + rng.normal(0, 1, (len(z), 100))


def growth(rng, z):
    """Smooth means and smooth random effects, with little noise."""
    cosines = np.cos(np.pi * np.arange(12)[:, None] * np.linspace(0, 1, 50))
    weights = 1.2 * rng.normal(size=(z.max() + 1, 12))[z] + rng.normal(size=(len(z), 12))
    return weights / np.arange(1, 13) @ cosines + rng.normal(0, 0.2, (len(z), 50))


TUNING = {kind.__name__: kind for kind in (peaks, spread, impurity, smooth, growth, steps)}
