"""What the example kernels should give, in plain Python, NumPy and SciPy. Tests use these too."""

import math
from typing import Any

import numpy as np
from scipy.interpolate import PchipInterpolator
from scipy.ndimage import map_coordinates
from scipy.spatial.transform import Rotation
from scipy.special import ellipk

from examples.make_inputs import Reals

Results = dict[str, Any]

OVERLAP_TOLERANCE = 1e-6

ELECTRON_RADIUS = 2.8179403227e-15
AVOGADRO = 6.02214199e23
LIGHT = 299792458
HC = 6.626068e-34 * LIGHT / 1.60217646e-19
SILICA_UNITS_PER_CUBIC_METRE = 1e6 * 2.2 * AVOGADRO / (28.085 + 2 * 15.999)

FEED = 500e-6
STUB = 4000e-6
COUPLING = 20e-15


def rotate(point: Reals, axis: Reals, angle: float) -> Results:
    length = np.linalg.norm(axis)
    return {"turned": point if length < 1e-9 else Rotation.from_rotvec(axis / length * angle).apply(point)}


def first_overlap(position: Reals, radius: float, centres: Reals, radii: Reals) -> float:
    overlaps = 1 - np.linalg.norm(centres - position, axis=1) / (radius + radii)
    hits = overlaps[overlaps > OVERLAP_TOLERANCE]
    return float(hits[0] if hits.size else overlaps[overlaps >= 0].max(initial=-np.inf))


def candidates(centres: Reals, radii: Reals, position: Reals, radius: float) -> Results:
    return {"overlap": np.array([first_overlap(p, radius, centres, radii) for p in position])}


def clusters(centres: Reals, radii: Reals, moving: Reals, moving_radii: Reals) -> Results:
    worst = 0.0
    for position, radius in zip(moving, moving_radii, strict=True):
        worst = max(worst, first_overlap(position, radius, centres, radii))
        if worst > OVERLAP_TOLERANCE:
            break
    return {"overlap": np.array([worst])}


def tiling(box: Reals, direction: Reals, radius: float) -> Results:
    return {"value": map_coordinates(box, (radius * direction).T, order=3, mode="grid-wrap")}


def xray(first: Reals, second: Reals, energy: Reals) -> Results:
    ev = 1000 * energy

    def factor(column: int, derivative: int = 0) -> Any:
        return sum(
            atoms * PchipInterpolator(table[:, 0], table[:, column], extrapolate=False)(ev, derivative)
            for atoms, table in ((1, first), (2, second))
        )

    wavelength = HC / ev
    scale = ELECTRON_RADIUS * SILICA_UNITS_PER_CUBIC_METRE * wavelength**2 / (2 * np.pi)
    delta, beta = scale * factor(1), scale * factor(2)
    return {
        "delta": delta,
        "beta": beta,
        "critical_angle": np.degrees(np.sqrt(np.maximum(2 * delta, 0))),
        "attenuation_length": 100 * wavelength / (4 * np.pi * np.maximum(beta, 1e-30)),
        "delta_by_energy": 1000 * scale * factor(1, derivative=1) - 2 * delta / energy,
    }


def propagation_per_hertz(width: float = 10e-6) -> complex:
    """Of a coplanar waveguide with the example's other dimensions."""
    gap, metal, substrate, permittivity, loss = 6e-6, 0.2e-6, 500e-6, 11.45, 2.7e-6

    def elliptic_ratio(k: float) -> float:
        return float(ellipk(k**2) / ellipk(1 - k**2))

    span = width + 2 * gap
    below = math.sinh(math.pi * width / (4 * substrate)) / math.sinh(math.pi * span / (4 * substrate))
    filling = elliptic_ratio(below) / (2 * (elliptic_ratio(width / span) + 0.7 * metal / gap))
    index = math.sqrt(1 + (permittivity - 1) * filling)
    return math.pi / LIGHT * complex(permittivity * filling * loss / index, 2 * index)


def resonator(frequency: Reals, width: float = 10e-6) -> Results:
    gamma = propagation_per_hertz(width) * frequency
    branch = 1 / (2j * np.pi * frequency * COUPLING * 50) + np.tanh(gamma * STUB)
    feeds = np.exp(-2 * gamma * FEED)
    return {"s21": feeds * 2 * branch / (2 * branch + 1), "s11": -feeds / (2 * branch + 1)}


def resonator_slopes(frequency: Reals) -> dict[str, Results]:
    """Of each result, by the lengths of the feed before the tee, of that after it, and of the stub."""
    gamma = propagation_per_hertz() * frequency
    s21, s11 = resonator(frequency).values()
    # s21 - s11 does not depend on the stub, so both have the same slope.
    by_stub = 2 * s11**2 * np.exp(2 * gamma * FEED) * gamma / np.cosh(gamma * STUB) ** 2
    return {
        "before": {"s21": -gamma * s21, "s11": -2 * gamma * s11},
        "after": {"s21": -gamma * s21, "s11": 0 * s11},
        "stub": {"s21": by_stub, "s11": by_stub},
    }
