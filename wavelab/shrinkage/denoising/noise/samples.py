"""Samples that say nothing about the noise, and the step to which a record was rounded."""

import numpy as np
from scipy.ndimage import grey_opening

from wavelab._checks import Array
from wavelab.shrinkage.denoising.noise import constants
from wavelab.shrinkage.denoising.noise.variances import PIECE, Mask

NEGLIGIBLE = 1e-12  # noise this far below the range of the data is rounding error


def rounding_step(y: Array) -> Array:
    """The step of each signal if its rounded noise flickers between two values, and otherwise 0."""
    change = np.diff(y)
    direction, size = np.sign(change).astype(np.int8), np.abs(change, out=change)
    step = np.min(size, axis=1, keepdims=True, where=size > NEGLIGIBLE, initial=1)
    single = direction * (size < 1.5 * step)  # nearer to one step than to two
    flickers = np.sum(single[:, 1:] * single[:, :-1] < 0, axis=1)  # up and at once down, or reverse
    return np.where(flickers >= constants.MIN_DOF, step[:, 0], 0)


def noiseless_samples(y: Array, step: Array) -> Mask:
    """Stretches that lie on a straight line, as padding, clipping and interpolation leave them.

    Noise never does, unless it was rounded to a step. What lies between two such stretches is
    included, if it is too short to measure.
    """
    if y.shape[1] < constants.MIN_SAMPLES:
        return np.full(y.shape, False)
    curvature = np.diff(y, 2)
    np.abs(curvature, out=curvature)
    typical = np.median(curvature[:, :: 1 + y.shape[1] // PIECE], axis=1, keepdims=True)
    straight = np.pad(
        curvature <= constants.COLLINEAR * typical + NEGLIGIBLE, [(0, 0), (1, 1)], "edge"
    )
    some = (straight.sum(axis=1) >= constants.MIN_SAMPLES) & (step == 0)
    window = (1, constants.MIN_SAMPLES)
    straight[some] = ~grey_opening(~grey_opening(straight[some], window), window)
    return straight & some[:, None]
