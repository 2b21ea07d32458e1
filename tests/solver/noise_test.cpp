#include <doctest/doctest.h>

#include <algorithm>
#include <functional>
#include <numbers>

#include "tests/solver/solving.hpp"
#include "tests/support/equation_cases.hpp"

namespace kernelc::testing {
namespace {

using OfSample = std::function<double(const RunResult&, std::int64_t)>;

double mean_of(const RunResult& run, const OfSample& value) {
  double sum = 0;
  for (std::int64_t i = 0; i < run.samples; ++i) sum += value(run, i);
  return sum / static_cast<double>(run.samples);
}

double mean_of(const RunResult& run, const std::string& name) {
  return mean_of(run, [&](const RunResult&, std::int64_t i) { return at(run, name, i); });
}

/// The slope of the logarithm of an error against that of the step.
double order_of(const std::function<double(double dt)>& error, double coarse, double fine) {
  return std::log(std::abs(error(coarse) / error(fine))) / std::log(coarse / fine);
}

/// The model's output `error` is its distance from the exact solution along the same path.
double strong_order(const Model& model) {
  const auto square = [](const RunResult& run, std::int64_t i) { return std::pow(at(run, "error", i), 2); };
  return order_of(
      [&](double dt) {
        return std::sqrt(mean_of(model.run(Request().shared("dt", dt).count(20000)), square));
      },
      1.0 / 64, 1.0 / 1024);
}

auto order_near(double order) { return doctest::Approx(order).scale(0).epsilon(0.08); }

// Geometric Brownian motion, in which `shift` is what Ito's calculus takes off the growth.
constexpr const char* growth = R"(
  param shift = 0.125; noise w; state x = 1; state W
  x' = 0.2 * x + 0.5 * x * w; W' = w
  output error = x - exp((0.2 - shift) * t + 0.5 * W))";

Model growth_with(const std::string& keys) { return model_of(growth, "t1 = 1; dt = 0.1; " + keys); }

}  // namespace

TEST_CASE("one noise has the strong order 1 in both calculi, and 0.5 under `euler`") {
  CHECK(strong_order(growth_with("")) == order_near(1));
  CHECK(strong_order(growth_with("method = euler")) == order_near(0.5));
  const char* body =
      "noise w; state x = 1; state W; x' = 0.2 * x + 0.5 * x * w; W' = w\n"
      "output error = x - exp(0.2 * t + 0.5 * W)";
  CHECK(strong_order(model_of(body, "t1 = 1; dt = 1; calculus = stratonovich")) == order_near(1));
  CHECK(strong_order(model_of(body, "t1 = 1; dt = 1; calculus = stratonovich; method = euler")) ==
        order_near(0.5));
}

TEST_CASE("diagonal and commutative noise have the strong order 1") {
  CHECK(strong_order(model_of("noise w[40]; state x[40] = 1; state W[40]; x' = 0.5 * x * w; W' = w\n"
                              "output error = x[7] - exp(0.5 * W[7] - t / 8)",
                              "t1 = 0.25; dt = 1")) == order_near(1));
  CHECK(strong_order(
            model_of("noise w[2]; state x = 1; state W[2]; x' = x * (0.4 * w[0] + 0.3 * w[1]); W' = w\n"
                     "output error = x - exp(0.4 * W[0] + 0.3 * W[1] - t / 8)",
                     "t1 = 1; dt = 1")) == order_near(1));
}

TEST_CASE("additive noise has a strong order of 1.5 or more") {
  // Kloeden and Platen's example 4.4.3.
  const Model model = model_of(
      "noise w; state x = 1; state W; W' = w\n"
      "x' = 0.5 / sqrt(1 + t) - x / (2 * (1 + t)) + 0.5 / sqrt(1 + t) * w\n"
      "output error = x - (1 + 0.5 * (t + W)) / sqrt(1 + t)",
      "t1 = 1; dt = 1");
  CHECK(strong_order(model) > 1.45);
}

TEST_CASE("noise that does not commute misses only the Levy area") {
  // The integral of one Wiener path by another has the variance t^2 / 2, of which steps leave out t dt / 4.
  const Model model = model_of("noise a; noise b; state A; state x; A' = a; x' = A * b; output square = x^2",
                               "t1 = 1; dt = 1");
  for (const double dt : {1.0, 0.25})
    CHECK(std::abs(mean_of(model.run(Request().shared("dt", dt).count(2000000)), "square") - (2 - dt) / 4) <
          3e-3);
}

TEST_CASE("the weak orders are 1, and 2 for additive noise") {
  const auto bias = [](const Model& model, std::int64_t samples) {
    return [&model, samples](double dt) {
      return mean_of(model.run(Request().shared("dt", dt).count(samples)), "error");
    };
  };
  // The exact path has the exact mean, and takes most of the variance with it.
  const Model euler = growth_with("method = euler");
  CHECK(order_of(bias(euler, 8000000), 0.25, 0.0625) == order_near(1));
  const Model squares = model_of(
      "noise w; state x = 1; state W; x' = 0.5 * x * w; W' = w\n"
      "output error = x^2 - exp(W - t / 4)",
      "t1 = 0.5; dt = 1");
  CHECK(order_of(bias(squares, 8000000), 0.25, 0.0625) > 0.9);
  const Model relaxing = model_of(
      "noise w; state x = 1; x' = -x + 0.1 * w\n"
      "output error = x^2 - (exp(-2 * t) + 0.005 * (1 - exp(-2 * t)))",
      "t1 = 1; dt = 1");
  CHECK(order_of(bias(relaxing, 8000000), 0.25, 0.125) > 1.9);
}

TEST_CASE("the increments are independent normals") {
  const Model model = model_of(
      "noise w[2]; state W[2]; state area; W' = w; area' = W[0]\n"
      "output moments = [W[0], W[0]^2, W[1]^2, W[0] * W[1], W[0]^4 / 10, area^2, area * W[0],\n"
      "                  if W[1] > 3 then 10 else 0]",
      "t1 = 1; dt = 1");
  const RunResult run = model.run({.samples = 2000000});
  const std::array expected = {0.0, 1.0, 1.0, 0.0, 0.3, 1.0 / 3, 0.5, 5 * std::erfc(3 / std::numbers::sqrt2)};
  const std::span moments = run["moments"].elements<double>();
  for (std::size_t k = 0; k < expected.size(); ++k) {
    INFO("moment ", k);
    const auto moment = [&](const RunResult&, std::int64_t i) { return moments[i * expected.size() + k]; };
    CHECK(std::abs(mean_of(run, moment) - expected[k]) < 4e-3);
  }
}

TEST_CASE("the mean time of first passage is within 1% at a step where plain stepping is 8% late") {
  const Model plain = compile(R"(
    kernel plain {
      var x = 0; var t = 0
      while x <= 1 { x += 0.02 + sqrt(0.02) * normal(0, 1); t += 0.02 }
      output time = t
    })");
  CHECK(mean_of(plain.run({.samples = 400000}), "time") > 1.08);
  for (const Precision precision : {Precision::f64, Precision::f32}) {
    const Model model = model_of("noise w; state x; x' = 1 + w; when x > 1 { stop }", "t1 = inf; dt = 0.02",
                                 {.precision = precision});
    for (const double dt : {0.02, 1.0}) {
      const RunResult run = model.run(Request().shared("dt", dt).count(200000));
      CHECK(relative_error(mean_of(run, "t"), 1) < 0.01);
      CHECK(relative_error(at(run, "x", 5), 1) < (precision == Precision::f64 ? 1e-9 : 1e-3));
    }
  }
}

TEST_CASE("inside one step, saved values and peaks have the law of a Wiener path") {
  const Model model = model_of(
      "noise w; state W; W' = w; output p = W at [0.1, 0.3, 0.77]\n"
      "output top = peak(W); output top_time = peak_time(W)\n"
      "output early = p[0]^2; output late = p[1] * p[2]\n"
      "output is_early = if top_time < 0.9 / 4 then 1 else 0; output below = max(p) - top",
      "t1 = 0.9; dt = 1");
  const RunResult run = model.run({.samples = 200000});
  CHECK(relative_error(mean_of(run, "early"), 0.1) < 0.015);
  CHECK(relative_error(mean_of(run, "late"), 0.3) < 0.015);
  CHECK(relative_error(mean_of(run, "top"), std::sqrt(1.8 / std::numbers::pi)) < 0.007);
  // Levy's arcsine law.
  CHECK(relative_error(mean_of(run, "is_early"), 1.0 / 3) < 0.015);
  CHECK(std::ranges::max(run["below"].elements<double>()) <= 0);
}

TEST_CASE("a wall reflects a path, with or without a drift") {
  const Model model = model_of(
      "param pull; noise w; state x = 0.1; x' = w - pull; when x < 0 { x = -x }\n"
      "when x < -0.15 { stop }",
      "t1 = 1; dt = 0.2");
  const RunResult free = model.run(Request().shared("pull", 0).count(20000));
  const RunResult pulled = model.run(Request().shared("pull", 1).shared("t1", 6).count(10000));
  const double folded =
      std::sqrt(2 / std::numbers::pi) * std::exp(-0.005) + 0.1 * std::erf(0.1 / std::numbers::sqrt2);
  CHECK(relative_error(mean_of(free, "x"), folded) < 0.02);
  CHECK(relative_error(mean_of(pulled, "x"), 0.5) < 0.035);
  CHECK(mean_of(free, "status") == 0);
}

TEST_CASE("a ball that noise shakes keeps Boltzmann's distribution above its floor") {
  for (const std::string bounce :
       {"when x < 0 { v = -v }", "when x == 0 or x > 40 { v = abs(v) }", "when x < 0 { x = 0; v = -v }"}) {
    CAPTURE(bounce);
    const RunResult run = model_of(
                              "noise w; state x = exponential(0.5); state v = normal(0, sqrt(0.5))\n"
                              "x' = v; v' = w - 1 - v\n" +
                                  bounce,
                              "t1 = 4; dt = 0.01")
                              .run({.samples = 20000});
    CHECK(mean_of(run, "status") == 0);
    CHECK(relative_error(mean_of(run, "x"), 0.5) < 0.025);
    CHECK(std::ranges::min(run["x"].elements<double>()) > -0.005);
  }
}

TEST_CASE("under noise too, a ball that cannot get clear of its floor fails") {
  const auto status_of = [](const std::string& lines) {
    return mean_of(model_of("noise w; state W; W' = w\n" + lines, "t1 = 10; dt = 0.02").run({}), "status");
  };
  const auto fails = static_cast<double>(Status::too_many_events);
  CHECK(status_of("state x = 1; state v; x' = v; v' = -9.81; when x < 0 { v = -0.8 * v }") == fails);
  for (const std::string shaking : {"1e-9", "1e-3"}) {
    CHECK(status_of("state x = 1; state v; v' = -9.81; when x < 0 { v = -0.8 * v }; x' = v + w * " +
                    shaking) == fails);
  }
  CHECK(status_of("state x = 1; state v; x' = v; v' = -9.81; when x < 0 { v = -v }; when x > 0 { v = -v }") ==
        fails);
  CHECK(status_of("state x = 400; state v; x' = v; v' = 0.1 * w - 9.81; when x < 0 { v = -0.01 * v }") ==
        fails);
  const std::string balls =
      "state x[300] = 1; state v[300]; x' = v; v' = -9.81; when any(x < 0) { v = -0.8 * v }";
  CHECK(status_of(balls) == fails);
  CHECK(status_of(balls + "; when sin(300 * t) > 0 { W += 1 }") == fails);
}

TEST_CASE("under noise, a state that rests past a level does not cross it again as it moves on") {
  const RunResult run = model_of(
                            "noise w; state W; W' = w; state h; state q = 1; var n = 0\n"
                            "q' = 0; h' = q + max(0, t - 5); when h > 1 { q = 0; n += 1 }",
                            "t1 = 7; dt = 0.03")
                            .run({});
  CHECK(at(run, "n") == 1);
  CHECK(relative_error(at(run, "h"), 3) < 1e-3);
}

TEST_CASE("a `when` does not fire again for a path that noise has kept beyond its level") {
  const RunResult run = model_of(
                            "noise w; state x; state u = 1; u' = 1 - u; x' = u + 0.2 * w\n"
                            "var furthest = 0; when x > 1 { u = -0.05; furthest = max(furthest, x) }",
                            "t1 = 10; dt = 0.02")
                            .run({.samples = 200});
  CHECK(mean_of(run, "status") == 0);
  // Five standard deviations of the path over the pause after a crossing.
  CHECK(std::ranges::max(run["furthest"].elements<double>()) < 1 + 5 * 0.2 * std::sqrt(0.02 / 256));
}

TEST_CASE("under noise, other conditions see a ball leave its floor") {
  const RunResult run =
      model_of(
          "noise w; state x = 1; state v; x' = v; v' = 1e-6 * w - 2; when x < 0 { v = -v }\n"
          "output takeoffs[4] = t when x > 0",
          "t1 = 6; dt = 0.003")
          .run({});
  REQUIRE(at(run, "takeoffs.count") == 3);
  const std::span takeoffs = run["takeoffs"].elements<double>();
  for (std::size_t k = 0; k < 3; ++k) CHECK(std::abs(takeoffs[k] - static_cast<double>(2 * k + 1)) < 1e-3);
}

TEST_CASE("under noise, a state that is stopped on a level is past it, and can be moved on") {
  const auto end_after = [](const std::string& line) {
    const RunResult run = model_of(
                              "noise w; state W; W' = w; state x; state v = 1; x' = v; v' = 0\n"
                              "when x > 1 { v = 0 }\n" +
                                  line,
                              "t1 = 7; dt = 0.03")
                              .run({});
    CHECK(mean_of(run, "status") == 0);
    return at(run, "x");
  };
  CHECK(relative_error(end_after("when x > 1 and t > 5 { v = -1 }"), -1) < 1e-9);
  CHECK(relative_error(end_after("at 5 { v = 1 }"), 3) < 1e-9);
  CHECK(relative_error(end_after("at 5 { x = 0.5; v = 1 }"), 1) < 1e-9);
}

TEST_CASE("a condition is followed as it turns false, and true again") {
  const auto chance_to_stop = [](const std::string& lines, const char* keys) {
    return mean_of(model_of("noise w; " + lines, keys).run({.samples = 40000}), "status");
  };
  const auto above = [](double z) { return std::erfc(z / std::numbers::sqrt2) / 2; };
  CHECK(std::abs(chance_to_stop("state x = 1; x' = w; when x > 0 { stop }", "t1 = 1; dt = 0.25") -
                 2 * above(1)) < 0.008);
  CHECK(std::abs(
            chance_to_stop("state x; x' = w; when x > 1 and t > 0.6 { stop }", "t1 = 0.600001; dt = 0.25") -
            above(1 / std::sqrt(0.6))) < 0.005);
}

TEST_CASE("a state that noise drives only by way of another crosses as often as Rice's formula says") {
  const Model model = model_of(
      "noise w; state x = normal(0, 1); state v = normal(0, 1); x' = v; v' = w - x - v / 2\n"
      "output rises[1] = t when x > 0",
      "t1 = 100; dt = 0.05");
  CHECK(relative_error(mean_of(model.run({.samples = 2000}), "rises.count"), 50 / std::numbers::pi) < 0.015);
}

TEST_CASE("no crossing hides behind a curved condition, or a factor that grows") {
  const RunResult turns =
      model_of("noise w; state a; a' = 1 + 0.3 * w; when sin(a) < -0.99 { stop }", "t1 = 100; dt = 0.5")
          .run({.samples = 5000});
  CHECK(std::ranges::max(turns["a"].elements<double>()) < 1.5 * std::numbers::pi);
  const RunResult growing =
      model_of("noise w; state x = 1; x' = x * w; when x > 2 { stop }; output top = peak(x)",
               "t1 = 1; dt = 0.1")
          .run({.samples = 20000});
  CHECK(std::ranges::max(growing["top"].elements<double>()) < 2 + 1e-9);
}

TEST_CASE("looking on changes no bit of the solution, and an action does not change the path") {
  const RunResult plain = growth_with("").run({.samples = 500});
  const auto with_action = [](const char* action) {
    const std::string body = fmt::format(
        "{0}\nvar count = 0; when W < -0.2 {{ {1} }}; at 0.333 {{ {1} }}\n"
        "output hit[1] = t when x > 1.5; output top = peak(x); output saved = x at [0.25, 0.61]",
        growth, action);
    return model_of(body, "t1 = 1; dt = 0.1").run({.samples = 500});
  };
  const RunResult looked_at = with_action("count += 1");
  const RunResult kicked = with_action("x += 1");
  for (std::int64_t i = 0; i < plain.samples; ++i) {
    CHECK(at(looked_at, "x", i) == at(plain, "x", i));
    CHECK((at(looked_at, "top", i) > 1.5) == (at(looked_at, "hit.count", i) > 0));
    CHECK(std::abs(at(kicked, "W", i) - at(plain, "W", i)) < 1e-12);
  }
  CHECK(at(growth_with("").run({.samples = 1, .seed = 1}), "W") != at(plain, "W"));
}

TEST_CASE("`diff` follows the path, through actions and into peaks") {
  const Model model = model_of(
      "param s = 0.5; param k = 0.37; noise w; state x = 1; x' = 0.3 * x + s * x * w\n"
      "at k { x += 1 }; output top = peak(x)\n"
      "output x_by_s = diff(x, s); output top_by_s = diff(top, s); output x_by_k = diff(x, k)",
      "t1 = 1; dt = 0.1");
  constexpr double nudge = 1e-8;
  const RunResult run = model.run({.samples = 20});
  const RunResult by_s = model.run(Request().shared("s", 0.5 + nudge).count(20));
  const RunResult by_k = model.run(Request().shared("k", 0.37 + nudge).count(20));
  for (std::int64_t i = 0; i < run.samples; ++i) {
    const auto quotient = [&](const RunResult& other, const char* name) {
      return doctest::Approx((at(other, name, i) - at(run, name, i)) / nudge).epsilon(1e-4);
    };
    CHECK(at(run, "x_by_s", i) == quotient(by_s, "x"));
    CHECK(at(run, "top_by_s", i) == quotient(by_s, "top"));
    CHECK(at(run, "x_by_k", i) == quotient(by_k, "x"));
  }
}

TEST_CASE("a derivative by the span needs a grid that stretches with it") {
  // W grows as the root of the span.
  const Model model = model_of(
      "param end = 0.7; param longest = 1; noise w; state W = 0; W' = w; output by_end = diff(W, end)",
      "t0 = 1000; t1 = 1000 + end; dt = min(end / 12, longest)");
  const RunResult run = model.run({.samples = 9});
  for (std::int64_t i = 0; i < run.samples; ++i)
    CHECK(at(run, "by_end", i) == doctest::Approx(at(run, "W", i) / (2 * 0.7)).epsilon(1e-9));
  CHECK(status_of(model.run(Request().shared("dt", 0.1))) == "invalid");
  CHECK(status_of(model.run(Request().shared("t1", 1001))) == "invalid");
  CHECK(status_of(model.run(Request().shared("longest", 0.01))) == "invalid");
}

TEST_CASE("noise with events is right in every mode, on any instruction set and in f32") {
  for (const Isa isa : isas_here()) check_eventful_noise(Device::cpu, {.isa = isa});
  check_eventful_noise(Device::cpu, {.precision = Precision::f32});
}

TEST_CASE("noise leaves the mean of a linear model with a delay as it is") {
  const Model model =
      model_of("noise w; state x = 1; x' = -delayed(x, 1) + 0.1 * x * w", "t1 = 3.5; dt = 0.03");
  CHECK(std::abs(mean_of(model.run({.samples = 100000}), "x") - delayed_decay(3.5, 1)) < 2e-3);
}

TEST_CASE("a delayed factor is the same in both calculi, however short the delay") {
  const Model model = model_of("param tau; noise w; state x = 1; x' = 0.5 * delayed(x, tau) * w",
                               "t1 = 1; dt = 0.02; calculus = stratonovich");
  const auto mean_with = [&](double tau) {
    return mean_of(model.run(Request().shared("tau", tau).count(40000)), "x");
  };
  CHECK(relative_error(mean_with(0.001), 1) < 0.01);
  CHECK(relative_error(mean_with(0), std::exp(0.125)) < 0.01);
}

TEST_CASE("`noise` is still a name") {
  CHECK(relative_error(at(model_of("state noise = 1\nnoise' = -noise", "t1 = 1").run({}), "noise"),
                       std::exp(-1)) < 1e-6);
}

}  // namespace kernelc::testing
