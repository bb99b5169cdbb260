"""Steps that make the probit sweep mix faster. docs/classification.md derives each.

In the plain sweep, Y pins γ and B to within the noise, and they pin Y, while classes that are well
separated leave all three free over a far wider range. These moves are non-centred: they hold the
noise Y − XB still, so that Y follows its mean, and only the classes judge a proposal. Each sample's
noise along its own class's direction is integrated out, until `draw_latent` draws it again.
"""

from dataclasses import replace

import numpy as np
from numpy.random import Generator
from scipy.special import expit

from wavelab._checks import Array
from wavelab.selection.gibbs import Move, State, accept, conditional_step, log_scale_prior
from wavelab.selection.latent import directions
from wavelab.selection.slabs import DiagonalSlab

LEAPFROGS = 11
SPREADS = (0.3, 0.15) * 3  # standard deviations of the proposed changes in log |B|
JUMPS = 1500  # births and deaths proposed in each sweep


def centred(state: State) -> tuple[Array, Array]:
    """Y with the integrated part of its noise at its mean, and that part's standard deviation."""
    t, sd = conditional_step(state, state.Y, state.z)
    return state.Y + t[:, None] * directions(len(state.L) + 1).take(state.z, axis=0), sd


def hamiltonian(state: State, rng: Generator) -> State:
    """Hamiltonian Monte Carlo on B, with the precision that it has given Y as the mass matrix.

    Classes say less about B than Y would. So in these units the energy's curvature is about 1 at
    most, and one step size suits all data.
    """
    from wavelab.selection.latent_kernel import log_likelihood  # loads numba

    X, P, B, L = state.X, state.P, state.B, state.L
    Y, sd = centred(state)
    noise, slope = np.asfortranarray(Y - state.mean), np.empty(Y.shape, order="F")
    R = np.linalg.cholesky(state.A)
    root = np.linalg.inv(R).T  # B = root W L′
    F, K, W = X @ root, root.T @ P @ root, R.T @ B @ state.Omega @ L

    def potential(W: Array) -> tuple[float, Array]:
        """U = ½ tr W′KW − ℓ, and its gradient."""
        moved = noise + np.matvec(F, L @ W.T).T  # F W L′, which is faster one class at a time
        fit, KW = log_likelihood(moved, state.z, sd, slope), K @ W
        return np.vdot(W, KW) / 2 - fit, KW - np.vecmat(slope.T, F).T @ L

    step = min(0.8, 2.6 * W.size**-0.25) * rng.uniform(0.5, 1)
    V, (U, gradient) = rng.standard_normal(W.shape), potential(W)
    energy = U + np.vdot(V, V) / 2
    V = V - step / 2 * gradient
    for _ in range(LEAPFROGS):
        W = W + step * V
        U, gradient = potential(W)
        V = V - step * gradient
    V = V + step / 2 * gradient  # the last kick, like the first, is half a step
    if not accept(energy - U - np.vdot(V, V) / 2, rng):
        return state
    B = root @ W @ L.T
    return replace(state, B=B, Y=Y + X @ (B - state.B))


def rescale(state: State, rng: Generator) -> State:
    """Metropolis steps that multiply B by f and s by f², if s is learnt."""
    from wavelab.selection.latent_kernel import log_likelihood

    if state.slab_df == np.inf:
        return state
    Y, sd = centred(state)
    mean, alpha = state.mean, state.B[0]
    size = alpha @ state.Omega @ alpha / state.problem.h

    def log_density(f: float) -> float:  # of log f; the slab's density cancels its Jacobian
        of_s = log_scale_prior(f**2 * state.s, state.slab_df)
        of_alpha = len(alpha) * np.log(f) - f**2 * size / 2
        return of_s + of_alpha + log_likelihood(Y + (f - 1) * mean, state.z, sd, Y[:0])

    f, current = 1.0, log_density(1.0)
    for spread in SPREADS:
        proposal = f * rng.lognormal(0, spread)
        if accept((new := log_density(proposal)) - current, rng):
            f, current = proposal, new
    return replace(state, s=f**2 * state.s, B=f * state.B, Y=Y + (f - 1) * mean)


def birth_and_death(state: State, rng: Generator) -> State:
    """Reversible jumps, if the slab is diagonal: delete a column, or add one at a draw from it.

    The proposal is the coefficient's prior, so the ratio is that of the likelihoods times that of
    π(γ). Columns are picked the more often, the likelier they are to be in and to matter.
    """
    from wavelab.selection.latent_kernel import Samples, jump

    problem, terms = state.problem, state.problem.terms
    if not isinstance(problem.slab, DiagonalSlab):
        return state
    precision = problem.slab.precisions(problem.G)
    width = np.sqrt(state.s / np.where(terms.free & (precision > 0), precision, np.inf))
    weights = np.sqrt(expit(terms.by_column) * width * np.sqrt(problem.G.diagonal()))
    if not weights.any():
        return state
    columns = rng.choice(problem.p, JUMPS, p=weights / weights.sum())
    births = width[columns, None] * rng.standard_normal((JUMPS, problem.q)) @ state.L.T
    Y, sd = centred(state)
    noise, gamma, B = Y - state.mean, state.gamma.copy(), np.zeros((problem.p, problem.q))
    B[gamma] = state.B[1:]
    D, log_u = np.ascontiguousarray(problem.D.T), -rng.standard_exponential(JUMPS)
    jump(gamma, B, Samples.of(Y, state.z, sd), D, *terms, columns, births, log_u)
    moved = replace(state, gamma=gamma, B=np.vstack([state.B[0], B[gamma]]))
    return replace(moved, Y=noise + moved.mean)


MOVES: tuple[Move, ...] = (hamiltonian, rescale, birth_and_death)
