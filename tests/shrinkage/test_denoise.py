"""What every method of `denoise` promises, and the classical methods against their definitions."""

import dataclasses

import numpy as np
import pandas as pd
import pytest
import pywt
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.signal import lfilter

from wavelab.datasets import signal
from wavelab.shrinkage import METHODS, denoise, hybrid_threshold, stein_threshold

every_method = pytest.mark.parametrize("method", METHODS)
F = signal("heavisine", 300, sd=7)
Y = F + np.random.default_rng(0).normal(size=300)


@every_method
def test_integers_are_treated_as_floats(method):
    y = [10, 12, 11, 13, 50, 52, 51, 53]
    f = denoise(y, method).signal
    assert np.array_equal(f, denoise(np.array(y, float), method).signal)
    assert np.array_equal(f, denoise(np.array(y, np.uint8), method).signal)
    assert np.allclose(f, y, atol=8)


@every_method
def test_any_container_gives_the_same_and_is_left_alone(method):
    frozen = Y.copy()
    frozen.flags.writeable = False
    expected = denoise(Y, method).signal
    for y in (frozen, Y.tolist(), pd.Series(Y, index=range(300, 0, -1)), np.repeat(Y, 2)[::2]):
        result = denoise(y, method)
        assert np.array_equal(result.signal, expected)
        assert np.array_equal(y, Y)
        assert not np.shares_memory(result.data, y)


@every_method
def test_an_infinity_is_located(method):
    with pytest.raises(ValueError, match="inf at position 17"):
        denoise(np.where(np.arange(64) == 17, np.inf, 1.0), method)


@every_method
@pytest.mark.parametrize("y", [[3.0] * 64, [0] * 9, [0, 0, 0, 0, 4, 4, 4, 4], [7.0], [1, 9, 2]])
def test_data_without_visible_noise_come_back_with_a_note(method, y):
    result = denoise(y, method)
    assert np.array_equal(result.signal, y)
    assert result.sigma == 0
    assert "nothing was removed" in str(result)


@every_method
def test_coarsely_rounded_noise_is_reduced(method):
    y = np.round(0.3 * np.random.default_rng(1).standard_normal(1024))
    assert denoise(y, method).signal.std() < 0.8 * y.std()


@every_method
@pytest.mark.parametrize("wavelet", ["dmey", "bior2.2"])
def test_wavelets_that_are_not_orthogonal_are_refused(method, wavelet):
    with pytest.raises(ValueError, match="not an orthogonal wavelet"):
        denoise(np.ones(64), method, wavelet=wavelet)


@every_method
@pytest.mark.parametrize("noise", ["auto", "white", "coloured"])
def test_the_answer_scales_and_shifts_with_the_data(method, noise):
    plain = denoise(Y[:299], method, noise=noise)
    for a, b in ((1e-9, 0), (1e9, 0), (1, 1e6), (-1, 0), (1e200, 0), (1e-200, 0)):
        result = denoise(a * Y[:299] + b, method, noise=noise)
        assert np.allclose((result.signal - b) / a, plain.signal, atol=1e-5)
        assert result.sigma / abs(a) == pytest.approx(plain.sigma)


@given(
    st.lists(st.integers(-3, 3) | st.floats(-1e6, 1e6), min_size=1, max_size=70),
    st.sampled_from(METHODS),
    st.sampled_from([None, 0, 1e-300, 1e-3, 1, 1e300]),
    st.sampled_from([None, "periodic", "reflect"]),
)
def test_any_short_input_gives_a_bounded_answer(y, method, sigma, ends):
    result = denoise(y, method, sigma=sigma, ends=ends)
    assert result.signal.shape == (len(y),)
    assert abs(result.residuals).max() <= 2 * np.ptp(y)
    assert method in str(result)


STRETCHES = {
    "flat": lambda rng, n: np.zeros(n),
    "noise": lambda rng, n: rng.normal(size=n),
    "counts": lambda rng, n: rng.poisson(0.3, n),
    "walk": lambda rng, n: rng.normal(size=n).cumsum(),
    "tone": lambda rng, n: np.sin(2.0 * np.arange(n)),
    "stairs": lambda rng, n: np.arange(n) // 20,
}


@given(
    st.lists(
        st.tuples(st.sampled_from(list(STRETCHES)), st.integers(43, 400), st.integers(-9, 9)),
        min_size=3,
        max_size=4,
    ),
    st.sampled_from(["auto", "white", "coloured"]),
)
@settings(max_examples=25)
def test_any_patchwork_gives_a_bounded_answer_inside_its_band(stretches, noise):
    rng = np.random.default_rng(0)
    y = np.concatenate([10.0**power * STRETCHES[kind](rng, n) for kind, n, power in stretches])
    result = denoise(y, noise=noise)
    lower, upper = result.interval()
    assert abs(result.residuals).max() <= 2 * np.ptp(y)
    assert np.all((lower <= result.signal) & (result.signal <= upper))
    assert np.isfinite([lower, upper, result.noise_sd]).all()


@every_method
def test_a_batch_is_its_signals_one_by_one(method):
    batch = np.array([[Y, 5 * Y[::-1]], [np.ones(300), Y + np.arange(300)]])
    for sigma in (None, np.array([[1, 5], [1, 2]])):
        result = denoise(batch, method, sigma=sigma)
        for i in np.ndindex(2, 2):
            alone = denoise(batch[i], method, sigma=None if sigma is None else sigma[i])
            assert np.array_equal(result.signal[i], alone.signal)
            assert result.sigma[i] == alone.sigma
    assert "1 of 4 signals: No noise" in str(denoise(batch, method))


@every_method
def test_coloured_noise_needs_its_own_levels(method):
    f = signal("heavisine", 4096, sd=7)
    y = f + lfilter([0.6], [1, -0.8], np.random.default_rng(2).normal(size=4096))
    white, coloured = (denoise(y, method, levels=6, noise=kind) for kind in ("white", "coloured"))
    assert np.mean((coloured.signal - f) ** 2) < 0.6 * np.mean((white.signal - f) ** 2)
    assert coloured.sigma == pytest.approx(1, rel=0.15)
    assert "noise='coloured'" in str(white)


@pytest.mark.parametrize(
    ("method", "rule", "threshold"),
    [
        ("universal", "soft", lambda d, all_d: 2 * np.sqrt(2 * np.log(256))),
        ("universal", "hard", lambda d, all_d: 2 * np.sqrt(2 * np.log(256))),
        ("minimax", "garrote", lambda d, all_d: 2 * 1.8590),
        ("stein", None, lambda d, all_d: stein_threshold(all_d, 2)),
        ("sureshrink", None, lambda d, all_d: hybrid_threshold(d, 2)),
    ],
)
def test_classical_methods_match_their_definitions(method, rule, threshold):
    y = signal("bumps", 256, sd=9) + 2 * np.random.default_rng(3).normal(size=256)
    c, *details = pywt.wavedec(y, "db3", "periodization", 4)
    t = [float(threshold(d, np.concatenate(details))) for d in details]
    shrunk = [pywt.threshold(d, t_j, rule or "soft") for d, t_j in zip(details, t, strict=True)]
    result = denoise(y, method, sigma=2, wavelet="db3", levels=4, rule=rule)
    assert result.thresholds == pytest.approx(t, abs=1e-3)
    assert np.allclose(result.signal, pywt.waverec([c, *shrunk], "db3", "periodization"), atol=1e-3)


def test_the_reported_risk_is_unbiased_at_an_odd_length():
    f = signal("doppler", 33, sd=5)
    y = f + 2 * np.random.default_rng(4).normal(size=(1000, 33))
    result = denoise(y, "minimax", sigma=2, wavelet="db2")
    loss = np.mean((result.signal - f) ** 2, axis=1)
    error = np.std(result.risk - loss) / np.sqrt(1000)
    assert abs(np.mean(result.risk - loss)) < 3.5 * error
    assert abs(np.mean(result.residuals**2) - loss.mean()) > 7 * error  # the test can fail


@pytest.mark.parametrize(
    "options",
    [
        {"sigma": 1},
        {"method": "stein", "sigma": 1},
        {"method": "sureshrink", "sigma": 1},
        {"method": "universal"},
        {"method": "universal", "sigma": 1, "rule": "hard"},
        {"method": "universal", "sigma": 1, "ends": "reflect"},
    ],
)
def test_no_risk_is_reported_where_sure_is_biased(options):
    result = denoise(Y, **options)
    assert result.risk is None
    assert "risk" not in str(result)


@pytest.mark.parametrize(
    ("y", "options", "message"),
    [
        ([], {}, "empty"),
        (3.0, {}, "not a single number"),
        (Y + 1j, {}, "real numbers"),
        (Y[:, None], {}, "y.ravel"),
        (Y, {"method": "best"}, "method must be one of 'mix'"),
        (Y, {"noise": "pink"}, "noise must be one of"),
        (Y, {"ends": "zero"}, "ends must be one of"),
        (Y, {"sigma": -1}, "must not be negative"),
        (Y, {"sigma": np.ones(299)}, "one per signal or one per sample"),
        (Y, {"method": "stein", "sigma": np.ones(300)}, "one sigma per signal"),
        (Y, {"axis": 1}, "axis must be at most 0"),
        (Y, {"sigma": 1, "noise": "coloured"}, "leave it out"),
        (Y[:100], {"noise": "coloured"}, "at least 128"),
        (Y, {"levels": 10}, "largest depth for 300 samples is 9"),
        (Y[:100], {"noise": "heteroscedastic"}, "at least 128"),
        (Y, {"noise": "poisson"}, "needs counts"),
        (abs(Y), {"method": "stein", "noise": "poisson"}, "only the mix"),
        (np.arange(300), {"method": Y}, r"call denoise\(y, x=x\)"),
        ([Y, np.nan * Y], {}, "every sample of signal 1 of y is missing"),
        (Y, {"robust": "yes"}, "True or False"),
        (Y, {"x": np.arange(299)}, "one position for each of the 300"),
        (Y, {"x": np.ones(300)}, "every position in x is 1"),
        (Y, {"x": np.r_[np.nan, :299]}, "x holds NaN at position 0"),
        (Y, {"x": ["a"] * 300}, "x must hold real numbers"),
        (Y, {"rule": "hard"}, "has its own rule"),
        (Y, {"method": "universal", "rule": "sharp"}, "rule must be"),
    ],
)
def test_bad_input_is_explained(y, options, message):
    with pytest.raises(ValueError, match=message):
        denoise(y, **options)


def test_a_large_batch_matches_its_signals_to_a_hundredth_of_sigma():
    rng = np.random.default_rng(5)
    f = 20 + signal("heavisine", 1024, sd=7)
    e = rng.normal(size=1024)
    kinds = [
        f + e,
        f + e * np.repeat([1, 4], 512),
        rng.poisson(f),
        f + np.convolve(e, [1, 1], "same"),
    ]
    result = denoise(np.repeat(kinds, 17, axis=0))
    for i, y in enumerate(kinds):
        alone = denoise(y)
        assert f"17 of 68 signals: {alone.noise}" in result.noise
        assert np.allclose(result.signal[17 * i + 16], alone.signal, atol=0.01 * alone.sigma)
        assert np.allclose(result.noise_sd[17 * i + 16], alone.noise_sd, rtol=0.01)


def test_a_batch_shows_progress_when_asked(capsys):
    denoise([Y, Y])
    assert capsys.readouterr().err == ""
    denoise([Y, Y], progress=True)
    assert "2/2" in capsys.readouterr().err


def test_the_result_says_how_much_was_removed():
    result = denoise(Y)
    assert result.removed == pytest.approx(np.mean((Y - result.signal) ** 2) / Y.var())
    assert f"{100 * result.removed:.3g}% of the data's variance" in str(result)
    assert not result.unchanged and not denoise(1000.0 * np.arange(300) + Y, sigma=1).unchanged
    assert "came back unchanged" in str(denoise(np.arange(50.0)))


@pytest.mark.parametrize("method", ["ebayes", "blockjs"])
@pytest.mark.parametrize("n", [100, 301, 1000])
def test_the_bayesian_and_block_methods_take_any_length_and_find_sigma(method, n):
    f = signal("heavisine", n, sd=21)
    y = f + 3 * np.random.default_rng(6).normal(size=(10, n))
    result = denoise(y, method)
    assert result.sigma.mean() == pytest.approx(3, rel=0.1)
    assert np.mean((result.signal - f) ** 2) < 0.5 * 9


def test_the_coefficients_are_those_that_were_thresholded():
    y = np.where(np.arange(256) == 100, 30.0, Y[:256] - F[:256])
    result = denoise(y, "universal", sigma=1, wavelet="db2", levels=3)
    expected = pywt.wavedec(y, "db2", "periodization", 3)[1:]
    for level, details in zip(result.coefficients(), expected, strict=True):
        assert np.allclose(np.sort(level.data), np.sort(details))
        assert np.allclose(level.estimate, pywt.threshold(level.data, level.threshold))
        assert abs(level.positions[abs(level.data).argmax()] - 100) <= 2**level.level


def test_the_result_is_frozen():
    with pytest.raises(dataclasses.FrozenInstanceError):
        denoise(Y).sigma = 2


def test_the_plot_shows_the_chosen_signal():
    result = denoise([Y, 2 * Y])
    top, residuals, correlation = result.plot(1).axes
    assert np.array_equal(top.lines[0].get_ydata(), 2 * Y)
    assert np.array_equal(top.lines[1].get_ydata()[:300], result.signal[1])
    assert np.array_equal(residuals.lines[0].get_ydata(), result.residuals[1])
    assert np.allclose(residuals.lines[1].get_ydata()[301:601], 2 * result.noise_sd[1])
    assert result.noise in top.get_title("left") + top.get_title()
    band = top.patches[0].get_xy()[:, 1]
    assert np.allclose(band[:300], result.interval(0.9)[0][1])
    r = result.residuals[1] - result.residuals[1].mean()
    expected = np.correlate(r, r, "full")[300:330] / (r @ r)
    assert np.allclose(correlation.lines[0].get_ydata()[1::3], expected)
    with pytest.raises(ValueError, match="picks no signal"):
        result.plot(2)


@pytest.mark.parametrize("y", [[4.0], np.ones(9), 9.0 * (np.arange(50_001) == 777)])
def test_the_plot_copes_with_flat_and_long_signals(y):
    shown = denoise(y).plot().axes[0].lines[0].get_ydata()
    assert shown.max() == max(y)
    assert len(shown) <= 40_000
