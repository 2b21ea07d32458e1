import json
import os
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
MODELS = {
    "decay.dsl": """
model decay {
  param k = uniform(0.5, 2)
  state x = 1
  x' = -k * x
  solve { t1 = 1; rtol = 1e-10; atol = 1e-12 }
}""",
    "sum.dsl": """
kernel sum {
  param a = uniform(0, 1)
  param b = 0
  param r[3] = 0
  output y = a + 10 * b + r[2]
}""",
}


class Program:
    """Runs the real program in a scratch folder. A command is one string, or a list of its words."""

    examples = ROOT / "examples"

    def __init__(self):
        self.path = Path(os.environ.get("KERNELC", ROOT / "build/bin/kernelc")).resolve()

    def start(self, command, ranks=None, wrapper=(), verb="run", **options):
        """`wrapper` is a command that starts each rank."""
        words = [*wrapper, self.path, verb, *(command.split() if isinstance(command, str) else command)]
        if ranks is not None:
            local = "--oversubscribe --bind-to none --mca btl self,tcp --mca btl_tcp_if_include lo"
            words = ["mpirun", *local.split(), "--mca", "oob_tcp_if_include", "lo", "-n", str(ranks), *words]
        return subprocess.Popen(
            words, stdout=subprocess.PIPE, stderr=subprocess.PIPE, errors="replace", **options
        )

    def run(self, command, status=0, **options):
        with self.start(command, **options) as process:
            out, err = process.communicate(timeout=600)
        assert process.returncode == status, err
        return subprocess.CompletedProcess(command, status, out, err)

    def report(self, command, **options):
        return json.loads(self.run(command + " --json", **options).stdout)

    def refusal(self, command, status=1, **options):
        done = self.run(command, status, **options)
        assert done.stdout == ""
        return done.stderr


@pytest.fixture(scope="session")
def module_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture
def kernelc(tmp_path, module_cache, monkeypatch):
    program = Program()
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("KERNELC_CACHE_DIR", str(module_cache))
    monkeypatch.setenv("KERNELC_CUDA_DRIVER", "no GPU")
    for name, source in MODELS.items():
        Path(name).write_text(source)
    return program


@pytest.fixture
def files_in():
    return lambda folder: {file.name: file.read_bytes() for file in Path(folder).iterdir()}


@pytest.fixture
def _mpi(kernelc, monkeypatch):
    if not shutil.which("mpirun") or not kernelc.path.with_name("kernelc-mpi.so").exists():
        pytest.skip("the MPI component was not built")
    monkeypatch.setenv("OMPI_ALLOW_RUN_AS_ROOT", "1")
    monkeypatch.setenv("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1")


@pytest.fixture
def _stand_in(kernelc, monkeypatch):
    """The stand-in of tests/stand_in is the GPU."""
    library = os.environ.get("KERNELC_STAND_IN")
    if not library:
        pytest.skip("the stand-in driver was not built")
    monkeypatch.setenv("KERNELC_CUDA_DRIVER", library)
    monkeypatch.setenv("KERNELC_NVRTC", library)
