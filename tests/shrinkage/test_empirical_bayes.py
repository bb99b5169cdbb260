"""Empirical Bayes against R's EbayesThresh, and against integrals done numerically."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import norm

from wavelab.shrinkage.empirical_bayes import ebayes_threshold, ebayes_weight, posterior_median

STEP = 0.002
C = np.arange(-25, 25, STEP) + STEP / 2


def slab(a):
    return a / 2 * np.exp(-a * abs(C)) * STEP


@pytest.mark.parametrize(("w", "t"), [(0.5, 1.674399), (0.1, 2.816306), (0.01, 3.682383), (1, 0)])
def test_the_thresholds_are_those_of_r(w, t):
    assert ebayes_threshold(w) == pytest.approx(t, abs=1e-6)
    assert ebayes_threshold(w, [2, 3]) == pytest.approx([2 * t, 3 * t], abs=1e-5)
    assert 0 < posterior_median(ebayes_threshold(w) + 1e-9, w) < 1e-5  # the rule has no jump


@pytest.mark.parametrize(("w", "a"), [(0.02, 0.5), (0.6, 1.5), (1, 0.5), (0.3, 6), (0.5, 0.01)])
def test_the_median_halves_the_posterior(w, a):
    for z in (-5.0, -0.3, 0.0, 1.0, 3.0, 4.5, 12.0):
        values = np.insert(C, len(C) // 2, 0)
        mass = np.cumsum(np.insert(w * slab(a), len(C) // 2, 1 - w) * norm.pdf(z - values))
        median = values[np.searchsorted(mass, mass[-1] / 2)]
        assert posterior_median(z, w, a=a) == pytest.approx(median, abs=STEP)


@pytest.mark.parametrize(("large", "a"), [(0, 0.5), (3, 0.5), (20, 0.5), (20, 0.2), (100, 0.5)])
def test_the_weight_maximises_the_marginal_likelihood(large, a):
    z = 5.0 * (np.arange(100) < large) + np.random.default_rng(0).standard_normal(100)
    from_slab = norm.pdf(z[:, None] - C) @ slab(a)
    grid = np.geomspace(0.001, 1, 1500)
    grid = grid[[ebayes_threshold(w, a=a) <= np.sqrt(2 * np.log(100)) for w in grid]][:, None]
    likelihood = np.log((1 - grid) * norm.pdf(z) + grid * from_slab).sum(axis=1)
    assert ebayes_weight(z, a=a) == pytest.approx(grid[likelihood.argmax(), 0], rel=0.005)


@given(st.floats(1e-9, 1), st.floats(0.01, 10))
def test_the_median_is_a_shrinkage_rule_with_that_threshold(w, a):
    t = ebayes_threshold(w, a=a)
    z = np.sort(np.append(np.linspace(0, 60, 200), [max(t - 1e-6, 0), t + 1e-6]))
    median = posterior_median(z, w, a=a)
    assert np.array_equal(median > 0, z > t)
    assert np.all(np.diff(median) >= 0) and np.all(median <= z)
    assert np.array_equal(posterior_median(-z, w, a=a), -median)


def test_huge_coefficients_lose_only_a():
    z = np.array([37.0, 38.16, 39.0, -1e3, 1e12, 0.1, -0.4])
    w = ebayes_weight(z)
    assert 5 / 7 <= w <= 1
    assert posterior_median(z, w)[:5] == pytest.approx(z[:5] - 0.5 * np.sign(z[:5]), abs=1e-9)


def test_each_coefficient_is_measured_in_its_own_sigma():
    rng = np.random.default_rng(1)
    x, sigma = rng.standard_t(2, 200), 10.0 ** rng.uniform(-9, 9, 200)
    w = ebayes_weight(x)
    assert ebayes_weight(sigma * x, sigma) == pytest.approx(w)
    assert posterior_median(sigma * x, w, sigma) / sigma == pytest.approx(posterior_median(x, w))


def test_a_single_coefficient_has_no_threshold():
    assert ebayes_weight([0.2]) == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"w": 0}, "w must be positive"),
        ({"w": 1.5}, "at most 1"),
        ({"w": 0.5, "a": -1}, "a must not be negative"),
        ({"w": 0.5, "sigma": 0}, "sigma must be positive"),
        ({"w": 0.5, "sigma": [1, 2, 3]}, "one per coefficient"),
    ],
)
def test_bad_input_is_named(options, message):
    with pytest.raises(ValueError, match=message):
        posterior_median([1.0, 2.0], **options)
