"""start.py and .ci/run, in a folder where pip and wavelab only report how they were called."""

import os
import shutil
import subprocess
import sys
import zipfile
from importlib.metadata import distribution
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
REPORT = """
import os, sys
print(__spec__.parent or __spec__.name, *sys.argv[1:], "| course", os.environ.get("WAVELAB_COURSE"))
"""


@pytest.fixture
def clone(tmp_path, monkeypatch):
    clone, fakes = tmp_path / "my clone", tmp_path / "fakes"
    shutil.copytree(ROOT / ".ci", clone / ".ci")
    shutil.copy(ROOT / "start.py", clone)
    shutil.copy(ROOT / "pyproject.toml", clone)
    fakes.mkdir()
    for module in (fakes / "pip.py", fakes / "pytest.py", clone / "wavelab/__main__.py"):
        module.parent.mkdir(exist_ok=True)
        module.write_text(REPORT)
    (clone / "wavelab/__init__.py").touch()
    shutil.copy(ROOT / "wavelab_stills.py", clone)
    (fakes / "sitecustomize.py").write_text(  # the real pip takes seconds to put in
        "import venv; venv.EnvBuilder._setup_pip = lambda *_: None"
    )
    monkeypatch.setenv("PYTHONPATH", str(fakes))
    monkeypatch.delenv("WAVELAB_COURSE", raising=False)
    monkeypatch.delenv("WAVELAB_DATA", raising=False)
    return clone


def start(clone, *words, cwd=None, python=sys.executable):
    command = [python, clone / "start.py", *words]
    done = subprocess.run(command, cwd=cwd or clone, capture_output=True, text=True)
    return done.stdout + done.stderr


def test_it_installs_once_and_again_when_the_project_changes(clone):
    assert "pip install" in start(clone)
    (clone / ".venv/mine").touch()
    assert "pip install" not in start(clone)
    assert "pip install" not in start(clone, python=clone / ".venv/bin/python")
    (clone / "pyproject.toml").write_text("two")
    assert "pip install" in start(clone)
    assert (clone / ".venv/mine").exists()


@pytest.mark.parametrize("fate", ["another", "uninstalled", "upgraded"])
def test_a_venv_of_another_python_is_rebuilt(clone, fate):
    start(clone)
    (clone / ".venv/stale").touch()
    python = clone / ".venv/bin/python"
    if fate == "upgraded":
        library = next((clone / ".venv/lib").iterdir())
        library.rename(library.with_name("python3.9"))
    else:
        python.unlink()
    if fate == "uninstalled":
        python.symlink_to(clone / "gone")
    if fate == "another":
        python.write_text("#!/bin/sh\necho /usr cpython-39\n")
        python.chmod(0o755)
    said = start(clone)
    assert "Another Python" in said and "pip install" in said and "wavelab lab" in said
    assert not (clone / ".venv/stale").exists()
    assert "pip install" not in start(clone)


@pytest.mark.parametrize("linked", [False, True])
def test_a_folder_of_the_users_own_is_not_emptied(clone, tmp_path, linked):
    if linked:
        (tmp_path / "pyvenv.cfg").touch()
        (clone / ".venv").symlink_to(tmp_path)
    else:
        (clone / ".venv").mkdir()
    (clone / ".venv/notes.txt").touch()
    assert "is not ours to replace" in start(clone)
    assert (clone / ".venv/notes.txt").exists()


# What pip leaves for an editable install.
EDITABLE = """
import pathlib, sysconfig
pathlib.Path(sysconfig.get_path("purelib"), "_wavelab.pth").write_bytes(bytes(pathlib.Path.cwd()))
"""


@pytest.mark.parametrize("name", ["José", "田中さん", "it's {1} #3 100% \\n "])
def test_wavelab_is_found_under_any_name_with_no_path_file(clone, tmp_path, name):
    (tmp_path / "fakes/pip.py").write_text(EDITABLE)
    clone = clone.rename(tmp_path / name)
    assert "wavelab lab" in start(clone, cwd=tmp_path)
    assert not list(clone.glob(".venv/**/*.pth"))  # which iCloud would hide
    code = (
        "import wavelab, wavelab_stills; print(ascii([wavelab.__file__, wavelab_stills.__file__]))"
    )
    found = subprocess.check_output([clone / ".venv/bin/python", "-I", "-c", code], text=True)
    expected = [str(clone / "wavelab/__init__.py"), str(clone / "wavelab_stills.py")]
    assert found == f"{expected!a}\n"


def test_a_moved_clone_says_what_to_do_and_is_installed_again(clone, tmp_path):
    start(clone)
    clone = clone.rename(tmp_path / "elsewhere")
    command = [clone / ".venv/bin/python", "-I", "-c", "import wavelab"]
    assert "run start.py again" in subprocess.run(command, capture_output=True, text=True).stderr
    assert "wavelab lab" in start(clone, cwd=tmp_path)


@pytest.mark.parametrize("name", ["Wavelets [2027]", "2026:27"])
def test_a_name_that_jupyter_or_venv_cannot_take_moves_the_environment_home(
    clone, tmp_path, monkeypatch, name
):
    monkeypatch.setenv("HOME", str(tmp_path))
    clone = clone.rename(tmp_path / name)
    said = start(clone, cwd=tmp_path)
    (environment,) = tmp_path.glob(".wavelab/*")
    assert f"into ~/.wavelab/{environment.name}." in said and not (clone / ".venv").exists()
    assert said.endswith(f"wavelab lab | course {clone / 'wavelab-course'}\n")


@pytest.mark.parametrize("newer", [None, 0, 1], ids=["none", "this Python", "the next Python"])
def test_a_failed_install_names_the_pythons_for_which_numba_has_a_wheel(
    clone, tmp_path, monkeypatch, newer
):
    """The real pip looks in a folder that holds numba at most, so it always fails."""
    (tmp_path / "fakes/pip.py").unlink()
    (tmp_path / "fakes/pip").symlink_to(distribution("pip").locate_file("pip"))
    monkeypatch.setenv("PIP_NO_INDEX", "1")
    monkeypatch.setenv("PIP_FIND_LINKS", str(tmp_path))
    minor = sys.version_info.minor + (newer or 0)
    version = "0.1" if newer is None else "99"
    with zipfile.ZipFile(tmp_path / f"numba-{version}-cp3{minor}-none-any.whl", "w") as wheel:
        about = f"Metadata-Version: 2.1\nName: numba\nVersion: {version}\n"
        wheel.writestr(f"numba-{version}.dist-info/METADATA", about)
        wheel.writestr(f"numba-{version}.dist-info/WHEEL", "Wheel-Version: 1.0\n")
    advice = {None: "numba for no Python", 0: "See pip's", 1: f"Install Python 3.{minor}, and"}
    assert advice[newer] in start(clone)


def test_the_course_is_the_same_from_any_folder(clone, tmp_path):
    expected = f"wavelab lab --port 9 | course {clone / 'wavelab-course'}\n"
    assert start(clone, "--port", "9").endswith(expected)
    assert start(clone, "--port", "9", cwd=tmp_path) == expected
    (tmp_path / "wavelab-course").mkdir()
    assert "add `lab wavelab-course`" in start(clone, cwd=tmp_path)


@pytest.mark.parametrize("shared", [False, True])
def test_ci_downloads_the_data_unless_they_lie_beside_the_clone(clone, tmp_path, shared):
    if shared:
        (tmp_path / "shared/data").mkdir(parents=True)
    path = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
    command = ["bash", clone / ".ci/run", "setup"]
    said = subprocess.check_output(command, env=os.environ | {"PATH": path}, text=True)
    assert ("wavelab data --check |" if shared else "wavelab data |") in said
