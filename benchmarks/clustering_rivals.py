"""The methods that benchmarks/clustering.py compares with, each at several settings."""

import numpy as np
from scipy.optimize import brentq
from scipy.signal import detrend
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.mixture import GaussianMixture

import wavelab as wl


def kmeans(X, K):
    return KMeans(K, n_init=10, random_state=0).fit_predict(X)


def mixture_on_components(X, K, components):
    scores = PCA(components, random_state=0).fit_transform(X)
    return GaussianMixture(K, n_init=3, random_state=0).fit_predict(scores / scores.std())


def sparse_kmeans(D, K, z, bound):
    """Witten and Tibshirani's (2010) method, from the labels z of plain k-means.

    It alternates k-means on weighted columns with the weights w that maximise the weighted sum of
    squares between clusters, subject to ‖w‖₂ = 1 and ‖w‖₁ ≤ bound.
    """
    D = D - D.mean(axis=0)
    for _ in range(6):
        between = sum(D[z == k].sum(axis=0) ** 2 / np.sum(z == k) for k in np.unique(z))
        w = _weights(between / between.max(), bound)
        old, z = z, kmeans(D[:, w > 0] * np.sqrt(w[w > 0]), K)
        if len(set(zip(old, z, strict=True))) == K:
            break
    return z


def _weights(between, bound):
    def shrunk(threshold):
        w = np.maximum(between - threshold, 0)
        return w / np.linalg.norm(w)

    if shrunk(0).sum() <= bound:
        return shrunk(0)
    return shrunk(brentq(lambda threshold: shrunk(threshold).sum() - bound, 0, 1 - 1e-9))


def rivals(X, K):
    """Labels, keyed by method and setting. Each method is tried on three sets of columns."""
    depth = wl.wavelets.max_levels(X.shape[1])
    D, detrended = wl.dwt(X, "db4", depth), wl.dwt(detrend(X), "db4", depth)[:, 1:]
    tables = {"raw": D, "standardised": D / D.std(axis=0)}  # raw keeps the curves' own distances
    tables["detrended, standardised"] = detrended / detrended.std(axis=0)
    found = {}
    for name, columns in tables.items():
        z = found["k-means", name] = kmeans(columns, K)
        for bound in (2, 4):
            found["sparse k-means", f"{name}, {bound}"] = sparse_kmeans(columns, K, z, bound)
        for count, components in {"K − 1": K - 1, "K + 2": K + 2}.items():
            found["mixture", f"{name}, {count}"] = mixture_on_components(columns, K, components)
    return found
