"""The pages that markers and students read. All of them work offline, and load nothing foreign.

A student's writing arrives here as HTML that `typesetting` has made inert. Each page's content
security policy is a second guard.
"""

import base64
import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup, escape

from wavelab.classroom.grading import pictures, reports, typesetting
from wavelab.classroom.grading.answers import checksum
from wavelab.classroom.grading.points import Points, describe
from wavelab.classroom.grading.record import Result

INDEX, SCRIPT = "index.html", "mathjax.js"

_START = '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n'
_GENERATOR = '<meta name="generator" content="wavelab grade">'
_SCRIPT_START = "// MathJax, as wavelab grade sets it up\n"
_PICTURE = re.compile(rf'src="{pictures.FOLDER}/({pictures.STORED_NAME.pattern})"')
_FORMULA = re.compile(r"\$|\\(?:[(\[]|begin)")

_templates = jinja2.Environment(
    loader=jinja2.PackageLoader(__name__, "."),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.filters["comment"] = lambda text: Markup(typesetting.from_markdown(text, tags=False))
_templates.filters["number"] = lambda value: "" if value is None else f"{value:g}"
_templates.filters["describe"] = describe


@dataclass(frozen=True)
class Live:
    """What turns a page into a form, under `wavelab review`."""

    xsrf: str  #: the token that its requests carry
    hide_names: bool = False


def question_file(id: str) -> str:
    return f"{id}.html"


def asset(name: str) -> str:
    """A script or style sheet from this folder."""
    return (files(__name__) / name).read_text("utf-8")


@cache
def mathjax() -> str:
    """One script that holds MathJax, with its fonts and its guard against unsafe formulas."""
    library = files("mathjax") / "static/mathjax/es5"
    parts = [(library / name).read_text("utf-8") for name in ("tex-svg-full.js", "ui/safe.js")]
    script = ";\n".join([_SCRIPT_START + asset("typeset.js"), *parts])
    return re.sub(r"<(?=!--|/?script)", r"\\x3c", script)  # so that it can stand within a page


def index_page(points: Points, live: Live | None = None) -> bytes:
    """The written questions in order, with the progress of each."""
    return _render("index.html", points=points, live=live)


def question_page(id: str, points: Points, live: Live | None = None) -> bytes:
    """One question's rubric, and every student's answer to it."""
    record = points.record
    names = {student: student for student in record.students}
    if live and live.hide_names:  # the alphabetical order would give them away too
        shuffled = sorted(names, key=lambda student: checksum(student, 16))
        names = {student: f"Student {number}" for number, student in enumerate(shuffled, 1)}
    order = {student: position for position, student in enumerate(names)}
    answers = sorted(record.scripts(id), key=lambda answer: order[answer[1].student])
    later = list(record.written)[list(record.written).index(id) + 1 :]
    return _render(
        "question.html",
        points=points,
        live=live,
        problem=record.written[id],
        answers=[(result, script) for _, result, script in answers],
        names=names,
        following=record.written[later[0]] if later else None,
        pictures_in=lambda html: [Markup(typesetting.picture(n)) for n in _PICTURE.findall(html)],
    )


def finished_page(said: Sequence[str], written: bool, live: Live) -> bytes:
    """What the end of a review wrote, or why it could not."""
    return _render("finished.html", said=said, written=written, live=live)


def feedback_page(results: Sequence[Result], points: Points, table: str, folder: str) -> bytes:
    """One student's answers, points and comments, part by part, without the solutions.

    Its pictures are in ``folder``. MathJax is within the page, which may be sent by itself.
    ``table`` is recorded for `is_feedback_for`.
    """
    scripts = [script for result in results for script in result.scripts.values()]
    texts = [passage.html for result in results for passage in result.passages]
    texts += [points.entries[script.key].comment for script in scripts]
    script = mathjax() if any(map(_FORMULA.search, texts)) else ""
    return _render(
        "feedback.html",
        points=points,
        results=results,
        table=table,
        status=reports.status,
        relocated=lambda html: Markup(_PICTURE.sub(lambda p: f'src="{folder}/{p[1]}"', html)),
        script=Markup(script),
        script_hash=_hash(script),
    )


def pictures_of(result: Result) -> list[str]:
    """The stored pictures that a student's writing shows."""
    return [name for passage in result.passages for name in _PICTURE.findall(passage.html)]


def is_ours(path: Path) -> bool:
    """Whether wavelab wrote this page or script."""
    start = _start(path)
    return start.startswith((_START + _GENERATOR, _SCRIPT_START)) or _is_plain_feedback(start)


def is_feedback_for(path: Path, table: str) -> bool:
    """Whether this is a page of feedback that does not belong to some other table of marks."""
    start = _start(path)
    marker = f'{_START}{_GENERATOR}\n<meta name="marks" content="{escape(table)}">'
    return start.startswith(marker) or _is_plain_feedback(start)


def _is_plain_feedback(start: str) -> bool:
    """Pages of releases 0.1 and 0.2 name neither their generator nor their table."""
    head = "style-src 'unsafe-inline'\">\n<title>Feedback for "
    return start.startswith(f'{_START}<meta name="viewport"') and head in start


def _start(path: Path) -> str:
    with path.open(encoding="utf-8", errors="replace") as file:
        return file.read(500)


@cache
def _hash(script: str) -> str:
    return base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()


def _render(template: str, **values: Any) -> bytes:
    page = _templates.get_template(template).render(question_file=question_file, **values)
    return page.encode(errors="backslashreplace")
