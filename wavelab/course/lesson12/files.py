"""Lesson 12: a table that stands in for the student's file."""

import numpy as np
import pandas as pd

from wavelab.datasets import mixtures


def example() -> pd.DataFrame:
    """Simulated spectra of 44 specimens. The protein of the last four is left blank."""
    made = mixtures(44, 64, responses=1, rng=1)
    table = pd.DataFrame(made.X, columns=[f"{x:.1f} nm" for x in made.axis])
    protein = 8 + 6 * np.ravel(np.asarray(made.Y))
    protein[40:] = np.nan
    table.insert(0, "protein", protein.round(2))
    table.insert(0, "sample", [f"S{i + 1}" for i in range(44)])
    return table
