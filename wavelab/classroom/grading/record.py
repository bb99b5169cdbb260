"""What marking found out about a class, as plain data.

The marks, the feedback and the pages of written answers are all made from this record and the
tables of points. So `wavelab review` needs neither the submissions nor a private lesson's code.
"""

import json
from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any, Self

FORMAT = 1


@dataclass
class Problem:
    """One part of a lesson, as it was set. The texts, which only a written part has, are HTML."""

    id: str
    title: str  #: such as "Part 3: keeping the first terms"
    points: int
    written: bool
    question: str = ""
    rubric: str = ""
    solution: str = ""


@dataclass
class Assignment:
    """A lesson that was set."""

    name: str
    title: str
    problems: list[Problem]

    @property
    def points(self) -> int:
        return sum(problem.points for problem in self.problems)


@dataclass
class Passage:
    """Writing from one of a student's files, ready to show."""

    file: str
    late: bool
    html: str
    typed: str = ""  #: its Markdown
    macros: list[str] = field(default_factory=list)  #: TeX to read before its own


@dataclass
class Script:
    """One student's answer to one written part: all the versions that they handed in."""

    key: str  #: names its row in a table of points: whose answer to which part, and its version
    first_format_keys: list[str]  #: those that a table of the first format may have for it
    versions: list[Passage]  #: none if the part was left empty


@dataclass
class Checked:
    """The result of one part that a program marks."""

    points: int
    code: str  #: the student's
    feedback: str  #: in HTML


@dataclass
class Result:
    """One student's work on one lesson."""

    student: str
    lesson: str
    platform: str = ""
    platform_id: str = ""
    late: bool = False
    scripts: dict[str, Script] = field(default_factory=dict)  #: none if nothing was handed in
    elsewhere: list[Passage] = field(default_factory=list)  #: text and files outside every part
    scratch: list[Passage] = field(default_factory=list)  #: code outside every part
    shown: list[str] = field(default_factory=list)  #: the files that are shown as pictures
    file: str = ""  #: whose code was marked
    checked: dict[str, Checked] = field(default_factory=dict)
    notes: list[tuple[str, str]] = field(default_factory=list)  #: a status, and what it concerns
    remarks: list[str] = field(default_factory=list)  #: for the student

    @property
    def passages(self) -> list[Passage]:
        """All that the student wrote."""
        answers = [version for script in self.scripts.values() for version in script.versions]
        return answers + self.elsewhere + self.scratch


@dataclass
class Record:
    """A marked class. ``settings`` holds the options that say where its results go."""

    assignments: dict[str, Assignment]  #: by the lesson's name, in the order set
    results: list[Result]  #: by student, and then by lesson
    settings: dict[str, Any] = field(default_factory=dict)

    @property
    def written(self) -> dict[str, Problem]:
        """The parts that a person marks, in order."""
        problems = (p for assignment in self.assignments.values() for p in assignment.problems)
        return {problem.id: problem for problem in problems if problem.written}

    @property
    def students(self) -> dict[str, list[Result]]:
        """Each student's results."""
        by_student: dict[str, list[Result]] = {}
        for result in self.results:
            by_student.setdefault(result.student, []).append(result)
        return by_student

    def scripts(self, *ids: str) -> Iterator[tuple[Problem, Result, Script]]:
        """The written answers, question by question: to these parts, or else to all."""
        for id, problem in self.written.items():
            for result in self.results if id in ids or not ids else ():
                if id in result.scripts:
                    yield problem, result, result.scripts[id]

    def to_bytes(self) -> bytes:
        return json.dumps({"format": FORMAT} | asdict(self)).encode()

    @classmethod
    def read(cls, path: Path) -> Self:
        """Undo `to_bytes`."""
        try:
            stored = json.loads(path.read_bytes())
            if stored["format"] > FORMAT:
                raise ValueError("a newer wavelab wrote it")
            assignments = {name: _assignment(**a) for name, a in stored["assignments"].items()}
            return cls(assignments, [_result(**r) for r in stored["results"]], stored["settings"])
        except (ValueError, KeyError, TypeError) as error:
            raise ValueError(f"{path} cannot be read ({error}); run wavelab grade again") from None


def _assignment(problems: list[dict], **rest: Any) -> Assignment:
    return Assignment(problems=[Problem(**problem) for problem in problems], **rest)


def _script(versions: list[dict], **rest: Any) -> Script:
    return Script(versions=[Passage(**version) for version in versions], **rest)


def _result(
    scripts: dict, elsewhere: list, scratch: list, checked: dict, notes: list, **rest: Any
) -> Result:
    return Result(
        scripts={id: _script(**script) for id, script in scripts.items()},
        elsewhere=[Passage(**passage) for passage in elsewhere],
        scratch=[Passage(**passage) for passage in scratch],
        checked={id: Checked(**part) for id, part in checked.items()},
        notes=[(status, what) for status, what in notes],
        **rest,
    )
