"""What a picture shows, as plain data: marks in panels, and panels in a frame."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass

import numpy as np
from numpy.typing import ArrayLike

from wavelab._checks import Array

# Okabe and Ito's colour-blind-safe palette. A colour means the same in every lesson.
TRUTH = "#111111"  # the true signal, an exact value, a target
DATA = "#8c8c8c"  # what was observed
ESTIMATE = "#0072b2"  # what the lesson's method makes of it
RIVAL = "#d55e00"  # the method that it is compared with
ORACLE = "#009e73"  # the best that knowing the truth allows
CURSOR = "#cc79a7"  # what a slider points at
GROUPS = (ESTIMATE, "#e69f00", ORACLE, CURSOR, "#56b4e9", RIVAL, TRUTH)  # classes, chains, levels

Limits = tuple[float, float]


@dataclass(frozen=True, eq=False)
class Mark:
    """Something drawn in a panel. With a ``label`` it appears in the legend."""

    _: KW_ONLY
    label: str = ""
    colour: str = ESTIMATE
    alpha: float = 1.0

    def xy(self) -> tuple[Array, Array]:
        """The vertices to draw. NaN lifts the pen."""
        raise NotImplementedError


@dataclass(frozen=True, eq=False)
class Stroke(Mark):
    """A mark drawn with a pen."""

    _: KW_ONLY
    width: float = 2.0
    dashed: bool = False


@dataclass(frozen=True, eq=False)
class Line(Stroke):
    """A curve, or one curve per row of y. With ``steps``, each y holds until the next x."""

    x: ArrayLike
    y: ArrayLike
    steps: bool = False

    def xy(self) -> tuple[Array, Array]:
        x, y = np.broadcast_arrays(self.x, np.atleast_2d(self.y))
        if self.steps:
            x, y = np.repeat(x, 2, axis=1)[:, 1:], np.repeat(y, 2, axis=1)[:, :-1]
        return _strokes(x, y)


@dataclass(frozen=True, eq=False)
class Stems(Stroke):
    """A vertical stroke from ``base`` to y at each x. It serves for error bars too."""

    x: ArrayLike
    y: ArrayLike
    base: ArrayLike = 0.0

    def xy(self) -> tuple[Array, Array]:
        x, y, base = np.broadcast_arrays(self.x, self.y, self.base)
        return _strokes(np.column_stack([x, x]), np.column_stack([base, y]))


@dataclass(frozen=True, eq=False)
class VLine(Stroke):
    """A line from the bottom of the panel to its top, at each x."""

    x: ArrayLike

    def xy(self) -> tuple[Array, Array]:
        return Stems(self.x, 1.0).xy()


@dataclass(frozen=True, eq=False)
class HLine(Stroke):
    """A line across the panel, at each y."""

    y: ArrayLike

    def xy(self) -> tuple[Array, Array]:
        return Stems(self.y, 1.0).xy()[::-1]


@dataclass(frozen=True, eq=False)
class Points(Mark):
    """A marker at each (x, y). Noisy data draw much faster this way than as a `Line`."""

    x: ArrayLike
    y: ArrayLike
    size: float = 3.0
    marker: str = "o"

    def xy(self) -> tuple[Array, Array]:
        x, y = np.broadcast_arrays(self.x, self.y)
        return x.ravel().astype(float), y.ravel().astype(float)


@dataclass(frozen=True, eq=False)
class Band(Mark):
    """The area between two curves."""

    x: ArrayLike
    low: ArrayLike
    high: ArrayLike
    _: KW_ONLY
    alpha: float = 0.25

    def xy(self) -> tuple[Array, Array]:
        x, low, high = np.broadcast_arrays(self.x, self.low, self.high)
        return np.append(x, x[::-1]).astype(float), np.append(low, high[::-1]).astype(float)


@dataclass(frozen=True, eq=False)
class Bars(Mark):
    """A bar of height y and the given width, centred on each x."""

    x: ArrayLike
    y: ArrayLike
    width: float = 0.8

    def xy(self) -> tuple[Array, Array]:
        x = np.add.outer(self.x, np.array([-0.5, -0.5, 0.5, 0.5]) * self.width)
        return x.ravel(), np.multiply.outer(self.y, [0.0, 1.0, 1.0, 0.0]).ravel()


@dataclass(frozen=True, eq=False)
class Heatmap(Mark):
    """A matrix as colours, with row 0 at the top and a colour bar that ``label`` names.

    ``limits`` fixes the colour scale; if its low end is negative, the scale diverges from white.
    ``extent`` is (left, right, bottom, top) in the units of the axes, and by default the indices.
    """

    values: ArrayLike
    limits: Limits
    extent: tuple[float, float, float, float] | None = None

    def xy(self) -> tuple[Array, Array]:
        rows, columns = np.shape(self.values)[:2]
        edges = np.array(self.extent or (-0.5, columns - 0.5, rows - 0.5, -0.5), dtype=float)
        return edges[:2], edges[2:]


@dataclass(frozen=True, eq=False)
class Photo(Heatmap):
    """A matrix as square grey pixels, from black to white over ``limits``. It fills its panel.

    Values of shape (rows, columns, 3) are red, green and blue.
    """

    limits: Limits = (0, 255)


def _strokes(x: np.ndarray, y: np.ndarray) -> tuple[Array, Array]:
    """Join the rows into one path, with the pen lifted between them."""
    lift = np.full((len(x), 1), np.nan)
    return np.hstack([x, lift]).ravel(), np.hstack([y, lift]).ravel()


@dataclass(frozen=True, eq=False)
class Panel:
    """One pair of axes. Limits that are left out follow the data. Ticks map places to names."""

    title: str
    xlabel: str
    ylabel: str
    marks: Sequence[Mark]
    _: KW_ONLY
    xlim: Limits | None = None
    ylim: Limits | None = None
    xlog: bool = False
    ylog: bool = False
    xticks: dict[float, str] | None = None
    yticks: dict[float, str] | None = None


@dataclass(frozen=True, eq=False)
class Frame:
    """A whole picture, and a caption that holds its numbers.

    The panels stand in one row, or as in ``layout``: "AA;BC" puts the first above the other two.
    ``height`` is in inches.
    """

    panels: Sequence[Panel]
    caption: str = ""
    _: KW_ONLY
    layout: str = ""
    height: float | None = None
