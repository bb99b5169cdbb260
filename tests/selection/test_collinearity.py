from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose

from wavelab.selection import (
    CollinearityWarning,
    DiagonalGPrior,
    GPrior,
    enumerate_models,
    sample_models,
    sample_probit,
)

pytestmark = pytest.mark.filterwarnings(
    "error::wavelab.selection.CollinearityWarning", "ignore::wavelab.selection.ConvergenceWarning"
)
TABLE = pd.read_csv(Path(__file__).parent / "inputs/cubic_in_year.csv")
CUBIC, Y = TABLE.drop(columns="y"), TABLE.y
NOISE = pd.DataFrame(np.random.default_rng(0).standard_normal((len(Y), 60))).add_prefix("x")
NAMED = "The columns 'year', 'year2', 'year3' are nearly dependent"


def test_powers_of_the_year_are_named_and_the_advice_works():
    with pytest.warns(CollinearityWarning, match=NAMED) as caught:
        enumerate_models(CUBIC, Y)
    assert caught[0].filename == __file__
    centred = np.vander(CUBIC.year - 2000, 4)[:, :3]
    assert_allclose(enumerate_models(centred, Y).inclusion[0], 1, atol=0.005)


@pytest.mark.parametrize("others", [0, 5, 60])
def test_a_search_names_them_among_other_columns(others):
    D = NOISE.iloc[:, :others].join(CUBIC)
    with pytest.warns(CollinearityWarning, match=NAMED) as caught:
        sample_models(D, Y, iterations=100, rng=0)
    assert caught[0].filename == __file__
    with pytest.warns(CollinearityWarning, match=NAMED):
        sample_probit(D, Y > 0, slab=GPrior(30), iterations=300, rng=0)


def test_nothing_is_said_when_nothing_is_lost():
    exact = NOISE.iloc[:, :2].assign(total=1e6 + NOISE.x0 + NOISE.x1, copy=NOISE.x0, constant=3)
    dummies = np.eye(3)[np.arange(len(Y)) % 3]
    for D, options in [
        (exact, {}),
        (dummies, {}),
        (NOISE, {}),
        (CUBIC, {"never": "year3"}),
        (CUBIC, {"slab": DiagonalGPrior(30)}),
    ]:
        assert sample_models(D, Y, iterations=100, rng=0, **options).mean_size < len(Y)
