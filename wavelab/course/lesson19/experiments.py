"""Lesson 19: the mathematics that the page shows."""

from collections.abc import Iterable
from itertools import product

import numpy as np
from scipy.special import factorial, gammaln
from sklearn.metrics import adjusted_rand_score

import wavelab as wl
from wavelab._checks import Array

Rng = np.random.Generator
Labels = np.ndarray

# %% curves
K = 3  # groups


def curves(seed: int, kind: str = "peaks") -> tuple[Array, Labels]:
    """Sixty curves of 256 points, and the true group of each."""
    rng, t, truth = np.random.default_rng(seed), np.arange(256), np.arange(60) % K
    walk = np.cumsum(rng.normal(0, 0.5, (60, 256)), axis=1)
    X = walk - walk[:, -1:] * (t + 1) / 256 + rng.normal(0, 0.5, (60, 256))  # drift and noise
    peaks = 3 * np.exp(-0.5 * ((t - np.array([[65.3], [129.3], [193.3], [30]])) / 1.5) ** 2)
    if kind == "spread":  # each group has a faint pattern along the whole curve
        return X + rng.normal(0, 0.25, (K, 256))[truth], truth
    if kind == "impurity":  # a fourth peak, whose height has nothing to do with the group
        X += rng.normal(0, 2, (60, 1)) * peaks[3]
    return X + peaks[truth], truth


# %% kmeans
def lloyd(D: Array, centres: Array) -> tuple[float, Labels]:
    """The sum of squares within the groups, and the labels, once no curve wants to move."""
    z = np.full(len(D), -1)
    for _ in range(100):
        old, z = z, np.argmin(np.sum(centres**2, axis=1) - 2 * D @ centres.T, axis=1)
        if np.array_equal(old, z):
            break
        member = np.eye(K)[z]
        centres = member.T @ D / np.maximum(member.sum(axis=0), 1)[:, None]
    return np.sum((D - centres[z]) ** 2), z


def kmeans(D: Array, starts: int = 30) -> Labels:
    rng = np.random.default_rng(0)
    runs = [lloyd(D, D[rng.permutation(len(D))[:K]]) for _ in range(starts)]
    return min(runs, key=lambda run: run[0])[1]


# %% best_columns
def standardised(D: Array) -> Array:
    """Give each column the mean 0 and the sum of squares 1."""
    return (D - D.mean(axis=0)) / (D.std(axis=0) * np.sqrt(len(D)))


def explained(U: Array, z: Labels) -> Array:
    """The R² of each standardised column."""
    member = np.eye(K)[z]
    return (1 / np.maximum(member.sum(axis=0), 1)) @ (member.T @ U) ** 2


def best_columns(seed: int, counts: list[int]) -> tuple[Array, np.ndarray, list[Labels]]:
    """Rank the columns on other curves, whose groups are known. Run k-means on the first m."""
    (X, _), (other, known) = curves(seed), curves(seed + 1)
    U, V = standardised(wl.dwt(X, "db4", 8)), standardised(wl.dwt(other, "db4", 8))
    ranking = np.argsort(-explained(V, known))
    return U, ranking, [kmeans(U[:, ranking[:m]], starts=10) for m in counts]


# %% vote
def vote(R2: Array, used: np.ndarray | int, n: int, w: float) -> Array:
    """log(1 − w + wB), when `used` of the groups hold a curve."""
    c = n
    log_B = -(used - 1) / 2 * np.log(1 + c) - (n - 1) / 2 * np.log(1 - c / (1 + c) * R2)
    return np.logaddexp(np.log(1 - w), np.log(w) + log_B) if w < 1 else log_B


def log_g(U: Array, z: Labels, w: float) -> float:
    sizes = np.bincount(z)
    return gammaln(sizes + 1).sum() + vote(explained(U, z), len(set(z)), len(z), w).sum()


def included(U: Array, z: Labels, w: float) -> Array:
    """Pr(γⱼ = 1 | z, D), which is 1 − (1 − w)/(1 − w + wB)."""
    return 1 - (1 - w) * np.exp(-vote(explained(U, z), len(set(z)), len(z), w))


# %% sweep
def sweep(U: Array, z: Labels, w: float, rng: Rng) -> Labels:
    z, n = z.copy(), len(z)
    sums, sizes = np.eye(K)[z].T @ U, np.bincount(z, minlength=K)
    for i, u in enumerate(rng.random(n)):
        sums[z[i]] -= U[i]  # take curve i out
        sizes[z[i]] -= 1
        terms = sums**2 / np.maximum(sizes, 1)[:, None]
        R2 = terms.sum(axis=0) - terms + (sums + U[i]) ** 2 / (sizes + 1)[:, None]  # row k: i in k
        used = np.count_nonzero(sizes) + (sizes == 0)
        log_odds = np.log(sizes + 1) + vote(R2, used[:, None], n, w).sum(axis=1)
        ends = np.exp(log_odds - log_odds.max()).cumsum()
        z[i] = ends.searchsorted(u * ends[-1])
        sums[z[i]] += U[i]  # and put it back
        sizes[z[i]] += 1
    return z


# %% enumeration
def enumeration(U: Array, w: float) -> tuple[Labels, np.ndarray, Array]:
    """Every z, every γ, and the posterior probability of each pair, by lesson 10's matrices."""
    n, p = U.shape
    labels, models = (np.array(list(product(range(a), repeat=b))) for a, b in ((K, n), (2, p)))
    g = []
    for z in labels:
        same = z[:, None] == z
        V = np.eye(n) + n * (same / same.sum(axis=1) - 1 / n)  # I + cP
        B = np.linalg.det(V) ** -0.5 * np.sum(U * np.linalg.solve(V, U), axis=0) ** (-(n - 1) / 2)
        g.append(factorial(np.bincount(z)).prod() * np.where(models, w * B, 1 - w).prod(axis=1))
    return labels, models, np.array(g) / np.sum(g)


# %% trial
def trial(seed: int) -> tuple[Array, Array, Array]:
    """15 chances that two curves share a group, then 3 of inclusion: exact, sampled, and its se."""
    tiny = np.array([[0, 1, 1, 5, 6, 9], [2, 0, 1, 7, 6, 6], [4, 0, 7, 2, 8, 3]]).T
    U, w, (a, b) = standardised(tiny), 0.4, np.triu_indices(6, 1)
    labels, models, chance = enumeration(U, w)
    exact = np.r_[chance.sum(axis=1) @ (labels[:, a] == labels[:, b]), chance.sum(axis=0) @ models]
    rng, z, seen = np.random.default_rng(seed), np.zeros(6, dtype=int), []
    for _ in range(3100):
        z = sweep(U, z, w, rng)
        seen.append(np.r_[z[a] == z[b], included(U, z, w)])
    batches = np.reshape(seen[100:], (50, 60, -1)).mean(axis=1)
    return exact, batches.mean(axis=0), batches.std(axis=0, ddof=1) / np.sqrt(50)


# %% chain
def chain(X: Array, warm_up: int, seed: int) -> tuple[Array, Labels, list[float]]:
    """The columns, the labels at the start and after each of 20 sweeps, and each sweep's w."""
    U, rng = standardised(wl.dwt(X, "db4", 8)), np.random.default_rng([seed, 1])
    schedule = [1.0] * warm_up + [0.05] * (20 - warm_up)
    path = [rng.integers(K, size=len(X))]
    for w in schedule:
        path.append(sweep(U, path[-1], w, rng))
    return U, np.array(path), schedule


# %% race
def rivals(X: Array) -> dict[str, Labels]:
    U = standardised(wl.dwt(X, "db4", 8))
    components = U @ np.linalg.svd(U, full_matrices=False).Vh[: K - 1].T
    found = {"k-means": kmeans(X), "standardised": kmeans(U), "two components": kmeans(components)}
    z = found["two components"]
    for _ in range(3):
        z = kmeans(U[:, np.argsort(-explained(U, z))[:10]], starts=10)
    return found | {"sparse k-means": z}


def race(kind: str, seeds: Iterable[int]) -> dict[str, Array]:
    """Each method's ARI on each set of curves. The mixtures are judged by their last draw."""
    scores = []
    for seed in seeds:
        X, truth = curves(seed, kind)
        found = rivals(X)
        found["mixture, w = 1"] = chain(X, 20, seed)[1][-1]
        found["with selection"] = chain(X, 10, seed)[1][-1]
        scores.append([adjusted_rand_score(truth, z) for z in found.values()])
    return dict(zip(found, np.transpose(scores), strict=True))


# %% best_of
def best_of(X: Array, chains: int) -> tuple[Array, Labels, list[float]]:
    """The columns, the last labels of the chain with the highest g, and every chain's log g."""
    runs = [chain(X, 10, seed) for seed in range(chains)]
    scores = [log_g(U, path[-1], 0.05) for U, path, _ in runs]
    U, path, _ = runs[np.argmax(scores)]
    return U, path[-1], scores
