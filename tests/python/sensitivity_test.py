"""Sobol's indices, against closed forms."""

import json
from pathlib import Path
from xml.etree import ElementTree

import numpy as np
import pytest

import kernelc

ISHIGAMI = Path(__file__).parents[2] / "examples/ishigami.dsl"
V1, V2, V13 = (1 + np.pi**4 / 50) ** 2 / 2, 49 / 8, np.pi**8 / 100 * (1 / 18 - 1 / 50)
EXACT = np.array([[V1, V1 + V13], [V2, V2], [0, V13]]) / (V1 + V2 + V13)

MIXED = """kernel mixed {
  param a = normal(0, 1)
  param b = a + normal(0, 2)
  param v = normal(zeros(2), 1)
  param limit = 100
  let noise = normal(0, 3)
  output y = b + v[0] + v[1]
  output noisy = y + noise
  output each = [a, v[1], 5]
  output large = (1e6 + a) * 1e200
  output flat = 5 + 0 * a
  output root = sqrt(a)
  output z = complex(a, b)
  output checked = [1, 2][int(a > limit) * 2]
}"""


@pytest.fixture(scope="module")
def ishigami():
    return kernelc.load(ISHIGAMI)


@pytest.fixture(scope="module")
def mixed():
    return kernelc.compile(MIXED)


def table(found, output, suffix=""):
    return np.array(
        [[each["first" + suffix], each["total" + suffix]] for each in found.indices[output].values()], float
    )


def test_ishigami_is_within_a_hundredth(ishigami):
    for seed in range(10):
        assert np.abs(table(ishigami.sensitivity(of="y", n=8192, seed=seed), "y") - EXACT).max() < 0.01


@pytest.mark.parametrize("sampling", ["sobol", "lhs", "random"])
def test_the_intervals_cover_as_often_as_they_claim(ishigami, sampling):
    found = [ishigami.sensitivity(n=512, seed=seed, sampling=sampling) for seed in range(150)]
    bounds = np.array([table(each, "y", "_interval") for each in found])
    covered = (bounds[..., 0] <= EXACT) & (bounds[..., 1] >= EXACT)
    # Over 900 intervals, which come in related pairs, the share has a standard error of 0.01.
    assert 0.92 <= covered.mean() <= 0.985


def test_an_input_counts_for_its_own_draws(mixed):
    with pytest.warns(kernelc.ModelWarning, match="`each` is the same in every sample at 1 of its 3"):
        found = mixed.sensitivity(of=["y", "noisy", "each", "large"], n=16384)
    assert list(found.indices["y"]) == ["a", "b", "v", "(other draws)"]
    np.testing.assert_allclose(table(found, "y").T, [np.array([1, 4, 2, 0]) / 7] * 2, atol=0.01)
    np.testing.assert_allclose(table(found, "noisy").T, [np.array([1, 4, 2, 9]) / 16] * 2, atol=0.02)
    np.testing.assert_allclose(table(found, "large").T, [[1, 0, 0, 0]] * 2, atol=1e-9)
    np.testing.assert_allclose(
        table(found, "each")[:, 0], [[1, 0, np.nan], [0, 0, np.nan], [0, 1, np.nan], [0, 0, np.nan]]
    )


def test_a_given_input_is_held(mixed):
    found = mixed.sensitivity({"b": 1}, of="y")
    assert list(found.indices["y"]) == ["a", "v", "(other draws)"]
    np.testing.assert_allclose(table(found, "y").T, [[0, 1, 0]] * 2, atol=1e-12)


def test_a_model_at_several_times():
    model = kernelc.compile(
        "model m { param v = normal(0, 1); state x = normal(0, 1); x' = v; solve { dt = 1 } }"
    )
    found = model.sensitivity(times=[0, 1, 2], plot="lines.svg")
    assert list(found.indices) == ["x"]
    np.testing.assert_allclose(found.indices["x"]["v"]["total"], [0, 1 / 2, 4 / 5], atol=0.01)
    assert "element of x" in Path("lines.svg").read_text()


@pytest.mark.parametrize(
    ("inputs", "of", "message"),
    [
        ({}, "flat", "`flat` is the same in every sample"),
        ({}, "root", "NaN or infinite"),
        ({}, "z", "`z` is complex"),
        ({}, "nosy", "noisy"),
        ({}, "status", "no number"),
        ({"limit": 2}, "y", "failed as `invalid`.*outside its array"),
        ({"limit": [1, 2]}, "y", "a value for each sample"),
        ({"a": 1, "b": 1, "v": 1}, "y", "none is left to vary"),
    ],
)
def test_what_has_no_indices_is_refused(mixed, inputs, of, message):
    with pytest.raises(kernelc.Error, match=message):
        mixed.sensitivity(inputs, of=of, n=1024)


def test_a_model_with_no_drawn_input_is_refused(weigh):
    with pytest.raises(kernelc.Error, match="no drawn input"):
        weigh.sensitivity({"r": [1, 2, 3]})


def test_the_command_gives_what_python_does(ishigami, command):
    found = ishigami.sensitivity({"a": 5}, of="y", n=100_000, seed=2, threads=1)
    words = ["sensitivity", ISHIGAMI, "--of", "y", "-n", "1e5", "--seed", "2", "--set", "a=5"]
    assert json.loads(command(*words, "--json")) == found
    assert f"{found.indices['y']['x3']['total']:.4f}" in command(*words, "--plot", "bars.svg").splitlines()[-1]

    bars = [path for path in ElementTree.parse("bars.svg").iter() if "v12" in path.get("d", "")]
    ends = [path.get("d")[1:].replace("H", " ").replace("v", " ").split() for path in bars]
    lengths = np.array([float(end[2]) - float(end[0]) for end in ends])
    np.testing.assert_allclose(lengths / lengths.max(), table(found, "y").ravel() / table(found, "y").max(), atol=1e-3)
