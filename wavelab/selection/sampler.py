"""Run several chains side by side."""

import warnings
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from tqdm import tqdm

from wavelab._checks import Seed, real_array, whole_number, worker_count
from wavelab._progress import progress_bar
from wavelab.selection._checks import Mask
from wavelab.selection.chains import CompiledChain, PlainChain
from wavelab.selection.collinearity import warn_of_collinearity
from wavelab.selection.diagnostics import ConvergenceWarning
from wavelab.selection.posterior import SampledPosterior
from wavelab.selection.priors import Prior
from wavelab.selection.problem import Problem
from wavelab.selection.search import Search
from wavelab.selection.slabs import Slab

MAX_STEPS = 200_000_000  # over all chains; their record then takes 2.4 GB


class Sampler:
    """Chains that can be run a little at a time, and read between runs.

    ``starts`` gives each chain a model, or a number of columns to draw at random. By default they
    range from the empty model to a large one. ``swap`` is the share of moves that are swaps. With
    ``balanced``, deletions are proposed as often as additions, which mixes faster when p is large.
    Each chain has its own random numbers, so the result is the same for any number of ``workers``.

    >>> from wavelab.selection import Bernoulli, GPrior
    >>> D = np.random.default_rng(0).standard_normal((30, 50))
    >>> sampler = Sampler(Problem(D, D[:, 7], slab=GPrior(100), prior=Bernoulli(0.02)), rng=0)
    >>> sampler.run(1000).discard().run(5000).posterior().median_model.nonzero()
    (array([7]),)
    """

    def __init__(
        self,
        problem: Problem,
        *,
        chains: int = 4,
        starts: Sequence[int | ArrayLike] | None = None,
        swap: float = 0.5,
        balanced: bool = False,
        rng: Seed = None,
        workers: int | None = None,
        compiled: bool = True,
    ) -> None:
        chains = whole_number(chains, "chains", 1, 1024)
        if not 0 <= real_array(swap, "swap", ndim=0) < 1:
            raise ValueError(f"swap must be at least 0 and below 1, not {swap}")
        if starts is None:
            starts = np.linspace(0, min(problem.p, problem.n // 2, 40), chains, dtype=int).tolist()
        if len(starts) != chains:
            raise ValueError(f"there are {chains} chains, but {len(starts)} starts")
        self.problem, self.burn_in = problem, 0
        self.workers = worker_count(workers)
        self.swap, self.balanced, self.compiled = float(swap), bool(balanced), compiled
        seeds = np.random.default_rng(rng).integers(2**63, size=chains)
        self.chains = [
            self._chain(_first_model(problem, start, stream), stream)
            for start, stream in zip(starts, map(np.random.default_rng, seeds), strict=True)
        ]

    @property
    def iterations(self) -> int:
        """The number of steps that each chain has taken."""
        return self.chains[0].steps

    @property
    def models(self) -> Mask:
        """Where each chain is now: one row each."""
        return np.array([chain.gamma for chain in self.chains])

    def run(self, iterations: int, bar: tqdm | None = None) -> "Sampler":
        """Take more steps in every chain. After an interrupt the sampler can still be used."""
        most = MAX_STEPS // len(self.chains) - self.iterations
        end = self.iterations + whole_number(iterations, "iterations", 0, most)
        goal = self.iterations
        try:
            with ThreadPoolExecutor(self.workers) as pool:
                while goal < end:
                    count = min(end - goal, *(chain.block() for chain in self.chains))
                    goal += count
                    for job in [pool.submit(chain.run_to, goal) for chain in self.chains]:
                        job.result()
                    if bar is not None:
                        bar.update(count)
        except KeyboardInterrupt:
            for chain in self.chains:  # the pool has stopped; bring any chain it missed level
                chain.run_to(goal)
            raise
        return self

    def discard(self) -> "Sampler":
        """Count every step so far as burn-in."""
        self.burn_in = self.iterations
        for chain in self.chains:
            chain.discard()
        return self

    def posterior(self) -> SampledPosterior:
        """The posterior from the steps since burn-in. Later runs do not change it."""
        kept = self._kept()
        search = Search(tuple(chain.trace() for chain in self.chains), self.burn_in)
        totals = np.array([chain.total for chain in self.chains])
        return SampledPosterior(self.problem, search, totals / kept)

    def sample(
        self, iterations: int, burn_in: int | None = None, progress: bool | None = None
    ) -> SampledPosterior:
        """Burn in, run and check new chains: see `sample_models`."""
        iterations = whole_number(iterations, "iterations", 1, MAX_STEPS // len(self.chains))
        burn_in = iterations // 10 if burn_in is None else burn_in
        burn_in = whole_number(burn_in, "burn_in", 0, iterations - 1)
        warn_of_collinearity(self.problem, stacklevel=4)
        try:
            with progress_bar(iterations, "step", progress) as bar:
                self.run(burn_in, bar).discard().run(iterations - burn_in, bar)
        except KeyboardInterrupt:
            if self.iterations == self.burn_in:
                raise
            message = f"Interrupted after {self.iterations:,} of {iterations:,} steps"
            if self.burn_in < burn_in:
                message += ", during burn-in"
            warnings.warn(
                f"{message}; the result holds those steps.", ConvergenceWarning, stacklevel=3
            )
        posterior = self.posterior()
        if not posterior.diagnostics.converged:
            warnings.warn(posterior.diagnostics.verdict, ConvergenceWarning, stacklevel=3)
        return posterior

    def _chain(self, start: Mask, rng: np.random.Generator) -> Any:
        kind = CompiledChain if self.compiled else PlainChain
        return kind(self.problem, start, self.swap, rng, self.balanced)

    def _kept(self) -> int:
        if self.iterations == self.burn_in:
            raise ValueError("the chains have taken no steps since burn-in: call run first")
        return self.iterations - self.burn_in


def _first_model(problem: Problem, start: int | ArrayLike, rng: np.random.Generator) -> Mask:
    if np.ndim(start) > 0:
        gamma = problem.mask(start).copy()
        if problem.log_posterior(gamma) == -np.inf:
            raise ValueError(
                "a starting model has no mass: a column is constant, redundant or forced otherwise"
            )
        return gamma
    size, rank = whole_number(start, "a start", 0, problem.p), rng.permutation(problem.p)
    while True:
        gamma = np.where(problem.terms.free, rank < size, problem.terms.always)
        if problem.slab.allows(problem.G, np.flatnonzero(gamma)):
            return gamma
        size //= 2


def sample_models(
    D: ArrayLike,
    Y: ArrayLike,
    *,
    slab: Slab | None = None,
    prior: Prior | None = None,
    always: Any = (),
    never: Any = (),
    delta: float = 0.0,
    Q: ArrayLike = 0.0,
    chains: int = 4,
    iterations: int = 100_000,
    burn_in: int | None = None,
    starts: Sequence[int | ArrayLike] | None = None,
    swap: float = 0.5,
    balanced: bool = False,
    rng: Seed = None,
    workers: int | None = None,
    compiled: bool = True,
    progress: bool | None = None,
) -> SampledPosterior:
    """Search the models by Metropolis's method. See `Problem` and `Sampler` for the arguments.

    Each chain takes ``iterations`` steps, of which the first ``burn_in`` (a tenth by default) are
    left out of the summaries. Chains that have not converged raise a `ConvergenceWarning`.

    An interrupt stops the chains and returns what they have found. By default a progress bar
    appears once a run has lasted five seconds.
    """
    problem = Problem(D, Y, slab=slab, prior=prior, always=always, never=never, delta=delta, Q=Q)
    sampler = Sampler(
        problem,
        chains=chains,
        starts=starts,
        swap=swap,
        balanced=balanced,
        rng=rng,
        workers=workers,
        compiled=compiled,
    )
    return sampler.sample(iterations, burn_in, progress)
