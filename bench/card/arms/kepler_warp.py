"""A Warp kernel with a thread for each orbit.

A launch on the CPU is serial but releases the GIL, so a pool shares out the orbits.
"""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import warp as wp

from bench.card.arms.fehlberg import B_MINUS_B_HAT, END, FIRST_STEP, TOLERANCE, A, B
from bench.card.arms.interface import Arrays, Run

wp.config.log_level = wp.LOG_WARNING
# `fast_math` gains nothing in f64.
wp.set_module_options({"enable_backward": False, "optimization_level": 3})
real = wp.float64
State = wp.types.vector(6, real)
Slopes = wp.types.matrix((13, 6), real)
ROWS = [row + (0,) * (13 - len(row)) for row in (*A, B, B_MINUS_B_HAT)]


@wp.func
def slope(y: State) -> State:
    r2 = y[0] * y[0] + y[1] * y[1] + y[2] * y[2]
    pull = real(-1.0) / (r2 * wp.sqrt(r2))
    return State(y[3], y[4], y[5], pull * y[0], pull * y[1], pull * y[2])


@wp.kernel
def solve(states: wp.array[State], steps: wp.array[wp.vec2i]) -> None:
    i = wp.tid()
    y = states[i]
    t, h, taken = real(0.0), real(FIRST_STEP), wp.vec2i()
    while t < real(END):
        is_last = h >= real(END) - t
        h = wp.min(h, real(END) - t)
        k, ahead, total = Slopes(), State(), State()
        k[0] = slope(y)
        for row in range(14):
            total = State()
            for j in range(13):
                if wp.static(ROWS[row][j] != 0):
                    total += real(wp.static(float(ROWS[row][j]))) * k[j]
            if wp.static(row < 12):
                k[row + 1] = slope(y + h * total)
            elif wp.static(row == 12):
                ahead = y + h * total
        scale = State(real(TOLERANCE)) + real(TOLERANCE) * wp.max(wp.abs(y), wp.abs(ahead))
        error = wp.max(wp.cw_div(wp.abs(h * total), scale))
        if error <= real(1.0):
            y = ahead
            t = wp.where(is_last, real(END), t + h)
            taken[0] += 1
        else:
            taken[1] += 1
        power = wp.pow(wp.float32(error), wp.where(error <= real(1.0), -1.0 / 9.0, -1.0 / 8.0))
        h *= real(wp.clamp(0.9 * power, 0.2, 5.0))
    states[i] = y
    steps[i] = taken


def prepare(start: Arrays, threads: int, device: str = "cpu") -> Run:
    wp.load_module(__name__, device)
    shares = np.array_split(np.hstack([start["r"], start["v"]]), threads if device == "cpu" else 1)
    pool = ThreadPoolExecutor(threads)

    def solve_share(share: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        states, steps = wp.array(share, State, device=device), wp.empty(len(share), wp.vec2i, device=device)
        wp.launch(solve, len(share), [states, steps], device=device)
        return states.numpy(), steps.numpy()

    def run() -> Arrays:
        end, steps = map(np.concatenate, zip(*pool.map(solve_share, shares), strict=True))
        return {"r": end[:, :3], "v": end[:, 3:], "accepted": steps[:, 0], "rejected": steps[:, 1]}

    return run
