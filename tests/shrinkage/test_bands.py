"""The error bars of `denoise`, against the errors that it really makes."""

import numpy as np
import pytest
from scipy.signal import lfilter
from scipy.stats import norm

from wavelab.datasets import ecg, nino, signal
from wavelab.shrinkage import denoise
from wavelab.shrinkage.denoising import segments

N = 1024
Y = signal("bumps", 300, sd=7) + np.random.default_rng(0).normal(size=300)
KINDS = {
    "white": lambda f, rng: f + rng.normal(size=(16, N)),
    "rising": lambda f, rng: f + np.linspace(0.5, 3, N) * rng.normal(size=(16, N)),
    "filtered": lambda f, rng: f + lfilter([1, 1], [1], rng.normal(size=(16, N))),
    "counts": lambda f, rng: rng.poisson(f, (16, N)),
}


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("name", ["bumps", "doppler"])
def test_the_band_covers_and_a_narrower_one_does_not(kind, name):
    f = 20 + signal(name, N, sd=7)
    result = denoise(KINDS[kind](f, np.random.default_rng(1)))
    lower, upper = result.interval(0.9)
    assert 0.87 <= np.mean((lower <= f) & (f <= upper)) <= 0.97
    assert np.mean(abs(result.signal - f) < (upper - lower) / 2 / 1.5) < 0.9


@pytest.mark.parametrize(("record", "sigma", "given"), [(ecg, 10, None), (nino, 1, 1)])
def test_the_band_covers_a_real_record_that_is_not_sparse(record, sigma, given):
    f = record().y
    y = f + sigma * np.random.default_rng(4).normal(size=(20, len(f)))
    lower, upper = denoise(y, sigma=given).interval(0.9)
    assert 0.8 <= np.mean((lower <= f) & (f <= upper)) <= 0.97


def test_data_that_are_kept_have_the_error_of_their_noise():
    rough = 1e4 * np.random.default_rng(2).normal(size=300)
    for options in ({}, {"levels": 0}):
        result = denoise(rough, sigma=2, **options)
        lower, upper = result.interval(0.95)
        assert upper - lower == pytest.approx(2 * 2 * norm.ppf(0.975), rel=0.02)


def test_a_flat_estimate_has_the_error_of_a_mean():
    lower, upper = denoise(np.ones(256), sigma=1, levels=4).interval(norm.cdf(1) - norm.cdf(-1))
    assert (upper - lower) / 2 == pytest.approx(1 / np.sqrt(2**4))


def test_blocks_give_the_band_of_one_piece(monkeypatch):
    n = 20_000
    sd = np.linspace(1, 3, n)
    result = denoise(signal("bumps", n, 7) + sd * np.random.default_rng(3).normal(size=n), sigma=sd)
    in_blocks = result.interval()[1] - result.signal
    monkeypatch.setattr(segments, "LONG", 2**15)
    assert np.median(abs(np.log(in_blocks / (result.interval()[1] - result.signal)))) < 0.1


@pytest.mark.parametrize("a", [1e-200, 1e200])
def test_the_band_scales_with_the_data(a):
    assert np.allclose(np.divide(denoise(a * Y).interval(), a), denoise(Y).interval(), atol=1e-5)


@pytest.mark.parametrize("y", [[4.0], np.ones(9), np.arange(40.0)])
def test_without_noise_the_band_has_no_width(y):
    assert np.array_equal(denoise(y).interval(), [y, y])


@pytest.mark.parametrize("level", [0, 1, 90, np.nan, [0.5, 0.9]])
def test_the_level_is_one_probability(level):
    with pytest.raises(ValueError, match="level"):
        denoise(Y).interval(level)


def test_the_classical_methods_have_no_band():
    with pytest.raises(ValueError, match="only the mix"):
        denoise(Y, "sureshrink").interval()
