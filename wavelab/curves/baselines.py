"""The classical methods that the wavelet estimators must beat, tuned by cross-validation.

Each is a scikit-learn estimator with one setting: a number of features, or a penalty. Beside each
stands a function that fits it in one call, as ``pls(X, Y)`` does for ``PLS().fit(X, Y)``.
"""

import warnings
from collections.abc import Iterable
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn import config_context, linear_model
from sklearn.base import (
    BaseEstimator,
    ClassifierMixin,
    MultiOutputMixin,
    RegressorMixin,
    TransformerMixin,
    is_classifier,
)
from sklearn.cross_decomposition import PLSRegression
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis, QuadraticDiscriminantAnalysis
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import GroupKFold, StratifiedGroupKFold
from sklearn.pipeline import make_pipeline
from sklearn.utils.multiclass import check_classification_targets

from wavelab._checks import Array, positive_number, real_array, whole_number
from wavelab.curves.inputs import Scaling, given_groups, new_curves, training_curves

MAX_SIZE = 30
FOLDS = 10
QDA_SHRINKAGE = 0.01  # towards the overall covariance, so that a small class has one of full rank

Folds = list[tuple[np.ndarray, np.ndarray]]

# The steps inside a baseline pass arrays on, even if the user has asked for DataFrames.
_with_arrays = config_context(transform_output="default")


class Baseline(BaseEstimator):
    """A method with a model of its own for each response, in ``models_``.

    Ten-fold cross-validation picks each model's setting, unless one is given. Curves with the same
    entry in ``groups`` stay in the same fold.
    """

    @_with_arrays
    def fit(self, X: Any, y: ArrayLike, groups: ArrayLike | None = None) -> Self:
        """Fit to curves X, and to responses or labels y."""
        classify = is_classifier(self)
        curves, y = training_curves(self, X, y, multi_output=not classify, ensure_min_samples=2)
        if classify:
            check_classification_targets(y)
            self.classes_ = np.unique(y)
        else:
            y = real_array(y, "y")
        self._shape, self._scaling = y.shape[1:], Scaling.of(curves, shared=True)
        curves, groups = self._scaling(curves), given_groups(X, groups)
        targets, given = y.reshape(len(y), -1).T, self._given(*curves.shape)
        self.settings_ = tuple(given or self._tune(curves, t, groups) for t in targets)
        self.models_ = [
            self._fitted(curves, t, setting)
            for t, setting in zip(targets, self.settings_, strict=True)
        ]
        return self

    @_with_arrays
    def predict(self, X: Any) -> np.ndarray:
        """Responses or labels for the curves in the rows of X."""
        curves = self._curves(X)
        return np.column_stack([m.predict(curves) for m in self.models_]).reshape(-1, *self._shape)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "models_")

    def _curves(self, X: Any) -> Array:
        curves = new_curves(self, X)
        return self._scaling(curves)

    def _tune(self, X: Array, y: np.ndarray, groups: ArrayLike | None) -> Any:
        """The setting with the least cross-validated squared error, or the fewest errors."""
        classify = is_classifier(self)
        folds = _folds(y, groups, classify)
        if not X.any():
            raise ValueError("the curves do not vary")
        grid = self._grid(X, folds)
        loss = np.zeros(len(grid))
        for fit, held in folds:
            guesses = np.array(list(self._path(X[fit], y[fit], X[held], grid)))
            loss += np.sum(guesses != y[held] if classify else (guesses - y[held]) ** 2, axis=1)
        return grid[np.argmin(loss)].item()

    def _given(self, n: int, p: int) -> Any:
        """The setting that the user fixed, or None."""
        raise NotImplementedError

    def _grid(self, X: Array, folds: Folds) -> np.ndarray:
        """The settings to try, from the simplest model up."""
        raise NotImplementedError

    def _path(self, X: Array, y: np.ndarray, new: Array, grid: np.ndarray) -> Iterable[np.ndarray]:
        """Predictions for ``new`` at each setting of the grid."""
        raise NotImplementedError

    def _fitted(self, X: Array, y: np.ndarray, setting: Any) -> Any:
        """The model at one setting."""
        raise NotImplementedError


def _folds(y: np.ndarray, groups: ArrayLike | None, classify: bool) -> Folds:
    groups = np.arange(len(y)) if groups is None else np.asarray(groups)
    if groups.shape != y.shape:
        raise ValueError(f"{len(y)} curves and {groups.size} groups must match")
    specimens = np.unique(groups).size
    if specimens < 3:
        raise ValueError(f"cross-validation needs 3 specimens or more, not {specimens}")
    count = min(FOLDS, specimens)
    if classify:  # no more folds than the smallest class can fill
        count = np.clip(np.unique(y, return_counts=True)[1].min(), 2, count)
    splitter = StratifiedGroupKFold if classify else GroupKFold
    return list(splitter(count, shuffle=True, random_state=0).split(y, y, groups))


class _Reduced(Baseline):
    """Reduces a curve to features in order of merit, and fits a model to the first ``size``.

    The features are nested, so one reduction per fold serves every size.
    """

    def __init__(self, size: int | None = None) -> None:
        self.size = size

    @property
    def sizes(self) -> tuple[int, ...]:
        """The number of components or wavelengths kept for each response."""
        return self.settings_

    def _features(self, size: int) -> Any:
        return PCA(size, whiten=True, svd_solver="full")

    def _model(self) -> Any:
        return linear_model.LinearRegression()

    def _given(self, n: int, p: int) -> int | None:
        return None if self.size is None else whole_number(self.size, "size", 1, min(n - 1, p))

    def _grid(self, X: Array, folds: Folds) -> np.ndarray:
        rank = min(np.linalg.matrix_rank(X[fit] - X[fit[0]]) for fit, _ in folds)
        return np.arange(1, np.clip(rank, 1, MAX_SIZE) + 1)

    def _path(self, X: Array, y: np.ndarray, new: Array, grid: np.ndarray) -> Iterable[np.ndarray]:
        reduce = self._features(len(grid)).fit(X, y)
        old, new = reduce.transform(X), reduce.transform(new)
        return (self._model().fit(old[:, :k], y).predict(new[:, :k]) for k in grid)

    def _fitted(self, X: Array, y: np.ndarray, setting: int) -> Any:
        return make_pipeline(self._features(setting), self._model()).fit(X, y)


class _PLSScores(PLSRegression):
    """PLS as a step of a pipeline, which needs the scores of X alone."""

    def fit_transform(self, X: Array, y: Array) -> Array:
        return self.fit(X, y).transform(X)


class ForwardSelection(TransformerMixin, BaseEstimator):
    """Keep k columns, adding each time the one that most lowers the residual sum of squares."""

    def __init__(self, k: int = 1) -> None:
        self.k = k

    def fit(self, X: Array, y: Array) -> Self:
        X = X - X.mean(axis=0)
        floor = 1e-20 * np.sum(X**2, axis=0).max()
        self.columns_ = []
        for _ in range(self.k):
            norms = np.sum(X**2, axis=0)
            j = np.argmax((y @ X) ** 2 / np.where(norms > floor, norms, np.inf))
            self.columns_.append(int(j))
            X = X - np.outer(X[:, j], X[:, j] @ X / max(norms[j], floor))  # what j leaves
        return self

    def transform(self, X: Array) -> Array:
        return X[:, self.columns_]


class PLS(MultiOutputMixin, RegressorMixin, _Reduced):
    """Partial least squares on centred curves, with ``size`` components or the best of up to 30."""

    def _features(self, size: int) -> Any:
        return _PLSScores(size, scale=False)


class PCR(MultiOutputMixin, RegressorMixin, _Reduced):
    """Least squares on the leading principal components, tuned as `PLS` is."""


class Stepwise(MultiOutputMixin, RegressorMixin, _Reduced):
    """Least squares on wavelengths added one at a time. Each fold makes its own selection."""

    def _features(self, size: int) -> Any:
        return ForwardSelection(size)


class LDA(ClassifierMixin, _Reduced):
    """Linear discriminant analysis on principal components, tuned for the fewest errors."""

    @_with_arrays
    def predict_proba(self, X: Any) -> Array:
        """A column of probabilities for each of ``classes_``."""
        curves = self._curves(X)
        return self.models_[0].predict_proba(curves)

    def _model(self) -> Any:
        return LinearDiscriminantAnalysis()


class QDA(LDA):
    """Quadratic discriminant analysis on principal components, tuned as `LDA` is."""

    def _model(self) -> Any:
        return QuadraticDiscriminantAnalysis(solver="eigen", shrinkage=QDA_SHRINKAGE)


class _Penalised(MultiOutputMixin, RegressorMixin, Baseline):
    """Least squares with a ``penalty`` λ, on curves scaled to an average variance of 1."""

    def __init__(self, penalty: float | None = None) -> None:
        self.penalty = penalty

    def _given(self, n: int, p: int) -> float | None:
        return None if self.penalty is None else positive_number(self.penalty, "penalty")


class Ridge(_Penalised):
    """Minimises |y − α − Xβ|²/n + λ|β|², with λ = ``penalty`` or the best of a wide grid."""

    def _grid(self, X: Array, folds: Folds) -> np.ndarray:
        return X.shape[1] * np.logspace(2, -12, 57)  # p bounds the largest eigenvalue of X′X/n

    def _path(self, X: Array, y: np.ndarray, new: Array, grid: np.ndarray) -> Iterable[np.ndarray]:
        return self._fitted(X, np.tile(y[:, None], len(grid)), grid).predict(new).T

    def _fitted(self, X: Array, y: np.ndarray, setting: Any) -> Any:
        return linear_model.Ridge(len(X) * setting, solver="svd").fit(X, y)


class Lasso(_Penalised):
    """Minimises |y − α − Xβ|²/2n + λ sd(y) Σ|β_j|, tuned as `Ridge` is.

    Least angle regression follows the exact path. Coordinate descent would crawl, because
    neighbouring wavelengths are nearly collinear.
    """

    def _grid(self, X: Array, folds: Folds) -> np.ndarray:
        return X.std(axis=0).max() * np.logspace(0, -6, 49)  # from the λ at which β must be 0

    def _path(self, X: Array, y: np.ndarray, new: Array, grid: np.ndarray) -> Iterable[np.ndarray]:
        penalties, slopes = _lasso_path(X, y, grid[-1])
        knots = y.mean() + (new - X.mean(axis=0)) @ slopes  # the path is linear between them
        return np.transpose([np.interp(-grid, -penalties, row) for row in knots])

    def _fitted(self, X: Array, y: np.ndarray, setting: float) -> Any:
        model = linear_model.LinearRegression()
        model.coef_ = _lasso_path(X, y, setting)[1][:, -1]
        model.intercept_ = y.mean() - X.mean(axis=0) @ model.coef_
        return model


def _lasso_path(X: Array, y: Array, least: float) -> tuple[Array, Array]:
    """The falling penalties at which the lasso's path bends, and a column of slopes for each."""
    unit = (y.std() or 1) * 1e-6  # scikit-learn takes penalties within 1e-7 for equal
    # It warns when it passes over a duplicate column, or ends early because the fit is exact.
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        penalties, _, slopes = linear_model.lars_path(
            X - X.mean(axis=0), (y - y.mean()) / unit, alpha_min=least * 1e6, method="lasso",
            max_iter=10 * min(X.shape),
        )  # fmt: skip
    return penalties / 1e6, slopes * unit


def pls(X: Any, Y: ArrayLike, *, groups: ArrayLike | None = None, size: int | None = None) -> PLS:
    """A fitted `PLS`."""
    return PLS(size).fit(X, Y, groups)


def pcr(X: Any, Y: ArrayLike, *, groups: ArrayLike | None = None, size: int | None = None) -> PCR:
    """A fitted `PCR`."""
    return PCR(size).fit(X, Y, groups)


def stepwise(
    X: Any, Y: ArrayLike, *, groups: ArrayLike | None = None, size: int | None = None
) -> Stepwise:
    """A fitted `Stepwise`."""
    return Stepwise(size).fit(X, Y, groups)


def ridge(
    X: Any, Y: ArrayLike, *, groups: ArrayLike | None = None, penalty: float | None = None
) -> Ridge:
    """A fitted `Ridge`."""
    return Ridge(penalty).fit(X, Y, groups)


def lasso(
    X: Any, Y: ArrayLike, *, groups: ArrayLike | None = None, penalty: float | None = None
) -> Lasso:
    """A fitted `Lasso`."""
    return Lasso(penalty).fit(X, Y, groups)


def lda(
    X: Any, labels: ArrayLike, *, groups: ArrayLike | None = None, size: int | None = None
) -> LDA:
    """A fitted `LDA`."""
    return LDA(size).fit(X, labels, groups)


def qda(
    X: Any, labels: ArrayLike, *, groups: ArrayLike | None = None, size: int | None = None
) -> QDA:
    """A fitted `QDA`."""
    return QDA(size).fit(X, labels, groups)
