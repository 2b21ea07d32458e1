// Gradients of models, against closed forms.

#include <doctest/doctest.h>

#include <cmath>
#include <complex>

#include "tests/gradient/vjp_cases.hpp"
#include "tests/solver/solving.hpp"

namespace kernelc::testing {

using doctest::Contains;

namespace {

/// Runs a test in forward mode, and again in reverse mode.
class BothWays {
 public:
  BothWays() {
    SUBCASE("forward") {}
    SUBCASE("reverse") { is_reversed_ = true; }
  }

  static Model model_of(const std::string& body, std::string_view keys) {
    return testing::model_of(ballast + body, keys);
  }
  [[nodiscard]] std::vector<std::string> by(std::vector<std::string> wrt) const {
    if (is_reversed_) wrt.emplace_back("ballast");
    return wrt;
  }

 private:
  bool is_reversed_ = false;
};

}  // namespace

TEST_CASE("doses, peaks and saved values, in every mode") {
  for (const Mode mode : all_modes) check_dosed_decay({.mode = mode});
}

TEST_CASE_FIXTURE(BothWays, "the steps suit the gradient where the states need none") {
  const Model model =
      model_of("param k = 1; param push = 0; state x = 2; x' = k * (2 - x) + push * sin(40 * t)", "t1 = 5");
  check_close(gradient_of("x", model, {}, by({"x"})), "x", {std::exp(-5)}, 1e-4);
  const double by_push = (std::sin(200) - 40 * std::cos(200) + 40 * std::exp(-5)) / 1601;
  check_close(gradient_of("x", model, {}, by({"push"})), "push", {by_push}, 1e-4);
}

TEST_CASE_FIXTURE(BothWays, "an input that is nearly 0 has its derivative, in either mode") {
  Request request;
  request.each("push", {1e-6, 1e-9, -1e-17, 1e-200});
  const std::string forced =
      "param push; param k = 1; state x = 1; state y = 0; x' = -k * x + push * cos(50 * t); y' = push";
  const Reals by_push(4, (std::cos(150) + 50 * std::sin(150) - std::exp(-3)) / 2501);
  check_close(gradient_of("x", model_of(forced, "t1 = 3"), request, by({"k", "push"})), "push", by_push,
              1e-4);
  check_close(model_of(forced + "; output by = diff(x, push)", "t1 = 3").run(request), "by", by_push, 1e-4);

  const Model kicked =
      model_of("param push; state x = 1; state v = push; x' = v; v' = 100 * (1 - x)", "t1 = 3");
  check_close(gradient_of("x", kicked, request, by({"push"})), "push", Reals(4, std::sin(30) / 10), 1e-4);
  const Model settling =
      model_of("param push; state x = 1; x' = 1 - x + push; output by = diff(x, push)", "t1 = inf");
  check_close(settling.run(request), "by", Reals(4, 1), 1e-6);
}

TEST_CASE_FIXTURE(BothWays,
                  "a state on which such an input has a far larger effect does not hide another's") {
  const Model model =
      model_of("param p; state x = 1; state z = 1; z' = 1e4 * p; x' = 1 - x + p * sin(20 * t)", "t1 = 3");
  const Reals by_p(3, (std::sin(60) - 20 * std::cos(60) + 20 * std::exp(-3)) / 401);
  check_close(gradient_of("x", model, Request().each("p", {0, 1e-15, 1e-9}), by({"p"})), "p", by_p, 1e-3);
}

TEST_CASE_FIXTURE(BothWays, "a table that is first read after the steps is fitted") {
  const Model model = model_of(R"(array xs[n]; array gain[n]; param k = 1; state x = 1
    x' = -k * x * interp(t, xs, 0 * xs + 1); output y = interp(x, xs, 3 * gain) + spline(gain, [1], 3))",
                               "t1 = 1");
  const RunResult run =
      gradient_of("y", model, Request().each("xs", {0, 1, 2}).each("gain", {0, 1, 5}), by({"k", "result.y"}));
  check_close(run, "k", {-3 * std::exp(-1)}, 1e-5);
  check_close(run, "result.y", {3 * std::exp(-1) + 1}, 1e-5);
}

TEST_CASE("in f32, a large state times a large cotangent does not overflow") {
  const Model model =
      compile("model m { state x = 1e20; x' = -x; solve { t1 = 1 } }", {.precision = Precision::f32});
  check_close(vjp(model, {}, Request().shared("x", 1e19), {"x"}), "x", {1e19 * std::exp(-1)}, 1e-5);
}

TEST_CASE("under noise, only the derivatives that a gradient takes must suit the grid") {
  const Model model =
      model_of("param end = 1; param s = 1; noise w; state x; x' = s * w; output by = diff(x, end)",
               "t1 = end; dt = end / 8");
  Request request;
  request.shared("dt", 0.3);
  const RunResult run = gradient_of("x", model, request, {"s", "result.x"});
  check_close(run, "s", {at(run, "result.x")});
  CHECK(status_of(gradient_of("x", model, request, {"end"})) == "invalid");
}

TEST_CASE("so many small inputs that their directions are a loop each keep their own size") {
  const Model model = model_of(R"(param p[20] = [if i == 7 then 1e-12 else 1 for i in 0..20]; state x[40] = 1
    x' = [1 - x[i] + (if i == 7 then p[7] * sin(20 * t) else 1e4 * p[7] + p[i % 20]) for i in 0..40]
    output by = diff(x[7], p))",
                               "t1 = 3");
  CHECK(at(model.run({}), "by", 7) ==
        doctest::Approx((std::sin(60) - 20 * std::cos(60) + 20 * std::exp(-3)) / 401).epsilon(1e-4));
}

TEST_CASE("a stray capacitance has its derivative, and does not stall the steps") {
  const Model model =
      model_of("param c; state v = 0; v' = (sin(t) - v) / (1000 * c); output by = diff(v, c)", "t1 = 10");
  check_close(model.run(Request().each("c", {1e-9, 1e-12, 1e-15})), "by", Reals(3, -1000 * std::cos(10)),
              1e-4);
}

TEST_CASE_FIXTURE(BothWays, "inputs of one size do not cancel in the choice of steps") {
  const Model model = model_of(
      "param k = 10; state a = 1; state b = 1; state c = 1; state d = 1; reaction a + b -> c + d: k * (a * b "
      "- c * d)",
      "t1 = 5");
  const RunResult run = gradient_of("a", model, {}, by({"a", "b", "c", "d"}));
  check_close(run, "a", {0.75}, 1e-5);
  check_close(run, "d", {0.25}, 1e-5);
}

TEST_CASE_FIXTURE(BothWays,
                  "samples of very many steps keep their checkpoints as they change lanes, in every mode") {
  const Model model = model_of("param w; state x = 1; state v = 0; x' = v; v' = -w^2 * x",
                               "t1 = 1; dt = 0.001; method = rk4");
  const Reals w = evenly(0.5, 2, 23);
  Reals ends;
  Reals by_w;
  for (std::size_t i = 0; i < w.size(); ++i) {
    ends.push_back(static_cast<double>(1 + i * 17 % 40));
    by_w.push_back(-ends[i] * std::sin(ends[i] * w[i]));
  }
  Request request;
  request.each("w", w).each("solve.t1", ends);
  for (const Mode mode : all_modes) {
    request.mode = mode;
    check_close(gradient_of("x", model, request, by({"w"})), "w", by_w, 1e-9);
  }
}

TEST_CASE_FIXTURE(BothWays, "a value that is saved at the start, and revised there, counts once") {
  const Model model = model_of(
      "param a = 3; state x = 0; x' = if x <= 0 then 1 else a; output rate = a * x' at [0, 1]", "t1 = 1");
  const double revised = at(model.run({}), "rate", 0);
  check_close(gradient_of("rate", model, {}, by({"a"})), "a", {revised == 9 ? 12.0 : 7.0}, 1e-9);
}

TEST_CASE_FIXTURE(BothWays, "times in any order have a gradient, but one that is never reached has none") {
  const Model model =
      model_of("param k = 2; param seen[3] = [0.6, 2, 0.1]; state x; x' = k; output y = x at seen", "t1 = 1");
  check_close(vjp(model, {}, Request().array("y", {1, 3}, {1, 0, 10}), by({"k"})), "k", {1.6}, 1e-9);
  CHECK(std::isnan(at(gradient_of("y", model, {}, by({"k"})), "k")));
}

TEST_CASE_FIXTURE(BothWays, "a root that starts at a switch, and one that rests at 0") {
  const Model model = model_of(R"(param lag = 1; param k = 2; state x; state rest
    x' = if t > lag then sqrt(t - lag) else 0; rest' = k * sqrt(rest); output y = k * x + rest)",
                               "t1 = 5; dt = 0.01");
  const RunResult run = gradient_of("y", model, {}, by({"lag", "k"}));
  check_close(run, "lag", {-4}, 1e-2);
  check_close(run, "k", {16.0 / 3}, 1e-4);
}

TEST_CASE_FIXTURE(BothWays, "a large input, a complex one and the end time, under a given atol") {
  const Model model = model_of(
      "param big = 1e12; param z: complex = 1 + 2i; state x = 1; x' = 40 * (big / 1e12 - 1) * cos(40 * t)\n"
      "output y = x * t * re(z * z)",
      "t1 = 3; rtol = 1e-8; atol = 1e-8");
  const RunResult run = gradient_of("y", model, {}, by({"big", "z", "t1"}));
  check_close(run, "big", {-9e-12 * std::sin(120)}, 1e-6);
  check_close(run, "t1", {-3}, 1e-9);
  CHECK(std::abs(run["z"].elements<std::complex<double>>()[0] - std::complex(6.0, 12.0)) < 1e-9);
}

TEST_CASE("a network's weights, in an equation") {
  // The units' inputs do not move.
  const Model model = model_of(
      "array w[16, 4]; state x[4]; state total = 0; x' = 0; total' = t * sum(tanh(w @ x))", "t1 = 2");
  const Reals w = evenly(-1, 1, 64);
  const Reals x = {0.5, -1, 2, 0.25};
  Reals by_w;
  for (std::size_t unit = 0; unit < 16; ++unit) {
    double sum = 0;
    for (std::size_t j = 0; j < 4; ++j) sum += w[4 * unit + j] * x[j];
    for (const double value : x) by_w.push_back(2 * value / std::pow(std::cosh(sum), 2));
  }
  check_close(gradient_of("total", model, Request().array("w", {16, 4}, w).each("x", x), {"w"}), "w", by_w,
              1e-12);
}

TEST_CASE("what has no gradient is refused by name") {
  const Model model = model_of(
      "param k = 1; param n: int = 2; state x = 1; x' = -k * n * x; output slope = diff(x, k)", "t1 = 1");
  const auto refuses = [&](const Model& subject, const char* result, const char* input, const char* words) {
    CHECK_THROWS_WITH_AS((void)gradient_of(result, subject, {}, {input}), Contains(words), Error);
  };
  refuses(model, "slope", "k", "`slope` has no gradient: it follows from a `diff`");
  refuses(model, "accepted", "k", "`accepted` has no gradient");
  refuses(model, "y", "k", "no result `y`");
  refuses(model, "x", "n", "no gradient by `n`");
  refuses(model, "x", "rtol", "`rtol`, which only steers the solver");
  refuses(model, "x", "kk", "no input `kk`");
  const Model noisy = model_of("param end = 1; noise w; state x = 1; x' = x * w", "t1 = end; dt = 0.01");
  refuses(noisy, "x", "end", "`end` moves an end of the span along a path with noise");
  for (const char* key : {"t0", "t1"}) refuses(noisy, "x", key, "along a path with noise");
}

}  // namespace kernelc::testing
