"""Which way the signals of an array or a pandas table run, and the table's labels."""

import sys
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from wavelab._checks import whole_number
from wavelab._spacing import require_even_index

_TIMES = ("datetime64", "datetime", "date", "time", "timedelta64", "timedelta", "period")


def labels_of(y: Any) -> dict[str, Any]:
    """The index of a Series or DataFrame, with its name or its columns. An array has none."""
    pd = sys.modules.get("pandas")  # if it was never imported, y is not its work
    if pd and isinstance(y, pd.Series):
        return {"index": y.index, "name": y.name}
    if pd and isinstance(y, pd.DataFrame):
        return {"index": y.index, "columns": y.columns}
    return {}


def labelled(values: ArrayLike, labels: dict[str, Any]) -> Any:
    """A Series or a DataFrame of these values."""
    import pandas as pd

    return (pd.Series if np.ndim(values) == 1 else pd.DataFrame)(values, copy=True, **labels)


def signal_axis(y: Any, shape: tuple[int, ...], axis: int | None, check_steps: bool) -> int:
    """The axis to denoise along, counted from 0. Its labels may have to be evenly spaced."""
    labels = labels_of(y)
    if axis is None:
        axis = _table_axis(y) if "columns" in labels else -1
    axis = whole_number(axis, "axis", -len(shape), len(shape) - 1) % len(shape)
    if shape[axis] == 1 < max(shape):
        raise ValueError(
            f"y has shape {shape}, so along axis {axis} each signal would be a single sample; "
            "give another axis, or for a column of samples pass y.ravel()"
        )
    if labels and check_steps:
        index = y.axes[axis]
        # A spectrometer joins its ranges with rough steps. Times have no such excuse.
        spectral = axis == 1 and index.inferred_type not in _TIMES
        remedy = f", or give x=y.{'columns' if axis else 'index'}"
        require_even_index(index, "y", spectral=spectral, remedy=remedy)
    return axis


def _table_axis(table: Any) -> int:
    """Signals run along times, and never along names."""
    index, columns = (_kind(labels) for labels in table.axes)
    rows, width = table.shape
    if 1 in table.shape:
        return int(rows == 1)
    if (index == "times") != (columns == "times"):
        return int(columns == "times")
    if columns == "names" != index and rows > width:  # a wide table may be spectra: x1, x2, …
        return 0
    if index == "names" != columns and width > rows:
        return 1
    raise ValueError(
        f"this table of {rows:,} rows and {width:,} columns could be read both ways: give axis=0 "
        "if each column is a signal, or axis=1 if each row is"
    )


def _kind(labels: Any) -> str:
    import pandas as pd

    if labels.inferred_type in _TIMES or str(labels.name).lower() in ("t", "time"):
        return "times"
    numbers = labels.nlevels == 1 and pd.to_numeric(labels, errors="coerce").notna().all()
    return "numbers" if numbers else "names"
