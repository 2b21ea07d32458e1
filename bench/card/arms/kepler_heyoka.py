"""heyoka's Taylor method in batch mode, with an integrator for each thread. Propagation releases the GIL."""

from concurrent.futures import ThreadPoolExecutor
from copy import copy
from typing import Any

import numpy as np
from heyoka import make_vars, recommended_simd_size, taylor_adaptive_batch
from heyoka import sum as total

from bench.card.arms.interface import Arrays, Run


def prepare(start: Arrays, threads: int, tolerance: float) -> Run:
    x, y, z, vx, vy, vz = make_vars("x", "y", "z", "vx", "vy", "vz")
    pull = total([x**2, y**2, z**2]) ** -1.5
    system = [(x, vx), (y, vy), (z, vz), (vx, -(pull * x)), (vy, -(pull * y)), (vz, -(pull * z))]
    # Two registers hide latency. Wider batches wait longer for their slowest orbit. Compact mode is slower.
    width = 2 * recommended_simd_size()
    first = taylor_adaptive_batch(system, np.ones((6, width)), tol=tolerance, fast_math=True)
    integrators = [first, *(copy(first) for _ in range(threads - 1))]
    count = len(start["r"])
    # The last batch is filled up with orbits from the first.
    batches = np.resize(np.hstack([start["r"], start["v"]]), (-(-count // width), width, 6))
    end, steps = np.empty_like(batches), np.empty(batches.shape[:2], np.int32)
    pool = ThreadPoolExecutor(threads)

    def solve_share(thread: int, integrator: Any) -> None:
        state = integrator.state.T
        for i in range(thread, len(batches), threads):
            state[:] = batches[i]
            integrator.set_time(0.0)
            integrator.propagate_until(64.0)
            end[i], steps[i] = state, [outcome[3] for outcome in integrator.propagate_res]

    def run() -> Arrays:
        list(pool.map(solve_share, range(threads), integrators))
        r, v = np.hsplit(end.reshape(-1, 6)[:count], 2)
        return {"r": r, "v": v, "accepted": steps.ravel()[:count], "rejected": np.zeros(count, np.int8)}

    return run
