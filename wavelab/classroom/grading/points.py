"""Match the rows of the tables of points with a class's written answers.

A row's key says whose answer to which part it is for, and which version of that answer. Every row
that a person filled in either counts, or was replaced in a review, or is named in a message.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from wavelab.classroom.grading.record import Problem, Record, Result, Script
from wavelab.classroom.grading.tables import NO_ANSWER, Row


@dataclass(frozen=True)
class Entry:
    """What the tables say of one answer."""

    points: float | None  #: None while the answer is pending
    comment: str
    rows: Sequence[Row]  #: on which it rests
    fault: str = ""  #: why their points cannot count


class Points:
    """The entry of each written answer in a record."""

    def __init__(self, record: Record, rows: Sequence[Row]) -> None:
        self.record = record
        self._replaced = {id for row in rows for id in row.replaces}
        self._rows: dict[str, list[Row]] = defaultdict(list)
        for row in rows:
            self._rows[row.key].append(row)
        # An answer's own key comes first. The other two ways find rows only for one that has none.
        scripts = [script for *_, script in record.scripts()]
        self._matched = {s.key: self._rows[s.key] for s in scripts if s.key in self._rows}
        self._match_first_format()
        self._renamed = self._match_by_answer()
        self.entries = {
            script.key: self._entry(problem, result, script)
            for problem, result, script in record.scripts()
        }
        counted = {row.key for matched in self._matched.values() for row in matched}
        self._uncounted = [row for row in self._standing(rows) if row.key not in counted]

    def _standing(self, rows: Sequence[Row]) -> list[Row]:
        return [row for row in rows if row.entered and row.id not in self._replaced]

    def _match_first_format(self) -> None:
        """Those keys went by name, so one that two namesakes could claim is nobody's."""
        claims: dict[str, list[Script]] = defaultdict(list)
        for *_, script in self.record.scripts():
            for key in {script.key, *script.first_format_keys}:
                claims[key].append(script)
        for result in self.record.results:
            found = {
                script.key: [
                    row
                    for key in script.first_format_keys
                    for row in self._rows.get(key, ())
                    if row.part is None and len(claims[key]) == 1
                ]
                for script in result.scripts.values()
            }
            # An empty part's zero holds only if the rest of the notebook is as it was marked.
            unchanged = all(found[s.key] for s in result.scripts.values() if s.versions)
            for script in result.scripts.values():
                if found[script.key] and (script.versions or unchanged):
                    self._matched.setdefault(script.key, found[script.key])

    def _match_by_answer(self) -> set[str]:
        """A row of someone no longer in the class goes to a newcomer with that very answer."""
        present = {_whose(key) for *_, s in self.record.scripts() for key in _keys(s)}
        orphans: dict[tuple[str, str], list[Row]] = defaultdict(list)
        for key, rows in self._rows.items():
            for row in self._standing(rows) if _whose(key) not in present else ():
                orphans[row.question, _version(key)].append(row)
        newcomers: dict[tuple[str, str], list[str]] = defaultdict(list)
        for problem, result, script in self.record.scripts():
            if script.key not in self._matched and result.passages:
                newcomers[problem.id, _version(script.key)].append(script.key)
        renamed = {
            keys[0]: orphans[answer]
            for answer, keys in newcomers.items()
            if len(keys) == 1 and answer in orphans
        }
        self._matched |= renamed
        return set(renamed)

    def _entry(self, problem: Problem, result: Result, script: Script) -> Entry:
        matched = self._matched.get(script.key, [])
        rows = self._standing(matched)
        comment = "\n\n".join(dict.fromkeys(row.comment for row in rows if row.comment))
        scored = [row for row in rows if row.points]
        if fault := _fault(scored, problem):
            return Entry(None, comment, rows, fault)
        if scored:
            return Entry(scored[0].value, comment, rows)
        zeros = [row for row in matched if row.points and row.id not in self._replaced]
        if zeros or not result.passages:  # a student who wrote nothing at all
            return Entry(0, comment or NO_ANSWER, rows or zeros)
        return Entry(None, comment, rows)

    def earlier(self, script: Script) -> list[Row]:
        """What was entered for other versions of this answer."""
        whose = set(map(_whose, _keys(script)))
        return [row for row in self._uncounted if _whose(row.key) in whose]

    def of(self, result: Result) -> dict[str, float | None]:
        """A result's points by part, in the lesson's order. None means that they are pending."""
        points: dict[str, float | None] = {}
        for problem in self.record.assignments[result.lesson].problems:
            if problem.id in result.scripts:
                points[problem.id] = self.entries[result.scripts[problem.id].key].points
            else:
                checked = result.checked.get(problem.id)
                points[problem.id] = checked.points if checked else 0
        return points

    def score(self, result: Result) -> float:
        return sum(points or 0 for points in self.of(result).values())

    def pending(self, result: Result) -> int:
        """The points that a person has yet to decide."""
        points, problems = self.of(result), self.record.assignments[result.lesson].problems
        return sum(problem.points for problem in problems if points[problem.id] is None)

    def progress(self, *ids: str) -> tuple[int, int]:
        """How many answers to these parts, or to all, have their points, and how many there are."""
        entries = [self.entries[script.key] for *_, script in self.record.scripts(*ids)]
        return sum(entry.points is not None for entry in entries), len(entries)

    def new_rows(self) -> list[Row]:
        """A row for each answer that has none."""
        return [
            row_for(problem, result, script, *(("", "") if result.passages else ("0", NO_ANSWER)))
            for problem, result, script in self.record.scripts()
            if script.key not in self._matched
        ]

    def faults(self) -> list[str]:
        """Each answer whose points cannot count as they stand."""
        return [
            f"{self._label(problem, result)}: {fault}"
            for problem, result, script in self.record.scripts()
            if (fault := self.entries[script.key].fault)
        ]

    def messages(self) -> Iterator[str]:
        """Each entry that does not simply count as it was made."""
        yield from (f"Pending: {fault}." for fault in self.faults())
        named = set()
        for problem, result, script in self.record.scripts():
            rows, label = self.entries[script.key].rows, self._label(problem, result)
            if len({row.comment for row in rows if row.comment}) > 1:
                tables = " and ".join(dict.fromkeys(row.table for row in rows if row.comment))
                yield f"Two comments: {label}: {tables} differ, so the feedback gives both."
            if script.key in self._renamed:
                yield f"Carried over: {label}: the same answer was marked as {rows[0].student}'s."
            for row in self.earlier(script):
                named.add(row)
                yield f"Not counted: {label}: {describe(row)}: that answer has changed since."
        for row in self._uncounted:
            if row not in named:
                asked = self.record.written.get(row.question)
                part = asked.title if asked else row.part or row.question
                label = ", ".join(filter(None, [row.student, part])) or "an unnamed student"
                yield f"Not counted: {label}: {describe(row)}: that answer is not in this class."

    def _label(self, problem: Problem, result: Result) -> str:
        lesson = f" ({result.lesson})" if len(self.record.assignments) > 1 else ""
        return f"{result.student}, {problem.title}{lesson}"


def row_for(
    problem: Problem,
    result: Result,
    script: Script,
    points: str,
    comment: str,
    replaces: Sequence[str] = (),
) -> Row:
    """A row of a table for one answer."""
    about = script.key, problem.id, result.student, str(problem.points)
    return Row(*about, points, comment, problem.title, tuple(replaces))


def describe(row: Row) -> str:
    """What a person entered, and where."""
    entered = [f"{row.points} points"] * bool(row.points) + [repr(row.comment)] * bool(row.comment)
    return f"{' and '.join(entered)} in {row.table}"


def _fault(scored: Sequence[Row], problem: Problem) -> str:
    for row in scored:
        if row.value is None or row.value > problem.points:
            return f"{row.table} has {row.points[:40]!r} for its points; give 0 to {problem.points}"
    if len({row.value for row in scored}) > 1:
        differing = " and ".join(dict.fromkeys(f"{row.points} in {row.table}" for row in scored))
        return f"its points differ: {differing}; keep one"
    return ""


def _keys(script: Script) -> list[str]:
    return [script.key, *script.first_format_keys]


def _whose(key: str) -> str:
    return key.partition("-")[0]


def _version(key: str) -> str:
    return key.partition("-")[2]
