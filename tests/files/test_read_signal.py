import datetime as dt
import io
import zipfile

import numpy as np
import openpyxl
import pandas as pd
import pytest
from downloads import require
from hypothesis import given
from hypothesis import strategies as st

from wavelab.datasets import cache_folder, read_signal
from wavelab.datasets.files import table

Y = np.round(1000 + 400 * np.random.default_rng(0).standard_normal(40), 2)
T = np.arange(40) / 4
CLEAN = "time,volts\n" + "".join(f"{t},{y}\n" for t, y in zip(T, Y, strict=True))
BODY = CLEAN.partition("\n")[2]
GERMAN = CLEAN.replace(",", ";").replace(".", ",")


def read(text, *args, **options):
    return read_signal(io.BytesIO(text.encode()), *args, **options)


def beside(axis, header="time,volts"):
    return header + "\n" + "".join(f"{x},{y}\n" for x, y in zip(axis, Y, strict=False))


def workbook(**sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    file = io.BytesIO()
    book.save(file)
    return io.BytesIO(file.getvalue())


SAME = {
    "clean": CLEAN,
    "decimal commas": GERMAN,
    "quoted decimal commas": "time,volts\n"
    + "".join(f'"{t}","{y}"\n'.replace(".", ",") for t, y in zip(T, Y, strict=True)),
    "tabs": CLEAN.replace(",", "\t"),
    "tabs and decimal commas": GERMAN.replace(";", "\t"),
    "spaces": CLEAN.replace(",", "   "),
    "spaces and decimal commas": GERMAN.replace(";", " "),
    "spaces and units": "time (s) volts (V)\n" + BODY.replace(",", " "),
    "comma and space": CLEAN.replace(",", ", "),
    "title": "Run 3, 12 May 2024\n\n" + CLEAN,
    "padded title": "Run 3,\n,\n" + CLEAN,
    "settings": "Operator,Ann\nRate,4\nStart,2024-05-12\n" + CLEAN,
    "dated title": "2024-05-12\n" + CLEAN,
    "hint": "sep=;\n" + GERMAN,
    "units": "time,volts\ns,mV\n" + BODY,
    "no units": "time,volts\n-,-\n" + BODY,
    "units in words": "time,volts\nseconds,thousandths\n" + BODY,
    "units and statistics": "Station,3\ntime,volts\nTS,mV\nStart,Avg\n" + BODY,
    "closing rule": CLEAN + "-----\nExported 2024-05-12 10:30\n",
    "capitals": "TIME,Volts [V]\n" + BODY,
    "empty rows": CLEAN.replace("\n1.0,", "\n\n,\n1.0,") + "\n,\n",
    "byte-order mark": "\ufeff" + CLEAN,
    "windows": CLEAN.replace("\n", "\r\n"),
    "old mac": CLEAN.replace("\n", "\r"),
    "trailing separators": CLEAN.replace("\n", ",\n"),
    "semicolons in remarks": CLEAN.replace("\n", ",a;b\n"),
    "closing note": CLEAN + "Exported by a logger\n",
    "savetxt": "# made today\n# time volts\n" + BODY.replace(",", " "),
    "pandas": pd.DataFrame({"time": T, "volts": Y}).to_csv(),
    "R": '"time" "volts"\n' + "".join(f'"{i + 1}" {T[i]} {Y[i]}\n' for i in range(40)),
    "thousands": "time\tvolts\n" + "".join(f"{t}\t{y:,}\n" for t, y in zip(T, Y, strict=True)),
    "all at once": "\ufeffLauf 3;\r\n;\r\n" + GERMAN.replace("\n", "\r\n\r\n"),
}


@pytest.mark.parametrize("name", SAME)
@pytest.mark.parametrize("column", [None, "volts"])
def test_a_file_as_people_save_it_gives_the_clean_result(name, column):
    signal = read(SAME[name], column)
    assert signal.values.tolist() == Y.tolist()
    assert signal.axis.tolist() == T.tolist()
    assert signal.name.lower().startswith("volts")


@pytest.mark.parametrize(
    "text",
    [
        BODY,
        "A title\n" + BODY,
        "Points,40\nRate,-9000\n" + BODY,
        "A title\n\ntemp\n" + "\n".join(map(str, Y)),
        "\n".join(map(str, Y)) + "\n\n",
        "\n\n".join(map(str, Y)),
        "volts\n" + "\n".join(map(str, Y)).replace(".", ","),
        "A title\nvolts\nmV\n" + "\n".join(map(str, Y)),
        pd.Series(Y).to_csv(),
        pd.DataFrame(np.c_[T, Y]).to_csv(index=False),
        "volts,t\n" + "".join(f"{y},{t}\n" for t, y in zip(T, Y, strict=True)),
        beside(range(1, 41), "No,volts"),
        beside(["left", "right"] * 20, "side,volts"),
    ],
)
def test_no_sample_is_lost_or_gained_without_a_usual_header(text):
    assert read(text).values.tolist() == Y.tolist()


@pytest.mark.parametrize("values", [Y + 1e4, np.round((Y - 1000) / 400, 3)])
def test_a_lone_zero_may_be_a_sample_or_the_header_that_pandas_writes(values):
    written = pd.Series(values).to_csv(index=False)
    with pytest.raises(ValueError, match=r"may be a sample, or the header.*\(1, None.*\(2, None"):
        read(written)
    assert read(written, "0").values.tolist() == values.tolist()
    assert read(written, rows=(2, None)).values.tolist() == values.tolist()
    assert read(written, rows=(1, None)).values.tolist() == [0, *values]


def test_a_first_row_of_0_and_1_is_a_sample_if_rows_says_so():
    text = "0,1\n0.1,0.9\n0.2,0.7\n0.3,0.8\n"
    assert read(text, rows=(1, None)).values.tolist() == [1, 0.9, 0.7, 0.8]


def moments(form, step, start=dt.datetime(2024, 1, 9, 23, 50)):
    return [(start + i * step).strftime(form) for i in range(40)]


DAY, MINUTE = dt.timedelta(days=1), dt.timedelta(minutes=1)
EVEN = {
    "descending": T[::-1],
    "rounded": np.round(np.arange(40) / 30, 2),
    "rounded coarsely": np.round(np.arange(40) * 1.6),
    "months": [f"{2020 + i // 12}-{i % 12 + 1:02}" for i in range(40)],
    "first of the month": [f"01/{i % 12 + 1:02}/{2020 + i // 12}" for i in range(40)],
    **{f: moments(f, DAY) for f in ("%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%d %b %Y", "%Y%m%d")},
    **{f: moments(f, MINUTE) for f in ("%H:%M", "%I:%M:%S %p", "%Y-%m-%dT%H:%M:%S+01:00")},
}


@pytest.mark.parametrize("name", EVEN)
def test_even_axes_pass_and_a_lost_row_is_named(name):
    axis = list(EVEN[name])
    assert read(beside(axis)).values.tolist() == Y.tolist()
    with pytest.raises(ValueError, match="uneven spacing at row 22,"):
        read(beside(axis[:20] + axis[21 + (name == "rounded coarsely") :]))


@pytest.mark.parametrize(
    "header, axis",
    [
        ("date,time", moments("%d/%m/%Y,%H:%M", MINUTE)),
        ("year,month", [f"{2020 + i // 12},{i % 12 + 1}" for i in range(40)]),
        ("date,t", [f"2024-01-09,{t}" for t in T]),
        ("row,time", [f"{i},{t}" for i, t in enumerate(T)]),
    ],
)
def test_an_axis_in_two_columns(header, axis):
    assert read(beside(axis, header + ",volts")).values.tolist() == Y.tolist()
    with pytest.raises(ValueError, match="uneven spacing at row 22,"):
        read(beside(axis[:20] + axis[21:], header + ",volts"))


@pytest.mark.parametrize(
    "axis",
    [np.r_[:20, 20:50:1.5], np.r_[:20, 19:39], np.r_[:20, 21, 20, 22:40], 1.05 ** np.arange(40)],
)
@pytest.mark.parametrize("header", ["time,volts", "a,volts"])
def test_uneven_axes_are_refused_unless_the_check_is_off(axis, header):
    with pytest.raises(ValueError, match="uneven spacing at row"):
        read(beside(axis, header))
    assert read(beside(axis, header), check_spacing=False).values.tolist() == Y.tolist()


@pytest.mark.parametrize("row", [0, 1, 20, 39])
@pytest.mark.parametrize("cell", ["#DIV/0!", "inf", "overload", "1e999", "1,5", "=A1"])
def test_a_bad_cell_is_named_by_its_row_in_the_file(row, cell):
    lines = BODY.splitlines()
    lines[row] = f"{T[row]},{cell}"
    with pytest.raises(ValueError, match=rf"row {row + 4}\b"):
        read("Title\n\ntime,volts\n" + "\n".join(lines))


@pytest.mark.parametrize(
    "text, message",
    [
        ("", "empty"),
        ("time,volts\n", "no numbers"),
        ("t,a,b\n0,1.5,2\n1,0.5,3\n2,1.5,1\n", "choose the column.*'a', 'b'"),
        ("t,y\n0,\n1,\n2,\n", "choose the column"),
        ("y\n\n1.5\n2.5\n0.5\n1.5\n", "row 2 is empty"),
        ("y\n\n1.5\n\n2.5\n\n\n0.5\n\n1.5\n", "row 6 is empty"),
        ("3,5\n7,25\n4,75\n", "two numbers, or one"),
        ("t,y\n0,1,5\n1,2,25\n2,3,5\n", "2 names but the rows have 3"),
        ("t\ty\n0\t987\n1\t1,023\n2\t1,101\n", "row 3.*decimals or thousands"),
        ("t;y\n0;987\n1;1.023\n2;1.101\n", "row 3.*decimals or thousands"),
        ("t;y\n0;1,5\n1;2.5\n2;3,5\n", "row 3.*decimal mark"),
        ('t,y,note\n0,1.5,"a\n1,2.5,b\n2,0.5,c\n', "row 2.*never closed"),
        ('t,y,note\n0,1.5,"\n1,2.5,"\n2,0.5,c\n3,1.5,d\n', "row 2.*never closed"),
        ("My run\ntemp\n1.5\n0.5\n2.5\n", "row 2.*ask for it by that name"),
        ("name,y\na,1.5\nb,0.5\nTotal,2.0\n", "row 4 is a summary"),
        (",".join(map(str, Y)), "down a column"),
        (CLEAN + CLEAN, "row 42"),
        ("name,y\na,1.5\nb,oops\nc,0.5\nd,2.5\ne,1.5\n", "row 3"),
        ("y\n1.5x\n0.5\n2.5\n1.5\n", "row 2"),
        ("t,y,z\n0,5%,3.5\n1,7%,1.5\n2,6%,2.5\n", "choose the column"),
        ("t,y\n0,1.5\n0,0.5\n1,2.5\n1,0.5\n", "uneven spacing"),
    ],
)
def test_what_is_in_doubt_gets_a_message(text, message):
    with pytest.raises(ValueError, match=message):
        read(text)


def test_whole_numbers_under_a_title_are_not_taken_for_decimal_commas():
    text = "0,363\n10,204\n20,517\n30,111\n"
    assert read(text).values.tolist() == [363, 204, 517, 111]
    with pytest.raises(ValueError, match="two numbers, or one"):
        read("My run\n" + text)


def test_text_under_the_name_asked_for_is_a_spoilt_sample():
    with pytest.raises(ValueError, match="row 2, column 'y' holds 'overload'"):
        read("y\noverload\n1.5\n0.5\n2.5\n", "y")


def test_decimal_settles_the_doubt():
    assert read("t;y\n0,5;1.023\n1,5;1.101\n").values.tolist() == [1023, 1101]
    with pytest.raises(ValueError, match="decimals or thousands"):
        read("a;b;y\n0.5;0,5;1.023\n0.5;0,5;1.101\n", "y")
    text = "t\ty\n0\t987\n1\t1,023\n"
    assert read(text, decimal=".").values.tolist() == [987, 1023]
    assert read(text, decimal=",").values.tolist() == [987, 1.023]
    assert read("3,5\n7,25\n4,75\n", decimal=",").values.tolist() == [3.5, 7.25, 4.75]


def test_names_that_are_wrong_or_repeated():
    with pytest.raises(ValueError, match=r"no column is named 'amps'.*'time', 'volts'"):
        read(CLEAN, "amps")
    with pytest.raises(ValueError, match="2 columns are named"):
        read("y,y\n1.5,2.5\n0.5,3.5\n", "y")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_the_encodings_that_excel_saves(encoding):
    signal = read_signal(io.BytesIO(CLEAN.replace("volts", "µV – €").encode(encoding)))
    assert (signal.name, signal.values.tolist()) == ("µV – €", Y.tolist())


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-32", "shift-jis"])
def test_other_encodings_are_told_how_to_save(encoding):
    with pytest.raises(ValueError, match="save it as 'CSV UTF-8'"):
        read_signal(io.BytesIO(("電圧、℃\n" + CLEAN).encode(encoding)))


def test_workbooks():
    rows = [["Run 3"], [], ["day", "volts"]]
    rows += [[dt.date(2024, 1, 1) + i * DAY, y] for i, y in enumerate(Y)]
    assert read_signal(workbook(notes=[["Ann"]], data=rows)).values.tolist() == Y.tolist()
    assert read_signal(workbook(a=rows[:9], b=rows), sheet="B").values.tolist() == Y.tolist()
    with pytest.raises(ValueError, match="choose the sheet: 'a', 'b'"):
        read_signal(workbook(a=rows, b=rows))
    with pytest.raises(ValueError, match=r"row 44.*formula '=B43'"):
        read_signal(workbook(a=[*rows, [dt.date(2024, 2, 10), "=B43"]]))
    with pytest.raises(ValueError, match="not a readable xlsx"):
        read_signal(io.BytesIO(workbook(a=rows).read(900)))


def test_files_past_the_limit_are_refused_unread(tmp_path):
    with (tmp_path / "big.csv").open("wb") as file:
        file.truncate(table.MAX_BYTES + 1)
    with zipfile.ZipFile(tmp_path / "big.xlsx", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as book:
        book.write(tmp_path / "big.csv", "xl/worksheets/sheet1.xml")
    for name in ("big.csv", "big.xlsx"):
        with pytest.raises(ValueError, match="limit of 64 MB"):
            read_signal(tmp_path / name)
    with pytest.raises(ValueError, match="limit of 10,000,000 cells"):
        read("1," * table.MAX_CELLS + "1,1")


def test_a_real_spectrometer_has_a_rough_axis():
    require("abs_scans")
    path = cache_folder() / "ABS_plastic.csv"
    signal, frame = read_signal(path, "7"), pd.read_csv(path)
    assert signal.values.tolist() == frame["7"].tolist()
    assert signal.axis.tolist() == frame["Wavelength (nm)"].tolist()


@given(
    st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=2, max_size=30),
    st.sampled_from([(",", "."), (";", ","), ("\t", ".")]),
)
def test_what_pandas_writes_is_read_back_exactly(values, style):
    frame = pd.DataFrame({"time": np.arange(len(values)) / 2, "y": values})
    assert read(frame.to_csv(sep=style[0], decimal=style[1])).values.tolist() == values


@given(st.text('01259.,;\t \n\n"-e:/#ty', max_size=40))
def test_any_text_gives_finite_numbers_or_a_message(text):
    try:
        values = read(text).values
    except ValueError as error:
        assert any(word in str(error) for word in ("row", "column", "file", "decimal"))
    else:
        assert np.isfinite(values).all()
