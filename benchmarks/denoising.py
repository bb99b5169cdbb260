"""The default of `denoise` against tuned peers under white noise, and its speed and memory.

Name parts to run only those: python benchmarks/denoising.py peers tuned speed memory
"""

import csv
import sys
from pathlib import Path

import numpy as np
import pywt
from harness import cpu_seconds, finish, peak_megabytes, report
from scipy.fft import irfft, rfft
from scipy.stats import gmean
from skimage.restoration import cycle_spin, denoise_wavelet

from wavelab.datasets import ecg, signal
from wavelab.shrinkage import denoise
from wavelab.wavelets.undecimated import responses, shares

PEERS = Path(__file__).parents[1] / "tests" / "reference" / "denoising_peers.csv"


def demo(name, n, sd=7):
    fixed = name.lower() in ("gabor", "sineoneoverx")  # these two have a length of their own
    return scaled(pywt.data.demo_signal(name, None if fixed else n).real, sd)


def scaled(f, sd):
    return sd * f / f.std()


def noisy(f, seeds):
    return np.array([f + np.random.default_rng(seed).standard_normal(len(f)) for seed in seeds])


def mse(estimate, f):
    return np.mean((np.asarray(estimate) - f) ** 2)


def spin(y, **settings):
    return cycle_spin(y, denoise_wavelet, 15, func_kw=settings, workers=1, channel_axis=None)


def peers():
    """The best of 134 settings of four packages, on Donoho and Johnstone's signals."""
    ratios = []
    print(f"{'error / best peer':<22}{'wavelab':>9}{'scikit-image':>14}{'with 16 shifts':>16}")
    for row in csv.DictReader(PEERS.read_text().splitlines()):
        f = demo(row["signal"], int(row["n"]))
        Y = noisy(f, range(30))
        estimates = denoise(Y).signal, [denoise_wavelet(y) for y in Y], [spin(y) for y in Y]
        a, b, c = (mse(estimate, f) / float(row["best_mse"]) for estimate in estimates)
        print(f"{row['signal']:<12}{row['n']:>10}{a:>9.3f}{b:>14.2f}{c:>16.2f}")
        ratios.append((a, b, c))
    ours, plain, spun = np.transpose(ratios)
    report("error / best peer, geometric mean", gmean(ours), at_most=0.95)
    report("error / best peer, worst row", ours.max(), at_most=1.05)
    report("scikit-image's default, geometric mean", gmean(plain))
    report("scikit-image's default with 16 shifts, geometric mean", gmean(spun))


def best_hard_threshold(Y, f):
    """The least error of the invariant universal hard threshold, and of any of six thresholds.

    σ is known, and the wavelet, the depth and the ends are picked with the truth in hand.
    """
    n, levels = len(f), len(f).bit_length() - 1
    thresholds = (np.sqrt(2 * np.log(n)), 2, 2.5, 3, 3.5, 4)
    best = np.full(len(thresholds), np.inf)
    for period in (Y, np.hstack([Y, Y[:, ::-1]])):
        m = period.shape[1]
        for wavelet in ("haar", "db2", "db4", "sym4", "sym8"):
            analysis = responses(m, wavelet, levels)[:0:-1]
            synthesis = analysis.conj() * shares(levels)[:0:-1, None]
            d = irfft(rfft(period)[:, None] * analysis, m)
            for i, t in enumerate(thresholds):
                removed = irfft(np.cumsum(rfft(d * (abs(d) <= t)) * synthesis, axis=1), m)
                by_depth = np.mean(((Y - f)[:, None] - removed[..., :n]) ** 2, axis=(0, 2))
                best[i] = min(best[i], by_depth.min())
    return best[0], best.min()


def tuned():
    """Other signals, other noise levels, odd lengths, and ends that differ."""
    x = np.linspace(0, 1, 1000)
    cases = {
        **{name: demo(name, 1024) for name in ("Piece-Regular", "Piece-Polynomial", "Ramp")},
        **{name: demo(name, 1024) for name in ("HypChirps", "sineoneoverx")},
        **{name: signal(name, 1024, sd=7) for name in ("cusp", "smooth")},
        "ECG": scaled(ecg().y, 7),
        **{
            f"{name}, n = {n}, sd {sd}": signal(name, n, sd)
            for name in ("blocks", "bumps", "heavisine", "doppler")
            for n, sd in ((729, 3), (1125, 15))
        },
        "a line": scaled(x, 7),
        "a decay": scaled(np.exp(-4 * x), 7),
        "heavisine on a slope": signal("heavisine", 1000, sd=7) + 20 * x,
    }
    ratios = []
    print(f"{'error / best invariant hard threshold':<40}{'universal':>10}{'any of six':>12}")
    for name, f in cases.items():
        Y = noisy(f, range(100, 120))
        a, b = mse(denoise(Y).signal, f) / np.array(best_hard_threshold(Y, f))
        print(f"{name:<40}{a:>10.3f}{b:>12.3f}")
        ratios.append((a, b))
    for what, column in zip(("universal", "any of six"), np.transpose(ratios), strict=True):
        report(f"error / best invariant hard threshold ({what}), geometric mean", gmean(column))
        report(f"error / best invariant hard threshold ({what}), worst", column.max(), at_most=1.05)


def speed():
    long, tenth, short = (noisy(signal("doppler", n, 7), [0])[0] for n in (2**20, 104_858, 1024))
    jobs = lambda: denoise(long), lambda: spin(long), lambda: denoise(tenth)
    ours, theirs, ours_tenth = cpu_seconds(*jobs, repeats=3)
    report("CPU seconds at n = 2^20", ours)
    report("time / scikit-image's cycle_spin with 16 shifts", ours / theirs, at_most=3)
    report("time at n = 2^20 / time at a tenth of that", ours / ours_tenth, at_most=14)
    report("CPU ms at n = 1,024", 1000 * cpu_seconds(lambda: denoise(short))[0], at_most=50)
    batch = noisy(signal("doppler", 256, 7), range(10_000))
    whole = noisy(signal("doppler", batch.size, 7), [0])[0]
    many, one = cpu_seconds(lambda: denoise(batch), lambda: denoise(whole), repeats=2)
    report("time for 10,000 × 256 / one signal of as many samples", many / one, at_most=5)


def memory():
    """With heteroscedastic noise, which takes the most."""
    for n, limit in ((2**20, 500), (10**7, 1000)):
        code = (
            f"import numpy, wavelab; y = numpy.random.default_rng(0).normal(size={n})\n"
            f"y[{n // 2}:] *= 4; wavelab.denoise(y)"
        )
        report(f"peak megabytes at n = {n:,}", peak_megabytes(code), at_most=limit)


if __name__ == "__main__":
    for part in (peers, tuned, speed, memory):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            part()
    finish()
