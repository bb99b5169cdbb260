"""Fill in one column of a gradebook that Canvas, Moodle or Blackboard exported."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from wavelab.classroom.grading.layouts import ANONYMOUS_CANVAS, BLACKBOARD, CANVAS, MOODLE
from wavelab.classroom.grading.points import Points
from wavelab.classroom.grading.record import Record, Result
from wavelab.classroom.grading.spreadsheets import Line, number, read_sheets


@dataclass(frozen=True)
class _Format:
    """How a platform lays out its export. Columns are named in lower case."""

    names: tuple[str, ...]  #: the columns of a student's name
    id: str  #: the column that holds our ``platform_id``
    login: str | None  #: the column that a student's folder may be named after
    grades: str  #: matches the header of a column of grades, with its title as the first group


_FORMATS = {
    CANVAS: _Format(("student",), "id", "sis login id", r"(.+) \(\d+\)"),
    MOODLE: _Format(("full name",), "identifier", None, r"(?i)(grade)"),
    BLACKBOARD: _Format(
        ("first name", "last name"), "username", "username", r"(.+?)(?: ?\[[^][]*\])? ?\|\d+"
    ),
}


class Gradebook:
    """An export, and the column of it to fill in.

    Parameters
    ----------
    path : Path
        The file as the platform wrote it. It is only read.
    column : str or None
        The column's title, which may be left out if the export has only one column of grades.
    scale : bool or None
        Whether to convert the scores, if the column is out of another total. With None, such a
        column is refused.
    """

    def __init__(self, path: Path, column: str | None, scale: bool | None) -> None:
        self.path, self.scale = path, scale
        if not path.is_file():
            raise ValueError(f"the gradebook {path} is not there")
        try:
            sheets = read_sheets(path, lambda names: bool(_platform(names)))
        except ValueError as error:
            raise ValueError(f"{path}: {error}") from None
        if not sheets or not sheets[0].separator:
            raise ValueError(
                f"{path} is not a text export of a gradebook. It needs the columns Student and ID "
                "(Canvas), Identifier and Grade (Moodle's grading worksheet), or Username "
                "(Blackboard)"
            )
        self.sheet = sheets[0]
        self.platform = _platform([name.strip().casefold() for name in self.sheet.header])
        self.format = _FORMATS[self.platform]
        self.column = self._choose(column)
        self.lines = [line for line in self.sheet.lines if self._id(line)]

    def _choose(self, wanted: str | None) -> int:
        headers = [header.strip() for header in self.sheet.header]
        found = {i: re.fullmatch(self.format.grades, header) for i, header in enumerate(headers)}
        titles = {i: title[1] for i, title in found.items() if title}
        chosen = [
            i
            for i, title in titles.items()
            if wanted is None
            or wanted.strip().casefold() in (title.casefold(), headers[i].casefold())
        ]
        if len(chosen) == 1 or (
            self.platform == MOODLE and titles
        ):  # its sheet is one assignment's
            return next(iter(chosen or titles))
        if not titles:
            raise ValueError(f"{self.path} has no column for grades; make the assignment first")
        listed = ", ".join(repr(headers[i]) for i in chosen or titles)
        raise ValueError(f"say with --column which of {self.path}'s columns to fill in: {listed}")

    def _id(self, line: Line) -> str:
        id = self.sheet.cell(line, self.format.id).casefold()
        return re.sub(r"^\D+", "", id) if self.platform == MOODLE else id  # "Participant 5521"

    def _name(self, line: Line) -> str:
        name = " ".join(self.sheet.cell(line, column) for column in self.format.names).strip()
        id = self.sheet.cell(line, self.format.id)
        return f"{name} ({id})" if name else id

    def _out_of(self) -> float | None:
        """The column's total, if the export states it."""
        stated = ""
        if self.platform == BLACKBOARD:
            stated = self.sheet.header[self.column].partition("[Total Pts:")[2]
            stated = "".join(stated.replace("]", " ").split()[:1])
        elif self.platform == MOODLE and self.lines:
            stated = self.sheet.cell(self.lines[0], "maximum grade")
        for line in self.sheet.lines:
            if self.sheet.cell(line, "student").casefold().split() == ["points", "possible"]:
                stated = self.sheet.cell(line, self.column)
        return number(stated)

    def factor(self, record: Record) -> float:
        """What a score is multiplied by."""
        ours = sum(assignment.points for assignment in record.assignments.values())
        theirs = self._out_of() or ours
        if theirs != ours and self.scale is None:
            raise ValueError(
                f"{self.sheet.header[self.column]!r} in {self.path} is out of {theirs:g}, but what "
                f"was set has {ours} points; add --scale to convert the scores, or --no-scale"
            )
        return theirs / ours if self.scale else 1

    def match(self, record: Record) -> dict[str, Line]:
        """The line of each student who is on both sides."""
        by_id = {self._id(line): line for line in self.lines}
        by_login = {self.sheet.cell(l, self.format.login).casefold(): l for l in self.lines}
        matched: dict[str, Line] = {}
        for student, results in record.students.items():
            ids = self._ids(results)
            if len(ids) > 1:
                raise ValueError(
                    f"{student} has the numbers of several of Moodle's assignments, and a grading "
                    "worksheet is for one; mark each assignment by itself"
                )
            by_name = not any(result.platform for result in results)
            line = by_login.get(student.casefold()) if by_name else by_id.get("".join(ids))
            if line and (rivals := [other for other in matched if matched[other] == line]):
                raise ValueError(f"{rivals[0]} and {student} are both {self._name(line)}")
            if line:
                matched[student] = line
        if not matched:
            anonymous = any(result.platform == ANONYMOUS_CANVAS for result in record.results)
            advice = (
                "anonymous marking hides their ids, so download the work with the names shown"
                if anonymous
                else f"export it from the {self.platform} course that the work came from"
            )
            raise ValueError(f"none of the students is in {self.path}; {advice}")
        return matched

    def _ids(self, results: Sequence[Result]) -> set[str]:
        return {r.platform_id.casefold() for r in results if r.platform == self.platform}

    def filled(self, points: Points) -> tuple[bytes, list[str]]:
        """A copy of the export with the grades in it, and what the instructor should know."""
        record = points.record
        factor, matched = self.factor(record), self.match(record)
        grades, messages = {}, []
        for student, results in record.students.items():
            if student not in matched:
                messages.append(f"Not in the gradebook: {student}.")
                continue
            total = factor * sum(map(points.score, results))
            grade = "" if any(map(points.pending, results)) else f"{round(total, 2):g}"
            before = self.sheet.cell(matched[student], self.column)
            if before and (not grade or number(before) != float(grade)):
                messages.append(
                    f"Changed in the gradebook: {student}: {before} to {grade or 'empty'}."
                )
            decimal_comma = self.sheet.separator == ";"
            grades[matched[student].number] = grade.replace(".", ",") if decimal_comma else grade
        absent = [line for line in self.lines if line.number not in grades]
        messages += [f"Only in the gradebook, and left as it was: {self._name(l)}." for l in absent]
        if waiting := sum(not grade for grade in grades.values()):
            messages.append(f"{waiting} of {len(grades)} grades are left empty, as pending.")
        return self.sheet.with_cells(self.column, grades), messages


def _platform(names: Sequence[str]) -> str:
    """The platform whose export has these columns, if any."""
    if "student" in names and "id" in names:
        return CANVAS
    if "identifier" in names and "grade" in names:
        return MOODLE
    return BLACKBOARD if "username" in names else ""
