"""rxode2 on subjects with their own doses, in a process for each thread. It gives only the observations."""

from itertools import pairwise
from pathlib import Path

import numpy as np

from bench.card.arms.interface import Arrays, Run
from bench.card.arms.r_processes import processes_of, run_all
from bench.card.problems.subjects import COLUMNS, some_of


def prepare(start: Arrays, threads: int, model: str, tolerance: float = 1e-6) -> Run:
    processes = processes_of(Path(__file__).with_suffix(".R"), model, threads)
    ends = np.linspace(0, len(start["n"]), threads + 1).astype(int)
    for process, (first, end) in zip(processes, pairwise(ends), strict=True):
        share = some_of(start, first, end)
        columns = [share["n"], share["WT"], share["lag"], *share["eta"].T]
        np.concatenate(columns + [share[name] for name in COLUMNS if name != "SS"]).tofile(process.exchange)
        process.send(f"prepare {end - first} {share['n'].sum()} {tolerance}")
    for process in processes:
        process.wait()

    def run() -> Arrays:
        return {"observed": run_all(processes)}

    return run
