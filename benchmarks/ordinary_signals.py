"""Sixty-five kinds of ordinary signal, for `ordinary.py`.

A kind is a function of the length n and a random generator. It returns a signal with standard
deviation 1, or a stretch of a longer record that has it.

The kinds for tuning may be used to choose a constant or a design. Each of the two other groups was
fixed before any of its results was seen. Do not tune on them: that would leave no fresh test.
"""

from functools import cache

import numpy as np
import pywt
from scipy.signal import butter, lfilter
from skimage import data as photographs

from wavelab import datasets


def standard(f):
    return (f - f.mean()) / f.std()


class Curve:
    """A function on (0, 1], which can also be sampled at uneven positions."""

    def __init__(self, formula):
        self.formula = formula

    def __call__(self, n, rng):
        return self.at(np.arange(1, n + 1) / n)

    def at(self, x):
        return standard(self.formula(x))


def filtered(b, a):
    """White noise through a filter, after 500 samples in which the filter settles."""
    return lambda n, rng: standard(lfilter(b, a, rng.standard_normal(500 + n))[500:])


def power_law(exponent):
    """A Gaussian signal whose power falls as frequency^(−exponent)."""

    def draw(n, rng):
        amplitude = np.arange(1, 2 * n + 2) ** (-exponent / 2)
        return standard(np.fft.irfft(np.fft.rfft(rng.standard_normal(4 * n)) * amplitude)[:n])

    return draw


def stretch_of(load):
    """Part of a time series at its own rate. A short series is continued by its mirror image."""

    def draw(n, rng):
        record = standard(load())
        start = rng.integers(max(1, len(record) - n))
        return np.pad(record, (0, n), "symmetric")[start : start + n]

    return draw


def row_of(load):
    """A spectrum or a row of a photograph, averaged down to n samples.

    If one row is too short, several are joined, every second one reversed.
    """

    @cache
    def varying_rows():
        table = np.asarray(load(), float)
        return table[np.ptp(table, axis=1) > 0]

    def draw(n, rng):
        table = varying_rows()
        rows = table[rng.integers(len(table), size=-(-n // table.shape[1]))]
        rows[1::2] = rows[1::2, ::-1]
        joined = rows.ravel()
        if len(rows) > 1:
            return standard(joined[:n])
        return standard(np.array([part.mean() for part in np.array_split(joined, n)]))

    return draw


def sine(x, cycles):
    return np.sin(2 * np.pi * cycles * x)


def peaks(x):
    lines = [(0.2, 0.03, 1.0), (0.45, 0.06, 0.6), (0.55, 0.02, 0.8), (0.8, 0.04, 0.4)]
    return sum(height * np.exp(-(((x - at) / width) ** 2) / 2) for at, width, height in lines)


def lorentzians(x):
    lines = [(0.15, 0.02, 0.7), (0.4, 0.015, 1.0), (0.47, 0.03, 0.5), (0.75, 0.05, 0.6)]
    return 0.4 * x**2 + sum(height / (1 + ((x - at) / width) ** 2) for at, width, height in lines)


def transients(x):
    onsets = [(0.1, 1.0), (0.33, 0.6), (0.41, 0.9), (0.72, 1.3)]
    return sum(height * (x > at) * np.exp(-abs(x - at) / 0.06) for at, height in onsets)


def staircase(x):
    return np.array([0, 1, 1.6, 3, 2.5, 4])[np.searchsorted([0.17, 0.3, 0.52, 0.66, 0.87], x)]


def pulses(x):
    spans = [(0.08, 0.17, 1.0), (0.3, 0.36, -0.7), (0.5, 0.71, 0.5), (0.83, 0.9, 1.4)]
    return sum(height * ((start < x) & (x <= end)) for start, end, height in spans)


def charging(x):
    phase = (2.7 * x) % 1
    return 1 - np.exp(-3 * phase)


def grey(load):
    return lambda: load().mean(axis=-1)


# Each family has its kinds for tuning, and then the two groups that are kept out.
FAMILIES = {
    "smooth": (
        {
            "sine": Curve(lambda x: sine(x, 1)),
            "line": Curve(lambda x: x),
            "decay": Curve(lambda x: np.exp(-4 * x)),
            "logistic": Curve(lambda x: np.tanh(8 * (x - 0.45))),
            "Gaussian peaks": Curve(peaks),
            "ring-down": Curve(lambda x: np.exp(-3 * x) * sine(x, 6)),
            "seasons on a trend": Curve(lambda x: 3 * x + sine(x, 5) + 0.4 * sine(x + 0.02, 10)),
            "Doppler": Curve(datasets.SIGNALS["doppler"]),
            "cubic": Curve(lambda x: x * (x - 0.4) * (x - 0.9)),
            "square root": Curve(np.sqrt),
            "two tones": Curve(lambda x: sine(x, 2.4) + 0.5 * sine(x + 0.1, 8.7)),
            "one narrow peak": Curve(lambda x: np.exp(-(((x - 0.6) / 0.04) ** 2))),
        },
        {
            "uptake and clearance": Curve(lambda x: np.exp(-3 * x) - np.exp(-15 * x)),
            "Lorentzian lines": Curve(lorentzians),
            "beats": Curve(lambda x: sine(x, 6) + sine(x, 7.3)),
            "slow chirp": Curve(lambda x: sine(x + 3 * x**2, 1.3)),
        },
        {
            "Gompertz growth": Curve(lambda x: np.exp(-6 * np.exp(-7 * x))),
            "Runge's function": Curve(lambda x: 1 / (1 + 100 * (x - 0.5) ** 2)),
            "sinc": Curve(lambda x: np.sinc(14 * (x - 0.42))),
            "swelling tone": Curve(lambda x: (0.3 + x) * sine(x + 0.05, 7.6)),
        },
    ),
    "jumps": (
        {
            "step": Curve(lambda x: 1.0 * (x > 0.4)),
            "sawtooth": Curve(lambda x: (3.3 * x) % 1),
            "Blocks": Curve(datasets.SIGNALS["blocks"]),
            "Bumps": Curve(datasets.SIGNALS["bumps"]),
            "HeaviSine": Curve(datasets.SIGNALS["heavisine"]),
            "pulse on a drift": Curve(lambda x: x**2 + (abs(x - 0.35) < 0.08)),
            "corners": Curve(lambda x: np.interp(x, [0, 0.2, 0.5, 0.6, 1], [0, 2, 1.5, -1, 0.5])),
            "rectified sine": Curve(lambda x: abs(sine(x + 0.04, 1.8))),
            "sine with a break": Curve(lambda x: sine(x + 0.2 * (x > 0.55), 2.2)),
        },
        {
            "staircase": Curve(staircase),
            "decaying transients": Curve(transients),
            "square wave on a swell": Curve(lambda x: np.sign(sine(x + 0.03, 2.6)) + sine(x, 0.7)),
        },
        {
            "pulses": Curve(pulses),
            "charge and reset": Curve(charging),
            "broken trend": Curve(lambda x: np.where(x < 0.62, 2 * x**2, 1 - x) + 0.3 * (x > 0.25)),
        },
    ),
    "random": (
        {
            "random walk": lambda n, rng: standard(rng.standard_normal(n).cumsum()),
            "pink": power_law(1),
            "AR(2): 1, -0.3": filtered([1], [1, -1, 0.3]),
            "AR(2): 0.75, -0.5": filtered([1], [1, -0.75, 0.5]),
            "AR(2): 1.5, -0.75": filtered([1], [1, -1.5, 0.75]),
            "low-pass vibration": filtered(*butter(4, 0.25)),
            "AR(1): 0.75": filtered([1], [1, -0.75]),
            "power law 1.5": power_law(1.5),
            "power law 3": power_law(3),
        },
        {
            "AR(1): 0.9": filtered([1], [1, -0.9]),
            "AR(2): 1.3, -0.6": filtered([1], [1, -1.3, 0.6]),
            "band-pass vibration": filtered(*butter(2, [0.15, 0.35], "bandpass")),
        },
        {
            "ARMA(1, 1): 0.85, 0.3": filtered([1, 0.3], [1, -0.85]),
            "AR(2): 1.1, -0.45": filtered([1], [1, -1.1, 0.45]),
            "resonant vibration": filtered([1], [1, -1.4, 0.9]),
        },
    ),
    "real": (
        {
            "ECG": stretch_of(lambda: datasets.ecg().y),
            "Niño 3": stretch_of(lambda: datasets.nino().y),
            "coffee spectrum": row_of(lambda: datasets.coffee().X),
            "row of the cameraman": row_of(pywt.data.camera),
            "row of print": row_of(photographs.page),
            "row of coins": row_of(photographs.coins),
            "olive oil spectrum": row_of(lambda: datasets.olive_oils().X),
            "row of the astronaut": row_of(grey(photographs.astronaut)),
            "row of gravel": row_of(photographs.gravel),
        },
        {
            "fermentation spectrum": row_of(lambda: datasets.fermentation().X),
            "row of an aerial view": row_of(pywt.data.aero),
            "row of bricks": row_of(photographs.brick),
        },
        {
            "biscuit spectrum": row_of(lambda: datasets.biscuits().X),
            "row of a stairway": row_of(pywt.data.ascent),
            "row of a cat": row_of(grey(photographs.chelsea)),
        },
    ),
}
GROUPS = {
    title: {name: kind for groups in FAMILIES.values() for name, kind in groups[i].items()}
    for i, title in enumerate(["for tuning", "kept out, group A", "kept out, group B"])
}
