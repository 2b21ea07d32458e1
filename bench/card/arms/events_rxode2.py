"""rxode2, in an R process for each thread, which also shares out the work that it does on one thread.

The results have no peak, and no counts of steps.
"""

from pathlib import Path

import numpy as np

from bench.card.arms.interface import Arrays, Run
from bench.card.arms.r_processes import processes_of, run_all


def prepare(start: Arrays, threads: int, model: str, tolerance: float) -> Run:
    count = len(next(iter(start.values())))
    rows = np.hstack([values.reshape(count, -1) for values in start.values()])
    processes = processes_of(Path(__file__).with_suffix(".R"), model, threads)[:count]
    for process, share in zip(processes, np.array_split(rows, len(processes)), strict=True):
        share.tofile(process.exchange)
        process.send(f"prepare {len(share)} {tolerance}")
        process.wait()

    def run() -> Arrays:
        found = run_all(processes).reshape(count, -1)
        return {"profile": found[:, :-1], "auc": found[:, -1]} if model == "dosing" else {"course": found}

    return run
