#include <cmath>
#include <numbers>

#include "tests/support/default_cases.hpp"

namespace kernelc::testing {

std::vector<DefaultCase> default_event_cases() {
  // Ten steps, each within the default rtol, on values near 1.
  constexpr double usual = 1e-5;
  constexpr double exact = 1e-8;
  const double nan = not_a_number;
  return {
      {.name = "a failed sample does not look the best",
       .body = R"(
         state x = 1; var sse = 0; x' = 2 * x^2
         at j for j in 1..5 { sse += (x - 2)^2 }
         output loss = sse; output top = peak(x); output slope = diff(x, x); output path = x at [0.25, 1])",
       .keys = "t1 = 5",
       .expected = {{"loss", nan},
                    {"top", nan},
                    {"slope", nan},
                    {"path", {2, nan}, usual},
                    {"sse", 0, 0},
                    {"t", 0.5, usual}},
       .status = "step_too_small"},
      {.name = "times may be out of order",
       .body = R"(
         state a; var r = 0; a' = r
         at [1, 2] { r += 1 }
         at [4, 3] { r -= 1 }
         output path = a at [1 + (7 * j % 100) / 100 for j in 0..100]
         output error = max(abs(path - [(7 * j % 100) / 100 for j in 0..100])))",
       .keys = "t1 = 5",
       .expected = {{"a", 4, exact}, {"error", 0, exact}}},
      {.name = "a save is not moved onto a switch one ulp away",
       .body = R"(
         param a = 0.1; param b = 0.7; state q; q' = if t < a + b then 1 else 0
         output saved = (if t >= 0.8 then 1 else 0) at [0.8])",
       .keys = "t1 = 1",
       .expected = {{"saved", 1, 0}}},
      {.name = "a span is not lost to rounding",
       .body = "state y = 1; y' = -y",
       .keys = "t0 = 1.7e9; t1 = 1.7e9 + 10",
       .status = "invalid",
       .precision = Precision::f32},
      {.name = "an equality fires where its sides cross",
       .body = "state x; var n = 0; x' = 1; when x == 5 { n += 1 }",
       .keys = "t1 = 10",
       .expected = {{"n", 1, 0}}},
      {.name = "a derivative sees the jump inside atan2",
       .body = "param a = 1; state y; y' = atan2(sin(t - a), cos(t - a)); output by_a = diff(y, a)",
       .keys = "t1 = 6",
       .expected = {{"by_a", 2 * std::numbers::pi - 6, usual}}},
      {.name = "a steep rise reaches its root",
       .body = R"(
         state v = -70.6; state w; var n = 0
         v' = (-30 * (v + 70.6) + 60 * exp((v + 50.4) / 2) - w + 800) / 281
         w' = (4 * (v + 70.6) - w) / 144
         when v > 20 { v = -70.6; w += 80.5; n += 1 }
         output top = peak(v))",
       .keys = "t1 = 500",
       .expected = {{"n", 9, 0}, {"top", 20, usual}}},
      {.name = "a block sticks",
       .body = "state x; state v = 1; x' = v; v' = -sign(v)",
       .keys = "t1 = 3",
       .expected = {{"x", 0.5, exact}, {"v", 0, 0}}},
      {.name = "a block sticks, and is freed again",
       .body = "state x; state v = 1; x' = v; v' = -sign(v) + t / 4",
       .keys = "t1 = 6",
       .expected = {{"x", 0.8856181, usual}, {"v", 0.5, usual}}},
      {.name = "a ball that loses its speed does not fall through the floor",
       .body = "state x = 5; state v; x' = v; v' = -10; when x < 0 { v = 0 }",
       .keys = "t1 = 3",
       .expected = {{"x", 0, exact}, {"t", 1, exact}},
       .status = "too_many_events"},
  };
}

}  // namespace kernelc::testing
