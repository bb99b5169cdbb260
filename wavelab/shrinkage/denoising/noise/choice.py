"""Choose among the models of normal noise: heteroscedastic, coloured and white.

Erasing signal is worse than leaving noise. So a varying or a coloured component is removed only if
its test finds it and a larger signal stands out from it. Otherwise only white noise is removed, and
the finding is recorded for a note.

Arrays here have a row per signal.
"""

from typing import NamedTuple

import numpy as np

from wavelab._checks import Array
from wavelab.shrinkage.denoising.noise import coloured, heteroscedastic, white
from wavelab.shrinkage.denoising.noise.variances import MIN_LENGTH, Mask, Record


class NoiseFit(NamedTuple):
    """The noise of each signal, in units of the signal's range, and the grounds for notes."""

    variance: Array  # one column, or one for each sample
    colour: Array  # the spectrum by octave, as in `Noise`
    poisson: Mask
    may_vary: Mask  # the variance seems to change, but the model does not follow it
    may_be_coloured: Mask  # the spectrum is not flat, but the model is
    bound_ratio: Array  # the upper bound on the white variance over the model's, and at least 1
    noiseless: Array  # how many samples were left out, because they lie on straight lines

    @classmethod
    def known(cls, variance: Array) -> "NoiseFit":
        """Independent noise of a known variance."""
        rows = len(variance)
        no = np.full(rows, False)
        return cls(variance, np.ones((rows, 1)), no, no, no, np.ones(rows), np.zeros(rows))


def choose_model(record: Record, asked: frozenset[str], allowed: frozenset[str]) -> NoiseFit:
    """Fit the components of the noise that were asked for, and the allowed ones that pass.

    ``asked`` names the models that the user imposed, and ``allowed`` those that the data may
    choose. Both may hold "heteroscedastic" and "coloured". The steps are numbered as in the
    docstring of this package.
    """
    rows, data_variance = len(record.y), record.y.var(axis=1)

    def adopt(name: str, found: Mask, noise_variance: Array) -> Mask:
        signal_variance = data_variance - noise_variance
        signal_is_larger = signal_variance > noise_variance
        return (found & signal_is_larger & (name in allowed)) | (name in asked)

    if record.y.shape[1] < MIN_LENGTH:  # too few samples are left for any model but white noise
        asked = frozenset()

    # 3. Does the variance change along the record? If so, divide the change out.
    change = heteroscedastic.fit(record)
    varying = adopt("heteroscedastic", change.convincing, change.mean_variance)
    profile = np.where(varying[:, None], change.ratio, 1) if varying.any() else np.ones((rows, 1))
    record = heteroscedastic.standardised(record, profile)

    # 4. Does the spectrum rise towards low frequencies, and then level off?
    flat, rises = coloured.slope_tests(record)
    colour, has_plateau, coloured_variance = coloured.fit(record, rises | ("coloured" in asked))
    is_coloured = adopt("coloured", rises & has_plateau, coloured_variance * profile.mean(axis=1))

    # 5. Otherwise the noise is white, under a signal that may be rough.
    white_variance = white.fit(record, flat)
    return NoiseFit(
        variance=profile * np.where(is_coloured, coloured_variance, white_variance)[:, None],
        colour=np.where(is_coloured[:, None], colour, 1),
        poisson=np.full(rows, False),
        may_vary=change.significant & ~varying,
        may_be_coloured=rises & ~is_coloured,
        bound_ratio=np.where(is_coloured, 1, np.maximum(record.white.value / white_variance, 1)),
        noiseless=np.zeros(rows),
    )
