"""The default denoiser: its SURE against numerical derivatives, and its accuracy."""

import csv

import numpy as np
import pytest
import pywt
from downloads import require
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import gmean

from wavelab.datasets import abs_scans, ecg, signal
from wavelab.shrinkage import denoise, plain_mix, sure_weights
from wavelab.shrinkage.denoising import plain, segments
from wavelab.wavelets.undecimated import iudwt, udwt


def noisy(f, draws, seed=0):
    return f + np.random.default_rng(seed).normal(size=(draws, len(f)))


def error(y, f, **options):
    return np.mean((denoise(y, **options).signal - f) ** 2)


@given(st.integers(1, 30), st.integers(1, 40), st.integers(0, 1000))
def test_no_move_on_the_simplex_improves_the_weights(count, n, seed):
    rng = np.random.default_rng(seed)
    H, b = rng.normal(size=(count, n)), rng.normal(size=count)
    w = sure_weights(H @ H.T, b)
    slope = H @ H.T @ w + b
    assert w.min() >= 0
    assert w.sum() == pytest.approx(1)
    assert np.allclose(slope[w > 0], slope.min(), atol=0.01)


def test_the_weights_need_one_divergence_per_candidate():
    with pytest.raises(ValueError, match="G must be 3 × 3"):
        sure_weights(np.eye(2), [1, 2, 3])


@pytest.mark.parametrize("n", [23, 32])
@pytest.mark.parametrize("slope", [0, 2])
def test_the_weights_minimise_sure_as_computed_by_brute_force(n, slope, monkeypatch):
    y, v = noisy(signal("blocks", n, sd=3), 1)[0], 1 + slope * np.linspace(0, 1, n)

    def candidates(y):
        rows = []
        for wavelet in plain.WAVELETS:
            for t in (3.5, 4.0):
                for levels in (1, 2, 3):
                    d = udwt(y, wavelet, levels)
                    variance = np.tensordot(v, udwt(np.eye(n), wavelet, levels) ** 2, 1)[1:]
                    d[..., 1:, :] *= 1 - np.exp(-((d[..., 1:, :] / t) ** 4) / variance**2)
                    rows.append(iudwt(d, wavelet) - y)
        return np.array([*rows, 0 * y])

    seen = []
    monkeypatch.setattr(plain, "sure_weights", lambda *Gb: seen.extend(Gb) or sure_weights(*Gb))
    plain_mix(y, np.sqrt(v), levels=3)
    H, nudge = candidates(y), 1e-5 * np.eye(n)
    slopes = np.diagonal(candidates(y + nudge) - candidates(y - nudge), axis1=1, axis2=2) / 2e-5
    assert np.allclose(seen[0], H @ H.T)
    assert np.allclose(seen[1], slopes @ v, atol=1e-5)


@pytest.mark.parametrize(("n", "levels"), [(23, 3), (256, 7), (301, 5)])
@pytest.mark.parametrize("slope", [0, 2])
def test_the_fast_mix_is_the_plain_one(n, levels, slope):
    sigma = 0.5 + slope * np.linspace(0, 1, n)
    y = signal("bumps", n, sd=7) + sigma * noisy(np.zeros(n), 1)[0]
    fast = denoise(y, sigma=sigma, levels=levels, ends="periodic").signal
    assert np.allclose(fast, plain_mix(y, sigma, levels), atol=1e-6)


@pytest.mark.parametrize("n", [256, 301])
def test_translation_invariance(n):
    y = noisy(signal("bumps", n, sd=7), 1)[0]
    still, moved = (denoise(x, sigma=1, ends="periodic").signal for x in (y, np.roll(y, 37)))
    assert np.allclose(np.roll(still, 37), moved, atol=1e-6)


def test_it_beats_the_tuned_peers(reference):
    ratios = []
    for row in csv.DictReader((reference / "denoising_peers.csv").read_text().splitlines()):
        n = int(row["n"])
        f = pywt.data.demo_signal(row["signal"], n)
        f = 7 * f / f.std()
        y = [f + np.random.default_rng(seed).standard_normal(n) for seed in range(30)]
        ratios.append(error(y, f) / float(row["best_mse"]))
    assert gmean(ratios) <= 0.95
    assert max(ratios) <= 1.05


# These chirps are built to fill every transform. A short record of them cannot be told from noise.
LIKE_NOISE = ("MishMash", "WernerSorrows", "TwoChirp")


@pytest.mark.parametrize(
    ("name", "n"),
    [
        (name, n)
        for name in pywt.data.demo_signal("list")
        for n in (64, 256, 1024)
        if n >= 1024 or name not in LIKE_NOISE
    ],
)
def test_no_demonstration_signal_is_made_worse(name, n):
    f = pywt.data.demo_signal(name, None if name in ("Gabor", "sineoneoverx") else n).real
    y = noisy(f := 7 * f / f.std(), 3)
    assert error(y, f) <= 1.05 * np.mean((y - f) ** 2)


def test_pure_noise_is_flattened_with_a_note():
    result = denoise(noisy(np.zeros(2048), 1)[0])
    assert result.signal.std() < 0.05
    assert "Nothing stands out" in str(result)


def test_the_result_says_what_was_chosen():
    for name, favourite in (("blocks", "haar"), ("doppler", "sym")):
        result = denoise(noisy(signal(name, sd=7), 1)[0])
        assert result.notes == ()
        assert f"wavelets   {favourite}" in str(result)
        assert sum(result.weights.values()) == pytest.approx(1, abs=0.05)
    chosen = denoise(result.data, wavelet="coif2", levels=3).weights
    assert {c.wavelet for c in chosen} == {"coif2"}
    assert max(c.levels for c in chosen) == 3


def test_ends_that_differ_are_reflected():
    f = 25 * np.exp(-np.linspace(0, 3, 500))
    y = noisy(f, 10)
    assert denoise(y).ends == "reflect"
    assert error(y, f) < 0.8 * error(y, f, ends="periodic")
    assert denoise(noisy(signal("smooth", 500, sd=7), 1)).ends == "periodic"


@pytest.mark.parametrize("power", [1, 2])
def test_sloping_ends_leave_no_corner(power):
    f = 25 * np.linspace(-1, 1, 500) ** power
    assert error(noisy(f, 10), f) < 0.8 * error(noisy(f, 10), f, ends="reflect")


@pytest.mark.parametrize(("sd", "noise"), [(7, "white"), (7, "coloured"), (1e5, "white")])
def test_blocks_do_as_well_as_one_piece(sd, noise, monkeypatch):
    f = signal("heavisine", 20_250, sd)
    y = noisy(f, 1)[0]
    in_blocks = denoise(y, noise=noise).signal
    assert np.allclose(
        denoise(1e-9 * y + 1e-3, noise=noise).signal, 1e-9 * in_blocks + 1e-3, 0, 1e-12
    )
    monkeypatch.setattr(segments, "LONG", 2**15)
    assert np.mean((in_blocks - f) ** 2) < 1.3 * error(y, f, noise=noise)


def test_it_beats_sureshrink_on_a_real_ecg():
    f = ecg().y / 10
    assert error(noisy(f, 5), f) < 0.7 * error(noisy(f, 5), f, method="sureshrink")


def test_the_fine_structure_of_an_ecg_is_not_taken_for_coloured_noise():
    f = 20 * ecg().y / ecg().y.std()
    assert error(y := noisy(f, 5), f) <= 1.05 * np.mean((y - f) ** 2)


def test_one_real_scan_is_worth_several():
    require("abs_scans")
    scans = abs_scans().X
    scans = scans - scans.mean(axis=1, keepdims=True)
    truth = scans[40:].mean(axis=0)
    assert error(scans[:40], truth) < np.mean((scans[:40] - truth) ** 2) / 5
