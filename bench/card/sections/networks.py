"""Published reaction networks, beside libRoadRunner: an ensemble, one sample, and the time to load."""

import tempfile
from contextlib import suppress
from pathlib import Path

from bench.card.arm_process import Arm, ArmProcess
from bench.card.arms.interface import Arrays
from bench.card.peers import NotRunError
from bench.card.problems.accuracy import EQUAL_ERROR_SLACK, WrongResultsError, loosest_tolerance, require
from bench.card.problems.networks import Network, error_between, read_network
from bench.card.settings import Record, Settings
from bench.card.turns import Contest

SAMPLES = 1000
MOST_ERROR = 1e-3
MOST_LOADS = 3
TUNED_ERROR = 1e-5
# `atol` over `rtol`. The first is the peer's default.
RATIOS = [1e-6, 1e-3, 1, 1e3, 1e6]


def first_rows(start: Arrays, count: int) -> Arrays:
    return {name: values[:count] for name, values in start.items()}


def arms_for(network: Network) -> tuple[Arm, Arm]:
    options = {"file": str(network.file), "times": network.times, "species": network.species}
    defaults = {"tolerance": 1e-6, "ratio": RATIOS[0]}
    return (
        Arm("kernelc", "networks_kernelc", ["kernelc"], options),
        Arm("libRoadRunner", "networks_roadrunner", ["libRoadRunner"], options | defaults),
    )


def time_to_load(arm: Arm, start: Arrays, threads: int) -> float:
    """From the file to the first result, in a fresh process with an empty cache, less a later run."""
    with tempfile.TemporaryDirectory() as cache, ArmProcess(arm, threads, Path(cache)) as process:
        process.call("import_libraries")
        first = process.call("first_result", start, process.options)
        process.call("prepare", start, process.options)
        return float(first - min(process.call("time_calls", 1) for _ in range(2)))


def fastest_settings(contest: Contest, arm: Arm, start: Arrays, expected: Arrays, error: float) -> Record:
    """They stay the arm's own."""
    process, found = contest.processes[arm.name], []
    for ratio in RATIOS:

        def error_at(tolerance: float, ratio: float = ratio) -> float:
            return error_between(expected, contest.solve(arm, start, tolerance=tolerance, ratio=ratio))

        with suppress(WrongResultsError):
            process.options["tolerance"] = tolerance = loosest_tolerance(error_at, error, from_exponent=3)
            process.call("prepare", start, process.options)
            found.append((min(process.call("time_calls", 1) for _ in range(2)), tolerance, ratio))
        # Larger ones are worth trying only while they gain, since a wild `atol` makes a solver flounder.
        if found and ratio >= 1 and min(found)[2] != ratio:
            break
    if not found:
        raise WrongResultsError(f"no tolerance reaches an error of {error:.2g}")
    _, tolerance, ratio = min(found)
    process.options |= (chosen := {"tolerance": tolerance, "ratio": ratio})
    return chosen


def measure_runs(settings: Settings, network: Network, ours: Arm, peer: Arm) -> Record:
    """First at the error of kernelc's defaults, and then with both tools tuned alike."""
    samples = settings.samples(SAMPLES)
    start = network.draw(samples)
    checked = first_rows(start, 2)
    # Its time for a sample does not depend on their number, and a large model takes it seconds for each.
    fewer = min(samples, SAMPLES if len(network.species) < 100 else 4 * settings.threads)
    record: Record = {}
    with Contest(settings, [ours, peer]) as contest:
        expected = contest.solve(peer, checked, tolerance=1e-11, ratio=1e-4)
        by_default = require(error_between(expected, contest.solve(ours, checked)), MOST_ERROR)
        for way, error, tuned in ("default", by_default, [peer]), ("tuned", TUNED_ERROR, [ours, peer]):
            chosen = {arm.name: fastest_settings(contest, arm, checked, expected, error) for arm in tuned}

            def check(_: Arm, results: Arrays, error: float = error) -> float:
                return require(error_between(expected, results), EQUAL_ERROR_SLACK * error)

            many = contest.time([ours, peer], start, check, own_starts={peer.name: first_rows(start, fewer)})
            one = contest.time([ours, peer], first_rows(start, 1), check)
            if contest.not_run:
                raise NotRunError(contest.not_run[peer.name])
            many = {name: turns | chosen.get(name, {}) for name, turns in many.items()}
            many[peer.name]["samples"] = fewer
            record[f"many_{way}"] = {"samples": samples, "arms": many}
            record[f"one_{way}"] = {"samples": 1, "arms": one}
    return record


def measure_model(settings: Settings, network: Network) -> Record:
    arms = arms_for(network)
    loads: Record = {arm.name: {"seconds": []} for arm in arms}
    for arm in arms * min(settings.rounds, MOST_LOADS):
        loads[arm.name]["seconds"].append(time_to_load(arm, network.draw(1), settings.threads))
    sizes = {"species": len(network.species), "reactions": network.reactions}
    record: Record = {**sizes, "load": {"samples": 1, "arms": loads}}
    return record | (measure_runs(settings, network, *arms) if network.has_results else {})


def measure(settings: Settings) -> Record:
    if not settings.networks:
        raise NotRunError("it needs `--networks FOLDER`")
    networks = [read_network(file) for file in settings.networks.glob("*.xml") if settings.selects(file.stem)]
    networks.sort(key=lambda network: (not network.has_results, len(network.species)))
    versions = arms_for(networks[0])[1].install()
    return {
        "versions": versions,
        "models": {each.file.stem: measure_model(settings, each) for each in networks},
    }
