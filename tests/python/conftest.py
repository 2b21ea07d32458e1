import os
import subprocess
import sys

import pytest

import kernelc

DECAY = """
model decay {
  param k = uniform(0.5, 2)
  state x = 1
  x' = -k * x
  solve { t1 = 1; rtol = 1e-10; atol = 1e-12 }
}
"""


@pytest.fixture(scope="session", autouse=True)
def own_cache(tmp_path_factory):
    os.environ["KERNELC_CACHE_DIR"] = str(tmp_path_factory.mktemp("cache"))


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "decay.dsl").write_text(DECAY)


@pytest.fixture(scope="session")
def decay():
    """x = exp(-k t)"""
    return kernelc.compile(DECAY)


@pytest.fixture(scope="session")
def weigh():
    return kernelc.compile(
        "kernel weigh { param r[3]; param s = 1; output y = s * (r[0] + 10 * r[1] + 100 * r[2]) }"
    )


@pytest.fixture
def python():
    """Runs another interpreter, and gives what it printed."""

    def run(*arguments, status=0):
        done = subprocess.run([sys.executable, *arguments], capture_output=True, text=True, timeout=300)
        assert done.returncode == status, done.stderr
        return done.stdout + done.stderr

    return run


@pytest.fixture
def command(python):
    return lambda *arguments, status=0: python("-m", "kernelc", *arguments, status=status)


@pytest.fixture
def stand_in(monkeypatch):
    """Models that are made from now on have the stand-in of tests/stand_in as their GPU."""
    library = os.environ.get("KERNELC_STAND_IN")
    if not library:
        pytest.skip("the stand-in driver was not built")
    monkeypatch.setenv("KERNELC_CUDA_DRIVER", library)
    monkeypatch.setenv("KERNELC_NVRTC", library)
    return library
