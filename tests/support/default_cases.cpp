#include "tests/support/default_cases.hpp"

#include <doctest/doctest.h>
#include <fmt/format.h>

#include <cmath>
#include <numbers>

#include "tests/support/models.hpp"

namespace kernelc::testing {
namespace {

std::string text_of(const DefaultCase& subject, const std::string& more_keys = "") {
  return fmt::format("{}\nmodel m {{\n{}\nsolve {{ {}{} }}\n}}", subject.items, subject.body, subject.keys,
                     more_keys);
}

void give_arrays(const DefaultCase& subject, Request& request) {
  for (const auto& [name, values] : subject.inputs)
    request.array(name, {std::ssize(values.elements)}, values.elements);
  request.count(1);
}

void check_outcome(const DefaultCase& subject, const RunResult& run) {
  CHECK(status_of(run) == subject.status);
  std::vector<Expectation> expected = subject.expected;
  for (Expectation& each : expected)
    each.within = each.within.value_or(1e-4 * std::abs(each.values.elements[0]));
  check_results(run, expected);
}

}  // namespace

std::vector<DefaultCase> narrow_feature_cases() {
  using std::numbers::e;
  const double root_pi = std::sqrt(std::numbers::pi);
  return {
      {"a smooth pulse in time",
       "state y; y' = exp(-((t - 50) / 0.1)^2) / 0.1",
       "t1 = 100",
       {{"y", root_pi}}},
      // The peak is from the closed form of v, by Brent's method.
      {"an input that starts at a switch",
       "state q; state v; let s = (t - 100) / 2; let i = if t > 100 then s * exp(1 - s) else 0\n"
       "q' = i; v' = i - v / 20; output top = peak(v)",
       "t1 = 1000",
       {{"q", 2 * e}, {"top", 3.93362}}},
      {"features that a state passes through",
       "state x; state y; state z; x' = 1; y' = max(0, 1 - abs(x - 50)); z' = exp(-(x - 80)^2)",
       "t1 = 100",
       {{"y", 1}, {"z", root_pi}}},
      {"a pole", "state c = 100; c' = -10 * c / (0.001 + c)", "t1 = 24", {{"c", 0, 1e-12}}},
      {"many crossings in one step",
       "state x; var n = 0; x' = 1; when sin(x) > 0.5 { n += 1 }",
       "t1 = 100",
       {{"n", 16}}},
      // The peak is from the closed form, by Brent's method.
      {"peaks that the steps do not resolve, in a window and on a plateau",
       "state x; state z = 1; x' = 1; z' = -0.01 * z\n"
       "output wave = peak(sin(x) * exp(-((x - 60) / 5)^2))\n"
       "output window = peak(if 50 <= t <= 51 then z else 0); output plateau = peak_time(min(x, 20))",
       "t1 = 100",
       {{"wave", 0.8772094}, {"window", std::exp(-0.5)}, {"plateau", 20}}},
      {"switches in loops of run-time length",
       "array d[n]; array T[k]; array V[k]; state a; state b\n"
       "a' = -0.1 * a + sum(if d[j] + 2 <= t < d[j] + 2.5 then 200 else 0 for j in 0..n)\n"
       "b' = sum(if T[j] <= t < T[j + 1] then V[j] else 0 for j in 0..k - 1)",
       "t1 = 96",
       {{"a", 2000 * (1 - std::exp(-0.05)) * std::exp(-2.15) * (1 - std::exp(-9.6)) / (1 - std::exp(-2.4))},
        {"b", 100}},
       {{"d", {0, 24, 48, 72}}, {"T", {0, 50, 50.5, 96}}, {"V", {0, 200, 0, 0}}}},
  };
}

std::vector<DefaultCase> scale_cases() {
  return {
      {"small units",
       "state c = 1e-12; state u = 1; state d; c' = -5 * c; u' = 0; d' = 1e-12 * u - 5 * d",
       "t1 = 1",
       {{"c", 1e-12 * std::exp(-5)}, {"d", 2e-13 * (1 - std::exp(-5))}}},
      {"sizes whose squares and sums are out of range",
       "param big = 1e200; param huge = 1.5e308; state x = [3, 4] / big; state z = [3, 4] * big; state m\n"
       "var n = 0; x' = x / norm(x) / big; z' = -z / norm(z) * big; m' = mean([huge, huge]) * (t / huge)\n"
       "when norm(x) * big > 6 { n += 1 }; output grown = x[0] * big; output shrunk = z[0] / big",
       "t1 = 2",
       {{"grown", 4.2}, {"shrunk", 1.8}, {"m", 2}, {"n", 1}}},
      {"fast growth behind a slow ramp",
       "state a; state b; state x; a' = 1; b' = a; x' = b + 100 * x * (1 - x / 1e30); output z = x at [0.1]",
       "t1 = 600",
       {{"z", (std::exp(10) - 61) * 1e-6}}},
      {"a rate that starts from 0",
       "state ligand; state bound; state area; ligand' = 1; bound' = 1000 * ligand * (1 - bound)\n"
       "area' = bound; output z = bound at [0.05]",
       "t1 = 600",
       {{"z", 1 - std::exp(-1.25)}, {"area", 600 - std::sqrt(std::numbers::pi / 2000)}}},
      {"a growing mode",
       "state y = 1e-15; y' = 50 * y",
       "t1 = 1; method = rodas4",
       {{"y", 1e-15 * std::exp(50)}}},
      {"an estimate that is blind to a quadrature",
       "state y; y' = cos(t)",
       "t1 = 100; method = rkf78",
       {{"y", std::sin(100)}}},
  };
}

void check_default(const DefaultCase& subject, Device device, Isa isa) {
  INFO(subject.name);
  Request request;
  give_arrays(subject, request);
  check_outcome(subject,
                run_in_every_mode(compile(text_of(subject), {.precision = subject.precision, .isa = isa}),
                                  request, device));
}

double interpret_default(const DefaultCase& subject, const std::string& method) {
  INFO(subject.name, " with ", method);
  Request request;
  give_arrays(subject, request);
  const RunResult run =
      interpret(lower(text_of(subject, "; method = " + method)), request, CompileOptions{}.isa);
  check_outcome(subject, run);
  return at(run, "accepted") + at(run, "rejected");
}

}  // namespace kernelc::testing
