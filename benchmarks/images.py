"""`denoise_image` against scikit-image: PSNR with σ unknown, time and memory.

The photographs come with scikit-image, PyWavelets and scikit-learn. The constants of
`denoise_image` were chosen on parts of TUNING alone. Each photograph is cut to its central
512 × 512 pixels at most, and gets one draw of white noise at each σ, with no clipping.

Cycle spinning is `denoise_wavelet` over 16 shifts, in YCbCr for colour. Non-local means has the
5 × 5 patches and the 13 × 13 search of scikit-image's example, with its `estimate_sigma`, and
h = 0.6σ or 0.8σ, whichever is better for that image with the truth known.
"""

import numpy as np
import pywt.data
import skimage.data
from harness import cpu_seconds, finish, peak_megabytes, report
from skimage import restoration
from skimage.metrics import peak_signal_noise_ratio
from sklearn.datasets import load_sample_image

import wavelab as wl

TUNING = ("camera", "ascent", "grass", "text", "moon", "astronaut", "chelsea")
HELD_OUT = (
    "aero", "brick", "coins", "gravel", "page", "cell", "clock",
    "coffee", "rocket", "immunohistochemistry", "hubble_deep_field", "china", "flower",
)  # fmt: skip
SIGMAS = (10, 25, 50)  # in grey levels, of 255


def photograph(name):
    """The middle of a photograph, from 0 to 1."""
    if name in ("china", "flower"):
        image = load_sample_image(f"{name}.jpg")
    else:
        image = getattr(pywt.data if name in ("aero", "ascent") else skimage.data, name)()
    top, left = (max(0, (side - 512) // 2) for side in image.shape[:2])
    return image[top : top + 512, left : left + 512] / 255


def channels(y):
    return {"channel_axis": -1 if y.ndim == 3 else None}


def ours(y):
    return wl.denoise_image(y).signal


def one_shift(y):
    return restoration.denoise_wavelet(y, convert2ycbcr=y.ndim == 3, **channels(y))


def cycle_spinning(y):
    return restoration.cycle_spin(y, one_shift, max_shifts=3, workers=1, **channels(y))


def nonlocal_means(y, h=0.8):
    sigma = restoration.estimate_sigma(y, average_sigmas=True, **channels(y))
    return restoration.denoise_nl_means(y, 5, 6, h * sigma, sigma=sigma, **channels(y))


def scores(u, sigma, rng):
    """The PSNR of wavelab, one shift, cycle spinning and non-local means, each clipped to 0–1."""
    y = u + rng.normal(0, sigma / 255, u.shape)
    estimates = ours(y), one_shift(y), cycle_spinning(y), nonlocal_means(y), nonlocal_means(y, 0.6)
    psnr = [peak_signal_noise_ratio(u, f.clip(0, 1), data_range=1) for f in estimates]
    return [*psnr[:3], max(psnr[3:])]


def accuracy(title, names, **targets):
    print(f"{title}: mean PSNR of wavelab, one shift, cycle spinning and non-local means")
    rng, table, colour = np.random.default_rng(0), [], []
    for name in names:
        u = photograph(name)
        table.append([scores(u, sigma, rng) for sigma in SIGMAS])
        colour.append(u.ndim == 3)
        print(f"{name:>24}", np.mean(table[-1], axis=0).round(2), flush=True)
    table, colour = np.array(table), np.array(colour)
    groups = {"all": table, "grey": table[~colour], "colour": table[colour]}
    groups |= {f"σ = {sigma}": table[:, [i]] for i, sigma in enumerate(SIGMAS)}
    for group, psnr in groups.items():
        print(f"{group:>24}", psnr.mean(axis=(0, 1)).round(2))
        for column, rival in ((2, "spinning"), (3, "nonlocal_means")):
            gains = np.mean(psnr[..., 0] - psnr[..., column], axis=1)
            error = gains.std(ddof=1) / np.sqrt(len(gains))
            what = f"{title}, {group}: dB above {rival} (± {error:.2f}, least {gains.min():.2f})"
            report(what, gains.mean(), at_least=targets.get(rival))


def speed():
    rng = np.random.default_rng(0)
    camera = photograph("camera")
    for u in (camera[:64, :64], camera, photograph("astronaut"), np.tile(camera, (4, 4))):
        y = u + rng.normal(0, 0.1, u.shape)
        methods = ours, one_shift, cycle_spinning, nonlocal_means
        times = cpu_seconds(*(lambda f=f, y=y: f(y) for f in methods), repeats=3)
        for method, seconds in zip(methods[1:], times[1:], strict=True):
            what = f"{u.shape} in {times[0]:.3f} s, time / {method.__name__}"
            report(what, times[0] / seconds, at_most=None if method is one_shift else 1)
    code = "import numpy as np, wavelab as wl\n"
    code += "wl.denoise_image(np.random.default_rng(0).integers(0, 256, (3000, 4000, 3), 'uint8'))"
    report("12 million colour pixels, peak MB", peak_megabytes(code))


if __name__ == "__main__":
    accuracy("Tuning", TUNING)
    accuracy("Held out", HELD_OUT, spinning=0.4, nonlocal_means=-0.2)
    speed()
    finish()
