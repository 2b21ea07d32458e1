#pragma once

#include <doctest/doctest.h>

#include <cmath>
#include <numbers>

#include "tests/support/models.hpp"

/// A model with a draw, a table, an event, saved values, a peak and a derivative, which is stiff where `k` is
/// large. Whatever `k` is, y = a cos(t).
namespace kernelc::testing::mixed_stiffness {

inline Model model_with(const std::string& method) {
  return compile(R"(
    model m {
      array knots[n]
      param k; param a = uniform(1, 2)
      state y = a; var crossed = nan
      y' = -k * (y - a * cos(t)) - a * sin(t)
      when y < 0 { crossed = t }
      output saved = y at [1, 2]
      output deepest = peak(-y)
      output by_a = diff(y, a)
      output fitted = interp(y, knots, knots^2)
      solve { t1 = 4; method = )" +
                 method + " } }");
}

inline bool is_stiff(std::int64_t row) { return row % 7 == 3 || row % 31 > 25; }

inline std::vector<double> rates(std::int64_t first, std::int64_t samples) {
  std::vector<double> values;
  for (std::int64_t row = first; row < first + samples; ++row)
    values.push_back((is_stiff(row) ? 1e6 : 1) * static_cast<double>(1 + row % 3));
  return values;
}

inline Request& give_rows(Request& request, std::int64_t first, std::int64_t samples) {
  request.first = first;
  return request.array("knots", {3}, {-2, 0, 2}).each("k", rates(first, samples));
}

inline void check_solution(const RunResult& run) {
  std::int64_t stiff = 0;
  double attempts = 0;
  for (std::int64_t row = 0; row < run.samples; ++row) {
    INFO("row ", row);
    const auto near = [](double value) { return doctest::Approx(value).epsilon(2e-5); };
    const double a = at(run, "a", row);
    REQUIRE(status_of(run, row) == "ok");
    CHECK(at(run, "y", row) == near(a * std::cos(4)));
    CHECK(at(run, "crossed", row) == near(std::numbers::pi / 2));
    CHECK(at(run, "saved", 2 * row + 1) == near(a * std::cos(2)));
    CHECK(at(run, "deepest", row) == near(a));
    CHECK(at(run, "by_a", row) == near(std::cos(4)));
    CHECK(at(run, "fitted", row) == near(-2 * a * std::cos(4)));
    stiff += is_stiff(row) ? 1 : 0;
    attempts += at(run, "accepted", row) + at(run, "rejected", row);
  }
  CHECK(run.turned_stiff == stiff);
  CHECK(run.steps == attempts);
}

}  // namespace kernelc::testing::mixed_stiffness
