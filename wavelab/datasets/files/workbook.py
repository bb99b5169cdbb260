"""A sheet of an xlsx workbook as rows of cells."""

import datetime as dt
import io
import re
import warnings
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import islice
from typing import Any

from wavelab.datasets.files.cells import is_number, listing, one_named


@contextmanager
def workbook(data: bytes, **options: bool) -> Iterator[Any]:
    import openpyxl

    try:
        with warnings.catch_warnings(action="ignore", category=UserWarning):  # about styles
            yield openpyxl.load_workbook(io.BytesIO(data), **options)
    except (zipfile.BadZipFile, zlib.error, KeyError, OSError, SyntaxError) as error:
        raise ValueError(f"this is not a readable xlsx file ({error}); save it again") from None


def choose_sheet(data: bytes, wanted: str | None) -> str:
    """The name of the sheet asked for, or of the only visible one that holds numbers."""
    with workbook(data, read_only=True, data_only=True) as book:
        if not (names := [sheet.title for sheet in book.worksheets]):
            raise ValueError("no sheet was found; save a Strict Open XML file as plain xlsx")
        if wanted is not None:
            return names[one_named(str(wanted), [[name] for name in names], "sheet")]
        shown = [sheet for sheet in book.worksheets if sheet.sheet_state == "visible"]
        heads = {sheet.title: islice(_rows(sheet, "."), 200) for sheet in shown}
        found = [name for name in heads if sum(any(map(is_number, r)) for r in heads[name]) > 2]
    if len(found) > 1:
        raise ValueError(
            f"several sheets hold numbers; choose the sheet: {listing(found)}, as in "
            f"sheet={found[0]!r}"
        )
    return (found or names)[0]


def sheet_rows(data: bytes, name: str, mark: str) -> Iterator[tuple[int, list[str]]]:
    """The numbered rows. A formula that was never computed, and would look empty, shows."""
    book = partial(workbook, data, read_only=True)
    with book(data_only=True) as values, book() as formulas:
        both = zip(_rows(values[name], mark), _rows(formulas[name], mark), strict=True)
        for n, rows in enumerate(both, 1):
            yield n, [value or formula for value, formula in zip(*rows, strict=True)]


def _rows(sheet: Any, mark: str) -> Iterator[list[str]]:
    from openpyxl.utils.datetime import to_excel

    def text(cell: Any) -> str:
        value = cell.value
        if value is None:
            return " " if cell.data_type == "str" else ""  # a formula whose value is ""
        early = isinstance(value, dt.datetime) and value.year < 1905  # Excel's first days
        clock = early and not re.search("[dy]", re.sub(r"\[.*?\]", "", cell.number_format.lower()))
        if clock or isinstance(value, dt.timedelta):  # hours that run past midnight
            total = round(to_excel(value, sheet.parent.epoch) * 86_400, 3)
            minutes, seconds = divmod(abs(total), 60)
            return f"{'-' * (total < 0)}{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:06.3f}"
        return str(value).replace(".", mark) if isinstance(value, float) else str(value)

    sheet.reset_dimensions()  # some programs state them wrongly
    return ([text(cell) for cell in row] for row in sheet.iter_rows())
