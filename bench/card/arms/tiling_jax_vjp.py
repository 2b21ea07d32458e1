"""The gradient by a cubic box, as JAX derives it from the values."""

from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax

from bench.card.arms.interface import Arrays, Run
from bench.card.problems.gradients import COTANGENT

jax.config.update("jax_enable_x64", True)
WINDOWS = lax.GatherDimensionNumbers((1, 2, 3), (), (0, 1, 2))


def values(box: Any, radius: Any, direction: Any) -> Any:
    side = len(box)
    spectrum = (4 + 2 * np.cos(2 * np.pi * np.arange(side) / side)) / 6
    gain = jnp.einsum("i,j,k->ijk", 1 / spectrum, 1 / spectrum, 1 / spectrum[: side // 2 + 1])
    padded = jnp.pad(jnp.fft.irfftn(jnp.fft.rfftn(box) * gain), (0, 3), mode="wrap")

    cell, t = jnp.divmod(radius * direction, 1)
    u = 1 - t
    w = jnp.stack([u**3, 4 - 6 * t**2 + 3 * t**3, 4 - 6 * u**2 + 3 * u**3, t**3], axis=-1) / 6
    corner = (cell.astype(jnp.int32) - 1) % side
    taps = lax.gather(padded, corner, WINDOWS, (4, 4, 4), mode="promise_in_bounds")
    return (taps * w[:, 0, :, None, None] * w[:, 1, None, :, None] * w[:, 2, None, None]).sum(axis=(1, 2, 3))


@jax.jit
def gradient(box: Any, radius: Any, direction: Any, cotangent: Any) -> Any:
    return jax.vjp(lambda box: values(box, radius, direction), box)[1](cotangent)[0]


def prepare(start: Arrays, threads: int) -> Run:
    given = jax.device_put([start[name] for name in ("box", "radius", "direction", COTANGENT)])
    return lambda: {"box": np.asarray(gradient(*given))}
