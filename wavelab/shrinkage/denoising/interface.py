"""`denoise`: check the input, work through the signals, and gather the result."""

from __future__ import annotations

from collections import Counter
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from wavelab._checks import Array, non_negative, signal_array
from wavelab._progress import progress_bar
from wavelab.shrinkage.denoising import segments
from wavelab.shrinkage.denoising.batches import join
from wavelab.shrinkage.denoising.classical import CLASSICAL, FIXED
from wavelab.shrinkage.denoising.estimates import Estimates, estimate
from wavelab.shrinkage.denoising.methods import Settings
from wavelab.shrinkage.denoising.noise.variances import MIN_LENGTH
from wavelab.shrinkage.denoising.notes import noise_names, notes
from wavelab.shrinkage.denoising.plain import WAVELETS, thresholds
from wavelab.shrinkage.denoising.positions import Positions, checked_positions
from wavelab.shrinkage.denoising.result import Candidate, Denoised
from wavelab.shrinkage.denoising.tables import labels_of, signal_axis
from wavelab.shrinkage.rules import Rule, as_rule, soft
from wavelab.wavelets import level_slices

METHODS = ("mix", *CLASSICAL)
# For each value of `noise`: the models that it insists on, and those that the mix may add.
_MODELS: dict[str, tuple[set[str], set[str]]] = {
    "auto": (set(), {"poisson", "heteroscedastic", "coloured"}),
    "white": (set(), set()),
    "heteroscedastic": ({"heteroscedastic"}, {"coloured"}),
    "poisson": ({"poisson"}, set()),
    "coloured": ({"coloured"}, {"heteroscedastic"}),
}
NOISE_MODELS = tuple(_MODELS)


def denoise(
    y: ArrayLike,
    method: str = "mix",
    *,
    x: ArrayLike | None = None,
    sigma: ArrayLike | None = None,
    noise: str = "auto",
    robust: bool = False,
    axis: int | None = None,
    wavelet: str | None = None,
    levels: int | None = None,
    rule: Rule | str | None = None,
    ends: str | None = None,
    progress: bool | None = None,
) -> Denoised:
    """Estimate a signal f from noisy samples y = f + noise, by wavelet shrinkage.

    With no options, the model and the size of the noise, the wavelets, the depth and the thresholds
    are all chosen from the data.

    Parameters
    ----------
    y : array_like of shape (n,) or (..., n)
        The samples, of any length, as an array, a Series or a DataFrame. NaN is a missing sample,
        which is filled in. Each signal of a batch is treated on its own.
    method : str, default "mix"
        The estimator. "mix" is translation-invariant, and lets SURE weigh wavelets, depths and
        thresholds. The classical methods shrink one orthogonal transform: "universal" (VisuShrink)
        and "minimax" [1]_, "sureshrink" and "stein" [2]_, "ebayes" [3]_ and "blockjs" [4]_.
    x : array_like of shape (n,), optional
        The position of each sample, as numbers or times. They may be uneven, tied or unsorted.
        By default the samples are evenly spaced.
    sigma : float or array_like, optional
        The standard deviation of independent noise: a number, one per signal or, for the mix, one
        per sample. By default it is estimated.
    noise : {"auto", "white", "heteroscedastic", "poisson", "coloured"}, default "auto"
        The model of the noise. With "auto" the mix chooses, and a classical method takes "white".
        "heteroscedastic" and "coloured" need 128 samples. "heteroscedastic" and "poisson" need
        the mix.
    robust : bool, default False
        Whether to find isolated outliers, and treat them as missing. A true peak that is one or
        two samples wide, with no sloping sides, may be removed too.
    axis : int, optional
        The direction in which the signals run: by default the last, but down the columns of a
        DataFrame that has named channels or is indexed by time.
    wavelet : str, optional
        An orthogonal wavelet. By default the mix uses four, and the others "sym8".
    levels : int, optional
        How many levels to shrink. By default a classical method takes the depth of `dwt`. For the
        mix it is the most that may be chosen, by default ⌊log₂ n⌋ − 1.
    rule : Rule or str, optional
        The shrinkage rule for "universal" and "minimax". By default it is soft thresholding.
    ends : {"periodic", "reflect"}, optional
        The boundary handling. By default the mix chooses, and the others are periodic.
    progress : bool, optional
        Whether to show a progress bar. By default a batch shows one after five seconds.

    Returns
    -------
    Denoised
        The estimate as ``signal``, in the shape and order of y. Print the result to see what was
        chosen. ``plot()``, ``plot_coefficients()`` and ``plot_mra()`` draw it. For the mix,
        ``interval()`` gives a confidence band.

    See Also
    --------
    denoise_image : The denoiser for images. Here a matrix is a batch of signals.

    Notes
    -----
    Every method transforms the data, shrinks the details, and inverts the transform. For a
    classical method the estimate is Wᵀη(Wy), where W is the matrix of `dwt` and η is the rule.
    `wavelab.shrinkage.plain_mix` states the steps of the mix.

    The noise is estimated first. With ``noise="auto"``, the mix tests for Poisson, then for
    heteroscedastic and for coloured noise. It adopts either of the last two only if the signal's
    variance is also larger than the noise's. Otherwise it removes white noise, and a note in the
    result names the option. ``help(wavelab.shrinkage.denoising.noise)`` gives the tests.

    Lesson 8 derives the mix, and lesson 17 the models of the noise.

    References
    ----------
    .. [1] Donoho and Johnstone (1994), Ideal spatial adaptation by wavelet shrinkage. Biometrika.
    .. [2] Donoho and Johnstone (1995), Adapting to unknown smoothness via wavelet shrinkage. JASA.
    .. [3] Johnstone and Silverman (2005), Empirical Bayes selection of wavelet thresholds.
       Annals of Statistics.
    .. [4] Cai (1999), Adaptive wavelet estimation: a block thresholding and oracle inequality
       approach. Annals of Statistics.

    Examples
    --------
    >>> f = np.repeat([0.0, 8.0, 3.0], 300)
    >>> y = f + np.random.default_rng(0).normal(size=900)
    >>> result = denoise(y)
    >>> print(result.sigma.round(1), np.mean((result.signal - f) ** 2) < 0.05)
    1.0 True

    A record with a gap and an outlier:

    >>> y[100:120], y[450] = np.nan, 40
    >>> result = denoise(y, robust=True)
    >>> print(len(result.missing), 450 in result.outliers, result.signal[450].round())
    20 True 8.0
    """
    if np.ndim(method) > 0:
        raise ValueError(
            "the second argument is the method, but it holds an array. For samples y at the "
            "positions x, call denoise(y, x=x)"
        )
    data = _samples(y)
    axis = signal_axis(y, data.shape, axis, check_steps=x is None)
    n = data.shape[axis]
    method = _one_of(method, "method", METHODS)
    given_x = None if x is None else checked_positions(x, n)
    positions = Positions.of(given_x)
    rows = np.moveaxis(data, axis, -1).reshape(-1, n)[:, positions.order]
    observed = np.sum(~np.isnan(rows), axis=1)
    if not observed.all():
        which = f"signal {observed.argmin()} of y" if data.ndim > 1 else "y"
        raise ValueError(f"every sample of {which} is missing (NaN)")

    if robust not in (True, False):
        raise ValueError(f"robust must be True or False, not {robust!r}")
    if rule is not None and method not in FIXED:
        raise ValueError(f"{method!r} has its own rule; give a rule to 'universal' or 'minimax'")
    depth = len(level_slices(n, "sym8" if wavelet is None else wavelet, levels)) - 1
    if method == "mix" and levels is None:
        depth = max(1, n.bit_length() - 2)
    asked, allowed = _MODELS[_noise_model(noise, method, sigma, rows, observed.min())]
    default_wavelets = WAVELETS if method == "mix" else ("sym8",)
    settings = Settings(
        method=method,
        asked=frozenset(asked),
        allowed=frozenset(allowed if method == "mix" else ()),
        robust=bool(robust),
        wavelets=(wavelet,) if wavelet else default_wavelets,
        levels=depth,
        rule=soft if rule is None else as_rule(rule),
        ends=None if ends is None else _one_of(ends, "ends", ("periodic", "reflect")),
        many=data.size > segments.LONG,
    )
    sigmas = None if sigma is None else _sigma_rows(sigma, data.shape, axis, method)
    if sigmas is not None and sigmas.shape[1] > 1:
        sigmas = sigmas[:, positions.order]

    parts = []
    with progress_bar(len(rows), "signal", progress if data.ndim > 1 else False) as bar:
        for group in segments.groups(len(rows), n, 4 * segments.LONG):
            given = None if sigmas is None else sigmas[group]
            parts.append(
                estimate(np.ascontiguousarray(rows[group]), positions.uneven, given, settings)
            )
            bar.update(len(parts[-1].sd))
    found = join(parts)
    remarks = notes(found, observed, sigma is None, settings)
    return _result(found, data, axis, given_x, positions, settings, remarks, labels_of(y))


def _result(
    found: Estimates,
    data: Array,
    axis: int,
    x: np.ndarray | None,
    positions: Positions,
    settings: Settings,
    remarks: Counter[str],
    labels: dict[str, Any],
) -> Denoised:
    """The estimates of the sorted rows, put back in the shape and the order of the data."""
    *batch, n = shape = np.moveaxis(data, axis, -1).shape
    shrunk, colour = found.shrunk, found.fit.colour

    def per_signal(values: Array) -> Any:
        return values.reshape((*batch, *values.shape[1:]))[()]

    def per_sample(values: np.ndarray) -> Array:
        values = per_signal(positions.restore(values))
        values = values if values.shape == shape else np.broadcast_to(values, shape)
        return np.moveaxis(values, -1, axis)

    def tally(counts: Counter[str]) -> tuple[str, ...]:
        return tuple(
            f"{k} of {len(shrunk.f)} signals: {text}" if batch else text
            for text, k in counts.items()
        )

    def places(mask: np.ndarray) -> np.ndarray:
        return np.argwhere(mask) if batch else np.flatnonzero(mask)

    sigma = np.hypot.reduce(found.sd, axis=1) / np.sqrt(found.sd.shape[1])
    level_sigmas = sigma[:, None] * np.sqrt(colour[:, ::-1])
    names, is_mix = Counter(noise_names(found.fit)), settings.method == "mix"
    wavelet_share = (1 - shrunk.spline_weight)[:, None, None, None]
    if shrunk.reflected.all():
        ends = "reflect"
    else:
        ends = "mixed" if shrunk.reflected.any() else "periodic"
    return Denoised(
        data=data,
        signal=per_sample(shrunk.f),
        sigma=per_signal(sigma),
        sigma_bound=per_signal(sigma * np.sqrt(found.fit.bound_ratio)),
        noise_sd=per_sample(found.sd),
        noise=next(iter(names)) if len(names) == 1 else "; ".join(tally(names)),
        method=settings.method,
        ends=ends,
        axis=axis,
        levels=settings.levels,
        x=x,
        missing=places(np.isnan(data)),
        outliers=places(per_sample(found.outliers)),
        wavelet=None if is_mix else settings.wavelets[0],
        weights=_by_candidate(np.mean(wavelet_share * shrunk.weights, 0), settings.wavelets, n),
        spline_weight=float(shrunk.spline_weight.mean()),
        thresholds=None if is_mix else per_signal(shrunk.thresholds),
        level_sigmas=per_signal(level_sigmas) if np.any(colour != 1) else None,
        risk=None if np.isnan(shrunk.risk).any() else per_signal(shrunk.risk),
        notes=tally(remarks),
        labels=labels,
    )


def _samples(y: Any) -> Array:
    """A copy of y as floats, with NaN for each missing or masked sample."""
    if isinstance(y, np.ma.MaskedArray) and y.dtype.kind in "biuf":
        y = np.where(np.ma.getmaskarray(y), np.nan, y.data)
    values = np.asarray(y)
    if labels_of(y) and values.dtype == object:  # pandas has its own marks for a missing value
        values = np.where(y.isna(), np.nan, values)
    missing = values != values
    data = signal_array(np.where(missing, 0, values) if np.any(missing) else values, "y").copy()
    data[missing] = np.nan
    return data


def _noise_model(noise: str, method: str, sigma: Any, rows: Array, observed: int) -> str:
    """The name of the model that was asked for, if the other options and the data allow it."""
    noise = _one_of("coloured" if str(noise).lower() == "colored" else noise, "noise", NOISE_MODELS)
    if noise in ("auto", "white"):
        return noise
    if sigma is not None:
        raise ValueError(f"sigma states what the noise is; leave it out with noise={noise!r}")
    if noise != "coloured" and method != "mix":
        raise ValueError(f"{method!r} uses one sigma per level; only the mix takes noise={noise!r}")
    if noise == "poisson" and np.nanmin(rows) < 0:
        raise ValueError(f"noise='poisson' needs counts, but y holds {np.nanmin(rows):g}")
    if noise != "poisson" and observed < MIN_LENGTH:
        raise ValueError(
            f"noise={noise!r} needs at least {MIN_LENGTH} samples, but y has {observed}"
        )
    return noise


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
