"""Read a table of curves, with their responses or labels, from a file."""

import os
import re
import unicodedata
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from wavelab._checks import Array
from wavelab._spacing import require_even
from wavelab.datasets.files import cells as cell
from wavelab.datasets.files.axes import UNCHECKED
from wavelab.datasets.files.cells import Cells, Place
from wavelab.datasets.files.collection import is_collection, read_collection
from wavelab.datasets.files.extent import advice_on_rows, refuse_summary
from wavelab.datasets.files.layouts import Layout, find_layout
from wavelab.datasets.files.table import Source, read_table
from wavelab.datasets.files.text import Rows
from wavelab.datasets.records import Curves

_TO_PREDICT = "fill it in, or set blanks=True to keep such curves for prediction"
_NO_LABEL = re.compile(r"|\?+|nan|n/a|null|#(?!\d+$)\S+|=.+", re.IGNORECASE)


def read_curves(
    file: "Source | Sequence[str | os.PathLike[str]]",
    responses: str | Sequence[str] | None = None,
    labels: str | int | None = None,
    groups: str | int | None = None,
    *,
    covariates: str | Sequence[str] | None = None,
    blanks: bool = False,
    curves_in: str | None = None,
    x: str | int | bool | None = None,
    rows: Rows | None = None,
    column: str | int | None = None,
    sheet: str | None = None,
    decimal: str | None = None,
    check_spacing: bool = True,
) -> Curves:
    """Read a table of curves, or a folder or list of files with one curve in each.

    With the curves in rows, the header holds the wavelengths, and other columns describe each
    curve. With the curves in columns, the table is the same one turned on its side.

    Parameters
    ----------
    file : path, list of paths, binary file or DataFrame
        A CSV, TSV, plain text or xlsx table. In a folder or a list, each file is read as by
        `read_signal`, and the only describing column is "file".
    responses : str or list of str, optional
        The numbers to predict: a list of names, or names between commas.
    labels, groups : str or int, optional
        The names of the classes and of the specimens. A column without a name has its number.
    covariates : str or list of str, optional
        Numbers to predict from that are not points of the curve, named as ``responses`` are.
    blanks : bool
        Whether to keep curves that lack a response or their label. See `Curves.split`.
    curves_in : {"rows", "columns"}, optional
        It is needed when the table could be read both ways.
    x : str, int or False, optional
        The name or number of the row or column that holds the axis, or False if there is none.
    rows, sheet, decimal
        As for `read_signal`.
    column : str or int, optional
        In a folder or a list, the column of each file that holds the curve.
    check_spacing : bool
        If false, the axis may be uneven, as it is when bands have been cut out.

    Returns
    -------
    Curves
        One curve in each row of ``X``, in the order of the table or of the files' names.

    Examples
    --------
    >>> from io import BytesIO
    >>> text = b"fat,900,902,904,906\\n21.5,0.1,0.4,0.3,0.2\\n18.0,0.2,0.5,0.3,0.1\\n"
    >>> data = read_curves(BytesIO(text), responses="fat")
    >>> data
    2 curves of 4 points from 900 to 906, with fat
    >>> data.Y.tolist()
    [[21.5], [18.0]]
    """
    if curves_in not in (None, "rows", "columns"):
        raise ValueError(f"curves_in must be 'rows' or 'columns', not {curves_in!r}")
    roles = _Roles(responses, covariates, labels, groups)
    if is_collection(file):
        for name in set(roles.names()) - {"file"}:
            raise ValueError(
                f"no column is named {name!r}: of files with one curve each, only 'file' is known. "
                "Join the result's `frame` to your own table, and read that"
            )
        found = read_collection(file, column, x, rows, sheet, decimal, check_spacing)
        names = found.info["file"]
        return replace(
            found,
            labels=None if labels is None else names,
            groups=None if groups is None else names,
        )
    if column is not None:
        raise ValueError("column is for a folder or a list of files; for one curve, give [file]")
    table = read_table(file, sheet, decimal, rows)
    with advice_on_rows(table):
        way = find_layout(table, curves_in, x, roles.names())
        return _read(way, roles, blanks, check_spacing)


class _Roles(NamedTuple):
    """What the user has asked for, beside the curves."""

    responses: str | Sequence[str] | None
    covariates: str | Sequence[str] | None
    labels: str | int | None
    groups: str | int | None

    def names(self) -> list[str]:
        """Every name that may be meant. A text with commas is one name or several."""
        whole = [name for role in self for name in _listed(role)]
        return whole + [part for name in whole if "," in name for part in _parts(name)]


def _listed(names: str | int | Sequence[str] | None) -> list[str]:
    return [] if names is None else [str(name) for name in np.atleast_1d(np.array(names, object))]


def _parts(names: str) -> list[str]:
    return [part.strip() for part in names.split(",")]


def _read(way: Layout, roles: _Roles, blanks: bool, check_spacing: bool) -> Curves:
    table, hints = way.table, roles.names()
    curves, p, about = way.curves, way.stop - way.start, way.about(hints)
    names = [[name] for name in about.values()]

    X = table.numbers(
        way.inside[curves].ravel(), lambda k: way.place(curves[k // p], way.start + k % p)
    ).reshape(-1, p)
    if way.turned:
        refuse_summary(way.lines[curves, :2], X, way.line(curves[-1]), "delete it")
    elif not table.end_is_given:
        remedy = f"leave it out with {table.up_to(curves[-1] - 1)}"
        refuse_summary(way.lines[curves, :2], X, way.line(curves[-1]), remedy)
    axis = _axis(way, check_spacing)
    for i in np.flatnonzero((axis == X).all(axis=1))[:1]:
        raise ValueError(f"{way.line(curves[i])} repeats the axis; keep it only once")

    def described(name: str | int) -> tuple[str, Cells, Place]:
        j = list(about)[cell.one_named(str(name), names, "row" if way.turned else "column")]
        return about[j], way.lines[curves, j], lambda k: way.place(curves[k], j)

    def response(cells: Cells, place: Place) -> Array:
        blank = np.array([cell.is_missing(c) and c[:1] not in ("#", "=") for c in cells])
        cell.require("number", blank & (not blanks), cells, place, _TO_PREDICT)
        return np.where(blank, np.nan, table.numbers(np.where(blank, "0", cells), place))

    def each_described(asked: str | Sequence[str] | None) -> list[tuple[str, Cells, Place]]:
        several = isinstance(asked, str) and not cell.find_name(asked, names)
        return [described(name) for name in (_parts(str(asked)) if several else _listed(asked))]

    chosen, labels, groups = each_described(roles.responses), roles.labels, roles.groups
    covariates = {name: table.numbers(c, at) for name, c, at in each_described(roles.covariates)}
    for name in covariates.keys() & {found[0] for found in chosen}:
        raise ValueError(f"{name!r} cannot be both a response and a covariate")
    Y = np.column_stack([response(*found[1:]) for found in chosen]) if chosen else None
    classes = None if labels is None else _labels(*described(labels)[1:], blanks)
    known = np.ones(len(X), bool)
    known &= True if Y is None else ~np.isnan(Y).any(axis=1)
    known &= True if classes is None else classes.astype(bool)
    return Curves(
        X,
        axis,
        Y,
        tuple(found[0] for found in chosen),
        classes,
        None if groups is None else _labels(*described(groups)[1:], None),
        {name: np.array(way.lines[curves, j].tolist()) for j, name in about.items()},
        known,
        way.axis_name or way.form[1].strip(" _") or "position",
        covariates,
    )


def _axis(way: Layout, check_spacing: bool) -> Array:
    """The positions of the curves' points, or 0, 1, 2, … if the file has none."""
    if way.ticks is None:
        return np.arange(way.stop - way.start, dtype=float)

    def place(k: int) -> str:
        return way.place(way.header, way.start + k)

    axis = way.table.numbers(way.ticks, place)
    if check_spacing:
        remedy = f"{UNCHECKED}. If these numbers are a curve, give x=False"
        require_even(axis, place, way.ticks.item, remedy, spectral=True)
    return axis


def _labels(cells: Cells, place: Place, blanks: bool | None) -> np.ndarray:
    """Names of classes, or of groups if ``blanks`` is None. NA is a name, except among numbers."""
    cells = np.array([unicodedata.normalize("NFC", text) for text in cells], "T")
    absent = cell.is_missing if cell.mostly(cell.is_number, cells) else _NO_LABEL.fullmatch
    blank = np.array([bool(absent(text)) for text in cells])
    cell.require("label", blank & (not blanks), cells, place, _TO_PREDICT * (blanks is not None))
    spelling: dict[str, str] = {}
    for i in np.flatnonzero(~blank).tolist():
        alike = unicodedata.normalize("NFKC", cells[i]).casefold()
        if (first := spelling.setdefault(alike, cells[i])) != cells[i]:
            raise ValueError(
                f"{place(i)} holds {cells[i]!r}, and an earlier label is {first!r}; spell them "
                "alike if they are the same, or rename one"
            )
    return np.array([None if b else text for b, text in zip(blank, cells, strict=True)])
