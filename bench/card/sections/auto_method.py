"""`method = auto` beside the method that it comes to, on stiff ensembles and on mild ones."""

import re

import numpy as np

from bench.card.arm_process import Arm
from bench.card.arms.interface import Arrays
from bench.card.problems.accuracy import require
from bench.card.settings import ROOT, SCRATCH, Record, Settings
from bench.card.turns import Contest

VAN_DER_POL = """model van_der_pol {
  param mu = uniform(900, 1100)
  state x = 2; state v
  x' = v; v' = mu * (1 - x^2) * v - x
  solve { t1 = 3000 }
}"""
HEAT_ROD = """model rod {
  param rate = 51^2 * uniform(0.5, 2)
  state u = zeros(50) + 1
  u[0]' = rate * (u[1] - 2 * u[0])
  for i in 1..49 { u[i]' = rate * (u[i - 1] - 2 * u[i] + u[i + 1]) }
  u[49]' = rate * (u[48] - u[49])
  solve { t1 = 1 }
}"""


def ensembles() -> list[tuple[str, str, str, str, int]]:
    """Each has a name, a source, the method to compare with, a result to check and its samples."""

    def read(file: str) -> str:
        return re.sub(r"method = \w+; ", "", (ROOT / file).read_text())

    robertson = read("bench/robertson.dsl")
    lorenz = read("examples/lorenz.dsl").replace("rho = 28", "rho = uniform(0, 21)")
    return [
        ("Robertson to 1e5", robertson, "rodas4", "y", 100_000),
        ("Robertson to 1e11", robertson.replace("t1 = 1e5", "t1 = 1e11"), "rodas4", "y", 100_000),
        ("Binding", read("examples/binding.dsl"), "rodas4", "level", 10_000),
        ("Van der Pol", VAN_DER_POL, "rodas4", "x", 100_000),
        ("A heat rod of 50 cells", HEAT_ROD, "rodas4", "u", 10_000),
        ("Lorenz", lorenz, "dopri5", "x", 100_000),
        ("Lotka-Volterra", read("examples/lotka_volterra.dsl"), "dopri5", "course", 100_000),
        ("Izhikevich", read("examples/izhikevich.dsl"), "dopri5", "u", 100_000),
        ("Dosing", read("examples/dosing.dsl"), "dopri5", "auc", 100_000),
        ("Epidemic", read("bench/card/epidemic.dsl"), "dopri5", "worst", 100_000),
    ]


def arm_with(method: str, source: str, result: str) -> Arm:
    file = SCRATCH / f"with_{method}.dsl"
    file.write_text(source.replace("solve { ", f"solve {{ method = {method}; "))
    return Arm("kernelc", "kernelc_model", ["kernelc"], {"example": str(file), "keep": [result]}, method)


def measure_ensemble(settings: Settings, source: str, method: str, result: str, samples: int) -> Record:
    auto, named = arms = [arm_with(name, source, result) for name in ("auto", method)]
    start = {"t0": np.zeros(settings.samples(samples))}
    with Contest(settings, arms) as contest:
        expected = contest.solve(named, start)[result]
        # The first run with a stiff sample compiles for it.
        contest.solve(auto, start)

        def check(_: Arm, results: Arrays) -> float:
            return require(abs(results[result] - expected), 1e-5 * abs(expected).max())

        timed = contest.time(arms, start, check)
    return {"samples": len(expected), "method": method, "auto": timed[auto.name], "named": timed[named.name]}


def measure(settings: Settings) -> Record:
    chosen = (row for row in ensembles() if settings.selects(row[0]))
    return {"models": {row[0]: measure_ensemble(settings, *row[1:]) for row in chosen}}
