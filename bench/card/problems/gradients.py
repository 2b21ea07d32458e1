"""Inputs and cotangents for gradients, and what they should give, by NumPy and SciPy alone."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from bench.card.arms.interface import Arrays
from bench.card.problems.ensembles import integrate
from bench.card.problems.events import draw_lotka_volterra
from bench.workloads import references
from examples.make_inputs import Reals, tiling

COTANGENT = "cotangent"
"""The entry of an arm's `start` that weighs the result."""
RATES = ["birth", "predation", "death", "growth"]
COURSE_TIMES = np.linspace(0, 10, 200)
CHECKED_COURSES = 1024
LENGTHS = {"before": references.FEED, "after": references.FEED, "stub": references.STUB}
# The imaginary part of f(x + i h d) is h times the derivative along d, with no cancellation.
COMPLEX_STEP = 1e-30


@dataclass(frozen=True)
class Problem:
    start: Arrays
    result: str
    wrt: list[str]
    value_error: Callable[[Arrays], float]
    gradient_error: Callable[[Arrays], float]

    @property
    def samples(self) -> int:
        return len(self.start[COTANGENT])


def relative_error(found: Any, expected: Any) -> float:
    return float(np.max(abs(found - expected)) / np.max(abs(expected)))


def along_a_direction(start: Arrays, result: str, wrt: list[str], compute: Callable[..., Any]) -> Problem:
    """A gradient by many elements is checked along one random direction, in which each of them has a share.

    The error is over the gradient's norm, which is the usual size of such a derivative.
    """
    random = np.random.default_rng(1)
    direction = {name: random.standard_normal(start[name].shape) for name in wrt}
    moved = compute(**start | {name: start[name] + 1j * COMPLEX_STEP * direction[name] for name in wrt})
    cotangent = random.standard_normal(moved.shape)
    slope = np.vdot(cotangent, moved.imag) / COMPLEX_STEP

    def gradient_error(found: Arrays) -> float:
        along = sum(np.vdot(found[name], direction[name]) for name in wrt)
        return float(abs(along - slope) / np.sqrt(sum(np.vdot(found[name], found[name]) for name in wrt)))

    return Problem(
        start | {COTANGENT: cotangent},
        result,
        wrt,
        lambda found: relative_error(found[result], moved.real),
        gradient_error,
    )


def force(weights: Any, x: Any, v: Any) -> Any:
    return np.tanh(np.outer(x, weights[:, 0]) + np.outer(v, weights[:, 1]) + weights[:, 2]) @ weights[:, 3]


def draw_network(samples: int) -> Arrays:
    random = np.random.default_rng(0)
    weights = random.standard_normal((128, 4)) * [1, 1, 1, 128**-0.5]
    return {"weights": weights, "x": random.uniform(-2, 2, samples), "v": random.uniform(-2, 2, samples)}


def network(samples: int) -> Problem:
    return along_a_direction(draw_network(samples), "value", ["weights"], force)


def neural_ode(samples: int) -> Problem:
    def path(weights: Any, x: Reals, v: Reals) -> Any:
        def slope(_: float, state: Any) -> Any:
            x, v = np.split(state, 2)
            return np.concatenate([v, force(weights, x, v) - x])

        start = np.concatenate([x, v], dtype=complex)
        return integrate(slope, (0, 2), start, t_eval=np.linspace(0.2, 2, 10)).y[:samples]

    return along_a_direction(draw_network(samples), "path", ["weights"], path)


def layers(samples: int) -> Problem:
    def value(first: Any, second: Any, third: Any, x: Reals) -> Any:
        return np.tanh(np.tanh(x @ first.T) @ second.T) @ third.T

    random = np.random.default_rng(0)
    shapes = {"first": (16, 8), "second": (16, 16), "third": (8, 16)}
    weights = {name: random.standard_normal(shape) / np.sqrt(shape[1]) for name, shape in shapes.items()}
    return along_a_direction(weights | {"x": random.uniform(-1, 1, (samples, 8))}, "value", [*shapes], value)


def box(side: int) -> Problem:
    start = {name: np.asarray(value) for name, value in tiling(side, nside=side).items()}
    return along_a_direction(start, "value", ["box"], lambda **given: references.tiling(**given)["value"])


def lotka_volterra(samples: int) -> Problem:
    """Each sample has a gradient of its own. The first `CHECKED_COURSES` are checked, in all four rates."""
    start = draw_lotka_volterra(samples)
    cotangent = np.random.default_rng(1).standard_normal((samples, len(COURSE_TIMES)))
    rates = np.array([start[name][:CHECKED_COURSES] for name in RATES])
    birth, predation, death, growth = rates[:, None] + 1j * COMPLEX_STEP * np.eye(4)[..., None]

    def slope(_: float, state: Any) -> Any:
        prey, predators = state.reshape(2, *birth.shape)
        return np.ravel([prey * (birth - predation * predators), predators * (growth * prey - death)])

    solved = integrate(slope, (0, 10), np.ones(2 * birth.size, complex), t_eval=COURSE_TIMES)
    courses = solved.y.reshape(2, *birth.shape, -1)[0]
    course = courses[0].real
    gradients = (courses.imag * cotangent[:CHECKED_COURSES]).sum(axis=2) / COMPLEX_STEP

    def gradient_error(found: Arrays) -> float:
        errors = np.array([found[name][:CHECKED_COURSES] for name in RATES]) - gradients
        return float(np.sqrt(np.mean((errors**2).sum(axis=0) / (gradients**2).sum(axis=0))))

    return Problem(
        start | {COTANGENT: cotangent},
        "course",
        RATES,
        lambda found: relative_error(found["course"][:CHECKED_COURSES], course),
        gradient_error,
    )


def notch(samples: int) -> Problem:
    """The cotangent is complex, and the gradient is that of the real part of the weighted sum."""
    frequency = np.linspace(2e9, 8e9, samples)
    cotangent = np.random.default_rng(1).standard_normal((samples, 2)) @ [1, 1j]
    s21, slopes = references.resonator(frequency)["s21"], references.resonator_slopes(frequency)
    gradients = {name: (cotangent @ slopes[name]["s21"]).real for name in LENGTHS}
    lengths = {name: np.array(length) for name, length in LENGTHS.items()}
    return Problem(
        lengths | {"frequency": frequency, COTANGENT: cotangent},
        "s21",
        [*LENGTHS],
        lambda found: relative_error(found["s21"], s21),
        lambda found: float(np.max([relative_error(found[name], gradients[name]) for name in LENGTHS])),
    )
