"""The notebooks of release 4a54d8a, as students were given them and as they answered them."""

import json
from pathlib import Path

import nbformat

FOLDER = Path(__file__).parent / "reference" / "format1"
NAMES = sorted(path.name for path in FOLDER.glob("*.ipynb"))
ANSWERS = json.loads((FOLDER / "answers.json").read_bytes())


def blank(name):
    return nbformat.read(FOLDER / name, as_version=4)


def with_answers(notebook, answers):
    for cell in notebook.cells:
        if cell.metadata.get("nbgrader", {}).get("solution"):
            cell.source = answers[cell.metadata.nbgrader.grade_id]
    return notebook


def answered(name):
    return with_answers(blank(name), ANSWERS)
