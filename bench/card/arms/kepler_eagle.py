"""One attempt as a hawk kernel, which eagle repeats until each sample ends.

The state is six scalars, since GCC does not vectorise a choice between two `Vector`s. The default run to
completion beats single steps and an active set, `exp` and `log` beat `**`, and `sqrt` beats `rsqrt`.
"""

from importlib import import_module
from typing import Any

import numpy as np
from eagle import simulation
from hawk import Mutable, Scalar, Terminated, kernel
from hawk.math import absolute, clip, exp, log, maximum, sqrt, where

from bench.card.arms.fehlberg import B_MINUS_B_HAT, END, FIRST_STEP, TOLERANCE, A, B, weighted
from bench.card.arms.interface import Arrays, Run


def slope(y: list[Any]) -> list[Any]:
    r2 = y[0] * y[0] + y[1] * y[1] + y[2] * y[2]
    pull = -1.0 / (r2 * sqrt(r2))
    return [y[3], y[4], y[5], pull * y[0], pull * y[1], pull * y[2]]


def try_step(y: list[Any], h: Any) -> tuple[list[Any], Any]:
    k = [[part] for part in slope(y)]
    for row in A:
        for slopes, part in zip(k, slope([y[i] + h * weighted(row, k[i]) for i in range(6)]), strict=True):
            slopes.append(part)
    ahead = [y[i] + h * weighted(B, k[i]) for i in range(6)]
    error: Any = 0.0
    for i in range(6):
        scale = TOLERANCE + TOLERANCE * maximum(absolute(y[i]), absolute(ahead[i]))
        error = maximum(error, absolute(h * weighted(B_MINUS_B_HAT, k[i])) / scale)
    return ahead, error


@kernel
def attempt(
    terminated: Terminated,
    x: Mutable[Scalar],
    y: Mutable[Scalar],
    z: Mutable[Scalar],
    vx: Mutable[Scalar],
    vy: Mutable[Scalar],
    vz: Mutable[Scalar],
    t: Mutable[Scalar],
    h: Mutable[Scalar],
    accepted: Mutable[Scalar],
    rejected: Mutable[Scalar],
) -> None:
    is_last = h >= END - t
    step = where(is_last, END - t, h)
    ahead, error = try_step([x, y, z, vx, vy, vz], step)
    passed = error <= 1.0
    x = where(passed, ahead[0], x)
    y = where(passed, ahead[1], y)
    z = where(passed, ahead[2], z)
    vx = where(passed, ahead[3], vx)
    vy = where(passed, ahead[4], vy)
    vz = where(passed, ahead[5], vz)
    t = where(passed, where(is_last, END, t + step), t)
    accepted = accepted + where(passed, 1.0, 0.0)
    rejected = rejected + where(passed, 0.0, 1.0)
    h = step * clip(0.9 * exp(log(error) * where(passed, -1 / 9, -1 / 8)), 0.2, 5.0)
    terminated = t >= END  # noqa: F841 (hawk stores it)


def prepare(start: Arrays, threads: int, device: str = "cpu") -> Run:
    xp = np if device == "cpu" else import_module("cupy")
    to_host = np.asarray if device == "cpu" else xp.asnumpy
    y, (t, h, accepted, rejected) = xp.zeros((6, len(start["r"]))), xp.zeros((4, len(start["r"])))
    bound = simulation(attempt, *y, t, h, accepted, rejected, max_steps=100_000)

    def run() -> Arrays:
        y[:3], y[3:] = xp.asarray(start["r"]).T, xp.asarray(start["v"]).T
        t[:], h[:], accepted[:], rejected[:] = 0, FIRST_STEP, 0, 0
        bound.reset()
        bound.run()
        end = to_host(y).T
        return {
            "r": end[:, :3],
            "v": end[:, 3:],
            "accepted": to_host(accepted),
            "rejected": to_host(rejected),
        }

    return run
