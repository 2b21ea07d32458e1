import numpy as np
from numpy.testing import assert_array_equal

MAX_STEPS = 2


def turns(x, y, limit):
    c, z, count = complex(x, y), 0j, 0
    while count < limit and z.real**2 + z.imag**2 <= 4:
        z = z * z + c
        count += 1
    return count


def expected_turns(results, limit):
    return np.array([turns(x, y, limit) for x, y in zip(results["x"], results["y"], strict=True)])


def test_drawn_points_match_plain_python(kernelc):
    # Near the boundary rounding grows with each turn, and a fused product could change a longer count.
    results = kernelc.run("escape.dsl", {"limit": 100}, "-n", "5003")
    assert_array_equal(results["turns"], expected_turns(results, 100))
    assert results["turns"].min() == 1
    assert results["turns"].max() == 100


def test_points_whose_fate_is_known(kernelc):
    points = {"x": [0, -2, 0, -1, 1, 3, 0.26], "y": [0, 0, 1, 0, 0, 0, 0]}
    assert_array_equal(kernelc.run("escape.dsl", points)["turns"], [1000, 1000, 1000, 1000, 3, 1, 30])


def test_a_sample_that_spends_its_budget_disturbs_no_other(kernelc):
    results = kernelc.run("escape.dsl", {"max_steps": 20}, "-n", "501", exit_status=3)
    expected = expected_turns(results, 1000)
    assert_array_equal(results["status"], np.where(expected > 20, MAX_STEPS, 0))
    assert_array_equal(results["turns"], np.where(expected > 20, 0, expected))
