"""Covariates, named columns among wavelengths, and spectra with bands cut out."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy.linalg import block_diag
from sklearn.base import clone

from wavelab.curves import WaveletClassifier, WaveletRegressor, baselines
from wavelab.curves.basis import Basis
from wavelab.curves.layout import Layout, stray_names
from wavelab.datasets import mixtures
from wavelab.wavelets import dwt_matrix

pytestmark = pytest.mark.filterwarnings(
    "ignore::wavelab.selection.ConvergenceWarning", "ignore::wavelab.curves.NoveltyWarning"
)
QUICK = {"chains": 1, "max_iterations": 6000, "random_state": 0, "workers": 1}
WHOLE = np.arange(1100, 1740, 10)
CUT = np.r_[1100:1350:10, 1600:1990:10]


def spectra(axis=WHOLE, n=260, seed=0):
    """Random walks, a response that is the height of a band at point 37, and a covariate."""
    rng = np.random.default_rng(seed)
    X = rng.standard_normal((n, len(axis))).cumsum(axis=1)
    y = X[:, 37] - (X[:, 35] + X[:, 39]) / 2 + 0.1 * rng.standard_normal(n)
    frame = pd.DataFrame(X, columns=pd.Index(axis, name="wavelength (nm)"))
    return frame, y, rng.standard_normal(n)


def rmse(model, X, y):
    return np.sqrt(np.mean((model.predict(X) - y) ** 2))


@pytest.mark.parametrize("estimator", [WaveletRegressor, WaveletClassifier, baselines.PLS])
def test_a_response_left_among_the_wavelengths_is_named(estimator):
    table = pd.read_csv(Path(__file__).parent / "inputs/response_left_in.csv")
    with pytest.raises(ValueError, match="among its wavelengths: 'fat'"):
        estimator().fit(table, table.fat > table.fat.median())


@pytest.mark.parametrize(
    ("names", "strays"),
    [
        (["-2", "-1.5", "1e3", "site_1", "site_2"], ["site_1", "site_2"]),
        (["X900", "X902", "X904", "NO3"], ["NO3"]),
        (["900 nm", "902 nm", "904 nm", "id"], ["id"]),
        (["nir1", "nir2", "nir3", "mir1", "mir2"], []),
        (["2020-02-28", "2020-02-29", "2020-03-01"], []),
        (["Nov 2020", "Dec 2020", "Jan 2021", "Nov 2021"], []),
    ],
)
def test_which_names_are_not_wavelengths(names, strays):
    assert stray_names(names) == strays


def test_an_idle_covariate_is_refused_until_named_and_then_does_no_harm():
    X, y, z = spectra()
    table = X.assign(mass=1e6 * z)
    with pytest.raises(ValueError, match=r"covariates=\['mass'\]"):
        WaveletRegressor(**QUICK).fit(table, y)
    plain = WaveletRegressor(**QUICK).fit(X[:60], y[:60])
    named = WaveletRegressor(covariates=["mass"], **QUICK).fit(table[:60], y[:60])
    assert rmse(named, table[60:], y[60:]) < 1.1 * rmse(plain, X[60:], y[60:])


@pytest.mark.parametrize("recipe", ["default", "published"])
def test_a_covariates_effect_is_recovered_in_any_units(recipe):
    X, y, z = spectra()
    fits = []
    for unit, offset in ((1, 0), (1e6, 1e9), (1e-6, 0)):
        table = X.copy()
        table.insert(3, "mass", unit * z + offset)
        model = WaveletRegressor(recipe, covariates="mass", **QUICK)
        model.fit(table[:60], (y + 2 * z)[:60])
        low, high = model.coef_interval(0.99)
        assert 1.7 < unit * low[3] < 2 < unit * high[3] < 2.3
        assert model.inclusion_.shape[-1] == model.importance_.size == 64
        fits.append(model.predict(table))
        assert_allclose(fits[-1], table @ model.coef_ + model.intercept_, atol=1e-8)
    assert_allclose(fits[1:], [fits[0]] * 2, atol=1e-5)


def test_covariates_are_not_shrunk():
    """With curves that never vary, the fit is least squares, even on a full set of dummies."""
    rng = np.random.default_rng(0)
    Z = np.c_[rng.standard_normal(30), np.eye(3)[np.arange(30) % 3]]
    X, y = np.c_[np.ones((30, 8)), Z], 0.1 * Z[:, 0] + rng.standard_normal(30)
    model = WaveletRegressor(covariates=range(8, 12), **QUICK).fit(X, y)
    assert_allclose(model.predict(X), Z @ np.linalg.lstsq(Z, y)[0], atol=1e-4)


def test_the_classifier_uses_a_covariate_in_any_units():
    X, y, z = spectra()
    labels, designs = y + z > 0, []
    plain = WaveletClassifier(**QUICK).fit(X[:100], labels[:100]).score(X[100:], labels[100:])
    for unit in (1e-6, 1e6):
        table = X.assign(mass=unit * z)
        model = WaveletClassifier(covariates=["mass"], **QUICK).fit(table[:100], labels[:100])
        assert model.posterior_.inclusion[-1] == 1
        assert model.score(table[100:], labels[100:]) > plain + 0.1
        designs.append(model.coefficients(table))
        utilities = table.to_numpy() @ model.coef_.T + model.intercept_
        latent = model.posterior_.predict(designs[-1])
        assert_allclose(utilities[:, 1] - utilities[:, 0], latent.ravel(), atol=1e-8)
    assert_allclose(*designs, atol=1e-8)
    assert model.plot().png() and model.plot_samples(table, labels).png()


def test_new_tables_are_matched_by_wavelength_and_by_name():
    X, y, z = spectra(n=30)
    table = X.assign(mass=z, age=z**2)
    model = clone(WaveletRegressor(covariates=["age", "mass"], **QUICK)).fit(table, y + z)
    other = table.rename(columns={nm: f"{nm + 0.01}" for nm in WHOLE}).assign(note="a")
    assert_allclose(model.predict(other.iloc[:, ::-1]), model.predict(table.to_numpy()))
    with pytest.raises(ValueError, match="no column is named 'age'"):
        model.predict(table.drop(columns="age"))
    with pytest.raises(ValueError, match="64 features, but .* expecting 66"):
        model.predict(X.to_numpy())


@pytest.mark.parametrize(
    ("extra", "covariates", "message"),
    [
        ({"mass": 1.0}, ["Mass"], "no column is named 'Mass'"),
        ({"site": "north"}, ["site"], "'site' does not hold numbers"),
        ({"mass": np.nan}, ["mass"], "'mass' holds NaN"),
        ({"mass": 1.0, "id": "a"}, ["mass"], "wavelengths: 'id'"),
        (dict.fromkeys("abcde", 1.0), list("abcde"), "need at least 7 specimens"),
        ({}, list(WHOLE), "leaves no curve"),
        ({}, range(101), "the limit is 100"),
    ],
)
@pytest.mark.parametrize("estimator", [WaveletRegressor, WaveletClassifier])
def test_bad_covariates_are_named(estimator, extra, covariates, message):
    with pytest.raises(ValueError, match=message):
        estimator(covariates=covariates).fit(spectra(n=6)[0].assign(**extra), np.arange(6) % 2)


def test_a_table_of_too_many_values_is_refused():
    with pytest.raises(ValueError, match="10,002,000 values; the limit is 10,000,000"):
        WaveletRegressor().fit(np.broadcast_to(0.0, (5001, 2000)), [0])


@pytest.mark.parametrize(
    ("axis", "breaks"),
    [
        (CUT, (25,)),
        (CUT[::-1], (39,)),
        (np.r_[0, 10:30, 40], (1, 21)),
        (np.r_[0:20, 18.5:40], (20,)),  # two detectors that overlap
        (1e7 / np.arange(4000, 10_000, 50), ()),  # even in wavenumber
        (np.r_[0:20, 20:100:4], ()),  # a change of resolution
        (np.round(1.3 * np.arange(40)), ()),
        (np.r_[0:9, 10:20], ()),  # one dead pixel
        ([f"{nm} nm" for nm in CUT], (25,)),
        ([5], ()),
    ],
)
def test_where_an_axis_breaks(axis, breaks):
    assert Layout.of(pd.DataFrame(np.ones((1, len(axis))), columns=axis)).breaks == breaks


@given(st.lists(st.integers(1, 40), min_size=1, max_size=4), st.integers(0, 70))
def test_each_segment_has_its_own_orthogonal_transform(lengths, shift):
    p = sum(lengths)
    basis = Basis.of(p, breaks=tuple(np.cumsum(lengths[:-1]).tolist()))
    W = basis.forward(np.eye(p), shift).T
    assert_allclose(basis.back(np.eye(p), shift), W, atol=1e-12)
    own = [dwt_matrix(n, levels=min(basis.levels, (n - 1).bit_length())) for n in lengths]
    expected = block_diag(*(np.roll(block, -shift, axis=1) for block in own))
    assert_allclose(np.abs(W @ expected.T).max(axis=0), 1)  # the same wavelets, in another order
    assert basis.slices[-1].stop == p
    if basis.levels:
        assert p - basis.slices[-1].start == sum(n // 2 for n in lengths)


def drawn_at(picture, x):
    """The column of a picture's first map that is drawn at x."""
    image = picture.axes[0].images[0]
    (left, right, *_), values = image.get_extent(), image.get_array().filled(np.nan)
    return values[:, int((x - left) / (right - left) * values.shape[1])]


@pytest.mark.parametrize("axis", [CUT, CUT[::-1], WHOLE[::-1], 1e7 / WHOLE])
def test_a_map_shows_each_point_at_its_true_position(axis):
    X, y, _ = spectra(axis, 60)
    model = WaveletRegressor(**QUICK).fit(X, y)
    picture = model.plot_importance()
    assert_array_equal(np.transpose([drawn_at(picture, x) for x in axis]), model.inclusion_)
    assert picture.axes[0].get_xlabel() == "wavelength (nm)"


def test_every_picture_leaves_the_gap_empty():
    X, y, _ = spectra(CUT, 60)
    regressor, classifier = WaveletRegressor(**QUICK), WaveletClassifier(**QUICK)
    assert np.isnan(drawn_at(regressor.fit(X, y).plot_importance(), 1470)).all()
    assert regressor.regions().peak[0] == 1720
    for ax in [*regressor.plot().axes, *classifier.fit(X, y > 0).plot().axes]:
        assert ax.get_xlabel() == "wavelength (nm)"
        assert_array_equal(ax.lines[-1].get_xdata()[:65], np.insert(1.0 * CUT, 25, np.nan))
        assert all(np.ptp(band.get_xy()[:, 0]) in (240, 380) for band in ax.patches)
    for model in (regressor._settings().design, classifier._design):
        assert model.basis.breaks == (25,)


def test_the_axis_is_named_as_the_data_name_it():
    data = mixtures(20, 16, responses=1, rng=0)
    for X, name in ((data, data.xlabel), (data.X, "position")):
        model = WaveletRegressor(**QUICK).fit(X, data.Y)
        assert model.plot().axes[0].get_xlabel() == name
    assert model.plot(xlabel="depth").axes[0].get_xlabel() == "depth"
