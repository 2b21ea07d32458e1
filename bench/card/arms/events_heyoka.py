"""heyoka's Taylor method in batch mode, with its dense output and its events.

An event calls back into Python, so each thread is a process, with a GIL of its own.
"""

import math
import mmap
import multiprocessing
from collections.abc import Callable
from typing import Any

import numpy as np
from heyoka import (
    event_direction,
    make_vars,
    nt_event_batch,
    par,
    recommended_simd_size,
    t_event_batch,
    taylor_adaptive_batch,
)

from bench.card.arms.interface import Arrays, Run

Solve = Callable[[Arrays], Arrays]
"""Solves one batch."""


def integrator(system: list[Any], width: int, tolerance: float, **events: Any) -> Any:
    return taylor_adaptive_batch(
        system, np.ones((len(system), width)), tol=tolerance, fast_math=True, **events
    )


def steps_of(solver: Any) -> Any:
    return np.array([outcome[3] for outcome in solver.propagate_res])


def lotka_volterra(width: int, tolerance: float) -> Solve:
    prey, predators = make_vars("prey", "predators")
    system = [(prey, prey * (par[0] - par[1] * predators)), (predators, predators * (par[2] * prey - par[3]))]
    solver = integrator(system, width, tolerance)
    grid = np.repeat(np.linspace(0, 10, 200)[:, None], width, axis=1)
    state, pars = solver.state, solver.pars

    def solve(batch: Arrays) -> Arrays:
        state[:] = 1
        pars[:] = batch["birth"], batch["predation"], batch["growth"], batch["death"]
        solver.set_time(0.0)
        return {"course": solver.propagate_grid(grid)[-1][:, 0].T, "accepted": steps_of(solver)}

    return solve


def izhikevich(width: int, tolerance: float) -> Solve:
    spikes, last_spike = [0] * width, [math.nan] * width

    def fire(_: Any, __: int, lane: int) -> bool:
        state[0, lane] = -65
        state[1, lane] += 8
        spikes[lane] += 1
        last_spike[lane] = time[lane]
        return True

    v, u = make_vars("v", "u")
    system = [(v, 0.04 * v**2 + 5 * v - u + par[0]), (u, 0.004 * v - 0.02 * u)]
    spike = t_event_batch(v - 30, callback=fire, direction=event_direction.positive)
    solver = integrator(system, width, tolerance, t_events=[spike])
    state, pars, time = solver.state, solver.pars, solver.time

    def solve(batch: Arrays) -> Arrays:
        state[0], state[1], pars[0] = -65, -13, 140 + batch["current"]
        spikes[:], last_spike[:] = [0] * width, [math.nan] * width
        solver.set_time(0.0)
        solver.reset_cooldowns()
        solver.propagate_until(250.0)
        found = {"spikes": np.array(spikes), "last_spike": np.array(last_spike), "u": state[1]}
        return found | {"accepted": steps_of(solver)}

    return solve


def dosing(width: int, tolerance: float) -> Solve:
    most, time_of_most = np.zeros((2, width))
    lanes = np.arange(width)

    def offer_peak(solver: Any, time: float, _: int, lane: int) -> None:
        amount = solver.update_d_output(time)[1, lane]
        if amount > most[lane]:
            most[lane], time_of_most[lane] = amount, time

    gut, central, tissue, auc = make_vars("gut", "central", "tissue", "auc")
    conc = par[1] * central
    exchange = 8 * conc - 0.08 * tissue
    rise = par[2] * gut + par[3] - par[0] * conc - exchange
    system = [(gut, -par[2] * gut), (central, rise), (tissue, exchange), (auc, conc)]
    summit = nt_event_batch(rise, offer_peak, direction=event_direction.negative)
    solver = integrator(system, width, tolerance, nt_events=[summit])
    state, pars = solver.state, solver.pars

    def run_to(end: Any, amounts: Any) -> Any:
        """Lanes hold different numbers of hours, so a grid is filled up with times just short of the end."""
        begin = solver.time.copy()
        first = np.floor(begin) + 1
        rows = np.arange(int((np.floor(end) - first).max()) + 2)[:, None]
        hours = first + rows
        grid = np.vstack([begin, np.minimum(hours, end - 1e-13 * rows[::-1])])
        found = solver.propagate_grid(grid)[-1]
        amounts[np.where(hours <= end, hours, -1).astype(int), lanes] = found[1:, 1]
        np.copyto(time_of_most, end, where=state[1] > most)
        np.maximum(most, state[1], out=most)
        return steps_of(solver)

    def solve(batch: Arrays) -> Arrays:
        size, spread = batch["weight"] / 70, np.exp(batch["eta"].T)
        pars[:3] = 5 * size**0.75 * spread[0], 1 / (50 * size * spread[1]), 1.2 * spread[2]
        state[:] = pars[3] = most[:] = 0
        solver.set_time(0.0)
        amounts, dose, steps = np.zeros((170, width)), np.full(width, 100), 0
        for j in range(14):
            if j == 6:
                steps += run_to(72.0, amounts)
                dose[state[1] * pars[1] > 0.8] = 50
            steps += run_to(12 * j + batch["lag"], amounts)
            state[0] += 0.8 * dose
            if j == 8:
                steps += run_to(100.0, amounts)
                pars[3] = 1000
                steps += run_to(100.1, amounts)
                pars[3] = 0
        steps += run_to(168.0, amounts)
        peak = {"cmax": most * pars[1], "tmax": time_of_most}
        return peak | {"profile": (amounts[:-1] * pars[1]).T, "auc": state[3], "accepted": np.asarray(steps)}

    return solve


# With the registers in a batch. Wide batches share out Python's time, but wait for their slowest lane.
MODELS = {"lotka_volterra": (lotka_volterra, 4), "izhikevich": (izhikevich, 4), "dosing": (dosing, 8)}
JOBS: list[Callable[[int], None]] = []
"""A forked process finds its closure here."""


def do_job(share: int) -> None:
    JOBS[-1](share)


def shared_array(shape: tuple[int, ...]) -> Any:
    return np.frombuffer(mmap.mmap(-1, 8 * math.prod(shape))).reshape(shape)


def prepare(start: Arrays, threads: int, model: str, tolerance: float) -> Run:
    make_solve, registers = MODELS[model]
    width = registers * recommended_simd_size()
    solve = make_solve(width, tolerance)
    count = len(next(iter(start.values())))
    # The last batch is filled up with samples from the first.
    rows = np.resize(np.arange(count), (-(-count // width), width))
    batches = [{name: values[batch] for name, values in start.items()} for batch in rows]
    found = {name: shared_array((len(rows), *values.shape)) for name, values in solve(batches[0]).items()}
    results = {name: values.reshape(-1, *values.shape[2:])[:count] for name, values in found.items()}

    def solve_share(share: int) -> None:
        for i in range(share, len(batches), threads):
            for name, values in solve(batches[i]).items():
                found[name][i] = values

    JOBS[:] = [solve_share]
    pool = multiprocessing.get_context("fork").Pool(threads)

    def run() -> Arrays:
        pool.map(do_job, range(threads), chunksize=1)
        return results | {"rejected": np.zeros(count, np.int8)}

    return run
