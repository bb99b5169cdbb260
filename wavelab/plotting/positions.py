"""A horizontal axis in the data's own units: numbers, dates or durations."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.dates import AutoDateLocator, ConciseDateFormatter, date2num

from wavelab._checks import Array

_SECONDS_IN = {"days": 86_400, "hours": 3_600, "minutes": 60, "seconds": 1}


@dataclass(frozen=True)
class Axis:
    """Positions as the numbers that marks take, with the label of their axis."""

    values: Array
    label: str
    dates: bool = False

    def apply(self, ax: Axes) -> None:
        """Write a drawn panel's ticks as dates, or let numbers that fall run from right to left."""
        if self.dates:
            locator = AutoDateLocator(minticks=3, maxticks=7)
            ax.xaxis.set_major_locator(locator)
            ax.xaxis.set_major_formatter(ConciseDateFormatter(locator))
        elif len(self.values) > 1 and np.all(np.diff(self.values) < 0):  # as wavenumbers do
            ax.invert_xaxis()


def axis_of(positions: Any, name: object = None) -> Axis:
    """Turn an array or a pandas index into an `Axis`.

    Parameters
    ----------
    positions : array_like or pandas.Index
        Numbers, dates, periods or durations. Anything else, such as names, is counted from 0.
    name : optional
        What the positions are called.

    Returns
    -------
    Axis
        Durations are in the largest unit of which they span at least two.

    Examples
    --------
    >>> axis = axis_of(np.array([0, 90, 180], "timedelta64[m]"))
    >>> axis.label, axis.values.tolist()
    ('time (hours)', [0.0, 1.5, 3.0])
    """
    import pandas as pd

    index = pd.Index(positions)
    if isinstance(index, pd.PeriodIndex):
        index = index.to_timestamp()
    if index.inferred_type in ("date", "datetime"):
        index = pd.to_datetime(index, utc=True)
    if index.dtype.kind == "M":
        zone = f" ({index.tz})" if index.tz else ""
        return Axis(date2num(index.tz_localize(None)), f"{name or 'date'}{zone}", dates=True)
    if index.dtype.kind == "m":
        seconds = index.total_seconds().to_numpy()
        unit = next(
            (u for u, size in _SECONDS_IN.items() if np.ptp(seconds) >= 2 * size), "seconds"
        )
        return Axis(seconds / _SECONDS_IN[unit], f"{name or 'time'} ({unit})")
    if index.dtype.kind in "iuf":
        unnamed = "sample" if isinstance(index, pd.RangeIndex) else "x"
        return Axis(index.to_numpy(float), str(name or unnamed))
    return Axis(np.arange(len(index), dtype=float), "sample")
