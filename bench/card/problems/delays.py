"""Inputs for examples/mackey_glass.dsl, and its solution by the method of steps."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any

import numpy as np

from bench.card.arms.interface import Arrays
from bench.card.problems.ensembles import Ensemble, integrate
from examples.make_inputs import Reals

END = 300
PRODUCTION, LOSS = 0.2, 0.1


def rate_of_change(now: Any, earlier: Any) -> Any:
    return PRODUCTION * earlier / (1 + earlier**10) - LOSS * now


def draw_mackey_glass(count: int) -> Arrays:
    """The longer delays are chaotic, but the span is too short for that to swamp the error."""
    random = np.random.default_rng(0)
    return {"tau": random.uniform(10, 20, count), "x": random.uniform(0.5, 1.5, count)}


def solve_mackey_glass(tau: float, x: float) -> dict[str, Any]:
    """Over one delay it is an ODE, which reads the interpolant of the piece before."""

    def slope(t: float, state: Reals, past: Callable[[float], Reals]) -> Any:
        return rate_of_change(state, past(t - tau))

    def past(_: float) -> Reals:
        return np.array([x])

    for begin, end in pairwise([*np.arange(0, END, tau), END]):
        past = integrate(slope, (begin, end), past(begin), args=[past], dense_output=True).sol
    return {"x": past(END)[0]}


MACKEY_GLASS = Ensemble(100_000, draw_mackey_glass, solve_mackey_glass, {"x": []}, 1e-3)
