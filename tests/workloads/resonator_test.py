import json

import numpy as np
import pytest
from numpy.testing import assert_allclose

from bench.workloads import references

FREQUENCIES = np.linspace(2e9, 8e9, 1001)


@pytest.mark.parametrize(
    ("precision", "dtype", "tolerance"), [("f64", np.complex128, 1e-11), ("f32", np.complex64, 3e-4)]
)
def test_the_sweep_matches_the_closed_form(kernelc, precision, dtype, tolerance):
    results = kernelc.run("resonator.dsl", {"frequency": FREQUENCIES}, "--precision", precision)
    for name, expected in references.resonator(FREQUENCIES).items():
        assert results[name].dtype == dtype
        assert_allclose(results[name], expected, rtol=0, atol=tolerance)


def test_the_values_that_qpdk_gives(kernelc):
    s21 = kernelc.run("resonator.dsl", {"frequency": 5e9})["s21"]
    assert_allclose(s21, 0.9623858003089483 - 0.27117911205091744j, rtol=0, atol=1e-11)

    dip = kernelc.run("resonator.dsl", {}, "--sweep", "frequency=7.38e9:7.39e9:10001")
    assert dip["frequency"][np.abs(dip["s21"]).argmin()] == pytest.approx(7.3836e9, abs=5e4)
    assert np.abs(dip["s21"]).min() == pytest.approx(0.00175, abs=5e-5)


def test_each_sample_may_have_its_own_geometry(kernelc):
    widths = np.linspace(5e-6, 20e-6, 13)
    expected = [references.resonator(np.array(6e9), width)["s21"] for width in widths]
    results = kernelc.run("resonator.dsl", {"frequency": 6e9, "width": widths})
    assert_allclose(results["s21"], expected, rtol=0, atol=1e-11)


def test_csv_has_both_parts_exactly_and_the_report_has_the_modulus(kernelc):
    s21 = kernelc.run("resonator.dsl", {"frequency": FREQUENCIES})["s21"]
    options = ("--in", "in.npz", "--keep", "s21", "--out", "out.csv", "--json")
    report = json.loads(kernelc.call("run", kernelc.examples / "resonator.dsl", *options).stdout)
    assert report["stats"]["s21"]["p50"] == pytest.approx(np.median(np.abs(s21)), rel=1e-15)

    header, *rows = (kernelc.folder / "out.csv").read_text().splitlines()
    assert header == "s21.re,s21.im,status"
    assert np.array_equal(np.loadtxt(rows, delimiter=",", usecols=(0, 1)) @ [1, 1j], s21)


@pytest.mark.parametrize("dtype", ["<c16", ">c16", "<c8"])
def test_complex_inputs_come_from_numpy_and_from_the_command_line(kernelc, dtype):
    source = "kernel scale {\n  array poles[n]: complex\n  param z: complex\n  param w: complex\n"
    file = kernelc.write(source + "  output value = sum(poles) * z + w\n}\n")
    poles, z = np.array([1 + 2j, -0.5j], dtype), np.array([3 - 1j, 2j, 0.25], dtype)
    results = kernelc.run(file, {"poles": poles, "z": z}, "--set", "w=1-2i")
    assert np.array_equal(results["value"], poles.sum() * z + (1 - 2j))
