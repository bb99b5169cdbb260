"""Lesson 8: a table that stands in for the student's file."""

from pathlib import Path

import numpy as np
import pandas as pd

from wavelab._checks import Array
from wavelab.classroom.saving import save_table
from wavelab.datasets import Signal


def example() -> pd.DataFrame:
    """A simulated gamma-ray spectrum: counts of three peaks on a falling background."""
    energy = np.arange(200, 1600, 2)
    rate = 120 * np.exp(-energy / 450)
    for place, width, height in (511, 9, 60), (662, 10, 110), (1461, 15, 20):
        rate += height * np.exp(-0.5 * ((energy - place) / width) ** 2)
    return pd.DataFrame({"Energy (keV)": energy, "Counts": np.random.default_rng(0).poisson(rate)})


def save(file: str | Path, recording: Signal, **columns: Array) -> Path:
    """Write the recording and new columns to a CSV file. Students' stored cells call this."""
    axis = recording.to_pandas().index
    names = [axis.name, recording.name, *(f"{recording.name} {c}" for c in columns)]
    table = pd.DataFrame(dict(enumerate([axis, recording.values, *columns.values()])))
    table.columns = names
    return save_table(table, f"{Path(file).stem}-denoised.csv")
