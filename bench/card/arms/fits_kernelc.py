"""kernelc's fits, by the call that a user makes. It gives the standard errors too."""

import warnings
from typing import Any

import numpy as np

from bench.card.arms.interface import Arrays, Run
from bench.card.settings import ROOT
from kernelc import FailedSamplesWarning, load


def prepare(
    start: Arrays, threads: int, file: str, request: dict[str, Any], tolerance: float = 0, **isa: Any
) -> Run:
    warnings.simplefilter("ignore", FailedSamplesWarning)
    model, names = load(ROOT / file, **isa), request["fit"]
    inputs = start | ({"fit.tolerance": np.array(tolerance)} if tolerance else {})
    keep = [*names, *(f"{name}.se" for name in names)]

    def run() -> Arrays:
        return dict(model.fit(inputs, threads=threads, device="cpu", keep=keep, **request))

    return run
