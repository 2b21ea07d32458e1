"""The orbits of examples/kepler.dsl, and their closed form."""

from dataclasses import dataclass

import numpy as np

from bench.card.arms.fehlberg import END, TOLERANCE
from bench.card.arms.interface import Arrays
from bench.card.problems.accuracy import require
from examples.make_inputs import Reals

FLOP_IN_AN_ATTEMPT = 1106
# The state, the time, the step and two 32-bit counts.
LEAST_BYTES_A_SAMPLE = 72


@dataclass(frozen=True)
class Orbits:
    eccentricity: Reals
    start: Arrays
    last_position: Reals

    def errors(self, results: Arrays) -> Reals:
        return np.asarray(np.linalg.norm(results["r"] - self.last_position, axis=1))

    def check_bound(self, results: Arrays) -> float:
        """For Fehlberg's pair at the model's tolerance; bench/kepler_orbit.cpp explains the bound."""
        speed = np.sqrt((1 + self.eccentricity) / (1 - self.eccentricity))
        step_error = TOLERANCE * (1 + speed)
        return require(self.errors(results), results["accepted"] * step_error * (1 + 3 * END * speed))


def oriented(x: Reals, y: Reals, angles: Reals) -> Reals:
    """Turns points of the plane z = 0 about the z axis, then the x axis, then the z axis."""
    cos, sin = np.cos(angles), np.sin(angles)
    x, y = cos[0] * x - sin[0] * y, sin[0] * x + cos[0] * y
    y, z = cos[1] * y, sin[1] * y
    return np.column_stack([cos[2] * x - sin[2] * y, sin[2] * x + cos[2] * y, z])


def eccentric_anomaly(e: Reals, t: float) -> Reals:
    # Newton's method converges from pi for any mean anomaly in [0, 2 pi].
    anomaly = np.full_like(e, np.pi)
    for _ in range(20):
        anomaly -= (anomaly - e * np.sin(anomaly) - t % (2 * np.pi)) / (1 - e * np.cos(anomaly))
    return anomaly


def draw_orbits(count: int) -> Orbits:
    """A smaller ensemble is the start of a larger one."""
    draws = np.random.default_rng(0).random((count, 4)).T
    e = 0.9 * draws[0]
    angles = np.array([2 * np.pi * draws[1], np.arccos(2 * draws[2] - 1), 2 * np.pi * draws[3]])
    start = {"r": oriented(1 - e, 0 * e, angles), "v": oriented(0 * e, np.sqrt((1 + e) / (1 - e)), angles)}
    anomaly = eccentric_anomaly(e, END)
    return Orbits(e, start, oriented(np.cos(anomaly) - e, np.sqrt(1 - e * e) * np.sin(anomaly), angles))
