"""Regression on curves by Bayesian selection of their wavelet coefficients."""

import warnings
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal, Self, overload

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import stdtr
from sklearn.base import BaseEstimator, MultiOutputMixin, RegressorMixin
from sklearn.utils.validation import check_is_fitted

from wavelab._checks import Array, Seed, positive, real_array, whole_number
from wavelab._progress import progress_bar
from wavelab.curves import recipes
from wavelab.curves.basis import Design
from wavelab.curves.inputs import (
    Scaling,
    given_groups,
    new_curves,
    require_room_for_covariates,
    training_curves,
    upgraded,
)
from wavelab.curves.novelty import Novelty
from wavelab.curves.regions import MIN_BAYES_FACTOR, region_table
from wavelab.curves.replicates import average, specimens
from wavelab.curves.summary import MODELS, Summary, summarise
from wavelab.selection import ConvergenceWarning
from wavelab.selection._checks import probability
from wavelab.selection.export import data_tree

if TYPE_CHECKING:
    from xarray import DataTree

MAX_RESPONSES = 100
EXPECTED_SIZE = {"default": 10, "published": 20}
FALSE_ALARM = 0.05  # the chance that a table with normal errors has any outlier named


class WaveletRegressor(MultiOutputMixin, RegressorMixin, BaseEstimator):
    """Predict one or many responses from curves, averaging over subsets of wavelet coefficients.

    X has one curve per row, sampled at evenly spaced points: up to 20,000 curves of 8,192 points.
    If it is a DataFrame or the result of `read_curves`, new curves are aligned with its columns,
    and a spectrum with bands cut out is transformed segment by segment.

    Parameters
    ----------
    recipe : "default" or "published"
        The default learns a slab for each response, averages its posterior over shifts of the
        basis, and runs until its chains agree. The units of X and Y do not affect it.
        "published" is the analysis of the biscuit doughs in Vannucci's talk: one basis, one search
        of 100,000 steps a chain for all responses, and a fixed AR(1) slab that suits absorbances.
    covariates
        The columns of X that are not points of the curve: by name or, in an array, by position.
        They are in every model, and their units do not matter. Any other named column among
        wavelengths is refused.
    wavelet, levels
        The basis. The default depth leaves two scaling coefficients.
    shifts
        How many shifts of the basis the default recipe averages over.
    expected_size
        The prior mean of the number of coefficients in a model: by default 10, or 20 in the
        published recipe. At most p/2 is used.
    chains
        The number of chains, for each shift and response.
    max_iterations
        The cap on a chain's length. By default it is 1,280 steps for each point of the curve,
        and at least 1,280,000. Chains that still disagree raise a `ConvergenceWarning`.
    random_state, workers
        A seed, and the number of threads (by default one per core), which never changes the result.
    progress
        Whether to show a progress bar. By default one appears after five seconds.

    Attributes
    ----------
    coef_, intercept_
        The posterior mean, such that a prediction is ``X @ coef_.T + intercept_``: a covariate has
        its coefficient at its own column. This and the next three have a first axis for the
        responses, unless y was a vector.
    importance_
        For each point of the curve, its share of the squared standardised coefficients.
    inclusion_
        The probability that a coefficient is in the model, by level (rows: the scaling block, then
        coarse to fine) and by the point of the curve that it covers (columns).
    noise_
        The standard deviation of the noise in each response.
    prior_inclusion_
        What ``inclusion_`` would be everywhere if the data said nothing.
    layout_
        Which columns of X are points of the curve, their positions, and the segments between gaps.
    groups_
        Each training curve's specimen, numbered from 0: as given to `fit`, or as found.
    outliers_
        The positions of the training rows whose responses disagree with the rest.
    converged_, diagnostics_, n_iter_
        Whether all the chains agree; and for each response, the checks and a chain's length.
    slab_scale_ : default recipe only
        The c that each response learnt, for standardised data.
    scan_correlation_ : default recipe only
        For each response, the correlation between the errors of two scans of a specimen under
        which held-out specimens were best predicted. At 1, a specimen counts as one scan.
    posterior_ : published recipe only
        The `SampledPosterior`, for the wavelet coefficients of X and the standardised responses.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> X = rng.standard_normal((60, 16)).cumsum(axis=1)
    >>> y = X[:, 4:8].mean(axis=1) + 0.1 * rng.standard_normal(60)
    >>> WaveletRegressor(random_state=0).fit(X[:40], y[:40]).score(X[40:], y[40:]) > 0.99
    True
    """

    def __init__(
        self,
        recipe: Literal["default", "published"] = "default",
        *,
        covariates: Sequence[str | int] | str | None = None,
        wavelet: str = "db4",
        levels: int | None = None,
        shifts: int = 8,
        expected_size: float | None = None,
        chains: int = 4,
        max_iterations: int | None = None,
        random_state: Seed = None,
        workers: int | None = None,
        progress: bool | None = None,
    ) -> None:
        self.recipe = recipe
        self.covariates = covariates
        self.wavelet = wavelet
        self.levels = levels
        self.shifts = shifts
        self.expected_size = expected_size
        self.chains = chains
        self.max_iterations = max_iterations
        self.random_state = random_state
        self.workers = workers
        self.progress = progress

    def fit(self, X: Any, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Fit to curves X and responses y: a vector, or a matrix with one column per response.

        Curves with the same entry in ``groups`` are scans of one specimen, and share its error.
        Without ``groups``, evident replicates are found and reported in a `ReplicateWarning`.
        """
        values, y = training_curves(self, X, y, multi_output=True, ensure_min_samples=2)
        curves, responses = self.layout_.split(values)[0], real_array(y, "y")
        Y, self._response_shape = responses.reshape(len(curves), -1), responses.shape[1:]
        whole_number(Y.shape[1], "the number of responses", 1, MAX_RESPONSES)
        self.groups_ = codes = specimens(curves, Y, given_groups(X, groups))
        require_room_for_covariates(self.layout_, codes.max() + 1)
        settings, rng = self._settings(), np.random.default_rng(self.random_state)
        self._novelty = Novelty.of(curves, codes)
        self._x = Scaling.of_table(average(values, codes), self.layout_)
        self._y = Scaling.of(average(Y, codes), shared=False)
        if self.recipe == "published":
            self._x.scale[self.layout_.points] = 1  # its slab is in the units of the curves
        table = recipes.Table(self._x(values), self._y(Y), codes)
        with progress_bar(1, "step", self.progress) as bar:
            if self.recipe == "published":
                self.posterior_ = recipes.published(table, settings, rng, bar)
                parts = summarise(self.posterior_, settings.design, 0, table.specimens, MODELS, rng)
            else:
                parts, scales, correlations = recipes.default(table, settings, rng, bar)
                self.slab_scale_ = self._shaped(scales)
                self.scan_correlation_ = self._shaped(correlations)
        self._keep(parts, settings, self.layout_.split(table.X)[0].var(axis=0))
        for r, checks in enumerate(self.diagnostics_):
            if not checks.converged:
                message = f"Response {r}: {checks.verdict} See max_iterations."
                warnings.warn(message, ConvergenceWarning, stacklevel=2)
        return self

    @overload
    def predict(self, X: Any, return_std: Literal[False] = False) -> Array: ...
    @overload
    def predict(self, X: Any, return_std: Literal[True]) -> tuple[Array, Array]: ...
    def predict(self, X: Any, return_std: bool = False) -> Array | tuple[Array, Array]:
        """The predictive mean for each curve and, if asked, the predictive standard deviation.

        Curves far outside the training curves raise a `NoveltyWarning`.
        """
        curves = self._checked(X)
        mean = (curves - self._x.mean) @ self.coef_.T + self._shaped(self._y.mean)
        if not return_std:
            return mean
        std = np.column_stack([part.std(self._x(curves)) for part in self._summaries])
        return mean, (std * self._y.scale).reshape(mean.shape)

    def predict_interval(self, X: Any, level: float = 0.9) -> tuple[Array, Array]:
        """The lower and upper ends of a central interval for the response, given one scan."""
        curves = self._checked(X)
        ends = [part.interval(self._x(curves), level) for part in self._summaries]
        lower, upper = np.stack(ends, axis=-1) * self._y.scale + self._y.mean
        shape = len(curves), *self._response_shape
        return lower.reshape(shape), upper.reshape(shape)

    def novelty(self, X: Any) -> Array:
        """How unlike the training curves each curve is. Ordinary ones score below 1."""
        values = new_curves(self, X)
        return self._novelty(self.layout_.split(values)[0])

    def coef_interval(self, level: float = 0.9) -> tuple[Array, Array]:
        """A pointwise credible band for the coefficient curves. Each end has the shape of coef_."""
        check_is_fitted(self)
        ends = [part.band(float(probability(level, "level"))) for part in self._summaries]
        lower, upper = np.stack(ends, axis=1) * self._y.scale[:, None] / self._x.scale
        return self._shaped(lower), self._shaped(upper)

    def regions(
        self, count: int = 5, axis: ArrayLike | None = None, names: Sequence[str] | None = None
    ) -> pd.DataFrame:
        """A short table of the regions of the curve that matter, the most important first.

        Parameters
        ----------
        count : int
            The most regions to list for each response.
        axis, names
            The positions of the points (by default X's), and the names of the responses.

        Returns
        -------
        DataFrame
            The columns of `region_table`. Unless y was a vector, each response has its block of
            rows. A region is listed only if its odds of inclusion are 3 times the prior's.
        """
        titles, layout = self._titles(names), self.layout_.along(axis)
        if not hasattr(self, "importance_"):
            raise ValueError("this model was saved by wavelab 0.2; fit it again to list regions")
        shares, prior, tables = self.importance_.reshape(len(titles), -1), self.prior_inclusion_, []
        for own, part in zip(shares, self._summaries, strict=True):
            inclusion = part.inclusion.mean(axis=0)
            supported = inclusion * (1 - prior) >= MIN_BAYES_FACTOR * prior * (1 - inclusion)
            tables.append(region_table(layout, own, inclusion, prior, supported, count))
        if not self._response_shape:
            return tables[0]
        return pd.concat(tables, keys=titles, names=["response", None])

    def to_arviz(self, names: Sequence[str] | None = None) -> "DataTree":
        """The chains that ``diagnostics_`` judges, in the form that ArviZ reads.

        Parameters
        ----------
        names
            The names of the responses.

        Returns
        -------
        xarray.DataTree
            Its ``posterior`` group holds ``log_posterior`` and ``model_size`` by chain, draw and
            (unless y was a vector) response. Each has 1,000 evenly spaced draws after burn-in,
            averaged over the shifts.
        """
        titles = self._titles(names)
        series = {
            "log posterior": np.stack([part.log_posterior for part in self._summaries], axis=-1),
            "model size": np.stack([part.size for part in self._summaries], axis=-1),
        }
        if self._response_shape:
            return data_tree(series, response=titles)
        return data_tree({name: trace[..., 0] for name, trace in series.items()})

    def plot(
        self,
        axis: ArrayLike | None = None,
        names: Sequence[str] | None = None,
        xlabel: str | None = None,
        level: float = 0.9,
    ) -> Any:
        """Draw each response's coefficient curve over ``axis``, with its credible band."""
        from wavelab.curves.regression_plots import coefficients

        return coefficients(self, axis, self._titles(names), xlabel, level)

    def plot_importance(
        self,
        axis: ArrayLike | None = None,
        names: Sequence[str] | None = None,
        xlabel: str | None = None,
    ) -> Any:
        """Draw which wavelengths and scales matter to each response."""
        from wavelab.curves.regression_plots import importance

        return importance(self, axis, self._titles(names), xlabel)

    def plot_diagnostics(self, response: int = 0) -> Any:
        """Draw one response's chains: their traces, and how far their answers agree."""
        from wavelab.selection.plots import chains

        check_is_fitted(self)
        r = whole_number(response, "response", 0, len(self._summaries) - 1)
        part = self._summaries[r]
        return chains(
            part.steps, part.log_posterior, part.size, part.inclusion, self.diagnostics_[r]
        )

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(upgraded(state))

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "coef_")

    def _settings(self) -> recipes.Settings:
        if self.recipe not in ("default", "published"):
            raise ValueError(f"recipe must be 'default' or 'published', not {self.recipe!r}")
        design, p = Design.of(self.layout_, self.wavelet, self.levels), len(self.layout_.points)
        size = EXPECTED_SIZE[self.recipe] if self.expected_size is None else self.expected_size
        most = max(1280 * p, 1_280_000) if self.max_iterations is None else self.max_iterations
        return recipes.Settings(
            design,
            design.basis.shifts(self.shifts),
            min(float(positive(size, "expected_size")) / p, 0.5),
            whole_number(self.chains, "chains", 1),
            whole_number(most, "max_iterations", 1),
            self.workers,
        )

    def _keep(self, parts: list[Summary], settings: recipes.Settings, variance: Array) -> None:
        """Set the fitted attributes, in the units of the data. ``variance`` is each point's."""
        self._summaries, self.n_iter_ = parts, np.array([part.iterations for part in parts])
        self.diagnostics_ = [part.diagnostics for part in parts]
        self.converged_ = all(checks.converged for checks in self.diagnostics_)
        self.inclusion_ = self._shaped([part.inclusion.mean(axis=0) for part in parts])
        self.prior_inclusion_ = settings.w
        squares = [variance * self.layout_.split(part.curve)[0] ** 2 for part in parts]
        self.importance_ = self._shaped([own / (own.sum() or 1) for own in squares])
        t = np.abs([part.residuals for part in parts])
        outlying = (2 * stdtr(self.groups_.max(), -t) < FALSE_ALARM / t.size).any(axis=0)
        self.outliers_ = np.flatnonzero(outlying[self.groups_])
        self.noise_ = self._shaped([np.median(part.sigma) for part in parts] * self._y.scale)
        curves = np.array([part.curve for part in parts]) * self._y.scale[:, None] / self._x.scale
        self.intercept_ = self._shaped(self._y.mean - curves @ self._x.mean)
        self.coef_ = self._shaped(curves)

    def _titles(self, names: Sequence[str] | None) -> list[str]:
        """The names of the responses, checked against the fit."""
        check_is_fitted(self)
        q = len(self._summaries)
        if names is None:
            return [f"Response {r}" for r in range(q)]
        titles = [names] if isinstance(names, str) else [str(name) for name in names]
        if len(titles) != q:
            raise ValueError(f"there are {len(titles)} names for {q} response(s)")
        return titles

    def _shaped(self, per_response: ArrayLike) -> Array:
        """Drop the first axis if y was a vector."""
        values = np.asarray(per_response)
        return values if self._response_shape else values[0]

    def _checked(self, X: Any) -> Array:
        """Curves to predict from, with a warning if any is novel."""
        curves = new_curves(self, X)
        self._novelty.warn(self.layout_.split(curves)[0], stacklevel=4)
        return curves
