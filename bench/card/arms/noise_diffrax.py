"""Diffrax under `jit`, with fixed steps. XLA leaves a loop on one thread, so a pool takes chunks of samples.

A chunk is one system with diagonal noise, which is faster than `vmap`. NumPy draws its increments in one
call, which makes a solve three to five times as fast as with `UnsafeBrownianPath`.
"""

import math
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import diffrax
import jax
import jax.numpy as jnp
import lineax
import numpy as np

from bench.card.arms.interface import Arrays, Run
from bench.card.problems.noise import FIRST_VALUES, generators

jax.config.update("jax_enable_x64", True)
jax.config.update("jax_cpu_enable_async_dispatch", False)
CHUNK = 2048


class DrawnPath(diffrax.AbstractBrownianPath):  # type: ignore[misc]
    normals: Any
    """By kind, step and sample. The second kind is for the methods that need the path's area."""
    t0, t1 = 0.0, 1.0

    @property
    def levy_area(self) -> Any:
        return diffrax.SpaceTimeLevyArea if len(self.normals) == 2 else diffrax.BrownianIncrement

    def evaluate(self, t0: Any, t1: Any = None, left: bool = True, use_levy: bool = False) -> Any:
        steps = self.normals.shape[1]
        drawn = self.normals[:, jnp.round(t0 * steps).astype(int)] / math.sqrt(steps)
        return (
            diffrax.SpaceTimeLevyArea(t1 - t0, drawn[0], drawn[1] / math.sqrt(12)) if use_levy else drawn[0]
        )


# Each gives the drift and the diffusion. The fastest methods want them in Stratonovich's form.
def growth(t: Any, x: Any, rate: Any, volatility: Any) -> tuple[Any, Any]:
    return (rate - volatility**2 / 2) * x, volatility * x


def additive(t: Any, x: Any, a: Any, b: Any) -> tuple[Any, Any]:
    fading = 1 / jnp.sqrt(1 + t)
    return b * fading - x * (fading**2 / 2), a * b * fading


MODELS: dict[str, Any] = {"growth": growth, "additive": additive}


@partial(jax.jit, static_argnums=(0, 1))
def solve_chunk(model: str, method: str, normals: Any, given: Any) -> Any:
    parts, (_, steps, count) = partial(MODELS[model], **given), normals.shape
    terms = diffrax.MultiTerm(
        diffrax.ODETerm(lambda t, x, _: parts(t, x)[0]),
        diffrax.ControlTerm(
            lambda t, x, _: lineax.DiagonalLinearOperator(parts(t, x)[1]), DrawnPath(normals)
        ),
    )
    solver, first = getattr(diffrax, method)(), jnp.full(count, FIRST_VALUES[model])
    # ForwardMode is the plain loop, without the checkpoints of a reverse pass.
    plain = {"adjoint": diffrax.ForwardMode(), "max_steps": None, "throw": False}
    solved = diffrax.diffeqsolve(terms, solver, 0.0, 1.0, 1 / steps, first, **plain)
    return solved.ys[0], normals[0].sum(axis=0) / math.sqrt(steps)


def prepare(start: Arrays, threads: int, model: str, method: str, steps: int) -> Run:
    count, pool = len(next(iter(start.values()))), ThreadPoolExecutor(threads)
    kinds = 2 if issubclass(getattr(diffrax, method), diffrax.AbstractSRK) else 1
    parts = threads * math.ceil(count / (threads * CHUNK))
    rows = np.resize(np.arange(count), (parts, math.ceil(count / parts)))
    chunks = [{name: values[chunk] for name, values in start.items()} for chunk in rows]

    def solve(chunk: Arrays, random: np.random.Generator) -> Any:
        normals = random.standard_normal((kinds, steps, rows.shape[1]))
        return jax.device_get(solve_chunk(model, method, normals, chunk))

    def run() -> Arrays:
        x, w = np.hstack([*pool.map(solve, chunks, generators(parts))])[:, :count]
        return {"x": x, "W": w}

    return run
