"""Inputs for the models with algebraic constraints, and their solutions as ODEs by SciPy."""

from typing import Any

import numpy as np
from scipy.integrate import solve_ivp

from bench.card.arms.interface import Arrays
from bench.card.problems.ensembles import Ensemble, integrate
from examples.make_inputs import Reals


def draw_robertson(count: int) -> Arrays:
    return {"k": np.array([0.04, 3e7, 1e4]) * 2 ** np.random.default_rng(0).uniform(-1, 1, (count, 3))}


def solve_robertson(k: Reals) -> dict[str, Any]:
    def slope(_: float, state: Reals) -> list[float]:
        a, b, c = state
        decay, pairing = k[0] * a - k[2] * b * c, k[1] * b**2
        return [-decay, decay - pairing, pairing]

    solved = solve_ivp(slope, (0, 1e5), [1, 0, 0], "LSODA", rtol=1e-13, atol=1e-22)
    return dict(zip("abc", solved.y[:, -1], strict=True))


def draw_amplifier(count: int) -> Arrays:
    return {"amplitude": np.random.default_rng(0).uniform(0.05, 0.15, count)}


def amplifier_nodes(amplitude: float) -> Reals:
    """The eight voltages at the end, from the equations M y' = f of the Test Set for IVP Solvers. Where two
    rows of M cancel, the derivative of their sum takes the place of the second."""
    conductance = 1 / np.array([1000, 4500, 9000, 9000, 4500, 9000, 9000, 9000])
    supplied = np.array([0, 1, 0, 1, 1, 0, 1, 0]) * 6 / 9000
    unit, frequency = np.eye(8), 200 * np.pi
    junctions = unit[[1, 4]] - unit[[2, 5]]
    shares = (0.01 * unit[[1, 4]] - unit[[2, 5]] + 0.99 * unit[[3, 6]]).T
    capacitors = np.array([unit[0] - unit[1], unit[2], unit[3] - unit[4], unit[5], unit[6] - unit[7]])
    mass = -capacitors.T * np.arange(1, 6) * 1e-6 @ capacitors
    kept, sums = [0, 2, 3, 5, 6], unit[[0, 3, 6]] + unit[[1, 4, 7]]

    def slope(t: float, y: Reals) -> Reals:
        diodes = 1e-6 * np.exp(junctions @ y / 0.026)
        source = unit[0] * conductance * amplitude
        f = conductance * y - supplied + shares @ (diodes - 1e-6) - source * np.sin(frequency * t)
        by_y = np.diag(conductance) + shares * diodes / 0.026 @ junctions
        by_t = -source * frequency * np.cos(frequency * t)
        return np.linalg.solve(np.vstack([mass[kept], sums @ by_y]), np.append(f[kept], -sums @ by_t))

    # A longer step could overflow the exponentials.
    return np.asarray(integrate(slope, (0, 0.2), [0, 3, 3, 6, 3, 3, 6, 0], max_step=1e-4).y[:, -1])


def solve_amplifier(amplitude: float) -> dict[str, Any]:
    y = amplifier_nodes(amplitude)
    return {"across": [y[0] - y[1], y[2], y[3] - y[4], y[5], y[6] - y[7]], "base": y[[1, 4]], "out": y[7]}


CONSTRAINTS = {
    # `b` ends near 1e-7, so only a relative error would notice it.
    "robertson_dae": Ensemble(
        100_000, draw_robertson, solve_robertson, {"a": [], "b": [], "c": []}, 1e-4, floor=0
    ),
    "amplifier": Ensemble(
        100_000, draw_amplifier, solve_amplifier, {"across": [5], "base": [2], "out": []}, 1e-3
    ),
}
