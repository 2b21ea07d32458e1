#include "compiler/solve/steppers/polynomial.hpp"

#include <cmath>
#include <numbers>

namespace kernelc::solve {

using dsl::Coefficients;
using dsl::Number;

Polynomial Polynomial::lagrange(const Coefficients& nodes, std::size_t which) {
  Polynomial product({Number(1)});
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    if (i == which) continue;
    Polynomial times_theta = product;
    times_theta.coefficients_.emplace(times_theta.coefficients_.begin());
    product = (times_theta + product * -nodes[i]) * (Number(1) / (nodes[which] - nodes[i]));
  }
  return product;
}

Number Polynomial::operator()(const Number& theta) const {
  Number value;
  for (std::size_t power = coefficients_.size(); power-- > 0;) value = value * theta + coefficients_[power];
  return value;
}

Polynomial Polynomial::operator+(const Polynomial& other) const {
  Coefficients sum = coefficients_;
  sum.resize(std::max(sum.size(), other.coefficients_.size()));
  for (std::size_t power = 0; power < other.coefficients_.size(); ++power)
    sum[power] = sum[power] + other.coefficients_[power];
  return Polynomial(std::move(sum));
}

Polynomial Polynomial::operator*(const Number& factor) const {
  Coefficients product = coefficients_;
  for (Number& coefficient : product) coefficient = coefficient * factor;
  return Polynomial(std::move(product));
}

Polynomial Polynomial::derivative() const {
  Coefficients result;
  for (std::int64_t power = 1; power < std::ssize(coefficients_); ++power)
    result.push_back(coefficients_[power] * Number(power));
  return Polynomial(std::move(result));
}

Polynomial Polynomial::integral() const {
  Coefficients result(1);
  for (const Number& coefficient : coefficients_) result.push_back(coefficient / Number(std::ssize(result)));
  return Polynomial(std::move(result));
}

// Divides by 1 - theta and by theta in turn. The remainders are the result.
Coefficients Polynomial::nested(std::size_t count) const {
  Coefficients rest = coefficients_;
  rest.resize(count);
  for (std::size_t first = 0; first < count; first += 2) {
    for (std::size_t power = count - 1; power > first; --power) {
      rest[power - 1] = rest[power - 1] + rest[power];
      rest[power] = -rest[power];
    }
  }
  return rest;
}

Coefficients chebyshev_nodes(std::size_t count) {
  constexpr std::int64_t denominator = 256;
  Coefficients nodes;
  for (std::size_t i = 0; i < count; ++i) {
    const double angle = std::numbers::pi * static_cast<double>(i) / static_cast<double>(count - 1);
    const std::int64_t numerator = std::llround((1 - std::cos(angle)) / 2 * denominator);
    nodes.push_back(Number(numerator) / Number(denominator));
  }
  return nodes;
}

}  // namespace kernelc::solve
