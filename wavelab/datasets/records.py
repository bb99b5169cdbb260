"""What the loaders and the readers return: measurements, with their axis and any credit."""

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Self

import numpy as np

from wavelab._checks import Array

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Recording:
    """One real signal ``y``, at the times ``t``."""

    name: str
    t: Array
    y: Array
    xlabel: str
    ylabel: str
    citation: str
    terms: str

    def __repr__(self) -> str:
        return f"{self.name}: {self.y.size:,} samples\nSource: {self.citation}\nTerms: {self.terms}"


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class Spectra:
    """Curves in the rows of ``X``, measured at the points ``axis``.

    ``Y`` holds one column for each name in ``responses``, and ``labels`` a class for each curve.
    Curves with the same entry in ``groups`` are replicates of one specimen. ``test`` marks the
    rows of a fixed test set. ``clean`` is X without its noise, and ``bands`` the pure spectrum of
    each response or class; only a simulation knows those two. What a set lacks is None.
    """

    name: str
    X: Array
    axis: Array
    xlabel: str
    ylabel: str
    citation: str
    terms: str
    Y: Array | None = None
    responses: tuple[str, ...] = ()
    labels: np.ndarray | None = None
    groups: np.ndarray | None = None
    test: np.ndarray | None = None
    clean: Array | None = None
    bands: Array | None = None

    def rows(self, which: np.ndarray | slice) -> Self:
        """The curves that a mask, a slice or an array of indices picks, with all that is theirs."""
        by_row = {f: getattr(self, f) for f in ("X", "Y", "labels", "groups", "test", "clean")}
        return replace(self, **{f: v[which] for f, v in by_row.items() if v is not None})

    def window(self, low: float, high: float) -> Self:
        """The curves between two values of ``axis``, both included."""
        keep = (low <= self.axis) & (self.axis <= high)
        if not keep.any():
            span = f"{self.axis.min():g} to {self.axis.max():g}"
            raise ValueError(f"no point lies between {low:g} and {high:g}; the axis runs {span}")
        by_point = {f: getattr(self, f) for f in ("X", "axis", "clean", "bands")}
        return replace(self, **{f: v[..., keep] for f, v in by_point.items() if v is not None})

    def split(self) -> tuple[Self, Self]:
        """The fixed training set and test set."""
        if self.test is None:
            raise ValueError(f"{self.name} has no fixed test set; choose curves with `rows`")
        return self.rows(~self.test), self.rows(self.test)

    def __repr__(self) -> str:
        lines = [f"{self.name}: {len(self.X):,} curves of {self.axis.size:,} points"]
        if self.responses:
            lines.append(f"Responses: {', '.join(self.responses)}")
        if self.labels is not None:
            counts = zip(*np.unique(self.labels, return_counts=True), strict=True)
            lines.append(f"Classes: {', '.join(f'{label} ({n})' for label, n in counts)}")
        if self.groups is not None:
            lines.append(f"Specimens: {np.unique(self.groups).size}")
        return "\n".join([*lines, f"Source: {self.citation}", f"Terms: {self.terms}"])


@dataclass(frozen=True, eq=False)
class Signal:
    """A column of a file, in the file's order, with the axis that stood beside it.

    Attributes
    ----------
    name, axis_name : str
        The names of the two columns.
    values : ndarray
        The samples, with NaN for a missing one.
    axis : ndarray
        Their positions: seconds from the first for dates and times, and 0, 1, 2, … if the file has
        no axis.
    times : pandas.Index or None
        The dates or times themselves, if the axis holds such.
    even : bool
        Whether the positions are evenly spaced.
    """

    name: str
    values: Array = field(repr=False)
    axis_name: str
    axis: Array = field(repr=False)
    times: "pd.Index | None" = field(default=None, repr=False)
    even: bool = True

    def to_pandas(self) -> "pd.Series":
        """Index the values by the file's own axis, which the plots of `denoise` then use.

        Returns
        -------
        Series
            Its index holds ``times`` if there are any, and otherwise ``axis``.
        """
        import pandas as pd

        numbers = pd.Index(self.axis, name=self.axis_name, copy=False)
        index = numbers if self.times is None else self.times
        return pd.Series(self.values, index, name=self.name)

    def __repr__(self) -> str:
        along = self.axis_name if self.times is None else self.times.name
        parts = [f"Signal {self.name!r}: {len(self.values):,} samples along {along!r}"]
        if missing := np.isnan(self.values).sum():
            parts.append(f"{missing:,} missing")
        if not self.even:
            parts.append(f"unevenly spaced at {len(np.unique(self.axis)):,} distinct positions")
        return ", ".join(parts)


@dataclass(frozen=True, eq=False)
class Curves:
    """Curves on a common axis, one a row of ``X``, however they lay in the file."""

    X: Array
    axis: Array  #: in the file's order; 0, 1, 2, … if there is none
    Y: Array | None  #: a column for each of ``response_names``
    response_names: tuple[str, ...]
    labels: np.ndarray | None
    groups: np.ndarray | None
    info: dict[str, np.ndarray]  #: everything that the file says of each curve, as text
    known: np.ndarray  #: which curves have all their responses and their label
    axis_name: str = "position"
    covariates: dict[str, Array] = field(default_factory=dict)  #: further predictors, by name

    @property
    def frame(self) -> "pd.DataFrame":
        """``X`` with the axis as its column labels, and then a column for each covariate."""
        import pandas as pd

        points = pd.DataFrame(self.X, columns=pd.Index(self.axis, name=self.axis_name))
        return points.assign(**self.covariates)

    def rows(self, which: np.ndarray | slice) -> Self:
        """The curves that a mask, a slice or an array of indices picks, with all that is theirs."""
        by_row = {f: getattr(self, f) for f in ("X", "Y", "labels", "groups", "known")}
        picked = {f: v[which] for f, v in by_row.items() if v is not None}
        for name in ("info", "covariates"):
            picked[name] = {column: v[which] for column, v in getattr(self, name).items()}
        return replace(self, **picked)

    def split(self) -> tuple[Self, Self]:
        """The curves to fit, and those to predict, whose response is NaN or whose label is None."""
        return self.rows(self.known), self.rows(~self.known)

    def __repr__(self) -> str:
        n, p = self.X.shape
        about = f", with {', '.join(self.info)}" if self.info else ""
        about += "" if self.known.all() else f"; {np.sum(~self.known):,} to predict"
        return f"{n:,} curves of {p:,} points from {self.axis[0]:g} to {self.axis[-1]:g}{about}"
