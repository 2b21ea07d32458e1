"""From a model's source to its first result in a fresh process, with the tool's cache empty and then full."""

import shutil
import time
from pathlib import Path

from bench.card.arm_process import Arm, ArmProcess
from bench.card.entries import kepler_cpu_arms
from bench.card.problems.accuracy import require
from bench.card.problems.kepler import draw_orbits
from bench.card.settings import SCRATCH, Record, Settings
from bench.card.turns import Roster

COMPILERS = ["kernelc", "eagle", "Numba", "heyoka", "JAX", "Warp", "scalar C++"]
ORBITS = 8
# Above any arm's error. heyoka's tolerance is near the one that gives equal error.
ERROR_BOUND = 1e-6
OPTIONS = {"heyoka": {"tolerance": 1e-9}}


def start_once(settings: Settings, arm: Arm, cache: Path) -> dict[str, float]:
    orbits = draw_orbits(ORBITS)
    began = time.perf_counter()
    with ArmProcess(arm, settings.threads, cache) as process:
        seconds = {
            "import": process.call("import_libraries"),
            "compile": process.call(
                "first_result", orbits.start, process.options | OPTIONS.get(arm.tool, {})
            ),
        }
        seconds["process"] = time.perf_counter() - began
        require(orbits.errors(process.call("results")), ERROR_BOUND)
    return seconds


def measure(settings: Settings) -> Record:
    tools = [tool for tool in COMPILERS if tool == "kernelc" or settings.selects(tool)]
    roster = Roster([next(arm for arm in kepler_cpu_arms() if arm.tool == tool) for tool in tools])
    records: Record = {arm.tool: {"cold": {}, "warm": {}} for arm in roster.arms}
    cache = SCRATCH / "start-up"
    for _ in range(settings.rounds):
        for arm in list(roster.arms):
            shutil.rmtree(cache, ignore_errors=True)
            with roster.dropping(arm):
                for record in records[arm.tool].values():
                    for part, seconds in start_once(settings, arm, cache).items():
                        record.setdefault(part, []).append(seconds)
    arms = {arm.tool: records[arm.tool] for arm in roster.arms}
    return {"versions": roster.versions, "orbits": ORBITS, "arms": arms, "not_run": roster.not_run}
