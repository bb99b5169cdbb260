"""Whether an axis of numbers or times has the even steps that wavelets need."""

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from wavelab._checks import Array


def require_even(
    x: Array,
    place: Callable[[int], str],
    shown: Callable[[int], object],
    remedy: str,
    *,
    spectral: bool = False,
) -> None:
    """Refuse an axis by its worst step. Point i is at ``place(i)`` and reads ``shown(i)``."""
    for i in uneven_steps(x, spectral)[:1].tolist():
        raise ValueError(
            f"uneven spacing at {place(i)}: {shown(i)} follows {shown(i - 1)}, a step of "
            f"{x[i] - x[i - 1]:.6g} where the usual one is {np.median(np.diff(x)):.6g}. Wavelets "
            f"need even steps: mend or resample the data, or {remedy}"
        )


def require_even_index(index: Any, name: str, *, spectral: bool = False, remedy: str = "") -> None:
    """Refuse the pandas ``index`` of ``name`` if it holds numbers or times with uneven steps.

    The error ends with any further ``remedy``.
    """
    import pandas as pd

    points = index.to_timestamp() if isinstance(index, pd.PeriodIndex) else index
    if points.inferred_type in ("date", "datetime"):
        points = pd.to_datetime(points, utc=True)
    if points.dtype.kind in "mM":
        points = (points - points.min()).total_seconds()
    if points.dtype.kind not in "iuf":
        return
    x = points.to_numpy(dtype=float, na_value=np.nan)
    for i in np.flatnonzero(~np.isfinite(x))[:1]:
        raise ValueError(f"the index of {name} holds {index[i]} at position {i}")
    require_even(
        x,
        lambda i: f"position {i} of the index of {name}",
        lambda i: index[i],
        f"pass {name}.to_numpy() to treat the steps as even{remedy}",
        spectral=spectral,
    )


def uneven_steps(x: Array, spectral: bool = False) -> np.ndarray:
    """The positions in ``x`` that are reached by an uneven step, the worst first.

    Each step is compared with the median of the five before it, so the slow drift of a
    detector's calibration passes, while a gap or a change of rate does not. A step may differ by
    10%, as months do. Along a spectrum it may differ by 45%: instruments join their ranges
    roughly, and a lost point still shows as 100%.

    >>> uneven_steps(np.array([0.0, 1, 2, 4, 5])).tolist()
    [3]
    """
    steps = np.diff(x)
    if not steps.size:
        return np.array([], dtype=int)
    steps *= np.sign(np.median(steps))
    if steps.max() < 1.1 * steps.min() or _only_rounded(x, steps, spectral):
        return np.array([], dtype=int)
    window = min(5, len(steps))
    medians = np.sort(sliding_window_view(steps, window), axis=1)[:, (window - 1) // 2]
    usual = medians[np.maximum(np.arange(len(steps)) - window, 0)]
    typical = np.median(steps)
    uneven = np.abs(steps - usual) > (0.45 if spectral else 0.1) * usual
    uneven |= (steps <= 0) | (steps > 3 * typical) | (steps < typical / 3)
    if not spectral and not uneven.any():
        uneven = (steps > 1.25 * typical) | (steps < typical / 1.25)
    found = np.flatnonzero(uneven)
    excess = np.abs(steps[found] - steps.mean()) / (abs(typical) or 1)
    return found[np.argsort(-excess.round(3), kind="stable")] + 1


def _only_rounded(x: Array, steps: Array, spectral: bool) -> bool:
    """Whether the steps differ only because the axis was rounded, as in 0.00, 0.03, 0.07, 0.10."""
    unit = np.ptp(steps)
    if steps.min() <= 0 or abs(np.log10(unit) - round(np.log10(unit))) > 1e-3:
        return False
    if steps.min() < 1.5 * unit:  # steps of 1 and 2: only many long ones are not lost rows
        long = np.mean(steps > 1.5 * unit)
        if long < 0.1 or long * len(steps) < 2.5:
            return False
    return spectral or np.abs(x - np.linspace(x[0], x[-1], len(x))).max() <= unit
