// Gradients of kernels, against closed forms.

#include <doctest/doctest.h>

#include <cmath>
#include <complex>
#include <limits>

#include "tests/gradient/vjp_cases.hpp"

namespace kernelc::testing {
namespace {

constexpr double missing = std::numeric_limits<double>::quiet_NaN();

}  // namespace

TEST_CASE("a loop of any length is reversed from checkpoints") { check_long_recurrence({}); }

TEST_CASE("a top-level while is reversed in steps, with an array that it changes in place") {
  // Each turn multiplies one element, and all have had `rounds` turns in the end.
  const Model model = compile(R"(kernel k {
    param g; param rounds: int; param first[40]
    var v = first
    var i: int = 0
    while i < 40 * rounds { v[i % 40] *= g; i += 1 }
    output total = sum(v)
  })");
  const Reals rounds = {0, 3, 100, 26};
  Request request;
  request.each("rounds", rounds).shared("g", 1.01).each("first", Reals(40, 0.5));
  double by_g = 0;
  double by_first = 0;
  for (const double n : rounds) {
    by_g += 20 * n * std::pow(1.01, n - 1);
    by_first += std::pow(1.01, n);
  }
  const RunResult run = gradient_of("total", model, request, {"g", "first"});
  check_close(run, "g", {by_g});
  check_close(run, "first", Reals(40, by_first));
}

TEST_CASE("a value that is dropped, or that stands still at a root, adds nothing") {
  const Model model = compile(R"(kernel k {
    param x; param v[2]; param K = 2
    let root = sqrt(x)
    output y = (if x > 0 then root else 3 * x) + norm(v) * v[0] + norm(v) + 1 / (1 + K / max(x, 0))
  })");
  Request request;
  const RunResult run =
      gradient_of("y", model, request.each("x", {-1, 4}).array("v", {2, 2}, {0, 0, 3, 4}), {"x", "v", "K"});
  check_close(run, "x", {3, 0.25 + 2.0 / 36});
  check_close(run, "v", {0, 0, 5 + 9.0 / 5 + 0.6, 12.0 / 5 + 0.8});
  check_close(run, "K", {-4.0 / 36});
}

TEST_CASE("the slope of tanh keeps its digits far out") {
  const Reals x = {0, 0.5, -3, 4.5, -20, 300};
  const RunResult run =
      gradient_of("y", compile("kernel k { param x; output y = tanh(x) }"), Request().each("x", x), {"x"});
  for (std::size_t i = 0; i < x.size(); ++i)
    CHECK(at(run, "x", i) * std::pow(std::cosh(x[i]), 2) == doctest::Approx(1).epsilon(1e-12));
}

TEST_CASE("a gradient of a diff is a second derivative") {
  const Model model = compile("kernel k { param x; param a; output slope = diff(sin(a * x), x) }");
  const RunResult run = gradient_of("slope", model, Request().shared("x", 0.3).shared("a", 2), {"x", "a"});
  check_close(run, "x", {-4 * std::sin(0.6)});
  check_close(run, "a", {std::cos(0.6) - 0.6 * std::sin(0.6)});
}

TEST_CASE("the gradient of a holomorphic function is the cotangent times its derivative") {
  using Complex = std::complex<double>;
  const Model model =
      compile("kernel k { param z: complex; array c[n]: complex; output y = c[0] * z^2 + c[1] }");
  const Complex z(1, 2);
  const Complex c(0.5, -3);
  const Complex weight(2, 1);
  Request request;
  request.complex_array("z", {}, {z}).complex_array("c", {2}, {c, 1});
  const RunResult run = vjp(model, request, Request().complex_array("y", {}, {weight}), {"z", "c"});
  CHECK(std::abs(complex_at(run, "z") - weight * 2.0 * c * z) < 1e-13);
  CHECK(std::abs(complex_at(run, "c", 0) - weight * z * z) < 1e-13);
  CHECK(complex_at(run, "c", 1) == weight);
}

TEST_CASE("a linear system that needs pivots, in loops") {
  // The matrix is a scaled cyclic shift, so x[i + 1] = b[i] / d[i].
  const Model model = compile(R"(kernel k {
    param d[9]; param b[9]
    output x = linsolve([[if j == (i + 1) % 9 then d[i] else 0 for j in 0..9] for i in 0..9], b)
  })");
  const Reals d = evenly(1, 3, 9);
  const Reals b = evenly(-2, 5, 9);
  Reals by_d;
  Reals by_b;
  for (std::size_t i = 0; i < 9; ++i) {
    by_d.push_back(-b[i] / d[i] / d[i]);
    by_b.push_back(1 / d[i]);
  }
  const RunResult run = gradient_of("x", model, Request().each("d", d).each("b", b), {"d", "b"});
  check_close(run, "d", by_d);
  check_close(run, "b", by_b);
}

TEST_CASE("a table passes its gradient on to the arrays that it is made from") {
  const Model model =
      compile("kernel k { array xs[n]; array ys[n]; param x; output y = interp(x, xs, ys^2) }");
  Request request;
  const RunResult run = gradient_of(
      "y", model, request.each("xs", {0, 2, 3}).each("ys", {1, 3, 2}).each("x", {0.5, 7}), {"xs", "ys", "x"});
  check_close(run, "ys", {0.75 * 2, 0.25 * 6, 4});
  check_close(run, "xs", {-4 * 0.75, -4 * 0.25, 0});
  check_close(run, "x", {4, 0});
}

TEST_CASE("a loop over a whole array is reversed once, and not by each sample") {
  const Model model = compile("kernel k { array w[n]; param i: int; output y = w[i] / sum(w) }");
  Variant variant{.gradient = {{{"w"}, {{"y"}}}}};
  const Description description = model.with(variant).description();
  CHECK(description.find_result(gradient_names::share("w"))->shape == Shape{1});
  check_close(gradient_of("y", model, Request().each("w", {1, 2, 5}).each("i", {0, 1, 1}), {"w"}), "w",
              {3.0 / 64, 11.0 / 64, -5.0 / 64});
}

TEST_CASE("a spline gives back its cells, so its gradient there picks them out") {
  const Model model = compile(R"(kernel k {
    array box[a, b, c]; array line[n]; param p[3]
    output y = spline(box, p, 3) + spline(2 * line, p[0..1], 4)
  })");
  Request request;
  request.array("box", {4, 2, 5}, evenly(0, 1, 40))
      .each("line", {3, 1, 2})
      .array("p", {2, 3}, {1, 0, 4, -1, 3, 7});
  const RunResult run = vjp(model, request, Request().each("y", {1, 10}), {"box", "line"});
  Reals by_box(40);
  by_box[14] = 1;
  by_box[37] = 10;
  check_close(run, "box", by_box);
  check_close(run, "line", {0, 2, 20});
}

TEST_CASE("a sample with no gradient makes the shared ones NaN, unless its cotangent is 0") {
  const Model model = compile(R"(kernel k {
    array w[n]; param i: int; param x
    output y = if x < 0 then nan else w[i] * x
  })");
  Request request;
  request.each("w", {2, 3}).each("i", {1, 5, 0}).each("x", {4, 1, -1});
  const auto with = [&](const Reals& weights) {
    return vjp(model, request, Request().each("y", weights), {"w", "x"});
  };
  const RunResult masked = with({1, 0, 0});
  CHECK(masked.failed_samples() == 1);
  check_close(masked, "w", {0, 4});
  check_close(masked, "x", {3, 0, 0});
  check_close(with({1, 1, 0}), "w", {missing, missing});
  check_close(with({1, 1, 0}), "x", {3, missing, 0});
  check_close(with({1, 0, 1}), "w", {missing, missing});
}

}  // namespace kernelc::testing
