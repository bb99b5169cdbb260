"""Say in words which noise was found, and what the user should check."""

from collections import Counter

import numpy as np

from wavelab.shrinkage.denoising.estimates import Estimates
from wavelab.shrinkage.denoising.methods import Settings
from wavelab.shrinkage.denoising.noise.choice import NoiseFit
from wavelab.shrinkage.denoising.noise.constants import MIN_SAMPLES, TOLERANCE

_TOO_SHORT = "There are too few samples to estimate the noise, so nothing was removed. Give sigma=."
_NO_NOISE = "No noise was found, so nothing was removed."
_MAY_BE_COLOURED = (
    "The data have more power at low frequencies than white noise has. That may be signal, so it "
    "was kept. If it is noise, use noise='coloured'."
)
_MAY_VARY = (
    "The variance of the finest details changes along the record, but one sigma was used. "
    "If the change is in the noise, use noise='heteroscedastic'"
)
_MAY_BE_LOUDER = (
    "A rough signal and noise are hard to tell apart here, so the lower estimate of the noise was "
    "used. If you know its standard deviation, give sigma=."
)
_NOISELESS = (
    "Some stretches lie on straight lines, and were not used to estimate the noise. If they are "
    "padded or interpolated, mark them as missing."
)
_OUTLIERS = "Isolated samples look like outliers, and were kept. Use robust=True to remove them."
_ALL_NOISE = "Nothing stands out from the noise. If the signal looks like noise, give sigma=."
_FLAT = 0.2  # an estimate is flat if its range is below this share of σ


def noise_names(fit: NoiseFit) -> list[str]:
    """The name of each signal's model of the noise."""
    varying, coloured = np.ptp(fit.variance, axis=1) > 0, np.any(fit.colour != 1, axis=1)
    cases = {
        "none": ~fit.variance.any(axis=1),
        "Poisson": fit.poisson,
        "coloured and heteroscedastic": varying & coloured,
        "heteroscedastic": varying,
        "coloured": coloured,
    }
    return np.select(list(cases.values()), list(cases), "white").tolist()


def notes(
    found: Estimates, observed: np.ndarray, estimated: bool, settings: Settings
) -> Counter[str]:
    """How many signals each note applies to, given how many samples each has observed."""
    fit, is_mix = found.fit, settings.method == "mix"
    noiseless = ~fit.variance.any(axis=1)
    flat = np.ptp(found.shrunk.f, axis=1) < _FLAT * found.sd.mean(axis=1)
    louder = fit.bound_ratio > TOLERANCE**2
    cases = {
        _TOO_SHORT: noiseless & estimated & (observed < MIN_SAMPLES),
        _NO_NOISE: noiseless & estimated & (observed >= MIN_SAMPLES),
        _MAY_BE_COLOURED: fit.may_be_coloured & ~noiseless,
        _MAY_VARY + ("." if is_mix else " with the mix."): fit.may_vary & ~noiseless,
        _MAY_BE_LOUDER: louder & ~fit.may_be_coloured & ~noiseless,
        _NOISELESS: (fit.noiseless > 0) & ~noiseless,
        _OUTLIERS: found.outliers_kept & ~noiseless,
        _ALL_NOISE: flat & estimated & is_mix,
    }
    return +Counter({note: int(applies.sum()) for note, applies in cases.items()})
