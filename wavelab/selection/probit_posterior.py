"""The posterior of the probit model, and the class predictions that follow from it."""

from dataclasses import dataclass
from functools import cached_property, partial
from itertools import chain
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from wavelab._checks import Array
from wavelab.selection._checks import Indices, Mask, probability
from wavelab.selection.diagnostics import Diagnostics, diagnose
from wavelab.selection.export import data_tree
from wavelab.selection.latent import Draw, class_probabilities, winners
from wavelab.selection.posterior import Posterior
from wavelab.selection.prediction import Fit, components_of
from wavelab.selection.problem import Problem

if TYPE_CHECKING:
    from xarray import DataTree


@dataclass(frozen=True, eq=False, repr=False)
class ProbitPosterior(Posterior):
    """What `sample_probit` returns.

    Inclusion, coefficients and class probabilities average over the draws. A single model has no
    closed-form probability here. So ``problem`` holds Ŷ, the posterior mean of the latent values,
    and `top`, `best_model`, `single` and `interval` treat Ŷ as the response of a regression.
    """

    problem: Problem
    classes: np.ndarray  # the sorted labels; the first is the reference class
    draws: tuple[tuple[Draw, ...], ...]  # for each chain
    chain_inclusion: Array  # each chain's share of sweeps with each column in
    acceptance: Array  # each chain's share of sweeps that changed the model
    iterations: int  # the steps in each chain, burn-in included

    def __repr__(self) -> str:
        chains = f"{len(self.draws)} chain(s) of {self.iterations:,} steps"
        return f"Probit posterior from {chains}.\n{self._in_brief()}\n{self.diagnostics.verdict}"

    @property
    def inclusion(self) -> Array:
        return self.chain_inclusion.mean(axis=0)

    def predict_proba(self, D: ArrayLike) -> Array:
        """The probability of each class, for each row of D, by model averaging."""
        D, draws = self.problem.rows(D) - self.problem.D_mean, list(chain(*self.draws))
        total = np.zeros((len(D), len(self.classes)))
        count = max(1, 500_000 // total.size)
        for start in range(0, len(draws), count):
            parts = [(d.alpha + D[:, d.columns] @ d.B, d.L, d.e) for d in draws[start:][:count]]
            total += class_probabilities(*map(np.array, zip(*parts, strict=True))).sum(axis=0)
        return total / total.sum(axis=1, keepdims=True)

    def classify(self, D: ArrayLike, model: ArrayLike | None = None) -> np.ndarray:
        """The most probable class for each row of D, or the class that one model predicts."""
        if model is None:
            return self.classes[self.predict_proba(D).argmax(axis=1)]
        return self.classes[winners(self.single(model).predict(D))]

    @property
    def marginal_model(self) -> Mask:
        """The columns with the largest inclusion probabilities, as many as a typical model has."""
        rank = np.argsort(np.argsort(-self.inclusion, kind="stable"))
        return rank < round(self.mean_size)

    @cached_property
    def diagnostics(self) -> Diagnostics:
        """R-hat and effective sample size of the draws' traces, and agreement on inclusion."""
        return diagnose(self._series, self.acceptance, self.chain_inclusion)

    def plot_diagnostics(self) -> Any:
        """Draw the traces, and each chain's inclusion probabilities against the others'."""
        from wavelab.selection.plots import chains

        steps = np.array([draw.step for draw in self.draws[0]])
        traces = steps, self._series["log likelihood"], self._series["model size"]
        return chains(*traces, self.chain_inclusion, self.diagnostics, "Log likelihood", "ℓ")

    def to_arviz(self) -> "DataTree":
        """The traces that `diagnostics` judges, for ArviZ.

        They are ``log_likelihood``, ``log_prior``, ``model_size`` and, if learnt, ``slab_scale``.
        """
        return data_tree(self._series)

    @cached_property
    def _series(self) -> dict[str, np.ndarray]:
        fit, scale = np.array([[(d.log_likelihood, d.scale) for d in c] for c in self.draws]).T
        models = self._drawn.reshape(len(self.draws), -1, self.problem.p)
        series = {"log likelihood": fit.T, "model size": models.sum(axis=-1)}
        series["log prior"] = np.array([self.problem.terms.log_probability(m) for m in models])
        return series | ({"slab's scale": scale.T} if np.ptp(scale) else {})

    @cached_property
    def _drawn(self) -> Mask:
        """The model of each draw, one chain after another."""
        models = np.zeros((sum(map(len, self.draws)), self.problem.p), dtype=bool)
        for model, draw in zip(models, chain(*self.draws), strict=True):
            model[draw.columns] = True
        return models

    @cached_property
    def _distinct(self) -> tuple[Mask, Indices]:
        return np.unique(self._drawn, axis=0, return_counts=True)

    @cached_property
    def _average(self) -> Fit:
        B, count = np.zeros((self.problem.p, self.problem.q)), len(self._drawn)
        for draw in chain(*self.draws):
            B[draw.columns] += draw.B / count
        mixture = partial(components_of, self.problem, self._drawn, np.full(count, 1 / count))
        return Fit(self.problem, B, mixture)

    def _marginals(self, level: float) -> Array:
        tail, table = (1 - probability(level, "level")) / 2, np.empty((3, *self._average.B.shape))
        drawn, B = np.concatenate([d.B for d in chain(*self.draws)]), np.zeros(self._drawn.shape)
        for r in range(self.problem.q):
            B[self._drawn] = drawn[:, r]
            table[..., r] = B.std(axis=0), *np.quantile(B, [tail, 1 - tail], axis=0)
        return table

    @cached_property
    def _scores(self) -> tuple[Array, Array]:
        models, count = self._distinct
        log_g = self.problem.terms.log_probability(models)
        for rows, columns in self.problem.batches(models):
            log_g[rows] += self.problem.given(columns).log_evidence
        return log_g, count / count.sum()

    def _models(self, which: Indices) -> Mask:
        return self._distinct[0][which]
