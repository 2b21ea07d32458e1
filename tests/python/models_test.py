import pickle
import subprocess
import warnings
from pathlib import Path

import numpy as np
import pytest

import kernelc


def test_a_run_gives_the_commands_bits(command):
    command(
        "run", "decay.dsl", "-n", "9", "--seed", "5", "--first", "3", "--device", "cpu", "--out", "out.npz"
    )
    results = kernelc.load(Path("decay.dsl")).run(
        n=9.0, seed=5, first=3, device="cpu", mode="reordered", threads=1
    )
    with np.load("out.npz") as expected:
        assert list(results) == list(expected)
        for name, values in results.items():
            np.testing.assert_array_equal(values, expected[name], strict=True)
    report = results.report
    assert (report.samples, report.status, report.device, report.mode) == (9, {"ok": 9}, "cpu", "reordered")
    assert report.steps == results["accepted"].sum() + results["rejected"].sum()
    assert command("--version").split()[1] == kernelc.__version__


def test_a_model_lists_its_inputs_and_results():
    model = kernelc.compile("kernel k { array a[n, 3]; param on: bool = true; output y = [n, 2.5] }")
    assert model.inputs["a"] == kernelc.Variable("a", "", np.dtype(float), (None, 3), True, True)
    assert model.inputs["on"] == kernelc.Variable("on", "", np.dtype(bool), (), False, False)
    assert model.results["y"].shape == (2,)
    assert (model.name, model.precision) == ("k", "f64")


def test_a_compile_error_carries_its_diagnostics():
    Path("bad.dsl").write_text("kernel k {\n  param speed\n  output y = sped\n  output z = nope }")
    with pytest.raises(kernelc.CompileError, match="hint:") as caught:
        kernelc.load("bad.dsl")
    found = pickle.loads(pickle.dumps(caught.value)).diagnostics
    assert [(each.file, each.line, each.column, each.code) for each in found] == [
        ("bad.dsl", 3, 14, "unknown-name"),
        ("bad.dsl", 4, 14, "unknown-name"),
    ]
    assert "`sped`" in found[0].message


def test_a_file_that_is_not_text_is_an_error_too():
    Path("bad.dsl").write_bytes(b"kernel \xff { }")
    with pytest.raises(kernelc.CompileError):
        kernelc.load("bad.dsl")


def test_the_compilers_warnings_are_pythons():
    with pytest.warns(kernelc.ModelWarning, match="not cached"):
        kernelc.load("decay.dsl", cache="decay.dsl/impossible")


def test_failed_samples_get_a_warning_and_others_do_not(decay):
    k = np.ones(3)
    prepared = decay.prepare({"k": k})
    with warnings.catch_warnings(action="error"):
        assert prepared.run().report.failed == 0
    k[1] = np.nan
    with pytest.warns(
        kernelc.FailedSamplesWarning, match=r"1 of 3 samples failed \(1 non_finite\)"
    ) as caught:
        assert prepared.run().report.status == {"ok": 2, "non_finite": 1}
    assert caught[0].filename == __file__


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"k": 1}, TypeError, "Inputs go in a dict"),
        ({"n": 2.5}, TypeError, "integer"),
        ({"n": -1}, kernelc.Error, "`n` must be from 0"),
        ({"seed": 2**64}, kernelc.Error, "`seed` must be"),
        ({"threads": 0}, kernelc.Error, "`threads` must be"),
        ({"mode": "fast"}, kernelc.Error, "one of auto, graph"),
        ({"keep": ["xx"]}, kernelc.Error, "did you mean `x`"),
        ({"inputs": {"k": [1, 2]}, "n": 3}, kernelc.Error, "`k` has 2 samples"),
        ({"inputs": [1, 2]}, TypeError, "a dict, a DataFrame or a path"),
    ],
)
def test_wrong_options_are_refused(decay, options, error, message):
    with pytest.raises(error, match=message):
        decay.run(**options)


def test_a_pickle_needs_none_of_the_files(python):
    Path("rate.dsl").write_text("const rate = 3.5")
    Path("m.dsl").write_text('import "rate.dsl"\nkernel a { output y = 0 }\nkernel b { output y = rate }')
    model = kernelc.load("m.dsl", name="b", precision="f32")
    Path("m.dsl").unlink()
    Path("rate.dsl").write_text("const rate = 4")
    Path("saved").write_bytes(pickle.dumps((model, model.run())))
    script = "import pickle; m, out = pickle.load(open('saved', 'rb'))\n"
    script += "print(repr(m.run()['y']), out.report.status)"
    assert python("-c", script) == "array([3.5], dtype=float32) {'ok': 1}\n"


def test_the_package_exports_nothing_but_the_c_api():
    maps = Path("/proc/self/maps").read_text()
    ours = {word for word in maps.split() if "/libkernelc.so" in word or "/kernelc/_native." in word}
    assert len(ours) == 2
    for library in ours:
        symbols = subprocess.check_output(["nm", "-D", "--defined-only", "-j", library], text=True).split()
        assert not [symbol for symbol in symbols if "llvm" in symbol.lower()]
        assert "libLLVM" not in subprocess.check_output(["ldd", library], text=True)
        assert "_native" in library or all(symbol.startswith("kernelc_") for symbol in symbols)
