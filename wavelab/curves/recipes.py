"""The two ways in which `WaveletRegressor` fits: the published recipe, and the default.

The default fits each response alone, with the slab H_jj = c / s_j, where s_j is the standard
deviation of coefficient j over the curves (Pareto scaling). That lies halfway between cI, under
which no one c suits both broad trends and small details, and the g-prior's diagonal, under which a
detail of pure noise counts as much as any. It learns c, and averages the posterior over shifts.
With replicates, cross-validation by specimen also chooses how far their errors count as shared.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from scipy.linalg import block_diag
from tqdm import tqdm

from wavelab._checks import Array
from wavelab.curves.basis import Design
from wavelab.curves.replicates import Codes, average, balance, effective_size, scans_differ
from wavelab.curves.summary import MODELS, Summary, join, pool, summarise
from wavelab.selection import (
    Bernoulli,
    Covariance,
    Independent,
    Problem,
    SampledPosterior,
    Sampler,
    ar1,
)
from wavelab.selection._checks import Indices
from wavelab.selection.prediction import Component, components

FIRST_RUN = 10_000  # steps a chain, or 20 for each point of the curve if that is more
SWAP = 0.2  # the share of swaps: they cost double, and the size of the model is what mixes slowest
ROUNDS, FOLDS = 7, 5  # of the EM iteration for c; its last rounds leave out a fold each
WIDE = 1e3  # the first c: a slab that starts too narrow finds nothing to learn from
CAUTION = 3  # the prior on c counts as this many more coefficients, all found to be zero
NARROWEST, WIDEST = 1e-2, 1e10  # bounds on c times the specimens; past the second, rounding rules
CORRELATIONS = (1, 0.25, 0)  # of two scans' errors; 3 scans then count as 1, 2 or 3 specimens
FLAT = 1e-6  # the least s_j, where the mean of s_j² is 1


class Settings(NamedTuple):
    """What the user chose."""

    design: Design
    shifts: list[int]
    w: float  # each coefficient's prior probability of being in
    chains: int
    max_iterations: int
    workers: int | None


class Table(NamedTuple):
    """Rows of X, standardised responses, each row's specimen, and the intraclass correlation."""

    X: Array
    Y: Array
    specimen: Codes
    correlation: float = 1.0

    @property
    def specimens(self) -> int:
        """The number of specimens."""
        return int(self.specimen.max()) + 1

    def rows(self, mask: np.ndarray) -> "Table":
        """Some of the rows, with their specimens numbered afresh."""
        codes = np.unique(self.specimen[mask], return_inverse=True)[1]
        return self._replace(X=self.X[mask], Y=self.Y[mask], specimen=codes)

    def problem(self, settings: Settings, shift: int, **priors: Any) -> Problem:
        """The regression on the coefficients in one shift, with the effective sample size."""
        size = effective_size(self.specimen, self.correlation)
        weight = np.sqrt(size / self.specimens)
        X, Y = weight * balance(self.X, self.specimen), weight * balance(self.Y, self.specimen)
        D, w = settings.design.forward(X, shift), settings.design.per_column(settings.w, 1)
        problem = Problem(D, Y, prior=Bernoulli(w), **priors)
        # Under a flat prior a covariate costs a degree of freedom, as the intercept does.
        covariates = D[:, settings.design.basis.p :]
        fixed = np.linalg.matrix_rank(covariates) if covariates.size else 0
        problem.df = problem.delta + max(size - 1 - fixed, 1)
        return problem.replace(Y=Y)


class Learnt(NamedTuple):
    """What `learn` finds. Each field has an entry for each response along its last axis."""

    c: Array
    calibration: Array  # the factor on the posterior's spread
    loss: Array  # a row for each fold: the sum of its held-out specimens' mean squared errors


def published(
    table: Table, settings: Settings, rng: np.random.Generator, bar: tqdm
) -> SampledPosterior:
    """The analysis of the doughs in Vannucci's talk. Its slab is in absorbance units."""
    basis, layout, p = settings.design.basis, settings.design.layout, settings.design.basis.p
    H = block_diag(*(ar1(points.stop - points.start, 254, 0.32) for points in layout.segments))
    flat = WIDEST / table.specimens * np.eye(len(layout.covariates))
    slab = Covariance(block_diag(basis.forward(basis.forward(H).T), flat))  # WHW′
    problem = table.problem(settings, 0, slab=slab, delta=3, Q=0.05)
    starts = np.minimum(np.resize([1, 20, 20, 128], settings.chains), p).tolist()
    sampler = Sampler(problem, chains=len(starts), starts=starts, rng=rng, workers=settings.workers)
    bar.total = steps = min(100_000, settings.max_iterations)
    return sampler.run(steps // 10, bar).discard().run(steps - steps // 10, bar).posterior()


def default(
    table: Table, settings: Settings, rng: np.random.Generator, bar: tqdm
) -> tuple[list[Summary], Array, Array]:
    """Return a summary, c and the intraclass correlation for each response."""
    first, bar.total = max(FIRST_RUN, 20 * settings.design.basis.p), 0
    short, steps = (min(length, settings.max_iterations) for length in (first // 6, first))
    folds = rng.permutation(table.specimens)[table.specimen] % FOLDS
    correlations = CORRELATIONS if scans_differ(table.X, table.specimen) else CORRELATIONS[:1]
    tables = [table._replace(correlation=value) for value in correlations]
    searches = [Searches(settings, rng, bar) for _ in tables]
    learnt = [learn(*pair, folds, short) for pair in zip(tables, searches, strict=True)]
    best, optimism = choose(np.array([own.loss for own in learnt]))
    found: dict[int, Summary] = {}
    for i in np.unique(best):
        responses = np.flatnonzero(best == i).tolist()
        chosen = learnt[i]._replace(calibration=optimism * learnt[i].calibration)
        found |= run_until_agreed(tables[i], searches[i], chosen, responses, steps)
    c = np.array([learnt[i].c[r] for r, i in enumerate(best)])
    return [found[r] for r in sorted(found)], c, np.take(correlations, best)


def choose(loss: Array) -> tuple[Indices, Array]:
    """Each response's best candidate, from losses by candidate, fold and response.

    The least of several losses is too small. So each fold is also scored with the candidate that
    the other folds would choose. The second result is the factor by which that raises the errors.
    """
    total = loss.sum(axis=1)
    by_the_others = (total[:, None] - loss).argmin(axis=0)
    nested, least = np.take_along_axis(loss, by_the_others[None], 0)[0].sum(axis=0), total.min(0)
    ratio = np.divide(nested, least, out=np.ones_like(least), where=least > 0)
    return total.argmin(axis=0), np.sqrt(ratio)


def run_until_agreed(
    table: Table, searches: "Searches", learnt: Learnt, responses: list[int], steps: int
) -> dict[int, Summary]:
    """A summary for each of some responses. The chains double in length until they agree."""
    settings, rng, c = searches.settings, searches.rng, learnt.c
    found: dict[int, Summary] = {}
    waiting, kept = {r: c[r] for r in responses}, -(-MODELS // len(settings.shifts))
    while waiting:
        parts: dict[int, list[Summary]] = {r: [] for r in waiting}
        burn_in = 0 if found else steps // 10
        for r, shift, posterior in searches.run(table, waiting, settings.chains, steps, burn_in):
            parts[r] += summarise(posterior, settings.design, shift, table.specimens, kept, rng)
        for r in waiting:
            run = pool(parts[r], learnt.calibration[r])
            found[r] = join(found[r], run) if r in found else run
            steps = found[r].iterations
        room = 2 * steps <= settings.max_iterations
        waiting = {r: c[r] for r in waiting if room and not found[r].diagnostics.converged}
    return found


@dataclass
class Searches:
    """Chains for each response in each shift. Each starts where an earlier one ended."""

    settings: Settings
    rng: np.random.Generator
    bar: tqdm
    models: dict[tuple[int, int], list] = field(default_factory=dict)

    def run(
        self, table: Table, c: dict[int, float], chains: int, steps: int, burn_in: int
    ) -> Iterator[tuple[int, int, SampledPosterior]]:
        """Yield the response, the shift and the posterior, with one D′D in memory at a time."""
        settings, design = self.settings, self.settings.design
        weight = effective_size(table.specimen, table.correlation) / table.specimens
        divisor = weight * (table.specimens - 1)  # of a sum of squares, to give a variance
        self.bar.total += len(settings.shifts) * len(c) * chains * steps
        for shift in settings.shifts:
            # δ = 1 and a tiny Q leave the noise level to the data, yet keep an exact fit proper.
            shared = table.problem(settings, shift, slab=Independent(1), delta=1, Q=1e-6)
            s = np.sqrt(shared.G.diagonal()[: design.basis.p] / divisor + FLAT**2)
            for r in c:
                ends = self.models.setdefault((r, shift), [])
                slab = Independent(design.per_column(c[r] / s, WIDEST / table.specimens))
                sampler = Sampler(
                    shared.replace(Y=shared.Y[:, r], slab=slab),
                    chains=chains,
                    starts=(ends * chains)[-chains:] or None,
                    swap=SWAP,
                    balanced=True,
                    rng=self.rng,
                    workers=settings.workers,
                )
                yield r, shift, sampler.run(burn_in).discard().run(steps - burn_in).posterior()
                ends += list(sampler.models)
                self.bar.update(chains * steps)


def learn(table: Table, searches: Searches, folds: Indices, steps: int) -> Learnt:
    """For each response: c by Monte Carlo EM, the factor that calibrates intervals, and the loss.

    Every shift's posterior is only an approximation, whose spread may be too wide or too narrow
    for their average. So the last rounds are also a cross-validation, and the factor is the size
    of its errors, in predictive standard deviations.
    """
    design, m = searches.settings.design, table.specimens
    c, squares = np.full(table.Y.shape[1], WIDE), np.zeros(table.Y.shape)
    errors = np.full(table.Y.shape, np.sqrt(2 / np.pi))  # E|z|, if too few specimens can be spared
    for f in reversed(range(ROUNDS)):
        held = (folds == f) & (m >= FOLDS)
        rest, totals = table.rows(~held), np.zeros((len(c), 2))
        X = table.X[held] - average(rest.X, rest.specimen).mean(axis=0)
        Y = table.Y[held] - average(rest.Y, rest.specimen).mean(axis=0)
        moments = np.zeros((len(c), 2, len(X)))
        for r, shift, posterior in searches.run(rest, dict(enumerate(c)), 1, steps, steps // 2):
            models = components(posterior.problem, posterior.search.thinned(2), np.ones(2))
            totals[r] += np.sum([slab_evidence(posterior.problem, g) for g in models], axis=0)
            if held.any():
                moments[r] += predictive(design.forward(X, shift), posterior.coefficients, models)
        c = np.clip(c * totals[:, 0] / totals[:, 1], NARROWEST / m, WIDEST / m)
        mean, variance = moments.transpose(1, 2, 0) / len(searches.settings.shifts)
        errors[held], squares[held] = np.abs(Y - mean) / np.sqrt(variance), (Y - mean) ** 2
    calibration = average(errors, table.specimen).mean(axis=0) / np.sqrt(2 / np.pi)
    squares /= np.bincount(table.specimen)[table.specimen, None]
    return Learnt(c, calibration, np.array([squares[folds == f].sum(axis=0) for f in range(FOLDS)]))


def slab_evidence(problem: Problem, model: Component) -> tuple[float, float]:
    """Two terms, whose means over the posterior have the ratio by which an EM step multiplies c.

    The first is b′H⁻¹b / σ², the squared size of the fitted coefficients. The second is
    k − tr(A⁻¹H⁻¹), the number of them that the data determine, plus the prior's share. The prior
    matters when p > n, where ever wider slabs fit ever more closely.
    """
    precision, b = problem.slab.precision(problem.G, model.columns), model.B[:, 0]
    free = problem.terms.free[model.columns]  # c is not the prior variance of a covariate
    precision = precision * free
    return b @ precision @ b / model.s2[0], free.sum() - np.sum(model.V * precision) + CAUTION


def predictive(D: Array, b: Array, models: list[Component]) -> Array:
    """The predictive mean and variance at centred rows D, from the mean b and some models."""
    mean, variance = D @ b, np.zeros(len(D))
    for _, columns, B, V, s2, df in models:
        d = D[:, columns]
        variance += s2 * (1 + 1 / df + np.sum(d @ V * d, axis=1)) + (d @ B[:, 0] - mean) ** 2
    return np.array([mean, variance / len(models)])
