"""Files as instruments and spreadsheets really write them. Expected values come from pandas."""

import datetime as dt
import io
import re
import zipfile
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

from wavelab.datasets import read_curves, read_signal

INPUTS = Path(__file__).parent / "inputs"
Y = np.round(np.random.default_rng(0).normal(20, 1, 30), 2).tolist()


def column(name, j, **options):
    return pd.read_csv(INPUTS / name, skipinitialspace=True, **options).iloc[:, j].dropna().tolist()


@pytest.mark.parametrize(
    "name, message",
    [
        ("failed_first_curve.csv", "row 2, column 3 holds '#DIV/0!'"),
        ("failed_last_column.csv", "row 4, column 8 holds 'NaN'"),
    ],
)
@pytest.mark.parametrize("labels", [None, "cereal"])
def test_a_failed_specimen_at_an_edge_is_named(name, message, labels):
    with pytest.raises(ValueError, match=message):
        read_curves(INPUTS / name, labels=labels)


@pytest.mark.parametrize("wanted", [None, "temp"])
def test_an_overload_at_the_start_is_named(wanted):
    with pytest.raises(ValueError, match="row 2, column 'temp' holds 'OVER'"):
        read_signal(INPUTS / "overload_at_start.csv", wanted)


def test_a_first_zero_is_in_doubt_and_both_ways_out_work():
    path = INPUTS / "starts_at_zero.csv"
    with pytest.raises(ValueError, match="row 1 may be a sample, or the header"):
        read_signal(path)
    assert read_signal(path, "0").values.tolist() == column(path, 0)
    mended = io.BytesIO(b"0." + path.read_bytes())
    assert read_signal(mended).values.tolist() == [0, *column(path, 0)]


@pytest.mark.parametrize(
    "name, wanted, j, axis, options",
    [
        ("windows_1252.csv", "temp (°C)", 1, 0, {"encoding": "cp1252"}),
        ("utf_16.txt", None, 1, 0, {"encoding": "utf-16", "sep": "\t"}),
        ("scope_numbered_channels.csv", "2", 2, 0, {"skiprows": 1}),
        ("scope_numbered_channels.csv", "column 2", 2, 0, {"skiprows": 1}),
        ("scope_units_as_names.csv", "CH2", 1, None, {"skiprows": 1, "index_col": False}),
        ("scope_side_settings.csv", "5", 4, 3, {"header": None}),
        ("logger_event_rows.csv", "Temp", 1, None, {}),
        ("logger_event_rows.csv", None, 1, None, {}),
        ("logger_long_names.csv", "temp", 2, None, {}),
        ("trailing_commas.csv", None, 1, 0, {"index_col": False}),
        ("time_taken.csv", "volts", 1, 0, {}),
    ],
)
def test_the_column_is_read_whole(name, wanted, j, axis, options):
    signal = read_signal(INPUTS / name, wanted)
    assert signal.values.tolist() == column(name, j, **options)
    if axis is not None:
        assert signal.axis.tolist() == column(name, axis, **options)
    elif name.startswith("logger"):
        assert signal.axis.tolist() == [600 * i for i in range(64)]


@pytest.mark.parametrize(
    "content, first",
    [
        ((INPUTS / "scope_units_as_names.csv").read_bytes(), "CH1"),
        ((INPUTS / "logger_long_names.csv").read_bytes(), "Temp, °C (logger no: 00000001, probe"),
        (b"y,y\n1.5,2.5\n0.5,3.5\n2.5,1.5\n", "y"),
    ],
)
def test_every_name_offered_is_accepted(content, first):
    with pytest.raises(ValueError, match="choose the column") as refusal:
        read_signal(io.BytesIO(content))
    offered = re.findall("'(.*?)'", str(refusal.value))
    assert len(set(offered)) == 2 and offered[0].startswith(first)
    assert [read_signal(io.BytesIO(content), name).name for name in offered] == offered


@pytest.mark.parametrize(
    "row, sample", [(b"00:40:00,21.09", 4), (b"00:00:00,20.03", 0), (b"10:30:00,18.89", 63)]
)
def test_events_do_not_hide_a_missing_sample(row, sample):
    content = (INPUTS / "logger_event_rows.csv").read_bytes().replace(row, row[:9])
    signal = read_signal(io.BytesIO(content), "Temp")
    assert signal.axis.tolist() == [600 * i for i in range(64)]
    assert np.flatnonzero(np.isnan(signal.values)).tolist() == [sample]


def test_na_is_a_class_and_sd_a_specimen_unless_the_numbers_say_otherwise():
    def read(labels, last):
        X = np.round(np.random.default_rng(0).normal(5, 1, (4, 5)), 3)
        frame = pd.DataFrame([*X, last(X)], [*"ABCD", "SD"], range(900, 910, 2))
        frame.insert(0, "region", labels)
        file = io.BytesIO(frame.to_csv().encode())
        return read_curves(file, labels="region", curves_in="rows")

    regions = ["EU", "NA", "EU", "NA", "EU"]
    assert read(regions, lambda X: X[0] + 0.5).labels.tolist() == regions
    with pytest.raises(ValueError, match="row 6 is a summary"):
        read(regions, lambda X: X.std(axis=0, ddof=1))
    with pytest.raises(ValueError, match="row 3, column 2 holds 'NA'"):
        read([0, "NA", 1, 0, 1], lambda X: X[0] + 0.5)


def timed(days, form):
    book = openpyxl.Workbook()
    book.active.append(["time", "temp"])
    for day, y in zip(days, Y, strict=False):
        book.active.append([day, y])
        book.active.cell(book.active.max_row, 1).number_format = form
    book.save(file := io.BytesIO())
    return io.BytesIO(file.getvalue())


@pytest.mark.parametrize("form", ["h:mm", "h:mm:ss AM/PM", "[h]:mm:ss"])
@pytest.mark.parametrize("first, step", [(22, 0.25), (0, 6), (30, 72)])
def test_a_workbooks_times_run_past_midnight(form, first, step):
    days = ((first + step * np.arange(30)) / 24).tolist()
    signal = read_signal(timed(days, form))
    assert (signal.values.tolist(), signal.axis.tolist()) == (
        Y,
        [3600 * step * i for i in range(30)],
    )
    with pytest.raises(ValueError, match="uneven spacing at row 22"):
        read_signal(timed(days[:20] + [day + 1 for day in days[20:]], form))


def test_a_workbooks_dates_in_1900_are_dates():
    days = [dt.datetime(1900, 3, 1) + dt.timedelta(i) for i in range(30)]
    assert "1900-03-01" in read_signal(timed(days, "yyyy-mm-dd")).axis_name


def test_strict_open_xml_is_named():
    strict = io.BytesIO()
    with zipfile.ZipFile(timed(range(30), "0")) as usual, zipfile.ZipFile(strict, "w") as book:
        for name in usual.namelist():
            spaces = rb"schemas.openxmlformats.org/(spreadsheetml|officeDocument)/2006"
            book.writestr(name, re.sub(spaces, rb"purl.oclc.org/ooxml/\1", usual.read(name)))
    with pytest.raises(ValueError, match="Strict Open XML"):
        read_signal(io.BytesIO(strict.getvalue()))


@pytest.mark.parametrize("other", ["", "n/a", "broken", "=B2", "1,5", "#REF!"])
def test_a_column_that_was_not_asked_for_causes_no_refusal(other):
    rows = [f"{i};{y};{other if i % 7 == 0 else y + 1}\n" for i, y in enumerate(Y)]
    content = "".join(["time;temp;other\n", *rows]).encode()
    assert read_signal(io.BytesIO(content), "temp").values.tolist() == Y


@pytest.mark.parametrize(
    "index",
    [
        pd.Index(np.arange(30) / 4, name="t"),
        pd.date_range("2024-01-09 23:50", periods=30, freq="250ms", tz="UTC"),
        pd.timedelta_range("23:59:58", periods=30, freq="250ms"),
    ],
)
def test_a_data_frame_of_signals(index):
    values = np.random.default_rng(0).standard_normal(30)
    frame = pd.DataFrame({"# over": values, 2: Y, "note": 'a "b"\tc\n'}, index)
    signal = read_signal(frame, "# over")
    assert signal.values.tolist() == values.tolist()
    assert signal.axis.tolist() == [i / 4 for i in range(30)]
    assert read_signal(frame, 2).values.tolist() == read_signal(frame[2]).values.tolist() == Y
    with pytest.raises(ValueError, match="uneven spacing at row 12,"):
        read_signal(frame.drop(index[12]), 2)


@pytest.mark.parametrize("row", [0, 9, 29])
def test_a_data_frame_loses_no_row(row):
    series = pd.Series(Y).mask(np.arange(30) == row)
    np.testing.assert_array_equal(read_signal(series).values, series)
