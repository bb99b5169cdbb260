"""The files in binder/ agree with the package. docs/development.md says how to run them whole."""

import os
import shutil
import subprocess
import sys
import sysconfig
import tomllib
from pathlib import Path

import nbformat
from packaging.requirements import Requirement
from wheels import unpacked_wheel

from wavelab.classroom.lab import DEFAULTS

ROOT = Path(__file__).parents[1]
# What repo2docker's base image holds of our dependencies. Its notebook 7.4 wants JupyterLab 4.4.
BASE_IMAGE = {
    "beautifulsoup4", "ipywidgets", "jupyterlab", "mistune", "psutil", "requests", "urllib3",
}  # fmt: skip


def test_every_dependency_is_pinned_or_left_to_the_base_image():
    *lines, last = (ROOT / "binder/requirements.txt").read_text().splitlines()
    pins = dict(line.split("==") for line in lines if not line.startswith("#"))
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    needed = {each.name: each.specifier for each in map(Requirement, project["dependencies"])}
    for name in needed.keys() - BASE_IMAGE:
        assert pins[name] in needed[name]
    assert not pins.keys() & BASE_IMAGE
    assert "4.4.0" in needed["jupyterlab"]
    assert last == "."


def test_the_start_script_hands_over_to_its_command():
    command = ["bash", "binder/start", "printenv", "OMP_NUM_THREADS", "JUPYTER_CONFIG_PATH"]
    env = os.environ | {"JUPYTER_CONFIG_PATH": "/hub"}
    printed = subprocess.check_output(command, cwd=ROOT, env=env, text=True)
    assert printed == f"1\n/hub:{DEFAULTS}\n"


def test_students_work_in_copies(tmp_path):
    """A renamed lesson starts, and an uploaded one of an old edition is noticed and upgraded."""
    env, home = os.environ | unpacked_wheel(tmp_path), tmp_path / "home"
    for folder in ("binder", "lessons"):
        shutil.copytree(ROOT / folder, home / folder)
    lessons = home / "lessons"

    def run(*arguments):
        command = ["bash", home / "binder/start", sys.executable, *arguments]
        return subprocess.check_output(command, cwd=lessons, env=env, encoding="utf-8")

    def opening(name):
        cells = nbformat.read(lessons / name, 4).cells
        return next(cell.source for cell in cells if cell.cell_type == "code")

    (lessons / "05_shrinkage_and_the_oracle.ipynb").rename(lessons / "mine.ipynb")
    assert "another edition" not in run("-c", opening("mine.ipynb"))

    uploaded = (lessons / "06_sure.ipynb").read_text("utf-8")
    edition = nbformat.reads(uploaded, 4).metadata.wavelab.edition
    (lessons / "06_sure.ipynb").write_text(uploaded.replace(edition, "0ld"), "utf-8")
    assert "another edition" in run("-c", opening("06_sure.ipynb"))
    assert "06_sure.ipynb: updated" in run("-m", "wavelab", "lab", "--copy-only")
    assert edition in opening("06_sure.ipynb")


def test_a_failed_download_does_not_lose_the_image(tmp_path):
    shutil.copytree(ROOT / "binder", tmp_path / "binder")
    offline = tmp_path / "wavelab"
    offline.write_text("#!/bin/sh\nexit 1\n")
    offline.chmod(0o755)
    (tmp_path / "lessons").mkdir()
    code = ["raise OSError('no data')", "open('warmed', 'w').close()"]
    lesson = nbformat.v4.new_notebook(cells=[*map(nbformat.v4.new_code_cell, code)])
    nbformat.write(lesson, tmp_path / "lessons/08.ipynb")
    path = os.pathsep.join([str(tmp_path), sysconfig.get_path("scripts"), os.environ["PATH"]])
    env = os.environ | {"PATH": path}
    subprocess.run(["bash", "binder/postBuild"], cwd=tmp_path, env=env, check=True)
    assert (tmp_path / "lessons/warmed").exists()
