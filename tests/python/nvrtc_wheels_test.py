"""NVIDIA's wheels are found anywhere on Python's path. scripts/check-wheel tries the real ones."""

import os
from pathlib import Path

import pytest


@pytest.mark.parametrize("place", ["nvidia/cuda_nvrtc/lib/libnvrtc.so.12", "nvidia/cu13/lib/libnvrtc.so.13"])
def test_the_package_and_the_command_find(place, stand_in, python, command, monkeypatch):
    site = Path("other packages").resolve()
    library = site / place
    library.parent.mkdir(parents=True)
    library.write_bytes(Path(stand_in).read_bytes())
    monkeypatch.delenv("KERNELC_NVRTC")
    monkeypatch.setenv("KERNELC_CUDA_DRIVER", "no GPU")
    monkeypatch.setenv("PYTHONPATH", f"{site}:{os.environ['PYTHONPATH']}")
    assert str(library) in python("-c", "import kernelc; print(kernelc.info())")
    assert str(library) in command("info")


def test_the_command_does_not_wait_for_numpy(python):
    script = "import sys, _kernelc_launcher; assert 'numpy' not in sys.modules"
    assert python("-c", script) == ""
