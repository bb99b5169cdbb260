"""The default of `denoise` on ordinary signals: complete, with gaps, uneven, and with outliers.

Name parts to run only those: python benchmarks/ordinary.py complete missing uneven outliers
Add the word "tuning" to leave the kept-out kinds unseen, as any work on the design must.

A case is one kind of signal at one length and one standard deviation, under white noise with
σ = 1. Its error is the mean squared error over `DRAWS` records.
"""

import sys
import zlib
from functools import cache
from itertools import product

import numpy as np
import pandas as pd
from harness import finish, report
from ordinary_signals import FAMILIES, GROUPS
from scipy.stats import gmean
from skimage.restoration import cycle_spin, denoise_wavelet

from wavelab.shrinkage import denoise

LENGTHS, STRENGTHS, DRAWS = (32, 64, 150, 400, 1024, 4096), (1, 4, 12), 6
MIDDLE_LENGTHS = (150, 400, 1024)


def cases(kinds, lengths):
    """The labels, the true signals, the noisy ones and the random generator of each case."""
    for n, (name, kind), sd in product(lengths, kinds.items(), STRENGTHS):
        rng = np.random.default_rng([zlib.crc32(name.encode()), n, sd])
        f = sd * np.array([kind(n, rng) for _ in range(DRAWS)])
        yield {"kind": name, "n": n, "sd": sd}, f, f + rng.standard_normal(f.shape), rng


def named(case):
    return "{}, n = {}, sd {}".format(*case)


def mse(estimate, f, where=True):
    return np.mean((np.asarray(estimate) - f) ** 2, where=where)


def coverage(result, f, where=True):
    lower, upper = result.interval(0.9)
    return 100 * np.mean((lower <= f) & (f <= upper), where=where)


@cache
def spline_basis(x):
    """The eigenvalues and eigenvectors of the roughness ∫ f″² of a natural cubic spline."""
    h, n = np.diff(x), len(x)
    Q = np.diff(np.diff(np.eye(n), axis=0) / h[:, None], axis=0)
    R = np.diag((h[:-1] + h[1:]) / 3) + np.diag(h[1:-1] / 6, 1) + np.diag(h[1:-1] / 6, -1)
    # The roughness is Q′R⁻¹Q. The singular values of its root keep the small eigenvalues accurate.
    _, roots, vectors = np.linalg.svd(np.linalg.solve(np.linalg.cholesky(R), Q))
    return np.append(roots**2, [0, 0]), vectors


def spline(x, y):
    """The cubic smoothing spline of each row of y, with the penalty that minimises GCV."""
    roughness, vectors = spline_basis(tuple(x))
    penalties = np.geomspace(0.1 / roughness[0], 100 / roughness[-3], 300)
    removed, z = 1 - 1 / (1 + np.outer(penalties, roughness)), y @ vectors.T
    gcv = z**2 @ removed.T**2 / removed.sum(axis=1) ** 2
    return (z * (1 - removed[gcv.argmin(axis=1)])) @ vectors


def complete(kinds):
    rows, single = [], []
    for labels, f, y, _ in cases(kinds, LENGTHS):
        result = denoise(y)
        single.extend(np.sum((result.signal - f) ** 2, axis=1) / np.sum((y - f) ** 2, axis=1))
        spun = [cycle_spin(row, denoise_wavelet, 15, workers=1, channel_axis=None) for row in y]
        errors = {
            "ours": mse(result.signal, f),
            "input": mse(y, f),
            "known": mse(denoise(y, sigma=1).signal, f),
            "a GCV smoothing spline": mse(spline(np.arange(labels["n"]), y), f),
            "scikit-image": mse([denoise_wavelet(row) for row in y], f),
            "scikit-image with 16 shifts": mse(spun, f),
        }
        rows.append(labels | errors | {"cover": coverage(result, f)})
    table = pd.DataFrame(rows).set_index(["kind", "n", "sd"])

    over_known = table.ours / table.known
    cells = over_known.groupby(["n", "sd"]).agg(gmean)
    print(cells.unstack().round(2))
    report("error / error with sigma known, geometric mean", gmean(over_known), at_most=1.25)
    report("    worst length and strength", cells.max(), at_most=1.6)
    for rival in ("a GCV smoothing spline", "scikit-image", "scikit-image with 16 shifts"):
        ratios = (table.ours / table[rival]).groupby("n").agg(gmean)
        report(f"error / that of {rival}, worst length", ratios.max(), at_most=1)
        print("    by length", ratios.round(2).to_dict())

    over_input = table.ours / table.input
    report("error / the input's, 95th percentile", over_input.quantile(0.95), at_most=1.1)
    report(f"    worst case: {named(over_input.idxmax())}", over_input.max())
    report("    95th percentile of single records", np.quantile(single, 0.95))
    for name, ratios in over_input.groupby("kind"):
        if "AR(2)" in name or "vibration" in name:
            report(
                f"    median for {name} (worst {ratios.max():.2f})", ratios.median(), at_most=1.5
            )

    report("per cent covered by 90% bands, 5th percentile", table.cover.quantile(0.05), at_least=80)
    report("    mean", table.cover.mean(), at_least=88)
    report("    mean", table.cover.mean(), at_most=95)
    report(f"    worst case: {named(table.cover.idxmin())}", table.cover.min())


def missing(kinds):
    for pattern in ("at random", "in one gap"):
        ratios, covers = [], []
        for labels, f, y, rng in cases(kinds, MIDDLE_LENGTHS):
            n = labels["n"]
            if pattern == "at random":
                seen = rng.permuted(np.tile(np.arange(n), (DRAWS, 1)), axis=1) >= n // 5
            else:
                offset = np.arange(n) - rng.integers(n - n // 5, size=(DRAWS, 1))
                seen = (offset < 0) | (offset >= n // 5)
            result = denoise(np.where(seen, y, np.nan))
            ratios.append(mse(result.signal, f, seen) / mse(denoise(y).signal, f, seen))
            covers.append(coverage(result, f, ~seen))
        what = f"20% missing {pattern}: error / the complete record's"
        report(f"{what}, geometric mean", gmean(ratios), at_most=1.3)
        report("    worst case", max(ratios))
        report("    per cent of the missing values covered by 90% bands", np.mean(covers))


def uneven(kinds):
    """Positions drawn uniformly, and from a density that is highest in the middle."""
    for family, bound in (("jumps", 1), ("smooth", 1.3)):
        curves = [kind for part in FAMILIES[family] for name, kind in part.items() if name in kinds]
        ratios, covers = [], []
        for n, shape in product(MIDDLE_LENGTHS, (1, 2)):
            rng = np.random.default_rng([n, shape])
            x = np.sort(rng.beta(shape, shape, n))
            for curve, sd in product(curves, STRENGTHS):
                f = sd * curve.at(x)
                y = f + rng.standard_normal((DRAWS, n))
                result = denoise(y, x=x)
                ratios.append(mse(result.signal, f) / mse(spline(x, y), f))
                covers.append(coverage(result, f))
        what = f"uneven x, {family}: error / the spline's"
        report(f"{what}, geometric mean", gmean(ratios), at_most=bound)
        report("    worst case", max(ratios))
        report("    per cent covered by 90% bands", np.mean(covers))


def outliers(kinds):
    """Two samples in a hundred are moved up or down by 5σ to 20σ."""
    rows = []
    for labels, f, y, rng in cases(kinds, MIDDLE_LENGTHS):
        n = labels["n"]
        hit = rng.permuted(np.tile(np.arange(n), (DRAWS, 1)), axis=1) < n // 50
        spoilt = y + hit * rng.choice([-1, 1], y.shape) * rng.uniform(5, 20, y.shape)
        runs = denoise(y), denoise(spoilt, robust=True), denoise(spoilt), denoise(y, robust=True)
        clean, *others = (mse(run.signal, f) for run in runs)
        rows.append([labels["sd"], *np.divide(others, clean)])
    sd, robust, plain, needless = np.transpose(rows)
    what = "2% outliers, robust=True: error / error without them"
    report(f"{what}, geometric mean", gmean(robust), at_most=1.5)
    print("    by strength", {s: round(float(gmean(robust[sd == s])), 2) for s in STRENGTHS})
    report("    worst case", robust.max())
    report("    the same without robust=True, geometric mean", gmean(plain))
    report("    robust=True with no outliers, geometric mean", gmean(needless))


if __name__ == "__main__":
    parts = (complete, missing, uneven, outliers)
    groups = {"for tuning": GROUPS["for tuning"]} if "tuning" in sys.argv else GROUPS
    for part in [part for part in parts if part.__name__ in sys.argv] or parts:
        for title, kinds in groups.items():
            print(f"\n{part.__name__}: the {len(kinds)} kinds {title}")
            part(kinds)
    finish()
