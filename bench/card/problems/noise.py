"""Models with noise whose solutions depend only on W at the end, so each arm may draw paths of its own."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from bench.card.arms.interface import Arrays
from examples.make_inputs import Reals

SHAPES: dict[str, list[int]] = {"x": [], "W": []}
FIRST_VALUES = {"growth": 100.0, "additive": 1.0}
# In standard errors. A right arm exceeds it once in 1e8 checks.
MOST_DEVIATION = 6


@dataclass(frozen=True)
class Paths:
    ranges: dict[str, tuple[float, float]]
    solution: Callable[..., Reals]
    """At t = 1, from W and the inputs."""
    bound: float
    """On the error: about ten times what the model's step leaves."""

    def draw(self, count: int) -> Arrays:
        random = np.random.default_rng(0)
        return {name: random.uniform(low, high, count) for name, (low, high) in self.ranges.items()}

    def error(self, start: Arrays, results: Arrays) -> float:
        """The strong error: the root mean square, over 1 + |value|. NaN unless W is a standard normal,
        since an arm with too little noise would have a small error too."""
        w = results["W"]
        deviation = np.sqrt(len(w)) * max(abs(w.mean()), abs(w.var() - 1) / np.sqrt(2))
        exact = self.solution(w, **start)
        error = np.sqrt(np.mean(((results["x"] - exact) / (1 + abs(exact))) ** 2))
        return float(error if deviation <= MOST_DEVIATION else np.nan)


def generators(count: int) -> list[np.random.Generator]:
    """Independent streams for the peers, on NumPy's fastest bits. Each call starts them again."""
    return [np.random.Generator(bits) for bits in np.random.SFC64(0).spawn(count)]


def growth(w: Reals, rate: Reals, volatility: Reals) -> Reals:
    return np.asarray(FIRST_VALUES["growth"] * np.exp(rate - volatility**2 / 2 + volatility * w))


def additive(w: Reals, a: Reals, b: Reals) -> Reals:
    return np.asarray((FIRST_VALUES["additive"] + b * (1 + a * w)) / np.sqrt(2))


NOISE = {
    "growth": Paths({"rate": (0, 0.1), "volatility": (0.1, 0.4)}, growth, 3e-3),
    "additive": Paths({"a": (0.1, 1), "b": (0.5, 1.5)}, additive, 1e-4),
}
