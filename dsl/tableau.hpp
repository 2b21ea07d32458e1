#pragma once

#include <optional>
#include <string>
#include <vector>

#include "dsl/number.hpp"

namespace kernelc::dsl {

using Coefficients = std::vector<Number>;

/// One way to combine the stages, with its proved order.
struct Weights {
  Coefficients b;
  int order = 0;
};

/// What a Rosenbrock method has beyond a Runge-Kutta method. It is in Hairer and Wanner's transformed form:
///   (1 / (h gamma) - df/dy) u[i] = f(t + c[i] h, y + a[i] . u) + coupling[i] . u / h + drift[i] h df/dt
/// and the step ends at y + b . u.
struct Rosenbrock {
  Number gamma;
  std::vector<Coefficients> coupling;  ///< shaped like `a`
  Coefficients drift;
};

/// An explicit Runge-Kutta method, or a Rosenbrock method.
struct Tableau {
  std::string name;
  std::vector<Coefficients> a;  ///< row `i` has `i` entries, so the first is empty
  Coefficients c;
  Weights solution;
  std::optional<Weights> embedded;
  /// A cruder estimate that tempers the embedded one: e^2 / sqrt(e^2 + (low_weight * e_low)^2).
  std::optional<Weights> low;
  Number low_weight;
  /// The last stage is the derivative at the step's end, and so the first stage of the next.
  bool first_same_as_last = false;
  /// The error estimate is 0 whenever the right-hand side depends on time alone.
  bool blind_to_quadrature = false;

  std::optional<Rosenbrock> rosenbrock;

  /// The error estimate shrinks as the step to the power of one more than this.
  [[nodiscard]] int estimate_order() const {
    return low ? 2 * embedded->order - low->order : std::min(solution.order, embedded->order);
  }
};

}  // namespace kernelc::dsl
