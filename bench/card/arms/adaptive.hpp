#pragma once

#include <algorithm>
#include <cmath>

#include "bench/card/arms/stages.hpp"

namespace kernelc::card {

struct Tolerances {
  double relative;
  double absolute;
};

/// One sample of an autonomous problem, under the library's norm, controller and estimate of the first step.
template <class Method, std::size_t size, class Slope>
class Adaptive {
 public:
  using State = Vector<size>;
  using Slopes = std::array<State, Method::stages>;

  Adaptive(Slope slope, const State& start, double span, Tolerances tolerances)
      : y(start), slope_(slope), tolerances_(tolerances), h_(first_step(span)) {}

  /// Calls `fires(h, next, k)` for each accepted step, before `t` and `y` move. If that gives true, it has
  /// moved them to an event itself, and the call ends. The caller may change the state and the equations
  /// between calls.
  template <class Fires>
  [[gnu::always_inline]] void run_until(double end, Fires fires) {
    Slopes k;
    k[0] = slope_(y);
    while (t < end) {
      const bool is_cut = h_ >= end - t;
      const double h = is_cut ? end - t : h_;
#pragma GCC unroll 12
      for (std::size_t i = 1; i < Method::stages; ++i) k[i] = slope_(advance(y, h, Method::a[i], k));
      const State next = advance(y, h, Method::b, k);
      const double error = error_of(h, next, k);
      const bool accepted = error <= 1;
      const double factor = pi_control(error, accepted);
      ++(accepted ? steps.accepted : steps.rejected);
      // A step that was cut short says little about the next.
      if (!(is_cut && factor >= 1 && h * factor < h_)) {
        h_ = h * factor;
        if (accepted) previous_error_ = error;
      }
      if (!accepted) continue;
      if (fires(h, next, k)) return;
      t = is_cut ? end : t + h;
      y = next;
      k[0] = Method::ends_on_next_slope ? k.back() : slope_(y);
    }
  }

  template <class OnStep>
  [[gnu::always_inline]] void run_to(double end, OnStep on_step) {
    run_until(end, [&](double h, const State& next, const Slopes& k) {
      on_step(h, next, k);
      return false;
    });
  }

  void run_to(double end) {
    run_to(end, [](double, const State&, const Slopes&) {});
  }

  double t = 0;
  State y;
  Steps steps;

 private:
  [[gnu::always_inline]] double rms_norm(const State& error, const State& next) const {
    double squares = 0;
    for (std::size_t i = 0; i < size; ++i) {
      const double larger = std::max(std::abs(y[i]), std::abs(next[i]));
      const double scaled = error[i] / (tolerances_.absolute + tolerances_.relative * larger);
      squares += scaled * scaled;
    }
    return std::sqrt(squares * (1.0 / size));
  }

  [[gnu::always_inline]] double error_of(double h, const State& next, const Slopes& k) const {
    const double fine = rms_norm(advance({}, h, Method::error, k), next);
    if constexpr (requires { Method::low_error; }) {
      const double crude = Method::low_weight * rms_norm(advance({}, h, Method::low_error, k), next);
      return fine == 0 ? 0 : fine * fine / std::sqrt(fine * fine + crude * crude);
    }
    return fine;
  }

  // kernelc takes these powers roughly, so the peer may take them in single precision.
  [[nodiscard]] double pi_control(double error, bool accepted) const {
    constexpr float per_order = 1.F / (Method::order + 1);
    const auto power = [](double base, float exponent) {
      return std::pow(static_cast<float>(base), exponent);
    };
    const double response = power(std::max(error, 1e-30), accepted ? -0.85F * per_order : -per_order);
    const double memory = accepted ? power(std::max(previous_error_, 1e-4), 0.2F * per_order) : 1;
    return std::clamp(0.9 * response * memory, 0.2, 10.0);
  }

  [[nodiscard]] double first_step(double span) const {
    const State rate = slope_(y);
    const double state_size = rms_norm(y, y);
    const double rate_size = rms_norm(rate, y);
    const bool is_usable = state_size >= 1e-5 && rate_size >= 1e-5;
    const double trial =
        std::min(is_usable ? 0.01 * state_size / rate_size : 1e-6 * std::min(span, 1.0), span / 2);
    const State ahead = slope_(advance<size, 1>(y, trial, {1}, {rate}));
    const double bend = rms_norm(advance<size, 1>(ahead, -1, {1}, {rate}), y) / trial;
    return std::min(100 * trial, std::pow(100 * std::max(bend, rate_size), -1.0 / (Method::order + 1)));
  }

  Slope slope_;
  Tolerances tolerances_;
  double h_;
  double previous_error_ = 1;
};

}  // namespace kernelc::card
