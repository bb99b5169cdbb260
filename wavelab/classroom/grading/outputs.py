"""Where the results of marking go. Check those places first, and write them all from one record."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from wavelab._writing import is_own_output, remember_output, require_writable, write_whole
from wavelab.classroom.grading import pages, pictures, reports, tables
from wavelab.classroom.grading.gradebook import Gradebook
from wavelab.classroom.grading.points import Points
from wavelab.classroom.grading.record import Record


def beside(table: Path, ending: str) -> Path:
    """The default name of something that belongs to a table, such as ``marks-feedback``."""
    return table.with_name(f"{table.stem}-{ending}")


def record_file(table: Path, written: Path) -> Path:
    """Where the record behind a table of marks is kept."""
    return written / "record" / f"{table.stem}.json"


@dataclass(frozen=True)
class Outputs:
    """The files and folders that belong to one table of marks."""

    table: Path
    written: Path
    feedback: Path
    gradebook: Path | None = None  #: the export, of which a copy is filled in
    column: str | None = None
    scale: bool | None = None
    force: bool = False

    @property
    def gradebook_copy(self) -> Path | None:
        return beside(self.table, f"gradebook{self.gradebook.suffix}") if self.gradebook else None

    @property
    def paths(self) -> list[Path]:
        """All that is read or written here."""
        every = [self.table, self.written, self.feedback, self.gradebook, self.gradebook_copy]
        return [path for path in every if path]

    def settings(self) -> dict[str, Any]:
        """What `restored` needs. Paths beside the table stay right if all of them are moved."""
        home = self.table.resolve().parent

        def stored(path: Path) -> str:
            path = path.resolve()
            return (path.relative_to(home) if path.is_relative_to(home) else path).as_posix()

        paths = {"feedback": stored(self.feedback), "gradebook": None}
        if self.gradebook:
            paths["gradebook"] = stored(self.gradebook)
        return paths | {"column": self.column, "scale": self.scale}

    @classmethod
    def restored(cls, table: Path, written: Path, record: Record, force: bool) -> "Outputs":
        """The places that `wavelab grade` was given when it made this record."""
        settings = record.settings
        gradebook = table.parent / settings["gradebook"] if settings["gradebook"] else None
        feedback = table.parent / settings["feedback"]
        return cls(
            table, written, feedback, gradebook, settings["column"], settings["scale"], force
        )

    def points(self, record: Record) -> Points:
        """The class's points, as the tables now stand."""
        return Points(record, tables.read_rows(self.written) if record.written else [])

    def check(self, record: Record) -> None:
        """Say now if something could not be written, or would replace a person's work."""
        if book := self._book():
            book.factor(record)
            book.match(record)
        for folder in [self.feedback, *[self.written] * bool(record.written)]:
            nearest = next(path for path in (folder, *folder.parents) if path.exists())
            require_writable(nearest / (pages.INDEX if nearest == folder else "a folder"))
        for path, is_ours in self._existing(record):
            require_writable(path)
            if not (is_ours or self.force) and path.stat().st_size:
                raise ValueError(f"{path} is not as wavelab wrote it; move it away, or add --force")

    def _existing(self, record: Record) -> Iterator[tuple[Path, bool]]:
        """Each file that would be replaced, and whether it is still as wavelab wrote it."""
        receipts = record_file(self.table, self.written).parent
        for path in filter(None, [self.table, self.gradebook_copy]):
            require_writable(path)
            if path.exists():
                unchanged = is_own_output(path, receipts) or is_own_output(path)
                yield path, unchanged or reports.holds_only_checked_marks(path)
        sheets = [pages.INDEX, pages.SCRIPT, *map(pages.question_file, record.written)]
        paths = [self.written / name for name in sheets if record.written]
        paths += [self.feedback / name for name in page_names(record.students).values()]
        yield from ((path, pages.is_ours(path)) for path in paths if path.exists())

    def _book(self) -> Gradebook | None:
        if self.gradebook and self.gradebook_copy:
            if self.gradebook.resolve() in (self.table.resolve(), self.gradebook_copy.resolve()):
                raise ValueError(
                    f"{self.gradebook} would be replaced; give the export another name"
                )
            return Gradebook(self.gradebook, self.column, self.scale)
        return None

    def keep(self, record: Record, stored_pictures: Path) -> None:
        """Save what `wavelab review` needs."""
        record.settings = self.settings()
        shown = (name for result in record.results for name in pages.pictures_of(result))
        pictures.share(shown, stored_pictures, self.written / pictures.FOLDER)
        path = record_file(self.table, self.written)
        path.parent.mkdir(parents=True, exist_ok=True)
        write_whole({path: record.to_bytes()})

    def write(self, record: Record) -> list[str]:
        """Bring everything up to date with the tables of points, and say what was done."""
        self.check(record)
        points = self.points(record)
        ok = sum(reports.status(result, points) == "ok" for result in record.results)
        files = {self.table: reports.marks_table(points)}
        said = [f"Wrote {self.table}: {len(record.results)} rows, {ok} with the status ok."]
        if (book := self._book()) and self.gradebook_copy:
            files[self.gradebook_copy], remarks = book.filled(points)
            said += [f"Wrote {self.gradebook_copy}, to import into {book.platform}.", *remarks]
        receipts = record_file(self.table, self.written).parent if record.written else None
        for path, content in files.items():
            write_whole({path: content})
            remember_output(path, receipts)
        said += self._write_feedback(points)
        return said + (self._write_questions(points) if record.written else [])

    def _write_feedback(self, points: Points) -> list[str]:
        self.feedback.mkdir(parents=True, exist_ok=True)
        # A folder with another name may be shared with the pages of other tables.
        table = "" if self.feedback == beside(self.table, "feedback") else self.table.name
        names, said = page_names(points.record.students), []
        for page in sorted(self.feedback.glob("*.html")):
            if page.name not in names.values() and pages.is_feedback_for(page, table):
                page.unlink()
                self._set_pictures(page, ())
                said.append(f"Removed {page}: that student is no longer in the class.")
        for student, results in points.record.students.items():
            page = self.feedback / names[student]
            _update(page, pages.feedback_page(results, points, table, _picture_folder(page).name))
            self._set_pictures(page, {name for r in results for name in pages.pictures_of(r)})
        return [f"Wrote a page for each student in {self.feedback}.", *said]

    def _set_pictures(self, page: Path, names: Iterable[str]) -> None:
        """Make a feedback page's folder hold these pictures, and no other stored ones."""
        folder = _picture_folder(page)
        pictures.share(names, self.written / pictures.FOLDER, folder)
        for path in folder.glob("*"):
            if pictures.STORED_NAME.fullmatch(path.name) and path.name not in names:
                path.unlink()
        with suppress(OSError):
            folder.rmdir()  # if it is empty

    def _write_questions(self, points: Points) -> list[str]:
        _update(self.written / pages.SCRIPT, pages.mathjax().encode())
        _update(self.written / pages.INDEX, pages.index_page(points))
        for id in points.record.written:
            _update(self.written / pages.question_file(id), pages.question_page(id, points))
        done, total = points.progress()
        said = [*points.messages(), f"{total - done} of {total} written answers are pending."]
        if rows := points.new_rows():
            new = tables.free_name(self.written, "points")
            write_whole({new: tables.table_bytes(rows)})
            said.append(f"Wrote {new}, for those who mark in a spreadsheet.")
        return said


def page_names(students: Iterable[str]) -> dict[str, str]:
    """A file name for each student that is safe, and distinct in any letter case."""
    names: dict[str, str] = {}
    taken: set[str] = set()
    for student in students:
        name = stem = re.sub(r"[^\w-]+", "_", student).strip("_-")[:60] or "student"
        copy = 1
        while name.casefold() in taken:
            copy += 1
            name = f"{stem}-{copy}"
        taken.add(name.casefold())
        names[student] = f"{name}.html"
    return names


def _picture_folder(page: Path) -> Path:
    return page.with_name(f"{page.stem}_files")


def _update(path: Path, content: bytes) -> None:
    if not path.exists() or path.read_bytes() != content:
        write_whole({path: content})
