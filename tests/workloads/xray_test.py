import numpy as np
import pytest
from numpy.testing import assert_allclose

from bench.workloads import references
from bench.workloads.xray_tables import made_up_tables, read_table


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
