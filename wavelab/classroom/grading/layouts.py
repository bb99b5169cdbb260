"""Decide whose each file is, from the paths and from the lesson that each notebook answers.

A folder is a student's, unless it plainly holds a class. Two notebooks for one lesson are *rivals*:
only one of them can count, so a reading that might give two people's rivals to one student is
refused.
"""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import combinations, takewhile
from typing import TypeVar

Parts = tuple[str, ...]  #: a path, in which a zip file is a folder
T = TypeVar("T")

FOLDERS, FLAT = "folder", "file name"
CANVAS, MOODLE, BLACKBOARD = "Canvas", "Moodle", "Blackboard"
ANONYMOUS_CANVAS = "anonymous Canvas"

NOTEBOOK = re.compile(r"\.ipynb(\.txt|\.json)?$", re.I)
_ZIP = re.compile(r"\.zip$", re.I)
_WORD = re.compile(r"[^\W_]+")
_MOODLE = re.compile(r"(.+?)_(\d+)_assignsubmission_")
_BLACKBOARD = re.compile(r"(.+?_.+?)_attempt_\d{4}-")
_CANVAS = re.compile(r"([^_]+(?:_[^_\d]+)*?)_(late_)?([1-9]\d{2,})_[1-9]\d{2,}_", re.I)
_ANONYMOUS = re.compile(r"(late_)?anon_(late_)?([a-z\d]+)_\d+_", re.I)

#: A name that says what a thing is and not whose it is, as in "Week 6", "section B" or "final-v2".
_LABEL = re.compile(
    r"(?:(?:week|lesson|hw|homework|assignment|problem|set|lab|section|submission|submitted|export"
    r"|download|late|wavelab|course|notebook|solution|work|draft|final|old|new|copy|backup|untitled"
    r"|revised|revision|corrected|fixed|updated|resubmission|resubmitted"
    r"|attempt|version|v(?=\d))s?(?:[ _-][a-z]\b)?|\d\d?(?!\d)|[\W_])+",
    re.I,
)


@dataclass(frozen=True)
class Owner:
    """The student that a path names."""

    name: str
    layout: str
    id: str = ""  #: the platform's
    late: bool = False
    origin: Parts = ()  #: namesakes from different origins may be different people
    doubt: str = ""  #: another reading of the path

    @property
    def platform(self) -> str:
        """Where the id is valid, or nothing if there is none. Anonymous ids are apart."""
        anonymous = self.layout == CANVAS and self.origin
        return "" if not self.id else ANONYMOUS_CANVAS if anonymous else self.layout

    @property
    def account(self) -> str:
        """The platform and the id in one, or nothing for a student who is known only by name."""
        return self.id and f"{self.platform}/{self.id}"


def owners(
    files: Mapping[Parts, str | None], titles: Sequence[str], layout: str | None = None
) -> dict[Parts, Owner]:
    """The owner of each file that has one. Different students get different names.

    ``files`` gives the lesson of each notebook, and None for anything else. ``titles`` are the
    names of the lessons. ``layout`` is "plain" or "platform", to insist on that reading.
    """
    reader = _Reader(files, titles, layout)
    found = _without_shared_title(reader.read(list(files), 0))
    for owner in found.values():
        if owner.doubt:
            raise ValueError(owner.doubt)
    # A student keeps the platform's id through a change of name.
    names = {owner.account: owner.name for owner in found.values() if owner.account}
    found = {path: replace(o, name=names.get(o.account, o.name)) for path, o in found.items()}
    students: list[list[Parts]] = []
    for paths in _group(found, lambda path: (_kind(found[path]), found[path].name)).values():
        students += reader.tell_apart({path: found[path] for path in paths})
    namesakes = _group(students, lambda paths: found[paths[0]].name)
    taken = {name for name, same in namesakes.items() if len(same) == 1}
    for name, same in namesakes.items():
        for paths in same if len(same) > 1 else ():
            id = found[paths[0]].id
            unique = f"{name}_{id}" if id else name
            while unique in taken:
                unique += "_"
            taken.add(unique)
            found |= {path: replace(found[path], name=unique) for path in paths}
    return found


@dataclass(frozen=True)
class _Reader:
    files: Mapping[Parts, str | None]
    titles: Sequence[str]
    layout: str | None

    def read(self, paths: list[Parts], depth: int) -> dict[Parts, Owner]:
        """Read the folder that these paths share, ``depth`` levels down, as a class."""
        found: dict[Parts, Owner] = {}
        folders = {}
        for name, inside in _group(paths, lambda path: path[depth]).items():
            if name.startswith("."):
                continue
            if owner := self.layout != "plain" and _on_platform(name):
                found |= dict.fromkeys(inside, owner)
            elif len(inside[0]) > depth + 1 or NOTEBOOK.search(name) or _ZIP.search(name):
                found |= dict.fromkeys(inside, self.plain(inside[0], depth))
                if len(inside[0]) > depth + 1 and self.notebooks(inside):
                    folders[name] = inside
        if self.layout == "plain":
            return found
        inner = {name: self.read(inside, depth + 1) for name, inside in folders.items()}
        people = {name: self.people(inner[name], found[folders[name][0]]) for name in folders}
        crowded = [
            name
            for name in folders
            if self.rivals(people[name], _who) or any(o.doubt for o in inner[name].values())
        ]
        peers = any(self.is_name(name) for name in folders)
        for name, inside in folders.items():
            owner, layouts = found[inside[0]], {o.layout for o in people[name].values()}
            alone = self.notebooks(inside) == self.notebooks(paths)
            # Those that are named by a folder or a platform, and not by a file's name alone.
            apart = {path: o for path, o in people[name].items() if o.layout != FLAT}
            several = len(set(map(_who, apart.values()))) > 1
            rivalry = self.rivals(inner[name], _who)
            is_class = (
                (self.layout == "platform" and layouts - {FOLDERS, FLAT})
                # It holds Moodle's own folders.
                or any(o.layout == MOODLE and len(p) > depth + 2 for p, o in apart.items())
                # It and all beside it are named like "Week 6".
                or (not peers and (layouts or rivalry))
                # It is the only folder, and holds several people's work.
                or (alone and several and (FOLDERS not in layouts or self.rivals(apart, _who)))
            )
            may_be_class = (
                # As a student, it would be the whole class.
                (alone and (several or (layouts and rivalry)))
                # It is named like "late", among students' folders.
                or (layouts and not self.is_name(name))
                # It holds rivals. If only file names part them, so must most of the folders.
                or (name in crowded and (apart or 2 * len(crowded) > len(folders)))
            )
            if is_class:
                found = {p: o for p, o in found.items() if p[depth] != name} | inner[name]
            elif may_be_class:
                doubt = _student_or_class(inside[0][: depth + 1], people[name] or inner[name])
                found |= dict.fromkeys(inside, replace(owner, doubt=doubt))
        return found

    def plain(self, path: Parts, depth: int) -> Owner:
        """A folder's name, or what is left of a file's name without that of the lesson."""
        name, layout = path[depth], FOLDERS
        if len(path) == depth + 1 or _ZIP.search(name):
            stem = _ZIP.sub("", NOTEBOOK.sub("", name))
            name, layout = _without_title(stem, self.titles) or stem or name, FLAT
        return Owner(_composed(name), layout, origin=(*path[:depth], name))

    def is_name(self, name: str) -> bool:
        """Whether this could be a person. A bare number could: some classes go by seat."""
        rest = _without_title(_ZIP.sub("", name), self.titles)
        return name.isdigit() or (bool(rest) and not _LABEL.fullmatch(rest))

    def people(self, inner: Mapping[Parts, Owner], outer: Owner) -> dict[Parts, Owner]:
        """The notebooks in a folder that could be named after someone other than its owner."""
        own = re.compile(re.escape(outer.name), re.I)

        def is_other(owner: Owner) -> bool:
            return bool(owner.id) or self.is_name(own.sub("", owner.name))

        return {path: inner[path] for path in self.notebooks(inner) if is_other(inner[path])}

    def notebooks(self, paths: Iterable[Parts]) -> list[Parts]:
        return [path for path in paths if self.files[path] is not None]

    def rivals(self, found: Mapping[Parts, Owner], key: Callable[[Owner], Hashable] | None) -> str:
        """Two notebooks for one lesson whose owners differ in ``key``, if there are any."""
        for first, *others in _group(self.notebooks(found), self.files.get).values():
            for other in others:
                if key is None or key(found[first]) != key(found[other]):
                    return f"{'/'.join(first)!r} and {'/'.join(other)!r}"
        return ""

    def tell_apart(self, found: Mapping[Parts, Owner]) -> list[list[Parts]]:
        """The files of each student, among files that bear one name."""
        owner = next(iter(found.values()))
        by_id = list(_group(found, lambda path: found[path].id).values())
        if owner.layout == MOODLE:  # its number is new for each assignment
            lessons = [{self.files[path] for path in paths} - {None, ""} for paths in by_id]
            shared = [bool(a & b) for a, b in combinations(lessons, 2) if a and b]
            if any(shared) and not all(shared):
                raise ValueError(
                    f"several students are called {owner.name!r}, and Moodle's numbers do not "
                    "match them across assignments; mark each assignment by itself"
                )
            return by_id if any(shared) or not all(lessons) else [list(found)]
        for paths in by_id:
            own = {path: found[path] for path in paths}
            # A course's number or a year looks like a short Canvas id: stat_450_101_ann.ipynb.
            short = owner.layout == CANVAS and len(own[paths[0]].id) < 5 and not owner.origin
            pair = self.rivals(own, None if short else lambda o: o.origin)
            if pair and not owner.id:
                raise ValueError(
                    f"{pair} may be from one student or from two called {owner.name!r}; "
                    "put them in one folder, or rename one"
                )
            if pair and self.layout != "platform":
                raise ValueError(
                    f"{pair} are from one student if {owner.layout} named them, and otherwise "
                    "from two; say which with --layout platform or --layout plain"
                )
        return by_id


def personal_words(file: str, student: str, title: str) -> set[str]:
    """The words in a notebook's path that could name someone other than this student."""
    path = _composed(NOTEBOOK.sub("", file)).replace(".zip/", "/")
    words = _WORD.findall(_without_title(path, [title]).casefold())
    own = _WORD.findall(student.casefold())
    return {word for word in words if word not in own and not _LABEL.fullmatch(word)}


def _without_title(name: str, titles: Sequence[str]) -> str:
    title = "|".join([*map(re.escape, titles), r"lesson[ _-]?\d\d?"])
    copy = r" ?\(\d+\)|-Copy\d+|-\d$"
    return re.sub(rf"(?:{title})(?![^\W_])(?:{copy})?", "", name, flags=re.I).strip(" _-.")


def _on_platform(name: str) -> Owner | None:
    name = _composed(name)
    if found := _MOODLE.match(name):
        anonymous = found[1].lower() == "participant"  # then only the number tells them apart
        return Owner(f"{found[1]}_{found[2]}" if anonymous else found[1], MOODLE, found[2])
    if found := _BLACKBOARD.match(name):
        # Both the assignment's title and the username may hold underscores.
        words = found[1].split("_")
        title = [i for i, word in enumerate(words[:-1]) if " " in word]
        labels = [i for i, word in enumerate(words[:-1]) if _LABEL.fullmatch(word)]
        end = max(title or labels, default=0) + 1
        user = "_".join(words[end:])
        return Owner(user, BLACKBOARD, user, origin=tuple(words[:end]) if end > 1 else ())
    if found := _ANONYMOUS.match(name):
        return Owner(f"anon_{found[3]}", CANVAS, found[3], bool(found[1] or found[2]), ("anon",))
    if found := _CANVAS.match(name):
        return Owner(found[1], CANVAS, found[3], bool(found[2]))
    return None


def _without_shared_title(found: dict[Parts, Owner]) -> dict[Parts, Owner]:
    """Words that start every Blackboard username belong to a title such as Soft_rule."""
    users = {path: o.name.split("_") for path, o in found.items() if o.layout == BLACKBOARD}
    spaced = any(" " in part.partition("_attempt_")[0] for path in users for part in path[-1:])
    if spaced or len(set(map(tuple, users.values()))) < 2:
        return found
    columns = zip(*(words[:-1] for words in users.values()), strict=False)
    shared = len(list(takewhile(lambda column: len(set(column)) == 1, columns)))
    names = {path: "_".join(words[shared:]) for path, words in users.items()}
    return found | {path: replace(found[path], name=name, id=name) for path, name in names.items()}


def _student_or_class(folder: Parts, inner: Mapping[Parts, Owner]) -> str:
    names = ", ".join(map(repr, list(dict.fromkeys(owner.name for owner in inner.values()))[:3]))
    return (
        f"{'/'.join(folder)!r} may be one student's folder, or hold the work of several ({names}). "
        "If each folder is a student's, add --layout plain; if not, mark that folder by itself, "
        "or move its contents up a level"
    )


def _kind(owner: Owner) -> str:
    return owner.layout if owner.id else ""


def _who(owner: Owner) -> Hashable:
    return owner.name, owner.id, owner.origin if owner.id else ()


def _composed(name: str) -> str:
    """macOS stores the accent of é as a character of its own."""
    return unicodedata.normalize("NFC", name)


def _group(items: Iterable[T], key: Callable[[T], Hashable]) -> dict:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return groups
