"""Inputs for bench/card/untuned.dsl, and its solution by SciPy."""

from typing import Any

import numpy as np

from bench.card.arms.interface import Arrays
from bench.card.problems.ensembles import Ensemble, integrate
from examples.make_inputs import Reals


def draw(count: int) -> Arrays:
    random = np.random.default_rng(0)
    ranges = {"feed_time": (2, 5), "activity": (0.3, 0.8), "transfer": (1, 2.5)}
    return {name: random.uniform(low, high, count) for name, (low, high) in ranges.items()}


def solve(feed_time: float, activity: float, transfer: float) -> dict[str, Any]:
    def slope(_: float, state: Reals, flow: float, coolant: float) -> list[float]:
        volume, charged, fed, temperature, jacket = state
        reaction = activity * np.exp(25 - 8000 / temperature) * charged * fed / volume
        cooling = transfer * (temperature - jacket)
        warming = (30 * reaction - cooling + flow * (298 - temperature)) / volume
        return [flow, -reaction, 8 * flow - reaction, warming, 10 * (coolant - jacket) + 4 * cooling]

    def rise(t: float, state: Reals, flow: float, coolant: float) -> float:
        return slope(t, state, flow, coolant)[3]

    def trip(_: float, state: Reals, *__: float) -> float:
        return float(state[3] - 345)

    vars(trip)["terminal"] = True
    times, trace, hottest = np.linspace(0, 10, 61), np.full(61, 320.0), 320.0
    begin, state, valve = 0.0, [1, 4, 0, 320, 320], 1
    for end, feed, coolant in (feed_time, 0.5 / feed_time, 315), (6, 0, 315), (10, 0, 335):
        while begin < end:
            options = {"args": [valve * feed, coolant], "events": [rise, trip] if valve else [rise]}
            piece = integrate(slope, (begin, end), state, dense_output=True, **options)
            if (inside := (begin < times) & (times <= piece.t[-1])).any():
                trace[inside] = piece.sol(times[inside])[3]
            hottest = max(hottest, *(piece.sol(t)[3] for t in [*piece.t_events[0], piece.t[-1]]))
            begin, state = piece.t[-1], piece.y[:, -1]
            if piece.status == 1:
                valve = 0
    return {"trace": trace, "hottest": hottest, "valve": valve, "charged": state[1]}


UNTUNED = Ensemble(100_000, draw, solve, {"trace": [61], "hottest": [], "valve": [], "charged": []}, 1e-7)
