"""`denoise_image`. The tests of lesson 18 compare it with a plain version on PyWavelets."""

import numpy as np
import pytest
import pywt
from hypothesis import given, settings
from hypothesis import strategies as st

import wavelab as wl

CAMERA = pywt.data.camera()[60:220, 170:330].astype(float)
COLOUR = np.dstack([CAMERA, 0.8 * CAMERA + 20, 0.5 * CAMERA + np.linspace(0, 99, 160)])


def noisy(u, sigma=20):
    return u + np.random.default_rng(0).normal(0, sigma, np.shape(u))


def mse(y, u, **options):
    return np.mean((wl.denoise_image(y, **options).signal - u) ** 2)


@pytest.mark.parametrize("u", [CAMERA, COLOUR, CAMERA[:131, :77]])
def test_sigma_is_found_and_most_of_the_noise_removed(u):
    y = noisy(u)
    assert wl.denoise_image(y).sigma == pytest.approx(20, rel=0.08)
    assert mse(y, u) < 1.1 * mse(y, u, sigma=20) < 0.25 * 20**2


def test_colours_help_one_another():
    y = noisy(COLOUR)
    assert mse(y, COLOUR) < 0.7 * np.mean([mse(y[..., c], COLOUR[..., c]) for c in range(3)])


def test_grey_stored_as_colour_gives_the_grey_result_and_keeps_its_opacity():
    y = noisy(CAMERA)
    grey, stored = wl.denoise_image(y), wl.denoise_image(np.dstack([y, y, y, CAMERA]))
    assert stored.signal == pytest.approx(np.dstack([grey.signal] * 3 + [CAMERA]), abs=1e-3)
    assert stored.sigma == pytest.approx(grey.sigma)


@settings(max_examples=20, deadline=None)
@given(st.integers(8, 40), st.integers(8, 40), st.sampled_from([1e-200, 1 / 255, 1e200]))
def test_any_shape_and_any_units(rows, columns, unit):
    y = noisy(COLOUR[:rows, :columns])
    result, scaled = wl.denoise_image(y), wl.denoise_image(unit * (y + 500))
    assert scaled.signal / unit - 500 == pytest.approx(result.signal, abs=1e-2)
    assert np.array_equal(result.data, y) and result.data is not y


def test_bytes_can_be_turned_back_into_bytes():
    y = noisy(255 * (CAMERA > 100), 40).clip(0, 255).astype(np.uint8)
    signal = wl.denoise_image(y, sigma=30).signal
    assert signal.min() >= 0 and signal.max() <= 255


def test_a_masked_area_does_not_lower_sigma():
    y = noisy(CAMERA)
    y[:60] = 0
    assert wl.denoise_image(y).sigma == pytest.approx(20, rel=0.08)


@pytest.mark.parametrize("u", [np.zeros((9, 9)), np.full((9, 9, 3), 7), np.tri(64) * 255])
def test_a_noiseless_drawing_is_unchanged_and_says_so(u):
    result = wl.denoise_image(u)
    assert np.array_equal(result.signal, u) and result.sigma == 0
    assert "unchanged" in repr(result) and "Unchanged" in result.plot().axes[1].get_title("left")


@pytest.mark.parametrize(
    ("image", "options", "message"),
    [
        (np.ones(64), {}, "use denoise"),
        (np.ones((3, 64, 64)), {}, "colours last"),
        (np.ones((4, 64)), {}, "at least 8"),
        (np.full((9, 9), np.nan), {}, r"NaN at position \(0, 0\)"),
        (CAMERA, {"sigma": -1}, "sigma must not be negative"),
        (COLOUR, {"sigma": [1, 2, 3]}, "sigma must have 0 dimension"),
    ],
)
def test_bad_input_is_named(image, options, message):
    with pytest.raises(ValueError, match=message):
        wl.denoise_image(image, **options)
