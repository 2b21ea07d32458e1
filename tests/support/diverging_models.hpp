#pragma once

#include <array>
#include <vector>

namespace kernelc::testing {

/// Their samples take from no steps to dozens, and some fail in each way. The second keeps arrays between
/// steps.
inline constexpr std::array diverging_models = {
    R"(model small {
      param p = uniform(-3, 2)
      param k: int = int(uniform(0, 3.3))
      param early = uniform(0, 1) < 0.1
      state y = if p < -2.8 then nan else 1
      y' = p * y^2 * [1, 0.5, exp(-t)][k] + (if p > 0 then sin(t) else 0)
      output grew = y > 1
      solve { t1 = if early then 0 else 1; max_steps = 70 }
    })",
    R"(model large {
      param rate = uniform(0.1, 3)
      param marks = uniform(zeros(12), 1)
      state u = uniform(zeros(40), 1)
      u[0]' = marks[int(3 * t)] - u[0]
      for i in 1..40 { u[i]' = rate * (u[i - 1] - u[i]) }
      output total = sum(u)
      solve { method = heun; dt = 0.1; t1 = rate^2 }
    })",
};

/// Takes `t1` steps.
inline constexpr const char* counting_model =
    "model m { state y; y' = 1; solve { method = euler; dt = 1; t1 = 1 } }";

/// End times for `counting_model`: 160 for every eighth sample, which is ten rounds, and 1 for the rest.
inline std::vector<double> one_long_in_eight(std::size_t samples) {
  std::vector<double> ends(samples, 1);
  for (std::size_t i = 0; i < samples; i += 8) ends[i] = 160;
  return ends;
}

}  // namespace kernelc::testing
