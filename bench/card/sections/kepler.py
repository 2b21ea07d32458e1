"""The headline workload beside every peer, from 1,000 to 1,000,000 orbits."""

import ctypes
import statistics
import sys
import time
from functools import partial

from bench.card.arm_process import Arm
from bench.card.arms import native
from bench.card.arms.interface import Arrays
from bench.card.entries import AT_EQUAL_ERROR, kepler_cpu_arms, kepler_gpu_arms
from bench.card.problems.accuracy import EQUAL_ERROR_SLACK, loosest_tolerance, require
from bench.card.problems.kepler import Orbits, draw_orbits
from bench.card.settings import CACHES, ROOT, Record, Settings
from bench.card.turns import Contest
from bench.card.user_code import lines_of

SIZES = [1000, 10_000, 100_000, 1_000_000]
SEARCHED_ORBITS = 4000
MOST_TURN_SECONDS = 6
# These go on to the size that the targets need, however long it takes.
LEAST_REACH = {
    "kernelc": 1_000_000,
    "eagle": 100_000,
    "scalar C++": 100_000,
    "Numba": 100_000,
    "heyoka": 100_000,
}


def fp64_peak(threads: int) -> float:
    """FLOP a second."""
    multiply_and_add = native.build(ROOT / "bench/card/fp64_peak.cpp", CACHES).multiply_and_add
    real = ctypes.c_double
    multiply_and_add.restype = real
    began = time.perf_counter()
    operations = multiply_and_add(
        ctypes.c_int64(50_000_000), real(0.5), real(1), ctypes.byref(real()), threads
    )
    return float(operations / (time.perf_counter() - began))


def find_tolerances(contest: Contest, orbits: Orbits) -> dict[str, float]:
    def error_of(arm: Arm, **options: float) -> float:
        return float(orbits.errors(contest.solve(arm, orbits.start, **options)).max())

    def search(arm: Arm) -> float:
        tolerance = loosest_tolerance(lambda tried: error_of(arm, tolerance=tried), wanted)
        error_of(arm, tolerance=tolerance)
        return tolerance

    wanted = error_of(contest.arms[0])
    tolerances = {}
    for arm in [arm for arm in contest.arms if arm.tool in AT_EQUAL_ERROR]:
        with contest.dropping(arm):
            tolerances[arm.name] = search(arm)
    return tolerances


def check(orbits: Orbits, our_errors: list[float], arm: Arm, results: Arrays) -> float:
    """kernelc's turn comes first, and leaves its error in `our_errors`."""
    if arm.tool in AT_EQUAL_ERROR:
        return require(orbits.errors(results), EQUAL_ERROR_SLACK * our_errors[0])
    error = orbits.check_bound(results)
    if arm.tool == "kernelc":
        our_errors.append(error)
    return error


def goes_on(arm: Arm, sizes: dict[str, dict[str, Record]], samples: int) -> bool:
    if not sizes or samples <= LEAST_REACH.get(arm.tool, 0):
        return True
    last_samples, records = list(sizes.items())[-1]
    if arm.name not in records:
        return False
    return bool(
        statistics.median(records[arm.name]["seconds"]) * samples / int(last_samples) < MOST_TURN_SECONDS
    )


def measure(settings: Settings) -> Record:
    arms = [
        arm
        for arm in kepler_cpu_arms() + kepler_gpu_arms()
        if arm.tool == "kernelc" or settings.selects(arm.name)
    ]
    sizes: dict[str, dict[str, Record]] = {}
    peaks: list[float] = []
    with Contest(settings, arms) as contest:
        first = draw_orbits(8).start
        for arm in list(contest.arms):
            if arm.tool not in AT_EQUAL_ERROR:
                with contest.dropping(arm):
                    contest.solve(arm, first)  # Compiles.
        tolerances = find_tolerances(contest, draw_orbits(settings.samples(SEARCHED_ORBITS)))
        for samples in sorted({settings.samples(size) for size in SIZES}):
            print(f"{samples:,} orbits", file=sys.stderr)
            orbits = draw_orbits(samples)
            sizes[str(samples)] = contest.time(
                [arm for arm in contest.arms if goes_on(arm, sizes, samples)],
                orbits.start,
                partial(check, orbits, []),
                lambda: peaks.append(fp64_peak(settings.threads)),
            )
    return {
        "versions": contest.versions,
        "peak_flops": peaks,
        "arms": {
            arm.name: {"on_gpu": arm.on_gpu, "lines": lines_of(arm), "tolerance": tolerances.get(arm.name)}
            for arm in contest.arms
        },
        "not_run": contest.not_run,
        "sizes": {
            size: {name: turns for name, turns in records.items() if name not in contest.not_run}
            for size, records in sizes.items()
        },
    }
