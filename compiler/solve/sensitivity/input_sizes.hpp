#pragma once

#include "compiler/solve/workspace.hpp"

namespace kernelc::solve {

/// A derivative by p is taken to be of the size of its state over that of p. But a small p may be one in
/// small units, or one that happens to be near 0, and only the derivatives can tell which. So it counts as
/// small only as far as they have been large.
class InputSizes {
 public:
  explicit InputSizes(Workspace& work);

  /// Of the input that a direction is of, as all the states show it. If that is 0, nothing tells its unit,
  /// and this is 1.
  [[nodiscard]] Term of(Value direction) const;
  /// The size to expect of one element's derivative, where the element has that `size`. That p has a large
  /// effect on others says little of its effect on this one.
  [[nodiscard]] Term scale_of_derivative(Value direction, Value position, Term size) const;

  /// Takes in the states at a step's start, with their derivatives.
  void observe(const Tensor& y);

 private:
  /// Where `own_largest_` has that element's derivative.
  [[nodiscard]] std::pair<Place, Value> place_of(Value direction, Value position) const;

  Workspace& work_;
  /// For each direction, the largest element of the derivatives so far; and then that of the states.
  std::optional<Place> largest_;
  /// Likewise for each element of the derivatives. A few directions have a place each, and many share one.
  std::vector<Place> own_largest_;
};

}  // namespace kernelc::solve
