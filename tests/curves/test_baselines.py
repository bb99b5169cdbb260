import numpy as np
import pandas as pd
import pytest
from downloads import require
from numpy.testing import assert_allclose
from sklearn import config_context
from sklearn.cross_decomposition import PLSRegression
from sklearn.linear_model import RidgeCV
from sklearn.model_selection import GridSearchCV, KFold
from sklearn.utils.estimator_checks import parametrize_with_checks

from wavelab.curves import baselines
from wavelab.datasets import biscuits, mixture_classes, mixtures

REGRESSIONS = [baselines.pls, baselines.pcr, baselines.stepwise, baselines.ridge, baselines.lasso]


@parametrize_with_checks([baselines.PCR(), baselines.Ridge(0.01), baselines.LDA()])
def test_scikit_learns_checks(estimator, check, monkeypatch):
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")  # or one check skips
    monkeypatch.setattr(baselines, "FOLDS", 2)
    check(estimator)


@pytest.mark.parametrize("method", [*REGRESSIONS, baselines.lda, baselines.qda])
def test_asking_scikit_learn_for_dataframes_changes_nothing(method):
    if method in REGRESSIONS:
        data = mixtures(20, 8, responses=1, rng=0)
        X, y = data.X, data.Y
    else:
        data = mixture_classes(30, 8, rng=0)
        X, y = data.X, data.labels
    expected = method(X, y).predict(X)
    with config_context(transform_output="pandas"):
        fitted = method(X, y)
        inside = fitted.predict(X)
    for predicted in (inside, fitted.predict(X)):
        assert type(predicted) is np.ndarray and np.array_equal(predicted, expected)


def test_pls_and_pcr_give_the_known_errors_on_the_biscuits():
    require("biscuits")
    train, test = biscuits(256).split()
    for fit, expected in [
        (baselines.pls(train.X, train.Y, size=5), [0.144, 0.642, 0.412, 0.108]),
        (baselines.pcr(train.X, train.Y, size=6), [0.150, 0.688, 0.434, 0.110]),
    ]:
        assert_allclose(np.mean((fit.predict(test.X) - test.Y) ** 2, axis=0), expected, atol=6e-4)


def test_pls_agrees_with_a_grid_search():
    data = mixtures(10, 16, responses=1, rng=0)  # ten folds of ten curves: leave one out
    search = GridSearchCV(
        PLSRegression(scale=False),
        {"n_components": range(1, 9)},
        cv=KFold(10),
        scoring="neg_mean_squared_error",
    ).fit(data.X, data.Y)
    fit = baselines.pls(data.X, data.Y)
    assert fit.sizes == (search.best_params_["n_components"],)
    assert_allclose(fit.predict(data.X), search.predict(data.X).reshape(10, 1))


def test_forward_selection_matches_brute_force():
    data = mixtures(20, 12, responses=1, rng=1)
    X, y, chosen = data.X, data.Y[:, 0], []

    def residual(j):
        return np.linalg.lstsq(np.c_[np.ones(20), X[:, [*chosen, j]]], y)[1][0]

    for _ in range(5):
        chosen.append(min(set(range(12)) - set(chosen), key=residual))
    assert baselines.ForwardSelection(5).fit(X, y).columns_ == chosen


def test_ridge_agrees_with_the_closed_form_for_leaving_one_out():
    data = mixtures(10, 16, responses=1, rng=0)
    X, y = data.X / np.sqrt(data.X.var(axis=0, ddof=1).mean()), data.Y[:, 0]
    best = RidgeCV(9 * 16 * np.logspace(2, -12, 57)).fit(X, y).alpha_ / 9
    fit, X = baselines.ridge(data.X, y), X - X.mean(axis=0)
    assert fit.settings_ == pytest.approx([best])
    slopes = np.linalg.solve(X.T @ X / 10 + best * np.eye(16), X.T @ y / 10)
    assert_allclose(fit.predict(data.X), y.mean() + X @ slopes)


@pytest.mark.parametrize("penalty", [None, 0.1, 1e-5])
def test_the_lasso_meets_the_conditions_for_its_minimum(penalty):
    data = mixtures(30, 64, responses=1, rng=0)
    X, y = data.X / np.sqrt(data.X.var(axis=0, ddof=1).mean()), data.Y[:, 0]
    fit = baselines.lasso(data.X, y, penalty=penalty)
    pull = X.T @ (y - fit.predict(data.X)) / (30 * fit.settings_[0] * y.std())
    slopes = fit.models_[0].coef_
    kept = np.abs(slopes) > 1e-12
    assert kept.any() and np.abs(pull).max() < 1 + 1e-4
    assert_allclose(pull[kept], np.sign(slopes[kept]), atol=1e-4)


@pytest.mark.parametrize("method", [*REGRESSIONS, baselines.lda, baselines.qda])
def test_falling_wavelengths_are_aligned_and_others_refused(method):
    data = mixture_classes(20, 8, classes=2, separation=8, rng=0)
    fit, table = method(data, 1 * (data.labels == "A")), pd.DataFrame(data.X, columns=data.axis)
    assert_allclose(fit.predict(table.iloc[:, ::-1]), fit.predict(data.X))
    with pytest.raises(ValueError, match="lacks 8 of the 8 columns"):
        fit.predict(table.set_axis(data.axis + 5000, axis=1))


@pytest.mark.parametrize("method", REGRESSIONS)
def test_regressions_predict_new_mixtures_in_any_units(method):
    train, test = mixtures(30, 64, 1, noise=0.001, rng=2), mixtures(100, 64, 1, rng=3, noise=0.001)
    X = np.c_[train.X, train.X[:, :3], np.ones(30)]  # with duplicate and constant columns
    guess = method(1e-6 * X, train.Y[:, 0]).predict(1e-6 * np.c_[test.X, test.X[:, :3], [1] * 100])
    assert np.mean((guess - test.Y[:, 0]) ** 2) < 0.05 * test.Y.var()


@pytest.mark.parametrize("method", [baselines.lda, baselines.qda])
def test_classifiers_predict_new_spectra(method):
    train, test = (mixture_classes(60, 64, separation=8, rng=seed) for seed in (4, 5))
    fit = method(train.X, train.labels)
    assert np.mean(fit.predict(test.X) == test.labels) > 0.85
    assert_allclose(fit.predict_proba(test.X).sum(axis=1), 1)


def test_replicates_stay_in_one_fold():
    rng = np.random.default_rng(6)  # y is pure noise, which only a leak can predict
    X, y = rng.normal(size=(20, 40)).repeat(2, axis=0), rng.normal(size=20).repeat(2)
    honest = baselines.pcr(X, y, groups=np.arange(20).repeat(2))
    assert honest.sizes[0] < 10 < baselines.pcr(X, y).sizes[0]


@pytest.mark.parametrize(
    ("X", "y", "message"),
    [
        (np.eye(5), np.arange(4), r"inconsistent numbers of samples: \[5, 4\]"),
        (np.ones((5, 3)), np.arange(5), "do not vary"),
        (np.eye(2), np.arange(2), "3 specimens"),
        (np.full((5, 3), np.nan), np.arange(5), "NaN"),
    ],
)
def test_bad_input_is_named(X, y, message):
    with pytest.raises(ValueError, match=message):
        baselines.pls(X, y)
