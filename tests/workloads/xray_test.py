import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.interpolate import PchipInterpolator

from bench.workloads import references
from bench.workloads.xray_tables import made_up_table, made_up_tables, read_table


def check(results, tables, energy):
    expected = references.xray(*tables, energy)
    slope = expected.pop("delta_by_energy")
    for name, values in expected.items():
        assert_allclose(results[name], values, rtol=1e-12, err_msg=name)
    # The derivative is a difference that passes through 0, so its error is relative to its terms.
    terms = np.abs(slope) + 2 * np.abs(expected["delta"] / energy)
    assert_allclose(results["delta_by_energy"] / terms, slope / terms, rtol=0, atol=1e-12)


def test_the_example_tables_match_scipy(kernelc):
    files = [kernelc.examples / "xray_heavy.csv", kernelc.examples / "xray_light.csv"]
    options = ("--set", f"first=@{files[0]}", "--set", f"second=@{files[1]}")
    results = kernelc.run("xray.dsl", {}, *options, "--sweep", "energy=0.03:30:1001:log")
    assert np.isfinite(results["delta"]).all()
    check(results, [read_table(file) for file in files], results["energy"])


def test_long_uneven_tables_match_scipy_at_their_knots_too(kernelc):
    first, second = made_up_tables()
    energy = np.concatenate([np.linspace(1, 30, 5000), first[1:-1, 0] / 1000, second[1:-1, 0] / 1000])
    results = kernelc.run("xray.dsl", {"first": first, "second": second, "energy": energy})
    check(results, (first, second), energy)


@pytest.mark.parametrize("energy", [0.001, 31])
def test_energies_beyond_the_tables_give_nan(kernelc, energy):
    first, second = made_up_tables()
    results = kernelc.run("xray.dsl", {"first": first, "second": second, "energy": energy})
    for name in ("delta", "beta", "critical_angle", "attenuation_length"):
        assert np.isnan(results[name]).all()


def test_each_material_has_the_constants_of_its_own_elements(kernelc, random):
    tables = {z: made_up_table(z, [9.0 * z**2], 30 + z) for z in (3, 8, 14, 26, 29)}
    factors = np.vstack([np.insert(table, 0, z, axis=1) for z, table in tables.items()])
    # At and beside each knot, since a material picks only the knots near its energy.
    energy = (factors[:, 1, None] * [1 - 1e-15, 1, 1 + 1e-15, 1.03]).ravel() / 1000
    elements = [random.permutation(list(tables))[: random.integers(1, 6)] for _ in energy]
    atoms = [random.uniform(0.5, 4, len(each)) for each in elements]
    density = random.uniform(1, 9, len(energy))
    inputs = {"factors": factors, "energy": energy, "density": density, "n": list(map(len, elements))}
    inputs |= {"Z": np.concatenate(elements), "atoms": np.concatenate(atoms)}
    results = kernelc.run("materials.dsl", inputs | {"weight": 2.1 * inputs["Z"]})

    ev = 1000 * energy
    curves = {
        z: PchipInterpolator(table[:, 0], table[:, 1:], extrapolate=False) for z, table in tables.items()
    }
    per_gram = [
        counts @ [curves[z](at) for z in each] / (counts @ (2.1 * each))
        for each, counts, at in zip(elements, atoms, ev, strict=True)
    ]
    scale = references.ELECTRON_RADIUS * references.AVOGADRO * 1e6 * density * (references.HC / ev) ** 2
    delta, beta = np.transpose(per_gram) * scale / (2 * np.pi)
    assert 0 < np.isnan(delta).sum() < 20
    assert_allclose(results["delta"], delta, rtol=1e-12)
    assert_allclose(results["beta"], beta, rtol=1e-12)


def test_an_element_without_a_table_fails_its_material(kernelc):
    factors = np.insert(made_up_tables()[1], 0, 8, axis=1)
    inputs = {"factors": factors, "n": [1, 1, 1], "Z": [7, 8, 9], "atoms": [1, 1, 1], "weight": [14, 16, 19]}
    results = kernelc.run("materials.dsl", inputs | {"density": 1, "energy": 8}, exit_status=3)
    assert results["status"].tolist() == [6, 0, 6]
