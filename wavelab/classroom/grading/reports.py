"""The table of marks."""

import csv
import io
import re
from pathlib import Path

from wavelab._writing import spreadsheet_text
from wavelab.classroom.grading.points import Points
from wavelab.classroom.grading.record import Result

#: Instructors keep these files, so the columns and their order never change.
COLUMNS = ("student", "lesson", "score", "max_score", "status")
PLATFORM_COLUMNS = ("platform_id", "late")  #: since format 2, after the exercises
PENDING = "pending"  #: a written part's cell until it is marked, and the column that adds those up


def status(result: Result, points: Points, *, by_title: bool = False) -> str:
    """Whatever was unusual, or "ok". Parts are named by their identifiers, or by title."""
    problems = points.record.assignments[result.lesson].problems
    titles = {problem.id: problem.title for problem in problems if by_title}
    about: dict[str, list[str]] = {PENDING: []} if points.pending(result) else {}
    for word, what in dict.fromkeys(result.notes):
        about.setdefault(word, []).extend(filter(None, [titles.get(what, what)]))
    return "; ".join(f"{s} ({', '.join(w)})" if w else s for s, w in about.items()) or "ok"


def marks_table(points: Points) -> bytes:
    """A row for each student and lesson, and after `COLUMNS` a column for each exercise."""
    record = points.record
    ids = list(dict.fromkeys(p.id for a in record.assignments.values() for p in a.problems))
    written = bool(record.written)
    out = io.StringIO()
    writer = csv.writer(out)
    writer.writerow([*COLUMNS, *ids, *PLATFORM_COLUMNS, *[PENDING] * written])
    for result in record.results:
        by_part = {id: PENDING if p is None else f"{p:g}" for id, p in points.of(result).items()}
        writer.writerow(
            [
                spreadsheet_text(result.student),
                spreadsheet_text(result.lesson),
                f"{points.score(result):g}",
                record.assignments[result.lesson].points,
                spreadsheet_text(status(result, points)),
                *map(by_part.get, ids),
                spreadsheet_text(result.platform_id),
                "yes" if result.late else "",
                *[points.pending(result)] * written,
            ]
        )
    return out.getvalue().encode("utf-8-sig", "backslashreplace")  # Excel needs the signature


def holds_only_checked_marks(path: Path) -> bool:
    """Whether `marks_table` wrote this, in any format, with nothing in it that a person gave."""
    with path.open(encoding="utf-8-sig", errors="replace", newline="") as file:
        if not file.read(100).startswith(",".join(COLUMNS)):
            return False
        file.seek(0)
        try:
            for row in csv.DictReader(file):
                ids = [name for name in row if name not in COLUMNS + PLATFORM_COLUMNS]
                if not all(re.fullmatch(r"\w+-[\w-]+", id) for id in ids):  # as `pending` is not
                    return False
                if ids and int(row["score"]) != sum(int(row[id] or 0) for id in ids):
                    return False
        except (ValueError, TypeError, csv.Error):
            return False
    return True
