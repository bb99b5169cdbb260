"""WaveletRegressor against partial least squares and ridge regression, on random splits.

Usage: python benchmarks/regression.py [PART ...]

The parts are accuracy, speed, replicates, instruments, doubt, simulated and published; by default
all run. The folder `practice` inside WAVELAB_DATA may hold tecator.csv, wheat_kalivas.csv,
wheat_cordoba.csv and fresh_meat_ftir.csv, which wavelab does not distribute: one sample per row,
and a column for each wavelength and each response.
"""

import os
import sys
import warnings
from pathlib import Path

import numpy as np
import pandas as pd
from harness import cpu_seconds, finish, peak_megabytes, report
from scipy.stats import sem
from sklearn.cross_decomposition import PLSRegression
from sklearn.model_selection import GridSearchCV, ShuffleSplit

from wavelab.curves import NoveltyWarning, ReplicateWarning, WaveletRegressor, baselines
from wavelab.curves.basis import Basis
from wavelab.curves.novelty import Novelty
from wavelab.datasets import biscuits, fermentation

SPLITS = 10
PRACTICE = Path(os.environ.get("WAVELAB_DATA", ".")) / "practice"
OTHER_SETS = {
    "tecator": ["moisture", "fat", "protein"],
    "wheat_kalivas": ["protein", "moisture"],
    "wheat_cordoba": ["moisture", "protein"],
}
# The MSE over PLS's for each response, as release 0.2 had it on these splits. A ratio holds if it
# is at most one standard error higher.
RECORDED = {
    "biscuits": [0.74, 0.96, 0.97, 0.76],
    "tecator": [0.80, 0.72, 1.16],
    "wheat_kalivas": [0.62, 0.73],
    "wheat_cordoba": [0.88, 0.85],
}


def mse(model, X, Y):
    return np.mean((model.predict(X) - Y) ** 2, axis=0)


def coverage(model, X, Y):
    lower, upper = model.predict_interval(X, 0.9)
    return np.mean((lower <= Y) & (upper >= Y), axis=0)


def fit(X, Y, seed=0, groups=None, **settings):
    return WaveletRegressor(random_state=seed, progress=False, **settings).fit(X, Y, groups)


def show(what, by_split):
    """Print the mean of each column, with its standard error."""
    cells = zip(np.mean(by_split, axis=0), sem(by_split), strict=True)
    print(f"    {what}: {', '.join(f'{m:.3f} ± {e:.3f}' for m, e in cells)}", flush=True)


def between(what, values, low, high):
    report(f"{what}, least", np.min(values), at_least=low)
    report(f"{what}, greatest", np.max(values), at_most=high)


def practice(name):
    """A table and its curves, or None. A repeated row could fall on both sides of a split."""
    if not (PRACTICE / f"{name}.csv").exists():
        print(f"    {name}.csv is not in {PRACTICE}, and is left out")
        return None
    table = pd.read_csv(PRACTICE / f"{name}.csv").query("split != 'extrapolation'")
    table = table[~table.filter(regex=r"^\d").duplicated()]
    return table, table.filter(regex=r"^\d").to_numpy()


def regression_sets():
    doughs = biscuits(256)
    yield "biscuits", doughs.X, doughs.Y
    for name, responses in OTHER_SETS.items():
        if found := practice(name):
            yield name, found[1], found[0][responses].to_numpy()


def accuracy():
    """Fit 60% of each set and score the rest. A ratio is the geometric mean over the splits."""
    ours, ridge, covered, novel, converged, recorded, merged = [], [], [], [], [], [], 0
    for name, X, Y in regression_sets():
        rows, warned = [], []
        for seed, (a, b) in enumerate(
            ShuffleSplit(SPLITS, train_size=0.6, random_state=1).split(X)
        ):
            model, held = fit(X[a], Y[a], seed), (X[b], Y[b])
            pls, rival = (mse(f(X[a], Y[a]), *held) for f in (baselines.pls, baselines.ridge))
            rows.append([mse(model, *held) / pls, rival / pls, coverage(model, *held)])
            warned.append(np.mean(model.novelty(X[b]) > 1))
            converged.append(model.converged_)
            merged += len(a) - len(set(model.groups_))
            print(
                f"    {name} {seed}: steps {model.n_iter_}, outliers {model.outliers_}", flush=True
            )
        for kept, values in zip((ours, ridge, covered), np.swapaxes(rows, 0, 1), strict=True):
            kept.append(values)
        show_ratios(f"{name}: MSE over PLS's", ours[-1])
        show_ratios(f"{name}: ridge's over PLS's", ridge[-1])
        show(f"{name}: coverage of 90% intervals", covered[-1])
        recorded += RECORDED[name]
        novel.append(np.mean(warned))
    logs = np.log(np.hstack(ours))
    for who, ratios in (("ours", ours), ("ridge", ridge)):
        overall = np.exp(np.log(np.hstack(ratios)).mean(axis=1, keepdims=True))
        show_ratios(f"all responses, {who}", overall)
    excess = logs - np.log(recorded)
    bound = np.exp(np.log(recorded).mean() + sem(logs.mean(axis=1)))
    report("geometric-mean ratio to cross-validated PLS", np.exp(logs.mean()), at_most=bound)
    worst = np.max(excess.mean(axis=0) / sem(excess))
    report("greatest rise in a response's ratio, in standard errors", worst, at_most=1)
    report("worst response's ratio", np.exp(logs.mean(axis=0).max()), at_most=1.25)
    between("a response's coverage", np.hstack(covered).mean(axis=0), 0.85, 0.96)
    report("share of fits that converged", np.mean(converged), at_least=1)
    report("curves taken for replicates", merged, at_most=0)
    report("share of new curves that warn, worst set", max(novel), at_most=0.02)


def show_ratios(what, by_split):
    """Print the geometric mean of each column, with its standard error."""
    means, errors = np.exp(np.log(by_split).mean(axis=0)), sem(np.log(by_split))
    cells = (f"{m:.2f} ± {m * e:.2f}" for m, e in zip(means, errors, strict=True))
    print(f"    {what}: {', '.join(cells)}", flush=True)


def speed():
    """The 39 calibration doughs. The time varies with the seed, so it is the mean of five."""
    train, _ = biscuits(256).split()

    def pls():
        search = GridSearchCV(
            PLSRegression(scale=False),
            {"n_components": range(1, 16)},
            scoring="neg_mean_squared_error",
            cv=10,
        )
        for y in train.Y.T:
            search.fit(train.X, y)

    fit(train.X, train.Y[:, 0], shifts=1)  # compiles
    times = [
        cpu_seconds(lambda seed=seed: fit(train.X, train.Y, seed), pls, repeats=1)
        for seed in range(5)
    ]
    ours, theirs = np.mean(times, axis=0)
    report("biscuits: CPU seconds a fit", ours)
    report("    over 10-fold PLS's, with up to 15 components", ours / theirs, at_most=2)
    code = (
        "import wavelab as wl; train, _ = wl.datasets.biscuits(256).split()\n"
        "wl.WaveletRegressor(random_state=0, progress=False).fit(train.X, train.Y)"
    )
    report("biscuits: peak MB", peak_megabytes(code), at_most=500)


def replicates(splits=16):
    """Six scans of each of 24 doughs, and one scan of each other dough. The responses take turns.

    A scan has its own offset and gain, and white noise of 1% of the spread between the doughs.
    """
    doughs, rng, shares = biscuits(256), np.random.default_rng(0), []

    def scans(rows):
        X, (offset, gain) = doughs.X[rows], rng.normal(0, 0.005, (2, len(rows), 1))
        noise = 0.01 * doughs.X.std(axis=0).mean() * rng.standard_normal(X.shape)
        return offset + (1 + gain) * X + noise

    for seed in range(splits):
        order, y = rng.permutation(len(doughs.X)), doughs.Y[:, seed % 4]
        a, b = order[:24].repeat(6), order[24:]
        X, new = scans(a), scans(b)
        shares.append([coverage(fit(X, y[a], seed, groups), new, y[b]) for groups in (a, None)])
    show("coverage with groups, and without", shares)
    between("replicates: coverage", np.mean(shares, axis=0), 0.85, 0.95)


def instruments(splits=6):
    """Thirty specimens, each scanned on three instruments, and the other specimens on all three.

    An instrument has its own gain (sd 3%) and cubic baseline, and a scan has white noise of 0.5%
    of the spread between the specimens. The responses take turns.
    """
    ratios, shares = [], []
    for name, X, Y in regression_sets():
        rows, spread = [], X.std(axis=0).mean()
        cubics = np.polynomial.legendre.legvander(np.linspace(-1, 1, X.shape[1]), 3).T
        for seed in range(splits):
            rng = np.random.default_rng(seed)
            gain, baseline = rng.normal(1, 0.03, (3, 1, 1)), rng.normal(0, 0.3, (3, 1, 4)) @ cubics
            scans = np.vstack(gain * X + spread * (baseline + rng.normal(0, 0.005, (3, *X.shape))))
            specimen, y = np.tile(rng.permutation(len(X)), 3), np.tile(Y[:, seed % Y.shape[1]], 3)
            known = specimen < 30
            train, test = (scans[known], y[known]), (scans[~known], y[~known])
            grouped, plain = (fit(*train, seed, g) for g in (specimen[known], np.arange(90)))
            pls = baselines.pls(*train, groups=specimen[known])
            errors = np.sqrt([mse(model, *test) for model in (grouped, plain, pls)])
            rows.append([*errors[0] / errors[1:], coverage(grouped, *test), coverage(plain, *test)])
        rows = np.array(rows)
        show_ratios(f"{name}: RMSE with groups over that without, and over PLS's", rows[:, :2])
        show(f"{name}: coverage with groups, and without", rows[:, 2:])
        ratios.append(np.exp(np.log(rows[:, 0]).mean()))
        shares.append(rows[:, 2].mean())
    report("instruments: RMSE with groups over that without, worst set", max(ratios), at_most=1.1)
    between("instruments: coverage with groups over all splits", np.mean(shares), 0.85, 0.95)


def doubt():
    """Curves unlike the training curves: the running fermentation, and another kind of meat."""
    for name, data in (
        ("whole", fermentation()),
        ("950 to 1500", fermentation().window(950, 1500)),
    ):
        train, test = data.split()
        model = fit(train.X, train.Y)
        pls, ridge = (
            mse(f(train.X, train.Y), test.X, test.Y) for f in (baselines.pls, baselines.ridge)
        )
        report(f"fermentation, {name}: MSE over PLS's", (mse(model, test.X, test.Y) / pls)[0])
        report("    ridge's over PLS's", (ridge / pls)[0])
        report("    PLS's root-mean-square error, in g/L", np.sqrt(pls[0]))
        report("    share of its curves that warn", np.mean(model.novelty(test.X) > 1), at_least=1)
    if found := practice("fresh_meat_ftir"):
        table, X = found
        pork = (table.species == "pork").to_numpy()
        novelty = Novelty.of(X[~pork], pd.factorize(table.specimen[~pork])[0])
        report("share of pork that warns, after chicken and turkey", np.mean(novelty(X[pork]) > 1))


def simulated(sets=20, n=40, p=64):
    """Draw a shift, ten coefficients or so, and data with noise of 1, and fit afresh."""
    rng, basis, rows = np.random.default_rng(0), Basis.of(p), []
    for seed in range(sets):
        X = rng.standard_normal((n + 200, p)).cumsum(axis=1)
        D = basis.forward(X, rng.choice(basis.shifts(8)))
        B = (rng.random(p) < 10 / p) * rng.standard_normal(p) / np.sqrt(D.std(axis=0))
        y = D @ B + rng.standard_normal(len(X))
        model = fit(X[:n], y[:n], seed)
        rows.append([coverage(model, X[n:], y[n:]), model.noise_, model.outliers_.size > 0])
    show("data from the model: coverage, noise_, share with an outlier named", rows)
    shares = np.array(rows)[:, 0]
    report("    standard errors from 0.9", abs(shares.mean() - 0.9) / sem(shares), at_most=3)


def published():
    train, test = biscuits(256).split()
    models = [fit(train.X, train.Y, seed, recipe="published") for seed in range(5)]
    searches = [model.posterior_.search for model in models]
    report("published recipe: acceptance", np.mean([s.acceptance for s in searches]))
    report("published recipe: mean model size", np.mean([s.inclusion.sum() for s in searches]))
    show("all-visits MSE over five seeds", [mse(model, test.X, test.Y) for model in models])


if __name__ == "__main__":
    warnings.simplefilter("ignore", NoveltyWarning)  # both are counted instead
    warnings.simplefilter("ignore", ReplicateWarning)
    parts = {
        f.__name__: f
        for f in (accuracy, speed, replicates, instruments, doubt, simulated, published)
    }
    for name in sys.argv[1:] or parts:
        parts[name]()
    finish()
