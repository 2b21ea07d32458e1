"""examples/mackey_glass.dsl by JiTCDDE, compiled once, in a process for each thread.

Its step control is in Python, so at equal error fixed steps are four times as fast as adaptive ones after
`adjust_diff` or `step_on_discontinuities`. They divide the delay, and so end on every discontinuity.
"""

import contextlib
import math
import tempfile
from functools import cache, partial
from typing import Any

import numpy as np
from jitcdde import jitcdde, t, y
from symengine import Symbol

from bench.card.arms.interface import Arrays, Run
from bench.card.arms.process_pool import pool_of
from bench.card.problems.delays import END, rate_of_change

# The slope jumps at the start, which takes two points of the past that are close together.
JUMP_WIDTH = 1e-9


@cache
def integrator() -> Any:
    tau = Symbol("tau")
    dde = jitcdde([rate_of_change(y(0), y(0, t - tau))], control_pars=[tau], verbose=False)
    # It calls setuptools, which would read the working folder as a project.
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        dde.compile_C(simplify=False)
    return dde


def solve_one(longest_step: float, tau: float, x: float) -> tuple[float, int]:
    """Gives the number of steps too."""
    dde, step = integrator(), tau / math.ceil(tau / longest_step)
    dde.purge_past()
    dde.add_past_points([(-tau, [x], [0]), (-JUMP_WIDTH, [x], [0]), (0, [x], [rate_of_change(x, x)])])
    dde.max_delay = tau
    dde.set_parameters(tau)
    whole_steps = math.ceil(END / step) - 1
    dde.integrate_blindly(whole_steps * step, step)
    return dde.integrate_blindly(max(END, dde.t), step)[0], whole_steps + 1


def prepare(start: Arrays, threads: int, tolerance: float) -> Run:
    """The tolerance is the longest step."""
    integrator()  # The processes inherit it.
    samples = list(zip(start["tau"].tolist(), start["x"].tolist(), strict=True))

    def run() -> Arrays:
        x, steps = np.transpose(pool_of(threads).starmap(partial(solve_one, tolerance), samples, 64))
        return {"x": x, "accepted": steps, "rejected": np.zeros_like(steps)}

    return run
