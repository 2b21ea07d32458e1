"""Made-up data to fit, and the closed forms that give their optima."""

from collections.abc import Callable

import numpy as np
from scipy.optimize import least_squares

from examples.make_inputs import Reals

BINS = np.linspace(0.125, 7.875, 32)
TIMES = np.array([0.25, 0.5, 1, 2, 3.5, 5, 7, 9, 12, 24])
DOSE = 300
FIRST_GUESS = [1.5, 3, 30]


def decay(amplitude: Reals, lifetime: Reals, background: Reals) -> Reals:
    return amplitude * np.exp(-BINS / lifetime) + background


def concentration(ka: Reals, clearance: Reals, volume: Reals) -> Reals:
    k = clearance / volume
    return np.asarray(DOSE / volume * ka / (ka - k) * (np.exp(-k * TIMES) - np.exp(-ka * TIMES)))


def draw_counts(count: int) -> Reals:
    random = np.random.default_rng(0)
    truth = random.uniform([200, 1, 0], [600, 3, 20], (count, 3))
    return random.poisson(decay(*truth.T[..., None])).astype(float)


def draw_levels(count: int) -> Reals:
    random = np.random.default_rng(0)
    truth = random.lognormal(np.log(FIRST_GUESS), 0.3, (count, 3))
    return random.normal(concentration(*truth.T[..., None]), 0.3)


def optimum(residuals: Callable[[Reals], Reals], start: list[float]) -> tuple[Reals, Reals]:
    """And its standard errors. Near the end the cost is too flat to judge a step, so each is taken."""
    point = least_squares(residuals, start, jac="cs").x
    for _ in range(30):
        jacobian = np.array([residuals(point + 1e-100j * unit).imag * 1e100 for unit in np.eye(len(point))]).T
        point = point - np.linalg.lstsq(jacobian, residuals(point))[0]
    variance = np.sum(residuals(point) ** 2) / (len(jacobian) - len(point))
    return point, np.sqrt(np.diag(np.linalg.inv(jacobian.T @ jacobian)) * variance)


def pixel_optimum(counts: Reals) -> tuple[Reals, Reals]:
    return optimum(lambda p: (decay(*p) - counts) / np.sqrt(counts + 1), [counts.max(), 2, 1])


def oral_optimum(seen: Reals) -> tuple[Reals, Reals]:
    return optimum(lambda p: concentration(*p) - seen, FIRST_GUESS)
