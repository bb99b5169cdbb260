"""Estimators for curves, and the baselines they face."""

from wavelab.curves import baselines
from wavelab.curves.classifier import WaveletClassifier
from wavelab.curves.clustering import WaveletClustering
from wavelab.curves.novelty import NoveltyWarning
from wavelab.curves.regressor import WaveletRegressor
from wavelab.curves.replicates import ReplicateWarning

__all__ = [
    "NoveltyWarning", "ReplicateWarning", "WaveletClassifier", "WaveletClustering",
    "WaveletRegressor", "baselines",
]  # fmt: skip
