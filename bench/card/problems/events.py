"""Inputs for the models that have events or saved values, and their solutions by SciPy."""

from itertools import pairwise
from typing import Any

import numpy as np

from bench.card.arms.interface import Arrays
from bench.card.problems.ensembles import Ensemble, integrate
from examples.make_inputs import Reals


def draw_lotka_volterra(count: int) -> Arrays:
    random = np.random.default_rng(0)
    ranges = {"birth": (1, 2), "predation": (0.5, 1.5), "death": (2, 4), "growth": (0.5, 1.5)}
    return {name: random.uniform(low, high, count) for name, (low, high) in ranges.items()}


def solve_lotka_volterra(birth: float, predation: float, death: float, growth: float) -> dict[str, Any]:
    def slope(_: float, state: Reals) -> list[float]:
        prey, predators = state
        return [prey * (birth - predation * predators), predators * (growth * prey - death)]

    solved = integrate(slope, (0, 10), [1, 1], dense_output=True)
    prey, predators = solved.y[:, -1]
    course, brief_course = (solved.sol(np.linspace(0, 10, times))[0] for times in (200, 20))
    return {"prey": prey, "predators": predators, "course": course, "brief_course": brief_course}


def draw_izhikevich(count: int) -> Arrays:
    return {"current": np.random.default_rng(0).uniform(4, 20, count)}


def solve_izhikevich(current: float) -> dict[str, Any]:
    def slope(_: float, state: Reals) -> list[float]:
        v, u = state
        return [0.04 * v**2 + 5 * v + 140 - u + current, 0.02 * (0.2 * v - u)]

    def spike(_: float, state: Reals) -> float:
        return float(state[0] - 30)

    vars(spike)["terminal"] = True
    times, state = [0.0], [-65, -13]
    while (piece := integrate(slope, (times[-1], 250), state, events=spike)).status == 1:
        times.append(piece.t[-1])
        state = [-65, piece.y[1, -1] + 8]
    return {"spikes": len(times) - 1, "last_spike": times[-1], "u": piece.y[1, -1]}


def draw_dosing(count: int) -> Arrays:
    random = np.random.default_rng(0)
    return {
        "weight": 70 * np.exp(random.normal(0, 0.2, count)),
        "eta": random.normal(0, [0.3, 0.2, 0.5], (count, 3)),
        "lag": 0.5 * np.exp(random.normal(0, 0.3, count)),
    }


def solve_dosing(weight: float, eta: Reals, lag: float) -> dict[str, Any]:
    clearance, volume, absorption = np.exp(eta) * [5 * (weight / 70) ** 0.75, 50 * weight / 70, 1.2]

    def slope(_: float, state: Reals, infusion: float) -> list[float]:
        absorbed, conc = absorption * state[0], state[1] / volume
        exchange = 8 * (conc - state[2] / 100)
        return [-absorbed, absorbed + infusion - clearance * conc - exchange, exchange, conc]

    def rise(t: float, state: Reals, infusion: float) -> float:
        return slope(t, state, infusion)[1]

    dose_times, dose = 12 * np.arange(14) + lag, 100
    hours, profile, state, peaks = np.arange(169), np.zeros(169), np.zeros(4), []
    for begin, end in pairwise(sorted([*dose_times, 72, 100, 100.1, 168])):
        state[0] += 0.8 * dose * (begin in dose_times)
        if begin == 72 and state[1] / volume > 0.8:
            dose = 50
        piece = integrate(
            slope, (begin, end), state, args=[1000 * (begin == 100)], events=rise, dense_output=True
        )
        if (inside := (begin < hours) & (hours <= end)).any():
            profile[inside] = piece.sol(hours[inside])[1] / volume
        peaks += [(piece.sol(t)[1] / volume, t) for t in [*piece.t_events[0], end]]
        state = piece.y[:, -1].copy()
    cmax, tmax = max(peaks)
    return {"profile": profile, "auc": state[3], "cmax": cmax, "tmax": tmax}


EVENTS = {
    "lotka_volterra": Ensemble(100_000, draw_lotka_volterra, solve_lotka_volterra, {"course": [200]}, 1e-5),
    "izhikevich": Ensemble(
        100_000, draw_izhikevich, solve_izhikevich, {"spikes": [], "last_spike": [], "u": []}, 1e-5
    ),
    "dosing": Ensemble(
        100_000, draw_dosing, solve_dosing, {"profile": [169], "auc": [], "cmax": [], "tmax": []}, 1e-7
    ),
}
