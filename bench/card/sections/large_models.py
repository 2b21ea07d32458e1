"""`kernelc run` on one sample in a fresh process: how compiling grows with the model."""

import json
import os
import subprocess
import tempfile
import time
from pathlib import Path

from bench.card.problems.extremes import equations_written_out, model
from bench.card.settings import BUILD, ROOT, Record, Settings

MOST_ROUNDS = 3


def equations_in_a_loop(size: int) -> str:
    """Reaction and diffusion along a line."""
    return f"""const n = {size}
        state u[n] = linspace(0, 1, n)
        u[0]' = u[1] - u[0]
        for i in 1..n - 1 {{ u[i]' = u[i - 1] - 2 * u[i] + u[i + 1] + k * u[i] * (1 - u[i]) }}
        u[n - 1]' = u[n - 2] - u[n - 1]"""


def sources(settings: Settings) -> dict[str, str]:
    models = {
        "Kepler": (ROOT / "examples/kepler.dsl").read_text(),
        "1,000 states in a `for` loop": model(equations_in_a_loop(1000)),
    }
    sizes = settings.sizes([100, 200, 400], quick=20)
    return models | {f"{size} equations written out": equations_written_out(size) for size in sizes}


def run_once(folder: str, cache_use: str, record: Record) -> None:
    command = [f"{BUILD}/bin/kernelc", "run", f"{folder}/model.dsl", "--device", "cpu", "--json"]
    began = time.perf_counter()
    report = json.loads(
        subprocess.check_output(command, env=os.environ | {"KERNELC_CACHE_DIR": f"{folder}/cache"})
    )
    record["process"].append(time.perf_counter() - began)
    record["compile"].append(report["seconds"]["compile"])
    if report["cache"] != cache_use:
        raise RuntimeError(f"expected a cache {cache_use}: {report}")


def measure(settings: Settings) -> Record:
    rounds, texts = min(settings.rounds, MOST_ROUNDS), sources(settings)
    models: Record = {
        name: {use: {"process": [], "compile": []} for use in ("cold", "warm")} for name in texts
    }
    for name in [*texts] * rounds:
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "model.dsl").write_text(texts[name])
            run_once(folder, "miss", models[name]["cold"])
            run_once(folder, "hit", models[name]["warm"])
    return {"rounds": rounds, "models": models}
