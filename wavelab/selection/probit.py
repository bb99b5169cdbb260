"""Variable selection in the multinomial probit model, for two or more classes.

Each sample has J − 1 latent values, y = α + d_γ B + noise with covariance Σ. Its class is 0 if they
are all negative, and otherwise the place of the largest. The priors are the regression's, with
α ~ N(0, hΣ) and Q = I + 11′. That Q is the covariance of the differences of independent utilities,
so the model is the same whichever class is the reference.
"""

from collections.abc import Sequence
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from threadpoolctl import threadpool_limits
from tqdm import tqdm

from wavelab._checks import positive_number
from wavelab.selection._checks import Indices, Mask
from wavelab.selection.gibbs import SWEEP, Move, State, search
from wavelab.selection.moves import MOVES
from wavelab.selection.priors import Prior
from wavelab.selection.probit_chain import CompiledSearch, ProbitChain
from wavelab.selection.probit_posterior import ProbitPosterior
from wavelab.selection.problem import Problem, design_matrix
from wavelab.selection.sampler import Sampler
from wavelab.selection.slabs import DiagonalGPrior, GPrior, Scaled, Slab

MAX_CLASSES = 50


def encode_labels(labels: ArrayLike, n: int) -> tuple[np.ndarray, Indices]:
    """The sorted classes, and the place of each of n labels among them."""
    labels = np.asarray(labels)
    if labels.shape != (n,):
        raise ValueError(f"there must be {n} labels, one per row, not an array of {labels.shape}")
    for i, label in enumerate(labels.tolist()):
        if label is None or (label == label) is not True:  # NaN and NA do not equal themselves
            raise ValueError(f"the label at position {i} is missing")
    try:
        classes, z = np.unique(labels, return_inverse=True)
    except TypeError:
        raise ValueError("the labels mix types, such as text and numbers; use one type") from None
    if len(classes) < 2:
        raise ValueError(
            f"every label is {classes[0]}: one class is too few, at least 2 are needed"
        )
    if len(classes) > MAX_CLASSES:
        raise ValueError(f"the labels hold {len(classes)} classes; the limit is {MAX_CLASSES}")
    return classes, z


class ProbitSampler(Sampler):
    """Probit chains that can be run a little at a time. Runs end on whole sweeps of 150 steps.

    D is centred, and never rescaled. The slab is in units of the latent noise: with `Independent`,
    one unit of a column moves a latent value by about √c standard deviations. A finite ``slab_df``
    learns a factor s on the slab, under the prior s ~ χ²(slab_df)/slab_df. A larger ``delta``
    holds the classes closer to independent noise. The default slab is `DiagonalGPrior` with c = n.
    ``prior``, ``always`` and ``never`` are as in `Problem`. ``moves`` are added to each `sweep`.
    Other ``options`` are those of `Sampler`.
    """

    def __init__(
        self,
        D: ArrayLike,
        labels: ArrayLike,
        *,
        slab: Slab | None = None,
        prior: Prior | None = None,
        always: Any = (),
        never: Any = (),
        delta: float = 3.0,
        h: float = 100.0,
        slab_df: float = np.inf,
        moves: Sequence[Move] = MOVES,
        **options: Any,
    ) -> None:
        n = len(design_matrix(D))
        self.classes, self.z = encode_labels(labels, n)
        self.moves, self.slab_df = tuple(moves), slab_df
        if slab_df != np.inf:
            positive_number(slab_df, "slab_df")
            if isinstance(slab, GPrior):
                raise ValueError("the g-prior's scale cannot be learnt: leave out slab_df")
        U = np.eye(len(self.classes))[self.z]  # to start with, 1 for the own class and else 0
        problem = Problem(
            D, U[:, 1:] - U[:, :1], slab=DiagonalGPrior(n) if slab is None else slab, prior=prior,
            always=always, never=never, delta=positive_number(delta, "delta"),
            Q=np.eye(self.z.max()) + 1,
        )  # fmt: skip
        self._latent = problem.with_intercept(positive_number(h, "h"))
        self._latent.D = np.asfortranarray(problem.D)  # a sweep reads it column by column
        self._Y = problem.Y + problem.Y_mean
        super().__init__(problem, **options)

    @property
    def states(self) -> list[State]:
        """Where each chain is now, in the form that `sweep` takes."""
        return [chain.state for chain in self.chains]

    def run(self, iterations: int, bar: tqdm | None = None) -> "ProbitSampler":
        with threadpool_limits(1):  # the products are small, and the chains use the cores
            super().run(iterations, bar)
        return self

    def posterior(self) -> ProbitPosterior:  # type: ignore[override]
        sweeps, draws = self._kept() // SWEEP, tuple(tuple(chain.draws) for chain in self.chains)
        Y = np.mean([chain.Y_total for chain in self.chains], axis=0) / sweeps
        s = float(np.median([[draw.scale for draw in own] for own in draws]))
        imputed = self.problem.replace(Y=Y, slab=Scaled(self.problem.slab, s))
        imputed.responses = self.classes[1:].tolist()
        inclusion = np.array([chain.visits for chain in self.chains]) / sweeps
        acceptance = np.array([chain.changes for chain in self.chains]) / sweeps
        return ProbitPosterior(imputed, self.classes, draws, inclusion, acceptance, self.iterations)

    def _chain(self, start: Mask, rng: np.random.Generator) -> ProbitChain:
        Q, B = self.problem.Q, np.zeros((1 + start.sum(), self.problem.q))
        L, Omega = np.array([np.linalg.cholesky(Q), np.linalg.inv(Q)])
        state = State(self._latent, self.z, self.slab_df, start, 1.0, B, L, Omega, self._Y)
        return ProbitChain(state, self.moves, self._search, rng)

    @cached_property
    def _search(self) -> Move:
        if self.compiled:
            return CompiledSearch(self._latent, self.swap, self.balanced)
        return partial(search, swap=self.swap, balanced=self.balanced)


def sample_probit(
    D: ArrayLike,
    labels: ArrayLike,
    *,
    iterations: int = 30_000,
    burn_in: int | None = None,
    progress: bool | None = None,
    **options: Any,
) -> ProbitPosterior:
    """Search the models that predict ``labels`` from the columns of D.

    ``iterations``, ``burn_in``, ``progress``, the warning and interrupts are as in `sample_models`.
    ``slab``, ``prior`` and the other ``options`` are those of `ProbitSampler`.

    >>> from wavelab.selection import Bernoulli, Independent
    >>> D = np.random.default_rng(0).standard_normal((40, 5))
    >>> labels = np.where(D[:, 3] > 0, "yes", "no")
    >>> post = sample_probit(D, labels, slab=Independent(9), prior=Bernoulli(0.2), rng=0)
    >>> post.median_model.nonzero()[0].tolist(), post.classify([[0, 0, 0, 2, 0]]).tolist()
    ([3], ['yes'])
    """
    sampler = ProbitSampler(D, labels, **options)
    return sampler.sample(iterations, burn_in, progress)  # type: ignore[return-value]
