"""What users stored with release 059c17d still opens, with the same marks and predictions."""

import json
import shutil
import sys
from pathlib import Path

import format2
import joblib
import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from submissions import save

from wavelab.classroom import check, guide
from wavelab.cli import main

MODELS = format2.FOLDER / "models"
PREDICTIONS = json.loads((MODELS / "predictions.json").read_bytes())


@pytest.fixture(autouse=True)
def in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("pooch.os_cache", lambda name: tmp_path / "cache")


def table(path="marks.csv"):
    return pd.read_csv(path, dtype=str, keep_default_na=False)


def test_every_answered_notebook_keeps_its_marks():
    expected = {}
    for name in format2.NAMES:
        save(Path("in/ann", name), notebook := format2.answered(name))
        for cell in notebook.cells:
            if points := (about := cell.metadata.get("nbgrader", {})).get("points"):
                id = about["grade_id"].removesuffix("-check")
                expected[id] = str(points) if cell.cell_type == "code" else "pending"
    assert main(["grade", "in", "--out", "marks.csv"]) == 0
    marks = table()
    assert len(marks) == 28 and set(marks.status) == {"ok", "pending"}
    assert {id: "".join(marks[id]) for id in format2.ANSWERS} == expected


def test_a_marked_class_keeps_its_marks_points_and_comments(capsys):
    shutil.copytree(format2.FOLDER / "class", ".", dirs_exist_ok=True)
    before, points = table(), Path("marks-written/points.csv").read_bytes()
    Path("marks.csv").unlink()  # a table with written parts was replaced only where it was written
    for _ in range(2):
        assert main(["grade", "in", "--out", "marks.csv", "--lesson", "own.ipynb", "21"]) == 0
        pd.testing.assert_frame_equal(table(), before)
        assert "Not counted" not in capsys.readouterr().out
    assert Path("marks-written/points.csv").read_bytes() == points
    assert "Hard to read, but right." in Path("marks-feedback/leeann.html").read_text("utf-8")
    assert "Handed in on paper." in Path("marks-feedback/Cy_Ng.html").read_text("utf-8")


def test_a_private_lessons_examples_still_check():
    shutil.copy(format2.FOLDER / "class/handout/own.checks.json", ".")
    assert check("own-centre", lambda d: d - np.median(d)).points == 2
    assert check("own-centre", lambda d: d - np.sort(d)[len(d) // 2]).points == 2
    assert "That is the mean." in repr(check("own-centre", lambda d: d - d.mean()))
    assert check("own-centre", lambda d: d - np.nanmedian(d)).verdict.status == "borrowed"
    assert "only when you hand it in" in repr(check("own-sign", "a"))
    assert "Expand." in guide("own-proof")._repr_markdown_()


def remove_offset(frame):
    frame = frame.sort_index(axis=1)
    return frame.sub(frame.mean(axis=1), axis=0)


def test_a_saved_regressor_predicts_as_it_did(monkeypatch):
    monkeypatch.setattr(sys.modules["__main__"], "remove_offset", remove_offset, raising=False)
    loaded, stored = joblib.load(MODELS / "regressor.joblib"), PREDICTIONS["regressor"]
    new = pd.DataFrame(stored["X"], columns=stored["axis"])
    assert_allclose(loaded.predict(new, return_std=True), [stored["mean"], stored["sd"]], 1e-9)
    model, curves = loaded[-1], loaded[:-1].transform(new)
    assert_allclose(model.predict_interval(curves, level=0.9), stored["interval"], 1e-9)
    assert_allclose(model.novelty(curves), stored["novelty"], 1e-9)
    assert_allclose(model.coef_, stored["coef"], 1e-9)
    assert model.plot().png()


def test_a_saved_classifier_predicts_as_it_did():
    model, stored = joblib.load(MODELS / "classifier.joblib"), PREDICTIONS["classifier"]
    curves = np.array(stored["X"])
    assert_allclose(model.predict_proba(curves), stored["probabilities"], 1e-9, 1e-12)
    assert model.predict(curves).tolist() == stored["labels"]
    for rule in ("best", "marginal"):
        assert model.predict(curves, rule).tolist() == stored[rule]
    assert_allclose(model.novelty(curves), stored["novelty"], 1e-9)
    assert model.plot().png()
