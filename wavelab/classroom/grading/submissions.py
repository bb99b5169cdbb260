"""Read a folder of submissions: every file in it, and the lesson that each notebook answers."""

import os
import re
import zipfile
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from urllib.parse import unquote

from wavelab.classroom.grading.answers import Writing, find_writing
from wavelab.classroom.grading.cells import MAX_CODE, Cell, read_cells
from wavelab.classroom.grading.layouts import NOTEBOOK, Owner, Parts, owners
from wavelab.classroom.grading.lessons import Lesson
from wavelab.classroom.grading.pictures import PICTURE_FILE, Pictures
from wavelab.classroom.grading.plan import make_plan

MAX_BYTES = 50_000_000  #: of a notebook, pictures included
MAX_UNPACKED = 200_000_000  #: bytes of notebooks and modules in a zip file
MAX_MEMBERS = 1000  #: notebooks and modules in a zip file
MAX_DEPTH = 20  #: of the folders in a zip file

_CLUTTER = re.compile(r"\.ipynb_checkpoints|__MACOSX|__pycache__|\.DS_Store|\._.*|Thumbs\.db")
_HIDDEN, _BACKUP, _SOLUTION = "it is hidden", "it is a backup", "it is the course's own solution"
_BAD_ZIP = (zipfile.BadZipFile, zlib.error, EOFError, RuntimeError, OSError, ValueError)

Reader = Callable[[], bytes] | str  #: what gives a file's content, or why nothing can


@dataclass(frozen=True)
class Submission:
    """One file, read before any student's code runs."""

    file: str  #: within the folder of submissions
    lesson: Lesson | None = None
    cells: list[Cell] = field(default_factory=list)  #: the code cells
    modules: dict[str, bytes] = field(default_factory=dict)  #: the student's own .py files
    fault: str = ""  #: why it cannot be marked
    is_notebook: bool = True
    owner: Owner | None = None
    writing: Writing | None = None  #: in a lesson that has written parts
    content: Callable[[], bytes] | None = None  #: reads a file that is not a notebook

    @property
    def late(self) -> bool:
        return bool(self.owner and self.owner.late)

    @property
    def has_platform_id(self) -> bool:
        return bool(self.owner and self.owner.id)

    @property
    def untouched(self) -> bool:
        """Whether this notebook answers no part of its lesson."""
        if self.writing and self.writing.answers:
            return False
        return self.lesson is None or make_plan(self.cells, self.lesson).untouched

    def may_hold_answers(self, lesson: Lesson) -> bool:
        """Whether a person might find answers to the lesson in this file, where wavelab cannot."""
        if self.fault in (_HIDDEN, _BACKUP, _SOLUTION):
            return False
        return self.lesson is None or (self.lesson == lesson and bool(self.fault))


@dataclass(frozen=True)
class Class:
    students: dict[str, list[Submission]]  #: each one's files, apart from the modules in use
    strays: list[Submission]  #: the files that are nobody's
    layouts: dict[str, int]  #: how many students each one found


def handed_in_for(lesson: Lesson, files: Sequence[Submission]) -> list[Submission]:
    """A student's notebooks for a lesson or, failing those, whatever was perhaps meant for it."""
    notebooks = [s for s in files if s.is_notebook]
    recognised = [s for s in notebooks if s.lesson == lesson]
    unrecognised = [s for s in notebooks if s.lesson is None]
    return recognised or unrecognised or ([] if notebooks else list(files))


def collect(
    folder: Path,
    lessons: Sequence[Lesson],
    skip: Collection[Path] = (),
    layout: str | None = None,
    pictures: Pictures | None = None,
) -> Class:
    """Everything in the folder but ``skip``, by student. ``layout`` is as for `owners`."""
    if not folder.is_dir():
        raise ValueError(f"{folder} is not a folder; if it is a zip file, unpack it first")
    readers = dict(_walk(folder, (), {path.resolve() for path in skip}))
    pictures = pictures or Pictures()
    files = {path: _read(path, reader, lessons, pictures) for path, reader in readers.items()}
    current = {(path[:-1], s.lesson) for path, s in files.items() if s.cells}
    for path, s in files.items():  # `wavelab lab` keeps these when it brings a lesson up to date
        if "originals" in path[:-1] and (path[: path.index("originals")], s.lesson) in current:
            files[path] = Submission(s.file, fault=_BACKUP, is_notebook=False)
    answers = {
        path: (s.lesson.name if s.lesson else "") if s.is_notebook else None
        for path, s in files.items()
    }
    owner_of = owners(answers, [lesson.name for lesson in lessons], layout)
    owner_of |= _linked_strays(files, owner_of)
    neighbours: dict[tuple[Parts, Owner], dict[Parts, Reader]] = defaultdict(dict)
    for path, owner in owner_of.items():
        neighbours[path[:-1], owner][path] = readers[path]
        files[path] = replace(files[path], owner=owner)
    for together in neighbours.values():
        if notebooks := [path for path in together if files[path].cells]:
            modules = _modules(together)
            files |= {path: replace(files[path], modules=modules) for path in notebooks}
            for name in modules:
                del files[(*notebooks[0][:-1], name)]
    students: dict[str, list[Submission]] = {
        name: [] for name in sorted(owner.name for owner in owner_of.values())
    }
    layouts = Counter({owner.name: owner.layout for owner in owner_of.values()}.values())
    strays: list[Submission] = []
    for path, submission in files.items():
        if path[-1]:
            (students[submission.owner.name] if submission.owner else strays).append(submission)
    return Class(students, strays, layouts)


def _linked_strays(
    files: Mapping[Parts, Submission], owner_of: Mapping[Parts, Owner]
) -> dict[Parts, Owner]:
    """A picture among the class's notebooks is the student's who alone mentions it."""
    strays = [path for path in files if path not in owner_of and PICTURE_FILE.search(path[-1])]
    texts = {
        path: unquote(" ".join(block.text for block in writing.blocks))
        for path in (owner_of if strays else ())
        if (writing := files[path].writing)
    }
    found = {}
    for stray in strays:
        mention = re.compile(rf"(?<![\w.-]){re.escape(stray[-1])}")
        beside = [path for path in texts if path[:-1] == stray[:-1] and mention.search(texts[path])]
        if len({owner_of[path].name for path in beside}) == 1:
            found[stray] = owner_of[beside[0]]
    return found


def _walk(folder: Path, within: Parts, skip: set[Path]) -> Iterator[tuple[Parts, Reader]]:
    """Every file in a fixed order, with the name "" standing in for those of an empty folder."""
    for path in sorted(folder.iterdir()):
        parts = (*within, path.name)
        if _CLUTTER.fullmatch(path.name) or Path(os.path.realpath(path)) in skip:
            continue
        if path.name.startswith("."):
            yield parts, _HIDDEN
        elif path.is_dir() and not path.is_symlink() and os.access(path, os.R_OK | os.X_OK):
            yield from list(_walk(path, parts, skip)) or [((*parts, ""), bytes)]
        elif path.is_dir():
            yield (*parts, "*"), "the folder is a link, or cannot be read"
        elif path.is_symlink() or not path.is_file() or not os.access(path, os.R_OK):
            yield parts, "it is a link, or not a readable file"
        elif path.suffix.lower() == ".zip":
            yield from _members(path, parts)
        else:
            yield parts, partial(_content, path)


def _members(path: Path, within: Parts) -> list[tuple[Parts, Reader]]:
    """The files in a zip file. They are read into memory, and never written out."""
    try:
        with zipfile.ZipFile(path) as archive:
            members = [member for member in archive.infolist() if not member.is_dir()]
    except _BAD_ZIP:
        return [(within, "it is not a readable zip file")]
    found: dict[Parts, Reader] = {}
    sizes = []
    for member in members:
        names = re.split(r"[/\\]", member.filename)
        parts = tuple(name[-255:] for name in names if name.strip("."))  # no longer than on a disk
        hidden = next((i for i, part in enumerate(parts) if part.startswith(".")), None)
        if not parts or any(map(_CLUTTER.fullmatch, parts)):
            continue
        if hidden is not None:
            found[(*within, *parts[: hidden + 1])] = _HIDDEN
            continue
        found[(*within, *parts)] = partial(_unpack, path, member)
        if NOTEBOOK.search(parts[-1]) or parts[-1].endswith(".py"):
            sizes.append(min(member.file_size, MAX_BYTES))
    depth = max(map(len, found), default=0) - len(within)
    if sum(sizes) > MAX_UNPACKED or len(sizes) > MAX_MEMBERS or depth > MAX_DEPTH:
        limit = f"{MAX_MEMBERS} files of code, {MAX_UNPACKED // 10**6} MB and {MAX_DEPTH} levels"
        return [(within, f"it unpacks to more than the limit of {limit}")]
    return sorted(found.items()) or [(within, "it is empty")]


def _require_small(size: int) -> None:
    if size > MAX_BYTES:
        raise ValueError(f"it is larger than the limit of {MAX_BYTES // 10**6} MB")


def _content(path: Path) -> bytes:
    _require_small(path.stat().st_size)
    return path.read_bytes()


def _unpack(path: Path, member: zipfile.ZipInfo) -> bytes:
    _require_small(member.file_size)
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        raise ValueError("it is packed by an unusual method")  # which unpacks without a limit
    try:
        with zipfile.ZipFile(path) as archive, archive.open(member) as file:
            return file.read(member.file_size + 1)
    except _BAD_ZIP:
        raise ValueError("it is damaged, or needs a password") from None


def _read(path: Parts, reader: Reader, lessons: Sequence[Lesson], pictures: Pictures) -> Submission:
    file = "/".join(path)
    if not NOTEBOOK.search(path[-1]) or path[-1].startswith("."):
        if isinstance(reader, str):
            return Submission(file, fault=reader, is_notebook=False)
        return Submission(file, fault="it is not a notebook", is_notebook=False, content=reader)
    if isinstance(reader, str):
        return Submission(file, _recognise([], path[-1], lessons), fault=reader)
    try:
        every, given = read_cells(reader())
    except (ValueError, OSError, RecursionError) as error:
        why = str(error.strerror if isinstance(error, OSError) else error)
        return Submission(file, _recognise([], path[-1], lessons), fault=why)
    cells = [Cell(cell.source, cell.grade_id) for cell in every if cell.is_code]
    if "solutions" in path[:-1] and any("### BEGIN SOLUTION" in cell.source for cell in every):
        return Submission(file, fault=_SOLUTION, is_notebook=False)
    lesson = _recognise(cells, path[-1], lessons)
    writing = find_writing(every, lesson, given, pictures) if lesson and lesson.written else None
    return Submission(file, lesson, cells, writing=writing)


def _modules(files: Mapping[Parts, Reader]) -> dict[str, bytes]:
    """Those that can be imported, as far as there is room."""
    modules: dict[str, bytes] = {}
    for (*_, name), reader in files.items():
        if re.fullmatch(r"\w+\.py", name) and callable(reader):
            with suppress(ValueError, OSError):
                code = reader()
                if len(code) + sum(map(len, modules.values())) <= MAX_CODE:
                    modules[name] = code
    return modules


def _recognise(cells: list[Cell], file: str, lessons: Sequence[Lesson]) -> Lesson | None:
    """The lesson that the checks point to, or else the file's name, or else the answers' names."""
    text = "\n".join(f"{cell.grade_id}\n{cell.source}" for cell in cells)
    words = set(re.findall(r"[\w-]+", text))

    def evidence(lesson: Lesson) -> tuple[int, bool, int]:
        names = len(words.intersection(lesson.ids.values()))
        return (
            len(words.intersection(lesson.ids)),
            lesson.name.lower() in file.lower(),
            names if 2 * names >= sum(map(bool, lesson.ids.values())) else 0,
        )

    best = max(lessons, key=evidence)
    return best if any(evidence(best)) else None
