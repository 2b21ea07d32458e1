"""Whole arrays under a mask, in NumPy, CuPy or PyTorch. A stage is one matrix product, and ended orbits are
dropped now and then. NumPy has one thread, so processes share out chunks that fit the cache."""

from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from importlib import import_module
from typing import Any

import numpy as np

from bench.card.arms.fehlberg import B_MINUS_B_HAT, END, FIRST_STEP, TOLERANCE, A, B
from bench.card.arms.interface import Arrays, Run

CHUNK = 4000
pool_of = cache(ProcessPoolExecutor)


def solve(library: str, device: str, start: Any) -> Any:
    """Gives a column for each orbit: the state, the time, the step, and the counts of steps."""
    xp = import_module(library)
    place = {"device": device} if library == "torch" else {}
    *a, b, b_error = (xp.asarray(np.array(row, float), **place) for row in (*A, B, B_MINUS_B_HAT))
    end = xp.asarray(np.vstack([start.T, np.outer([0, FIRST_STEP, 0, 0], np.ones(len(start)))]), **place)
    live = xp.arange(len(start), **place)
    while len(live):
        work = xp.stack([row[live] for row in end])
        y, (t, h, accepted, rejected) = work[:6], work[6:]
        k = xp.empty((13, 6, len(live)), dtype=xp.float64, **place)
        slopes = k.reshape(13, -1)
        for _ in range(32):
            step = xp.minimum(h, END - t)
            for i in range(13):
                stage = y + step * (a[i - 1] @ slopes[:i]).reshape(6, -1) if i else y
                r2 = (stage[:3] * stage[:3]).sum(0)
                k[i, :3] = stage[3:]
                xp.multiply(stage[:3], -1 / (r2 * xp.sqrt(r2)), out=k[i, 3:])
            ahead = y + step * (b @ slopes).reshape(6, -1)
            scale = TOLERANCE + TOLERANCE * xp.maximum(abs(y), abs(ahead))
            error = (step * xp.amax(abs(b_error @ slopes).reshape(6, -1) / scale, 0)).clip(1e-30, None)
            passed = error <= 1
            accepted += passed & (t < END)
            rejected += ~passed
            y[:] = xp.where(passed, ahead, y)
            t[:] = xp.where(passed, xp.where(h >= END - t, END, t + step), t)
            h[:] = step * (0.9 * error ** xp.where(passed, -1 / 9, -1 / 8)).clip(0.2, 5)
        end[:, live] = work
        live = live[t < END]
    return end.cpu().numpy() if library == "torch" else end.get() if library == "cupy" else end


def prepare(start: Arrays, threads: int, library: str = "numpy", device: str = "cpu") -> Run:
    rows = np.hstack([start["r"], start["v"]])
    chunks = np.array_split(rows, threads * -(-len(rows) // (threads * CHUNK)) if library == "numpy" else 1)
    share_out: Any = pool_of(threads).map if library == "numpy" and threads > 1 else map

    def run() -> Arrays:
        end = np.hstack(list(share_out(partial(solve, library, device), chunks))).T
        return {"r": end[:, :3], "v": end[:, 3:6], "accepted": end[:, 8], "rejected": end[:, 9]}

    return run
