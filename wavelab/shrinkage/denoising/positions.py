"""The positions x of the samples: their order, their ties, and whether their steps are even."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from wavelab._checks import Array, real_array
from wavelab._spacing import uneven_steps


class Positions(NamedTuple):
    """How to read the samples of a record in the order of their positions."""

    order: NDArray[np.intp] | slice  # y[order] is sorted by position
    uneven: Array | None  # the sorted positions, from 0 to 1; None if their steps are even

    @classmethod
    def of(cls, x: np.ndarray | None) -> "Positions":
        """From checked positions. None means that the samples are in order and evenly spaced."""
        if x is None or len(x) == 1:
            return cls(slice(None), None)
        numbers = x if x.dtype.kind == "f" else (x - x.min()).astype(float)
        order: NDArray[np.intp] | slice = slice(None, None, 1 if numbers[0] < numbers[-1] else -1)
        if not np.all(np.diff(numbers[order]) > 0):
            # Tied samples are shuffled: a table that is sorted by y too would hide their noise.
            shuffled = np.random.default_rng(0).permutation(len(x))
            order = shuffled[np.argsort(numbers[shuffled], kind="stable")]
        numbers = numbers[order]
        if np.all(np.diff(numbers) > 0) and not uneven_steps(numbers).size:
            return cls(slice(None) if isinstance(order, slice) else order, None)
        return cls(order, (numbers - numbers[0]) / (numbers[-1] - numbers[0]))

    def restore(self, values: Array) -> Array:
        """Put sorted columns back in the order given. One column stands for all, and stays."""
        if values.shape[-1] == 1:
            return values
        return values[..., self.order if isinstance(self.order, slice) else np.argsort(self.order)]


def checked_positions(x: Any, n: int) -> np.ndarray:
    """A copy of x as floats, dates or durations, or an error that says what is wrong with it."""
    values = np.array(x.tz_convert(None) if getattr(x, "tz", None) else x)
    if values.dtype == object and values.ndim == 1:  # perhaps dates, periods, or times in a zone
        import pandas as pd

        index = pd.Index(values)
        if isinstance(index, pd.PeriodIndex):
            index = index.to_timestamp()
        if index.inferred_type in ("date", "datetime", "datetime64"):
            index = pd.to_datetime(index, utc=True).tz_localize(None)
        values = index.to_numpy()
    if values.shape != (n,):
        raise ValueError(
            f"x must hold one position for each of the {n:,} samples, "
            f"but its shape is {values.shape}"
        )
    if values.dtype.kind not in "mM":
        values = real_array(values, "x")
    elif np.isnat(values).any():
        raise ValueError(f"x holds NaT at position {np.isnat(values).argmax()}")
    if n > 1 and values.min() == values.max():
        raise ValueError(f"every position in x is {values[0]}, so the samples form no signal")
    return values


def average_ties(values: Array, x: Array) -> Array:
    """Give the columns that share a sorted position their mean."""
    starts = np.flatnonzero(np.diff(x, prepend=-np.inf))
    sizes = np.diff(starts, append=len(x))
    return (np.add.reduceat(values, starts, axis=1) / sizes).repeat(sizes, axis=1)
