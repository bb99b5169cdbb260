import zipfile

import pytest
from hypothesis import given
from hypothesis import strategies as st
from submissions import LESSON, answered, save

from wavelab.classroom.grading import submissions
from wavelab.classroom.grading.lessons import course
from wavelab.classroom.grading.outputs import page_names
from wavelab.cli import main

COURSE = course()
NAME = LESSON.name


def collect(folder):
    found = submissions.collect(folder, COURSE, skip=[folder / "marks-feedback"])
    return found.students, [s.file for s in found.strays]


@pytest.mark.parametrize(
    "path, student",
    [
        (f"Ann Lee/week 5/{NAME}.ipynb", "Ann Lee"),
        ("ann/Untitled3.ipynb", "ann"),
        ("ann/03_dwt_and_sparsity.ipynb", "ann"),
        (f"ann_lee_{NAME}.ipynb", "ann_lee"),
        (f"{NAME} (1) - Zoë.IPYNB", "Zoë"),
        ("ann-Lesson7.ipynb.txt", "ann"),
        ("student-07.ipynb", "student-07"),
        (f"{NAME} (2).ipynb", f"{NAME} (2)"),
        (f"leeann_48213_9917342_{NAME}-1.ipynb", "leeann"),
        ("export/leeann_LATE_48213_9917342_final.ipynb", "leeann"),
        (f"Ann Lee_5521_assignsubmission_file_{NAME}.ipynb", "Ann Lee"),
        ("Ann Lee_5521_assignsubmission_file_/work.ipynb", "Ann Lee"),
        (f"Week 5_alee_attempt_2024-02-01-10-00-00_{NAME}.ipynb", "alee"),
    ],
)
def test_whose_notebook_it_is_and_of_which_lesson(tmp_path, path, student):
    save(tmp_path / path, answered())
    students, _ = collect(tmp_path)
    assert {name: [s.lesson for s in found] for name, found in students.items()} == {
        student: [LESSON]
    }


def test_namesakes_stay_apart_and_clutter_is_nobody(tmp_path):
    for path in ("leeann_111_900_a.ipynb", "leeann_222_901_a.ipynb", "wubo_333_902_a.pdf"):
        save(tmp_path / path, "")
    for path in ("__MACOSX/._a.ipynb", ".DS_Store", "marks-feedback/a.html", "index.html"):
        save(tmp_path / path, "")
    students, ignored = collect(tmp_path)
    assert (list(students), ignored) == (["leeann_111", "leeann_222", "wubo"], ["index.html"])


def test_a_notebook_of_nothing_but_answers_is_recognised(tmp_path):
    notebook = answered()
    notebook.cells = [c for c in notebook.cells if c.metadata.get("nbgrader", {}).get("solution")]
    for cell in notebook.cells:
        cell.metadata = {}
    save(tmp_path / "ann.ipynb", notebook)
    assert collect(tmp_path)[0]["ann"][0].lesson == LESSON


@pytest.mark.parametrize("text", ["", "<html>", "[]", '{"cells": 3}', "[" * 100_000])
def test_what_is_no_notebook_is_corrupt(tmp_path, text):
    save(tmp_path / f"ann/{NAME}.ipynb", text)
    (found,) = collect(tmp_path)[0]["ann"]
    assert found.fault and found.lesson == LESSON


def test_links_and_huge_files_are_not_read(tmp_path):
    (tmp_path / "ann.ipynb").symlink_to(LESSON.path)
    with (tmp_path / "bo.ipynb").open("wb") as file:
        file.truncate(submissions.MAX_BYTES + 1)
    students, _ = collect(tmp_path)
    assert "link" in students["ann"][0].fault and "50 MB" in students["bo"][0].fault


def test_a_backup_does_not_compete_with_the_notebook_beside_it(tmp_path):
    for path in (f"ann/{NAME}.ipynb", f"ann/originals/{NAME}-1.ipynb", "bo/originals/a.ipynb"):
        save(tmp_path / path, answered())
    marked = [s.file for found in collect(tmp_path)[0].values() for s in found if s.lesson]
    assert marked == [f"ann/{NAME}.ipynb", "bo/originals/a.ipynb"]


def zipped(path, files, method=zipfile.ZIP_DEFLATED):
    path.parent.mkdir(exist_ok=True)
    with zipfile.ZipFile(path, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)


def test_a_zip_file_is_read_within_the_limits_and_never_written_out(tmp_path, monkeypatch):
    monkeypatch.setattr(submissions, "MAX_BYTES", 1000)
    monkeypatch.setattr(submissions, "MAX_UNPACKED", 3000)
    empty = '{"cells": [{"cell_type": "code", "source": ""}]}'
    zipped(tmp_path / "ann/a.zip", {"../../a.ipynb": empty, "/m.py": "x = 1", "__MACOSX/._a": ""})
    zipped(tmp_path / "bo/a.zip", {"a.ipynb": " " * 1001})
    zipped(tmp_path / "cy/a.zip", {f"{i}.ipynb": " " * 999 for i in range(4)})
    zipped(tmp_path / "di/a.zip", {"a.ipynb": empty}, zipfile.ZIP_BZIP2)
    zipped(tmp_path / "ed/a.zip", {"inner.zip": ""})
    zipped(tmp_path / "flo/a.zip", {"a.ipynb": empty}, zipfile.ZIP_STORED)
    whole = (tmp_path / "flo/a.zip").read_bytes()
    (tmp_path / "flo/a.zip").write_bytes(whole.replace(b"cells", b"sells"))
    (tmp_path / "gus.zip").write_bytes(whole[:40])
    before = set(tmp_path.rglob("*"))
    found = {name: s for name, (s,) in collect(tmp_path)[0].items()}
    assert set(tmp_path.rglob("*")) == before
    assert (found["ann"].file, found["ann"].fault) == ("ann/a.zip/a.ipynb", "")
    assert found["ann"].modules == {"m.py": b"x = 1"}
    faults = ["larger", "unpacks to more", "method", "not a notebook", "damaged", "readable zip"]
    for name, fault in zip(["bo", "cy", "di", "ed", "flo", "gus"], faults, strict=True):
        assert fault in found[name].fault


@given(st.lists(st.text("aA/.\\<-2 é", max_size=4), unique=True))
def test_every_student_gets_a_page_of_their_own_inside_the_folder(students):
    names = page_names(students).values()
    assert len({name.casefold() for name in names}) == len(students)
    assert not any(set(name.removesuffix(".html")) & set("/\\.<") for name in names)


@pytest.mark.parametrize(
    "args, message",
    [
        (["nowhere"], "not a folder"),
        (["empty"], "no notebooks"),
        (["in"], "--lesson"),
        (["in", "--lesson", "99"], "no lesson 99"),
        (["in", "--out", "in/ann.ipynb"], "end in .csv"),
        (["in", "--out", "nowhere/marks.csv"], "no folder"),
        (["in", "--feedback", "in"], "other work"),
        (["in", "--timeout", "nan"], "positive"),
    ],
)
def test_bad_arguments_are_refused_before_any_marking(tmp_path, monkeypatch, capsys, args, message):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "empty").mkdir()
    save(tmp_path / "in/ann.ipynb", '{"cells": []}')
    assert main(["grade", "--out", "marks.csv", *args]) == 1
    assert message in capsys.readouterr().err
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["ann.ipynb", "empty", "in"]
