"""The noise that `denoise` finds, against the noise that was added."""

import numpy as np
import pandas as pd
import pytest
from scipy.signal import butter, lfilter

from wavelab.datasets import signal
from wavelab.shrinkage import denoise, estimate_sigma
from wavelab.shrinkage.denoising.noise import constants
from wavelab.shrinkage.denoising.noise.variances import Record
from wavelab.wavelets import dwt, level_slices

t = np.arange(1024)
SIGNALS = {
    "nothing": 0.0 * t,
    "blocks": signal("blocks", sd=7),
    "bumps": signal("bumps", sd=7),
    "a high tone": 10 * np.sin(2.4 * t),
    "two chirps": 7 * (np.sin(t**2 / 700) + np.sin(3 * t - t**2 / 900)),
    "clicks": 30.0 * (t % 37 == 0),
}


@pytest.mark.parametrize("name", SIGNALS)
def test_sigma_is_found_beside_any_signal(name):
    sigma = estimate_sigma(SIGNALS[name] + 0.5 * np.random.default_rng(0).normal(size=(12, 1024)))
    assert sigma.mean() == pytest.approx(0.5, rel=0.06)
    assert sigma.std() < 0.04


@pytest.mark.parametrize("name", ["nothing", "blocks"])
@pytest.mark.parametrize("sd", [0.3, 0.5, 2])
def test_rounding_counts_as_noise(name, sd):
    y = np.round(SIGNALS[name] + sd * np.random.default_rng(1).normal(size=1024))
    assert estimate_sigma(y) == pytest.approx(np.std(y - SIGNALS[name]), rel=0.15)


@pytest.mark.parametrize(
    "y", [np.ones(50), t, t // 100, t**2, 1.0 * (t % 200 == 0), t % 2, [1.0, 5.0, 2.0]]
)
def test_exact_signals_have_no_noise(y):
    assert estimate_sigma(y) < 1e-6 * (1 + np.ptp(y))


def test_padding_and_clipping_do_not_hide_the_noise():
    e = np.random.default_rng(2).normal(size=1024)
    assert estimate_sigma(np.pad(e, 700)) == pytest.approx(1, rel=0.1)
    assert estimate_sigma(np.minimum(40 * np.sin(t / 100) + e, 0)) == pytest.approx(1, rel=0.15)


def test_a_long_signal_is_sampled_throughout():
    y = signal("doppler", 200_001, sd=7) + 3 * np.random.default_rng(3).normal(size=200_001)
    assert estimate_sigma(y) == pytest.approx(3, rel=0.025)


@pytest.mark.parametrize("rho", [-0.5, 0, 0.8])
def test_level_sigmas_match_those_of_the_noise_alone(rho):
    noise = lfilter([1], [1, -rho], np.random.default_rng(4).normal(size=8192))
    z = dwt(noise, "db4", 4)
    expected = [z[level].std() for level in level_slices(8192, "db4", 4)[1:]]
    result = denoise(signal("blocks", 8192, 7) + noise, noise="coloured")
    assert result.level_sigmas[-4:] == pytest.approx(expected, rel=0.1)


def normal(*shape):
    return np.random.default_rng(5).normal(size=shape)


def left(result, f):
    """The error of the estimate over that of the data."""
    return np.mean((result.signal - f) ** 2) / np.mean((result.data - f) ** 2)


X = np.linspace(-1, 1, 2048)
PEAK, HEAVISINE = 20 * np.exp(-((X / 0.2) ** 2)), signal("heavisine", 2048, sd=7)
LEVELS = {
    "a hundredfold towards both ends": (PEAK, 0.1 * 100 ** (X**2)),
    "a step from 1 to 4": (HEAVISINE, np.where(X < 0, 1.0, 4.0)),
    "a burst": (signal("doppler", 2048, sd=7), np.where(abs(X - 0.4) < 0.2, 4.0, 1.0)),
}


@pytest.mark.parametrize("name", LEVELS)
def test_a_changing_variance_is_followed(name):
    f, sd = LEVELS[name]
    y = f + sd * normal(3, 2048)
    result = denoise(y)
    assert result.noise == "heteroscedastic"
    assert left(result, f) < 0.1
    assert np.median(abs(np.log(result.noise_sd / sd))) < 0.1
    assert result.sigma == pytest.approx(np.sqrt(np.mean(result.noise_sd**2, axis=1)))
    insisted = denoise(y[0], noise="white")
    assert np.ptp(insisted.noise_sd) == 0
    assert "noise='heteroscedastic'" in str(insisted)


@pytest.mark.parametrize("f", [PEAK, HEAVISINE])
@pytest.mark.parametrize("cutoff", [0.8, 0.4])
def test_filtered_noise_is_found(f, cutoff):
    noise = lfilter(*butter(4, cutoff), normal(2048))
    result = denoise(f + noise)
    assert result.noise.startswith("coloured")
    assert result.sigma == pytest.approx(noise.std(), rel=0.1)
    assert left(result, f) < 0.1


def test_noise_may_be_filtered_and_changing_at_once():
    sd = np.where(X < 0.2, 1, 4)
    result = denoise(HEAVISINE + sd * lfilter([0.75**0.5], [1, -0.5], normal(2048)))
    assert result.noise == "coloured and heteroscedastic"
    assert np.median(abs(np.log(result.noise_sd / sd))) < 0.15
    assert left(result, HEAVISINE) < 0.25


@pytest.mark.parametrize("n", [4096, 20_000])
def test_a_spectrum_of_counts(n):
    x = np.linspace(0, 1, n)
    lines = sum(h * np.exp(-(((x - c) / 0.001) ** 2)) for c, h in [(0.1, 900), (0.4, 60), (0.7, 9)])
    f = (x > 0.01) * 200 * np.exp(-9 * x) + lines
    result = denoise(np.random.default_rng(6).poisson(f))
    assert result.noise.startswith("Poisson")
    assert left(result, f) < 0.25
    assert result.signal.min() == result.interval()[0].min() == 0
    assert np.allclose(result.noise_sd**2, result.signal)


def test_whole_numbers_are_not_always_counts():
    for sd in (1, 10, 30):  # at 10, the variance is the mean on average, but does not follow it
        assert denoise(np.round(130 + 7 * HEAVISINE + sd * normal(2048)).clip(0)).noise == ("white")


@pytest.mark.parametrize("name", SIGNALS)
def test_white_noise_is_not_taken_for_another_kind(name):
    assert denoise(SIGNALS[name] + normal(8, 1024)).noise == "white"


@pytest.mark.parametrize("n", [256, 2048])
def test_a_random_walk_is_left_alone_with_a_note(n):
    f = 8 * np.random.default_rng(7).normal(size=(6, n)).cumsum(axis=1)
    result = denoise(f + normal(6, n))
    assert left(result, f) < 1.5
    assert "6 of 6 signals: The data have more power at low frequencies" in str(result)


def power_law(alpha, rows, n):
    """Random signals of sd 20 whose power falls as f^(−alpha)."""
    spectrum = np.fft.rfft(np.random.default_rng(12).normal(size=(rows, 4 * n)))
    f = np.fft.irfft(spectrum * np.arange(1, 2 * n + 2) ** (-alpha / 2))[:, :n]
    return 20 * f / f.std(axis=1, keepdims=True)


@pytest.mark.parametrize("alpha", [1, 1.5, 2, 3])
@pytest.mark.parametrize("cutoff", [None, 0.6])
def test_a_rough_signal_is_not_taken_for_noise_even_behind_a_filter(alpha, cutoff):
    f, e = power_law(alpha, 8, 2048), normal(8, 2048)
    if cutoff:
        f, e = lfilter(*butter(4, cutoff), [f, e])
    assert left(denoise(f + e), f) < 1.1


def test_the_white_noise_under_a_rough_signal_is_removed():
    f = power_law(2.5, 8, 2048)
    y = f + normal(8, 2048)
    assert left(denoise(y), f) < 1.2 * left(denoise(y, sigma=1), f) < 0.6


def test_the_band_allows_for_noise_that_was_left_in():
    f = 0.5 * np.random.default_rng(13).normal(size=(40, 256)).cumsum(axis=1)
    result = denoise(f + 0.3 * normal(40, 256))
    kept = result.sigma < result.sigma_bound / 2
    lower, upper = result.interval(0.9)
    assert kept.sum() >= 10
    # With s = (sigma/sigma_bound)², a Wiener filter leaves 1 − s of the noise in. So the standard
    # error lies between (1 − s) sigma_bound and sigma_bound, which meet if nothing is removed.
    relative = (upper - lower) / 2 / 1.644854 / result.sigma_bound[:, None]
    left_in = 1 - (result.sigma / result.sigma_bound)[:, None] ** 2
    assert np.all((left_in <= relative) & (relative <= 1))
    assert np.mean(((lower <= f) & (f <= upper))[kept]) > 0.9
    assert np.mean((abs(result.signal - f) < 1.644854 * result.noise_sd)[kept]) < 0.7


def test_a_burst_of_a_tone_is_not_a_burst_of_noise():
    f = 30 * np.sin(2.5 * t) * (abs(t - 600) < 150)
    result = denoise(f + normal(4, 1024))
    assert result.noise == "white"
    assert left(result, f) < 0.5


def test_a_patch_of_texture_is_not_a_burst_of_noise():
    f = HEAVISINE + 0.4 * power_law(1, 8, 2048) * (abs(X - 0.3) < 0.2)
    y = f + normal(8, 2048)
    result = denoise(y)
    assert result.noise == "white" and left(result, f) < 0.6
    assert left(denoise(y, noise="heteroscedastic"), f) > 1


def test_a_short_burst_is_removed_or_names_the_option():
    y = HEAVISINE + np.where(abs(np.arange(2048) - 700) < 48, 8, 1) * normal(4, 2048)
    for result in map(denoise, y):
        assert result.noise == "heteroscedastic" or "noise='heteroscedastic'" in str(result)
    assert left(denoise(y, noise="heteroscedastic"), HEAVISINE) < 0.15


@pytest.mark.parametrize("rho", [0.7, 0.75, 0.8, 0.85, 1])
def test_the_flat_end_of_an_ar1_spectrum_is_not_taken_for_noise(rho):
    f = 8 * lfilter([1], [1, -rho], np.random.default_rng(14).normal(size=(20, 4096)))
    assert left(denoise(f + normal(20, 4096), noise="white"), f) < 1.5


def test_a_short_record_is_denoised():
    f = signal("heavisine", 64, sd=2)
    assert left(denoise(f + normal(100, 64)), f) < 0.3


def test_sigma_may_be_given_for_each_sample():
    f, sd = LEVELS["a burst"]
    y = f + sd * normal(2, 2048)
    result = denoise(y, sigma=sd)
    assert left(result, f) < 0.1
    assert np.array_equal(result.noise_sd, [sd, sd])
    assert np.allclose(denoise(y.T, sigma=np.c_[sd, sd], axis=0).signal.T, result.signal)
    exact = denoise(np.where(X < 0, f, y[0]), sigma=1.0 * (X >= 0)).signal
    assert np.std(exact[:1024] - f[:1024]) < 0.05


def test_a_long_record_with_a_short_burst():
    n = 50_000
    f, sd = signal("heavisine", n, sd=7), np.where(abs(np.arange(n) - 9000) < 200, 6, 1)
    result = denoise(f + sd * normal(n))
    assert result.noise_sd[[5000, 9000]] == pytest.approx([1, 6], rel=0.15)
    assert left(result, f) < 0.02


def test_one_period_of_a_weak_sine_is_denoised_about_as_well_as_by_a_spline():
    f = np.sqrt(2) * np.sin(2 * np.pi * np.arange(64) / 64)
    errors = np.mean((denoise(f + normal(200, 64)).signal - f) ** 2, axis=1)
    assert errors.mean() < 0.15 and np.median(errors) < 0.13


@pytest.mark.parametrize("a", [[1, -1, 0.3], [1, -0.75, 0.5], [1, -1.5, 0.75]])
def test_an_autoregression_is_kept_with_a_note(a):
    f = lfilter([1], a, np.random.default_rng(8).normal(size=(6, 1024)))
    result = denoise(f + 0.1 * f.std() * normal(6, 1024))
    assert result.noise == "white" and left(result, f) < 1.5
    assert any(note.startswith("6 of 6") and "noise='coloured'" in note for note in result.notes)


@pytest.mark.parametrize(
    ("option", "noise"),
    [
        ("coloured", lfilter(*butter(4, 0.8), normal(2048))),
        ("coloured", lfilter(*butter(4, 0.4), normal(2048))),
        ("heteroscedastic", np.where(X < 0, 1, 4) * normal(2048)),
    ],
)
def test_noise_from_which_no_larger_signal_stands_out_needs_its_option(option, noise):
    """Filtered noise alone is the same record as a vibration alone, which the default must keep."""
    result = denoise(noise)
    assert result.noise == "white" and f"noise='{option}'" in str(result)
    asked = denoise(noise, noise=option)
    assert asked.noise == option and left(asked, 0) < 0.1
    assert asked.sigma == pytest.approx(noise.std(), rel=0.1)


def test_a_short_antialiased_record_is_denoised_or_names_the_option(reference):
    table = pd.read_csv(reference / "short_antialiased.csv")
    y, f = table["reading"].to_numpy(), table["truth"].to_numpy()
    result = denoise(y)
    assert left(result, f) < 0.5 or "noise='coloured'" in str(result)
    assert left(denoise(y, noise="coloured"), f) < 0.5


@pytest.mark.parametrize("decimals", [4, 15])
def test_an_interpolated_gap_does_not_hide_the_noise(decimals):
    f = signal("heavisine", 8192, sd=7)
    y = f + normal(8192)
    y[3000:4200] = np.linspace(y[3000], y[4199], 1200)
    result = denoise(y.round(decimals))
    assert result.noise == "white" and result.sigma == pytest.approx(1, rel=0.1)
    assert "mark them as missing" in str(result)
    lower, upper = result.interval(0.9)
    assert np.mean(np.delete((lower <= f) & (f <= upper), np.s_[3000:4200])) > 0.85


def test_poisson_noise_can_be_asked_for():
    f = np.full(20, 30.0)
    result = denoise(np.random.default_rng(9).poisson(f, (50, 20)), noise="poisson")
    assert result.noise == "Poisson" and left(result, f) < 0.3


@pytest.mark.parametrize("level", [1, 3])
def test_robust_variances_are_unbiased_and_know_their_error(level):
    record = Record(normal(400, 1024), np.zeros(400))
    for variance in record.by_wavelet(level) + record.by_window():
        assert variance.value.mean() == pytest.approx(1, abs=0.04)
        assert np.log(variance.value).std() == pytest.approx(variance.log_error.mean(), rel=0.2)


def test_finding_the_noise_has_at_most_fifteen_tuned_constants():
    assert len([name for name in vars(constants) if name.isupper()]) <= 15
