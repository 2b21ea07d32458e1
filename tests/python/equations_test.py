"""Noise, delays, constraints and steady states, as Python, the command and built modules show them."""

import json
import pickle
from pathlib import Path

import numpy as np
import pytest
from scipy import integrate, special

import kernelc

EXAMPLES = Path(__file__).parents[2] / "examples"
ECHO = """
model echo {
  param tau = 1
  state x = 1; state v; state y
  x' = v; v' = -x; y' = delayed(x, tau)
  solve { t1 = 150; method = dopri5 }
}
"""


def test_an_option_has_the_price_of_black_and_scholes():
    calls = kernelc.load(EXAMPLES / "option.dsl").run(n=2_000_000, keep=["call"])["call"]
    assert calls.mean() == pytest.approx(
        100 * (special.ndtr(0.35) - np.exp(-0.05) * special.ndtr(0.15)), abs=0.035
    )


def test_a_neuron_fires_after_the_mean_time_of_siegerts_formula():
    area, _ = integrate.quad(lambda u: special.erfcx(-u), -0.8 / 0.3, 0.2 / 0.3)
    out = kernelc.load(EXAMPLES / "noisy_neuron.dsl").run(n=200_000)
    assert out["t"].mean() == pytest.approx(10 * np.sqrt(np.pi) * area, rel=0.007)


def test_saving_at_times_leaves_the_paths_alone():
    option = kernelc.load(EXAMPLES / "option.dsl")
    paths = option.run(n=100, times=[0.3, 0.123, 1])["share"]
    assert paths[:, 2].tobytes() == option.run(n=100)["share"].tobytes()


def test_a_built_module_holds_the_longer_histories(command, monkeypatch):
    Path("echo.dsl").write_text(ECHO)
    delays = {"tau": np.array([1, 100, 2])}
    expected = kernelc.load("echo.dsl").run(delays)["y"]
    np.testing.assert_allclose(expected, delays["tau"] + np.sin(150 - delays["tau"]), atol=1e-3)
    command("build", "echo.dsl", "-o", ".")
    monkeypatch.setenv("KERNELC_COMPILE_HELPER", "/no/such/place")
    built = pickle.loads(pickle.dumps(kernelc.load("echo.so")))
    assert built.run(delays)["y"].tobytes() == expected.tobytes()


def test_an_infinite_end_that_a_module_was_not_built_for_fails_only_its_sample(command):
    command("build", "decay.dsl", "-o", ".")
    with pytest.warns(match="1 of 2 samples failed"):
        out = kernelc.load("decay.so").run({"t1": [1, np.inf]})
    assert out["status"].tolist() == [kernelc.Status.ok, kernelc.Status.non_finite]


def test_the_command_runs_to_a_steady_state(command):
    Path("tank.dsl").write_text("model tank { param feed = 2; state level; level' = feed - sqrt(level + 1) }")
    report = json.loads(command("run", "tank.dsl", "--set", "t1=inf", "--out", "level.npz", "--json"))
    assert report["status"] == {"ok": 1}
    assert np.load("level.npz")["level"] == pytest.approx(3, rel=1e-9)


def test_a_delay_is_fitted():
    model = kernelc.compile(
        "model m { param tau = 0.7; array time[n]; array data[n]; state x = 1; x' = -delayed(x, tau)\n"
        "output seen = x at time; solve { t1 = 2 } }"
    )
    time = np.linspace(0.25, 2, 8)
    data = 1 - time + np.maximum(time - 1.1, 0) ** 2 / 2
    fit = model.fit({"time": time, "data": data}, match={"seen": "data"}, fit=["tau"])
    assert fit["tau"] == pytest.approx(1.1, rel=1e-6)
