"""Times the example kernels beside their peers, and prints a Markdown table of the medians."""

import argparse
import importlib
import os
from importlib.metadata import version
from pathlib import Path

from bench.workloads.arms import Comparison, Settings

# A module is imported only when it is needed, since JAX and Numba count the CPUs as they load.
MODULE_OF_WORKLOAD = {
    "candidates": "overlap",
    "rotate": "overlap",
    "clusters": "overlap",
    "tiling": "tiling",
    "prefilter": "tiling",
    "xray": "xray",
    "resonator": "resonator",
    "call_cost": "call_cost",
    "python_call": "embedding",
    "built_module": "embedding",
}


def duration_text(seconds: float) -> str:
    for unit, scale in (("ns", 1e9), ("µs", 1e6), ("ms", 1e3)):
        if seconds * scale < 999.5:
            return f"{seconds * scale:.3g} {unit}"
    return f"{seconds:.3g} s"


def table_row(row: Comparison) -> str:
    ratio = row.peer_seconds / row.kernelc_seconds
    target = "" if row.target is None else f"{row.target:g}, {'met' if ratio >= row.target else 'missed'}"
    times = duration_text(row.peer_seconds), duration_text(row.kernelc_seconds)
    return "| " + " | ".join([row.work, row.peer, *times, f"{ratio:.2f}", target]) + " |"


def parse_arguments(cpus: int) -> tuple[list[str], Settings]:
    parser = argparse.ArgumentParser(prog="bench/workloads/run", description=__doc__)
    parser.add_argument("workloads", nargs="*", help=f"any of {', '.join(MODULE_OF_WORKLOAD)} (default: all)")
    parser.add_argument("--quick", action="store_true", help="one size of each, and 3 rounds")
    parser.add_argument("--threads", type=int, default=cpus, help="CPUs for every arm (default: all)")
    parser.add_argument("--rounds", type=int, help="turns for each arm (default: 9)")
    parser.add_argument("--xray-tables", type=Path, nargs=2, metavar="FILE", help="in place of made-up ones")
    given = parser.parse_args()
    if unknown := [name for name in given.workloads if name not in MODULE_OF_WORKLOAD]:
        parser.error(f"there is no workload {unknown[0]}; choose from {', '.join(MODULE_OF_WORKLOAD)}")
    if not 1 <= given.threads <= cpus:
        parser.error(f"--threads must be from 1 to {cpus}")
    rounds = given.rounds or (3 if given.quick else 9)
    return given.workloads or list(MODULE_OF_WORKLOAD), Settings(
        given.threads, rounds, given.quick, given.xray_tables
    )


def main() -> None:
    cpus = sorted(os.sched_getaffinity(0))
    workloads, settings = parse_arguments(len(cpus))
    os.sched_setaffinity(0, cpus[: settings.threads])
    os.environ["NUMBA_NUM_THREADS"] = str(settings.threads)

    peers = ", ".join(f"{name} {version(name)}" for name in ("numpy", "scipy", "numba", "jax"))
    print(f"Threads: {settings.threads}. Medians of {settings.rounds} rounds. Peers: {peers}.\n")
    print("| Work | Peer | Peer's time | kernelc's time | Ratio | Target |\n|---|---|--:|--:|--:|---|")
    for workload in workloads:
        module = importlib.import_module(f"bench.workloads.{MODULE_OF_WORKLOAD[workload]}")
        for row in getattr(module, workload)(settings):
            print(table_row(row), flush=True)


if __name__ == "__main__":
    main()
