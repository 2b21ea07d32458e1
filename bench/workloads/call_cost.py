"""The fixed cost of a call and the cost of a sample, from a line fitted to the times of small rotations."""

import time
from collections.abc import Iterator

import numpy as np
from numba import njit

from bench.card.settings import Settings
from bench.workloads import references
from bench.workloads.arms import Arm, Comparison, Reference, kernelc_arm, time_in_turns
from bench.workloads.overlap import compiled, numba_arm, rotate_points
from examples import make_inputs
from examples.make_inputs import Inputs, Reals

rotate_in_parallel = compiled(rotate_points, parallel=True)


@njit
def rotate_repeatedly(calls: int, point: Reals, axis: Reals, angle: float, out: Reals) -> None:
    for _ in range(calls):
        rotate_in_parallel(point, axis, angle, out)


def arm_without_python(inputs: Inputs) -> Arm:
    out = np.empty_like(inputs["point"])

    def time_calls(calls: int) -> float:
        start = time.perf_counter()
        rotate_repeatedly(calls, *inputs.values(), out)
        return time.perf_counter() - start

    time_calls(1)
    return Arm("Numba, parallel, called from Numba", {"turned": out}, time_calls)


def fit_lines(sizes: list[int], rounds: Reals) -> list[list[float]]:
    """The slope in each round, then the intercept in each."""
    # The weights make the errors relative, so that the longest calls do not decide the fixed cost.
    return list(np.transpose([np.polyfit(sizes, seconds, 1, w=1 / seconds) for seconds in rounds]).tolist())


def call_cost(settings: Settings) -> Iterator[Comparison]:
    sizes = [1, 32, 256] if settings.quick else [1, 16, 64, 256, 512]
    timings = []
    for size in sizes:
        inputs = make_inputs.rotate(size)
        reference = Reference(references.rotate(**inputs))
        peers = [
            numba_arm("Numba, parallel", rotate_in_parallel, inputs, reference, 5),
            arm_without_python(inputs),
        ]
        with kernelc_arm(settings, "overlap.dsl", inputs, "--name", "rotate") as kernelc:
            timings.append(time_in_turns(settings, [kernelc, *peers], reference))

    ours, *theirs = (fit_lines(sizes, rounds) for rounds in np.transpose(timings, (1, 2, 0)))
    for peer, (_, fixed) in zip(peers, theirs, strict=True):
        yield Comparison("a call from C++: its fixed cost", peer.name, fixed, ours[1], peer.target)
    for peer, (per_sample, _) in zip(peers, theirs, strict=True):
        yield Comparison(
            f"a call from C++: each sample, N = 1 to {sizes[-1]}", peer.name, per_sample, ours[0], None
        )
