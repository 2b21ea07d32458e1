"""Models with noise, beside Diffrax and Numba, each with the fewest steps that give kernelc's error."""

from functools import partial

from bench.card.arm_process import Arm
from bench.card.arms.interface import Arrays
from bench.card.entries import kernelc_arms, noise_peer_arms
from bench.card.problems.accuracy import EQUAL_ERROR_SLACK, fewest_steps, require
from bench.card.problems.noise import NOISE, SHAPES
from bench.card.sections.equal_error import gathered
from bench.card.settings import ROOT, Record, Settings
from bench.card.turns import Contest

# Fewer would give too rough a mean of the errors.
LEAST_SAMPLES = 1000


def measure_model(settings: Settings, name: str) -> Record:
    paths, samples = NOISE[name], max(settings.samples(100_000), LEAST_SAMPLES)
    start = paths.draw(samples)
    ours, peers = kernelc_arms(str(ROOT / "bench/card" / name), SHAPES), noise_peer_arms(name)

    def error_at(arm: Arm, steps: int) -> float:
        return paths.error(start, contest.solve(arm, start, steps=steps))

    def check(_: Arm, results: Arrays) -> float:
        return require(paths.error(start, results), EQUAL_ERROR_SLACK * wanted)

    with Contest(settings, [*ours, *peers]) as contest:
        wanted = require(paths.error(start, contest.solve(ours[0], start)), paths.bound)
        steps = {}
        for arm in [arm for arm in contest.arms if arm in peers]:
            with contest.dropping(arm):
                steps[arm.name] = fewest_steps(partial(error_at, arm), wanted)
                error_at(arm, steps[arm.name])  # Sets the option, and compiles for it.
        arms = contest.time(list(contest.arms), start, check)
    for peer in arms.keys() & steps:
        arms[peer]["attempts"] = steps[peer] * samples
    return {"samples": samples, "arms": arms, "not_run": contest.not_run, "versions": contest.versions}


def measure(settings: Settings) -> Record:
    return gathered({name: measure_model(settings, name) for name in NOISE if settings.selects(name)})
