"""Missing samples, and positions that are uneven, tied or unsorted."""

import io

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wavelab.datasets import read_signal

RNG = np.random.default_rng(0)
Y = RNG.normal(20, 1, 40).round(2)
T = np.arange(40) / 4


def read(text, *args, **options):
    return read_signal(io.BytesIO(text.encode()), *args, **options)


def beside(axis, values=Y, header="time,volts"):
    return header + "\n" + "".join(f"{x},{y}\n" for x, y in zip(axis, values, strict=True))


@pytest.mark.parametrize("row", [0, 1, 20, 39])
@pytest.mark.parametrize("mark", ["", "NaN", "n/a", "NA", "#N/A", "null", "?", "-"])
def test_a_missing_sample_is_nan_in_its_place(row, mark):
    gap = np.arange(40) == row
    signal = read("Title\n\n" + beside(T, np.where(gap, mark, Y.astype(str))))
    np.testing.assert_array_equal(signal.values, np.where(gap, np.nan, Y))
    assert signal.axis.tolist() == T.tolist()
    assert repr(signal) == "Signal 'volts': 40 samples along 'time', 1 missing"


@given(st.lists(st.booleans(), min_size=40, max_size=40), st.sampled_from([",.", ";,", "\t."]))
def test_any_pattern_of_gaps_that_pandas_writes_is_read_back(gaps, style):
    values = pd.Series(Y, pd.Index(T, name="time"), name="volts").mask(gaps)
    values.iloc[17] = Y[17]
    signal = read(values.to_csv(sep=style[0], decimal=style[1]), "volts")
    pd.testing.assert_series_equal(signal.to_pandas(), values)


@pytest.mark.parametrize("gap", ["", '""', "n/a"])
@pytest.mark.filterwarnings("ignore:Empty rows")
def test_an_empty_row_of_a_single_column_is_a_missing_sample_but_a_comment_is_not(gap):
    text = f"y\n1.5\n2.5\n{gap}\n{gap}\n0.5\n# a new battery\n1.5\n\n"
    np.testing.assert_array_equal(read(text).values, [1.5, 2.5, np.nan, np.nan, 0.5, 1.5])


def test_a_first_sample_may_be_missing():
    np.testing.assert_array_equal(read("y\nn/a\n2.5\n0.5\n1.5\n").values, [np.nan, 2.5, 0.5, 1.5])


def test_a_column_with_no_sample_is_refused():
    with pytest.raises(ValueError, match="'volts' holds no numbers"):
        read(beside(T, [""] * 40), "volts")


UNEVEN = {
    "a lost row": np.delete(np.arange(41.0), 20),
    "random": np.sort(RNG.uniform(0, 9, 40)).round(3),
    "falling": -np.cumsum(RNG.integers(1, 9, 40)),
    "tied": np.repeat(np.arange(20.0), 2),
    "two rows swapped": np.r_[:20, 21, 20, 22:40],
    "shuffled": RNG.permutation(T),
}


@pytest.mark.parametrize("name", UNEVEN)
def test_uneven_positions_come_back_as_written_but_only_if_asked_for(name):
    x = UNEVEN[name]
    for signal in (read(beside(x), uneven=True), read(beside(x, header="dose,volts"), x="dose")):
        assert (signal.axis.tolist(), signal.values.tolist()) == (x.tolist(), Y.tolist())
        assert not signal.even and f"at {len(set(x))} distinct positions" in repr(signal)
    with pytest.raises(ValueError, match=r"uneven spacing at row.*uneven=True"):
        read(beside(x))


@pytest.mark.parametrize("x", [np.arange(40) % 16, 500 - 2 * (np.arange(40) % 20)])
def test_an_axis_that_restarts_is_not_taken_for_ties_unless_it_is_named(x):
    with pytest.raises(ValueError, match=r"restarts at row (18|22),.*x='time'"):
        read(beside(x), uneven=True)
    assert read(beside(x), x="time").axis.tolist() == x.tolist()


@pytest.mark.parametrize("form", ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%Y", "%m/%d/%y", "%d %b %Y"])
@pytest.mark.parametrize("seed", range(3))
def test_irregular_dates(form, seed):
    days = np.cumsum(np.random.default_rng(seed).integers(1, 30, 40))
    dates = pd.Timestamp("2024-01-01") + pd.to_timedelta(days, "D")
    signal = read(beside(dates.strftime(form), header="date,volts"), uneven=True)
    assert signal.times.tolist() == dates.tolist() and signal.times.name == "date"
    assert signal.axis.tolist() == (86_400 * (days - days[0])).tolist()


def test_irregular_dates_that_could_be_either_way_round_are_refused():
    dates = ["01/02/2024", "03/04/2024", "04/07/2024", "05/08/2024", "11/12/2024"]
    with pytest.raises(ValueError, match="whether the day or the month comes first"):
        read(beside(dates, Y[:5]), uneven=True)


def test_shuffled_times_of_day_stay_within_their_day():
    minutes = RNG.permutation(40) * 35
    signal = read(beside([f"{m // 60}:{m % 60:02}" for m in minutes]), uneven=True)
    assert signal.times.total_seconds().tolist() == (60 * minutes).tolist()


def test_a_time_zone_is_kept():
    times = pd.date_range("2024-03-30 12:00", periods=40, freq="h", tz="Europe/Paris")
    assert read(beside(times)).times.tolist() == times.tolist()


@pytest.mark.parametrize(
    "options, message",
    [
        ({"x": "dose"}, "no column is named 'dose'"),
        ({"x": "volts", "column": "volts"}, "both the signal and its positions"),
        ({"x": "time", "check_spacing": False}, "would not be used"),
        ({"uneven": True}, "row 7, column 'time' is empty"),
    ],
)
def test_bad_positions_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        read(beside(np.where(np.arange(40) == 5, "", T.astype(str))), **options)
