import os
import subprocess
from pathlib import Path

import numpy as np
import pytest

ROOT = Path(__file__).resolve().parents[2]
MODES = ("graph", "compacted", "reordered", "persistent")


class Program:
    """Runs the real program on the CPU, in a scratch folder."""

    examples = ROOT / "examples"

    def __init__(self, folder, cache):
        self.folder = folder
        self._path = Path(os.environ.get("KERNELC", ROOT / "build/bin/kernelc")).resolve()
        self._environment = {**os.environ, "KERNELC_CACHE_DIR": str(cache)}

    def call(self, *arguments, exit_status=0):
        done = subprocess.run(
            [self._path, *arguments, "--device", "cpu"],
            cwd=self.folder,
            env=self._environment,
            capture_output=True,
            text=True,
        )
        assert done.returncode == exit_status, done.stderr
        return done

    def write(self, source):
        path = self.folder / "kernel.dsl"
        path.write_text(source)
        return path

    def run(self, file, inputs, *options, exit_status=0):
        """The results, which must have the same bits in every mode. A bare name is an example's."""
        np.savez(self.folder / "in.npz", **inputs)
        by_mode = []
        for mode in MODES:
            files = ("--in", "in.npz") if inputs else ()
            arguments = (self.examples / file, *files, *options, "--mode", mode, "--out", "out.npz")
            self.call("run", *arguments, exit_status=exit_status)
            with np.load(self.folder / "out.npz") as results:
                by_mode.append(dict(results))
        for mode, results in zip(MODES, by_mode, strict=True):
            assert results.keys() == by_mode[0].keys()
            for name, values in results.items():
                np.testing.assert_array_equal(values, by_mode[0][name], err_msg=f"{name} in mode {mode}")
        return by_mode[0]


@pytest.fixture(scope="session")
def module_cache(tmp_path_factory):
    return tmp_path_factory.mktemp("cache")


@pytest.fixture
def kernelc(tmp_path, module_cache):
    return Program(tmp_path, module_cache)


@pytest.fixture
def random():
    return np.random.default_rng(1)
