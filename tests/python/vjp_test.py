"""Gradients from Python, the command line and built modules, against closed forms."""

import pickle

import numpy as np
import pandas as pd
import pytest

import kernelc

K = np.array([0.5, 1, 2])
ROWS = "kernel rows { param x[n]; param a = 2; output y = a * x^2 }"


def test_saved_states_and_lets():
    model = kernelc.compile(
        "model m { param k; state x = 1; x' = -k * x; let flux = k * x\n"
        "solve { rtol = 1e-10; atol = 1e-12 } }"
    )
    t = np.array([0.5, 2])
    x = np.exp(-np.outer(K, t))
    found = model.vjp({"k": K}, {"x": 1, "flux": np.ones((3, 2), np.float32)}, ["k", "x"], times=t)
    assert list(found) == ["k", "x"]
    np.testing.assert_allclose(found["k"], (x * (1 - t - np.outer(K, t))).sum(axis=1), rtol=1e-7)
    np.testing.assert_allclose(found["x"], (x * (1 + K[:, None])).sum(), rtol=1e-7)


def test_draws_sweeps_tables_and_room(decay):
    drawn = decay.run(n=5, seed=3)
    assert decay.vjp({}, {"x": 1}, "k", n=5, seed=3)["k"] == pytest.approx(-drawn["x"].sum())
    swept = decay.vjp({}, {"x": 1}, "k", sweep={"k": K}, repeat=2)
    np.testing.assert_allclose(swept["k"], -np.exp(-K).repeat(2), rtol=1e-7)
    room = np.empty(3)
    assert decay.vjp(pd.DataFrame({"k": K}), {"x": [1, 0, 2]}, "k", out={"k": room})["k"] is room
    np.testing.assert_allclose(room, -np.exp(-K) * [1, 0, 2], rtol=1e-7)


def test_the_results_can_come_too(decay):
    found = decay.vjp({"k": K}, {"x": 1}, "k", keep="x", times=[1, 0.5])
    np.testing.assert_allclose(found["result.x"], np.exp(-np.outer(K, [1, 0.5])), rtol=1e-7)
    with pytest.raises(kernelc.Error, match="`k` has none"):
        decay.vjp({"k": K}, {"x": 1}, "k", keep="k")


def test_rows_of_each_samples_own():
    model = kernelc.compile(ROWS)
    inputs = {"x": [[1, 2], [], [3]]}
    padded = model.run(inputs)["y"]
    for cotangent in (padded, [[2, 8], [], [18]], [2, 8, 18]):
        found = model.vjp(inputs, {"y": cotangent}, ["x", "a"])
        assert [list(each) for each in found["x"]] == [[8, 64], [], [216]]
        assert found["a"] == 2 + 32 + 162
    with pytest.raises(kernelc.Error, match="3 samples of up to 2 rows"):
        model.vjp(inputs, {"y": np.ones((2, 2))}, "a")


def test_a_failed_sample_is_noticed(decay):
    inputs = {"k": 1, "max_steps": [1000, 2]}
    with pytest.warns(kernelc.FailedSamplesWarning, match=r"1 of 2 samples failed \(1 max_steps\)"):
        found = decay.vjp(inputs, {"x": 1}, "k", keep="status")
    assert np.isnan(found["k"])
    assert found["status"].tolist() == [kernelc.Status.ok, kernelc.Status.max_steps]
    with pytest.warns(kernelc.FailedSamplesWarning):
        assert decay.vjp(inputs, {"x": [1, 0]}, "k")["k"] == pytest.approx(-np.exp(-1))


def test_bad_arguments(decay):
    with pytest.raises(TypeError, match="cotangents must be a dict"):
        decay.vjp({}, np.ones(1), "k")
    with pytest.raises(kernelc.Error, match="does not take this `plot`"):
        decay.vjp({}, {"x": 1}, "k", plot="a.svg")
    with pytest.raises(kernelc.Error, match="`x`, which is not in `wrt`"):
        decay.vjp({}, {"x": 1}, "k", out={"x": np.empty(())})


def test_a_built_module_has_the_gradients_that_it_was_built_with(tmp_path):
    (tmp_path / "k.dsl").write_text(
        "kernel k { array w[n]; param a; param b = 3; output y = a * b * sum(w); output z = a }"
    )
    kernelc.build("k.dsl", "modules", wrt=["a", "w"])
    module = pickle.loads(pickle.dumps(kernelc.load("modules/k.so")))
    inputs = {"w": [1, 2], "a": K}
    assert module.vjp(inputs, {"y": 1}, "w")["w"].tolist() == [10.5, 10.5]
    assert module.vjp(inputs, {"y": 1, "z": 1}, "a")["a"].tolist() == [10, 10, 10]
    with pytest.raises(kernelc.Error, match="build it with `--wrt b`"):
        module.vjp(inputs, {"y": 1}, "b")


def test_a_module_is_built_for_the_end_time_by_its_short_name(tmp_path):
    (tmp_path / "m.dsl").write_text("model m { state x; x' = 3; solve { t1 = 1; dt = 1; method = euler } }")
    kernelc.build("m.dsl", "modules", wrt="t1")
    assert kernelc.load("modules/m.so").vjp({}, {"x": 1}, "t1")["t1"] == 3


def test_the_command(command):
    np.save("weights.npy", [1, 0, 2])
    run = ("vjp", "decay.dsl", "--wrt", "k", "--sweep", "k=0.5,1,2")
    assert "(3,)" in command(*run, "--of", "x=@weights.npy", "--out", "by.npz")
    np.testing.assert_allclose(np.load("by.npz")["k"], -np.exp(-K) * [1, 0, 2], rtol=1e-7)
    assert "3 of 3 samples failed" in command(*run, "--of", "x", "--set", "max_steps=2", status=1)
    assert "(3,)" in command(*run, "--of", "x,t")
    assert "needs --of and --wrt" in command(*run, status=2)
    assert "go to a .npz" in command(*run, "--of", "x", "--out", "by.csv", status=2)
