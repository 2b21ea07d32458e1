"""The netlist of examples/notch.dsl in SAX, under `jit`. A pool takes chunks that fit the cache.

The parts are written out, since SAX's own line has a `cosh`, a `sinh` and two divisions.
"""

from concurrent.futures import ThreadPoolExecutor
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
import sax

from bench.card.arms.interface import Arrays, Run
from bench.card.problems.gradients import COTANGENT, LENGTHS
from bench.workloads.references import COUPLING, propagation_per_hertz

jax.config.update("jax_enable_x64", True)
jax.config.update("jax_cpu_enable_async_dispatch", False)
CHUNK = 8192
NETLIST = {
    "instances": {
        "before": "line",
        "tee": "tee",
        "after": "line",
        "coupling": "capacitor",
        "stub": "line",
        "end": "short",
    },
    "connections": {
        "before,o2": "tee,o1",
        "tee,o2": "after,o1",
        "tee,o3": "coupling,o1",
        "coupling,o2": "stub,o1",
        "stub,o2": "end,o1",
    },
    "ports": {"o1": "before,o1", "o2": "after,o2"},
}


def line(f: Any = 5e9, length: Any = 0.0) -> Any:
    return sax.reciprocal({("o1", "o2"): jnp.exp(-propagation_per_hertz() * length * f)})


def tee() -> Any:
    return {(f"o{i}", f"o{j}"): 2 / 3 - (i == j) for i in (1, 2, 3) for j in (1, 2, 3)}


def capacitor(f: Any = 5e9) -> Any:
    passed = 100 / (100 - 1j / (2 * np.pi * COUPLING * f))
    return sax.reciprocal({("o1", "o1"): 1 - passed, ("o2", "o2"): 1 - passed, ("o1", "o2"): passed})


def short() -> Any:
    return {("o1", "o1"): -1.0}


MODELS = {"line": line, "tee": tee, "capacitor": capacitor, "short": short}
circuit, _ = sax.circuit(NETLIST, MODELS, backend="filipsson_gunnar")


def s21(lengths: Any, frequency: Any) -> Any:
    return circuit(f=frequency, **{name: {"length": value} for name, value in lengths.items()})["o1", "o2"]


@jax.jit
def value(lengths: Any, frequency: Any, _: Any) -> Any:
    return s21(lengths, frequency), {}


@jax.jit
def value_and_gradient(lengths: Any, frequency: Any, cotangent: Any) -> Any:
    found, pull_back = jax.vjp(lambda lengths: s21(lengths, frequency), lengths)
    return found, pull_back(cotangent)[0]


def prepare(start: Arrays, threads: int, gives: list[str]) -> Run:
    solve, pool = value_and_gradient if "gradient" in gives else value, ThreadPoolExecutor(threads)
    lengths = jax.device_put({name: start[name] for name in LENGTHS})
    chunks = [
        jax.device_put((start["frequency"][first : first + CHUNK], start[COTANGENT][first : first + CHUNK]))
        for first in range(0, len(start["frequency"]), CHUNK)
    ]

    def run() -> Arrays:
        solved = pool.map(lambda chunk: jax.device_get(solve(lengths, *chunk)), chunks)
        values, gradients = zip(*solved, strict=True)
        total = {name: np.sum([part[name] for part in gradients]) for name in gradients[0]}
        return total | {"s21": np.concatenate(values)}

    return run
