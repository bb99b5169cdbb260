"""Read a folder, or a list of files, with one curve in each file."""

import os
import re
from pathlib import Path
from typing import Any

import numpy as np

from wavelab._columns import ROUNDING
from wavelab._spacing import require_even
from wavelab.datasets.files.axes import UNCHECKED
from wavelab.datasets.files.signal import read_signal
from wavelab.datasets.files.table import MAX_CELLS
from wavelab.datasets.files.text import Rows
from wavelab.datasets.records import Curves, Signal


def is_collection(file: Any) -> bool:
    if isinstance(file, str | os.PathLike):
        return Path(file).expanduser().is_dir()
    return isinstance(file, list | tuple)


def read_collection(
    files: Any,
    column: str | int | None,
    x: str | int | bool | None,
    rows: Rows | None,
    sheet: str | None,
    decimal: str | None,
    check_spacing: bool,
) -> Curves:
    """The curves, which must share one axis. The arguments are those of `read_curves`."""
    paths = _paths(files)
    axis: dict[str, Any] = {"check_spacing": False} if x is False else {"x": x, "uneven": True}
    curves: list[np.ndarray] = []
    for path in paths:
        try:
            signal = read_signal(path, column, rows=rows, sheet=sheet, decimal=decimal, **axis)
        except ValueError as error:
            raise ValueError(
                f"{path}: {error}. To leave a file out, give a list of files"
            ) from None
        if not curves:
            first = signal
            if len(paths) * len(first.values) > MAX_CELLS:
                raise ValueError(f"the files are larger than the limit of {MAX_CELLS:,} cells")
        _require_alike(signal, path, first, paths[0])
        curves.append(signal.values)
    if check_spacing:
        place, shown = (lambda i: f"point {i + 1} of {paths[0]}"), first.axis.item
        require_even(first.axis, place, shown, UNCHECKED, spectral=True)
    distinct = len({path.name for path in paths}) == len(paths)
    info = {"file": np.array([path.name if distinct else str(path) for path in paths])}
    known = np.ones(len(paths), bool)
    name = first.axis_name if not re.fullmatch(r"column \d+", first.axis_name) else "position"
    return Curves(np.array(curves), first.axis, None, (), None, None, info, known, name)


def _paths(files: Any) -> list[Path]:
    """A list as it is, or a folder's visible files, with "scan 2" before "scan 10"."""

    def by_number(path: Path) -> str:
        return re.sub(r"\d+", lambda digits: digits[0].zfill(20), path.name)

    if isinstance(files, list | tuple):
        if not all(isinstance(file, str | os.PathLike) for file in files):
            raise ValueError("a list must hold the paths of files; give numbers as a DataFrame")
        paths = [Path(file) for file in files]
    else:
        found = sorted(Path(files).expanduser().iterdir())
        visible = [path for path in found if path.is_file() and path.name[0] not in ".~"]
        paths = sorted(visible, key=by_number)
    if not paths:
        raise ValueError(f"there are no files in {files}")
    return paths


def _require_alike(signal: Signal, path: Path, first: Signal, first_path: Path) -> None:
    """Refuse a curve with a missing sample, or with other positions than the first curve's."""
    for i in np.flatnonzero(np.isnan(signal.values))[:1]:
        raise ValueError(
            f"{path} has no value at {signal.axis[i]:g}; mend it, or give a list of the other files"
        )
    tolerance = ROUNDING * np.median(abs(np.diff(first.axis)))
    if len(signal.axis) != len(first.axis):
        fault = f"has {len(signal.axis):,} points, but {first_path} has {len(first.axis):,}"
    elif (apart := abs(signal.axis - first.axis)).max() > tolerance:
        i = apart.argmax()
        fault = f"has a point at {signal.axis[i]:g} where {first_path} has {first.axis[i]:g}"
    else:
        return
    raise ValueError(
        f"{path} {fault}. Resample the curves to one axis, or give a list of those that share one"
    )
