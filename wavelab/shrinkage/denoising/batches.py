"""Records whose fields are arrays with a row per signal: scale, join and pick their rows."""

from collections.abc import Sequence
from typing import Any, TypeVar

import numpy as np

from wavelab._checks import Array

Rows = TypeVar("Rows", bound=tuple)


def standardise(y: Array) -> tuple[Array, Array]:
    """Each signal about its mean and in units of its range, and those units as a column."""
    scale = np.ptp(y, axis=1, keepdims=True)
    scale[scale == 0] = 1
    scaled = y - y.mean(axis=1, keepdims=True)
    scaled /= scale
    return scaled, scale


def join(parts: Sequence[Rows]) -> Rows:
    """One named tuple with the rows of all. A narrow array is widened by its last column."""
    if len(parts) == 1:
        return parts[0]
    return type(parts[0])(*(_stacked(field) for field in zip(*parts, strict=True)))


def take(part: Rows, rows: Any) -> Rows:
    """A named tuple with some rows of each of its arrays."""
    return type(part)(*(field[rows] for field in part))


def _stacked(arrays: tuple[Any, ...]) -> Any:
    if isinstance(arrays[0], tuple):
        return join(arrays)
    widths = {array.shape[1] for array in arrays if array.ndim == 2}
    if len(widths) > 1:
        arrays = tuple(np.pad(a, [(0, 0), (0, max(widths) - a.shape[1])], "edge") for a in arrays)
    return np.concatenate(arrays)
