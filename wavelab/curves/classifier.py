"""Classification of curves by a probit model on selected wavelet coefficients."""

import warnings
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Literal, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.optimize import brentq
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted

from wavelab._checks import Array, Seed, positive_number, whole_number
from wavelab._progress import progress_bar
from wavelab.curves.basis import Basis, Design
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
from wavelab.curves.tempering import Tempering
from wavelab.curves.whitening import Whitening
from wavelab.selection import (
    Bernoulli,
    ConvergenceWarning,
    Independent,
    ProbitPosterior,
    ProbitSampler,
)
from wavelab.selection._checks import Indices
from wavelab.selection.probit import encode_labels

if TYPE_CHECKING:
    from xarray import DataTree

MOST_LIKELY = 0.5  # no coefficient is in the model a priori with a higher probability
SIGNAL = 20  # the prior mean of the latent signal's variance, over the noise's
COVARIATE_VARIANCE = 4  # the slab of a standardised covariate, before the learnt factor
SLAB_DF = 1  # the slab's standard deviation is half-normal, so it can shrink to nothing
DELTA = 20  # holds the classes' noises near independence, about which labels say little
FIRST_RUN = 30_000  # steps per chain before the first check; a fifth of them are burn-in
FOLDS = 5  # each has one chain, a third as long as the first run
SURPRISE = 10  # a held-out curve that makes its label this many times less likely is an outlier


class WaveletClassifier(ClassifierMixin, BaseEstimator):
    """Predict classes from curves, averaging over subsets of wavelet coefficients.

    X has one curve per row, sampled at evenly spaced points: up to 20,000 curves of 8,192 points,
    in 2 to 50 classes. The fit turns down the variation within classes, transforms each specimen's
    mean curve, learns the slab's width, and runs until its chains agree. Cross-validation then
    sets how sure its probabilities are. The units of X do not affect it. If X is a DataFrame or a
    record of curves, new curves are matched to its wavelengths, and a spectrum with bands cut out
    is transformed segment by segment.

    Parameters
    ----------
    covariates
        The columns of X that are not points of the curve: by name or, in an array, by position.
        They are in every model, and their units do not matter. Any other named column among
        wavelengths is refused.
    wavelet, levels
        The basis. The default depth leaves two scaling coefficients.
    expected_size
        The prior mean of the number of coefficients in a model, shared equally among the levels.
        By default it is p/5, kept between 20 and 50. At most p/2 is used.
    chains
        The number of chains, which start from models of different sizes.
    max_iterations
        The cap on a chain's length. Chains that still disagree raise a `ConvergenceWarning`.
    random_state, workers
        A seed, and the number of threads (by default one per core), which never changes the result.
    progress
        Whether to show a progress bar. By default one appears after five seconds.

    Attributes
    ----------
    classes_
        The sorted labels.
    importance_
        For each point of the curve, its share of the separation between the classes. Any
        covariates have the rest.
    contrasts_
        A row for each class: its mean whitened curve, less the average over the classes.
    coef_, intercept_
        A row for each class: ``X @ coef_.T + intercept_`` are the mean utilities, which sum to 0.
        A covariate has its coefficients at its own column.
    inclusion_
        The probability that a coefficient is in the model, by level (rows: the scaling block, then
        coarse to fine) and by the point of the curve that it covers (columns).
    prior_inclusion_
        The same before the data.
    layout_
        Which columns of X are points of the curve, their positions, and the segments between gaps.
    groups_
        Each training curve's specimen, numbered from 0: from ``groups``, or as found.
    outliers_
        The positions of the training curves whose labels a fit to the other specimens contradicts.
    power_
        How cross-validation changed the posterior's probabilities: below 1 it made them less sure.
    converged_, diagnostics_, n_iter_
        Whether the chains agree, the checks, and each chain's length.
    posterior_
        The `ProbitPosterior`, for the columns of `coefficients`.

    Examples
    --------
    >>> rng = np.random.default_rng(0)
    >>> X, y = rng.standard_normal((60, 16)).cumsum(axis=1), np.resize(["flat", "peak"], 60)
    >>> X[y == "peak", 8] += 6
    >>> WaveletClassifier(random_state=0).fit(X[:40], y[:40]).score(X[40:], y[40:])
    1.0
    """

    def __init__(
        self,
        *,
        covariates: Sequence[str | int] | str | None = None,
        wavelet: str = "db4",
        levels: int | None = None,
        expected_size: float | None = None,
        chains: int = 4,
        max_iterations: int = 1_000_000,
        random_state: Seed = None,
        workers: int | None = None,
        progress: bool | None = None,
    ) -> None:
        self.covariates = covariates
        self.wavelet = wavelet
        self.levels = levels
        self.expected_size = expected_size
        self.chains = chains
        self.max_iterations = max_iterations
        self.random_state = random_state
        self.workers = workers
        self.progress = progress

    def fit(self, X: Any, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Fit to curves X and a label for each.

        Curves with the same entry in ``groups`` are scans of one specimen, which counts once.
        Without ``groups``, evident replicates are found, with a `ReplicateWarning`.
        """
        values, labels = training_curves(self, X, y)
        curves = self.layout_.split(values)[0]
        if labels.dtype.kind == "f":
            check_classification_targets(labels)  # refuses measurements given in place of labels
        self.classes_, z = encode_labels(labels, len(curves))
        self.groups_ = specimens(curves, z, given_groups(X, groups), labels=True)
        _require_one_label_each(labels, self.groups_)
        require_room_for_covariates(self.layout_, self.groups_.max() + 1)
        p, layout = curves.shape[1], self.layout_
        self._basis = Basis.of(p, self.wavelet, self.levels, layout.breaks)
        size = np.clip(p / 5, 20, 50) if self.expected_size is None else self.expected_size
        self._w = inclusion_prior(self._basis, positive_number(size, "expected_size"))
        most = whole_number(self.max_iterations, "max_iterations", 1)
        rng = np.random.default_rng(self.random_state)

        self._scaling = Scaling.of_table(values, layout)
        self._novelty = Novelty.of(curves, self.groups_)
        scaled = self._scaling(values)
        self._whitening, sampler = self._model(scaled, z, self.groups_, rng, chains=self.chains)
        posterior = _run_until_agreed(sampler, most, self.progress)
        self._cross_validate(scaled, z, min(FIRST_RUN, most) // 3, rng)
        self._keep(posterior, sampler.z)
        if not self.converged_:
            message = f"{self.diagnostics_.verdict} See max_iterations."
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        return self

    def coefficients(self, X: Any) -> Array:
        """The design: the wavelet coefficients of the whitened curves, and then any covariates."""
        values = new_curves(self, X)
        return self._transformed(self._scaling(values), self._whitening)

    def novelty(self, X: Any) -> Array:
        """How unlike the training curves each curve is. Predictions warn of a score above 1."""
        values = new_curves(self, X)
        return self._novelty(self.layout_.split(values)[0])

    def predict_proba(self, X: Any) -> Array:
        """The probability of each of ``classes_``, for each curve, by model averaging."""
        D = self._trusted(X)
        return self._tempering(self.posterior_.predict_proba(D))

    def predict(
        self, X: Any, model: Literal["average", "best", "marginal"] = "average"
    ) -> np.ndarray:
        """The class of each curve, by model averaging, the best model or the marginal model."""
        if model not in ("average", "best", "marginal"):
            raise ValueError(f"model must be 'average', 'best' or 'marginal', not {model!r}")
        D = self._trusted(X)
        if model == "average":
            return self.classes_[self._tempering(self.posterior_.predict_proba(D)).argmax(axis=1)]
        return self.classes_[
            self.posterior_.classify(D, getattr(self.posterior_, f"{model}_model"))
        ]

    def regions(self, count: int = 5, axis: ArrayLike | None = None) -> pd.DataFrame:
        """A short table of the regions of the curve that separate the classes most.

        Parameters
        ----------
        count : int
            The most regions to list.
        axis
            The positions of the points, by default X's.

        Returns
        -------
        DataFrame
            The columns of `region_table`. It has no rows unless cross-validation gives a Bayes
            factor of 3 or more that the fit predicts the labels.
        """
        check_is_fitted(self)
        useless = self._tempering.posterior[0]  # P(τ = 0), which was ½ before the data
        supported = 1 - useless >= MIN_BAYES_FACTOR * useless
        evidence = self.inclusion_, self.prior_inclusion_, supported
        return region_table(self.layout_.along(axis), self.importance_, *evidence, count)

    def to_arviz(self) -> "DataTree":
        """The chains that ``diagnostics_`` judges, in the form that ArviZ reads.

        Returns
        -------
        xarray.DataTree
            Its ``posterior`` group holds ``log_likelihood``, ``log_prior``, ``model_size`` and
            ``slab_scale``, by chain and draw.
        """
        check_is_fitted(self)
        return self.posterior_.to_arviz()

    def plot(self, axis: ArrayLike | None = None, xlabel: str | None = None) -> Any:
        """Draw how the classes differ over ``axis`` (by default X's), and what separates them."""
        from wavelab.curves.classification_plots import separation

        check_is_fitted(self)
        return separation(self, axis, xlabel)

    def plot_samples(self, X: ArrayLike, y: ArrayLike) -> Any:
        """Draw curves with labels y in the space of the marginal model's coefficients."""
        from wavelab.curves.classification_plots import samples

        return samples(self, X, y)

    def plot_diagnostics(self) -> Any:
        """Draw the chains' traces, and how far their inclusion probabilities agree."""
        check_is_fitted(self)
        return self.posterior_.plot_diagnostics()

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(upgraded(state))

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "posterior_")

    def _trusted(self, X: Any) -> Array:
        """`coefficients`, with a warning of any novel curve."""
        values = new_curves(self, X)
        self._novelty.warn(self.layout_.split(values)[0], stacklevel=4)
        return self.coefficients(values)

    @property
    def _design(self) -> Design:
        return Design(self._basis, self.layout_)

    def _transformed(self, X: Array, whitening: Whitening) -> Array:
        """The design matrix for scaled rows of X."""
        curves, covariates = self.layout_.split(X)
        return self._design.forward(self.layout_.merge(whitening(curves), covariates))

    def _model(
        self, X: Array, z: Indices, groups: Indices, rng: np.random.Generator, **options: Any
    ) -> tuple[Whitening, ProbitSampler]:
        """Whiten scaled curves, and set up the probit model with a row for each specimen."""
        _, first, codes = np.unique(groups, return_index=True, return_inverse=True)
        whitening = Whitening.of(self.layout_.split(X)[0], z)  # every scan counts, for its noise
        D = self._transformed(average(X, codes), whitening)
        c = SIGNAL / (self._w @ D[:, : self._basis.p].var(axis=0) or 1)
        slab = Independent(self._design.per_column(c, COVARIATE_VARIANCE))
        prior = Bernoulli(self._design.per_column(self._w, 1))
        return whitening, ProbitSampler(
            D, z[first], slab=slab, prior=prior, delta=DELTA, slab_df=SLAB_DF,
            balanced=True, rng=rng, workers=self.workers, **options,
        )  # fmt: skip

    def _cross_validate(self, X: Array, z: Indices, steps: int, rng: np.random.Generator) -> None:
        """Predict each specimen's scans from the others, to temper the model and find outliers."""
        groups = self.groups_
        classes = z[np.unique(groups, return_index=True)[1]]
        counts, weights = np.bincount(classes), 1 / np.bincount(groups)[groups]
        frequencies = counts / counts.sum()
        # Deal the specimens out class by class. The only one of its class must stay in every fit.
        fold = np.argsort(np.lexsort((rng.random(len(classes)), classes))) % FOLDS
        fold = np.where(counts[classes] > 1, fold, -1)[groups]
        P = np.tile(frequencies, (len(z), 1))
        for held in (fold == k for k in np.unique(fold[fold >= 0])):
            start = [round(self._w.sum())]
            whitening, sampler = self._model(
                X[~held], z[~held], groups[~held], rng, chains=1, starts=start
            )
            sampler.run(steps // 4).discard()
            posterior = sampler.run(steps - steps // 4 or 1).posterior()
            P[held] = posterior.predict_proba(self._transformed(X[held], whitening))
        self._tempering = Tempering.of(counts, P, z, weights)
        self.power_, own = self._tempering.power, self._tempering(P)[np.arange(len(z)), z]
        self.outliers_ = np.flatnonzero(SURPRISE * own < frequencies[z])

    def _keep(self, posterior: ProbitPosterior, z: Indices) -> None:
        """Set the fitted attributes, in the units of the data. z holds the specimens' classes."""
        self.diagnostics_, self.n_iter_ = posterior.diagnostics, posterior.iterations
        self.converged_ = self.diagnostics_.converged
        self.inclusion_ = self._design.spread(posterior.inclusion)
        self.prior_inclusion_ = self._basis.spread(self._w)
        fit = posterior.average()
        utilities = np.pad(np.column_stack([fit.B.T, fit.intercept]), ((1, 0), (0, 0)))
        utilities -= utilities.mean(axis=0)  # so that no class is the reference
        slopes, effects = self.layout_.split(self._design.back(utilities[:, :-1]))
        self.coef_ = self.layout_.merge(self._whitening(slopes), effects) / self._scaling.scale
        self.intercept_ = utilities[:, -1] - self.coef_ @ self._scaling.mean
        # A class's utility for its own mean curve is a sum over points. So is the sum over classes.
        means = average(posterior.problem.D[:, : self._basis.p], z)
        self.contrasts_ = self._basis.back(means - means.mean(axis=0))
        share = np.sum(slopes * self.contrasts_, axis=0).clip(0)
        others = average(posterior.problem.D[:, self._basis.p :], z)
        of_covariates = np.sum(effects * (others - others.mean(axis=0)), axis=0).clip(0)
        self.importance_ = share / (share.sum() + of_covariates.sum() or 1)
        self.posterior_ = posterior


def inclusion_prior(basis: Basis, size: float) -> Array:
    """Prior inclusion probabilities that give each level an equal share of the expected size.

    Most coefficients are fine details that hold only noise, and among so many, some fit any labels
    by chance. A level too small for its share passes the rest on.
    """
    width = np.concatenate([np.full(s.stop - s.start, s.stop - s.start) for s in basis.slices])
    size = min(size, MOST_LIKELY * basis.p)
    share = brentq(lambda m: np.minimum(m / width, MOST_LIKELY).sum() - size, 0, basis.p)
    return np.minimum(share / width, MOST_LIKELY)


def _require_one_label_each(labels: np.ndarray, groups: Indices) -> None:
    first = np.unique(groups, return_index=True)[1][groups]
    for i in np.flatnonzero(labels != labels[first])[:1]:
        raise ValueError(
            f"rows {first[i]} and {i} are in one group, but are labelled {labels[first[i]]} and "
            f"{labels[i]}. A group holds the scans of one specimen, so it has one label"
        )


def _run_until_agreed(sampler: ProbitSampler, most: int, progress: bool | None) -> ProbitPosterior:
    """Lengthen the chains by a quarter until they pass every check, or are ``most`` steps long."""
    length = min(FIRST_RUN, most)
    with progress_bar(length, "step", progress) as bar:
        sampler.run(length // 5, bar).discard()
        while True:
            posterior = sampler.run(max(length - sampler.iterations, 1), bar).posterior()
            if posterior.diagnostics.converged or length == most:
                return posterior
            bar.total = length = min(length * 5 // 4, most)
