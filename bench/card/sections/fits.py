"""A least-squares fit for each sample, of a curve and of an ODE, and the memory of very many."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

import numpy as np

from bench.card.arm_process import Arm
from bench.card.arms.interface import Arrays
from bench.card.entries import variants
from bench.card.peak_memory import measured
from bench.card.problems import fits
from bench.card.problems.accuracy import EQUAL_ERROR_SLACK, loosest_tolerance, require
from bench.card.settings import ROOT, Record, Settings
from bench.card.turns import Contest
from examples.make_inputs import Reals

CHECKED_FITS = 500
WANTED_ERROR = 1e-4
"""In standard errors."""
PIXEL = {"fit": ["amplitude", "lifetime", "background"], "match": {"decay": "counts"}, "sd": "noise"}
ORAL = {"fit": ["ka", "clearance", "volume"], "match": {"conc": "seen"}}


@dataclass(frozen=True)
class Problem:
    file: str
    request: dict[str, Any]
    inputs_of: Callable[[Reals], Arrays]
    draw: Callable[[int], Reals]
    optimum: Callable[[Reals], tuple[Reals, Reals]]
    peers: list[tuple[Arm, int]]
    """With how many fits each is timed on."""


def time_problem(settings: Settings, problem: Problem) -> Record:
    data = problem.draw(max(settings.samples(100_000), CHECKED_FITS))
    optima, deviations = np.transpose([problem.optimum(row) for row in data[:CHECKED_FITS]], (1, 0, 2))
    options = {"file": problem.file, "request": problem.request}
    ours = [
        Arm("kernelc", "fits_kernelc", ["kernelc"], options | ({"isa": isa} if isa else {}), name)
        for isa, name in variants()
    ]
    by_default = replace(ours[0], variant="default tolerance")
    counts = {arm.name: len(data) for arm in [*ours, by_default]}
    counts |= {arm.name: max(min(count, len(data)), CHECKED_FITS) for arm, count in problem.peers}

    def error_of(results: Arrays) -> float:
        found = np.column_stack([results[name][:CHECKED_FITS] for name in problem.request["fit"]])
        return float(np.max(abs(found - optima) / deviations))

    def error_at(arm: Arm, tolerance: float) -> float:
        return error_of(contest.solve(arm, problem.inputs_of(data[:CHECKED_FITS]), tolerance=tolerance))

    with Contest(settings, [*ours, by_default, *(arm for arm, _ in problem.peers)]) as contest:
        tolerances = {}
        for arm in [arm for arm in contest.arms if arm != by_default]:
            with contest.dropping(arm):
                tolerances[arm.name] = loosest_tolerance(
                    partial(error_at, arm), WANTED_ERROR, from_exponent=3
                )
                contest.processes[arm.name].options["tolerance"] = tolerances[arm.name]
        starts = {name: problem.inputs_of(data[:count]) for name, count in counts.items()}
        arms = contest.time(
            list(contest.arms),
            {},
            lambda _, results: require(error_of(results), EQUAL_ERROR_SLACK * WANTED_ERROR),
            own_starts=starts,
        )
    for name, record in arms.items():
        record |= {"samples": counts[name], "tolerance": tolerances.get(name)}
    return {"samples": len(data), "arms": arms, "not_run": contest.not_run, "versions": contest.versions}


def peak_bytes_of_fits(settings: Settings, samples: int) -> int:
    options = [
        "--fit",
        ",".join(PIXEL["fit"]),
        "--match",
        "decay=counts",
        "--sd",
        "noise",
        "--keep",
        "lifetime",
    ]
    device = ["--device", "cpu", f"--threads={settings.threads}"]
    return measured(["fit", str(ROOT / "examples/pixel.dsl"), *options, *device, "-n", str(samples)])[1]


def measure(settings: Settings) -> Record:
    native = {
        "source": "pixel_minpack.cpp",
        "shapes": {name: [] for name in PIXEL["fit"]},
        "flags": ["-lcminpack"],
    }
    curve_peers = [
        (Arm("MINPACK", "native", ["g++", "cminpack"], native), 100_000),
        (Arm("optimistix", "pixel_optimistix", ["JAX", "optimistix"]), 100_000),
    ]
    curve = Problem(
        "examples/pixel.dsl",
        PIXEL,
        lambda rows: {"counts": rows},
        fits.draw_counts,
        fits.pixel_optimum,
        curve_peers,
    )
    ode = Problem(
        "bench/card/oral.dsl",
        ORAL,
        lambda rows: {"seen": rows, "times": fits.TIMES},
        fits.draw_levels,
        fits.oral_optimum,
        [(Arm("SciPy", "oral_scipy", ["SciPy"]), 1000)],
    )
    problems = {"curve": time_problem(settings, curve), "ODE": time_problem(settings, ode)}
    peak_bytes_of_fits(settings, 1)  # Fills the cache.
    return {
        "problems": problems,
        "peak_bytes": {
            str(size): peak_bytes_of_fits(settings, size)
            for size in settings.sizes([10**6, 10**7], quick=10**4)
        },
        "not_run": {name: why for record in problems.values() for name, why in record.pop("not_run").items()},
        "versions": {
            name: number for record in problems.values() for name, number in record.pop("versions").items()
        },
    }
