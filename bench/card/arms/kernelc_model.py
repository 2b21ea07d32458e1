"""kernelc's arm: an example as it is written, given the same inputs as its peers."""

from pathlib import Path
from typing import Any

from bench.card.arms.interface import Arrays, Run
from kernelc import load

EXAMPLES = Path(__file__).parents[3] / "examples"


def prepare(
    start: Arrays, threads: int, example: str, keep: list[str], device: Any = "cpu", **isa: Any
) -> Run:
    model = load(EXAMPLES / example, **isa)
    return model.prepare(start, threads=threads, device=device, keep=[*keep, "accepted", "rejected"]).run
