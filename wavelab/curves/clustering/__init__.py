"""Clustering of curves by a mixture model that selects wavelet coefficients."""
