"""The posterior over models, from enumeration or from a search, and what follows from it."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import softmax

from wavelab._checks import Array, real_array, whole_number
from wavelab._columns import Columns
from wavelab.selection._checks import Indices, Mask
from wavelab.selection.collinearity import warn_of_collinearity
from wavelab.selection.diagnostics import Diagnostics
from wavelab.selection.export import data_tree
from wavelab.selection.prediction import (
    Component,
    Fit,
    components,
    least_squares,
    model_average,
)
from wavelab.selection.priors import Prior
from wavelab.selection.problem import Problem
from wavelab.selection.search import Search
from wavelab.selection.slabs import Slab

if TYPE_CHECKING:
    import pandas as pd
    from xarray import DataTree

_SUMMARY = ["inclusion", "mean", "sd", "lower", "upper"]
MAX_ENUMERATED = 20
MAX_ENTRIES = 2**26  # in the table of all models, which has a column for each of D's


@dataclass(frozen=True, eq=False, repr=False)
class Models:
    """Models in falling order of posterior probability, one row of ``gamma`` each."""

    gamma: Mask
    log_posterior: Array
    probability: Array  # g(γ), normalised over all the models enumerated or visited
    frequency: Array  # the share of visits; after enumeration, the probability itself
    columns: Columns

    def __len__(self) -> int:
        return len(self.gamma)

    def __repr__(self) -> str:
        rows = [
            f"{self.probability[i]:11.4f}  {self.frequency[i]:9.4f}  {self.columns.labels(g)}"
            for i, g in enumerate(self.gamma[:10])
        ]
        more = [f"and {len(self) - 10:,} more"] if len(self) > 10 else []
        return "\n".join(["probability  frequency  columns", *rows, *more])


class Posterior(ABC):
    """What `enumerate_models` and `sample_models` return. Models are boolean masks."""

    problem: Problem

    @property
    @abstractmethod
    def inclusion(self) -> Array:
        """P(γ_j = 1 | data) for each column."""

    @property
    def mean_size(self) -> float:
        """The posterior mean of the number of columns in the model."""
        return float(self.inclusion.sum())

    @property
    def model_count(self) -> int:
        """The number of distinct models enumerated or visited."""
        return len(self._scores[0])

    def top(self, m: int | None = 10) -> Models:
        """The m most probable models, or all of them if m is None."""
        log_g, frequency = self._scores
        best = np.argsort(-log_g, kind="stable")[: None if m is None else whole_number(m, "m", 1)]
        scores = log_g[best], softmax(log_g)[best], frequency[best]
        return Models(self._models(best), *scores, self.problem.columns)

    @property
    def best_model(self) -> Mask:
        """The most probable model found."""
        return self.top(1).gamma[0]

    @property
    def median_model(self) -> Mask:
        """The columns that are more likely in than out."""
        return self.threshold_model(0.5)

    def threshold_model(self, threshold: float) -> Mask:
        """The columns whose inclusion probability exceeds the threshold."""
        if not 0 <= real_array(threshold, "threshold", ndim=0) <= 1:
            raise ValueError(f"threshold must lie between 0 and 1, not {threshold}")
        return self.inclusion > threshold

    def average(self, best: int | None = None) -> Fit:
        """The model average over everything found, or over the ``best`` few weighted by g(γ)."""
        if best is None:
            return self._average
        top = self.top(whole_number(best, "best", 1))
        return model_average(self.problem, top.gamma, softmax(top.log_posterior))

    def single(self, gamma: ArrayLike, method: Literal["bayes", "ls"] = "bayes") -> Fit:
        """The fit of one model, by its posterior mean or by least squares."""
        mask = self.problem.mask(gamma)
        if method == "ls":
            return least_squares(self.problem, mask)
        if method != "bayes":
            raise ValueError(f"method must be 'bayes' or 'ls', not {method!r}")
        if not self.problem.slab.allows(self.problem.G, np.flatnonzero(mask)):
            raise ValueError("this slab gives the model no mass: a column is constant or redundant")
        return model_average(self.problem, mask[None], np.ones(1))

    @property
    def coefficients(self) -> Array:
        """The posterior mean of B, averaged over models."""
        return self._average.coefficients

    def predict(self, D: ArrayLike, best: int | None = None) -> Array:
        """Predict by model averaging: short for ``average(best).predict(D)``."""
        return self.average(best).predict(D)

    def interval(
        self, D: ArrayLike, level: float = 0.9, best: int | None = None
    ) -> tuple[Array, Array]:
        """Predictive intervals: short for ``average(best).interval(D, level)``."""
        return self.average(best).interval(D, level)

    def summary(self, level: float = 0.9) -> "pd.DataFrame":
        """A row for each column: its inclusion probability, and its coefficient's posterior.

        ``mean``, ``sd`` and the central interval from ``lower`` to ``upper`` average over models,
        counting 0 where the column is out. With several responses, each has its block of rows.
        """
        import pandas as pd  # slow to import

        problem = self.problem
        index = pd.Index(problem.columns.labels(np.ones(problem.p)), name="column")
        values = np.stack([self._average.B, *self._marginals(level)], axis=1)
        blocks = [
            pd.DataFrame(np.c_[self.inclusion, values[..., r]], index, _SUMMARY)
            for r in range(problem.q)
        ]
        if problem.q == 1:
            return blocks[0]
        return pd.concat(blocks, keys=problem.responses, names=["response"])

    def plot(self) -> Any:
        """Draw the inclusion probabilities."""
        from wavelab.selection.plots import inclusion

        return inclusion(self)

    @property
    @abstractmethod
    def _scores(self) -> tuple[Array, Array]:
        """log g(γ) and the share of visits, for each distinct model."""

    @abstractmethod
    def _models(self, which: Indices) -> Mask:
        """The models at the given places in `_scores`."""

    @property
    @abstractmethod
    def _average(self) -> Fit:
        """The average over everything found."""

    def _marginals(self, level: float) -> Array:
        return self._average.marginals(level)

    def _in_brief(self) -> str:
        median = self.problem.columns.labels(self.median_model)
        return f"Mean size {self.mean_size:.1f} of {self.problem.p} columns; median model {median}."


@dataclass(frozen=True, eq=False, repr=False)
class ExactPosterior(Posterior):
    """Every model and its exact probability.

    Row i of ``models`` is i in binary, low bit first, over the columns that are not forced.
    """

    problem: Problem
    models: Mask
    log_posterior: Array

    def __repr__(self) -> str:
        return f"Exact posterior over {self.model_count:,} models.\n{self._in_brief()}"

    @cached_property
    def probabilities(self) -> Array:
        """P(γ | data) for each row of ``models``."""
        return softmax(self.log_posterior)  # g(γ) / Σ g(γ)

    @cached_property
    def inclusion(self) -> Array:
        # P(γ_j = 1 | data) = Σ_γ γ_j P(γ | data)
        total = np.array([self.probabilities[column].sum() for column in self.models.T])
        return np.where(self.problem.terms.always, 1, total.clip(0, 1))

    @property
    def _scores(self) -> tuple[Array, Array]:
        return self.log_posterior, self.probabilities

    def _models(self, which: Indices) -> Mask:
        return self.models[which]

    @cached_property
    def _average(self) -> Fit:
        return model_average(self.problem, self.models, self.probabilities)


@dataclass(frozen=True, eq=False, repr=False)
class SampledPosterior(Posterior):
    """The models that a search visited, each weighted by its number of visits."""

    problem: Problem
    search: Search
    chain_coefficients: Array  # each chain's mean of E[B | γ] over its visits: chains × p × q

    def __repr__(self) -> str:
        chains = f"{len(self.search.traces)} chain(s) of {self.search.iterations:,} steps"
        return f"Posterior from {chains}.\n{self._in_brief()}\n{self.diagnostics.verdict}"

    @property
    def inclusion(self) -> Array:
        return self.search.inclusion

    @property
    def diagnostics(self) -> Diagnostics:
        """Acceptance, R-hat, effective sample size and agreement between the chains."""
        return self.search.diagnostics

    def plot_diagnostics(self) -> Any:
        """Draw the traces, and each chain's inclusion probabilities against the others'."""
        from wavelab.selection.plots import chains

        return chains(*self.search.series(2000), self.search.chain_inclusion, self.diagnostics)

    def to_arviz(self) -> "DataTree":
        """The traces that `diagnostics` judges, for ArviZ: ``log_posterior`` and ``model_size``."""
        _, log_g, size = self.search.series()
        return data_tree({"log posterior": log_g, "model size": size})

    @cached_property
    def _scores(self) -> tuple[Array, Array]:
        first, count = self.search.distinct
        log_g = self.search.log_posterior[:, self.search.burn_in :].ravel()
        return log_g[first], count / self.search.visits

    def _models(self, which: Indices) -> Mask:
        return self.search.models(self.search.distinct[0][which])

    @cached_property
    def _average(self) -> Fit:
        # A bound method here would make a cycle, which keeps D′D alive until a garbage collection.
        mixture = partial(_visited_components, self.problem, self.search)
        return Fit(self.problem, self.chain_coefficients.mean(axis=0), mixture)


def _visited_components(
    problem: Problem, search: Search, most: int, offset: float
) -> list[Component]:
    return components(problem, search.thinned(most, offset), np.full(most, 1 / most))


def enumerate_models(
    D: ArrayLike,
    Y: ArrayLike,
    *,
    slab: Slab | None = None,
    prior: Prior | None = None,
    always: Any = (),
    never: Any = (),
    delta: float = 0.0,
    Q: ArrayLike = 0.0,
) -> ExactPosterior:
    """Score all 2^p models, for up to 20 free columns. The arguments are those of `Problem`.

    >>> from wavelab.selection import Bernoulli, GPrior
    >>> rng = np.random.default_rng(0)
    >>> D = rng.standard_normal((40, 4))
    >>> y = 2 * D[:, 1] + rng.standard_normal(40)
    >>> enumerate_models(D, y, slab=GPrior(40), prior=Bernoulli(0.2)).best_model
    array([False,  True, False, False])
    """
    problem = Problem(D, Y, slab=slab, prior=prior, always=always, never=never, delta=delta, Q=Q)
    free = np.flatnonzero(problem.terms.free)
    if len(free) > MAX_ENUMERATED or 2 ** len(free) * problem.p > MAX_ENTRIES:
        raise ValueError(
            f"{len(free)} free columns make 2^{len(free)} models. Enumeration stops at "
            f"{MAX_ENUMERATED}, or sooner if D has over 64 columns in all. Use sample_models"
        )
    models = np.tile(problem.terms.always, (2 ** len(free), 1))
    for bit, j in enumerate(free):
        models[:, j] = np.arange(len(models)) & (1 << bit) > 0
    log_g = np.full(len(models), -np.inf)
    for rows, columns in problem.batches(models):
        log_prior = problem.terms.log_probability(models[rows])
        log_g[rows] = problem.given(columns).log_evidence + log_prior
    warn_of_collinearity(problem)
    return ExactPosterior(problem, models, log_g)
