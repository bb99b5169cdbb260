"""The default of `denoise` under each model of the noise, and where it could do harm.

Name parts to run only those: python benchmarks/noise.py kinds gamma harm short

The part gamma reads gamma_kelp.csv and gamma_pottery.csv, which wavelab does not distribute, from
the folder `practice` inside WAVELAB_DATA. Each has a header, and the counts in its second column.
"""

import sys

import numpy as np
import pywt
from denoising import demo, mse, noisy, scaled
from harness import finish, report
from scipy.fft import irfft, rfft
from scipy.signal import butter, lfilter
from scipy.stats import gmean, norm

from wavelab.datasets import ecg
from wavelab.datasets.downloads import cache_folder
from wavelab.shrinkage import denoise
from wavelab.wavelets.undecimated import responses, shares

SIGNALS = ("Blocks", "Bumps", "HeaviSine", "Doppler", "Piece-Regular", "Piece-Polynomial")
LIKE_NOISE = ("MishMash", "WernerSorrows", "TwoChirp")  # chirps built to fill every transform
N, DRAWS = 2048, 20
X, CONSTANT, WHITE = np.arange(N) / N, np.ones(N), ([1], [1])
# Each kind's sd along the record (None for counts), its filter, the option given, and the target.
KINDS = {
    "white": (CONSTANT, WHITE, "auto", 1.2),
    "a rising variance": (0.2 + 2 * X, WHITE, "auto", 1.2),
    "a burst": (1 + 3 * (abs(X - 0.7) < 0.1), WHITE, "auto", 1.2),
    "a step": (1 + 3 * (X >= 0.5), WHITE, "auto", 1.2),
    "Poisson counts": (None, WHITE, "auto", 1.2),
    "Butterworth at 0.8": (CONSTANT, butter(4, 0.8), "auto", 1.2),
    "Butterworth at 0.4": (CONSTANT, butter(4, 0.4), "auto", 1.2),
    "AR(0.5)": (CONSTANT, ([1], [1, -0.5]), "auto", 2),
    "a mean of three": (CONSTANT, ([1, 1, 1], [1]), "auto", 2),
    "AR(0.5), noise='coloured'": (CONSTANT, ([1], [1, -0.5]), "coloured", 1.2),
    "a mean of three, noise='coloured'": (CONSTANT, ([1, 1, 1], [1]), "coloured", 1.2),
    "AR(0.8), noise='coloured'": (CONSTANT, ([1], [1, -0.8]), "coloured", 1.2),
}


def oracle_hard_threshold(Y, f, variance, impulse):
    """The least error of invariant hard thresholding at each coefficient's true deviation.

    The wavelet, the depth and the threshold are picked with the truth in hand.
    """
    best = np.inf
    for wavelet in ("haar", "db2", "sym4", "sym8"):
        analysis = responses(N, wavelet, 7)[:0:-1]
        synthesis = analysis.conj() * shares(7)[:0:-1, None]
        sd = np.sqrt(irfft(rfft(irfft(analysis * rfft(impulse), N) ** 2) * rfft(variance), N))
        d = irfft(rfft(Y)[:, None] * analysis, N)
        for t in (3, 3.5, 4):
            removed = np.cumsum(rfft(d * (abs(d) <= t * sd)) * synthesis, axis=1)
            best = min(best, *(mse(Y - irfft(removed[:, depth - 1], N), f) for depth in (5, 7)))
    return best


def kinds():
    """Accuracy against the rival, and the 90% bands, for each kind of noise on each signal."""
    covers, widths = [], []
    for k, (kind, (sd, (b, a), option, target)) in enumerate(KINDS.items()):
        impulse, rows = lfilter(b, a, np.eye(1, N)[0]), []
        gain = np.linalg.norm(impulse)
        for i, name in enumerate(SIGNALS):
            f, rng = demo(name, N), np.random.default_rng([300, k, i])
            if sd is None:
                f = 1 + 127 * (f - f.min()) / np.ptp(f)
                Y, variance = rng.poisson(f, (DRAWS, N)), f
            else:
                stationary = lfilter(b, a, rng.standard_normal((DRAWS, 2 * N)))[:, N:] / gain
                Y, variance = f + sd * stationary, sd**2
            result = denoise(Y, noise=option)
            lower, upper = result.interval(0.9)
            needed = 2 * norm.ppf(0.95) * np.sqrt(np.mean((result.signal - f) ** 2, axis=0))
            ratio = mse(result.signal, f) / oracle_hard_threshold(Y, f, variance, impulse / gain)
            cover = 100 * np.mean((lower <= f) & (f <= upper))
            rows.append((ratio, cover, np.mean(upper - lower) / needed.mean()))
        ratios, cover, width = np.transpose(rows)
        report(f"{kind}: error / the rival's, geometric mean", gmean(ratios), at_most=target)
        print(f"    by signal {ratios.round(2)}, cover {cover.round(1)}, width {width.round(2)}")
        covers.extend(cover)
        widths.extend(width)
    report("per cent covered by 90% bands, least", min(covers), at_least=87)
    report("per cent covered by 90% bands, most", max(covers), at_most=97)
    report("width of the bands / the width needed, mean", np.mean(widths))
    report("width of the bands / the width needed, most", max(widths), at_most=1.5)


def gamma():
    """Split each count binomially into a and b. The mean of (estimate(a) − b)² − b is the MSE."""
    for name, bound in (("kelp", None), ("pottery", 0.25)):
        file = cache_folder() / "practice" / f"gamma_{name}.csv"
        counts = np.loadtxt(file, int, delimiter=",", skiprows=1, usecols=1)
        a = np.random.default_rng(400).binomial(counts, 0.5, (5 * DRAWS, len(counts)))
        b, f = counts - a, denoise(a).signal
        # Over all splits, the same mean for the raw half a is counts / 2. Taking only the
        # difference from it leaves the expectation as it is, and removes most of the scatter.
        left = 1 + np.mean((f - b) ** 2 - (a - b) ** 2, axis=1) / np.mean(counts / 2)
        error = left.std(ddof=1) / np.sqrt(len(left))
        what = f"error left in the gamma spectrum of {name} (± {error:.3f})"
        report(what, left.mean(), at_most=bound)


def harm():
    """Signals that wavelets cannot compress, or that look like noise, under white noise."""
    for n in (256, 576, 1024, 4096):  # PyWavelets cannot make every signal at every length
        i = np.arange(n)
        cases = {name: demo(name, n) for name in pywt.data.demo_signal("list")}
        cases["ECG"] = ecg().y[:n]
        cases["a burst of a tone"] = np.sin(2.5 * i) * (abs(i / n - 0.7) < 0.1)
        cases["a sum of tones"] = sum(np.sin(w * i + w) for w in (0.13, 0.5, 0.97, 1.7, 2.6))
        walks = np.random.default_rng(500).standard_normal((10, n)).cumsum(axis=1)
        ratios, walked = {}, []
        for sd in (3, 7, 20):
            for name, f in cases.items():
                Y = noisy(f := scaled(f, sd), range(200, 210))
                ratios[f"{name}, sd {sd}"] = mse(denoise(Y).signal, f) / mse(Y, f)
        for F in (*(sd * walks / walks.std(axis=1, keepdims=True) for sd in (3, 7, 20)), 8 * walks):
            Y = F + noisy(np.zeros(n), range(200, 210))
            walked.append(mse(denoise(Y).signal, F) / mse(Y, F))
        if n < 1024:  # so few samples of these cannot be told from noise
            apart = {name: ratios.pop(name) for name in list(ratios) if name.startswith(LIKE_NOISE)}
            worst = max(apart, key=apart.get)
            report(f"error / the input's at n = {n}, like noise ({worst})", apart[worst])
        worst = max(ratios, key=ratios.get)
        report(f"error / the input's at n = {n}, worst ({worst})", ratios[worst], at_most=1.05)
        report("    the same for a random walk, worst", max(walked), at_most=1.5)


def short():
    """Against SureShrink on short records, and from each length to the next."""

    def error(n, method):
        cases = [demo(name, 4096, sd) for name in SIGNALS for sd in (2, 7)]
        signals = (np.interp(np.linspace(0, 4095, n), np.arange(4096), f) for f in cases)
        return gmean([mse(denoise(noisy(f, range(600, 630)), method).signal, f) for f in signals])

    pairs = [(n - 1, n) for n in (33, 48, 64, 104, 128, 192, 256)]
    ours = {n: error(n, "mix") for pair in pairs for n in pair}
    ratios = {n: ours[n] / error(n, "sureshrink") for n in ours}
    print("error / SureShrink's:", {n: round(float(ratio), 2) for n, ratio in ratios.items()})
    report("error / SureShrink's from n = 32 to 256, worst length", max(ratios.values()), at_most=1)
    cliff = max(max(ours[a] / ours[b], ours[b] / ours[a]) for a, b in pairs)
    report("largest factor between the errors at neighbouring lengths", cliff, at_most=1.2)

    for n in (32, 64, 150):  # here the caution against erasing signal costs most
        nothing = np.zeros(n)
        Y = noisy(nothing, range(700, 1100))
        report(f"share of pure noise that is left at n = {n}", mse(denoise(Y).signal, nothing))


if __name__ == "__main__":
    for part in (kinds, gamma, harm, short):
        if part.__name__ in sys.argv or len(sys.argv) == 1:
            part()
    finish()
