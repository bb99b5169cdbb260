"""Mark a folder of notebooks, and write a table of marks and a feedback page for each student.

Written answers are gathered for you to mark: in the browser, with wavelab review, or in a
spreadsheet, after which you run this command again.

This runs the students' code, within limits on time, memory and output. On Linux it is also kept
from your files and the network. Where it cannot be, you are asked before anything runs.
"""

from __future__ import annotations

import argparse
import os
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from wavelab._checks import whole_number, worker_count
from wavelab._writing import command_line, require_writable

if TYPE_CHECKING:
    from wavelab.classroom.grading.lessons import Lesson
    from wavelab.classroom.grading.outputs import Outputs
    from wavelab.classroom.grading.pictures import Pictures
    from wavelab.classroom.grading.record import Record
    from wavelab.classroom.grading.submissions import Class


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("submissions", type=Path, metavar="SUBMISSIONS", help="a subfolder per student, or flat")
    add("--out", type=Path, required=True, metavar="FILE", help="the table, such as marks.csv")
    add("--feedback", type=Path, metavar="FOLDER", help="default: marks-feedback, beside marks.csv")
    add("--written", type=Path, metavar="FOLDER", help="default: marks-written, beside marks.csv")
    add(
        "--lesson",
        action="extend",
        nargs="+",
        default=[],
        help="what was set, as for assign (default: each built-in lesson that anyone answered)",
    )
    add("--timeout", type=float, default=30, metavar="SECONDS", help="per exercise (default: 30)")
    add("--memory", type=int, default=1000, metavar="MB", help="per notebook (default: 1000)")
    add("--jobs", type=int, default=min(4, os.cpu_count() or 1), help="notebooks marked at once")
    add(
        "--layout",
        choices=["plain", "platform"],
        help="if in doubt: each folder or notebook in SUBMISSIONS is a student's (plain), or the "
        "names come from Canvas, Moodle or Blackboard (platform)",
    )
    add("--gradebook", type=Path, metavar="FILE", help="a Canvas, Moodle or Blackboard export")
    add("--column", metavar="TITLE", help="the gradebook's column to fill in, if it has several")
    add(
        "--scale",
        action=argparse.BooleanOptionalAction,
        help="whether to convert the scores, if that column is out of another total",
    )
    add("--force", action="store_true", help="replace files that this command did not write")
    add("--trust", action="store_true", help="go on, unasked, where code cannot be confined")


def run(args: argparse.Namespace) -> None:
    _check(args)

    from wavelab.classroom.grading.gathering import gather
    from wavelab.classroom.grading.outputs import Outputs, beside
    from wavelab.classroom.grading.pictures import Pictures

    written = args.written or beside(args.out, "written")
    feedback = args.feedback or beside(args.out, "feedback")
    for option, folder in ("--feedback", feedback), ("--written", written):
        if folder.is_file() or any(folder.glob("*.ipynb")):
            raise ValueError(f"{folder} holds other work; choose another folder with {option}")
    outputs = Outputs(
        args.out, written, feedback, args.gradebook, args.column, args.scale, args.force
    )
    # The pictures wait on the disk of the marks, since a temporary folder may be held in memory.
    with tempfile.TemporaryDirectory(prefix=".pictures-", dir=args.out.parent) as scratch:
        pictures = Pictures(Path(scratch))
        found, lessons = _read_class(args, outputs, pictures)
        record = gather(found.students, lessons, pictures)
        outputs.check(record)
        if faults := outputs.points(record).faults():
            raise ValueError("mend these points first:\n" + "\n".join(faults))
        _mark_code(args, outputs, found, lessons, record)
        _name_the_unmarked(found, record)
        if record.written:
            outputs.keep(record, Path(scratch))
    print(*outputs.write(record), sep="\n")
    done, total = outputs.points(record).progress()
    if done < total:
        options = ["--written", str(written)] * bool(args.written)
        print("To mark them, run:", command_line(["wavelab", "review", str(args.out), *options]))


def _read_class(
    args: argparse.Namespace, outputs: Outputs, pictures: Pictures
) -> tuple[Class, list[Lesson]]:
    """The students with their files, and the lessons that were set."""
    from wavelab.classroom.grading.lessons import choose, course
    from wavelab.classroom.grading.marking import lessons_set
    from wavelab.classroom.grading.revisions import require_one_author
    from wavelab.classroom.grading.submissions import collect

    chosen = choose(args.lesson)
    known = list(dict.fromkeys([*chosen, *course()]))
    ours = [*outputs.paths, *filter(None, [pictures.folder])]
    found = collect(args.submissions, known, ours, args.layout, pictures)
    notebooks = [s for files in found.students.values() for s in files if s.is_notebook]
    lessons = chosen or lessons_set(notebooks, [lesson for lesson in known if lesson.ids])
    if not notebooks or not lessons:
        _name_the_unmarked(found, None)
        if not notebooks:
            raise ValueError(f"there are no notebooks in {args.submissions}")
        raise ValueError("no notebook is one of the course's; name the lesson with --lesson")
    if args.layout != "plain":
        require_one_author(found.students, lessons)
    layouts = ", ".join(f"{count} by {layout}" for layout, count in found.layouts.items())
    print(f"Found {len(found.students)} student{'s' * (len(found.students) != 1)}: {layouts}.")
    print(f"Set: {', '.join(lesson.name for lesson in lessons)}.")
    return found, lessons


def _mark_code(
    args: argparse.Namespace, outputs: Outputs, found: Class, lessons: list[Lesson], record: Record
) -> None:
    """Run the students' code, confined unless the instructor agrees otherwise."""
    from wavelab.classroom.grading import confinement
    from wavelab.classroom.grading.marking import mark_class
    from wavelab.classroom.grading.sandbox import Limits

    secrets = [path for lesson in lessons for path in lesson.secrets]
    confinement.require_hidden([args.submissions, *outputs.paths, *secrets])
    jobs = worker_count(args.jobs, "--jobs")
    if not (obstacle := confinement.obstacle()):
        try:
            mark_class(found.students, lessons, record, Limits(args.timeout, args.memory), jobs)
        except confinement.NotConfined as shortfall:
            obstacle = f"in a trial, {shortfall}"
    if obstacle:
        _ask(obstacle, args.trust)
        limits = Limits(args.timeout, args.memory, confined=False)
        mark_class(found.students, lessons, record, limits, jobs)


def _ask(obstacle: str, trust: bool) -> None:
    print(
        f"This system cannot confine the students' code: {obstacle}. That code could read or "
        "change your files, and use the network.",
        file=sys.stderr,
    )
    if not trust and sys.stdin and sys.stdin.isatty():
        with suppress(EOFError):
            trust = input("Run it all the same? [y/N] ").strip().lower() in ("y", "yes")
    if not trust:
        raise ValueError("nothing was run; if you trust every submission, add --trust")


def _name_the_unmarked(found: Class, record: Record | None) -> None:
    """Every file on which no mark rests, with the reason."""
    results = record.students if record else {}
    for student, files in [*found.students.items(), ("", found.strays)]:
        counted = {result.lesson: result.file for result in results.get(student, ())}
        shown = {file for result in results.get(student, ()) for file in result.shown}
        for s in files:
            if s.fault or s.lesson is None:
                if s.file in shown:
                    continue
                why = s.fault or "it is of no known lesson"
            elif s.lesson.name not in counted:
                why = f"{s.lesson.name} was not set"
            elif (other := counted[s.lesson.name]) == s.file:
                continue
            elif s.writing and s.writing.answers:
                why = f"the code in {other!r} counts instead, but the written answers of both do"
            else:
                why = f"{other!r} counts instead"
            print(f"Not marked: {s.file!r}: {why}", file=sys.stderr)


def _check(args: argparse.Namespace) -> None:
    worker_count(args.jobs, "--jobs")
    whole_number(args.memory, "--memory", 100, 10**7)
    if not args.timeout > 0:
        raise ValueError("--timeout must be positive")
    if args.out.suffix.lower() != ".csv":
        raise ValueError("--out must end in .csv")
    if not args.gradebook and (args.column or args.scale is not None):
        raise ValueError("--column and --scale go with --gradebook")
    require_writable(args.out)
