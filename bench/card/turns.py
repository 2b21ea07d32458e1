"""Times arms in turns, so that a change in the machine's speed falls on them all."""

import math
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any

from bench.card.arm_process import Arm, ArmProcess
from bench.card.arms.interface import Arrays
from bench.card.peers import NotRunError
from bench.card.problems.accuracy import WrongResultsError
from bench.card.settings import CACHES, Record, Settings

LEAST_TURN_SECONDS = 0.1
# OpenMP's threads spin for 0.2 s after their work, and would take cores from the next arm.
PAUSE_SECONDS = 0.25

Check = Callable[[Arm, Arrays], float]
"""Gives the largest error, or raises `WrongResultsError`."""


class Roster:
    """The arms that are still in the contest, and why the others are not."""

    def __init__(self, arms: list[Arm]) -> None:
        self.arms = list(arms)
        self.not_run: dict[str, str] = {}
        self.versions: dict[str, str] = {}
        for arm in arms:
            with self.dropping(arm):
                self.versions |= arm.install()

    @contextmanager
    def dropping(self, arm: Arm) -> Iterator[None]:
        """A peer that fails is dropped. A failure of kernelc's ends the run."""
        try:
            yield
        except (NotRunError, WrongResultsError) as error:
            if arm.tool == "kernelc" and not (arm.on_gpu and isinstance(error, NotRunError)):
                raise
            print(f"{arm.name} is not run: {error}", file=sys.stderr)
            self.not_run[arm.name] = str(error)
            self.arms.remove(arm)


class Contest(Roster, ExitStack):
    """A roster with a process for each arm."""

    def __init__(self, settings: Settings, arms: list[Arm]) -> None:
        ExitStack.__init__(self)
        Roster.__init__(self, arms)
        self.rounds = settings.rounds
        self.processes = {
            arm.name: self.enter_context(ArmProcess(arm, settings.threads, CACHES / arm.name))
            for arm in self.arms
        }

    def solve(self, arm: Arm, start: Arrays, **options: Any) -> Arrays:
        """Untimed. The options stay."""
        process = self.processes[arm.name]
        process.options |= options
        process.call("first_result", start, process.options)
        return dict(process.call("results"))

    def time(
        self,
        arms: list[Arm],
        start: Arrays,
        check: Check,
        between: Callable[[], None] = lambda: None,
        own_starts: dict[str, Arrays] | None = None,
    ) -> dict[str, Record]:
        """Every turn's results are checked. `between` runs once a round. `own_starts` is by name of arm."""
        records: dict[str, Record] = {arm.name: {"seconds": []} for arm in arms}
        for _ in range(self.rounds):
            for arm in arms:
                if arm in self.arms:
                    with self.dropping(arm):
                        self.take_turn(arm, (own_starts or {}).get(arm.name, start), check, records[arm.name])
            time.sleep(PAUSE_SECONDS)
            between()
        return {name: record for name, record in records.items() if name not in self.not_run}

    def take_turn(self, arm: Arm, start: Arrays, check: Check, record: Record) -> None:
        process = self.processes[arm.name]
        if not record["seconds"]:
            process.call("prepare", start, process.options)
        time.sleep(PAUSE_SECONDS)
        calls = record.setdefault("calls", 1)
        seconds = process.call("time_calls", calls)
        # A first call that is short, or may compile for its size, only warms up. A long one counts.
        if not record["seconds"] and (seconds < 1 or arm.on_gpu):
            calls = record["calls"] = math.ceil(LEAST_TURN_SECONDS / seconds)
            seconds = process.call("time_calls", calls)
        results = process.call("results")
        record["error"] = check(arm, results)
        if "accepted" in results:
            record["attempts"] = int(results["accepted"].sum(dtype=int) + results["rejected"].sum(dtype=int))
        record["seconds"].append(seconds / calls)
        record |= process.call("memory")
