"""Lesson 13: a table that stands in for the student's file."""

import numpy as np
import pandas as pd

from wavelab.datasets import mixture_classes


def example() -> pd.DataFrame:
    """Two simulated scans each of 26 specimens. The variety of the last two is left blank."""
    made = mixture_classes(26, 32, replicates=2, rng=2)
    specimen = np.asarray(made.groups) + 1
    table = pd.DataFrame(made.X, columns=[f"{x:.1f} nm" for x in made.axis])
    table.insert(0, "variety", np.where(specimen > 24, "", np.asarray(made.labels, str)))
    table.insert(0, "sample", [f"S{i}" for i in specimen])
    return table
