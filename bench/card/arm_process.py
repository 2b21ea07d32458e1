"""Each arm runs in a process of its own, where its threads, its LLVM and its memory meet no other's."""

import os
import pickle
import subprocess
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

from bench.card import peers
from bench.card.machine import gpu_name
from bench.card.peers import NotRunError
from bench.card.settings import ROOT

CACHE_VARIABLES = [
    "CARD_CACHE_DIR",
    "HAWK_CACHE_DIR",
    "JAX_COMPILATION_CACHE_DIR",
    "KERNELC_CACHE_DIR",
    "NUMBA_CACHE_DIR",
    "WARP_CACHE_PATH",
    "XDG_CACHE_HOME",
]


@dataclass(frozen=True)
class Arm:
    tool: str
    module: str
    """Under arms/."""
    needs: Sequence[str]
    """Names that `peers.version_of` knows."""
    options: dict[str, Any] = field(default_factory=dict)
    variant: str = ""
    environment: Callable[[], dict[str, str]] = dict
    lacks: Sequence[str] = ()
    """Results that the tool cannot give."""

    @property
    def name(self) -> str:
        return f"{self.tool}, {self.variant}" if self.variant else self.tool

    @property
    def on_gpu(self) -> bool:
        return self.options.get("device") == "cuda"

    def install(self) -> dict[str, str]:
        """Gives the versions."""
        if self.on_gpu and not gpu_name():
            raise NotRunError("there is no GPU")
        return {peer: peers.version_of(peer) for peer in self.needs}


class ArmProcess:
    def __init__(self, arm: Arm, threads: int, cache: Path) -> None:
        self.arm = arm
        self.options = {"threads": threads, **arm.options}
        environment = os.environ | arm.environment() | {"OMP_NUM_THREADS": str(threads)}
        for variable in CACHE_VARIABLES:
            (cache / variable).mkdir(parents=True, exist_ok=True)
            environment[variable] = str(cache / variable)
        # The arms that call BLAS have a process for each thread, and the GPU's arms share its memory.
        environment |= {"OPENBLAS_NUM_THREADS": "1", "XLA_PYTHON_CLIENT_PREALLOCATE": "false"}
        python = str(peers.python_for(arm.needs))
        command = [python, "-m", "bench.card.worker", f"bench.card.arms.{arm.module}"]
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment, cwd=ROOT
        )

    def call(self, method: str, *arguments: Any) -> Any:
        """Calls a method of `worker.Host`."""
        assert self.process.stdin
        assert self.process.stdout
        try:
            pickle.dump((method, *arguments), self.process.stdin, protocol=5)
            self.process.stdin.flush()
            return pickle.load(self.process.stdout)
        except (EOFError, BrokenPipeError) as error:
            raise NotRunError(f"its process ended with status {self.process.wait()}") from error

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with suppress(BrokenPipeError):
            self.process.communicate()
