"""Samples that turn stiff, as Python, the command and built modules show them."""

import json
import pickle
from pathlib import Path

import numpy as np
import pytest

import kernelc

RELAXATION = "model relax { param k = 1; state y = 1; y' = -k * (y - cos(t)) - sin(t); solve { t1 = 2 } }"
RATES = {"k": [1, 1e6, 2, 1e7, 1e8]}


@pytest.fixture(autouse=True)
def relax_file(in_scratch_folder):
    Path("relax.dsl").write_text(RELAXATION)


def check(out):
    np.testing.assert_allclose(out["y"], np.cos(2), rtol=1e-5)
    assert (out.report.stiff, out.report.status) == (3, {"ok": 5})
    return out["y"].tobytes()


def test_a_built_module_and_pickles_hold_the_stiff_method(command, stand_in, monkeypatch):
    model = kernelc.load("relax.dsl")
    expected = check(model.run(RATES, device="cpu"))
    assert check(pickle.loads(pickle.dumps(model)).run(RATES, device="cpu")) == expected

    command("build", "relax.dsl", "-o", ".", "--cuda", "sm_80")
    for variable in ("KERNELC_COMPILE_HELPER", "KERNELC_NVRTC", "KERNELC_CACHE_DIR"):
        monkeypatch.setenv(variable, "/no/such/place")
    built = pickle.loads(pickle.dumps(kernelc.load("relax.so")))
    assert check(built.run(RATES, device="cpu")) == expected
    check(built.run(RATES, device="cuda"))


def test_a_state_is_advanced_in_place_from_its_first_value():
    y = np.full(5, 3.0)
    model = kernelc.compile(
        "model m { param k; state x; state y; x' = k * (y - x); y' = -y; solve { t1 = 1 } }"
    )
    assert model.run(RATES | {"y": y}, out={"y": y}).report.stiff == 3
    np.testing.assert_allclose(y, 3 / np.e, rtol=1e-5)


def test_the_command_counts_them_and_a_folder_remembers(command):
    run = ["run", "relax.dsl", "--sweep", "k=1:1e7:4", "--device", "cpu"]
    assert "relax: 4 samples, all ok; 3 stiff\n" in command(*run)
    assert json.loads(command(*run, "--out", "results/", "--json"))["stiff"] == 3
    again = json.loads(command(*run, "--out", "results/", "--json", "--resume"))
    assert (again["resumed"], again["stiff"]) == (4, 3)
    assert json.loads(command("run", "relax.dsl", "--json"))["stiff"] == 0


def test_emit_shows_either_program(command):
    named = RELAXATION.replace("t1 = 2", "t1 = 2; method = rodas4")
    Path("named.dsl").write_text(named)
    stiff = command("emit", "relax.dsl", "--as", "cpp", "--stiff")
    assert stiff == command("emit", "named.dsl", "--as", "cpp") != command("emit", "relax.dsl", "--as", "cpp")
