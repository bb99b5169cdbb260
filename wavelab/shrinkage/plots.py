"""The picture of a `Denoised` result."""

import numpy as np

from wavelab._checks import Array
from wavelab.plotting import (
    DATA,
    RIVAL,
    Band,
    Frame,
    Line,
    Panel,
    Picture,
    Points,
    Stems,
    draw,
)
from wavelab.shrinkage import Denoised

_LAGS, _MOST_POINTS = 30, 20_000


def plot_denoised(result: Denoised, index: int | tuple[int, ...] | str | None = None) -> Picture:
    """The data, the estimate and its band, above the residuals and their autocorrelation."""
    one = result.pick(index)
    y, f, sd = one.data, one.signal, one.noise_sd
    x, shown = _thinned(f)
    signal = [
        Points(*_thinned(y), size=2.5, colour=DATA, label="data"),
        Line(x, shown, width=1.2, label="estimate"),
    ]
    if one.method == "mix":
        lower, upper = one.interval(0.9)
        signal.append(Band(x, lower[x], upper[x], alpha=0.35, label="90% band"))
    residuals = [
        Points(*_thinned(y - f), size=2.5, colour=DATA),
        Line(x, [-2 * sd[x], 2 * sd[x]], width=1.2, colour=RIVAL, label="±2σ"),
    ]
    title = f"Denoised by {one.method}, σ = {one.sigma:.3g}"
    if "; " not in one.noise:
        title += f". Noise: {one.noise}"
    frame = Frame(
        [
            Panel(title, "sample", "value", signal),
            Panel("Residuals", "sample", "data − estimate", residuals),
            autocorrelation_panel(np.divide(y - f, sd, out=np.zeros(len(y)), where=sd > 0)),
        ],
        layout="AA;BC",
    )
    return draw(frame, "The data, the estimate and its band; the residuals; their autocorrelation.")


def autocorrelation_panel(r: Array) -> Panel:
    """The autocorrelation of r, and the band that holds 95% of it for white noise."""
    r = (r - r.mean()) / (np.ptp(r) or 1)
    lags, limit = np.arange(1, min(_LAGS, len(r) - 1) + 1), 1.96 / np.sqrt(len(r))
    correlation = np.array([r[:-lag] @ r[lag:] for lag in lags]) / (r @ r or 1)
    marks = [
        Band([0, _LAGS + 1], -limit, limit, colour=DATA, label="white noise, 95%"),
        Stems(lags, correlation, width=3),
    ]
    return Panel("Their autocorrelation", "lag", "correlation", marks, ylim=(-1, 1))


def _thinned(y: Array) -> tuple[np.ndarray, Array]:
    """Few enough samples to draw quickly, with the lowest and highest of each stretch."""
    width = -(-len(y) // _MOST_POINTS)
    rows = np.pad(y, (0, -len(y) % width), "edge").reshape(-1, width)
    x = np.unique(width * np.arange(len(rows)) + [rows.argmin(axis=1), rows.argmax(axis=1)])
    return x, y[x]
