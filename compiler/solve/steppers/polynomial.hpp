#pragma once

#include "dsl/tableau.hpp"

namespace kernelc::solve {

/// A polynomial in theta, the fraction of a step, in exact arithmetic.
class Polynomial {
 public:
  /// The constant term comes first.
  explicit Polynomial(dsl::Coefficients coefficients = {}) : coefficients_(std::move(coefficients)) {}

  /// Is 1 at one of the nodes, and 0 at the others.
  [[nodiscard]] static Polynomial lagrange(const dsl::Coefficients& nodes, std::size_t which);

  [[nodiscard]] const dsl::Coefficients& coefficients() const { return coefficients_; }
  [[nodiscard]] dsl::Number operator()(const dsl::Number& theta) const;
  [[nodiscard]] Polynomial operator+(const Polynomial& other) const;
  [[nodiscard]] Polynomial operator*(const dsl::Number& factor) const;
  [[nodiscard]] Polynomial derivative() const;
  /// From 0.
  [[nodiscard]] Polynomial integral() const;
  /// The first `count` of the `c` in c[0] + (1 - theta) (c[1] + theta (c[2] + (1 - theta) (c[3] + ...))).
  [[nodiscard]] dsl::Coefficients nested(std::size_t count) const;

 private:
  dsl::Coefficients coefficients_;
};

/// Short fractions near the Chebyshev-Lobatto points of [0, 1], on which interpolation is well conditioned.
[[nodiscard]] dsl::Coefficients chebyshev_nodes(std::size_t count);

}  // namespace kernelc::solve
