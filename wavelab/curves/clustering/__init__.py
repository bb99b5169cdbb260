"""Clustering of curves by a mixture model that selects wavelet coefficients."""

from wavelab.curves.clustering.estimator import WaveletClustering
from wavelab.curves.clustering.partitions import Partition

__all__ = ["Partition", "WaveletClustering"]
