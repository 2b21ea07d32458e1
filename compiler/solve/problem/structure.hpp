#pragma once

#include <optional>
#include <vector>

#include "dsl/program.hpp"

namespace kernelc::solve {

/// What the equations say about one element of a state. The elements of a state too large for registers are
/// judged together, and listed as their first.
struct Component {
  const dsl::State* state;
  std::int64_t element;
  /// Its derivative changes, but only with `t`, or with states that merely count time as `s' = 1` does.
  bool is_quadrature = false;
  /// Its derivative is the component with this number, which no force depends on: `r' = v`, `v' = f(t, r)`.
  std::optional<std::size_t> velocity;
};

/// In the order of the states' elements.
[[nodiscard]] std::vector<Component> analyse_structure(const dsl::Model& model);

}  // namespace kernelc::solve
