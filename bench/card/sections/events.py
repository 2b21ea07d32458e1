"""Saved values, roots and peaks: beside scalar C++ and peers, and beside the same model without them."""

import math
import sys
from dataclasses import replace
from functools import partial

from bench.card.arm_process import Arm
from bench.card.arms.interface import Arrays
from bench.card.entries import EVENT_PEERS, event_peer_arms, kernelc_arms, scalar_arm
from bench.card.problems.accuracy import EQUAL_ERROR_SLACK, loosest_tolerance, require
from bench.card.problems.ensembles import CHECKED_SAMPLES, Ensemble, thinned
from bench.card.problems.epidemic import EPIDEMIC
from bench.card.problems.events import EVENTS
from bench.card.problems.untuned import UNTUNED
from bench.card.settings import CACHES, ROOT, Record, Settings
from bench.card.turns import Contest

MODELS = EVENTS | {"epidemic": EPIDEMIC, "untuned": UNTUNED}
# Enough to fill their batches and to hide the cost of a call.
PEER_SAMPLES = 8192
SAVING_LINE = "output course = prey at linspace(0, 10, 200)"
# What stands in place of that line, and the results that it adds.
ADDITIONS: dict[str, tuple[str, dict[str, list[int]]]] = {
    "nothing": ("", {}),
    "when": ("when prey > 1000 { prey /= 2 }", {}),
    "saved": ("output brief_course = prey at linspace(0, 10, 20)", {"brief_course": [20]}),
}


def measure_model(settings: Settings, name: str) -> Record:
    ensemble = MODELS[name]
    samples = max(settings.samples(ensemble.samples), CHECKED_SAMPLES)
    start = ensemble.draw(samples)
    expected, checked = ensemble.expected(start), thinned(start, CHECKED_SAMPLES)
    folder = ROOT / ("examples" if name in EVENTS else "bench/card")
    ours = kernelc_arms(str(folder / name), ensemble.shapes)
    peers = [arm for arm in event_peer_arms(name) if settings.selects(arm.tool)]

    def error_of(arm: Arm, results: Arrays) -> float:
        return ensemble.error(expected, results, without=arm.lacks)

    def error_at(arm: Arm, tolerance: float) -> float:
        return error_of(arm, contest.solve(arm, checked, tolerance=tolerance))

    def check(arm: Arm, results: Arrays) -> float:
        bound = EQUAL_ERROR_SLACK * error_of(arm, our_results) if arm in peers else math.inf
        return require(error_of(arm, results), min(bound, ensemble.bound))

    with Contest(settings, [*ours, scalar_arm(name, ensemble.shapes), *peers]) as contest:
        our_results = contest.solve(ours[0], checked)
        tolerances = {}
        for arm in [arm for arm in contest.arms if arm in peers]:
            with contest.dropping(arm):
                wanted = error_of(arm, our_results)
                tolerances[arm.name] = loosest_tolerance(partial(error_at, arm), wanted, from_exponent=3)
                contest.processes[arm.name].options["tolerance"] = tolerances[arm.name]
        fewer = min(samples, PEER_SAMPLES)
        starts = dict.fromkeys(tolerances, thinned(start, fewer))
        arms = contest.time(list(contest.arms), start, check, own_starts=starts)
    for peer in arms.keys() & tolerances:
        arms[peer] |= {"samples": fewer, "tolerance": tolerances[peer]}
    not_run = {f"{arm} on `{name}`": reason for arm, reason in contest.not_run.items()}
    return {"samples": samples, "arms": arms, "not_run": not_run, "versions": contest.versions}


def measure_overheads(settings: Settings) -> Record:
    base = EVENTS["lotka_volterra"]
    samples = settings.samples(base.samples)
    start = base.draw(samples)
    before, after = (ROOT / "examples/lotka_volterra.dsl").read_text().split(SAVING_LINE)
    entries: dict[str, tuple[Arm, str, str, Ensemble]] = {}
    for addition, (line, shapes) in ADDITIONS.items():
        (CACHES / f"{addition}.dsl").write_text(before + line + after)
        ensemble = replace(base, shapes={"prey": [], "predators": []} | shapes)
        for arm in kernelc_arms(str(CACHES / addition), ensemble.shapes):
            renamed = replace(arm, variant=f"{arm.variant} with {addition}")
            entries[renamed.name] = renamed, arm.name, addition, ensemble
    checks = {name: ensemble.checker(start) for name, (*_, ensemble) in entries.items()}
    with Contest(settings, [arm for arm, *_ in entries.values()]) as contest:
        turns = contest.time(list(contest.arms), start, lambda arm, results: checks[arm.name](results))
    arms: dict[str, Record] = {}
    for name, (_, plain_name, addition, _) in entries.items():
        arms.setdefault(plain_name, {})[addition] = turns[name]
    return {"samples": samples, "arms": arms}


def selected(settings: Settings) -> list[str]:
    """Naming only peers selects the models that they have."""
    return [name for name in [*MODELS, "overheads"] if settings.selects(name)] or [
        name for name in MODELS if any(settings.selects(peer) for peer in EVENT_PEERS.get(name, []))
    ]


def measure(settings: Settings) -> Record:
    record: Record = {"versions": {}, "not_run": {}, "models": {}}
    for name in selected(settings):
        print(name, file=sys.stderr)
        if name == "overheads":
            record[name] = measure_overheads(settings)
            continue
        model = record["models"][name] = measure_model(settings, name)
        for shared in "versions", "not_run":
            record[shared] |= model.pop(shared)
    return record
