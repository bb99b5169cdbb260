"""Gather each student's written work, from all of their files, into the record of the class.

Nothing here chooses between files. Where two of them answer a part differently, the marker sees
both versions, and the answer is pending until that pair has been given points.
"""

import posixpath
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from html import escape

from wavelab.classroom.grading import typesetting
from wavelab.classroom.grading.answers import Answer, Block, Writing, checksum
from wavelab.classroom.grading.layouts import MOODLE, Owner
from wavelab.classroom.grading.lessons import Lesson
from wavelab.classroom.grading.pictures import PICTURE_FILE, Pictures
from wavelab.classroom.grading.record import Assignment, Passage, Problem, Record, Result, Script
from wavelab.classroom.grading.submissions import Submission, handed_in_for

MAX_SHOWN = 50_000  #: characters of one cell or output

#: A file of these kinds may hold a proof, so a new or changed one has to be looked at.
_DOCUMENT = re.compile(rf"{PICTURE_FILE.pattern}|\.(pdf|docx?|odt|tex|heic|tiff?|bmp|svg)$", re.I)

Versions = dict[str, Passage]  #: the different answers to one part, by their checksums


def gather(
    students: Mapping[str, Sequence[Submission]], lessons: Sequence[Lesson], pictures: Pictures
) -> Record:
    """The record of a class whose code has not yet been run."""
    results = []
    for student, files in students.items():
        results += _Student(student, files, pictures).results(lessons)
    return Record({lesson.name: _assignment(lesson) for lesson in lessons}, results)


def _assignment(lesson: Lesson) -> Assignment:
    problems = []
    for id, part in lesson.parts.items():
        problem = Problem(id, lesson.part_title(id), part.points, id in lesson.written)
        if problem.written:
            text = [cell.source for cell in lesson.question(id) if cell.cell_type == "markdown"]
            problem.question = typesetting.from_markdown("\n\n".join(text))
            problem.rubric = typesetting.from_markdown(lesson.written[id].scheme)
            problem.solution = typesetting.from_markdown(lesson.solution(id))
        problems.append(problem)
    return Assignment(lesson.name, lesson.title, problems)


class _Student:
    """One student's files. An answer can show only pictures that are among them."""

    def __init__(self, name: str, files: Sequence[Submission], pictures: Pictures) -> None:
        self.name, self.pictures = name, pictures
        self.files = sorted(files, key=lambda s: s.late)  # of two equal copies, the first counts
        self.linked: set[str] = set()  # the files that some answer shows as a picture
        self.stored: set[str] = set()  # those, and the pictures that no answer mentions

    def results(self, lessons: Sequence[Lesson]) -> list[Result]:
        """A result for each lesson."""
        answers = {
            id: self.versions(lesson, partial(_answer_to, id))
            for lesson in lessons
            for id in lesson.written
        }
        elsewhere = {l: self.versions(l, lambda writing: writing.elsewhere) for l in lessons}
        return [self.result(lesson, answers, elsewhere[lesson]) for lesson in lessons]

    def result(self, lesson: Lesson, answers: Mapping[str, Versions], text: Versions) -> Result:
        """One lesson's result. Call it once all the answers have claimed their pictures."""
        handed_in = handed_in_for(lesson, self.files)
        unread = [s for s in self.files if s.may_hold_answers(lesson) and s.file not in self.linked]
        documents = [s for s in unread if _DOCUMENT.search(s.file)] if lesson.written else []
        owner = self.owner(handed_in or documents)
        result = Result(self.name, lesson.name, owner.platform, owner.id)
        if not lesson.written or not (handed_in or documents):
            return result
        scratch = self.versions(lesson, lambda writing: writing.scratch)
        result.elsewhere = [*text.values(), *map(self.other_file, unread)]
        result.shown = sorted(self.stored)
        result.scratch = list(scratch.values())
        # Points belong to what the marker could see. Any part may be answered outside its place.
        outside = sorted({*text, *map(_content_checksum, documents)})
        everything = [[sorted(answers[id]) for id in lesson.written], sorted(scratch), len(unread)]
        for id in lesson.written:
            seen = sorted(answers[id]) + outside if answers[id] else ["empty", everything, outside]
            version = str(seen[0]) if len(seen) == 1 else checksum(seen)
            key = _key(owner.account or self.name, id, version)
            earlier_keys = self.first_format_keys(handed_in, owner, id)
            result.scripts[id] = Script(key, earlier_keys, list(answers[id].values()))
        result.late = any(passage.late for passage in result.passages)
        return result

    def owner(self, handed_in: Sequence[Submission]) -> Owner:
        """The platform's record of the student. Moodle's number holds for one assignment only."""
        lasting = [s for s in self.files if s.owner and s.owner.layout != MOODLE]
        owners = (s.owner for s in (*handed_in, *lasting) if s.owner)
        return next(owners, Owner(self.name, ""))

    def versions(self, lesson: Lesson, pick: Callable[[Writing], Answer | None]) -> Versions:
        """The different forms that one piece of writing has in the student's notebooks."""
        found: Versions = {}
        for s in self.files:
            if s.lesson == lesson and s.writing and (answer := pick(s.writing)) and answer.blocks:
                linked: list[str] = []
                html = "".join(self.show(block, s.file, linked) for block in answer.blocks)
                typed = "\n\n".join(
                    b.text[:MAX_SHOWN] for b in answer.blocks if b.kind == "markdown"
                )
                version = checksum((answer.version, linked)) if linked else answer.version
                passage = Passage(s.file, s.late, html, typed, list(answer.macros))
                first = found.setdefault(version, passage)
                first.html = max(first.html, html, key=len)  # one copy may have its outputs saved
        return found

    def show(self, block: Block, notebook: str, linked: list[str]) -> str:
        """A block as HTML. The pictures that it takes from files are added to ``linked``."""
        unused = dict(block.pictures)

        def find_picture(reference: str) -> str | None:
            if reference in block.pictures:
                unused.pop(reference, None)
                return block.pictures[reference]
            file = self.picture_file(reference, notebook)
            if file and (name := self.store(file)):
                self.linked.add(file.file)
                linked.append(name)
                return name
            return None

        text = block.text[:MAX_SHOWN]
        if block.kind == "markdown":
            html = typesetting.from_markdown(text, find_picture)
        elif block.kind == "html":
            html = typesetting.from_html(text, find_picture)
        else:
            html = f'<pre class="{block.kind}">{escape(text)}</pre>'
        if text != block.text:
            html += typesetting.note("This is too long to show. The rest is in the notebook.")
        return html + "".join(map(typesetting.picture, filter(None, unused.values())))

    def picture_file(self, reference: str, notebook: str) -> Submission | None:
        """The file at that path from the notebook, or else one that a platform has renamed."""
        reference = reference.replace("\\", "/")
        path = posixpath.normpath(posixpath.join(posixpath.dirname(notebook), reference))
        renamed = re.compile(rf"(^|[/_]){re.escape(posixpath.basename(reference))}$", re.I)
        exact = [s for s in self.files if s.file == path]
        return next(iter(exact or [s for s in self.files if renamed.search(s.file)]), None)

    def store(self, file: Submission) -> str:
        """Keep a file that is a picture, and return its stored name."""
        with suppress(ValueError):  # too large, or damaged
            if (suffix := PICTURE_FILE.search(file.file)) and file.content:
                name = self.pictures.add(file.content(), suffix[0])
                self.stored.add(file.file)
                return name
        return ""

    def other_file(self, file: Submission) -> Passage:
        """A file in which wavelab finds no answers, though a person might."""
        if name := self.store(file):
            return Passage(file.file, file.late, typesetting.picture(name))
        advice = "This file cannot be shown here. Open it in the folder of submissions."
        return Passage(file.file, file.late, typesetting.note(advice))

    def first_format_keys(
        self, handed_in: Iterable[Submission], owner: Owner, id: str
    ) -> list[str]:
        """The keys of the first format, which went by the name shown and by one file's text."""
        writings = [s.writing for s in handed_in if s.writing]
        answered = {writing.answers[id].version for writing in writings if id in writing.answers}
        if len(answered) > 1:  # its marker saw only one of them
            return []
        unreadable = (f"{s.file} could not be read. Open it yourself." for s in handed_in)
        versions = answered or {writing.elsewhere.version for writing in writings}
        versions = versions or {checksum([(text, ())]) for text in unreadable}
        bare = self.name.removesuffix(f"_{owner.id}")
        names = {self.name, bare, f"{bare}_{owner.id}"} if owner.id else {self.name}
        return sorted(_key(name, id, version) for name in names for version in versions)


def _answer_to(id: str, writing: Writing) -> Answer | None:
    return writing.answers.get(id)


def _key(whose: str, part: str, version: str) -> str:
    """A checksum names a row, since a spreadsheet may change a name such as 007 or Zoë."""
    return f"k{checksum((whose, part), 12)}-{version}"


def _content_checksum(file: Submission) -> str:
    with suppress(ValueError):
        if file.content:
            return Pictures().add(file.content(), "")
    return file.file
