"""What long computations share: the number of workers, and the progress bar."""

import io
import os
import sys
from itertools import count
from types import SimpleNamespace

import numpy as np
import pytest
from ipykernel.iostream import OutStream
from IPython.core.interactiveshell import InteractiveShell

import wavelab as wl
from wavelab._progress import progress_bar
from wavelab.selection import Bernoulli, GPrior, Problem, Sampler

X = np.random.default_rng(0).standard_normal((24, 16))


def test_minus_one_worker_means_every_core():
    problem = Problem(X, X[:, 0], slab=GPrior(10), prior=Bernoulli(0.1))
    assert Sampler(problem, workers=-1, compiled=False).workers == os.cpu_count()
    with pytest.raises(ValueError, match="or -1 for every core, not -2"):
        Sampler(problem, workers=-2)


@pytest.mark.filterwarnings("ignore::wavelab.selection.ConvergenceWarning")
@pytest.mark.parametrize("model", ["WaveletRegressor", "WaveletClassifier"])
def test_the_estimators_take_minus_one_worker(model):
    y = (X[:, 0] > 0).astype(int)
    every, one = (
        getattr(wl, model)(max_iterations=600, random_state=0, workers=workers).fit(X, y)
        for workers in (-1, 1)
    )
    np.testing.assert_array_equal(every.predict(X), one.predict(X))


class Terminal(io.StringIO):
    def isatty(self):
        return True


class Notebook(io.StringIO):
    __module__ = OutStream.__module__


@pytest.mark.parametrize(
    ("stream", "progress", "least", "most"),
    [
        (io.StringIO, None, 0, 0),
        (io.StringIO, True, 1, 2),
        (Terminal, None, 100, 1002),
        (Terminal, False, 0, 0),
    ],
)
def test_a_bar_is_redrawn_only_where_someone_watches(monkeypatch, stream, progress, least, most):
    monkeypatch.setattr(sys, "stderr", stream())
    monkeypatch.setattr("tqdm.std.time", count().__next__)  # a second passes at every look
    with progress_bar(1000, "step", progress) as bar:
        for _ in range(1000):
            bar.update()
    assert least <= sys.stderr.getvalue().count("/1000") <= most


@pytest.mark.parametrize(("progress", "least"), [(None, 100), (True, 100), (False, 0)])
def test_a_notebooks_bar_is_one_output_that_ends_empty(monkeypatch, progress, least):
    outputs = []
    shell = SimpleNamespace(
        display_formatter=None,
        display_pub=SimpleNamespace(publish=lambda **output: outputs.append(output)),
    )
    monkeypatch.setattr(InteractiveShell, "initialized", lambda: True)
    monkeypatch.setattr(InteractiveShell, "instance", lambda: shell)
    monkeypatch.setattr(sys, "stderr", Notebook())
    monkeypatch.setattr("tqdm.std.time", count().__next__)
    with progress_bar(1000, "step", progress) as bar:
        for _ in range(1000):
            bar.update()
    assert sys.stderr.getvalue() == ""
    assert sum("/1000" in output["data"]["text/html"] for output in outputs) >= least
    assert len({output["transient"]["display_id"] for output in outputs}) == bool(least)
    for last in outputs[-1:]:
        assert last["data"] == {"text/html": '<div class="wavelab-progress"></div>'}
