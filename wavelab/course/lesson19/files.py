"""Lesson 19: a table that stands in for the student's file."""

import pandas as pd

from wavelab.datasets import mixture_classes


def example() -> pd.DataFrame:
    """Two simulated scans of each of 30 specimens, of three kinds that the table does not name."""
    spectra = mixture_classes(30, points=141, replicates=2, separation=8, rng=0)
    table = pd.DataFrame(spectra.X.round(4), columns=spectra.axis.round().astype(int))
    table.insert(0, "sample", [f"S{1 + row // 2:02}" for row in range(len(table))])
    return table
