"""Ensembles beside peers that have methods of their own, each at the tolerance that gives kernelc's error."""

import math
from collections.abc import Sequence
from functools import partial

from bench.card.arm_process import Arm
from bench.card.arms.interface import Arrays
from bench.card.problems.accuracy import EQUAL_ERROR_SLACK, loosest_tolerance, require
from bench.card.problems.ensembles import CHECKED_SAMPLES, Ensemble, thinned
from bench.card.settings import Record, Settings
from bench.card.turns import Contest


def compare(
    settings: Settings,
    ensemble: Ensemble,
    as_written: Sequence[Arm],
    peers: Sequence[Arm],
    peer_samples: int,
    from_exponent: int = 3,
) -> Record:
    """The arms `as_written` have the model's tolerance, and the first of them sets the error."""
    samples = max(settings.samples(ensemble.samples), CHECKED_SAMPLES)
    start = ensemble.draw(samples)
    expected, checked = ensemble.expected(start), thinned(start, CHECKED_SAMPLES)

    def error_of(arm: Arm, results: Arrays) -> float:
        return ensemble.error(expected, results, without=arm.lacks)

    def error_at(arm: Arm, tolerance: float) -> float:
        return error_of(arm, contest.solve(arm, checked, tolerance=tolerance))

    def check(arm: Arm, results: Arrays) -> float:
        bound = EQUAL_ERROR_SLACK * error_of(arm, our_results) if arm in peers else math.inf
        return require(error_of(arm, results), min(bound, ensemble.bound))

    with Contest(settings, [*as_written, *peers]) as contest:
        our_results = contest.solve(as_written[0], checked)
        tolerances = {}
        for arm in [arm for arm in contest.arms if arm in peers]:
            with contest.dropping(arm):
                wanted = error_of(arm, our_results)
                tolerances[arm.name] = loosest_tolerance(partial(error_at, arm), wanted, from_exponent)
                contest.processes[arm.name].options["tolerance"] = tolerances[arm.name]
        fewer = min(samples, peer_samples)
        starts = dict.fromkeys(tolerances, thinned(start, fewer))
        arms = contest.time(list(contest.arms), start, check, own_starts=starts)
    for peer in arms.keys() & tolerances:
        arms[peer] |= {"samples": fewer, "tolerance": tolerances[peer]}
    return {"samples": samples, "arms": arms, "not_run": contest.not_run, "versions": contest.versions}


def gathered(models: dict[str, Record]) -> Record:
    """The record of a section, which takes over its models' versions and their arms that are not run."""
    record: Record = {"versions": {}, "not_run": {}, "models": models}
    for name, model in models.items():
        record["versions"] |= model.pop("versions")
        record["not_run"] |= {f"{arm} on `{name}`": reason for arm, reason in model.pop("not_run").items()}
    return record
