"""BlockJS against hand calculation, the garrote, and the χ² distribution."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import chi2

from wavelab.shrinkage import garrote
from wavelab.shrinkage.block_thresholding import BLOCK_LAMBDA, block_james_stein, block_length


def test_cais_constants():
    assert BLOCK_LAMBDA - np.log(BLOCK_LAMBDA) == pytest.approx(3, abs=1e-5)
    assert [block_length(n) for n in (1, 2, 8, 1024, 2048)] == [1, 1, 2, 6, 7]


def test_by_hand_with_a_short_last_block():
    # The mean squares are 12.5, 0 and 16.
    estimate = block_james_stein([3, -4, 0, 0, 4], 2, lam=5)
    assert estimate == pytest.approx([3 * 0.6, -4 * 0.6, 0, 0, 4 * 11 / 16])


def test_blocks_of_one_are_the_garrote_with_any_sigmas():
    rng = np.random.default_rng(0)
    z, sigma = rng.normal(0, 4, (3, 50)), rng.uniform(0.5, 2, 50)
    assert block_james_stein(z, 1, sigma, lam=4) == pytest.approx(garrote(z, 2 * sigma))


@given(st.lists(st.integers(-9, 9), min_size=1, max_size=30), st.integers(1, 40))
def test_each_block_is_treated_alone_and_in_any_units(z, length):
    z = np.array(z)
    blocks = np.split(z, range(length, len(z), length))
    alone = np.concatenate([block_james_stein(block, len(block)) for block in blocks])
    assert block_james_stein(1e-9 * z, length, 1e-9) * 1e9 == pytest.approx(alone)
    assert np.all(abs(alone) <= abs(z))


def test_noise_survives_as_often_as_chi_squared_says():
    z = np.random.default_rng(0).normal(0, 3, (200_000, 4))
    share = block_james_stein(z, 4, 3).any(axis=1).mean()
    expected, wrong = chi2.sf(4 * BLOCK_LAMBDA, 4), chi2.sf(3 * BLOCK_LAMBDA, 4)
    error = np.sqrt(expected / len(z))
    assert abs(share - expected) < 3 * error < abs(share - wrong)
    assert share < np.exp(-4)


def test_a_bad_length_is_named():
    with pytest.raises(ValueError, match="length must be at least 1"):
        block_james_stein([1.0], 0)
