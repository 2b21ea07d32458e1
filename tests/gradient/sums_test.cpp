// How the samples' shares come to be one gradient.

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numeric>

#include "tests/gradient/vjp_cases.hpp"

namespace kernelc::testing {

using doctest::Contains;

TEST_CASE("sums have the same bits for any number of threads, and keep the digits of small elements") {
  const Model model = compile(R"(kernel k {
    array w[n]; array dense[200]; param scale; param x = uniform(0, 1)
    let i = int(x * n)
    output y = scale * w[i] * 10^(-i / 100) + sum(sin(dense * x)) + sum(w[j] * x for j in 0..i if i < 30)
  })");
  Request request;
  request.count(30'000).each("w", evenly(1, 2, 20'000)).each("dense", evenly(0, 1, 200)).shared("scale", 3);
  request.threads = 1;
  const RunResult alone = gradient_of("y", model, request, {"w", "dense", "scale"});
  for (const int threads : {2, 7}) {
    request.threads = threads;
    const RunResult run = gradient_of("y", model, request, {"w", "dense", "scale"});
    for (const auto& [name, values] : alone.results)
      CHECK(std::ranges::equal(values.bytes(), run[name].bytes()));
  }
  request.keep = {"x"};
  const RunResult drawn = model.run(request);
  Reals expected(20'000);
  for (const double x : drawn["x"].elements<double>()) expected[static_cast<std::size_t>(x * 20'000)] += 3;
  for (std::size_t i = 30; i < expected.size(); ++i)
    REQUIRE(at(alone, "w", i) * std::pow(10, static_cast<double>(i) / 100) ==
            doctest::Approx(expected[i]).epsilon(1e-12));
}

TEST_CASE("a sum has the same bits wherever its windows end") {
  // While `w` finds its room, the windows are of odd lengths.
  const Model model = compile(R"(kernel k {
    array w[n]; param v[600] = 1; param x = uniform(0, 1)
    output y = sum(v * x) + sum(w[j] for j in 0..int(3 * x))
  })");
  Request request;
  request.count(5001).each("w", Reals(5000, 1)).keep = {"x"};
  const RunResult drawn = model.run(request);
  const std::span x = drawn["x"].elements<double>();
  const RunResult alone = gradient_of("y", model, request, {"v"});
  check_close(alone, "v", Reals(600, std::reduce(x.begin(), x.end())));
  CHECK(std::ranges::equal(alone["v"].bytes(), gradient_of("y", model, request, {"v", "w"})["v"].bytes()));
}

TEST_CASE("a sample that reads more of an array than the first ones did gets room for it") {
  const Model model = compile("kernel k { array w[n]; param m: int; output y = sum(w[j] for j in 0..m) }");
  for (const double most : {900, 4000}) {
    Reals counts(5000, 2);
    counts[4000] = most;
    Reals expected(5000);
    std::fill_n(expected.begin(), static_cast<int>(most), 1);
    expected[0] = expected[1] = 5000;
    const RunResult run =
        gradient_of("y", model, Request().each("w", Reals(5000, 1)).each("m", counts), {"w"});
    check_close(run, "w", expected, 0);
    CHECK(run.status_counts[0] == 5000);
  }
}

TEST_CASE("neighbouring reads that a sample skips or fails at add nothing, in any window") {
  for (const char* loop : {"", "var k: int = 0; while k < i % 3 { k += 1 }"}) {
    const Model model = compile(fmt::format(R"(kernel k {{
      array w[n]; param i: int; {}
      var total = w[i] - w[i + 1]
      if i % 2 == 0 {{ total += 2 * w[i + 5] + 3 * w[i + 6] }}
      output y = total
    }})",
                                            loop));
    constexpr int size = 1000;
    Reals places;
    Reals weights;
    Reals expected(size);
    for (int sample = 0; sample < 100'000; ++sample) {
      const int i = sample * 7 % (size + 9) - 2;
      const bool fails = i < 0 || i + (i % 2 == 0 ? 6 : 1) >= size;
      places.push_back(i);
      weights.push_back(fails ? 0 : 1);
      for (const auto& [offset, slope] : {std::pair(0, 1), {1, -1}, {5, 2}, {6, 3}}) {
        if (!fails && (offset < 5 || i % 2 == 0)) expected[i + offset] += slope;
      }
    }
    check_close(vjp(model, Request().each("w", Reals(size, 1)).each("i", places),
                    Request().each("y", weights), {"w"}),
                "w", expected, 0);
  }
}

TEST_CASE("a spline is fitted only for a gradient that depends on its values") {
  const auto by_box = [](const char* formula, const Reals& box,
                         const std::vector<std::string>& wrt = {"box"}) {
    const Model model = compile(fmt::format(
        "kernel k {{ array box[n]; param s = 3; let v = spline(box, [1], 3); output y = {} }}", formula));
    return gradient_of("y", model, Request().each("box", box), wrt);
  };
  const double nan = std::nan("");
  check_close(by_box("s * v + 1", {nan, nan, nan}), "box", {0, 3, 0});
  check_close(by_box("s * v + 1", {4, 5, 6}, {"box", "s"}), "s", {5});
  check_close(by_box("v * v", {4, 5, 6}), "box", {0, 10, 0});
  check_close(by_box("if v == v then v else 0", {nan, nan, nan}), "box", {0, 0, 0});
}

TEST_CASE("a gradient has the shape that its input was given in") {
  const Model model =
      compile("kernel k { param v[2] = [1, 2]; param d[n]; output y = v[0] * v[1] * sum(d^2) }");
  const auto by = [&](const char* name, const Request& request) {
    return gradient_of("y", model, request, {name});
  };
  const auto three = [](Request& request) -> Request& { return request.count(3).each("d", {2}); };
  Request defaulted;
  check_close(by("v", three(defaulted)), "v", {24, 12});
  Request filled;
  check_close(by("v", three(filled).shared("v", 5)), "v", {120});
  Request own;
  check_close(by("v", three(own).array("v", {3, 2}, {1, 2, 3, 4, 5, 6})), "v", {8, 4, 16, 12, 24, 20});
  check_close(by("d", defaulted), "d", {24});
  check_close(by("d", Request().each("n", {1, 0, 2}).each("d", {1, 2, 3})), "d", {4, 8, 12});
  check_close(by("d", Request().each("n", {1, 2}).array("d", {2, 3}, {1, 9, 9, 2, 3, 9})), "d",
              {4, 0, 0, 8, 12, 0});
  CHECK(by("v", Request().count(0).each("d", {2}))["v"].shape() == Shape{2});
}

TEST_CASE("in f32, a long sum keeps its later terms") {
  const Model model = compile("kernel k { param a; output y = a / 10 }", {.precision = Precision::f32});
  const RunResult run = gradient_of("y", model, Request().count(1'000'000).shared("a", 1), {"a"});
  CHECK(run["a"].type() == DType::f32);
  check_close(run, "a", {1e5}, 2e-7);
}

TEST_CASE("cotangents and room that do not suit are refused") {
  const Model model = compile("kernel k { param x; output y = x^2 }");
  Request request;
  request.each("x", {1, 2, 3});
  CHECK_THROWS_WITH_AS(
      (void)vjp(model, request, Request().each("y", {1, 2}), {"x"}),
      Contains("the cotangent for `y` has shape (2,), but must be a scalar or have that result's, (3,)"),
      Error);
  CHECK_THROWS_WITH_AS((void)vjp(model, request, {}, {"x"}), Contains("needs a cotangent"), Error);
  CHECK_THROWS_WITH_AS((void)gradient_of("y", model, request, {}), Contains("needs the inputs"), Error);
  request.outputs = {{"x", request.inputs[0].values}};
  CHECK_THROWS_WITH_AS((void)gradient_of("y", model, request, {}), Contains("overlaps"), Error);
  const Array room(DType::f64, {2});
  request.outputs = {{"x", room}};
  CHECK_THROWS_WITH_AS((void)gradient_of("y", model, request, {}), Contains("hold float64 in shape (3,)"),
                       Error);
}

}  // namespace kernelc::testing
