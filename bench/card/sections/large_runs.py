"""Time and peak memory of runs too large to hold. It writes 1.7 GB under build/, and removes them."""

import shutil
import tempfile
from pathlib import Path

from bench.card.peak_memory import measured
from bench.card.settings import ROOT, SCRATCH, Record, Settings

SOURCE = "kernel cheap { param a = uniform(0, 1); output y = 3 * a - 1 }"
MOST_ROUNDS = 3


def run_once(settings: Settings, model: Path, samples: int, *options: str) -> tuple[float, int]:
    device = ["--device", "cpu", f"--threads={settings.threads}"]
    return measured(["run", str(model), *device, "-n", str(samples), *options])


def measure(settings: Settings) -> Record:
    rounds, sizes = min(settings.rounds, MOST_ROUNDS), settings.sizes([10**7, 10**8], quick=10**6)
    ends: Record = {}
    with tempfile.TemporaryDirectory(dir=SCRATCH) as folder:
        cheap, kepler = Path(folder, "cheap.dsl"), ROOT / "examples/kepler.dsl"
        cheap.write_text(SOURCE)
        for model in cheap, kepler:
            run_once(settings, model, 1)  # Fills the cache.
        for name, options in (("Statistics", []), ("A folder", ["--out", f"{folder}/out/"])):
            ends[name] = {"seconds": {str(size): [] for size in sizes}, "peak_bytes": []}
            for samples in [*sizes] * rounds:
                seconds, peak = run_once(settings, cheap, samples, *options)
                ends[name]["seconds"][str(samples)].append(seconds)
                ends[name]["peak_bytes"].append(peak)
                shutil.rmtree(f"{folder}/out", ignore_errors=True)
        orbits, file = settings.samples(10**6), Path(folder, "orbits.npz")
        _, peak = run_once(settings, kepler, orbits, "--out", str(file), "--json")
        held = {"samples": orbits, "peak_bytes": peak, "file_bytes": file.stat().st_size}
    return {"rounds": rounds, "ends": ends, "kepler": held}
