"""A parallel loop over blocks of samples, by kernelc's methods. A step of a block is a vectorised loop.

The normals are NumPy's ziggurat on SFC64, which Numba compiles. `np.random.normal` takes nine times as long.
"""

import math
from typing import Any

import numpy as np
from numba import njit, prange, set_num_threads
from numba.typed import List

from bench.card.arms.interface import Arrays, Run
from bench.card.problems.noise import FIRST_VALUES, generators

BLOCK = 512
compiled = njit(fastmath=True, error_model="numpy")


@compiled
def growth(random: Any, t: float, h: float, x: Any, w: Any, rate: Any, volatility: Any) -> None:
    """Milstein's method, with a trapezoidal drift."""
    normals = random.standard_normal(len(x))
    for i in range(len(x)):
        dw = math.sqrt(h) * normals[i]
        drift = rate[i] * x[i] * h
        shock = volatility[i] * x[i] * (dw + volatility[i] * (dw * dw - h) / 2)
        drift_at_end = rate[i] * (x[i] + drift + shock) * h
        x[i] += (drift + drift_at_end) / 2 + shock
        w[i] += dw


@compiled
def additive(random: Any, t: float, h: float, x: Any, w: Any, a: Any, b: Any) -> None:
    """Roessler's SRA1."""
    normals, others = random.standard_normal(len(x)), random.standard_normal(len(x))
    first, inner, last = 1 / math.sqrt(1 + t), 1 / math.sqrt(1 + t + 0.75 * h), 1 / math.sqrt(1 + t + h)
    for i in range(len(x)):
        dw = math.sqrt(h) * normals[i]
        area = (dw + math.sqrt(h / 3) * others[i]) / 2
        drift = b[i] * first - x[i] * first**2 / 2
        stage = x[i] + 0.75 * h * drift + 1.5 * a[i] * b[i] * first * area
        inner_drift = b[i] * inner - stage * inner**2 / 2
        x[i] += h * (drift + 2 * inner_drift) / 3 + a[i] * b[i] * (last * (dw - area) + first * area)
        w[i] += dw


STEPS = {"growth": growth, "additive": additive}


@compiled
def solve_part(step: Any, steps: int, random: Any, x: Any, w: Any, p: Any, q: Any) -> None:
    for first in range(0, len(x), BLOCK):
        block = slice(first, first + BLOCK)
        for index in range(steps):
            step(random, index / steps, 1 / steps, x[block], w[block], p[block], q[block])


@njit(parallel=True)
def solve(step: Any, steps: int, randoms: Any, x: Any, w: Any, p: Any, q: Any) -> None:
    for thread in prange(len(randoms)):
        index = np.int64(thread)
        part = slice(index * len(x) // len(randoms), (index + 1) * len(x) // len(randoms))
        solve_part(step, steps, randoms[index], x[part], w[part], p[part], q[part])


def prepare(start: Arrays, threads: int, model: str, steps: int) -> Run:
    set_num_threads(threads)
    p, q = start.values()

    def run() -> Arrays:
        x, w = np.full(len(p), FIRST_VALUES[model]), np.zeros(len(p))
        solve(STEPS[model], steps, List(generators(threads)), x, w, p, q)
        return {"x": x, "W": w}

    return run
