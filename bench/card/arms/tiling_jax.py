"""The gradient by a cubic box, in JAX. It is written by hand, since `jax.vjp` has a slower scatter.

XLA leaves a scatter and a loop on one thread, so a pool shares out the points, and then the box.
"""

from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax

from bench.card.arms.interface import Arrays, Run
from bench.card.problems.gradients import COTANGENT

jax.config.update("jax_enable_x64", True)
jax.config.update("jax_cpu_enable_async_dispatch", False)
# The 64 products of so many points stay in the cache.
CHUNK = 256
WINDOWS = lax.ScatterDimensionNumbers((1, 2, 3), (), (0, 1, 2))
POLE = 3**0.5 - 2
# Later powers are below the rounding.
POWERS = POLE ** np.arange(1, 29)


@partial(jax.jit, static_argnums=0)
def scatter(side: int, radius: Any, direction: Any, cotangent: Any) -> Any:
    """Into a box with three more cells on each axis, where a point's taps are one window."""

    def add(padded: Any, chunk: Any) -> Any:
        cell, t = jnp.divmod(radius * chunk[0], 1)
        u = 1 - t
        w = jnp.stack([u**3, 4 - 6 * t**2 + 3 * t**3, 4 - 6 * u**2 + 3 * u**3, t**3], axis=-1) / 6
        taps = (chunk[1][:, None] * w[:, 0])[..., None, None] * w[:, 1, None, :, None] * w[:, 2, None, None]
        corner = (cell.astype(jnp.int32) - 1) % side
        return lax.scatter_add(padded, corner, taps, WINDOWS, mode="promise_in_bounds"), None

    chunks = direction.reshape(-1, CHUNK, 3), cotangent.reshape(-1, CHUNK)
    return lax.scan(add, jnp.zeros((side + 3,) * 3), chunks)[0]


@jax.jit
def filter_planes(padded: list[Any], planes: Any) -> Any:
    """Adds up the threads' boxes, wraps their margins round, and filters the last two axes by FFT."""
    side = len(padded[0]) - 3
    spectrum = (4 + 2 * np.cos(2 * np.pi * np.arange(side) / side)) / 6
    gain = -6 * POLE / np.outer(spectrum, spectrum[: side // 2 + 1])

    def filtered(i: Any) -> Any:
        plane: Any = sum(box[i] + jnp.where(i < 3, box[side + jnp.minimum(i, 2)], 0) for box in padded)
        plane = plane[:side].at[:3].add(plane[side:])
        plane = plane[:, :side].at[:, :3].add(plane[:, side:])
        return jnp.fft.irfft2(jnp.fft.rfft2(plane) * gain)

    return lax.map(filtered, planes)


@jax.jit
def filter_across(parts: list[Any]) -> Any:
    """The first axis by recursion, which works in place on whole planes."""
    box = jnp.concatenate(parts)
    last = len(box) - 1
    box = box.at[0].add(jnp.tensordot(POWERS, box[::-1][: len(POWERS)], 1))
    box = lax.fori_loop(0, last, lambda i, box: box.at[i + 1].add(POLE * box[i]), box)
    box = box.at[last].add(jnp.tensordot(POWERS, box[: len(POWERS)], 1))
    return lax.fori_loop(0, last, lambda i, box: box.at[last - i - 1].add(POLE * box[last - i]), box)


def prepare(start: Arrays, threads: int) -> Run:
    side, pool = len(start["box"]), ThreadPoolExecutor(threads)
    shares = np.array_split(np.arange(len(start[COTANGENT])).reshape(-1, CHUNK), threads)
    points = [jax.device_put((start["direction"][rows], start[COTANGENT][rows])) for rows in shares]
    planes = np.array_split(np.arange(side), threads)

    def run() -> Arrays:
        padded = [*pool.map(lambda own: scatter(side, start["radius"], *own).block_until_ready(), points)]
        parts = [*pool.map(lambda own: filter_planes(padded, own).block_until_ready(), planes)]
        return {"box": np.asarray(filter_across(parts))}

    return run
