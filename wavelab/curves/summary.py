"""What `WaveletRegressor` keeps of its searches, and how it averages them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from wavelab._checks import Array
from wavelab.curves.basis import Design
from wavelab.selection import Diagnostics, Problem, SampledPosterior
from wavelab.selection.diagnostics import diagnose
from wavelab.selection.prediction import Component, components, mixture_interval

MODELS, DRAWS = 128, 8  # kept for bands and intervals: models, and draws from each
TRACE = 1000  # points kept of each trace


@dataclass(frozen=True, eq=False)
class Summary:
    """One response's posterior, from one search or an average of searches."""

    curve: Array  # the mean coefficient curve
    deviations: Array  # posterior draws of the curve, less the mean of their own search
    sigma: Array  # the noise's standard deviation in each draw
    residuals: Array  # studentised, for each specimen
    iterations: int
    steps: np.ndarray  # the steps at which the traces were kept
    log_posterior: Array  # this and the rest have a row per chain
    size: Array
    inclusion: Array  # over level and wavelength
    acceptance: Array

    @cached_property
    def diagnostics(self) -> Diagnostics:
        """Whether the chains agree."""
        series = {"log posterior": self.log_posterior, "model size": self.size}
        return diagnose(series, self.acceptance, self.inclusion)

    def band(self, level: float) -> Array:
        """The two edges of a pointwise credible band for the curve."""
        return self.curve + np.quantile(self.deviations, [(1 - level) / 2, (1 + level) / 2], axis=0)

    def std(self, X: Array) -> Array:
        """The predictive standard deviation for each centred curve."""
        return np.sqrt(np.mean((X @ self.deviations.T) ** 2 + self._spread**2, axis=1))

    def interval(self, X: Array, level: float) -> Array:
        """The two ends of a predictive interval for each centred curve."""
        weights = np.full(len(self.sigma), 1 / len(self.sigma))
        centres = X @ (self.curve + self.deviations).T
        return mixture_interval(weights, centres, self._spread, np.inf, level)

    @property
    def _spread(self) -> Array:
        """The noise and the intercept's error together, in each draw."""
        return self.sigma * np.sqrt(1 + 1 / len(self.residuals))


def summarise(
    posterior: SampledPosterior,
    design: Design,
    shift: int,
    specimens: int,
    models: int,
    rng: np.random.Generator,
) -> list[Summary]:
    """A summary for each response of one search, with draws from so many of its models."""
    problem, search, mean = posterior.problem, posterior.search, posterior.average().B
    parts = components(problem, search.thinned(models), np.full(models, 1 / models))
    B, sigma = map(
        np.concatenate, zip(*(draw(part, problem.p, rng) for part in parts), strict=True)
    )
    curves, deviations = design.back(mean.T, shift), design.back((B - mean).mT, shift)
    residuals = np.mean([studentised(problem, part, specimens) for part in parts], axis=0)
    steps = np.linspace(search.burn_in, search.iterations, TRACE, endpoint=False).astype(int)
    traces = search.log_posterior[:, steps], search.size[:, steps].astype(float)
    chains = *traces, design.spread(search.chain_inclusion, shift), search.acceptance
    shared = search.iterations, steps, *chains
    return [
        Summary(curve, deviations[:, r], sigma[:, r], residuals[:, r], *shared)
        for r, curve in enumerate(curves)
    ]


def draw(model: Component, p: int, rng: np.random.Generator) -> tuple[Array, Array]:
    """Draws of the coefficients and of σ, given one model."""
    k, q = model.B.shape
    sigma = np.sqrt(model.s2 * model.df / rng.chisquare(model.df, (DRAWS, q)))
    B, noise = np.zeros((DRAWS, p, q)), rng.standard_normal((DRAWS, k, q))
    B[:, model.columns] = model.B + sigma[:, None] * (np.linalg.cholesky(model.V) @ noise)
    return B, sigma


def studentised(problem: Problem, model: Component, m: int) -> Array:
    """Each specimen's error under one model, when it is left out, in standard errors.

    With residual e and leverage h, that is e / (s √(1 − h)), where s² estimates the noise from the
    other specimens. The m specimens are the problem's first rows.
    """
    D = problem.D[:m, model.columns]
    h = 1 / m + np.sum(D @ model.V * D, axis=1, keepdims=True)
    z = (problem.Y[:m] - D @ model.B) / np.sqrt(np.maximum(1 - h, 1e-12))
    s2 = np.maximum(model.df * model.s2 - z**2, problem.Q.diagonal()) / (model.df - 1)
    if problem.n > m:  # scans that agree closely say nothing of the error that they share
        s2 = np.maximum(s2, (np.sum(z**2, axis=0) - z**2) / (m - 1))
    return z / np.sqrt(s2)


def pool(parts: Sequence[Summary], stretch: float) -> Summary:
    """The average of searches of equal length, with its spread and noise times ``stretch``.

    The c-th chains of all the searches count as one chain, whose state is a model for each.
    """

    def each(name: str) -> Array:
        return np.array([getattr(part, name) for part in parts])

    return Summary(
        each("curve").mean(axis=0),
        stretch * np.concatenate(each("deviations")),
        stretch * np.concatenate(each("sigma")),
        each("residuals").mean(axis=0),
        parts[0].iterations,
        parts[0].steps,
        *(each(name).mean(axis=0) for name in ("log_posterior", "size", "inclusion", "acceptance")),
    )


def join(first: Summary, second: Summary) -> Summary:
    """Two runs of equal length as one, of which the second continues the first."""

    def halved(name: str, axis: int) -> Array:
        both = np.concatenate([getattr(first, name), getattr(second, name)], axis=axis)
        return np.take(both, np.arange(0, both.shape[axis], 2), axis=axis)

    return replace(
        pool([first, second], 1),
        deviations=halved("deviations", 0),
        sigma=halved("sigma", 0),
        iterations=2 * first.iterations,
        steps=np.append(first.steps, first.iterations + second.steps)[::2],
        log_posterior=halved("log_posterior", 1),
        size=halved("size", 1),
    )
