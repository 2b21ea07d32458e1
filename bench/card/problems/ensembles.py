"""Inputs for three more of the examples, and their solutions by a closed form or by SciPy."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.integrate import solve_ivp

from bench.card.arms.interface import Arrays
from bench.card.problems.accuracy import require
from examples.make_inputs import Reals

CHECKED_SAMPLES = 16


def evenly_spread(count: int, among: int) -> NDArray[np.int_]:
    return np.linspace(0, among - 1, count).astype(int)


def checked_rows(arrays: Arrays) -> NDArray[np.int_]:
    return evenly_spread(CHECKED_SAMPLES, len(next(iter(arrays.values()))))


def thinned(start: Arrays, count: int) -> Arrays:
    """Fewer samples, of which the same ones are checked."""
    rows = evenly_spread(count, len(next(iter(start.values()))))
    rows[evenly_spread(CHECKED_SAMPLES, count)] = checked_rows(start)
    return {name: values[rows] for name, values in start.items()}


@dataclass(frozen=True)
class Ensemble:
    samples: int
    draw: Callable[[int], Arrays]
    solve_one: Callable[..., dict[str, Any]]
    shapes: dict[str, list[int]]
    bound: float
    """On the error over `floor` + |value|: ten to a hundred times what the model's tolerance leaves."""
    floor: float = 1

    def expected(self, start: Arrays) -> Arrays:
        """For the checked rows."""
        rows = checked_rows(start)
        solved = [self.solve_one(**{name: values[row] for name, values in start.items()}) for row in rows]
        return {name: np.array([one[name] for one in solved]) for name in self.shapes}

    def error(self, expected: Arrays, results: Arrays, without: Sequence[str] = ()) -> float:
        """The largest, or NaN."""
        rows = checked_rows(results)
        errors = [
            (abs(results[name][rows] - expected[name]) / (self.floor + abs(expected[name]))).max()
            for name in self.shapes
            if name not in without
        ]
        return float(np.max(errors))

    def checker(self, start: Arrays) -> Callable[[Arrays], float]:
        expected = self.expected(start)
        return lambda results: require(self.error(expected, results), self.bound)


def integrate(slope: Callable[..., Any], span: tuple[float, float], start: Any, **options: Any) -> Any:
    return solve_ivp(slope, span, start, "DOP853", rtol=1e-13, atol=1e-13, **options)


def draw_lorenz(count: int) -> Arrays:
    return {"rho": np.linspace(0, 21, count)}


def solve_lorenz(rho: float) -> dict[str, Any]:
    def slope(_: float, state: Reals) -> list[float]:
        x, y, z = state
        return [10 * (y - x), x * (rho - z) - y, x * y - 8 / 3 * z]

    return dict(zip("xyz", integrate(slope, (0, 1), [1, 0, 0]).y[:, -1], strict=True))


def draw_oscillator(count: int) -> Arrays:
    random = np.random.default_rng(0)
    return {"omega": random.uniform(1, 3, count), "duration": random.uniform(0.1, 1, count)}


def solve_oscillator(omega: float, duration: float) -> dict[str, Any]:
    return {"x": np.cos(omega * duration), "v": -omega * np.sin(omega * duration)}


def draw_pleiades(count: int) -> Arrays:
    r = [[3, 3], [3, -3], [-1, 2], [-3, 0], [2, 0], [-2, -4], [2, 4]]
    v = np.array([[0, 0], [0, 0], [0, 0], [0, -1.25], [0, 1], [1.75, 0], [-1.5, 0]])
    return {"r": np.random.default_rng(0).normal(r, 1e-4, (count, 7, 2)), "v": np.tile(v, (count, 1, 1))}


def solve_pleiades(r: Reals, v: Reals) -> dict[str, Any]:
    def slope(_: float, state: Reals) -> Reals:
        position, velocity = state.reshape(2, 7, 2)
        apart = position - position[:, None]
        pull = np.arange(1, 8) / ((apart**2).sum(axis=2) + np.eye(7)) ** 1.5
        return np.append(velocity, (pull[..., None] * apart).sum(axis=1))

    return dict(zip("rv", integrate(slope, (0, 3), np.append(r, v)).y[:, -1].reshape(2, 7, 2), strict=True))


ENSEMBLES = {
    "lorenz": Ensemble(100_000, draw_lorenz, solve_lorenz, {"x": [], "y": [], "z": []}, 1e-7),
    "oscillator": Ensemble(100_000, draw_oscillator, solve_oscillator, {"x": [], "v": []}, 1e-11),
    "pleiades": Ensemble(100_000, draw_pleiades, solve_pleiades, {"r": [7, 2], "v": [7, 2]}, 3e-5),
}
