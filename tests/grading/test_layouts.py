"""Whose each file is. Every notebook here answers lesson 6, unless its path ends in 7.ipynb."""

import random

import pytest

from wavelab.classroom.grading.layouts import owners

TITLES = ["06_sure", "07_stein"]
ATTEMPT = "attempt_2026-02-01-10-00-00"


def read(*paths, layout=None):
    files = {
        tuple(path.split("/")): ("7" if path.endswith("7.ipynb") else "6") for path in paths
    } | {tuple(path.split("/")): None for path in paths if not path.endswith(".ipynb")}
    found = owners(files, TITLES, layout)
    return [found[path] for path in files]


def moodle(name, number, file):
    return f"{name}_{number}_assignsubmission_file_/{file}.ipynb"


CLASSES = [
    {"ann/Stat_450_001_HW6.ipynb": "ann", "bob/Stat_450_001_HW6.ipynb": "bob"},
    {"ann/stat_450_101_hw6.ipynb": "ann", "bob/stat_450_101_hw6.ipynb": "bob"},
    {"ann/leeann_48213_9917342_a.ipynb": "ann"},
    {"Stat_450_001_ann.ipynb": "Stat_450_001_ann", "Stat_450_001_bo.ipynb": "Stat_450_001_bo"},
    {f"Week 6_{user}_{ATTEMPT}_a.ipynb": user for user in ("ann_lee", "bob_lee")},
    {f"Week 6_{user}_{ATTEMPT}_a.ipynb": user for user in ("ann_lee", "ann_wu", "ann_2_wu")},
    {f"Soft_rule_{user}_{ATTEMPT}_a.ipynb": user for user in ("ann_lee", "bwu")},
    {f"HW_{week}_ann_lee_{ATTEMPT}_{week}.ipynb": "ann_lee" for week in (6, 7)},
    {f"Week 6/{name}/a.ipynb": name for name in ("ann", "bob", "cy")},
    {f"Stat450/autumn/{name}/a.ipynb": name for name in ("ann", "bob", "cy")},
    {f"Week 6/{name}.ipynb": name for name in ("ann", "bob")},
    {f"class.zip/{name}/a.ipynb": name for name in ("ann", "bob")},
    {f"{name}.zip/sure/a.ipynb": name for name in ("ann", "bob")},
    {f"Week {w}/{name}/{w}.ipynb": name for name in ("ann", "bob") for w in (6, 7)},
    {f"{name}/Week {w}/{w}.ipynb": name for name in ("ann", "bob") for w in (6, 7)},
    {"Section A/ann/a.ipynb": "ann", "Section A/bo/a.ipynb": "bo", "Section B/cy/a.ipynb": "cy"},
    {f"{name}/{v}.ipynb": name for name in ("ann", "bob") for v in ("draft", "final", name)},
    {"ann/v1/a.ipynb": "ann", "ann/v2/a.ipynb": "ann"},
    {"ann/mine.ipynb": "ann", "ann/better.ipynb": "ann", "bob/a.ipynb": "bob"},
    {"1/a.ipynb": "1", "2/a.ipynb": "2"},
    {moodle("Ann Lee", 5521, 6): "Ann Lee", moodle("Ann Lee", 7734, 7): "Ann Lee"},
    {f"Week {w}/{moodle('Ann Lee', w, w)}": "Ann Lee" for w in (6, 7)},
    {moodle("Ann Lee", n, 6): f"Ann Lee_{n}" for n in (5521, 5522)},
    {"anon_4821_991_6.ipynb": "anon_4821", "LATE_anon_4821_995_7.ipynb": "anon_4821"},
    {"LATE_anon_x7Kq2_991_a.ipynb": "anon_x7Kq2", "anon_4822_992_a.ipynb": "anon_4822"},
    {f"leeann_48213_{file}_a.ipynb": "leeann" for file in (9917342, 9917343)},
    {"lee_111_900_a.ipynb": "lee_111_", "lee_222_901_a.ipynb": "lee_222", "lee_111/": "lee_111"},
    {moodle("Participant", n, 6 + n % 2): f"Participant_{n}" for n in range(5521, 5525)},
    {moodle("Participant", n, n - 5515): f"Participant_{n}" for n in (5521, 5522)},
    {f"de_la_cruzmaria_{late}48220_9917342_a.ipynb": "de_la_cruzmaria" for late in ("", "LATE_")},
    {"leeann_48213_9917342_6.ipynb": "wuann", "wuann_48213_9917399_7.ipynb": "wuann"},
    {"Zoe\u0308/a.ipynb": "Zo\u00eb"},
]


@pytest.mark.parametrize("expected", CLASSES, ids=lambda expected: next(iter(expected)))
def test_each_file_goes_to_its_student(expected):
    assert [owner.name for owner in read(*expected)] == list(expected.values())


@pytest.mark.parametrize(
    "paths, message, plain",
    [
        (["Stat450/ann.ipynb", "Stat450/bob.ipynb"], "work of several", 1),
        (["Stat450/stat450_ann.ipynb", "Stat450/stat450_bob.ipynb"], "work of several", 1),
        (["Smith/ann/a.ipynb", "Smith/bob/a.ipynb", "Jones/cy/a.ipynb"], "'ann', 'bob'", 2),
        (["late/ann.ipynb", "bob/a.ipynb"], "'late' may be", 2),
        (["Section A/ann/a.ipynb", "Section B/ann/a.ipynb"], "two called 'ann'", 2),
        (["stat_450_101_ann.ipynb", "stat_450_102_bob.ipynb"], "if Canvas named them", 2),
        ([f"HW_{name}_2_lee_{ATTEMPT}.ipynb" for name in ("ann", "bob")], "if Blackboard", 2),
        ([moodle("Ann", n, 6 + n % 2) for n in range(4)], "each assignment by itself", 4),
    ],
)
def test_two_readings_are_refused_until_one_is_chosen(paths, message, plain):
    with pytest.raises(ValueError, match=message):
        read(*paths)
    assert len({owner.name for owner in read(*paths, layout="plain")}) == plain


def test_anonymous_and_compound_names_keep_their_ids():
    paths = [moodle("Participant", 5521, 6), "de_la_cruzmaria_LATE_48220_9917342_hw_1_2.ipynb"]
    assert [(owner.id, owner.late) for owner in read(*paths)] == [("5521", False), ("48220", True)]


def test_the_platform_can_be_insisted_on():
    paths = ["Smith/lee_450_101_a.ipynb", "Smith/lee_450_102_b.ipynb", "Jones/wu_451_103_a.ipynb"]
    assert [owner.name for owner in read(*paths, layout="platform")] == ["lee", "lee", "wu"]


NAMES = ["ann", "Ann", "ann_lee", "bob_lee", "ann_2_lee", "lee", "Ann Lee", "Zoë", "李", "1", "hw2"]
FILES = ["work", "06_sure", "Stat_450_001_HW6", "stat_450_101_hw", "x_48213_9917342_a", "a (1)"]


def hand_in(rng, layout, name, number):
    """A path for this student, without its ending, and what tells it from their classmates'."""
    file, late = rng.choice(FILES), rng.choice(["", "LATE_"])
    match layout:
        case "folder":
            return f"{name}/{rng.choice(['', 'week 6/', 'sure/', 'a.zip/'])}{file}", name
        case "flat":
            return rng.choice([name, f"{name}_06_sure", f"{name}.zip/{file}"]), name
        case "Canvas":
            short = name.replace("_", "").replace(" ", "").lower()
            return f"{short}_{late}{number}_{rng.randrange(10**6, 10**7)}_{file}", number
        case "anonymous":
            return f"{late}anon_{number}_{rng.randrange(10**6, 10**7)}_{file}", number
        case "Moodle":
            return f"{name}_{number}_assignsubmission_file_{rng.choice(['', '/'])}{file}", number
    title, user = rng.choice(["Week 6", "HW_6", "Soft_rule"]), name.replace(" ", "")
    return f"{title}_{user}_{ATTEMPT}_{file}", (user,)


def test_distinct_students_never_share_a_row():
    rng, refused, classes = random.Random(0), 0, 3000
    for _ in range(classes):
        layouts = ["folder", "flat", "Canvas", "anonymous", "Moodle", "Blackboard"]
        layouts = rng.sample(layouts, rng.randint(1, 6))
        wrappers = rng.choice([[""], [""], ["Week 6/"], ["all.zip/"], ["Section A/", "Section B/"]])
        paths = {}
        for number in rng.sample(range(100, rng.choice([200, 10**6])), rng.randint(2, 8)):
            wrapper = rng.choice(wrappers)
            path, identity = hand_in(rng, rng.choice(layouts), rng.choice(NAMES), number)
            paths[wrapper if isinstance(identity, str) else "", identity] = f"{wrapper}{path}.ipynb"
        try:
            names = [owner.name for owner in read(*paths.values())]
        except ValueError:
            refused += 1
        else:
            assert len(set(names)) == len(paths), dict(zip(paths.values(), names, strict=True))
    assert refused < classes / 5  # refusing everything would be safe, and useless
