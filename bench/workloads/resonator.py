"""The resonator's S-parameters, beside jitted JAX on the same closed form with the geometry folded in."""

from collections.abc import Iterator
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np

from bench.card.settings import Settings
from bench.workloads import references
from bench.workloads.arms import Comparison, Reference, compare, kernelc_arm, python_arm
from bench.workloads.references import COUPLING, FEED, STUB

jax.config.update("jax_enable_x64", True)
jax.config.update("jax_platforms", "cpu")
# Handing a call to another thread only adds to the time of one that is awaited.
jax.config.update("jax_cpu_enable_async_dispatch", False)

PER_HERTZ = references.propagation_per_hertz()
SIZES = [100, 10_000, 100_000, 1_000_000, 30_000_000]
MOST_CHECKED = 100_000


@jax.jit
def s_parameters(frequency: Any) -> tuple[Any, Any]:
    gamma = PER_HERTZ * frequency
    branch = 1 / (2j * np.pi * COUPLING * 50) * (1 / frequency) + jnp.tanh(gamma * STUB)
    through = jnp.exp(gamma * (-2 * FEED)) / (2 * branch + 1)
    return 2 * branch * through, -through


def compare_sweep(settings: Settings, size: int, f32: bool = False) -> Iterator[Comparison]:
    frequency = np.linspace(2e9, 8e9, size, dtype=np.float32 if f32 else np.float64)
    rows = slice(None, None, 1 + size // MOST_CHECKED)
    reference = Reference(
        references.resonator(frequency[rows].astype(float)), 3e-4 if f32 else 1e-11, rows=rows
    )
    on_device = jax.device_put(frequency)

    def call() -> tuple[Any, Any]:
        s21, s11 = s_parameters(on_device)
        return s21.block_until_ready(), s11.block_until_ready()

    peer = python_arm("JAX", call, lambda out: {"s21": out[0], "s11": out[1]}, None if f32 else 3)
    with kernelc_arm(
        settings, "resonator.dsl", {"frequency": frequency}, *(["--f32"] if f32 else [])
    ) as kernelc:
        work = f"resonator, {'f32' if f32 else 'f64'}, {size:,} points"
        yield from compare(settings, work, kernelc, [peer], reference)


def resonator(settings: Settings) -> Iterator[Comparison]:
    middle = SIZES[2]
    for size in settings.sizes(SIZES, quick=middle):
        yield from compare_sweep(settings, size)
    yield from compare_sweep(settings, middle, f32=True)
