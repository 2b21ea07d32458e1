#include <doctest/doctest.h>
#include <fmt/format.h>

#include <cmath>
#include <numeric>

#include "support/error.hpp"
#include "tests/support/models.hpp"

namespace kernelc::testing {
namespace {

std::vector<double> counting(std::size_t count) {
  std::vector<double> values(count);
  std::iota(values.begin(), values.end(), 0);
  return values;
}

/// The interpreter throws at any read outside an array, and compiled code must agree with it.
RunResult run_checked(const std::string& source, const RunRequest& request) {
  const RunResult expected = interpret(lower(source), request, best_isa());
  RunResult run = compile(source).run(request);
  CHECK(difference(run, expected) == "");
  return run;
}

}  // namespace

TEST_CASE("arrays of unknown size are sliced, combined, reduced and passed to functions") {
  const std::string source = R"(
    fn trapezoid(x, y) = sum((x[1..] - x[..len(x) - 1]) * (y[1..] + y[..len(y) - 1])) / 2
    fn doubled(x) = 2 * x
    kernel k {
      array x[n]
      array m[n, 3]
      array flags[n]: bool
      array order[n]: int
      param k: int
      output area = trapezoid(x, doubled(x))
      output head = sum(x[..k]) + 100 * len(x[k..=k + 1])
      output row = m[k] + x[k..k + 3]
      output column = [mean(m[.., 1]), max(m), min(-m), size(m), prod(x[1..n])]
      output product = x @ m
      output chosen = [sum(if flags then x else -x), sum(flags), sum(if k > 1 then x else x[..k])]
      output twice_removed = x[order[k]] + max(order)
      output waves = sum(x * 1i + k) + sum(interp(x, [0, 8], [0, 16]))
    })";
  Request request;
  request.array("x", {5}, counting(5)).array("m", {5, 3}, counting(15)).each("k", {0, 2});
  request.array("flags", {5}, {0, 1, 0, 0, 1}).array("order", {5}, {4, 3, 1, 0, 0});
  const RunResult run = run_checked(source, request);
  const auto row = [&](std::string_view name) {
    const auto all = run[name].elements<double>();
    return std::vector(all.begin() + std::ssize(all) / 2, all.end());
  };
  CHECK(at(run, "area") == 16);
  CHECK(at(run, "head", 1) == 201);
  CHECK(row("row") == std::vector<double>{8, 10, 12});
  CHECK(row("column") == std::vector<double>{7, 14, -14, 15, 24});
  CHECK(row("product") == std::vector<double>{90, 100, 110});
  CHECK(row("chosen") == std::vector<double>{0, 2, 10});
  CHECK(at(run, "twice_removed", 1) == 5);
  CHECK(complex_at(run, "waves", 1) == std::complex<double>(30, 10));
}

TEST_CASE("a bad index or slice fails its own sample, and reads nothing outside") {
  constexpr double huge = 0x1p62;
  const std::vector<double> indices = {0, 1, 2, 3, 4, 5, -1, huge, -huge};
  const std::vector<std::pair<std::string, std::size_t>> valid_below = {
      {"x[k]", 4},
      {"m[k, 1]", 4},
      {"m[0, k]", 2},
      {"sum(x[k..k + 3])", 2},
      {"sum(x[k..])", 5},
      {"sum(x[..k])", 5},
      {"sum(x[1..][k..k + 1])", 3},
      {"sum(x[i] for i in k..=k)", 4},
      {"sum(x[k..] + x)", 1},
      {"max(int(x[k..]))", 4},
      {"sum(x[i + 1] for i in k..n) + (if 0 <= k <= 3 then 0 else x[k])", 0}};
  for (const auto& example : valid_below) {
    INFO(example.first);
    // No loop may be as long as the index is large.
    const std::size_t count = example.first.starts_with("sum(x[i + 1]") ? 7 : indices.size();
    Request request;
    request.array("x", {4}, counting(4)).array("m", {4, 2}, counting(8));
    request.each("k", {indices.begin(), indices.begin() + static_cast<std::ptrdiff_t>(count)});
    const RunResult run = run_checked(
        fmt::format("kernel k {{ array x[n]; array m[n, w]; param k: int; output o = {} }}", example.first),
        request);
    for (std::size_t i = 0; i < count; ++i)
      CHECK_MESSAGE(status_of(run, i) == (i < example.second ? "ok" : "invalid"), i);
  }
}

TEST_CASE("lanes whose loops start apart stay inside the array") {
  Request request;
  request.array("x", {1000}, counting(1000)).each("k", {0, 999, 5000, 1});
  const RunResult run = run_checked(
      "kernel k { array x[n]; param k: int; output o = sum(x[i] for i in max(k, 0)..n) }", request);
  CHECK(at(run, "o", 0) == 499500);
  CHECK(at(run, "o", 1) == 999);
  CHECK(at(run, "o", 2) == 0);
}

TEST_CASE("an empty array folds to nothing, whatever its other extents") {
  Request request;
  request.array("m", {0, 5000}, {}).each("k", {0, 1});
  const RunResult run = run_checked(
      "kernel k { array m[n, w]; param k: int; output o = [sum(m), max(m), if k > 0 then m[0, 4999] else 1] "
      "}",
      request);
  CHECK(at(run, "o", 0) == 0);
  CHECK(at(run, "o", 1) == -INFINITY);
  CHECK(status_of(run, 1) == "invalid");
}

TEST_CASE("large arrays of fixed size are not copied, and each of several can be a spline's box") {
  const std::string source = R"(
    kernel k {
      array field[2, 8, 8]
      array vast[1100, 1000]
      param p[2]
      output velocity = [spline(field[i], p, 3) for i in 0..2]
      output halved = spline(field[1] / 2, p, 5)
      output corner = vast[1099, 999]
    })";
  CHECK(lower(source).function.buffers.empty());
  Request request;
  request.array("field", {2, 8, 8}, counting(128))
      .array("vast", {1100, 1000}, counting(1'100'000))
      .array("p", {2}, {3, -2});
  const RunResult run = compile(source).run(request);
  CHECK(std::abs(at(run, "velocity", 0) - 30) < 1e-12);
  CHECK(std::abs(at(run, "velocity", 1) - 94) < 1e-12);
  CHECK(std::abs(at(run, "halved") - 47) < 1e-12);
  CHECK(at(run, "corner") == 1'099'999);
}

TEST_CASE("a fault in a table, or in a slice that an arm gives its size to, is not lost") {
  const Model table = compile("kernel k { array x[n]; output o = interp(0.5, x, 10 // int(x)) }");
  CHECK_THROWS_WITH_AS((void)table.run(Request().array("x", {2}, {0, 1})), doctest::Contains("divided by 0"),
                       Error);
  const Model slice =
      compile("kernel k { array x[n]; param a: int; output o = all(a > 0 and x[a..] > 100) }");
  const RunResult run = slice.run(Request().array("x", {2}, {0, 1}).each("a", {1, 9}));
  CHECK(status_of(run, 0) == "ok");
  CHECK(status_of(run, 1) == "invalid");
}

TEST_CASE("a loop that no sample reaches, or whose sample has failed, does not run on") {
  const Model model = compile(R"(
    kernel k {
      array x[n]
      param p: int
      param long: int = 100000000000000
      var s = 0
      if p == 9 { for i in 0..long { s += sin(i) } }
      if p == 1 { for i in 0..long { s += x[i] } }
      for i in 0..p * p { s += sin(i) }
      output o = s
    })");
  const RunResult run = model.run(Request().array("x", {2}, {0, 1}).each("p", {0, 1, 1e10}));
  CHECK(status_of(run, 0) == "ok");
  CHECK(status_of(run, 1) == "invalid");
  CHECK(status_of(run, 2) == "invalid");
}

TEST_CASE("a chain of arrays that each use the last one twice compiles") {
  std::string source = "kernel k { array x[n]; let a0 = x\n";
  for (int i = 0; i < 60; ++i) source += fmt::format("let a{0} = (a{1} + x / a{1}) / 2\n", i + 1, i);
  CHECK(at(compile(source + "output o = sum(a60) }").run(Request().array("x", {2}, {4, 9})), "o") == 5);
}

TEST_CASE("in f32, long sums and tables far from unit scale keep their digits") {
  const Model model = compile(R"(
    kernel k {
      array tenths[m]
      array x[n]
      output average = mean(tenths)
      output cubic = [pchip(3e15, 1e15 * x, x^2), pchip(3e-15, 1e-15 * x, x^2), pchip(3e9, 1e9 * x, 1e-20 * x^2) * 1e20]
    })",
                              {.precision = Precision::f32});
  const RunResult run = model.run(
      Request().array("tenths", {1'000'000}, std::vector(1'000'000, 0.1)).array("x", {4}, {1, 2, 4, 7}));
  CHECK(std::abs(at(run, "average") - 0.1) < 2e-8);
  // From SciPy's PchipInterpolator.
  for (const std::size_t i : {0, 1, 2}) CHECK(std::abs(at(run, "cubic", i) - 9.060440) < 1e-5);
}

TEST_CASE("a model takes arrays and tables") {
  const Model model = compile(R"(
    model m {
      array rates[n, 2]
      param gain
      let total = sum(rates[.., 1])
      state y = rates[0, 1]
      y' = gain * interp(t, rates[.., 0], rates[.., 1]) / total
      output last = rates[n - 1]
      solve { t1 = rates[n - 1, 0]; dt = 0.5 }
    })");
  const RunResult run = model.run(Request().array("rates", {3, 2}, {0, 1, 1, 3, 3, 0}).each("gain", {4, 8}));
  CHECK(std::abs(at(run, "y", 0) - 6) < 1e-14);
  CHECK(std::abs(at(run, "y", 1) - 11) < 1e-14);
  CHECK(at(run, "last", 2) == 3);
}

TEST_CASE("bad knots refuse the run if all samples share them, and otherwise fail their own samples") {
  const Model model = compile(R"(
    kernel k {
      param knots[3]
      param x = uniform(0, 1)
      param uses_table: bool = true
      output o = if uses_table then interp(x, knots, [1, 1, 1]) else 0
    })");
  CHECK_THROWS_WITH_AS((void)model.run(Request().array("knots", {3}, {0, 2, 1})),
                       doctest::Contains("increase"), Error);
  CHECK(status_of(model.run(Request().array("knots", {3}, {0, 2, 1}).shared("uses_table", 0))) == "ok");
  const RunResult run = model.run(Request().array("knots", {2, 3}, {0, 2, 1, 0, 1, 2}));
  CHECK(status_of(run, 0) == "invalid");
  CHECK(at(run, "o", 1) == 1);
}

TEST_CASE("tables of different lengths refuse the run") {
  const Model model =
      compile("kernel k { array xs[n]; array ys[m]; param x = 1; output o = pchip(x, xs, ys) }");
  for (const std::int64_t length : {0, 2, 5000}) {
    Request request;
    request.array("xs", {1000}, counting(1000)).array("ys", {length}, counting(length));
    CHECK_THROWS_WITH_AS((void)model.run(request), doctest::Contains("as many values as knots"), Error);
  }
}

}  // namespace kernelc::testing
