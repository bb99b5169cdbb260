"""Lesson 8's own code against independent truth, and its cell for the student's file."""

import numpy as np
import pandas as pd
import pytest
import pywt
from own_data import run_section
from scipy.linalg import toeplitz
from scipy.ndimage import uniform_filter1d
from textbook import shows

import wavelab as wl
from wavelab.course.lesson08 import experiments as page
from wavelab.course.lesson08 import figures
from wavelab.course.lesson08.checks import classical_sigma, pair_means
from wavelab.course.lesson08.files import example
from wavelab.datasets import read_signal, signal
from wavelab.shrinkage import sure_weights
from wavelab.wavelets import filters, iudwt, udwt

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
    assert any(np.allclose(page.periodic_or_reflected(y), r.signal) for r in (wrapped, mirrored))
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


def test_the_example_of_cycle_spinning():
    y, u = np.array([1, 1, 5, 3]), np.array([0, 2, 4, 2])
    first, second = (np.roll(pair_means(np.roll(y, k)), -k) for k in range(2))
    z = udwt(y, "haar", 1)
    average = iudwt(z * [[1], [0]], "haar")
    steps = [np.append(f, np.sum((f - u) ** 2)) for f in (first, second, average)]
    shows("08-spin-example", y, u, *steps, np.sum((first - average) ** 2))


def test_the_example_of_the_undecimated_transform():
    y = np.array([1, 1, 5, 3])
    rows = page.undecimated(y, "haar", 1)
    shows("08-undecimated-example", y, np.sqrt(2) * rows, np.roll(y, -1))
    for k in range(2):
        assert np.allclose(rows[:, k::2].ravel(), wl.dwt(np.roll(y, -k), "haar", 1))


def test_the_printed_inverse_of_the_undecimated_transform_is_the_librarys():
    h, g = filters("db2")
    a, *details = page.undecimated(NOISY[0], "db2", 3)
    for m, d in zip((3, 2, 1), wl.hard(details, 2), strict=True):
        a = sum(np.roll(h[k] * a + g[k] * d, 2 ** (m - 1) * k) for k in range(len(h))) / 2
    z = udwt(NOISY[0], "db2", 3)
    assert np.allclose(a, iudwt(np.vstack([z[0], wl.hard(z[1:], 2)]), "db2"))


def test_the_example_of_a_mix():
    y, S = np.array([3, 1]), np.full((2, 2), 0.5)
    H, b = np.array([S @ y - y, 0 * y]), np.array([np.trace(S) - 2, 0])
    eta = sure_weights(H @ H.T, b).round(4)
    alone, least = (2 + 2 * b @ w + np.sum((w @ H) ** 2) for w in (np.eye(2)[0], eta))
    shows("08-mix-example", y, H[0], b[0], alone, eta[0], least, y + eta @ H)


def test_the_example_of_the_mad():
    y = np.array([1, 0, 0, 2, 1, 11, 12, 9, 10, 11])
    taller = y + 100 * (np.arange(10) >= 5)
    z, z_taller = (wl.dwt(v, "haar", 1)[5:] for v in (y, taller))
    rms = [np.sqrt(np.mean(v**2)) for v in (z, z_taller)]
    estimates = classical_sigma(y), rms[0], rms[1], classical_sigma(taller)
    shows("08-mad-example", y, np.sqrt(2) * abs(z), np.median(abs(z)), estimates)


# The constants that each algorithm prints, in their order. The functions below use no others.
PILOT = 3.5, 4, 1.35
REFINEMENT = 1.6, 33, 0.000001, 0.005, 6, 2
BOUNDARY = 3, 4, 8, 0.75, 1.25, 1.75
BAND = 0.6, 0.4, 2, 1.15, 1.645
WAVELETS = "haar", "db2", "sym5", "sym14"


def depth_weights(n):
    """2⁻ᵐ for each row of details, from the greatest depth to the finest."""
    return 0.5 ** np.arange(int(np.log2(n)) - 1, 0, -1)


def standardised(v, wavelet, levels):
    """Each coefficient over its noise's sd, and that sd: not 1 if the wavelet overlaps itself."""
    psi = udwt(np.arange(len(v)) == 0, wavelet, levels)
    sd = np.linalg.norm(psi, axis=1, keepdims=True)
    return udwt(v, wavelet, levels) / sd, sd


def printed_pilot(y, n):
    low, least, factor = PILOT
    share, H, b = depth_weights(n), [], []
    for wavelet in WAVELETS:
        z, sd = standardised(y, wavelet, len(share))
        for t in low, round(max(least, factor * np.sqrt(2 * np.log(n))), 1):
            v = (z / t) ** 4
            for depth in range(1, len(share) + 1):
                shrunk = np.arange(len(z))[:, None] >= len(z) - depth
                H.append(iudwt(shrunk * -sd * z * np.exp(-v), wavelet))
                b.append(share @ np.sum(shrunk * sd**2 * (4 * v - 1) * np.exp(-v), axis=1)[1:])
    H = np.array([*H, 0 * y])
    eta = sure_weights(H @ H.T, [*b, 0])
    return y + eta @ H, eta[:-1].reshape(4, -1).sum(axis=1)


def printed_refinement(y, n):
    knee, window, tiny, least_weight, power, last_power = REFINEMENT
    (pilot, eta), share, filtered, kept = printed_pilot(y, n), depth_weights(n), [], []
    for wavelet in WAVELETS:
        z, c = udwt(y, wavelet, len(share)), standardised(pilot, wavelet, len(share))[0]
        kappa = c[1:] ** 4 / (c[1:] ** 4 + knee**4)
        filtered.append(iudwt(np.vstack([z[0], kappa * z[1:]]), wavelet))
        kept.append(uniform_filter1d(share @ kappa, window, mode="wrap") + tiny)
    zeta = np.min(kept, axis=0)
    votes = (eta[:, None] + least_weight) * (zeta / kept) ** power
    return pilot + (1 - zeta) ** last_power * (np.average(filtered, 0, votes) - pilot)


def printed_default(y):
    """The estimate at σ = 1, and which trend was taken out (None if the record is periodic)."""
    limit, fewest, part, *penalties = BOUNDARY
    n, share, x = len(y), depth_weights(len(y)), np.arange(len(y))

    def count(v):
        z4 = np.array([standardised(v, name, len(share))[0][1:] ** 4 for name in WAVELETS[:3]])
        return np.sum(z4 / (z4 + limit**4), axis=2) @ share

    m = max(fewest, n // part)
    whole, first, last = (np.polyfit(x[: len(v)], v, 1)[0] for v in (y, y[:m], y[-m:]))
    trends = [0 * x, whole * x, first * x + (last - first) * x**2 / (2 * n)]
    records = [np.append(y - trend, (y - trend)[::-1]) for trend in trends]
    counts = np.array([count(v) / 2 + a for v, a in zip(records, penalties, strict=True)])
    best = counts.min(axis=1).argmin()
    if counts[best, 1:].mean() < count(y)[1:].mean():
        return printed_refinement(records[best], n)[:n] + trends[best], best
    return printed_refinement(y, n), None


def test_the_algorithms_print_the_constants_of_the_default():
    shows("08-pilot", PILOT)
    shows("08-refinement", REFINEMENT)
    shows("08-boundary", BOUNDARY)
    rng, chosen = np.random.default_rng(0), set()
    for n in (20, 64, 300, 1024):
        x = np.linspace(0, 1, n)
        for u in (signal("doppler", n, sd=7), 20.0 * (x > 0.3), 80 * x, 200 * x**2):
            y = u + rng.standard_normal(n)
            estimate, trend = printed_default(y)
            assert estimate == pytest.approx(wl.denoise(y, sigma=1).signal, abs=1e-5)
            chosen.add(trend)
    assert chosen == {None, 0, 1, 2}


def test_the_printed_boundary_handling_decides_close_cases_as_the_default_does():
    rng, x = np.random.default_rng(0), np.linspace(-1, 1, 64)
    for line, parabola in rng.normal(0, [[2, 6], [20, 1]] * 80):
        y = line * x + parabola * x**2 + rng.standard_normal(64)
        assert printed_default(y)[0] == pytest.approx(wl.denoise(y, sigma=1).signal, abs=1e-5)


def test_the_bands_algorithm_prints_the_constants_of_the_default():
    shows("08-band", BAND)
    haar, rest, small, margin, quantile = BAND
    y = NOISY[3] + 0.6 * np.sin(1.3 * np.arange(512))  # some signal is lost
    result, share, sums = wl.denoise(y, sigma=1), depth_weights(512), []
    for wavelet in WAVELETS:
        z, c = udwt([y, result.signal], wavelet, 8)[:, 1:]
        variance = c**2 / (c**2 + 1)
        if wavelet == "haar":
            variance *= haar + rest * (share @ variance)
        for row, data, removed in zip(variance, z, abs(c) < small, strict=True):
            row[removed] += max(np.mean(data[removed] ** 2) - margin, 0) if removed.any() else 0
        psi2 = udwt(np.eye(512), wavelet, 8) ** 2
        sums.append(np.sum(variance * psi2[:, 1:], axis=2) @ share + share[0] * psi2[:, 0].sum(1))
    half = result.interval(0.9)[1] - result.signal
    assert quantile * np.sqrt(np.min(sums, axis=0)) == pytest.approx(half, rel=2e-4)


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
