import json
import os
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
PROGRAM = Path(os.environ.get("KERNELC", ROOT / "build/bin/kernelc")).resolve()


class Program:
    """Any command of the real program, in a scratch folder with a cache of its own."""

    path = PROGRAM
    root = ROOT
    is_sanitized = "ASAN_OPTIONS" in os.environ

    def start(self, command, before="", **options):
        """`before` is a line of shell for the same process, such as a `ulimit`."""
        streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "errors": "replace"}
        return subprocess.Popen(
            ["bash", "-ec", f'{before}\nexec "$0" {command}', self.path], **streams | options
        )

    def __call__(self, command, status=0, **options):
        with self.start(command, **options) as process:
            out, err = process.communicate(timeout=800)
        assert process.returncode == status, err
        return subprocess.CompletedProcess(command, status, out, err)

    def report(self, command, **options):
        return json.loads(self(f"run {command} --json", **options).stdout)

    def means(self, command, **options):
        return {name: values["mean"] for name, values in self.report(command, **options)["stats"].items()}


@pytest.fixture
def kernelc(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("KERNELC_CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setenv("KERNELC_CUDA_DRIVER", "no GPU")
    Path("twice.dsl").write_text("kernel twice { param x = 21; param u = uniform(0, 1); output y = 2 * x }")
    return Program()
