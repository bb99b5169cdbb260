"""Lesson 8's statement of how the default chooses its noise model, against the library."""

from itertools import combinations

import numpy as np
from scipy.ndimage import correlate1d
from scipy.signal import lfilter
from textbook import shows, source_of

import wavelab as wl
from wavelab import shrinkage
from wavelab.datasets import signal
from wavelab.shrinkage.denoising import outliers, window_mixture
from wavelab.shrinkage.denoising.noise import coloured, constants, heteroscedastic
from wavelab.shrinkage.denoising.noise.poisson import poisson_variances
from wavelab.shrinkage.denoising.noise.variances import (
    MIN_LENGTH,
    PIECE,
    Record,
    clipped_mean,
    lowest,
)
from wavelab.wavelets import filters

UNROUNDED = np.zeros(1)


def test_lesson08_prints_the_librarys_constants():
    z, factor, dof, run = (
        constants.Z_CRITICAL, constants.TOLERANCE, constants.MIN_DOF, constants.MIN_SAMPLES,
    )  # fmt: skip
    shows("08-robust-variance", constants.NEIGHBOURS, z, z)
    shows(
        "08-noise-model",
        [run + 1, factor, z, dof, poisson_variances(0)],
        MIN_LENGTH,
        [run, factor],
        [factor, MIN_LENGTH, factor],
        [PIECE, dof, *constants.PLATEAU_OCTAVES],
    )
    text = " ".join(" ".join(source_of(8).prose).split())

    def listed(values, word):
        return f"{', '.join(map(str, values[:-1]))} {word} {values[-1]}"

    for phrase in (
        f"times {constants.EFFICIENCY} to allow",
        "tries " + listed([f"`{name}`" for name in constants.WAVELETS], "and"),
        "in " + listed([f"`{name}`" for name in constants.WAVELETS[:2]], "or"),
        f"the lowest {constants.LOW_FREQUENCIES:.0%} of the frequencies",
        "is " + listed(constants.EXPONENTS, "or") + ".",
        "is " + listed(constants.CORRELATIONS, "or") + ",",
        f"at most {constants.MAX_SIGNAL_TO_NOISE:,.0f} times",
        f"median by {constants.CALIBRATION},",
        f"the {window_mixture.WIDTH} samples centred",
        f"deviation ${window_mixture.OUTLIER_SD:g}\\sigma$",
        f"probability exceeds 1/{1 / outliers.PROBABILITY_TO_REMOVE:g}.",
    ):
        assert phrase in text


# The tests as the lesson prints them. The library gives only the estimates that they compare.
def exceeds(first, second, a=1):
    return (np.log(first.value / (a * second.value)) > 3 * np.sqrt(2 / first.dof + 2 / second.dof))[
        0
    ]


def is_poisson(y):
    if np.any(y < 0) or np.any(y % 1):
        return False
    sums, wavelets = correlate1d(y, np.ones(9)), [filters(name)[1] for name in ("haar", "db2")]
    with np.errstate(invalid="ignore"):
        ratios = [correlate1d(y, psi) ** 2 / correlate1d(y, psi**2) for psi in wavelets]
    parts = [
        lowest(
            clipped_mean(np.where(part, r, np.nan)[None], 0.5, 9, 0.5, UNROUNDED) for r in ratios
        )
        for part in (sums > sums.mean(), sums <= sums.mean())
    ]
    agree = all(abs(np.log(v)) < np.log(1.5) / 2 + 3 * np.sqrt(2 / dof) for v, dof in parts)
    return agree and sum(part.dof for part in parts) >= 16


def is_heteroscedastic(record, V, standard):
    mean = np.exp(np.log(V).mean())
    loud = min(1.5 * mean, np.sqrt(mean * V.max())) < V
    if V.max() <= 1.5 or loud.sum() < 128:
        return False
    parts = standard.only(loud), standard.only(~loud)
    return (
        exceeds(record.only(loud).octave(2), record.only(~loud).octave(2))
        and not any(
            exceeds(a.octave(m), b.octave(m), 1.5) for m in (1, 2) for a, b in (parts, parts[::-1])
        )
        and (not rises(parts[0]) or levels_off(standard))
        and standard.white.value[0] * V.mean() < record.y.var() / 2
    )


def rises(record):
    kinds = record.octave, lambda m: lowest(record.by_wavelet(m))
    return all(exceeds(v(2), v(1)) or exceeds(v(3), v(1)) for v in kinds)


def levels_off(record):
    v = dict(enumerate(coloured.measure_octaves(record), 1))
    assert 2 ** max(v) <= min(record.y.size, 4096) / 16 < 2 ** (max(v) + 1)
    pairs = list(combinations(list(v)[1:], 2))
    slows = any(
        exceeds(v[m], v[1])
        and exceeds(v[m], v[k], (v[1].value / v[m].value) ** ((k - m) / (m - 1)))
        for m, k in pairs
    )
    return slows and any(exceeds(v[m], v[k], 2.0 ** (m - k)) for m, k in pairs if m in (3, 4))


def printed_model(y):
    if is_poisson(y):
        return "Poisson"
    if len(y) < 128:
        return "spectral"
    record = Record(y[None], UNROUNDED)
    V = heteroscedastic.variance_profile(record) * np.ones(len(y))
    standard = Record(np.cumsum(np.diff(y, prepend=y[0]) / np.sqrt(V))[None], UNROUNDED)
    varies = is_heteroscedastic(record, V, standard)
    record, scale = (standard, V.mean()) if varies else (record, 1)
    if rises(record) and levels_off(record):
        noise = scale * coloured.fit(record, np.array([True]))[2][0]
        if noise < y.var() / 2:
            return "coloured and heteroscedastic" if varies else "coloured"
    if varies:
        return "heteroscedastic"
    flat = not rises(record) and exceeds(record.octave(1), record.octave(3), 1 / 2)
    return "clipped" if flat else "spectral"


def test_lesson08_states_the_tests_by_which_the_default_chooses():
    rng, seen = np.random.default_rng(0), set()
    for case in range(150):
        n = rng.choice([100, 256, 512, 2048])
        u = signal(rng.choice(["heavisine", "doppler"]), n, sd=rng.choice([1, 3, 20]))
        if case % 5 == 0:  # counts, whose variance is up to twice their mean
            rate = u - u.min() + 5
            y = rng.poisson(rng.gamma(rate / (extra := rng.uniform(0.01, 1)), extra)).astype(float)
        else:
            e = lfilter([1], [1, -rng.choice([0, 0, 0.3, 0.5, 0.7])], rng.standard_normal(n))
            y = u + e * np.geomspace(1, rng.choice([1, 1, 2, 5]), n)
        model, result = printed_model(y), wl.denoise(y)
        if case % 5 == 0:  # the library's later tests allow for rounding, and ours do not
            assert (model == "Poisson") == (result.noise == "Poisson")
        elif result.noise == "white":
            clipped = np.isclose(result.sigma, shrinkage.estimate_sigma(y))
            assert model == ("clipped" if clipped else "spectral")
        else:
            assert model == result.noise
        seen.add(model)
    assert len(seen) == 6
