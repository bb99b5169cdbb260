import homework
import pytest


@pytest.fixture
def handout(tmp_path, monkeypatch):
    return homework.hand_out(tmp_path, monkeypatch)


@pytest.fixture
def no_code_runs(monkeypatch):
    """Call it, and the test fails if marking then runs any student's code."""
    target = "wavelab.classroom.grading.sandbox.Sandbox.run"
    return lambda: monkeypatch.setattr(target, lambda *_: pytest.fail("code was run"))
