#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "dsl/number.hpp"

namespace kernelc::dsl {

using Coefficients = std::vector<Number>;

/// Whether they are equal, as far as their digits tell.
[[nodiscard]] inline bool may_be_equal(const Number& a, const Number& b) {
  const Number difference = a - b;
  return std::abs(difference.to_f64()) <= difference.radius;
}

/// Likewise, with the shorter row padded by zeros.
[[nodiscard]] inline bool may_be_equal(Coefficients a, Coefficients b) {
  a.resize(std::max(a.size(), b.size()));
  b.resize(a.size());
  return std::ranges::equal(a, b, [](const Number& x, const Number& y) { return may_be_equal(x, y); });
}

/// One way to combine the stages, with its proved order.
struct Weights {
  Coefficients b;
  int order = 0;
};

/// Weights that are polynomials in theta, the fraction of the step, and so give the solution inside it.
struct DenseOutput {
  /// Further stages, which continue the tableau's and which only these weights use.
  std::vector<Coefficients> a;
  Coefficients c;
  /// For each stage, the coefficients of theta, theta^2 and so on.
  std::vector<Coefficients> b;
  int order = 0;

  [[nodiscard]] std::size_t degree() const { return std::ranges::max(b, {}, &Coefficients::size).size(); }
  /// The coefficient of theta^power in each stage's weight.
  [[nodiscard]] Coefficients weights_of_power(std::size_t power) const {
    Coefficients weights;
    for (const Coefficients& stage : b)
      weights.push_back(power <= stage.size() ? stage[power - 1] : Number());
    return weights;
  }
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

  std::optional<DenseOutput> dense;
  std::optional<Rosenbrock> rosenbrock;

  /// The error estimate shrinks as the step to the power of one more than this.
  [[nodiscard]] int estimate_order() const {
    return low ? 2 * embedded->order - low->order : std::min(solution.order, embedded->order);
  }
};

}  // namespace kernelc::dsl
