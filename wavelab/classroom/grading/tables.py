"""The tables in which a marker's points are kept. None that a person may have edited is changed.

An answer that has no row gets one in a new table. A run of `wavelab review` has a table of its own,
whose rows name the rows that they replace.
"""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import count
from pathlib import Path

from wavelab._writing import from_spreadsheet_text, spreadsheet_text
from wavelab.classroom.grading.answers import checksum
from wavelab.classroom.grading.spreadsheets import Line, Sheet, number, read_sheets

COLUMNS = ("key", "question", "student", "max_points", "points", "comment", "part")
NO_ANSWER = "No answer."  #: the comment beside an automatic zero

_REQUIRED = ("key", "points", "comment")
_KEY = re.compile(r"k[0-9a-f]{12}-[0-9a-f]{6}")


@dataclass(frozen=True)
class Row:
    """One row of a table, with its cells as they were typed."""

    key: str
    question: str
    student: str
    max_points: str
    points: str
    comment: str
    part: str | None  #: the part's title. A table of the first format has none.
    replaces: tuple[str, ...] = ()  #: the `id` of each row that this one overrules
    table: str = ""  #: the name of its file

    @property
    def value(self) -> float | None:
        """The points, or None if the cell holds anything but a number of 0 or more."""
        return number(self.points)

    @property
    def entered(self) -> bool:
        """Whether a person put anything in it."""
        automatic = (self.value, self.comment) == (0, NO_ANSWER) and not self.replaces
        return bool(self.points or self.comment) and not automatic

    @cached_property
    def id(self) -> str:
        """Changes with the points or the comment, but not when a spreadsheet saves them anew."""
        points = self.points if self.value is None else self.value
        return "r" + checksum((self.key, points, self.comment.split(), self.replaces), 12)


def read_rows(folder: Path) -> list[Row]:
    """The rows of every table in the folder whose name begins with "points"."""
    rows: list[Row] = []
    for path in sorted(folder.glob("[Pp][Oo][Ii][Nn][Tt][Ss]*")):
        try:
            rows += _rows(path, path.read_bytes())
        except ValueError as error:
            raise ValueError(f"{path}: {error}") from None
    return rows


@lru_cache(maxsize=64)  # `wavelab review` looks at every table for each entry
def _rows(path: Path, content: bytes) -> list[Row]:
    sheets = read_sheets(path, lambda names: all(names.count(name) == 1 for name in _REQUIRED))
    if not sheets:
        raise ValueError("it needs one column each named key, points and comment")
    return [row for sheet in sheets for row in _rows_of(sheet, path.name)]


def _rows_of(sheet: Sheet, table: str) -> Iterator[Row]:
    columns = [sheet.column(name) for name in (*COLUMNS, "replaces")]
    for line in sheet.lines:
        key, question, student, most, points, comment, part, replaces = (
            from_spreadsheet_text(sheet.cell(line, column)) for column in columns
        )
        if not (key or points or comment):
            continue
        _require_whole(sheet, line, key.lower(), student, part)
        title = None if sheet.column("part") is None else part
        replaced = tuple(replaces.lower().split())
        yield Row(key.lower(), question, student, most, points, comment, title, replaced, table)


def _require_whole(sheet: Sheet, line: Line, key: str, student: str, part: str) -> None:
    """Refuse a row whose cells may have slipped, or that may have swallowed the next one."""
    too_long = sheet.separator and len(line.cells) > len(sheet.header)
    if too_long and sheet.column("part") == len(sheet.header) - 1:
        part = line.cells[-1]  # which the extra cells have pushed along
    about = ", ".join(filter(None, [student, part]))
    where = f"the row of {about}" if about else f"row {line.number}"
    if too_long:
        raise ValueError(
            f"{where} has more cells than the header; put quotation marks round a comment or a "
            "number that holds a comma"
        )
    if not _KEY.fullmatch(key):
        raise ValueError(f"{where} has {key[:40]!r} for its key; restore or delete it")
    if any("\n" in cell and _KEY.search(cell) for cell in line.cells):
        raise ValueError(f"{where} has a quotation mark that is never closed")


def table_bytes(rows: Sequence[Row], *, with_replaces: bool = False) -> bytes:
    """A table of these rows, in which no text can act as a formula."""
    out = io.StringIO()
    writer = csv.writer(out)
    writer.writerow([*COLUMNS, *["replaces"] * with_replaces])
    for row in rows:
        cells = [spreadsheet_text(getattr(row, name)) for name in COLUMNS]
        writer.writerow([*cells, *[" ".join(row.replaces)] * with_replaces])
    return out.getvalue().encode("utf-8-sig", "backslashreplace")


def free_name(folder: Path, stem: str) -> Path:
    """A name for a new table: ``stem.csv``, or else ``stem-2.csv`` and so on."""
    taken = {path.stem.lower() for path in folder.glob("*")}
    names: Iterable[str] = (stem if n == 1 else f"{stem}-{n}" for n in count(1))
    return folder / f"{next(name for name in names if name not in taken)}.csv"
