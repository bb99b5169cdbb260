"""What release 059c17d stored: its lessons, a marked class with a private lesson, two models."""

import json
from pathlib import Path

import nbformat
from format1 import with_answers

FOLDER = Path(__file__).parent / "reference" / "format2"
NAMES = sorted(path.name for path in (FOLDER / "lessons").glob("*.ipynb"))
ANSWERS = json.loads((FOLDER / "lessons/answers.json").read_bytes())


def blank(name):
    return nbformat.read(FOLDER / "lessons" / name, as_version=4)


def answered(name):
    return with_answers(blank(name), ANSWERS)
