"""rxode2, in an R process for each thread, which also shares out the work that it does on one thread.

Numbers pass through a file in memory. The results have no peak, and no counts of steps.
"""

import os
import subprocess
from functools import cache
from pathlib import Path

import numpy as np

from bench.card.arms.interface import Arrays, Run


class RProcess:
    """It ends with this process, which closes its input."""

    def __init__(self, script: Path, model: str) -> None:
        file = os.memfd_create("exchange")
        self.exchange = f"/proc/self/fd/{file}"
        command = ["Rscript", "--vanilla", str(script), model, self.exchange]
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, pass_fds=[file]
        )

    def send(self, command: str) -> None:
        print(command, file=self.process.stdin, flush=True)

    def wait(self) -> None:
        assert self.process.stdout
        if "done\n" not in self.process.stdout:
            raise RuntimeError(f"R ended with status {self.process.wait()}")


@cache
def processes_of(script: Path, model: str, threads: int) -> list[RProcess]:
    return [RProcess(script, model) for _ in range(threads)]


def prepare(start: Arrays, threads: int, model: str, tolerance: float) -> Run:
    count = len(next(iter(start.values())))
    rows = np.hstack([values.reshape(count, -1) for values in start.values()])
    processes = processes_of(Path(__file__).with_suffix(".R"), model, threads)[:count]
    for process, share in zip(processes, np.array_split(rows, len(processes)), strict=True):
        share.tofile(process.exchange)
        process.send(f"prepare {len(share)} {tolerance}")
        process.wait()

    def run() -> Arrays:
        for process in processes:
            process.send("run")
        for process in processes:
            process.wait()
        found = np.concatenate([np.fromfile(process.exchange) for process in processes]).reshape(count, -1)
        return {"profile": found[:, :-1], "auc": found[:, -1]} if model == "dosing" else {"course": found}

    return run
