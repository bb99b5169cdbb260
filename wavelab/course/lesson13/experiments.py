"""Lesson 13: the mathematics that the page shows."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import stats
from scipy.special import log_ndtr, log_softmax, softmax

import wavelab as wl
from wavelab._checks import Array
from wavelab.datasets import Curves
from wavelab.selection import metropolis_step, truncated_normal


# %% two_classes
def two_classes(beta: float, rng: np.random.Generator) -> tuple[Array, np.ndarray]:
    x = np.linspace(-2, 2, 40)
    return x, beta * x + rng.standard_normal(len(x)) > 0


def exact_posterior(x: Array, z: np.ndarray, c: float) -> tuple[Array, Array]:
    """A grid of β, and the probability of each: the prior times the product of Φ(±βx)."""
    beta = np.linspace(-5, 25, 601)
    log_likelihood = log_ndtr(np.outer(beta, np.where(z, x, -x))).sum(axis=1)
    return beta, softmax(log_likelihood - beta**2 / (2 * c))


# %% albert_chib
def albert_chib(
    x: np.ndarray, z: np.ndarray, c: float, sweeps: int, rescale: bool, rng: np.random.Generator
) -> tuple[Array, Array]:
    """Start from β = 0. Returns each sweep's y and β."""
    beta, v = 0.0, 1 / (x @ x + 1 / c)
    ys, betas = np.empty((sweeps, len(x))), np.empty(sweeps)
    for i in range(sweeps):
        y = truncated_normal(beta * x, z, rng)  # 1. y given β
        if rescale:  # explained below
            y *= np.sqrt(rng.chisquare(len(y)) / (y @ y - v * (x @ y) ** 2))
        beta = rng.normal(v * (x @ y), np.sqrt(v))  # 2. β given y
        ys[i], betas[i] = y, beta
    return ys, betas


# %% state
@dataclass(frozen=True)
class State:
    D: np.ndarray  # the data and the priors, which never change
    z: np.ndarray
    c: float
    h: float
    w: float
    delta: float
    gamma: np.ndarray  # the unknowns
    B: np.ndarray
    Sigma: np.ndarray
    Y: np.ndarray


def design(D: Array, gamma: np.ndarray) -> Array:
    return np.column_stack([np.ones(len(D)), D[:, gamma]])


def completed_square(state: State, gamma: np.ndarray) -> tuple[Array, Array, Array, Array]:
    """P, A, M and S, for the state's Y and this γ."""
    X, Y = design(state.D, gamma), state.Y
    P, Q = np.diag([1 / state.h] + [1 / state.c] * gamma.sum()), np.eye(Y.shape[1]) + 1
    A = X.T @ X + P
    M = np.linalg.solve(A, X.T @ Y)
    return P, A, M, Q + Y.T @ Y - M.T @ A @ M


# %% given_Y
def search(state: State, rng: np.random.Generator) -> State:
    """γ given Y, by a few Metropolis steps."""
    (n, q), gamma, current = state.Y.shape, state.gamma, None

    def log_g(gamma: np.ndarray) -> float:
        P, A, _, S = completed_square(state, gamma)
        log_P, log_A, log_S = (np.linalg.slogdet(matrix)[1] for matrix in (P, A, S))
        evidence = -q / 2 * (log_A - log_P) - (state.delta + n + q - 1) / 2 * log_S
        return evidence + gamma.sum() * np.log(state.w / (1 - state.w))

    for _ in range(3):
        step = metropolis_step(gamma, log_g, rng, current=current)
        gamma, current = step.gamma, step.log_posterior
    return replace(state, gamma=gamma)


def draw_parameters(state: State, rng: np.random.Generator) -> State:
    """Σ given Y and γ, and then B given all three."""
    (n, q), (_, A, M, S) = state.Y.shape, completed_square(state, state.gamma)
    Sigma = stats.invwishart.rvs(state.delta + n + q - 1, S, random_state=rng).reshape(q, q)
    R, L = np.linalg.cholesky(A), np.linalg.cholesky(Sigma)  # A = RR′ and Σ = LL′
    B = M + np.linalg.solve(R.T, rng.standard_normal(M.shape)) @ L.T
    return replace(state, B=B, Sigma=Sigma)


# %% sweep
def draw_latent(state: State, rng: np.random.Generator) -> State:
    """Y given the rest, along one class's direction at a time."""
    Y, (n, q) = state.Y, state.Y.shape
    mu, Omega = design(state.D, state.gamma) @ state.B, np.linalg.inv(state.Sigma)
    for j, v in enumerate([-np.ones(q), *np.eye(q)]):
        sd = 1 / np.sqrt(v @ Omega @ v)
        mean = -(sd**2) * (Y - mu) @ Omega @ v
        U = np.column_stack([np.zeros(n), Y])
        bound = np.delete(U, j, axis=1).max(axis=1) - U[:, j]
        t = bound + sd * truncated_normal((mean - bound) / sd, state.z == j, rng)
        Y = Y + np.outer(t, v)
    return replace(state, Y=Y)


def sweep(state: State, rng: np.random.Generator) -> State:
    state = search(state, rng)
    state = draw_parameters(state, rng)
    return draw_latent(state, rng)


# %% discriminant
def components(X: Array, new: Array) -> tuple[Array, Array]:
    """Both sets of curves along X's principal components, each scaled to a variance of 1 in X."""
    centre = X.mean(axis=0)
    _, sizes, directions = np.linalg.svd(X - centre, full_matrices=False)
    axes = directions[:-1].T / sizes[:-1] * np.sqrt(len(X) - 1)  # centring empties the last
    return (X - centre) @ axes, (new - centre) @ axes


def discriminant(T: Array, z: np.ndarray, new: Array, k: int, pooled: bool) -> Array:
    """LDA if pooled, or else QDA, on k components: each class's log probability, for each row."""
    classes = [T[z == j, :k] for j in range(z.max() + 1)]
    within, scores = [own - own.mean(axis=0) for own in classes], []
    for own, residuals in zip(classes, within, strict=True):
        E = np.vstack(within) if pooled else residuals
        C = E.T @ E / len(E)
        if not pooled:  # a small class cannot fill k dimensions, so add a little of each
            C = 0.99 * C + 0.01 * np.trace(C) / k * np.eye(k)
        gap = new[:, :k] - own.mean(axis=0)
        distance = np.sum(gap * np.linalg.solve(C, gap.T).T, axis=1)
        scores.append(np.log(len(own)) - np.linalg.slogdet(C)[1] / 2 - distance / 2)
    return log_softmax(np.transpose(scores), axis=1)


# %% contest
def contest(X: Array, z: np.ndarray, rng: np.random.Generator) -> list[int]:
    """Hold out 23 spectra, as the talk does, and count the errors of three methods on them."""
    held = [rng.permutation(np.flatnonzero(z == j))[:size] for j, size in enumerate((10, 7, 6))]
    test = np.concatenate(held)
    fit = np.setdiff1d(np.arange(len(z)), test)
    T, new = components(X[fit], X[test])
    errors = []
    for k, pooled in [(16, True), (35, True), (9, False)]:  # LDA, and its two rivals
        errors.append(np.sum(discriminant(T, z[fit], new, k, pooled).argmax(axis=1) != z[test]))
    return errors


# %% predict_labels
def predict_labels(data: Curves) -> tuple[object, dict]:
    """Fit to the curves whose label is known, and give each curve's class probabilities."""
    if data.labels is None:
        raise ValueError("name the column of classes in `labels`")
    known = data.rows(data.known)
    model = wl.WaveletClassifier(random_state=0).fit(known, data.labels[data.known])
    chances = model.predict_proba(data)
    columns = {"predicted": model.classes_[chances.argmax(axis=1)]}
    columns.update({f"P({name})": chances[:, k] for k, name in enumerate(model.classes_)})
    columns["novelty"] = model.novelty(data)
    return model, columns
