#include "tests/support/dense_output_cases.hpp"

#include <cmath>
#include <numbers>

namespace kernelc::testing {
namespace {

// Of y = sin(w * clock), up to clock = 10.
constexpr const char* observations = R"(
  var falls: int = 0; var fell = nan
  when y < -0.5 { falls += 1; fell = clock }
  output path = y at way * linspace(0, 10, 41)
  output top = peak(y - clock / 100); output top_time = way * peak_time(y - clock / 100)
  output path_by_w = diff(path, w); output by_w = [diff(fell, w), diff(top, w), diff(top_time, w)])";

/// Each is held to a multiple of `tolerance`, on values of up to 10.
std::vector<Expectation> observed_sine(double tolerance) {
  Numbers path{};
  Numbers path_by_w{};
  for (int i = 0; i <= 40; ++i) {
    path.elements.push_back(std::sin(i / 4.0));
    path_by_w.elements.push_back(i / 4.0 * std::cos(i / 4.0));
  }
  const double fell = 19 * std::numbers::pi / 6;
  const double top_time = std::acos(0.01);
  return {{"falls", 2, 0},
          {"path", path, 10 * tolerance},
          {"fell", fell, 10 * tolerance},
          {"top", std::sin(top_time) - top_time / 100, 10 * tolerance},
          {"top_time", top_time, 10 * tolerance},
          {"path_by_w", path_by_w, 100 * tolerance},
          {"by_w", {-fell, top_time / 100, 0.01 / std::sin(top_time) - top_time}, 100 * tolerance}};
}

}  // namespace

TwoWayCase tight_tolerance_case(const std::string& method) {
  return {.name = method + " at 1e-12",
          .body = std::string("param w = 1; state y; state v = w; y' = way * v; v' = way * -w^2 * y") +
                  observations,
          .keys = "method = " + method,
          .scenarios = {{{{"end", 10}, {"rtol", 1e-12}, {"atol", 1e-12}}, observed_sine(1e-12)}}};
}

// Prothero and Robinson, Math. Comp. 28 (1974) 145-162.
TwoWayCase very_stiff_case(bool is_linear) {
  TwoWayCase subject = {.name = is_linear ? "a very stiff state" : "a very stiff, nonlinear state",
                        .body = std::string("param w = 1; param rate; state y; let g = sin(w * clock)\n") +
                                "y' = way * (w * cos(w * clock) - rate * " +
                                (is_linear ? "(y - g))" : "(y^3 + y - g^3 - g))") + observations,
                        .keys = "method = rodas4"};
  for (const auto& [rate, tolerance] : {std::pair(1e6, 1e-6), {1e9, 1e-8}, {1e12, 1e-6}}) {
    subject.scenarios.push_back(
        {{{"end", 10}, {"rate", rate}, {"rtol", tolerance}, {"atol", tolerance}}, observed_sine(tolerance)});
  }
  return subject;
}

}  // namespace kernelc::testing
