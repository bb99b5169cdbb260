import numpy as np
import pytest
from downloads import require
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal

from wavelab.curves import ReplicateWarning, WaveletRegressor
from wavelab.curves.recipes import choose
from wavelab.curves.replicates import balance, effective_size, find_replicates, specimens
from wavelab.datasets import biscuits, coffee, mixture_classes, mixtures

pytestmark = pytest.mark.filterwarnings(
    "ignore::wavelab.selection.ConvergenceWarning", "ignore::wavelab.curves.NoveltyWarning"
)
QUICK = {"chains": 1, "max_iterations": 6000, "workers": 1}


@pytest.fixture(scope="module")
def doughs():
    require("biscuits")
    return biscuits(256)


def scans(doughs, rows, rng):
    """Each scan has its own offset, gain and noise."""
    X, (offset, gain) = doughs.X[rows], rng.normal(0, 0.005, (2, len(rows), 1))
    noise = 0.01 * doughs.X.std(axis=0).mean() * rng.standard_normal(X.shape)
    return offset + (1 + gain) * X + noise


def same(a, b):
    """Whether two numberings part the rows alike."""
    return np.array_equal(a[:, None] == a, b[:, None] == b)


@pytest.mark.parametrize("counts", [2, 6, [1, 3, 4, 2] * 6])
@pytest.mark.parametrize("units", [1e-9, 1e9])
def test_scans_are_found_in_any_order(doughs, counts, units):
    rng = np.random.default_rng(0)
    rows = rng.permutation(np.arange(24).repeat(counts))
    X, coins = units * scans(doughs, rows, rng), rng.choice(["heads", "tails"], 24)
    assert same(find_replicates(X, doughs.Y[rows]), rows)
    assert same(find_replicates(X, coins[rows], labels=True), rows)


def test_a_repeated_row_is_found_only_if_its_response_is_repeated(doughs):
    rows = np.r_[:70, 5]
    X, Y = doughs.X[rows], doughs.Y[rows]
    assert same(find_replicates(X, Y), rows)
    Y[70, 0] += 1
    assert find_replicates(X, Y).max() == 70


def test_without_replicates_none_are_found(doughs):
    beans, classes, mixed = coffee(), mixture_classes(30, separation=30, rng=0), mixtures(rng=0)
    for X, y in [
        (doughs.X, doughs.Y),
        (doughs.X, doughs.Y[:, 0].round()),
        (mixed.X, mixed.Y > 0.5),
    ]:
        assert find_replicates(X, y).max() == len(X) - 1
    for data in (beans, classes):
        assert find_replicates(data.X, data.labels, labels=True).max() == len(data.X) - 1


def test_tight_classes_are_not_specimens():
    rng, labels = np.random.default_rng(0), np.arange(10).repeat(6)
    X = rng.standard_normal((10, 40))[labels] + 0.01 * rng.standard_normal((60, 40))
    assert find_replicates(X, labels, labels=True).max() == 59


@given(st.lists(st.integers(1, 4), min_size=2, max_size=6))
def test_balanced_rows_weigh_each_specimen_once(counts):
    codes = np.arange(len(counts)).repeat(counts)
    A, weights = (
        np.random.default_rng(0).standard_normal((len(codes), 3)),
        1 / np.repeat(counts, counts),
    )
    rows, centred = balance(A, codes), A - np.average(A, axis=0, weights=weights)
    assert_allclose(rows.T @ rows, weights * centred.T @ centred, atol=1e-12)


def test_copies_of_a_scan_add_no_confidence():
    data, rows = mixtures(30, 32, responses=1, rng=0), np.arange(30).repeat(4)
    once = WaveletRegressor(**QUICK, random_state=0).fit(data.X, data.Y)
    copied = WaveletRegressor(**QUICK, random_state=0).fit(data.X[rows], data.Y[rows], rows)
    assert_allclose(copied.predict_interval(data.X), once.predict_interval(data.X), atol=1e-4)


def test_intervals_cover_new_specimens(doughs):
    rng, shares = np.random.default_rng(1), []
    for seed in range(16):
        order, y = rng.permutation(70), doughs.Y[:, seed % 4]
        a, b = order[:24].repeat(6), order[24:]
        with pytest.warns(ReplicateWarning, match="144 curves look like scans of 24 specimens"):
            fit = WaveletRegressor(**QUICK, random_state=seed).fit(scans(doughs, a, rng), y[a])
        lower, upper = fit.predict_interval(scans(doughs, b, rng))
        shares.append(np.mean((lower < y[b]) & (y[b] < upper)))
    assert 0.85 < np.mean(shares) < 0.95


@pytest.mark.parametrize("correlation", [0, 0.25, 1])
def test_the_effective_size_gives_the_variance_of_the_mean(correlation):
    codes = np.repeat(range(4), [1, 2, 2, 7])
    covariance = correlation * (codes[:, None] == codes) + (1 - correlation) * np.eye(12)
    weights = 1 / np.bincount(codes)[codes] / 4
    assert 1 / effective_size(codes, correlation) == pytest.approx(weights @ covariance @ weights)


def test_the_winner_of_a_close_contest_is_not_believed():
    close, clear = [[1, 4], [4, 2]], [[3, 3], [1, 1]]  # by candidate and fold
    best, optimism = choose(np.stack([close, clear], axis=-1).astype(float))
    assert best.tolist() == [0, 1]
    assert_allclose(optimism, [np.sqrt((4 + 4) / (1 + 4)), 1])


def test_scans_with_errors_of_their_own_count_and_those_with_shared_errors_do_not():
    rng, groups = np.random.default_rng(0), np.arange(24).repeat(6)
    X = rng.standard_normal((24, 32))[groups] + 0.05 * rng.standard_normal((144, 32))
    own = X[:, ::3].sum(axis=1) + 0.01 * rng.standard_normal(144)
    shared = rng.standard_normal((24, 4))[groups]
    fit = WaveletRegressor(**QUICK, random_state=0).fit(X, np.c_[own, shared], groups)
    assert fit.scan_correlation_[0] < 1 == np.median(fit.scan_correlation_[1:])


def test_groups_do_not_spoil_a_fit_to_several_instruments():
    """The response is a small difference between two overlapping bands, in noisy scans."""
    t, logs = np.linspace(-1, 1, 128), []
    bands = np.exp(-(((t - [[-0.5], [0], [0.04], [0.5]]) / 0.15) ** 2))
    for seed in range(6):
        rng = np.random.default_rng(seed)
        heights = rng.standard_normal((130, 4)) @ [
            [9, 9, 9, 9],
            [0, 1, -1, 0],
            [3, 0, 0, 0],
            [0, 0, 0, 3],
        ]
        gain, slope = rng.normal(1, 0.03, (3, 1, 1)), rng.standard_normal((3, 1, 1))
        X = np.vstack(gain * (heights @ bands) + slope * t + rng.normal(0, 0.1, (3, 130, 128)))
        y = np.tile(heights[:, 1] - heights[:, 2] + rng.normal(0, 0.2, 130), 3)
        specimen = np.tile(np.arange(130), 3)
        known = specimen < 30
        fits = [
            WaveletRegressor(**QUICK, random_state=seed).fit(X[known], y[known], groups)
            for groups in (specimen[known], np.arange(90))
        ]
        logs.append([np.log(np.mean((f.predict(X[~known]) - y[~known]) ** 2)) / 2 for f in fits])
    grouped, plain = np.exp(np.mean(logs, axis=0))
    assert grouped <= 1.1 * plain, grouped / plain


def test_given_groups_and_found_ones_give_one_fit(doughs):
    rows = np.arange(24).repeat(6)
    X, y = scans(doughs, rows, np.random.default_rng(0)), doughs.Y[rows, 0]
    named = WaveletRegressor(**QUICK, random_state=0).fit(X, y, [f"dough {i}" for i in rows])
    with pytest.warns(ReplicateWarning):
        found = WaveletRegressor(**QUICK, random_state=0).fit(X, y)
    assert_array_equal(named.groups_, rows)
    assert_array_equal(named.predict_interval(X[:3]), found.predict_interval(X[:3]))


@pytest.mark.parametrize(
    ("groups", "message"),
    [
        ([1, 2], "each of the 3 curves"),
        (["a", None, "b"], "no entry at position 1"),
        ([1, 2, np.nan], "no entry at position 2"),
        ([7, 7, 7], "one specimen only"),
    ],
)
def test_bad_groups_are_named(groups, message):
    with pytest.raises(ValueError, match=message):
        specimens(np.eye(3), np.arange(3), groups)
