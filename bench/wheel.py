"""Times the wheel in dist/ beside the checkout's build, in turns, under one Python.

Run it as `build/python/bin/python -m bench.wheel`, after scripts/test and scripts/build-wheel.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from statistics import median

ROOT = Path(__file__).resolve().parents[1]

TIMED = """
import time, numpy
{setup}
start = time.perf_counter()
{work}
print(time.perf_counter() - start)
"""


def warm(source: str, samples: int, runs: int = 1) -> str:
    setup = f"import kernelc; run = kernelc.{source}.prepare(n={samples}, device='cpu').run; run(); run()"
    return TIMED.format(setup=setup, work=f"for _ in range({runs}): run()")


def cold(model: str) -> str:
    return TIMED.format(
        setup="", work=f"import kernelc; kernelc.load('examples/{model}.dsl', cache=False).run(n=1)"
    )


MATHS = "compile('kernel k { param x = uniform(1, 2); output y = sin(x) + exp(x) * log(x) + x^x }')"
SCRIPTS = {
    "Import, compile and run Kepler": cold("kepler"),
    "The same for dosing": cold("dosing"),
    "20,000 Kepler orbits": warm("load('examples/kepler.dsl')", 20_000),
    "Maths functions, 10 million samples": warm(MATHS, 1_000_000, 10),
    "10,000 runs of 4,096 samples": warm(MATHS, 4096, 10_000),
    "200,000 runs of one sample": warm(MATHS, 1, 200_000),
}
COLD_COMMAND = "The command, compiling Kepler"
WARM_COMMAND = "The command, from the cache"


@dataclass
class Installation:
    site: Path
    command: Path
    cache: Path

    def run(self, *words: str | Path) -> str:
        environment = os.environ | {"PYTHONPATH": str(self.site), "KERNELC_CACHE_DIR": str(self.cache)}
        return subprocess.check_output(words, cwd=ROOT, env=environment, text=True)

    def seconds(self, job: str) -> float:
        if job in SCRIPTS:
            return float(self.run(sys.executable, "-c", SCRIPTS[job]))
        if job == COLD_COMMAND:
            shutil.rmtree(self.cache)
        start = time.perf_counter()
        self.run(self.command, "run", "examples/kepler.dsl", "-n", "1", "--device", "cpu")
        return time.perf_counter() - start


def compare(checkout: Installation, wheel: Installation, job: str, rounds: int) -> str:
    """A row of the table. The arms take turns to go first, and the first round is not counted."""
    ours: list[float] = []
    wheels: list[float] = []
    for turn in range(1 + rounds):
        for arm, times in [(checkout, ours), (wheel, wheels)][:: 1 if turn % 2 else -1]:
            times.append(arm.seconds(job))
    ratio = median(theirs / own for own, theirs in zip(ours[1:], wheels[1:], strict=True))
    return f"| {job} | {1000 * median(ours[1:]):.0f} | {1000 * median(wheels[1:]):.0f} | {ratio:.2f} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=30)
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        site = Path(name, "site")
        os.environ["PYTHONPYCACHEPREFIX"] = f"{name}/bytecode"
        os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
        (wheel,) = ROOT.glob("dist/*-manylinux_*.whl")
        install = [sys.executable, "-m", "pip", "install", "--quiet", "--no-deps", "--target", str(site)]
        subprocess.run([*install, str(wheel)], check=True)
        checkout = Installation(options.build / "site", options.build / "bin/kernelc", Path(name, "ours"))
        installed = Installation(site, site / "bin/kernelc", Path(name, "wheels"))
        print("| Job | Checkout, ms | Wheel, ms | Ratio |\n|---|---|---|---|")
        for job in [*SCRIPTS, COLD_COMMAND, WARM_COMMAND]:
            print(compare(checkout, installed, job, options.rounds), flush=True)


if __name__ == "__main__":
    main()
