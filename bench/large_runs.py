"""Usage: python3 bench/large_runs.py [KERNELC]

Prints the time and peak memory of a cheap kernel at 10 and 100 million samples, as medians of turns.
It writes 1.7 GB in the current folder, and removes them.
"""

import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SOURCE = "kernel cheap { param a = uniform(0, 1); output y = 3 * a - 1 }"
ROUNDS = 3


def measure(command: list[str]) -> tuple[float, float]:
    """Seconds and MiB."""
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status != 0:
        sys.exit(f"{' '.join(command)} failed")
    return time.perf_counter() - start, usage.ru_maxrss / 1024


def main() -> None:
    program = sys.argv[1] if len(sys.argv) > 1 else str(Path(__file__).parents[1] / "build/bin/kernelc")
    print("| To | 10 million | 100 million | Ratio | Peak memory |\n|---|---|---|---|---|")
    with tempfile.TemporaryDirectory(dir=".") as folder:
        Path(folder, "cheap.dsl").write_text(SOURCE)
        run = [program, "run", f"{folder}/cheap.dsl", "--device", "cpu"]
        measure(run)
        for name, options in (("Statistics", []), ("A folder", ["--out", f"{folder}/out/"])):
            seconds: dict[str, list[float]] = {"1e7": [], "1e8": []}
            peak = 0.0
            for samples in [*seconds] * ROUNDS:
                taken, memory = measure([*run, "-n", samples, *options])
                seconds[samples].append(taken)
                peak = max(peak, memory)
                shutil.rmtree(f"{folder}/out", ignore_errors=True)
            small, large = map(statistics.median, seconds.values())
            print(f"| {name} | {small:.2f} s | {large:.2f} s | {large / small:.1f} | {peak:.0f} MiB |")


if __name__ == "__main__":
    main()
