import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.interpolate import PchipInterpolator

LOOK_UP = """
kernel look_up {
  array xs[n]
  array ys[n]
  param x
  output cubic = pchip(x, xs, ys)
  output cubic_slope = diff(cubic, x)
  output linear = interp(x, xs, ys)
  output linear_slope = diff(linear, x)
}
"""

UNEVEN = np.cumsum(np.random.default_rng(0).lognormal(0, 1.5, 435))
TABLES = {
    "two knots": ([1, 3], [2, -5]),
    "three knots": ([0, 1, 4], [0, 2, 3]),
    "flat": ([0, 1, 2.5, 3], [7, 7, 7, 7]),
    "plateaus": ([-3, -2, 0, 0.5, 1, 4, 5], [1, 1, 2, 2, 2, -1, -1]),
    "end slopes that would turn back": ([0, 1, 2, 3], [0, 0.1, 5, 5.1]),
    "end slopes that would overshoot": ([0, 3, 3.5, 6.5], [0, 1, -9, -8]),
    "rising": (UNEVEN, np.log(UNEVEN)),
    "noise": (UNEVEN, np.random.default_rng(1).standard_normal(UNEVEN.size)),
}


@pytest.fixture(params=TABLES)
def table(request):
    return [np.array(column, dtype=float) for column in TABLES[request.param]]


def between_knots(random, xs):
    return (xs[:-1] + np.diff(xs) * random.uniform(0.01, 0.99, (5, xs.size - 1))).ravel()


def everywhere(random, xs):
    beside_knots = [np.nextafter(xs, -np.inf), np.nextafter(xs, np.inf)]
    outside = [xs[0] - 1, xs[-1] + 1, -np.inf, np.inf, np.nan]
    return random.permutation(np.concatenate([xs, *beside_knots, between_knots(random, xs), outside]))


def look_up(kernelc, xs, ys, x):
    return kernelc.run(kernelc.write(LOOK_UP), {"xs": xs, "ys": ys, "x": x})


def test_pchip_and_its_derivative_match_scipy(kernelc, random, table):
    xs, ys = table
    x = everywhere(random, xs)
    results = look_up(kernelc, xs, ys, x)
    cubic = PchipInterpolator(xs, ys, extrapolate=False)
    assert_allclose(results["cubic"], cubic(x), rtol=1e-12, atol=1e-12)
    inside = (xs[0] <= x) & (x <= xs[-1])
    assert_allclose(results["cubic_slope"][inside], cubic(x[inside], 1), rtol=1e-12, atol=1e-12)


def test_interp_matches_numpy(kernelc, random, table):
    xs, ys = table
    x = everywhere(random, xs)
    assert_allclose(look_up(kernelc, xs, ys, x)["linear"], np.interp(x, xs, ys), rtol=1e-12, atol=1e-12)


def test_the_derivative_of_interp_is_the_secant_and_zero_outside(kernelc, random, table):
    xs, ys = table
    x = np.concatenate([between_knots(random, xs), [xs[0] - 1, xs[-1] + 1]])
    secants = np.concatenate([[0], np.diff(ys) / np.diff(xs), [0]])
    assert_allclose(look_up(kernelc, xs, ys, x)["linear_slope"], secants[np.searchsorted(xs, x)], rtol=1e-12)


@pytest.mark.parametrize("xs", ["[0,2,1]", "[0,1,1]", "[0,nan,2]"])
def test_knots_that_do_not_increase_are_refused(kernelc, xs):
    settings = ("--set", f"xs={xs}", "--set", "ys=[1,2,3]", "--set", "x=0.5")
    assert "increase" in kernelc.call("run", kernelc.write(LOOK_UP), *settings, exit_status=1).stderr
