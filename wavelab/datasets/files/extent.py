"""What to say when a file holds more than its table: a summary, stray rows, or other tables."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice, pairwise

import numpy as np

from wavelab._checks import Array
from wavelab.datasets.files import cells as cell
from wavelab.datasets.files.cells import Cells, RowError
from wavelab.datasets.files.table import Table

_SUMMARY = re.compile(r"(?:(?:grand )?totals?|sum|mean|average|median|stdev|(sd)):?", re.IGNORECASE)
_TABLES_LISTED = 10


@contextmanager
def advice_on_rows(table: Table) -> Iterator[None]:
    """Add the setting ``rows`` to a refusal that it could get past."""
    try:
        yield
    except ValueError as error:
        if table.rows[0] < 0:  # a DataFrame, which its owner can slice
            raise
        tables = list(islice(_tables(table), _TABLES_LISTED))
        if len(tables) > 1:
            advice = f"The file seems to hold several tables. Pick one: {'; '.join(tables)}"
        elif isinstance(error, RowError):
            advice = (
                "If the table begins below that row or ends above it, give its first and last "
                "row as rows=(first, last)"
            )
        else:
            raise
        raise ValueError(f"{error}. {advice}") from None


def refuse_summary(names: Cells, values: Array, where: str, remedy: str) -> None:
    """Refuse a last row that is a total or a mean. SD may be a name, so its numbers decide."""
    for column in names.T[:2]:
        found = _SUMMARY.fullmatch(column[-1])
        if found and np.sum(column == column[-1]) == 1 < len(values):
            sd = (values[:-1].std(axis=0, ddof=k) for k in range(min(2, len(values) - 1)))
            if not found[1] or any(np.median(abs(values[-1] - s) - 0.1 * s) <= 0 for s in sd):
                raise ValueError(f"{where} is a summary ({column[-1]!r}); {remedy}")


def _tables(table: Table) -> Iterator[str]:
    """Each run of rows of numbers that follows a row of words, as the setting that picks it."""
    unsigned = np.strings.lstrip(table.cells, "+-−.,")
    numbers = np.sum((unsigned >= "0") & (unsigned < ":"), axis=1)  # cells that begin with a digit
    wordy = (i for i in np.flatnonzero(numbers == 0) if any(map(cell.is_name, table.cells[i])))
    edges = np.unique([0, *islice(wordy, 10_000), len(numbers)])
    for top, end in pairwise(edges):
        if np.sum(numbers[top:end] >= min(2, table.width)) > 1:
            heading = " | ".join(filter(None, table.cells[top]))[:40]
            yield f"rows=({table.rows[top]}, {table.rows[end - 1]}), from {heading!r}"
