"""One `while_loop` over a masked batch, which is twice as fast as `vmap` of a loop and five times `lax.map`.

XLA leaves a loop on one thread, so on the CPU a pool takes chunks that fit the cache.
"""

from concurrent.futures import ThreadPoolExecutor
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from bench.card.arms.fehlberg import B_MINUS_B_HAT, END, FIRST_STEP, TOLERANCE, A, B, weighted
from bench.card.arms.interface import Arrays, Run

jax.config.update("jax_enable_x64", True)
jax.config.update("jax_cpu_enable_async_dispatch", False)
jax.config.update("jax_persistent_cache_min_compile_time_secs", 0)
CHUNK = 256


def slope(y: Any) -> Any:
    r2 = y[0] * y[0] + y[1] * y[1] + y[2] * y[2]
    return jnp.concatenate([y[3:], -1 / (r2 * jnp.sqrt(r2)) * y[:3]])


def attempt(carried: Any) -> Any:
    y, t, h, accepted, rejected = carried
    live, is_last = t < END, h >= END - t
    h = jnp.where(is_last, END - t, h)
    k = [slope(y)]
    for row in A:
        k.append(slope(y + h * weighted(row, k)))
    ahead = y + h * weighted(B, k)
    scale = TOLERANCE + TOLERANCE * jnp.maximum(abs(y), abs(ahead))
    error = jnp.max(abs(h * weighted(B_MINUS_B_HAT, k)) / scale, axis=0)
    passed = error <= 1
    factor = jnp.clip(0.9 * jnp.exp(jnp.log(error) * jnp.where(passed, -1 / 9, -1 / 8)), 0.2, 5)
    t = jnp.where(passed, jnp.where(is_last, END, t + h), t)
    return jnp.where(passed, ahead, y), t, h * factor, accepted + (passed & live), rejected + ~passed


@jax.jit
def solve(rows: Any) -> Any:
    zero, none = jnp.zeros(len(rows)), jnp.zeros(len(rows), int)
    first = rows.T, zero, zero + FIRST_STEP, none, none
    y, _, _, accepted, rejected = jax.lax.while_loop(lambda now: (now[1] < END).any(), attempt, first)
    return y.T, accepted, rejected


def prepare(start: Arrays, threads: int, device: str = "cpu") -> Run:
    place, count, pool = jax.devices(device)[0], len(start["r"]), ThreadPoolExecutor(threads)
    size = CHUNK if device == "cpu" else count
    chunks = np.resize(np.hstack([start["r"], start["v"]]), (-(-count // size), size, 6))

    def run() -> Arrays:
        solved = pool.map(lambda chunk: jax.device_get(solve(jax.device_put(chunk, place))), chunks)
        end, accepted, rejected = (np.concatenate(parts)[:count] for parts in zip(*solved, strict=True))
        return {"r": end[:, :3], "v": end[:, 3:], "accepted": accepted, "rejected": rejected}

    return run
