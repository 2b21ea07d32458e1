#include "tests/gradient/vjp_cases.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>

namespace kernelc::testing {

RunResult vjp(const Model& model, RunRequest request, const RunRequest& cotangents,
              const std::vector<std::string>& wrt) {
  request.keep = wrt;
  return model.vjp(request, cotangents.inputs);
}

RunResult gradient_of(const std::string& result, const Model& model, const RunRequest& request,
                      const std::vector<std::string>& wrt) {
  return vjp(model, request, Request().shared(result, 1), wrt);
}

void check_close(const RunResult& run, const std::string& name, const Reals& expected, double within) {
  INFO(name);
  REQUIRE(run[name].size() == expected.size());
  double largest = 0;
  for (const double value : expected) largest = std::fmax(largest, std::abs(value));
  for (std::size_t i = 0; i < expected.size(); ++i) {
    const double found = at(run, name, i);
    const bool is_right = std::isnan(expected[i])
                              ? std::isnan(found)
                              : found == expected[i] || std::abs(found - expected[i]) <= within * largest;
    REQUIRE_MESSAGE(is_right, "element ", i, " is ", found, ", not ", expected[i], "; off by ",
                    found - expected[i]);
  }
}

Reals evenly(double first, double last, std::size_t count) {
  Reals values;
  for (std::size_t i = 0; i < count; ++i)
    values.push_back(std::lerp(first, last, static_cast<double>(i) / static_cast<double>(count - 1)));
  return values;
}

void check_long_recurrence(const RunRequest& where) {
  static const Model model = compile(R"(kernel k {
    array factor[n]; param x; param turns: int
    var y = x
    for i in 0..turns { y *= factor[7 * i % n] }
    output product = y
  })");
  const Reals factor = evenly(0.9999, 1.0001, 40'000);
  const Reals turns = {0, 1, 1023, 1024, 1025, 5000, 2048, 9000, 3};
  const Reals x = evenly(1, 2, turns.size());
  Reals by_x;
  Reals by_factor(factor.size());
  for (std::size_t sample = 0; sample < x.size(); ++sample) {
    const auto count = static_cast<std::size_t>(turns[sample]);
    double product = 1;
    for (std::size_t i = 0; i < count; ++i) product *= factor[7 * i % factor.size()];
    for (std::size_t i = 0; i < count; ++i)
      by_factor[7 * i % factor.size()] += x[sample] * product / factor[7 * i % factor.size()];
    by_x.push_back(product);
  }
  Request request;
  static_cast<RunRequest&>(request) = where;
  const RunResult run = gradient_of(
      "product", model, request.each("factor", factor).each("x", x).each("turns", turns), {"x", "factor"});
  check_close(run, "x", by_x, 1e-12);
  check_close(run, "factor", by_factor, 1e-12);
}

void check_dosed_decay(const RunRequest& where) {
  static const Model model = compile(R"(model m {
    param k; param fast; param dose; param lag; param seen[n]
    state drug = 0; state copy = 0
    drug' = -k * drug; copy' = fast * (drug - copy)
    at lag { drug += dose }
    output level = drug at seen
    output top = peak(drug)
    solve { t1 = 3; rtol = 1e-9; atol = 1e-12 }
  })");
  constexpr double dose = 2;
  constexpr double lag = 0.5;
  const Reals k = {0.3, 0.7, 1.1, 0.2, 0.9};
  const Reals lengths = {2, 0, 3, 1, 2};
  const Reals seen = {1, 2.5, 0.25, 0.75, 3, 2, 1.5, 1.75};
  const Reals weights = evenly(-1, 2, seen.size());
  Reals by_k(k.size());
  Reals by_seen;
  auto by_dose = static_cast<double>(k.size());
  double by_lag = 0;
  for (std::size_t sample = 0, row = 0; sample < k.size(); ++sample) {
    for (int i = 0; i < lengths[sample]; ++i, ++row) {
      const double term =
          seen[row] > lag ? weights[row] * dose * std::exp(-k[sample] * (seen[row] - lag)) : 0;
      by_k[sample] -= term * (seen[row] - lag);
      by_seen.push_back(-term * k[sample]);
      by_dose += term / dose;
      by_lag += term * k[sample];
    }
  }
  Request request;
  static_cast<RunRequest&>(request) = where;
  request.each("k", k).each("fast", {1, 1, 1e7, 1, 1e7}).shared("dose", dose).shared("lag", lag);
  const RunResult run = vjp(model, request.each("n", lengths).each("seen", seen),
                            Request().each("level", weights).shared("top", 1), {"k", "dose", "lag", "seen"});
  CHECK(run.turned_stiff == 2);
  check_close(run, "k", by_k, 1e-7);
  check_close(run, "seen", by_seen, 1e-7);
  check_close(run, "dose", {by_dose}, 1e-7);
  check_close(run, "lag", {by_lag}, 1e-7);
}

}  // namespace kernelc::testing
