import numpy as np
import pytest
import pywt
from hypothesis import given
from hypothesis import strategies as st

from wavelab.wavelets import max_levels, mra

TRANSFORMS, ENDS = ("udwt", "dwt"), ("periodic", "reflect")


@pytest.mark.parametrize("wavelet", ["haar", "db4", "sym8", "coif2"])
@pytest.mark.parametrize(("ours", "theirs"), [("udwt", "swt"), ("dwt", "dwt")])
def test_it_is_pywavelets_where_that_takes_the_length(wavelet, ours, theirs):
    y = np.random.default_rng(0).normal(5, 1, 256)
    expected = np.array(pywt.mra(y, wavelet, 4, transform=theirs))
    assert mra(y, wavelet, 4, transform=ours) == pytest.approx(expected, abs=1e-9)


@given(st.integers(1, 150), st.sampled_from(TRANSFORMS), st.sampled_from(ENDS), st.data())
def test_rows_sum_to_the_signal_and_a_constant_goes_to_the_smooth(n, transform, ends, data):
    levels = data.draw(st.integers(0, max_levels(n)))
    y = np.random.default_rng(n).standard_normal((2, n))
    rows = mra(y, "db4", levels, transform=transform, ends=ends)
    assert rows.shape == (2, levels + 1, n)
    assert rows.sum(axis=1) == pytest.approx(y, abs=1e-9)
    raised = mra(y[1] + 1000, "db4", levels, transform=transform, ends=ends)
    assert raised[1:] == pytest.approx(rows[1, 1:], abs=1e-9)


def test_the_undecimated_rows_move_with_the_signal():
    y = np.random.default_rng(0).standard_normal(101)
    assert mra(np.roll(y, 7)) == pytest.approx(np.roll(mra(y), 7, axis=1))


def test_the_decimated_rows_are_orthogonal_at_an_odd_length():
    y = np.random.default_rng(0).standard_normal(101)
    rows = mra(y - y.mean(), transform="dwt")
    assert np.triu(rows @ rows.T, 1) == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize("j", [1, 2, 3, 4])
def test_detail_j_holds_its_octave(j):
    y = np.sin(2 * np.pi * np.arange(999) / 2 ** (j + 0.5))
    assert mra(y, "sym8", 5).var(axis=1).argmax() == 6 - j


def test_reflection_keeps_a_trend_out_of_the_details():
    y = np.arange(200.0)
    assert (
        abs(mra(y, "db4", 3, ends="reflect")[1:]).max() < 1 < 20 < abs(mra(y, "db4", 3)[1:]).max()
    )


@pytest.mark.parametrize("options", [{"transform": "swt"}, {"ends": "zero"}, {"levels": 9}])
def test_bad_options_are_named(options):
    with pytest.raises(ValueError, match=next(iter(options))):
        mra(np.ones(20), **options)
