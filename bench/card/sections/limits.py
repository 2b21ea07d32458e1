"""How time and memory grow with a job ten times the usual size, and what a refusal costs."""

import math
import tempfile
from collections.abc import Callable
from pathlib import Path

import numpy as np

from bench.card.peak_memory import measured
from bench.card.problems import extremes
from bench.card.problems.accuracy import require
from bench.card.settings import SCRATCH, Record, Settings

Job = Callable[[Path, int], tuple[list[str], float]]
"""Writes the files for a size, and gives the arguments of `run` and the mean that `y` should have."""


def running(program: Callable[[int], str], value: Callable[[int], float], *options: str) -> Job:
    def job(folder: Path, size: int) -> tuple[list[str], float]:
        (folder / "m.dsl").write_text(program(size))
        return list(options), value(size)

    return job


def reading_rows(folder: Path, rows: int) -> tuple[list[str], float]:
    (folder / "m.dsl").write_text(extremes.kernel("param w = 1; output y = x * w"))
    with (folder / "in.csv").open("w") as file:
        file.write("x,w\n")
        file.writelines(f"{i}.5,0.25\n" for i in range(rows))
    return ["--in", str(folder / "in.csv")], rows / 8


def looking_up(folder: Path, rows: int) -> tuple[list[str], float]:
    (folder / "m.dsl").write_text(extremes.scaled_table(rows))
    np.save(folder / "d.npy", np.array([[i, i % 2] for i in range(rows)], dtype=float))
    return ["--set", f"d=@{folder / 'd.npy'}", "-n", "64"], (rows - 1) / 2


def mean_of_decays(size: int) -> float:
    return -math.expm1(-1) / math.expm1(1 / size) / size


JOBS: dict[str, tuple[Job, int]] = {
    "Terms in one expression": (running(extremes.long_sum, lambda n: n**2 / 2), 100_000),
    "Equations written out": (running(extremes.decays_written_out, mean_of_decays), 10_000),
    "`let`s that each use the last twice": (running(extremes.doubling_lets, lambda _: math.exp(-1)), 60),
    "Rows of a CSV file": (reading_rows, 10_000_000),
    "Rows of a table whose knots each of 64 samples scales": (looking_up, 20_000),
    "Elements of a `var`, each written by an action": (
        running(extremes.elements_written_by_actions, float),
        30_000,
    ),
    "Elements that a function replaces in a copy": (running(extremes.updates_by_a_function, float), 100_000),
    "Times of an `at`, of which 6 are in the span": (
        running(extremes.times_past_the_end, lambda _: 6),
        100_000_000,
    ),
    "Places of a record that an output reads, in the `compacted` mode": (
        running(extremes.record_that_is_read, lambda n: n / 2, "--mode", "compacted"),
        100_000,
    ),
    "Params and outputs of a kernel": (running(extremes.params_and_outputs, lambda n: 2 * n), 300),
    "States of a chain, with `diff` by every rate": (
        running(extremes.chain_by_every_rate, lambda _: -math.exp(-1)),
        40,
    ),
    "Species of a sparse network, under `rodas4`": (
        running(extremes.stiff_network, lambda _: math.exp(-1)),
        250,
    ),
    "Cells of a rod, under `rodas4`": (running(extremes.stiff_rod, lambda _: math.exp(-1)), 20_000),
    "States of one sample": (running(extremes.decays_in_an_array, mean_of_decays), 100_000),
}


def run_job(job: Job, size: int) -> Record:
    with tempfile.TemporaryDirectory(dir=SCRATCH) as name:
        folder = Path(name)
        options, expected = job(folder, size)
        arguments = ["run", f"{name}/m.dsl", "--device", "cpu", "--keep", "y", "--out", f"{name}/out/"]
        seconds, peak = measured([*arguments, *options], cache=folder / "cache")
        require(np.abs(np.load(folder / "out/y.npy").mean(keepdims=True) / expected - 1), 1e-8)
    return {"size": size, "seconds": seconds, "peak_bytes": peak}


def refuse(source: str) -> Record:
    with tempfile.NamedTemporaryFile("w", dir=SCRATCH) as file:
        print(source, file=file, flush=True)
        seconds, peak = measured(["check", file.name], status=1)
    return {"seconds": seconds, "peak_bytes": peak}


def measure(settings: Settings) -> Record:
    scales = settings.sizes([10, 1], quick=20)
    return {
        "rounds": 1,
        "jobs": {
            name: [run_job(job, size // scale) for scale in scales] for name, (job, size) in JOBS.items()
        },
        "refusals": {words: refuse(program()) for words, program in extremes.PAST_A_LIMIT.items()},
    }
