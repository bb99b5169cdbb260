"""The detection of outliers, against Bayes' rule by brute force and against its error rates."""

from itertools import product

import numpy as np
import pytest
from scipy.linalg import null_space
from scipy.signal import butter, lfilter
from scipy.stats import multivariate_normal

from wavelab.datasets import signal
from wavelab.shrinkage import denoise
from wavelab.shrinkage.denoising import outliers
from wavelab.shrinkage.denoising.outliers import find_outliers
from wavelab.shrinkage.denoising.window_mixture import likelihoods, signal_classes

CLASSES = signal_classes()


def found(y):
    return np.array([find_outliers(row, np.ones(1)) for row in y])


@pytest.mark.parametrize(
    ("window", "place"),
    [
        ([0.3, -1, 0.5, 0, 4.5, 1, -0.2, 0.8, 0], 4),
        ([0, 1, 0, 6, 12, 11, 13, 12, 12], 3),
        ([0, 0, 1, 3, 20, 4, 0, -1, 0], 4),
        ([7, 1, 0, -1, 0, 9, 0, 1, 0], 0),
    ],
    ids=["a small outlier", "on a jump", "a peak", "at an end"],
)
def test_the_probability_is_that_of_bayes_rule(window, place):
    weights, rate = np.random.default_rng(0).dirichlet(np.ones(len(CLASSES))), 0.03
    # Any basis orthogonal to the lines will do, so mix the columns of one.
    B = null_space(np.vander(np.arange(9), 2).T) @ np.triu(np.ones((7, 7)))
    joint = np.zeros(2)
    for s in map(np.array, product([0, 1], repeat=9)):
        if s.sum() <= 3:
            for weight, members in zip(weights, CLASSES, strict=True):
                covariances = (B.T @ (K + np.diag(1 + 100 * s)) @ B for K in members)
                density = np.mean([multivariate_normal(cov=C).pdf(window @ B) for C in covariances])
                joint[s[place]] += weight * rate ** s.sum() * (1 - rate) ** (9 - s.sum()) * density
    L = likelihoods(np.array([window], float), np.array([place]))
    ours = outliers.probabilities(L, outliers.prior_weights(weights, rate))[0]
    assert ours / (1 - ours) == pytest.approx(joint[1] / joint[0], rel=1e-3)


@pytest.mark.parametrize("rate", [0.01, 0.04])
def test_em_finds_the_share_of_outliers(rate):
    rng = np.random.default_rng(0)
    hit = rng.random((2000, 9)) < rate
    windows = rng.normal(size=hit.shape) * np.sqrt(1 + 100 * hit)
    prior = outliers.fit_prior(likelihoods(windows, np.full(2000, 4)).sum(axis=-1))
    error = np.sqrt(rate / hit.size)  # if each outlier could be seen
    assert prior[0, 1] / prior[0, :2].sum() == pytest.approx(hit.mean(), abs=3 * error)


def test_pure_noise_seldom_has_a_false_discovery():
    share = found(np.random.default_rng(1).normal(size=(400, 256))).any(axis=1).mean()
    assert 0 < share < 0.1 + 2 * np.sqrt(0.1 * 0.9 / 400)


def spiked(f, size, rows=8):
    """Noisy copies of f with an outlier at every 50th sample, and where those are."""
    hit = np.arange(len(f)) % 50 == 25
    return f + np.random.default_rng(2).normal(size=(rows, len(f))) + size * hit, hit


@pytest.mark.parametrize(
    ("f", "size"),
    [
        (signal("heavisine", 1000, sd=7), 5),
        (300 * np.arange(1000.0), 6),  # each step is 50 times an outlier
        (40 * lfilter(*butter(4, 0.15), np.random.default_rng(3).normal(size=1000)), 20),
        (signal("heavisine", 20_000, sd=7), 5),  # the prior is fitted to some of its windows
        (10 * np.sin(2.4 * np.arange(1000)), 12),
        (30.0 * ((np.arange(1000) - 27) // 50 % 2), 10),
    ],
    ids=[
        "small outliers",
        "a steep line",
        "a strong vibration",
        "a long record",
        "a high tone",
        "two samples before a jump",
    ],
)
def test_most_outliers_are_found_and_few_good_samples(f, size):
    y, hit = spiked(f, size)
    flagged = found(y)
    assert flagged[:, hit].mean() > 0.85
    assert flagged[:, ~hit].sum() <= 0.1 * flagged.sum()


@pytest.mark.parametrize("place", [0, 1, 198, 199])
def test_an_outlier_at_an_end_is_found(place):
    y = np.linspace(0, 30, 200) + np.random.default_rng(4).normal(size=200)
    y[place] += 15
    assert place in denoise(y, robust=True).outliers


@pytest.mark.parametrize("size", [25, 60, 1e6])
@pytest.mark.parametrize("place", [0, 1, 28, 29])
def test_a_large_outlier_at_an_end_of_a_short_record_is_removed_and_noted(place, size):
    y = np.linspace(0, 30, 30) + np.random.default_rng(4).normal(size=(50, 30))
    y[:, place] += size
    assert found(y)[:, place].mean() > 0.9
    assert outliers.has_clear_outliers(y, np.ones((50, 1))).mean() > 0.9


@pytest.mark.parametrize("height", [40, 100, 1e4])
@pytest.mark.parametrize("decay", [0.15, 0.25, 0.5])
def test_a_sharp_peak_with_sides_is_kept_where_a_spike_is_removed(height, decay):
    t = np.arange(300)
    f = height * decay ** abs(t - 100)
    y = f + height * (t == 200) + np.random.default_rng(5).normal(size=(4, 300))
    flagged = found(y)
    assert flagged[:, 200].all() and not flagged[:, 100].any()


@pytest.mark.parametrize("top", [1, 2, 97, 98])
def test_a_sharp_peak_near_an_end_is_kept(top):
    y = 50 * 0.4 ** abs(np.arange(100) - top) + np.random.default_rng(7).normal(size=(10, 100))
    assert not found(y)[:, top].any()


@pytest.mark.parametrize("amplitude", [3, 10, 1000])
def test_a_tone_is_not_taken_for_outliers(amplitude):
    tones = amplitude * np.sin(np.outer(np.linspace(0.2, 3.1, 12), np.arange(300)))
    assert found(tones + np.random.default_rng(6).normal(size=tones.shape)).sum() <= 3
