"""The tables of points, as spreadsheets save them and as a review writes them."""

import random
import shutil
from pathlib import Path

import format2
import nbformat
import pandas as pd
import pytest
from homework import POINTS, answered, enter, grade, marks, soup
from hypothesis import given
from hypothesis import strategies as st
from submissions import position, save

from wavelab.classroom.grading import tables
from wavelab.classroom.grading.entries import Review
from wavelab.classroom.grading.tables import Row, read_rows
from wavelab.cli import main

SECOND = POINTS.with_stem("points-second")


@pytest.fixture
def table(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    keys = [f"k{'a' * 12}-{digit * 6}" for digit in "123"]
    rows = {"student": ["007", "Zoë", "'=x"], "max_points": 3, "points": [1.5, None, 0]}
    return pd.DataFrame({"key": keys, **rows, "comment": ["Good, but; short", "", "#1 é"]})


@pytest.mark.parametrize(
    "write",
    [
        lambda t: t.to_csv("points.csv", index=False, sep=";", decimal=",", encoding="cp1252"),
        lambda t: t.to_csv("Points.TXT", index=False, sep="\t", encoding="utf-16"),
        lambda t: t[::-1].rename(columns=str.upper).to_csv("points.csv", index=False),
        lambda t: t[t.columns[::-1]].assign(marker="me").to_csv("points.csv", index=False),
        lambda t: Path("points.csv").write_text(f"Week 3\n\n{t.to_csv(index=False)},,,\n", "utf-8"),
        lambda t: t.to_csv("points.csv", index=False, float_format="%.2E"),
        lambda t: t.to_excel("points.xlsx"),
    ],
)
def test_the_table_is_read_as_spreadsheets_save_it(table, write):
    write(table)
    rows = {row.key: row for row in read_rows(Path())}
    assert [rows[key].value for key in table.key] == [1.5, None, 0]
    assert [rows[key].comment for key in table.key] == list(table.comment)


@given(st.lists(st.text('ab1 \n\t,;|"=+-@#$\\é%/', max_size=12).map(str.strip), max_size=4))
def test_any_comment_comes_back_as_it_was_typed_and_is_never_a_formula(tmp_path_factory, comments):
    folder = tmp_path_factory.mktemp("tables")
    keys = [f"k{'a' * 12}-{i:06}" for i in range(len(comments))]
    rows = [Row(k, "q", "ann", "3", "", c, "Part 1") for k, c in zip(keys, comments, strict=True)]
    (folder / "points.csv").write_bytes(tables.table_bytes(rows))
    assert [row.comment for row in read_rows(folder)] == comments
    cells = pd.read_csv(folder / "points.csv", dtype=str, keep_default_na=False).comment
    assert not any(cell.startswith(tuple("=+-@")) for cell in cells)


@pytest.fixture
def ann(handout):
    save(Path("in/ann.ipynb"), answered(handout))
    assert grade() == 0


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("1.5", "1,5", "the row of ann, Part 1: squares has more cells"),
        ("1.5", "good", "ann, Part 1: squares: points.csv has 'good' for its points; give 0 to 3"),
        ("1.5", "-1", "ann, Part 1: squares: points.csv has '-1' for its points"),
        ("1.5", "30", "ann, Part 1: squares: points.csv has '30' for its points; give 0 to 3"),
        ("-084dfd", "", "the row of ann, Part 1: squares has 'k42f733eeeeb9' for its key"),
        ("Fine", '"Fine', "row 2 cannot be read"),
        (",points", ",mark", "one column each named key, points"),
    ],
)
def test_bad_points_are_refused_before_any_code_is_run(ann, no_code_runs, capsys, old, new, cause):
    enter("ann", "1.5", "Fine")
    POINTS.write_text(POINTS.read_text("utf-8").replace(old, new), "utf-8")
    before = Path("marks.csv").read_bytes()
    no_code_runs()
    assert grade() == 1
    assert cause in capsys.readouterr().err
    assert Path("marks.csv").read_bytes() == before


def comment():
    return sorted(p.text for p in soup("marks-feedback/ann.html").select(".comment p"))


def test_two_tables_lose_no_comment(ann, capsys):
    enter("ann", "2", "Nearly.", into=SECOND), enter("ann", "2")
    assert grade() == 0 and comment() == ["Nearly."]
    enter("ann", "", "Signs!")
    assert grade() == 0 and comment() == ["Nearly.", "Signs!"]
    assert marks("hw-proof") == {"ann": ("2",)}
    said = capsys.readouterr().out
    assert "Two comments: ann, Part 1: squares: points-second.csv and points.csv differ" in said
    enter("ann", "3")
    assert grade() == 1
    assert "differ: 2 in points-second.csv and 3 in points.csv" in capsys.readouterr().err


def review():
    return Review(Path("marks.csv"), Path("marks-written"))


def shown(sitting, student="ann", id="hw-proof"):
    """The key of an answer, and the rows that its page would show."""
    (key,) = [s.key for _, r, s in sitting.record.scripts(id) if r.student == student]
    return key, [row.id for row in sitting.points().entries[key].rows]


def type_in(sitting, points, comment="", student="ann"):
    key, seen = shown(sitting, student)
    return sitting.enter(key, points, comment, seen)


def test_a_review_overrules_what_it_showed_and_changes_no_other_table(ann, no_code_runs):
    enter("ann", "2", "From the spreadsheet.")
    spreadsheet = POINTS.read_bytes()
    no_code_runs()
    for points in ("3", "2", "", "2", "0,5"):  # each in a sitting of its own, which is cut short
        type_in(review(), points, "From the spreadsheet.")
    review().finish()
    assert marks("hw-proof") == {"ann": ("0.5",)} and POINTS.read_bytes() == spreadsheet


def test_a_review_does_not_overrule_what_it_never_showed(ann):
    first, second = review(), review()
    key, seen = shown(second)
    type_in(first, "1")
    entry = second.enter(key, "3", "", seen)
    assert entry.points is None and "its points differ" in entry.fault
    assert any("Pending: ann, Part 1: squares: its points differ" in s for s in second.finish())
    assert type_in(second, "2").points == 2
    enter("ann", "1.5")  # nor a later change in a spreadsheet
    assert "its points differ" in first.points().entries[key].fault


def test_refused_points_are_not_kept_but_the_comment_is(ann):
    sitting = review()
    type_in(sitting, "2")
    entry = type_in(sitting, "25", "- a list\n=1+1")
    assert (entry.points, entry.comment) == (None, "- a list\n=1+1") and "0 to 3" in entry.fault


def test_a_reviews_table_that_a_spreadsheet_has_saved_is_left_as_it_is(ann):
    type_in(sitting := review(), "1")
    (own,) = POINTS.parent.glob("points-review*")
    pd.read_csv(own).assign(marker="me").to_csv(own, sep=";", index=False)
    saved = own.read_bytes()
    assert type_in(sitting, "2").points == 2 and own.read_bytes() == saved


def test_a_review_follows_a_second_marking_and_a_move(ann, handout, tmp_path):
    sitting = review()
    type_in(sitting, "3")
    save(Path("in/bob.ipynb"), answered(handout, "Late."))
    assert grade() == 0
    sitting.finish()
    assert marks("hw-proof") == {"ann": ("3",), "bob": ("pending",)}
    for name in ("marks.csv", "marks-written"):  # all that a second marker needs
        Path("there").mkdir(exist_ok=True)
        shutil.move(name, "there")
    moved = Review(Path("there/marks.csv"), Path("there/marks-written"))
    type_in(moved, "1", student="bob")
    moved.finish()
    assert "2 of 6" in Path("there/marks-feedback/bob.html").read_text("utf-8")


def test_review_says_what_to_do_first(ann, capsys):
    assert main(["review", "other.csv"]) == 1 and "run wavelab grade" in capsys.readouterr().err
    Path("marks.csv").write_text(Path("marks.csv").read_text("utf-8") + "my own row", "utf-8")
    assert main(["review", "marks.csv"]) == 1 and "--force" in capsys.readouterr().err


def test_a_review_never_puts_an_old_marking_over_a_newer_one(ann, handout):
    sitting = review()
    save(Path("in/bob.ipynb"), handout)
    assert grade("--written", "elsewhere", "--force") == 0
    with pytest.raises(ValueError, match="was edited or replaced"):
        sitting.finish()
    assert list(marks()) == ["ann", "bob"]


def test_a_stored_zero_for_an_empty_part_gives_way_to_later_work(tmp_path, monkeypatch):
    shutil.copytree(format2.FOLDER / "class", tmp_path, dirs_exist_ok=True)
    monkeypatch.chdir(tmp_path)
    file = Path("in/Cy Ng_5521_assignsubmission_file_/own.ipynb")
    notebook = nbformat.read(file, 4)
    notebook.cells[position(notebook, "own-proof")].source = "Both proofs are here."
    save(file, notebook)
    for _ in range(2):
        assert main(["grade", "in", "--out", "marks.csv", "--lesson", "own.ipynb", "--force"]) == 0
        assert marks("own-proof", "own-meaning")["Cy Ng"] == ("pending", "pending")


PROOFS = ["By squares.", "By calculus.", "By a picture."]  # few, so that classmates often agree


@pytest.mark.parametrize("seed", range(8))
def test_no_entry_is_ever_lost_without_a_message(handout, monkeypatch, capsys, seed):
    """Late files, namesakes, new names, second tables and reviews come in a random order."""
    monkeypatch.setattr("wavelab.classroom.grading.marking.mark_class", lambda *_: None)
    rng, serial = random.Random(seed), iter(range(1000, 9999))
    names, entries = {}, {}  # by id; an entry is its points, its comment and the proofs it is for

    def files(id):
        return sorted(Path("in").glob(f"*_{id}_*"))

    def proofs(id):
        return {proof for proof in PROOFS for file in files(id) if proof in file.read_text("utf-8")}

    def hand_in(id, late=""):
        name = names.setdefault(id, rng.choice(["leeann", "wubo"]))
        notebook = answered(handout, rng.choice([*PROOFS, ""] if files(id) else PROOFS))
        save(Path(f"in/{name}_{late}{id}_{next(serial)}_hw.ipynb"), notebook)

    def rename(id):
        old, names[id] = names[id], rng.choice(["leeann", "wubo", "de_la_cruz"])
        for file in files(id):
            file.rename(file.with_name(file.name.replace(old, names[id])))

    def mark(id, in_a_review):
        student = next(name for name, (number,) in marks("platform_id").items() if number == id)
        sitting, text = review(), f"Remark{next(serial)}."
        key, _ = shown(sitting, student)
        same = [e for e in entries.setdefault(id, []) if e[2] == proofs(id)]
        if in_a_review:  # the marker sees those entries, and chooses to replace them
            entries[id] = [entry for entry in entries[id] if entry not in same]
            type_in(sitting, points := rng.choice("0123"), text, student)
        else:
            points = same[0][0] if same else rng.choice("0123")
            row = {"comment": [text], "points": [points], "key": [key]}
            pd.DataFrame(row).to_csv(POINTS.with_stem(f"points {next(serial)}"), sep=";")
        entries[id].append((points, text, proofs(id)))

    hand_in("48200")
    assert grade() == 0
    for _ in range(14):
        id = rng.choice(list(names))
        rng.choice(
            [
                lambda: hand_in(str(48201 + len(names)), "LATE_"),
                lambda: hand_in(id, "LATE_"),  # noqa: B023
                lambda: rename(id),  # noqa: B023
                lambda: files(id)[1:] and files(id)[-1].unlink(),  # noqa: B023
                *[lambda: proofs(id) and mark(id, rng.random() < 0.5)] * 3,  # noqa: B023
            ]
        )()
        capsys.readouterr()
        assert grade() == 0
        said, rows = capsys.readouterr().out, marks("platform_id", "hw-proof")
        for student, (id, given_points) in rows.items():
            feedback = Path(f"marks-feedback/{student}.html").read_text("utf-8")
            counting = [e for e in entries.get(id, ()) if e[2] == proofs(id)]
            assert given_points in ({e[0] for e in counting} or {"pending" if proofs(id) else "0"})
            assert feedback.count("Remark") == len(counting)
            for entry in entries.get(id, ()):
                assert entry[1] in (feedback if entry in counting else said)
    assert entries
