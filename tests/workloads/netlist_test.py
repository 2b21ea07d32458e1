import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.linalg import block_diag

from bench.workloads import references
from kernelc import load

FREQUENCIES = np.linspace(2e9, 8e9, 1001)
# Three ports, and three loops: a capacitor closes one, a tee the next, and a line the last.
RING = [
    ("tee", 0, [0, 3, 4]),
    ("line", 0.011, [3, 5]),
    ("tee", 0, [5, 6, 7]),
    ("inductor", 2e-9, [4, 8]),
    ("tee", 0, [8, 9, 10]),
    ("capacitor", 1e-12, [7, 10]),
    ("resistor", 30, [6, 11]),
    ("tee", 0, [9, 12, 11]),
    ("tee", 0, [12, 13, 1]),
    ("tee", 0, [13, 2, 14]),
    ("tee", 0, [14, 15, 16]),
    ("tee", 0, [15, 17, 18]),
    ("line", 0.004, [16, 17]),
    ("open", 0, [18]),
]


@pytest.fixture(autouse=True)
def own_cache(module_cache, monkeypatch):
    monkeypatch.setenv("KERNELC_CACHE_DIR", str(module_cache))


def test_the_notch_has_the_closed_form_and_the_values_that_qpdk_gives(kernelc):
    dip = np.linspace(7.38e9, 7.39e9, 1001)
    frequency = np.concatenate([[5e9], FREQUENCIES, dip])
    results = kernelc.run("notch.dsl", {"frequency": frequency})
    for name, expected in references.resonator(frequency).items():
        assert_allclose(results[name], expected, rtol=0, atol=1e-11)
    assert_allclose(results["s21"][0], 0.9623858003089483 - 0.27117911205091744j, rtol=0, atol=1e-11)
    assert frequency[abs(results["s21"]).argmin()] == pytest.approx(7.3836e9, abs=5e4)
    assert abs(results["s21"]).min() == pytest.approx(0.00175, abs=5e-5)


def test_the_gradients_by_its_lengths_are_those_of_the_closed_form(kernelc, random):
    slopes = references.resonator_slopes(FREQUENCIES)
    cotangents = {name: random.standard_normal((len(FREQUENCIES), 2)) @ [1, 1j] for name in ("s21", "s11")}
    found = load(kernelc.examples / "notch.dsl").vjp({"frequency": FREQUENCIES}, cotangents, list(slopes))
    for length, slope in slopes.items():
        terms = sum(cotangents[name] * slope[name] for name in cotangents).real
        assert found[length] == pytest.approx(terms.sum(), rel=0, abs=1e-11 * abs(terms).sum())


def matrix_of(kind, value, omega):
    if kind == "tee":
        return 2 / 3 - np.eye(3)
    if kind == "open":
        return np.ones((1, 1))
    if kind == "line":
        return np.exp(-1e-8j * omega * value) * (1 - np.eye(2))
    z = {"resistor": value, "inductor": 1j * omega * value, "capacitor": 1 / (1j * omega * value)}[kind]
    return np.array([[z, 100], [100, z]]) / (z + 100)


def solved_at_once(parts, omega):
    """All the waves from one linear system."""
    s = block_diag(*(matrix_of(kind, value, omega) for kind, value, _ in parts))
    wires = np.concatenate([ends for *_, ends in parts])
    joined = (wires[:, None] == wires) - np.eye(len(wires))
    fed = wires[:, None] == np.arange(3)
    return fed.T @ np.linalg.solve(np.eye(len(wires)) - s @ joined, s @ fed)


def test_a_netlist_with_loops_needs_no_new_formulas(kernelc):
    rows = ", ".join(f"[{kind}, {str([*ends, -1, -1][:3])[1:]}" for kind, _, ends in RING)
    file = kernelc.write(f"""import "{kernelc.examples / "microwave.dsl"}"
        kernel ring {{
          param omega
          output s = scattering([{rows}], {[value for _, value, _ in RING]}, omega, 1e-8i * omega)
        }}""")
    omegas = 2 * np.pi * FREQUENCIES[::50]
    expected = [solved_at_once(RING, omega) for omega in omegas]
    assert_allclose(load(file).run({"omega": omegas})["s"], expected, rtol=0, atol=1e-12)
