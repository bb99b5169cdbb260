"""Ways to choose the threshold t of the soft rule.

σ is a number or one per coefficient. Stein's and the oracle's thresholds are one t for all
coefficients. The other three are multiples of σ, and so have its shape.
"""

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import brentq, minimize_scalar
from scipy.special import ndtr

from wavelab._checks import Array, non_negative, positive, real_array, signal_array, whole_number
from wavelab.shrinkage.risks import normal_density, risk, soft_sure_at_corners


def stein_threshold(z: ArrayLike, sigma: ArrayLike) -> Array:
    """The smallest t ≥ 0 that minimises SURE, in O(M log M). A batch gets one t per row.

    >>> print(stein_threshold([0.5, -0.2, 0.1, 6.0], sigma=1), stein_threshold([3, 4, 5], sigma=1))
    0.5 0.0
    """
    z = signal_array(z, "z")
    sigma = non_negative(sigma, "sigma", z.shape)
    # SURE rises between one |z_i| and the next, so its minimum is at 0 or at some |z_j|.
    t, F = soft_sure_at_corners(z, np.broadcast_to(sigma**2, z.shape))
    return _first_minimiser(t, F)


def _first_minimiser(t: Array, F: Array) -> Array:
    """The first t at which F is least. Rounding, in sums as large as F(0), must not break a tie."""
    tied = F - F.min(axis=-1, keepdims=True) <= 1e-12 * F[..., :1]
    return np.take_along_axis(t, tied.argmax(axis=-1, keepdims=True), -1)[..., 0][()]


def oracle_threshold(c: ArrayLike, sigma: ArrayLike) -> float:
    """The t that minimises the exact risk, which only someone who knows c can find.

    Past 8σ no noise is left to remove, so the search stops there: c = 0 gets 8σ, not infinity.
    """
    c = real_array(c, "c", ndim=1)
    sigma = positive(sigma, "sigma", c.shape)
    # t* = argmin R(t): the best point of a grid, refined between its neighbours
    low, high = sigma.min() / 8, 8 * sigma.max()
    grid = np.append(0, np.geomspace(low, high, int(6 * np.log(high / low))))
    best = int(np.argmin(risk(c, grid, sigma)))
    a, b = grid[max(best - 1, 0)], grid[min(best + 1, len(grid) - 1)]
    found = minimize_scalar(lambda u: risk(c, u * b, sigma), bounds=(a / b, 1), method="bounded")
    return float(min(grid[best], found.x * b, key=lambda t: float(risk(c, t, sigma))))


def universal_threshold(M: int, sigma: ArrayLike = 1.0) -> Array:
    """σ√(2 ln M), which the largest of M noise terms seldom exceeds (Donoho and Johnstone 1994)."""
    return non_negative(sigma, "sigma") * np.sqrt(2 * np.log(whole_number(M, "M", 1)))


def minimax_threshold(M: int, sigma: ArrayLike = 1.0) -> Array:
    """The t whose worst ratio to the ideal risk is least (Donoho and Johnstone 1994).

    >>> print(minimax_threshold(1024).round(4))
    2.2262
    """
    M = whole_number(M, "M", 1)

    def imbalance(t: Array) -> Array:
        # With σ = 1, the ratio R(t, c)/(1/M + min(c², 1)) is worst at c = 0 or as c → ∞.
        # The best t makes those two equal: (M + 1) R(t, 0) = 1 + t².
        risk_at_zero = 2 * (1 + t**2) * ndtr(-t) - 2 * t * normal_density(t)
        return (M + 1) * risk_at_zero - (1 + t**2)

    return non_negative(sigma, "sigma") * brentq(imbalance, 0, 10)


def hybrid_threshold(z: ArrayLike, sigma: ArrayLike) -> Array:
    """SureShrink's threshold (Donoho and Johnstone 1995), for one vector of coefficients.

    It is the universal threshold where z has little more energy than noise alone, and otherwise
    SURE's minimiser up to that.
    """
    z = real_array(z, "z", ndim=1)
    sigma = positive(sigma, "sigma", z.shape)
    x, M = z / sigma, len(z)
    universal = float(universal_threshold(M))
    # Sparse, if Σ (x_i² − 1)/M ≤ (log₂ M)^(3/2)/√M
    if np.mean(x**2 - 1) <= np.log2(M) ** 1.5 / np.sqrt(M):
        return sigma * universal
    t, F = soft_sure_at_corners(x, np.ones(M))
    return sigma * _first_minimiser(t[t <= universal], F[t <= universal])
