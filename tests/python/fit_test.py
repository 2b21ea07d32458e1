"""A least-squares fit for each sample, against closed forms and SciPy."""

import warnings

import numpy as np
import pytest
from scipy.integrate import solve_ivp
from scipy.optimize import least_squares, lsq_linear

import kernelc

X = np.linspace(0.25, 4, 12)
WOBBLE = np.sin(np.arange(12) ** 2)
MATCH = {"f": "y"}
CURVE = """kernel curve {
  param x[n]; param y[n]; param s[n]
  param a = 1.0; param k = 1.0; param c = 0.0
  output f = a * exp(-k * x) + c
}"""


def of_x(formula, declarations):
    return kernelc.compile(f"kernel k {{ array x[n]; param y[n]; {declarations}; output f = {formula} }}")


def by_scipy(residuals, start, **options):
    """The optimum and its standard errors."""
    fit = least_squares(
        residuals, start, **{"jac": "cs", "xtol": 1e-15, "ftol": 1e-15, "gtol": 1e-15} | options
    )
    variance = 2 * fit.cost / (len(fit.fun) - len(fit.x))
    return fit.x, np.sqrt(np.diag(np.linalg.inv(fit.jac.T @ fit.jac)) * variance)


def found(out, names, row=0, suffix=""):
    return np.concatenate([np.ravel(out[name + suffix][row]) for name in names])


def assert_as_scipy(out, names, expected, row=0, rtol=1e-6):
    assert out["fit.converged"][row]
    np.testing.assert_allclose(found(out, names, row), expected[0], rtol=rtol)
    np.testing.assert_allclose(found(out, names, row, ".se"), expected[1], rtol=10 * rtol)


def quietly(call, *arguments, **options):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", kernelc.FailedSamplesWarning)
        return call(*arguments, **options)


@pytest.fixture(scope="module")
def curve():
    return kernelc.compile(CURVE)


@pytest.fixture(scope="module")
def curves():
    rng = np.random.default_rng(1)
    x = [np.sort(rng.uniform(0, 4, n)) for n in rng.integers(8, 40, 37)]
    y = [rng.uniform(2, 5) * np.exp(-rng.uniform(0.5, 2) * t) + 1 + rng.normal(0, 0.02, len(t)) for t in x]
    return {"x": x, "y": y, "s": [1 + t for t in x]}


def test_each_sample_gets_scipys_optimum_and_errors(curve, curves):
    out = curve.fit(curves, fit=["a", "k", "c"], match=MATCH, sd="s")
    for row, (x, y, s) in enumerate(zip(*curves.values(), strict=True)):
        expected = by_scipy(lambda p, x=x, y=y, s=s: (p[0] * np.exp(-p[1] * x) + p[2] - y) / s, [1, 1, 0])
        assert_as_scipy(out, "akc", expected, row)
        assert out["fit.cost"][row] == pytest.approx(
            np.sum(((out["f"][row, : len(x)] - y) / s) ** 2), rel=1e-12
        )
    again = curve.run(curves | {name: out[name] for name in "akc"})
    np.testing.assert_array_equal(out["f"], again["f"])


def test_the_bits_do_not_depend_on_the_schedule_or_the_neighbours(curve, curves):
    options = {"fit": {"a": (0, 4), "k": None, "c": None}, "match": MATCH}
    usual = curve.fit(curves, **options)
    for mode in ("graph", "compacted", "reordered", "persistent"):
        for name, values in curve.fit(curves, mode=mode, threads=1, **options).items():
            np.testing.assert_array_equal(values, usual[name], err_msg=f"{name} in {mode}")
    alone = curve.fit({name: rows[5] for name, rows in curves.items()}, **options)
    assert (found(alone, "akc") == found(usual, "akc", 5)).all()


@pytest.mark.parametrize(("options", "rtol"), [({"isa": "sse2"}, 1e-7), ({"precision": "f32"}, 1e-3)])
def test_other_code_agrees(curve, curves, options, rtol):
    if "isa" in options and "sse2" not in kernelc.info():
        pytest.skip("this is no x86 machine")
    usual, other = (
        m.fit(curves, fit=list("akc"), match=MATCH) for m in (curve, kernelc.compile(CURVE, **options))
    )
    assert other["fit.converged"].all()
    for name in ("a", "k", "c", "k.se"):
        np.testing.assert_allclose(other[name], usual[name], rtol=rtol)


@pytest.mark.parametrize("mode", ["graph", "compacted", "reordered", "persistent"])
def test_device_code_agrees(stand_in, curve, curves, mode):
    options = {"fit": {"a": (0, 4), "k": (0.1, 10), "c": None}, "match": MATCH, "starts": 2}
    out = kernelc.compile(CURVE).fit(curves, device="cuda", mode=mode, **options)
    assert out.report.device == "cuda"
    usual = curve.fit(curves, device="cpu", **options)
    for name in ("a", "k", "c", "k.se", "f", "fit.converged"):
        np.testing.assert_allclose(out[name], usual[name], rtol=1e-7)


@pytest.mark.parametrize("size", [3, 7, 20])
def test_bounds_give_the_constrained_optimum(size):
    rng = np.random.default_rng(size)
    design, y = rng.normal(size=(40, size)), rng.normal(size=(30, 40))
    model = kernelc.compile(
        f"""kernel linear {{
          array design[n, {size}]; param y[n]; param b[{size}] = 0
          output f = [dot(design[i], b) for i in 0..n]
        }}"""
    )
    lower = np.where(np.arange(size) % 2, 0, -0.05)
    out = model.fit({"design": design, "y": y}, fit={"b": (lower, 0.1)}, match=MATCH)
    assert out["fit.converged"].all()
    expected = [lsq_linear(design, row, (lower, 0.1), method="bvls", tol=1e-14).x for row in y]
    np.testing.assert_allclose(out["b"], expected, atol=1e-8)
    assert (out["b"] == 0.1).any()


def test_one_element_is_fitted_and_the_rest_stay():
    model = of_x("p[0] + p[1] * x + p[2] * x^2", "param p[3] = [1, 2, 3]")
    out = model.fit({"x": X, "y": 5 + 7 * X + 3 * X**2, "p[0]": 5}, fit={"p[1]": (0, 10)}, match=MATCH)
    np.testing.assert_allclose(out["p"], [[5, 7, 3]], rtol=1e-12)
    assert out["p.se"][0, 0] == out["p.se"][0, 2] == 0


def test_a_default_follows_the_fitted_param_that_it_reads():
    model = of_x("a + b * x", "param a = 1.0; param b = 2 * a")
    y = np.tile(3 + 6 * X, (20, 1))
    np.testing.assert_allclose(model.fit({"x": X, "y": y}, fit="a", match=MATCH)["a"], 3, rtol=1e-12)
    slopes = np.arange(20.0)
    out = model.fit({"x": X, "y": y, "b": slopes}, fit="a", match=MATCH)
    np.testing.assert_allclose(out["a"], 3 + (6 - slopes) * X.mean(), rtol=1e-9)


def test_missing_values_and_empty_samples_leave_the_rest_alone(curve):
    y = 3 * np.exp(-2 * X) + 0.01 * WOBBLE
    holed = np.where(np.arange(12) % 4 == 1, np.nan, y)
    data = {"x": [X, X[:0], X, X], "y": [holed, y[:0], y * np.nan, y], "s": 1}
    with pytest.warns(kernelc.FailedSamplesWarning, match="2 of 4 fits did not converge"):
        out = curve.fit(data, fit=["a", "k"], match=MATCH)
    for row, is_seen in ((0, ~np.isnan(holed)), (3, ~np.isnan(y))):
        expected = by_scipy(lambda p, is_seen=is_seen: (p[0] * np.exp(-p[1] * X) - y)[is_seen], [1, 1])
        assert_as_scipy(out, "ak", expected, row)
    assert out["a"][1:3].tolist() == [1, 1]
    assert np.isinf(out["a.se"][1:3]).all()
    assert (out.report.failed, out.report.unconverged) == (0, 2)


def test_what_the_data_do_not_determine_has_an_infinite_error():
    model = of_x("a * b * x + c", "param a = 1.0; param b = 2.0; param c = 0.0; param unused = 7.0")
    y = 3 * X + 1 + 0.1 * WOBBLE
    out = model.fit({"x": X, "y": y}, fit=["a", "b", "c", "unused"], match=MATCH)
    (slope, offset), errors = by_scipy(lambda p: p[0] * X + p[1] - y, [1, 0])
    assert out["fit.converged"][0]
    np.testing.assert_allclose([out["a"][0] * out["b"][0], out["c"][0]], [slope, offset], rtol=1e-8)
    np.testing.assert_allclose(
        found(out, ["a", "b", "c", "unused"], suffix=".se"), [np.inf, np.inf, errors[1], np.inf]
    )
    assert out["unused"][0] == 7


def test_as_many_observations_as_unknowns_leave_no_error_estimate(curve):
    out = curve.fit({"x": [0, 1], "y": [2, 1], "s": 1}, fit=["a", "k"], match=MATCH)
    np.testing.assert_allclose(found(out, "ak"), [2, np.log(2)], rtol=1e-12)
    assert np.isinf(found(out, "ak", suffix=".se")).all()


@pytest.mark.parametrize(
    ("formula", "start", "y"),
    [
        pytest.param("p[0]^2 * x + p[1]", [0, 0], 4 * X, id="a maximum"),
        pytest.param("p[0] * p[1] * x", [0, 0], -4 * X, id="a saddle"),
        pytest.param("exp(-p[0] * x) + exp(-p[1] * x)", [1, 1], np.exp(-X / 4) + np.exp(-3 * X), id="twins"),
        pytest.param("sqrt(p[0]) * x + log(p[1])", [100, 50], 0.1 * X - 5, id="NaN past the step"),
    ],
)
def test_an_awkward_start_still_reaches_the_optimum(formula, start, y):
    out = of_x(formula, f"param p[2] = {start}").fit({"x": X, "y": y}, fit="p", match=MATCH)
    assert out["fit.converged"][0]
    assert out["fit.cost"][0] < 1e-20


def test_the_middle_of_two_peaks_is_no_optimum():
    x = np.linspace(-4, 4, 41)
    y = np.exp(-((x - 1.5) ** 2)) + np.exp(-((x + 1.5) ** 2))
    out = of_x("exp(-(x - m)^2)", "param m = 0.0").fit({"x": x, "y": y}, fit="m", match=MATCH)
    assert abs(out["m"][0]) == pytest.approx(
        by_scipy(lambda m: np.exp(-((x - m) ** 2)) - y, [1])[0][0], rel=1e-6
    )


@pytest.mark.parametrize(
    ("formula", "start", "y"),
    [
        pytest.param("p[0] + exp(-p[1] * x)", [0, 1e4], np.exp(-X) + 0.01 * WOBBLE, id="underflow"),
        pytest.param("p[0] + exp(-(x - p[1])^2)", [0, 40], np.exp(-((X - 2) ** 2)), id="a peak far away"),
        pytest.param("p[0] + tanh(x - p[1])", [0, 400], np.tanh(X - 2), id="an edge far away"),
        pytest.param("p[0] * max(1 - abs(x - p[1]), 0)", [1, 40], X, id="nothing is seen"),
        pytest.param("p[0] * exp(-p[1] * x)", [1e-170, 1], 1e-170 * X, id="squares underflow"),
        pytest.param("p[0] * (1 - exp(-p[1] * x))", [1, 1], 2 + 1 / X, id="runs away"),
        pytest.param("p[0] * x / (p[1] + x)", [1, 1], X + 0.01 * X**2, id="an asymptote"),
        pytest.param("p[0] * x + sqrt(p[1])", [1, 1], X - 5, id="the edge of the domain"),
        pytest.param("if x < p[1] then 0 else p[0]", [1, 1.1], (X > 3) + 0.0, id="a threshold"),
        pytest.param("if x < p[1] then 0 else p[0]", [1, 0], (X > 3) + 0.0, id="a threshold at 0"),
        pytest.param("p[0] + sqrt(p[1] - 2) * x", [1, 1], X, id="NaN at the start"),
    ],
)
def test_a_fit_that_finds_no_optimum_says_so(formula, start, y):
    out = quietly(of_x(formula, f"param p[2] = {start}").fit, {"x": X, "y": y}, fit="p", match=MATCH)
    assert not out["fit.converged"][0]


@pytest.mark.parametrize("start", [0, 1])
@pytest.mark.parametrize(("precision", "origin"), [("f64", 1e7), ("f64", 1.7e9), ("f32", 2000), ("f32", 1e6)])
def test_columns_that_only_rounding_makes_dependent_are_no_convergence(precision, origin, start):
    source = f"""kernel k {{
      array x[n]; param y[n]; param p[3] = {start}
      output f = p[0] + p[1] * x + p[2] * x^2
    }}"""
    u = np.arange(12.0)
    data = {"x": origin + u, "y": u + u**2 / 5 + WOBBLE / 50}
    assert not quietly(kernelc.compile(source, precision=precision).fit, data, fit="p", match=MATCH)[
        "fit.converged"
    ][0]


@pytest.mark.parametrize("size", [1e-100, 1e-18, 1e18, 1e100])
def test_the_start_need_not_have_the_size_of_the_answer(size):
    y = size * (2 * X + 1 + WOBBLE / 50)
    out = of_x("p[0] * x + p[1]", "param p[2] = 1").fit({"x": X, "y": y}, fit="p", match=MATCH)
    assert out["fit.converged"][0]
    np.testing.assert_allclose(out["p"][0], np.polyfit(X, y, 1), rtol=1e-8)


def test_an_infinite_deviation_is_a_missing_value(curve):
    y, is_seen = 3 * np.exp(-2 * X) + 0.01 * WOBBLE, X < 2
    out = curve.fit(
        {"x": X, "y": y, "s": np.where(is_seen, 1, np.inf)}, fit=["a", "k"], match=MATCH, sd={"f": "s"}
    )
    assert_as_scipy(out, "ak", by_scipy(lambda p: (p[0] * np.exp(-p[1] * X) - y)[is_seen], [1, 1]))


def test_the_bounds_of_an_element_replace_those_of_its_whole():
    model = of_x("p[0] * x + p[1]", "param p[2] = 1")
    out = model.fit({"x": X, "y": 5 * X + 1.5}, fit={"p": (0, 2), "p[0]": (0, None)}, match=MATCH)
    np.testing.assert_allclose(out["p"], [[5, 1.5]], rtol=1e-12)


def test_a_value_that_runs_away_beside_one_at_its_bound_is_no_convergence():
    model = of_x("a * x / (b + x) + c", "param a = 1.0; param b = 1.0; param c = 0.0")
    out = quietly(
        model.fit, {"x": X, "y": X + 0.01 * X**2}, fit={"a": None, "b": None, "c": (0, 1)}, match=MATCH
    )
    assert (out["c"][0], out["fit.converged"][0]) == (0, False)


@pytest.mark.parametrize("step", ["x > edge", "x >= edge"])
def test_the_cost_is_that_of_the_values_even_beside_a_jump(step):
    x = np.arange(12.0)
    model = of_x(f"if {step} then height else 0", "param height = 1.0; param edge = 4.0")
    for y in (2.0 * (x > 4), 2.0 * (x >= 4)):
        out = quietly(model.fit, {"x": x, "y": y}, fit=["height", "edge"], match=MATCH)
        assert out["fit.cost"][0] == pytest.approx(np.sum((out["f"][0] - y) ** 2), abs=1e-20)


def test_a_bound_may_switch_another_unknown_off(curve):
    out = curve.fit(
        {"x": X, "y": 1 + X / 100, "s": 1}, fit={"a": (0, None), "k": (0.5, 5), "c": None}, match=MATCH
    )
    assert (out["fit.converged"][0], out["a"][0], out["k.se"][0]) == (True, 0, np.inf)
    assert out["c"][0] == pytest.approx(1 + X.mean() / 100)


def test_a_trial_that_fails_is_a_rejected_step():
    model = of_x("exp(a) * x * [1, 1][int(max(a, 0) / 2)]", "param a = -3.0")
    out = model.fit({"x": X, "y": np.exp(3.9) * X}, fit="a", match=MATCH)
    assert out["a"][0] == pytest.approx(3.9, rel=1e-12)
    with pytest.warns(kernelc.FailedSamplesWarning, match="1 of 1 samples failed"):
        out = model.fit({"x": X, "y": X, "a": 5}, fit="a", match=MATCH)
    assert (out["fit.converged"][0], out["a"][0]) == (False, 5)
    assert "outside its array" in out.explain(0)


def test_the_limit_of_iterations_is_no_convergence(curve, curves):
    out = quietly(curve.fit, curves | {"fit.max_iterations": 2}, fit=list("akc"), match=MATCH)
    assert (out["fit.iterations"] == 2).all()
    assert not out["fit.converged"].any()


@pytest.mark.parametrize(("default", "bounds"), [("1.0", (0.5, 12)), ("uniform(0.5, 12)", None)])
def test_several_starts_find_the_global_optimum(default, bounds):
    x = np.linspace(0, 4, 40)
    frequencies = np.linspace(5, 11, 20)
    data = {"x": x, "y": np.sin(np.outer(frequencies, x)), "w": 1}
    model = of_x("sin(w * x)", f"param w = {default}")
    assert (model.fit(data, fit={"w": bounds}, match=MATCH)["w"] < 4).all()
    out = model.fit(data, fit={"w": bounds}, match=MATCH, starts=60)
    np.testing.assert_allclose(out["w"], frequencies, rtol=1e-10)


def test_several_matches_and_complex_data():
    model = kernelc.compile(
        """kernel k {
          array w[n]; param z[n]: complex; param total; param u = 0.1; param one = 1
          param r = 1.0; param c = 1.0
          output impedance = r / (1 + 1i * w * r * c)
          output product = r * c
        }"""
    )
    z = 3 / (1 + 1.5j * X) + 0.01 * (WOBBLE + 1j * WOBBLE[::-1])

    def residuals(p):
        difference = p[0] / (1 + 1j * X * p[0] * p[1]) - z
        return np.r_[difference.real, difference.imag, (p[0] * p[1] - 1.6) / 0.1]

    match = {"impedance": "z", "product": "total"}
    out = model.fit({"w": X, "z": z, "total": 1.6}, fit=["r", "c"], match=match, sd=["one", "u"])
    assert_as_scipy(out, "rc", by_scipy(residuals, [1, 1], jac="3-point"))


def test_a_kernel_with_a_loop_and_a_diff_of_its_own():
    model = kernelc.compile(
        """kernel root {
          param a = 5.0; param wanted
          var r = a
          while abs(r * r - a) > 1e-14 * a { r = (r + a / r) / 2 }
          output slope = diff(r, a)
        }"""
    )
    wanted = np.linspace(0.1, 0.4, 20)
    out = model.fit({"wanted": wanted}, fit={"a": (0.1, None)}, match={"slope": "wanted"})
    np.testing.assert_allclose(out["a"], 1 / (2 * wanted) ** 2, rtol=1e-6)


CHAIN = """model chain {{
  param times[n]; param y[n]
  param k = 1.0; param r = 0.2; param lag = 0.4
  state a = 2; state b = 0
  a' = -k * a
  b' = k * a - r * b
  at lag {{ a += 1 }}
  output f = b at times
  solve {{ t1 = 4; rtol = 1e-10; method = {method} }}
}}"""


def chain(p, t):
    k, r, lag, a = p
    late = np.where(t > np.real(lag), t - lag, 0)
    return k / (k - r) * (a * (np.exp(-r * t) - np.exp(-k * t)) + np.exp(-r * late) - np.exp(-k * late))


@pytest.mark.parametrize("method", ["auto", "rodas4"])
def test_a_model_fits_rates_an_initial_value_and_the_time_of_a_dose(method):
    times = [X, X[::-1][:9], X[1:]]
    y = [chain([2 + i, 0.5, 0.45, 3], t) + 0.002 * WOBBLE[: len(t)] for i, t in enumerate(times)]
    model = kernelc.compile(CHAIN.format(method=method))
    out = model.fit({"times": times, "y": y}, fit=["k", "r", "a"], match=MATCH, set={"lag": 0.45})
    for row in range(3):
        expected = by_scipy(lambda p, i=row: chain([p[0], p[1], 0.45, p[2]], times[i]) - y[i], [1, 0.2, 2])
        assert_as_scipy(out, ["k", "r", "initial.a"], expected, row)
    np.testing.assert_allclose(
        out["a"], (out["initial.a"] + np.exp(0.45 * out["k"])) * np.exp(-4 * out["k"]), rtol=1e-5
    )
    out = model.fit({"times": X, "y": y[0], "k": 2, "r": 0.5, "a": 3}, fit="lag", match=MATCH)
    assert_as_scipy(out, ["lag"], by_scipy(lambda p: chain([2, 0.5, p[0], 3], X) - y[0], [0.4]))
    assert out.trace(0)["b"].iloc[-1] == pytest.approx(out["b"][0], rel=1e-8)


@pytest.mark.parametrize(("base", "rtol"), [(1e5, 1e-3), (1e8, 1e-6)])
def test_a_large_baseline_does_not_pass_for_the_solvers_noise(base, rtol):
    model = kernelc.compile(
        """model m {
          array times[n]; param y[n]; param base; param k = 1.0
          state x = 1
          x' = -k * x
          output f = x + base at times
          solve { t1 = 4 }
        }"""
    )
    y = 2 * np.exp(-0.4 * X) + WOBBLE / 50
    out = model.fit({"times": X, "y": y + base, "base": base, "rtol": rtol}, fit=["k", "x"], match=MATCH)
    assert_as_scipy(
        out, ["k", "initial.x"], by_scipy(lambda p: p[1] * np.exp(-p[0] * X) - y, [1, 1]), rtol=1e-4
    )


def test_values_that_only_the_solvers_error_tells_apart_have_infinite_errors():
    model = kernelc.compile(
        """model m {
          array times[n]; param y[n]; param r = 1.0; param start = 0.0
          state x = 0.2
          x' = r * x * (1 - x)
          output f = x at times
          solve { t0 = start; t1 = 4 }
        }"""
    )
    y = 1 / (1 + 3 * np.exp(-1.5 * X)) + WOBBLE / 200
    out = model.fit({"times": X, "y": y, "start": -2}, fit=["r", "start", "x"], match=MATCH)
    values, errors = by_scipy(lambda p: 1 / (1 + p[1] * np.exp(-p[0] * X)) - y, [1, 1])
    assert_as_scipy(out, "r", (values[0], errors[0]), rtol=1e-5)
    assert np.isinf([out["start.se"], out["initial.x.se"]]).all()


def test_a_fit_that_turns_stiff_starts_again_with_the_stiff_method():
    model = kernelc.compile(
        """model m {
          array times[n]; param y[n]; param fast; param k = 1.0
          state a = 1; state b = 0
          a' = -k * a
          b' = fast * (a - b)
          output f = b at times
          solve { t1 = 4 }
        }"""
    )
    fast = np.array([[5], [1e6], [7]])
    y = fast / (fast - 0.3) * (np.exp(-0.3 * X) - np.exp(-fast * X))
    out = model.fit({"times": X, "y": y, "fast": fast[:, 0]}, fit="k", match=MATCH)
    assert out.report.stiff == 1
    assert out["fit.converged"].all()
    np.testing.assert_allclose(out["k"], 0.3, rtol=1e-5)


def test_many_unknowns_of_a_model_at_the_default_tolerance():
    model = kernelc.compile(
        """model cascade {
          param y[12, 9]; param k[9] = 1
          state x[9] = 1
          x' = [(if i == 0 then 0 else x[max(i - 1, 0)]^2) - k[i] * x[i] for i in 0..9]
          output f = x at linspace(0.25, 4, 12)
          solve { t1 = 4 }
        }"""
    )
    k = np.linspace(0.5, 2, 9)
    exact = solve_ivp(
        lambda _, x: np.r_[0, x[:-1] ** 2] - k * x, (0, 4), np.ones(9), t_eval=X, rtol=1e-11, atol=1e-13
    )
    out = model.fit({"y": exact.y.T}, fit="k", match=MATCH)
    assert out["fit.converged"][0]
    np.testing.assert_allclose(out["k"][0], k, rtol=1e-5)


@pytest.mark.parametrize("own", [["a", "c"], []])
def test_shared_names_give_the_joint_optimum_and_its_errors(curve, curves, own):
    data = {name: [*rows[:6], rows[0][:0]] for name, rows in curves.items()} | {"s": 1}
    out = quietly(curve.fit, data | {"a": 3, "c": 1}, fit=["k", *own], shared="k", match=MATCH)

    def residuals(p):
        a, c = p[1:].reshape(2, 6) if own else ([3] * 6, [1] * 6)
        return np.concatenate([a[i] * np.exp(-p[0] * data["x"][i]) + c[i] - data["y"][i] for i in range(6)])

    values, errors = by_scipy(residuals, np.ones(1 + 6 * len(own)))
    assert out["fit.converged"].tolist() == [True] * 6 + [False]
    for suffix, expected in (("", values), (".se", errors)):
        np.testing.assert_allclose(out["k" + suffix], expected[0], rtol=1e-6)
        np.testing.assert_allclose(
            [out[name + suffix][:6] for name in own],
            expected[1:].reshape(-1, 6)[: len(own)] if own else [],
            rtol=1e-6,
        )


def test_a_shared_name_that_own_ones_can_stand_in_for_is_undetermined():
    model = of_x("a * gain * x + c", "param a = 1.0; param gain = 2.0; param c = 0.0")
    y = np.outer([1, 2, 3], X) + 1 + 0.1 * WOBBLE
    out = model.fit({"x": X, "y": y}, fit=["a", "gain", "c"], shared=["gain", "c"], match=MATCH)
    assert np.isinf([out["a.se"], out["gain.se"]]).all()
    np.testing.assert_allclose(out["c"], np.polyfit(X, y[0], 1)[1], rtol=1e-8)
    assert np.isfinite(out["c.se"]).all()


def test_a_sample_that_says_nothing_leaves_a_joint_fit_converged():
    model = of_x("dose * exp(-k * x)", "param dose; param k = 1.0")
    y = np.array([0.1 * WOBBLE, np.exp(-2 * X)])
    out = model.fit({"x": X, "y": y, "dose": [0, 1]}, fit="k", shared="k", match=MATCH)
    assert out["fit.converged"].all()
    np.testing.assert_allclose(out["k"], 2, rtol=1e-8)


def test_the_errors_of_a_joint_fit_take_no_account_of_bounds():
    y = np.outer([1, 2, 3], X) + 1 + 0.1 * WOBBLE
    model = of_x("a * x + c", "param a = 1.0; param c = 0.0")
    out = model.fit({"x": X, "y": y}, fit={"a": (0, 2.5), "c": None}, shared="c", match=MATCH)
    design = np.c_[np.kron(np.eye(3), X[:, None]), np.ones(36)]
    best = lsq_linear(design, y.ravel(), (-np.inf, [2.5, 2.5, 2.5, np.inf]), method="bvls")
    errors = np.sqrt(np.diag(np.linalg.inv(design.T @ design)) * 2 * best.cost / 32)
    for suffix, expected in (("", best.x), (".se", errors)):
        np.testing.assert_allclose([*out["a" + suffix], out["c" + suffix][0]], expected, rtol=1e-7)


def test_shared_names_have_bounds_and_starts_too():
    x = np.linspace(0, 4, 40)
    model = of_x("a * sin(w * x)", "param a = 1.0; param w = 1.0")
    data = {"x": x, "y": np.outer([1, 2, 3], np.sin(7 * x))}
    out = model.fit(data, fit={"a": None, "w": (0.5, 9)}, shared="w", match=MATCH, starts=30)
    np.testing.assert_allclose([out["w"], out["a"]], [[7, 7, 7], [1, 2, 3]], rtol=1e-9)
    out = model.fit(data | {"w": 6.7}, fit={"a": None, "w": (6, 6.9)}, shared="w", match=MATCH)
    assert (out["w"] == 6.9).all()
    assert out["fit.converged"].all()


def test_a_sweep_of_starts_keeps_them_apart_from_the_answers(curve):
    out = curve.fit({"x": X, "y": np.exp(-2 * X), "s": 1}, sweep={"k": [1, 3]}, fit="k", match=MATCH)
    assert out["start.k"].tolist() == [1, 3]
    np.testing.assert_allclose(out["k"], 2, rtol=1e-12)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"fit": "kk"}, "no param or initial value `kk`; did you mean `k`"),
        ({"fit": "x"}, "`x` is data"),
        ({"fit": "k[0]"}, r"no element `k\[0\]`"),
        ({"fit": ["k", "k"]}, "named twice"),
        ({"fit": {"k": (2, 1)}}, "lower bound must be below"),
        ({"fit": {"k": (2, 3)}}, "the default in `curve`: sample 0 starts `k` at 1, outside its bounds 2:3"),
        ({"set": {"k.lower": np.nan}}, "the bounds nan:inf for `k`, which no number is within"),
        ({"match": {"g": "y"}}, "no output `g`"),
        ({"match": {"f": "z"}}, "no input or output `z`"),
        ({"shared": "a"}, "`a` is not fitted"),
        ({"sd": ["s", "s"]}, "one for each"),
        ({"starts": 3}, "nothing to draw the other starts from"),
    ],
)
def test_a_bad_request_names_its_cause(curve, curves, options, message):
    with pytest.raises(kernelc.Error, match=message):
        curve.fit(curves, **{"fit": "k", "match": MATCH} | options)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"sd": 0.1}, "`sd` takes names"),
        ({"sd": {"g": "s"}}, "needs the keys of `match`: f"),
        ({"shared": True}, "`shared` takes names"),
        ({"by": ["x", "y"]}, "one column"),
        ({"by": "x"}, "DataFrame"),
    ],
)
def test_an_argument_of_the_wrong_type_names_its_cause(curve, curves, options, message):
    with pytest.raises(TypeError, match=message):
        curve.fit(curves, fit="k", match=MATCH, **options)


def test_shapes_that_differ_and_too_many_unknowns_are_refused():
    model = kernelc.compile("kernel k { param x[n]; param y[m]; param b[300] = 1; output f = b[0] * x }")
    with pytest.raises(kernelc.Error, match=r"`f` has the shape \[n\], but `y` has the shape \[m\]"):
        model.fit({"x": X, "y": X}, fit="b[0]", match=MATCH)
    with pytest.raises(kernelc.Error, match="300 numbers, but a fit takes at most 256"):
        model.fit({"x": X, "y": X}, fit="b", match=MATCH)
