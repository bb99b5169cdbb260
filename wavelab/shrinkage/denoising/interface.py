"""`denoise`: check the input, work through the signals, and gather the result."""

from collections import Counter
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from wavelab._checks import Array, non_negative, signal_array
from wavelab._progress import progress_bar
from wavelab.shrinkage.denoising import segments
from wavelab.shrinkage.denoising.classical import CLASSICAL, FIXED
from wavelab.shrinkage.denoising.colour import SHORTEST_COLOURED
from wavelab.shrinkage.denoising.estimates import Estimates, Settings, estimate
from wavelab.shrinkage.denoising.plain import WAVELETS, thresholds
from wavelab.shrinkage.denoising.result import Candidate, Denoised
from wavelab.shrinkage.denoising.tables import labels_of, signal_axis
from wavelab.shrinkage.rules import Rule, as_rule, soft
from wavelab.wavelets import level_slices

METHODS = ("mix", *CLASSICAL)


def denoise(
    y: ArrayLike,
    method: str = "mix",
    *,
    sigma: ArrayLike | None = None,
    noise: str = "auto",
    axis: int | None = None,
    wavelet: str | None = None,
    levels: int | None = None,
    rule: Rule | str | None = None,
    ends: str | None = None,
    progress: bool | None = None,
) -> Denoised:
    """Estimate f from y = f + noise. With no options, the data make every choice.

    Args:
        y: Evenly spaced samples, of any length. Each signal of a batch is treated on its own.
        method: "mix" is translation-invariant, and lets SURE weigh wavelets, depths and
            thresholds. The classical methods shrink one orthogonal transform: "sureshrink" with a
            hybrid threshold per level, "stein" with one that minimises SURE over all levels,
            "universal" and "minimax" with one that depends only on the length.
        sigma: The standard deviation of independent noise: a number, one per signal or, for the
            mix, one per sample. Estimated if not given.
        noise: "auto" finds whether the noise is white, coloured, changing in level, or that of
            counts; a classical method takes it to be white. "white" insists on white and steady
            noise. "coloured" insists on a σ for each level, from at least 128 samples.
        axis: The direction in which the signals run: by default the last, but down the columns of
            a DataFrame that has named channels or is indexed by time.
        wavelet: An orthogonal wavelet. By default the mix uses four, and the others sym8.
        levels: How many levels to shrink; for the mix, the most that it may choose.
        rule: The shrinkage rule for "universal" and "minimax"; soft by default.
        ends: "periodic" or "reflect". By default the mix chooses, and the others are periodic.
        progress: Whether to show a progress bar. By default a batch does after five seconds.

    >>> f = np.repeat([0.0, 8.0, 3.0], 300)
    >>> result = denoise(f + np.random.default_rng(0).normal(size=900))
    >>> print(result.sigma.round(1), np.mean((result.signal - f) ** 2) < 0.05)
    1.0 True
    """
    data = signal_array(y, "y").copy()
    axis = signal_axis(y, data.shape, axis)
    n = data.shape[axis]
    method = _one_of(method, "method", METHODS)
    noise = _one_of(noise, "noise", ("auto", "white", "coloured", "colored"))
    noise = noise.replace("colored", "coloured")
    if noise == "coloured" and sigma is not None:
        raise ValueError("sigma describes white noise; leave it out with noise='coloured'")
    if noise == "coloured" and n < SHORTEST_COLOURED:
        raise ValueError(
            f"noise='coloured' needs at least {SHORTEST_COLOURED} samples, but y has {n}"
        )
    if rule is not None and method not in FIXED:
        raise ValueError(f"{method!r} has its own rule; give a rule to 'universal' or 'minimax'")
    depth = len(level_slices(n, "sym8" if wavelet is None else wavelet, levels)) - 1
    if method == "mix" and levels is None:
        depth = max(1, n.bit_length() - 2)
    settings = Settings(
        method,
        "white" if noise == "auto" and method != "mix" else noise,
        (wavelet,) if wavelet else WAVELETS if method == "mix" else ("sym8",),
        depth,
        soft if rule is None else as_rule(rule),
        None if ends is None else _one_of(ends, "ends", ("periodic", "reflect")),
        data.size > segments.LONG,
    )
    sigmas = None if sigma is None else _sigma_rows(sigma, data.shape, axis, method)

    rows, parts = np.moveaxis(data, axis, -1).reshape(-1, n), []
    with progress_bar(len(rows), "signal", progress if data.ndim > 1 else False) as bar:
        for group in segments.groups(len(rows), n, 4 * segments.LONG):
            given = None if sigmas is None else sigmas[group]
            parts.append(estimate(np.ascontiguousarray(rows[group]), given, settings))
            bar.update(len(parts[-1].f))

    return _gather(parts, data, axis, settings, labels_of(y))


def _gather(
    parts: list[Estimates], data: Array, axis: int, settings: Settings, labels: dict[str, Any]
) -> Denoised:
    """One result, in the shape of the data, from the estimates for runs of signals."""
    *batch, n = shape = np.moveaxis(data, axis, -1).shape
    count = data.size // n

    def joined(name: str) -> Array:
        arrays = [getattr(part, name) for part in parts]
        width = max(array.shape[1] for array in arrays)
        wide = [np.broadcast_to(array, (len(array), width)) for array in arrays]
        return (np.concatenate(wide) if len(wide) > 1 else arrays[0]).reshape(*batch, width)

    def along_axis(name: str) -> Array:
        array = joined(name)
        array = array if array.shape == shape else np.broadcast_to(array, shape)
        return np.moveaxis(array, -1, axis)

    def tally(name: str) -> tuple[str, ...]:
        counts = Counter(text for part in parts for text in getattr(part, name))
        return tuple(
            f"{k} of {count} signals: {text}" if batch else text for text, k in counts.items()
        )

    sigma, colour, risk = joined("sigma"), joined("colour"), joined("risk")[..., 0]
    kinds, reflected = {kind for part in parts for kind in part.kinds}, joined("reflected")
    weights = sum(part.weights for part in parts) / count
    return Denoised(
        data=data,
        signal=along_axis("f"),
        sigma=sigma[..., 0][()],
        noise_sd=along_axis("sd"),
        noise=kinds.pop() if len(kinds) == 1 else "; ".join(tally("kinds")),
        sure_share=joined("sure")[..., 0][()],
        method=settings.method,
        ends="reflect" if reflected.all() else "mixed" if reflected.any() else "periodic",
        axis=axis,
        levels=settings.levels,
        weights=_by_candidate(weights, settings.wavelets, n),
        thresholds=None if settings.method == "mix" else joined("thresholds"),
        level_sigmas=sigma * np.sqrt(colour[..., ::-1]) if np.any(colour != 1) else None,
        risk=None if np.isnan(risk).any() else risk[()],
        notes=tally("notes"),
        labels=labels,
    )


def _one_of(value: str, name: str, allowed: tuple[str, ...]) -> str:
    if not isinstance(value, str) or value.lower() not in allowed:
        raise ValueError(f"{name} must be one of {', '.join(map(repr, allowed))}, not {value!r}")
    return value.lower()


def _sigma_rows(sigma: ArrayLike, shape: tuple[int, ...], axis: int, method: str) -> Array:
    """σ with a row per signal, and either one column or one per sample."""
    sigma = non_negative(sigma, "sigma")
    n, batch = shape[axis], shape[:axis] + shape[axis + 1 :]
    if sigma.shape in ((), batch):
        return np.broadcast_to(sigma, batch).reshape(-1, 1)
    if sigma.shape not in (shape, (n,)):
        raise ValueError(
            f"sigma must be a number, one per signal or one per sample, but its shape is "
            f"{sigma.shape} and that of y is {shape}"
        )
    if method != "mix":
        raise ValueError(f"{method!r} takes one sigma per signal; the mix takes one per sample")
    last = np.moveaxis(sigma, axis, -1) if sigma.shape == shape else sigma
    return np.broadcast_to(last, (*batch, n)).reshape(-1, n)


def _by_candidate(w: Array, wavelets: tuple[str, ...], n: int) -> dict[Candidate, float]:
    """The weights that are not 0, heaviest first."""
    ts = thresholds(n)
    used = sorted(np.argwhere(w > 0).tolist(), key=lambda index: -w[tuple(index)])
    return {Candidate(wavelets[i], j + 1, ts[k]): float(w[k, i, j]) for k, i, j in used}
