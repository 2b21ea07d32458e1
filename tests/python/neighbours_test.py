"""kernelc in one process with other copies of what it uses: OpenMP, LLVM and SLEEF."""

import subprocess
import sys
from pathlib import Path

import pytest

# MKL's, from the package intel-openmp. It aborts if it meets LLVM's.
INTEL_OPENMP = Path(sys.prefix, "lib/libiomp5.so")

USE_INTEL_OPENMP = f"""
import ctypes
intel = ctypes.CDLL("{INTEL_OPENMP}", ctypes.RTLD_GLOBAL)
members = set()
body = ctypes.CFUNCTYPE(None, ctypes.c_void_p)(lambda _: members.add(intel.omp_get_thread_num()))
intel.GOMP_parallel(body, None, 3, 0)
assert members == {{0, 1, 2}}
"""
USE_NUMBA = """
import numba, numpy as np
@numba.njit(parallel=True)
def total(n):
    s = 0
    for i in numba.prange(n):
        s += i
    return s
assert total(1000) == 499500
"""
USE_KERNELC = """
import kernelc, numpy as np
out = kernelc.load("decay.dsl", cache=False).run(n=200_000, threads=2)
assert out.report.threads == 2 and np.allclose(out["x"], np.exp(-out["k"]), rtol=1e-9, atol=0)
"""


@pytest.mark.parametrize("is_first", [True, False], ids=["before", "after"])
@pytest.mark.parametrize("other", [USE_NUMBA, USE_INTEL_OPENMP], ids=["numba", "intel"])
def test_another_user_of_threads_works_in_the_same_process(python, other, is_first):
    if other is USE_INTEL_OPENMP and not INTEL_OPENMP.exists():
        pytest.skip("intel-openmp is not installed")
    first, second = (other, USE_KERNELC) if is_first else (USE_KERNELC, other)
    assert python("-c", first + second + first + "print('both')") == "both\n"


@pytest.mark.parametrize("count", ["2", "", "many"])
def test_a_run_leaves_the_environment_as_it_was(python, monkeypatch, count):
    monkeypatch.setenv("OMP_NUM_THREADS", count)
    look = "import subprocess; print(subprocess.check_output('env').hex())\n"
    before, after = python("-c", look + USE_KERNELC + look).split()
    assert sorted(bytes.fromhex(before).splitlines()) == sorted(bytes.fromhex(after).splitlines())


def test_openmp_binds_its_own_threads_but_not_the_caller(python, monkeypatch):
    monkeypatch.setenv("OMP_PROC_BIND", "true")
    look = "import os; print(sorted(os.sched_getaffinity(0)))\n"
    before, after = python("-c", look + USE_KERNELC + look).splitlines()
    assert before == after


def test_another_sleef_in_the_global_scope_is_not_taken_for_ours(python):
    Path("other.c").write_text("double Sleef_sin_u10(double x) { return x; }")
    subprocess.run(["cc", "-shared", "-fPIC", "other.c", "-o", "other.so"], check=True)
    script = """
import ctypes
ctypes.CDLL("./other.so", ctypes.RTLD_GLOBAL)
import kernelc, math
sine = kernelc.compile("kernel sine { param x = 0; output y = sin(x) }")
assert math.isclose(sine.run({"x": [1.0]})["y"][0], math.sin(1), rel_tol=1e-15)
"""
    assert python("-c", script) == ""


def test_a_library_may_run_a_model_while_it_is_being_loaded(python):
    plugin = (
        "extern void (*on_load)(void); __attribute__((constructor)) static void load(void) { on_load(); }"
    )
    for name, text in {"hook": "void (*on_load)(void);", "plugin": plugin}.items():
        Path(f"{name}.c").write_text(text)
        subprocess.run(["cc", "-shared", "-fPIC", f"{name}.c", "-o", f"{name}.so"], check=True)
    script = """
import ctypes, kernelc
model = kernelc.load("decay.dsl")
run = ctypes.CFUNCTYPE(None)(lambda: print(model.run(n=200_000, threads=2).report.threads))
hook = ctypes.c_void_p.in_dll(ctypes.CDLL("./hook.so", ctypes.RTLD_GLOBAL), "on_load")
hook.value = ctypes.cast(run, ctypes.c_void_p).value
ctypes.CDLL("./plugin.so")
"""
    assert python("-c", script) == "2\n"


@pytest.mark.parametrize(
    ("variable", "value"),
    [
        ("OMP_NUM_THREADS", ""),
        ("OMP_NUM_THREADS", "many"),
        ("OMP_THREAD_LIMIT", "1"),
        ("OMP_PROC_BIND", "true"),
        ("OMP_WAIT_POLICY", "passive"),
    ],
)
def test_openmp_settings_make_no_noise_and_do_not_slow_later_runs(python, monkeypatch, variable, value):
    monkeypatch.setenv(variable, value)
    script = """
import kernelc
first, second = (kernelc.load("decay.dsl").run(n=500_000).report.threads for _ in range(2))
assert second > 1 or first == 1
"""
    assert python("-c", script) == ""
