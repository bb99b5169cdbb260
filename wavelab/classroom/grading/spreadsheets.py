"""Read a table whose columns are known by name, as any spreadsheet program may have saved it."""

import csv
import io
import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from bs4 import UnicodeDammit

from wavelab.datasets.files.workbook import sheet_rows, workbook

MAX_BYTES = 20_000_000
HeaderTest = Callable[[Sequence[str]], bool]  #: takes a row's cells, stripped and in lower case


@dataclass(frozen=True)
class Line:
    """One row below the header."""

    number: int  #: in the file, from 1
    cells: Sequence[str]
    text: str = ""  #: as it stands in a text file, with its line break


@dataclass(frozen=True)
class Sheet:
    """A table. The last four fields let a text file be written again, byte for byte."""

    header: Sequence[str]
    lines: Sequence[Line]
    top: str = ""  #: the text down to the end of the header
    separator: str = ""  #: none in a workbook
    encoding: str = "utf-8"
    bom: bytes = b""

    def column(self, name: str) -> int | None:
        """The position of the column with this name, in any letter case."""
        names = _plain(self.header)
        return names.index(name) if name in names else None

    def cell(self, line: Line, column: int | str | None) -> str:
        """A cell, by its column's position or name. A missing one is empty."""
        at = self.column(column) if isinstance(column, str) else column
        return line.cells[at].strip() if at is not None and at < len(line.cells) else ""

    def with_cells(self, column: int, new: Mapping[int, str]) -> bytes:
        """The text file, with new text in one column of the lines with these numbers."""
        field = rf'(?: *"(?:[^"]|"")*"|[^{self.separator}\r\n]*)'
        before_and_cell = re.compile(rf"((?:{field}{self.separator}){{{column}}})({field})")
        texts = [self.top]
        for line in self.lines:
            text = line.text
            if line.number in new:
                body = text.rstrip("\r\n")
                text = body + self.separator * (column + 1 - len(line.cells)) + text[len(body) :]
                found = before_and_cell.match(text)
                assert found
                quote = '"' * found[2].startswith('"')
                text = f"{found[1]}{quote}{new[line.number]}{quote}{text[found.end() :]}"
            texts.append(text)
        return self.bom + "".join(texts).encode(self.encoding)


def number(text: str) -> float | None:
    """A cell as a finite number of 0 or more, with either decimal mark, or else None."""
    with suppress(ValueError):
        if 0 <= (value := float(text.replace(",", "."))) < math.inf:
            return value
    return None


def read_sheets(path: Path, is_header: HeaderTest) -> list[Sheet]:
    """The table in a text file, or those in an xlsx workbook. Each starts at such a header."""
    if path.stat().st_size > MAX_BYTES:
        raise ValueError(f"it is larger than the limit of {MAX_BYTES // 10**6} MB")
    data = path.read_bytes()
    return list((_in_workbook if data.startswith(b"PK\x03\x04") else _in_text)(data, is_header))


def _in_workbook(data: bytes, is_header: HeaderTest) -> Iterator[Sheet]:
    with workbook(data, read_only=True) as book:
        names = [sheet.title for sheet in book.worksheets]
    for name in names:
        rows = sheet_rows(data, name, ".")
        for _, header in rows:
            if is_header(_plain(header)):
                yield Sheet(header, [Line(*row) for row in rows])


def _in_text(data: bytes, is_header: HeaderTest) -> Iterator[Sheet]:
    """The separator is the one that makes a header of some line."""
    decoded = UnicodeDammit(data or b"\n", user_encodings=["utf-8", "windows-1252"])
    bom = data[: len(data) - len(decoded.detector.markup)] if data else b""
    lines = list(io.StringIO(str(decoded.unicode_markup), newline=""))
    for top, text in enumerate(lines, 1):
        for separator in ",;\t|":
            header = next(csv.reader([text[:100_000]], delimiter=separator, skipinitialspace=True))
            if is_header(_plain(header)):
                below = list(_lines(lines, top, separator))
                encoding = str(decoded.original_encoding)
                yield Sheet(header, below, "".join(lines[:top]), separator, encoding, bom)
                return


def _lines(lines: Sequence[str], top: int, separator: str) -> Iterator[Line]:
    reader = csv.reader(lines[top:], delimiter=separator, skipinitialspace=True, strict=True)
    start = top
    try:
        for cells in reader:
            end = top + reader.line_num  # a quoted cell may hold line breaks
            yield Line(start + 1, cells, "".join(lines[start:end]))
            start = end
    except csv.Error as error:
        raise ValueError(f"row {start + 1} cannot be read ({error}); check its quotes") from None


def _plain(cells: Sequence[str]) -> list[str]:
    return [cell.strip().casefold() for cell in cells]
