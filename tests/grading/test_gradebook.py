"""Grades go into a copy of the platform's export, in which nothing else changes."""

from pathlib import Path

import pytest
from homework import answered, enter, grade
from submissions import save

from wavelab.classroom.grading.entries import Review

# In each export, the marks stand for the grades of Ann (4.5), Bo (pending) and Cy (0).
CANVAS = (
    "Student,ID,SIS User ID,SIS Login ID,Section,Quiz (900),Set 3 (901),Current Score\r\n"
    ",,,,,,Manual Posting,\r\n"
    "    Points Possible,,,,,10.00,6.00,(read only)\r\n"
    '"Lee, Ann",48213,007,alee,"A, B",9.00,{ann},90.00\r\n'
    '"Lee, Ann",48214,008,bo,A,,{bo},\r\n'
    '"Ng, Cy ""Zoë""",48215,009,cy,A,EX,{cy},\r\n'
    '"Gone, Gus",48299,010,gus,A,1.00,5.00,10.00\r\n'
)
MOODLE = (
    'Identifier,"Full name",Status,Grade,"Maximum Grade","Last modified (grade)","Feedback"\n'
    '"Participant 48213","Ann Lee","Submitted\nfor grading",{ann},6.00,-,\n'
    '"Participant 48214","Ann Lee",Submitted,{bo},6.00,-,"=fine"\n'
    '"Participant 48215","Cy Zoë",Submitted,{cy},6.00,"Monday, 1 March",\n'
    '"Participant 48299","Gus Gone","No submission",,6.00,-,'
)
BLACKBOARD = (
    '"Last Name"\t"First Name"\t"Username"\t"Total [Total Pts: up to 16 Score] |1"\t'
    '"Set 3 [Total Pts: 6 Score] |12345"\r\n'
    '"Lee"\t"Ann"\t"U48213"\t"9"\t"{ann}"\r\n'
    '"Lee"\t"Ann"\t"u48214"\t""\t"{bo}"\r\n'
    '"Zoë"\t"Cy"\t"u48215"\t""\t"{cy}"\r\n'
    '"Gone"\t"Gus"\t"gus"\t""\t""\r\n'
)
FILES = {
    "Canvas": "leeann_{}_9917342_hw.ipynb",
    "anonymous Canvas": "anon_{}_9917342_hw.ipynb",
    "Moodle": "Ann Lee_{}_assignsubmission_file_/hw.ipynb",
    "anonymous Moodle": "Participant_{}_assignsubmission_file_/hw.ipynb",
    "Blackboard": "Set 3_u{}_attempt_2026-02-01-10-00-00_hw.ipynb",
}
EMPTY, FILLED = {"ann": "", "bo": "", "cy": ""}, {"ann": "4.5", "bo": "", "cy": "0"}


def hand_in(handout, platform):
    notebooks = answered(handout, "Ann's.", "Hers."), answered(handout), handout, handout
    for id, notebook in zip((48213, 48214, 48215, 48216), notebooks, strict=True):
        save(Path("in", FILES[platform].format(id)), notebook)


def mark_ann_in_a_review():
    review = Review(Path("marks.csv"), Path("marks-written"))
    for problem, result, script in review.record.scripts():
        if result.platform_id.endswith("48213"):
            review.enter(script.key, {"hw-proof": "2.5", "hw-meaning": "1"}[problem.id], "", [])
    return "\n".join(review.finish())


@pytest.mark.parametrize(
    "platform, export, name, encoding",
    [
        ("Canvas", CANVAS, "export.csv", "utf-8"),
        ("Canvas", CANVAS, "export.csv", "cp1252"),
        ("Moodle", MOODLE, "export.csv", "utf-8-sig"),
        ("anonymous Moodle", MOODLE, "export.csv", "utf-8-sig"),
        ("Blackboard", BLACKBOARD, "export.xls", "utf-16"),
        ("Blackboard", BLACKBOARD.replace("\t", ","), "export.csv", "utf-8-sig"),
    ],
)
def test_only_the_grades_change(handout, platform, export, name, encoding):
    hand_in(handout, platform)
    Path(name).write_bytes(original := export.format(**EMPTY).encode(encoding))
    assert grade("--gradebook", name, *["--column", "set 3"] * ("Moodle" not in platform)) == 0
    copy = Path("marks-gradebook").with_suffix(Path(name).suffix)
    assert copy.read_bytes() == export.format(**EMPTY | {"cy": "0"}).encode(encoding)
    said = mark_ann_in_a_review()
    assert copy.read_bytes() == export.format(**FILLED).encode(encoding)
    assert Path(name).read_bytes() == original
    (ours,) = [line for line in said.splitlines() if line.startswith("Not in the gradebook")]
    (theirs,) = [line for line in said.splitlines() if line.startswith("Only in the gradebook")]
    assert "48216" in ours and "Gus" in theirs and "1 of 3 grades are left empty" in said


def test_folders_go_by_login_and_a_changed_grade_is_named(handout, capsys):
    save(Path("in/ALee/hw.ipynb"), answered(handout))
    save(Path("in/bo/hw.ipynb"), answered(handout, "Mine."))
    export = CANVAS.replace(",", ";").replace(".00", ",00")
    Path("export.csv").write_bytes(export.format(ann="4,50", bo="2", cy="").encode())
    options = "--gradebook", "export.csv", "--column", "Set 3 (901)"
    assert grade(*options) == 0
    enter("ALee", "3"), enter("ALee", "0.5", question="hw-meaning")
    capsys.readouterr()
    assert grade(*options) == 0
    assert (
        Path("marks-gradebook.csv").read_bytes() == export.format(**EMPTY | {"ann": "4,5"}).encode()
    )
    changed = [line for line in capsys.readouterr().out.splitlines() if line.startswith("Changed")]
    assert changed == ["Changed in the gradebook: bo: 2 to empty."]


@pytest.mark.parametrize("option, expected", [("--scale", "7.5"), ("--no-scale", "4.5")])
def test_a_column_with_another_total_is_filled_in_as_asked(handout, option, expected):
    hand_in(handout, "Canvas")
    Path("export.csv").write_text(CANVAS.format(**EMPTY), "utf-8")
    assert grade("--gradebook", "export.csv", "--column", "Quiz", option) == 0
    mark_ann_in_a_review()
    assert f'"A, B",{expected},' in Path("marks-gradebook.csv").read_text("utf-8")


@pytest.mark.parametrize(
    "platform, export, options, cause",
    [
        ("Canvas", CANVAS, [], "columns to fill in: 'Quiz (900)', 'Set 3 (901)'"),
        ("Canvas", CANVAS, ["--column", "Current Score"], "'Quiz (900)', 'Set 3 (901)'"),
        ("Canvas", CANVAS, ["--column", "Quiz"], "out of 10, but what was set has 6 points"),
        ("Canvas", MOODLE, [], "export it from the Moodle course"),
        ("Canvas", "name,mark\nann,3\n", [], "not a text export of a gradebook"),
        ("Canvas", "", [], "not a text export of a gradebook"),
        ("Canvas", "Student,ID\nAnn,48213\n", [], "make the assignment first"),
        ("anonymous Canvas", CANVAS, ["--column", "Set 3"], "anonymous marking hides their ids"),
    ],
)
def test_what_cannot_be_filled_in_is_refused_before_any_code_is_run(
    handout, no_code_runs, capsys, platform, export, options, cause
):
    hand_in(handout, platform)
    Path("export.csv").write_text(export.format(**EMPTY), "utf-8")
    no_code_runs()
    assert grade("--gradebook", "export.csv", *options) == 1
    assert cause in capsys.readouterr().err and not list(Path().glob("marks*"))


def test_a_copy_that_was_edited_is_not_replaced(handout, capsys):
    hand_in(handout, "Moodle")
    Path("export.csv").write_text(MOODLE.format(**EMPTY), "utf-8")
    assert grade("--gradebook", "export.csv") == 0
    Path("marks-gradebook.csv").write_text(edited := MOODLE.format(**FILLED), "utf-8")
    for export in ("export.csv", "marks-gradebook.csv"):
        assert (
            grade("--gradebook", export) == 1 and "marks-gradebook.csv" in capsys.readouterr().err
        )
    assert Path("marks-gradebook.csv").read_text("utf-8") == edited


def test_a_marker_without_the_export_can_still_finish(handout):
    hand_in(handout, "Moodle")
    Path("export.csv").write_text(MOODLE.format(**EMPTY), "utf-8")
    assert grade("--gradebook", "export.csv") == 0
    Path("export.csv").unlink()
    assert "not brought up to date, since export.csv is not there" in mark_ann_in_a_review()
    assert ",4.5,6," in Path("marks.csv").read_text("utf-8")
