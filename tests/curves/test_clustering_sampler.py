"""The clustering sampler against enumeration of six curves, and its summaries by brute force."""

from itertools import permutations, product

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from scipy.linalg import helmert
from scipy.special import expit, factorial, gammaln

import wavelab as wl
from wavelab.curves.clustering import kernel
from wavelab.curves.clustering.model import mixture
from wavelab.curves.clustering.partitions import (
    coclustering,
    consensus,
    distinct_partitions,
    matching,
)

D = np.array([[0, 1, 1, 5, 6, 9], [2, 0, 1, 7, 6, 6], [4, 0, 7, 2, 8, 3]], dtype=float).T
EDGES, BLOCK = np.array([0, 2, 3]), [0, 0, 1]
FIRST, SECOND = np.triu_indices(6, 1)
BAND = stats.t.isf(0.001 / 18 / 2, 49)  # for 18 comparisons, with errors from 50 batches


def enumerated(K, w, g, pooled, label_prior=factorial):
    """Pr(two curves share a cluster) and Pr(a column is in), over every partition.

    A column's contrasts have a multivariate t density. Sobol points integrate the hyperparameters.
    """
    u = stats.qmc.Sobol(7, rng=0).random_base2(16 if pooled or None in (w, g) else 0)
    draws = stats.logistic.ppf(expit(-10) + u * (expit(10) - expit(-10)))
    w = expit(np.log(0.05 / 0.95) + draws[:, [0, 6]])[:, BLOCK] if w is None else w
    g = 6 * np.exp(draws[:, 1:2]) if g is None else np.full((len(u), 1), g)
    variances = D.var(axis=0, ddof=1)
    delta = 6 * np.exp(2 * draws[:, 2:4])[:, BLOCK]
    s2 = ([np.median(variances[:2]), variances[2]] * np.exp(2 * draws[:, 4:6]))[:, BLOCK]
    H = helmert(6)

    def density(P):
        """Of each column, with the covariance σ²(I + gP)."""
        values, vectors = np.linalg.eigh(H @ P @ H.T)
        stretch = 1 + g * values.round()
        squares, root = (1 / stretch) @ (vectors.T @ H @ D) ** 2, stretch.prod(1)[:, None] ** -0.5
        if not pooled:
            return root * squares**-2.5
        log_t = gammaln((delta + 5) / 2) - gammaln(delta / 2) - 2.5 * np.log(delta * s2)
        return root * np.exp(log_t - (delta + 5) / 2 * np.log1p(squares / delta / s2))

    excluded, masses, rows = (1 - w) * density(np.zeros((6, 6))), [], []
    for z in map(np.array, product(range(K), repeat=6)):
        if list(dict.fromkeys(z)) == list(range(K)):  # each partition once, and none empty
            same = z[:, None] == z
            included = w * density(same / same.sum(axis=1))
            weights = (included + excluded).prod(axis=1)
            masses.append(label_prior(np.bincount(z)).prod() * weights.sum())
            given = included / (included + excluded + 1e-300)  # both can underflow
            inclusion = np.average(given, axis=0, weights=weights)
            rows.append(np.r_[same[FIRST, SECOND], inclusion])
    return np.average(rows, axis=0, weights=masses)


def sampled(K, w, g, pooled):
    model, rng = mixture(D, EDGES, K, w, g, pooled), np.random.default_rng(0)
    z, theta, batches = np.arange(6) % K, model.centres.copy(), []
    for _ in range(51):
        draws, _, inclusion = kernel.run(model, z, theta, 0, 4000, rng)
        batches.append(np.r_[np.mean(draws[:, FIRST] == draws[:, SECOND], axis=0), inclusion])
    return np.mean(batches[1:], axis=0), stats.sem(batches[1:])


@pytest.mark.parametrize(
    "settings",
    [(3, 0.4, 6, False), (2, None, None, False), (2, 0.4, 6, True), (3, None, None, True)],
    ids=["lesson 19", "w and g learnt", "variances pooled", "the default"],
)
def test_the_sampler_matches_enumeration_and_would_not_with_a_wrong_prior(settings):
    mean, se = sampled(*settings)
    assert se.max() < 0.01
    assert np.max(abs(mean - enumerated(*settings)) / se) < BAND
    assert np.max(abs(mean - enumerated(*settings, np.ones_like)) / se) > 2 * BAND


def test_the_trial_tells_pooled_variances_from_separate_ones():
    mean, se = sampled(2, 0.4, 6, True)
    assert np.max(abs(mean - enumerated(2, 0.4, 6, False)) / se) > 2 * BAND


def test_the_estimator_s_coclustering_matches_enumeration():
    settings = {"inclusion": 0.4, "g": 6, "pool_variances": False, "detrend": False}
    fits = [
        wl.WaveletClustering(3, random_state=seed, **settings).fit(wl.idwt(D, "db4", 2))
        for seed in range(20)
    ]
    pairs = [fit.coclustering_[FIRST, SECOND] for fit in fits]
    gaps = (np.mean(pairs, axis=0) - enumerated(3, 0.4, 6, False)[:15]) / stats.sem(pairs)
    assert all(fit.converged_ for fit in fits) and abs(gaps).max() < stats.t.isf(0.001 / 30, 19)


def test_many_columns_of_strong_evidence_do_not_overflow_a_label_s_weight():
    rng, truth = np.random.default_rng(0), np.arange(12) % 3
    columns = rng.normal(size=(3, 3000))[truth] + 1e-3 * rng.normal(size=(12, 3000))
    model, z = mixture(columns, np.array([0, 3000]), 3, 1.0, 1e6, False), truth.copy()
    z[0] = 1
    assert_array_equal(kernel.run(model, z, model.centres.copy(), 0, 3, rng)[0][-1], truth)


@pytest.mark.parametrize("seed", range(5))
def test_the_summaries_against_brute_force(seed):
    rng = np.random.default_rng(seed)
    noisy = np.where(rng.random((40, 6)) < 0.25, rng.integers(3, size=(40, 6)), np.arange(6) % 3)
    draws = np.array([rng.permutation(3)[z] for z in noisy])
    renamed = np.array(list(permutations(range(3))))[:, draws]

    def misplaced(z):
        return (renamed != z).sum(axis=2).min(axis=0).mean()

    z = draws[0]
    assert np.mean([np.sum(matching(d, z, 3)[d] != z) for d in draws]) == misplaced(z)
    least = min(map(misplaced, product(range(3), repeat=6)))
    assert misplaced(consensus(draws, z, 3).argmax(axis=1)) == least
    assert_allclose(coclustering(draws, 3), np.mean(draws[:, :, None] == draws[:, None], axis=0))


def test_chains_that_differ_only_in_their_names_are_pooled_and_the_others_are_rivals():
    ends = np.array([[0, 1, 0, 1, 2, 2], [2, 2, 0, 0, 1, 1], [1, 1, 2, 2, 0, 0]])
    draws = np.repeat(ends[:, None], 10, axis=1)
    draws[1, -2:, 0] = 0  # so the last draw is not the summary
    best, rival = distinct_partitions(draws, np.array([[-9.0], [-1], [-3]]), 3)
    assert (best.chains, rival.chains) == ((1, 2), (0,))
    assert (best.log_posterior, rival.log_posterior) == (-2, -9)
    assert_array_equal(best.labels, [0, 0, 1, 1, 2, 2])
    assert_allclose(best.probabilities[0], [0.9, 0.1, 0])
    assert np.sum(rival.labels != best.labels) == 2
