"""One sweep of the probit sampler, in plain NumPy.

Given the latent Y, the model is the regression of `Problem`, with K = I + h11′ + s D_γH_γD_γ′.
Given that regression's parameters, each row of Y is normal, cut down to where its class wins.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from numpy.random import Generator

from wavelab._checks import Array
from wavelab.selection._checks import Indices, Mask
from wavelab.selection.latent import directions, truncated_normal, utilities
from wavelab.selection.metropolis import metropolis_step
from wavelab.selection.problem import Problem
from wavelab.selection.slabs import Scaled

SWEEP = 150  # the Metropolis steps on γ in each sweep, by which a chain's length is counted


@dataclass(frozen=True, eq=False)
class State:
    """Where a probit chain is. The first three fields never change."""

    problem: Problem  # the centred D and the priors; its own Y is not used
    z: Indices  # each sample's class, from 0
    slab_df: float  # ν, where s ~ χ²(ν)/ν; or ∞ to hold s at 1
    gamma: Mask
    s: float  # the factor on the slab
    B: Array  # α′ in its first row, and then a row for each column in the model
    L: Array  # Σ = LL′
    Omega: Array  # Σ⁻¹
    Y: Array

    @cached_property
    def X(self) -> Array:
        """[1, D_γ], so that the mean of Y is XB."""
        return np.vstack([np.ones(len(self.z)), self.problem.D.T[self.gamma]]).T

    @cached_property
    def mean(self) -> Array:
        """1α′ + D_γB_γ."""
        return self.B[0] + self.problem.D.T[self.gamma].T @ self.B[1:]

    @cached_property
    def P(self) -> Array:
        """The prior precision of the rows of B, in units of Σ: 1/h, and then (sH_γ)⁻¹."""
        problem, columns = self.problem, np.flatnonzero(self.gamma)
        P = np.eye(len(columns) + 1) / problem.h
        P[1:, 1:] = problem.slab.precision(problem.G, columns) / self.s
        return P

    @cached_property
    def A(self) -> Array:
        """X′X + P, from the stored D′D. The columns of D sum to 0."""
        A = self.P.copy()
        A[0, 0] += len(self.z)
        A[1:, 1:] += self.problem.G[self.gamma][:, self.gamma]
        return A


Move = Callable[[State, Generator], State]


def search(state: State, rng: Generator, swap: float = 0.5, balanced: bool = False) -> State:
    """γ | Y, s: the regression's Metropolis steps, with B and Σ integrated out.

    That leaves B and Σ out of date, so `draw_parameters` must come next.
    """
    regression = state.problem.replace(Y=state.Y, slab=Scaled(state.problem.slab, state.s))
    gamma, log_g, current = state.gamma, regression.log_posterior, None
    for _ in range(SWEEP):
        step = metropolis_step(gamma, log_g, rng, swap=swap, current=current, balanced=balanced)
        gamma, current = step.gamma, step.log_posterior
    return replace(state, gamma=gamma)


def draw_parameters(state: State, rng: Generator) -> State:
    """Σ, B | Y, γ, s: the regression's conjugate posterior."""
    X, Y, (n, q) = state.X, state.Y, state.Y.shape
    R = np.linalg.cholesky(state.A)  # A = RR′
    Z = np.linalg.solve(R, X.T @ Y)
    # Σ ~ IW(δ + n, S) with S = Q + Y′K⁻¹Y, by Bartlett's triangular root T of a Wishart matrix
    S = state.problem.Q + Y.T @ Y - Z.T @ Z
    chi = np.sqrt(rng.chisquare(state.problem.delta + n + q - 1 - np.arange(q)))
    T = np.diag(chi) + np.tril(rng.standard_normal((q, q)), -1)
    L = np.linalg.solve(T, np.linalg.cholesky(S).T).T
    # B ~ N(A⁻¹X′Y, A⁻¹ ⊗ Σ)
    B = np.linalg.solve(R.T, Z + rng.standard_normal(Z.shape) @ L.T)
    return replace(state, B=B, L=L, Omega=np.linalg.inv(L @ L.T))


def draw_scale(state: State, rng: Generator) -> State:
    """s | B, Σ, γ: propose from B's density as a function of log s, and accept by s's prior."""
    if state.slab_df == np.inf or not state.gamma.any():
        return state
    B = state.B[1:]
    size = state.s * np.vdot(B @ state.Omega, state.P[1:, 1:] @ B)  # tr Σ⁻¹B′H_γ⁻¹B
    s = size / rng.chisquare(B.size)
    log_ratio = log_scale_prior(s, state.slab_df) - log_scale_prior(state.s, state.slab_df)
    return replace(state, s=float(s)) if accept(log_ratio, rng) else state


def draw_latent(state: State, rng: Generator) -> State:
    """Y | z, B, Σ: move each class's utility in turn, the sample's own first, so that z wins."""
    z, Y, J = state.z, state.Y, len(state.L) + 1
    rows = np.arange(len(z))
    for turn in range(J if J > 2 else 1):
        j, U = (z + turn) % J, utilities(Y)
        own, U[rows, z] = U[rows, z], -np.inf
        # The own class may fall as far as its best rival, and a rival may rise as far as the own.
        bound = U.max(axis=1) - own if turn == 0 else own - U[rows, j]
        mean, sd = conditional_step(state, Y, j)
        t = bound + sd * truncated_normal((mean - bound) / sd, turn == 0, rng)
        Y = Y + t[:, None] * directions(J).take(j, axis=0)
    return replace(state, Y=Y)


def sweep(state: State, rng: Generator, moves: Sequence[Move] = (), search: Move = search) -> State:
    """Update everything once, and return the new state. The old one is left unchanged.

    This is exact with no ``moves``. Those of `wavelab.selection.moves` make it mix faster.

    >>> from wavelab.selection import ProbitSampler
    >>> D = np.random.default_rng(0).standard_normal((40, 5))
    >>> state, rng = ProbitSampler(D, D[:, 3] > 0).states[0], np.random.default_rng(0)
    >>> for _ in range(10):
    ...     state = sweep(state, rng)
    >>> bool(state.gamma[3]), np.array_equal(state.Y[:, 0] > 0, D[:, 3] > 0)
    (True, True)
    """
    state = search(state, rng)
    state = draw_parameters(state, rng)
    state = draw_scale(state, rng)
    for move in moves:
        state = move(state, rng)
    return draw_latent(state, rng)


def conditional_step(state: State, Y: Array, j: Indices) -> tuple[Array, Array]:
    """The mean and standard deviation of t, if row i of Y moves to y + t v for class j[i]'s v.

    Before the class is known, t ~ N(−v′Σ⁻¹(y − μ) / v′Σ⁻¹v, 1 / v′Σ⁻¹v), where μ is y's mean.
    """
    V = directions(len(state.L) + 1)
    pull = V @ state.Omega  # v′Σ⁻¹
    variance = 1 / (pull * V).sum(axis=1)[j]
    return -np.einsum("ic,ic->i", pull.take(j, axis=0), Y - state.mean) * variance, np.sqrt(
        variance
    )


def log_scale_prior(s: float, slab_df: float) -> float:
    """The log density of log s, up to a constant, when s ~ χ²(ν)/ν."""
    return slab_df / 2 * (np.log(s) - s)


def accept(log_ratio: float, rng: Generator) -> bool:
    """True with probability min(ratio, 1)."""
    return bool(log_ratio > -rng.standard_exponential())
