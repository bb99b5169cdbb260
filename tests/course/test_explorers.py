"""Every explorer of every lesson, driven to its extremes."""

import itertools

import numpy as np
import pytest
from course_index import DOWNLOADS, LESSONS, TAUGHT, explorers_of, extremes
from downloads import require

from wavelab.classroom import Heatmap, HLine, NewDraw, Points, VLine

EXPLORERS = [
    pytest.param(lesson, explorer, id=f"lesson{lesson:02d}-{name}")
    for lesson in LESSONS
    for name, explorer in explorers_of(lesson).items()
]


def plotted(frame):
    marks = [mark for panel in frame.panels for mark in panel.marks]
    return np.concatenate(
        [np.ravel(m.values) if isinstance(m, Heatmap) else np.concatenate(m.xy()) for m in marks]
    )


def strays(panel):
    """The cursors, and the markers of which there are few, that lie outside fixed axes."""
    found = []
    for mark in panel.marks:
        few = isinstance(mark, Points) and len(mark.xy()[0]) <= 25
        axes = zip(mark.xy(), (panel.xlim, panel.ylim), (VLine, HLine), strict=True)
        for values, limits, line in axes:
            if limits and (few or isinstance(mark, line)):
                found += [v for v in values if v < min(limits) - 1e-9 or v > max(limits) + 1e-9]
    return found


def same(a, b):
    return np.array_equal(plotted(a), plotted(b), equal_nan=True)


@pytest.mark.parametrize(("lesson", "explorer"), EXPLORERS)
def test_every_corner_gives_a_labelled_finite_frame(lesson, explorer):
    require(*DOWNLOADS.get(lesson, ()))
    controls = dict(reversed(explorer.controls.items()))  # sliders vary fastest, as caches expect
    for corner in itertools.product(*map(extremes, controls.values())):
        frame = explorer.frame(**dict(zip(controls, corner, strict=True)))
        assert not np.isinf(plotted(frame)).any(), corner
        assert frame.caption and not {"nan", "inf"} & set(frame.caption.replace(",", " ").split())
        for panel in frame.panels:
            assert panel.title and panel.xlabel and panel.ylabel
            assert any(np.isfinite(mark.xy()).all(axis=0).any() for mark in panel.marks), corner
            assert not strays(panel), (corner, panel.title)


@pytest.mark.parametrize(("lesson", "explorer"), EXPLORERS)
def test_every_control_changes_the_picture_and_frames_are_pure(lesson, explorer):
    require(*DOWNLOADS.get(lesson, ()))
    view = explorer()
    start = view.frame
    for name, control in explorer.controls.items():
        before, widget = view.image.value, view.inputs[name]
        if isinstance(control, NewDraw):
            widget.click()
            assert view.image.value != before, name
            continue
        images = {before}
        for index in (0, len(control.values) - 1, list(control.values).index(control.start)):
            widget.index = index
            assert 'role="alert"' not in view.caption.value
            images.add(view.image.value)
        assert len(images) > 1, name
    assert same(start, explorer.frame())


@pytest.mark.parametrize("lesson", TAUGHT)
def test_each_lesson_has_two_explorers(lesson):
    assert len(explorers_of(lesson)) >= 2
