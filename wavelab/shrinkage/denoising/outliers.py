"""Find outliers, by their posterior probability in the model of ``window_mixture``.

A priori, each sample is an outlier with the probability ε, and each class of signal has a weight.
The EM algorithm fits ε and the weights to the record. Bayes' rule, applied to the window around a
sample, then gives the probability that the sample is an outlier. So a sample is kept if some signal
explains its window about as well: at a jump, in a texture, or at the top of a peak.

The samples are treated as evenly spaced. Arrays y are complete signals in units of their range, and
sd is the standard deviation of their noise: one value, or one for each sample.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import maximum_filter1d, uniform_filter1d
from scipy.special import ndtri

from wavelab._checks import Array
from wavelab.shrinkage.denoising.noise.samples import NEGLIGIBLE
from wavelab.shrinkage.denoising.noise.variances import PIECE, Mask
from wavelab.shrinkage.denoising.window_mixture import MOST_OUTLIERS, WIDTH, likelihoods

# These were chosen on the tuning kinds of benchmarks/ordinary.py.
# Before any fitting: ε, and the weight of the class with no signal. The others share the rest.
PRIOR_RATE, PRIOR_NO_SIGNAL = 0.05, 0.9
# The probability above which a sample is removed. It is below ½, because to leave out a good sample
# usually costs less than to keep an outlier.
PROBABILITY_TO_REMOVE = 1 / 3
# A false note would mislead. So a note needs a second difference of this many standard deviations,
# and then this probability.
Z_TO_NOTE, PROBABILITY_TO_NOTE = 5.0, 0.99

# These only bound the time.
_FITTED_WINDOWS, _EM_STEPS = 512, 10
# In σ. A sample is examined only if it, or a neighbour, is this far from the running mean.
_LEAST_RESIDUAL = 2.5


def find_outliers(y: Array, sd: Array) -> Mask:
    """Which samples of one signal are outliers."""
    n, found = len(y), np.full(len(y), False)
    if n < WIDTH:
        return found
    sd = _window_sd(sd, y.shape)

    def likelihoods_at(places: NDArray) -> Array:
        windows = _windows(places, n)
        return likelihoods(y[windows] / sd[places, None], places - windows[:, 0])

    # Evenly spaced windows could miss every one of a periodic glitch, so take a fixed random set.
    fitted = np.random.default_rng(0).choice(n, min(n, _FITTED_WINDOWS), replace=False)
    prior = fit_prior(likelihoods_at(fitted).sum(axis=-1))
    examined = maximum_filter1d(abs(y - uniform_filter1d(y, WIDTH)), 3) > _LEAST_RESIDUAL * sd
    examined[: WIDTH // 2] = examined[-(WIDTH // 2) :] = True  # their windows are off-centre
    for some in _pieces(np.flatnonzero(examined)):
        found[some] = probabilities(likelihoods_at(some), prior) > PROBABILITY_TO_REMOVE
    return found


def has_clear_outliers(y: Array, sd: Array) -> Mask:
    """Which rows of y have a large and probable outlier. To be quick, the prior is not fitted."""
    n, found = y.shape[1], np.full(len(y), False)
    if n < WIDTH:
        return found
    sd = _window_sd(sd, y.shape)
    # A second difference of white noise has the variance 6σ², and a rough signal adds to it.
    size = np.diff(np.pad(y, [(0, 0), (1, 1)], "reflect"), 2)
    np.abs(size, out=size)
    size /= sd
    mad = np.median(size[:, :: 1 + n // PIECE], axis=1, keepdims=True) / ndtri(0.75)

    for some in _pieces(np.argwhere(size > Z_TO_NOTE * np.maximum(mad, np.sqrt(6)))):
        rows, places = some.T
        windows = _windows(places, n)
        L = likelihoods(y[rows[:, None], windows] / sd[rows, places, None], places - windows[:, 0])
        p = probabilities(L, _starting_prior(L.shape[1]))
        found[rows[p > PROBABILITY_TO_NOTE]] = True
    return found


def prior_weights(class_weights: Array, rate: float) -> Array:
    """Proportional to the probability of a class, and of one given set of 0, 1, … outliers."""
    return np.outer(class_weights, (rate / (1 - rate)) ** np.arange(MOST_OUTLIERS + 1))


def probabilities(L: Array, prior: Array) -> Array:
    """Bayes' rule: the probability that each sample is an outlier, from its `likelihoods`."""
    good, outlier = np.einsum("icms,cm->si", L, prior)
    return outlier / (good + outlier)


def fit_prior(L: Array) -> Array:
    """Fit the prior by EM, to likelihoods by window, class and number of outliers.

    The windows overlap, but are treated as independent.
    """
    windows, classes, numbers = L.shape
    prior = _starting_prior(classes)
    for _ in range(_EM_STEPS):
        # The expected number of windows of each class, with each number of outliers.
        expected = prior * np.tensordot(1 / np.tensordot(L, prior), L, 1)
        outliers = expected.sum(axis=0) @ np.arange(numbers) / WIDTH
        # Pseudo-counts of one outlier and of one window keep every probability above 0.
        rate = (outliers + 1) / (windows + 1 / PRIOR_RATE)
        prior = prior_weights(expected.sum(axis=1) + 1 / classes, rate)
    return prior


def _starting_prior(classes: int) -> Array:
    others = np.full(classes - 1, (1 - PRIOR_NO_SIGNAL) / (classes - 1))
    return prior_weights(np.r_[PRIOR_NO_SIGNAL, others], PRIOR_RATE)


def _windows(places: NDArray, n: int) -> NDArray:
    """The indices of the window around each place. At an end, the window is moved inwards."""
    return np.clip(places - WIDTH // 2, 0, n - WIDTH)[:, None] + np.arange(WIDTH)


def _window_sd(sd: Array, shape: tuple[int, ...]) -> Array:
    """The largest σ near each sample. A Poisson count that is low by chance underestimates σ."""
    return np.broadcast_to(maximum_filter1d(sd, WIDTH) + NEGLIGIBLE, shape)


def _pieces(suspects: NDArray) -> list[NDArray]:
    """A few at a time, to bound the memory."""
    return [suspects[start : start + PIECE] for start in range(0, len(suspects), PIECE)]
