"""Marks along a curve's own axis, drawn segment by segment so that its gaps stay empty."""

from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from wavelab._checks import Array
from wavelab.curves.layout import Layout
from wavelab.plotting.marks import Band, Heatmap, Line

PIXELS = 2000  # across a map whose points are not evenly spaced


def line(layout: Layout, y: Array, **style: Any) -> Line:
    """A curve, or one for each row of y, with the pen lifted over each gap."""
    x, y = (np.insert(values, list(layout.breaks), np.nan, axis=-1) for values in (layout.axis, y))
    return Line(x, y, **style)


def bands(layout: Layout, low: ArrayLike, high: ArrayLike, **style: Any) -> list[Band]:
    """The area between two curves: a band for each segment."""
    x, low, high = np.broadcast_arrays(layout.axis, low, high)
    return [Band(x[points], low[points], high[points], **style) for points in layout.segments]


def heatmap(layout: Layout, values: Array, limits: tuple[float, float], label: str) -> Heatmap:
    """A map with a column of ``values`` at each point's true position, and blanks in the gaps.

    An image has even columns. So on an uneven axis, each shows the point that is nearest to it.
    """
    x, steps = layout.axis, np.diff(layout.axis)
    half = np.median(np.abs(steps)) / 2 if steps.any() else 0.5
    left, right = x.min() - half, x.max() + half
    if np.abs(x - np.linspace(x[0], x[-1], len(x))).max() < half:
        image = values if x[0] <= x[-1] else values[:, ::-1]
    else:
        count = max(PIXELS, 2 * len(x))
        centres = left + (np.arange(count) + 0.5) * (right - left) / count
        image = np.full((len(values), count), np.nan)
        for points in layout.segments:
            own = points.start + np.argsort(x[points])
            inside = (x[own[0]] - half <= centres) & (centres <= x[own[-1]] + half)
            nearest = np.interp(centres[inside], x[own], np.arange(len(own))).round()
            image[:, inside] = values[:, own[nearest.astype(int)]]
    return Heatmap(image, limits, (left, right, len(values) - 0.5, -0.5), label=label)
