"""Which way round a table of curves lies, and which of its cells are axis, curves and the rest.

The table is tried as it is and on its side. Either way, a *line* is what holds one curve. A line
in doubt counts as a curve, so that reading it as numbers fails and names it.
"""

import re
from collections import Counter
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import dropwhile

import numpy as np

from wavelab._checks import Array
from wavelab._spacing import uneven_steps
from wavelab.datasets.files import axes
from wavelab.datasets.files import cells as cell
from wavelab.datasets.files.cells import Cells, floats, is_failure, is_name, is_number, mostly
from wavelab.datasets.files.table import Table
from wavelab.datasets.files.text import HEAD

#: A point of the axis: 1100, or a name around it such as X1100 or "1100 nm".
_TICK = re.compile(
    r"([^\d+-]*)([-+]?\d(?:[\d.,]|[\s'’](?=\d{3}))*(?:[eE][-+]?\d+)?)(\D*|\D*cm\W*1\W*)"
)
_begins_as_a_number = cell.spelt(r"\W?\d.*")
_REMARKS = re.compile(r"(?:note|remark|comment|unit|flag)s?:?", re.IGNORECASE)


@dataclass(frozen=True)
class Layout:
    """One way to read a table of curves."""

    table: Table
    turned: bool  #: whether the curves are in columns
    header: int = -1  #: the line that holds the axis or the names, if one does
    ticks: Cells | None = None  #: the points of the axis
    form: tuple[str, str] = ("", "")  #: what stands before and after each of them
    start: int = 0  #: where a curve begins within its line, and
    stop: int = 0  #: where it ends

    @property
    def lines(self) -> Cells:
        return self.table.cells.T if self.turned else self.table.cells

    @property
    def inside(self) -> Cells:
        return self.lines[:, self.start : self.stop]

    @cached_property
    def axis(self) -> Array:
        """The ticks that are numbers, good only to judge the layout."""
        x = np.empty(0) if self.ticks is None else floats(self.ticks)
        return x[np.isfinite(x)]

    @cached_property
    def headings(self) -> list[str]:
        """What stands before the ticks, without titles, which fill too little of the table."""
        before = self.lines[:, : self.start * (self.header >= 0)]
        return before[self.header, np.mean(before != "", axis=0) > 0.7].tolist()

    @property
    def axis_name(self) -> str:
        """The name that marks the header as an axis, or "" if it has none."""
        test = axes.hints_at_an_axis if self.turned else axes.names_a_spectrum
        return next(filter(test, self.headings), "")

    @property
    def is_plain(self) -> bool:
        """Whether the ticks are plainly an axis, and so show which way the table lies."""
        last = not any(self.lines[self.header + 1 :].flat)
        uneven = self.may_be_a_response and len(uneven_steps(self.axis, spectral=True))
        doubt = last or uneven or self.counts or self.may_be_names or self.may_be_a_curve
        return axes.runs_one_way(self.axis) and (bool(self.turned and self.axis_name) or not doubt)

    @property
    def may_be_a_response(self) -> bool:
        """Whether the ticks are a column under one name, which is not that of an axis."""
        names = [text for text in self.headings if not cell.is_unit(text)]
        return self.turned and len(names) == 1 and any(self.headings[-1:]) and not self.axis_name

    @property
    def counts(self) -> bool:
        """Whether the ticks begin 0, 1, 2 or 1, 2, 3."""
        return cell.counts([f"{point:g}" for point in self.axis[:3]])

    @property
    def may_be_names(self) -> bool:
        """Whether the ticks may name the curves, as S41, S42, S43 do. R writes X41 for 41."""
        prefix = self.form[0]
        listed = np.all(abs(np.diff(self.axis)) == 1) or len(uneven_steps(self.axis, spectral=True))
        return prefix not in ("", "X") and not axes.names_a_spectrum(prefix) and bool(listed)

    @property
    def may_be_a_curve(self) -> bool:
        """Whether the ticks are bare numbers, of the size and the smoothness of the curves."""
        x, steps = self.axis, np.diff(self.axis)
        if len(x) < 2 or self.axis_name or any(self.form) or np.ptp(steps) <= 0.01 * abs(steps[0]):
            return False
        others = np.array([floats(y) for i, y in enumerate(self.inside[:20]) if i != self.header])
        among = np.any(others > x.min()) and np.any(others < x.max())
        return bool(among and (len(uneven_steps(x)) or any(map(axes.runs_one_way, others))))

    def number(self, i: int) -> int:
        """The number of line ``i`` in the file."""
        return i + 1 if self.turned else int(self.table.rows[i])

    def line(self, i: int) -> str:
        return f"column {i + 1}" if self.turned else self.table.row(i)

    def across(self, j: int) -> str:
        return self.table.row(j) if self.turned else f"column {j + 1}"

    def place(self, i: int, j: int) -> str:
        return ", ".join([self.line(i), self.across(j)][:: -1 if self.turned else 1])

    @cached_property
    def curves(self) -> list[int]:
        """The lines that hold curves."""
        below = (i for i in range(self.header + 1, len(self.lines)) if any(self.lines[i]))
        if self.turned:  # columns stand in any order
            before = [i for i in range(self.header) if _is_measured(self.inside[i])]
            found = before + [i for i in below if not self._is_aside(i)]
        else:
            found = list(dropwhile(self._is_aside, below))
        if not found:
            raise ValueError("no row or column of the file holds a curve; check curves_in and x")
        return found

    def _is_aside(self, i: int) -> bool:
        """Whether a line holds a title, units or remarks, and cannot be a curve that failed.

        A failed curve keeps some numbers, or repeats one word, or a blank, at every point.
        """
        line, inside = self.lines[i], self.inside[i]
        about = list(filter(None, [*line[: self.start], *line[self.stop :]]))
        if any(map(is_number, line)):
            return False
        if any(map(_REMARKS.fullmatch, about)) or not "".join(line).strip("-–="):
            return True
        if self.header < 0 and not self.turned:  # a title
            words = " ".join(line).split()
            prose = len(set(words)) == len(words) and not any(map(is_failure, words))
            spaced = len(words) > 1 and (" " in line[0] or self.table.separator == " ")
            return prose and (spaced or not (self.start or any(line[1:])))
        remarks = self.turned and len(set(inside)) > 1 and not mostly(_begins_as_a_number, inside)
        units = all(map(cell.is_unit, about + list(inside))) or (self.start > 0 and not about)
        return any(inside) and not any(map(is_failure, inside)) and (remarks or units)

    def about(self, asked: list[str]) -> dict[int, str]:
        """The names of the positions that describe the curves."""
        names = {}
        for j in [*range(self.start), *range(self.stop, self.lines.shape[1])]:
            written = self.lines[self.header, j] if self.header >= 0 else ""
            name = written or self.across(j)
            wanted = any(cell.find_name(one, [[name]]) for one in asked)
            if not wanted and self._is_lost_point(j, written):
                raise ValueError(
                    f"{self.place(max(self.header, 0), j)} should hold a point of the axis; if it "
                    f"describes the curves, ask for it, as in responses={name!r}"
                )
            if wanted or any(self.lines[self.curves, j]):
                names[j] = name
        return names

    def _is_lost_point(self, j: int, name: str) -> bool:
        """Whether position ``j`` is a spoilt end of the curves, whose values carry on from them."""
        cells = self.lines[self.curves, j]
        if j not in (self.start - 1, self.stop) or not (name or any(cells)):
            return False
        if self.turned and (is_failure(name) or (name[:1].isdigit() and not cell.is_moment(name))):
            return True
        if not _is_measured(cells):  # a failure fills it with one word
            alike = {*cells} == {name or cells[0] * (self.header < 0)} != {""}
            return alike and (self.turned or self.header < 0)
        corner = not name and not any(self.lines[self.curves[-1], :j])  # which needs no name
        if not is_name(name) and not corner:
            return True
        near = self.lines[self.curves, j :: 1 if j < self.start else -1][:, :9]
        y = floats(near.ravel()).reshape(near.shape)
        steps = np.abs(np.diff(y)).mean(axis=0)
        carries_on = steps[0] <= 3 * steps[1:].max() and np.any(y[:, 0] % 1) == np.any(y % 1)
        return bool(carries_on and (self.turned or not name or _TICK.fullmatch(name)))


def find_layout(
    table: Table, curves_in: str | None, x: str | int | bool | None, asked: list[str]
) -> Layout:
    """The layout that the user states, or that the names ``asked`` for or the axis point to."""
    filled = np.sum(table.cells != "", axis=1)
    begun = np.cumsum((table.lengths == table.width) & (filled > 2)) > 0
    for i in np.flatnonzero(~begun):
        begun[i] = 2 * sum(map(is_number, table.cells[i])) > max(table.width, 4)
    table.require_whole(begun & (filled > 2), table.width)

    turned = [way == "columns" for way in ("rows", "columns") if curves_in in (None, way)]
    ways = [find_axis(Layout(table, each), x) for each in turned]
    if x is not None and x is not False and not (ways := [way for way in ways if way.header >= 0]):
        raise ValueError(f"x={x!r} is not the name or the number of a row or column of positions")

    def support(way: Layout) -> tuple[int, bool]:
        known = [[name] for name in way.lines[way.header]] if way.header >= 0 else []
        return sum(bool(cell.find_name(name, known)) for name in asked), way.is_plain

    way, *others = sorted(ways, key=support, reverse=True)
    in_doubt = False
    for rival in others:
        (names, plain), (rival_names, _) = support(way), support(rival)
        in_the_corner = names == rival_names > 0 and not rival.may_be_names  # of both ways
        unsupported = way.may_be_a_response and not names and x is None
        in_doubt = (names, plain) == support(rival) or in_the_corner or unsupported
    if x is None and (way.turned or in_doubt):
        _refuse_stacked(table)
    if in_doubt:
        raise ValueError(
            "the file does not show whether each row or each column is a curve; set "
            "curves_in='rows' or curves_in='columns'"
        )
    way = way if way.header >= 0 else _without_axis(way, asked, stated=x is False)
    if x is None:
        _refuse_doubtful_axis(way)
    return way


def _is_measured(cells: Cells) -> bool:
    """Whether the cells hold numbers that are not row numbers."""
    return mostly(is_number, cells) and not cell.counts(cells)


def find_axis(way: Layout, x: str | int | bool | None) -> Layout:
    """Add the axis that ``x`` states. By default, add the plainest that the file shows."""
    if x is False:
        numbered = _with_axis(way, 0)
        return numbered if numbered.counts else way
    if x is not None:
        names = [list(filter(is_name, line)) for line in way.lines[:HEAD, :200]]
        numbered_so = [i for i in range(len(way.lines)) if str(way.number(i)) == str(x)]
        stated = cell.find_name(str(x), names) or numbered_so
        return _with_axis(way, stated[0]) if stated else way
    found: list[Layout] = []
    for i, line in enumerate(way.lines[:HEAD]):  # up to the first line of measurements
        if _could_be_the_axis(candidate := _with_axis(way, i), after_another=bool(found)):
            found.append(candidate)
        numbers = list(filter(is_number, line))
        if len(numbers) > max(2, len(line) / 2) and not cell.counts(numbers):
            break
    if not found and way.turned:
        last = _with_axis(way, int(np.flatnonzero((way.table.cells != "").any(axis=0))[-1]))
        return last if _could_be_the_axis(last, after_another=False) else way
    return max(found, key=lambda layout: layout.is_plain, default=way)


def _with_axis(way: Layout, i: int) -> Layout:
    """Add line ``i`` as the axis, if it holds three or more points that are written alike."""
    line = way.lines[i]
    matches = [_TICK.fullmatch(text) for text in line]
    forms = [match and (match[1], match[3]) for match in matches]
    form, count = next(iter(Counter(filter(None, forms)).most_common(1)), (None, 0))
    if form is None or count < 3:
        return way
    start, stop = forms.index(form), len(forms) - forms[::-1].index(form)
    bare = [m[2] if m and f == form else c for m, f, c in zip(matches, forms, line, strict=True)]
    ticks = np.array(bare[start:stop], "T")
    return replace(way, header=i, ticks=ticks, form=form, start=start, stop=stop)


def _could_be_the_axis(way: Layout, after_another: bool) -> bool:
    """An axis runs one way. After row or column numbers, it also needs a name or even steps."""
    if not axes.runs_one_way(way.axis):
        return False
    if way.axis_name or not after_another:
        return True
    names = sum(map(is_name, way.headings))
    response = names > 0 if way.turned else names == 1
    whole = len(way.axis) == way.stop - way.start
    return whole and not response and not len(uneven_steps(way.axis))


def _without_axis(way: Layout, asked: list[str], stated: bool) -> Layout:
    """With no axis, a curve is all the numbers of its line that were not ``asked`` for."""
    numeric = [i for i, line in enumerate(way.lines) if mostly(is_number, line)]
    span = [
        j
        for j, cells in enumerate(way.lines[numeric].T)
        if any(map(is_number, cells)) and (way.turned or mostly(is_number, cells))
    ]
    span = span[1:] if span and cell.counts(way.lines[numeric, span[0]]) else span
    if not span:
        raise ValueError("no row or column of the file holds a curve; check curves_in")
    header = max(
        (i for i in range(numeric[0]) if all(map(is_name, way.lines[i, span]))), default=-1
    )
    if header >= 0:
        if not stated:
            raise ValueError(
                f"{way.line(header)} does not show which of its names belong to the curves; name "
                "those by their wavelengths, or give x=False to take all that are not asked for"
            )
        names = [[name] for name in way.lines[header]]
        described = {j for name in asked for j in cell.find_name(name, names)}
        span = [j for j in span if j not in described] or span
        for j in described.intersection(range(span[0], span[-1] + 1)):
            raise ValueError(f"{way.across(j)} stands among the points of the curves; move it")
    return replace(way, header=header, start=span[0], stop=span[-1] + 1)


def _refuse_stacked(table: Table) -> None:
    """Refuse curves that stand one below the other, which show as an axis that repeats."""
    for j, cells in enumerate(table.cells.T[:4]):
        x = floats(cells)
        read = np.flatnonzero(np.isfinite(x))
        if period := axes.period(x[read]):
            raise ValueError(
                f"the axis restarts at {table.row(read[period])}, column {j + 1}, as if curves "
                "stood one below the other. Give each curve its own column or file, or read the "
                f"first with {table.up_to(read[period - 1])}. If that column is no axis, set "
                "curves_in, and name the axis with x, or give x=False"
            )


def _refuse_doubtful_axis(way: Layout) -> None:
    """Refuse an axis that may be a curve, and a curve that may be an axis."""
    lines = [way.header] if way.may_be_a_curve else []
    if way.ticks is None:
        first, *rest = (floats(way.inside[i]) for i in way.curves[:20])
        far_above = len(rest) > 1 and first.min() > np.max(rest) + 3 * np.ptp(rest)
        lines = way.curves[:1] if far_above else []
    if way.turned:
        lines += [i for i in way.curves if any(map(axes.names_an_axis, way.lines[i, : way.start]))]
    for i in lines:
        raise ValueError(
            f"{way.line(i)} looks like the axis, but may be a curve or a second axis; give "
            f"x={way.number(i)} if it is the only axis. If there is none, give x=False and set "
            "curves_in"
        )
