import io

import numpy as np
import pandas as pd
import pytest
from downloads import require

from wavelab.datasets import cache_folder, read_curves

X = np.round(np.random.default_rng(0).random((6, 9)), 4)
AXIS = [1100 + 2 * j for j in range(9)]
FAT = [10.5, 11.5, 12.5, 13.5, 14.5, 15.5]  # evenly spaced, so that it could pass for an axis
KIND = ["rye", "wheat"] * 3


def grid(axis=AXIS):
    curves = [[i + 1, KIND[i], FAT[i], *X[i]] for i in range(6)]
    return [["id", "kind", "fat", *axis], *curves]


def text(rows, way="rows", separator=","):
    rows = rows if way == "rows" else zip(*rows, strict=True)
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


def read(content, *args, **options):
    return read_curves(io.BytesIO(content.encode()), *args, **options)


WAYS = pytest.mark.parametrize("way", ["rows", "columns"])
SAVED = {
    "clean": lambda t: t,
    "decimal commas": lambda t: t.replace(",", ";").replace(".", ","),
    "spaces": lambda t: t.replace(",", " "),
    "title": lambda t: "Flours, 12 May 2024\n\n" + t,
    "windows": lambda t: "\ufeff" + t.replace("\n", "\r\n\r\n"),
    "capitals": lambda t: t.replace("fat", "Fat (%)").replace("kind", "KIND"),
    "trailing separators": lambda t: t.replace("\n", ",\n"),
    "closing word": lambda t: t + "\nEnd\n",
    "closing note": lambda t: t + "Measured by Ann\n",
}


@WAYS
@pytest.mark.parametrize("saved", SAVED)
def test_a_file_as_people_save_it_gives_the_clean_result(way, saved):
    data = read(SAVED[saved](text(grid(), way)), "fat", "kind", "id")
    assert data.X.tolist() == X.tolist()
    assert data.axis.tolist() == AXIS
    assert data.Y.tolist() == [[fat] for fat in FAT]
    assert data.labels.tolist() == KIND
    assert data.groups.tolist() == list("123456")


@WAYS
@pytest.mark.parametrize("form", ["X{}", "{} nm", "nm_{}", "{}.0", "{} cm-1"])
@pytest.mark.parametrize("axis", [AXIS, AXIS[::-1], range(1, 10)])
def test_axes_with_names_around_them(way, form, axis):
    data = read(text(grid([form.format(x) for x in axis]), way), "fat, id")
    assert (data.X.tolist(), data.axis.tolist()) == (X.tolist(), list(axis))
    assert data.response_names == ("fat", "id")


@pytest.mark.parametrize(
    "content",
    [
        text(grid()),
        text([row[3:] + row[:3] for row in grid()]),
        text([grid()[0], ["", "", "%", *["AU"] * 9], *grid()[1:]]),
        text([AXIS, *X]),
        text([["Wavelength", *"abcdef"], ["nm", *["AU"] * 6], *zip(AXIS, *X, strict=True)]),
        text([*grid(), ["check", "", "", "ok", *[""] * 7, "dim"]], "columns"),
        text([AXIS, *X], "columns"),
        pd.DataFrame(X, columns=AXIS).to_csv(),
        pd.DataFrame(X.T, index=AXIS).to_csv(),
        pd.DataFrame(X.T).assign(wavelength=AXIS).to_csv(index=False),
        pd.DataFrame(X.T, index=pd.Index(AXIS, name="nm")).reset_index().to_csv(),
        pd.DataFrame(X, columns=AXIS, index=list("abcdef")).to_csv(sep=" ", index_label=False),
    ],
)
def test_the_axis_shows_which_way_the_curves_lie(content):
    data = read(content)
    assert (data.X.tolist(), data.axis.tolist()) == (X.tolist(), AXIS)


@WAYS
@pytest.mark.parametrize("curves", [X, np.sort(X), np.sort(X, axis=0)])
def test_a_bare_matrix_needs_to_be_told(way, curves):
    frame = pd.DataFrame(curves if way == "rows" else curves.T)
    for content in (text(curves, way), frame.to_csv(), frame.to_csv(index=False)):
        with pytest.raises(ValueError, match="set curves_in"):
            read(content)
        assert read(content, curves_in=way, x=False).X.tolist() == curves.tolist()
        unnumbered = content[0] != "," and (way == "columns" or content == text(curves, way))
        if unnumbered and (np.diff(curves[0]) > 0).all():  # the first curve could be an axis
            with pytest.raises(ValueError, match=r"x=1 if.*x=False"):
                read(content, curves_in=way)
        else:
            assert read(content, curves_in=way).X.tolist() == curves.tolist()


def test_an_axis_out_of_order_is_not_taken_for_a_curve():
    with pytest.raises(ValueError, match="row 1 looks like the axis"):
        read(text([AXIS[::3] + AXIS[1::3] + AXIS[2::3], *X]), curves_in="rows")


def test_two_axes_need_to_be_told():
    content = text([["time", *AXIS], *([10 * (i + 1), *X[i]] for i in range(6))])
    with pytest.raises(ValueError, match="set curves_in"):
        read(content)
    assert read(content, curves_in="columns").X.tolist() == X.T.tolist()


@WAYS
@pytest.mark.parametrize("cell", ["", "n/a", "about 1100"])
@pytest.mark.parametrize("i, j", [(1, 3), (3, 7), (6, 11), (2, 2), (0, 3), (0, 7), (0, 11)])
def test_a_bad_cell_is_named(way, cell, i, j):
    rows = grid()
    rows[i][j] = cell.replace("1100", str(rows[i][j]))
    row, column = (i + 1, j + 1) if way == "rows" else (j + 1, i + 1)
    with pytest.raises(ValueError, match=f"row {row}, column {column} "):
        read(text(rows, way), "fat")


@WAYS
def test_faults_of_the_table(way):
    gapped = text(grid([*AXIS[:5], 1112, 1114, 1116, 1118]), way)
    assert read(gapped, "fat", check_spacing=False).X.tolist() == X.tolist()
    for content, message in [
        (gapped, "uneven spacing.*1112 follows 1108"),
        (text([*grid(), ["mean", "", 13, *X.mean(axis=0)]], way), "is a summary"),
        (text([*grid(), [7, "rye", 1, *AXIS]], way), "repeats the axis"),
        (text([*grid(), [7, "", 1, *X[0]]], way), "is empty"),
        (text([*grid(), [7, "ｒｙｅ", 1, *X[0]]], way), "spell them alike"),
        (text([*grid(), [7, "Rye", 1, *X[0]]], way), "spell them alike"),
        (text(grid(), way).replace(f",{X[3, 4]}", ""), "cells where the table has"),
        (text(grid(), way).replace("fat", "oil"), "is named 'fat'.*'oil'"),
    ]:
        with pytest.raises(ValueError, match=message):
            read(content, "fat", "kind")


def test_a_workbook(tmp_path):
    pd.DataFrame(grid()).to_excel(tmp_path / "a.xlsx", header=False, index=False, startcol=1)
    data = read_curves(tmp_path / "a.xlsx", ["fat"])
    assert (data.X.tolist(), data.Y[:, 0].tolist()) == (X.tolist(), FAT)


def test_a_real_table_with_three_header_rows():
    require("olive_oils")
    path = cache_folder() / "FTIR_Spectra_olive_oils.csv"
    data = read_curves(path, labels="group code", groups="sample number")
    assert data.X.tolist() == np.loadtxt(path, delimiter=",", skiprows=3)[:, 1:].T.tolist()
    assert (len(set(data.labels)), len(set(data.groups))) == (4, 60)


@WAYS
@pytest.mark.parametrize("blank", ["", "?", "NaN"])
@pytest.mark.parametrize("name, j", [("responses", 2), ("labels", 1)])
def test_curves_to_predict_are_kept_only_on_request(way, blank, name, j):
    rows = grid()
    rows[1][j] = rows[6][j] = blank
    content, asked = text(rows, way), {name: rows[0][j]}
    with pytest.raises(ValueError, match="blanks=True"):
        read(content, **asked)
    known, new = read(content, **asked, blanks=True).split()
    assert (known.X.tolist(), new.X.tolist()) == (X[1:5].tolist(), X[[0, 5]].tolist())
    assert new.info["id"].tolist() == ["1", "6"]
    if name == "responses":
        assert known.Y[:, 0].tolist() == FAT[1:5] and np.isnan(new.Y).all()
    else:
        assert (known.labels.tolist(), new.labels.tolist()) == (KIND[1:5], [None, None])


@pytest.mark.parametrize("cell", ["#DIV/0!", "=A1", "high"])
def test_a_spoilt_response_is_not_a_blank(cell):
    with pytest.raises(ValueError, match="row 2, column 3"):
        read(text(grid()).replace("10.5", cell), "fat", blanks=True)


@WAYS
def test_a_data_frame(way):
    frame = pd.DataFrame(grid()[1:], columns=grid()[0]).set_index("id")
    data = read_curves(frame if way == "rows" else frame.T, "fat", "kind")
    assert (data.Y[:, 0].tolist(), data.labels.tolist()) == (FAT, KIND)
    assert (data.frame.to_numpy().tolist(), list(data.frame)) == (X.tolist(), AXIS)
