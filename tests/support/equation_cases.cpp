#include "tests/support/equation_cases.hpp"

#include <doctest/doctest.h>

#include <cmath>
#include <numbers>

#include "tests/support/models.hpp"

namespace kernelc::testing {

double delayed_decay(double t, double tau) {
  double sum = 1;
  for (int k = 1; k < 60 && t > (k - 1) * tau; ++k)
    sum += std::pow((k - 1) * tau - t, k) / std::tgamma(k + 1);
  return sum;
}

double delayed_decay_by_tau(double t, double tau) {
  double sum = 0;
  for (int k = 2; k < 60 && t > (k - 1) * tau; ++k)
    sum += std::pow((k - 1) * tau - t, k - 1) / std::tgamma(k - 1);
  return sum;
}

std::vector<DefaultCase> delay_cases() {
  return {
      {"a jump at the start",
       "param tau = 1; state x = 1; x' = delayed(x, tau, 0); output by_tau = diff(x, tau)",
       "t1 = 2.5",
       {{"x", 2.625}, {"by_tau", -2}}},
      {"a delay that depends on the state",
       "state y = 1; y' = y * delayed(y, t - log(y), 1) / t",
       "t0 = 1; t1 = exp(2)",
       {{"y", std::exp(std::numbers::e)}}},
      {"a dose, read through several delays by equations, a record and saved values",
       "param k = 1.3; state x; state y; var u = 0; x' = -x; y' = delayed(x, 2) + delayed(u, 0.5)\n"
       "at k { x += 1; u = 1 }; output hit[1] = t when delayed(x, 1) > 0.5\n"
       "output saved = delayed(x, 0.25) at [2]; output by_k = diff(y, k)",
       "t1 = 5",
       {{"y", 4.2 - std::exp(-1.7)},
        {"hit", 2.3},
        {"saved", std::exp(-0.45)},
        {"by_k", -std::exp(-1.7) - 1}}},
      {"a stiff model",
       "state x = 1; state y = 1; x' = -1e8 * (x - delayed(y, 1)); y' = -x",
       "t1 = 4.5",
       {{"y", delayed_decay(4.5, 1)}}},
      {"more steps in a delay than the first history holds",
       "state x = 1; state v; state y; x' = v; v' = -x; y' = delayed(x, 100)",
       "t1 = 150",
       {{"y", 100 + std::sin(50), 1e-3}}},
  };
}

std::vector<DefaultCase> constraint_cases() {
  const double dosed = std::exp(-2) + 3 / std::numbers::e;
  return {
      // The values are those of the same problem as an ODE, from Hairer and Wanner's RADAU5.
      {"Robertson's reactions, with the total as a constraint",
       "state a = 1; state b; state c = 5\n"
       "a' = -0.04 * a + 1e4 * b * c; b' = 0.04 * a - 1e4 * b * c - 3e7 * b^2; 0 = a + b + c - 1",
       "t1 = 40",
       {{"a", 0.7158270687193}, {"b", 0.9185534764557e-5}, {"c", 0.2841637457458}}},
      {"a guess at which the constraint has no value, and an action",
       "state x = 1; state z; x' = -x; 0 = log(z) - x; at 1 { x += 3 }\n"
       "output saved = z at [0, 0.5]; output by_x = diff(z, x)",
       "t1 = 2",
       {{"z", std::exp(dosed)},
        {"saved", {std::numbers::e, std::exp(std::exp(-0.5))}},
        {"by_x", std::exp(dosed - 2)}}},
      {"constraints whose pivots pass through 0",
       "state a; state u; state v; a' = 1; 0 = cos(a) * u + sin(a) * v - 1; 0 = cos(a) * v - sin(a) * u\n"
       "output turns[2] = t when u < 0",
       "t1 = 10",
       {{"u", std::cos(10)}, {"v", std::sin(10)}, {"turns", {std::numbers::pi / 2, 2.5 * std::numbers::pi}}}},
  };
}

std::vector<DefaultCase> steady_state_cases() {
  const double root = std::sqrt(28);
  return {
      {"binding, which conserves two totals",
       "param k = 3; state a = 1; state b = 2; state c; let v = k * a * b - c; a' = -v; b' = -v; c' = v\n"
       "output by_k = diff(c, k); output by_a = diff(c, a)",
       "t1 = inf",
       {{"c", (10 - root) / 6}, {"by_k", (10 - root) / 18 / root}, {"by_a", (2 + root) / 2 / root}}},
      {"a late dose, and a late saved value",
       "state x = 1; state y; x' = -x; y' = x; at 1e6 { x += 1 }; output saved = y at [100, 1e7]",
       "t1 = inf",
       {{"y", 2}, {"saved", {1, 2}}}},
      {"a limit cycle, from next to its unstable centre",
       "state x = 1e-8; state v; x' = v; v' = (1 - x^2) * v - x",
       "t1 = inf; max_steps = 3000",
       {},
       {},
       "",
       "max_steps"},
  };
}

void check_eventful_noise(Device device, const CompileOptions& options) {
  const Model model = compile(R"(
    model m {
      param sigma = uniform(0.2, 0.6)
      param end = uniform(0.5, 1)
      noise w
      state x = 1; state W; var halvings = 0
      x' = 0.3 * x + sigma * x * w; W' = w
      when x > 1.5 { x /= 2; halvings += 1 }
      state height = 1e-5; state v
      height' = v; v' = 0.5 * w - 1
      when height < 0 { v = -v }
      output saved = [x * 2^halvings, W] at [0.377]
      output top = peak(x)
      output by_sigma = diff(x, sigma)
      solve { t1 = end; dt = 1 / 512; calculus = stratonovich }
    })",
                              options);
  const RunResult run = run_in_every_mode(model, {.samples = 77}, device);
  // In f32, the time resolves a leaf only roughly.
  const double at_root = options.precision == Precision::f64 ? 1e-9 : 1e-3;
  double halvings = 0;
  for (std::int64_t i = 0; i < run.samples; ++i) {
    INFO("sample ", i);
    const auto near = [](double value) { return doctest::Approx(value).scale(0).epsilon(3e-3); };
    const auto path = [&](double t, double wiener) {
      return std::exp(0.3 * t + at(run, "sigma", i) * wiener);
    };
    const double end = path(at(run, "t", i), at(run, "W", i)) / std::exp2(at(run, "halvings", i));
    REQUIRE(status_of(run, i) == "ok");
    CHECK(at(run, "x", i) == near(end));
    CHECK(at(run, "saved", 2 * i) == near(path(0.377, at(run, "saved", 2 * i + 1))));
    CHECK(std::abs(at(run, "by_sigma", i) - end * at(run, "W", i)) < 0.01);
    CHECK(at(run, "top", i) < 1.5 + at_root);
    CHECK((at(run, "top", i) > 1.5 - at_root) == (at(run, "halvings", i) > 0));
    CHECK(at(run, "height", i) > -1e-3);
    halvings += at(run, "halvings", i);
  }
  CHECK(halvings > 20);
  CHECK(difference(run, 41, model.run({.samples = 1, .first = 41, .device = device}), 0, 1) == "");
}

}  // namespace kernelc::testing
