"""optimistix under `vmap`. XLA leaves a loop on one thread, so a pool takes chunks that fit the cache."""

from concurrent.futures import ThreadPoolExecutor
from typing import Any

import jax
import jax.numpy as jnp
import lineax
import numpy as np
import optimistix

from bench.card.arms.interface import Arrays, Run
from bench.card.problems.fits import BINS

jax.config.update("jax_enable_x64", True)
jax.config.update("jax_cpu_enable_async_dispatch", False)
CHUNK = 256


def residuals(point: Any, data: Any) -> Any:
    counts, weights = data
    return (point[0] * jnp.exp(-BINS / point[1]) + point[2] - counts) * weights


def fit_one(counts: Any, tolerance: Any) -> Any:
    solver = optimistix.LevenbergMarquardt(
        tolerance, tolerance, linear_solver=lineax.Normal(lineax.Cholesky())
    )
    start = jnp.array([counts.max(), 2, 1])
    data = counts, 1 / jnp.sqrt(counts + 1)
    return optimistix.least_squares(residuals, solver, start, data, throw=False).value


fit_chunk = jax.jit(jax.vmap(fit_one, (0, None)))


def prepare(start: Arrays, threads: int, tolerance: float) -> Run:
    count, pool = len(start["counts"]), ThreadPoolExecutor(threads)
    chunks = np.resize(start["counts"], (-(-count // CHUNK), CHUNK, len(BINS)))

    def run() -> Arrays:
        found = pool.map(lambda chunk: jax.device_get(fit_chunk(chunk, tolerance)), chunks)
        return dict(
            zip(["amplitude", "lifetime", "background"], np.concatenate([*found])[:count].T, strict=True)
        )

    return run
