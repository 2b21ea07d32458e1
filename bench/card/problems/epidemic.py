"""Inputs for bench/card/epidemic.dsl, and its solution by SciPy."""

from typing import Any

import numpy as np

from bench.card.arms.interface import Arrays
from bench.card.problems.ensembles import Ensemble, integrate
from examples.make_inputs import Reals


def draw(count: int) -> Arrays:
    random = np.random.default_rng(0)
    return {"reproduction": random.uniform(1.8, 3.5, count), "alarm": random.uniform(0.005, 0.03, count)}


def solve(reproduction: float, alarm: float) -> dict[str, Any]:
    def slope(_: float, state: Reals, is_closed: bool) -> list[float]:
        susceptible, exposed, infectious = state
        infections = (0.25 if is_closed else 1) * reproduction / 5 * susceptible * infectious
        return [-infections, infections - exposed / 3, exposed / 3 - infectious / 5]

    def change(_: float, state: Reals, is_closed: bool) -> float:
        return float(state[2] - (alarm / 4 if is_closed else alarm))

    def rise(t: float, state: Reals, is_closed: bool) -> float:
        return slope(t, state, is_closed)[2]

    vars(change)["terminal"] = True
    days, weekly, worst = 7 * np.arange(53), np.zeros(53), 0.0
    begin, state, pieces = 0.0, [0.9999, 1e-4, 0], 0
    while begin < 364:
        options = {"args": [pieces % 2 == 1], "events": [change, rise], "dense_output": True}
        piece = integrate(slope, (begin, 364), state, **options)
        if (inside := (begin < days) & (days <= piece.t[-1])).any():
            weekly[inside] = piece.sol(days[inside])[2]
        worst = max(worst, *(piece.sol(t)[2] for t in [*piece.t_events[1], piece.t[-1]]))
        begin, state, pieces = piece.t[-1], piece.y[:, -1], pieces + 1
    return {"weekly": weekly, "worst": worst, "closures": pieces // 2, "susceptible": state[0]}


EPIDEMIC = Ensemble(
    100_000, draw, solve, {"weekly": [53], "worst": [], "closures": [], "susceptible": []}, 1e-7
)
