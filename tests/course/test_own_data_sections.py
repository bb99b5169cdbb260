"""Every "Your own data" section has one form, and one meaning for its settings."""

import ast
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from own_data import cells_of, run_section, section

LESSONS = [8, 12, 13, 31, 32]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def spectra(n=40):
    X = np.random.default_rng(0).standard_normal((n, 16)).cumsum(axis=1)
    table = pd.DataFrame(X, columns=range(900, 932, 2))
    return table.assign(sample=[f"S{i}" for i in range(n)]), X


@pytest.mark.parametrize("number", LESSONS)
def test_the_first_cell_holds_only_settings_and_four_steps_follow(number):
    settings = ast.parse(section(number)[0]).body
    names = [statement.targets[0].id for statement in settings]
    assert (names[0], names[-1]) == ("file", "options")
    assert all(isinstance(s.value, ast.Constant | ast.List) for s in settings[:-1])
    prose = "\n".join(cell.source for cell in cells_of(number))
    steps = re.findall(r"\*\*Step \d: (.*?)\.\*\*", prose.partition("## Your own data")[2])
    assert steps == ["read and show", "analyse", "plot", "save"]


@pytest.mark.parametrize("number", LESSONS)
def test_after_a_failed_read_the_examples_results_are_not_saved(number):
    page, errors = run_section(number), []
    Path("mine.csv").write_text("not a table")
    run_section(number, page, errors, file="mine.csv")
    assert "holds no numbers" in errors[0] and "no results" in errors[-1]
    assert [path.name for path in Path().iterdir()] == ["mine.csv"]


@pytest.mark.parametrize("number", [12, 32])
def test_each_response_uses_its_own_rows(number):
    table, X = spectra()
    Y = np.c_[X[:, 4:8].mean(axis=1), X[:, 12:].mean(axis=1)]
    table[["fat", "water"]] = Y + np.random.default_rng(1).normal(0, 0.05, Y.shape)
    table.loc[:4, "fat"], table.loc[33:, "water"] = np.nan, np.nan
    table.to_csv("lab.csv", index=False)
    page = run_section(number, file="lab.csv", responses=["fat", "water"])
    assert [len(model.groups_) for model in page["your_models"].values()] == [35, 33]
    saved = pd.read_csv("lab-predictions.csv")
    assert saved["curve"].tolist() == [*range(1, 6), *range(34, 41)]
    blank = np.full(12, np.nan)
    assert_allclose(saved["fat predicted"], np.r_[Y[:5, 0], blank[5:]], atol=0.3)
    assert_allclose(saved["water predicted"], np.r_[blank[:5], Y[33:, 1]], atol=0.3)


@pytest.mark.parametrize("number", [12, 32])
def test_a_covariate_helps_to_predict_a_response(number):
    table, X = spectra()
    mass = np.random.default_rng(1).normal(5000, 1000, 40)
    fat = X[:, 4:8].mean(axis=1) + mass / 200
    noisy = fat + np.random.default_rng(2).normal(0, 0.05, 40)
    table.assign(mass=mass, fat=np.r_[noisy[:35], [np.nan] * 5]).to_csv("lab.csv", index=False)
    run_section(number, file="lab.csv", responses=["fat"], covariates=["mass"])
    assert_allclose(pd.read_csv("lab-predictions.csv")["fat predicted"], fat[35:], atol=0.3)


@pytest.mark.parametrize("number, more", [(13, {}), (32, {"responses": None})])
@pytest.mark.parametrize("shown_by", ["curve", "covariate"])
def test_blank_labels_are_predicted(number, more, shown_by):
    table, _ = spectra()
    rye = np.arange(40) % 2 == 0
    table["mass"] = np.random.default_rng(1).normal(5000, 100, 40)
    if shown_by == "curve":
        table.loc[rye, [908, 910]] += 12
    else:
        table.loc[rye, "mass"] += 1000
    kinds = np.where(rye, "rye", "oat")
    table.assign(kind=[*kinds[:34], *[""] * 6]).to_csv("lab.csv", index=False)
    run_section(number, file="lab.csv", labels="kind", covariates=["mass"], groups=None, **more)
    saved = pd.read_csv("lab-predictions.csv")
    assert saved["sample"].tolist() == [f"S{i}" for i in range(34, 40)]
    assert saved["predicted"].tolist() == kinds[34:].tolist()
    assert_allclose(saved["P(oat)"] + saved["P(rye)"], 1)


@pytest.mark.parametrize("number", [8, 31])
def test_the_options_reach_the_reader(number):
    file = Path(__file__).parents[1] / "files/inputs/several_tables.txt"
    run_section(number, file=file, options={"rows": (7, 71)})
    saved = pd.read_csv("several_tables-denoised.csv")
    assert_allclose(saved.iloc[:, :2], np.loadtxt(file, skiprows=7, max_rows=64))
