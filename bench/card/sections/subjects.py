"""Subjects with their own doses and observation times, beside rxode2."""

from functools import partial

import numpy as np

from bench.card.arm_process import Arm
from bench.card.arms.interface import Arrays
from bench.card.entries import kernelc_arms
from bench.card.peers import rxode2_environment
from bench.card.problems.accuracy import EQUAL_ERROR_SLACK, loosest_tolerance, require
from bench.card.problems.subjects import concentrations, draw, some_of
from bench.card.settings import Record, Settings
from bench.card.turns import Contest

CHECKED_SUBJECTS = 500
ERROR_BOUND = 1e-5


def rxode2_arm(model: str) -> Arm:
    return Arm("rxode2", "subjects_rxode2", ["rxode2"], {"model": model}, model, rxode2_environment)


def measure(settings: Settings) -> Record:
    samples = max(settings.samples(100_000), CHECKED_SUBJECTS)
    start = draw(samples)
    checked = some_of(start, 0, CHECKED_SUBJECTS)
    is_observed = checked["EVID"] == 0
    each = [concentrations(some_of(checked, index, index + 1)) for index in range(CHECKED_SUBJECTS)]
    expected = np.concatenate(each)[is_observed]
    ours = kernelc_arms("population", {"conc": []})
    integrator = rxode2_arm("dop853")

    def error_of(results: Arrays) -> float:
        found = results["conc"][: len(is_observed)][is_observed] if "conc" in results else results["observed"]
        return float((abs(found[: len(expected)] - expected) / (1 + expected)).max())

    def error_at(arm: Arm, tolerance: float) -> float:
        return error_of(contest.solve(arm, checked, tolerance=tolerance))

    def check(arm: Arm, results: Arrays) -> float:
        return require(error_of(results), ERROR_BOUND if arm in ours else EQUAL_ERROR_SLACK * wanted)

    with Contest(settings, [*ours, integrator, rxode2_arm("linCmt")]) as contest:
        wanted = error_of(contest.solve(ours[0], checked))
        if integrator in contest.arms:
            with contest.dropping(integrator):
                tolerance = loosest_tolerance(partial(error_at, integrator), wanted, from_exponent=3)
                contest.processes[integrator.name].options["tolerance"] = tolerance
        arms = contest.time(list(contest.arms), start, check)
    if integrator.name in arms:
        arms[integrator.name]["tolerance"] = tolerance
    return {
        "samples": samples,
        "rows": int(start["n"].sum()),
        "arms": arms,
        "not_run": contest.not_run,
        "versions": contest.versions,
    }
