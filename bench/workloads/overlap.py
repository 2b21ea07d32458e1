"""Sphere overlap and rotation, beside Numba. Its arms write into arrays that exist, as kernelc's does."""

import math
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from numba import njit, prange

from bench.card.settings import Settings
from bench.workloads import references
from bench.workloads.arms import Arm, Comparison, Reference, compare, kernelc_arm, python_arm
from bench.workloads.references import OVERLAP_TOLERANCE
from examples import make_inputs
from examples.make_inputs import Reals


def rotate_points(point: Reals, axis: Reals, angle: float, out: Reals) -> None:
    length = math.sqrt(axis[0] ** 2 + axis[1] ** 2 + axis[2] ** 2)
    if length < 1e-9:
        length, angle = 1.0, 0.0
    kx, ky, kz = axis[0] / length, axis[1] / length, axis[2] / length
    cos, sin = math.cos(angle), math.sin(angle)
    for i in prange(len(point)):
        x, y, z = point[i, 0], point[i, 1], point[i, 2]
        along = (kx * x + ky * y + kz * z) * (1 - cos)
        out[i, 0] = x * cos + (ky * z - kz * y) * sin + kx * along
        out[i, 1] = y * cos + (kz * x - kx * z) * sin + ky * along
        out[i, 2] = z * cos + (kx * y - ky * x) * sin + kz * along


@njit(fastmath=True, error_model="numpy", inline="always")
def first_overlap(x: float, y: float, z: float, radius: float, centres: Reals, radii: Reals) -> float:
    worst = -math.inf
    for j in range(len(radii)):
        reach = radius + radii[j]
        squared = (centres[j, 0] - x) ** 2 + (centres[j, 1] - y) ** 2 + (centres[j, 2] - z) ** 2
        if squared <= reach * reach:
            worst = max(worst, 1 - math.sqrt(squared) / reach)
            if worst > OVERLAP_TOLERANCE:
                break
    return worst


def overlap_candidates(centres: Reals, radii: Reals, position: Reals, radius: float, out: Reals) -> None:
    for i in prange(len(position)):
        out[i] = first_overlap(position[i, 0], position[i, 1], position[i, 2], radius, centres, radii)


def overlap_clusters(centres: Reals, radii: Reals, moving: Reals, moving_radii: Reals, out: Reals) -> None:
    worst = 0.0
    for i in range(len(moving)):
        worst = max(
            worst, first_overlap(moving[i, 0], moving[i, 1], moving[i, 2], moving_radii[i], centres, radii)
        )
        if worst > OVERLAP_TOLERANCE:
            break
    out[0] = worst


def compiled(function: Callable[..., None], parallel: bool) -> Any:
    return njit(function, fastmath=True, error_model="numpy", parallel=parallel)


def numba_arm(
    name: str, function: Any, inputs: make_inputs.Inputs, reference: Reference, target: float | None = None
) -> Arm:
    out = {result: np.empty_like(values) for result, values in reference.results.items()}
    return python_arm(name, partial(function, *inputs.values(), *out.values()), lambda _: out, target)


def serial_and_parallel(function: Callable[..., None]) -> dict[str, Any]:
    return {"Numba, serial": compiled(function, False), "Numba, parallel": compiled(function, True)}


def compare_kernel(
    settings: Settings, kernel: str, size: int, functions: dict[str, Any], target: float | None = None
) -> Iterator[Comparison]:
    inputs = getattr(make_inputs, kernel)(size)
    reference = Reference(getattr(references, kernel)(**inputs))
    peers = [numba_arm(name, function, inputs, reference, target) for name, function in functions.items()]
    with kernelc_arm(settings, "overlap.dsl", inputs, "--name", kernel) as kernelc:
        yield from compare(settings, f"{kernel}, N = {size:,}", kernelc, peers, reference)


def candidates(settings: Settings) -> Iterator[Comparison]:
    functions = serial_and_parallel(overlap_candidates)
    for size in settings.sizes([64, 2048], quick=512):
        yield from compare_kernel(settings, "candidates", size, functions, target=2)


def rotate(settings: Settings) -> Iterator[Comparison]:
    functions = serial_and_parallel(rotate_points)
    for size in settings.sizes([16, 8192], quick=1024):
        yield from compare_kernel(settings, "rotate", size, functions)


def clusters(settings: Settings) -> Iterator[Comparison]:
    functions = {"Numba, serial": compiled(overlap_clusters, False)}
    for size in settings.sizes([16, 4096], quick=256):
        yield from compare_kernel(settings, "clusters", size, functions)
