"""What `denoise` returns."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import ndtri

from wavelab._checks import Array, real_array
from wavelab.shrinkage.denoising import segments
from wavelab.shrinkage.denoising.bands import error_variance
from wavelab.shrinkage.denoising.coefficients import Noise
from wavelab.shrinkage.denoising.noise import NEGLIGIBLE, whole_counts
from wavelab.shrinkage.denoising.tables import labelled


class Candidate(NamedTuple):
    """One estimate in the mix: it shrinks the finest ``levels`` levels, at t times σ."""

    wavelet: str
    levels: int
    t: float


Weights = dict[Candidate, float]


@dataclass(frozen=True, eq=False, repr=False)
class Denoised:
    """An estimate of the signal, with the choices that led to it. Print it for a summary.

    For a batch, the numbers have one entry per signal, and ``weights`` is their average.

    Attributes:
        data: A copy of the input.
        signal: The estimate, in the shape and units of the input.
        sigma: The standard deviation of the noise, as given or as estimated. If it changes along
            the record, this is its root mean square.
        noise_sd: The standard deviation of the noise in each sample, in the shape of the input.
        noise: The kind of noise, in words.
        sure_share: The share of its variance that is surely noise. The mix removes only that.
        method: The method's name.
        ends: "periodic" or "reflect"; "mixed" for a batch that used both.
        axis: The direction in which the signals run.
        levels: How many levels were shrunk; for the mix, the most that it could choose.
        weights: For the mix, the weight that SURE gave to each (wavelet, levels, t) that it used.
            What is left of 1 went to the data as they are.
        thresholds: For a classical method, the threshold of each level, from coarse to fine.
        level_sigmas: For coloured noise, σ at each of the finest levels, from coarse to fine.
        risk: An unbiased estimate of the mean squared error per sample, or None. It needs a σ
            that you gave, a universal or minimax threshold, a rule without jumps and periodic
            ends. SURE is too low wherever it has also chosen the estimate.
        notes: Any doubts, as sentences.
        labels: What `to_pandas` needs of a pandas input: its index, and its name or columns.
    """

    data: Array
    signal: Array
    sigma: float | Array
    noise_sd: Array
    noise: str
    sure_share: float | Array
    method: str
    ends: str
    axis: int
    levels: int
    weights: Weights = field(default_factory=dict)
    thresholds: Array | None = None
    level_sigmas: Array | None = None
    risk: float | Array | None = None
    notes: tuple[str, ...] = ()
    labels: dict[str, Any] = field(default_factory=dict)

    @property
    def residuals(self) -> Array:
        """What was removed: the data less the estimate."""
        return self.data - self.signal

    def interval(self, level: float = 0.9) -> tuple[Array, Array]:
        """The lower and upper edges of a pointwise band around the mix's estimate.

        On average along the record, about ``level`` of the true values lie inside. That is no
        promise for any one place: the band misses more often at a jump or a narrow peak, and
        knows nothing of a feature that the noise hid.
        """
        if not 0 < real_array(level, "level", ndim=0) < 1:
            raise ValueError(f"level must lie between 0 and 1, as 0.9 does, not {level}")
        if self.method != "mix":
            raise ValueError(f"only the mix has error bars: they would miss {self.method}'s bias")
        f, sd = (np.moveaxis(a, self.axis, -1) for a in (self.signal, self.noise_sd))
        shape, n = f.shape, f.shape[-1]
        f, sd, sigma = f.reshape(-1, n), sd.reshape(-1, n), np.reshape(self.sigma, (-1, 1))
        by_level = sigma if self.level_sigmas is None else self.level_sigmas.reshape(len(f), -1)
        half = np.empty(f.shape)
        for rows in segments.groups(len(f), n):
            half[rows] = _error_sd(f[rows], sd[rows], sigma[rows], by_level[rows], self.levels)
        # A Wiener filter that is told only a share of the noise leaves 1 − share of it in.
        left = (1 - np.reshape(self.sure_share, (-1, 1))) ** 2
        half = np.hypot(np.sqrt(1 - left) * half, np.sqrt(left) * sd)
        half *= ndtri((1 + level) / 2)
        lower, counts = f - half, whole_counts(np.moveaxis(self.data, self.axis, -1).reshape(-1, n))
        np.maximum(lower, 0, out=lower, where=counts[:, None])
        edges = lower, np.add(f, half, out=half)
        lower, upper = (np.moveaxis(edge.reshape(shape), -1, self.axis) for edge in edges)
        return lower, upper

    def to_pandas(self, values: ArrayLike | None = None) -> Any:
        """The estimate as a Series or DataFrame, with the labels of the input if it had any.

        Give ``values`` to label something else of that shape, such as an edge of the band.
        """
        return labelled(self.signal if values is None else values, self.labels)

    def plot(self, index: int | tuple[int, ...] | str | None = None) -> Any:
        """Draw the estimate with its 90% band, the residuals with the noise, and their correlation.

        For a batch, ``index`` picks the signal by position or by name; the default is the first.
        """
        from wavelab.shrinkage.plots import plot_denoised

        return plot_denoised(self, index)

    def __repr__(self) -> str:
        size = " × ".join(f"{length:,}" for length in self.signal.shape)
        lines = {"method": f"{self.method}, on {size} samples", "noise": self.noise}
        lines["sigma"] = _span(self.sigma)
        if np.ptp(self.noise_sd, axis=self.axis).any():
            lines["by sample"] = _span(self.noise_sd)
        if self.level_sigmas is not None:
            lines["by level"] = _by_level(self.level_sigmas)
        if self.weights:
            lines |= _chosen(self.weights)
        if self.thresholds is not None and self.thresholds.size:
            lines["thresholds"] = _by_level(self.thresholds)
        lines["ends"] = self.ends
        if self.risk is not None:
            lines["risk"] = f"{_span(self.risk)} per sample, by SURE"
        rows = [*lines.items(), *(("note", note) for note in self.notes)]
        return "\n".join(f"{name:<11}{text}" for name, text in rows)


def _error_sd(f: Array, sd: Array, sigma: Array, by_level: Array, levels: int) -> Array:
    """The standard error of each estimate, worked out in units of its σ."""
    if levels == 0:
        return sd
    unit = np.maximum(sigma, NEGLIGIBLE * np.ptp(f, axis=1, keepdims=True)) + np.finfo(float).tiny
    sd = sd if np.ptp(sd, axis=1).any() else sd[:, :1]
    v, colour = (np.maximum(np.square(a / unit), NEGLIGIBLE) for a in (sd, by_level[:, ::-1]))
    variance = error_variance((f - f[:, :1]) / unit, Noise(v, colour), levels)
    return sigma * np.sqrt(variance, out=variance)


def _chosen(weights: Weights) -> dict[str, str]:
    share: dict[str, float] = defaultdict(float)
    for candidate, w in weights.items():
        share[candidate.wavelet] += w
    total = sum(share.values())
    share["the data as they are"] = 1 - total
    ranked = sorted(share.items(), key=lambda item: -item[1])
    levels = sum(w * candidate.levels for candidate, w in weights.items())
    t = sum(w * candidate.t for candidate, w in weights.items()) / total
    return {
        "wavelets": ", ".join(f"{name} {w:.0%}" for name, w in ranked if w >= 0.005),
        "on average": f"{levels:.1f} levels shrunk, at a threshold of {t:.1f} sigma",
    }


def _span(values: float | Array) -> str:
    low, high = f"{np.min(values):.4g}", f"{np.max(values):.4g}"
    return low if low == high else f"{low} to {high}"


def _by_level(values: Array) -> str:
    means = values.reshape(-1, values.shape[-1]).mean(axis=0)
    return ", ".join(f"{value:.3g}" for value in means) + " (coarse to fine)"
