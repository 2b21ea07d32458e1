"""X-ray optical constants, beside NumPy with SciPy. Neither arm is asked for the example's derivative."""

from collections.abc import Iterator
from functools import partial

import numpy as np
from scipy.interpolate import PchipInterpolator

from bench.card.settings import Settings
from bench.workloads import references
from bench.workloads.arms import Comparison, Reference, compare, kernelc_arm, python_arm
from bench.workloads.references import ELECTRON_RADIUS, HC, SILICA_UNITS_PER_CUBIC_METRE, Results
from bench.workloads.xray_tables import made_up_tables, read_table
from examples.make_inputs import Reals


def optical_constants(first: PchipInterpolator, second: PchipInterpolator, energy: Reals) -> Results:
    """Each interpolator gives f1 and f2 from one search, already multiplied by its number of atoms."""
    ev = 1000 * energy
    wavelength = HC / ev
    factors = first(ev)
    factors += second(ev)
    scale = ELECTRON_RADIUS * SILICA_UNITS_PER_CUBIC_METRE / (2 * np.pi) * wavelength**2
    delta, beta = scale * factors[:, 0], scale * factors[:, 1]
    return {
        "delta": delta,
        "beta": beta,
        "critical_angle": np.sqrt(np.maximum(delta, 0)) * (2**0.5 * 180 / np.pi),
        "attenuation_length": 100 / (4 * np.pi) * wavelength / np.maximum(beta, 1e-30),
    }


def xray(settings: Settings) -> Iterator[Comparison]:
    first, second = map(read_table, settings.xray_tables) if settings.xray_tables else made_up_tables()
    of_first, of_second = (
        PchipInterpolator(table[:, 0], atoms * table[:, 1:], extrapolate=False)
        for atoms, table in ((1, first), (2, second))
    )
    for size in settings.sizes([500, 5000], quick=5000):
        energy = np.linspace(1, 30, size)
        expected = references.xray(first, second, energy)
        del expected["delta_by_energy"]
        call = partial(optical_constants, of_first, of_second, energy)
        peer = python_arm("NumPy and SciPy", call, dict, 5 if size == 5000 else None)
        inputs = {"first": first, "second": second, "energy": energy}
        with kernelc_arm(settings, "xray.dsl", inputs, "--keep", ",".join(expected)) as kernelc:
            reference = Reference(expected, absolute=0, relative=1e-12)
            yield from compare(settings, f"X-ray, {size:,} energies", kernelc, [peer], reference)
