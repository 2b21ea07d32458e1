"""Each draw is its distribution's quantile at the uniform draw of the same name, so SciPy can check each value."""

import functools
import itertools

import numpy as np
import pytest
from scipy import special, stats

import kernelc

N = 2000


@functools.cache
def drawing(call, precision="f64"):
    source = f"kernel k {{ param a = 0; param b = 0; param c = 0; param d = 0; output x = {call} }}"
    return kernelc.compile(source, precision=precision)


def draws(call, *arguments, precision="f64", **options):
    return drawing(call, precision).run(dict(zip("abcd", arguments, strict=False)), n=N, **options)["x"]


@pytest.fixture(scope="module")
def u():
    return draws("uniform(0, 1)")


def assert_quantiles(x, u, cdf, slack=1e-9):
    """To within `slack` of probability, or a few roundings of `x`."""
    assert np.isfinite(x).all()
    margin = 1e-13 * np.abs(x) + 1e-300
    assert (cdf(x - margin) <= u + slack).all()
    assert (cdf(x + margin) >= u - slack).all()


def test_the_closed_forms(u):
    np.testing.assert_allclose(draws("exponential(a)", 3), stats.expon(scale=3).ppf(u), rtol=1e-11)
    np.testing.assert_allclose(
        draws("lognormal(a, b)", 1, 2), stats.lognorm(2, scale=np.e).ppf(u), rtol=1e-11
    )
    np.testing.assert_allclose(draws("loguniform(a, b)", 1e-300, 1e300), 10 ** (600 * u - 300), rtol=1e-11)


# For the whole shapes 3 and 1e9, SciPy's incomplete beta function is off by 2e-8.
SHAPES = [1e-8, 1e-3, 0.1, 0.5, 1, 3, 19.5, 250, 99_000, 1e5, 1e9 + 0.5]


def test_gamma(u):
    for shape in [*SHAPES, 1e15]:
        assert_quantiles(draws("gamma(a, b)", shape, 2), u, stats.gamma(shape, scale=2).cdf)
    assert (draws("gamma(a, b)", 0, 2) == 0).all()
    np.testing.assert_allclose(draws("gamma(a, b)", 1e300, 2), 2e300, rtol=1e-15)


def test_beta(u):
    for a, b in itertools.product(SHAPES, SHAPES):
        assert_quantiles(draws("beta(a, b)", a, b), u, stats.beta(a, b).cdf, slack=2e-9)
    assert (draws("beta(a, b)", 1e-300, 3e-300) == (u >= 0.75)).all()
    np.testing.assert_allclose(draws("beta(a, b)", 1e308, 1e308), 0.5, rtol=1e-15)
    np.testing.assert_allclose(draws("beta(a, b)", 2, 1e200) * 1e200, stats.gamma(2).ppf(u), rtol=1e-10)


def assert_counts(k, u, cdf):
    assert k.dtype == np.int64
    assert (cdf(k - 1) <= u + 2e-9).all()
    assert (cdf(k) >= u - 2e-9).all()


def test_poisson(u):
    for lam in [0, 1e-12, 0.3, 7, 40, 40.5, 1000, 99_000, 1e5, 1e9]:
        assert_counts(draws("poisson(a)", lam), u, stats.poisson(lam).cdf)
    np.testing.assert_allclose((draws("poisson(a)", 9e18) - 9 * 10**18) / 3e9, stats.norm.ppf(u), atol=1e-6)


def test_binomial(u):
    for n, p in itertools.product([0, 1, 12, 81, 5000, 390_000, 1e9], [0, 1e-9, 0.01, 0.5, 0.9, 1 - 1e-9, 1]):
        assert_counts(draws("binomial(a, b)", n, p), u, stats.binom(n, p).cdf)


def test_truncated_normal(u):
    call = "truncated_normal(a, b, c, d)"
    inf = np.inf
    for lo, hi in [(-inf, inf), (-1, 2), (0, inf), (-inf, -8), (29, 31), (31, 31.01), (-300, -200), (2, 2.00001)]:
        x = draws(call, 5, 0.5, 5 + lo / 2, 5 + hi / 2)
        assert_quantiles(x, u, stats.truncnorm(lo, hi, loc=5, scale=0.5).cdf)
    np.testing.assert_allclose(draws(call, -1e9, 1, 0, inf), -np.log1p(-u) / 1e9, rtol=1e-11)
    np.testing.assert_allclose(draws(call, 0, 1e30, -3, 1), 4 * u - 3, atol=1e-14)
    assert (draws(call, 0, 1, 2, 2) == 2).all()


@pytest.mark.parametrize(
    ("call", "arguments"),
    [
        ("gamma(a, b) + beta(a, c) + truncated_normal(0, 1, 50 * b, inf)", (0.125, 2, 1e6)),
        ("poisson(a) + binomial(1000000001, b)", (1e9, 0.25)),
    ],
)
def test_f32_rounds_the_draws_of_f64(call, arguments):
    single, double = (draws(call, *arguments, precision=precision) for precision in ("f32", "f64"))
    np.testing.assert_allclose(single, double, rtol=2e-7 if single.dtype == np.float32 else 0)


@pytest.mark.parametrize(
    ("call", "arguments"),
    [
        ("exponential(a)", [-1]),
        ("lognormal(a, b)", [0, -1]),
        ("loguniform(a, b)", [0, 1]),
        ("gamma(a, b)", [np.inf, 1]),
        ("beta(a, b)", [0, 1]),
        ("beta(a, b)", [1, np.nan]),
        ("poisson(a)", [1e19]),
        ("binomial(a, b)", [2.5, 0.5]),
        ("binomial(a, b)", [2, 1.5]),
        ("truncated_normal(a, b, c, d)", [0, 1, 2, 1]),
    ],
)
def test_impossible_arguments_fail_the_sample(call, arguments):
    with pytest.warns(kernelc.FailedSamplesWarning):
        out = drawing(call).run(dict(zip("abcd", arguments, strict=False)))
    assert out["status"][0] == kernelc.Status.invalid
    assert f"`{call.partition('(')[0]}(" in out.explain(0)


def test_draws_have_the_derivatives_of_their_quantiles(u):
    # A whole shape ends the continued fraction early.
    model = kernelc.compile("kernel k { param a = 3; let x = gamma(a, 1); output d = diff(x, a) }")
    slope = (stats.gamma(3 + 1e-5).ppf(u) - stats.gamma(3 - 1e-5).ppf(u)) / 2e-5
    np.testing.assert_allclose(model.run(n=N)["d"], slope, rtol=1e-6)


def test_each_element_has_its_own_draw():
    u = draws("uniform(zeros(3), 1)")
    np.testing.assert_allclose(draws("gamma([0.5, 2, a], 1)", 7), stats.gamma([0.5, 2, 7]).ppf(u), rtol=1e-10)


def test_multivariate_normal_and_cholesky():
    model = kernelc.compile(
        "kernel k { param cov[3, 3]; output x = multivariate_normal([1, 2, 3], cov); output l = cholesky(cov) }"
    )
    z = draws("normal(zeros(3), 1)")
    cov = np.array([[4, 1, -1], [1, 2, 0.5], [-1, 0.5, 3]])
    out = model.run({"cov": cov}, n=N)
    np.testing.assert_allclose(out["l"][0], np.linalg.cholesky(cov), rtol=1e-14)
    np.testing.assert_allclose(out["x"], [1, 2, 3] + z @ np.linalg.cholesky(cov).T, atol=1e-13)

    along = np.array([0.1, 0.7, -0.3])
    singular = model.run({"cov": np.outer(along, along)}, n=N)
    np.testing.assert_allclose(singular["x"], [1, 2, 3] + z[:, :1] * along, atol=1e-13)

    with pytest.warns(kernelc.FailedSamplesWarning):
        out = model.run({"cov": [np.triu(cov), cov - 2 * np.eye(3), np.zeros((3, 3))]})
    assert list(out["status"]) == [kernelc.Status.invalid] * 2 + [kernelc.Status.ok]
    assert np.isnan(out["l"][2]).all()


def test_the_gamma_functions_and_two_derivatives():
    model = kernelc.compile("""kernel k {
      param x
      output f = [lgamma(x), tgamma(x)]
      output d = diff(f, x)
      output dd = diff(diff(lgamma(x), x), x)
    }""")
    x = np.array([-20.3, -2.5, -0.01, 1e-8, 0.5, 1, 1.4616, 2, 7.7, 150])
    out = model.run({"x": x})
    gamma, psi = special.gamma(x), special.digamma(x)
    np.testing.assert_allclose(out["f"].T, [special.gammaln(x), gamma], rtol=1e-13)
    np.testing.assert_allclose(out["d"].T, [psi, gamma * psi], rtol=1e-13, atol=2e-15)
    np.testing.assert_allclose(out["dd"], special.polygamma(1, x), rtol=1e-12)


def test_the_gamma_functions_in_equations():
    model = kernelc.compile("""model m {
      state x = 0
      var crossings: int = 0
      x' = lgamma(1 + t)
      when tgamma(1 + t) < 0.886 { crossings += 1 }
      solve { t1 = 1 }
    }""")
    out = model.run()
    # Raabe's integral. The least value of tgamma is 0.8856.
    assert out["x"][0] == pytest.approx(np.log(2 * np.pi) / 2 - 1, rel=1e-5)
    assert out["crossings"][0] == 1


JUMPS = """model jumps {
  state x = normal(0, 1)
  var start = x
  var due = exponential(0.5)
  var count: int = 0
  x' = 0
  at [1, 2, 3] { x += normal(0, 1) }
  when t >= due {
    let wait = exponential(0.5)
    due += wait
    count += 1
  }
  solve { t1 = 4 }
}"""


def test_actions_draw_afresh_each_time():
    model = kernelc.compile(JUMPS)
    out = model.run(n=20_000)
    assert stats.kstest(out["x"] - out["start"], stats.norm(0, 3**0.5).cdf).pvalue > 1e-3
    assert abs(np.corrcoef(out["x"] - out["start"], out["start"])[0, 1]) < 4 / 20_000**0.5
    expected = np.diff(stats.poisson(8).cdf([-1, *range(2, 16), np.inf])) * 20_000
    assert stats.chisquare(np.bincount(np.clip(out["count"], 2, 16))[2:], expected).pvalue > 1e-3
    for mode in ("graph", "compacted", "reordered"):
        part = model.run(n=100, first=77, mode=mode, threads=1)
        assert all((part[name] == out[name][77:177]).all() for name in ("x", "due", "count"))


def test_device_code_draws_the_same(stand_in):
    model = kernelc.compile(
        """model m {
          param k = beta(0.5, 2)
          state x = truncated_normal(1, 1, 0, 3)
          var n: int = 0
          x' = -k * x
          at [0.3, 0.6] { n += poisson(100 * x) }
          solve { t1 = 1; dt = 0.1 }
        }"""
    )
    for sampling in ("sobol", "lhs"):
        host, device = (model.run(n=50, device=device, sampling=sampling) for device in ("cpu", "cuda"))
        np.testing.assert_allclose(device["x"], host["x"], rtol=1e-10)
        assert (device["n"] == host["n"]).all()


def test_a_users_own_names_come_first():
    model = kernelc.compile("""
      fn gamma(x) = 2 * x
      fn lgamma(x) = 3 * x
      fn cholesky(x) = 5 * x
      kernel k { param beta = 7; output y = gamma(lgamma(cholesky(beta))); output b = beta(beta, 1e-99) }""")
    assert (model.run()["y"][0], model.run()["b"][0]) == (210, 1)
