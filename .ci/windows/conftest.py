"""Windows' own Python under Wine, with a clone that start.py has installed. See `.ci/run`."""

import os
import shutil
import subprocess
from dataclasses import dataclass
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
# Windows' Python starts under Wine only if its standard streams are pipes.
PIPED = ("bash", "-o", "pipefail", "-c", ': | wine "$@" 2>&1 | cat', "wine")


@dataclass(frozen=True)
class Windows:
    env: dict[str, str]
    clone: Path

    @property
    def start(self):
        """The command `python start.py`."""
        return (*PIPED, os.environ["WAVELAB_WINDOWS_PYTHON"], str(self.clone / "start.py"))

    def run(self, *command, cwd=None):
        """What the command prints. It must succeed."""
        done = subprocess.run(
            command, cwd=cwd or self.clone, env=self.env, stdout=subprocess.PIPE, timeout=900
        )
        printed = done.stdout.decode(errors="replace")
        assert done.returncode == 0, printed
        return printed

    def script(self, name, *arguments, cwd):
        """Run a program of the clone's .venv."""
        return self.run(*PIPED, self.clone / f".venv/Scripts/{name}.exe", *arguments, cwd=cwd)


@pytest.fixture(scope="session")
def windows(tmp_path_factory):
    prefix = tmp_path_factory.mktemp("wine")
    env = os.environ | {
        "WINEPREFIX": str(prefix),
        "WINEDEBUG": "-all",
        # No Mono, browser, menu entries or debugger, and conda-forge's own C runtime.
        "WINEDLLOVERRIDES": "mscoree,mshtml=;winemenubuilder.exe,winedbg.exe=d;ucrtbase=n,b",
        "LC_ALL": "C.UTF-8",  # for Wine's file names; Python's code page is then 1252
        "USER": "José Núñez",
        "PIP_CONSTRAINT": str(Path(__file__).with_name("constraints.txt")),
    }
    for name in ("WAVELAB_COURSE", "PYTHONUTF8", "PYTHONIOENCODING"):
        env.pop(name, None)
    windows = Windows(env, prefix / "drive_c/users/José Núñez/田中さん #1/my clone")
    try:
        windows.run("wineboot", "--init", cwd=prefix)
        windows.run("winecfg", "-v", "win10", cwd=prefix)
        unwanted = shutil.ignore_patterns(".*", "__pycache__", "build", "wavelab-course")
        shutil.copytree(ROOT, windows.clone, ignore=unwanted)
        windows.run(*windows.start, "lab", "--copy-only")
        yield windows
    finally:
        subprocess.run(["wineserver", "--kill"], env=env)  # only the programs of this prefix


@pytest.fixture
def folder(windows, request):
    """An empty folder beside the clone."""
    folder = windows.clone.with_name(f"Übung {request.node.name[5:25]}")
    folder.mkdir()
    return folder
