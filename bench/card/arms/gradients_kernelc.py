"""kernelc's values and gradients, by the calls that a user makes. Each call binds its inputs anew."""

from bench.card.arms.interface import Arrays, Run
from bench.card.problems.gradients import COTANGENT
from bench.card.settings import ROOT
from kernelc import load


def prepare(
    start: Arrays, threads: int, file: str, name: str, result: str, wrt: list[str], gives: list[str]
) -> Run:
    model = load(ROOT / file, name=name)
    inputs = {key: values for key, values in start.items() if key != COTANGENT}

    def run() -> Arrays:
        if "gradient" not in gives:
            return dict(model.run(inputs, threads=threads, device="cpu", keep=[result]))
        keep = [result] if "value" in gives else []
        found = model.vjp(inputs, {result: start[COTANGENT]}, wrt, threads=threads, device="cpu", keep=keep)
        return {name.removeprefix("result."): values for name, values in found.items()}

    return run
