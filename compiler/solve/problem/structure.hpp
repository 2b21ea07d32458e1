#pragma once

#include <optional>
#include <vector>

#include "dsl/program.hpp"

namespace kernelc::solve {

/// What the equations say about one element of a state.
struct Component {
  const dsl::State* state;
  std::int64_t element;
  /// Its derivative depends on `t`, or on a state that it has no influence on in return.
  bool is_driven = false;
  /// Its derivative is the component with this number, which no force depends on: `r' = v`, `v' = f(t, r)`.
  std::optional<std::size_t> velocity;
};

/// In the order of the states' elements; or none, if they are too many for registers, or the equations are
/// more than ordinary ones.
[[nodiscard]] std::vector<Component> analyse_structure(const dsl::Model& model);

/// For each element, whether it may grow back by itself from next to nothing, so that it matters however
/// small it gets.
[[nodiscard]] std::vector<bool> elements_that_regrow(const dsl::Model& model);

}  // namespace kernelc::solve
