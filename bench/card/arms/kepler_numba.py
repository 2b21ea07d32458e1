"""A parallel loop over orbits. States and stages are tuples, which stay in registers."""

import math
from typing import Any

import numpy as np
from numba import njit, prange, set_num_threads
from numba.cpython.unsafe.tuple import tuple_setitem

from bench.card.arms.fehlberg import B_MINUS_B_HAT, END, FIRST_STEP, TOLERANCE, A, B
from bench.card.arms.interface import Arrays, Run

# Rows of one type need one copy of `advance`. Once that is inlined, fastmath drops the zeros.
ROWS = tuple(tuple(map(float, row + (0,) * (13 - len(row)))) for row in (*A, B, B_MINUS_B_HAT))
ZERO = (0.0,) * 6
inlined = njit(fastmath=True, error_model="numpy", forceinline=True)


@inlined
def slope(y: Any) -> Any:
    r2 = y[0] * y[0] + y[1] * y[1] + y[2] * y[2]
    pull = -1 / (r2 * math.sqrt(r2))
    return y[3], y[4], y[5], pull * y[0], pull * y[1], pull * y[2]


@inlined
def plus(y: Any, w: float, k: Any) -> Any:
    return (
        y[0] + w * k[0],
        y[1] + w * k[1],
        y[2] + w * k[2],
        y[3] + w * k[3],
        y[4] + w * k[4],
        y[5] + w * k[5],
    )


@inlined
def advance(y: Any, h: float, w: Any, k: Any) -> Any:
    total = plus(plus(plus(plus(ZERO, w[0], k[0]), w[1], k[1]), w[2], k[2]), w[3], k[3])
    total = plus(plus(plus(plus(total, w[4], k[4]), w[5], k[5]), w[6], k[6]), w[7], k[7])
    total = plus(plus(plus(plus(total, w[8], k[8]), w[9], k[9]), w[10], k[10]), w[11], k[11])
    return plus(y, h, plus(total, w[12], k[12]))


@inlined
def try_step(y: Any, h: float) -> Any:
    k = (slope(y), ZERO, ZERO, ZERO, ZERO, ZERO, ZERO, ZERO, ZERO, ZERO, ZERO, ZERO, ZERO)
    k = tuple_setitem(k, 1, slope(advance(y, h, ROWS[0], k)))
    k = tuple_setitem(k, 2, slope(advance(y, h, ROWS[1], k)))
    k = tuple_setitem(k, 3, slope(advance(y, h, ROWS[2], k)))
    k = tuple_setitem(k, 4, slope(advance(y, h, ROWS[3], k)))
    k = tuple_setitem(k, 5, slope(advance(y, h, ROWS[4], k)))
    k = tuple_setitem(k, 6, slope(advance(y, h, ROWS[5], k)))
    k = tuple_setitem(k, 7, slope(advance(y, h, ROWS[6], k)))
    k = tuple_setitem(k, 8, slope(advance(y, h, ROWS[7], k)))
    k = tuple_setitem(k, 9, slope(advance(y, h, ROWS[8], k)))
    k = tuple_setitem(k, 10, slope(advance(y, h, ROWS[9], k)))
    k = tuple_setitem(k, 11, slope(advance(y, h, ROWS[10], k)))
    k = tuple_setitem(k, 12, slope(advance(y, h, ROWS[11], k)))
    ahead, miss = advance(y, h, ROWS[12], k), advance(ZERO, h, ROWS[13], k)
    error = 0.0
    for i in range(6):
        error = max(error, abs(miss[i]) / (TOLERANCE + TOLERANCE * max(abs(y[i]), abs(ahead[i]))))
    return ahead, error


@njit(fastmath=True, error_model="numpy", parallel=True, cache=True)
def solve(r: Any, v: Any, end: Any, steps: Any) -> None:
    for i in prange(len(r)):
        y = r[i, 0], r[i, 1], r[i, 2], v[i, 0], v[i, 1], v[i, 2]
        t, h, accepted, rejected = 0.0, FIRST_STEP, 0, 0
        while t < END:
            is_last = h >= END - t
            h = END - t if is_last else h
            ahead, error = try_step(y, h)
            if error <= 1:
                y, t, accepted = ahead, END if is_last else t + h, accepted + 1
            else:
                rejected += 1
            power: Any = np.float32(max(error, 1e-30)) ** np.float32(-1 / 9 if error <= 1 else -1 / 8)
            h *= min(max(0.9 * power, 0.2), 5.0)
        for axis in range(6):
            end[i, axis] = y[axis]
        steps[i, 0], steps[i, 1] = accepted, rejected


def prepare(start: Arrays, threads: int) -> Run:
    set_num_threads(threads)
    end, steps = np.empty((len(start["r"]), 6)), np.empty((len(start["r"]), 2), np.int32)

    def run() -> Arrays:
        solve(start["r"], start["v"], end, steps)
        return {"r": end[:, :3], "v": end[:, 3:], "accepted": steps[:, 0], "rejected": steps[:, 1]}

    return run
