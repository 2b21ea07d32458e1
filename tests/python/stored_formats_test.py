"""Files that earlier releases stored. If one no longer works, mend the reader and leave the file."""

import pickle
import platform
from pathlib import Path

import numpy as np
import pytest

import kernelc

FORMAT_1 = Path(__file__).resolve().parent / "format_1"


def check_dosed(model):
    inputs = {"knots": [0, 1, 3], "box": [4, 5, 7], "doses": np.arange(50)}
    for mode in ("graph", "compacted", "reordered", "persistent"):
        out = model.run(inputs, mode=mode, device="cpu")
        k = out["k"]
        np.testing.assert_allclose(out["x"], np.exp(-k) + np.arange(50) * np.exp(-k / 2), rtol=1e-9)
        np.testing.assert_allclose(out["wave"], np.exp(1j * k), rtol=1e-15)
        np.testing.assert_allclose(out["fitted"], 2 * k + 5, rtol=1e-14)
        np.testing.assert_array_equal(out["is_fast"], k > 1)
        assert out.report.steps == out["accepted"].sum() + out["rejected"].sum()
    with pytest.raises(kernelc.Error, match="increase"):
        model.run(inputs | {"knots": [0, 3, 1]})


@pytest.mark.skipif(platform.machine() != "x86_64", reason="the module is for x86-64")
@pytest.mark.parametrize("isa", [None, "sse2"])
def test_a_module_of_format_1(isa):
    check_dosed(kernelc.load(FORMAT_1 / "dosed.so", isa=isa))


def test_a_pickle_of_format_1():
    check_dosed(pickle.loads((FORMAT_1 / "dosed.pickle").read_bytes()))
