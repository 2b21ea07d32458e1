"""An SBML file by libRoadRunner's CVODE, loaded once, in a process for each thread."""

from functools import cache, partial
from typing import Any

import numpy as np
from roadrunner import RoadRunner

from bench.card.arms.interface import Arrays, Run
from bench.card.arms.process_pool import pool_of


@cache
def runner(file: str) -> Any:
    loaded = RoadRunner(file)
    # Between two saved times. Only a run that has gone astray needs more.
    loaded.integrator.maximum_num_steps = 10_000
    return loaded


def solve_some(
    file: str, times: list[float], species: list[str], rtol: float, atol: float, start: Arrays
) -> Any:
    model = runner(file)
    model.integrator.relative_tolerance, model.integrator.absolute_tolerance = rtol, atol
    model.timeCourseSelections = [f"[{name.partition('.')[0]}]" for name in species]
    results = []
    for values in zip(*start.values(), strict=True):
        model.reset()
        for name, value in zip(start, values, strict=True):
            model.model.setValue(name, value)
        try:
            results.append(np.array(model.simulate(times=times)))
        except RuntimeError:  # The search for its best tolerances tries some that CVODE cannot work with.
            results.append(np.full((len(times), len(species)), np.nan))
    return np.array(results)


def prepare(
    start: Arrays,
    threads: int,
    file: str,
    times: list[float],
    species: list[str],
    tolerance: float,
    ratio: float,
) -> Run:
    """`atol` is `ratio` times the tolerance."""
    runner(file)  # The processes inherit it.
    solve = partial(solve_some, file, times, species, tolerance, ratio * tolerance)
    count = len(next(iter(start.values())))
    pieces = [
        {name: values[rows] for name, values in start.items()}
        for rows in np.array_split(np.arange(count), min(count, 8 * threads))
    ]

    def run() -> Arrays:
        results = solve(start) if count == 1 else np.concatenate(pool_of(threads).map(solve, pieces, 1))
        return dict(zip(species, np.moveaxis(results, 2, 0), strict=True))

    return run
