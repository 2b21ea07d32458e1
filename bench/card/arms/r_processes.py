"""Processes of R that run a script's commands. Numbers pass through a file in memory."""

import os
import subprocess
from functools import cache
from pathlib import Path

import numpy as np

from examples.make_inputs import Reals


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


def run_all(processes: list[RProcess]) -> Reals:
    """They run at the same time, and their results are joined in order."""
    for process in processes:
        process.send("run")
    for process in processes:
        process.wait()
    return np.concatenate([np.fromfile(process.exchange) for process in processes])
