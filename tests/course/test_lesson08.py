"""Lesson 8's own code against independent truth, and its cell for the student's file."""

import numpy as np
import pandas as pd
import pytest
import pywt
from own_data import run_section
from scipy.linalg import toeplitz

import wavelab as wl
from wavelab.course.lesson08 import experiments as page
from wavelab.course.lesson08 import figures
from wavelab.course.lesson08.files import example
from wavelab.datasets import read_signal, signal
from wavelab.shrinkage import sure_weights
from wavelab.wavelets import udwt

TRUTHS = figures.truths()
NOISY = TRUTHS + np.random.default_rng(1).standard_normal(TRUTHS.shape)


def test_the_undecimated_transform_is_pywavelets_up_to_a_roll_of_each_row():
    theirs = pywt.swt(NOISY[0], "db2", 4, trim_approx=True)
    assert np.allclose(np.sort(page.undecimated(NOISY[0], "db2", 4)), np.sort(theirs))


@pytest.mark.parametrize("wavelet", ["haar", "sym8"])
def test_the_average_of_all_shifts_is_the_translation_invariant_estimate(wavelet):
    assert np.allclose(page.spin(NOISY[1], wavelet)[1][-1], page.invariant(NOISY[1], wavelet, 5))


@pytest.mark.parametrize("r", [0, 0.7])
def test_a_candidates_b_is_the_trace_that_steins_identity_asks_for(r):
    """E[n′H(y)] = E tr(ΣJ), where J is H's matrix of derivatives: here by finite differences."""
    y, sd = NOISY[1, :256], np.geomspace(0.5, 2, 256)
    Sigma = toeplitz(r ** np.arange(256)) * np.outer(sd, sd)
    s2 = page.variances(Sigma, "db2")
    H, b = page.candidate(y, "db2", 3.5, 5, s2)
    J = [(page.candidate(y + step, "db2", 3.5, 5, s2)[0] - H) / 1e-6 for step in 1e-6 * np.eye(256)]
    assert b == pytest.approx(np.trace(Sigma @ J), rel=1e-5)


def test_the_variances_are_those_of_simulated_coloured_noise():
    Sigma, draws = toeplitz(0.7 ** np.arange(256)), 1000
    noise = np.random.default_rng(0).multivariate_normal(np.zeros(256), Sigma, draws)
    ratio = np.mean(udwt(noise, "db2", 8) ** 2, axis=0) / page.variances(Sigma, "db2")
    assert abs(ratio - 1).max() < 5 * np.sqrt(2 / draws)


def test_the_blends_sure_is_unbiased():
    u, w = TRUTHS[1], np.array([0, 0.4, 1])
    gaps = []
    for y in u + np.random.default_rng(0).standard_normal((200, 512)):
        estimates, sure = page.blend(y, w)
        gaps.append(sure - np.mean((estimates - u) ** 2, axis=1))
    assert np.all(abs(np.mean(gaps, axis=0)) < 4 * np.std(gaps, axis=0) / np.sqrt(len(gaps)))


@pytest.mark.parametrize("k", range(4), ids=figures.NAMES)
def test_the_page_ends_at_the_default(k):
    y, sd = NOISY[k], np.geomspace(0.3, 3, 512)
    H, b = page.candidates(y, page.WHITE)
    assert np.allclose(page.descend(H @ H.T, b) @ H, sure_weights(H @ H.T, b) @ H, atol=0.01)

    wrapped, mirrored = (wl.denoise(y, sigma=1, ends=ends) for ends in ("periodic", "reflect"))
    assert np.allclose(page.by_vote(y), wrapped.signal)
    assert any(np.allclose(page.mind_the_ends(y), r.signal) for r in (wrapped, mirrored))
    half = wrapped.interval(0.9)[1] - wrapped.signal
    assert np.allclose(1.6448536 * page.error_sd(y, wrapped.signal), half, atol=1e-5)

    s2 = {name: page.variances(np.diag(sd**2), name) for name in page.WAVELETS}
    assert np.allclose(page.by_vote(y, s2), wl.denoise(y, sigma=sd, ends="periodic").signal)


def test_the_quietest_basis_gives_sigma_where_the_median_fails():
    tone = 10 * np.sin(2.2 * np.arange(512))
    for noise in np.random.default_rng(0).standard_normal((20, 512)):
        for u, y in (
            (tone, tone + noise),
            (TRUTHS[0], TRUTHS[0] + noise),
            (0, (0.3 * noise).round()),
        ):
            assert page.quietest(y) == pytest.approx(np.std(y - u), rel=0.2)


def test_on_a_random_walk_the_defaults_sigma_has_less_bias_and_more_spread():
    steps, noise = np.random.default_rng(0).standard_normal((2, 40, 512))
    y = 2 * steps.cumsum(axis=1) + noise
    default, quietest = wl.denoise(y).sigma, np.array([page.quietest(row) for row in y])
    assert abs(default.mean() - 1) + 3 * default.std() / np.sqrt(40) < quietest.mean() - 1
    assert default.std() > quietest.std()


def test_in_a_long_record_the_default_finds_the_rising_level_unaided():
    u = np.array([signal(name, 2048, sd=7) for name in ("blocks", "bumps", "doppler", "heavisine")])
    sd = np.geomspace(0.3, 3, 2048)
    y = u + sd * np.random.default_rng(0).standard_normal((4, *u.shape))
    found, told = (np.mean((wl.denoise(y, sigma=s).signal - u) ** 2) for s in (None, sd))
    assert found < 1.2 * told


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Run "Your own data" as a student would, and return its variables and its last picture."""
    monkeypatch.chdir(tmp_path)

    def run(file=None, **settings):
        page = run_section(8, file=file, **settings)
        return page, page["shown"][-2]

    return run


def write(path, header="wavenumber,absorbance"):
    axis = 4000 - 2.0 * np.arange(512)
    np.savetxt(path, np.c_[axis, NOISY[1]], delimiter=",", header=header, comments="")
    return axis


def test_the_example_needs_no_file_and_leaves_none(run, tmp_path):
    names, picture = run()
    assert names["result"].noise == "Poisson" and not list(tmp_path.iterdir())
    assert picture.axes[0].get_xlabel() == "Energy (keV)"
    assert not names["result"].notes


def test_a_file_with_gaps_uneven_dates_and_an_outlier(run, capsys):
    rng = np.random.default_rng(0)
    days = np.sort(rng.choice(900, 300, replace=False))
    dates = (pd.Timestamp("2020-01-01") + pd.to_timedelta(days, "D")).strftime("%Y-%m-%d")
    y = 5 * np.sin(days / 90) + rng.standard_normal(300)
    y[100:107], y[50] = np.nan, 80
    pd.DataFrame({"taken": dates, "level": y}).to_csv("well.csv", index=False)
    names, picture = run("well.csv", robust=True)
    assert "7 missing" in capsys.readouterr().out and 50 in names["result"].outliers
    saved = pd.read_csv("well-denoised.csv")
    assert saved["taken"].tolist() == dates.tolist() and saved["level"].isna().sum() == 7
    assert np.mean((saved["level denoised"] - 5 * np.sin(days / 90)) ** 2) < 0.2
    assert "2021" in [tick.get_text() for tick in picture.axes[0].get_xticklabels()]


def test_the_last_line_of_a_saved_notebook_still_plots_along_the_axis():
    recording = read_signal(example())
    picture = figures.along_axis(wl.denoise(recording.values), recording)
    assert np.array_equal(picture.axes[0].lines[0].get_xdata(), recording.axis)


def test_a_file_is_plotted_along_its_own_axis_and_saved_beside_the_notebook(run, tmp_path):
    (tmp_path / "data").mkdir()
    axis = write("data/run.csv")
    names, picture = run("data/run.csv")
    saved, result = pd.read_csv("run-denoised.csv"), names["result"]
    assert list(saved)[:3] == ["wavenumber", "absorbance", "absorbance denoised"]
    assert np.allclose(saved.T, [axis, NOISY[1], result.signal, *result.interval(0.9)])
    for ax in picture.axes[:2]:
        assert ax.get_xlim() == pytest.approx((4000, 2978), abs=21)  # a margin of 2%
        assert np.array_equal(ax.lines[0].get_xdata(), axis[::-1])
    assert set(picture.axes[0].patches[0].xy[:, 0]) == set(axis)


def test_no_file_is_ever_replaced_and_running_again_adds_none(run, tmp_path):
    write("run.csv")
    (tmp_path / "run-denoised.csv").write_text("my own notes")
    (tmp_path / "run-denoised-2.csv").mkdir()
    before = (tmp_path / "run.csv").read_bytes()
    for _ in range(2):
        run("run.csv")
    assert (tmp_path / "run.csv").read_bytes() == before
    assert (tmp_path / "run-denoised.csv").read_text() == "my own notes"
    assert len(pd.read_csv("run-denoised-3.csv")) == 512 and len(list(tmp_path.iterdir())) == 4


def test_a_columns_name_stays_text(run):
    write("run.csv", "wavenumber,=A1 $^$")
    run("run.csv")[1].png()
    assert pd.read_csv("run-denoised.csv").columns[1] == "'=A1 $^$"
