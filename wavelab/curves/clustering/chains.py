"""Runs of the sampler, and whether they agree."""

from dataclasses import dataclass

import numpy as np
from tqdm import tqdm

from wavelab._checks import Array
from wavelab._progress import progress_bar
from wavelab.curves.clustering import kernel
from wavelab.curves.clustering.model import Mixture
from wavelab.curves.clustering.partitions import Partition, distinct_partitions, memberships
from wavelab.curves.clustering.search import Start, search
from wavelab.selection.diagnostics import MAX_GAP, Diagnostics, diagnose

FIRST_RUN = 1000  # sweeps in each chain before the first check; a fifth as many are burn-in
KEPT_DRAWS = 500  # of each chain's labels; a longer run is thinned
CHUNK = 50  # sweeps between two chances to interrupt


@dataclass(frozen=True, eq=False)
class Run:
    """What the chains drew. The first axis of every array is the chain."""

    labels: np.ndarray  # by kept sweep and by specimen
    step: int  # the sweeps from one row of labels to the next
    log_posterior: Array  # this and the next two have a value for every sweep
    size: Array  # the expected number of included columns
    g: Array
    inclusion: Array  # by column


@dataclass(frozen=True, repr=False)
class ClusteringDiagnostics(Diagnostics):
    """Checks on a clustering's chains. ``acceptance`` is that of the steps for g."""

    membership_gap: float  # the largest distance of a chain's membership probability from the mean
    rivals: tuple[str, ...]  # each rival partition, in words

    @property
    def problems(self) -> list[str]:
        """Each check that failed, in words."""
        if self.rivals:
            return list(self.rivals)
        message = (
            f"a chain is {self.membership_gap:.3f} from the others on a curve's probability "
            f"(at most {MAX_GAP} is wanted)"
        )
        return super().problems + [message] * (self.membership_gap > MAX_GAP)

    @property
    def verdict(self) -> str:
        """A few plain sentences."""
        if not self.rivals:
            return super().verdict
        return (
            f"The chains settled on {len(self.rivals) + 1} different partitions, and the labels "
            f"are those of the most probable. Compared with it, {'; '.join(self.rivals)}."
        )


def sample(
    model: Mixture, chains: int, most: int, rng: np.random.Generator, progress: bool | None
) -> tuple[Run, list[Partition], ClusteringDiagnostics]:
    """Make longer and longer runs, each the burn-in of the next, up to ``most`` sweeps.

    The runs stop once the chains agree, or have fallen into the same rival groups twice in a row.
    """
    length, previous = min(FIRST_RUN, most), None
    with progress_bar(chains * (length + length // 5), "sweep", progress) as bar:
        states = []
        for _ in range(chains):
            states.append(search(model, rng))
            _advance(model, states[-1:], max(length // 5, 1), rng, bar)
        while True:
            run = _advance(model, states, length, rng, bar)
            partitions = distinct_partitions(run.labels, run.log_posterior, model.clusters)
            checks = _diagnose(run, partitions)
            grouping = {partition.chains for partition in partitions}
            if checks.converged or length == most or (checks.rivals and grouping == previous):
                return run, partitions, checks
            length, previous = min(2 * length, most), grouping
            bar.total += chains * length


def _advance(
    model: Mixture, states: list[Start], sweeps: int, rng: np.random.Generator, bar: tqdm
) -> Run:
    """Move each state on, in place."""
    step, (n, p) = max(sweeps // KEPT_DRAWS, 1), model.D.shape
    labels = np.empty((len(states), len(range(0, sweeps, step)), n), dtype=np.int16)
    traces, inclusion = np.empty((len(states), sweeps, 3)), np.zeros((len(states), p))
    for chain, state in enumerate(states):
        for done in range(0, sweeps, CHUNK):
            now = np.arange(done, min(done + CHUNK, sweeps))
            z, trace, included = kernel.run(model, state.z, state.theta, 0, len(now), rng)
            kept = now % step == 0
            labels[chain, now[kept] // step], traces[chain, now] = z[kept], trace
            inclusion[chain] += included * len(now) / sweeps
            bar.update(len(now))
    log_posterior, size, g = np.moveaxis(traces, -1, 0)
    return Run(labels, step, log_posterior, size, g, inclusion)


def _diagnose(run: Run, partitions: list[Partition]) -> ClusteringDiagnostics:
    best, *others = partitions
    accepted = np.count_nonzero(np.diff(run.g), axis=1) / run.g.shape[1]
    series = {"log posterior": run.log_posterior, "number of coefficients": run.size}
    checks = diagnose(series, accepted, run.inclusion)
    K = best.probabilities.shape[1]
    P = np.array([memberships(draws, best.labels, K) for draws in run.labels])
    rivals = tuple(
        f"a partition from {len(rival.chains)} of the {len(P)} chains moves "
        f"{np.sum(rival.labels != best.labels)} of the {len(best.labels)} specimens, and its log "
        f"posterior is lower by {best.log_posterior - rival.log_posterior:,.1f}"
        for rival in others
    )
    gap = float(np.abs(P - P.mean(axis=0)).max())
    return ClusteringDiagnostics(**vars(checks), membership_gap=gap, rivals=rivals)
