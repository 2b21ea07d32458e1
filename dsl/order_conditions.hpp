#pragma once

#include <optional>
#include <vector>

#include "dsl/tableau.hpp"

namespace kernelc::dsl {

struct OrderShortfall {
  int order_reached = 0;
  double residual = 0;  ///< of the first condition that fails
};

/// Tests Butcher's conditions, one for each rooted tree with up to `weights.order` nodes. Fractions must meet
/// them exactly; rounded coefficients, to within what their radii allow. Nothing if all hold.
[[nodiscard]] std::optional<OrderShortfall> find_order_shortfall(const std::vector<Coefficients>& a,
                                                                 const Weights& weights);

}  // namespace kernelc::dsl
