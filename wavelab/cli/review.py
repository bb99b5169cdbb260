"""Mark a class's written answers in the browser, question by question.

Run wavelab grade first. Each entry is saved at once. At the end, the marks, the feedback and any
gradebook are brought up to date, and no student's code is run again.
"""

import argparse
from pathlib import Path

from wavelab._checks import whole_number


def configure(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument
    add("marks", type=Path, metavar="MARKS", help="the table that wavelab grade wrote")
    add("--written", type=Path, metavar="FOLDER", help="as given to wavelab grade")
    add("--hide-names", action="store_true", help="start with the students' names hidden")
    add("--force", action="store_true", help="replace the marks even if they were edited")
    add("--port", type=int, default=8877, help="the first port to try (default: 8877)")
    add("--no-browser", action="store_true", help="only print the address")


def run(args: argparse.Namespace) -> None:
    whole_number(args.port, "--port", 0, 65535)

    from wavelab.classroom.grading.entries import Review
    from wavelab.classroom.grading.outputs import beside
    from wavelab.classroom.grading.server import serve

    review = Review(args.marks, args.written or beside(args.marks, "written"), args.force)
    print(*serve(review, args.port, not args.no_browser, args.hide_names), sep="\n")
